//! Finds evidence in forms that Perito does not check. Such a file is `unchecked`. It is never
//! skipped, since a sender could otherwise hide bad work in a folder by wrapping it.

use perito_encoding::json::{Document, Json};
use perito_encoding::{base64, text, wrong_file};

use super::detect::DetectedFormat;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unhandled {
    #[error("This is a Dunstan survey, which Perito does not check. Give its records one by one.")]
    Survey,
    #[error("This is a bare in-toto statement. Give the packet or envelope that it came in.")]
    BareStatement,
    #[error(
        "This is an in-toto link or layout in the format from before DSSE, which Perito does not check."
    )]
    OldInTotoMetadata,
    #[error(
        "This is evidence gathered into a JSON array. Get the original, which has one piece on each line or in each file."
    )]
    InArray,
    #[error("This is other JSON with a {} inside it. Get the evidence as a file of its own.", .0.title())]
    Nested(DetectedFormat),
    #[error(
        "This is other JSON with an in-toto statement inside it. Get the packet or envelope that it came in."
    )]
    NestedStatement,
    #[error(
        "This is JSON with evidence inside one of its strings. Get the evidence as a file of its own."
    )]
    InString,
}

/// Whether evidence is looked for inside strings too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strings {
    Search,
    /// For logs, whose strings may quote any file.
    Ignore,
}

/// Searches a value that is itself of no known format.
pub fn find(value: Json<'_>, strings: Strings) -> Option<Unhandled> {
    if is_statement(value) {
        return Some(Unhandled::BareStatement);
    }
    let [signed, signatures] = value.pick(["signed", "signatures"]);
    if signatures.exists() && matches!(&*signed.get("_type").text(), "link" | "layout") {
        return Some(Unhandled::OldInTotoMetadata);
    }
    if value.items().any(|item| DetectedFormat::of(item).is_some()) {
        return Some(Unhandled::InArray);
    }
    if strings == Strings::Search && value.as_str().is_some_and(|text| holds_evidence(&text)) {
        return Some(Unhandled::InString);
    }
    let mut children = value
        .items()
        .chain(value.members().map(|(_, member)| member));
    children.find_map(|child| match DetectedFormat::of(child) {
        Some(format) => Some(Unhandled::Nested(format)),
        None if is_statement(child) => Some(Unhandled::NestedStatement),
        None => find(child, strings),
    })
}

/// Two of a statement's marks are enough, so that damage to one does not hide it.
fn is_statement(value: Json<'_>) -> bool {
    let [statement_type, subject, predicate_type] =
        value.pick(["_type", "subject", "predicateType"]);
    statement_type
        .text()
        .starts_with("https://in-toto.io/Statement/")
        || (subject.is_array() && predicate_type.exists())
}

/// Whether a string is a whole file of evidence, as JSON or in base64. A single ledger line does not
/// count, because Perito's own reports quote those.
fn holds_evidence(string: &str) -> bool {
    let is_evidence = |json: &str| {
        if !json.trim_start().starts_with('{') {
            return false;
        }
        match Document::parse(json) {
            Ok(document) => DetectedFormat::of(document.root())
                .is_some_and(|format| format != DetectedFormat::LedgerEvent),
            Err(_) => DetectedFormat::of_lines(json).is_some(),
        }
    };
    if wrong_file::is_json_in_base64(string.as_bytes()) {
        return base64::decode(string).is_some_and(|bytes| is_evidence(&text::decode(&bytes)));
    }
    is_evidence(string)
}

/// Whether text that is not JSON may be damaged evidence: it has a member name that only evidence has.
pub(super) fn has_member_of_evidence(text: &str) -> bool {
    const MEMBERS: [&str; 7] = [
        "\"verificationMaterial\"",
        "\"testigo-proofpack",
        "\"payloadType\"",
        "\"prevHash\"",
        "\"transcriptHash\"",
        "\"predicateType\"",
        "\"proctor\"",
    ];
    text.trim_start().starts_with('{') && MEMBERS.iter().any(|member| text.contains(member))
}
