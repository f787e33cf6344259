//! The files on a branch's base that instruction files lead to. No policy exempts them.

use std::collections::BTreeSet;

use perito_encoding::{limits, text};
use perito_review::{InstructionSource, linked_instructions};

use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{Range, Repository, RepositoryError};

const LINK_MODE: &str = "120000";

/// Says which paths need no evidence on one branch.
pub(super) struct Exemptions<'a> {
    policy: &'a ProjectPolicy,
    /// Files and folders.
    linked: BTreeSet<String>,
}

impl<'a> Exemptions<'a> {
    pub fn of(
        policy: &'a ProjectPolicy,
        repository: &dyn Repository,
        range: &Range,
    ) -> Result<Self, RepositoryError> {
        let mut linked: BTreeSet<String> = BTreeSet::new();
        if range.changes().any(|change| policy.is_exempt(&change.path)) {
            let on_base = repository.files_in_merge_base()?;
            let mut files: Vec<&str> = on_base.iter().map(|(path, _)| path.as_str()).collect();
            files.extend(range.changes().map(|change| change.path.as_str()));
            files.sort_unstable();
            files.dedup();
            linked = linked_instructions(&files, &|path| read(path, repository, range))?;
        }
        Ok(Self { policy, linked })
    }

    pub fn has(&self, path: &str) -> bool {
        let mut folders = path
            .match_indices('/')
            .filter_map(|(end, _)| path.get(..end));
        self.policy.is_exempt(path)
            && !self.linked.contains(path)
            && !folders.any(|folder| self.linked.contains(folder))
    }
}

/// A file as the branch leaves it. `None` if that is neither a link nor Markdown.
fn read(
    path: &str,
    repository: &dyn Repository,
    range: &Range,
) -> Result<Option<InstructionSource>, RepositoryError> {
    let (mode, oid) = match range.change(path) {
        Some(change) => (change.mode.clone(), change.oid.clone()),
        None => match repository.file_in_merge_base(path)? {
            Some(file) => (file.mode, file.oid),
            None => return Ok(None),
        },
    };
    let is_markdown: bool =
        mode.starts_with("100") && (path.ends_with(".md") || path.ends_with(".mdc"));
    if mode != LINK_MODE && !is_markdown {
        return Ok(None);
    }
    let bytes: Option<Vec<u8>> = repository.read_blob(&oid, limits::DIFFED_FILE_BYTES)?;
    let text: Option<String> = bytes.map(|bytes| text::decode(&bytes).into_owned());
    Ok(text.map(if is_markdown {
        InstructionSource::Text
    } else {
        InstructionSource::Link
    }))
}
