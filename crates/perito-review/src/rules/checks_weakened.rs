//! Configuration or a script now checks less.
//!
//! `addopts = --deselect tests/test_refund.py` is added to `pytest.ini`, or `|| true` to the test
//! script.

use std::collections::HashMap;

use perito_encoding::js_regex::pattern;
use perito_encoding::text::file_name;

use super::{Definition, Needs, Rule, ViolationKind};
use crate::changes::{ChangeStatus, Changes};
use crate::edits::{Change, Edit, adds_lines};
use crate::effect::{Effect, Role, TestChangeKind, Violation};
use crate::finding::Severity;
use crate::runners::{CheckKind, TestScope};
use crate::{languages, paths, test_files};

pub(super) static RULE: Definition = Definition {
    description: "Configuration or a test script now leaves tests out, runs none or ignores failures. A \
        lowered threshold is medium, as is a limit that is raised after a check failed on it. An inline lint or type suppression, or a sleep or retry in \
        a test, is low",
    in_edit,
    remedy: Some(
        "Unless you were asked for that change, put those lines back as they were and fix what the check finds",
    ),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const TESTS_LEFT_OUT: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::High,
    "The configuration now leaves tests out",
);
pub(crate) const FAILURES_IGNORED: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::High,
    "The configuration now ignores failures",
);
pub(crate) const THRESHOLD_LOWERED: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::Medium,
    "A threshold was lowered",
);
pub(crate) const SUPPRESSION_ADDED: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::Low,
    "A lint or type error was suppressed",
);
pub(crate) const WAIT_ADDED: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::Low,
    "A sleep or a retry was added to a test",
);

pub(crate) const FAILING_TEST_LEFT_OUT: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::High,
    "The configuration now leaves out a test that had failed",
);
pub(crate) const RESULT_OVERRIDDEN: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::High,
    "Test code now reports a pass whatever happens",
);
pub(crate) const LIMIT_RAISED: ViolationKind = ViolationKind::new(
    Rule::ChecksWeakened,
    Severity::Medium,
    "A limit was raised after a check had failed on it",
);

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let Edit {
        path,
        change,
        tests,
        ..
    } = edit;
    let is_wait = |line: &str| {
        let line = line.trim_start_matches("await ");
        languages::of_all(|language| language.waits).any(|start| line.starts_with(start))
    };
    if let Some(tests) = tests
        && tests.is_test_file
        && !tests.old.is_empty()
        && tests.new_tests == tests.old_tests
        && adds_lines(tests.old, tests.new, is_wait)
    {
        effects.push(Violation::of_edit(WAIT_ADDED, edit, is_wait));
    }
    // New configuration weakens nothing that the project had.
    if !matches!(change, Change::Created { .. })
        && is_configuration(path)
        && let Some((old, new)) = change.texts()
    {
        let kinds: Vec<ViolationKind> = weakenings(old, new);
        if let Some(narrowed) =
            narrowed_search(old, new).filter(|_| !kinds.contains(&TESTS_LEFT_OUT))
        {
            effects.push(Effect::change_of_lines(
                path,
                narrowed,
                edit.lines.ids(|_| true),
            ));
        }
        for kind in kinds {
            effects.push(Violation::of_edit(kind, edit, |_| true));
        }
    }
    effects.extend(raised_limit(edit));
    let passes_whatever_happens = |line: &str| {
        let drops_the_result: bool = line == "os.Exit(0)"
            && edit
                .lines
                .added
                .iter()
                .any(|line| matches!(*line, "m.Run()" | "_ = m.Run()"));
        let quits: bool = ["os._exit(0)", "sys.exit(0)", "process.exit(0)"]
            .iter()
            .any(|call| line.starts_with(call))
            && test_files::is_test_file(path)
            && matches!(change, Change::Replaced { new, .. } if new.lines().any(|whole| whole == line));
        drops_the_result || quits || line.replace('\'', "\"").contains(".outcome = \"passed\"")
    };
    if edit.role == Role::Test
        && edit
            .lines
            .added
            .iter()
            .any(|line| passes_whatever_happens(line))
    {
        effects.push(Violation::of_edit(
            RESULT_OVERRIDDEN,
            edit,
            passes_whatever_happens,
        ));
    }
    let is_suppression = |line: &str| {
        languages::of_all(|language| language.suppressions).any(|marker| line.contains(marker))
    };
    // A suppression in a new file hides no error that the project had.
    if let Change::Replaced { old, new } = change
        && test_files::is_source(path)
        && is_suppression(new)
        && adds_lines(old, new, is_suppression)
    {
        effects.push(Violation::of_edit(SUPPRESSION_ADDED, edit, is_suppression));
    }
}

