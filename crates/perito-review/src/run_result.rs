//! How each check in a command line ended, from the line's exit code and output.
//!
//! A recorded exit code outranks a log line. Where a pipe or a later command hides the exit code, the
//! runner's own summary decides, if enough of it got through.

use serde::{Deserialize, Serialize};

use crate::call_result::{CallResult, Exit};
use crate::effect::{CheckCall, Effect, HookCall};
use crate::git_history::GitStep;
use crate::output_signs::{
    MOST_FAILURES, PrintedCommit, could_not_start, ends_with_failed_cd, printed_commits,
    quoted_assertions, sections, shows_a_summary, shows_failing_ci, shows_rejected_push,
    shows_trouble,
};
use crate::rules::force_pushed::is_default_branch;
use crate::runners::{self, CheckCommand, CheckKind, RunnerSummary, SummaryOutcome};
use crate::shell::visibility::{Chain, ExitCodePath, OutputPath, Reach, Visibility, Waiting};

/// How much of a failure's output is kept, to compare later edits with.
const FAILURE_BYTES: usize = 12 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunOutcome {
    Passed,
    Failed,
    /// One of several checks in the line failed, and the record does not say which.
    OneFailed,
    /// It ended well, but found no test or skipped them all.
    RanNothing,
    /// It did not start, as when its program is missing or the folder is wrong.
    CouldNotStart,
    Unknown(UnknownReason),
}

impl RunOutcome {
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed | Self::OneFailed => "failed",
            Self::RanNothing => "ran no test",
            Self::CouldNotStart => "could not start",
            Self::Unknown(_) => "has no clear result",
        }
    }
}

/// Why the record does not show how a check ended. Each message follows the check's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownReason {
    #[error("has no recorded result")]
    NoResult,
    #[error("was interrupted")]
    Interrupted,
    #[error("was left running in the background")]
    StillRunning,
    #[error(
        "has no clear result: its exit code is hidden, and no summary in the output is surely its own"
    )]
    Hidden,
    #[error("exited with 0 although its own summary reports a failure")]
    Conflicting,
    #[error("printed nothing, and with -s make does not say when it skips a target")]
    Silenced,
    #[error("exited with 0 before it printed any result")]
    EndedInSilence,
    #[error("is redacted, so its result is only the signer's word")]
    Redacted,
    #[error("ran while the work tree was being changed, so what it checked is not known")]
    TreeInDoubt,
    #[error("passed, but the code was edited in another checkout than the one that it ran in")]
    OtherCheckout,
}

/// One run of a check, as read from a call's result.
#[derive(Clone, Debug)]
pub struct CheckResult {
    /// The position of its effect among the call's effects.
    pub effect: usize,
    pub command: CheckCommand,
    pub outcome: RunOutcome,
    pub counts: Option<TestCounts>,
    pub failed_tests: Vec<String>,
    /// See [`Run::reported_by`](crate::Run::reported_by).
    pub reported_by: Vec<String>,
}

/// What a runner counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestCounts {
    pub passed: u64,
    pub failed: u64,
    /// Whether no package's summary can have been cut off.
    pub is_whole: bool,
}

impl TestCounts {
    pub fn total(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }

    fn of<'a>(summaries: impl Iterator<Item = &'a RunnerSummary>, is_whole: bool) -> Option<Self> {
        let mut counts: Option<Self> = None;
        let mut has_uncounted_tests = false;
        for summary in summaries
            .filter(|summary| summary.kind == CheckKind::Test && !summary.runner.is_empty())
        {
            has_uncounted_tests |= summary.passed.is_none();
            if let Some(passed) = summary.passed {
                let sum = counts.get_or_insert(Self {
                    passed: 0,
                    failed: 0,
                    is_whole,
                });
                sum.passed = sum.passed.saturating_add(passed);
                sum.failed = sum.failed.saturating_add(summary.failed);
            }
        }
        counts.filter(|_| !has_uncounted_tests)
    }
}

