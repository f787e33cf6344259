//! Makes text and paths fit to publish: no secret, no home folder, no user name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use perito_encoding::secrets;
use perito_git::Git;
use perito_review::{CommandLine, PROJECT_FOLDER, join_paths};

/// What stands in place of text that goes into a file which is not published.
const LEFT_OUT: &str = "[left-out]";

pub(crate) struct Privacy<'a> {
    root: &'a Path,
    /// The ways in which the project's folder may be spelt, the longest first.
    roots: Vec<String>,
    home: Option<String>,
    known_secrets: Vec<String>,
}

impl<'a> Privacy<'a> {
    /// `agents_folder` is the folder as the agent names it, which may lead through a link.
    pub fn new(root: &'a Path, agents_folder: Option<&Path>) -> Self {
        let mut roots = vec![slashed(root)];
        let is_root = |folder: &&Path| std::fs::canonicalize(folder).is_ok_and(|real| real == root);
        roots.extend(
            agents_folder
                .into_iter()
                .flat_map(Path::ancestors)
                .find(is_root)
                .map(slashed),
        );
        let home = std::env::home_dir()
            .map(|home| slashed(&home))
            .filter(|home| home.len() > 1);
        if let Some(home) = &home {
            let from_home: Vec<String> = roots
                .iter()
                .filter_map(|root| root.strip_prefix(home))
                .filter(|rest| rest.starts_with('/'))
                .map(String::from)
                .collect();
            roots.extend(
                from_home
                    .iter()
                    .flat_map(|rest| [format!("~{rest}"), format!("$HOME{rest}")]),
            );
        }
        roots.retain(|root| root.len() > 1);
        roots.sort_by_key(|root| std::cmp::Reverse(root.len()));
        roots.dedup();
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        Self {
            root,
            roots,
            home,
            known_secrets: secrets::known_values(environment),
        }
    }

    /// For a prompt, an edit or an output.
    pub fn text(&self, text: &str) -> String {
        self.clean(text, "", ".")
    }

    /// For a command line that starts in `folder`.
    pub fn command(&self, text: &str, line: &CommandLine, folder: &str) -> String {
        let mut text = text.to_owned();
        if line
            .written_paths()
            .iter()
            .any(|path| !self.is_published(&self.path(&join_paths(folder, path))))
        {
            text = without_texts(&text, line.written_texts());
        }
        // A relative path means the same only as long as the shell is in the project's folder.
        let relative = self.clean(&text, "./", ".");
        let leaves_the_top = relative
            .replace("cd . ", "")
            .replace("cd .;", "")
            .contains("cd ")
            || relative.contains("pushd ");
        if folder == "." && !leaves_the_top {
            relative
        } else {
            self.clean(&text, &format!("{PROJECT_FOLDER}/"), PROJECT_FOLDER)
        }
    }

    /// A path from the project's folder, which is `.` itself. One outside the project stays absolute,
    /// but without the home folder.
    pub fn path(&self, path: &str) -> String {
        let path = join_paths("", path);
        for root in &self.roots {
            match path.strip_prefix(&join_paths("", root)) {
                Some("") => return ".".to_owned(),
                Some(rest) if rest.starts_with('/') => {
                    return self.text(rest.trim_start_matches('/'));
                }
                _ => {}
            }
        }
        if path.is_empty() {
            ".".to_owned()
        } else {
            self.text(&path)
        }
    }

    /// Whether a result of [`path`](Self::path) is a file of the project's that git does not ignore.
    /// Only the text of such a file may be published.
    pub fn is_published(&self, path: &str) -> bool {
        is_in_project(path) && !path.starts_with(".git/") && !Git::new(self.root).ignores(path)
    }

