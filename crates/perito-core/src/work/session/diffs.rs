//! An action's edits as unified diffs, alike for every agent's tools.

use std::fmt::Write;

use perito_review::{PatchedFile, sides_of_hunk};
use perito_session::{Action, Before};
use similar::TextDiff;

/// How many unchanged lines are shown round a change.
const CONTEXT_LINES: usize = 3;

/// What one action does to one file.
pub(super) struct FileEdit {
    /// As the action gives it.
    pub path: String,
    pub kind: EditKind,
}

pub(super) enum EditKind {
    /// Each old text is replaced with the new one.
    Parts(Vec<Texts>),
    Whole {
        before: Before,
        after: String,
    },
    Deleted,
}

/// A file, or a part of it, before and after.
#[derive(Clone, Default)]
pub(super) struct Texts {
    pub old: String,
    pub new: String,
}

impl FileEdit {
    /// Empty unless the record shows the text of every edit.
    pub fn all_of(action: &Action) -> Vec<Self> {
        let kind: EditKind = match action {
            Action::Patch { text } => {
                return PatchedFile::all_in(text)
                    .iter()
                    .map(Self::of_patch)
                    .collect();
            }
            Action::Edit { replacements, .. } if !replacements.is_empty() => {
                let texts = replacements.iter().map(|it| {
                    Some(Texts {
                        old: it.old.clone().unwrap_or_default(),
                        new: it.new.clone()?,
                    })
                });
                match texts.collect() {
                    Some(parts) => EditKind::Parts(parts),
                    None => return Vec::new(),
                }
            }
            Action::Write {
                content: Some(content),
                before,
                ..
            } => EditKind::Whole {
                before: before.clone(),
                after: content.clone(),
            },
            _ => return Vec::new(),
        };
        vec![Self {
            path: action.target().to_owned(),
            kind,
        }]
    }

    pub fn of_patch(file: &PatchedFile<'_>) -> Self {
        let texts_of = |lines: &[&str]| {
            let lines = lines
                .iter()
                .copied()
                .filter(|line| !line.starts_with("*** "));
            let (old, new) = sides_of_hunk(lines);
            Texts { old, new }
        };
        let kind: EditKind = match file.action {
            "Add" => EditKind::Whole {
                before: Before::NoFile,
                after: texts_of(&file.lines).new,
            },
            "Delete" => EditKind::Deleted,
            _ => {
                let hunks = file.lines.split(|line| line.starts_with("@@"));
                EditKind::Parts(
                    hunks
                        .filter(|hunk| !hunk.is_empty())
                        .map(texts_of)
                        .collect(),
                )
            }
        };
        Self {
            path: file.moved_to.unwrap_or(file.path).to_owned(),
            kind,
        }
    }

    pub fn diff(&self) -> String {
        match &self.kind {
            EditKind::Parts(parts) => parts
                .iter()
                .map(|part| unified(&part.old, &part.new, false))
                .collect(),
            EditKind::Whole {
                before: Before::Text(before),
                after,
            } => unified(before, after, true),
            EditKind::Whole { after, .. } => unified("", after, true),
            EditKind::Deleted => String::new(),
        }
    }

    /// What the diff does not show.
    pub fn note(&self) -> Option<&'static str> {
        match &self.kind {
            EditKind::Whole {
                before: Before::NoFile,
                ..
            } => Some("a new file"),
            EditKind::Whole {
                before: Before::Unknown,
                ..
            } => Some(UNKNOWN_BEFORE),
            EditKind::Deleted => Some("the file is deleted"),
            _ => None,
        }
    }
}

pub(super) const UNKNOWN_BEFORE: &str =
    "written whole; the record does not show what was there before";

/// A hunk of a whole file has its line numbers. One of a part, whose place is not recorded, starts with a bare `@@`.
pub(super) fn unified(old: &str, new: &str, is_whole_file: bool) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::from_slices(&old, &new);
    let mut text = String::new();
    for hunk in diff
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .iter_hunks()
    {
        // Writing to a string cannot fail.
        let _ = if is_whole_file {
            writeln!(text, "{}", hunk.header())
        } else {
            writeln!(text, "@@")
        };
        for change in hunk.iter_changes() {
            let _ = writeln!(text, "{}{}", change.tag(), change.value());
        }
    }
    text
}
