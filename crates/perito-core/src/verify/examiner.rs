//! The steps that each file of a set goes through by itself, on any thread.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::{self, file_name};
use perito_encoding::{limits, wrong_file};
use perito_evidence::checklist::FormatResult;
use perito_evidence::compared_file::Prefix;
use perito_evidence::dispatch::detect::{is_named_like_evidence, is_named_like_json};
use perito_evidence::dispatch::{Content, bundle};
use rayon::prelude::*;

use super::companions::Sought;
use super::compared_files::ComparedFiles;
use super::evidence::{self, Evidence};
use super::file_set::{CheckedPiece, FileResult, FileSet, SkipReason};
use super::files::{Beside, Files, GivenFile, ReadError};
use super::options::{Input, Purpose, Receiver};
use super::pairing;
use super::streaming::{Opened, Streaming};
use crate::crosscheck::repository::{Coverage, RepositoryError};
use crate::work::any::AnyWork;
use crate::work::session::Session;

/// Files are checked in rounds of at most this many files, or this many bytes. A round's files are in
/// memory together, and are checked on all cores.
const ROUND_FILES: usize = 512;
const ROUND_BYTES: u64 = 32 << 20;

/// How much of a file is read to see whether it starts like JSON.
const PEEK_BYTES: usize = 4096;

