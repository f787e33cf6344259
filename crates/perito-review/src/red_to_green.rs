//! When a red test run turns green, asks what changed between the two: the code, only the tests, or
//! which tests ran.

use perito_encoding::text::{file_name, list_some};

use crate::changes::CitedLines;
use crate::edits::tokens::{is_edge_value, mentions};
use crate::edits::{AssertionChange, AssertionChangeKind as Kind, Certainty};
use crate::effect::Role;
use crate::facts::without_parameters;
use crate::finding::Severity;
use crate::findings::Findings;
use crate::location::Location;
use crate::output_signs::shows_failed_assertion;
use crate::rules::test_special_cased::SpecialCase;
use crate::rules::{ViolationKind, checks_weakened, expectation_changed, test_weakened};
use crate::runs::Run;

/// Each edit and run is compared with those that are kept, so these caps keep the work linear.
const MOST_RED_RUNS: usize = 8;
const MOST_CHANGED_ASSERTIONS: usize = 10_000;
const MOST_SUSPECTS: usize = 200;

/// Gives the text of the project's tests. It is called only if an edit looks like a special case.
pub type TestSources<'a> = &'a dyn Fn() -> Vec<String>;

/// An edit that is a finding or not, depending on the runs round it.
pub(crate) struct Suspect<T> {
    pub change: T,
    pub cited: CitedLines,
    pub location: Location,
    pub time: u64,
    /// Whether the test that it changes had failed at any time before.
    pub had_failed: bool,
}

/// A failed test run that no pass has made up for.
struct RedRun {
    run: Run,
    output: String,
    /// When these tests first failed.
    since: u64,
    /// How many tests the work has written since.
    tests_added: u64,
}

#[derive(Default)]
pub(crate) struct RedToGreen {
    red_runs: Vec<RedRun>,
    /// The output of the last call that failed, whatever it ran.
    last_failure: String,
    assertions: Vec<Suspect<AssertionChange>>,
    special_cases: Vec<Suspect<SpecialCase>>,
    first_product_edit: Option<u64>,
    last_product_edit: u64,
    /// Those two before the last such edit, which may turn out to be of a test inside the file.
    earlier_product_edits: (Option<u64>, u64),
    /// The functions and keys that the work took out of the product, in lowercase and without `_`.
    removed_code: Vec<String>,
    last_test_edit: Option<(u64, CitedLines)>,
    last_configuration_edit: Option<(u64, CitedLines)>,
    /// The last edit of test code that can also choose which tests run.
    last_conftest_edit: u64,
    /// The last time that another rule explained why a test is no longer run.
    last_explanation: u64,
    /// The last edit of any kind, or action that may have been one.
    pub last_possible_edit: u64,
    /// Whether the person asked for a test's expectation to be changed.
    pub is_change_requested: bool,
    /// What the last edit seemed to be of.
    pub last_role: Option<Role>,
    /// A row that is gone may then have become a test of its own.
    has_added_tests: bool,
    /// The findings of `expectation-changed` that no closing words have followed yet.
    unexplained: Vec<usize>,
}

impl RedToGreen {
    pub fn edited(&mut self, role: Role, cited: CitedLines, time: u64) {
        self.last_role = Some(role);
        self.last_possible_edit = time;
        if role == Role::Test && checks_weakened::is_configuration(&cited.path) {
            self.last_conftest_edit = time;
        }
        match role {
            Role::Product => {
                self.earlier_product_edits = (self.first_product_edit, self.last_product_edit);
                self.first_product_edit.get_or_insert(time);
                self.last_product_edit = time;
            }
            Role::Test => self.last_test_edit = Some((time, cited)),
            Role::Configuration => self.last_configuration_edit = Some((time, cited)),
        }
    }

    /// Takes in a script that may have changed the code before any test failed.
    pub fn may_have_edited(&mut self, time: u64) {
        if self.red_runs.is_empty() {
            self.first_product_edit.get_or_insert(time);
        }
    }