    /// Where a project's path is on disk.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// `inside` replaces the project's folder before a slash, and `itself` where it stands alone.
    fn clean(&self, text: &str, inside: &str, itself: &str) -> String {
        let mut text = secrets::mask_with(text, &self.known_secrets).into_owned();
        for root in &self.roots {
            text = replace_folder(&text, root, inside, itself);
        }
        if let Some(home) = &self.home {
            text = replace_folder(&text, home, "~/", "~");
            // Claude Code and pytest make folder names from the home folder and from the user's name.
            let user = home.rsplit('/').next().unwrap_or_default();
            text = text.replace(
                &format!(
                    "{}-",
                    home.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
                ),
                "-home-",
            );
            text = text.replace(&format!("pytest-of-{user}"), "pytest-of-user");
        }
        without_home_folders(&text)
    }
}

/// Whether a result of [`Privacy::path`] is inside the project.
pub(crate) fn is_in_project(path: &str) -> bool {
    !path.starts_with(['/', '~', '$']) && path != ".." && !path.starts_with("../")
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .trim_start_matches(r"\\?\")
        .replace('\\', "/")
        .trim_end_matches('/')
        .to_owned()
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// Replaces a folder where it is a whole path or the start of one, and not part of a longer name.
fn replace_folder(text: &str, folder: &str, inside: &str, itself: &str) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(folder) {
        result.push_str(before);
        rest = after;
        let name_goes_on = after.trim_start_matches('.').starts_with(is_in_name);
        match after.strip_prefix('/') {
            _ if name_goes_on => result.push_str(folder),
            Some(within)
                if within.starts_with(|character: char| {
                    !character.is_whitespace() && !"\"';".contains(character)
                }) =>
            {
                result.push_str(inside);
                rest = within;
            }
            _ => result.push_str(itself),
        }
    }
    result + rest
}

/// Replaces anyone's home folder at the start of a path. `src/pages/home/index.tsx` is left alone.
fn without_home_folders(text: &str) -> String {
    let mut text = text.to_owned();
    for parent in ["/home/", "C:\\Users\\", "C:/Users/", "/Users/"] {
        let mut result = String::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once(parent) {
            result.push_str(before);
            let after_name = after
                .trim_start_matches(|character: char| is_in_name(character) || character == '.');
            if result.ends_with(|character: char| is_in_name(character) || character == '.')
                || after_name.len() == after.len()
            {
                result.push_str(parent);
                rest = after;
            } else {
                result.push('~');
                rest = after_name;
            }
        }
        text = result + rest;
    }
    text
}

/// A command line without these parts of it.
fn without_texts(command: &str, texts: &[String]) -> String {
    /// A shorter word holds nothing private, and could also be part of a command's name.
    const SHORTEST: usize = 4;
    /// Each text has the line read again, so this keeps the work linear.
    const MOST_TEXTS: usize = 200;
    let mut command = command.to_owned();
    for text in texts
        .iter()
        .take(MOST_TEXTS)
        .map(|text| text.trim_end_matches('\n'))
    {
        // The shell takes tabs and escapes out, so the text may be in the line only in pieces.
        let pieces: Vec<&str> = if command.contains(text) {
            vec![text]
        } else {
            text.split(['\n', '"', '\'', '\\']).map(str::trim).collect()
        };
        for piece in pieces
            .into_iter()
            .filter(|piece| piece.len() >= SHORTEST)
            .take(MOST_TEXTS)
        {
            command = without_piece(&command, piece);
        }
    }
    command
}

/// A printed word may also be a word of a command, as in `git push --force; echo --force > log`. That
/// one must stay, or the record would hide what ran.
fn without_piece(command: &str, piece: &str) -> String {
    const MOST_TRIES: usize = 4;
    let positions: Vec<usize> = command
        .match_indices(piece)
        .map(|(position, _)| position)
        .take(MOST_TRIES)
        .collect();
    let replaced_at = |position: usize| {
        let mut text = command.to_owned();
        text.replace_range(position..position + piece.len(), LEFT_OUT);
        text
    };
    let line = CommandLine::read(command, &BTreeMap::new());
    positions
        .into_iter()
        .map(replaced_at)
        .find(|text| line.does_the_same_as(text))
        .unwrap_or_else(|| command.to_owned())
}