/// One step through the evidence, in the order given.
pub(super) enum Task<'a> {
    Named(&'a GivenFile),
    InFolder(&'a GivenFile),
    Unreadable(ReadError),
    /// Follows a folder's files, so that a folder with no evidence in it is noticed.
    EndOfFolder(&'a str),
}

/// A task after its file has been examined, and before it has been compared with anything.
pub(super) enum Examined<'a> {
    Evidence {
        file: &'a GivenFile,
        pieces: Vec<Evidence>,
        related: Vec<usize>,
    },
    EndOfFolder,
    Done(FileResult),
}

/// A task's result, if it has one, and the changes since the base that its file accounts for.
pub(super) type Concluded = (Option<FileResult>, Coverage);

/// How many of these tasks make up the next round. It is at least one.
pub(super) fn round_length(tasks: &[Task<'_>]) -> usize {
    let mut bytes = 0;
    let fitting = tasks.iter().take(ROUND_FILES).take_while(|task| {
        if let Task::Named(file) | Task::InFolder(file) = task {
            bytes += file.size;
        }
        bytes <= ROUND_BYTES
    });
    fitting.count().max(1)
}

pub(super) fn compare_round(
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

pub(super) struct Examiner<'a> {
    pub set: &'a FileSet<'a>,
    pub files: &'a dyn Files,
    pub receiver: &'a Receiver,
    /// By a file's id, its `.sig` file and its Sigstore bundle.
    signatures: HashMap<usize, &'a GivenFile>,
    bundles: HashMap<usize, &'a GivenFile>,
    /// The ids of the bundles that are reported with the files that they sign.
    paired_bundles: HashSet<usize>,
    /// The names of the `.jsonl` files in folders, without that ending.
    jsonl_stems: HashSet<&'a str>,
}

impl<'a> Examiner<'a> {
    pub fn new(
        set: &'a FileSet<'a>,
        tasks: &[Task<'a>],
        files: &'a dyn Files,
        receiver: &'a Receiver,
    ) -> Self {
        let mut named: Vec<&GivenFile> = Vec::new();
        let mut in_folders: Vec<&GivenFile> = Vec::new();
        for task in tasks {
            match task {
                Task::Named(file) => named.push(file),
                Task::InFolder(file) => in_folders.push(file),
                Task::Unreadable(_) | Task::EndOfFolder(_) => {}
            }
        }
        let mut examiner = Self {
            set,
            files,
            receiver,
            signatures: HashMap::new(),
            bundles: HashMap::new(),
            paired_bundles: HashSet::new(),
            jsonl_stems: in_folders
                .iter()
                .filter_map(|file| file.name.trim_end_matches(".zst").strip_suffix(".jsonl"))
                .collect(),
        };
        examiner.pair_signatures(&named, &in_folders);
        examiner
    }

    fn pair_signatures(&mut self, named: &[&'a GivenFile], in_folders: &[&'a GivenFile]) {
        let mut candidates: Vec<&GivenFile> = in_folders.to_vec();
        candidates.extend(&self.set.signatures);
        candidates.sort_by_key(|file| file.id);
        candidates.dedup_by_key(|file| file.id);

        let signature_holds = |file: &GivenFile, signature: &GivenFile| {
            self.is_free_of_faults(file, Some(signature), None)
        };
        let bundle_holds =
            |file: &GivenFile, bundle: &GivenFile| self.is_free_of_faults(file, None, Some(bundle));
        let all = [named, in_folders].concat();
        let signatures = pairing::pair(&all, &candidates, ".sig", &signature_holds);
        let mut bundles = pairing::pair(named, &candidates, bundle::ENDING, &bundle_holds);

        // In a folder, any bundle but a message signature is a piece of evidence by itself.
        let mut paired_bundles = HashSet::new();
        if self.receiver.purpose != Purpose::Review {
            let mut signed = in_folders.to_vec();
            signed.retain(|file| !file.name.ends_with(bundle::ENDING));
            for (id, bundle) in pairing::pair(&signed, &candidates, bundle::ENDING, &bundle_holds) {
                let text = self.read_signature(bundle).unwrap_or_default();
                if bundle::read_message_signature(&text).is_some() {
                    paired_bundles.insert(bundle.id);
                    bundles.insert(id, bundle);
                }
            }
        }
        self.signatures = signatures;
        self.bundles = bundles;
        self.paired_bundles = paired_bundles;
    }

    /// Whether no check fails if the file is read with this signature or bundle.
    fn is_free_of_faults(
        &self,
        file: &GivenFile,
        signature: Option<&GivenFile>,
        bundle: Option<&GivenFile>,
    ) -> bool {
        let is_invalid =
            |piece: &Evidence| matches!(piece.checked().result(), FormatResult::Invalid { .. });
        self.check_with(file, signature, bundle)
            .is_ok_and(|pieces| !pieces.iter().any(is_invalid))
    }

    pub fn examine(&self, task: &Task<'a>) -> Examined<'a> {
        let examined = match task {
            Task::Named(file) => self.examine_file(file),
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
        if self.bundles.contains_key(&file.id) {
            return self.examine_file(file);
        }
        if self.paired_bundles.contains(&file.id) {
            return Ok(ignored());
        }
        let is_compressed_session: bool = self.receiver.purpose == Purpose::Review
            && file
                .name
                .strip_suffix(".zst")
                .is_some_and(is_named_like_json);
        let is_listed = is_compressed_session
            || is_named_like_json(&file.name)
            || is_named_like_evidence(&file.name);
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

        let examined = self.examine_file(file)?;
        let Examined::Evidence { pieces, .. } = &examined else {
            return Ok(examined);
        };
        let content = pieces.first().map_or(Content::Evidence, Evidence::content);
        let is_transcript = pieces.first().is_some_and(Evidence::is_transcript);
        Ok(match content {
            Content::OtherJson if is_transcript && self.receiver.purpose == Purpose::Review => {
                examined
            }
            Content::OtherJson if is_transcript => skipped(SkipReason::Transcript),
            Content::OtherJson if is_listed => skipped(SkipReason::OtherJson),
            Content::OtherJson | Content::NotJson if !is_listed => ignored(),
            _ => examined,
        })
    }

    /// Whether a file is in a folder such as `ID/subagents/`, and so is read with `ID.jsonl`.
    fn is_part_of_a_session(&self, file: &GivenFile) -> bool {
        let mut path: &str = &file.name;
        let mut folders = std::iter::from_fn(|| {
            (path, _) = path.rsplit_once(['/', '\\'])?;
            path.rsplit_once(['/', '\\'])
        });
        folders.any(|(session, name)| {
            self.jsonl_stems.contains(session)
                && perito_session::agents::all()
                    .any(|agent| agent.transcripts.side_folders.contains(&name))
        })
    }

    fn examine_file(&self, file: &'a GivenFile) -> Result<Examined<'a>, ReadError> {
        let paired = self.signatures.get(&file.id).copied();
        let signature = self.set.signature.as_ref().or(paired);
        let bundle = self.bundles.get(&file.id).copied();
        Ok(Examined::Evidence {
            file,
            pieces: self.check_with(file, signature, bundle)?,
            related: signature.iter().chain(&bundle).map(|it| it.id).collect(),
        })
    }

    fn check_with(
        &self,
        file: &GivenFile,
        signature: Option<&GivenFile>,
        bundle: Option<&GivenFile>,
    ) -> Result<Vec<Evidence>, ReadError> {
        // Where evidence is verified, the whole file must show that it is none, so it is read at once if it can be.
        let is_streamed: bool = match self.receiver.purpose {
            Purpose::Review => true,
            Purpose::VerifyOrReview => {
                bundle.or(signature).is_none()
                    && (file.size > limits::FILE_BYTES || file.name.ends_with(".zst"))
            }
            Purpose::Verify => false,
        };
        let bytes: Vec<u8> = if is_streamed {
            let streaming = Streaming {
                files: self.files,
                receiver: self.receiver,
                with_sha256: self.set.with_sha256,
                wants_story: self.set.keep_evidence,
            };
            match streaming.open(file)? {
                Opened::Examined(evidence) => return Ok(vec![*evidence]),
                Opened::Other(bytes) => bytes,
            }
        } else {
            match self.files.read(file, limits::FILE_BYTES)? {
                Some(bytes) => bytes,
                None => return Ok(vec![Evidence::too_large(&file.name)]),
            }
        };
        let mut input = Input {
            name: file.name.clone(),
            bytes,
            signature: signature.map(|it| self.read_signature(it)).transpose()?,
            bundle: bundle.map(|it| self.read_signature(it)).transpose()?,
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
        let beside = Beside {
            files: self.files,
            file,
        };
        Ok(evidence::examine_with(input, self.receiver, &beside))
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
    pub fn referenced_prefixes(&self, tasks: &[Task<'a>]) -> Vec<Prefix> {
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
    pub fn conclude(&self, examined: Examined<'_>) -> Result<Concluded, RepositoryError> {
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
                    let session: Option<&Session> = match evidence.checked().intact_work() {
                        Some(AnyWork::Testigo(session)) => Some(session),
                        _ => None,
                    };
                    checked.push(CheckedPiece {
                        event_hashes: session.and_then(Session::event_hashes),
                        stubs: session.map(Session::stubs).unwrap_or_default(),
                        changed_files: session.map(Session::changed_files).unwrap_or_default(),
                        content: evidence.content(),
                        sought: Sought::by(&evidence, file),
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
