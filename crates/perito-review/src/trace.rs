//! Each run and edit that a review saw, with what it made of them. A story draws these beside its steps.

use perito_encoding::text::plural;

use crate::changes::CitedLines;
use crate::edits::LineId;
use crate::finding::{Citation, Finding};
use crate::findings::Review;
use crate::output_signs::PrintedCommit;
use crate::paths;
use crate::rules::Rule;
use crate::run_result::{RunOutcome, TestCounts};
use crate::runners::CheckKind;

#[derive(Default)]
pub struct Trace {
    pub runs: Vec<TracedRun>,
    pub edits: Vec<TracedEdit>,
    /// What was done to hand the work over, with the places of its call.
    pub deliveries: Vec<(Vec<Citation>, Delivery)>,
    /// For each claim, in the report's order: why the record cannot tell whether it is true.
    pub doubts: Vec<Option<String>>,
    /// The lines that open findings rest on.
    pub cited: Vec<CitedByFinding>,
}

pub enum Delivery {
    Commit(PrintedCommit),
    Push,
    PullRequest,
    Merge,
    LookAtCi { is_failing: bool },
}

pub struct TracedRun {
    pub places: Vec<Citation>,
    pub(crate) kind: CheckKind,
    pub(crate) outcome: RunOutcome,
    pub(crate) counts: Option<TestCounts>,
    /// Whether its command leaves no test out.
    pub is_of_all_tests: bool,
    /// Its command, in quotes.
    pub command: String,
    /// Where it ran, from the project's folder.
    pub folder: String,
    /// The first test that failed in it, if the runner named any.
    pub first_failure: Option<String>,
}

pub struct TracedEdit {
    pub places: Vec<Citation>,
    /// The file as the list of changes names it. It is a folder, or empty, where the record names no file.
    pub path: String,
    /// The same as the action gave it.
    pub given_path: String,
    pub kind: TracedEditKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TracedEditKind {
    Code,
    /// Documentation, which makes no run stale.
    Prose,
    /// Git put back an earlier state of all that is under the path.
    Restore,
    /// A list of the files that differ at the end of a turn.
    Listed,
}

pub struct CitedByFinding {
    rule: Rule,
    evidence: Vec<Citation>,
    lines: CitedLines,
}

impl Trace {
    pub(crate) fn cite(&mut self, review: &Review) {
        for finding in review.findings.iter().filter(|finding| finding.is_open()) {
            for lines in review
                .cited_lines
                .get(&finding.message)
                .into_iter()
                .flatten()
            {
                self.cited.push(CitedByFinding {
                    rule: finding.rule,
                    evidence: finding.evidence.clone(),
                    lines: lines.clone(),
                });
            }
        }
    }
}

impl TracedRun {
    pub fn is_test(&self) -> bool {
        self.kind == CheckKind::Test
    }

    /// `None` if it neither passed nor failed.
    pub fn has_passed(&self) -> Option<bool> {
        match self.outcome {
            RunOutcome::Passed => Some(true),
            RunOutcome::Failed | RunOutcome::OneFailed => Some(false),
            _ => None,
        }
    }

    /// As in "Tests failed, 1 of 9".
    pub fn describe(&self) -> String {
        let subject: &str = match self.kind {
            CheckKind::Test if self.has_passed().is_none() => "The test run",
            CheckKind::Test if self.has_passed() == Some(true) && !self.is_of_all_tests => {
                "Some tests"
            }
            kind => kind.title(),
        };
        let words: String = format!("{subject} {}", self.outcome.in_words());
        match self.counts.filter(|counts| counts.is_whole) {
            Some(counts) if counts.failed > 0 => {
                format!("{words}, {} of {}", counts.failed, counts.total())
            }
            Some(counts) if self.has_passed() == Some(true) => {
                let count: usize = usize::try_from(counts.passed).unwrap_or(usize::MAX);
                format!("{words} ({})", plural(count, "test"))
            }
            _ => words,
        }
    }
}

impl TracedEdit {
    pub fn bears_on(&self, path: &str) -> bool {
        self.path == path
            || (self.kind == TracedEditKind::Restore && paths::is_within(path, &self.path))
    }
}

impl CitedByFinding {
    /// Findings are told apart by this, since a transcript's messages are masked after the review.
    pub fn key(&self) -> (Rule, &[Citation]) {
        (self.rule, &self.evidence)
    }

    pub fn key_of(finding: &Finding) -> (Rule, &[Citation]) {
        (finding.rule, &finding.evidence)
    }

    pub fn path(&self) -> &str {
        &self.lines.path
    }

    pub fn has_line(&self, text: &str) -> bool {
        !text.trim().is_empty() && self.lines.lines.contains(&LineId::of(text))
    }
}
