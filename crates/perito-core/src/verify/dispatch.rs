//! Sends evidence to the verifier, and a transcript to its agent's reader.

use std::cell::RefCell;
use std::rc::Rc;

use perito_encoding::json::Document;
use perito_encoding::{limits, text};
use perito_evidence::checklist::Checked;
use perito_evidence::dispatch::detect::DetectedFormat;
use perito_evidence::dispatch::{self, Content, Contents};
use perito_session::agents;
use perito_session::transcript::{SideFiles, Source, Text, TranscriptHeader, without_results};

use super::options::{Input, Purpose, Receiver};
use crate::report::{CheckCode, Format};
use crate::work::any::AnyWork;
use crate::work::session::chain::Chain;
use crate::work::session::early_facts::EarlyFacts;
use crate::work::session::event_summary::EventSummary;
use crate::work::session::{Session, UNSIGNED};

/// One piece of evidence in a file, or a transcript.
pub(super) type Piece = dispatch::Piece<AnyWork>;

const REINDENTED: &str = "This seems to be a transcript that was re-indented, gathered into an array, cut short \
    or given other line ends. A transcript has one JSON object on each line: get the original, or restore it with `jq -c`.";

/// There is always at least one piece.
pub(super) fn check_file(
    input: Input,
    receiver: &Receiver,
    side_files: &dyn SideFiles,
) -> Vec<Piece> {
    let Input {
        name,
        bytes,
        signature,
        bundle,
        ..
    } = input;
    let (signature, options) = (signature.as_deref(), receiver.check_options());
    let is_review = receiver.purpose == Purpose::Review;
    if let Some(bundle) = bundle
        && !is_review
    {
        let pieces = dispatch::check_with_bundle(&name, bytes, signature, bundle, options);
        return pieces.into_iter().map(with_work).collect();
    }
    if is_review
        && bytes.len() as u64 <= limits::FILE_BYTES
        && let Some(piece) = read_transcript(&name, &text::decode(&bytes), receiver, side_files)
    {
        return vec![piece];
    }
    // Where evidence is verified, a file is a transcript only if it bears no mark of evidence. A
    // transcript is skipped in a folder, so its lines could otherwise be used to hide bad evidence.
    let (pieces, other_text) = dispatch::check_file(&name, bytes, signature, options);
    let other_text = text::from_utf8(&other_text);
    if !other_text.is_empty()
        && let Some(piece) = read_transcript(&name, &other_text, receiver, side_files)
    {
        return vec![piece];
    }
    if let Some(reason) = without_results::describe(&other_text) {
        // A review fails on it even in a folder, since work would otherwise go unseen.
        let content = if is_review {
            Content::Evidence
        } else {
            Content::OtherJson
        };
        return vec![Piece::not_evidence(reason, content)];
    }
    if receiver.purpose != Purpose::Verify && TranscriptHeader::is_reindented(&other_text) {
        return vec![Piece::not_evidence(REINDENTED, Content::NotJson)];
    }
    let pieces = pieces.into_iter().map(with_work);
    if is_review {
        pieces.map(for_review).collect()
    } else {
        pieces.collect()
    }
}

fn with_work(piece: dispatch::Piece<Contents<EventSummary>>) -> Piece {
    Piece {
        line: piece.line,
        checked: piece.checked.map(AnyWork::from),
        content: piece.content,
    }
}

/// `None` if the text is not a transcript.
fn read_transcript(
    name: &str,
    text: &str,
    receiver: &Receiver,
    side_files: &dyn SideFiles,
) -> Option<Piece> {
    let source = Source {
        header: &transcript_header(text)?,
        name,
        text: Text(&RefCell::new(text.as_bytes())),
        side_files,
    };
    Some(read_source(&source, receiver, true))
}

pub(super) fn read_source(source: &Source<'_>, receiver: &Receiver, wants_story: bool) -> Piece {
    let header = source.header;
    let format = header.agent.format();
    let unchecked = |code: CheckCode, reason: &str, work: Option<AnyWork>| {
        Piece::of(
            Checked::unchecked(format, code, reason, work),
            Content::OtherJson,
        )
    };
    if receiver.purpose == Purpose::Verify {
        let reason = format!(
            "This is {}, not evidence. {UNSIGNED} To see what it shows, run `perito review`.",
            format.with_article()
        );
        return unchecked(CheckCode::Format, &reason, None);
    }
    let early = Rc::new(EarlyFacts::new(wants_story));
    let Some(transcript) = source.read(Some(early.clone())) else {
        let reason = format!(
            "The session has more than the limit of {} events, or of {} MiB of them.",
            limits::EVENTS,
            limits::FILE_BYTES >> 20
        );
        return unchecked(CheckCode::Limit, &reason, None);
    };
    let (damaged_lines, has_torn_tail) = (
        transcript.damage.describe(),
        transcript.damage.has_torn_tail,
    );
    let mut chain = Chain::of_transcript(transcript).with_known_secrets(&receiver.known_secrets);
    chain.early_facts = early.take_all();
    let session = Session::new(None, chain);
    let mut piece = unchecked(
        CheckCode::Signature,
        UNSIGNED,
        Some(AnyWork::Transcript(Box::new(session))),
    );
    if let Some(message) = damaged_lines {
        piece.checked.warn(CheckCode::DamagedLines, message);
    }
    if has_torn_tail {
        piece.checked.warn(
            CheckCode::TornTail,
            "The last line is unfinished, as when the agent is still writing. It was left out.",
        );
    }
    piece
}

/// A review names no signer, so it must not seem to pass evidence that has one.
fn for_review(piece: Piece) -> Piece {
    match piece.checked.format {
        Some(Format::TestigoLedger) => piece,
        Some(format) => {
            let reason = format!(
                "This is {}, and a review takes only transcripts and ledgers. Check it with `perito verify`.",
                format.with_article()
            );
            Piece {
                checked: Checked::unchecked(format, CheckCode::Format, &reason, None),
                ..piece
            }
        }
        None if piece.content == Content::OtherJson => Piece::not_evidence(
            format!(
                "This is JSON, but neither a transcript of {} nor a Testigo ledger.",
                agents::titles()
            ),
            Content::OtherJson,
        ),
        None => piece,
    }
}

/// The header of a transcript. `None` if a line of evidence comes before any line of a transcript.
pub(super) fn transcript_header(text: &str) -> Option<TranscriptHeader> {
    for line in text.lines().take(limits::TRANSCRIPT_HEADER_LINES) {
        let Ok(document) = Document::parse(line) else {
            continue;
        };
        if DetectedFormat::of(document.root()).is_some() {
            return None;
        }
        if let Some(header) = TranscriptHeader::of_line(document.root()) {
            return Some(header);
        }
    }
    TranscriptHeader::of_document(text)
}
