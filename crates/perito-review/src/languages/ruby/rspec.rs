//! RSpec.

use super::RUBY;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, count_of};
use crate::runners::runner::Meaning::{Filter, HidesFailure, RunsNothing, Setting, Subset};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static RSPEC: Runner = Runner {
    commands: &["rspec"],
    options: &[
        (
            Filter,
            "-e= -E= -t= -n --example= --tag= --only-failures --next-failure --exclude-pattern=",
        ),
        (Subset, "-P= --pattern="),
        (RunsNothing, "-v --dry-run --init"),
        (HidesFailure, "--failure-exit-code="),
        (
            Setting,
            "-b -f= -r= -I= -o= --format= --require= --order= --seed= --fail-fast --backtrace \
             --profile",
        ),
    ],
    summary: Summary::Distinctive(rspec),
    ..Runner::new(&RUBY, Test)
};

fn rspec(lines: &[OutputLine<'_>], tally: &mut Tally) {
    for line in lines {
        let text = line.text;
        if count_of(text, "example").is_some()
            && text.contains(" failure")
            && let Some(counts) = Counts::read(text)
        {
            let passed = counts
                .of("example examples")
                .saturating_sub(counts.of("failure failures pending"));
            tally.tests(passed, counts.of("failure failures error errors"));
        } else if text.starts_with("rspec ./")
            && let Some((_, name)) = text.split_once(" # ")
        {
            tally.suspect_test(name);
        } else if text.starts_with("SimpleCov failed with exit")
            || text.starts_with("RSpec is shutting down")
        {
            tally.fail();
        }
    }
}
