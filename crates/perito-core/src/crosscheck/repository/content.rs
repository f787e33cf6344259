//! Compares recorded contents with a branch's change. No commit id takes part, so the result is the same
//! after a rebase, a squash or an amend.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use perito_encoding::digest::{Digest, is_lower_hex};
use perito_encoding::limits;
use perito_encoding::text::list_some;

use super::host::{Repository, RepositoryError};
use super::hunks::{self, Layout, Rest, Versions};
use super::range::Range;
use super::recorded::{RecordedSnapshot, is_evidence_or_viewer};
use crate::crosscheck::work_tree::{FileChange, RecordedContent, SealedChanges};

/// Where a project lists its signers, from the top of the work tree.
pub(crate) const SIGNERS_PATH: &str = ".perito/allowed_signers";

/// How many of a branch's other files are searched for the change to a file that the base has renamed.
const MOST_NEW_NAMES: usize = 32;

/// How a path on the branch differs from what the evidence records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mismatch {
    /// The branch changes it, and the evidence does not.
    Unrecorded,
    /// Both change it, to different contents or modes.
    Changed,
    /// The base has since changed it too, and the branch does not have the recorded change apart from that.
    BaseChanged,
    /// The evidence changes it, and the branch does not.
    NotCommitted,
    /// The evidence has untracked files, and they are not the branch's other new files.
    Untracked,
}

/// The paths in which a branch differs from what the evidence records.
#[derive(Clone, Debug, Default)]
pub(crate) struct Differences {
    paths: BTreeMap<Mismatch, Vec<String>>,
    /// Whether the base already has some of the recorded change.
    pub is_partly_in_base: bool,
}

impl Differences {
    fn add(&mut self, mismatch: Mismatch, path: &str) {
        self.paths
            .entry(mismatch)
            .or_default()
            .push(path.to_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn count(&self) -> usize {
        self.paths.values().map(Vec::len).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Mismatch, &[String])> {
        self.paths
            .iter()
            .map(|(kind, paths)| (*kind, paths.as_slice()))
    }
}

impl Mismatch {
    pub fn describe(self, paths: &[String]) -> String {
        let paths = list_some(paths);
        match self {
            Self::Unrecorded => format!("No evidence accounts for a change to {paths}."),
            Self::Changed => {
                format!("The branch has another version of {paths} than the evidence records.")
            }
            Self::BaseChanged => format!(
                "The base has also changed {paths}, and the branch's own lines there, or the three lines round them, are not as they were recorded."
            ),
            Self::Untracked if paths.is_empty() => {
                "The work tree had untracked files, which are not committed on the branch."
                    .to_owned()
            }
            Self::Untracked => format!(
                "The work tree's untracked files were not the branch's other new files: {paths}."
            ),
            Self::NotCommitted => format!(
                "The evidence records a change to {paths}, which is not committed on the branch."
            ),
        }
    }
}

/// A branch's change, ready to be compared with evidence.
pub(crate) struct BranchContent<'a> {
    pub repository: &'a dyn Repository,
    pub range: &'a Range,
    /// Whether a path is left out of every comparison.
    pub is_exempt: &'a dyn Fn(&str) -> bool,
}

impl BranchContent<'_> {
    /// Whether a change needs evidence. Evidence cannot list itself, and old evidence may be deleted.
    pub fn needs_evidence(&self, change: &FileChange) -> bool {
        let is_evidence: bool = is_evidence_or_viewer(&change.path)
            && (change.is_regular_file() || change.is_deletion());
        !is_evidence && !(self.is_exempt)(&change.path)
    }

    /// How the branch differs from a change that someone signed.
    pub fn against_signed(&self, signed: &SealedChanges) -> Result<Differences, RepositoryError> {
        self.compare(signed, true, &|change| self.needs_evidence(change))
    }

    /// How the branch differs from the change that a packet's signer sealed.
    pub fn against_sealed(
        &self,
        content: &RecordedContent,
    ) -> Result<Differences, RepositoryError> {
        let mut differences: Differences = self.against_signed(&content.sealed)?;
        // A file that appeared after a check had passed, such as that check's report, need not be committed.
        let may_have_appeared = [Mismatch::NotCommitted, Mismatch::Untracked];
        if may_have_appeared
            .iter()
            .any(|kind| differences.paths.contains_key(kind))
        {
            for run in &content.runs {
                if run.has_passed()
                    && let Some(tested) = content
                        .position_of(run)
                        .and_then(|index| content.tested.get(index))
                    && self.against_tested(&tested.set)?.is_empty()
                {
                    differences
                        .paths
                        .retain(|kind, _| !may_have_appeared.contains(kind));
                    break;
                }
            }
        }
        Ok(differences)
    }

