//! What is kept of a call that is no command. An edit's text is kept only for a project's file that git does not ignore.

use perito_review::{join_paths, lines_about_hooks, old_content_matters};
use perito_session::{Action, Before, Replacement};

use crate::files;
use crate::privacy::{Privacy, is_in_project};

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
        let old = edit.old.as_deref().and_then(|text| self.keep(text));
        let new = edit.new.as_deref().and_then(|text| self.keep(text));
        // One side alone would read as an addition or a removal.
        if old.is_some() && new.is_some() {
            Replacement { old, new }
        } else {
            Replacement::default()
        }
    }
}

/// `folder` is where the call starts, from the project's folder.
pub(super) fn kept_action(privacy: &Privacy<'_>, action: &Action, folder: &str) -> Action {
    let path = action
        .path()
        .filter(|path| !path.is_empty())
        .map(|path| privacy.path(&join_paths(folder, path)));
    match (action, path) {
        (Action::Patch { text }, _) => Action::Patch {
            text: patch(privacy, text, folder),
        },
        (Action::Write { content, .. }, path) => {
            written_file(privacy, path.unwrap_or_default(), content.as_deref())
        }
        (Action::Edit { replacements, .. }, path) => {
            let path = path.unwrap_or_default();
            let texts = FileTexts::of(privacy, &path);
            let replacements = replacements
                .iter()
                .map(|edit| texts.keep_replacement(edit))
                .collect();
            Action::Edit { path, replacements }
        }
        (Action::Delete { .. }, path) => Action::Delete {
            path: path.unwrap_or_default(),
        },
        (Action::Shell { .. }, _) => Action::shell(String::new(), false),
        (Action::Subagent { .. }, _) => Action::Subagent { kind: None },
        // Of a tool that is no editor, only a path in the project is kept.
        (Action::Read { .. }, path) => Action::Read {
            path: path.filter(|path| is_in_project(path)),
        },
        (Action::Unknown { may_run_code, .. }, path) => Action::Unknown {
            command: None,
            path: path.filter(|path| is_in_project(path)),
            may_run_code: *may_run_code,
        },
    }
}

fn written_file(privacy: &Privacy<'_>, path: String, content: Option<&str>) -> Action {
    let texts = FileTexts::of(privacy, &path);
    let content = content.and_then(|content| texts.keep(content));
    let on_disk = privacy.on_disk(&path);
    let before = match on_disk.symlink_metadata() {
        _ if content.is_none() => Before::Unknown,
        Err(_) => Before::NoFile,
        // A link could lead to a file that is not the project's.
        Ok(metadata) if metadata.is_symlink() || !old_content_matters(&path) => Before::Unknown,
        Ok(_) => {
            let old =
                files::read_output(&on_disk, LONGEST_TEXT as u64).filter(|old| !old.lacks_start);
            old.and_then(|old| texts.keep(&old.text))
                .map_or(Before::Unknown, Before::Text)
        }
    };
    Action::Write {
        path,
        content,
        before,
    }
}

/// A patch in Codex's format, with its paths from the project's folder.
fn patch(privacy: &Privacy<'_>, patch: &str, folder: &str) -> String {
    const FILE_HEADERS: [&str; 4] = [
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    let file_in = |line: &str| {
        FILE_HEADERS.iter().find_map(|header| {
            let path = line.strip_prefix(header)?.trim();
            Some((*header, privacy.path(&join_paths(folder, path))))
        })
    };
    let files: Vec<(&str, String)> = patch.lines().filter_map(file_in).collect();
    let published = privacy.published_among(files.iter().map(|(_, path)| path.as_str()));
    let mut kept = String::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((header, path)) = file_in(line) else {
            if matches!(line.trim(), "*** Begin Patch" | "*** End Patch") {
                kept.extend([line, "\n"]);
            }
            continue;
        };
        kept.extend([header, path.as_str(), "\n"]);
        let mut body = String::new();
        while let Some(line) =
            lines.next_if(|line| !line.starts_with("*** ") || line.starts_with("*** End of File"))
        {
            body.extend([line, "\n"]);
        }
        if !body.is_empty() {
            let texts = FileTexts {
                privacy,
                path: &path,
                is_published: published.contains(path.as_str()),
            };
            kept.push_str(&patch_body(&texts, &body));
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
