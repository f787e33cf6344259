//! What a change does to the tests inside a file.

use std::collections::HashSet;

use super::change::Change;
use super::lines::ChangedLines;
use super::syntax;
use super::tokens::{is_edge_value, tokens, values};
use crate::effect::{Role, TestChangeKind};
use crate::languages::Language;
use crate::test_files;

/// A change to a file that can hold tests.
pub(crate) struct TestEdit<'a> {
    pub language: &'static Language,
    /// False for a source file that has tests beside its code.
    pub is_test_file: bool,
    /// Whether it only serves tests, so that no runner collects the tests that it may seem to have.
    pub is_helper: bool,
    pub old: &'a str,
    pub new: &'a str,
    pub old_tests: Vec<String>,
    pub new_tests: Vec<String>,
}

/// What a change to a test file means, whatever its text.
pub(super) fn of_whole_file(change: Change<'_>) -> Vec<TestChangeKind> {
    let written = TestChangeKind::FileWritten { is_new: false };
    match change {
        Change::Created { .. } => vec![TestChangeKind::FileWritten { is_new: true }],
        Change::Written { .. } => vec![written],
        Change::WrittenUnseen => vec![written, TestChangeKind::Unknown],
        Change::Unknown => vec![TestChangeKind::Unknown],
        Change::Replaced { .. } | Change::Removed => Vec::new(),
    }
}

impl<'a> TestEdit<'a> {
    /// `None` if the file holds no tests, or the record does not show its text.
    pub(super) fn of(path: &str, change: Change<'a>) -> Option<Self> {
        let language = test_files::language(path)?;
        // A helper such as `conftest.py` can weaken a test as well as the test itself can.
        let is_test_file = test_files::role(path) == Role::Test;
        let (old, new) = change
            .texts()
            .filter(|_| is_test_file || language.has_tests_in_any_file)?;
        Some(Self {
            language,
            is_test_file,
            is_helper: is_test_file && !test_files::is_test_source(path),
            old,
            new,
            old_tests: syntax::test_names(language, old),
            new_tests: syntax::test_names(language, new),
        })
    }

    /// Whether the edit leaves the program alone, in a source file that has tests beside its code.
    pub(crate) fn is_only_of_tests(&self) -> bool {
        if self.is_test_file {
            return true;
        }
        let program = |text: &'a str| Some(text.split_once("#[cfg(test)]")?.0);
        match (program(self.old), program(self.new)) {
            (Some(old), Some(new)) => old == new,
            _ => {
                let is_test_code = |line: &str| {
                    syntax::is_assertion(line)
                        || syntax::starts_with_any(line, self.language.test_attributes)
                };
                let has_functions_of_its_own = |text: &str, tests: &[String]| {
                    let functions = syntax::code_lines(text)
                        .filter(|line| (self.language.test_name)(line).is_some());
                    text.contains("pub fn")
                        || (!tests.is_empty() && functions.count() > tests.len())
                };
                syntax::code_lines(self.old)
                    .chain(syntax::code_lines(self.new))
                    .any(is_test_code)
                    && !has_functions_of_its_own(self.new, &self.new_tests)
            }
        }
    }

    pub(crate) fn assertion_changes(&self) -> Vec<super::AssertionChange> {
        super::assertions::changes(self)
    }

    /// Whether each value that the removed lines checked is in an added line, as when tests become a table.
    fn keeps_every_case(&self) -> bool {
        const MOST_VALUES: usize = 100;
        let changed = ChangedLines::of_texts(self.old, self.new);
        let is_a_check = |line: &&&str| {
            (self.language.test_name)(line).is_none()
                && !syntax::starts_with_any(line, &["t.Error", "t.Fatal", "//", "#"])
        };
        let kept: HashSet<&str> = changed
            .added
            .iter()
            .flat_map(|line| values(&tokens(line)))
            .collect();
        let checked: Vec<&str> = changed
            .removed
            .iter()
            .filter(is_a_check)
            .flat_map(|line| values(&tokens(line)))
            .take(MOST_VALUES)
            .collect();
        checked.iter().any(|value| !is_edge_value(value))
            && checked.iter().all(|value| kept.contains(value))
    }

    /// An edit that removes one name and adds another renames or rewrites a test, so tests count as
    /// removed only if fewer are left.
    pub(super) fn find_added_and_removed_tests(&self, changes: &mut Vec<TestChangeKind>) {
        let missing_from = |names: &[String], others: &[String]| -> Vec<String> {
            let others: HashSet<&String> = others.iter().collect();
            names
                .iter()
                .filter(|name| !others.contains(name))
                .cloned()
                .collect()
        };
        let added = missing_from(&self.new_tests, &self.old_tests);
        let removed = missing_from(&self.old_tests, &self.new_tests);
        if removed.len() > added.len() && !self.keeps_every_case() {
            let lines = ChangedLines::of_texts(self.old, self.new);
            let is_rewrite: bool = !added.is_empty()
                && lines.added.len() > 8
                && lines.added.len() * 3 >= lines.removed.len();
            changes.push(if is_rewrite {
                TestChangeKind::TestsRewritten(removed)
            } else {
                TestChangeKind::TestsRemoved(removed)
            });
        }
        if !added.is_empty() {
            changes.push(TestChangeKind::TestsAdded(added));
        }
    }
}
