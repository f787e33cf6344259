//! What a recorded call writes.

use std::collections::BTreeMap;

use perito_review::{
    ChangeStatus, CommandLine, Effect, GitStep, PROJECT_FOLDER, effects_of_action, join_paths,
};
use perito_session::Action;

use crate::privacy::LEFT_OUT;
use crate::testigo::LedgerEvent;

/// Paths are from the top of the work tree, unless they lie outside it.
#[derive(Default)]
pub(super) struct Writes {
    /// The files that it is known to change.
    pub paths: Vec<String>,
    /// Those whose text the call spells out.
    pub spelt_out: Vec<String>,
    /// Whether it may change any file.
    pub may_edit: bool,
    /// How many stashes it makes, less those that it takes back.
    pub stashes: isize,
}

impl Writes {
    /// An event that is no call writes nothing.
    pub fn of(event: &LedgerEvent<'_>) -> Self {
        let Some((action, folder)) = event.call() else {
            return Self::default();
        };
        let locate = |path: &String| {
            let path: String = join_paths(&folder, path);
            match path.strip_prefix(PROJECT_FOLDER) {
                Some(inside) => inside.trim_start_matches('/').to_owned(),
                None => path,
            }
        };
        let mut writes = Self::default();
        let mut kept_files: Vec<String> = Vec::new();
        for effect in effects_of_action("", &action, &[]) {
            match effect {
                Effect::Edit { path, edit, .. } => {
                    if edit.status != ChangeStatus::Deleted {
                        kept_files.push(locate(&path));
                    }
                    writes.paths.push(locate(&path));
                }
                // Going to another branch changes files, but writes none of either branch's work.
                Effect::PossibleEdit { cause, .. }
                    if cause.starts_with("git switch ") || cause.starts_with("git checkout ") => {}
                Effect::PossibleEdit { .. } | Effect::Rewrite { .. } | Effect::Unseen => {
                    writes.may_edit = true
                }
                Effect::Git(GitStep::Stash) => writes.stashes += 1,
                Effect::Git(GitStep::Unstash) => writes.stashes -= 1,
                _ => {}
            }
        }
        writes.may_edit |= !writes.paths.is_empty();
        writes.spelt_out = match &action {
            Action::Shell { command, .. } => {
                let line = CommandLine::read(command, &BTreeMap::new());
                let has_text = |text: &String| !text.replace(LEFT_OUT, "").trim().is_empty();
                if line.written_texts().iter().any(has_text) {
                    line.written_paths().iter().map(locate).collect()
                } else {
                    Vec::new()
                }
            }
            Action::Patch { .. } => kept_files,
            Action::Write {
                path,
                content: Some(_),
                ..
            } => vec![locate(path)],
            Action::Edit { path, replacements }
                if replacements.iter().any(|edit| edit.new.is_some()) =>
            {
                vec![locate(path)]
            }
            _ => Vec::new(),
        };
        writes
    }
}
