//! JavaScript's linters and formatters.

use super::JAVASCRIPT;
use crate::runners::CheckKind::{Format, Lint};
use crate::runners::lines::{Counts, OutputLine, count_after, ends_with_echo_of, first_word};
use crate::runners::options::{FORMATTER, LINTER};
use crate::runners::runner::Meaning::{Checks, Rewrites, RunsNothing, Setting};
use crate::runners::runner::{DefaultUse, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static ESLINT: Runner = Runner {
    commands: &["eslint", "next lint"],
    options: &[(RunsNothing, "-v")],
    shared_options: LINTER,
    summary: Summary::Distinctive(eslint),
    is_silent_on_success: true,
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static STYLELINT: Runner = Runner {
    commands: &["stylelint"],
    shared_options: LINTER,
    summary: Summary::Plain(eslint),
    is_silent_on_success: true,
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static BIOME: Runner = Runner {
    commands: &["biome check", "biome lint", "biome ci"],
    shared_options: LINTER,
    summary: Summary::Distinctive(biome),
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static BIOME_FORMAT: Runner = Runner {
    commands: &["biome format"],
    shared_options: LINTER,
    summary: Summary::Plain(biome),
    ..Runner::new(&JAVASCRIPT, Format)
};

pub(super) static OXLINT: Runner = Runner {
    commands: &["oxlint"],
    options: &[(Setting, "-D= -W= -A=")],
    shared_options: LINTER,
    summary: Summary::Distinctive(oxlint),
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static MARKDOWNLINT: Runner = Runner {
    commands: &["markdownlint-cli2", "markdownlint"],
    shared_options: LINTER,
    summary: Summary::Distinctive(markdownlint),
    ..Runner::new(&JAVASCRIPT, Lint)
};

pub(super) static PRETTIER: Runner = Runner {
    commands: &["prettier"],
    default_use: DefaultUse::Queries,
    options: &[(Checks, "-c -l --list-different"), (Rewrites, "-w --write")],
    shared_options: FORMATTER,
    summary: Summary::Distinctive(prettier),
    ..Runner::new(&JAVASCRIPT, Format)
};

fn eslint(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if tally.is_expected() && ends_with_echo_of(lines, "eslint") {
        tally.pass();
    }
    for line in lines {
        let text = line.text;
        if let Some((_, rest)) = count_after(text, "✖ ", "problem")
            && let Some(counts) = rest
                .strip_prefix(" (")
                .and_then(|rest| Counts::read(rest.strip_suffix(')')?))
        {
            tally.problems(counts.of("error errors"), counts.of("warning warnings"));
        } else if text.starts_with("ESLint found too many warnings")
            || text.starts_with("Oops! Something went wrong!")
        {
            tally.fail();
        } else if line.is_indented
            && text.starts_with(|c: char| c.is_ascii_digit())
            && let Some((place, rest)) = text.split_once("  ")
            && place.contains(':')
            && rest.trim_start().starts_with("error  ")
        {
            tally.suspect();
        }
    }
}

fn biome(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut has_checked = false;
    let mut shows_error = false;
    for line in lines {
        let text = line.text;
        if let Some((files, rest)) =
            count_after(text, "Checked ", "file").or(count_after(text, "Formatted ", "file"))
            && rest.starts_with(" in ")
        {
            has_checked = true;
            if files == 0 {
                tally.ran_nothing();
            } else if shows_error {
                // The count of errors follows this line.
                tally.pass_in_part();
            } else {
                tally.pass();
            }
        } else if let Some((count, ".")) = count_after(text, "Found ", "error")
            && (has_checked || tally.is_certain())
        {
            tally.errors(count);
        } else if let Some((count, ".")) = count_after(text, "Found ", "warning")
            && has_checked
        {
            tally.problems(0, count);
        } else if let Some(message) = text.strip_prefix("× ").or(text.strip_prefix("✖ ")) {
            shows_error = true;
            if message.starts_with("Some errors were emitted while ")
                || message.starts_with("Some warnings were emitted while ")
            {
                tally.fail();
            }
        }
    }
}

fn oxlint(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((warnings, rest)) = count_after(line.text, "Found ", "warning")
            && let Some((errors, _)) = count_after(rest, " and ", "error")
        {
            tally.problems(errors, warnings);
        } else if line.text.starts_with("Exceeded maximum number of warnings") {
            tally.fail();
        }
    }
}

fn markdownlint(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if let Some((errors, "(s)")) = count_after(line.text, "Summary: ", "error") {
            tally.errors(errors);
        } else if let Some((issues, rest)) = count_after(line.text, "Summary: ", "issue")
            && rest.starts_with(" in ")
        {
            tally.errors(issues);
        } else if tally.is_certain()
            && first_word(line.text).contains(".md")
            && line.text.contains(" MD0")
        {
            tally.fail();
        }
    }
}

fn prettier(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if line.text == "All matched files use Prettier code style!" {
            tally.pass();
        } else if line.text.starts_with("Code style issues found in ")
            || line
                .text
                .starts_with("Error occurred when checking code style")
            || (tally.is_certain() && line.label == "error")
        {
            tally.fail();
        } else if tally.is_certain() && line.label == "warn" {
            tally.suspect();
        }
    }
}
