//! The result of a format's checks, and the checklist that is the only way to get one.

use perito_encoding::format::Format;
use perito_encoding::json::JsonError;
use perito_encoding::text::TextBuffer;

use crate::check::{Check, Status};
use crate::check_code::CheckCode;
use crate::crypto::dsse::Signature;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::{Signed, SignedBy};
use crate::crypto::timestamp::{Imprint, TimestampReport};
use crate::crypto::x509::fulcio::CertificateIdentity;
use crate::trust::Trust;

/// Whether a piece of evidence passed its format's checks. `W` is the work that it records.
pub enum FormatResult<W> {
    /// Every check that the format requires ran and passed.
    Intact(Intact<W>),
    /// A check failed. `unverified` is whatever could be read all the same.
    Invalid {
        failure: Check,
        unverified: Signed<Option<W>>,
    },
    /// No check failed, but not all of them could run.
    Inconclusive {
        reason: Inconclusive,
        unverified: Signed<Option<W>>,
    },
}

impl<W> FormatResult<W> {
    /// The result once `failure` is known too. An earlier failure stays the one that is reported.
    fn failed(self, failure: &Check) -> Self {
        let unverified = match self {
            Self::Invalid { .. } => return self,
            Self::Intact(Intact(work)) => work.map(Some),
            Self::Inconclusive { unverified, .. } => unverified,
        };
        Self::Invalid {
            failure: failure.clone(),
            unverified,
        }
    }
}

/// The work in intact evidence. Its field is private, so only [`Checklist::finish`] can make one.
pub struct Intact<W>(Signed<W>);

/// Why Perito cannot say whether evidence is intact.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Inconclusive {
    /// The evidence needs a key, or has a form, version, algorithm or size that Perito does not handle.
    #[error("{0}")]
    Unsupported(String),
    #[error("Either another key signed it or it was changed; an envelope does not show which.")]
    NoNamedKeyVerifies,
    /// A bug in Perito: a format finished without running a check that it requires.
    #[error("The check {0} did not run.")]
    CheckDidNotRun(CheckCode),
}

/// An RFC 3161 token on a signature, after it has been checked.
#[derive(Clone)]
pub struct CheckedToken {
    pub report: TimestampReport,
    /// Empty if the token could not be decoded, or if the time is a transparency log's.
    pub der: Vec<u8>,
    /// The signature that the token should cover.
    pub signature: Vec<u8>,
}

impl CheckedToken {
    /// `der` is `None` if the token was not base64.
    pub fn check(der: Option<Vec<u8>>, signature: &[u8], trust: &Trust) -> Self {
        let report = match &der {
            Some(der) => TimestampReport::check(der, Imprint::Data(signature), trust),
            None => TimestampReport::unusable("its token is not a string of base64"),
        };
        Self {
            report,
            der: der.unwrap_or_default(),
            signature: signature.to_vec(),
        }
    }

    /// Checks the tokens beside one of an envelope's signatures.
    pub fn check_beside(signature: &Signature, trust: &Trust) -> Vec<Self> {
        let Ok(bytes) = &signature.bytes else {
            return Vec::new();
        };
        signature
            .tokens
            .iter()
            .map(|der| Self::check(der.clone(), bytes, trust))
            .collect()
    }
}

/// A key, and who held it according to a Sigstore certificate that passed every check.
#[derive(Clone)]
pub struct CertifiedKey {
    pub key: PublicKey,
    pub identity: CertificateIdentity,
}

/// Collects a format's checks as they run, and knows which ones must pass.
pub struct Checklist {
    format: Option<Format>,
    required: Vec<CheckCode>,
    checks: Vec<Check>,
    inconclusive: Option<Inconclusive>,
    key_problem: Option<Inconclusive>,
    /// Who the signed content says that its signer is.
    pub issuer: Option<String>,
    pub tokens: Vec<CheckedToken>,
    pub certified_keys: Vec<CertifiedKey>,
}

impl Checklist {
    pub fn new(format: Format, required: impl IntoIterator<Item = CheckCode>) -> Self {
        Self {
            format: Some(format),
            required: required.into_iter().collect(),
            ..Self::without_format()
        }
    }

    /// For a file that is not of any format that Perito checks. It can never be intact.
    pub fn without_format() -> Self {
        Self {
            format: None,
            required: vec![CheckCode::Format],
            checks: Vec::new(),
            inconclusive: None,
            key_problem: None,
            issuer: None,
            tokens: Vec::new(),
            certified_keys: Vec::new(),
        }
    }

    /// Goes on with the checks of the format that was found inside an envelope.
    pub fn continue_as(&mut self, format: Format, required: impl IntoIterator<Item = CheckCode>) {
        self.format = Some(format);
        self.required.extend(required);
    }

    pub fn record(&mut self, check: Check) {
        self.checks.push(check);
    }

