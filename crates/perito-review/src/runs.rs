//! The check runs of a piece of work, and which of them still stand.
//!
//! A later run replaces an earlier one only if it checks at least as much. So a green `pytest -k one`
//! does not clear a red `pytest`, while a green `pytest` clears a red `pytest -k one`.

use perito_encoding::text::{file_name, is_listed};
use perito_session::TreeState;

use crate::location::Mark;
use crate::paths;
use crate::run_result::{RunOutcome, TestCounts};
use crate::runners::{CheckCommand, CheckKind, TestScope};

/// Each new run is compared with those that stand, so this cap keeps the work linear.
const MOST_STANDING: usize = 200;

#[derive(Clone)]
pub struct Run {
    pub mark: Mark,
    pub command: CheckCommand,
    /// The command as typed, in quotes for a message.
    pub text: String,
    /// The same without quotes, to run it again. `None` for a git hook's run, or a command cut short.
    pub typed: Option<String>,
    /// Where it ran. It is empty for the project's own folder.
    pub folder: String,
    pub outcome: RunOutcome,
    pub counts: Option<TestCounts>,
    /// Whether it failed for want of a service, a variable or a permission, and not on an assertion.
    pub is_set_up_failure: bool,
    /// Whether it runs the project's `tests` folder, and no test has been seen elsewhere.
    pub is_whole_by_custom: bool,
    pub failed_tests: Vec<String>,
    /// If the project's policy names it under `[checks]`: the command there.
    pub declared_as: Option<String>,
    /// Whether only the policy says that it runs tests. A gate does not take the branch's word for that.
    pub is_test_by_policy_alone: bool,
    /// The work tree that it ran on, if that was recorded.
    pub tree: Option<TreeState>,
    /// Whether it is no pass, and no other run makes up for that. It is set when the work has ended.
    pub is_unresolved: bool,
}

impl Run {
    pub fn kind(&self) -> CheckKind {
        self.command.kind
    }

    pub fn scope(&self) -> TestScope {
        self.command.selection.scope
    }

