//! The one result that is being read.

use std::rc::Rc;

use perito_core::story::Filter;

use super::{Effect, STORY_ID};
use crate::protocol::{Details, RowPage};

#[derive(Clone, Default)]
pub struct Reader {
    /// Its place among the results.
    pub index: usize,
    /// `None` until the worker has opened it.
    pub details: Option<Rc<Details>>,
    pub filter: Filter,
    pub page: Option<Rc<RowPage>>,
    /// Whether the user has asked to see the content of a file that is not intact.
    pub is_revealed: bool,
    pub(super) wants_focus: bool,
    /// The request for rows that is awaited.
    pub(super) ticket: usize,
}

impl Reader {
    pub(super) fn of(index: usize) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub(super) fn take_rows(&mut self, ticket: usize, page: RowPage) -> Option<Effect> {
        if ticket != self.ticket {
            return None;
        }
        let target = page
            .sought
            .map_or(STORY_ID.to_owned(), |row| format!("row-{row}"));
        self.page = Some(Rc::new(page));
        std::mem::take(&mut self.wants_focus).then_some(Effect::Focus(target))
    }
}
