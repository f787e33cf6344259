//! Finds the edits that a merge commit makes of its own, beyond joining its parents.

use std::collections::{BTreeSet, HashMap};

use super::host::{Repository, RepositoryError};
use super::range::RangeCommit;
use crate::crosscheck::work_tree::FileChange;

/// The paths, among those that `matters`, in which a merge is not what git would have made by itself.
/// A conflict that was resolved by hand is among them.
pub(super) fn edited_paths(
    merge: &RangeCommit,
    repository: &dyn Repository,
    matters: impl Fn(&str) -> bool,
) -> Result<BTreeSet<String>, RepositoryError> {
    let diff = |old: &str, new: &str| -> Result<HashMap<String, FileChange>, RepositoryError> {
        let changes = repository.changes_between(old, new)?.into_iter();
        Ok(changes
            .filter(|change| matters(&change.path))
            .map(|change| (change.path.clone(), change))
            .collect())
    };
    let Some((first, others)) = merge.parents.split_first() else {
        return Ok(BTreeSet::new());
    };
    let brought_in = diff(first, &merge.id)?;
    let mut unexplained: BTreeSet<String> = brought_in.keys().cloned().collect();
    let mut edited = BTreeSet::new();
    for other in others {
        let Some(ancestor) = repository.merge_base(first, other)? else {
            continue;
        };
        let ours = diff(&ancestor, first)?;
        for (path, theirs) in diff(&ancestor, other)? {
            unexplained.remove(&path);
            if !is_clean(ours.get(&path), &theirs, brought_in.get(&path), repository)? {
                edited.insert(path);
            }
        }
    }
    edited.append(&mut unexplained);
    Ok(edited)
}

/// `ours` and `theirs` are changes from the common ancestor. `brought_in` is from our side to the merge.
fn is_clean(
    ours: Option<&FileChange>,
    theirs: &FileChange,
    brought_in: Option<&FileChange>,
    repository: &dyn Repository,
) -> Result<bool, RepositoryError> {
    let is_theirs = |change: &FileChange| change.oid == theirs.oid && change.mode == theirs.mode;
    let Some(ours) = ours else {
        return Ok(brought_in.is_some_and(is_theirs));
    };
    if is_theirs(ours) {
        return Ok(brought_in.is_none());
    }
    let merged = brought_in.unwrap_or(ours);
    let are_files = [ours, theirs, merged]
        .into_iter()
        .all(FileChange::is_regular_file);
    let has_a_sides_mode = merged.mode == ours.mode || merged.mode == theirs.mode;
    if !are_files || !has_a_sides_mode || theirs.base_oid.is_empty() {
        return Ok(false);
    }
    repository.is_clean_merge(&theirs.base_oid, [&ours.oid, &theirs.oid], &merged.oid)
}
