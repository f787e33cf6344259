//! What a piece of evidence records about a repository. Each format fills this in.

use std::collections::HashMap;

use crate::crosscheck::head::Head;
use crate::crypto::digest::{Digest, is_lower_hex};

/// The commits and files that a piece of evidence records.
#[derive(Default)]
pub(crate) struct RecordedChanges {
    /// In recorded order.
    pub commits: Vec<RecordedCommit>,
    /// For evidence that is a hash chain.
    pub chain: Option<RecordedChain>,
    /// Where this format's producers commit their evidence, if they do.
    pub evidence_folder: Option<EvidenceFolder>,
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

impl EvidenceFolder {
    pub(super) fn has_file(&self, path: &str) -> bool {
        path.starts_with(self.path) && path.ends_with(self.file_suffix)
    }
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
