//! Hands each piece of evidence in a file to the checks of its format.

use perito_encoding::format::Format;
use perito_encoding::json::{Document, Json, JsonError, Problem};
use perito_encoding::text::{self, list_some, quote};
use perito_encoding::{limits, wrong_file};

use super::detect::{self, DetectedFormat};
use super::mistake::Mistake;
use super::unhandled::{self, Strings, Unhandled};
use super::{CheckOptions, Contents, bundle, envelope};
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist, json_limit_reason};
use crate::crypto::dsse::{Envelope, EnvelopeError};
use crate::formats::sigstore::{self, Bundle, BundleError};
use crate::formats::testigo::{self, Summary};
use crate::formats::{dunstan, proctor};

/// One piece of evidence in a file, after its format's checks.
pub struct Piece<W> {
    /// Its line, in a file of envelopes.
    pub line: Option<usize>,
    pub checked: Checked<W>,
    pub content: Content,
}

/// Whether a file bears any mark of evidence. Only one that bears none may be skipped in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Evidence, whether whole, damaged or in a form that Perito does not check.
    Evidence,
    /// Well-formed JSON with no evidence anywhere in it.
    OtherJson,
    /// Not JSON, and with no sign of having been evidence.
    NotJson,
}

impl<W> Piece<W> {
    pub fn of(checked: Checked<W>, content: Content) -> Self {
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

    pub fn is_evidence(&self) -> bool {
        self.content == Content::Evidence
    }

    fn unhandled(form: Unhandled) -> Self {
        Self::of(
            Checklist::without_format().give_up(CheckCode::Format, form.to_string()),
            Content::Evidence,
        )
    }

    pub fn not_evidence(message: impl Into<String>, content: Content) -> Self {
        Self::of(
            Checklist::without_format().fail(Check::fail(CheckCode::Format, message)),
            content,
        )
    }
}

/// What remains to be done once a text has been parsed. Evidence can be large, so its checks take over
/// the text's buffer or parse it by stricter rules, and start only when the parser has let go of it.
enum Pending<S> {
    Done(Vec<Piece<Contents<S>>>),
    Packet(Box<testigo::PacketHeader>, UnreadMembers),
    Envelope(Result<Envelope, EnvelopeError>, UnreadMembers),
    Bundles(Vec<Result<Bundle, BundleError>>, UnreadMembers),
    /// A Dunstan record, with its detached signature.
    Record(Option<String>),
    Ledger,
}

impl<S: Summary> Pending<S> {
    fn done(piece: Piece<Contents<S>>) -> Self {
        Self::Done(vec![piece])
    }

