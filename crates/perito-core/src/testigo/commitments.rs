//! Files that a chain commits to by digest: external evidence and instruction files.

use std::collections::{HashMap, HashSet};
use std::fmt;

use super::chain::Chain;
use super::gist::EventKind;
use super::statement::Header;
use crate::companion::{Companion, PrefixDigests, Relation, SAVED_AGAIN};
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

impl fmt::Display for Commitment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which {} commits to", quote(&self.name), self.place)
    }
}

/// Indexed, since each of a folder's files is looked up.
pub(super) struct Commitments {
    pub all: Vec<Commitment>,
    by_digest: HashMap<Digest, usize>,
    /// The lengths and indexes of those to transcripts, the shortest first.
    growing: Vec<(u64, usize)>,
}

/// Every commitment, once each.
fn gather(chain: &Chain, header: Option<&Header>) -> Vec<Commitment> {
    let place = |position: usize| {
        let is_redacted = chain
            .events
            .get(position)
            .is_some_and(|event| event.standing == Standing::Redacted);
        format!(
            "{}event {}",
            if is_redacted { "the redacted " } else { "" },
            chain.cite(position)
        )
    };
    let instructions = |name, digest, place| Commitment {
        name,
        is_instructions: true,
        digest,
        prefix_length: None,
        place,
    };
    let mut commitments = Vec::new();
    for position in chain.readable(EventKind::ExternalEvidence) {
        commitments.push(chain.read_payload(position, |payload| {
            Commitment {
                name: payload.get("uri").text().into(),
                is_instructions: false,
                digest: Digest::parse_typed(&payload.get("sha256").text()),
                prefix_length: payload
                    .get("bytes")
                    .as_count()
                    .filter(|_| payload.get("source").is("claude-code-transcript")),
                place: place(position),
            }
        }));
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
    let artifacts = header.iter().flat_map(|header| &header.context.artifacts);
    commitments.extend(
        artifacts.map(|(name, digest)| instructions(name.clone(), *digest, "the predicate".into())),
    );
    let mut seen = HashSet::new();
    commitments.retain(|commitment| seen.insert((commitment.name.clone(), commitment.digest)));
    commitments
}

impl Commitments {
    pub fn of(chain: &Chain, header: Option<&Header>) -> Self {
        let all = gather(chain, header);
        let by_digest = all
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, it)| Some((it.digest?, index)))
            .collect();
        let mut growing: Vec<_> = all
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((it.prefix_length?, index)))
            .collect();
        // Every file begins with the same zero bytes, so those prove nothing.
        growing.retain(|(length, _)| *length > 0);
        growing.sort_unstable();
        Self {
            all,
            by_digest,
            growing,
        }
    }

    pub fn compare(&self, file: &Companion, prefixes: PrefixDigests<'_>) -> Relation {
        let with_digest = |digest: &Digest| self.all.get(*self.by_digest.get(digest)?);
        if let Some(whole) = with_digest(&file.sha256) {
            return Relation::Agrees(format!("All of it is {whole}."));
        }
        let resaved = || {
            let original = file.earlier_digests.iter().find_map(with_digest)?;
            Some(Relation::Contradicts(format!(
                "It would be {original}, but {SAVED_AGAIN}."
            )))
        };
        self.compare_beginning(file, prefixes)
            .or_else(resaved)
            .unwrap_or(Relation::Unrelated)
    }

    fn compare_beginning(&self, file: &Companion, prefixes: PrefixDigests<'_>) -> Option<Relation> {
        let reached = self
            .growing
            .iter()
            .take_while(|(length, _)| *length <= file.size);
        let reached: Vec<_> = reached
            .filter_map(|(length, index)| Some((*length, self.all.get(*index)?)))
            .collect();
        if reached.is_empty() {
            return None;
        }
        let digests = prefixes(reached.iter().map(|(length, _)| *length).collect());
        let (length, longest) = reached.iter().rfind(|(length, it)| {
            it.digest.is_some() && digests.get(length) == it.digest.as_ref()
        })?;
        // A longer commitment to the same transcript that the file reaches, and misses, shows a later edit.
        Some(
            match reached
                .iter()
                .find(|(own, it)| own > length && it.name == longest.name)
            {
                Some((_, later)) => Relation::Contradicts(format!(
                    "Its first {length} bytes match, but after them it is not {later}."
                )),
                None => Relation::Agrees(format!(
                    "Its first {length} of {} bytes are {longest}. The rest is not covered.",
                    file.size
                )),
            },
        )
    }
}
