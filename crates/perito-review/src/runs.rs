//! One run of a check, and how much it checks beside another.

use perito_encoding::digest::Digest;
use perito_encoding::text::{file_name, is_listed};
use perito_session::TreeState;

use crate::languages::Language;
use crate::location::Mark;
use crate::run_result::{RunOutcome, TestCounts};
use crate::runners::runner::{self, Runner, Summary};
use crate::runners::{CheckCommand, CheckKind, Recognised, TestScope, recognise};
use crate::shell::invocation::Invocation;
use crate::{paths, test_files};

/// Options that make a run ask more of the code.
pub(crate) const STRICTER_OPTIONS: &str = "-race -tags --tags --all-features --features --all-targets \
    --ignored --include-ignored -D --deny --strict --max-warnings";
/// What stands for the command of a run that git started.
pub(crate) const GIT_HOOK: &str = "a git hook";
const LOOSER_OPTIONS: &str = "--ignore --exclude --disable -A --allow";

#[derive(Clone)]
pub struct Run {
    pub mark: Mark,
    pub command: CheckCommand,
    /// The command as typed, in quotes for a message.
    pub text: String,
    /// The same without quotes, to run it again. `None` for a git hook's run, or a command cut short.
    pub typed: Option<String>,
    /// The command without variables' values, which is what a packet of facts holds.
    pub public_command: String,
    /// Where it ran. It is empty for the project's own folder.
    pub folder: String,
    pub outcome: RunOutcome,
    pub counts: Option<TestCounts>,
    /// Whether it failed for want of a service, a variable or a permission, and not on an assertion.
    pub is_set_up_failure: bool,
    /// Whether it runs the project's `tests` folder, and no test has been seen elsewhere.
    pub is_whole_by_custom: bool,
    pub failed_tests: Vec<String>,
    /// The test runners whose summary of at least one test it printed. They show what a script ran.
    pub reported_by: Vec<String>,
    /// If the project's policy names it under `[checks]`: the command there.
    pub declared_as: Option<String>,
    /// Whether the policy, as it was when the run was recorded, has it stand for all of the tests.
    pub is_declared_suite: bool,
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

    /// Whether it runs every test under this folder, as far as its runner finds them.
    pub(crate) fn takes_in_folder(&self, folder: &str) -> bool {
        let selection = &self.command.selection;
        let names_paths: bool = selection.scope == TestScope::Part
            && selection.filters.is_empty()
            && !selection.parts.is_empty();
        if self.is_unfiltered() && self.folder_holds_all_tests() {
            return true;
        }
        (selection.scope == TestScope::Whole || names_paths)
            && self.paths().iter().any(|own| self.path_covers(own, folder))
    }

    /// Whether it may run tests in this language. A script's output says more than its name does.
    pub(crate) fn may_test(&self, language: &Language) -> bool {
        let is_its_own = |own: &Language| own == language || own.is_any();
        if self.command.is_script && !self.reported_by.is_empty() {
            return self
                .test_runners()
                .any(|runner| is_its_own(runner.language));
        }
        is_its_own(self.command.language)
    }

    /// The digest of the code that it ran on, if that was recorded.
    pub(crate) fn code(&self) -> Option<Digest> {
        self.tree.as_ref().map(|tree| tree.code)
    }

    /// Some of the tests that were off the disk while it ran. An empty path stands for any test.
    pub fn tests_off_disk(&self) -> impl Iterator<Item = &str> {
        let all = self.tree.iter().flat_map(|tree| &tree.tests_off_disk);
        all.map(String::as_str)
            .filter(|test| test_files::language(test).is_none_or(|own| self.may_test(own)))
    }

    /// Whether it would have run more tests, had they all been on the disk.
    pub fn lacks_tests(&self) -> bool {
        let is_its_own = |test: &str| {
            test.is_empty() || self.paths().iter().any(|own| paths::is_within(test, own))
        };
        self.tests_off_disk().any(is_its_own)
    }

    /// Whether it passed with code in place that the change uses, and that no clone will have.
    pub fn has_passed_with_ignored_code(&self) -> bool {
        self.has_passed()
            && self
                .tree
                .as_ref()
                .is_some_and(|tree| tree.uses_ignored_code)
    }

    /// The words of its command that a packet of facts holds too, without variables. `None` if they are
    /// not all known.
    pub fn plain_words(&self) -> Option<Vec<String>> {
        let mut words: Vec<String> = shlex::split(&self.public_command)?;
        let invocation = Invocation::of(&words)?;
        let variables: Vec<String> = invocation.variables.into_iter().map(String::from).collect();
        words.retain(|word| !variables.contains(word));
        let is_known = |word: &String| !word.contains(['…', '$', '`']);
        (self.public_command != GIT_HOOK && words.iter().all(is_known)).then_some(words)
    }

    /// The same as a line for a shell, which may expand a pattern such as `tests/*.js` again.
    pub fn plain_line(&self) -> Option<String> {
        let quoted = |word: &String| {
            let is_plain = |it: char| it.is_alphanumeric() || "_-+=/.,:@%*".contains(it);
            if !word.is_empty() && word.chars().all(is_plain) {
                return Some(word.clone());
            }
            Some(shlex::try_quote(word).ok()?.into_owned())
        };
        let words: Option<Vec<String>> = self.plain_words()?.iter().map(quoted).collect();
        Some(words?.join(" "))
    }

