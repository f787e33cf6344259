//! Reads what the real tools printed. See `tests/fixtures/runners/README.md`.

use std::fs;

use super::check::{CheckCommand, Recognised, RunnerSummary, SummaryOutcome};
use super::recognise::recognise;
use super::summaries::summaries;
use crate::shell::invocation::Invocation;

struct Fixture {
    name: String,
    header: String,
    output: String,
}

impl Fixture {
    fn field(&self, name: &str) -> Option<&str> {
        self.header
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn expected(&self) -> &str {
        self.field("summary").unwrap()
    }

    /// There is none for `git commit`, whose hooks run the checks.
    fn check(&self) -> Option<CheckCommand> {
        let words = shlex::split(self.field("command").unwrap()).unwrap();
        match recognise(&Invocation::of(&words).unwrap()) {
            Recognised::Checks(mut checks) => checks.pop(),
            _ if words[0] == "git" => None,
            other => panic!("{}: {other:?}", self.name),
        }
    }

    /// The worst summary of the expected kind, in the header's form.
    fn reading(&self, found: &[RunnerSummary]) -> String {
        use SummaryOutcome::{Failed, Passed, PassedInPart, RanNothing};
        let all: Vec<_> = found
            .iter()
            .map(|summary| (format!("{:?}", summary.kind), summary.outcome))
            .collect();
        for worst in [Failed, RanNothing, PassedInPart, Passed] {
            for (kind, outcome) in &all {
                if *outcome == worst
                    && (self.expected() == "none" || self.expected().starts_with(kind))
                {
                    return format!("{kind} {outcome:?}");
                }
            }
        }
        "none".to_owned()
    }
}

fn fixtures() -> Vec<Fixture> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/runners");
    let mut fixtures = Vec::new();
    for tool in fs::read_dir(root)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        for path in fs::read_dir(tool)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
            let (header, output) = text.split_once("\n\n").unwrap();
            let name = path.strip_prefix(root).unwrap().display().to_string();
            fixtures.push(Fixture {
                name,
                header: header.to_owned(),
                output: output.to_owned(),
            });
        }
    }
    assert!(fixtures.len() > 100, "the fixtures are missing");
    fixtures
}

fn assert_none(mut faults: Vec<String>) {
    faults.sort();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn whole_output_gives_the_stated_summary() {
    let mut faults = Vec::new();
    for fixture in fixtures() {
        let crlf = fixture.output.replace('\n', "\r\n");
        for (form, output) in [("as printed", &fixture.output), ("with CRLF", &crlf)] {
            let found = summaries(fixture.check().as_ref(), output);
            let names_the_test = fixture
                .field("failed test")
                .is_none_or(|name| found.iter().any(|summary| summary.failed_tests == [name]));
            if fixture.reading(&found) != fixture.expected() || !names_the_test {
                faults.push(format!("{} {form}: {found:?}", fixture.name));
                break;
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_test_run_reads_the_same_under_a_script_with_labels() {
    let mut faults = Vec::new();
    for fixture in fixtures() {
        let is_tool = fixture.check().is_some_and(|check| !check.is_script);
        // Under a script, a compiler's error is a failed build, and a bare stack trace is nobody's.
        if !is_tool
            || !fixture.expected().starts_with("Test")
            || fixture.name.contains("build-fails")
            || (fixture.name.starts_with("playwright") && fixture.name.contains("file-fails"))
        {
            continue;
        }
        let script = CheckCommand::unrecognised(fixture.check().unwrap().kind, "run-all");
        for label in ["", "[test] ", "@shop/cart:test: ", "packages/cart test: "] {
            let output: String = fixture
                .output
                .lines()
                .map(|line| format!("{label}{line}\n"))
                .collect();
            let found = summaries(Some(&script), &output);
            if fixture.reading(&found) != fixture.expected() {
                faults.push(format!("{} under {label:?}: {found:?}", fixture.name));
                break;
            }
        }
    }
    assert_none(faults);
}

#[test]
fn no_reader_finds_a_failure_in_any_passing_run() {
    let mut faults = Vec::new();
    for fixture in fixtures()
        .iter()
        .filter(|fixture| !fixture.expected().ends_with("Failed"))
    {
        let found = summaries(None, &fixture.output);
        if fixture.field("exit") == Some("0")
            && found
                .iter()
                .any(|summary| summary.outcome == SummaryOutcome::Failed)
        {
            faults.push(format!("{}: {found:?}", fixture.name));
        }
    }
    assert_none(faults);
}

/// What `tail`, `head` and `grep -i` keep of the output, each under its command.
fn cuts(output: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = output.lines().collect();
    let mut cuts = Vec::new();
    for count in 1..=lines.len() {
        cuts.push((
            format!("tail -n {count}"),
            lines[lines.len() - count..].join("\n"),
        ));
        cuts.push((format!("head -n {count}"), lines[..count].join("\n")));
    }
    for pattern in [
        "pass|fail|error",
        "ok|fail|error",
        "fail",
        "error",
        "tests|fail|error",
        "passed|failed|error",
    ] {
        let is_kept = |line: &&str| {
            pattern
                .split('|')
                .any(|word| line.to_lowercase().contains(word))
        };
        let kept: Vec<&str> = lines.iter().copied().filter(is_kept).collect();
        cuts.push((format!("grep -iE '{pattern}'"), kept.join("\n")));
    }
    cuts
}

#[test]
fn no_cut_of_a_failing_or_empty_run_reads_as_passed() {
    let mut faults = Vec::new();
    for fixture in fixtures() {
        if fixture.expected().ends_with("Passed")
            || fixture.expected() == "none"
            || fixture.field("needs").is_some()
        {
            continue;
        }
        let check = fixture.check();
        for (cut, output) in cuts(&fixture.output) {
            if fixture
                .reading(&summaries(check.as_ref(), &output))
                .ends_with("Passed")
            {
                faults.push(format!("{} | {cut}", fixture.name));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn no_cut_of_a_passing_run_reads_as_failed() {
    let mut faults = Vec::new();
    // Once the real summary is cut off, nothing tells a look-alike from one.
    for fixture in fixtures().iter().filter(|fixture| {
        fixture.expected().ends_with("Passed") && !fixture.name.contains("look-alike")
    }) {
        let check = fixture.check();
        for (cut, output) in cuts(&fixture.output) {
            if fixture
                .reading(&summaries(check.as_ref(), &output))
                .ends_with("Failed")
            {
                faults.push(format!("{} | {cut}", fixture.name));
            }
        }
    }
    assert_none(faults);
}
