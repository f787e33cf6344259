//! Tells formats apart by content, and hands each to its checks.

use super::envelope;
use super::evidence::{Input, Receiver};
use super::file_kind::FileKind;
use crate::crypto::dsse::Envelope;
use crate::crypto::intoto;
use crate::encoding::json::{Document, Json, JsonError, Problem};
use crate::encoding::{text, wrong_file};
use crate::formats::result::Examined;
use crate::formats::{dunstan, proctor, testigo};
use crate::limits;
use crate::report::{Check, CheckCode, Format};

/// What a JSON value is, going by its members alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DetectedFormat {
    Packet,
    LedgerEvent,
    Receipt,
    Record,
    Envelope,
}

impl DetectedFormat {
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
        tests
            .into_iter()
            .find_map(|(detected, fits)| fits.then_some(detected))
    }

    /// The shape of the first line that has one. It need not be the first line, which may be damaged.
    pub fn of_lines(text: &str) -> Option<Self> {
        let objects = text
            .lines()
            .filter(|line| line.trim_start().starts_with('{'));
        objects
            .filter_map(|line| Document::parse(line).ok())
            .find_map(|line| Self::of(line.root()))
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
        Self {
            line: None,
            examined,
            is_foreign: false,
        }
    }
}

pub(crate) fn too_large() -> Examined {
    let reason = format!(
        "The file is larger than the limit of {} MiB.",
        limits::FILE_BYTES >> 20
    );
    Examined::unchecked(None, CheckCode::Limit, reason)
}

