//! Where the work ended: its closing words and whether they hold, what followed the test run that counts,
//! and its commits.

use std::collections::BTreeSet;

use perito_encoding::text::{clip, file_name, list_some, quote};
use perito_review::{TracedEdit, TracedEditKind, TracedRun};
use serde::{Deserialize, Serialize};

use super::model::Story;
use super::turn::Turn;
use crate::report::{Citation, JudgedClaim, Report, TestsState};

const MOST_CLOSING_CHARACTERS: usize = 20_000;
const MOST_COMMITS: usize = 100;
const LONGEST_LINE: usize = 160;

/// The end of the work. Its strings may quote evidence: show them only as text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// The last turn that has closing words, without its request.
    pub closing: Option<Turn>,
    /// The claims in those words. Each that is unknown comes with the reason.
    pub closing_claims: Vec<(JudgedClaim, Option<String>)>,
    /// Sentences that go with [`Report::tests`]: which test failed, and what was edited and run afterwards.
    pub after_tests: Vec<String>,
    /// The last commits that git reported, oldest first.
    pub commits: Vec<ReportedCommit>,
}

/// A commit, as git printed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportedCommit {
    /// The start of its id.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// As in "2 files changed, 9 insertions(+)". It is empty if the record lacks that line.
    pub size: String,
    /// The step that made it.
    pub place: Option<Citation>,
}

impl Story {
    /// Where the work ended. `report` is the one that this story came with.
    pub fn ending(&self, report: &Report) -> Ending {
        let mut ending = Ending {
            after_tests: self.after_tests(report).unwrap_or_default(),
            commits: self.commits(),
            ..Ending::default()
        };
        // A packet of facts has no closing words, only the claims that were taken from them.
        if !report.steps_private
            && let Some(turn) = self.last_turn_with_outcome()
        {
            for (index, claim) in report.claims.iter().enumerate() {
                let said: Option<&Citation> = claim.evidence.iter().rfind(|place| {
                    self.find(place).is_some_and(|row| turn.rows.contains(&row))
                        && self.where_said(std::slice::from_ref(place)).is_some()
                });
                if said.is_some() {
                    let doubt: Option<String> =
                        self.outline.trace.doubts.get(index).cloned().flatten();
                    ending.closing_claims.push((claim.clone(), doubt));
                }
            }
            ending.closing = Some(Turn {
                request: String::new(),
                outcome: clip(&turn.outcome, MOST_CLOSING_CHARACTERS).into_owned(),
                ..turn
            });
        }
        ending
    }

    fn after_tests(&self, report: &Report) -> Option<Vec<String>> {
        let tests = report.tests.as_ref()?;
        // A packet of facts lists each file once, so it does not give the order of edits and runs.
        if !matches!(tests.state, TestsState::Failed | TestsState::Stale) || report.steps_private {
            return None;
        }
        let place: &Citation = tests.evidence.first()?;
        let trace = &self.outline.trace;
        let test_runs = || trace.runs.iter().filter(|run| run.is_test());
        let mut sentences: Vec<String> = Vec::new();

        let mut own_runs = test_runs().filter(|run| run.places.first() == Some(place));
        if let Some(test) = own_runs.find_map(|run| run.first_failure.as_ref()) {
            sentences.push(format!("First to fail: {}.", quote(&self.line(test))));
        }
        let is_later_edit = |edit: &&TracedEdit| {
            edit.kind == TracedEditKind::Code && edit.places.first() > Some(place)
        };
        let edits: Vec<&TracedEdit> = trace.edits.iter().filter(is_later_edit).collect();
        let mut paths: BTreeSet<&str> = edits.iter().map(|edit| edit.path.as_str()).collect();
        paths.remove("");
        let names = paths.iter().map(|path| self.line(file_name(path)));
        match paths.len() {
            0 => {}
            1..=3 => sentences.push(format!("Edited since: {}.", list_some(names))),
            count => sentences.push(format!("Edited since: {count} files.")),
        }
        let last_edit: Option<&Citation> = edits.last().and_then(|edit| edit.places.first());
        let last_run: &TracedRun = test_runs().next_back()?;
        if last_run.places.first() > last_edit.or(Some(place)) {
            sentences.push(format!("The last run after that: {}.", last_run.describe()));
        } else if last_edit.is_some() {
            sentences.push("No test ran after the last edit.".to_owned());
        }
        Some(sentences)
    }

    fn commits(&self) -> Vec<ReportedCommit> {
        let all = &self.outline.trace.commits;
        let last = all.iter().skip(all.len().saturating_sub(MOST_COMMITS));
        last.map(|(places, commit)| ReportedCommit {
            id: self.line(&commit.id),
            subject: self.line(&commit.subject),
            size: self.line(&commit.size),
            place: places.first().cloned(),
        })
        .collect()
    }

    /// It is masked before it is cut, since half a secret is no longer recognised.
    fn line(&self, text: &str) -> String {
        clip(&self.outline.writer.masked(text), LONGEST_LINE).into_owned()
    }
}
