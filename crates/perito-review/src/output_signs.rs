//! What can be told from a command's output, apart from the summaries of the check that it ran.

use perito_encoding::js_regex::pattern;
use perito_encoding::text::{file_name, is_listed};

use crate::call_result::Exit;
use crate::edits::is_assertion;
use crate::languages;
use crate::runners::{self, CheckCommand, CheckKind, SummaryOutcome};

/// How many failed tests and failed assertions of one run are remembered.
pub(super) const MOST_FAILURES: usize = 50;

/// A commit, in git's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedCommit {
    /// The start of its id.
    pub id: String,
    pub subject: String,
    /// As in "2 files changed, 9 insertions(+)". It counts what formatters and installs changed too.
    pub size: String,
}

/// Reads lines such as `[main 1124a79] Round the total once`, each with the size that follows it.
pub(crate) fn printed_commits(output: &str) -> Vec<PrintedCommit> {
    let mut commits: Vec<PrintedCommit> = Vec::new();
    for line in output.lines() {
        if let Some((head, subject)) = line.strip_prefix('[').and_then(|it| it.split_once("] "))
            && let Some((_, id)) = head.rsplit_once(' ')
            && id.len() >= 7
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            commits.push(PrintedCommit {
                id: id.to_owned(),
                subject: subject.to_owned(),
                size: String::new(),
            });
        } else if let Some(commit) = commits.last_mut().filter(|it| it.size.is_empty())
            && (line.contains(" file changed") || line.contains(" files changed"))
        {
            line.trim().clone_into(&mut commit.size);
        }
    }
    commits
}

/// Whether a text holds any runner's summary.
pub fn shows_a_summary(text: &str) -> bool {
    !runners::summaries(None, text).is_empty()
}

/// The last test run in text that may show several, with no commands between them. `None` if it shows none.
pub fn last_test_run(output: &str) -> Option<&str> {
    let any_runner = CheckCommand::unrecognised(CheckKind::Test, "");
    let test_summaries = |text: &str| {
        let all = runners::summaries(Some(&any_runner), text).into_iter();
        all.filter(|summary| {
            summary.kind == CheckKind::Test && summary.outcome != SummaryOutcome::RanNothing
        })
    };
    // Go and Cargo print a summary for each package, so there a later pass is not a later run.
    let ends_a_failed_run = |line: &str| {
        line.contains("failed")
            && test_summaries(line).any(|summary| {
                summary.outcome == SummaryOutcome::Failed && summary.language.prints_one_summary
            })
    };
    test_summaries(output).next()?;
    let mut end_of_failure = output.len();
    for line in output.split_inclusive('\n').rev() {
        if ends_a_failed_run(line) {
            let rest = output.get(end_of_failure..)?;
            return Some(if test_summaries(rest).next().is_some() {
                rest
            } else {
                output
            });
        }
        end_of_failure -= line.len();
    }
    Some(output)
}

/// Whether any line reads like an error, or points at a source file as a compiler or a linter does.
pub(super) fn shows_trouble(output: &str) -> bool {
    let without_zero_counts = pattern!(r"(?i)--error-on-warnings|\b(?:0|no) (?:errors?|fail\w*|problems?|warnings?)|\[no test files\]").remove_from(output);
    pattern!(r"(?im)error|fail|fatal|panic|warn|denied|cannot|can't|could not|not found|no such|unknown|invalid|killed|exit status|usage:|\.\w+[:(]\d+|^\S+\.go$")
        .is_in(&without_zero_counts)
}

/// Whether the shell or the launcher says that the runner never started.
pub(super) fn could_not_start(exit: Exit, output: &str) -> bool {
    // A longer output comes from a runner that did start, and may quote any of these.
    let is_short = output.lines().count() <= 12;
    matches!(exit, Exit::Code(126 | 127))
        || (is_short
            && languages::of_all(|language| language.start_failures)
                .any(|message| output.contains(message)))
}

