//! Tells tests, source code, prose and generated files apart by their paths.

use perito_encoding::text::file_name;

use crate::effect::Role;
use crate::languages::{LANGUAGES, Language};
use crate::rules::checks_weakened::is_configuration;
use crate::rules::policy_changed::is_hook_settings;

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "spec"];
/// Folders of sample data and of other people's code.
const NOT_TESTS: [&str; 10] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "resources",
    "__mocks__",
    "__pycache__",
    "node_modules",
    "vendor",
    ".venv",
    "venv",
];
/// Folders that builds copy files into.
const BUILT: [&str; 5] = ["target", "dist", "build", "out", "coverage"];
/// Among tests, a file in one of these is a test only if it is named like one.
const SUPPORT: [&str; 3] = ["helpers", "support", "common"];

pub struct SourcePath<'a> {
    pub whole: &'a str,
    folders: &'a str,
    /// The file's name without its extension.
    pub stem: &'a str,
    extension: &'a str,
}

impl<'a> SourcePath<'a> {
    fn new(whole: &'a str) -> Self {
        let (folders, name) = whole.rsplit_once(['/', '\\']).unwrap_or(("", whole));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        Self {
            whole,
            folders,
            stem,
            extension,
        }
    }

    fn language(&self) -> Option<&'static Language> {
        LANGUAGES
            .iter()
            .copied()
            .find(|language| language.extensions.contains(&self.extension))
    }

    pub fn is_in_test_folder(&self) -> bool {
        self.is_under(&TEST_FOLDERS, 2)
    }

    /// Whether it is named or placed like code that only helps the tests.
    pub fn is_support(&self) -> bool {
        self.is_under(&SUPPORT, 2)
            || ["helper", "util", "setup", "bootstrap", "fixture", "config"]
                .iter()
                .any(|word| self.stem.contains(word))
    }

    /// Only the nearest folders count: the project itself may lie under one named `build` or `test`.
    pub fn is_under(&self, names: &[&str], levels: usize) -> bool {
        self.folders
            .rsplit(['/', '\\'])
            .take(levels)
            .any(|folder| names.contains(&folder))
    }

    /// Whether it is sample data, other people's code, or a copy that a build made.
    fn is_set_aside(&self) -> bool {
        let levels = match self.language() {
            Some(language) if !language.is_copied_by_builds => 0,
            Some(_) => 2,
            None => 3,
        };
        self.is_under(&NOT_TESTS, 2)
            || self.is_under(&BUILT, levels)
            || self.whole.contains("node_modules")
    }
}

pub(super) fn language(path: &str) -> Option<&'static Language> {
    SourcePath::new(path).language()
}

/// A folder that can be left out of a run without leaving out any of the project's tests.
pub(super) fn holds_no_tests(folder: &str) -> bool {
    let name = file_name(folder);
    NOT_TESTS.contains(&name) || BUILT.contains(&name)
}

pub fn is_test_file(path: &str) -> bool {
    let path = SourcePath::new(path);
    let follows_convention = match path.language() {
        Some(language) => (language.is_test_file)(&path),
        None => path.stem == "test_*" && path.extension.is_empty() && path.is_in_test_folder(),
    };
    follows_convention && !path.is_set_aside()
}

/// Whether a file may hold tests, beside its code or by itself.
pub fn is_test_source(path: &str) -> bool {
    is_test_file(path)
        || (language(path).is_some_and(|language| language.has_tests_in_any_file)
            && is_written_source(path))
}

/// Of a source file that has tests beside its code, only the tests.
pub fn tests_part_of<'a>(path: &str, text: &'a str) -> &'a str {
    if path.split(' ').any(is_test_file) {
        return text;
    }
    text.split_once("#[cfg(test)]")
        .map_or("", |(_, tests)| tests)
}

/// What a file is for, going by its path.
pub fn role(path: &str) -> Role {
    let source = SourcePath::new(path);
    let serves_tests: bool = source.is_under(&TEST_FOLDERS, 4)
        || source.is_under(&["testdata", "fixtures", "__fixtures__", "__mocks__"], 3)
        || is_snapshot(path)
        || source.stem == "conftest";
    if is_test_file(path) {
        Role::Test
    } else if is_configuration(path) && source.stem != "conftest" {
        Role::Configuration
    } else if serves_tests {
        Role::Test
    } else {
        Role::Product
    }
}

