//! Python's linters and type checkers.

use super::PYTHON;
use crate::runners::CheckKind::{Lint, Other, Typecheck};
use crate::runners::lines::{
    Counts, OutputLine, count_after, diagnostic, first_word, is_rule_code,
};
use crate::runners::options::LINTER;
use crate::runners::runner::Meaning::{HidesFailure, Part, Watches};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static RUFF: Runner = Runner {
    commands: &["ruff check", "ruff"],
    options: &[(HidesFailure, "-e --fix-only"), (Watches, "-w")],
    shared_options: LINTER,
    summary: Summary::Distinctive(ruff),
    ..Runner::new(&PYTHON, Lint)
};

pub(super) static FLAKE8: Runner = Runner {
    commands: &["flake8"],
    shared_options: LINTER,
    summary: Summary::Distinctive(flake8),
    is_silent_on_success: true,
    ..Runner::new(&PYTHON, Lint)
};

pub(super) static PYLINT: Runner = Runner {
    commands: &["pylint"],
    shared_options: LINTER,
    summary: Summary::Distinctive(pylint),
    ..Runner::new(&PYTHON, Lint)
};

pub(super) static MYPY: Runner = Runner {
    commands: &["mypy"],
    options: &[(Part, "-p= -m=")],
    shared_options: LINTER,
    summary: Summary::Distinctive(mypy),
    ..Runner::new(&PYTHON, Typecheck)
};

pub(super) static PYRIGHT: Runner = Runner {
    commands: &["pyright", "basedpyright"],
    options: &[(Part, "-p= --project="), (Watches, "-w")],
    shared_options: LINTER,
    summary: Summary::Distinctive(pyright),
    ..Runner::new(&PYTHON, Typecheck)
};

pub(super) static TY: Runner = Runner {
    commands: &["ty check"],
    shared_options: LINTER,
    ..Runner::new(&PYTHON, Typecheck)
};

/// Subcommands that check nothing.
pub(super) static QUERIES: Runner = Runner {
    commands: &[
        "tox list",
        "tox l",
        "tox config",
        "ruff rule",
        "ruff version",
        "ruff config",
        "ruff linter",
        "ruff help",
        "ruff clean",
    ],
    default_use: DefaultUse::Queries,
    ..Runner::new(&PYTHON, Other)
};

fn ruff(lines: &[OutputLine<'_>], tally: &mut Tally) {
    // Biome and TypeScript also print "Found 2 errors."
    let is_from_another_tool = || {
        lines
            .iter()
            .any(|line| line.text.starts_with("Checked ") || line.text.contains("error TS"))
    };
    let mut errors = None;
    for line in lines {
        let text = line.text;
        if text == "All checks passed!" {
            tally.pass();
        } else if text.starts_with("warning: No Python files found") {
            tally.ran_nothing();
            return;
        } else if let Some((count, rest)) = count_after(text, "Found ", "error") {
            if rest == "." {
                errors = errors.max(Some(count));
            } else if let Some(counts) = rest
                .strip_prefix(" (")
                .and_then(|rest| Counts::read(rest.strip_suffix(").")?))
            {
                tally.errors(counts.of("remaining"));
            }
        } else if line.label == "*" && text.contains(" fixable with ") {
            tally.fail();
        }
    }
    if let Some(count) = errors
        && (tally.is_certain() || (tally.is_expected() && !is_from_another_tool()))
    {
        tally.errors(count);
    }
}

fn flake8(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let is_problem = |line| {
        diagnostic(line, ".py").is_some_and(|(_, message)| is_rule_code(first_word(message)))
    };
    if tally.is_expected() && lines.iter().any(is_problem) {
        tally.fail();
    }
}

fn pylint(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some(score) = line.text.strip_prefix("Your code has been rated at ") {
            // Any message fails the run, and lowers the score.
            tally.errors(u64::from(!score.starts_with("10.00/")));
        } else if tally.is_expected()
            && let Some((_, message)) = diagnostic(line, ".py")
            && first_word(message)
                .strip_suffix(':')
                .is_some_and(is_rule_code)
            && !message.starts_with('I')
        {
            tally.fail();
        }
    }
}

fn mypy(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if text.starts_with("Success: no issues found in ") {
            tally.pass();
        } else if let Some((count, rest)) = count_after(text, "Found ", "error")
            && (rest.contains(" (checked ") || rest.contains(" (errors prevented "))
        {
            tally.errors(count);
        } else if tally.is_expected()
            && first_word(text).contains(".py:")
            && text.contains(": error: ")
        {
            tally.suspect();
        }
    }
}

fn pyright(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some(counts) = Counts::read(line.text)
            && line.text.contains(" warning")
            && (line.text.contains(" information") || line.text.contains(" note"))
        {
            tally.errors(counts.of("error errors"));
        } else if tally.is_certain() && line.text.contains(" - error: ") {
            tally.suspect();
        }
    }
}
