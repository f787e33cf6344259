//! Hands the page's files to the core's [`FileSet`], which has the rules for pairing, skipping and
//! comparing them. The command is told by its flags what each file is for. The page is not, so this
//! module decides that from how each file arrived.

use std::collections::HashSet;
use std::rc::Rc;

use perito_core::file_set::{
    CheckedPiece, FileResult, FileSet, FileSetError, Files, FolderEntry, GivenFile, Source,
};
use perito_core::report::{CheckCode, Citation, Format};
use perito_core::{
    Certificate, Evidence, FileKind, Receiver, Report, SignerList, SigstoreRoot, Timestamp,
};

use super::files::HostFiles;
use super::host::Host;
use crate::protocol::{
    Address, FileRef, Job, Origin, Purpose, Results, UnreadableFile, UnusedFile, WorkerError,
    has_only_transcripts,
};
use crate::trusted::Trusted;

const BUNDLE_ENDING: &str = ".sigstore.json";

pub struct Check<'a> {
    /// The job's files, without those in `unreadable`.
    given: Vec<(&'a FileRef, Purpose)>,
    unreadable: Vec<UnreadableFile>,
    files: HostFiles<'a>,
    pub receiver: Receiver,
    /// The same receiver, for the transcripts that lie beside evidence and match none.
    reviewer: Receiver,
}

/// The results so far.
#[derive(Default)]
pub struct Outcome {
    pub results: Results,
    /// The evidence of one result, if it was cheap to keep. It saves reading a large file twice.
    pub kept: Option<(Address, Evidence)>,
}

impl<'a> Check<'a> {
    pub fn new(host: &'a dyn Host, job: &'a Job) -> Result<Self, WorkerError> {
        let files = HostFiles::for_job(host, job);
        let mut given = Vec::new();
        let mut unreadable = Vec::new();
        // The core stops at a compared file that it cannot read, so such files are left out first.
        for (file, purpose) in &job.files {
            match files.read_start(&file.into(), 1) {
                Ok(_) => given.push((file, *purpose)),
                Err(error) => unreadable.push(UnreadableFile {
                    id: file.id,
                    name: error.name,
                    reason: error.reason,
                }),
            }
        }
        let receiver = receiver(host, job)?;
        Ok(Self {
            given,
            unreadable,
            files,
            reviewer: Receiver {
                purpose: perito_core::Purpose::Review,
                ..receiver.clone()
            },
            receiver,
        })
    }

    pub fn all(&self) -> Result<Outcome, WorkerError> {
        let mut outcome = Outcome::default();
        outcome.results.settings = self.receiver.settings();
        outcome.results.unreadable.clone_from(&self.unreadable);

        // First the evidence, compared with whatever came along with it. A file that a bundle is named
        // after goes with the evidence, so that the two give one result, as in the command's folders.
        let bundles = self.bundles();
        let signed: HashSet<&str> = bundles
            .iter()
            .filter_map(|bundle| bundle.name.strip_suffix(BUNDLE_ENDING))
            .collect();
        let is_evidence = |file: &FileRef, purpose: Purpose| match purpose {
            Purpose::Evidence => true,
            Purpose::Signature | Purpose::Compared => false,
            _ => signed.contains(&*file.name),
        };
        let evidence = self.select(is_evidence);
        let evidence_count = evidence.len();
        if evidence_count > 0 {
            let set = FileSet {
                keep_evidence: evidence_count == 1,
                ..self.set_for_evidence(as_folder(evidence))
            };
            self.run(&set, &self.receiver, |it| self.add(&mut outcome, it))?;
        }

        // The other files may be evidence too, such as a ledger, or a damaged record. In a batch,
        // they are looked at even if they matched something, as they are in the command's folders.
        let with_results = outcome.results.file_ids();
        let others = self.select(|file, purpose| match purpose {
            _ if with_results.contains(&file.id) => false,
            Purpose::Ledger => true,
            Purpose::Trust => file.origin == Origin::Folder,
            Purpose::Transcript | Purpose::Other => {
                evidence_count > 1
                    || file.origin == Origin::Folder
                    || !outcome.results.bears_on.contains_key(&file.id)
            }
            Purpose::Evidence | Purpose::Signature | Purpose::Compared | Purpose::Policy => false,
        });
        if !others.is_empty() {
            let set = FileSet {
                keep_evidence: evidence_count == 0 && others.len() == 1,
                ..self.set_for_others(as_folder(others))
            };
            self.run(&set, &self.receiver, |it| self.add(&mut outcome, it))?;
        }
        self.drop_ledgers_that_add_nothing(&mut outcome.results);
        self.check_again_with_own_files(&mut outcome)?;
        self.fill_in_private_steps(&mut outcome)?;
        self.review_unmatched_transcripts(&mut outcome)?;

        outcome.results.session_parts = self.files.read_beside_others().into_iter().collect();
        self.account_for_unused_files(&mut outcome)?;
        let reports = &mut outcome.results.reports;
        reports.sort_by_key(|(address, _)| (address.file, address.piece));
        Ok(outcome)
    }

