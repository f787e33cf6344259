//! What a change does to the tests inside a file.

use std::collections::HashSet;

use super::change::Change;
use super::syntax;
use crate::effect::TestChangeKind;
use crate::languages::Language;
use crate::test_files;

/// A change to a file that can hold tests.
pub(crate) struct TestEdit<'a> {
    pub language: &'static Language,
    /// False for a source file that has tests beside its code.
    pub is_test_file: bool,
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
        let is_test_file = test_files::is_test_file(path);
        let (old, new) = change
            .texts()
            .filter(|_| is_test_file || language.has_tests_in_any_file)?;
        Some(Self {
            language,
            is_test_file,
            old,
            new,
            old_tests: syntax::test_names(language, old),
            new_tests: syntax::test_names(language, new),
        })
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
        if removed.len() > added.len() {
            changes.push(TestChangeKind::TestsRemoved(removed));
        }
        if !added.is_empty() {
            changes.push(TestChangeKind::TestsAdded(added));
        }
    }
}
