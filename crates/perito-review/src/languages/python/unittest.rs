//! Python's unittest, and Django's runner, which prints the same.

use super::PYTHON;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{OutputLine, count_after};
use crate::runners::runner::Meaning::{Filter, Part, Setting, Subset};
use crate::runners::runner::{Operands, Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static UNITTEST: Runner = Runner {
    commands: &["unittest", "unittest discover", "nose2"],
    operands: Operands::Modules,
    options: &[
        (Filter, "-k="),
        (Part, "-s= --start-directory="),
        (Subset, "-p= --pattern="),
        (Setting, "-v -q -b -f -c -t= --buffer --failfast --locals"),
    ],
    summary: Summary::Distinctive(unittest),
    runs_tests_of: &["manage.py test"],
    ..Runner::new(&PYTHON, Test)
};

pub(super) static DJANGO: Runner = Runner {
    commands: &["manage.py test", "django-admin test", "django test"],
    operands: Operands::Modules,
    options: &[
        (Filter, "-k= --tag= --exclude-tag="),
        (Subset, "-p= --pattern="),
        (
            Setting,
            "-v= --verbosity= --settings= --parallel= --keepdb --noinput --no-input --failfast \
             --buffer",
        ),
    ],
    summary: Summary::Plain(unittest),
    runs_tests_of: &["unittest"],
    ..Runner::new(&PYTHON, Test)
};

fn unittest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut ran = None;
    for (index, line) in lines.iter().enumerate() {
        let text = line.text;
        if let Some((count, rest)) = count_after(text, "Ran ", "test")
            && rest.starts_with(" in ")
        {
            ran = Some(count);
            if count == 0 {
                tally.ran_nothing();
            }
        } else if let Some(details) = text.strip_prefix("FAILED (")
            && text.contains('=')
        {
            tally.fail();
            // As in `FAILED (failures=1, errors=2, skipped=3)`.
            let (mut passed, mut failed): (u64, u64) = (ran.unwrap_or(0), 0);
            for detail in details.trim_end_matches(')').split(", ") {
                let (name, count) = detail.split_once('=').unwrap_or_default();
                let count: u64 = count.parse().unwrap_or(0);
                passed = passed.saturating_sub(count);
                if !matches!(name, "skipped" | "expected failures") {
                    failed = failed.saturating_add(count);
                }
            }
            if ran.take().is_some() {
                tally.tests(passed, failed);
            }
        } else if text.starts_with("NO TESTS RAN") {
            tally.ran_nothing();
        } else if text == "OK" || text.starts_with("OK (") {
            let details = text
                .trim_start_matches("OK (")
                .trim_end_matches(')')
                .split(", ");
            let not_run = details
                .filter_map(|detail| detail.split_once('=')?.1.parse().ok())
                .fold(0, u64::saturating_add);
            match ran.take() {
                Some(count) => tally.tests(count.saturating_sub(not_run), 0),
                // The count was cut off, and it may have been 0.
                None if tally.is_certain() && index == 0 => tally.pass_in_part(),
                None => {}
            }
        } else if let Some(test) = text.strip_prefix("FAIL: ").or(text.strip_prefix("ERROR: "))
            && let Some((name, place)) = test.split_once(" (")
            && name.starts_with("test")
            && !name.contains(' ')
            && place.contains('.')
        {
            tally.suspect_test(name);
        }
    }
}
