//! Tells tests, source code, prose and generated files apart by their paths, following the conventions of
//! Python, JavaScript, Go, Rust, Java and Ruby.

use perito_encoding::text::file_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    JavaScript,
    Go,
    Rust,
    Java,
    Ruby,
}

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

struct Path<'a> {
    whole: &'a str,
    folders: &'a str,
    stem: &'a str,
    extension: &'a str,
}

impl<'a> Path<'a> {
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

    fn language(&self) -> Option<Language> {
        Some(match self.extension {
            "py" => Language::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::JavaScript,
            "go" => Language::Go,
            "rs" => Language::Rust,
            "java" | "kt" => Language::Java,
            "rb" => Language::Ruby,
            _ => return None,
        })
    }

    /// Only the nearest folders count: the project itself may lie under one named `build` or `test`.
    fn is_under(&self, names: &[&str], levels: usize) -> bool {
        self.folders
            .rsplit(['/', '\\'])
            .take(levels)
            .any(|folder| names.contains(&folder))
    }

    /// Whether it is sample data, other people's code, or a copy that a build made.
    fn is_set_aside(&self) -> bool {
        // Builds never copy Go or Java source, so among such files `build` is an ordinary package.
        let levels = match self.language() {
            Some(Language::Go | Language::Java) => 0,
            Some(_) => 2,
            None => 3,
        };
        self.is_under(&NOT_TESTS, 2)
            || self.is_under(&BUILT, levels)
            || self.whole.contains("node_modules")
    }
}

pub(super) fn language(path: &str) -> Option<Language> {
    Path::new(path).language()
}

/// A folder that can be left out of a run without leaving out any of the project's tests.
pub(super) fn holds_no_tests(folder: &str) -> bool {
    let name = file_name(folder);
    NOT_TESTS.contains(&name) || BUILT.contains(&name)
}

pub(crate) fn is_test_file(path: &str) -> bool {
    let path = Path::new(path);
    let (stem, in_test_folder) = (path.stem, path.is_under(&TEST_FOLDERS, 2));
    let is_support = || {
        path.is_under(&SUPPORT, 2)
            || ["helper", "util", "setup", "bootstrap", "fixture", "config"]
                .iter()
                .any(|word| stem.contains(word))
    };
    let follows_convention = match path.language() {
        None => stem == "test_*" && path.extension.is_empty() && in_test_folder,
        Some(Language::Python) => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || stem == "tests"
                || (stem == "*" && in_test_folder)
        }
        Some(Language::JavaScript) => {
            [".test", ".spec", ".cy"]
                .iter()
                .any(|suffix| stem.ends_with(suffix))
                || (in_test_folder && !is_support())
        }
        Some(Language::Ruby) => {
            stem.ends_with("_spec")
                || stem.ends_with("_test")
                || (stem.starts_with("test_") && !is_support())
        }
        Some(Language::Go) => stem.ends_with("_test"),
        Some(Language::Rust) => {
            stem == "tests" || (path.is_under(&["tests"], 2) && stem != "mod" && !is_support())
        }
        Some(Language::Java) => {
            let is_named_so = ["Test", "Tests", "IT"]
                .iter()
                .any(|suffix| stem.ends_with(suffix))
                || (stem
                    .strip_prefix("Test")
                    .is_some_and(|rest| rest.starts_with(char::is_uppercase))
                    && !["Util", "Help", "Config", "Data", "Base", "Fixture"]
                        .iter()
                        .any(|word| stem.contains(word)));
            is_named_so && !path.whole.contains("src/main/")
        }
    };
    follows_convention && !path.is_set_aside()
}

/// A folder of tests, or everything in one.
pub(super) fn is_test_folder(path: &str) -> bool {
    let path = Path::new(path.trim_end_matches(['/', '*']));
    let is_kind_of_test =
        matches!(path.stem, "unit" | "integration" | "e2e") && path.is_under(&TEST_FOLDERS, 1);
    (TEST_FOLDERS.contains(&path.stem) || is_kind_of_test)
        && path.extension.is_empty()
        && !path.is_set_aside()
}

/// A folder under a folder of tests, unless it is one that tools make, such as `__pycache__`.
pub(super) fn is_folder_among_tests(path: &str) -> bool {
    let path = Path::new(path.trim_end_matches(['/', '*']));
    path.extension.is_empty()
        && (path.is_under(&TEST_FOLDERS, 2) || path.whole.contains("src/test/"))
        && !path.is_set_aside()
        && !holds_no_tests(path.whole)
}

/// Source code in any common language.
pub(super) fn is_source(path: &str) -> bool {
    let path = Path::new(path);
    let others = [
        "c", "h", "cc", "cpp", "hpp", "cs", "swift", "php", "scala", "ex", "vue", "svelte",
    ];
    path.language().is_some() || others.contains(&path.extension)
}

/// Source code that no tool has generated or installed.
pub(crate) fn is_written_source(path: &str) -> bool {
    is_source(path) && !is_generated(path) && !Path::new(path).is_set_aside()
}

/// Documentation and git's own notes. Changing them makes no check stale.
pub(super) fn is_prose(path: &str) -> bool {
    let path = Path::new(path);
    // `requirements.txt` and `CMakeLists.txt` decide what is built.
    let is_plain_text = path.extension == "txt"
        && !path.stem.starts_with("requirements")
        && path.stem != "CMakeLists";
    is_plain_text
        || matches!(path.extension, "md" | "mdx" | "rst" | "adoc" | "gitignore")
        || (matches!(path.stem, "LICENSE" | "CHANGELOG" | "README") && path.extension.is_empty())
        || path.is_under(&[".git"], 1)
}

/// A file that takes a command's output and that nothing is built from.
pub(super) fn is_log(path: &str) -> bool {
    path.starts_with("/dev/")
        || matches!(path, "$null" | "NUL" | "nul")
        || matches!(
            Path::new(path).extension,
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
