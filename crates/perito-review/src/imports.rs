//! Tells from one line of code whether it brings in a given source file.

use std::collections::{BTreeMap, HashSet};

use aho_corasick::AhoCorasick;
use perito_encoding::text::{file_name, is_listed};

use crate::edits::tokens::mentions;
use crate::languages::Language;
use crate::test_files;

/// Files that stand for their folder.
const INDEX_FILES: &str = "__init__ index mod main lib";
/// Files that a runner or an interpreter loads without being told to.
const ALWAYS_LOADED: &str = "conftest.py sitecustomize.py usercustomize.py";
const IMPORTING_WORDS: &str = "import from require require_relative require_once use using mod include import_module load alias";

/// The folders and the file names of the files that git does not ignore.
#[derive(Default)]
pub struct NamesInGit<'a> {
    folders: HashSet<&'a str>,
    file_names: HashSet<&'a str>,
}

impl<'a> FromIterator<&'a str> for NamesInGit<'a> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(paths: I) -> Self {
        let mut names = Self::default();
        for path in paths {
            names.file_names.insert(file_name(path));
            names.folders.insert("");
            for (slash, _) in path.match_indices('/') {
                names.folders.extend(path.get(..slash));
            }
        }
        names
    }
}

/// The names by which other code may refer to a source file.
pub struct SourceName<'a> {
    path: &'a str,
    stem: &'a str,
    folder: &'a str,
    language: Option<&'static Language>,
    /// Whether git has files in its folder. If not, importing the folder is importing ignored code.
    is_folder_in_git: bool,
    /// Whether git has a file of the same name, which an import of that name alone would mean.
    has_namesake: bool,
}

impl<'a> SourceName<'a> {
    pub fn new(path: &'a str, in_git: &NamesInGit<'_>) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        Self {
            path,
            stem: name.rsplit_once('.').map_or(name, |(stem, _)| stem),
            folder,
            language: test_files::language(path),
            is_folder_in_git: in_git.folders.contains(folder),
            has_namesake: in_git.file_names.contains(name),
        }
    }

    /// A line that brings it in has one of these words.
    fn words(&self) -> impl Iterator<Item = &'a str> {
        let words: [&str; 2] = match self.installed_package() {
            Some(package) => [package, ""],
            None if is_listed(INDEX_FILES, self.stem) && !self.folder.is_empty() => {
                [file_name(self.folder), ""]
            }
            None if self.is_folder_in_git => [self.stem, ""],
            None => [self.stem, file_name(self.folder)],
        };
        words.into_iter().filter(|word| !word.is_empty())
    }

    /// `left-pad` for `node_modules/left-pad/lib/pad.js`.
    fn installed_package(&self) -> Option<&'a str> {
        let (_, inside) = ["node_modules/", "site-packages/"]
            .into_iter()
            .find_map(|folder| self.path.rsplit_once(folder))?;
        let name: &str = inside.split('/').find(|part| !part.starts_with('@'))?;
        Some(name.trim_end_matches(".py"))
    }

    /// Whether it takes effect with no import.
    pub fn is_always_loaded(&self) -> bool {
        self.is_folder_in_git && is_listed(ALWAYS_LOADED, file_name(self.path))
    }

    /// Whether another file sees it with no import, as in one package of Go or Java.
    pub fn is_in_package_of(&self, other: &str) -> bool {
        self.language
            .is_some_and(|language| language.is_compiled && !language.has_tests_in_any_file)
            && !test_files::is_test_file(self.path)
            && test_files::language(other) == self.language
            && other.rsplit_once('/').map_or("", |(folder, _)| folder) == self.folder
    }

    /// Whether this line of the file `importer` brings it in.
    pub fn is_imported_by(&self, importer: &str, line: &str) -> bool {
        let line: &str = line.trim();
        let is_comment: bool = ["# ", "//", "* "]
            .iter()
            .any(|start| line.starts_with(start));
        let is_same_language: bool = match (test_files::language(importer), self.language) {
            (Some(one), Some(other)) => one == other,
            _ => test_files::is_source(importer),
        };
        if is_comment || !test_files::is_source(importer) {
            return false;
        }
        if !self.folder.is_empty() && line.contains(self.path) {
            return true;
        }
        if !test_files::is_source(self.path) {
            return line.contains(file_name(self.path));
        }
        // In Go's block of imports, a line is only a quoted path.
        let is_an_import: bool = IMPORTING_WORDS.split(' ').any(|word| mentions(line, word))
            || (line.ends_with('"') && line.contains('/') && line.split(' ').count() <= 2);
        let names_folder: bool = mentions(line, file_name(self.folder));
        let names_it: bool = if let Some(package) = self.installed_package() {
            mentions(line, package)
        } else if !self.is_folder_in_git && names_folder {
            true
        } else if is_listed(INDEX_FILES, self.stem) && !self.folder.is_empty() {
            names_folder
        } else {
            mentions(line, self.stem) && (names_folder || !self.has_namesake)
        };
        is_same_language && is_an_import && names_it
    }
}

/// The first few of `sources` that one of `files` imports. Each file is a path and its text, and is searched
/// once for all of them, since a change may stop tracking all of `node_modules`.
pub fn imported_among<'a, 'b>(
    sources: &[SourceName<'a>],
    files: impl Iterator<Item = (&'b str, String)>,
) -> Vec<&'a str> {
    /// A reader needs no more examples.
    const MOST_FOUND: usize = 8;
    let mut by_word: BTreeMap<&str, Vec<&SourceName<'a>>> = BTreeMap::new();
    for source in sources {
        for word in source.words() {
            by_word.entry(word).or_default().push(source);
        }
    }
    let Ok(search) = AhoCorasick::new(by_word.keys()) else {
        // There are too many to search for, so none is known to be unused.
        let first = sources.iter().take(MOST_FOUND);
        return first.map(|source| source.path).collect();
    };
    let with_word: Vec<Vec<&SourceName<'a>>> = by_word.into_values().collect();
    let mut found: Vec<&str> = Vec::new();
    for (importer, text) in files {
        for line in text.lines() {
            let mut words: Vec<usize> = search
                .find_overlapping_iter(line)
                .map(|word| word.pattern().as_usize())
                .collect();
            words.sort_unstable();
            words.dedup();
            for source in words
                .iter()
                .filter_map(|word| with_word.get(*word))
                .flatten()
            {
                if !found.contains(&source.path) && source.is_imported_by(importer, line) {
                    found.push(source.path);
                }
                if found.len() == MOST_FOUND {
                    return found;
                }
            }
        }
    }
    found
}