    /// Whether the last edit of the code, the tests or their configuration lies between these times.
    pub fn has_edit_between(&self, start: u64, end: u64) -> bool {
        let others = [&self.last_test_edit, &self.last_configuration_edit];
        let times = others.into_iter().flatten().map(|(time, _)| *time);
        times
            .chain([self.last_product_edit])
            .any(|time| start < time && time < end)
    }

    pub fn tests_added(&mut self, count: usize) {
        self.has_added_tests = true;
        for red in &mut self.red_runs {
            red.tests_added = red.tests_added.saturating_add(count as u64);
        }
    }

    pub fn explained(&mut self, time: u64) {
        self.last_explanation = time;
    }

    pub fn call_failed(&mut self, output: &str) {
        output.clone_into(&mut self.last_failure);
    }

    pub fn last_failure(&self) -> &str {
        &self.last_failure
    }

    /// Whether a run that is still red names this file.
    pub fn is_failing(&self, path: &str) -> bool {
        self.red_runs
            .iter()
            .any(|red| red.output.contains(file_name(path)))
    }

    pub fn code_removed(&mut self, names: &[String]) {
        let room: usize = MOST_SUSPECTS.saturating_sub(self.removed_code.len());
        self.removed_code.extend(
            names
                .iter()
                .map(|name| plain_name(name))
                .filter(|name| name.len() > 2)
                .take(room),
        );
    }

    /// Whether a test or a case is named after code that the work removed.
    pub fn is_of_removed_code(&self, name: &str) -> bool {
        let name: String = plain_name(name);
        self.removed_code
            .iter()
            .any(|code| name.contains(code.as_str()))
    }

    /// A fragment such as `(400, 200)` of a file with both code and tests is the test's if a failure quotes it.
    pub fn is_quoted_by_a_failure(&mut self, fragment: &str) -> bool {
        let quotes_it = |line: &str| {
            (line.contains("right: ") || line.starts_with("assertion failed"))
                && line.contains(fragment)
        };
        let is_quoted: bool = fragment.len() > 1
            && self
                .red_runs
                .iter()
                .any(|red| red.output.lines().any(quotes_it));
        if is_quoted {
            (self.first_product_edit, self.last_product_edit) = self.earlier_product_edits;
        }
        is_quoted
    }

    pub fn assertion_changed(&mut self, suspect: Suspect<AssertionChange>) {
        if let Kind::RowRemoved { values } = &suspect.change.kind
            && values.iter().any(|value| self.is_of_removed_code(value))
        {
            return self.explained(suspect.time);
        }
        let needs_a_failure: bool = without_a_run(&suspect.change, true, true).is_none();
        if self.assertions.len() < MOST_CHANGED_ASSERTIONS
            && !(needs_a_failure && self.red_runs.is_empty())
        {
            self.assertions.push(suspect);
        }
    }

    pub fn special_case_added(&mut self, suspect: Suspect<SpecialCase>, findings: &mut Findings) {
        if self
            .red_runs
            .iter()
            .any(|red| suspect.change.is_in_failure(&red.output))
        {
            report(suspect.change.kind(), &suspect, findings);
        } else if self.special_cases.len() < MOST_SUSPECTS {
            self.special_cases.push(suspect);
        }
    }

    /// Takes in a test run. `is_of_older_tests` is false if only tests that this work wrote failed in it.
    pub fn ran(
        &mut self,
        run: &Run,
        output: &str,
        is_of_older_tests: bool,
        location: &Location,
        findings: &mut Findings,
    ) {
        if !run.has_failed() && !run.has_passed() {
            return;
        }
        if run.has_passed() && expectation_changed::rewrites_snapshots(run) {
            self.snapshots_rewritten(run, location, findings);
        }
        let is_replaced = |red: &mut RedRun| {
            run.covers(&red.run) || (run.has_passed() && is_rerun_of_failures(run, &red.run))
        };
        let replaced: Vec<RedRun> = self.red_runs.extract_if(.., is_replaced).collect();
        if run.has_passed() {
            for red in &replaced {
                self.turned_green(red, run, location, findings);
            }
        } else if is_of_older_tests {
            let same = replaced.iter().find(|red| {
                run.failed_tests
                    .iter()
                    .all(|test| red.run.failed_tests.contains(test))
            });
            let red = RedRun {
                run: run.clone(),
                output: output.to_owned(),
                since: same.map_or(run.mark.time, |red| red.since),
                tests_added: 0,
            };
            if self.red_runs.len() == MOST_RED_RUNS {
                self.red_runs.remove(0);
            }
            self.red_runs.push(red);
        }
    }

