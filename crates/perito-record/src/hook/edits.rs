//! What is kept of an edit. Its text is kept only for a project's file that git does not ignore.

use std::collections::BTreeMap;

use perito_core::write::{CallInput, join_paths, lines_about_hooks, old_content_matters};
use serde::Serialize;

use super::input::{Replacement, ToolInput};
use crate::error::Result;
use crate::files;
use crate::privacy::Privacy;

/// A longer text is left out. The gate reads git's own diff, so it loses nothing by that.
const LONGEST_TEXT: usize = 128 * 1024;

/// What may be kept of the texts of one file.
struct FileTexts<'a> {
    privacy: &'a Privacy<'a>,
    path: &'a str,
    is_published: bool,
}

impl<'a> FileTexts<'a> {
    fn of(privacy: &'a Privacy<'a>, path: &'a str) -> Self {
        Self {
            privacy,
            path,
            is_published: privacy.is_published(path),
        }
    }

    fn keep(&self, text: &str) -> Option<String> {
        if self.is_published && text.len() <= LONGEST_TEXT {
            Some(self.privacy.text(text))
        } else {
            lines_about_hooks(self.path, text)
        }
    }

    fn keep_replacement(&self, edit: &Replacement) -> Replacement {
        let old = edit.old_string.as_deref().and_then(|text| self.keep(text));
        let new = edit.new_string.as_deref().and_then(|text| self.keep(text));
        // One side alone would read as an addition or a removal.
        if old.is_some() && new.is_some() {
            Replacement {
                old_string: old,
                new_string: new,
            }
        } else {
            Replacement::default()
        }
    }
}

pub(super) fn path_alone(path: String) -> CallInput {
    CallInput::Brief(BTreeMap::from([("file_path", path)]))
}

pub(super) fn written_file(privacy: &Privacy<'_>, path: String, input: &ToolInput) -> CallInput {
    let texts = FileTexts::of(privacy, &path);
    let Some(content) = input
        .content
        .as_deref()
        .and_then(|content| texts.keep(content))
    else {
        return path_alone(path);
    };
    let on_disk = privacy.on_disk(&path);
    let mut previous_content = None;
    // A link could lead to a file that is not the project's.
    if old_content_matters(&path)
        && !on_disk.is_symlink()
        && let Ok((bytes, true)) = files::read_end(&on_disk, LONGEST_TEXT as u64)
    {
        previous_content = texts.keep(&String::from_utf8_lossy(&bytes));
    }
    CallInput::Write {
        is_new_file: on_disk.symlink_metadata().is_err(),
        file_path: path,
        content,
        previous_content,
    }
}

pub(super) fn replacements(
    privacy: &Privacy<'_>,
    path: String,
    input: &ToolInput,
) -> Result<CallInput> {
    #[derive(Serialize)]
    struct Kept<'a> {
        file_path: &'a str,
        #[serde(flatten)]
        replacement: Replacement,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        edits: Vec<Replacement>,
    }
    let texts = FileTexts::of(privacy, &path);
    let kept = Kept {
        file_path: &path,
        replacement: texts.keep_replacement(&input.replacement),
        edits: input
            .edits
            .iter()
            .map(|edit| texts.keep_replacement(edit))
            .collect(),
    };
    Ok(CallInput::Whole(serde_json::value::to_raw_value(&kept)?))
}

/// A patch in Codex's format, with its paths from the project's folder.
pub(super) fn patch(privacy: &Privacy<'_>, patch: &str, folder: &str) -> String {
    const FILE_HEADERS: [&str; 4] = [
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    let mut kept = String::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((header, path)) = FILE_HEADERS
            .iter()
            .find_map(|header| Some((header, line.strip_prefix(header)?)))
        else {
            if matches!(line.trim(), "*** Begin Patch" | "*** End Patch") {
                kept.extend([line, "\n"]);
            }
            continue;
        };
        let path = privacy.path(&join_paths(folder, path.trim()));
        kept.extend([header, path.as_str(), "\n"]);
        let mut body = String::new();
        while let Some(line) =
            lines.next_if(|line| !line.starts_with("*** ") || line.starts_with("*** End of File"))
        {
            body.extend([line, "\n"]);
        }
        if !body.is_empty() {
            kept.push_str(&patch_body(&FileTexts::of(privacy, &path), &body));
        }
    }
    kept
}

fn patch_body(texts: &FileTexts<'_>, body: &str) -> String {
    if texts.is_published
        && let Some(kept) = texts.keep(body)
    {
        return kept;
    }
    let mut kept = "+[left-out]\n".to_owned();
    for line in body.lines() {
        if let (Some(sign @ ('+' | '-')), Some(about_hooks)) =
            (line.chars().next(), lines_about_hooks(texts.path, line))
        {
            kept.extend(about_hooks.lines().map(|line| format!("{sign}{line}\n")));
        }
    }
    kept
}
