//! The work as one picture: its edits, runs, claims and findings in the order in which they came.

use std::collections::{BTreeMap, BTreeSet};

use perito_review::{TracedEditKind, TracedRun};
use serde::{Deserialize, Serialize};

use super::annotations::describe_claim;
use super::model::Story;
use crate::report::{Citation, ClaimStatus, Report, TestsState, Tone};

/// Marks in lanes and columns. Columns are in the order of the work, and say nothing of how long it took.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// How many columns there are.
    pub columns: usize,
    /// At most one for each lane and column, from left to right.
    pub marks: Vec<TimelineMark>,
    /// The column from which on the code is not shown to pass its tests, unless the final code is.
    pub untested_from: Option<usize>,
}

/// A row of the picture.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[allow(missing_docs)]
pub enum Lane {
    Edits,
    Tests,
    #[strum(serialize = "Other checks")]
    OtherChecks,
    Claims,
    Findings,
}

/// What a mark says, from the least to the most urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sign {
    /// An edit of documentation.
    Minor,
    /// Any other edit.
    Plain,
    /// A pass, or a claim that a run backs.
    Good,
    /// A pass of only some tests.
    PartlyGood,
    /// The record does not show enough, or a finding is worth a question.
    Doubtful,
    /// A failure, a contradicted claim or a serious finding.
    Bad,
}

/// What happened in one lane and column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimelineMark {
    /// Its row.
    pub lane: Lane,
    /// Its column, from 0.
    pub column: usize,
    /// What it says of the event that it leads to.
    pub sign: Sign,
    /// That event in words. It may quote evidence.
    pub label: String,
    /// Where that event is.
    pub place: Citation,
    /// How many events it stands for.
    pub count: usize,
    /// For a finding, its index in [`Report::findings`].
    pub finding: Option<usize>,
}

impl TimelineMark {
    fn new(lane: Lane, sign: Sign, label: String, place: &Citation) -> Self {
        Self {
            lane,
            column: 0,
            sign,
            label,
            place: place.clone(),
            count: 1,
            finding: None,
        }
    }

    /// Of several test runs the last counts, since it says where the work stood. Elsewhere the worst does.
    fn take_in(&mut self, later: Self) {
        let count: usize = self.count + later.count;
        if self.lane == Lane::Tests || later.sign >= self.sign {
            *self = later;
        }
        self.count = count;
    }

    fn is_pass_of_all_tests(&self) -> bool {
        self.lane == Lane::Tests && self.sign == Sign::Good
    }
}

impl Story {
    /// The picture in at most `most_columns`. If there is more to show, the early events share columns
    /// and the last ones keep their own. It is empty unless the evidence records the order of its work.
    pub fn timeline(&self, report: &Report, most_columns: usize) -> Timeline {
        let mut events: Vec<TimelineMark> = self.edit_marks();
        events.extend(self.run_marks(report));
        events.extend(self.claim_and_finding_marks(report));
        events.retain(|mark| matches!(mark.place, Citation::Seq(_)));
        events.sort_by(|one, other| (&one.place, one.lane).cmp(&(&other.place, other.lane)));
        add_unseen_edit(&mut events, report);

        // Edits with nothing between them are one moment, as are the events of one step.
        let is_same_moment = |one: &TimelineMark, next: &TimelineMark| {
            (one.lane == Lane::Edits && next.lane == Lane::Edits)
                || (one.place == next.place && one.lane <= next.lane)
        };
        let moments: Vec<&[TimelineMark]> = events.chunk_by(is_same_moment).collect();
        let columns: usize = moments.len().min(most_columns);
        let shared_columns: usize = columns / 2;
        let early_moments: usize = moments.len() - (columns - shared_columns);

        let mut cells: BTreeMap<(usize, Lane), TimelineMark> = BTreeMap::new();
        let mut last_pass: Option<usize> = None;
        for (index, moment) in moments.iter().enumerate() {
            let column: usize = match index.checked_sub(early_moments) {
                Some(from_the_early_ones) => shared_columns + from_the_early_ones,
                None => index * shared_columns / early_moments,
            };
            for event in *moment {
                if event.is_pass_of_all_tests() {
                    last_pass = Some(column);
                }
                let mark = TimelineMark {
                    column,
                    ..event.clone()
                };
                match cells.get_mut(&(column, mark.lane)) {
                    Some(cell) => cell.take_in(mark),
                    None => drop(cells.insert((column, mark.lane), mark)),
                }
            }
        }
        let is_tested: bool = report
            .tests
            .as_ref()
            .is_none_or(|tests| tests.state == TestsState::Passed);
        let untested_from: usize = last_pass.map_or(0, |column| column + 1);
        let is_later_edit =
            |mark: &TimelineMark| mark.sign == Sign::Plain && mark.column >= untested_from;
        let first_later_edit: Option<usize> = cells
            .values()
            .find(|mark| is_later_edit(mark))
            .map(|mark| mark.column);
        Timeline {
            columns,
            untested_from: first_later_edit.filter(|_| !is_tested),
            marks: cells.into_values().collect(),
        }
    }