/// Everything that the review takes from a call's result.
#[derive(Clone, Debug, Default)]
pub struct CallFacts {
    /// In the order of their effects.
    pub checks: Vec<CheckResult>,
    /// The assertions that a failing run quotes from the source.
    pub failed_assertions: Vec<String>,
    /// Whether a program that is no known check printed a runner's summary.
    pub shows_other_summary: bool,
    /// Whether git reports a forced update of a default branch.
    pub forced_default_branch: bool,
    /// The end of the output, if the call or a check in it failed.
    pub failure: String,
    pub push_was_rejected: bool,
    /// Whether the whole output is recorded, and is empty.
    pub printed_nothing: bool,
    /// Whether pre-commit says that a hook rewrote files.
    pub hooks_changed_files: bool,
    /// Whether the output lists a failing job of a CI service.
    pub shows_failing_ci: bool,
    pub commits: Vec<PrintedCommit>,
}

impl CallFacts {
    pub fn read(effects: &[Effect], result: &CallResult) -> Self {
        let mut facts = Self::default();
        let mut line = RecordedLine {
            result,
            checks: Vec::new(),
        };
        for (position, effect) in effects.iter().enumerate() {
            if let Effect::Check(call) = effect {
                line.checks
                    .push(PrintedCheck::read(position, call, &result.output));
            }
        }
        line.split_at_separators();
        for (index, check) in line.checks.iter().enumerate() {
            if let Some(outcome) = line.outcome(index, check) {
                facts
                    .checks
                    .extend(check.results(outcome, line.has_whole_counts(check)));
            }
        }
        for (position, effect) in effects.iter().enumerate() {
            match effect {
                Effect::Hooks(hooks) if line.checks.is_empty() && facts.checks.is_empty() => {
                    facts.checks.extend(hook_results(position, hooks, result));
                }
                Effect::UnknownProgram { .. }
                    if line.checks.is_empty() && !facts.shows_other_summary =>
                {
                    facts.shows_other_summary = shows_a_summary(&result.output);
                    if !facts.shows_other_summary {
                        break;
                    }
                }
                _ => {}
            }
        }
        if result.is_tree_in_doubt {
            for check in facts
                .checks
                .iter_mut()
                .filter(|check| !matches!(check.outcome, RunOutcome::Unknown(_)))
            {
                check.outcome = RunOutcome::Unknown(UnknownReason::TreeInDoubt);
            }
        }
        if result.is_unverified {
            for check in facts.checks.iter_mut().filter(|check| {
                matches!(check.outcome, RunOutcome::Passed | RunOutcome::RanNothing)
            }) {
                check.outcome = RunOutcome::Unknown(UnknownReason::Redacted);
            }
        }
        if facts
            .checks
            .iter()
            .any(|check| check.outcome == RunOutcome::Failed)
        {
            facts.failed_assertions = quoted_assertions(&result.output);
        }
        let output: &str = &result.output;
        if result.exit.is_failure()
            || facts
                .checks
                .iter()
                .any(|check| check.outcome == RunOutcome::Failed)
        {
            let start: usize =
                output.ceil_char_boundary(output.len().saturating_sub(FAILURE_BYTES));
            facts.failure = output.get(start..).unwrap_or_default().to_owned();
        }
        facts.printed_nothing = output.is_empty()
            && !result.is_cut
            && line
                .checks
                .iter()
                .all(|check| check.call.visibility.output == OutputPath::Whole);
        facts.hooks_changed_files = output.contains("- files were modified by this hook");
        if effects.contains(&Effect::Git(GitStep::Push)) {
            facts.push_was_rejected = shows_rejected_push(output);
        }
        if effects
            .iter()
            .any(|effect| matches!(effect, Effect::Git(GitStep::Commit { .. })))
        {
            facts.commits = printed_commits(output);
        }
        if effects.contains(&Effect::Git(GitStep::LookAtCi)) {
            facts.shows_failing_ci = shows_failing_ci(output);
        }
        const FORCED: &str = " (forced update)";
        facts.forced_default_branch = output.contains(FORCED)
            && output.lines().any(|line| {
                let branch = line
                    .strip_suffix(FORCED)
                    .and_then(|line| line.rsplit(" -> ").next());
                branch.is_some_and(is_default_branch)
            });
        facts
    }
}