/// What is left to do once a text has been read. The large formats go on inside the text's own memory.
enum Next {
    Nothing(Vec<Found>),
    Packet(testigo::PacketHeader),
    Envelope(Result<Envelope, &'static str>),
    Ledger,
}

impl Next {
    fn finish(self, text: Vec<u8>, receiver: &Receiver) -> Vec<Found> {
        let examined = match self {
            Self::Nothing(found) => return found,
            Self::Packet(wrapper) => testigo::examine_packet(wrapper, text, receiver),
            Self::Envelope(envelope) => envelope::examine_envelope(envelope, text, receiver),
            Self::Ledger => testigo::examine_ledger(text),
        };
        vec![examined.into()]
    }
}

impl From<Examined> for Next {
    fn from(examined: Examined) -> Self {
        Self::Nothing(vec![examined.into()])
    }
}

pub(crate) fn examine_file(input: Input, receiver: &Receiver) -> Vec<Found> {
    if input.bytes.len() as u64 > limits::FILE_BYTES {
        return vec![too_large().into()];
    }
    let (next, text) = text::read_then_keep(input.bytes, |text| {
        read_value(text, input.signature.as_deref())
            .unwrap_or_else(|error| read_lines(text, &error, receiver))
    });
    let mut found = next.finish(text, receiver);
    if let [only] = found.as_mut_slice()
        && input.name.ends_with(".jsonl")
        && only
            .examined
            .format
            .is_some_and(|format| format != Format::TestigoLedger)
    {
        only.line.get_or_insert(1);
    }
    found
}

/// Reads a text that is not one JSON value, as `error` shows.
fn read_lines(text: &str, error: &JsonError, receiver: &Receiver) -> Next {
    match DetectedFormat::of_lines(text)
        .filter(|_| !error.is_limit() && wrong_file::likely_cause(text).is_none())
    {
        Some(DetectedFormat::LedgerEvent) => Next::Ledger,
        Some(_) => Next::Nothing(examine_lines(text, receiver)),
        None if error.problem == Problem::TrailingText
            && filled_lines(text).all(|(_, line)| Document::parse(line).is_ok()) =>
        {
            foreign("These are lines of JSON, but of no kind of evidence that Perito knows.")
        }
        None => unreadable(text, error).into(),
    }
}

/// The chain in a ledger or packet, or why it is not intact. `None` for any other file.
pub(crate) fn chain_in(
    name: &str,
    bytes: Vec<u8>,
    receiver: &Receiver,
) -> Option<Result<testigo::Chain, String>> {
    let examined = examine_file(Input::new(name, bytes), receiver)
        .pop()?
        .examined;
    match examined.first_failure() {
        _ if !matches!(
            examined.format?,
            Format::TestigoPacket | Format::TestigoLedger
        ) =>
        {
            None
        }
        Some(failure) => Some(Err(failure.message.clone())),
        // Its signer does not matter: what it discloses is proven by the evidence's own hashes.
        None => examined.work?.into_chain().map(Ok),
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
}

fn examine_lines(text: &str, receiver: &Receiver) -> Vec<Found> {
    if filled_lines(text).nth(limits::ENVELOPES).is_some() {
        let reason = format!(
            "The file has more than the limit of {} lines of envelopes.",
            limits::ENVELOPES
        );
        return vec![Examined::unchecked(None, CheckCode::Limit, reason).into()];
    }
    let examine = |(number, line): (usize, &str)| {
        let next = read_value(line, None).unwrap_or_else(|error| unreadable(line, &error).into());
        // Among lines of evidence, one that is not is never passed over.
        next.finish(line.into(), receiver)
            .into_iter()
            .map(move |found| Found {
                line: Some(number),
                is_foreign: false,
                ..found
            })
    };
    filled_lines(text).flat_map(examine).collect()
}

fn read_value(text: &str, signature: Option<&str>) -> Result<Next, JsonError> {
    let document = Document::parse(text)?;
    let root = document.root();
    let detected = DetectedFormat::of(root);
    // A ledger has its own code for a repeated name. Elsewhere it could even hide what the file is.
    if let Some(repeated) = document
        .repeated_name()
        .filter(|_| detected != Some(DetectedFormat::LedgerEvent))
    {
        let failure = Check::fail(CheckCode::Format, format!("In this file, {repeated}."));
        return Ok(Examined::invalid(detected.map(DetectedFormat::format), failure).into());
    }
    Ok(match detected {
        Some(DetectedFormat::Packet) => Next::Packet(testigo::PacketHeader::read(root)),
        Some(DetectedFormat::LedgerEvent) => Next::Ledger,
        Some(DetectedFormat::Receipt) => proctor::examine(root).into(),
        Some(DetectedFormat::Record) => dunstan::examine_file(root, text, signature).into(),
        Some(DetectedFormat::Envelope) => Next::Envelope(Envelope::read(root)),
        None if root.get("_type").is(intoto::STATEMENT_TYPE) => foreign(
            "This is a bare in-toto statement. Give the packet or envelope that it came in.",
        ),
        None if root.items().next().and_then(DetectedFormat::of).is_some() => foreign(
            "This is evidence gathered into a JSON array. Get the original, which has one piece on each line or in each file.",
        ),
        None => foreign("This is JSON, but of no kind of evidence that Perito knows."),
    })
}

fn foreign(message: &str) -> Next {
    Next::Nothing(vec![Found {
        is_foreign: true,
        ..Examined::invalid(None, Check::fail(CheckCode::Format, message)).into()
    }])
}

fn unreadable(text: &str, error: &JsonError) -> Examined {
    let head = text
        .as_bytes()
        .get(..FileKind::HEAD_BYTES as usize)
        .unwrap_or(text.as_bytes());
    let message = match (wrong_file::likely_cause(text), &error.problem) {
        _ if error.is_limit() => return Examined::over_limit(None, error),
        (Some(cause), _) => cause.to_owned(),
        (None, _) if let Some(mistake) = FileKind::of("", head).mistaken_for_evidence() => mistake.to_owned(),
        (None, Problem::Truncated) => {
            "The file ends in the middle of its JSON. The download or copy was probably cut short; fetch it again.".into()
        }
        (None, Problem::TrailingText) => format!(
            "The file is not one JSON value: {error}. If it is a ledger or several envelopes, it was probably \
             re-indented or given other line ends; get the original, which has one on each line."
        ),
        (None, Problem::Unexpected('\r' | '\n')) => {
            format!("The file is not JSON: {error}. A mail program or an editor may have wrapped a long line.")
        }
        (None, _) => format!("The file is not JSON: {error}."),
    };
    Examined::invalid(None, Check::fail(CheckCode::Format, message))
}
