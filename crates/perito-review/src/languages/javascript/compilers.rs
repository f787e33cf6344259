//! JavaScript's type checkers and bundlers.

use super::JAVASCRIPT;
use crate::runners::CheckKind::{Build, Typecheck};
use crate::runners::lines::{OutputLine, count_after, ends_with_echo_of, is_duration};
use crate::runners::runner::Meaning::{Part, RunsNothing, Setting, Watches};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static TSC: Runner = Runner {
    commands: &["tsc", "vue-tsc", "tsgo"],
    options: &[
        (Part, "-p= --project="),
        (
            RunsNothing,
            "-v --init --all --showConfig --listFilesOnly --noCheck --clean --dry",
        ),
        (Watches, "-w --watch"),
        (
            Setting,
            "-b --build --noEmit --skipLibCheck --strict --pretty= --target= --module= \
             --moduleResolution= --lib= --outDir=",
        ),
    ],
    summary: Summary::Distinctive(tsc),
    is_silent_on_success: true,
    ..Runner::new(&JAVASCRIPT, Typecheck)
};

pub(super) static VITE: Runner = Runner {
    commands: &["vite build"],
    options: &[(Watches, "-w --watch"), (Setting, "--mode= --outDir=")],
    summary: Summary::Distinctive(vite),
    ..Runner::new(&JAVASCRIPT, Build)
};

pub(super) static NEXT: Runner = Runner {
    commands: &["next build"],
    ..Runner::new(&JAVASCRIPT, Build)
};

pub(super) static ANGULAR: Runner = Runner {
    commands: &["ng build"],
    options: &[(Watches, "--watch")],
    ..Runner::new(&JAVASCRIPT, Build)
};

fn tsc(lines: &[OutputLine<'_>], tally: &mut Tally) {
    if tally.is_expected() && ends_with_echo_of(lines, "tsc") {
        tally.pass();
    }
    let marker = memchr::memmem::Finder::new("error TS");
    for line in lines {
        let text = line.text;
        if let Some(at) = marker.find(text.as_bytes())
            && let Some((place, code)) = text.split_at_checked(at)
            && (place.is_empty() || place.ends_with("): ") || place.ends_with(" - "))
            && code
                .trim_start_matches("error TS")
                .starts_with(|c: char| c.is_ascii_digit())
        {
            tally.fail();
        } else if let Some((1.., rest)) = count_after(text, "Found ", "error")
            && rest.starts_with(" in ")
            && !rest.ends_with(')')
        {
            tally.fail();
        }
    }
}

fn vite(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        if line
            .text
            .strip_prefix("✓ built in ")
            .is_some_and(is_duration)
        {
            tally.pass();
        } else if line.text == "error during build:" || line.text.starts_with("✗ Build failed in ")
        {
            tally.fail();
        }
    }
}