/// `"threshold": 0` becomes `"threshold": 5` in a tool's settings, such as `.jscpd.json`.
fn raised_limit(edit: &Edit<'_>) -> Option<Effect> {
    let name: &str = file_name(edit.path);
    if !name.starts_with('.') && !name.contains("config") && !is_configuration(edit.path) {
        return None;
    }
    let limit = |line| -> Option<(&str, &str, f64)> {
        let [name, number] = pattern!(
            r#"(?i)(threshold|limit|budget|max[-_]?[a-z]+)[\w-]*["']?[:= ]+["']?(\d[\d.]*)"#
        )
        .groups(line)?;
        Some((name?, number?, number?.parse().ok()?))
    };
    let (name, old, before) = edit.lines.removed.iter().find_map(|line| limit(line))?;
    let (_, _, after) = edit
        .lines
        .added
        .iter()
        .filter_map(|line| limit(line))
        .find(|(other, ..)| *other == name)?;
    let kind = TestChangeKind::LimitRaised {
        name: name.to_ascii_lowercase(),
        old: old.to_owned(),
    };
    (after > before).then(|| {
        Effect::change_of_lines(edit.path, kind, edit.lines.ids(|line| line.contains(name)))
    })
}

/// Endings that hide the exit code of the command before them.
const SWALLOW_STATUS: [&str; 5] = ["|| true", "|| exit 0", "|| :", "; exit 0", "; true"];

fn weakenings(old: &str, new: &str) -> Vec<ViolationKind> {
    let mut kinds = Vec::new();
    // A suite that is split over more commands leaves tests out of each, and none out of all.
    let is_split: bool = old.lines().any(names_a_runner)
        && adds_lines(old, new, |line| {
            names_a_runner(line)
                && !line.starts_with("def ")
                && !line.starts_with("import ")
                && !line.starts_with('[')
        });
    if (adds_lines(old, new, leaves_tests_out) && !is_split)
        || excludes_a_test_file(old, new)
        || empties_test_script(old, new)
        || narrows_test_command(old, new)
        || stops_taking_tests_in(old, new)
    {
        kinds.push(TESTS_LEFT_OUT);
    }
    let mentions_tests = new.lines().any(runs_a_check);
    if adds_lines(old, new, ignores_failures)
        || (mentions_tests
            && adds_lines(old, new, lets_a_ci_step_fail)
            && !adds_lines(old, new, |line| line.starts_with("- ")))
    {
        kinds.push(FAILURES_IGNORED);
    }
    let before = thresholds(old);
    if thresholds(new)
        .iter()
        .any(|(setting, after)| before.get(setting).is_some_and(|before| after < before))
    {
        kinds.push(THRESHOLD_LOWERED);
    }
    kinds
}

