//! Minitest, and Rails' runner, which prints the same.

use super::RUBY;
use crate::runners::CheckKind::Test;
use crate::runners::lines::{Counts, OutputLine, after_last, before};
use crate::runners::runner::Meaning::{Filter, Setting};
use crate::runners::runner::{Runner, Summary};
use crate::runners::tally::Tally;

pub(super) static MINITEST: Runner = Runner {
    commands: &["rails test", "rails t", "minitest"],
    options: &[
        (Filter, "-n= -i= --name= --exclude="),
        (Setting, "-v -b -f -s= --seed= --fail-fast"),
    ],
    summary: Summary::Distinctive(minitest),
    ..Runner::new(&RUBY, Test)
};

fn minitest(lines: &[OutputLine<'_>], tally: &mut Tally) {
    let mut follows_heading = false;
    for line in lines {
        let text = line.text;
        if let Some(counts) = Counts::read(text)
            && text.contains(" assertions, ")
        {
            let failed = counts.of("failures errors");
            let not_passed = failed.saturating_add(counts.of("skips pendings omissions"));
            tally.tests(counts.of("runs tests").saturating_sub(not_passed), failed);
        } else if follows_heading && text.contains("#test_") {
            tally.suspect_test(after_last(before(text, " ["), "#").trim_end_matches(':'));
        }
        follows_heading = text.ends_with("Failure:") || text.ends_with("Error:");
    }
}
