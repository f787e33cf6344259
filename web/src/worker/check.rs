//! Hands the page's files to the core's [`FileSet`], which has the rules for pairing, skipping and
//! comparing them. The command is told by its flags what each file is for. The page is not, so this
//! module decides that from how each file arrived.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use perito_core::file_set::{
    CheckedPiece, FileResult, FileSet, FileSetError, FolderEntry, GivenFile, Source,
};
use perito_core::{Certificate, Evidence, Receiver, SignerList, Timestamp};

use super::files::HostFiles;
use super::host::Host;
use crate::protocol::{
    Address, FileRef, Job, Origin, Purpose, Results, UnusedFile, WorkerError, has_only_transcripts,
};
use crate::trusted::Trusted;

pub struct Check<'a> {
    job: &'a Job,
    files: HostFiles<'a>,
    pub receiver: Receiver,
}

/// The results so far.
#[derive(Default)]
pub struct Outcome {
    pub results: Results,
    /// The evidence of the first result, for as long as there is no second.
    pub only_evidence: Option<Evidence>,
    /// The ids of the files that gave a result, or that bear on one.
    used: HashSet<usize>,
}

impl<'a> Check<'a> {
    pub fn new(host: &'a dyn Host, job: &'a Job) -> Result<Self, WorkerError> {
        Ok(Self {
            job,
            files: HostFiles::for_job(host, job),
            receiver: receiver(host, job)?,
        })
    }

    pub fn all(&self) -> Result<Outcome, WorkerError> {
        let mut outcome = Outcome::default();
        outcome.results.settings = self.receiver.settings();

        // First the evidence, compared with whatever came along with it.
        let evidence = self.select(|_, purpose| purpose == Purpose::Evidence);
        if !evidence.is_empty() {
            let set = self.set_for_evidence(as_folder(evidence));
            self.run(&set, |result| outcome.add(result))?;
        }

        // The other files may be evidence too, such as a ledger, or a damaged record. In a batch,
        // they are looked at even if they matched something, as they are in the command's folders.
        let batches = self.batch_deliveries();
        let others = self.select(|file, purpose| {
            matches!(
                purpose,
                Purpose::Ledger | Purpose::Transcript | Purpose::Other | Purpose::Trust
            ) && (batches.contains(&file.delivery) || !outcome.used.contains(&file.id))
        });
        if !others.is_empty() {
            let set = self.set_for_others(as_folder(others));
            self.run(&set, |result| outcome.add(result))?;
        }

        outcome.used.extend(self.files.read_beside_others());
        self.account_for_unused_files(&mut outcome)?;
        let reports = &mut outcome.results.reports;
        reports.sort_by_key(|(address, _)| (address.file, address.piece));
        Ok(outcome)
    }

    /// Checks one file again, for the evidence at this address.
    pub fn one(&self, address: Address) -> Result<CheckedPiece, WorkerError> {
        let mut files = self.job.files.iter();
        let Some((file, purpose)) = files.find(|(file, _)| file.id == address.file) else {
            return Err(WorkerError::ResultGone);
        };
        let source = Source::File(file.into());
        let set = match purpose {
            Purpose::Evidence => self.set_for_evidence(source),
            _ => self.set_for_others(source),
        };
        let mut found = Err(WorkerError::ResultGone);
        self.run(&set, |result| match result {
            FileResult::Checked { pieces, .. } => {
                let piece = pieces.into_iter().nth(address.piece);
                found = piece.ok_or(WorkerError::ResultGone);
            }
            FileResult::Unreadable(error) => found = Err(error.into()),
            FileResult::Skipped { .. } | FileResult::Ignored(_) | FileResult::NothingToCheck(_) => {
            }
        })?;
        found
    }

    /// Lists each file that gave no result and matched none. Unless such a file came in a folder,
    /// it is checked as by `perito verify FILE`, which says what it is.
    fn account_for_unused_files(&self, outcome: &mut Outcome) -> Result<(), WorkerError> {
        let unreadable = unreadable_names(&outcome.results);
        let is_page_empty = outcome.results.reports.is_empty() && unreadable.is_empty();
        for (file, purpose) in &self.job.files {
            if outcome.used.contains(&file.id)
                || unreadable.contains(&file.name)
                || matches!(purpose, Purpose::Compared | Purpose::Trust)
            {
                continue;
            }
            // A signature on an empty page is not a mistake: its record may be given next.
            let awaits_record = is_page_empty && *purpose == Purpose::Signature;
            let mut reason = None;
            if file.origin != Origin::Folder && !awaits_record {
                let set = self.set_for_others(Source::File(file.into()));
                if is_page_empty {
                    self.run(&set, |result| outcome.add(result))?;
                    continue;
                }
                self.run(&set, |result| reason = why_not_evidence(result))?;
            }
            outcome.results.unused.push(UnusedFile {
                id: file.id,
                name: file.name.clone(),
                reason,
            });
        }
        Ok(())
    }

