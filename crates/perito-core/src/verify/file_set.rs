//! Checks a set of files. The command and the page both use this, so they agree on which files are
//! evidence, which signature goes with which record, what may be skipped and what must match.
//!
//! ```
//! use perito_core::Receiver;
//! use perito_core::file_set::{FileResult, FileSet, MemoryFiles, Source};
//!
//! let mut files = MemoryFiles::default();
//! let packet = files.add("packet", std::fs::read("../../examples/refund-fix.proofpack.json")?);
//! let ledger = files.add("ledger", std::fs::read("../../examples/refund-fix.ledger.jsonl")?);
//! let set = FileSet {
//!     evidence: vec![Source::File(packet)],
//!     compared: vec![Source::File(ledger)],
//!     ..FileSet::default()
//! };
//!
//! let mut reports = Vec::new();
//! set.check(&files, &Receiver::at("2026-12-31T00:00:00Z".parse()?), &mut |result| {
//!     if let FileResult::Checked { pieces, .. } = result {
//!         reports.extend(pieces.into_iter().map(|piece| piece.report));
//!     }
//! })?;
//! assert!(reports[0].gate.met && reports[0].disclosed.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;

use perito_evidence::dispatch::Content;
use perito_evidence::dispatch::detect::is_named_like_json;
use rayon::prelude::*;

use super::companions::{self, Sought};
use super::compared_files::ComparedFiles;
use super::evidence::Evidence;
use super::examiner::{Concluded, Examined, Examiner, Task, compare_round, round_length};
use super::ledgers::{self, EventHashes};
use super::options::Receiver;
use super::policy::Requirement;
use super::waived_packets;
use crate::crosscheck::repository::{Coverage, Repository, RepositoryError};
use crate::crosscheck::work_tree::FileChange;
use crate::report::{Check, Format, Report};

pub use super::files::{Files, FolderEntry, GivenFile, MemoryFiles, ReadError, Source};

/// Everything that the user asked to have checked.
#[derive(Default)]
pub struct FileSet<'a> {
    /// The evidence.
    pub evidence: Vec<Source>,
    /// Detached signatures. One named `X.sig` or `X.sigstore.json` goes with the file named `X`. Those
    /// inside a folder of evidence are found without being listed here.
    pub signatures: Vec<GivenFile>,
    /// A detached signature or a Sigstore bundle for the only file of evidence, whatever the two are named.
    pub signature: Option<GivenFile>,
    /// Files to compare the evidence with. A file must match each file of evidence, and a folder must
    /// hold some file that matches some evidence. None may contradict it.
    pub compared: Vec<Source>,
    /// More files to compare the evidence with. One that matches nothing counts against the evidence
    /// only if it could be its artifact or its report, or has the name of a file that it refers to.
    pub optional: Vec<GivenFile>,
    /// A git repository to compare the evidence with.
    pub repository: Option<&'a dyn Repository>,
    /// Whether reports should give their file's SHA-256, at the cost of one more pass over it.
    pub with_sha256: bool,
    /// Whether results should keep their [`Evidence`], for a story or a part of it.
    pub keep_evidence: bool,
    /// Told how many more files have been checked, since their results may be held back.
    pub on_progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

/// What came of one file or folder.
pub enum FileResult {
    /// The file was checked as evidence.
    Checked {
        /// The file.
        file: GivenFile,
        /// One for each piece of evidence in it.
        pieces: Vec<CheckedPiece>,
        /// The ids of the signature and the compared files that bear on it.
        related: Vec<usize>,
    },
    /// A file in a folder was passed over.
    Skipped {
        /// The file's name.
        name: String,
        /// Why.
        reason: SkipReason,
    },
    /// A file has no result of its own: it is in a folder and is not like JSON, or it is reported with
    /// the evidence that speaks of it.
    Ignored(GivenFile),
    /// A file could not be read. This says nothing about the evidence.
    Unreadable(ReadError),
    /// The folder of this name holds no evidence.
    NothingToCheck(String),
}

/// The result for one piece of evidence.
pub struct CheckedPiece {
    /// Its report.
    pub report: Report,
    /// Present if [`FileSet::keep_evidence`] is set.
    pub evidence: Option<Evidence>,
    /// For an intact packet, what links it to other packets.
    pub(super) event_hashes: Option<EventHashes>,
    pub(super) stubs: Vec<u64>,
    /// What links a waiver and the packets of its change.
    pub(super) changed_files: Vec<FileChange>,
    pub(super) content: Content,
    /// For intact evidence that speaks of other files, which those are.
    pub(super) sought: Option<Sought>,
}

