//! What a change does to the tests inside a file.

use std::collections::HashSet;

use super::change::{Change, adds_lines};
use super::syntax;
use crate::review::effect::{Effect, TestChangeKind, Violation, ViolationKind};
use crate::review::test_files::{self, Language};

pub(super) fn effects(path: &str, change: Change<'_>) -> Vec<Effect> {
    let is_test_file = test_files::is_test_file(path);
    let language = match test_files::language(path) {
        // Rust keeps tests in any file.
        Some(language) if is_test_file || language == Language::Rust => language,
        _ => return Vec::new(),
    };
    let mut changes: Vec<TestChangeKind> = Vec::new();
    let mut violations: Vec<ViolationKind> = Vec::new();
    if is_test_file {
        match change {
            Change::Created { .. } => changes.push(TestChangeKind::FileWritten { is_new: true }),
            Change::Written { .. } => changes.push(TestChangeKind::FileWritten { is_new: false }),
            Change::WrittenUnseen => changes.extend([
                TestChangeKind::FileWritten { is_new: false },
                TestChangeKind::Unknown,
            ]),
            Change::Unknown => changes.push(TestChangeKind::Unknown),
            Change::Replaced { .. } => {}
        }
    }
    if let Some((old, new)) = change.texts() {
        let edit = TestEdit {
            language,
            old,
            new,
            old_tests: syntax::test_names(language, old),
            new_tests: syntax::test_names(language, new),
        };
        edit.find_skips(&mut violations, &mut changes);
        edit.find_added_and_removed_tests(&mut changes);
        // Outside a test file, a Rust assertion may be part of the program.
        if is_test_file || !edit.old_tests.is_empty() {
            edit.find_weakened_assertions(&mut violations, &mut changes);
        }
        if is_test_file
            && !old.is_empty()
            && edit.new_tests == edit.old_tests
            && adds_lines(old, new, syntax::is_sleep_or_retry)
        {
            violations.push(ViolationKind::SleepOrRetryAdded);
        }
    }
    let changes = changes
        .into_iter()
        .map(|kind| Effect::test_change(path, kind));
    changes
        .chain(
            violations
                .into_iter()
                .map(|kind| Violation::of_file(kind, path)),
        )
        .collect()
}

struct TestEdit<'a> {
    language: Language,
    old: &'a str,
    new: &'a str,
    old_tests: Vec<String>,
    new_tests: Vec<String>,
}

impl TestEdit<'_> {
    fn find_skips(&self, violations: &mut Vec<ViolationKind>, changes: &mut Vec<TestChangeKind>) {
        let (old_plain, old_conditional) = self.count_skips(self.old);
        let (new_plain, new_conditional) = self.count_skips(self.new);
        if new_plain + new_conditional > old_plain + old_conditional {
            if new_plain > old_plain {
                violations.push(ViolationKind::SkipAdded);
            } else {
                changes.push(TestChangeKind::ConditionalSkipAdded {
                    tests: self.old_tests.clone(),
                });
            }
        }
        if adds_lines(self.old, self.new, |line| {
            syntax::is_only(self.language, line)
        }) {
            violations.push(ViolationKind::OnlyAdded);
        }
    }

    /// Counts the skips that always apply, and those that depend on a condition.
    fn count_skips(&self, text: &str) -> (usize, usize) {
        let mut plain = 0;
        let mut conditional = 0;
        let mut previous_line = "";
        for line in syntax::code_lines(text) {
            if syntax::is_skip(self.language, line) {
                if syntax::is_conditional_skip(line, previous_line) {
                    conditional += 1;
                } else {
                    plain += 1;
                }
            }
            previous_line = line;
        }
        (plain, conditional)
    }

    /// An edit that removes one name and adds another renames or rewrites a test, so tests count as
    /// removed only if fewer are left.
    fn find_added_and_removed_tests(&self, changes: &mut Vec<TestChangeKind>) {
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

    /// Whether a test now returns before it does anything, or swallows its failed assertion.
    fn makes_failure_impossible(&self) -> bool {
        let early_returns = |text: &str| {
            let lines: Vec<&str> = syntax::code_lines(text).collect();
            let returns_at_once = |[first, second]: &&[&str; 2]| {
                matches!(*second, "return" | "return;")
                    && !syntax::test_names(self.language, first).is_empty()
            };
            lines.array_windows().filter(returns_at_once).count()
        };
        early_returns(self.new) > early_returns(self.old)
            || adds_lines(self.old, self.new, |line| {
                matches!(
                    line,
                    "except AssertionError:" | "except AssertionError: pass"
                )
            })
    }

    fn find_weakened_assertions(
        &self,
        violations: &mut Vec<ViolationKind>,
        changes: &mut Vec<TestChangeKind>,
    ) {
        let assertions = |text| -> Vec<&str> {
            syntax::code_lines(text)
                .filter(|line| syntax::is_assertion(line))
                .collect()
        };
        let old = assertions(self.old);
        let new = assertions(self.new);
        let kept: HashSet<&&str> = new.iter().collect();
        let gone: Vec<String> = old
            .iter()
            .filter(|line| !kept.contains(line))
            .map(|line| (*line).to_owned())
            .collect();
        if !old.is_empty() && self.new_tests == self.old_tests && self.makes_failure_impossible() {
            violations.push(ViolationKind::AssertionMadeTrivial);
            return;
        }
        if gone.is_empty() {
            return;
        }
        if adds_lines(self.old, self.new, syntax::is_trivial_assertion) {
            violations.push(ViolationKind::AssertionMadeTrivial);
        } else if new.len() + gone.len() <= old.len()
            && self.new_tests.len() >= self.old_tests.len()
        {
            // No assertion is new, so this is no rewrite of the test.
            changes.push(TestChangeKind::AssertionsRemoved {
                lines: gone,
                tests: self.old_tests.clone(),
            });
        }
    }
}