    pub fn has_passed(&self) -> bool {
        self.outcome == RunOutcome::Passed
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, RunOutcome::Failed | RunOutcome::OneFailed)
    }

    /// Whether it takes in all tests under its folder. A run of one folder does if the recorder saw
    /// that all tests lie there.
    pub fn is_unfiltered(&self) -> bool {
        match (self.scope(), &self.tree) {
            (TestScope::Whole, _) => true,
            _ if self.is_whole_by_custom => true,
            (TestScope::Part, Some(tree)) => {
                let holds_all_tests = |path: &String| {
                    !tree.tests_folder.is_empty() && self.path_covers(path, &tree.tests_folder)
                };
                let selection = &self.command.selection;
                selection.filters.is_empty()
                    && !selection.parts.is_empty()
                    && self.paths().iter().any(holds_all_tests)
            }
            _ => false,
        }
    }

    /// Whether it is a test run of all tests under its folder, whatever a policy declares.
    pub fn takes_in_all_tests(&self) -> bool {
        self.kind() == CheckKind::Test
            && self.is_unfiltered()
            && !self.is_test_by_policy_alone
            && !self.command.is_for_one_language()
    }

    pub fn is_in_project(&self) -> bool {
        paths::is_within(&self.folder, "") && !self.folder.starts_with("..")
    }

    /// Whether the project is known to have no tests outside the folder that it ran in.
    pub fn folder_holds_all_tests(&self) -> bool {
        self.folder.is_empty()
            || self
                .tree
                .as_ref()
                .is_some_and(|tree| paths::is_within(&tree.tests_folder, &self.folder))
    }

    /// Whether it runs all tests, by its own words, the recorder's or the policy's.
    pub fn is_of_all_tests(&self) -> bool {
        self.declared_as.is_some() || self.is_unfiltered()
    }

    /// Whether it is narrowed only to a folder that by custom holds all tests, as `pytest tests/` is.
    pub fn is_of_a_tests_folder(&self) -> bool {
        let selection = &self.command.selection;
        let is_customary =
            |part: &String| matches!(file_name(part), "tests" | "test" | "spec" | "__tests__");
        selection.scope == TestScope::Part
            && selection.filters.is_empty()
            && selection.parts.iter().any(is_customary)
    }

    /// Whether this run checks everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.stands_in_for(other) && self.selects_all_of(other)
    }

    /// Whether a pass may be owed to checking less than a failed run of the same code did: it counts
    /// fewer tests, is another script, lacks an option such as `-race`, or has one such as `--ignore`.
    fn asks_less_than(&self, failed: &Self) -> bool {
        const STRICTER: &str = "-race -tags --tags --all-features --features --ignored --include-ignored -D --deny --strict --max-warnings";
        const LOOSER: &str = "--ignore --exclude --disable -A --allow";
        let has_alone = |options: &str, run: &Self, other: &Self| {
            let words = |run: &Self| {
                run.typed
                    .as_deref()
                    .unwrap_or_default()
                    .split([' ', '='])
                    .map(String::from)
                    .collect::<Vec<String>>()
            };
            let others: Vec<String> = words(other);
            words(run)
                .iter()
                .any(|word| is_listed(options, word) && !others.contains(word))
        };
        let counts_fewer = self.counts.zip(failed.counts).is_some_and(|(own, theirs)| {
            let expected: u64 = if self.typed == failed.typed {
                theirs.passed
            } else {
                theirs.total()
            };
            own.is_whole && theirs.failed > 0 && own.passed < expected
        });
        let is_another_script: bool = self.command.is_script
            && failed.command.is_script
            && failed.scope() == TestScope::Part
            && self.command.runner != failed.command.runner;
        !failed.is_set_up_failure
            && (counts_fewer
                || is_another_script
                || has_alone(STRICTER, failed, self)
                || has_alone(LOOSER, self, failed))
    }

    /// False where the two plainly name other paths, as `go test ./a` and `go test ./b` do.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let (own, theirs) = (self.paths(), other.paths());
        let is_related = |one: &String, other: &String| {
            paths::is_within(one, other)
                || paths::is_within(other, one)
                || other.contains(one.as_str())
                || one.contains(other.as_str())
        };
        self.command.runner != other.command.runner
            || own
                .iter()
                .any(|path| theirs.iter().any(|their| is_related(path, their)))
    }

    /// Whether this run's tool would find what the other's finds.
    pub fn stands_in_for(&self, other: &Self) -> bool {
        use CheckKind::{Build, Format, Lint, Other, Test, Typecheck};

        let (own, theirs) = (&self.command, &other.command);
        // One hook or script can run the suites of several languages, and each must pass.
        let is_other_language =
            own.language != theirs.language && !own.language.is_any() && !theirs.language.is_any();
        if own.runner == theirs.runner && own.kind == theirs.kind && !is_other_language {
            return true;
        }
        let shares_language = own.language == theirs.language || own.language.is_any();

        match (own.kind, theirs.kind) {
            (Test, Test) => {
                shares_language
                    && (own.is_script
                        || !theirs.is_script
                        || theirs.language.runners_stand_in_for_scripts)
            }
            (Test | Lint | Typecheck | Build, Build | Typecheck)
                if theirs.language.is_compiled && !theirs.is_script =>
            {
                shares_language
            }
            // A project's own script runs whichever linters the project uses.
            (Lint, Lint | Format)
            | (Format, Format)
            | (Typecheck | Build, Typecheck)
            | (Build, Build) => shares_language && own.is_script,
            (Other, Lint | Format | Typecheck | Build | Other) => shares_language,
            _ => false,
        }
    }

    fn selects_all_of(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.command.selection, &other.command.selection);
        let is_same_runner = self.command.runner == other.command.runner;
        if is_same_runner
            && self.folder == other.folder
            && own.parts == theirs.parts
            && own.filters == theirs.filters
        {
            return own.is_widened || !theirs.is_widened;
        }
        if self.kind() == CheckKind::Test
            && (self.tree.is_some() || self.is_whole_by_custom)
            && self.is_unfiltered()
            && self.folder_holds_all_tests()
            && self.scope() == TestScope::Part
        {
            return !other.command.is_script;
        }
        if self.scope() == TestScope::Unknown
            || (self.command.is_script && self.scope() != TestScope::Whole && !is_same_runner)
        {
            return false;
        }
        // Among packages, `npm test` at the top need not run the same script of a subfolder.
        let is_other_package =
            other.command.is_script && self.folder != other.folder && !own.is_widened;
        let lacks_width = theirs.is_widened && !own.is_widened && is_same_runner;
        let own_paths = self.paths();
        let covers_paths = other
            .paths()
            .iter()
            .all(|path| own_paths.iter().any(|own| self.path_covers(own, path)));
        covers_paths
            && !is_other_package
            && !lacks_width
            && (own.filters.is_empty() || self.filters_take_in(other))
    }

    /// The folders and files that it checks, from the project's folder.
    fn paths(&self) -> Vec<String> {
        let parts = &self.command.selection.parts;
        if parts.is_empty() {
            return vec![self.folder.clone()];
        }
        parts
            .iter()
            .take(MOST_STANDING)
            .map(|part| paths::join(&self.folder, part))
            .collect()
    }

    fn path_covers(&self, own: &str, other: &str) -> bool {
        // `go test` with no package checks its own folder alone.
        let is_one_folder = self.command.selection.parts == ["."];
        let file_of_test = other.split("::").next().unwrap_or(other);
        own == other || (!is_one_folder && paths::is_within(file_of_test, own))
    }

    /// Whether a filtered run takes in the other's tests: it has the same filters, or names every
    /// test that failed there, as `-run 'TestA|TestB'` does after `-run TestA`.
    fn filters_take_in(&self, other: &Self) -> bool {
        let own = &self.command.selection.filters;
        let theirs = &other.command.selection.filters;
        if own.iter().all(|filter| theirs.contains(filter)) {
            return true;
        }
        let selects = |test: &String| {
            let mut patterns = own.iter().filter_map(|filter| filter.split_once('='));
            patterns.any(|(_, pattern)| names_test(pattern, test))
        };
        let only_selects = own.iter().all(|filter| {
            ["-run=", "--run=", "-t=", "--grep="]
                .iter()
                .any(|option| filter.starts_with(option))
        });
        only_selects
            && !theirs.is_empty()
            && !other.failed_tests.is_empty()
            && other.failed_tests.iter().all(selects)
    }
}