    /// Where its command was typed. For `make -C api test`, that is the folder above its own.
    pub fn starting_folder(&self) -> Option<&str> {
        let words: Vec<String> = self.plain_words()?;
        let invocation = Invocation::of(&words)?;
        let mut entered: String = paths::join("", invocation.directory.unwrap_or_default());
        if let Recognised::Checks(checks) = recognise(&invocation) {
            entered = paths::join(&entered, &checks.first()?.selection.directory);
        }
        Some(self.folder.strip_suffix(&entered)?.trim_end_matches('/'))
    }

    /// Whether it found no test, or could not start.
    pub fn has_found_nothing(&self) -> bool {
        matches!(
            self.outcome,
            RunOutcome::RanNothing | RunOutcome::CouldNotStart
        )
    }

    /// The source files that its command names.
    pub fn named_files(&self) -> Vec<String> {
        let mut files: Vec<String> = self.paths();
        for file in &mut files {
            file.truncate(file.find("::").unwrap_or(file.len()));
        }
        files.retain(|file| test_files::is_source(file));
        files
    }

    /// Whether it ran outside the project, or in a folder such as `.claude/worktrees/fix`.
    pub(crate) fn is_in_another_checkout(&self) -> bool {
        !self.is_in_project()
            || (self.tree.is_none() && paths::is_in_nested_work_tree(&self.folder))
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
        self.is_declared_suite || self.is_unfiltered()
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

    /// Whether this run takes the place of a failed one. For tests it must be of the same runner, or of
    /// one that finds that runner's tests too: `unittest` passes over a file that pytest cannot collect.
    pub fn makes_up_for(&self, failed: &Self) -> bool {
        if self.kind() != CheckKind::Test || failed.kind() != CheckKind::Test {
            return self.covers(failed);
        }
        let lacks_more_tests: bool = self.lacks_tests() && !failed.lacks_tests();
        if lacks_more_tests || (self.tree.is_some() && self.is_less_strict_than(failed)) {
            return false;
        }
        if self.command.runner == failed.command.runner {
            return self.covers(failed);
        }
        if !failed
            .test_runners()
            .all(|runner| self.runs_tests_of(runner))
        {
            return false;
        }
        // A script does not show which tests it leaves out, but its count does.
        let counts = self.counts.zip(failed.counts);
        let counts_fewer: bool =
            counts.is_some_and(|(own, theirs)| own.is_whole && own.total() < theirs.total());
        if self.tree.is_some()
            && self.command.is_script
            && counts_fewer
            && !failed.is_set_up_failure
        {
            return false;
        }
        let is_runner_known: bool = failed.test_runners().next().is_some();
        let shows_failed_tests: bool = !failed.failed_tests.is_empty()
            || failed.counts.is_some_and(|counts| counts.failed > 0);
        match (self.command.is_script, failed.command.is_script) {
            _ if self.covers(failed) => true,
            // `pytest`, after `make test` failed in pytest.
            (false, true) => is_runner_known && shows_failed_tests && self.selects_all_of(failed),
            (true, false) => is_runner_known && self.is_script_of_package_with(failed),
            _ => false,
        }
    }

    /// The runners of its tests, as far as they are known.
    fn test_runners(&self) -> impl Iterator<Item = &'static Runner> {
        let named: Option<&Runner> = runner::named(&self.command.runner)
            .filter(|runner| !self.command.is_script && !matches!(runner.summary, Summary::None));
        let reported = self.reported_by.iter().filter(move |_| named.is_none());
        named
            .into_iter()
            .chain(reported.filter_map(|name| runner::named(name)))
    }

    fn runs_tests_of(&self, other: &Runner) -> bool {
        // The runners of a compiled language all start the tests that its compiler finds.
        self.test_runners().any(|own| {
            own.name() == other.name()
                || own.runs_tests_of.contains(&other.name())
                || (own.language == other.language && own.language.is_compiled)
        })
    }

    /// `npm test -w api` takes in a run of its runner in `packages/api`.
    fn is_script_of_package_with(&self, other: &Self) -> bool {
        let selection = &self.command.selection;
        let is_in_a_package = |path: &String| {
            let mut packages = selection.parts.iter().map(|part| file_name(part));
            packages.any(|package| path.split('/').any(|folder| folder == package))
        };
        selection.scope == TestScope::Part
            && selection.filters.is_empty()
            && other.paths().iter().all(is_in_a_package)
    }

    /// Whether it lacks an option of the other's such as `-race`, or has one such as `--ignore`.
    fn is_less_strict_than(&self, failed: &Self) -> bool {
        let has_alone = |options: &str, run: &Self, other: &Self| {
            run.words()
                .any(|word| is_listed(options, word) && !other.words().any(|own| own == word))
        };
        !failed.is_set_up_failure
            && (has_alone(STRICTER_OPTIONS, failed, self)
                || has_alone(LOOSER_OPTIONS, self, failed))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.public_command.split([' ', '='])
    }

    /// Whether a pass may be owed to checking less than a failed run of the same code did: it counts
    /// fewer tests, is another script, or is less strict.
    pub(crate) fn asks_less_than(&self, failed: &Self) -> bool {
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
        (!failed.is_set_up_failure && (counts_fewer || is_another_script))
            || self.is_less_strict_than(failed)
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
        let is_other_package = other.command.is_script
            && self.folder != other.folder
            && !own.is_widened
            && self.paths() != other.paths();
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
    pub(crate) fn paths(&self) -> Vec<String> {
        self.command.selection.paths_from(&self.folder)
    }

    pub(crate) fn path_covers(&self, own: &str, other: &str) -> bool {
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