    /// Checks one file again, for the evidence at this address.
    pub fn one(&self, address: Address) -> Result<CheckedPiece, WorkerError> {
        let (piece, _) = self.one_with_signature(address, None, &HashSet::new(), &[])?;
        let records: Vec<GivenFile> = self.select(|file, purpose| {
            purpose == Purpose::Evidence && file.origin == Origin::Loose && file.id != address.file
        });
        if piece.report.steps_private && !records.is_empty() {
            return Ok(self
                .one_with_signature(address, None, &HashSet::new(), &records)?
                .0);
        }
        Ok(piece)
    }

    /// An author discloses the steps behind a packet of facts as a second, fuller packet. If the two are
    /// all there is, they are one result.
    fn fill_in_private_steps(&self, outcome: &mut Outcome) -> Result<(), WorkerError> {
        let results = &mut outcome.results;
        let has_steps = |(_, report): &&(Address, Rc<Report>)| {
            report.counts.is_some_and(|counts| counts.entries > 1)
        };
        let fuller: HashSet<usize> = results
            .reports
            .iter()
            .filter(has_steps)
            .map(|(at, _)| at.file)
            .collect();
        let records: Vec<GivenFile> = self.select(|file, purpose| {
            purpose == Purpose::Evidence
                && file.origin == Origin::Loose
                && fuller.contains(&file.id)
        });
        for (address, report) in &mut results.reports {
            if records.is_empty() || !report.steps_private {
                continue;
            }
            let (piece, related) =
                self.one_with_signature(*address, None, &HashSet::new(), &records)?;
            if !piece.report.steps_private {
                *report = Rc::new(piece.report);
                outcome.kept = piece.evidence.map(|evidence| (*address, evidence));
                for id in HashSet::<usize>::from_iter(related) {
                    results.bears_on.entry(id).or_default().push(address.file);
                }
            }
        }
        if let ([record], 2) = (records.as_slice(), results.reports.len())
            && results.bears_on.contains_key(&record.id)
        {
            results
                .reports
                .retain(|(address, _)| address.file != record.id);
        }
        Ok(())
    }

