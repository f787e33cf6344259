//! Opens an envelope, and hands what it holds to the checks of that format.

use super::evidence::Receiver;
use crate::crypto::dsse::{Envelope, Payload};
use crate::crypto::intoto::{self, NoStatement, Statement};
use crate::encoding::json::Document;
use crate::encoding::text;
use crate::formats::result::Examined;
use crate::formats::{dsse, dunstan, testigo};
use crate::limits;
use crate::report::{Check, CheckCode, Format};

/// What an envelope holds. The statement decides, whatever the payload type says: unwrapping is no way
/// round a format's checks.
enum PayloadKind {
    Testigo { predicate_type: String },
    Dunstan,
    Other(Result<Statement, NoStatement>),
}

impl PayloadKind {
    fn of(payload: &Payload) -> Self {
        let document = match Document::parse(payload.text()) {
            Ok(document) => document,
            Err(error) => return Self::Other(Err(NoStatement::NotJson(error))),
        };
        let predicate_type = document.root().get("predicateType").text();
        if testigo::is_predicate_type(&predicate_type) {
            Self::Testigo {
                predicate_type: predicate_type.into(),
            }
        } else if dunstan::is_predicate_type(&predicate_type) {
            Self::Dunstan
        } else {
            Self::Other(Statement::read(&document))
        }
    }
}

pub(crate) fn examine_envelope(
    envelope: Result<Envelope, &str>,
    file: Vec<u8>,
    receiver: &Receiver,
) -> Examined {
    let format = Some(Format::DsseEnvelope);
    let opened = envelope.and_then(
        |Envelope {
             payload_type,
             payload,
             signatures,
         }| {
            Ok((
                payload_type.ok_or("The envelope has no payload type.")?,
                payload.decode(file)?,
                signatures,
            ))
        },
    );
    let (payload_type, payload, signatures) = match opened {
        Ok(opened) => opened,
        Err(problem) => return Examined::invalid(format, Check::fail(CheckCode::Payload, problem)),
    };
    if signatures.len() > limits::SIGNATURES {
        let reason = format!(
            "The envelope has more than the limit of {} signatures.",
            limits::SIGNATURES
        );
        return Examined::unchecked(format, CheckCode::Limit, reason);
    }
    let (signing, payload_kind) = rayon::join(
        || dsse::check_signatures(&payload_type, &payload, &signatures, &receiver.trust),
        || PayloadKind::of(&payload),
    );
    let mut examined = match payload_kind {
        PayloadKind::Other(statement) => dsse::examine_contents(payload_type, payload, statement),
        _ if payload_type != intoto::PAYLOAD_TYPE => {
            let message = format!(
                "The payload is an in-toto statement, but its type is {}.",
                text::quote(&payload_type)
            );
            Examined::invalid(format, Check::fail(CheckCode::PayloadType, message))
        }
        PayloadKind::Testigo { predicate_type } => {
            testigo::examine_statement(payload, &predicate_type, receiver)
        }
        PayloadKind::Dunstan => {
            let examined = dunstan::examine_statement(payload.text());
            Examined {
                payload: Some(payload),
                ..examined
            }
        }
    };
    examined.checks.splice(..0, signing.checks);
    Examined {
        signatures: signing.signatures,
        left_open: examined.left_open.or(signing.left_open),
        ..examined
    }
}
