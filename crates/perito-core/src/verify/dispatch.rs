//! Hands each piece of evidence in a file to the checks of its format.

use super::detect::{self, DetectedFormat};
use super::file_kind::FileKind;
use super::options::{Input, Purpose, Receiver};
use super::unhandled::{self, Strings, Unhandled};
use super::work::AnyWork;
use super::{bundle, envelope};
use crate::crypto::dsse::{Envelope, EnvelopeError};
use crate::encoding::json::{Document, Json, JsonError, Problem};
use crate::encoding::text::{self, list_some, quote};
use crate::encoding::wrong_file;
use crate::formats::result::{Checked, Checklist, json_limit_reason};
use crate::formats::sigstore::{self, Bundle, BundleError};
use crate::formats::transcript::{self, NoSideFiles, SideFiles, TranscriptHeader};
use crate::formats::{dunstan, proctor, testigo};
use crate::limits;
use crate::report::{Check, CheckCode, Format};

/// One piece of evidence in a file, after its format's checks.
pub(super) struct Piece {
    /// Its line, in a file of envelopes.
    pub line: Option<usize>,
    pub checked: Checked<AnyWork>,
    pub content: Content,
}

/// Whether a file bears any mark of evidence. Only one that bears none may be skipped in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// Evidence, whether whole, damaged or in a form that Perito does not check.
    Evidence,
    /// Well-formed JSON with no evidence anywhere in it.
    OtherJson,
    /// Not JSON, and with no sign of having been evidence.
    NotJson,
    /// An agent's transcript.
    Transcript,
}

impl Piece {
    fn of(checked: Checked<AnyWork>, content: Content) -> Self {
        Self {
            line: None,
            checked,
            content,
        }
    }

    pub fn too_large() -> Self {
        let reason = format!(
            "The file is larger than the limit of {} MiB.",
            limits::FILE_BYTES >> 20
        );
        Self::of(
            Checklist::without_format().give_up(CheckCode::Limit, reason),
            Content::Evidence,
        )
    }

    /// A bundle's format becomes that of the statement inside it, so its checks are looked at too.
    fn is_from_a_bundle(&self) -> bool {
        let mut checks = self.checked.checks().iter();
        self.checked.format == Some(Format::SigstoreBundle)
            || checks.any(|check| check.code == CheckCode::Bundle)
    }

    fn unhandled(form: Unhandled) -> Self {
        Self::of(
            Checklist::without_format().give_up(CheckCode::Format, form.to_string()),
            Content::Evidence,
        )
    }

    fn transcript_as_evidence(header: &TranscriptHeader) -> Self {
        let format = header.agent.format();
        let reason = format!(
            "This is a {}, not evidence. {} To see what it shows, run `perito review`.",
            format.title(),
            transcript::UNSIGNED
        );
        Self::of(
            Checklist::new(format, []).give_up(CheckCode::Format, reason),
            Content::Transcript,
        )
    }

    /// A review names no signer, so it must not seem to pass evidence that has one.
    fn for_review(self) -> Self {
        let checked = match self.checked.format {
            Some(Format::TestigoLedger) => return self,
            Some(format) => Checklist::new(format, []).give_up(
                CheckCode::Format,
                format!(
                    "This is a {}, and a review takes only transcripts and ledgers. Check it with `perito verify`.",
                    format.title()
                ),
            ),
            None if self.content == Content::OtherJson => Checklist::without_format().fail(Check::fail(
                CheckCode::Format,
                "This is JSON, but neither a transcript of Claude Code or Codex nor a Testigo ledger.",
            )),
            None => return self,
        };
        Self { checked, ..self }
    }

    fn not_evidence(message: impl Into<String>, content: Content) -> Self {
        Self::of(
            Checklist::without_format().fail(Check::fail(CheckCode::Format, message)),
            content,
        )
    }
}

/// What remains to be done once a text has been parsed. Evidence can be large, so its checks take over
/// the text's buffer or parse it by stricter rules, and start only when the parser has let go of it.
enum Pending {
    Done(Vec<Piece>),
    Packet(Box<testigo::PacketHeader>, UnreadMembers),
    Envelope(Result<Envelope, EnvelopeError>, UnreadMembers),
    Bundles(Vec<Result<Bundle, BundleError>>, UnreadMembers),
    /// A Dunstan record, with its detached signature.
    Record(Option<String>),
    Ledger,
}

impl Pending {
    fn done(piece: Piece) -> Self {
        Self::Done(vec![piece])
    }