impl CheckedPiece {
    pub(super) fn is_not_evidence(&self) -> bool {
        self.content != Content::Evidence && !self.report.format.is_some_and(Format::is_transcript)
    }
}

/// Why a file in a folder was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    /// It is well-formed JSON, with no mark of evidence anywhere in it.
    OtherJson,
    /// It is the metadata that macOS keeps beside another file.
    MacMetadata,
    /// It is a dead link, a pipe or a device, in a folder of files to compare with.
    NotAFile,
    /// It is an agent's transcript, in a folder of evidence.
    Transcript,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OtherJson => "JSON, but not evidence",
            Self::MacMetadata => "macOS's metadata for another file",
            Self::NotAFile => "not a regular file",
            Self::Transcript => "a transcript, not evidence",
        })
    }
}

/// Why checking could not go on. Neither case says anything about the evidence.
#[derive(Debug, thiserror::Error)]
pub enum FileSetError {
    /// A file to compare with could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// Git could not answer.
    #[error(transparent)]
    Repository(#[from] RepositoryError),
}

impl FileSet<'_> {
    /// Hands each result to `on_result`, in the order of the evidence. Results come as soon as they are
    /// final. A packet's is final only at the end, since a later packet may fork from it.
    pub fn check(
        &self,
        files: &dyn Files,
        receiver: &Receiver,
        on_result: &mut dyn FnMut(FileResult),
    ) -> Result<(), FileSetError> {
        let mut compared = ComparedFiles::load(&self.compared, &self.optional, files, receiver)?;
        for entry in self.compared.iter().flat_map(entries_of) {
            if let FolderEntry::NotAFile(name) = entry {
                on_result(FileResult::Skipped {
                    name: name.clone(),
                    reason: SkipReason::NotAFile,
                });
            }
        }
        let tasks = self.tasks();
        let examiner = Examiner::new(self, &tasks, files, receiver);
        let has_base = self.repository.and_then(Repository::range).is_some();
        let mut run = Run::default();

        let mut remaining = tasks.as_slice();
        while !remaining.is_empty() {
            let round;
            (round, remaining) = remaining.split_at(round_length(remaining));
            let concluded = check_round(&examiner, round, remaining, &mut compared)?;
            for (task, concluded) in round.iter().zip(concluded) {
                run.add(task, concluded);
            }
            if let Some(on_progress) = self.on_progress {
                on_progress(round.len());
            }
            // A base and a folder that has not matched yet are judged over all the evidence.
            if !run.awaits_other_files && !has_base && !compared.has_unmatched_folder() {
                for result in run.results.drain(..) {
                    on_result(result);
                }
            }
        }

        companions::compare(&examiner, &mut run.results, &run.not_evidence)?;
        link_packets(&mut run.results, receiver);
        let mut shared_checks: Vec<Check> = compared.unmatched_folder_checks();
        if let Some(repository) = self.repository {
            shared_checks.extend(run.coverage.check(repository)?);
        }
        for mut result in run.results {
            if !shared_checks.is_empty()
                && let FileResult::Checked { pieces, .. } = &mut result
            {
                for piece in pieces.iter_mut().filter(|piece| piece.report.is_intact()) {
                    piece.report.add_cross_checks(shared_checks.iter().cloned());
                }
            }
            on_result(result);
        }
        Ok(())
    }

    /// The signatures and the files to compare with that were given beside the evidence.
    pub fn supporting_files(&self) -> Vec<&GivenFile> {
        let mut files: Vec<&GivenFile> = self.signature.iter().chain(&self.signatures).collect();
        for source in &self.compared {
            match source {
                Source::File(file) => files.push(file),
                Source::Folder { .. } => files.extend(files_of(source)),
            }
        }
        files
    }

    fn tasks(&self) -> Vec<Task<'_>> {
        let mut tasks = Vec::new();
        for source in &self.evidence {
            match source {
                Source::File(file) => tasks.push(Task::Named(file)),
                Source::Folder { name, entries } => {
                    for entry in entries {
                        match entry {
                            FolderEntry::File(file) => tasks.push(Task::InFolder(file)),
                            FolderEntry::NotAFile(name) if is_named_like_json(name) => {
                                tasks.push(Task::Unreadable(ReadError::new(
                                    name,
                                    "it is not a regular file",
                                )));
                            }
                            FolderEntry::NotAFile(_) => {}
                            FolderEntry::Unreadable(error) => {
                                tasks.push(Task::Unreadable(error.clone()))
                            }
                        }
                    }
                    tasks.push(Task::EndOfFolder(name));
                }
            }
        }
        tasks
    }
}

