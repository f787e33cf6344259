//! What is kept of one compared file.

use perito_encoding::limits;
use perito_encoding::text::{self, file_name};
use perito_evidence::compared_file::{ComparedFile, Comparison, FileHasher, LookupKey};
use perito_evidence::formats::dunstan::Handback;

use crate::verify::files::{Files, GivenFile, ReadError};
use crate::work::any::AnyWork;

/// How a compared file came to be given, which decides whether it must match anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The receiver named this very file. It must match each file of evidence.
    Named,
    /// It is in the folder with this number. Some file of that folder must match some evidence.
    InFolder(usize),
    /// It came along with the evidence, and need not match anything.
    Optional,
}

/// Whether a compared file holds a Testigo chain.
#[derive(PartialEq, Eq)]
pub(super) enum ChainState {
    None,
    /// It looks like a ledger or a packet, and has not been checked yet.
    Unknown,
    Intact,
    /// It is a ledger or a packet that fails its checks, for this reason.
    Broken(String),
    /// It could not be checked, for this reason, such as a limit.
    Unchecked(String),
}

pub(super) struct Entry {
    pub given: GivenFile,
    pub role: Role,
    pub file: ComparedFile,
    pub chain: ChainState,
    /// `None` if the file is too large to be read as a report.
    handback: Option<Handback>,
}

impl Entry {
    /// `path_in_folder` is `None` for a file that the receiver named.
    pub fn read(
        files: &dyn Files,
        given: &GivenFile,
        role: Role,
        path_in_folder: Option<&str>,
    ) -> Result<Self, ReadError> {
        let mut hasher = FileHasher::default();
        files.copy_to(given, &mut hasher)?;
        let start = text::decode(hasher.start());
        let may_hold_chain = start.trim_start().starts_with('{')
            && ["\"prevHash\"", "\"payload\"", "\"envelope\""]
                .iter()
                .any(|member| start.contains(member));
        Ok(Self {
            given: given.clone(),
            role,
            chain: if may_hold_chain {
                ChainState::Unknown
            } else {
                ChainState::None
            },
            handback: hasher.text().map(|text| Handback::find(&text)),
            file: hasher.finish(&given.name, path_in_folder.map(str::to_owned)),
        })
    }

    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        let mut digests = self.file.normalised_digests.clone();
        digests.push(self.file.sha256);
        digests.extend(self.handback.as_ref().and_then(Handback::block_digest));
        digests.sort_unstable();
        digests.dedup();
        let mut keys: Vec<LookupKey> = digests.into_iter().map(LookupKey::Sha256).collect();
        keys.push(LookupKey::LongDigest(self.file.sha384.clone()));
        keys.push(LookupKey::LongDigest(self.file.sha512.clone()));
        keys.push(LookupKey::FileName(file_name(&self.file.name).to_owned()));
        keys
    }

    /// Compares the file by its digests. Chains are compared apart.
    pub fn compare(&self, work: &AnyWork) -> Comparison {
        match (work, &self.chain) {
            (AnyWork::Testigo(_), ChainState::Broken(reason)) if self.role == Role::Named => {
                Comparison::Contradicts(format!("It is not intact itself. {reason}"))
            }
            (AnyWork::Testigo(session), _) => session.compare_file(&self.file),
            (AnyWork::Dunstan(record), _) => record.compare(&self.file, self.handback.as_ref()),
            (AnyWork::Dsse(statement), _) => statement.compare(&self.file),
            (AnyWork::Proctor(_) | AnyWork::Transcript(_), _) => Comparison::Unrelated,
        }
    }

    /// The message for a named file that matches nothing. It names any limit that may be the cause.
    pub fn mismatch_message(&self) -> String {
        const MESSAGE: &str = "It matches nothing in the evidence.";
        match &self.chain {
            ChainState::Unchecked(reason) => {
                format!("{MESSAGE} It was not read as a ledger or a packet. {reason}")
            }
            ChainState::None if self.file.size > limits::REPORT_BYTES => format!(
                "{MESSAGE} It is larger than the limit of {} MiB for a report, so only its exact bytes were compared.",
                limits::REPORT_BYTES >> 20
            ),
            _ => MESSAGE.to_owned(),
        }
    }
}