    fn set_for_evidence(&self, evidence: Source) -> FileSet<'static> {
        FileSet {
            signature: self.signature_of_only_evidence(),
            optional: self.select(|_, purpose| {
                matches!(
                    purpose,
                    Purpose::Ledger | Purpose::Transcript | Purpose::Other
                )
            }),
            ..self.set_for_others(evidence)
        }
    }

    fn set_for_others(&self, evidence: Source) -> FileSet<'static> {
        let compared = self.select(|_, purpose| purpose == Purpose::Compared);
        FileSet {
            evidence: vec![evidence],
            signatures: self.select(|_, purpose| purpose == Purpose::Signature),
            compared: compared.into_iter().map(Source::File).collect(),
            keep_evidence: true,
            ..FileSet::default()
        }
    }

    /// A single signature that is given with a single file of evidence stands for `--signature`.
    fn signature_of_only_evidence(&self) -> Option<GivenFile> {
        let evidence = self.select(|_, purpose| purpose == Purpose::Evidence);
        let mut signatures = self
            .select(|file, purpose| purpose == Purpose::Signature && file.origin != Origin::Folder);
        if evidence.len() == 1 && signatures.len() == 1 {
            signatures.pop()
        } else {
            None
        }
    }

    /// The deliveries that were a folder, or had several files of evidence.
    fn batch_deliveries(&self) -> HashSet<usize> {
        let mut batches = HashSet::new();
        let mut evidence_counts: HashMap<usize, usize> = HashMap::new();
        for (file, purpose) in &self.job.files {
            let count = evidence_counts.entry(file.delivery).or_default();
            if *purpose == Purpose::Evidence {
                *count += 1;
            }
            if *count > 1 || file.origin == Origin::Folder {
                batches.insert(file.delivery);
            }
        }
        batches
    }

    fn select(&self, is_wanted: impl Fn(&FileRef, Purpose) -> bool) -> Vec<GivenFile> {
        let files = self.job.files.iter();
        files
            .filter(|(file, purpose)| is_wanted(file, *purpose))
            .map(|(file, _)| file.into())
            .collect()
    }

    fn run(&self, set: &FileSet, mut on_result: impl FnMut(FileResult)) -> Result<(), WorkerError> {
        match set.check(&self.files, &self.receiver, &mut on_result) {
            Ok(()) => Ok(()),
            Err(FileSetError::Read(error)) => Err(error.into()),
            // The page gives no repository, so the core has none to fail on.
            Err(FileSetError::Repository(_)) => Err(WorkerError::ResultGone),
        }
    }
}

impl Outcome {
    fn add(&mut self, result: FileResult) {
        match result {
            FileResult::Checked {
                file,
                pieces,
                related,
            } => {
                self.used.insert(file.id);
                self.used.extend(related);
                for (piece, checked) in pieces.into_iter().enumerate() {
                    self.only_evidence = if self.results.reports.is_empty() {
                        checked.evidence
                    } else {
                        None
                    };
                    let address = Address {
                        file: file.id,
                        piece,
                    };
                    self.results
                        .reports
                        .push((address, Rc::new(checked.report)));
                }
            }
            FileResult::Unreadable(error) => self.results.unreadable.push(error.into()),
            // These files are listed later, together with those that the core passes over silently.
            FileResult::Skipped { .. } | FileResult::Ignored(_) | FileResult::NothingToCheck(_) => {
            }
        }
    }
}

/// As a folder, files are skipped if they bear no mark of evidence.
fn as_folder(files: Vec<GivenFile>) -> Source {
    Source::Folder {
        name: String::new(),
        entries: files.into_iter().map(FolderEntry::File).collect(),
    }
}

fn unreadable_names(results: &Results) -> HashSet<String> {
    let mut names = HashSet::new();
    for error in &results.unreadable {
        if let WorkerError::Unreadable { file, .. } = error {
            names.insert(file.clone());
        }
    }
    names
}

fn why_not_evidence(result: FileResult) -> Option<String> {
    match result {
        FileResult::Checked { pieces, .. } => {
            let piece = pieces.into_iter().next()?;
            Some(piece.report.answers.intact.text)
        }
        FileResult::Unreadable(error) => Some(WorkerError::from(error).to_string()),
        FileResult::Skipped { .. } | FileResult::Ignored(_) | FileResult::NothingToCheck(_) => None,
    }
}

fn receiver(host: &dyn Host, job: &Job) -> Result<Receiver, WorkerError> {
    let Ok(now) = Timestamp::from_millisecond(host.now_millis()) else {
        return Err(WorkerError::ClockOutOfRange);
    };
    let mut receiver = Receiver {
        policy: job.policy.clone(),
        profile: job.profile,
        purpose: if has_only_transcripts(&job.files) {
            perito_core::Purpose::Review
        } else {
            perito_core::Purpose::Verify
        },
        ..Receiver::at(now)
    };
    let mut certificates = Vec::new();
    for trusted in &job.trusted {
        match trusted {
            Trusted::Signer { line, .. } => {
                let list = SignerList::parse(line).unwrap_or_default();
                receiver.trust.name_signers(list.signers);
            }
            Trusted::Certificate { der, .. } => {
                certificates.extend(Certificate::read_all(der).unwrap_or_default());
            }
        }
    }
    receiver.trust.add_certificates(certificates);
    Ok(receiver)
}
