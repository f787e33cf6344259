//! Checks all that a bundle offers to show who signed and when, against the trusted root.

use jiff::SignedDuration;
use perito_encoding::time::Timestamp;

use super::bundle::Material;
use super::certificate::Issued;
use super::error::BundleError;
use super::log_body::Signing;
use super::log_entry::Logged;
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{CertifiedKey, CheckedToken, Checklist};
use crate::crypto::timestamp::{Imprint, TimestampReport, TimestampStatus};
use crate::trust::SigstoreRoot;

/// Clocks drift, so a verified time may be this much later than the receiver's.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_mins(5);

/// Proof that a bundle passed every check under one trusted root. Only [`Proven::under`] makes one.
pub(super) struct Proven {
    checks: Vec<Check>,
    tokens: Vec<CheckedToken>,
    certified: Option<CertifiedKey>,
}

impl Proven {
    /// One root must vouch for the whole bundle. If none does, the error is that of the root which
    /// knew the most of it.
    pub fn under_any(
        roots: &[SigstoreRoot],
        material: &Material,
        signing: Signing<'_>,
        now: Timestamp,
    ) -> Result<Self, BundleError> {
        let mut errors = Vec::new();
        for root in roots {
            match Self::under(root, material, signing, now) {
                Ok(proven) => return Ok(proven),
                Err(error) => errors.push(error),
            }
        }
        let most_telling = errors.into_iter().min_by_key(|error| {
            (
                error.is_inconclusive(),
                matches!(error, BundleError::UnknownAuthority),
            )
        });
        Err(most_telling.unwrap_or(BundleError::UnknownAuthority))
    }

    fn under(
        root: &SigstoreRoot,
        material: &Material,
        signing: Signing<'_>,
        now: Timestamp,
    ) -> Result<Self, BundleError> {
        // This comes first, so that a bundle from another instance is not held to this one's rules.
        let issued = match signing.certificate {
            Some(certificate) => Some(Issued::find(certificate, root)?),
            None => None,
        };
        let mut tokens = Vec::new();
        for der in &material.tokens {
            tokens.push(verify_token(der, signing.signature, root)?);
        }
        let token_times: Vec<Timestamp> = tokens
            .iter()
            .filter_map(|token| token.report.time)
            .collect();
        let entries = verify_entries(root, material, signing, &token_times)?;
        let mut checks = passed_checks(&entries, !tokens.is_empty());
        for entry in &entries {
            if let Some(time) = entry.time {
                tokens.push(CheckedToken {
                    report: TimestampReport::logged(time, &entry.log.address),
                    der: Vec::new(),
                    signature: signing.signature.to_vec(),
                });
            }
        }
        let times: Vec<Timestamp> = tokens
            .iter()
            .filter_map(|token| token.report.time)
            .collect();

        let mut certified = None;
        if let Some(issued) = issued {
            let identity = issued.verify_at(&times)?;
            certified = Some(CertifiedKey {
                key: signing.key.clone(),
                identity,
            });
            checks.push(Check::pass(
                CheckCode::SigningTime,
                "A log or an authority vouches for when it was signed.",
            ));
            checks.push(Check::pass(
                CheckCode::Certificate,
                "An authority of the trusted root issued the certificate, and it was valid at that time.",
            ));
            let transparency = if root.certificate_logs.is_empty() {
                "The trusted root has no certificate transparency log, so it asks for none."
            } else {
                issued.verify_transparency(root)?;
                "A certificate transparency log promised to publish the certificate."
            };
            checks.push(Check::pass(
                CheckCode::CertificateTransparency,
                transparency,
            ));
        }
        if let Some(time) = times
            .iter()
            .find(|time| time.duration_since(now) > CLOCK_TOLERANCE)
        {
            return Err(BundleError::InTheFuture(*time));
        }
        Ok(Self {
            checks,
            tokens,
            certified,
        })
    }

    pub fn record(self, checklist: &mut Checklist) {
        checklist.record_all(self.checks);
        checklist.tokens.extend(self.tokens);
        checklist.certified_keys.extend(self.certified);
    }
}

/// Only the root's own authorities count, and never Perito's built-in ones or the receiver's.
fn verify_token(
    der: &[u8],
    signature: &[u8],
    root: &SigstoreRoot,
) -> Result<CheckedToken, BundleError> {
    let mut error = BundleError::UnknownTimestampAuthority;
    for authority in &root.timestamp_authorities {
        let report = TimestampReport::check_under(der, Imprint::Data(signature), &authority.chain);
        match (report.status, report.time) {
            (TimestampStatus::Verified, Some(time)) if authority.valid_for.contains(time) => {
                return Ok(CheckedToken {
                    report,
                    der: der.to_vec(),
                    signature: signature.to_vec(),
                });
            }
            (TimestampStatus::Verified, Some(time)) => {
                error = BundleError::OutsideTimestampAuthority(time)
            }
            (TimestampStatus::Declared, _) => {}
            _ => error = BundleError::Token(report.message),
        }
    }
    Err(error)
}

/// An instance that has no log, such as GitHub's for private repositories, asks for no entry. That is
/// for the root to say, and never for the bundle.
fn verify_entries<'a>(
    root: &'a SigstoreRoot,
    material: &Material,
    signing: Signing<'_>,
    token_times: &[Timestamp],
) -> Result<Vec<Logged<'a>>, BundleError> {
    if material.entries.is_empty() && !root.transparency_logs.is_empty() {
        return Err(BundleError::NoLogEntry);
    }
    let mut entries = Vec::new();
    for entry in &material.entries {
        let logged = entry.verify(signing, root, material.is_first_version)?;
        // Rekor v2 signs no time, so its key is judged at the times of the tokens.
        let times = match &logged.time {
            Some(time) => std::slice::from_ref(time),
            None => token_times,
        };
        if let Some(time) = times
            .iter()
            .find(|time| !logged.log.valid_for.contains(**time))
        {
            return Err(BundleError::OutsideLog(*time));
        }
        entries.push(logged);
    }
    Ok(entries)
}

/// The checks that these verified entries, and any verified tokens, have passed.
fn passed_checks(entries: &[Logged<'_>], has_tokens: bool) -> Vec<Check> {
    let mut checks = Vec::new();
    if has_tokens {
        checks.push(Check::pass(
            CheckCode::SignedTimestamp,
            "An authority of the trusted root stamped the signature.",
        ));
    }
    let entry_message = if entries.is_empty() {
        "The trusted root has no transparency log, so it asks for no entry."
    } else {
        "The log entry has this signature, signer and digest."
    };
    checks.push(Check::pass(CheckCode::LogEntry, entry_message));
    if entries.iter().any(|entry| entry.time.is_some()) {
        checks.push(Check::pass(
            CheckCode::LogPromise,
            "The log signed the entry and its time.",
        ));
    }
    if entries.iter().any(|entry| entry.is_included) {
        checks.push(Check::pass(
            CheckCode::InclusionProof,
            "The entry is in the log's tree.",
        ));
        checks.push(Check::pass(
            CheckCode::Checkpoint,
            "The log signed the root of that tree.",
        ));
    }
    checks
}
