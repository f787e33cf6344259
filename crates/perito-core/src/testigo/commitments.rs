//! Files that a chain commits to by digest: external evidence and instruction files.

use std::collections::HashSet;

use super::gist::EventKind;
use super::recording::Recording;
use crate::companion::{Companion, PrefixDigests, Relation};
use crate::digest::Digest;
use crate::story::Standing;
use crate::text::quote;

pub(super) struct Commitment {
    pub name: String,
    pub is_instructions: bool,
    digest: Option<Digest>,
    /// For a transcript, which keeps growing: how long it was.
    prefix_length: Option<u64>,
    /// Where it is committed to, in words.
    place: String,
}

/// Every commitment, once each.
pub(super) fn of(recording: &Recording) -> Vec<Commitment> {
    let chain = &recording.chain;
    let place = |position: usize| {
        let is_redacted =
            chain.events.get(position).is_some_and(|event| event.standing == Standing::Redacted);
        format!("{}event {}", if is_redacted { "the redacted " } else { "" }, chain.cite(position))
    };
    let instructions =
        |name, digest, place| Commitment { name, is_instructions: true, digest, prefix_length: None, place };
    let mut commitments = Vec::new();
    for position in chain.readable(EventKind::ExternalEvidence) {
        commitments.push(
            chain.read_payload(position, |payload| Commitment {
                name: payload.get("uri").text().into(),
                is_instructions: false,
                digest: Digest::parse_typed(&payload.get("sha256").text()),
                prefix_length: payload
                    .get("bytes")
                    .as_count()
                    .filter(|_| payload.get("source").is("claude-code-transcript")),
                place: place(position),
            }),
        );
    }
    for position in chain.readable(EventKind::Prompt) {
        chain.read_payload(position, |prompt| {
            commitments.extend(prompt.get("context").items().map(|file| {
                instructions(
                    file.get("uri").text().into(),
                    Digest::parse_typed(&file.get("sha256").text()),
                    place(position),
                )
            }));
        });
    }
    let artifacts = recording.header.iter().flat_map(|header| &header.context.artifacts);
    commitments
        .extend(artifacts.map(|(name, digest)| instructions(name.clone(), *digest, "the predicate".into())));
    let mut seen = HashSet::new();
    commitments.retain(|commitment| seen.insert((commitment.name.clone(), commitment.digest)));
    commitments
}

pub(super) fn compare(recording: &Recording, file: &Companion, prefixes: PrefixDigests<'_>) -> Relation {
    let commitments = of(recording);
    let describe = |commitment: &Commitment| {
        format!("{}, which {} commits to", quote(&commitment.name), commitment.place)
    };
    if let Some(whole) = commitments.iter().find(|commitment| commitment.digest == Some(file.sha256)) {
        return Relation::Agrees(format!("All of it is {}.", describe(whole)));
    }

    // Every file begins with the same zero bytes, so those prove nothing.
    let growing = || {
        commitments
            .iter()
            .filter_map(|it| Some((it.prefix_length.filter(|length| (1..file.size).contains(length))?, it)))
    };
    let lengths: Vec<_> = growing().map(|(length, _)| length).collect();
    let digests = if lengths.is_empty() { Default::default() } else { prefixes(lengths) };
    let matches = |length, commitment: &Commitment| {
        commitment.digest.is_some() && digests.get(&length) == commitment.digest.as_ref()
    };
    if let Some((length, longest)) =
        growing().filter(|(length, it)| matches(*length, it)).max_by_key(|(length, _)| *length)
    {
        // A longer commitment to the same transcript that the file reaches, and misses, shows a later edit.
        let reached = |it: &&Commitment| {
            it.name == longest.name && it.prefix_length.is_some_and(|own| own > length && own <= file.size)
        };
        return match commitments.iter().find(reached) {
            Some(later) => Relation::Contradicts(format!(
                "Its first {length} bytes match, but after them it is not {}.",
                describe(later)
            )),
            None => Relation::Agrees(format!(
                "Its first {length} of {} bytes are {}. The rest is not covered.",
                file.size,
                describe(longest)
            )),
        };
    }
    let resaved = commitments.iter().find_map(|it| Some((it, file.differs_only_as_saved(it.digest?)?)));
    resaved.map_or(Relation::Unrelated, |(it, cause)| {
        Relation::Contradicts(format!("It would be {}, but {cause}.", describe(it)))
    })
}
