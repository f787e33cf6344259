//! What goes into verification: a file, and the receiver's trust and conditions.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use perito_evidence::dispatch::CheckOptions;
use perito_evidence::formats::testigo::Profile;
use perito_evidence::trust::Trust;

use super::policy::Policy;
use crate::report::{ReportedSigner, Settings};

/// A file to examine. Start from [`Input::new`], since later releases may add fields.
pub struct Input {
    /// Its name, for the report.
    pub name: String,
    /// Its contents. The evidence takes over this buffer and decodes the payload inside it.
    pub bytes: Vec<u8>,
    /// The text of its detached signature, if it has one.
    pub signature: Option<String>,
    /// The text of a Sigstore bundle that signs it, if it has one.
    pub bundle: Option<String>,
    /// Whether the report should give the file's SHA-256, at the cost of one more pass over it.
    pub with_sha256: bool,
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("name", &self.name)
            .field("length", &self.bytes.len())
            .finish_non_exhaustive()
    }
}

impl Input {
    /// A file with no detached signature.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            bytes,
            signature: None,
            bundle: None,
            with_sha256: false,
        }
    }
}

/// What the receiver wants done with the files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Verify evidence. A transcript is refused, and in a folder it is skipped.
    #[default]
    Verify,
    /// Review transcripts and ledgers. Evidence of any other kind is refused.
    Review,
    /// Verify evidence, and review a transcript that was named. One in a folder is skipped.
    VerifyOrReview,
}

/// Whoever receives the evidence: whom they trust, what they ask for, and when. Start from
/// [`Receiver::at`], since later releases may add fields.
#[derive(Clone)]
pub struct Receiver {
    /// Signers and timestamp authorities.
    pub trust: Trust,
    /// Conditions on the work.
    pub policy: Policy,
    /// The Testigo profile to check packets by, if not the usual one. A packet never picks its own.
    pub profile: Option<Profile>,
    /// The time at which keys are judged, where no timestamp is verified.
    pub now: Timestamp,
    /// Whether to verify or to review.
    pub purpose: Purpose,
    /// Values to mask wherever a transcript is shown, besides those that look like secrets.
    pub known_secrets: Vec<String>,
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Receiver")
            .field(&self.settings())
            .field(&self.purpose)
            .finish()
    }
}

impl Receiver {
    /// What an export records of this receiver.
    pub fn settings(&self) -> Settings {
        let signers = self.trust.signers();
        let signers: BTreeSet<_> = signers.map(|it| (it.name(), it.key_id())).collect();
        let identities = self.trust.identities();
        let mut conditions = self.policy.flags();
        conditions.extend(self.profile.map(|profile| format!("--profile {profile}")));
        Settings {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            time: self.now.to_string(),
            signer_count: signers.len() + identities.len(),
            identities: identities
                .iter()
                .take(Settings::MOST_SIGNERS)
                .map(ToString::to_string)
                .collect(),
            signers: signers
                .into_iter()
                .take(Settings::MOST_SIGNERS)
                .map(|(name, key_id)| ReportedSigner {
                    key_id,
                    name: name.map(str::to_owned),
                    identity: None,
                })
                .collect(),
            trust_sha256: self.trust.digest(),
            conditions,
        }
    }

    pub(super) fn check_options(&self) -> CheckOptions<'_> {
        CheckOptions {
            trust: &self.trust,
            profile: self.profile,
            now: self.now,
        }
    }

    /// A receiver who has named no signer and asks for nothing.
    pub fn at(now: Timestamp) -> Self {
        Self {
            trust: Trust::default(),
            policy: Policy::default(),
            profile: None,
            now,
            purpose: Purpose::default(),
            known_secrets: Vec::new(),
        }
    }
}