    /// How the branch differs from a work tree that a check ran on. What the files held before does not
    /// matter to a check, so a branch that is stacked on another one matches too.
    pub fn against_tested(&self, tested: &SealedChanges) -> Result<Differences, RepositoryError> {
        self.compare(tested, false, &|change| {
            !is_evidence_or_viewer(&change.path) && !(self.is_exempt)(&change.path)
        })
    }

    fn compare(
        &self,
        recorded: &SealedChanges,
        needs_same_base: bool,
        counts: &dyn Fn(&FileChange) -> bool,
    ) -> Result<Differences, RepositoryError> {
        let mut differences = Differences::default();
        let by_path: HashMap<&str, &FileChange> = recorded
            .changes
            .iter()
            .map(|change| (change.path.as_str(), change))
            .collect();
        let mut unrecorded: Vec<&FileChange> = Vec::new();
        let mut other_new_files: Vec<&FileChange> = Vec::new();
        for change in self.range.changes().filter(|change| counts(change)) {
            let Some(recorded) = by_path.get(change.path.as_str()) else {
                if change.base_oid.is_empty() {
                    other_new_files.push(change);
                } else {
                    unrecorded.push(change);
                }
                continue;
            };
            let is_same = recorded.oid == change.oid && recorded.mode == change.mode;
            // With the same content from another base, the branch could undo the base's own change.
            if recorded.base_oid != change.base_oid && (needs_same_base || !is_same) {
                if !self.is_merged(recorded, change, &mut differences)? {
                    differences.add(Mismatch::BaseChanged, &change.path);
                }
            } else if !is_same {
                differences.add(Mismatch::Changed, &change.path);
            }
        }
        match &recorded.untracked {
            Some(untracked) if untracked.are(&other_new_files) => {}
            Some(untracked) if untracked.count > 0 => {
                let paths = other_new_files.iter().map(|file| file.path.clone());
                differences
                    .paths
                    .insert(Mismatch::Untracked, paths.collect());
            }
            _ => {
                for file in other_new_files {
                    differences.add(Mismatch::Unrecorded, &file.path);
                }
            }
        }
        for recorded in recorded.changes.iter().filter(|change| counts(change)) {
            if self.range.change(&recorded.path).is_some() || recorded.is_new_cache_file() {
                continue;
            }
            // The base may have taken in the same change since, or have renamed the file.
            let on_base = self.repository.file_in_merge_base(&recorded.path)?;
            let is_in_base: bool = match &on_base {
                Some(file) => {
                    let unchanged = FileChange {
                        path: recorded.path.clone(),
                        mode: file.mode.clone(),
                        oid: file.oid.clone(),
                        base_oid: file.oid.clone(),
                    };
                    (file.oid == recorded.oid && file.mode == recorded.mode)
                        || self.is_merged(recorded, &unchanged, &mut differences)?
                }
                None => recorded.is_deletion(),
            };
            differences.is_partly_in_base |= is_in_base;
            let is_renamed: bool = on_base.is_none()
                && self.take_renamed(recorded, &mut unrecorded, &mut differences)?;
            if !is_in_base && !is_renamed {
                differences.add(Mismatch::NotCommitted, &recorded.path);
            }
        }
        for change in unrecorded {
            differences.add(Mismatch::Unrecorded, &change.path);
        }
        Ok(differences)
    }

