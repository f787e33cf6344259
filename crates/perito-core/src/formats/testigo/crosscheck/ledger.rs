//! Compares a chain with another of the same ledger, and takes from it the originals of withheld events.

use crate::crosscheck::file::Comparison;
use crate::crosscheck::head::Head;
use crate::encoding::js_regex::pattern;
use crate::encoding::json::{Document, Json};
use crate::encoding::text::{plural, quote};
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event::{Event, Link, Origin};
use crate::formats::testigo::payload;
use crate::report::story::Assurance;

/// `head` is where the packet says that its ledger stood when it was exported.
pub(crate) fn compare(own: &mut Chain, head: Option<Head>, other: &Chain) -> Comparison {
    let shared: Vec<_> = (0..own.events.len())
        .filter_map(|position| Some((position, other.position(own.seq(position))?)))
        .collect();
    let pairs = || {
        shared.iter().filter_map(|&(at, other_at)| {
            Some((
                at,
                own.events.get(at)?,
                other_at,
                other.events.get(other_at)?,
            ))
        })
    };
    // A withheld event can claim any hash, so agreement counts only where the other side recomputes it.
    let proven = pairs()
        .filter(|(_, ours, _, theirs)| ours.links == theirs.links && theirs.is_proven())
        .count();
    let same_ledger = pairs().any(|(_, ours, _, theirs)| {
        ours.links.zip(theirs.links).is_some_and(|(ours, theirs)| {
            ours.hash == theirs.hash
                || (ours.previous == theirs.previous && ours.previous != Link::Genesis)
        })
    });
    if !same_ledger {
        return Comparison::Unrelated;
    }
    let disagreement = pairs().find_map(|(at, ours, other_at, theirs)| {
        let problem = match (ours.is_proven(), theirs.is_proven()) {
            _ if ours.links != theirs.links => {
                Some("differs between the two: the ledger was forked or rewritten".into())
            }
            (false, true) => redaction_mismatch(own, at, other, other_at),
            (true, false) => redaction_mismatch(other, other_at, own, at)
                .map(|problem| format!("in that file {problem}")),
            _ => None,
        };
        Some(format!("Event {} {}.", own.cite(at), problem?))
    });
    let later_fork = || {
        let Head { seq, hash } = head.filter(|head| head.seq >= own.seq(own.events.len()))?;
        let theirs = other.events.get(other.position(seq)?)?.links?;
        (theirs.hash != hash).then(|| {
            format!("Event #{seq} is not the head that the packet was signed with: the ledger was forked or rewritten.")
        })
    };
    if let Some(disagreement) = disagreement.or_else(later_fork) {
        return Comparison::Contradicts(disagreement);
    }
    if proven == 0 {
        return Comparison::Unrelated;
    }

    let to_disclose: Vec<_> = pairs()
        .filter(|(_, ours, _, theirs)| !ours.is_proven() && theirs.is_proven())
        .map(|(at, ours, other_at, _)| (at, ours.assurance, other_at))
        .collect();
    let stubs = to_disclose
        .iter()
        .filter(|(_, assurance, _)| *assurance == Assurance::Stub)
        .count();
    let redacted = to_disclose.len() - stubs;
    for (at, withheld_as, other_at) in to_disclose {
        let line = other.line(other_at).into_owned();
        let original = Event {
            assurance: Assurance::Disclosed,
            ..Event::from_line(&line, 0..0, own.seq(at), Origin::Ledger)
        };
        own.events
            .get_mut(at)
            .into_iter()
            .zip([original])
            .for_each(|(event, original)| *event = original);
        own.disclosed.insert(at, (line, withheld_as));
    }
    Comparison::Agrees(format!(
        "The two agree on all {} that they share. It discloses {} and {}.",
        plural(shared.len(), "event"),
        plural(redacted, "redacted event"),
        plural(stubs, "stub")
    ))
}

/// How a withheld event misstates its original, if it does.
fn redaction_mismatch(
    withholding: &Chain,
    at: usize,
    full: &Chain,
    full_at: usize,
) -> Option<String> {
    if withholding.events.get(at)?.assurance == Assurance::Stub {
        let stated = withholding.read(at, |stub| stub.kind.as_str().map(String::from))?;
        let kind = full.read(full_at, |line| line.kind.text().into_owned());
        return (stated != kind).then(|| {
            format!(
                "is a stub of kind {}, but the original is {}",
                quote(&stated),
                quote(&kind)
            )
        });
    }
    let (redacted, original) = (withholding.line(at), full.line(full_at));
    let is_honest = differs_only_at_marks(&redacted, &original)
        || differs_only_in_payload(&redacted, &original);
    (!is_honest).then(|| "is marked as redacted, but was rewritten to say something else".into())
}

/// Whether putting some text in the place of each `[REDACTED:…]` gives the original.
fn differs_only_at_marks(redacted: &str, original: &str) -> bool {
    let mut kept = pattern!(r"\[REDACTED:[a-z0-9-]+\]").split(redacted);
    let Some(mut rest) = kept.next().and_then(|start| original.strip_prefix(start)) else {
        return false;
    };
    let mut kept = kept.peekable();
    while let Some(piece) = kept.next() {
        // A mark stands for at least one character.
        let mut characters = rest.chars();
        let after_mark = characters.next().map(|_| characters.as_str());
        let next = match kept.peek() {
            Some(_) => after_mark
                .and_then(|text| text.split_once(piece))
                .map(|(_, after)| after),
            None => after_mark.filter(|text| text.ends_with(piece)).map(|_| ""),
        };
        let Some(next) = next else { return false };
        rest = next;
    }
    rest.is_empty()
}

/// Manual redaction writes the line again, so its other members are compared as values.
fn differs_only_in_payload(redacted: &str, original: &str) -> bool {
    let (Ok(redacted), Ok(original)) = (Document::parse(redacted), Document::parse(original))
    else {
        return false;
    };
    let others = |line: Json<'_>| {
        let members = line.members().filter(|(name, _)| !name.is("payload"));
        let mut members: Vec<_> = members
            .map(|(name, value)| (name.stringify(), value.stringify()))
            .collect();
        members.sort();
        members
    };
    let (ours, theirs) = (others(redacted.root()), others(original.root()));
    payload::is_removed(redacted.root().get("payload"))
        && ours.len() == theirs.len()
        && ours
            .iter()
            .zip(&theirs)
            .all(|(ours, theirs)| ours.0 == theirs.0 && differs_only_at_marks(&ours.1, &theirs.1))
}
