//! What the window has of the one result that is being read.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use perito_core::report::Citation;

use super::place::Target;
use crate::protocol::{Answer, Details, FileChanges, Hits, Question, ROWS_PER_BLOCK, Step};

/// Blocks further than this from those in view are let go, so that the page keeps few elements.
const BLOCKS_KEPT: usize = 2;

#[derive(Clone, Default)]
pub struct Reader {
    /// The result's index in [`Results::reports`](crate::protocol::Results::reports).
    pub index: usize,
    /// `None` until the worker has opened the result.
    pub details: Option<Rc<Details>>,
    /// Whether the user has asked to see the content of a file that is not intact.
    pub is_revealed: bool,
    /// The rows in and round the window, by the number of their block.
    pub blocks: BTreeMap<usize, Vec<Rc<Step>>>,
    /// The first row in the window.
    pub top_row: usize,
    /// The rows that are in the window or near it.
    pub(super) near_rows: Range<usize>,
    /// What the last finished search found.
    pub hits: Option<Rc<Hits>>,
    /// By a changed file's path.
    pub changes: HashMap<String, Rc<FileChanges>>,
    found: BTreeMap<Citation, Option<usize>>,
    /// The questions that are still to be answered.
    pub(super) asked: Vec<Question>,
    /// The ticket of the last request before the story was opened. `None` while it is being opened.
    pub(super) opened_after: Option<usize>,
}

impl Reader {
    pub(super) fn of(index: usize) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub fn is_searching(&self) -> bool {
        self.asked
            .iter()
            .any(|question| matches!(question, Question::Search(_)))
    }

    pub fn row_count(&self) -> usize {
        self.details.as_ref().map_or(0, |details| details.row_count)
    }

    /// The index of a target's row, if it is known by now.
    pub fn row_of(&self, target: &Target) -> Option<usize> {
        match target {
            Target::Row(row) => Some(*row),
            Target::Cited(place) | Target::Finding(_, place) => *self.found.get(place)?,
        }
    }

    pub(super) fn has_looked_for(&self, place: &Citation) -> bool {
        self.found.contains_key(place)
    }

    pub(super) fn near_blocks(&self) -> RangeInclusive<usize> {
        let last_row: usize = self.near_rows.end.min(self.row_count()).saturating_sub(1);
        self.near_rows.start.min(last_row) / ROWS_PER_BLOCK..=last_row / ROWS_PER_BLOCK
    }

    pub(super) fn drop_far_blocks(&mut self) {
        let near: RangeInclusive<usize> = self.near_blocks();
        let kept = near.start().saturating_sub(BLOCKS_KEPT)..=near.end() + BLOCKS_KEPT;
        self.blocks.retain(|number, _| kept.contains(number));
    }

    /// Takes in that the story was opened, perhaps again after a new check. What is on the screen stays
    /// there until it is replaced, so that the reader keeps their place. Returns what to ask for again.
    pub(super) fn take_details(&mut self, details: Details, last_ticket: usize) -> Vec<Question> {
        let mut details: Details = details;
        match self.details.take() {
            Some(old)
                if old.row_count == details.row_count && old.turns.starts_with(&details.turns) =>
            {
                details.turns.clone_from(&old.turns);
            }
            Some(old) if old.row_count != details.row_count => self.blocks.clear(),
            _ => {}
        }
        self.details = Some(Rc::new(details));
        self.opened_after = Some(last_ticket);
        self.asked.clear();
        let mut questions: Vec<Question> =
            self.blocks.keys().copied().map(Question::Block).collect();
        questions.extend(self.found.keys().cloned().map(Question::Find));
        questions.extend(self.changes.keys().cloned().map(Question::Changes));
        questions.extend(
            self.hits
                .iter()
                .map(|hits| Question::Search(hits.filter.clone())),
        );
        questions
    }

    pub(super) fn take_answer(&mut self, ticket: usize, answer: Answer) {
        if self.opened_after.is_none_or(|earlier| ticket <= earlier) {
            return;
        }
        let answered: Question = match answer {
            Answer::Block(number, steps) => {
                // Equal steps keep their address, so that they are not drawn again.
                if self.blocks.get(&number) != Some(&steps) {
                    self.blocks.insert(number, steps);
                }
                Question::Block(number)
            }
            Answer::Found(place, row) => {
                self.found.insert(place.clone(), row);
                Question::Find(place)
            }
            Answer::Hits(hits) => Question::Search(self.hits.insert(Rc::new(hits)).filter.clone()),
            Answer::Turns(offset, turns) => {
                if let Some(details) = &mut self.details {
                    let shown = &mut Rc::make_mut(details).turns;
                    shown.truncate(offset);
                    shown.extend(turns);
                }
                Question::Turns(offset)
            }
            Answer::Changes(path, changes) => {
                self.changes.insert(path.clone(), Rc::new(changes));
                Question::Changes(path)
            }
        };
        self.asked.retain(|question| *question != answered);
    }
}
