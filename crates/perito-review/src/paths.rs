//! Paths as agents write them, and where they lie with respect to the project.

use std::borrow::Cow;

use perito_encoding::text::file_name;

/// Where a file or a folder is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the project, at this relative path. The project's own folder is the empty path.
    Project(String),
    /// In a temporary folder or among the agent's own notes, outside the project.
    Scratch,
    /// Elsewhere, as in another checkout, or under a variable whose value is not known.
    Elsewhere(String),
}

impl Place {
    /// Its path for messages and comparisons. `None` for scratch files, which no rule looks at.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Project(path) | Self::Elsewhere(path) => Some(path),
            Self::Scratch => None,
        }
    }
}

/// Temporary folders. Those in which agents keep plans and memories count too.
const SCRATCH_FOLDERS: [&str; 9] = [
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/var/folders",
    "/private/var",
    "/dev",
    "$TMPDIR",
    "${TMPDIR}",
    "$env:TEMP",
];
const SCRATCH_PARTS: [&str; 2] = ["/AppData/Local/Temp", "/.cache/"];

/// What Perito's recorder writes in place of the project's own folder, where a relative path would not do.
pub const PROJECT_FOLDER: &str = "$PROJECT";

/// The top of the work tree that a command line starts in.
pub(super) const GIT_TOP: &str = "$(git rev-parse --show-toplevel)";

/// `path` as seen from `base`, with `.` and `..` resolved and with forward slashes.
pub fn join(base: &str, path: &str) -> String {
    let path = with_forward_slashes(path);
    let base = with_forward_slashes(if is_absolute(&path) { "" } else { base });
    let start = if base.is_empty() { &path } else { &base };
    let root = if start.starts_with('/') { "/" } else { "" };
    let mut joined = String::with_capacity(base.len() + 1 + path.len());
    // Each command of a script joins a path to the same folder, so that folder is copied whole if it can be.
    let (resolved, unresolved) = if is_resolved(&base) {
        (&*base, "")
    } else {
        (root, &*base)
    };
    joined.push_str(resolved);
    for part in unresolved.split(['/']).chain(path.split(['/'])) {
        match part {
            "" | "." => {}
            ".." if has_known_parent(&joined) => {
                joined.truncate(joined.rfind('/').unwrap_or(0).max(root.len()));
            }
            _ => {
                if joined.len() > root.len() {
                    joined.push('/');
                }
                joined.push_str(part);
            }
        }
    }
    joined
}

/// Whether `..` takes off the last part of `path`. A variable or a home folder stands for any number of parts.
fn has_known_parent(path: &str) -> bool {
    let last: &str = file_name(path);
    let is_home: bool = last == path && is_absolute(path);
    !matches!(last, "" | "..") && !last.contains('$') && !is_home
}

/// Whether `path` surely has no part that is empty, `.` or `..`.
fn is_resolved(path: &str) -> bool {
    !path.is_empty() && !path.ends_with(['/', '.']) && !path.contains("//") && !path.contains("./")
}

/// Git Bash writes `C:\work` as `/c/work`, and one session can use both.
fn with_forward_slashes(path: &str) -> Cow<'_, str> {
    let path = if path.contains('\\') {
        Cow::Owned(path.replace('\\', "/"))
    } else {
        Cow::Borrowed(path)
    };
    match (
        path.get(..1),
        path.get(1..).and_then(|rest| rest.strip_prefix(":/")),
    ) {
        (Some(drive), Some(rest)) => Cow::Owned(format!("/{}/{rest}", drive.to_ascii_lowercase())),
        _ => path,
    }
}

/// A home folder, a redacted one and a variable all count, since none is relative to the shell's folder.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~', '$']) || path.starts_with("[REDACTED")
}

/// Whether `path` is `folder` or lies under it. Everything relative lies under the empty path.
pub fn is_within(path: &str, folder: &str) -> bool {
    if folder.is_empty() {
        return !is_absolute(path);
    }
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a path lies where agents and people keep other work trees inside a project.
pub(crate) fn is_in_nested_work_tree(path: &str) -> bool {
    path.contains(".worktrees/") || path.contains(".claude/worktrees/")
}

/// `path` is a result of [`join`]. `project` is the project's folder, or empty if that is not known.
pub(super) fn locate(path: &str, project: &str) -> Place {
    let project = if is_within(path, PROJECT_FOLDER) {
        PROJECT_FOLDER
    } else {
        project
    };
    if !project.is_empty() && is_within(path, project) {
        let relative: &str = path.strip_prefix(project).unwrap_or(path);
        return locate_relative(relative.trim_start_matches('/'));
    }
    if SCRATCH_FOLDERS.iter().any(|folder| is_within(path, folder))
        || SCRATCH_PARTS
            .iter()
            .chain(perito_session::agents::all().flat_map(|agent| agent.note_folders))
            .any(|part| path.contains(part))
    {
        Place::Scratch
    } else {
        locate_relative(path)
    }
}

fn locate_relative(path: &str) -> Place {
    if is_absolute(path) || path.starts_with("..") {
        Place::Elsewhere(path.to_owned())
    } else {
        Place::Project(path.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn dots_drives_and_slashes_are_resolved() {
        for (base, path, expected) in [
            ("", "", ""),
            ("/", "", "/"),
            ("a//b/", "./c", "a/b/c"),
            ("a/b", "../../..", ".."),
            ("a//b", "c", "a/b/c"),
            ("a/./b", "c", "a/b/c"),
            ("a/b/..", "c", "a/c"),
            ("a/b..", "..", "a"),
            ("", "/a/..", "/"),
            ("..", "../a/../b", "../../b"),
            ("/a", "..", "/"),
            ("/a", "../../b", "/../b"),
            ("a", "/b/../c", "/c"),
            ("a", "~/b", "~/b"),
            ("a", "~/..", "~/.."),
            ("$X", "..", "$X/.."),
            ("a/$X/b", "../..", "a/$X/.."),
            ("$PROJECT", "../other", "$PROJECT/../other"),
            ("C:\\work", "src\\a.py", "/c/work/src/a.py"),
            ("/c/work", "D:/other", "/d/other"),
        ] {
            assert_eq!(join(base, path), expected, "{base} and {path}");
        }
    }
}