    /// Whether one of `unrecorded` is the recorded change under another name. If so, it is taken out.
    fn take_renamed(
        &self,
        recorded: &FileChange,
        unrecorded: &mut Vec<&FileChange>,
        differences: &mut Differences,
    ) -> Result<bool, RepositoryError> {
        for (index, change) in unrecorded.iter().enumerate().take(MOST_NEW_NAMES) {
            let is_same: bool = (&recorded.base_oid, &recorded.oid, &recorded.mode)
                == (&change.base_oid, &change.oid, &change.mode);
            if is_same || self.is_merged(recorded, change, differences)? {
                unrecorded.remove(index);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `change` is the recorded one, merged cleanly with the base's changes to the same file.
    fn is_merged(
        &self,
        recorded: &FileChange,
        change: &FileChange,
        differences: &mut Differences,
    ) -> Result<bool, RepositoryError> {
        match self.without(recorded, change, false)? {
            Some(rest)
                if recorded.mode == change.mode
                    && hunks::blob_id(&rest.bytes, &change.oid) == change.base_oid =>
            {
                differences.is_partly_in_base |= rest.is_partly_in_base;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// The file that `change` ends in, without a recorded change that it holds. See [`hunks::take_out`].
    pub(super) fn without(
        &self,
        recorded: &FileChange,
        change: &FileChange,
        has_others: bool,
    ) -> Result<Option<Rest>, RepositoryError> {
        let is_id = |text: &str| matches!(text.len(), 40 | 64) && is_lower_hex(text);
        // A change of the mode alone has no hunk to find.
        let has_hunks: bool = recorded.is_regular_file()
            && is_id(&recorded.base_oid)
            && recorded.base_oid != recorded.oid;
        if !has_hunks || change.oid.is_empty() || change.oid == recorded.base_oid {
            return Ok(None);
        }
        let find = |oid: &str| match oid {
            "" => Ok(Some(Vec::new())),
            oid => self.repository.find_blob(oid, limits::DIFFED_FILE_BYTES),
        };
        let (Some(old), Some(base), Some(merged)) = (
            find(&recorded.base_oid)?,
            find(&change.base_oid)?,
            find(&change.oid)?,
        ) else {
            return Ok(None);
        };
        let layout: Layout = if change.path == SIGNERS_PATH {
            Layout::List
        } else {
            Layout::Text
        };
        let versions = Versions {
            old: &old,
            base: &base,
            merged: &merged,
        };
        Ok(hunks::take_out(
            &versions,
            &recorded.oid,
            layout,
            has_others,
        ))
    }

    /// How the branch differs from the files at the end of a recorded run. `all` holds the snapshots of
    /// every trusted run, since an earlier run may have made some of the changes.
    pub fn against_snapshot(
        &self,
        snapshot: &RecordedSnapshot,
        all: &[&RecordedSnapshot],
    ) -> Result<Differences, RepositoryError> {
        // An old snapshot also matches a branch that goes back to old contents. So it must have been
        // taken on this branch, or else some run must have changed each file from what the base has.
        let is_of_this_branch = snapshot.started_at.as_ref().is_some_and(|commit| {
            commit == self.range.merge_base() || self.range.position(commit).is_some()
        });
        let mut differences = Differences::default();
        for change in self.range.changes() {
            if !self.needs_evidence(change) {
                continue;
            }
            let path = &change.path;
            if !self.shows_in_a_snapshot(change)? {
                differences.add(Mismatch::Unrecorded, path);
                continue;
            }
            let after = snapshot.files.get(path).copied();
            let is_same = self.has_digest(&change.oid, after)?;
            if is_same && is_of_this_branch {
                continue;
            }
            let mut is_recorded = false;
            let mut starts_from_base = false;
            for before in all.iter().filter_map(|run| run.changed_from.get(path)) {
                is_recorded = true;
                starts_from_base |= self.has_digest(&change.base_oid, *before)?;
            }
            if !is_recorded {
                differences.add(Mismatch::Unrecorded, path);
            } else if !starts_from_base && !is_of_this_branch {
                differences.add(Mismatch::BaseChanged, path);
            } else if !is_same {
                differences.add(Mismatch::Changed, path);
            }
        }
        // The run that tested the code may have changed nothing itself.
        let changed_by_any: BTreeSet<&String> =
            all.iter().flat_map(|run| run.changed_from.keys()).collect();
        for path in changed_by_any {
            if self.range.change(path).is_some() || (self.is_exempt)(path) {
                continue;
            }
            let after = snapshot.files.get(path).copied();
            let is_missing = match self.repository.file_in_merge_base(path)? {
                Some(file) => !self.has_digest(&file.oid, after)?,
                None => after.is_some() && all.iter().any(|run| run.new_sources.contains(path)),
            };
            if is_missing {
                differences.add(Mismatch::NotCommitted, path);
            }
        }
        Ok(differences)
    }

    /// A snapshot holds only the contents of files: no modes, links or submodules.
    fn shows_in_a_snapshot(&self, change: &FileChange) -> Result<bool, RepositoryError> {
        if change.is_deletion() {
            return Ok(true);
        }
        let before = self.repository.file_in_merge_base(&change.path)?;
        Ok(change.is_regular_file() && before.is_none_or(|before| before.mode == change.mode))
    }

    /// Whether a blob has this digest, as it is or as git checks it out on Windows. An empty `oid` and
    /// no digest both stand for no file.
    pub fn has_digest(&self, oid: &str, digest: Option<Digest>) -> Result<bool, RepositoryError> {
        let (Some(digest), false) = (digest, oid.is_empty()) else {
            return Ok(digest.is_none() && oid.is_empty());
        };
        let Some(bytes) = self.repository.read_blob(oid, limits::FILE_BYTES)? else {
            return Ok(false);
        };
        Ok(Digest::of(&bytes) == digest
            || str::from_utf8(&bytes)
                .is_ok_and(|text| Digest::of(text.replace('\n', "\r\n")) == digest))
    }
}