    pub fn record_all(&mut self, checks: impl IntoIterator<Item = Check>) {
        self.checks.extend(checks);
    }

    /// Records that a check could not run, which leaves the result inconclusive.
    pub fn leave_open(&mut self, code: CheckCode, reason: impl Into<String>) {
        let reason = reason.into();
        self.record(Check::new(code, Status::Skipped, &reason));
        self.inconclusive
            .get_or_insert(Inconclusive::Unsupported(reason));
    }

    /// Leaves the result inconclusive because no named key verifies an envelope. Any other reason is
    /// reported in preference, since the right key would not remove it.
    pub fn set_key_problem(&mut self, reason: Inconclusive) {
        self.key_problem = Some(reason);
    }

    /// Ends the checks with a failure, before any work was read.
    pub fn fail<W>(mut self, failure: Check) -> Checked<W> {
        self.record(failure);
        self.finish(Signed::unsigned(None))
    }

    /// Ends the checks without a result, before any work was read.
    pub fn give_up<W>(mut self, code: CheckCode, reason: impl Into<String>) -> Checked<W> {
        self.leave_open(code, reason);
        self.finish(Signed::unsigned(None))
    }

    /// The result is intact only if no check failed or was left open, every required check passed,
    /// and the work could be read.
    pub fn finish<W>(self, work: Signed<Option<W>>) -> Checked<W> {
        let with_status = |status: Status| {
            self.checks
                .iter()
                .filter(move |check| check.status == status)
        };
        let has_passed =
            |code: CheckCode| with_status(Status::Pass).any(|check| check.code == code);
        let missing = self.required.iter().find(|code| !has_passed(**code));
        let lacks_only_a_key = self.inconclusive.is_none()
            && self
                .required
                .iter()
                .all(|code| *code == CheckCode::Signature || has_passed(*code));
        let reason = self
            .inconclusive
            .or(self.key_problem)
            .or(missing.map(|code| Inconclusive::CheckDidNotRun(*code)));

        let result = if let Some(failure) = with_status(Status::Fail).next() {
            FormatResult::Invalid {
                failure: failure.clone(),
                unverified: work,
            }
        } else if let Some(reason) = reason {
            FormatResult::Inconclusive {
                reason,
                unverified: work,
            }
        } else {
            match work.transpose() {
                Ok(work) => FormatResult::Intact(Intact(work)),
                Err(unverified) => FormatResult::Inconclusive {
                    reason: Inconclusive::CheckDidNotRun(CheckCode::Format),
                    unverified,
                },
            }
        };
        Checked {
            format: self.format,
            checks: self.checks,
            issuer: self.issuer,
            tokens: self.tokens,
            certified_keys: self.certified_keys,
            file_signatures: Vec::new(),
            payload: None,
            lacks_only_a_key,
            result,
        }
    }
}

/// What to say of JSON that is past one of the limits.
pub(crate) fn json_limit_reason(error: &JsonError) -> String {
    format!("The JSON is refused because {error}.")
}

/// A piece of evidence whose format's checks have ended.
pub struct Checked<W> {
    pub format: Option<Format>,
    checks: Vec<Check>,
    /// Who the signed content says that its signer is.
    pub issuer: Option<String>,
    pub tokens: Vec<CheckedToken>,
    pub certified_keys: Vec<CertifiedKey>,
    /// Signatures over the whole file that holds this evidence, from a bundle beside it.
    file_signatures: Vec<SignedBy>,
    /// The envelope's payload, where the work does not keep it.
    pub payload: Option<TextBuffer>,
    /// Whether every required check passed, except perhaps an envelope's signature.
    lacks_only_a_key: bool,
    result: FormatResult<W>,
}

impl<W> Checked<W> {
    /// Stands for a file whose checks cannot be run. It is never intact. `work` is what could be read of it.
    pub fn unchecked(format: Format, code: CheckCode, reason: &str, work: Option<W>) -> Self {
        let mut checklist = Checklist::new(format, []);
        checklist.leave_open(code, reason);
        checklist.finish(Signed::unsigned(work))
    }

    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    pub fn result(&self) -> &FormatResult<W> {
        &self.result
    }

    /// Adds something that the receiver should know. A warning never changes the result.
    pub fn warn(&mut self, code: CheckCode, message: impl Into<String>) {
        self.checks.push(Check::warn(code, message));
    }

    /// Every signature that holds, whether or not the other checks passed.
    pub fn signatures(&self) -> &[SignedBy] {
        match &self.result {
            FormatResult::Intact(Intact(work)) => work.signatures(),
            FormatResult::Invalid { unverified, .. }
            | FormatResult::Inconclusive { unverified, .. } => unverified.signatures(),
        }
    }

    pub fn file_signatures(&self) -> &[SignedBy] {
        &self.file_signatures
    }

