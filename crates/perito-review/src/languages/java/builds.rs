//! Maven and Gradle, which report success after running no test.

use super::JAVA;
use crate::runners::CheckKind;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, after_last, before};
use crate::runners::runner::Meaning::{
    Directory, Filter, HidesFailure, MaySelect, Part, RunsNothing, Setting, SkipsTests, Subset,
    Watches,
};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static MAVEN: Runner = Runner {
    commands: &["mvn", "mvnw"],
    operands: Operands::Goals,
    options: &[
        (
            Filter,
            "-Dtest= -Dit.test= -Dgroups= -DexcludedGroups= -Dsurefire.excludes=",
        ),
        (Part, "-pl= --projects="),
        (Subset, "-rf= --resume-from= -DskipITs -N"),
        (Directory, "-f= --file="),
        (RunsNothing, "-v"),
        (
            SkipsTests,
            "-DskipTests -Dmaven.test.skip -Dmaven.test.skip.exec",
        ),
        (
            HidesFailure,
            "-fn --fail-never -Dmaven.test.failure.ignore -DtestFailureIgnore",
        ),
        (MaySelect, "-P="),
        (
            Setting,
            "-q -B -o -e -U -X -V -am -ntp -fae -ff -T= -s= --batch-mode --offline \
             --no-transfer-progress --also-make -Dmaven.repo.local= -Dstyle.color=",
        ),
    ],
    summary: Summary::Distinctive(maven),
    ..Runner::new(&JAVA, Test)
};

pub(super) static GRADLE: Runner = Runner {
    commands: &["gradle", "gradlew"],
    operands: Operands::Goals,
    options: &[
        (Filter, "--tests="),
        (Directory, "-p= --project-dir="),
        (
            RunsNothing,
            "-v -m --dry-run --test-dry-run --status --stop",
        ),
        (Watches, "-t --continuous"),
        (SkipsTests, "-x= --exclude-task="),
        (
            Setting,
            "-q -i -s --info --stacktrace --offline --no-daemon --daemon --parallel --continue \
             --rerun --rerun-tasks --build-cache --no-build-cache --fail-fast --console= \
             --warning-mode=",
        ),
    ],
    summary: Summary::Distinctive(gradle),
    ..Runner::new(&JAVA, Test)
};

/// What a build has shown of its tests so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tests {
    NotShown,
    NoneRan,
    Ran,
}

fn succeed(tests: Tests, tally: &mut Tally) {
    match tests {
        _ if tally.kind != CheckKind::Test => tally.pass(),
        Tests::Ran => tally.pass(),
        Tests::NoneRan => tally.ran_nothing(),
        Tests::NotShown if tally.is_expected() => tally.pass_in_part(),
        Tests::NotShown => {
            tally.kind = CheckKind::Build;
            tally.pass();
        }
    }
}

fn fail(tests: Tests, tally: &mut Tally) {
    if tests != Tests::Ran && !tally.is_expected() {
        tally.kind = CheckKind::Build;
    }
    tally.fail();
}

fn maven(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut tests = Tests::NotShown;
    for line in lines {
        let text = line.text;
        if text.starts_with("Tests run: ") {
            let count = |label: &str| {
                text.split(", ")
                    .find_map(|item| item.strip_prefix(label)?.parse::<u64>().ok())
            };
            let (Some(run), Some(failures)) = (count("Tests run: "), count("Failures: ")) else {
                continue;
            };
            let failed = failures.saturating_add(count("Errors: ").unwrap_or_default());
            let executed = run.saturating_sub(count("Skipped: ").unwrap_or_default());
            // A line with a time is one class's, and is counted again in its module's total.
            if !text.contains("Time elapsed") {
                tally.count_passed(executed.saturating_sub(failed));
            }
            tests = tests.max(if executed == 0 {
                Tests::NoneRan
            } else {
                Tests::Ran
            });
            if failed > 0 {
                tally.fail();
            } else if tests == Tests::Ran {
                tally.pass_in_part();
            } else {
                tally.ran_nothing();
            }
        } else if matches!(text, "No tests to run." | "Tests are skipped.") {
            tests = tests.max(Tests::NoneRan);
        } else if text == "BUILD SUCCESS" {
            succeed(tests, tally);
        } else if text == "BUILD FAILURE"
            || (line.label == "ERROR"
                && (text.starts_with("Failed to execute goal ")
                    || text.contains("cwiki.apache.org/confluence/display/MAVEN")))
        {
            fail(tests, tally);
        } else if text.ends_with("<<< FAILURE!") || text.ends_with("<<< ERROR!") {
            // The name of a Kotlin test may hold spaces.
            let test = [" -- ", " Time elapsed", " <<<", "("]
                .into_iter()
                .fold(text, before);
            tally.suspect_test(after_last(test, "."));
        }
    }
}

fn gradle(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut tests = Tests::NotShown;
    for line in lines {
        let text = line.text;
        if let Some(task) = text.strip_prefix("> Task :").or(text.strip_prefix(':')) {
            let (path, status) = task.split_once(' ').unwrap_or((task, ""));
            let name = after_last(path, ":");
            if name == "test" || (name.ends_with("Test") && !name.starts_with("clean")) {
                // A task that is up to date passed before, on the same inputs.
                let was_skipped = matches!(status, "NO-SOURCE" | "SKIPPED");
                tests = tests.max(if was_skipped {
                    Tests::NoneRan
                } else {
                    Tests::Ran
                });
            }
        } else if text.starts_with("BUILD SUCCESSFUL") {
            succeed(tests, tally);
        } else if text.starts_with("BUILD FAILED") || text.starts_with("FAILURE: Build ") {
            fail(tests, tally);
        } else if text.ends_with(" FAILED") && text.contains(" > ") {
            tally.name_failed_test(
                after_last(text, " > ")
                    .trim_end_matches(" FAILED")
                    .trim_end_matches("()"),
            );
        } else if Counts::read(text)
            .is_some_and(|counts| text.contains(" completed, ") && counts.of("failed") > 0)
        {
            tests = Tests::Ran;
            tally.fail();
        }
    }
}