    fn edit_marks(&self) -> Vec<TimelineMark> {
        let mut marks: Vec<TimelineMark> = Vec::new();
        for edit in &self.outline.trace.edits {
            let (sign, verb) = match edit.kind {
                TracedEditKind::Code | TracedEditKind::Listed => (Sign::Plain, "Changed"),
                TracedEditKind::Prose => (Sign::Minor, "Changed"),
                TracedEditKind::Restore => (Sign::Plain, "Restored"),
            };
            let path: &str = if edit.path.is_empty() {
                "some files"
            } else {
                &edit.path
            };
            if let Some(place) = edit.places.first() {
                let label: String = format!("{verb} {}", self.outline.writer.masked(path));
                marks.push(TimelineMark::new(Lane::Edits, sign, label, place));
            }
        }
        marks
    }

    fn run_marks(&self, report: &Report) -> Vec<TimelineMark> {
        // The report knows more than a run's command does, such as where the project keeps its tests.
        let state_that_rests_on = |run: &TracedRun| {
            let tests = report.tests.as_ref()?;
            (tests.evidence.first() == run.places.first()).then_some(tests.state)
        };
        // If the final code is only partly tested, no run since the last edit was of all tests.
        let is_partial: bool = report
            .tests
            .as_ref()
            .is_some_and(|it| it.state == TestsState::Partial);
        let mut edits = self.outline.trace.edits.iter();
        let last_edit: Option<&Citation> = edits
            .rfind(|edit| edit.kind == TracedEditKind::Code)
            .and_then(|edit| edit.places.first());
        let mark = |run: &TracedRun| {
            let sign: Sign = match (run.has_passed(), state_that_rests_on(run)) {
                (Some(false), _) => Sign::Bad,
                (None, _) => Sign::Doubtful,
                _ if !run.is_test() => Sign::Good,
                (_, Some(TestsState::Passed)) => Sign::Good,
                (_, Some(TestsState::Partial)) => Sign::PartlyGood,
                _ if is_partial && run.places.first() > last_edit => Sign::PartlyGood,
                _ if run.is_of_all_tests => Sign::Good,
                _ => Sign::PartlyGood,
            };
            let lane: Lane = if run.is_test() {
                Lane::Tests
            } else {
                Lane::OtherChecks
            };
            Some(TimelineMark::new(
                lane,
                sign,
                run.describe(),
                run.places.first()?,
            ))
        };
        self.outline.trace.runs.iter().filter_map(mark).collect()
    }

    fn claim_and_finding_marks(&self, report: &Report) -> Vec<TimelineMark> {
        let mut marks: Vec<TimelineMark> = Vec::new();
        for claim in &report.claims {
            let sign: Sign = match claim.status {
                ClaimStatus::Backed => Sign::Good,
                ClaimStatus::Contradicted => Sign::Bad,
                _ => Sign::Doubtful,
            };
            if let Some(place) = self.where_said(&claim.evidence).or(claim.evidence.last()) {
                marks.push(TimelineMark::new(
                    Lane::Claims,
                    sign,
                    describe_claim(claim),
                    place,
                ));
            }
        }
        let of_claims: BTreeSet<&Citation> = report
            .claims
            .iter()
            .flat_map(|claim| &claim.evidence)
            .collect();
        for (index, finding) in report.open_findings().enumerate() {
            let sign: Sign = if finding.severity.tone() == Tone::Bad {
                Sign::Bad
            } else {
                Sign::Doubtful
            };
            // A finding about a claim cites the run first, but belongs where the claim was made.
            let first: Option<&Citation> = finding.evidence.first();
            let said = self
                .where_said(&finding.evidence)
                .filter(|_| first.is_some_and(|it| of_claims.contains(it)));
            if let Some(place) = said.or(first) {
                let label: String = format!("{} {}", finding.severity, finding.rule);
                marks.push(TimelineMark {
                    finding: Some(index),
                    ..TimelineMark::new(Lane::Findings, sign, label, place)
                });
            }
        }
        marks
    }
}

/// The recorder can see that the code changed after the last pass, although no step shows an edit.
fn add_unseen_edit(events: &mut Vec<TimelineMark>, report: &Report) {
    let is_stale: bool = report
        .tests
        .as_ref()
        .is_some_and(|tests| tests.state == TestsState::Stale);
    let is_pass = |mark: &TimelineMark| {
        mark.lane == Lane::Tests && matches!(mark.sign, Sign::Good | Sign::PartlyGood)
    };
    let Some(pass) = events.iter().rposition(is_pass).filter(|_| is_stale) else {
        return;
    };
    let has_later_edit: bool = events
        .iter()
        .skip(pass)
        .any(|mark| mark.sign == Sign::Plain);
    if let Some(run) = events.get(pass).filter(|_| !has_later_edit) {
        let label = "The code changed at some time after this run".to_owned();
        events.insert(
            pass + 1,
            TimelineMark::new(Lane::Edits, Sign::Plain, label, &run.place),
        );
    }
}