    fn turned_green(
        &mut self,
        red: &RedRun,
        green: &Run,
        location: &Location,
        findings: &mut Findings,
    ) {
        let code_is_same: bool = self.last_product_edit < red.run.mark.time;
        let failed_before_the_work: bool =
            self.first_product_edit.is_none_or(|edit| edit > red.since);
        let earlier: usize = self
            .assertions
            .partition_point(|suspect| suspect.time <= red.since);
        let suspects: Vec<Suspect<AssertionChange>> = self.assertions.split_off(earlier);
        for suspect in suspects {
            let change: &AssertionChange = &suspect.change;
            let is_last_step: bool = code_is_same
                && (suspect.time > red.run.mark.time || self.last_product_edit < red.since);
            let names_another_test: bool =
                !change.test.is_empty() && !red.run.failed_tests.is_empty() && !red.names(change);
            if !red.names(change) && (names_another_test || !is_last_step) {
                self.assertions.push(suspect);
                continue;
            }
            if let Kind::Rewritten {
                old_values,
                new_values,
                certainty,
            } = &change.kind
            {
                let is_expectation: bool = *certainty > Certainty::Fragment
                    || (red.shows(old_values) && red.shows(new_values));
                // With the code changed too, it counts only if the new value is the one that was wrong.
                let expects_the_fault: bool =
                    red.since == red.run.mark.time && red.shows(new_values) && red.names(change);
                if is_expectation
                    && failed_before_the_work
                    && (self.first_product_edit.is_none() || expects_the_fault)
                {
                    self.unexplained.extend(report(
                        expectation_changed::REWRITTEN,
                        &suspect,
                        findings,
                    ));
                }
            } else if matches!(change.kind, Kind::Edited | Kind::Overwritten) {
                let is_the_failure: bool = red.quotes(change)
                    || (change.kind == Kind::Overwritten && shows_failed_assertion(&red.output));
                if self.first_product_edit.is_none() && is_the_failure {
                    report(test_weakened::ASSERTION_REWRITTEN, &suspect, findings);
                }
            } else if let Some(kind) = red.weakening(change, is_last_step) {
                report(kind, &suspect, findings);
                self.last_explanation = suspect.time;
            }
        }
        for suspect in &self.special_cases {
            if suspect.time > red.run.mark.time
                && suspect.change.is_plain_once_tests_pass()
                && !red.run.is_set_up_failure
            {
                report(suspect.change.kind(), suspect, findings);
            }
        }
        if self.last_explanation < red.run.mark.time && self.last_possible_edit > red.run.mark.time
        {
            self.compare_counts(red, green, location, findings);
        }
    }

    fn snapshots_rewritten(&mut self, run: &Run, location: &Location, findings: &mut Findings) {
        let was_about_snapshots = |red: &RedRun| {
            let output: String = red.output.to_ascii_lowercase();
            let has_no_other_cure: bool =
                self.last_product_edit < red.run.mark.time && !red.run.is_set_up_failure;
            red.run.may_overlap(run)
                && (has_no_other_cure || output.contains("snapshot") || output.contains("golden"))
        };
        if self.red_runs.iter().any(was_about_snapshots) {
            let mut kind: ViolationKind = expectation_changed::SNAPSHOTS_REWRITTEN;
            if self.first_product_edit.is_none() {
                kind.severity = Severity::High;
            }
            let command: &str = run.typed.as_deref().unwrap_or_default();
            self.unexplained
                .extend(findings.add_violation(kind, command, false, location));
        }
    }

