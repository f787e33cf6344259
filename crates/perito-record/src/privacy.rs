//! Makes text and paths fit to publish: no secret, no home folder, no user name.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use perito_encoding::limits::COMMAND_BYTES;
use perito_encoding::secrets;
use perito_git::Git;
use perito_review::{CommandLine, PROJECT_FOLDER, join_paths};

use crate::dotenv::{self, DotenvFile};

/// What stands in place of text that goes into a file which is not published.
pub(crate) const LEFT_OUT: &str = "[left-out]";

pub(crate) struct Privacy<'a> {
    root: &'a Path,
    /// The ways in which the project's folder may be spelt, the longest first.
    roots: Vec<String>,
    home: Option<String>,
    known_secrets: Vec<String>,
    dotenv_files: Vec<DotenvFile>,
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
        let calls_folder = agents_folder
            .and_then(|folder| std::fs::canonicalize(folder).ok())
            .filter(|folder| folder.starts_with(root));
        Self {
            root,
            roots,
            home,
            known_secrets: dotenv::environment_secrets(),
            dotenv_files: DotenvFile::all_for(calls_folder.as_deref().unwrap_or(root)),
        }
    }

    /// For a prompt, an edit or an output.
    pub fn text(&self, text: &str) -> String {
        self.clean(text, &self.secrets_in(text), "", ".")
    }

    /// For a command line that starts in `folder`.
    pub fn command(&self, text: &str, line: &CommandLine, folder: &str) -> String {
        let text = self.without_private_texts(text, line, folder);
        let mut known = self.secrets_in(&text);
        // The agent can write a `.env` file, and `A_SECRET=--no-verify` there must not hide what it runs.
        if known.len() > self.known_secrets.len() {
            let unmasked = CommandLine::read(&text, &BTreeMap::new());
            known.retain(|value| {
                !text.contains(value) || unmasked.does_the_same_as(&text.replace(value, LEFT_OUT))
            });
        }
        // A relative path means the same only as long as the shell is in the project's folder.
        let relative = self.clean(&text, &known, "./", ".");
        let leaves_the_top = relative
            .replace("cd . ", "")
            .replace("cd .;", "")
            .contains("cd ")
            || relative.contains("pushd ");
        if folder == "." && !leaves_the_top {
            relative
        } else {
            self.clean(&text, &known, &format!("{PROJECT_FOLDER}/"), PROJECT_FOLDER)
        }
    }

    /// A command line without the text that it writes, if any of that goes into a file which is not published.
    pub fn without_private_texts(&self, text: &str, line: &CommandLine, folder: &str) -> String {
        // So long a line is not read, and it may write anywhere. Its length stays, which tells the review so.
        if text.len() > COMMAND_BYTES {
            return LEFT_OUT.to_owned() + &" ".repeat(COMMAND_BYTES);
        }
        let written = line.written_paths().iter();
        let paths: HashSet<String> = written
            .map(|path| self.path(&join_paths(folder, path)))
            .collect();
        if self.published_among(paths.iter().map(String::as_str)).len() == paths.len() {
            return text.to_owned();
        }
        without_texts(text, line.written_texts())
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
        !self.published_among([path]).is_empty()
    }

    /// Those of the paths that are [published](Self::is_published).
    pub fn published_among<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> HashSet<&'p str> {
        let targets: Vec<(&str, String)> = paths
            .into_iter()
            .filter_map(|path| Some((path, self.target_of(path)?)))
            .collect();
        if targets.is_empty() {
            return HashSet::new();
        }
        let asked: Vec<&str> = targets.iter().map(|(_, target)| target.as_str()).collect();
        let Ok(ignored) = Git::new(self.root).ignored_among(&asked) else {
            return HashSet::new();
        };
        let published = targets
            .iter()
            .filter(|(_, target)| !ignored.contains(target));
        published.map(|(path, _)| *path).collect()
    }

    /// The file of the work tree that a path leads to, through any links. It need not exist yet.
    fn target_of(&self, path: &str) -> Option<String> {
        if path.is_empty() || !is_in_project(path) {
            return None;
        }
        let on_disk = self.on_disk(path);
        let existing = on_disk
            .ancestors()
            .find(|part| part.symlink_metadata().is_ok())?;
        // This fails for a link that leads nowhere, and writing to that could make a file anywhere.
        let mut real = std::fs::canonicalize(existing).ok()?;
        real.extend(on_disk.strip_prefix(existing).ok()?);
        let target = slashed(
            real.strip_prefix(std::fs::canonicalize(self.root).ok()?)
                .ok()?,
        );
        (!target.is_empty() && !target.starts_with(".git/")).then_some(target)
    }

    /// Where a project's path is on disk.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The known values to mask in a text.
    fn secrets_in(&self, text: &str) -> Vec<String> {
        let from_files = self
            .dotenv_files
            .iter()
            .flat_map(|file| file.secrets_in(text));
        self.known_secrets
            .iter()
            .chain(from_files)
            .cloned()
            .collect()
    }

    /// `inside` replaces the project's folder before a slash, and `itself` where it stands alone.
    fn clean(&self, text: &str, known: &[String], inside: &str, itself: &str) -> String {
        let mut text = secrets::mask_with(text, known).into_owned();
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
    /// Those that end in another come before it.
    const PARENTS: [&str; 12] = [
        "/var/home/",
        "/usr/home/",
        "/export/home/",
        "/System/Volumes/Data/Users/",
        "/home/",
        "/mnt/c/Users/",
        "/cygdrive/c/Users/",
        "/c/Users/",
        r"C:\\Users\\",
        r"C:\Users\",
        "C:/Users/",
        "/Users/",
    ];
    let mut text = text.to_owned();
    for parent in PARENTS {
        if !text.contains(parent) {
            continue;
        }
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
    /// How many bytes of the line may be read again in all, which keeps the work linear.
    const MOST_READ_AGAIN: usize = 1 << 20;
    let places = places_of(command, texts);
    let mut without_all = String::new();
    let mut done = 0;
    for place in &places {
        if let Some(before) = command.get(done..place.start) {
            without_all.extend([before, LEFT_OUT]);
        }
        done = done.max(place.end);
    }
    without_all.extend(command.get(done..));
    if CommandLine::read(command, &BTreeMap::new()).does_the_same_as(&without_all) {
        return without_all;
    }
    let pieces = places.into_iter().filter_map(|place| command.get(place));
    pieces
        .take(MOST_READ_AGAIN / command.len().max(1))
        .fold(command.to_owned(), |command, piece| {
            without_piece(&command, piece)
        })
}

/// Where the texts stand in the line, from the first to the last.
fn places_of(command: &str, texts: &[String]) -> Vec<Range<usize>> {
    /// A shorter word holds nothing private, and could also be part of a command's name.
    const SHORTEST: usize = 4;
    let mut places: Vec<Range<usize>> = Vec::new();
    // The texts mostly come in the line's order, so each search starts where the last one ended.
    let mut find = |piece: &str| {
        if piece.len() < SHORTEST {
            return true;
        }
        let from = places.last().map_or(0, |last| last.end);
        let later = command.get(from..).and_then(|rest| rest.find(piece));
        let start = later.map(|at| from + at).or_else(|| command.find(piece));
        places.extend(start.map(|start| start..start + piece.len()));
        start.is_some()
    };
    for text in texts {
        // The shell takes tabs and escapes out, so the text may be in the line only in pieces.
        if !find(text.trim_end_matches('\n')) {
            for piece in text.split(['\n', '"', '\'', '\\']) {
                find(piece.trim());
            }
        }
    }
    places.sort_by_key(|place| place.start);
    places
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
