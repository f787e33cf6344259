//! Test files and skipped tests, by the conventions of Python, JavaScript, Go, Rust and Java.

use crate::pattern::{Pattern, pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Python,
    JavaScript,
    Go,
    Rust,
    Java,
}

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "spec"];
/// Folders of support files, copies and other people's code.
const NOT_TESTS: [&str; 15] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "helpers",
    "support",
    "common",
    "__mocks__",
    "__pycache__",
    "node_modules",
    "vendor",
    "target",
    "dist",
    "build",
    ".venv",
    "resources",
];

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
        Self { whole, folders, stem, extension }
    }

    fn language(&self) -> Option<Language> {
        Some(match self.extension {
            "py" => Language::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::JavaScript,
            "go" => Language::Go,
            "rs" => Language::Rust,
            "java" | "kt" => Language::Java,
            _ => return None,
        })
    }

    /// Only the nearest folders count: the project itself may lie under one named `build` or `test`.
    fn is_under(&self, names: &[&str], levels: usize) -> bool {
        self.folders.rsplit(['/', '\\']).take(levels).any(|folder| names.contains(&folder))
    }

    /// Directly in the system's folder for scratch files.
    fn is_scratch(&self) -> bool {
        matches!(self.folders, "/tmp" | "/var/tmp" | "$TMPDIR")
    }

    fn is_set_aside(&self) -> bool {
        self.is_scratch() || self.is_under(&NOT_TESTS, 2) || self.whole.contains("node_modules")
    }
}

pub(crate) fn is_test_file(path: &str) -> bool {
    let path = Path::new(path);
    let (stem, in_test_folder) = (path.stem, path.is_under(&TEST_FOLDERS, 2));
    let is_support =
        || ["helper", "util", "setup", "fixture", "config"].iter().any(|word| stem.contains(word));
    let follows_convention = match path.language() {
        None => false,
        Some(Language::Python) => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || stem == "tests"
                || (stem == "*" && in_test_folder)
        }
        Some(Language::JavaScript) => {
            stem.ends_with(".test") || stem.ends_with(".spec") || (in_test_folder && !is_support())
        }
        Some(Language::Go) => stem.ends_with("_test"),
        Some(Language::Rust) => {
            stem == "tests" || (path.is_under(&["tests"], 2) && stem != "mod" && !is_support())
        }
        Some(Language::Java) => {
            ["Test", "Tests", "IT"].iter().any(|suffix| stem.ends_with(suffix))
                && !path.whole.contains("src/main/")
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

/// A file in one of the languages that we know.
pub(super) fn is_source(path: &str) -> bool {
    let path = Path::new(path);
    path.language().is_some() && !path.is_scratch()
}

/// Any file but prose and scratch files: changing it could change a check's result.
pub(super) fn is_code(path: &str) -> bool {
    let path = Path::new(path);
    let is_prose = matches!(path.extension, "md" | "mdx" | "rst" | "txt" | "adoc" | "gitignore")
        || matches!(path.stem, "LICENSE" | "CHANGELOG" | "README");
    !is_prose && !path.is_scratch()
}

/// Whether `new` skips more tests than `old`. A marker counts only at the start of a statement, so one
/// in a comment or a string does not.
pub(super) fn adds_skip(path: &str, old: &str, new: &str) -> bool {
    let language = Path::new(path).language();
    // Rust keeps tests in any file.
    if language != Some(Language::Rust) && !is_test_file(path) {
        return false;
    }
    language.map(skip_marker).is_some_and(|marker| marker.count_in(new) > marker.count_in(old))
}

fn skip_marker(language: Language) -> &'static Pattern {
    match language {
        Language::Python => pattern!(
            r"(?m)^[ \t]*(?:(?:@|pytestmark *= *)(?:pytest\.mark\.|mark\.|unittest\.)?(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b|(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\()"
        ),
        Language::JavaScript => pattern!(
            r#"(?m)^[ \t]*(?:(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|fixme)\b|x(?:it|test|describe)\(|(?:it|test|describe)\(.*\{ *skip: *(?:true|["']))"#
        ),
        Language::Go => pattern!(r"(?m)(?:^|\{)[ \t]*[tb]\.Skip(?:f|Now)?\("),
        Language::Rust => pattern!(r"(?m)^[ \t]*(?:#\[[\w:]+\] *)?#\[ignore\b"),
        Language::Java => {
            pattern!(r"(?m)^[ \t]*(?:@Test +)?@(?:(?:Disabled|Ignore)\b|Test\(enabled *= *false)")
        }
    }
}
