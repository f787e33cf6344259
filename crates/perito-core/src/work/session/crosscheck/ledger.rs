//! Compares a chain of events with another copy of the same ledger. Where the other copy has an event
//! in full that this chain withholds, the full event replaces the withheld one.

use perito_encoding::js_regex::pattern;
use perito_encoding::json::{Document, Json};
use perito_encoding::text::{plural, quote};
use perito_evidence::compared_file::Comparison;
use perito_evidence::formats::testigo::event::Origin;
use perito_evidence::formats::testigo::fields::is_removed;
use perito_evidence::formats::testigo::head::Head;
use perito_evidence::formats::testigo::link::Link;

use crate::report::story::Assurance;
use crate::work::session::chain::{Chain, Event};

/// An event number that both chains have, with each chain's position and version of it.
struct SharedEvent<'a> {
    position: usize,
    ours: &'a Event,
    other_position: usize,
    theirs: &'a Event,
}

fn shared_events<'a>(own: &'a Chain, other: &'a Chain) -> impl Iterator<Item = SharedEvent<'a>> {
    own.events
        .iter()
        .enumerate()
        .filter_map(|(position, ours)| {
            let other_position = other.position(own.seq(position))?;
            Some(SharedEvent {
                position,
                ours,
                other_position,
                theirs: other.events.get(other_position)?,
            })
        })
}

/// `head` is the last event of the ledger at the time of the export, according to the packet.
pub(crate) fn compare(own: &mut Chain, head: Option<Head>, other: &Chain) -> Comparison {
    if !shared_events(own, other).any(|event| shows_common_history(&event)) {
        return Comparison::Unrelated;
    }
    for event in shared_events(own, other) {
        if let Some(problem) = disagreement(own, other, &event) {
            return Comparison::Contradicts(format!(
                "Event {} {problem}.",
                own.cite(event.position)
            ));
        }
    }
    if let Some(Head { seq, hash }) = head
        && seq >= own.seq(own.events.len())
        && let Some(links) = other
            .position(seq)
            .and_then(|position| other.events.get(position)?.links)
        && links.hash != hash
    {
        return Comparison::Contradicts(format!(
            "Event #{seq} is not the head that the packet was signed with: the ledger was forked or rewritten."
        ));
    }
    // The hash of a withheld event cannot be recomputed, so it could have been copied from anywhere.
    // Agreement counts only if the other chain has at least one of the shared events in full.
    if !shared_events(own, other).any(|event| event.theirs.is_proven()) {
        return Comparison::Unrelated;
    }
    let shared = shared_events(own, other).count();
    let (redacted, stubs) = disclose(own, other);
    Comparison::Agrees(format!(
        "The two agree on all {} that they share. It discloses {} and {}.",
        plural(shared, "event"),
        plural(redacted, "redacted event"),
        plural(stubs, "stub")
    ))
}

/// Whether the two versions of an event have the same hash, or follow the same event. The first event
/// of every ledger follows "genesis", so having that in common does not count.
fn shows_common_history(event: &SharedEvent<'_>) -> bool {
    let (Some(ours), Some(theirs)) = (event.ours.links, event.theirs.links) else {
        return false;
    };
    ours.hash == theirs.hash || (ours.previous == theirs.previous && ours.previous != Link::Genesis)
}

fn disagreement(own: &Chain, other: &Chain, event: &SharedEvent<'_>) -> Option<String> {
    if event.ours.links != event.theirs.links {
        return Some("differs between the two: the ledger was forked or rewritten".into());
    }
    match (event.ours.is_proven(), event.theirs.is_proven()) {
        (false, true) => redaction_mismatch(own, event.position, other, event.other_position),
        (true, false) => {
            let problem = redaction_mismatch(other, event.other_position, own, event.position)?;
            Some(format!("in that file {problem}"))
        }
        _ => None,
    }
}

/// Replaces withheld events with their originals, and counts the redacted ones and the stubs.
fn disclose(own: &mut Chain, other: &Chain) -> (usize, usize) {
    let withheld: Vec<(usize, usize)> = shared_events(own, other)
        .filter(|event| !event.ours.is_proven() && event.theirs.is_proven())
        .map(|event| (event.position, event.other_position))
        .collect();
    let mut stubs = 0;
    for &(position, other_position) in &withheld {
        let line = other.line(other_position).into_owned();
        let original = Event::from_line(&line, 0..0, own.seq(position), Origin::Ledger);
        if let Some(event) = own.events.get_mut(position) {
            stubs += usize::from(event.assurance == Assurance::Stub);
            own.disclosed.insert(position, (line, event.assurance));
            *event = Event {
                assurance: Assurance::Disclosed,
                ..original
            };
        }
    }
    (withheld.len() - stubs, stubs)
}

/// Says how a stub or a redacted line misstates its original, if it does.
fn redaction_mismatch(
    withholding: &Chain,
    position: usize,
    full: &Chain,
    full_position: usize,
) -> Option<String> {
    if withholding.events.get(position)?.assurance == Assurance::Stub {
        let stated = withholding.read(position, |stub| stub.kind.as_str().map(String::from))?;
        let kind = full.read(full_position, |line| line.kind.text().into_owned());
        if stated == kind {
            return None;
        }
        return Some(format!(
            "is a stub of kind {}, but the original is {}",
            quote(&stated),
            quote(&kind)
        ));
    }
    let redacted = withholding.line(position);
    let original = full.line(full_position);
    if differs_only_at_marks(&redacted, &original) || differs_only_in_payload(&redacted, &original)
    {
        return None;
    }
    Some("is marked as redacted, but was rewritten to say something else".into())
}

/// Whether putting some text in the place of each `[REDACTED:…]` mark gives the original.
fn differs_only_at_marks(redacted: &str, original: &str) -> bool {
    let pieces: Vec<&str> = pattern!(r"\[REDACTED:[a-z0-9-]+\]")
        .split(redacted)
        .collect();
    let [first, middle @ .., last] = pieces.as_slice() else {
        return redacted == original;
    };
    let Some(mut rest) = original.strip_prefix(first) else {
        return false;
    };
    for piece in middle {
        match skip_one_character(rest).and_then(|text| text.split_once(piece)) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    skip_one_character(rest).is_some_and(|text| text.ends_with(last))
}

/// A `[REDACTED:…]` mark replaces at least one character, so that much is always skipped for it.
fn skip_one_character(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    characters.next()?;
    Some(characters.as_str())
}

/// Whether the redacted line is the original with its payload removed. The producer serialises such a
/// line again, which may reorder its members, so they are compared one by one and not as text.
fn differs_only_in_payload(redacted: &str, original: &str) -> bool {
    let (Ok(redacted), Ok(original)) = (Document::parse(redacted), Document::parse(original))
    else {
        return false;
    };
    let ours = members_but_payload(redacted.root());
    let theirs = members_but_payload(original.root());
    is_removed(redacted.root().get("payload"))
        && ours.len() == theirs.len()
        && ours
            .iter()
            .zip(&theirs)
            .all(|((name, value), (other_name, other_value))| {
                name == other_name && differs_only_at_marks(value, other_value)
            })
}

fn members_but_payload(line: Json<'_>) -> Vec<(String, String)> {
    let mut members: Vec<(String, String)> = line
        .members()
        .filter(|(name, _)| !name.is("payload"))
        .map(|(name, value)| (name.stringify(), value.stringify()))
        .collect();
    members.sort();
    members
}
