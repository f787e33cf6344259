//! Where the work ended: its closing words and whether they hold, what followed the test run that counts,
//! and its commits.

use std::collections::BTreeSet;

use perito_encoding::text::{clip, file_name, list_first, quote};
use perito_review::{Delivery, TracedEdit, TracedEditKind, TracedRun};
use serde::{Deserialize, Serialize};

use super::model::Story;
use super::turn::Turn;
use crate::report::{Citation, JudgedClaim, Report, TestsState};

const MOST_CLOSING_CHARACTERS: usize = 20_000;
const MOST_COMMITS: usize = 100;
const NAMES_SHOWN: usize = 3;
const LONGEST_LINE: usize = 160;

/// The end of the work. Its strings may quote evidence: show them only as text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// The last turn that has closing words, without its request.
    pub closing: Option<Turn>,
    /// The claims in those words. Each that is unknown comes with the reason.
    pub closing_claims: Vec<(JudgedClaim, Option<String>)>,
    /// The last commit, push, pull request and merge of that turn, to hold its words against.
    pub closing_steps: Vec<Remark>,
    /// What goes with [`Report::tests`]: which test failed, and what was edited and run afterwards.
    pub after_tests: Vec<Remark>,
    /// Whether code was edited after the run that [`Report::tests`] rests on.
    pub is_edited_since_tests: bool,
    /// Whether that run is one of tests, and passed.
    pub has_cited_run_passed: bool,
    /// How many rows of the story follow the closing words.
    pub steps_after_closing: usize,
    /// The last commits that git reported, the latest first.
    pub commits: Vec<ReportedCommit>,
}

/// A few words about one step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// It may quote evidence.
    pub text: String,
    /// The step.
    pub place: Option<Citation>,
}

impl Remark {
    fn new(text: impl Into<String>, places: &[Citation]) -> Self {
        Self {
            text: text.into(),
            place: places.first().cloned(),
        }
    }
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

impl Ending {
    /// Whether more work follows the closing words. A single row, such as a seal, is no work.
    pub fn is_unfinished(&self) -> bool {
        self.steps_after_closing > 1
    }
}

impl ReportedCommit {
    /// How many files it changes, if the record says.
    pub fn file_count(&self) -> Option<usize> {
        self.size.split(' ').next()?.parse().ok()
    }
}

impl Story {
    /// Where the work ended. `report` is the one that this story came with.
    pub fn ending(&self, report: &Report) -> Ending {
        let mut ending = Ending {
            commits: self.commits(),
            ..Ending::default()
        };
        // A packet of facts lists each file once, so it does not give the order of edits and runs.
        if let Some(tests) = &report.tests
            && let Some(run) = tests.evidence.first()
            && tests.state != TestsState::Passed
            && !report.steps_private
        {
            let edits: Vec<&TracedEdit> = self.edits_after(run);
            ending.is_edited_since_tests = !edits.is_empty();
            ending.has_cited_run_passed = self.outline.trace.runs.iter().any(|own| {
                own.places.first() == Some(run) && own.is_test() && own.has_passed() == Some(true)
            });
            ending.after_tests = self.after_run(run, &edits);
        }
        ending.after_tests.extend(self.last_look_at_ci());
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
            ending.steps_after_closing = self.row_count().saturating_sub(turn.rows.end);
            ending.closing_steps = self.deliveries_in(&turn);
            ending.closing = Some(Turn {
                request: String::new(),
                outcome: clip(&turn.outcome, MOST_CLOSING_CHARACTERS).into_owned(),
                ..turn
            });
        }
        ending
    }

    fn edits_after(&self, run: &Citation) -> Vec<&TracedEdit> {
        let edits = self.outline.trace.edits.iter();
        edits
            .filter(|edit| edit.kind == TracedEditKind::Code && edit.places.first() > Some(run))
            .collect()
    }