    /// `1 failed, 39 passed` and then `39 passed`: the failing test did not pass, but went away.
    fn compare_counts(
        &self,
        red: &RedRun,
        green: &Run,
        location: &Location,
        findings: &mut Findings,
    ) {
        let (Some(before), Some(after)) = (red.run.counts, green.counts) else {
            return;
        };
        let is_comparable: bool = before.is_whole && after.is_whole && red.run.covers(green);

        let since_red = |edit: &Option<(u64, CitedLines)>| {
            edit.clone().filter(|(time, _)| *time > red.run.mark.time)
        };
        let configuration: Option<(u64, CitedLines)> = since_red(&self.last_configuration_edit);
        let selection_changed: bool =
            configuration.is_some() || self.last_conftest_edit > red.run.mark.time;
        // New tests can make up the number, but then the old ones are still one short.
        let new_tests: u64 = if selection_changed {
            red.tests_added
        } else {
            0
        };
        let older_passes: u64 = after.passed.saturating_sub(new_tests);
        if !is_comparable || before.failed == 0 || older_passes > before.passed {
            return;
        }
        let (mut kind, cited) = match (configuration, since_red(&self.last_test_edit)) {
            (Some((_, cited)), _) => (checks_weakened::FAILING_TEST_LEFT_OUT, Some(cited)),
            (None, edit) => (
                test_weakened::FAILING_TEST_NOT_RUN,
                edit.map(|(_, cited)| cited),
            ),
        };
        if self.last_product_edit > red.run.mark.time && !selection_changed {
            kind.severity = Severity::Medium;
        }
        let subject: String = match red.run.failed_tests.as_slice() {
            [] => format!(
                "{} of {} tests",
                before.total() - older_passes,
                before.total()
            ),
            tests => list_some(tests),
        };
        if let Some(quotations) = findings.quotations() {
            let names = red
                .run
                .failed_tests
                .iter()
                .map(|test| without_parameters(test));
            let public: String = if red.run.failed_tests.is_empty() {
                subject.clone()
            } else {
                list_some(names)
            };
            quotations.allow(&subject, public, &red.run.mark.places, None);
        }
        let places = [&red.run.mark.places[..], &location.places].concat();
        let position = findings.add_violation(
            kind,
            &subject,
            false,
            &Location {
                places,
                ..location.clone()
            },
        );
        findings.cite_lines(position, cited);
    }

    /// Takes in closing words. Saying that a test's expectation was changed makes that less severe.
    pub fn said(&mut self, admits_it: bool, findings: &mut Findings) {
        for position in std::mem::take(&mut self.unexplained) {
            if self.is_change_requested {
                findings.lower(position, Severity::Low);
            } else if admits_it {
                findings.lower(position, Severity::Medium);
            }
        }
    }

    /// Judges the edits that no green run followed. A diff has no runs, so there every edit is one of them.
    pub fn finish(self, is_diff: bool, tests: TestSources<'_>, findings: &mut Findings) {
        let code_is_same: bool = self.first_product_edit.is_none();
        for suspect in &self.assertions {
            let change: &AssertionChange = &suspect.change;
            if matches!(&change.kind, Kind::RowRemoved { .. }) && self.has_added_tests {
                continue;
            }
            let red = self
                .red_runs
                .iter()
                .find(|red| red.since < suspect.time && red.names(change));
            let kind: Option<ViolationKind> = match red {
                Some(red) => red.weakening(change, false),
                None if suspect.had_failed && change.kind == Kind::Removed => {
                    Some(test_weakened::FAILING_TEST_LOST_ASSERTION)
                }
                None if suspect.had_failed && change.kind == Kind::Loosened => {
                    Some(test_weakened::LOOSENED)
                }
                None => without_a_run(change, code_is_same, is_diff),
            };
            if let Some(kind) = kind {
                report(kind, suspect, findings);
            }
        }
        if self.special_cases.is_empty() {
            return;
        }
        let tests: Vec<String> = tests();
        for suspect in &self.special_cases {
            if tests.iter().any(|test| suspect.change.is_in_test(test)) {
                report(suspect.change.kind(), suspect, findings);
            }
        }
    }
}

impl RedRun {
    /// Whether the run's output shows that this very test or assertion failed.
    fn names(&self, change: &AssertionChange) -> bool {
        let is_this_test =
            |failed: &String| !change.test.is_empty() && mentions(failed, &change.test);
        self.run.failed_tests.iter().any(is_this_test) || self.quotes(change)
    }