    /// Adds one more check that the evidence must pass.
    pub fn and_check(mut self, check: Check) -> Self {
        if check.status == Status::Fail {
            self.result = self.result.failed(&check);
        }
        self.checks.push(check);
        self
    }

    /// Joins the result for a bundle that signs the whole file in which this evidence is. The evidence
    /// stays intact only if the bundle is intact too.
    pub fn and_signed_by<U>(mut self, bundle: &Checked<U>) -> Self {
        match &bundle.result {
            FormatResult::Intact(Intact(signed)) => {
                self.checks
                    .retain(|check| check.code != CheckCode::Unsigned);
                self.file_signatures.extend_from_slice(signed.signatures());
                self.tokens.extend_from_slice(&bundle.tokens);
                self.certified_keys
                    .extend_from_slice(&bundle.certified_keys);
            }
            FormatResult::Invalid { failure, .. } => self.result = self.result.failed(failure),
            FormatResult::Inconclusive { reason, .. } => {
                self.lacks_only_a_key = false;
                if let FormatResult::Intact(Intact(work)) = self.result {
                    self.result = FormatResult::Inconclusive {
                        reason: reason.clone(),
                        unverified: work.map(Some),
                    };
                }
            }
        }
        self.checks.extend_from_slice(&bundle.checks);
        self
    }

    pub fn intact_work(&self) -> Option<&W> {
        match &self.result {
            FormatResult::Intact(Intact(work)) => Some(work.content()),
            _ => None,
        }
    }

    pub fn intact_work_mut(&mut self) -> Option<&mut W> {
        match &mut self.result {
            FormatResult::Intact(Intact(work)) => Some(work.content_mut()),
            _ => None,
        }
    }

    /// Whatever could be read of the work, whether or not the evidence is intact.
    pub fn unverified_work(&self) -> Option<&W> {
        match &self.result {
            FormatResult::Intact(Intact(work)) => Some(work.content()),
            FormatResult::Invalid { unverified, .. }
            | FormatResult::Inconclusive { unverified, .. } => unverified.content().as_ref(),
        }
    }

    pub fn into_unverified_work(self) -> Option<W> {
        match self.result {
            FormatResult::Intact(Intact(work)) => Some(work.into_content()),
            FormatResult::Invalid { unverified, .. }
            | FormatResult::Inconclusive { unverified, .. } => unverified.into_content(),
        }
    }

    /// The work, if it is intact or if all that is missing is the key of its envelope.
    pub fn into_work_unless_faulty(self) -> Option<W> {
        match self.result {
            FormatResult::Intact(Intact(work)) => Some(work.into_content()),
            FormatResult::Inconclusive { unverified, .. } if self.lacks_only_a_key => {
                unverified.into_content()
            }
            FormatResult::Inconclusive { .. } | FormatResult::Invalid { .. } => None,
        }
    }

    /// Wraps the work in a case of an enum.
    pub(crate) fn boxed<U>(self, case: fn(Box<W>) -> U) -> Checked<U> {
        self.map(|work| case(Box::new(work)))
    }

    /// Wraps the work in another type, and keeps the result.
    pub fn map<U>(self, wrap: impl FnOnce(W) -> U) -> Checked<U> {
        let result = match self.result {
            FormatResult::Intact(Intact(work)) => FormatResult::Intact(Intact(work.map(wrap))),
            FormatResult::Invalid {
                failure,
                unverified,
            } => FormatResult::Invalid {
                failure,
                unverified: unverified.map(|work| work.map(wrap)),
            },
            FormatResult::Inconclusive { reason, unverified } => FormatResult::Inconclusive {
                reason,
                unverified: unverified.map(|work| work.map(wrap)),
            },
        };
        Checked {
            format: self.format,
            checks: self.checks,
            issuer: self.issuer,
            tokens: self.tokens,
            certified_keys: self.certified_keys,
            file_signatures: self.file_signatures,
            payload: self.payload,
            lacks_only_a_key: self.lacks_only_a_key,
            result,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finish_after_passing(codes: &[CheckCode]) -> Checked<()> {
        let mut checklist = Checklist::new(
            Format::ProctorReceipt,
            [CheckCode::Format, CheckCode::Chain],
        );
        for code in codes {
            checklist.record(Check::pass(*code, ""));
        }
        checklist.finish(Signed::unsigned(Some(())))
    }

    #[test]
    fn a_forgotten_check_is_not_a_passed_one() {
        assert!(
            finish_after_passing(&[CheckCode::Format, CheckCode::Chain])
                .intact_work()
                .is_some()
        );
        assert!(matches!(
            finish_after_passing(&[CheckCode::Format]).result(),
            FormatResult::Inconclusive {
                reason: Inconclusive::CheckDidNotRun(CheckCode::Chain),
                ..
            }
        ));
    }
}
