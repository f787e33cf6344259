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

use std::collections::{HashMap, HashSet};
use std::fmt;

use rayon::prelude::*;

use super::bundle;
use super::compared_files::ComparedFiles;
use super::detect::{is_named_like_evidence, is_named_like_json};
use super::dispatch::Content;
use super::evidence::{self, Evidence};
use super::files::Beside;
pub use super::files::{Files, FolderEntry, GivenFile, MemoryFiles, ReadError, Source};
use super::ledgers::{self, EventHashes};
use super::options::{Input, Purpose, Receiver};
use super::policy::Requirement;
use super::work::AnyWork;
use crate::crosscheck::file::Prefix;
use crate::crosscheck::repository::{Coverage, Repository, RepositoryError};
use crate::encoding::text::{self, file_name};
use crate::encoding::wrong_file;
use crate::limits;
use crate::report::{Check, Report};

/// Files are checked in rounds of at most this many files, or this many bytes. A round's files are in
/// memory together, and are checked on all cores.
const ROUND_FILES: usize = 512;
const ROUND_BYTES: u64 = 32 << 20;

/// How much of a file is read to see whether it starts like JSON.
const PEEK_BYTES: usize = 4096;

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
    /// More files to compare the evidence with, which need not match anything.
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
    /// A file in a folder is not JSON and is not named like JSON, or is read as part of another.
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
    event_hashes: Option<EventHashes>,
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

/// One step through the evidence, in the order given.
enum Task<'a> {
    Named(&'a GivenFile),
    InFolder(&'a GivenFile),
    Unreadable(ReadError),
    /// Follows a folder's files, so that a folder with no evidence in it is noticed.
    EndOfFolder(&'a str),
}

/// A task after its file has been examined, and before it has been compared with anything.
enum Examined<'a> {
    Evidence {
        file: &'a GivenFile,
        pieces: Vec<Evidence>,
        related: Vec<usize>,
    },
    EndOfFolder,
    Done(FileResult),
}

/// A task's result, if it has one, and the changes since the base that its file accounts for.
type Concluded = (Option<FileResult>, Coverage);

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
        let examiner = Examiner {
            set: self,
            files,
            receiver,
            signatures: self.signatures_by_file(".sig"),
            bundles: self.signatures_by_file(bundle::ENDING),
            names_in_folders: self
                .files_in_folders()
                .map(|file| file.name.as_str())
                .collect(),
            jsonl_stems: self
                .files_in_folders()
                .filter_map(|file| file.name.strip_suffix(".jsonl"))
                .collect(),
        };
        let has_base = self.repository.and_then(Repository::range).is_some();
        let mut coverage = Coverage::default();
        let mut folder_has_evidence = false;
        let mut has_packet = false;
        let mut results: Vec<FileResult> = Vec::new();

        let tasks = self.tasks();
        let mut remaining = tasks.as_slice();
        while !remaining.is_empty() {
            let round;
            (round, remaining) = remaining.split_at(round_length(remaining));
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
                compare_round(&mut examined, &mut compared, || {
                    examiner.referenced_prefixes(remaining)
                })?;
                examined
                    .into_par_iter()
                    .map(|examined| examiner.conclude(examined))
                    .collect()
            };
            for (task, (result, covered)) in round.iter().zip(concluded?) {
                match (task, &result) {
                    (Task::InFolder(_), Some(FileResult::Checked { .. })) => {
                        folder_has_evidence = true
                    }
                    (Task::EndOfFolder(name), _) if !folder_has_evidence => {
                        results.push(FileResult::NothingToCheck((*name).to_owned()));
                    }
                    (Task::EndOfFolder(_), _) => folder_has_evidence = false,
                    _ => {}
                }
                coverage.merge(covered);
                if let Some(FileResult::Checked { pieces, .. }) = &result {
                    has_packet |= pieces.iter().any(|piece| piece.event_hashes.is_some());
                }
                results.extend(result);
            }
            if let Some(on_progress) = self.on_progress {
                on_progress(round.len());
            }
            // Packets, a base and a folder that has not matched yet are judged over all the evidence.
            if !has_packet && !has_base && !compared.has_unmatched_folder() {
                for result in results.drain(..) {
                    on_result(result);
                }
            }
        }

        link_packets(&mut results, receiver);
        let mut shared_checks: Vec<Check> = compared.unmatched_folder_checks();
        if let Some(repository) = self.repository {
            shared_checks.extend(coverage.check(repository)?);
        }
        for mut result in results {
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

    fn files_in_folders(&self) -> impl Iterator<Item = &GivenFile> {
        self.evidence.iter().flat_map(files_of)
    }

    /// Each detached signature whose name has this ending, by the name of the file that it signs.
    fn signatures_by_file(&self, ending: &str) -> HashMap<&str, &GivenFile> {
        self.files_in_folders()
            .chain(&self.signatures)
            .filter_map(|file| Some((file.name.strip_suffix(ending)?, file)))
            .collect()
    }
}

