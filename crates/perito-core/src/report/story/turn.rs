//! A story in outline, and the parts of it that a reader can ask for.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::row::Section;
use crate::report::{Citation, Rule, Severity};

/// A story of at most this many rows is short enough to be shown whole.
pub const SHORT_STORY_ROWS: usize = 40;

/// One turn, or one part of a receipt or record. Its strings are evidence: show them only as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// Its title and case.
    pub section: Section,
    /// The indexes of its rows.
    pub rows: Range<usize>,
    /// Where it starts.
    pub place: Option<Citation>,
    /// What was asked for, whole.
    pub request: String,
    /// Whether a person asked for it, and not a program.
    pub is_asked_by_a_person: bool,
    /// What happened, in counts.
    pub activity: String,
    /// The agent's closing words.
    pub outcome: String,
    /// The rules of the findings that cite it, the most severe first.
    pub findings: Vec<(Severity, Rule)>,
}

/// A part of a story.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    /// The turn with this number, in every case that has one.
    Turn(usize),
    /// The row with an event, or with a line of a receipt's transcript.
    Event {
        /// The number of the event or line.
        number: u64,
        /// How many rows to add on each side.
        context: usize,
    },
    /// The rows that a finding cites.
    Findings,
}
