//! Which languages' tests a change needs.

use std::collections::BTreeMap;

use perito_encoding::text::file_name;

use crate::languages::{LANGUAGES, Language};
use crate::prose::is_among_tests;
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::test_files::{self, folder_of_all_tests};

/// The tests that a project has in one language.
pub struct Suite {
    language: &'static Language,
    /// The deepest folder that holds them all.
    folder: String,
    /// The changed files that only they can test.
    pub changed: Vec<String>,
}

impl Suite {
    pub fn language(&self) -> &'static str {
        self.language.name
    }

    /// Whether a run takes in all of these tests.
    pub fn is_run_by(&self, run: &Run) -> bool {
        run.kind() == CheckKind::Test
            && run.may_test(self.language)
            && run.takes_in_folder(&self.folder)
    }
}

/// The suites of the base that bear on these changed files. `holds_tests` says whether a file of the
/// base has tests beside its code.
pub fn suites_for_change<E>(
    changed: &[&str],
    on_base: &[&str],
    holds_tests: &dyn Fn(&str) -> Result<bool, E>,
) -> Result<Vec<Suite>, E> {
    let mut suites: Vec<Suite> = Vec::new();
    for &language in LANGUAGES.iter().filter(|language| !language.is_any()) {
        let is_own = |path: &&str| language_of(path) == Some(language);
        let files = || on_base.iter().copied().filter(is_own);
        let tests: Vec<&str> = files()
            .filter(|path| test_files::is_test_file(path))
            .collect();
        let mut top_folders: Vec<&str> = tests.iter().map(|path| top_folder(path)).collect();
        top_folders.dedup();
        top_folders.sort_unstable();

        let is_data_of_these_tests = |path: &str| {
            !test_files::is_source(path)
                && is_among_tests(path)
                && top_folders.binary_search(&top_folder(path)).is_ok()
        };
        let is_configuration = |path: &str| {
            let mut names = language.configuration_files.iter();
            names.any(|name| file_name(path).starts_with(name))
        };
        let own_changes: Vec<String> = changed
            .iter()
            .filter(|path| is_own(path) || is_configuration(path) || is_data_of_these_tests(path))
            .map(|path| (*path).to_owned())
            .collect();
        if own_changes.is_empty() {
            continue;
        }
        let mut has_tests: bool = !tests.is_empty();
        for path in files().filter(|_| language.has_tests_in_any_file) {
            has_tests = has_tests || holds_tests(path)?;
        }
        if has_tests {
            suites.push(Suite {
                language,
                folder: folder_of_all_tests(files()),
                changed: own_changes,
            });
        }
    }
    Ok(suites)
}

/// Whether a run is known to be in a file's own language, so that the file needs no other suite.
pub fn is_surely_tested_by(path: &str, run: &Run) -> bool {
    language_of(path).is_some_and(|language| run.may_test(language))
}

/// Of some files that are missing from a work tree, one test for each language in each missing folder.
/// `is_there` says whether a folder is left. An empty path stands for too many to list.
pub fn one_test_per_suite<'a>(
    missing: impl Iterator<Item = &'a str>,
    is_there: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    const MOST_LISTED: usize = 100;
    let mut tests: BTreeMap<(&str, Option<&str>), &str> = BTreeMap::new();
    for path in missing.filter(|path| test_files::is_test_source(path)) {
        let mut folders = path
            .match_indices('/')
            .filter_map(|(end, _)| path.get(..end));
        let parent: &str = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let folder: &str = folders.find(|folder| !is_there(folder)).unwrap_or(parent);
        let language: Option<&str> = language_of(path).map(|language| language.name);
        tests.entry((folder, language)).or_insert(path);
        if tests.len() > MOST_LISTED {
            return vec![String::new()];
        }
    }
    tests.into_values().map(String::from).collect()
}

/// A component of Vue or Svelte is tested by JavaScript's runners.
fn language_of(path: &str) -> Option<&'static Language> {
    match path.rsplit_once('.') {
        Some((_, "vue" | "svelte")) => test_files::language("component.js"),
        _ => test_files::language(path),
    }
}

fn top_folder(path: &str) -> &str {
    path.split_once('/').map_or("", |(top, _)| top)
}
