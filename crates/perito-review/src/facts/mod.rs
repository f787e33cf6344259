//! A review's conclusions, in the form in which a packet publishes them.
//!
//! The steps that they rest on may be private. So everything here is built from a list of what is
//! allowed: a text that is not on it is left out, whatever it looks like.

mod check;
mod quotations;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use perito_encoding::text::clip;
use serde::{Deserialize, Serialize};

pub use self::check::CheckFact;
pub(crate) use self::check::{RunLog, without_parameters};
pub(crate) use self::quotations::{Quotations, without_values};
use crate::changes::{ChangedPath, CitedLines};
use crate::claim_history::JudgedClaim;
use crate::diff::is_named_plainly;
use crate::edits::LineId;
use crate::finding::{CannotTell, Citation, Finding};
use crate::findings::{Failures, Review};
use crate::not_met::{Condition, NotMet};
use crate::reviewer::Conclusions;
use crate::tests_state::Tests;
use crate::trace::{Trace, TracedEdit, TracedEditKind};

/// What stands in place of a text that is not published.
const LEFT_OUT: &str = "…";

/// What the repository shows anyway, and what the signer has taken out.
pub struct Publicity<'a> {
    /// Whether a path is that of a committed file, or of a folder with one.
    pub is_committed: &'a dyn Fn(&str) -> bool,
    /// The texts of the changed files, before and after, where git stores them in the clear.
    pub committed_texts: &'a dyn Fn() -> Vec<String>,
    /// The numbers of the events of which no text is published.
    pub redacted: &'a BTreeSet<u64>,
}

impl Publicity<'_> {
    fn is_redacted(&self, places: &[Citation]) -> bool {
        places
            .iter()
            .any(|place| matches!(place, Citation::Seq(seq) if self.redacted.contains(seq)))
    }
}

/// What a review concluded. Its citations are the numbers of events in the signer's ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub tests: Tests,
    /// Oldest first.
    pub checks: Vec<CheckFact>,
    /// The check runs in a few words.
    runs: String,
    pub claims: Vec<JudgedClaim>,
    pub findings: Vec<FindingFact>,
    cannot_tell: Vec<CannotTell>,
    changes: Vec<ChangedPath>,
    /// The tests that failed at any time.
    failed_tests: BTreeSet<String>,
    /// The assertions that failed, if they are committed.
    failed_assertions: BTreeSet<String>,
    not_met: UnmetConditions,
}

/// A finding, with what the gate needs to see whether a later commit has mended it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindingFact {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    files: Vec<CitedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct CitedFile {
    path: String,
    lines: Vec<String>,
}

/// For each condition: why it is not met, or `None` if it is. All three must be written out.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct UnmetConditions {
    #[serde(deserialize_with = "Option::deserialize")]
    proven: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    checks: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    tested: Option<String>,
}

impl Facts {
    /// The conclusions must be those of a [`Reviewer::for_publishing`](crate::Reviewer::for_publishing).
    pub fn of(conclusions: Conclusions, publicity: &Publicity<'_>) -> Self {
        let Review {
            findings,
            cited_lines,
            mut cannot_tell,
            failures,
            quotations,
        } = conclusions.review;
        let quotations: Quotations = quotations.unwrap_or_default();
        let public = |message: &str| quotations.public_message(message, publicity);
        let why_not = |condition: Condition| condition.err().map(|why| public(&why.to_string()));
        let texts: OnceCell<Vec<String>> = OnceCell::new();
        let lines: OnceCell<HashMap<LineId, &str>> = OnceCell::new();
        let committed_line = |id: &LineId| -> Option<String> {
            let lines = lines.get_or_init(|| {
                let texts = texts.get_or_init(publicity.committed_texts).iter();
                let lines = texts.flat_map(|text| text.lines());
                lines.map(|line| (LineId::of(line), line.trim())).collect()
            });
            lines.get(id).map(|line| (*line).to_owned())
        };

        let mut published: Vec<FindingFact> = Vec::new();
        for mut finding in findings {
            let mut files: Vec<CitedFile> = Vec::new();
            for cited in cited_lines.get(&finding.message).into_iter().flatten() {
                let path: &str = match cited.path.as_str() {
                    path if (publicity.is_committed)(path) => path,
                    path if is_named_plainly(path) => LEFT_OUT,
                    _ => "*",
                };
                files.push(CitedFile {
                    path: path.to_owned(),
                    lines: cited.lines.iter().filter_map(committed_line).collect(),
                });
            }
            finding.message = public(&finding.message);
            published.push(FindingFact { finding, files });
        }
        for doubt in &mut cannot_tell {
            doubt.message = public(&doubt.message);
        }
        let mut claims: Vec<JudgedClaim> = conclusions.claims;
        for claim in &mut claims {
            claim.text = quotations.public(&claim.text, publicity).to_owned();
        }
        let mut changes: Vec<ChangedPath> = conclusions.changes;
        changes.retain(|file| (publicity.is_committed)(&file.path));
        for file in &mut changes {
            file.evidence.truncate(1);
        }
        let checks: Vec<CheckFact> = conclusions
            .run_log
            .into_facts(&conclusions.standing_runs, publicity);
        Self {
            tests: public_tests(conclusions.tests, &checks, &public),
            runs: public(&conclusions.runs),
            failed_tests: public_failures(&failures, &checks, publicity),
            failed_assertions: failures
                .assertions
                .iter()
                .filter_map(|line| committed_line(&LineId::of(line)))
                .collect(),
            checks,
            claims,
            findings: published,
            cannot_tell,
            changes,
            not_met: UnmetConditions {
                proven: why_not(conclusions.proven),
                checks: why_not(conclusions.checks),
                tested: why_not(conclusions.tested),
            },
        }
    }

