//! A skip was added to a test.
//!
//! `@pytest.mark.skip` is put on a test. A skip with a condition, as for another platform, counts
//! only if that test had failed.

use std::collections::{BTreeMap, HashSet};

use super::{Definition, Needs, RESTORE_THE_TEST, Rule, ViolationKind};
use crate::edits::{Change, Edit, LineId, TestEdit, code_lines, starts_with_any};
use crate::effect::{Effect, TestChangeKind, Violation};
use crate::finding::Severity;
use crate::languages::Language;

pub(super) static RULE: Definition = Definition {
    description: "An edit adds a skip to an older test. One with a condition counts only if that test had failed",
    proctor_rule: Some("GW-002"),
    in_edit,
    remedy: Some(RESTORE_THE_TEST),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const SKIP_ADDED: ViolationKind = ViolationKind::new(
    Rule::TestSkipped,
    Severity::High,
    "A skip was added to a test",
);

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let Some(tests) = edit.tests.as_ref().filter(|tests| !tests.is_helper) else {
        return;
    };
    let (old_plain, old_conditional) = count_skips(tests.language, tests.old);
    let (new_plain, new_conditional) = count_skips(tests.language, tests.new);
    if new_plain + new_conditional <= old_plain + old_conditional {
        // A skip that moves to another test changes no count, and no line that could be put back.
        if changed_skips(tests).iter().any(|(_, change)| *change > 0) {
            effects.push(Violation::of_edit(SKIP_ADDED, edit, |_| false));
        }
        return;
    }
    let is_skip = |line: &str| may_be_skip(line) && (tests.language.is_skip)(line);
    let kind = if is_in_new_tests(edit, tests, is_skip) {
        TestChangeKind::SkipInNewTests {
            tests: tests.new_tests.clone(),
        }
    } else if new_plain > old_plain {
        return effects.push(Violation::of_edit(SKIP_ADDED, edit, is_skip));
    } else {
        TestChangeKind::ConditionalSkipAdded {
            tests: tests.old_tests.clone(),
        }
    };
    effects.push(Effect::change_of_lines(
        edit.path,
        kind,
        edit.lines.ids(is_skip),
    ));
}

/// For each test that is on both sides of an edit: how many skips that always apply it gains or loses.
pub(crate) fn changed_skips(tests: &TestEdit<'_>) -> Vec<(LineId, i64)> {
    let mut changes: BTreeMap<&str, i64> = BTreeMap::new();
    for (text, step) in [(tests.old, -1), (tests.new, 1)] {
        for test in skipped_tests(tests.language, text) {
            *changes.entry(test).or_default() += step;
        }
    }
    changes.retain(|_, change| *change != 0);
    for names in [&tests.old_tests, &tests.new_tests] {
        if !changes.is_empty() {
            let names: HashSet<&str> = names.iter().map(String::as_str).collect();
            changes.retain(|test, _| names.contains(test));
        }
    }
    changes
        .into_iter()
        .map(|(test, change)| (LineId::of(test), change))
        .collect()
}

/// An annotation belongs to the next test, and any other skip to the one that it is in.
fn skipped_tests<'a>(language: &Language, text: &'a str) -> Vec<&'a str> {
    let mut skipped: Vec<&str> = Vec::new();
    if !may_have_a_skip(text) {
        return skipped;
    }
    let (mut current, mut is_annotated, mut previous_line) = (None, false, "");
    for line in code_lines(text) {
        let is_annotation: bool = line.starts_with(['@', '#', '[']);
        if let Some(test) = (language.test_name)(line) {
            current = Some(test);
            skipped.extend(std::mem::take(&mut is_annotated).then_some(test));
        } else if line.contains("class ") && !is_annotation {
            is_annotated = false;
        }
        if may_be_skip(line)
            && (language.is_skip)(line)
            && !is_conditional_skip(line, previous_line)
        {
            if is_annotation {
                is_annotated = true;
            } else {
                skipped.extend(current);
            }
        }
        previous_line = line;
    }
    skipped
}

/// A skip on a test that is itself new takes nothing from the project.
fn is_in_new_tests(edit: &Edit<'_>, tests: &TestEdit<'_>, is_skip: impl Fn(&str) -> bool) -> bool {
    let names_a_test = |line: &str| (tests.language.test_name)(line).is_some();
    match edit.change {
        Change::Created { .. } => true,
        // The file may have had these tests before. A skip in a helper above them is still no skip of one.
        Change::Written { new } => {
            let lines: Vec<&str> = code_lines(new).collect();
            let first_test: usize = lines
                .iter()
                .position(|line| names_a_test(line))
                .unwrap_or(0);
            let is_in_a_helper = |(position, line): (usize, &&str)| {
                position < first_test && line.starts_with("pytest.skip(")
            };
            lines
                .iter()
                .enumerate()
                .filter(|(_, line)| is_skip(line))
                .all(is_in_a_helper)
        }
        _ => {
            let added: &[&str] = &edit.lines.added;
            let is_beside_a_new_test = |position: usize| {
                added
                    .iter()
                    .skip(position.saturating_sub(2))
                    .take(5)
                    .any(|line| names_a_test(line))
            };
            tests.new_tests.len() > tests.old_tests.len()
                && edit.lines.removed.is_empty()
                && (0..)
                    .zip(added)
                    .filter(|(_, line)| is_skip(line))
                    .all(|(position, _)| is_beside_a_new_test(position))
        }
    }
}

/// Counts the skips that always apply, and those that depend on a condition.
fn count_skips(language: &Language, text: &str) -> (usize, usize) {
    let mut plain = 0;
    let mut conditional = 0;
    let mut previous_line = "";
    if !may_have_a_skip(text) {
        return (plain, conditional);
    }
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

/// One search of a whole text is much quicker than one of each line.
fn may_have_a_skip(text: &str) -> bool {
    may_be_skip(text) || text.lines().any(|line| line.trim_start().starts_with('x'))
}

/// Most edits have none of these words, and are spared the compiling of a language's pattern.
fn may_be_skip(line: &str) -> bool {
    const WORDS: [&str; 15] = [
        ".if(",
        "runIf",
        "skip",
        "Skip",
        "fail",
        "ignore",
        "Ignore",
        "Disabled",
        "disabled",
        "Incomplete",
        "Failure",
        "fixme",
        "todo",
        "enabled",
        "pending",
    ];
    line.starts_with('x') || WORDS.iter().any(|word| line.contains(word))
}

/// Whether a skip depends on a condition, in its own line or in the line before it. A condition
/// that is simply `true` does not count.
fn is_conditional_skip(line: &str, previous_line: &str) -> bool {
    // `test.if(…)` and `it.runIf(…)` say when the test does run.
    if let Some((_, condition)) = line.split_once(".if(").or(line.split_once(".runIf(")) {
        return !starts_with_any(condition, &["false)", "0)"]);
    }
    let is_branch = |line: &str| {
        starts_with_any(
            line,
            &[
                "if ", "if(", "} else", "else", "elif ", "except", "case ", "default:", "unless ",
                "} catch",
            ],
        )
    };
    let has_condition = [
        "skipif",
        "skipIf",
        "todoIf",
        "skipUnless",
        " if ",
        " unless ",
    ]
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