    /// Also returns the ids of the files that bear on it. `left_out` has the ids of those that are
    /// known to go with other evidence, and `records` are other packets that may disclose its steps.
    fn one_with_signature(
        &self,
        address: Address,
        signature: Option<&GivenFile>,
        left_out: &HashSet<usize>,
        records: &[GivenFile],
    ) -> Result<(CheckedPiece, Vec<usize>), WorkerError> {
        if let Some(file) = self.unreadable.iter().find(|it| it.id == address.file) {
            return Err(WorkerError::Unreadable {
                file: file.name.clone(),
                reason: file.reason.clone(),
            });
        }
        let mut files = self.given.iter();
        let Some(&(file, purpose)) = files.find(|(file, _)| file.id == address.file) else {
            return Err(WorkerError::ResultGone);
        };
        let source = Source::File(file.into());
        let compared = self.compared_with(address);
        let mut related: Vec<usize> = compared.iter().map(|file| file.id).collect();
        let mut set = FileSet {
            signature: signature.cloned(),
            compared: compared.into_iter().map(Source::File).collect(),
            keep_evidence: true,
            ..match purpose {
                Purpose::Evidence => self.set_for_evidence(source),
                _ => self.set_for_others(source),
            }
        };
        set.optional.retain(|file| !left_out.contains(&file.id));
        set.optional.extend_from_slice(records);
        let is_signed = |bundle: &GivenFile| bundle.name == format!("{}{BUNDLE_ENDING}", file.name);
        let receiver = if purpose == Purpose::Transcript && !self.bundles().iter().any(is_signed) {
            &self.reviewer
        } else {
            &self.receiver
        };
        let mut found = Err(WorkerError::ResultGone);
        self.run(&set, receiver, |result| match result {
            FileResult::Checked {
                pieces,
                related: more,
                ..
            } => {
                related.extend(more);
                let piece = pieces.into_iter().nth(address.piece);
                found = piece.ok_or(WorkerError::ResultGone);
            }
            FileResult::Unreadable(error) => found = Err(error.into()),
            FileResult::Skipped { .. } | FileResult::Ignored(_) | FileResult::NothingToCheck(_) => {
            }
        })?;
        Ok((found?, related))
    }

    /// A ledger that was given with a single packet is there to disclose that packet's events. It
    /// keeps a result of its own only if it has a finding outside them.
    fn drop_ledgers_that_add_nothing(&self, results: &mut Results) {
        let ledgers = self.select(|file, purpose| {
            purpose == Purpose::Ledger
                && file.origin != Origin::Folder
                && results.bears_on.contains_key(&file.id)
        });
        let is_ledger = |address: &Address| ledgers.iter().any(|file| file.id == address.file);
        let mut others = results.reports.iter().filter(|(it, _)| !is_ledger(it));
        let (Some((_, packet)), None) = (others.next(), others.next()) else {
            return;
        };
        let Some(range) = packet.recorded.as_ref().and_then(|recorded| recorded.range) else {
            return;
        };
        let is_outside = |place: &Citation| !matches!(place, Citation::Seq(seq) if (range.from_seq..=range.to_seq).contains(seq));
        results.reports.retain(|(address, report)| {
            let mut cited = report.findings.iter().flat_map(|finding| &finding.evidence);
            !is_ledger(address) || !report.is_intact() || cited.any(is_outside)
        });
    }

    /// Some files belong to one result alone: those picked to compare with it, and a record's signature
    /// that is not named after it.
    fn check_again_with_own_files(&self, outcome: &mut Outcome) -> Result<(), WorkerError> {
        let results = &mut outcome.results;
        let is_record = |report: &Report| report.format == Some(Format::DunstanRecord);
        let has_one_record = results.each_report().filter(|it| is_record(it)).count() == 1;
        let picked = self.select(|_, purpose| purpose == Purpose::Compared);

        for (address, report) in &mut results.reports {
            let mut signature = None;
            if is_record(report) && !has_good_signature(report) {
                let unused = self.select(|file, purpose| {
                    purpose == Purpose::Signature
                        && file.origin != Origin::Folder
                        && !results.bears_on.contains_key(&file.id)
                });
                signature = self.signature_that_holds(*address, &unused)?;
                // If none holds, the only record still takes one, so that a changed record is reported.
                if signature.is_none() && has_one_record && report.is_intact() {
                    signature = unused.last().cloned();
                }
            }
            if signature.is_none() && (picked.is_empty() || self.compared_with(*address).is_empty())
            {
                continue;
            }
            let mut left_out: HashSet<usize> = HashSet::new();
            for (id, served) in &results.bears_on {
                if !served.contains(&address.file) {
                    left_out.insert(*id);
                }
            }
            let (mut piece, related) =
                self.one_with_signature(*address, signature.as_ref(), &left_out, &[])?;
            // Checked alone, a packet loses what the other packets showed about it.
            let among_packets = report.cross_checks.iter().filter(|check| {
                matches!(
                    check.code,
                    CheckCode::Fork | CheckCode::Gap | CheckCode::Duplicate
                )
            });
            piece.report.ledger.clone_from(&report.ledger);
            piece.report.waiver.clone_from(&report.waiver);
            piece.report.add_cross_checks(among_packets.cloned());
            *report = Rc::new(piece.report);
            outcome.kept = piece.evidence.map(|evidence| (*address, evidence));

            for served in results.bears_on.values_mut() {
                served.retain(|id| *id != address.file);
            }
            for id in HashSet::<usize>::from_iter(related) {
                results.bears_on.entry(id).or_default().push(address.file);
            }
            results.bears_on.retain(|_, served| !served.is_empty());
        }
        Ok(())
    }