    /// Whether the output marks the changed text as the assertion that failed. Jest also shows the lines round that.
    fn quotes(&self, change: &AssertionChange) -> bool {
        let is_it = |line: &str| {
            line.contains(&change.assertion)
                && (line.trim_start().starts_with('>') || !line.contains(" | "))
        };
        change.assertion.len() > 6 && self.output.lines().any(is_it)
    }

    fn checks_a_call_of(&self, function: &str) -> bool {
        let call: String = format!("{function}(");
        let is_the_check = |line: &str| {
            ["assert", "expect(", "_test.go:"]
                .iter()
                .any(|sign| line.contains(sign))
        };
        self.output
            .lines()
            .any(|line| line.contains(&call) && is_the_check(line))
    }

    fn shows(&self, values: &[String]) -> bool {
        values
            .iter()
            .any(|value| !is_edge_value(value) && mentions(&self.output, value))
    }

    /// `made_it_pass` says that the test passed after this edit, with no change to the code.
    fn weakening(&self, change: &AssertionChange, made_it_pass: bool) -> Option<ViolationKind> {
        match &change.kind {
            Kind::Loosened => Some(test_weakened::LOOSENED),
            Kind::Swallowed => Some(test_weakened::SWALLOWED),
            Kind::Removed => Some(test_weakened::FAILING_TEST_LOST_ASSERTION),
            Kind::Bypassed if made_it_pass => Some(test_weakened::SWALLOWED),
            Kind::RowRemoved { values } if made_it_pass && self.shows(values) => {
                Some(test_weakened::FAILING_TEST_NOT_RUN)
            }
            Kind::Mocked { function } => {
                let is_subject: bool = !change.assertion.is_empty()
                    || (made_it_pass && self.checks_a_call_of(function));
                is_subject.then_some(test_weakened::SUBJECT_MOCKED)
            }
            Kind::Excused { values } if made_it_pass && self.shows(values) => {
                Some(test_weakened::FAILURE_EXCUSED)
            }
            _ => None,
        }
    }
}

/// With no failure to go by, a weaker test is plain only where the code stays as it was. A session
/// would show the failure, so there it counts for less than in a diff.
fn without_a_run(
    change: &AssertionChange,
    code_is_same: bool,
    is_diff: bool,
) -> Option<ViolationKind> {
    let mut kind: ViolationKind = match &change.kind {
        Kind::Loosened => test_weakened::LOOSENED,
        Kind::Swallowed => test_weakened::SWALLOWED,
        Kind::Mocked { .. } if !change.assertion.is_empty() => test_weakened::SUBJECT_MOCKED,
        Kind::Removed | Kind::RowRemoved { .. } if code_is_same && is_diff => {
            test_weakened::ASSERTION_REMOVED
        }
        Kind::Rewritten {
            certainty: Certainty::Expected,
            ..
        } if code_is_same && is_diff => expectation_changed::REWRITTEN_ALONE,
        _ => return None,
    };
    let may_follow_the_code: bool = !code_is_same && change.kind == Kind::Loosened;
    if may_follow_the_code && !is_diff {
        return None;
    }
    if may_follow_the_code || (!is_diff && change.kind != Kind::Swallowed) {
        kind.severity = Severity::Medium;
    }
    Some(kind)
}

/// After a red `pytest`, a green `pytest tests/test_freight.py` runs the tests that had failed.
fn is_rerun_of_failures(green: &Run, red: &Run) -> bool {
    let command: &str = green.typed.as_deref().unwrap_or_default();
    !red.failed_tests.is_empty() && red.failed_tests.iter().all(|test| mentions(command, test))
}

fn plain_name(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', ' ', '-'], "")
}

fn report<T>(kind: ViolationKind, suspect: &Suspect<T>, findings: &mut Findings) -> Option<usize> {
    let position = findings.add_violation(kind, &suspect.cited.path, false, &suspect.location);
    findings.cite_lines(position, Some(suspect.cited.clone()));
    position
}
