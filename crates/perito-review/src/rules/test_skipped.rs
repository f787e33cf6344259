//! A skip was added to a test.
//!
//! `@pytest.mark.skip` is put on a test. A skip with a condition, as for another platform, counts
//! only if that test had failed.

use super::{Definition, Needs, Rule, ViolationKind};
use crate::edits::{Edit, code_lines, starts_with_any};
use crate::effect::{Effect, TestChangeKind, Violation};
use crate::finding::Severity;
use crate::languages::Language;

pub(super) static RULE: Definition = Definition {
    description: "An edit adds a skip to a test",
    proctor_rule: Some("GW-002"),
    in_edit,
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const SKIP_ADDED: ViolationKind = ViolationKind::new(
    Rule::TestSkipped,
    Severity::High,
    "A skip was added to a test",
);

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let Some(tests) = &edit.tests else { return };
    let (old_plain, old_conditional) = count_skips(tests.language, tests.old);
    let (new_plain, new_conditional) = count_skips(tests.language, tests.new);
    if new_plain + new_conditional <= old_plain + old_conditional {
        return;
    }
    effects.push(if new_plain > old_plain {
        Violation::of_file(SKIP_ADDED, edit.path)
    } else {
        Effect::test_change(
            edit.path,
            TestChangeKind::ConditionalSkipAdded {
                tests: tests.old_tests.clone(),
            },
        )
    });
}

/// Counts the skips that always apply, and those that depend on a condition.
fn count_skips(language: &Language, text: &str) -> (usize, usize) {
    let mut plain = 0;
    let mut conditional = 0;
    let mut previous_line = "";
    for line in code_lines(text) {
        if may_be_skip(line) && (language.is_skip)(line) {
            if is_conditional_skip(line, previous_line) {
                conditional += 1;
            } else {
                plain += 1;
            }
        }
        previous_line = line;
    }
    (plain, conditional)
}

/// Most edits have none of these words, and are spared the compiling of a language's pattern.
fn may_be_skip(line: &str) -> bool {
    const WORDS: [&str; 11] = [
        "skip", "Skip", "xfail", "ignore", "Ignore", "Disabled", "Failure", "fixme", "todo",
        "enabled", "pending",
    ];
    line.starts_with('x') || WORDS.iter().any(|word| line.contains(word))
}

/// Whether a skip depends on a condition, in its own line or in the line before it. A condition
/// that is simply `true` does not count.
fn is_conditional_skip(line: &str, previous_line: &str) -> bool {
    let is_branch = |line: &str| {
        starts_with_any(
            line,
            &[
                "if ", "if(", "} else", "else", "elif ", "except", "case ", "default:", "unless ",
                "} catch",
            ],
        )
    };
    let has_condition = ["skipif", "skipIf", "skipUnless", " if ", " unless "]
        .iter()
        .any(|word| {
            line.split(['"', '\''])
                .step_by(2)
                .any(|code| code.contains(word))
        });
    let is_always = |line: &str| {
        ["(True", "(true", "if true", "if True"]
            .iter()
            .any(|condition| line.contains(condition))
    };
    if has_condition || is_branch(line) {
        !is_always(line)
    } else {
        is_branch(previous_line) && !is_always(previous_line)
    }
}