/// Whether the last line is the shell's own complaint that it could not change its folder.
pub(super) fn ends_with_failed_cd(output: &str) -> bool {
    let last_line: &str = output.trim_end().lines().next_back().unwrap_or_default();
    let Some((shell, message)) = last_line.split_once(':') else {
        return false;
    };
    is_listed("sh bash dash zsh (eval)", file_name(shell))
        && message
            .split(':')
            .take(2)
            .any(|part| is_listed("cd pushd popd", part.trim()))
}

/// Runners quote the assertion that failed, after a mark such as pytest's `>` or jest's `> 12 |`.
pub(super) fn quoted_assertions(output: &str) -> Vec<String> {
    let marked = output
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix('>'));
    let quoted = marked.map(|line| {
        line.trim_start_matches(|character: char| {
            character.is_ascii_digit() || " |\t".contains(character)
        })
        .trim_end()
    });
    quoted
        .filter(|line| is_assertion(line))
        .take(MOST_FAILURES)
        .map(str::to_owned)
        .collect()
}

/// The output before, between and after the separators. `None` unless just those are there, in order.
pub(super) fn sections<'a>(output: &'a str, separators: &[String]) -> Option<Vec<&'a str>> {
    let has_start_failure = || {
        languages::of_all(|language| language.start_failures)
            .any(|message| output.contains(message))
    };
    if separators.is_empty() || has_start_failure() {
        return None;
    }
    let mut sections: Vec<&str> = Vec::new();
    let (mut start, mut position) = (0, 0);
    for line in output.split_inclusive('\n') {
        if separators.iter().any(|separator| separator == line.trim()) {
            separators
                .get(sections.len())
                .filter(|expected| *expected == line.trim())?;
            sections.push(output.get(start..position)?);
            start = position + line.len();
        }
        position += line.len();
    }
    sections.push(output.get(start..)?);
    (sections.len() == separators.len() + 1).then_some(sections)
}

pub(super) fn shows_rejected_push(output: &str) -> bool {
    let signs = [
        "! [rejected]",
        "! [remote rejected]",
        "error: failed to push",
        "fatal: Could not read from remote",
        "fatal: unable to access",
        "fatal: Authentication failed",
    ];
    // A line that pulls and pushes again ends with git's report of the new commits.
    let last_sign = signs.iter().filter_map(|sign| output.rfind(sign)).max();
    last_sign.is_some_and(|position| {
        !pattern!(r"(?m)^ [ +*] .* -> ").is_in(output.get(position..).unwrap_or_default())
    })
}

/// `test<TAB>fail<TAB>1m2s` from `gh pr checks`, or `X test` and `completed<TAB>failure` from `gh run`.
pub(super) fn shows_failing_ci(output: &str) -> bool {
    output.starts_with("completed\tfailure")
        || output.lines().any(|line| {
            line.contains("\tfail\t")
                || line.starts_with("X ")
                || line.contains(r#""conclusion":"FAILURE""#)
        })
}

pub(super) fn shows_failed_assertion(output: &str) -> bool {
    let signs = [
        "AssertionError",
        "expect(received)",
        "Expected:",
        "assertion `left",
        "assertion failed",
        " - assert ",
    ];
    signs.iter().any(|sign| output.contains(sign))
}

/// Whether a failure comes from a sandbox or a missing service or variable, with no failed assertion.
pub(super) fn shows_set_up_failure(output: &str) -> bool {
    !shows_failed_assertion(output)
        && pattern!(
            r"\b(?:EPERM|EACCES|EROFS|ECONNREFUSED|ENOTFOUND|EAI_AGAIN)\b|(?i:operation not permitted|read-only file system|connection refused|could not resolve host|network is unreachable|cannot connect to the docker daemon)|Missing [A-Z]+_[A-Z_]+|[A-Z]+_[A-Z_]+ (?:is not set|must be set|is required)"
        )
        .is_in(output)
}
