//! The last event of a packet from Perito's recorder. In a packet of facts it is the only one.

use std::collections::BTreeSet;

use perito_encoding::digest::{Digest, Hasher};
use perito_review::Facts;
use serde::{Deserialize, Serialize};

use crate::crosscheck::work_tree::{SealedChanges, TestedChanges};
use crate::report::InstructionFile;

pub use crate::work::session::{RecordReview, seal_in};

/// The payload of a `seal` event.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seal {
    /// The work tree when it was sealed.
    pub sealed: SealedChanges,
    /// The work trees that the last checks ran on.
    pub tested: Vec<TestedChanges>,
    /// Packets from before version 0.3 lack this. They hold their events, and are judged by those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<SealedWork>,
}

/// What a reviewer and the gate need to know of the work, whether or not its steps are published.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SealedWork {
    /// What the work was for, in the signer's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    /// The subjects of the branch's commits, where no intent was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
    /// Whether it is to be merged into another branch than the default one, such as a release branch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_other_branch: bool,
    /// Who did it, and when.
    #[serde(flatten)]
    pub process: Process,
    /// The events that record it.
    pub record: PrivateRecord,
    /// What the signer's review of those events concluded.
    pub facts: Facts,
}

impl SealedWork {
    /// What the work was for. It is empty if nothing says so.
    pub fn purpose(&self) -> String {
        self.intent
            .clone()
            .unwrap_or_else(|| self.subjects.join("; "))
    }
}

/// Who did the work, and when.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    /// Such as `claude-code`. There are none for work by hand.
    pub agents: BTreeSet<String>,
    /// The models that took part.
    pub models: BTreeSet<String>,
    /// The instruction files that the agents were given.
    pub instructions: Vec<InstructionFile>,
    /// In RFC 3339, by the signer's clock.
    pub started_at: Option<String>,
    /// The same for the last event.
    pub ended_at: Option<String>,
    /// The ids of the commits that the work made.
    pub commits: Vec<String>,
    /// How many tool calls and commands there were, checks included.
    pub actions: usize,
    /// How many turns there were.
    pub turns: usize,
}

/// The events of a ledger that record one change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateRecord {
    /// The hash of the ledger's first event, which tells one ledger from another.
    pub ledger: Digest,
    /// The numbers of the first and the last event of each stretch, in order.
    ranges: Vec<[u64; 2]>,
    /// The hash of the last of them, by which a copy of the record is found.
    pub(crate) last_hash: Digest,
    /// The digest of all their hashes. Every event is salted, so nothing can be guessed from it.
    sha256: Digest,
    /// The events that the signer has redacted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub redacted: BTreeSet<u64>,
}

impl PrivateRecord {
    /// `events` are numbers and hashes, in order. `None` if there are none.
    pub fn new(ledger: Digest, events: &[(u64, Digest)], redacted: BTreeSet<u64>) -> Option<Self> {
        let stretches = events.chunk_by(|(one, _), (next, _)| one + 1 == *next);
        Some(Self {
            ledger,
            ranges: stretches
                .filter_map(|events| Some([events.first()?.0, events.last()?.0]))
                .collect(),
            last_hash: events.last()?.1,
            sha256: Self::digest_of(events.iter().map(|(_, hash)| *hash)),
            redacted,
        })
    }

    /// Whether these numbers and hashes are those of its events.
    pub fn is_of(&self, events: &[(u64, Digest)]) -> bool {
        Self::digest_of(events.iter().map(|(_, hash)| *hash)) == self.sha256
    }

    fn digest_of(hashes: impl Iterator<Item = Digest>) -> Digest {
        let mut hasher = Hasher::default();
        for hash in hashes {
            hasher.update(format!("{hash}\n"));
        }
        hasher.finish()
    }

    /// The numbers of its events. A packet can state any range, so stop at the first that is not found.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.ranges.iter().flat_map(|[first, last]| *first..=*last)
    }

    /// Whether it has this event.
    pub fn contains(&self, seq: u64) -> bool {
        self.contains_range([seq, seq])
    }

    /// Whether it has every event of another record.
    pub fn includes(&self, other: &Self) -> bool {
        self.ledger == other.ledger && other.ranges.iter().all(|range| self.contains_range(*range))
    }

    fn contains_range(&self, [first, last]: [u64; 2]) -> bool {
        let position: usize = self.ranges.partition_point(|[_, end]| *end < first);
        let range: Option<&[u64; 2]> = self.ranges.get(position);
        range.is_some_and(|[start, end]| *start <= first && last <= *end)
    }
}