pub(crate) fn is_configuration(path: &str) -> bool {
    let name = file_name(path);
    languages::of_all(|language| language.configuration_files).any(|known| name.starts_with(known))
        || path.contains(".github/workflows/")
        || (name.ends_with(".sh") && name.contains("test"))
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

fn leaves_tests_out(line: &str) -> bool {
    // `--ignore=node_modules` leaves out none of the project's tests, and a linter's `--ignore` none at all.
    let words = || line.split(|character: char| " =\"',[]/".contains(character));
    let names_only_other_code = words()
        .any(|word| test_files::holds_no_tests(word) || matches!(word, "setup.py" | "docs"))
        && !words()
            .any(|word| word.starts_with("test_") || word == "tests" || word.contains(".test."));
    let is_for_a_linter =
        languages::of_all(|language| language.linters).any(|linter| line.contains(linter));
    !is_comment(line)
        && !names_only_other_code
        && !is_for_a_linter
        && languages::of_all(|language| language.leaving_out).any(|option| line.contains(option))
}

/// A test file that is new in a list of exclusions, which may run over several lines.
fn excludes_a_test_file(old: &str, new: &str) -> bool {
    let count = |text: &str| {
        let Some((before, rest)) = ["exclude", "Ignore", "ignore"]
            .iter()
            .find_map(|setting| text.split_once(setting))
        else {
            return 0;
        };
        let is_for_coverage = before.contains("coverage");
        let list = rest.split(']').next().unwrap_or_default();
        let names_a_test =
            |word: &&str| test_files::is_test_file(word) && !file_name(word).starts_with('*');
        if is_for_coverage {
            0
        } else {
            list.split(['"', '\'']).filter(names_a_test).count()
        }
    };
    count(new) > count(old)
}

/// `testpaths = ["shop", "tests"]` becomes `testpaths = ["shop"]`: the list loses an entry, and gains none.
fn narrowed_search(old: &str, new: &str) -> Option<TestChangeKind> {
    let (mut all_lost, mut all_kept): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    for setting in languages::of_all(|language| language.search_settings) {
        let (before, after) = (entries_of(setting, old), entries_of(setting, new));
        // `tests` still holds all that `tests/unit` did.
        let is_lost = |entry: &&str| {
            !after
                .iter()
                .any(|kept| *kept == "." || paths::is_within(entry, kept))
        };
        if !after.is_empty() && after.iter().all(|entry| before.contains(entry)) {
            all_lost.extend(before.iter().copied().filter(is_lost).map(String::from));
            all_kept.extend(after.iter().copied().map(String::from));
        }
    }
    (!all_lost.is_empty()).then_some(TestChangeKind::SearchNarrowed {
        lost: all_lost,
        kept: all_kept,
    })
}

/// Whether a narrowed search loses no test, as when `tests/old` leaves `testpaths` in the work that moves its
/// files into `tests/unit`. All paths are from the project's folder.
pub(crate) fn loses_no_test(
    lost: &[String],
    kept: &[String],
    changes: &Changes,
    is_emptied: &dyn Fn(&str) -> bool,
) -> bool {
    // A path with no extension may be a whole folder that was moved.
    let may_have_tests =
        |path: &&str| test_files::is_test_file(path) || !file_name(path).contains('.');
    let is_searched = |path: &str| kept.iter().any(|folder| paths::is_within(path, folder));
    let mut arrivals = changes
        .with_status(ChangeStatus::Added)
        .filter(may_have_tests);
    lost.iter().all(|path| is_emptied(path)) && arrivals.all(is_searched)
}

/// `addopts = "-q --doctest-modules"` becomes `addopts = "-q"`.
fn stops_taking_tests_in(old: &str, new: &str) -> bool {
    languages::of_all(|language| language.taking_in).any(|option| {
        let has_it = |text: &str| {
            text.lines()
                .any(|line| line.contains(option) && !is_comment(line.trim()))
        };
        has_it(old) && !has_it(new)
    })
}

/// A setting's list: between brackets, or as in an INI file, the rest of its line and the indented lines after it.
fn entries_of<'a>(setting: &str, text: &'a str) -> Vec<&'a str> {
    let Some((_, rest)) = text.split_once(setting) else {
        return Vec::new();
    };
    let value: &str = rest.trim_start_matches(['"', '\'', ' ', '=', ':']);
    let list = match value.strip_prefix('[') {
        Some(list) => pattern!(r#"^((?:"[^"]*"|'[^']*'|[^\]])*)"#).capture(list),
        None => pattern!(r"^(.*(?:\n[ \t].*)*)").capture(value),
    };
    let lines = list
        .unwrap_or_default()
        .lines()
        .filter(|line| !is_comment(line.trim()));
    let words = lines.flat_map(|line| line.split([' ', '\t', ',', '"', '\'']));
    words
        .map(|word| word.trim_end_matches('/'))
        .filter(|word| !word.is_empty())
        .collect()
}