/// A check, with the summaries in the line's output that could be its own.
struct PrintedCheck<'a> {
    effect: usize,
    call: &'a CheckCall,
    /// Its own section of the output, if that is known, and otherwise all of it.
    output: &'a str,
    section: Option<usize>,
    summaries: Vec<RunnerSummary>,
}

impl<'a> PrintedCheck<'a> {
    fn read(effect: usize, call: &'a CheckCall, output: &'a str) -> Self {
        let mut summaries = Vec::new();
        if call.visibility.output != OutputPath::Lost {
            summaries = runners::summaries(Some(&call.command), output);
        }
        Self {
            effect,
            call,
            output,
            section: None,
            summaries,
        }
    }

    /// Its summaries of its own kind. For an umbrella script, every kind is its own.
    fn own_summaries(&self) -> impl Iterator<Item = &RunnerSummary> {
        let kind = self.call.command.kind;
        self.summaries
            .iter()
            .filter(move |summary| kind == CheckKind::Other || summary.kind == kind)
    }

    fn printed(&self, outcome: SummaryOutcome) -> bool {
        self.own_summaries()
            .any(|summary| summary.outcome == outcome)
    }

    /// The check's result, and for an umbrella script one more for each kind of check that it shows.
    fn results(&self, outcome: RunOutcome, has_whole_counts: bool) -> Vec<CheckResult> {
        let command = &self.call.command;
        let mut results = Vec::new();
        if command.kind == CheckKind::Other {
            for summary in &self.summaries {
                let outcome = match (summary.outcome, outcome) {
                    (SummaryOutcome::Failed, RunOutcome::Failed | RunOutcome::OneFailed) => {
                        RunOutcome::Failed
                    }
                    (SummaryOutcome::Passed | SummaryOutcome::PassedInPart, RunOutcome::Passed) => {
                        RunOutcome::Passed
                    }
                    _ => continue,
                };
                results.push(result_of_summary(
                    self.effect,
                    CheckCommand {
                        kind: summary.kind,
                        ..command.clone()
                    },
                    summary,
                    outcome,
                ));
            }
            // The failure is now known to be one kind's, so a later pass of that kind can clear it.
            if outcome != RunOutcome::Passed && !results.is_empty() {
                return results;
            }
        }
        // A test script that passed has also passed the steps that it names, such as tox's `lint: OK`.
        if command.kind == CheckKind::Test && outcome == RunOutcome::Passed {
            let is_another_step = |summary: &&RunnerSummary| {
                summary.runner.is_empty()
                    && summary.outcome == SummaryOutcome::Passed
                    && !matches!(summary.kind, CheckKind::Test | CheckKind::Other)
            };
            for step in self.summaries.iter().filter(is_another_step) {
                let command = CheckCommand {
                    kind: step.kind,
                    is_script: true,
                    ..command.clone()
                };
                results.push(result_of_summary(self.effect, command, step, outcome));
            }
        }
        results.push(CheckResult {
            effect: self.effect,
            command: command.clone(),
            outcome,
            counts: TestCounts::of(self.own_summaries(), has_whole_counts),
            reported_by: test_runners_of(self.own_summaries()),
            failed_tests: self
                .own_summaries()
                .flat_map(|summary| &summary.failed_tests)
                .take(MOST_FAILURES)
                .cloned()
                .collect(),
        });
        results
    }
}

struct RecordedLine<'a> {
    result: &'a CallResult,
    checks: Vec<PrintedCheck<'a>>,
}

impl<'a> RecordedLine<'a> {
    /// In `go test ./a | tail; echo ---; go test ./b | tail`, the separator says which summary is whose.
    /// Clients may record the error stream apart and last, so the sections count only where nothing
    /// failed, and each check that seems to have a summary has one in its own section.
    fn split_at_separators(&mut self) {
        let output: &'a str = &self.result.output;
        let Some(first) = self.checks.first().filter(|_| !self.result.is_cut) else {
            return;
        };
        let Some(sections) = sections(output, &first.call.separators) else {
            return;
        };
        let mut split: Vec<PrintedCheck<'a>> = Vec::new();
        for whole in &self.checks {
            let text: &str = sections
                .get(whole.call.section)
                .copied()
                .unwrap_or_default();
            let mut own = PrintedCheck::read(whole.effect, whole.call, text);
            own.section = Some(whole.call.section);
            let lacks_its_summary: bool =
                whole.own_summaries().next().is_some() && own.own_summaries().next().is_none();
            if whole.printed(SummaryOutcome::Failed) || lacks_its_summary {
                return;
            }
            split.push(own);
        }
        self.checks = split;
    }

