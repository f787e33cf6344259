//! Tells formats apart by content, unwraps envelopes, and hands each to its checks.

use crate::dsse::Envelope;
use crate::evidence::{Input, Receiver};
use crate::json::{Document, Json, JsonError, Problem};
use crate::report::{Check, Format};
use crate::work::Examined;
use crate::{dunstan, envelope, intoto, limits, misfiled, proctor, testigo, text};

/// What a JSON value is, going by its members alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Packet,
    LedgerEvent,
    Receipt,
    Record,
    Envelope,
}

impl Shape {
    pub fn of(value: Json<'_>) -> Option<Self> {
        let is_envelope =
            |value: Json<'_>| value.get("payloadType").exists() && value.get("payload").exists();
        let tests = [
            (Self::Packet, testigo::is_packet(value)),
            (Self::Envelope, is_envelope(value)),
            (Self::Receipt, proctor::is_receipt(value)),
            (Self::Record, dunstan::is_record(value)),
            (Self::LedgerEvent, testigo::is_event(value)),
        ];
        tests.into_iter().find_map(|(shape, fits)| fits.then_some(shape))
    }

    /// The shape of the first line that has one. It need not be the first line, which may be damaged.
    pub fn of_lines(text: &str) -> Option<Self> {
        let objects = text.lines().filter(|line| line.trim_start().starts_with('{'));
        objects.filter_map(|line| Document::parse(line).ok()).find_map(|line| Self::of(line.root()))
    }

    fn format(self) -> Format {
        match self {
            Self::Packet => Format::TestigoPacket,
            Self::LedgerEvent => Format::TestigoLedger,
            Self::Receipt => Format::ProctorReceipt,
            Self::Record => Format::DunstanRecord,
            Self::Envelope => Format::DsseEnvelope,
        }
    }
}

/// One piece of evidence in a file.
pub(crate) struct Found {
    pub line: Option<usize>,
    pub examined: Examined,
    /// Whether it is well-formed JSON of no known format.
    pub is_foreign: bool,
}

impl From<Examined> for Found {
    fn from(examined: Examined) -> Self {
        Self { line: None, examined, is_foreign: false }
    }
}

pub(crate) fn too_large() -> Examined {
    let reason = format!("The file is larger than the limit of {} MiB.", limits::FILE_BYTES >> 20);
    Examined::unchecked(None, "limit", reason)
}

pub(crate) fn examine_file(input: Input, receiver: &Receiver) -> Vec<Found> {
    if input.bytes.len() as u64 > limits::FILE_BYTES {
        return vec![too_large().into()];
    }
    let (text, error) =
        match examine_value(text::decode_owned(input.bytes), input.signature.as_deref(), receiver) {
            Ok(mut found) => {
                let is_line =
                    input.name.ends_with(".jsonl") && found.examined.format != Some(Format::TestigoLedger);
                found.line = (is_line && found.examined.format.is_some()).then_some(1);
                return vec![found];
            }
            Err(not_one_value) => not_one_value,
        };
    match Shape::of_lines(&text).filter(|_| !error.is_limit() && misfiled::likely_cause(&text).is_none()) {
        Some(Shape::LedgerEvent) => vec![testigo::examine_ledger(text).into()],
        Some(_) => examine_lines(&text, receiver),
        None if error.problem == Problem::TrailingText
            && filled_lines(&text).all(|(_, line)| Document::parse(line).is_ok()) =>
        {
            vec![foreign("These are lines of JSON, but of no kind of evidence that Perito knows.")]
        }
        None => vec![unreadable(&text, &error).into()],
    }
}

/// The chain in a ledger or packet, or why it is not intact. `None` for any other file.
pub(crate) fn chain_in(
    name: &str,
    bytes: Vec<u8>,
    receiver: &Receiver,
) -> Option<Result<testigo::Chain, String>> {
    let examined = examine_file(Input::new(name, bytes), receiver).pop()?.examined;
    match examined.first_failure() {
        _ if !matches!(examined.format?, Format::TestigoPacket | Format::TestigoLedger) => None,
        Some(failure) => Some(Err(failure.message.clone())),
        // Its signer does not matter: what it discloses is proven by the evidence's own hashes.
        None => examined.work?.into_chain().map(Ok),
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
}

fn examine_lines(text: &str, receiver: &Receiver) -> Vec<Found> {
    if filled_lines(text).nth(limits::ENVELOPES).is_some() {
        let reason = format!("The file has more than the limit of {} lines of envelopes.", limits::ENVELOPES);
        return vec![Examined::unchecked(None, "limit", reason).into()];
    }
    let examine = |(number, line): (usize, &str)| {
        let examined = examine_value(line.to_owned(), None, receiver)
            .map_or_else(|(line, error)| unreadable(&line, &error), |found| found.examined);
        Found { line: Some(number), ..examined.into() }
    };
    filled_lines(text).map(examine).collect()
}

/// Examines a text that is one JSON value, and gives back any other.
fn examine_value(
    text: String,
    signature: Option<&str>,
    receiver: &Receiver,
) -> Result<Found, (String, JsonError)> {
    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(error) => return Err((text, error)),
    };
    let root = document.root();
    let shape = Shape::of(root);
    // A ledger has its own code for a repeated name. Elsewhere it could even hide what the file is.
    if let Some(repeated) = document.repeated_name().filter(|_| shape != Some(Shape::LedgerEvent)) {
        let failure = Check::fail("format", format!("In this file, {repeated}."));
        return Ok(Examined::invalid(shape.map(Shape::format), failure).into());
    }
    Ok(Found::from(match shape {
        Some(Shape::Packet) => testigo::examine_packet(testigo::Wrapper::read(root), text, receiver),
        Some(Shape::LedgerEvent) => testigo::examine_ledger(text),
        Some(Shape::Receipt) => proctor::examine(root),
        Some(Shape::Record) => dunstan::examine_file(root, &text, signature),
        Some(Shape::Envelope) => examine_envelope(Envelope::read(root), text, receiver),
        None if root.get("_type").is(intoto::STATEMENT_TYPE) => {
            return Ok(foreign(
                "This is a bare in-toto statement. Give the packet or envelope that it came in.",
            ));
        }
        None => return Ok(foreign("This is JSON, but of no kind of evidence that Perito knows.")),
    }))
}

fn examine_envelope(envelope: Result<Envelope, &str>, file: String, receiver: &Receiver) -> Examined {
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

fn foreign(message: &str) -> Found {
    Found { is_foreign: true, ..Examined::invalid(None, Check::fail("format", message)).into() }
}

fn unreadable(text: &str, error: &JsonError) -> Examined {
    let message = match (misfiled::likely_cause(text), &error.problem) {
        _ if error.is_limit() => return Examined::over_limit(None, error),
        (Some(cause), _) => cause.to_owned(),
        (None, Problem::Truncated) => {
            "The file ends in the middle of its JSON. The download or copy was probably cut short; fetch it again.".into()
        }
        (None, Problem::TrailingText) => format!(
            "The file is not one JSON value: {error}. If it is a ledger or several envelopes, it was probably \
             re-indented; get the original, which has one on each line."
        ),
        (None, Problem::Unexpected('\r' | '\n')) => {
            format!("The file is not JSON: {error}. A mail program or an editor may have wrapped a long line.")
        }
        (None, _) => format!("The file is not JSON: {error}."),
    };
    Examined::invalid(None, Check::fail("format", message))
}