    /// The latest of these signatures that holds for a record.
    fn signature_that_holds(
        &self,
        record: Address,
        signatures: &[GivenFile],
    ) -> Result<Option<GivenFile>, WorkerError> {
        let record = self.select(|file, _| file.id == record.file);
        for signature in signatures.iter().rev() {
            let set = FileSet {
                evidence: record.iter().cloned().map(Source::File).collect(),
                signature: Some(signature.clone()),
                ..FileSet::default()
            };
            let mut holds = false;
            self.run(&set, &self.receiver, |result| {
                if let FileResult::Checked { pieces, .. } = result {
                    holds = pieces.iter().any(|piece| has_good_signature(&piece.report));
                }
            })?;
            if holds {
                return Ok(Some(signature.clone()));
            }
        }
        Ok(None)
    }

    fn review_unmatched_transcripts(&self, outcome: &mut Outcome) -> Result<(), WorkerError> {
        let mut accounted = outcome.results.file_ids();
        accounted.extend(outcome.results.bears_on.keys());
        let transcripts = self.select(|_, purpose| purpose == Purpose::Transcript);
        if self.receiver.purpose == perito_core::Purpose::Review
            || transcripts.iter().all(|file| accounted.contains(&file.id))
        {
            return Ok(());
        }
        // All of them are given, since a subagent's file is recognised only beside its session's.
        let set = FileSet {
            evidence: vec![as_folder(transcripts)],
            ..FileSet::default()
        };
        self.run(&set, &self.reviewer, |result| match &result {
            FileResult::Checked { file, .. } if accounted.contains(&file.id) => {}
            _ => self.add(outcome, result),
        })
    }

