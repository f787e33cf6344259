//! Checks a plain DSSE envelope, and hands its payload to the checks of the payload's format.

use perito_encoding::format::Format;
use perito_encoding::json::Document;
use perito_encoding::limits;
use perito_encoding::text::quote;

use super::{CheckOptions, Contents};
use crate::check::{Check, Status};
use crate::check_code::CheckCode;
use crate::checklist::{Checked, CheckedToken, Checklist, Inconclusive};
use crate::crypto::dsse::{Envelope, EnvelopeError, Payload, Signature};
use crate::crypto::intoto::{self, Metadata, MetadataError};
use crate::crypto::signed::{Signed, Verifier};
use crate::formats::testigo::{self, Summary};
use crate::formats::{dsse, dunstan};
use crate::trust::Trust;

/// What an envelope holds. The statement decides this, whatever the payload's type says, so that a
/// sender cannot avoid a format's checks by putting its statement in a plain envelope.
enum PayloadKind {
    Testigo { predicate_type: String },
    Dunstan,
    Other(Result<Metadata, MetadataError>),
}

impl PayloadKind {
    fn of(payload: &Payload) -> Self {
        let document = match Document::parse(payload.body.text()) {
            Ok(document) => document,
            Err(error) => return Self::Other(Err(MetadataError::NotJson(error))),
        };
        let predicate_type = document.root().get("predicateType").text();
        if testigo::is_predicate_type(&predicate_type) {
            Self::Testigo {
                predicate_type: predicate_type.into(),
            }
        } else if dunstan::is_predicate_type(&predicate_type) {
            Self::Dunstan
        } else {
            Self::Other(Metadata::read(&document))
        }
    }
}

pub(super) fn check<S: Summary>(
    envelope: Result<Envelope, EnvelopeError>,
    file: Vec<u8>,
    options: CheckOptions<'_>,
) -> Checked<Contents<S>> {
    let mut checklist = Checklist::new(Format::DsseEnvelope, [CheckCode::Signature]);
    let (payload, signatures) = match envelope.and_then(|envelope| decode(envelope, file)) {
        Ok(decoded) => decoded,
        Err(error) => return checklist.fail(Check::fail(CheckCode::Payload, error.to_string())),
    };
    if let Some(reason) = limit_exceeded(&signatures) {
        return checklist.give_up(CheckCode::Limit, reason);
    }

    let mut signed = Signed::unsigned(payload);
    let (verifier, payload) = signed.verifier();
    let ((), kind) = rayon::join(
        || check_signatures(verifier, &signatures, options.trust, &mut checklist),
        || PayloadKind::of(payload),
    );
    check_payload_as(kind, checklist, signed, options)
}

/// Goes on with the checks of the payload of an envelope that came inside a bundle.
pub(super) fn check_payload<S: Summary>(
    checklist: Checklist,
    signed: Signed<Payload>,
    options: CheckOptions<'_>,
) -> Checked<Contents<S>> {
    check_payload_as(
        PayloadKind::of(signed.content()),
        checklist,
        signed,
        options,
    )
}

fn check_payload_as<S: Summary>(
    kind: PayloadKind,
    mut checklist: Checklist,
    signed: Signed<Payload>,
    options: CheckOptions<'_>,
) -> Checked<Contents<S>> {
    let payload = signed.content();
    match kind {
        PayloadKind::Other(metadata) => {
            dsse::check_payload(checklist, signed, metadata).boxed(Contents::Dsse)
        }
        _ if !intoto::is_payload_type(&payload.payload_type) => {
            let message = format!(
                "The payload is an in-toto statement, but its type is {}.",
                quote(&payload.payload_type)
            );
            checklist.record(Check::fail(CheckCode::PayloadType, message));
            checklist.finish(signed.map(|_| None))
        }
        PayloadKind::Testigo { predicate_type } => {
            testigo::check_statement(checklist, signed, &predicate_type, options.profile)
                .boxed(Contents::Testigo)
        }
        PayloadKind::Dunstan => {
            dunstan::check_statement(checklist, signed).boxed(Contents::Dunstan)
        }
    }
}

fn decode(envelope: Envelope, file: Vec<u8>) -> Result<(Payload, Vec<Signature>), EnvelopeError> {
    let payload = Payload {
        payload_type: envelope.payload_type.ok_or(EnvelopeError::NoPayloadType)?,
        body: envelope.payload.decode(file)?,
    };
    Ok((payload, envelope.signatures))
}

fn limit_exceeded(signatures: &[Signature]) -> Option<String> {
    if signatures.len() > limits::SIGNATURES {
        return Some(format!(
            "The envelope has more than the limit of {} signatures.",
            limits::SIGNATURES
        ));
    }
    if signatures
        .iter()
        .any(|signature| signature.tokens.len() > limits::TOKENS_PER_SIGNATURE)
    {
        return Some(format!(
            "A signature has more than the limit of {} timestamps.",
            limits::TOKENS_PER_SIGNATURE
        ));
    }
    None
}

/// One signature by a named key is enough. As the DSSE specification says, a signature that cannot be
/// read or verified is passed over.
fn check_signatures(
    mut verifier: Verifier<'_, Payload>,
    signatures: &[Signature],
    trust: &Trust,
    checklist: &mut Checklist,
) {
    const CODE: CheckCode = CheckCode::Signature;

    if signatures.iter().all(|signature| signature.bytes.is_err()) {
        let message = match signatures.first() {
            Some(Signature {
                bytes: Err(error), ..
            }) => error.to_string(),
            _ => "The envelope has no signature.".to_owned(),
        };
        checklist.record(Check::fail(CODE, message));
        return;
    }
    if trust.public_keys().is_empty() {
        let reason = "An envelope does not carry its key. Name the signer's whole public key; a key id is not enough.";
        checklist.record(Check::new(CODE, Status::Skipped, reason));
        checklist.set_key_problem(Inconclusive::Unsupported(reason.to_owned()));
        return;
    }

    let mut any_holds = false;
    for signature in signatures {
        let Ok(bytes) = &signature.bytes else {
            continue;
        };
        // The key id is unsigned, so it only says which key to try first.
        let hinted_key = signature
            .key_id
            .as_deref()
            .and_then(|hint| trust.public_key_with_id(hint));
        if hinted_key.is_some_and(|key| verifier.verify(key, bytes).is_ok())
            || verifier.verify_with_any(trust.public_keys(), bytes)
        {
            any_holds = true;
            checklist
                .tokens
                .extend(CheckedToken::check_beside(signature, trust));
        }
    }
    if any_holds {
        checklist.record(Check::pass(
            CODE,
            "A signature holds under a key that you named.",
        ));
    } else {
        checklist.record(Check::skipped(
            CODE,
            "no named key verifies any of its signatures.",
        ));
        checklist.set_key_problem(Inconclusive::NoNamedKeyVerifies);
    }
}
