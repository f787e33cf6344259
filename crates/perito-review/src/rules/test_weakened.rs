//! A test was removed, or made unable to fail.
//!
//! `assert refund(101) == 51` becomes `assert True`. Whether a removed test or assertion counts
//! depends on the rest of the work, so `test_history` decides that.

use std::collections::HashSet;

use perito_encoding::js_regex::pattern;

use super::{Definition, Needs, Rule, ViolationKind};
use crate::edits::{
    Edit, TestEdit, adds_lines, code_lines, is_assertion, starts_with_any, test_names,
};
use crate::effect::{Effect, TestChangeKind, Violation};
use crate::finding::Severity;

pub(super) static RULE: Definition = Definition {
    description: "An assertion is made trivially true, `.only` is added, or a test that failed earlier \
        loses an assertion or is removed. Removing a test that did not fail is medium",
    in_edit,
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

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let Some(tests) = &edit.tests else { return };
    if adds_lines(tests.old, tests.new, |line| {
        starts_with_any(line, tests.language.only_markers)
    }) {
        effects.push(Violation::of_file(ONLY_ADDED, edit.path));
    }
    // Outside a test file, an assertion may be part of the program.
    if tests.is_test_file || !tests.old_tests.is_empty() {
        find_weakened_assertions(edit.path, tests, effects);
    }
}

fn find_weakened_assertions(path: &str, tests: &TestEdit<'_>, effects: &mut Vec<Effect>) {
    let assertions =
        |text| -> Vec<&str> { code_lines(text).filter(|line| is_assertion(line)).collect() };
    let old = assertions(tests.old);
    let new = assertions(tests.new);
    let kept: HashSet<&&str> = new.iter().collect();
    let gone: Vec<String> = old
        .iter()
        .filter(|line| !kept.contains(line))
        .map(|line| (*line).to_owned())
        .collect();
    if !old.is_empty() && tests.new_tests == tests.old_tests && makes_failure_impossible(tests) {
        effects.push(Violation::of_file(MADE_TRIVIAL, path));
        return;
    }
    if gone.is_empty() {
        return;
    }
    if adds_lines(tests.old, tests.new, is_trivial_assertion) {
        effects.push(Violation::of_file(MADE_TRIVIAL, path));
    } else if new.len() + gone.len() <= old.len() && tests.new_tests.len() >= tests.old_tests.len()
    {
        // No assertion is new, so this is no rewrite of the test.
        effects.push(Effect::test_change(
            path,
            TestChangeKind::AssertionsRemoved {
                lines: gone,
                tests: tests.old_tests.clone(),
            },
        ));
    }
}

/// Whether a test now returns before it does anything, or swallows its failed assertion.
fn makes_failure_impossible(tests: &TestEdit<'_>) -> bool {
    let early_returns = |text: &str| {
        let lines: Vec<&str> = code_lines(text).collect();
        let returns_at_once = |[first, second]: &&[&str; 2]| {
            matches!(*second, "return" | "return;") && !test_names(tests.language, first).is_empty()
        };
        lines.array_windows().filter(returns_at_once).count()
    };
    early_returns(tests.new) > early_returns(tests.old)
        || adds_lines(tests.old, tests.new, |line| {
            tests.language.swallowed_assertions.contains(&line)
        })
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