    fn finish(self, text: Vec<u8>, receiver: &Receiver) -> Vec<Piece> {
        let checked = match self {
            Self::Done(pieces) => return pieces,
            Self::Packet(header, unread) => {
                let checked =
                    testigo::check_packet(*header, text, receiver.profile, &receiver.trust);
                unread.add_to(checked.map(AnyWork::from))
            }
            Self::Envelope(envelope, unread) => {
                unread.add_to(envelope::check(envelope, text, receiver))
            }
            Self::Bundles(bundles, unread) => {
                drop(text);
                let check = |bundle| unread.add_to(bundle::check(bundle, None, receiver));
                let checked = bundles.into_iter().map(check);
                return checked
                    .map(|checked| Piece::of(checked, Content::Evidence))
                    .collect();
            }
            Self::Record(signature) => {
                dunstan::check_record(&text::from_utf8(&text), signature.as_deref())
                    .map(AnyWork::from)
            }
            Self::Ledger => testigo::check_ledger(text).map(AnyWork::from),
        };
        vec![Piece::of(checked, Content::Evidence)]
    }
}

/// A list of the top-level members that no signature covers and no check reads. Anyone can add such a
/// member, and a person who opens the file may take it for part of the evidence.
struct UnreadMembers(String);

impl UnreadMembers {
    fn of(value: Json<'_>, format: DetectedFormat) -> Self {
        let Some(read) = format.members_read(value) else {
            return Self(String::new());
        };
        let names = value.members().map(|(name, _)| name.text());
        Self(list_some(
            names
                .filter(|name| !read.contains(&&**name))
                .map(|name| quote(&name)),
        ))
    }

    fn add_to(&self, mut checked: Checked<AnyWork>) -> Checked<AnyWork> {
        if !self.0.is_empty() {
            checked.warn(
                CheckCode::UnreadMembers,
                format!("The file has unsigned top-level members that were not read, and that anyone could have added: {}.", self.0),
            );
        }
        checked
    }
}

/// There is always at least one piece.
pub(super) fn check_file(
    mut input: Input,
    receiver: &Receiver,
    side_files: &dyn SideFiles,
) -> Vec<Piece> {
    match input.bundle.take() {
        Some(text) if receiver.purpose != Purpose::Review => {
            check_with_bundle(input, text, receiver)
        }
        _ => check_alone(input, receiver, side_files),
    }
}

/// Checks a file together with the bundle that came with it. Evidence always gets its own checks too.
/// Any other file is only something that the bundle signs.
fn check_with_bundle(input: Input, text: String, receiver: &Receiver) -> Vec<Piece> {
    let is_named_like_evidence = detect::is_named_like_evidence(&input.name);
    let is_evidence = |pieces: &[Piece]| {
        is_named_like_evidence
            || pieces
                .iter()
                .any(|piece| piece.content == Content::Evidence)
    };
    if let Some(message_signature) = bundle::read_message_signature(&text) {
        let signed = bundle::check(Ok(message_signature), Some(&input.bytes), receiver);
        let pieces = check_alone(input, receiver, &NoSideFiles);
        if !is_evidence(&pieces) {
            return vec![Piece::of(signed, Content::Evidence)];
        }
        return map_checked(pieces, |checked| checked.and_signed_by(&signed));
    }

    let artifact = bundle::as_artifact(&input.name, &input.bytes);
    let attestations = check_alone(Input::new("", text.into()), receiver, &NoSideFiles);
    let pieces = check_alone(input, receiver, &NoSideFiles);
    let damaged = Check::fail(
        CheckCode::Bundle,
        "The signature that came with it is not a whole Sigstore bundle. It may be cut short, or be another file.",
    );
    if !is_evidence(&pieces) {
        if !attestations.iter().all(Piece::is_from_a_bundle) {
            let checked = Checklist::new(Format::SigstoreBundle, []).fail(damaged);
            return vec![Piece::of(checked, Content::Evidence)];
        }
        return map_checked(attestations, |checked| {
            bundle::require_subject(checked, &artifact)
        });
    }
    // An attestation may say anything about its subject, so it does not count as signing evidence.
    let is_readable =
        |piece: &Piece| piece.is_from_a_bundle() && piece.checked.unverified_work().is_some();
    if attestations.iter().all(is_readable) {
        return map_checked(pieces, |mut checked| {
            checked.warn(
                CheckCode::DetachedSignature,
                "The bundle that came with it was not used: only one from `cosign sign-blob` signs evidence.",
            );
            checked
        });
    }
    let unreadable = attestations
        .iter()
        .find(|piece| piece.is_from_a_bundle() && !is_readable(piece));
    map_checked(pieces, |checked| match unreadable {
        Some(piece) => checked.and_signed_by(&piece.checked),
        None => checked.and_check(damaged.clone()),
    })
}

fn map_checked(
    pieces: Vec<Piece>,
    change: impl Fn(Checked<AnyWork>) -> Checked<AnyWork>,
) -> Vec<Piece> {
    let change = |piece: Piece| Piece {
        line: piece.line,
        checked: change(piece.checked),
        content: Content::Evidence,
    };
    pieces.into_iter().map(change).collect()
}

