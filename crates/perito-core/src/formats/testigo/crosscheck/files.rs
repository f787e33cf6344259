//! Files that a chain commits to by digest: external evidence and instruction files.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::crosscheck::file::{ComparedFile, Comparison, PrefixDigests, SAVED_AGAIN};
use crate::crypto::digest::Digest;
use crate::encoding::text::quote;
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::statement::StatementHeader;
use crate::report::story::Assurance;

pub(crate) struct ReferencedFile {
    pub name: String,
    pub is_instructions: bool,
    digest: Option<Digest>,
    /// For a transcript, which keeps growing: how long it was.
    prefix_length: Option<u64>,
    /// Where it is committed to, in words.
    place: String,
}

impl fmt::Display for ReferencedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which {} commits to", quote(&self.name), self.place)
    }
}

/// Indexed, since each of a folder's files is looked up.
pub(crate) struct ReferencedFiles {
    pub all: Vec<ReferencedFile>,
    by_digest: HashMap<Digest, usize>,
    /// The lengths and indexes of those to transcripts, the shortest first.
    growing: Vec<(u64, usize)>,
}

/// Every commitment, once each.
fn gather(chain: &Chain, header: Option<&StatementHeader>) -> Vec<ReferencedFile> {
    let place = |position: usize| {
        let is_redacted = chain
            .events
            .get(position)
            .is_some_and(|event| event.assurance == Assurance::Redacted);
        format!(
            "{}event {}",
            if is_redacted { "the redacted " } else { "" },
            chain.cite(position)
        )
    };
    let instructions = |name, digest, place| ReferencedFile {
        name,
        is_instructions: true,
        digest,
        prefix_length: None,
        place,
    };
    let mut referenced_files = Vec::new();
    for position in chain.readable(EventKind::ExternalEvidence) {
        referenced_files.push(chain.read_payload(position, |payload| {
            ReferencedFile {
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
            referenced_files.extend(prompt.get("context").items().map(|file| {
                instructions(
                    file.get("uri").text().into(),
                    Digest::parse_typed(&file.get("sha256").text()),
                    place(position),
                )
            }));
        });
    }
    let artifacts = header.iter().flat_map(|header| &header.context.artifacts);
    referenced_files.extend(
        artifacts.map(|(name, digest)| instructions(name.clone(), *digest, "the predicate".into())),
    );
    let mut seen = HashSet::new();
    referenced_files.retain(|referenced| seen.insert((referenced.name.clone(), referenced.digest)));
    referenced_files
}

impl ReferencedFiles {
    pub fn of(chain: &Chain, header: Option<&StatementHeader>) -> Self {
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

    pub fn compare(&self, file: &ComparedFile, prefixes: PrefixDigests<'_>) -> Comparison {
        let with_digest = |digest: &Digest| self.all.get(*self.by_digest.get(digest)?);
        if let Some(whole) = with_digest(&file.sha256) {
            return Comparison::Agrees(format!("All of it is {whole}."));
        }
        let resaved = || {
            let original = file.normalised_digests.iter().find_map(with_digest)?;
            Some(Comparison::Contradicts(format!(
                "It would be {original}, but {SAVED_AGAIN}."
            )))
        };
        self.compare_beginning(file, prefixes)
            .or_else(resaved)
            .unwrap_or(Comparison::Unrelated)
    }

    fn compare_beginning(
        &self,
        file: &ComparedFile,
        prefixes: PrefixDigests<'_>,
    ) -> Option<Comparison> {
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
                Some((_, later)) => Comparison::Contradicts(format!(
                    "Its first {length} bytes match, but after them it is not {later}."
                )),
                None => Comparison::Agrees(format!(
                    "Its first {length} of {} bytes are {longest}. The rest is not covered.",
                    file.size
                )),
            },
        )
    }
}
