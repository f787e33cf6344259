//! A chain of events with its statement, and everything that can be asked of the two.

use std::sync::{Mutex, OnceLock};

use perito_encoding::digest::Digest;
use perito_encoding::text::file_name;
use perito_evidence::compared_file::{ComparedFile, Comparison, LookupKey, Prefix};
use perito_evidence::formats::testigo::head::Head;
use perito_evidence::formats::testigo::link::Link;
use perito_evidence::formats::testigo::statement::StatementHeader;
use perito_review::{NotMet, Tests, Trace};
use perito_session::transcript::Entry;

use super::approvals::Approvals;
use super::chain::{Chain, Event, Source};
use super::crosscheck::files::ReferencedFiles;
use super::crosscheck::{commits, head, ledger};
use super::turns::Turns;
use super::{record, review, sealed, sealed_story, story, summary, waived};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::crosscheck::work_tree::FileChange;
use crate::report::story::{Assurance, Outline};
use crate::report::{Check, Finding};
use crate::seal::{Seal, SealedWork};
use crate::waiver::Waiver;
use crate::work::summary::{Work, WorkSummary};

/// What every report on a transcript says.
pub(crate) const UNSIGNED: &str =
    "A transcript is unsigned and proves nothing: anyone could have written or changed it.";

/// The findings about some lines of a Testigo ledger, whose hashes are not checked. Each finding cites
/// events by their position among these lines. With them comes how the tests stand.
pub fn findings_and_tests_in(lines: &[&str]) -> (Vec<Finding>, Option<Tests>) {
    let summary: WorkSummary = Session::new(None, Chain::of_lines(lines)).summarise();
    (summary.review.findings, summary.tests)
}

pub(crate) struct Session {
    /// `None` for a raw ledger.
    header: Option<StatementHeader>,
    chain: Chain,
    seal: OnceLock<Option<Seal>>,
    /// For a packet of facts: its private record, once another file has disclosed that.
    record: Option<Chain>,
    /// Built on first use, and again after another file has disclosed events.
    referenced_files: OnceLock<ReferencedFiles>,
    /// What the last review saw, for the story.
    trace: Mutex<Trace>,
}

impl Session {
    pub fn new(header: Option<StatementHeader>, chain: Chain) -> Self {
        Self {
            header,
            chain,
            seal: OnceLock::new(),
            record: None,
            referenced_files: OnceLock::new(),
            trace: Mutex::default(),
        }
    }

    /// The start of every hash by which another copy of its events can be found.
    pub fn hash_prefixes(&self) -> impl Iterator<Item = u64> {
        let of_record: Option<u64> = self
            .private_work()
            .map(|work| work.record.last_hash.prefix());
        self.chain.hash_prefixes().chain(of_record)
    }

    /// For a packet from Perito's recorder.
    pub fn seal(&self) -> Option<&Seal> {
        self.seal
            .get_or_init(|| sealed::read_seal(&self.chain))
            .as_ref()
    }

    /// For a packet that `perito waive` wrote.
    pub fn waiver(&self) -> Option<Waiver> {
        self.header.as_ref().and_then(|_| waived::read(&self.chain))
    }

    fn sealed_work(&self) -> Option<&SealedWork> {
        self.seal().filter(|_| self.header.is_some())?.work.as_ref()
    }

    /// The work of a packet of facts, whose only event is its seal.
    fn private_work(&self) -> Option<&SealedWork> {
        self.sealed_work().filter(|_| self.chain.events.len() == 1)
    }

    /// The fullest record of the work that is at hand.
    fn events(&self) -> &Chain {
        self.record.as_ref().unwrap_or(&self.chain)
    }

    /// For a transcript, its events.
    pub fn entries(&self) -> &[Entry] {
        match &self.chain.source {
            Source::Transcript(transcript) => &transcript.entries,
            Source::Testigo(_) => &[],
        }
    }

    pub fn into_chain(self) -> Chain {
        self.chain
    }

    /// The exact bytes of the signed statement. A raw ledger has none.
    pub fn statement(&self) -> Option<&[u8]> {
        match (&self.header, &self.chain.source) {
            (Some(_), Source::Testigo(text)) => Some(text.bytes()),
            _ => None,
        }
    }

    /// The events' lines, each followed by a line feed. A stub has no line.
    pub fn ledger(&self) -> String {
        let positions = self
            .chain
            .positions(|event| event.assurance != Assurance::Stub);
        positions
            .map(|position| self.chain.line(position) + "\n")
            .collect()
    }

    /// Compares the chain with another of the same ledger, and takes the events that it discloses.
    pub fn compare_chain(&mut self, other: &Chain) -> Comparison {
        if let Some(work) = self.private_work() {
            let (comparison, record) = record::disclose(&work.record, &self.chain.line(0), other);
            let shown = |chain: &Option<Chain>| {
                chain
                    .as_ref()
                    .map(|chain| chain.positions(Event::is_proven).count())
            };
            if shown(&record) > shown(&self.record) {
                self.record = record;
                self.referenced_files.take();
            }
            return comparison;
        }
        let head = self.header.as_ref().and_then(StatementHeader::head);
        let disclosed_before = self.chain.disclosed.len();
        let comparison = ledger::compare(&mut self.chain, head, other);
        if self.chain.disclosed.len() > disclosed_before {
            self.referenced_files.take();
        }
        comparison
    }

