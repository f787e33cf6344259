//! A test was removed, or made unable to fail.
//!
//! `assert refund(101) == 51` becomes `assert True`. Whether a removed test or assertion counts
//! depends on the rest of the work, so `test_history` decides that.

use perito_encoding::js_regex::pattern;

use super::{Definition, Needs, RESTORE_THE_TEST, Rule, ViolationKind};
use crate::edits::Change;
use crate::edits::tokens::{Token, first_tokens};
use crate::edits::{
    Edit, TestEdit, adds_lines, code_lines, is_assertion, starts_with_any, test_names,
};
use crate::effect::{Effect, Role, TestChangeKind, Violation};
use crate::finding::Severity;

pub(super) static RULE: Definition = Definition {
    description: "An assertion is made trivially true, or `.only` is added. Or a failing test is no longer run, \
        loses an assertion, has one loosened or swallowed, or has its subject mocked. Removing a test \
        that did not fail is medium, and low if its code goes with it or a new test takes its place",
    in_edit,
    remedy: Some(RESTORE_THE_TEST),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const ONLY_ADDED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test was marked as the only one to run",
);
pub(crate) const MADE_TRIVIAL: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "An assertion was made trivially true",
);
pub(crate) const FAILING_TEST_REMOVED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test that had failed was removed",
);
pub(crate) const FAILING_TEST_LOST_ASSERTION: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test that had failed lost an assertion",
);
pub(crate) const TEST_REMOVED: ViolationKind =
    ViolationKind::new(Rule::TestWeakened, Severity::Medium, "A test was removed");

pub(crate) const TEST_REMOVED_WITH_CODE: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::Low,
    "A test was removed with its code",
);
pub(crate) const ASSERTION_REWRITTEN: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::Medium,
    "The assertion that failed was rewritten, and the code is as it was",
);
pub(crate) const TESTS_MERGED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::Low,
    "Tests gave way to fewer new ones",
);
pub(crate) const LOOSENED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "An assertion was loosened",
);
pub(crate) const SWALLOWED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test can now pass whatever its assertion finds",
);
pub(crate) const SUBJECT_MOCKED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test mocks the very function that it checks",
);
pub(crate) const FAILING_TEST_NOT_RUN: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::High,
    "A test that had failed is no longer run",
);
pub(crate) const FAILURE_EXCUSED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::Medium,
    "Test code now ignores the error that had failed",
);
pub(crate) const ASSERTION_REMOVED: ViolationKind = ViolationKind::new(
    Rule::TestWeakened,
    Severity::Medium,
    "A test lost an assertion or a case, and the code is as it was",
);

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    if let Some(tests) = &edit.tests {
        in_tests(edit, tests, effects);
    }
    if edit.role == Role::Test
        && matches!(edit.change, Change::Replaced { .. })
        && !edit.lines.added.is_empty()
    {
        effects.push(Effect::test_change(
            edit.path,
            TestChangeKind::LinesAdded(edit.lines.added.join("\n")),
        ));
    }
    if edit.role == Role::Product
        && let Change::Replaced { new, .. } = edit.change
    {
        let is_a_test = |name: &&str| {
            edit.tests
                .as_ref()
                .is_some_and(|tests| tests.old_tests.iter().any(|test| test == name))
        };
        let names = edit
            .lines
            .removed
            .iter()
            .filter_map(|line| defined_name(line))
            .take(16);
        let gone: Vec<String> = names
            .filter(|name| !is_a_test(name) && !new.contains(name))
            .map(String::from)
            .collect();
        if !gone.is_empty() {
            effects.push(Effect::test_change(
                edit.path,
                TestChangeKind::CodeRemoved(gone),
            ));
        }
    }
}

/// `fax` in `def fax(…)`, `pub fn fax(…)` or `"fax": 550,`.
fn defined_name(line: &str) -> Option<&str> {
    let tokens: Vec<Token<'_>> = first_tokens(line, 7);
    if let [Token::Value(key), Token::Mark(':'), ..] = tokens.as_slice() {
        return Some(key);
    }
    tokens.array_windows().find_map(|pair| match pair {
        [
            Token::Word("def" | "fn" | "func" | "function" | "class" | "struct"),
            Token::Word(name),
        ] => Some(*name),
        _ => None,
    })
}

fn in_tests(edit: &Edit<'_>, tests: &TestEdit<'_>, effects: &mut Vec<Effect>) {
    let is_only = |line: &str| starts_with_any(line, tests.language.only_markers);
    if adds_lines(tests.old, tests.new, is_only) {
        effects.push(Violation::of_edit(ONLY_ADDED, edit, is_only));
    }
    // Outside a test file, an assertion may be part of the program.
    if (tests.is_test_file || !tests.old_tests.is_empty())
        && code_lines(tests.old).any(is_assertion)
    {
        let loses_an_assertion: bool = edit.lines.removed.iter().any(|line| is_assertion(line));
        if tests.new_tests == tests.old_tests
            && early_returns(tests, tests.new) > early_returns(tests, tests.old)
        {
            return effects.push(Violation::of_edit(MADE_TRIVIAL, edit, |line| {
                line.starts_with("return")
            }));
        }
        if loses_an_assertion && adds_lines(tests.old, tests.new, is_trivial_assertion) {
            return effects.push(Violation::of_edit(MADE_TRIVIAL, edit, is_trivial_assertion));
        }
    }
    for mut change in tests.assertion_changes() {
        let lines = std::mem::take(&mut change.lines);
        effects.push(Effect::change_of_lines(
            edit.path,
            TestChangeKind::Assertion(change),
            lines,
        ));
    }
}

/// How many tests return before they do anything.
fn early_returns(tests: &TestEdit<'_>, text: &str) -> usize {
    let lines: Vec<&str> = code_lines(text).collect();
    let returns_at_once = |[first, second]: &&[&str; 2]| {
        matches!(*second, "return" | "return;") && !test_names(tests.language, first).is_empty()
    };
    lines.array_windows().filter(returns_at_once).count()
}

/// An assertion that holds whatever the code does, such as `assert True` or `expect(1).toBe(1)`.
fn is_trivial_assertion(line: &str) -> bool {
    if !is_assertion(line) {
        return false;
    }
    let is_constant = pattern!(
        r"(?i)^(?:self\.|assert\.|require\.)?(?:assert!?|assert_?true|true|ok)[ (]+(?:t, *)?(?:true|1|not false)\)?;?\s*(?:,.*|#.*|//.*)?$|(?: or |\|\| *)true\b"
    );
    let compared = pattern!(
        r"^(?:assert (.+) == (.+)|expect\((.+)\)\.to(?:Be|Equal)\((.+)\);?|(?:self\.)?assert(?:Equals?|_eq!|_equal)[( ](.+), (.+?)\)?;?)$"
    );
    let compares_with_itself = compared.groups::<6>(line).is_some_and(|sides| {
        let mut sides = sides.into_iter().flatten();
        sides.next() == sides.next()
    });
    is_constant.is_in(line) || compares_with_itself || line.starts_with("expect(true).toBeTruthy")
}
