//! Dunstan records, revisions 0.1.0 to 0.1.13 (github.com/BargLabs/dunstan, `spec/claim-format.md`).
//!
//! A record holds an agent's claims about a pull request, a snapshot of the forge, and a verdict on each
//! claim. Its digests have no key, so being intact means being self-consistent; only a signature says
//! who wrote it.

mod claims;
mod handback;
mod record;
mod revision;
mod schema;
mod summary;
mod verify;

pub(crate) use self::handback::Handback;
use super::result::Examined;
use crate::crypto::digest::Digest;
use crate::crypto::sshsig::{self, SshSigError};
use crate::encoding::json::{Dialect, Json};
use crate::encoding::text::{quote, sentence};
use crate::report::{Check, CheckCode, Format};

const PREDICATE_PREFIX: &str = "https://barglabs.ai/dunstan/record/";
const FORMAT: Format = Format::DunstanRecord;

/// Blocks and records alike.
const STRICT_JSON: Dialect = Dialect::Interoperable { max_depth: 32 };

pub(crate) fn is_predicate_type(uri: &str) -> bool {
    uri.starts_with(PREDICATE_PREFIX)
}

pub(crate) fn is_record(value: Json<'_>) -> bool {
    is_predicate_type(&value.get("predicateType").text())
        || is_hosted_response(value)
        || is_survey(value)
}

fn is_hosted_response(value: Json<'_>) -> bool {
    let [record, signature] = value.pick(["record", "signature"]);
    signature.is_string()
        && record.is_string()
        && (signature.raw().contains(sshsig::PEM_LABEL) || record.raw().contains("dunstan"))
}

fn is_survey(value: Json<'_>) -> bool {
    value.get("format").text().starts_with("dunstan-survey-")
}

/// Examines a record with its detached signature, or the hosted service's response, which holds both.
pub(crate) fn examine_file(root: Json<'_>, text: &str, detached: Option<&str>) -> Examined {
    if is_hosted_response(root) {
        let mut examined = examine_signed(
            &root.get("record").text(),
            Some(&root.get("signature").text()),
        );
        let unchecked =
            "The detached signature was not checked: the service's response holds its own.";
        examined
            .checks
            .extend(detached.map(|_| Check::warn(CheckCode::DetachedSignature, unchecked)));
        examined
    } else if is_survey(root) {
        Examined::unchecked(
            None,
            CheckCode::Format,
            "This is a Dunstan survey, which Perito does not check. Give its records one by one."
                .into(),
        )
    } else {
        examine_signed(text, detached)
    }
}

/// Examines a record from an envelope, whose signature is checked apart.
pub(crate) fn examine_statement(text: &str) -> Examined {
    verify::record(text).0
}

fn examine_signed(text: &str, signature: Option<&str>) -> Examined {
    const MEMBER: &str = "/predicate/assurance";
    let (mut examined, signable) = verify::record(text);
    let Some(signable) = signable else {
        return examined;
    };
    let check = match (examined.issuer.as_deref(), signature) {
        (None, None) => Check::warn(
            CheckCode::Unsigned,
            "It is unsigned, so anyone could have invented its snapshot.",
        ),
        (None, Some(_)) => Check::fail_at(
            CheckCode::Signature,
            MEMBER,
            "says that the record is unsigned, yet a signature came with it.",
        ),
        (Some(issuer), None) => Check::warn(
            CheckCode::SignatureMissing,
            format!(
                "It claims to be signed by {}, but no signature came with it, so that confirms nobody.",
                quote(issuer)
            ),
        ),
        // The signature is over the canonical form, so it survives re-indenting.
        (Some(_), Some(signature)) => {
            match sshsig::verify(signature, FORMAT.name(), &canonical(&signable.statement)) {
                Ok(signature) => {
                    examined.signatures.push(signature.signed_by);
                    if signable.fingerprint != signature.fingerprint {
                        let message = format!(
                            "It names the key {}, but {} signed it.",
                            quote(&signable.fingerprint),
                            signature.fingerprint
                        );
                        examined
                            .checks
                            .push(Check::warn(CheckCode::KeyFingerprint, message));
                    }
                    Check::pass(CheckCode::Signature, "The SSH signature holds.")
                }
                Err(error @ SshSigError::UnsupportedKey(_)) => {
                    examined.leave_open(
                        CheckCode::Signature,
                        format!("The key type is unsupported: {error}."),
                    );
                    return examined;
                }
                Err(error) => Check::fail(CheckCode::Signature, sentence(error)).at(MEMBER),
            }
        }
    };
    examined.checks.push(check);
    examined
}

/// RFC 8785. It cannot fail on values that strict parsing let through.
fn canonical(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json_canonicalizer::to_vec(value).unwrap_or_default()
}

fn digest(value: &impl serde::Serialize) -> Digest {
    Digest::of(canonical(value))
}
