//! The files that a chain refers to by digest: transcripts, other external evidence and instruction files.

use std::collections::{HashMap, HashSet};
use std::fmt;

use perito_encoding::digest::Digest;
use perito_encoding::text::quote;
use perito_evidence::compared_file::{ComparedFile, Comparison, LookupKey, Prefix, SAVED_AGAIN};
use perito_evidence::formats::testigo::statement::StatementHeader;
use perito_session::testigo::payload::{FileReference, Prompt};

use crate::report::story::Assurance;
use crate::seal::SealedWork;
use crate::work::session::chain::Chain;
use crate::work::session::event_summary::EventKind;

pub(crate) struct ReferencedFile {
    pub name: String,
    pub is_instructions: bool,
    pub digest: Option<Digest>,
    /// For a transcript: its length when it was hashed. It may have grown since.
    length: Option<u64>,
    /// Which event refers to it, in words.
    place: String,
}

impl ReferencedFile {
    fn instructions(name: String, digest: Option<Digest>, place: String) -> Self {
        Self {
            name,
            is_instructions: true,
            digest,
            length: None,
            place,
        }
    }

    /// An empty prefix matches every file, so it is not accepted.
    fn prefix(&self) -> Option<Prefix> {
        match (self.length, self.digest) {
            (Some(length @ 1..), Some(digest)) => Some(Prefix { length, digest }),
            _ => None,
        }
    }
}

impl fmt::Display for ReferencedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, which {} commits to", quote(&self.name), self.place)
    }
}

pub(crate) struct ReferencedFiles {
    /// Each pair of a name and a digest, once.
    pub all: Vec<ReferencedFile>,
    /// Positions in `all`.
    by_digest: HashMap<Digest, usize>,
}

impl ReferencedFiles {
    pub fn of(chain: &Chain, header: Option<&StatementHeader>, work: Option<&SealedWork>) -> Self {
        let mut all = gather(chain, header);
        for file in work.iter().flat_map(|work| &work.process.instructions) {
            all.push(ReferencedFile::instructions(
                file.name.clone(),
                file.sha256,
                "the seal".into(),
            ));
        }
        let mut seen = HashSet::new();
        all.retain(|file| seen.insert((file.name.clone(), file.digest)));
        let mut by_digest = HashMap::new();
        for (position, file) in all.iter().enumerate() {
            if let Some(digest) = file.digest {
                by_digest.entry(digest).or_insert(position);
            }
        }
        Self { all, by_digest }
    }

    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        self.by_digest
            .keys()
            .copied()
            .map(LookupKey::Sha256)
            .collect()
    }

    pub fn prefixes(&self) -> Vec<Prefix> {
        self.all.iter().filter_map(ReferencedFile::prefix).collect()
    }

    pub fn compare(&self, file: &ComparedFile) -> Comparison {
        if let Some(referenced) = self.with_digest(&file.sha256) {
            return Comparison::Agrees(format!("All of it is {referenced}."));
        }
        if let Some(comparison) = self.compare_start(file) {
            return comparison;
        }
        match file
            .normalised_digests
            .iter()
            .find_map(|digest| self.with_digest(digest))
        {
            Some(referenced) => {
                Comparison::Contradicts(format!("It would be {referenced}, but {SAVED_AGAIN}."))
            }
            None => Comparison::Unrelated,
        }
    }

    fn with_digest(&self, digest: &Digest) -> Option<&ReferencedFile> {
        self.all.get(*self.by_digest.get(digest)?)
    }

    /// Compares a transcript that has grown since the chain referred to it.
    fn compare_start(&self, file: &ComparedFile) -> Option<Comparison> {
        let is_matched = |referenced: &&ReferencedFile| {
            referenced
                .prefix()
                .is_some_and(|prefix| file.prefixes.contains(&prefix))
        };
        let longest = self
            .all
            .iter()
            .filter(is_matched)
            .max_by_key(|referenced| referenced.length)?;
        let length = longest.length?;
        // If the file is long enough for a later reference to the same transcript, and does not
        // match it, then it was edited after the part that matches.
        let missed = self
            .all
            .iter()
            .filter(|other| other.name == longest.name)
            .filter(|other| {
                other
                    .length
                    .is_some_and(|other| other > length && other <= file.size)
            })
            .min_by_key(|other| other.length);
        Some(match missed {
            Some(later) => Comparison::Contradicts(format!(
                "Its first {length} bytes match, but after them it is not {later}."
            )),
            None => Comparison::Agrees(format!(
                "Its first {length} of {} bytes are {longest}. The rest is not covered.",
                file.size
            )),
        })
    }
}

fn gather(chain: &Chain, header: Option<&StatementHeader>) -> Vec<ReferencedFile> {
    let place = |position: usize| match chain.events.get(position) {
        Some(event) if event.assurance == Assurance::Redacted => {
            format!("the redacted event {}", chain.cite(position))
        }
        _ => format!("event {}", chain.cite(position)),
    };
    let mut files = Vec::new();
    for position in chain.readable(EventKind::ExternalEvidence) {
        chain.read_payload(position, |payload| {
            let file = FileReference(payload);
            files.push(ReferencedFile {
                name: file.name().into(),
                is_instructions: false,
                digest: Digest::parse_typed(&file.sha256()),
                length: file.transcript_length(),
                place: place(position),
            });
        });
    }
    for position in chain.readable(EventKind::Prompt) {
        chain.read_payload(position, |payload| {
            for file in Prompt(payload).instruction_files() {
                let digest = Digest::parse_typed(&file.sha256());
                files.push(ReferencedFile::instructions(
                    file.name().into(),
                    digest,
                    place(position),
                ));
            }
        });
    }
    for (name, digest) in header.iter().flat_map(|header| &header.context.artifacts) {
        files.push(ReferencedFile::instructions(
            name.clone(),
            *digest,
            "the predicate".into(),
        ));
    }
    files
}
