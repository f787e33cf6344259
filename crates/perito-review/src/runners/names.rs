//! What the name of a script, a target or a hook's step says about what it does.

use perito_encoding::text::is_listed;

use super::check::{CheckKind, TestScope};

/// The words that suggest each kind. The first kind wins, so `test:types` is a type check.
const KINDS: [(CheckKind, &str); 6] = [
    (
        CheckKind::Typecheck,
        "typecheck typechecks typechecking type types typing tsc mypy pyright",
    ),
    (
        CheckKind::Format,
        "fmt format formatting prettier black isort gofmt rustfmt spotless",
    ),
    (
        CheckKind::Lint,
        "lint linter linters linting clippy vet eslint oxlint stylelint markdownlint biome ruff flake8 pylint rubocop golangci staticcheck checkstyle ktlint detekt pmd spotbugs shellcheck",
    ),
    (
        CheckKind::Test,
        "test tests e2e runtests unittest unittests spec specs pytest jest vitest mocha rspec",
    ),
    (CheckKind::Build, "build compile assemble"),
    (
        CheckKind::Other,
        "check checks ci verify validate precommit",
    ),
];
const NEVER_ENDS: &str = "watch serve";
/// `test:ui` waits for a person, but `lint:ui` and `build:dev` do not.
const INTERACTIVE: &str = "dev ui open";
const PREPARES: &str = "setup install clean seed prepare init reset teardown up down start stop deploy publish list report";
/// `check-prerequisites` looks at the machine, and not at the code.
const SURROUNDINGS: &str =
    "prerequisites prereqs env environment tools updates status health connection";
const GENERATES: &str = "gen generate codegen";
const FIXES: &str = "fix write apply update autocorrect";
/// Beside `test`, these words say how the tests are run, and leave none out.
const WHOLE: &str = "run all full ci cov coverage race verbose quiet once check";
const LANGUAGES: &str = "go cargo npm bun py python js";
const PARTS: &str = "unit integration e2e smoke functional acceptance system";

pub(super) enum Purpose {
    Check(CheckKind),
    Rewrite,
    Watch,
    Unknown,
}

/// A name as lowercase words: `test:unit`, `test-unit` and `testUnit` are alike.
pub(super) struct Name(Vec<String>);

impl Name {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut follows_lowercase = false;
        for character in name.chars() {
            if follows_lowercase && character.is_ascii_uppercase() {
                spaced.push(' ');
            }
            follows_lowercase = character.is_ascii_lowercase();
            spaced.push(character.to_ascii_lowercase());
        }
        let words = spaced.split(|character: char| !character.is_alphanumeric());
        Self(
            words
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_listed(list, word))
    }

    pub fn kind(&self) -> Option<CheckKind> {
        if self.has(NEVER_ENDS) || self.has(PREPARES) || self.has(GENERATES) {
            return None;
        }
        // `build:test` and `build:types` build something, and run no test or type check.
        if self.0.first().is_some_and(|word| word == "build") {
            return Some(CheckKind::Build);
        }
        let (kind, _) = KINDS.iter().find(|(_, words)| self.has(words))?;
        if *kind == CheckKind::Test && self.has(INTERACTIVE) {
            return None;
        }
        if *kind == CheckKind::Other && self.has(SURROUNDINGS) {
            return None;
        }
        Some(*kind)
    }

    pub fn purpose(&self) -> Purpose {
        match self.kind() {
            // A formatter checks only when it is asked to.
            Some(CheckKind::Format) if !self.has("check lint verify test ci") => Purpose::Rewrite,
            Some(kind) => Purpose::Check(kind),
            None if self.has("watch") => Purpose::Watch,
            None if self.has(GENERATES) || self.has("fix") => Purpose::Rewrite,
            None => Purpose::Unknown,
        }
    }

    pub fn names_a_language(&self) -> bool {
        self.has(LANGUAGES)
    }

    pub fn rewrites_files(&self) -> bool {
        self.has(FIXES)
    }

    /// How many of the tests a script of this name runs.
    pub fn scope(&self) -> TestScope {
        let is_plain = |word: &String| {
            is_listed(WHOLE, word)
                || is_listed(LANGUAGES, word)
                || is_listed(FIXES, word)
                || KINDS.iter().any(|(_, words)| is_listed(words, word))
        };
        if self.has(PARTS) {
            TestScope::Part
        } else if self.0.iter().all(is_plain) {
            TestScope::Whole
        } else {
            TestScope::Unknown
        }
    }
}

impl CheckKind {
    /// The kind that a script's, a target's or a producer's name for a check suggests.
    pub fn from_name(name: &str) -> Option<Self> {
        Name::new(name).kind()
    }
}
