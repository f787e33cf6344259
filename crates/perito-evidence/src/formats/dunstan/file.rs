//! The files that a record comes in, and the record's detached signature.

use perito_encoding::format::Format;
use perito_encoding::json::Json;
use perito_encoding::text::{quote, sentence};

use super::canonical::canonical;
use super::checked::CheckedRecord;
use super::revision::is_predicate_type;
use super::verify::{self, ParsedRecord, REQUIRED_CHECKS};
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist};
use crate::crypto::dsse::Payload;
use crate::crypto::key::SignatureError;
use crate::crypto::signed::Signed;
use crate::crypto::sshsig::{self, SshSigError};

const FORMAT: Format = Format::DunstanRecord;
const ASSURANCE: &str = "/predicate/assurance";

/// The members that are read in a response of Dunstan's hosted service.
pub const HOSTED_RESPONSE_MEMBERS: [&str; 2] = ["record", "signature"];

/// A record is recognised by its predicate type or by its predicate's members. Either is enough, so a
/// record in which one is damaged is reported as invalid, and not skipped as some other JSON.
pub fn is_record(value: Json<'_>) -> bool {
    let [predicate_type, predicate] = value.pick(["predicateType", "predicate"]);
    is_predicate_type(&predicate_type.text())
        || predicate
            .pick(["block", "claims", "verdict", "digests"])
            .into_iter()
            .all(Json::exists)
}

/// The hosted service answers with a record and its signature, each as a string.
pub fn is_hosted_response(value: Json<'_>) -> bool {
    let [record, signature] = value.pick(HOSTED_RESPONSE_MEMBERS);
    signature.is_string()
        && record.is_string()
        && (signature.raw().contains(sshsig::PEM_LABEL) || record.raw().contains("dunstan"))
}

pub fn is_survey(value: Json<'_>) -> bool {
    value.get("format").text().starts_with("dunstan-survey-")
}

pub fn check_hosted_response(response: Json<'_>) -> Checked<CheckedRecord> {
    let [record, signature] = response.pick(HOSTED_RESPONSE_MEMBERS);
    check_record(&record.text(), Some(&signature.text()))
}

/// Checks a record, and then its detached signature if it has one.
pub fn check_record(text: &str, signature: Option<&str>) -> Checked<CheckedRecord> {
    let mut checklist = Checklist::new(FORMAT, REQUIRED_CHECKS);
    let Some(record) = verify::check(text, &mut checklist) else {
        return checklist.finish(Signed::unsigned(None));
    };
    let mut signed = Signed::unsigned(record);
    match (&checklist.issuer, signature) {
        (Some(_), Some(signature)) => check_signature(&mut signed, text, signature, &mut checklist),
        (Some(issuer), None) => checklist.record(Check::warn(
            CheckCode::SignatureMissing,
            format!(
                "It claims to be signed by {}, but no signature came with it, so that confirms nobody.",
                quote(issuer)
            ),
        )),
        (None, Some(_)) => checklist.record(Check::fail_at(
            CheckCode::Signature,
            ASSURANCE,
            "says that the record is unsigned, yet a signature came with it.",
        )),
        (None, None) => checklist.record(Check::warn(
            CheckCode::Unsigned,
            "It is unsigned, so anyone could have invented its snapshot.",
        )),
    }
    checklist.finish(signed.map(|record| record.work))
}

/// Goes on with the checks of a plain envelope whose payload is a Dunstan record.
pub(crate) fn check_statement(
    mut checklist: Checklist,
    payload: Signed<Payload>,
) -> Checked<CheckedRecord> {
    checklist.continue_as(FORMAT, REQUIRED_CHECKS);
    let mut body = None;
    let work = payload.map(|payload| {
        let work =
            verify::check(payload.body.text(), &mut checklist).and_then(|record| record.work);
        body = Some(payload.body);
        work
    });
    let mut checked = checklist.finish(work);
    checked.payload = body;
    checked
}

/// The signature covers the record's canonical form, so it survives re-indenting.
fn check_signature(
    signed: &mut Signed<ParsedRecord<'_>>,
    text: &str,
    signature: &str,
    checklist: &mut Checklist,
) {
    let (verifier, record) = signed.verifier();
    match sshsig::verify(verifier, signature, FORMAT.name()) {
        Ok(fingerprint) => {
            if record.key_fingerprint != fingerprint {
                checklist.record(Check::warn(
                    CheckCode::KeyFingerprint,
                    format!(
                        "It names the key {}, but {fingerprint} signed it.",
                        quote(&record.key_fingerprint)
                    ),
                ));
            }
            checklist.record(Check::pass(
                CheckCode::Signature,
                "The SSH signature holds.",
            ));
        }
        Err(error @ SshSigError::UnsupportedKey(_)) => {
            checklist.leave_open(
                CheckCode::Signature,
                format!("The key type is unsupported: {error}."),
            );
        }
        Err(SshSigError::Signature(SignatureError::Mismatch))
            if signs_a_saved_copy(record, text, signature) =>
        {
            let message = "The signature was made over a copy of the record with other line ends (such as \
                CRLF) or other spacing, not over its canonical bytes. The signer must sign the file \
                exactly as Dunstan wrote it.";
            checklist.record(Check::fail(CheckCode::Signature, message).at(ASSURANCE));
        }
        Err(error) => {
            checklist.record(Check::fail(CheckCode::Signature, sentence(error)).at(ASSURANCE))
        }
    }
}

/// Whether the signature holds over the record as an editor or Windows would have saved it. This only
/// chooses the message: such a signature is still refused, as Dunstan refuses it.
fn signs_a_saved_copy(record: &ParsedRecord<'_>, text: &str, signature: &str) -> bool {
    let canonical_text = canonical(record.document.root());
    let with_line_feeds = text.replace("\r\n", "\n");
    for body in [&canonical_text, with_line_feeds.trim_end()] {
        for (byte_order_mark, last_line_end) in
            [("", ""), ("", "\n"), ("\u{feff}", ""), ("\u{feff}", "\n")]
        {
            let copy = format!("{byte_order_mark}{body}{last_line_end}");
            for copy in [copy.replace('\n', "\r\n"), copy] {
                let mut signed = Signed::unsigned(copy.into_bytes());
                if sshsig::verify(signed.verifier().0, signature, FORMAT.name()).is_ok() {
                    return true;
                }
            }
        }
    }
    false
}