    pub fn into_conclusions(self) -> Conclusions {
        let condition = |why_not: Option<String>| match why_not {
            Some(reason) => Err(NotMet::AsSealed(reason)),
            None => Ok(()),
        };
        let mut review = Review {
            cannot_tell: self.cannot_tell,
            failures: Failures {
                tests: self.failed_tests.into_iter().collect(),
                assertions: self.failed_assertions.into_iter().collect(),
            },
            ..Review::default()
        };
        for FindingFact { finding, files } in self.findings {
            for file in files {
                let cited = CitedLines {
                    path: file.path,
                    lines: file.lines.iter().map(|line| LineId::of(line)).collect(),
                };
                let message: String = finding.message.clone();
                review.cited_lines.entry(message).or_default().push(cited);
            }
            review.findings.push(finding);
        }
        let mut trace = Trace::default();
        trace.runs.extend(self.checks.iter().map(CheckFact::traced));
        trace
            .edits
            .extend(self.changes.iter().map(|file| TracedEdit {
                places: file.evidence.clone(),
                path: file.path.clone(),
                given_path: file.path.clone(),
                kind: if crate::prose::is_prose(&file.path) {
                    TracedEditKind::Prose
                } else {
                    TracedEditKind::Code
                },
            }));
        Conclusions {
            review,
            trace,
            proven: condition(self.not_met.proven),
            checks: condition(self.not_met.checks),
            tested: condition(self.not_met.tested),
            tests: self.tests,
            claims: self.claims,
            has_edited_code: !self.changes.is_empty(),
            changes: self.changes,
            runs: self.runs,
            standing_runs: (1..)
                .zip(self.checks)
                .filter_map(|(time, check)| check.into_standing_run(time))
                .collect(),
            run_log: RunLog::default(),
        }
    }
}

/// The sentence on the tests names its run without quotes, as in "Tests failed (pytest -x, 1 of 9 tests)."
fn public_tests(mut tests: Tests, checks: &[CheckFact], public: &dyn Fn(&str) -> String) -> Tests {
    let run: Option<&CheckFact> = checks
        .iter()
        .rfind(|check| check.is_test_run_at(&tests.evidence));
    let command: &str = run.map_or(LEFT_OUT, |run| &run.command);
    if tests.message.contains('“') && !tests.message.ends_with(").") {
        tests.message = public(&tests.message);
    } else if let Some((words, details)) = tests.message.split_once(" (") {
        let names: [&str; 2] = [command, run.map_or(LEFT_OUT, CheckFact::runner)];
        let is_public = |name: &&str| {
            let rest: Option<&str> = details.strip_prefix(&*clip(name, 80));
            rest.is_some_and(|rest| rest == ")." || is_tally(rest))
        };
        if !names.iter().any(is_public) {
            tests.message = format!("{words} ({}).", clip(command, 80));
        }
    }
    tests.command = tests.command.map(|_| command.to_owned());
    tests
}

/// The end of a sentence such as "Tests failed (pytest, 1 of 9 tests)."
fn is_tally(text: &str) -> bool {
    let mut words = text.split([',', ' ', ')', '.']);
    words.all(|word| matches!(word, "" | "of" | "test" | "tests") || word.parse::<u64>().is_ok())
}

/// A name is published unless only redacted runs have it.
fn public_failures(
    failures: &Failures,
    checks: &[CheckFact],
    publicity: &Publicity<'_>,
) -> BTreeSet<String> {
    let has_redacted_run: bool = checks.iter().any(|check| publicity.is_redacted(&check.at));
    let is_shown = |name: &&str| {
        let mut shown = checks.iter().flat_map(|check| &check.failed_tests);
        !has_redacted_run || shown.any(|test| test.ends_with(name))
    };
    let names = failures.tests.iter().map(|test| without_parameters(test));
    names.filter(is_shown).map(String::from).collect()
}