    /// Compares a file with the transcripts and instruction files that the events refer to.
    pub fn compare_file(&self, file: &ComparedFile) -> Comparison {
        self.referenced_files().compare(file)
    }

    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        self.referenced_files().lookup_keys()
    }

    /// The last part of the name of each file that the events refer to.
    pub fn referenced_file_names(&self) -> Vec<String> {
        let files = self.referenced_files().all.iter();
        let with_digests = files.filter(|file| file.digest.is_some());
        with_digests
            .map(|file| file_name(&file.name).to_owned())
            .collect()
    }

    pub fn referenced_prefixes(&self) -> Vec<Prefix> {
        self.referenced_files().prefixes()
    }

    /// For a packet: the number and hash of the event before its first, of its own events, and of
    /// its ledger's head. `None` for a raw ledger, a packet of facts and a waiver.
    pub fn event_hashes(&self) -> Option<Vec<(u64, Digest)>> {
        let header = self
            .header
            .as_ref()
            .filter(|_| self.private_work().is_none() && self.waiver().is_none())?;
        let mut hashes = Vec::new();
        for (seq, event) in (self.chain.first_seq..).zip(&self.chain.events) {
            let links = event.links?;
            if hashes.is_empty()
                && let Link::Event(previous) = links.previous
                && let Some(previous_seq) = seq.checked_sub(1)
            {
                hashes.push((previous_seq, previous));
            }
            hashes.push((seq, links.hash));
        }
        if let (Some(seq), Some(hash)) = (header.ledger_head, header.ledger_head_hash)
            && hashes.last().is_some_and(|(last, _)| seq > *last)
        {
            hashes.push((seq, hash));
        }
        Some(hashes)
    }

    /// The numbers of the events that are withheld, and that no other file has disclosed.
    pub fn stubs(&self) -> Vec<u64> {
        let positions = self
            .chain
            .positions(|event| event.assurance == Assurance::Stub);
        positions.map(|position| self.chain.seq(position)).collect()
    }

    /// The changed files of a packet from Perito's recorder, or those that a waiver is for.
    pub fn changed_files(&self) -> Vec<FileChange> {
        match (self.waiver(), self.seal()) {
            (Some(waiver), _) => waiver.change.changes,
            (None, Some(seal)) => seal.sealed.changes.clone(),
            (None, None) => Vec::new(),
        }
    }

    pub fn check_head(&self, expected: Head) -> Check {
        head::check(&self.chain, expected)
    }

    fn referenced_files(&self) -> &ReferencedFiles {
        self.referenced_files.get_or_init(|| {
            ReferencedFiles::of(self.events(), self.header.as_ref(), self.sealed_work())
        })
    }
}

impl Work for Session {
    fn summarise(&self) -> WorkSummary {
        let header = self.header.as_ref();
        let chain: &Chain = self.events();
        let group_and_review = || match self.sealed_work() {
            Some(work) => {
                let (conclusions, turns) = sealed::review(chain, work);
                (
                    (conclusions, Approvals::none_of(work.process.actions)),
                    turns,
                )
            }
            None => {
                let turns = Turns::of(chain);
                (review::review(chain, header, &turns), turns)
            }
        };
        let (((mut conclusions, approvals), turns), facts) = rayon::join(group_and_review, || {
            summary::SummaryFacts::of(chain, &self.referenced_files().all)
        });
        if let Ok(mut trace) = self.trace.lock() {
            *trace = std::mem::take(&mut conclusions.trace);
        }
        let seal: Option<&Seal> = self.seal().filter(|_| header.is_some());
        let mut summary =
            summary::sum_up(chain, header, &turns, facts, conclusions, approvals, seal);
        if let Some(work) = self.private_work() {
            sealed::describe_private_work(&mut summary, work, self.record.as_ref());
        }
        if let Source::Transcript(_) = self.chain.source {
            summary.integrity_note = UNSIGNED.to_owned();
            summary.counts = None;
            summary.requirements.complete = Err(NotMet::NoChain);
        }
        match self.waiver() {
            Some(waiver) => waived::summary(&waiver, summary),
            None => summary,
        }
    }

    fn into_outline(mut self) -> Outline {
        if let Some(waiver) = self.waiver() {
            return waived::outline(&waiver);
        }
        let trace: Trace = std::mem::take(&mut self.trace)
            .into_inner()
            .unwrap_or_default();
        let outline: Outline = match (self.seal(), self.private_work(), &self.record) {
            (Some(seal), Some(work), None) => sealed_story::outline(seal, work),
            _ => story::outline(self.record.unwrap_or(self.chain)),
        };
        Outline { trace, ..outline }
    }

    fn changes(&self) -> RecordedChanges {
        let subject = self
            .header
            .as_ref()
            .and_then(|header| header.git_commit.as_deref());
        let mut changes: RecordedChanges = commits::recorded_changes(&self.chain, subject);
        if let Some(work) = self.private_work() {
            let ids = work.process.commits.iter().cloned();
            changes.commits = ids
                .map(|id| RecordedCommit {
                    id,
                    ..RecordedCommit::default()
                })
                .collect();
            changes.chain = None;
        }
        changes
    }
}
