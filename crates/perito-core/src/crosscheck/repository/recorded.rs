//! What a piece of evidence records about a repository. Each format fills this in.

use std::collections::{BTreeMap, HashMap, HashSet};

use perito_encoding::digest::{Digest, is_lower_hex};
use perito_evidence::formats::testigo::head::Head;

/// The commits and files that a piece of evidence records.
#[derive(Default)]
pub(crate) struct RecordedChanges {
    /// In recorded order.
    pub commits: Vec<RecordedCommit>,
    /// For evidence that is a hash chain.
    pub chain: Option<RecordedChain>,
    /// Where this format's producers commit their evidence, if they do.
    pub evidence_folder: Option<EvidenceFolder>,
    /// For evidence that holds the digest of every file.
    pub snapshot: Option<RecordedSnapshot>,
}

/// The files at the end of a recorded run, by their SHA-256.
pub(crate) struct RecordedSnapshot {
    /// The commit that was checked out when the run began.
    pub started_at: Option<String>,
    pub files: HashMap<String, Digest>,
    /// For each path that the run changed, what it held before. `None` if it was not there.
    pub changed_from: BTreeMap<String, Option<Digest>>,
    /// The source files that the run added. Its other new files may be ones that git ignores.
    pub new_sources: HashSet<String>,
    /// Whether it holds no file that git ignores, as with Perito's own receipts.
    pub leaves_out_ignored: bool,
}

#[derive(Default)]
pub(crate) struct RecordedCommit {
    pub id: String,
    /// Another id under which the same work may have landed, as after a squash.
    pub landed_as: Option<String>,
    /// The commit's own files, if the evidence lists them.
    pub files: Option<Vec<String>>,
    /// Whether the producer truncated `files`.
    pub files_are_cut_short: bool,
    /// Other files that the evidence shows as changed in this commit or before it.
    pub changed_before: Vec<String>,
    /// Files that the evidence shows as changed but not yet committed: by this commit's turn or, if
    /// this is the last commit, by a later turn. A file is listed once for each such turn.
    pub left_over: Vec<String>,
}

/// A hash chain, and the places in a repository where its producer notes the chain's head.
pub(crate) struct RecordedChain {
    /// The hash of each event, by its number.
    pub hashes: HashMap<u64, Digest>,
    /// The name of the commit trailer whose value is `SEQ:HASH`.
    pub trailer: &'static str,
    /// The ref that points to a blob with the latest head.
    pub anchor_ref: &'static str,
    /// Reads that blob.
    pub read_anchor: fn(&str) -> Option<Head>,
}

/// A folder of committed evidence. A file there needs no evidence of its own, because evidence is
/// written before the commit that adds it and so cannot list itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EvidenceFolder {
    /// The folder from the repository's root, with its final slash.
    pub path: &'static str,
    /// How the name of an evidence file ends.
    pub file_suffix: &'static str,
}

/// The page that Testigo's producers leave beside their packets.
const VIEWER: &str = "testigo-verifier.html";

impl EvidenceFolder {
    pub const PERITO: Self = Self {
        path: ".perito/evidence/",
        file_suffix: ".proofpack.json",
    };
    pub const TESTIGO: Self = Self {
        path: ".testigo/proofs/",
        file_suffix: ".proofpack.json",
    };
    pub const PROCTOR: Self = Self {
        path: ".proctor/",
        file_suffix: ".receipt.json",
    };
    const ALL: [Self; 3] = [Self::PERITO, Self::TESTIGO, Self::PROCTOR];

    /// A Sigstore bundle that is named after a file of evidence counts as evidence too.
    fn has_evidence(&self, path: &str) -> bool {
        let path = path.strip_suffix(".sigstore.json").unwrap_or(path);
        path.starts_with(self.path) && path.ends_with(self.file_suffix)
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.has_evidence(path) || path.strip_prefix(self.path) == Some(VIEWER)
    }
}

/// Whether a path is one at which some producer commits its evidence.
pub fn is_evidence_file(path: &str) -> bool {
    EvidenceFolder::ALL
        .iter()
        .any(|folder| folder.has_evidence(path))
}

pub(super) fn is_evidence_or_viewer(path: &str) -> bool {
    EvidenceFolder::ALL
        .iter()
        .any(|folder| folder.has_file(path))
}

impl RecordedCommit {
    /// The ids to look up. Text that is not a commit id, such as `HEAD` or `--all`, never reaches git.
    pub(super) fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.id]
            .into_iter()
            .chain(&self.landed_as)
            .filter(|id| (7..=64).contains(&id.len()) && is_lower_hex(id))
    }
}

impl RecordedChanges {
    /// The ids that git will be asked about, sorted and each once.
    pub(super) fn commit_ids(&self) -> Vec<String> {
        let ids = self.commits.iter().flat_map(RecordedCommit::ids);
        let mut ids: Vec<String> = ids.cloned().collect();
        ids.sort();
        ids.dedup();
        ids
    }
}