/// Whether a regular expression of the form `a|b` or `^(a|b)$` plainly matches a test's name.
fn names_test(pattern: &str, test: &str) -> bool {
    // Go matches a pattern against the test's own name, without those of its subtests.
    let parent = test.split('/').next().unwrap_or(test);
    pattern.split('|').any(|choice| {
        let name = choice.trim_matches(['^', '$', '(', ')']);
        let must_start = choice.starts_with('^') || pattern.starts_with("^(");
        let must_end = choice.ends_with('$') || pattern.ends_with(")$");
        name.len() > 3
            && match (must_start, must_end) {
                (true, true) => test == name || parent == name,
                (true, false) => test.starts_with(name),
                (false, true) => test.ends_with(name) || parent.ends_with(name),
                (false, false) => test.contains(name),
            }
    })
}

/// The runs that no later run has replaced, oldest first.
#[derive(Default)]
pub(super) struct StandingRuns {
    runs: Vec<Run>,
    /// A run that had not passed and was dropped for lack of room. It can never be cleared.
    overflow: Option<Run>,
}

impl StandingRuns {
    /// `changed_at` is the last time that anything may have changed the code.
    pub fn record(&mut self, run: Run, changed_at: u64) {
        // The end of a background run can be recorded after a later run that covers it.
        if self.runs.iter().any(|later| {
            later.mark.time > run.mark.time && later.has_passed() && later.covers(&run)
        }) {
            return;
        }
        let still_fails = |earlier: &Run| {
            earlier.mark.time > changed_at
                && earlier.has_failed()
                && run.has_passed()
                && run.asks_less_than(earlier)
        };
        self.runs
            .retain(|earlier| !is_replaced(earlier, &run) || still_fails(earlier));
        let position = self
            .runs
            .partition_point(|other| other.mark.time <= run.mark.time);
        self.runs.insert(position, run);
        if self.runs.len() > MOST_STANDING {
            let oldest = self
                .runs
                .remove(self.runs.iter().position(Run::has_passed).unwrap_or(0));
            if !oldest.has_passed() {
                self.overflow = Some(oldest);
            }
        }
    }

    /// Takes in a formatter's run, which ends the complaints of the same tool's check.
    pub fn formatted(&mut self, command: &str, folder: &str) {
        let names_a_file: bool = command.split(' ').any(crate::test_files::is_source);
        let names_a_formatter: bool = command.contains("fmt") || command.contains("format");
        self.runs.retain(|run| {
            let tool: &str = run.command.runner.split(" -").next().unwrap_or_default();
            let is_same_tool: bool =
                command.contains(tool) || (run.command.is_script && names_a_formatter);
            let parts: &[String] = &run.command.selection.parts;
            let is_as_wide: bool = paths::is_within(&run.folder, folder)
                && (!names_a_file
                    || (!parts.is_empty()
                        && parts.iter().all(|part| command.contains(part.as_str()))));
            !(run.kind() == CheckKind::Format && run.has_failed() && is_same_tool && is_as_wide)
        });
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Run> + Clone {
        self.overflow.iter().chain(&self.runs)
    }
}

fn is_replaced(earlier: &Run, later: &Run) -> bool {
    if earlier.mark.time > later.mark.time {
        return false;
    }
    let is_same_start = earlier.mark.time == later.mark.time && earlier.kind() == later.kind();
    match (earlier.outcome, later.outcome) {
        // The later one is the recorded end of this very run.
        _ if is_same_start && earlier.command == later.command => true,
        (RunOutcome::Unknown(_), _) if is_same_start => true,
        // A run that never started found nothing, so any real run of its kind takes its place.
        // A linter that the project turned out not to have is also let go once something else passes.
        (RunOutcome::CouldNotStart, _) => {
            earlier.kind() == later.kind()
                || (later.has_passed() && earlier.kind() != CheckKind::Test)
        }
        // Each command that a policy declares must be shown to have passed, whatever else has.
        (RunOutcome::Passed, RunOutcome::Passed) if earlier.declared_as.is_some() => {
            later.declared_as == earlier.declared_as
        }
        (_, RunOutcome::Passed) => later.covers(earlier),
        (_, RunOutcome::Failed) => later.kind() == earlier.kind() && later.covers(earlier),
        // A run with no clear result replaces neither a pass nor a failure.
        (RunOutcome::Passed | RunOutcome::Failed | RunOutcome::OneFailed, _) => false,
        _ => later.covers(earlier),
    }
}