fn link_packets(results: &mut [FileResult], receiver: &Receiver) {
    let mut packets = Vec::new();
    for result in results {
        if let FileResult::Checked { pieces, .. } = result {
            for piece in pieces {
                if let Some(hashes) = piece.event_hashes.take() {
                    packets.push((&mut piece.report, hashes));
                }
            }
        }
    }
    let must_be_continuous = receiver.policy.require.contains(&Requirement::Continuous);
    ledgers::link(packets, must_be_continuous);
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

/// How many of these tasks make up the next round. It is at least one.
fn round_length(tasks: &[Task<'_>]) -> usize {
    let mut bytes = 0;
    let fitting = tasks.iter().take(ROUND_FILES).take_while(|task| {
        if let Task::Named(file) | Task::InFolder(file) = task {
            bytes += file.size;
        }
        bytes <= ROUND_BYTES
    });
    fitting.count().max(1)
}

fn compare_round(
    round: &mut [Examined<'_>],
    compared: &mut ComparedFiles<'_>,
    later_prefixes: impl FnOnce() -> Vec<Prefix>,
) -> Result<(), ReadError> {
    let mut evidence_files: Vec<(&GivenFile, &mut [Evidence])> = Vec::new();
    let mut related_lists: Vec<&mut Vec<usize>> = Vec::new();
    for examined in round {
        if let Examined::Evidence {
            file,
            pieces,
            related,
            ..
        } = examined
        {
            evidence_files.push((file, pieces));
            related_lists.push(related);
        }
    }
    let found = compared.compare(&mut evidence_files, later_prefixes)?;
    for (related, ids) in related_lists.into_iter().zip(found) {
        related.extend(ids);
    }
    Ok(())
}

/// The steps that each file goes through by itself, on any thread.
struct Examiner<'a> {
    set: &'a FileSet<'a>,
    files: &'a dyn Files,
    receiver: &'a Receiver,
    signatures: HashMap<&'a str, &'a GivenFile>,
    bundles: HashMap<&'a str, &'a GivenFile>,
    names_in_folders: HashSet<&'a str>,
    /// The names of the `.jsonl` files in folders, without that ending.
    jsonl_stems: HashSet<&'a str>,
}

impl<'a> Examiner<'a> {
    fn examine(&self, task: &Task<'a>) -> Examined<'a> {
        let examined = match task {
            Task::Named(file) => self.examine_file(file, false),
            Task::InFolder(file) => self.examine_in_folder(file),
            Task::Unreadable(error) => Err(error.clone()),
            Task::EndOfFolder(_) => Ok(Examined::EndOfFolder),
        };
        examined.unwrap_or_else(|error| Examined::Done(FileResult::Unreadable(error)))
    }

    /// A folder's file is passed over only if it bears no mark of evidence. A file that is named like
    /// JSON and is not JSON may be damaged evidence, so it is reported.
    fn examine_in_folder(&self, file: &'a GivenFile) -> Result<Examined<'a>, ReadError> {
        let skipped = |reason| {
            Examined::Done(FileResult::Skipped {
                name: file.name.clone(),
                reason,
            })
        };
        let ignored = || Examined::Done(FileResult::Ignored(file.clone()));
        if self.receiver.purpose == Purpose::Review && self.is_part_of_a_session(file) {
            return Ok(ignored());
        }
        if self.bundle_in_folder_for(&file.name).is_some() {
            return self.examine_file(file, true);
        }
        // Such a bundle is reported with the file that it signs.
        if let Some(signed) = file.name.strip_suffix(bundle::ENDING)
            && self.names_in_folders.contains(signed)
            && self.bundle_in_folder_for(signed) == Some(file)
        {
            return Ok(ignored());
        }
        let is_listed = is_named_like_json(&file.name) || is_named_like_evidence(&file.name);
        if !is_listed {
            let start = self.files.read_start(file, PEEK_BYTES)?;
            let start = text::decode(&start);
            let may_be_json = start
                .trim_start()
                .chars()
                .next()
                .is_none_or(|first| matches!(first, '{' | '['));
            if !may_be_json || file.size > limits::FILE_BYTES {
                return Ok(ignored());
            }
        } else if file_name(&file.name).starts_with("._")
            && wrong_file::is_apple_double(&self.files.read_start(file, PEEK_BYTES)?)
        {
            return Ok(skipped(SkipReason::MacMetadata));
        }

        let examined = self.examine_file(file, true)?;
        let content = match &examined {
            Examined::Evidence { pieces, .. } => {
                pieces.first().map_or(Content::Evidence, Evidence::content)
            }
            _ => Content::Evidence,
        };
        Ok(match content {
            Content::Transcript if self.receiver.purpose != Purpose::Review => {
                skipped(SkipReason::Transcript)
            }
            Content::OtherJson if is_listed => skipped(SkipReason::OtherJson),
            Content::OtherJson | Content::NotJson if !is_listed => ignored(),
            _ => examined,
        })
    }

    /// The message signature that lies beside a file in a folder. A bundle of any other kind, or a
    /// damaged one, is a piece of evidence by itself.
    fn bundle_in_folder_for(&self, name: &str) -> Option<&'a GivenFile> {
        if self.receiver.purpose == Purpose::Review || name.ends_with(bundle::ENDING) {
            return None;
        }
        let file = self.bundles.get(name)?;
        bundle::read_message_signature(&self.read_signature(file).ok()?)?;
        Some(file)
    }

    /// Whether a file is in `ID/subagents/` or `ID/tool-results/`, and so is read with `ID.jsonl`.
    fn is_part_of_a_session(&self, file: &GivenFile) -> bool {
        let Some((folder, _)) = file.name.rsplit_once(['/', '\\']) else {
            return false;
        };
        match folder.rsplit_once(['/', '\\']) {
            Some((session, "subagents" | "tool-results")) => self.jsonl_stems.contains(session),
            _ => false,
        }
    }

    fn examine_file(
        &self,
        file: &'a GivenFile,
        is_in_folder: bool,
    ) -> Result<Examined<'a>, ReadError> {
        let signature = self
            .set
            .signature
            .as_ref()
            .or(self.signatures.get(file.name.as_str()).copied());
        let bundle = if is_in_folder {
            self.bundle_in_folder_for(&file.name)
        } else {
            self.bundles.get(file.name.as_str()).copied()
        };
        let pieces = match self.files.read(file, limits::FILE_BYTES)? {
            None => vec![Evidence::too_large(&file.name)],
            Some(bytes) => {
                let mut input = Input {
                    name: file.name.clone(),
                    bytes,
                    signature: signature
                        .map(|signature| self.read_signature(signature))
                        .transpose()?,
                    bundle: bundle
                        .map(|bundle| self.read_signature(bundle))
                        .transpose()?,
                    with_sha256: self.set.with_sha256,
                };
                // A bundle that the receiver named is used in place of one that lies beside the file.
                if self.set.signature.is_some()
                    && let Some(named) = input
                        .signature
                        .take_if(|text| text.trim_start().starts_with('{'))
                {
                    input.bundle = Some(named);
                }
                evidence::examine_with(
                    input,
                    self.receiver,
                    &Beside {
                        files: self.files,
                        file,
                    },
                )
            }
        };
        let related = signature
            .iter()
            .chain(&bundle)
            .map(|file| file.id)
            .collect();
        Ok(Examined::Evidence {
            file,
            pieces,
            related,
        })
    }

    fn read_signature(&self, file: &GivenFile) -> Result<String, ReadError> {
        let limit = limits::TRUST_FILE_BYTES;
        match self.files.read(file, limit)? {
            Some(bytes) => Ok(text::decode(&bytes).into_owned()),
            None => Err(ReadError::new(
                &file.name,
                format!("it is larger than the limit of {} MiB", limit >> 20),
            )),
        }
    }

    /// Looks ahead for the transcripts that later evidence refers to. A stream is left for its turn.
    fn referenced_prefixes(&self, tasks: &[Task<'a>]) -> Vec<Prefix> {
        let prefixes_of = |task: &Task<'a>| {
            let mut prefixes = Vec::new();
            if matches!(task, Task::Named(file) | Task::InFolder(file) if file.size > 0)
                && let Examined::Evidence { pieces, .. } = self.examine(task)
            {
                for piece in &pieces {
                    if let Some(AnyWork::Testigo(session)) = piece.checked().intact_work() {
                        prefixes.extend(session.referenced_prefixes());
                    }
                }
            }
            prefixes
        };
        tasks.par_iter().flat_map_iter(prefixes_of).collect()
    }

    /// Compares a file's evidence with the repository and writes its reports.
    fn conclude(&self, examined: Examined<'_>) -> Result<Concluded, RepositoryError> {
        let mut coverage = Coverage::default();
        let result = match examined {
            Examined::Evidence {
                file,
                pieces,
                related,
                ..
            } => {
                let mut checked = Vec::new();
                for mut evidence in pieces {
                    let summary = evidence.summarise();
                    if let Some(repository) = self.set.repository {
                        coverage.merge(evidence.check_repository(
                            summary.as_ref(),
                            repository,
                            self.receiver,
                        )?);
                    }
                    let event_hashes = match evidence.checked().intact_work() {
                        Some(AnyWork::Testigo(session)) => session.event_hashes(),
                        _ => None,
                    };
                    checked.push(CheckedPiece {
                        event_hashes,
                        report: evidence.report_with(summary, self.receiver),
                        evidence: self.set.keep_evidence.then_some(evidence),
                    });
                }
                Some(FileResult::Checked {
                    file: file.clone(),
                    pieces: checked,
                    related,
                })
            }
            Examined::Done(result) => Some(result),
            Examined::EndOfFolder => None,
        };
        Ok((result, coverage))
    }
}
