//! The summaries of Ruby's tools.

use super::lines::{Counts, Line, after_last, before, count_of};
use super::tally::{Format, Tally};
use crate::review::runners::check::{CheckKind, Ecosystem::Ruby};

pub(crate) const RSPEC: Format = Format::new(CheckKind::Test, Ruby, rspec);
pub(crate) const MINITEST: Format = Format::new(CheckKind::Test, Ruby, minitest);
pub(crate) const RUBOCOP: Format = Format::new(CheckKind::Lint, Ruby, rubocop);

fn rspec(lines: &[Line<'_>], tally: &mut Tally) {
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

fn minitest(lines: &[Line<'_>], tally: &mut Tally) {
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

fn rubocop(lines: &[Line<'_>], tally: &mut Tally) {
    for line in lines {
        let Some((files, rest)) = count_of(line.text, "file") else {
            continue;
        };
        let Some(result) = rest.strip_prefix(" inspected, ") else {
            continue;
        };
        let count = |ending| {
            result
                .split(", ")
                .filter(|item| item.ends_with(ending))
                .find_map(|item| count_of(item, "offense"))
                .map_or(0, |(count, _)| count)
        };
        if files == 0 {
            tally.ran_nothing();
        } else {
            tally.errors(count(" detected").saturating_sub(count(" corrected")));
        }
    }
}