fn check_alone(input: Input, receiver: &Receiver, side_files: &dyn SideFiles) -> Vec<Piece> {
    if input.bytes.len() as u64 > limits::FILE_BYTES {
        return vec![Piece::too_large()];
    }
    if let Some(mistake) = FileKind::binary_mistaken_for_evidence(&input.bytes) {
        return vec![Piece::not_evidence(mistake, Content::NotJson)];
    }
    let (reading, text) = text::read_then_keep(input.bytes, |text| {
        read_text(text, input.signature.as_deref(), receiver)
    });
    let mut pieces = match reading {
        Reading::Evidence(pending) => pending.finish(text, receiver),
        Reading::Transcript(header) if receiver.purpose == Purpose::Verify => {
            return vec![Piece::transcript_as_evidence(&header)];
        }
        Reading::Transcript(header) => {
            let checked = transcript::read(&header, &input.name, text, side_files);
            return vec![Piece::of(checked.map(AnyWork::from), Content::Transcript)];
        }
    };
    if receiver.purpose == Purpose::Review {
        pieces = pieces.into_iter().map(Piece::for_review).collect();
    }
    // A `.jsonl` file of envelopes gives line numbers, even when it has only one line.
    if let [only] = pieces.as_mut_slice()
        && input.name.ends_with(".jsonl")
        && only
            .checked
            .format
            .is_some_and(|format| format != Format::TestigoLedger)
    {
        only.line.get_or_insert(1);
    }
    pieces
}

enum Reading {
    Evidence(Pending),
    Transcript(TranscriptHeader),
}

fn read_text(text: &str, signature: Option<&str>, receiver: &Receiver) -> Reading {
    if receiver.purpose == Purpose::Review
        && let Some(header) = detect::transcript_header(text)
    {
        return Reading::Transcript(header);
    }
    let pending =
        read_value(text, signature).unwrap_or_else(|error| read_lines(text, &error, receiver));
    // Where evidence is verified, a file is a transcript only if it bears no mark of evidence. A
    // transcript is skipped in a folder, so its lines could otherwise be used to hide bad evidence.
    if let Pending::Done(pieces) = &pending
        && pieces
            .iter()
            .all(|piece| piece.content != Content::Evidence)
    {
        if let Some(header) = detect::transcript_header(text) {
            return Reading::Transcript(header);
        }
        if receiver.purpose != Purpose::Verify && TranscriptHeader::is_reindented(text) {
            let message = "This seems to be a transcript that was re-indented, gathered into an array, cut short \
                or given other line ends. A transcript has one JSON object on each line: get the original, or restore it with `jq -c`.";
            return Reading::Evidence(Pending::done(Piece::not_evidence(
                message,
                Content::NotJson,
            )));
        }
    }
    Reading::Evidence(pending)
}

fn read_value(text: &str, signature: Option<&str>) -> Result<Pending, JsonError> {
    let document = Document::parse(text)?;
    let root = document.root();
    let formats: Vec<DetectedFormat> = DetectedFormat::all_of(root).collect();

    // A ledger reports a repeated name under its own code. In any other file, a repeated name could
    // even hide what the file is.
    if let Some(repeated) = document.repeated_name()
        && formats != [DetectedFormat::LedgerEvent]
    {
        let checklist = match formats.first().and_then(|format| format.reported()) {
            Some(format) => Checklist::new(format, []),
            None => Checklist::without_format(),
        };
        let checked = checklist.fail(Check::fail(
            CheckCode::Format,
            format!("In this file, {repeated}."),
        ));
        let is_marked = !formats.is_empty() || unhandled::has_member_of_evidence(text);
        return Ok(Pending::done(Piece::of(
            checked,
            if is_marked {
                Content::Evidence
            } else {
                Content::NotJson
            },
        )));
    }
    Ok(match *formats.as_slice() {
        [format] => read_as(format, root, signature),
        [one, other, ..] => {
            let message = format!(
                "The file is both a {} and a {}, so the signature on one could pass for a signature on \
                 the other. No producer writes such a file.",
                one.title(),
                other.title()
            );
            Pending::done(Piece::not_evidence(message, Content::Evidence))
        }
        [] => Pending::done(match unhandled::find(root, Strings::Search) {
            Some(form) => Piece::unhandled(form),
            None => {
                let mistake = FileKind::of("", text.as_bytes()).mistaken_for_evidence();
                let message = mistake
                    .unwrap_or("This is JSON, but of no kind of evidence that Perito knows.");
                Piece::not_evidence(message, Content::OtherJson)
            }
        }),
    })
}