/// What is gathered while going through the evidence.
#[derive(Default)]
struct Run<'a> {
    /// The results that have not been handed over yet.
    results: Vec<FileResult>,
    /// The files that turned out not to be evidence. Some evidence may speak of them.
    not_evidence: Vec<&'a GivenFile>,
    coverage: Coverage,
    folder_has_evidence: bool,
    /// Whether a later file could still change one of the results.
    awaits_other_files: bool,
}

impl<'a> Run<'a> {
    fn add(&mut self, task: &Task<'a>, (result, coverage): Concluded) {
        match (task, &result) {
            (Task::InFolder(_), Some(FileResult::Checked { .. })) => {
                self.folder_has_evidence = true;
            }
            (
                Task::InFolder(file),
                Some(
                    FileResult::Ignored(_)
                    | FileResult::Skipped {
                        reason: SkipReason::OtherJson | SkipReason::Transcript,
                        ..
                    },
                ),
            ) => self.not_evidence.push(file),
            // A stream cannot be read a second time, so it cannot be compared.
            (Task::Named(file), Some(FileResult::Checked { pieces, .. }))
                if file.size > 0 && pieces.iter().all(CheckedPiece::is_not_evidence) =>
            {
                self.not_evidence.push(file);
                self.awaits_other_files = true;
            }
            (Task::EndOfFolder(name), _) if !self.folder_has_evidence => {
                self.results
                    .push(FileResult::NothingToCheck((*name).to_owned()));
            }
            (Task::EndOfFolder(_), _) => self.folder_has_evidence = false,
            _ => {}
        }
        if let Some(FileResult::Checked { pieces, .. }) = &result {
            self.awaits_other_files |= pieces.iter().any(|piece| {
                piece.event_hashes.is_some()
                    || piece.sought.is_some()
                    || !piece.changed_files.is_empty()
            });
        }
        self.coverage.merge(coverage);
        self.results.extend(result);
    }
}

fn check_round<'a>(
    examiner: &Examiner<'a>,
    round: &[Task<'a>],
    later: &[Task<'a>],
    compared: &mut ComparedFiles<'_>,
) -> Result<Vec<Concluded>, FileSetError> {
    let concluded: Result<Vec<Concluded>, RepositoryError> = if compared.is_empty() {
        // Each file is finished while it is still in the cache, and its memory is used again.
        round
            .par_iter()
            .map(|task| examiner.conclude(examiner.examine(task)))
            .collect()
    } else {
        let mut examined: Vec<Examined<'_>> = round
            .par_iter()
            .map(|task| examiner.examine(task))
            .collect();
        compare_round(&mut examined, compared, || {
            examiner.referenced_prefixes(later)
        })?;
        examined
            .into_par_iter()
            .map(|examined| examiner.conclude(examined))
            .collect()
    };
    Ok(concluded?)
}

fn link_packets(results: &mut [FileResult], receiver: &Receiver) {
    let mut pieces: Vec<&mut CheckedPiece> = Vec::new();
    for result in results {
        if let FileResult::Checked { pieces: own, .. } = result {
            pieces.extend(own);
        }
    }
    let must_be_continuous = receiver.policy.require.contains(&Requirement::Continuous);
    let packets = pieces.iter_mut().filter_map(|piece| {
        Some((
            &mut piece.report,
            piece.event_hashes.take()?,
            std::mem::take(&mut piece.stubs),
        ))
    });
    ledgers::link(packets.collect(), must_be_continuous);
    let changes = pieces
        .iter_mut()
        .map(|piece| (&mut piece.report, std::mem::take(&mut piece.changed_files)));
    waived_packets::link(changes.collect());
}

fn entries_of(source: &Source) -> &[FolderEntry] {
    match source {
        Source::File(_) => &[],
        Source::Folder { entries, .. } => entries,
    }
}

/// The files in a folder.
fn files_of(source: &Source) -> impl Iterator<Item = &GivenFile> {
    entries_of(source).iter().filter_map(|entry| match entry {
        FolderEntry::File(file) => Some(file),
        _ => None,
    })
}