    /// Lists each file that gave no result and matched none. On a page with no result, such a file
    /// is checked as by `perito verify FILE`, unless it came in a folder.
    fn account_for_unused_files(&self, outcome: &mut Outcome) -> Result<(), WorkerError> {
        let results = &outcome.results;
        let is_page_empty = results.reports.is_empty() && results.unreadable.is_empty();
        let mut accounted = results.file_ids();
        accounted.extend(results.bears_on.keys().chain(&results.session_parts));
        accounted.extend(results.unreadable.iter().map(|file| file.id));

        for &(file, purpose) in &self.given {
            if accounted.contains(&file.id) || matches!(purpose, Purpose::Trust | Purpose::Policy) {
                continue;
            }
            let mut reason = None;
            if purpose == Purpose::Compared {
                reason = Some("The result that it was picked for is no longer there.".to_owned());
            } else if purpose == Purpose::Signature {
                // A signature on an empty page is not a mistake: its record may be given next.
                let is_replaced = outcome.results.reports.iter().any(|(_, report)| {
                    file.name.strip_suffix(".sig") == Some(&report.file)
                        && has_good_signature(report)
                });
                if is_replaced {
                    reason = Some("A later signature for the same file replaces it.".to_owned());
                } else if !is_page_empty && file.origin != Origin::Folder {
                    reason = Some("It is a signature, and no record here takes it.".to_owned());
                }
            } else if file.origin != Origin::Folder {
                if is_page_empty {
                    let set = self.set_for_others(Source::File(file.into()));
                    self.run(&set, &self.receiver, |result| self.add(outcome, result))?;
                    continue;
                }
                let length = FileKind::HEAD_BYTES as usize;
                let head = self.files.read_start(&file.into(), length)?;
                reason = Some(FileKind::describe_unused(&file.name, &head));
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
        let mut signatures = self.bundles();
        signatures.extend(self.select(|_, purpose| purpose == Purpose::Signature));
        FileSet {
            evidence: vec![evidence],
            signatures,
            ..FileSet::default()
        }
    }

    /// A Sigstore bundle is evidence by itself, and may also sign the file that it is named after.
    fn bundles(&self) -> Vec<GivenFile> {
        self.select(|file, _| file.name.contains(".sigstore"))
    }

    fn compared_with(&self, address: Address) -> Vec<GivenFile> {
        self.select(|file, _| file.origin == Origin::Comparison(address))
    }

    fn select(&self, is_wanted: impl Fn(&FileRef, Purpose) -> bool) -> Vec<GivenFile> {
        let files = self.given.iter();
        files
            .filter(|(file, purpose)| is_wanted(file, *purpose))
            .map(|(file, _)| (*file).into())
            .collect()
    }

    fn run(
        &self,
        set: &FileSet,
        receiver: &Receiver,
        mut on_result: impl FnMut(FileResult),
    ) -> Result<(), WorkerError> {
        match set.check(&self.files, receiver, &mut on_result) {
            Ok(()) => Ok(()),
            Err(FileSetError::Read(error)) => Err(error.into()),
            // The page gives no repository, so the core has none to fail on.
            Err(FileSetError::Repository(_)) => Err(WorkerError::ResultGone),
        }
    }

    fn add(&self, outcome: &mut Outcome, result: FileResult) {
        let results = &mut outcome.results;
        match result {
            FileResult::Checked {
                file,
                pieces,
                related,
            } => {
                for id in HashSet::<usize>::from_iter(related) {
                    results.bears_on.entry(id).or_default().push(file.id);
                }
                for (piece, checked) in pieces.into_iter().enumerate() {
                    let address = Address {
                        file: file.id,
                        piece,
                    };
                    if let Some(evidence) = checked.evidence {
                        outcome.kept = Some((address, evidence));
                    }
                    results.reports.push((address, Rc::new(checked.report)));
                }
            }
            FileResult::Unreadable(error) => {
                let mut files = self.given.iter();
                let file = files.find(|(file, _)| file.name == error.name);
                results.unreadable.push(UnreadableFile {
                    id: file.map_or(usize::MAX, |(file, _)| file.id),
                    name: error.name,
                    reason: error.reason,
                });
            }
            // These files are listed later, with the others that had no effect.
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

fn has_good_signature(report: &Report) -> bool {
    report.is_intact() && report.signer.is_some()
}

fn receiver(host: &dyn Host, job: &Job) -> Result<Receiver, WorkerError> {
    let Ok(now) = Timestamp::from_second(host.now_millis() / 1000) else {
        return Err(WorkerError::ClockOutOfRange);
    };
    let mut receiver = Receiver {
        policy: job.conditions.policy.clone(),
        profile: job.conditions.profile,
        purpose: if has_only_transcripts(&job.files) {
            perito_core::Purpose::Review
        } else {
            perito_core::Purpose::Verify
        },
        ..Receiver::at(job.conditions.at.unwrap_or(now))
    };
    let mut certificates = Vec::new();
    for trusted in &job.trusted {
        match trusted {
            Trusted::Signer { line, .. } => {
                let list = SignerList::parse(line).unwrap_or_default();
                receiver.trust.name_signers(list.signers);
            }
            Trusted::Identity(line) => receiver.trust.name_identities(line.parse()),
            Trusted::SigstoreRoot(json) => {
                let roots = SigstoreRoot::read_all(json.as_bytes()).unwrap_or_default();
                receiver.trust.add_sigstore_roots(roots);
            }
            Trusted::Certificate { der, .. } => {
                certificates.extend(Certificate::read_all(der).unwrap_or_default());
            }
        }
    }
    receiver.trust.add_certificates(certificates);
    Ok(receiver)
}