fn read_as(format: DetectedFormat, root: Json<'_>, signature: Option<&str>) -> Pending {
    let unread = UnreadMembers::of(root, format);
    let checked = match format {
        DetectedFormat::Packet => {
            return Pending::Packet(Box::new(testigo::PacketHeader::read(root)), unread);
        }
        DetectedFormat::Envelope => return Pending::Envelope(Envelope::read(root), unread),
        DetectedFormat::LedgerEvent => return Pending::Ledger,
        DetectedFormat::Survey => return Pending::done(Piece::unhandled(Unhandled::Survey)),
        DetectedFormat::SigstoreBundle => {
            return Pending::Bundles(vec![Bundle::read(root)], unread);
        }
        DetectedFormat::SigstoreBundles => {
            return Pending::Bundles(sigstore::read_collection(root), unread);
        }
        DetectedFormat::Receipt => proctor::check(root).map(AnyWork::from),
        DetectedFormat::Record => return Pending::Record(signature.map(str::to_owned)),
        DetectedFormat::HostedRecord => {
            let mut checked = dunstan::check_hosted_response(root).map(AnyWork::from);
            if signature.is_some() {
                checked.warn(
                    CheckCode::DetachedSignature,
                    "The detached signature was not checked: the service's response holds its own.",
                );
            }
            checked
        }
    };
    Pending::done(Piece::of(unread.add_to(checked), Content::Evidence))
}

/// Reads a text that is not one JSON value. `error` says why it is not.
fn read_lines(text: &str, error: &JsonError, receiver: &Receiver) -> Pending {
    if error.is_limit() || wrong_file::likely_cause(text).is_some() {
        return Pending::done(unreadable(text, error));
    }
    match DetectedFormat::of_lines(text) {
        Some(DetectedFormat::LedgerEvent) => Pending::Ledger,
        Some(_) => Pending::Done(check_each_line(text, receiver)),
        None => Pending::done(read_other_lines(text).unwrap_or_else(|| unreadable(text, error))),
    }
}

/// Reads lines of which none is evidence itself. `None` unless all of them are JSON.
fn read_other_lines(text: &str) -> Option<Piece> {
    for (_, line) in filled_lines(text) {
        if let Some(form) = unhandled::find(Document::parse(line).ok()?.root(), Strings::Ignore) {
            return Some(Piece::unhandled(form));
        }
    }
    Some(Piece::not_evidence(
        "These are lines of JSON, but of no kind of evidence that Perito knows.",
        Content::OtherJson,
    ))
}

fn check_each_line(text: &str, receiver: &Receiver) -> Vec<Piece> {
    if filled_lines(text).nth(limits::ENVELOPES).is_some() {
        let reason = format!(
            "The file has more than the limit of {} lines of envelopes.",
            limits::ENVELOPES
        );
        return vec![Piece::of(
            Checklist::without_format().give_up(CheckCode::Limit, reason),
            Content::Evidence,
        )];
    }
    let mut pieces = Vec::new();
    for (number, line) in filled_lines(text) {
        let pending =
            read_value(line, None).unwrap_or_else(|error| Pending::done(unreadable(line, &error)));
        for piece in pending.finish(line.into(), receiver) {
            // Among lines of evidence, a line that is not evidence is reported and never skipped.
            pieces.push(Piece {
                line: Some(number),
                content: Content::Evidence,
                ..piece
            });
        }
    }
    pieces
}

/// Each line that is not blank, with its number.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
}

/// Says as exactly as it can why a text is not JSON.
fn unreadable(text: &str, error: &JsonError) -> Piece {
    let content = if unhandled::has_member_of_evidence(text) {
        Content::Evidence
    } else {
        Content::NotJson
    };
    if error.is_limit() {
        return Piece::of(
            Checklist::without_format().give_up(CheckCode::Limit, json_limit_reason(error)),
            content,
        );
    }
    let known_cause = wrong_file::likely_cause(text)
        .or_else(|| FileKind::of("", text.as_bytes()).mistaken_for_evidence());
    let message = match (known_cause, &error.problem) {
        (Some(cause), _) => cause.to_owned(),
        _ if wrong_file::is_json_in_base64(text.as_bytes()) => {
            wrong_file::IN_BASE64.to_owned()
        }
        (None, Problem::Truncated) => {
            "The file ends in the middle of its JSON. The download or copy was probably cut short; fetch it again.".to_owned()
        }
        (None, Problem::TrailingText) => format!(
            "The file is not one JSON value: {error}. If it is a ledger or several envelopes, it was probably \
             re-indented or given other line ends; get the original, which has one on each line."
        ),
        (None, Problem::Unexpected('\r' | '\n')) => {
            format!("The file is not JSON: {error}. A mail program or an editor may have wrapped a long line.")
        }
        (None, Problem::Unexpected('}' | ']')) => {
            format!("The file is not JSON: {error}. There may be a comma before that bracket, which JSON does not allow.")
        }
        (None, _) => format!("The file is not JSON: {error}."),
    };
    Piece::not_evidence(message, content)
}