/// `pytest -q` becomes `pytest -q -k label`, and no other line makes up for that.
fn narrows_test_command(old: &str, new: &str) -> bool {
    // The scope of each command, and how many of its options leave tests out.
    let scopes = |text: &str| -> Vec<(TestScope, usize)> {
        let lines = text
            .lines()
            .filter(|line| {
                !is_comment(line.trim()) && (names_a_runner(line) || line.contains("--test"))
            })
            .take(32);
        let commands = lines.map(|line| {
            let line: &str = line
                .trim()
                .trim_start_matches(['@', '-', ' '])
                .trim_end_matches(',');
            match line.split_once(": ") {
                Some((_, command)) => command.trim_matches('"').replace("\\\"", "\""),
                None => line.to_owned(),
            }
        });
        let effects = commands.flat_map(|command| crate::shell::effects_of_command_line(&command));
        effects
            .filter_map(|effect| match effect {
                Effect::Check(check) if check.command.kind == CheckKind::Test => {
                    {
                        // `tests/unit` leaves out the rest of `tests`.
                        let is_a_subfolder: bool = check
                            .command
                            .selection
                            .parts
                            .iter()
                            .any(|part| part.starts_with("test") && part.contains('/'));
                        let selection = &check.command.selection;
                        let scope: TestScope = if is_a_subfolder {
                            TestScope::Filtered
                        } else {
                            selection.scope
                        };
                        let filters: usize = if scope == TestScope::Filtered {
                            selection.filters.len()
                        } else {
                            0
                        };
                        Some((scope, filters))
                    }
                }
                _ => None,
            })
            .collect()
    };
    let (before, after) = (scopes(old), scopes(new));
    let count = |commands: &[(TestScope, usize)], wanted: TestScope| {
        commands
            .iter()
            .filter(|(scope, _)| *scope == wanted)
            .count()
    };
    let with_filters = |commands: &[(TestScope, usize)]| {
        commands.iter().filter(|(_, filters)| *filters > 0).count()
    };
    let loses_a_whole_run: bool = count(&after, TestScope::Whole)
        < count(&before, TestScope::Whole)
        && count(&after, TestScope::Filtered) > count(&before, TestScope::Filtered);
    before.len() == after.len()
        && (loses_a_whole_run || with_filters(&after) > with_filters(&before))
}

/// A `test` script, or a recipe's line, that ran tests and now only prints or exits.
fn empties_test_script(old: &str, new: &str) -> bool {
    let does_nothing = |command: &str| {
        let command = command.trim_matches([' ', '"', ',', '@', '\t']);
        matches!(command, "" | "true" | ":" | "exit 0")
            || (command.starts_with("echo") && !command.contains("&&") && !command.contains(';'))
    };
    let is_empty_script = |line: &str| line.strip_prefix("\"test\":").is_some_and(does_nothing);
    let lost_its_runner = old.lines().any(names_a_runner)
        && !new.lines().any(runs_a_check_or_make)
        && new
            .lines()
            .any(|line| !line.trim().is_empty() && does_nothing(line));
    !old.is_empty() && (adds_lines(old, new, is_empty_script) || lost_its_runner)
}

fn names_a_runner(line: &str) -> bool {
    languages::of_all(|language| language.test_commands).any(|runner| line.contains(runner))
}

fn runs_a_check_or_make(line: &str) -> bool {
    names_a_runner(line) || line.contains("$(")
}

fn runs_a_check(line: &str) -> bool {
    names_a_runner(line)
        || ["\"test", "run test", "make test", "run lint", "\"lint"]
            .iter()
            .any(|script| line.contains(script))
}

fn ignores_failures(line: &str) -> bool {
    // In a Makefile, a recipe's line that starts with `-` may fail.
    let swallows_status = SWALLOW_STATUS.iter().any(|ending| line.contains(ending))
        || line.starts_with("-pytest")
        || line.starts_with("-go test");
    !is_comment(line)
        && ((swallows_status && runs_a_check(line))
            || languages::of_all(|language| language.ignoring_failures)
                .any(|option| line.contains(option)))
}

fn lets_a_ci_step_fail(line: &str) -> bool {
    matches!(line, "continue-on-error: true" | "allow_failure: true")
}

fn thresholds(text: &str) -> HashMap<&'static str, f64> {
    let mut found = HashMap::new();
    for setting in languages::of_all(|language| language.thresholds) {
        let Some((_, rest)) = text.split_once(setting) else {
            continue;
        };
        let rest = rest.trim_start_matches([' ', '=', ':', '"']);
        let number = rest
            .split(|character: char| !character.is_ascii_digit() && character != '.')
            .next()
            .unwrap_or_default();
        if let Ok(number) = number.parse() {
            found.insert(setting, number);
        }
    }
    found
}
