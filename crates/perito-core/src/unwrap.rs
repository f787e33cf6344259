//! Opens an envelope, and hands what it holds to the checks of that format.

use crate::dsse::Envelope;
use crate::evidence::Receiver;
use crate::json::Document;
use crate::report::{Check, Format};
use crate::work::Examined;
use crate::{dunstan, envelope, intoto, limits, testigo, text};

pub(crate) fn examine_envelope(
    envelope: Result<Envelope, &str>,
    file: Vec<u8>,
    receiver: &Receiver,
) -> Examined {
    let format = Some(Format::DsseEnvelope);
    let opened = envelope.and_then(|Envelope { payload_type, payload, signatures }| {
        Ok((payload_type.ok_or("The envelope has no payload type.")?, payload.decode(file)?, signatures))
    });
    let (payload_type, payload, signatures) = match opened {
        Ok(opened) => opened,
        Err(problem) => return Examined::invalid(format, Check::fail("payload", problem)),
    };
    if signatures.len() > limits::SIGNATURES {
        let reason = format!("The envelope has more than the limit of {} signatures.", limits::SIGNATURES);
        return Examined::unchecked(format, "limit", reason);
    }
    let signing = envelope::check_signatures(&payload_type, &payload, &signatures, &receiver.trust);

    // The statement decides, whatever the payload type says: unwrapping is no way round a format's checks.
    let predicate_type = Document::parse(payload.text())
        .map(|statement| statement.root().get("predicateType").text().into_owned());
    let predicate_type = predicate_type.unwrap_or_default();
    let is_testigo = testigo::is_predicate_type(&predicate_type);
    let is_dunstan = dunstan::is_predicate_type(&predicate_type);
    let mut examined = if (is_testigo || is_dunstan) && payload_type != intoto::PAYLOAD_TYPE {
        let message =
            format!("The payload is an in-toto statement, but its type is {}.", text::quote(&payload_type));
        Examined::invalid(format, Check::fail("payloadType", message))
    } else if is_testigo {
        testigo::examine_statement(payload, &predicate_type, receiver)
    } else if is_dunstan {
        dunstan::examine_statement(payload.text())
    } else {
        envelope::examine_contents(payload_type, payload)
    };
    examined.checks.splice(..0, signing.checks);
    Examined {
        signatures: signing.signatures,
        left_open: examined.left_open.or(signing.left_open),
        ..examined
    }
}