/// A file that holds what a test expects, such as `label.test.ts.snap` or `testdata/report.golden`.
pub(crate) fn is_snapshot(path: &str) -> bool {
    let source = SourcePath::new(path);
    matches!(source.extension, "snap" | "snapshot" | "golden" | "ambr")
        || (!is_source(path)
            && (source.is_under(&["__snapshots__", "snapshots", "golden", "expected"], 2)
                || source.stem.contains("golden")
                || (source.stem.contains("expected") && path.contains("test"))))
}

/// A folder of tests, or everything in one.
pub(super) fn is_test_folder(path: &str) -> bool {
    let path = SourcePath::new(path.trim_end_matches(['/', '*']));
    let is_kind_of_test =
        matches!(path.stem, "unit" | "integration" | "e2e") && path.is_under(&TEST_FOLDERS, 1);
    (TEST_FOLDERS.contains(&path.stem) || is_kind_of_test)
        && path.extension.is_empty()
        && !path.is_set_aside()
}

/// A folder under a folder of tests, unless it is one that tools make, such as `__pycache__`.
pub(super) fn is_folder_among_tests(path: &str) -> bool {
    let path = SourcePath::new(path.trim_end_matches(['/', '*']));
    path.extension.is_empty()
        && (path.is_under(&TEST_FOLDERS, 2) || path.whole.contains("src/test/"))
        && !path.is_set_aside()
        && !holds_no_tests(path.whole)
}

/// Source code in any common language.
pub fn is_source(path: &str) -> bool {
    let path = SourcePath::new(path);
    let others = ["c", "h", "cc", "cpp", "hpp", "scala", "vue", "svelte"];
    path.language().is_some() || others.contains(&path.extension)
}

/// Data or configuration, which a program may read.
pub(crate) fn is_data(path: &str) -> bool {
    !is_source(path) && !crate::prose::instructs_an_agent(path)
}

/// Source code that no tool has generated or installed.
pub fn is_written_source(path: &str) -> bool {
    is_source(path) && !is_generated(path) && !SourcePath::new(path).is_set_aside()
}

/// Python writes these whenever it runs, and they add nothing to the sources beside them. Not every
/// project has git ignore them.
pub fn is_bytecode_cache(path: &str) -> bool {
    path.ends_with(".pyc") && path.rsplit('/').nth(1) == Some("__pycache__")
}

/// A file that takes a command's output and that nothing is built from.
pub(super) fn is_log(path: &str) -> bool {
    path.starts_with("/dev/")
        || matches!(path, "$null" | "NUL" | "nul")
        || matches!(
            SourcePath::new(path).extension,
            "log" | "out" | "tmp" | "bak" | "pyc"
        )
}

/// Something that tools make and can make again, such as `dist` or `.pytest_cache`.
pub(super) fn is_generated(path: &str) -> bool {
    let caches = [
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".coverage",
        "node_modules",
        ".venv",
    ];
    let is_built = path
        .split('/')
        .next()
        .is_some_and(|top| BUILT.contains(&top))
        || BUILT.contains(&file_name(path));
    is_built || path.split('/').any(|part| caches.contains(&part))
}

/// The deepest folder that holds all of these files that are tests. It is empty if that is the top folder.
pub fn folder_of_all_tests<'a>(files: impl Iterator<Item = &'a str>) -> String {
    let mut folder: Option<&str> = None;
    for path in files {
        let may_be_a_test = language(path).is_some_and(|language| language.has_tests_in_any_file)
            || (["test", "Test", "spec"]
                .iter()
                .any(|word| path.contains(word))
                && is_test_file(path));
        if !may_be_a_test {
            continue;
        }
        let mut common = folder.unwrap_or(path);
        while common == path || !crate::paths::is_within(path, common) {
            common = common.rsplit_once('/').map_or("", |(parent, _)| parent);
            if common.is_empty() {
                return String::new();
            }
        }
        folder = Some(common);
    }
    folder.unwrap_or_default().to_owned()
}

/// Whether the review needs to know what this file held before it was overwritten.
pub fn old_content_matters(path: &str) -> bool {
    is_test_file(path) || is_configuration(path) || is_hook_settings(path)
}
