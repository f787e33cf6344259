//! What a Testigo chain records about a repository: its commits, and the files that each turn changed.

use std::collections::HashSet;
use std::mem::take;

use perito_encoding::digest::Digest;
use perito_encoding::json::Document;
use perito_evidence::formats::testigo::head::Head;
use perito_session::testigo::payload::{Commit, TurnEnd};

use crate::crosscheck::repository::{
    EvidenceFolder, RecordedChain, RecordedChanges, RecordedCommit,
};
use crate::work::session::chain::Chain;
use crate::work::session::event_summary::EventKind;

/// The trailer in which a commit's message notes the ledger's head.
const HEAD_TRAILER: &str = "Testigo-Head";

/// The ref in which agent-console keeps the ledger's head.
const ANCHOR_REF: &str = "refs/agent-console/testigo-head";

/// `subject` is the commit that the packet's statement names, if any.
pub(crate) fn recorded_changes(chain: &Chain, subject: Option<&str>) -> RecordedChanges {
    let hashes = (chain.first_seq..)
        .zip(&chain.events)
        .filter_map(|(seq, event)| Some((seq, event.links?.hash)))
        .collect();
    RecordedChanges {
        commits: recorded_commits(chain, subject),
        chain: Some(RecordedChain {
            hashes,
            trailer: HEAD_TRAILER,
            anchor_ref: ANCHOR_REF,
            read_anchor,
        }),
        evidence_folder: Some(EvidenceFolder::TESTIGO),
        snapshot: None,
    }
}

fn read_anchor(blob: &str) -> Option<Head> {
    let document = Document::parse(blob).ok()?;
    let [seq, hash] = document.root().pick(["seq", "hash"]);
    Some(Head {
        seq: seq.as_count()?,
        hash: Digest::parse(&hash.text())?,
    })
}

fn recorded_commits(chain: &Chain, subject: Option<&str>) -> Vec<RecordedCommit> {
    let mut collector = CommitCollector::default();
    for (position, event) in chain.events.iter().enumerate() {
        match event.summary.kind {
            EventKind::Prompt => collector.close_turn(),
            EventKind::Commit => {
                chain.read_payload(position, |payload| collector.add_commit(Commit(payload)));
            }
            EventKind::TurnEnd => {
                chain.read_payload(position, |payload| collector.add_turn_end(TurnEnd(payload)));
            }
            _ => {}
        }
    }
    collector.finish(subject)
}

#[derive(Default)]
struct CommitCollector {
    commits: Vec<RecordedCommit>,
    /// The files changed by earlier turns that no commit has followed yet.
    uncommitted: Vec<String>,
    /// The files that have changed since the last prompt.
    this_turn: Vec<String>,
    /// How many of the commits came before that prompt.
    earlier_commits: usize,
}

impl CommitCollector {
    fn add_turn_end(&mut self, turn_end: TurnEnd<'_>) {
        for file in turn_end.changed_files() {
            self.this_turn.extend(file.paths());
        }
    }

    fn add_commit(&mut self, commit: Commit<'_>) {
        let Some(id) = commit.id() else { return };
        let mut changed_before = Vec::new();
        // An amended commit is no longer in the history, so this one takes its place.
        if commit.is_amend()
            && let Some(amended) = self.commits.pop()
        {
            changed_before = amended.changed_before;
            self.earlier_commits = self.earlier_commits.min(self.commits.len());
        }
        changed_before.append(&mut self.uncommitted);
        self.commits.push(RecordedCommit {
            id: id.into(),
            files: commit.paths(),
            files_are_cut_short: commit.has_more_files(),
            changed_before,
            ..RecordedCommit::default()
        });
    }

    /// Assigns the turn's files to the turn's last commit. A commit can come before or after
    /// `turn_end`, so this waits for the next prompt.
    fn close_turn(&mut self) {
        let mut files = take(&mut self.this_turn);
        let own_commits = self
            .commits
            .get_mut(self.earlier_commits..)
            .unwrap_or_default();
        let left_over = files_left_over(&files, own_commits);
        match own_commits.last_mut() {
            Some(last) => {
                last.left_over = left_over;
                last.changed_before.append(&mut files);
            }
            None => self.uncommitted.append(&mut files),
        }
        self.earlier_commits = self.commits.len();
    }

    fn finish(mut self, subject: Option<&str>) -> Vec<RecordedCommit> {
        self.close_turn();
        if let Some(id) = subject
            && !self.commits.iter().any(|commit| commit.id == id)
        {
            self.commits.push(RecordedCommit {
                id: id.into(),
                changed_before: take(&mut self.uncommitted),
                ..RecordedCommit::default()
            });
        }
        if let Some(last) = self.commits.last_mut() {
            last.left_over.append(&mut self.uncommitted);
        }
        self.commits
    }
}

/// Those of a turn's files that are in none of its commits. If a commit's list is missing or
/// truncated, any file could be in it, so none is known to be left over.
fn files_left_over(files: &[String], commits: &[RecordedCommit]) -> Vec<String> {
    let mut committed = HashSet::new();
    for commit in commits {
        match &commit.files {
            Some(listed) if !commit.files_are_cut_short => committed.extend(listed),
            _ => return Vec::new(),
        }
    }
    let left_over = files.iter().filter(|file| !committed.contains(file));
    left_over.cloned().collect()
}
