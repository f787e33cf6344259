//! Go's compiler, linters and formatters.

use super::{GO, GO_OPTIONS};
use crate::runners::CheckKind::{Build, Format, Lint, Other};
use crate::runners::lines::{OutputLine, diagnostic, is_rule_code, leading_count};
use crate::runners::options::LINTER;
use crate::runners::runner::Meaning::{Checks, Rewrites, RunsNothing, Setting};
use crate::runners::runner::{DefaultUse, Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static VET: Runner = Runner {
    commands: &["go vet"],
    operands: Operands::Packages,
    shared_options: GO_OPTIONS,
    summary: Summary::Plain(vet),
    is_silent_on_success: true,
    ..Runner::new(&GO, Lint)
};

pub(super) static BUILD: Runner = Runner {
    commands: &["go build"],
    operands: Operands::Packages,
    shared_options: GO_OPTIONS,
    summary: Summary::Plain(build),
    is_silent_on_success: true,
    ..Runner::new(&GO, Build)
};

pub(super) static GOLANGCI_LINT: Runner = Runner {
    commands: &["golangci-lint run"],
    options: &[(Setting, "-E= -D=")],
    shared_options: LINTER,
    summary: Summary::Distinctive(golangci_lint),
    ..Runner::new(&GO, Lint)
};

pub(super) static STATICCHECK: Runner = Runner {
    commands: &["staticcheck"],
    operands: Operands::Packages,
    options: &[
        (RunsNothing, "-version -list-checks -explain="),
        (Setting, "-checks= -f="),
    ],
    shared_options: GO_OPTIONS,
    summary: Summary::Plain(staticcheck),
    is_silent_on_success: true,
    ..Runner::new(&GO, Lint)
};

pub(super) static GOFMT: Runner = Runner {
    commands: &["gofmt", "gofumpt", "goimports"],
    default_use: DefaultUse::Queries,
    options: &[(Checks, "-l -d"), (Rewrites, "-w"), (Setting, "-s -e")],
    summary: Summary::Plain(gofmt),
    is_silent_on_success: true,
    always_exits_zero: true,
    ..Runner::new(&GO, Format)
};

/// Subcommands that check nothing.
pub(super) static QUERIES: Runner = Runner {
    commands: &[
        "golangci-lint version",
        "golangci-lint linters",
        "gotestsum tool",
    ],
    default_use: DefaultUse::Queries,
    ..Runner::new(&GO, Other)
};

/// Subcommands that only rewrite files.
pub(super) static FIXERS: Runner = Runner {
    commands: &["go fmt", "go generate", "go fix", "golangci-lint fmt"],
    default_use: DefaultUse::Rewrites,
    ..Runner::new(&GO, Format)
};

/// The linter or the rule that a message names at its end, as in `(errcheck)`.
fn named_linter(message: &str) -> Option<&str> {
    let (_, name) = message.strip_suffix(')')?.rsplit_once(" (")?;
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .then_some(name)
}

/// The file in which the compiler or `go vet` reports a problem on this line.
fn file_at_fault<'a>(line: &OutputLine<'a>) -> Option<&'a str> {
    let text = line
        .text
        .strip_prefix("vet: ")
        .or(line.text.strip_prefix("vet.exe: "))
        .unwrap_or(line.text);
    let (file, message) = diagnostic(&OutputLine { text, ..*line }, ".go")?;
    named_linter(message).is_none().then_some(file)
}

fn vet(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if lines.iter().any(|line| file_at_fault(line).is_some()) {
        tally.fail();
    }
}

fn build(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // A build leaves test files out, so an error in one is from another command.
    if lines
        .iter()
        .filter_map(file_at_fault)
        .any(|file| !file.ends_with("_test.go"))
    {
        tally.fail();
    }
}

fn golangci_lint(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        match leading_count(line.text) {
            Some((0, "issues.")) => tally.pass(),
            Some((1.., "issues:")) => tally.fail(),
            _ if !tally.is_expected() => {}
            _ if line.text.starts_with("level=error msg=")
                || line
                    .text
                    .starts_with("The command is terminated due to an error") =>
            {
                tally.fail()
            }
            _ => {
                let is_issue = diagnostic(line, ".go")
                    .is_some_and(|(_, message)| named_linter(message).is_some());
                let count = line
                    .text
                    .strip_prefix("* ")
                    .and_then(|rest| rest.split_once(": "));
                let is_count = count.is_some_and(|(linter, count)| {
                    !linter.contains(' ') && count.parse::<u32>().is_ok()
                });
                if is_issue || is_count {
                    tally.suspect();
                }
            }
        }
    }
}

fn staticcheck(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut rules = lines
        .iter()
        .filter_map(|line| named_linter(diagnostic(line, ".go")?.1));
    if rules.any(|rule| is_rule_code(rule) || rule == "compile") {
        tally.fail();
    }
}

fn gofmt(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let names_file = |line: &OutputLine<'_>| {
        !line.is_indented
            && line.text.ends_with(".go")
            && (!line.text.contains([' ', '\t']) || line.text.contains(".go.orig "))
    };
    if lines.iter().any(names_file) {
        tally.fail();
    }
}