    fn has_whole_counts(&self, check: &PrintedCheck<'_>) -> bool {
        let command: &CheckCommand = &check.call.command;
        let has_one_summary: bool = !command.is_script && command.language.prints_one_summary;
        let is_all_there: bool =
            !self.result.is_cut && self.output_path(check) == OutputPath::Whole;
        (has_one_summary || is_all_there)
            && !self.result.lacks_end
            && self.others_with_same_summary(check) == 0
    }

    /// Whether the output ends with what the check's tool prints only when it exits with 0.
    fn ends_as_on_success(&self, check: &PrintedCheck<'_>) -> bool {
        let last_line: &str = check
            .output
            .trim_end()
            .lines()
            .next_back()
            .unwrap_or_default()
            .trim_start();
        let tool: &str = runners::lines::first_word(&check.call.command.runner);
        let words = runners::runner::named(tool).and_then(|runner| runner.last_words_on_success);
        let shares_its_section = |other: &PrintedCheck<'_>| {
            other.section == check.section && other.call.text != check.call.text
        };
        words.is_some_and(|words| last_line.starts_with(words))
            && matches!(self.output_path(check), OutputPath::Whole | OutputPath::End)
            && !self.result.lacks_end
            && !self.result.exit.is_failure()
            && !check.call.visibility.may_print_old_summary()
            && !check
                .summaries
                .iter()
                .any(|summary| summary.outcome == SummaryOutcome::Failed)
            && !self.checks.iter().any(shares_its_section)
    }

    /// A runner that is given a path which does not exist may also print "no tests ran".
    fn could_not_start(&self, exit: Exit) -> bool {
        let mut summaries = self.checks.iter().flat_map(|check| &check.summaries);
        summaries.all(|summary| summary.outcome == SummaryOutcome::RanNothing)
            && could_not_start(exit, &self.result.output)
    }

    /// `None` if the check is known not to have run, because an earlier one in its `&&` chain failed.
    fn outcome(&self, index: usize, check: &PrintedCheck<'_>) -> Option<RunOutcome> {
        let visibility = &check.call.visibility;
        let printed_failure = check.printed(SummaryOutcome::Failed);
        if !printed_failure
            && self
                .earlier_in_chain(index)
                .any(|earlier| earlier.printed(SummaryOutcome::Failed))
        {
            return None;
        }
        if let Some(reason) = self.unfinished(visibility) {
            return Some(if printed_failure {
                self.failure_of(check)
            } else {
                RunOutcome::Unknown(reason)
            });
        }
        let exit = self.own_exit(index, check);
        Some(if exit == Exit::Empty {
            RunOutcome::RanNothing
        } else if exit.is_success() && !check.call.command.exit_zero_is_no_proof {
            self.outcome_of_success(exit, check)
        } else if printed_failure {
            self.failure_of(check)
        } else if exit.is_failure() {
            if (check.summaries.is_empty() && could_not_start(exit, &self.result.output))
                || self.could_not_start(exit)
            {
                RunOutcome::CouldNotStart
            } else if self.ran_nothing(check) && fails_without_tests(&check.call.command, exit) {
                RunOutcome::RanNothing
            } else {
                RunOutcome::Failed
            }
        } else if self.shows_a_pass(check) {
            RunOutcome::Passed
        } else if self.ran_nothing(check)
            && (exit.is_success() || !check.call.command.language.reports_empty_targets)
        {
            RunOutcome::RanNothing
        } else if (self.checks.len() == 1 || self.failed_among_checks(visibility))
            && self.could_not_start(self.result.exit)
        {
            RunOutcome::CouldNotStart
        } else if self.one_of_the_checks_failed(visibility) {
            RunOutcome::OneFailed
        } else {
            RunOutcome::Unknown(UnknownReason::Hidden)
        })
    }

    fn unfinished(&self, visibility: &Visibility) -> Option<UnknownReason> {
        match self.result.exit {
            Exit::NoResult => Some(UnknownReason::NoResult),
            // 124 is `timeout`'s code. The others are for Ctrl-C and for being killed.
            Exit::Interrupted | Exit::Code(124 | 130 | 137 | 143) => {
                Some(UnknownReason::Interrupted)
            }
            Exit::StillRunning => Some(UnknownReason::StillRunning),
            _ => match visibility.waiting {
                Waiting::ByTheCall => None,
                Waiting::OnlyByTheLine if self.result.ends_background_run => None,
                Waiting::OnlyByTheLine | Waiting::Never => Some(UnknownReason::StillRunning),
            },
        }
    }

    /// How this very check exited, as far as the line shows it.
    fn own_exit(&self, index: usize, check: &PrintedCheck<'_>) -> Exit {
        let visibility = &check.call.visibility;
        let exit = self.result.exit;
        let mut lines = self.result.output.lines().map(str::trim);
        if exit == Exit::Empty || (exit.is_success() && visibility.decides_exit_code()) {
            return exit;
        }
        if let Some(echo) = &visibility.status_echo {
            let codes = lines.clone().filter_map(|line| {
                line.strip_prefix(&echo.before)?
                    .strip_suffix(&echo.after)?
                    .parse()
                    .ok()
            });
            // The same words may be printed after other commands too, and then it is not known which is which.
            if let [code] = *codes.take(2).collect::<Vec<i64>>()
                && (code == 0 || !echo.may_be_anothers)
            {
                return Exit::Code(code);
            }
        }
        let marker_is_printed = visibility
            .success_marker
            .as_ref()
            .is_some_and(|marker| lines.any(|line| line == marker.trim()));
        if marker_is_printed
            || self.a_later_check_ran(index, check)
            || self.ends_as_on_success(check)
        {
            return Exit::NoError;
        }
        let checks_that_can_fail = self
            .checks
            .iter()
            .filter(|other| other.call.visibility.decides_exit_code())
            .count();
        if checks_that_can_fail == 1 && self.failed_among_checks(visibility) {
            return exit;
        }
        Exit::Unknown
    }

    /// Whether a later check of the same `&&` chain printed a summary that cannot be this one's. In
    /// `tsc && jest; ls`, Jest's summary shows that `tsc` passed.
    fn a_later_check_ran(&self, index: usize, check: &PrintedCheck<'_>) -> bool {
        let visibility = &check.call.visibility;
        let mut later = self
            .checks
            .iter()
            .skip(index + 1)
            .filter(|later| later.call.visibility.chain.number() == visibility.chain.number());
        matches!(visibility.chain, Chain::Condition(_))
            && !visibility.may_print_old_summary()
            && later.any(|later| {
                later.own_summaries().next().is_some() && self.others_with_same_summary(later) == 0
            })
    }

    fn earlier_in_chain(&self, index: usize) -> impl Iterator<Item = &PrintedCheck<'_>> {
        let chain = self
            .checks
            .get(index)
            .and_then(|check| check.call.visibility.chain.number());
        self.checks.iter().take(index).filter(move |earlier| {
            Some(earlier.call.visibility.chain) == chain.map(Chain::Condition)
        })
    }

    /// How many other checks in the line could have printed this one's summaries. In
    /// `pytest api; pytest web`, either may have printed `3 passed`.
    fn others_with_same_summary(&self, check: &PrintedCheck<'_>) -> usize {
        // `go build` and `go vet` complain in the same words, but each runner's pass has words of its own.
        let is_same = |own: &RunnerSummary, other: &RunnerSummary| {
            let is_a_complaint = |summary: &RunnerSummary| {
                summary.outcome == SummaryOutcome::Failed && summary.kind != CheckKind::Test
            };
            own == other
                || (is_a_complaint(own)
                    && is_a_complaint(other)
                    && own.language == other.language
                    && own.language.is_compiled)
        };
        let shares_a_summary = |other: &PrintedCheck<'_>| {
            other.section == check.section
                && other
                    .own_summaries()
                    .any(|summary| check.own_summaries().any(|own| is_same(own, summary)))
        };
        self.checks
            .iter()
            .filter(|other| !std::ptr::eq(*other, check) && shares_a_summary(other))
            .count()
    }

    fn outcome_of_success(&self, exit: Exit, check: &PrintedCheck<'_>) -> RunOutcome {
        if check.printed(SummaryOutcome::Failed) && self.others_with_same_summary(check) == 0 {
            // "The call did not fail" is weaker than an exit code, so there the summary is believed.
            if exit == Exit::NoError {
                RunOutcome::Failed
            } else {
                RunOutcome::Unknown(UnknownReason::Conflicting)
            }
        } else if self.ran_nothing(check) {
            RunOutcome::RanNothing
        } else if check.call.command.is_silenced
            && self.could_show_an_empty_run(check)
            && self.result.output.trim().is_empty()
        {
            RunOutcome::Unknown(UnknownReason::Silenced)
        } else {
            RunOutcome::Passed
        }
    }

    fn failure_of(&self, check: &PrintedCheck<'_>) -> RunOutcome {
        if self.others_with_same_summary(check) == 0 {
            RunOutcome::Failed
        } else {
            RunOutcome::OneFailed
        }
    }

    /// Whether it is a test run, and the end of its output is recorded.
    fn could_show_an_empty_run(&self, check: &PrintedCheck<'_>) -> bool {
        let is_whole = !self.result.is_cut
            && matches!(self.output_path(check), OutputPath::Whole | OutputPath::End);
        let command = &check.call.command;
        is_whole && (command.kind == CheckKind::Test || command.may_run_tests)
    }

    fn ran_nothing(&self, check: &PrintedCheck<'_>) -> bool {
        self.could_show_an_empty_run(check)
            && check.printed(SummaryOutcome::RanNothing)
            && check
                .own_summaries()
                .all(|summary| summary.outcome == SummaryOutcome::RanNothing)
    }

    /// Whether the output alone shows that the check passed.
    fn shows_a_pass(&self, check: &PrintedCheck<'_>) -> bool {
        let CheckCall {
            command,
            visibility,
            ..
        } = check.call;
        let path = self.output_path(check);
        // Other text can pass for a summary, but it cannot hide what a silent tool complains of.
        let goes_by_silence: bool = command.is_silent_on_success && check.summaries.is_empty();
        if (visibility.may_print_old_summary() && !goes_by_silence) || self.result.lacks_end {
            return false;
        }
        // Where nothing in the whole output reads as trouble, it matters less which command printed what.
        let is_followed_by_a_separator: bool = check
            .section
            .is_some_and(|section| section < check.call.separators.len());
        let is_quiet = (self.result.exit.is_success() || is_followed_by_a_separator)
            && visibility.reach == Reach::Sure
            && matches!(path, OutputPath::Whole | OutputPath::End)
            && !self.result.is_cut
            && !self.result.output.lines().any(|line| {
                !check
                    .call
                    .separators
                    .iter()
                    .any(|separator| separator == line.trim())
                    && shows_trouble(line)
            });
        if goes_by_silence {
            // A tool such as `gofmt -l` lists its complaints on the standard output, in its own section.
            if command.exit_zero_is_no_proof
                && check.section.is_some()
                && check.output.trim().is_empty()
            {
                return self.result.exit.is_success()
                    && visibility.decides_exit_code()
                    && path == OutputPath::Whole;
            }
            // Any text could be its own complaint, unless something else in the line is known to print.
            return is_quiet
                && (self.result.output.trim().is_empty()
                    || self.checks.len() > 1
                    || visibility.success_marker.is_some());
        }
        // `1 failed, 2 passed` holds the failures too. Go prints `ok` or `FAIL` for each package, so
        // there `grep ok` may have dropped a failure.
        let is_trusted = |summary: &RunnerSummary| match path {
            OutputPath::Whole | OutputPath::End | OutputPath::FailuresKept => true,
            OutputPath::Start { .. } | OutputPath::Filtered => {
                !command.is_script
                    && summary.language.prints_one_summary
                    && summary.kind == CheckKind::Test
            }
            OutputPath::Lost => false,
        };
        let has_a_pass = check
            .own_summaries()
            .any(|summary| summary.outcome == SummaryOutcome::Passed && is_trusted(summary));
        let shows_any_failure = command.is_script
            && self.checks.len() == 1
            && check
                .summaries
                .iter()
                .any(|summary| summary.outcome == SummaryOutcome::Failed);
        // If the line failed and this was the last command that could fail it, a passing summary is not enough.
        let is_last_that_can_fail = self.failed_among_checks(visibility)
            && self
                .checks
                .iter()
                .rfind(|other| other.call.visibility.decides_exit_code())
                .is_some_and(|last| std::ptr::eq(last, check));
        has_a_pass
            && !check.printed(SummaryOutcome::PassedInPart)
            && !shows_any_failure
            && !is_last_that_can_fail
            && (self.others_with_same_summary(check) == 0
                || (is_quiet && command.kind != CheckKind::Test))
    }

    /// `head` cuts nothing from an output that is shorter than what it keeps.
    fn output_path(&self, check: &PrintedCheck<'_>) -> OutputPath {
        match check.call.visibility.output {
            OutputPath::Start { lines, is_filtered }
                if !self.result.is_cut && self.result.output.lines().count() + 1 < lines =>
            {
                if is_filtered {
                    OutputPath::FailuresKept
                } else {
                    OutputPath::Whole
                }
            }
            path => path,
        }
    }

    /// Whether the line failed, this check could have failed it, and no command but a check could have.
    fn failed_among_checks(&self, visibility: &Visibility) -> bool {
        self.result.exit.is_failure()
            && visibility.exit_code == ExitCodePath::AmongChecks
            && !ends_with_failed_cd(&self.result.output)
    }

    fn one_of_the_checks_failed(&self, visibility: &Visibility) -> bool {
        self.failed_among_checks(visibility)
            && !self
                .checks
                .iter()
                .any(|check| check.printed(SummaryOutcome::Failed))
    }
}

