//! The one result that is being read.

use std::rc::Rc;

use perito_core::report::Citation;
use perito_core::story::{Filter, Turn};

use super::effect::Focus;
use crate::protocol::{Details, RowPage, Seek};

#[derive(Clone, Default)]
pub struct Reader {
    /// The result's index in [`Results::reports`](crate::protocol::Results::reports).
    pub index: usize,
    /// `None` until the worker has opened the result.
    pub details: Option<Rc<Details>>,
    pub filter: Filter,
    pub page: Option<Rc<RowPage>>,
    /// Whether the user has asked to see the content of a file that is not intact.
    pub is_revealed: bool,
    /// Whether to move the focus to the next rows that arrive.
    pub(super) wants_focus: bool,
    /// Whether the user has gone past the outline of a long story.
    pub shows_steps: bool,
    /// The place that the user last jumped to.
    pub cited: Option<Citation>,
    /// The ticket of the request for rows that the worker is busy with.
    pub(super) ticket: Option<usize>,
    /// What to ask for once the worker is free. Only the latest wish is kept, so that typing a search
    /// does not queue a pass over the story for every key.
    pub(super) next_seek: Option<Seek>,
}

impl Reader {
    pub(super) fn of(index: usize) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub fn is_loading(&self) -> bool {
        self.ticket.is_some()
    }

    pub(super) fn take_turns(&mut self, offset: usize, turns: Vec<Turn>) {
        if let Some(details) = &mut self.details {
            let shown = &mut Rc::make_mut(details).turns;
            shown.truncate(offset);
            shown.extend(turns);
        }
    }

    /// Shows the rows that the worker sent, and returns where the focus should go, if anywhere.
    pub(super) fn take_rows(&mut self, ticket: usize, page: RowPage) -> Option<Focus> {
        if self.ticket != Some(ticket) {
            return None;
        }
        self.ticket = None;
        if self.next_seek.is_some() {
            return None;
        }
        let target = page.sought.map_or(Focus::Story, Focus::StoryRow);
        self.page = Some(Rc::new(page));
        if !self.wants_focus {
            return None;
        }
        self.wants_focus = false;
        Some(target)
    }
}
