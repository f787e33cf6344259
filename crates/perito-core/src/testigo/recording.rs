//! The work that a packet or a ledger records.

use std::collections::HashSet;

use super::chain::Chain;
use super::gist::EventKind;
use super::grouping::Grouping;
use super::statement::Header;
use super::{commitments, disclosure, narrate, payload, review, summary};
use crate::companion::{Companion, PrefixDigests, Relation};
use crate::policy::Head;
use crate::repository::{RecordedChanges, RecordedCommit};
use crate::story::{Outline, Standing};
use crate::work::{Reading, Work};

pub(super) struct Recording {
    /// `None` for a raw ledger.
    pub header: Option<Header>,
    pub chain: Chain,
}

impl Work for Recording {
    fn read(&self) -> Reading {
        let judge = || {
            let grouping = Grouping::of(&self.chain);
            (review::review(self, &grouping), grouping)
        };
        let (((conclusions, approvals), grouping), background) =
            rayon::join(judge, || summary::Background::of(self));
        summary::sum_up(self, &grouping, background, conclusions, approvals)
    }

    fn into_outline(self: Box<Self>) -> Outline {
        narrate::outline(self.chain)
    }

    fn changes(&self) -> RecordedChanges {
        let mut commits = recorded_commits(&self.chain);
        let known: HashSet<_> = commits.iter().map(|commit| commit.id.clone()).collect();
        let subject = self
            .header
            .as_ref()
            .and_then(|header| header.git_commit.clone())
            .filter(|id| !known.contains(id));
        commits.extend(subject.map(|id| RecordedCommit { id, ..RecordedCommit::default() }));
        let hashes = (self.chain.first_seq..)
            .zip(&self.chain.events)
            .filter_map(|(seq, event)| Some((seq, event.links?.hash)));
        RecordedChanges { commits, chain: hashes.collect() }
    }

    fn hold_against(&mut self, companion: &Companion, prefixes: PrefixDigests<'_>) -> Relation {
        let as_chain = match &companion.chain {
            Some(Ok(other)) => disclosure::compare(&mut self.chain, other),
            Some(Err(reason)) if companion.is_named => {
                Relation::Contradicts(format!("It is not intact itself. {reason}"))
            }
            _ => Relation::Unrelated,
        };
        match as_chain {
            Relation::Unrelated => commitments::compare(self, companion, prefixes),
            related => related,
        }
    }

    fn hold_to_head(&self, Head { seq, hash }: Head) -> Result<String, String> {
        let chain = &self.chain;
        let found = chain.position(seq).and_then(|position| Some((position, chain.events.get(position)?)));
        let (position, event) = found.ok_or_else(|| format!("The evidence does not hold event #{seq}."))?;
        if let Some(links) = event.links.filter(|links| links.hash != hash) {
            return Err(format!("Event #{seq} has the hash {}, not {}", links.hash.short(), hash.short()));
        }
        if !event.is_proven() {
            return Err(format!(
                "Event #{seq} is withheld, and a stub or a redacted line can claim any hash."
            ));
        }
        let reach = match chain.positions(|event| !event.is_proven()).rfind(|withheld| *withheld < position) {
            Some(withheld) => format!("only to the nearest withheld event, #{}", chain.seq(withheld)),
            None => format!("to the first event here, #{}", chain.first_seq),
        };
        Ok(format!(
            "Event #{seq} has that hash. This binds the chain back {reach}, and nothing after #{seq}."
        ))
    }

    fn statement(&self) -> Option<&[u8]> {
        self.header.as_ref().map(|_| self.chain.source.bytes())
    }

    fn into_chain(self: Box<Self>) -> Option<Chain> {
        Some(self.chain)
    }

    fn ledger(&self) -> Option<String> {
        let lines = self.chain.positions(|event| event.standing != Standing::Stub);
        Some(lines.map(|position| self.chain.line(position) + "\n").collect())
    }
}

/// Each commit, with the files of the turns that led up to it.
fn recorded_commits(chain: &Chain) -> Vec<RecordedCommit> {
    let (mut commits, mut pending) = (Vec::<RecordedCommit>::new(), Vec::new());
    let mut turn_of_last_commit = None;
    for (position, event) in chain.events.iter().enumerate() {
        match event.gist.kind {
            EventKind::Commit => chain.read_payload(position, |commit| {
                let [id, files, cut, amend] = commit.pick(["sha", "files", "filesTruncated", "amend"]);
                let Some(id) = id.as_str() else { return };
                // An amended commit is no longer in the history.
                if let Some(replaced) = commits.pop_if(|_| amend.is_true()) {
                    let since = std::mem::replace(&mut pending, replaced.changed_before);
                    pending.extend(since);
                }
                commits.push(RecordedCommit {
                    id: id.into(),
                    landed_as: None,
                    files: files.is_array().then(|| files.items().map(|file| file.text().into()).collect()),
                    files_are_cut_short: cut.is_true(),
                    changed_before: std::mem::take(&mut pending),
                    changed_after: Vec::new(),
                });
                turn_of_last_commit = event.gist.turn;
            }),
            EventKind::TurnEnd => chain.read_payload(position, |turn_end| {
                let committed = commits
                    .last_mut()
                    .filter(|_| event.gist.turn.is_some() && event.gist.turn == turn_of_last_commit);
                let files = committed.map_or(&mut pending, |commit| &mut commit.changed_before);
                files.extend(payload::changed_files(turn_end).map(|(_, path)| path.into_owned()));
            }),
            _ => {}
        }
    }
    if let Some(last) = commits.last_mut() {
        last.changed_after = pending;
    }
    commits
}