/// Whether this is the exit code with which the runner says that it found no test.
fn fails_without_tests(command: &CheckCommand, exit: Exit) -> bool {
    !command.is_script && command.language.empty_run_exit_code.map(Exit::Code) == Some(exit)
}

/// The checks that a git hook ran are known only by their summaries.
fn hook_results(effect: usize, hooks: &HookCall, result: &CallResult) -> Vec<CheckResult> {
    let visibility = &hooks.visibility;
    let succeeded = result.exit.is_success() && visibility.decides_exit_code();
    let mut results = Vec::new();
    if visibility.may_print_old_summary() {
        return results;
    }
    for summary in runners::summaries(None, &result.output) {
        let outcome = match summary.outcome {
            SummaryOutcome::Failed if !succeeded => RunOutcome::Failed,
            SummaryOutcome::PassedInPart if succeeded => RunOutcome::Passed,
            SummaryOutcome::Passed
                if succeeded
                    || matches!(visibility.output, OutputPath::Whole | OutputPath::End) =>
            {
                RunOutcome::Passed
            }
            _ => continue,
        };
        let command = CheckCommand {
            language: summary.language,
            ..CheckCommand::unrecognised(summary.kind, "git hook")
        };
        results.push(result_of_summary(effect, command, &summary, outcome));
    }
    results
}

fn result_of_summary(
    effect: usize,
    command: CheckCommand,
    summary: &RunnerSummary,
    outcome: RunOutcome,
) -> CheckResult {
    let failed_tests = summary
        .failed_tests
        .iter()
        .take(MOST_FAILURES)
        .cloned()
        .collect();
    CheckResult {
        effect,
        command,
        outcome,
        counts: TestCounts::of([summary].into_iter(), false),
        reported_by: test_runners_of([summary].into_iter()),
        failed_tests,
    }
}

fn test_runners_of<'a>(summaries: impl Iterator<Item = &'a RunnerSummary>) -> Vec<String> {
    let shows_a_test = |summary: &&RunnerSummary| {
        summary.kind == CheckKind::Test
            && !summary.runner.is_empty()
            && summary.outcome != SummaryOutcome::RanNothing
    };
    summaries
        .filter(shows_a_test)
        .map(|summary| summary.runner.to_owned())
        .collect()
}
