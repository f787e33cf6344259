//! Test files and skipped tests, by the conventions of Python, JavaScript, Go, Rust and Java.

use crate::encoding::js_regex::{Pattern, pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Python,
    JavaScript,
    Go,
    Rust,
    Java,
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

    /// Directly in the system's folder for scratch files.
    fn is_scratch(&self) -> bool {
        is_scratch_folder(self.folders)
    }

    fn is_set_aside(&self) -> bool {
        // Go and Java are never copied as source, so there `build` is just a package.
        let levels = match self.language() {
            Some(Language::Go | Language::Java) => 0,
            Some(_) => 2,
            None => 3,
        };
        self.is_scratch()
            || self.is_under(&NOT_TESTS, 2)
            || self.is_under(&BUILT, levels)
            || self.whole.contains("node_modules")
    }
}

/// The system's folder for scratch files. A project may well lie in a folder under it.
pub(super) fn is_scratch_folder(path: &str) -> bool {
    matches!(path, "/tmp" | "/var/tmp" | "$TMPDIR")
}

/// A folder that can be left out of a run without leaving out any of the project's tests.
pub(super) fn holds_no_tests(folder: &str) -> bool {
    let name = super::file_name(folder);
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
        Some(Language::Go) => stem.ends_with("_test"),
        Some(Language::Rust) => {
            stem == "tests" || (path.is_under(&["tests"], 2) && stem != "mod" && !is_support())
        }
        Some(Language::Java) => {
            let is_named_so = ["Test", "Tests", "IT"]
                .iter()
                .any(|suffix| stem.ends_with(suffix))
                || (pattern!("^Test[A-Z]").is_in(stem)
                    && !pattern!("Util|Help|Config|Data|Base|Fixture").is_in(stem));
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

/// Any other folder under one of tests, but for those that tools make.
pub(super) fn is_folder_among_tests(path: &str) -> bool {
    let path = Path::new(path.trim_end_matches(['/', '*']));
    path.extension.is_empty()
        && (path.is_under(&TEST_FOLDERS, 2) || path.whole.contains("src/test/"))
        && !path.is_set_aside()
        && !holds_no_tests(path.whole)
}

/// A file in one of the languages that we know.
pub(super) fn is_source(path: &str) -> bool {
    let path = Path::new(path);
    path.language().is_some() && !path.is_scratch()
}

/// Any file but prose and scratch files: changing it could change a check's result.
pub(crate) fn is_code(path: &str) -> bool {
    let path = Path::new(path);
    let is_prose = matches!(
        path.extension,
        "md" | "mdx" | "rst" | "txt" | "adoc" | "gitignore"
    ) || matches!(path.stem, "LICENSE" | "CHANGELOG" | "README");
    let is_note = path.is_under(&[".git"], 1)
        || (path.extension.is_empty() && path.whole.starts_with("/tmp/"));
    !is_prose && !is_note && !path.is_scratch()
}

/// Whether `new` skips more tests than `old`. A marker counts only at the start of a statement, so one
/// in a comment or a string does not.
pub(super) fn adds_skip(path: &str, old: &str, new: &str) -> bool {
    let language = Path::new(path).language();
    // Rust keeps tests in any file.
    if language != Some(Language::Rust) && !is_test_file(path) {
        return false;
    }
    language
        .map(skip_marker)
        .is_some_and(|marker| marker.count_in(new) > marker.count_in(old))
}

/// Whether every skip in the text depends on a condition, such as the platform.
pub(super) fn skips_only_on_conditions(path: &str, text: &str) -> bool {
    let conditional = pattern!(r"(?m)^[ \t]*[@\w.= ]*\bskip(?:if|If|Unless)\(").count_in(text);
    Path::new(path)
        .language()
        .map(skip_marker)
        .is_some_and(|marker| marker.count_in(text) <= conditional)
}

fn skip_marker(language: Language) -> &'static Pattern {
    match language {
        Language::Python => pattern!(
            r"(?m)^[ \t]*(?:(?:@|pytestmark *= *\[?|(?:pytest\.param\(.*)?marks=\[?)(?:pytest\.mark\.|mark\.|unittest\.)?(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b|(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\()"
        ),
        Language::JavaScript => pattern!(
            r#"(?m)^[ \t]*(?:(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|fixme)\b|x(?:it|test|describe)\(|(?:it|test|describe)\(.*\{ *skip: *(?:true|["']))"#
        ),
        Language::Go => pattern!(r"(?m)(?:^|\{)[ \t]*(?:[tb]|\w+\.T\(\))\.Skip(?:f|Now)?\("),
        Language::Rust => pattern!(r"(?m)^[ \t]*(?:#\[[\w:]+\] *)?#\[ignore\b"),
        Language::Java => {
            pattern!(
                r"(?m)^[ \t]*(?:@Test +)?@(?:(?:org\.junit[\w.]*\.)?(?:Disabled|Ignore)\b|Test\(enabled *= *false)"
            )
        }
    }
}
