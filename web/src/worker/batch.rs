//! Verifies a mixed bundle of files: evidence, and whatever bears on it.

use std::cell::Cell;
use std::collections::HashSet;

use perito_core::{
    Certificate, ComparedFile, ComparedFileReader, Evidence, Input, PrefixHasher, Receiver,
    SignerList, Timestamp, limits, text,
};

use super::host::{self, Host};
use crate::protocol::{FileRef, Job, Origin, Purpose, Reply, WorkerError};
use crate::trusted::Trusted;

pub struct Batch<'a, H> {
    host: &'a H,
    job: &'a Job,
    pub receiver: Receiver,
    companion_files: Vec<&'a FileRef>,
    companions: Vec<ComparedFile>,
    /// The ids of the files that have borne on some evidence.
    pub used: HashSet<usize>,
    bytes_read: Cell<u64>,
    percent: Cell<u8>,
}

impl<'a, H: Host> Batch<'a, H> {
    pub fn prepare(host: &'a H, job: &'a Job) -> Result<Self, WorkerError> {
        let (companion_files, companions, used) = Default::default();
        let (bytes_read, percent) = Default::default();
        let mut batch = Self {
            host,
            job,
            receiver: receiver(host, job)?,
            companion_files,
            companions,
            used,
            bytes_read,
            percent,
        };
        let evidence = batch.with_purpose(&Purpose::Evidence).count();
        for (file, purpose) in job
            .files
            .iter()
            .filter(|(_, purpose)| matches!(purpose, Purpose::Ledger | Purpose::Other))
        {
            // A loose file beside one piece of evidence was meant to match it. JSON may be evidence itself.
            let is_named = file.origin == Origin::Comparison
                || (file.origin != Origin::Folder
                    && evidence == 1
                    && !may_be_evidence(file, purpose));
            if evidence > 0 || is_named {
                batch.add_companion(file, purpose, is_named)?;
            }
        }
        Ok(batch)
    }

    pub fn with_purpose(&self, wanted: &Purpose) -> impl Iterator<Item = &'a FileRef> {
        self.job
            .files
            .iter()
            .filter(move |(_, purpose)| purpose == wanted)
            .map(|(file, _)| file)
    }

    /// Examines one file and, unless it is a companion itself, holds it against the companions.
    pub fn examine(&mut self, file: &FileRef) -> Result<Vec<Evidence>, WorkerError> {
        if file.size > limits::FILE_BYTES {
            return Ok(vec![Evidence::too_large(&file.name)]);
        }
        let signature = self.signature_of(file).map(|signature| {
            self.used.insert(signature.id);
            host::read(self.host, signature, limits::TRUST_FILE_BYTES, |_| {})
                .map(|bytes| text::decode(&bytes).into_owned())
        });
        let input = Input {
            signature: signature.transpose()?,
            ..Input::new(&file.name, self.read(file)?)
        };
        let mut found = perito_core::examine(input, &self.receiver);
        if self
            .companion_files
            .iter()
            .all(|companion| companion.id != file.id)
        {
            for evidence in &mut found {
                let related = evidence.hold_against(&self.companions, |index, lengths| {
                    let mut hasher = PrefixHasher::new(lengths);
                    // A file that can no longer be read gives no digest, and so matches nothing.
                    let _ = self
                        .companion_files
                        .get(index)
                        .map(|file| host::stream(self.host, file, &mut hasher));
                    hasher.finish()
                });
                self.used.extend(
                    related
                        .into_iter()
                        .filter_map(|index| self.companion_files.get(index))
                        .map(|file| file.id),
                );
            }
        }
        Ok(found)
    }

    fn add_companion(
        &mut self,
        file: &'a FileRef,
        purpose: &Purpose,
        is_named: bool,
    ) -> Result<(), WorkerError> {
        let mut reader = ComparedFileReader::default();
        host::stream(self.host, file, &mut reader)?;
        let mut companion = reader.finish(&file.name, is_named);
        if *purpose == Purpose::Ledger && file.size <= limits::FILE_BYTES {
            companion.read_chain(self.read(file)?, &self.receiver);
        }
        self.used.extend(is_named.then_some(file.id));
        self.companion_files.push(file);
        self.companions.push(companion);
        Ok(())
    }

    /// The signature named after the file or, where there is just one of each, that one.
    fn signature_of(&self, file: &FileRef) -> Option<&'a FileRef> {
        let signatures: Vec<_> = self.with_purpose(&Purpose::Signature).collect();
        let named = signatures
            .iter()
            .rfind(|signature| signature.name.strip_suffix(".sig") == Some(&file.name));
        let is_only_pair =
            || signatures.len() == 1 && self.with_purpose(&Purpose::Evidence).eq([file]);
        named
            .or_else(|| signatures.first().filter(|_| is_only_pair()))
            .copied()
    }

    fn read(&self, file: &FileRef) -> Result<Vec<u8>, WorkerError> {
        let total: u64 = self.job.files.iter().map(|(file, _)| file.size).sum();
        let before = self.bytes_read.replace(self.bytes_read.get() + file.size);
        host::read(self.host, file, limits::FILE_BYTES, |read| {
            // Checking a file takes about twice as long as reading it.
            let percent = ((before + read / 3) * 100 / total.max(1)).min(99) as u8;
            if self.percent.replace(percent) != percent {
                self.host.reply(Reply::Progress(percent, file.name.clone()));
            }
        })
    }
}

/// As in the command line's folders, every JSON file is looked at, so that damage cannot hide one.
pub fn may_be_evidence(file: &FileRef, purpose: &Purpose) -> bool {
    let name = file.name.to_ascii_lowercase();
    file.origin != Origin::Comparison
        && (*purpose == Purpose::Ledger || name.ends_with(".json") || name.ends_with(".jsonl"))
}

fn receiver(host: &impl Host, job: &Job) -> Result<Receiver, WorkerError> {
    let now =
        Timestamp::from_millisecond(host.now_millis()).map_err(|_| WorkerError::ClockOutOfRange)?;
    let mut receiver = Receiver {
        policy: job.policy.clone(),
        profile: job.profile,
        ..Receiver::at(now)
    };
    for trusted in &job.trusted {
        match trusted {
            Trusted::Signer { line, .. } => receiver
                .trust
                .name_signers(SignerList::parse(line).unwrap_or_default().signers),
            Trusted::Certificate { der, .. } => receiver
                .trust
                .add_certificates(Certificate::read_all(der).unwrap_or_default()),
        }
    }
    Ok(receiver)
}