    fn after_run(&self, run: &Citation, edits: &[&TracedEdit]) -> Vec<Remark> {
        let test_runs = || self.outline.trace.runs.iter().filter(|run| run.is_test());
        let mut remarks: Vec<Remark> = Vec::new();
        let own_runs = || test_runs().filter(|own| own.places.first() == Some(run));
        if let Some(own) = own_runs().find(|own| !own.folder.is_empty()) {
            let text: String = format!("It ran in {}.", quote(&self.line(&own.folder)));
            remarks.push(Remark::new(text, &[]));
        }
        if let Some(test) = own_runs().find_map(|own| own.first_failure.as_ref()) {
            let text: String = format!("First to fail: {}.", quote(&self.line(test)));
            remarks.push(Remark::new(text, &[]));
        }

        let last_edit: &[Citation] = edits.last().map_or(&[], |edit| &edit.places);
        let mut paths: BTreeSet<&str> = edits.iter().map(|edit| edit.path.as_str()).collect();
        paths.remove("");
        let names = paths.iter().map(|path| self.line(file_name(path)));
        if !paths.is_empty() {
            let text: String = format!("Edited since: {}.", list_first(NAMES_SHOWN, names));
            remarks.push(Remark::new(text, last_edit));
        }

        let last_run: Option<&TracedRun> =
            test_runs().rfind(|later| later.places.first() > Some(run));
        let is_after_edits: bool =
            last_run.is_some_and(|last| last.places.first() > last_edit.first());
        if let Some(last) = last_run {
            let when: &str = if is_after_edits {
                "Then"
            } else {
                "Before the last edit,"
            };
            let text: String = format!(
                "{when} {} ran. {}.",
                self.line(&last.command),
                last.describe()
            );
            remarks.push(Remark::new(text, &last.places));
        }
        if !edits.is_empty() && !is_after_edits {
            remarks.push(Remark::new(
                "The record shows no test run after the last edit.",
                &[],
            ));
        }
        remarks
    }

    fn last_look_at_ci(&self) -> Option<Remark> {
        let mut deliveries = self.outline.trace.deliveries.iter().rev();
        deliveries.find_map(|(places, delivery)| match delivery {
            Delivery::LookAtCi { is_failing: true } => Some(Remark::new(
                "The agent's last look at CI showed a failing job.",
                places,
            )),
            Delivery::LookAtCi { is_failing: false } => Some(Remark::new(
                "Perito does not judge CI. The agent last looked at it here:",
                places,
            )),
            _ => None,
        })
    }

    fn deliveries_in(&self, turn: &Turn) -> Vec<Remark> {
        let mut remarks: Vec<Remark> = Vec::new();
        for (places, delivery) in &self.outline.trace.deliveries {
            let text: &str = match delivery {
                Delivery::Commit(_) => "committed",
                Delivery::Push => "pushed",
                Delivery::PullRequest => "opened a pull request",
                Delivery::Merge => "merged a pull request",
                Delivery::LookAtCi { .. } => continue,
            };
            let row: Option<usize> = places.first().and_then(|place| self.find(place));
            if row.is_some_and(|row| turn.rows.contains(&row)) {
                remarks.retain(|earlier| earlier.text != text);
                remarks.push(Remark::new(text, places));
            }
        }
        remarks
    }

    fn commits(&self) -> Vec<ReportedCommit> {
        let mut commits: Vec<ReportedCommit> = Vec::new();
        for (places, delivery) in self.outline.trace.deliveries.iter().rev() {
            if let Delivery::Commit(commit) = delivery
                && commits.len() < MOST_COMMITS
            {
                commits.push(ReportedCommit {
                    id: self.line(&commit.id),
                    subject: self.line(&commit.subject),
                    size: self.line(&commit.size),
                    place: places.first().cloned(),
                });
            }
        }
        commits
    }

    /// It is masked before it is cut, since half a secret is no longer recognised.
    fn line(&self, text: &str) -> String {
        clip(&self.outline.writer.masked(text), LONGEST_LINE).into_owned()
    }
}