    fn finish(self, text: Vec<u8>, options: CheckOptions<'_>) -> Vec<Piece<Contents<S>>> {
        let checked = match self {
            Self::Done(pieces) => return pieces,
            Self::Packet(header, unread) => {
                let checked = testigo::check_packet(*header, text, options.profile, options.trust);
                unread.add_to(checked.boxed(Contents::Testigo))
            }
            Self::Envelope(envelope, unread) => {
                unread.add_to(envelope::check(envelope, text, options))
            }
            Self::Bundles(bundles, unread) => {
                drop(text);
                let check = |bundle| unread.add_to(bundle::check(bundle, None, options));
                let checked = bundles.into_iter().map(check);
                return checked
                    .map(|checked| Piece::of(checked, Content::Evidence))
                    .collect();
            }
            Self::Record(signature) => {
                dunstan::check_record(&text::from_utf8(&text), signature.as_deref())
                    .boxed(Contents::Dunstan)
            }
            Self::Ledger => testigo::check_ledger(text).boxed(Contents::Testigo),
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

    fn add_to<W>(&self, mut checked: Checked<W>) -> Checked<W> {
        if !self.0.is_empty() {
            checked.warn(
                CheckCode::UnreadMembers,
                format!("The file has unsigned top-level members that were not read, and that anyone could have added: {}.", self.0),
            );
        }
        checked
    }
}

/// Checks a file together with the bundle that came with it. Evidence always gets its own checks too.
/// Any other file is only something that the bundle signs.
pub fn check_with_bundle<S: Summary>(
    name: &str,
    bytes: Vec<u8>,
    signature: Option<&str>,
    text: String,
    options: CheckOptions<'_>,
) -> Vec<Piece<Contents<S>>> {
    let is_named_like_evidence = detect::is_named_like_evidence(name);
    let is_evidence = |pieces: &[Piece<Contents<S>>]| {
        is_named_like_evidence || pieces.iter().any(Piece::is_evidence)
    };
    if let Some(message_signature) = bundle::read_message_signature(&text) {
        let signed = bundle::check(Ok(message_signature), Some(&bytes), options);
        let (pieces, _) = check_file(name, bytes, signature, options);
        if !is_evidence(&pieces) {
            return vec![Piece::of(signed, Content::Evidence)];
        }
        return map_checked(pieces, |checked| checked.and_signed_by(&signed));
    }

    let artifact = bundle::as_artifact(name, &bytes);
    let (attestations, _) = check_file("", text.into(), None, options);
    let (pieces, _) = check_file(name, bytes, signature, options);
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
    let is_readable = |piece: &Piece<Contents<S>>| {
        piece.is_from_a_bundle() && piece.checked.unverified_work().is_some()
    };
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

fn map_checked<S: Summary>(
    pieces: Vec<Piece<Contents<S>>>,
    change: impl Fn(Checked<Contents<S>>) -> Checked<Contents<S>>,
) -> Vec<Piece<Contents<S>>> {
    let change = |piece: Piece<Contents<S>>| Piece {
        line: piece.line,
        checked: change(piece.checked),
        content: Content::Evidence,
    };
    pieces.into_iter().map(change).collect()
}

/// Checks a file, and the detached signature that came with it. There is always at least one piece.
/// If none is evidence, the file's text is given back, in UTF-8.
pub fn check_file<S: Summary>(
    name: &str,
    bytes: Vec<u8>,
    signature: Option<&str>,
    options: CheckOptions<'_>,
) -> (Vec<Piece<Contents<S>>>, Vec<u8>) {
    const DER_SEQUENCE: u8 = 0x30;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return (vec![Piece::too_large()], Vec::new());
    }
    // The bytes of a key or a certificate in DER do not survive being read as text.
    if bytes.first() == Some(&DER_SEQUENCE)
        && let Some(mistake) = Mistake::of(&bytes)
    {
        return (
            vec![Piece::not_evidence(mistake.message(), Content::NotJson)],
            Vec::new(),
        );
    }
    let (pending, text) = text::read_then_keep(bytes, |text| {
        read_value(text, signature).unwrap_or_else(|error| read_lines(text, &error, options))
    });
    let mut pieces = match pending {
        Pending::Done(pieces) if !pieces.iter().any(Piece::is_evidence) => return (pieces, text),
        pending => pending.finish(text, options),
    };
    // A `.jsonl` file of envelopes gives line numbers, even when it has only one line.
    if let [only] = pieces.as_mut_slice()
        && name.ends_with(".jsonl")
        && only
            .checked
            .format
            .is_some_and(|format| format != Format::TestigoLedger)
    {
        only.line.get_or_insert(1);
    }
    (pieces, Vec::new())
}

fn read_value<S: Summary>(text: &str, signature: Option<&str>) -> Result<Pending<S>, JsonError> {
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
                let message = match Mistake::of(text.as_bytes()) {
                    Some(mistake) => mistake.message(),
                    None => "This is JSON, but of no kind of evidence that Perito knows.",
                };
                Piece::not_evidence(message, Content::OtherJson)
            }
        }),
    })
}

fn read_as<S: Summary>(
    format: DetectedFormat,
    root: Json<'_>,
    signature: Option<&str>,
) -> Pending<S> {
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
        DetectedFormat::Receipt => proctor::check(root).boxed(Contents::Proctor),
        DetectedFormat::Record => return Pending::Record(signature.map(str::to_owned)),
        DetectedFormat::HostedRecord => {
            let mut checked = dunstan::check_hosted_response(root).boxed(Contents::Dunstan);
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
fn read_lines<S: Summary>(text: &str, error: &JsonError, options: CheckOptions<'_>) -> Pending<S> {
    if error.is_limit() || wrong_file::likely_cause(text).is_some() {
        return Pending::done(unreadable(text, error));
    }
    match DetectedFormat::of_lines(text) {
        Some(DetectedFormat::LedgerEvent) => Pending::Ledger,
        Some(_) => Pending::Done(check_each_line(text, options)),
        None => Pending::done(read_other_lines(text).unwrap_or_else(|| unreadable(text, error))),
    }
}

/// Reads lines of which none is evidence itself. `None` unless all of them are JSON.
fn read_other_lines<S: Summary>(text: &str) -> Option<Piece<Contents<S>>> {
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

fn check_each_line<S: Summary>(text: &str, options: CheckOptions<'_>) -> Vec<Piece<Contents<S>>> {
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
        for piece in pending.finish(line.into(), options) {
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
fn unreadable<S: Summary>(text: &str, error: &JsonError) -> Piece<Contents<S>> {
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
    let mut known_cause = wrong_file::likely_cause(text);
    // Damaged evidence may quote a key.
    if known_cause.is_none() && !text.trim_start().starts_with('{') {
        known_cause = Mistake::of(text.as_bytes()).map(Mistake::message);
    }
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
