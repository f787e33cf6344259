//! Reads patches as patches: Codex's `*** Begin Patch` format, and the hunks of a unified diff.
//! A line of context or of added text is never taken for a command.

use crate::edits::{self, Change};
use crate::effect::Effect;
use crate::paths;

/// One file's part of a patch in Codex's format.
pub struct PatchedFile<'a> {
    /// `Add`, `Delete` or `Update`.
    pub action: &'a str,
    pub path: &'a str,
    pub moved_to: Option<&'a str>,
    pub lines: Vec<&'a str>,
}

impl<'a> PatchedFile<'a> {
    pub fn all_in(patch: &'a str) -> Vec<Self> {
        let mut files: Vec<Self> = Vec::new();
        let mut lines = patch.lines().peekable();
        while let Some(line) = lines.next() {
            let header = line.strip_prefix("*** ");
            let Some((action, path)) = header.and_then(|header| header.split_once(" File: "))
            else {
                continue;
            };
            let moved_to: Option<&str> = lines
                .next_if(|line| line.starts_with("*** Move to: "))
                .map(|line| line.trim_start_matches("*** Move to: ").trim());
            let body = std::iter::from_fn(|| {
                lines.next_if(|line| {
                    !line.starts_with("*** ") || line.starts_with("*** End of File")
                })
            });
            files.push(Self {
                action,
                path: path.trim(),
                moved_to,
                lines: body.collect(),
            });
        }
        files
    }
}

/// The effects of a whole patch in Codex's format. Its paths are relative to `folder`.
pub(super) fn effects(patch: &str, folder: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    for file in PatchedFile::all_in(patch) {
        let mut path = paths::join(folder, file.path);
        if let Some(target) = file.moved_to {
            let target = paths::join(folder, target);
            effects.extend(edits::of_move(&path, &target));
            path = target;
        }
        let (old, new) = sides(file.lines.into_iter());
        effects.extend(match file.action {
            "Add" => edits::of_change(&path, Change::Created { new: &new }),
            "Delete" => edits::of_removal(&path),
            _ => edits::of_change(
                &path,
                Change::Replaced {
                    old: &old,
                    new: &new,
                },
            ),
        });
    }
    if effects.is_empty() {
        effects.push(Effect::possible_edit(folder, "a patch that names no file"));
    }
    effects
}

/// The effects of a unified diff of one file.
pub fn effects_of_diff(path: &str, diff: &str) -> Vec<Effect> {
    let (old, new) = sides(
        diff.lines()
            .filter(|line| !line.starts_with("+++ ") && !line.starts_with("--- ")),
    );
    edits::of_change(
        path,
        Change::Replaced {
            old: &old,
            new: &new,
        },
    )
}

/// The text before and after, each with the lines of context. A hunk's header names the function
/// that it is in, so that counts as context too.
pub fn sides<'a>(lines: impl Iterator<Item = &'a str>) -> (String, String) {
    let mut old = String::new();
    let mut new = String::new();
    for line in lines {
        if let Some(removed) = line.strip_prefix('-') {
            old.extend([removed, "\n"]);
        } else if let Some(added) = line.strip_prefix('+') {
            new.extend([added, "\n"]);
        } else {
            let context = match line.strip_prefix("@@") {
                Some(header) => header.rsplit("@@").next().unwrap_or_default().trim_start(),
                None => line.strip_prefix(' ').unwrap_or(line),
            };
            old.extend([context, "\n"]);
            new.extend([context, "\n"]);
        }
    }
    (old, new)
}
