//! The story that is being read. The window gets one page of its rows at a time.

use perito_core::story::{Filter, Item, Story, Turn};
use perito_core::text::clip;

use crate::protocol::{ROWS_PER_PAGE, RowPage, Seek};

/// The longest text that is sent to the window. Laying out a longer one would freeze the page.
const MOST_CHARACTERS: usize = 200_000;

/// How many turns are added to the outline at a time, and the most characters of a request or of
/// closing words there.
const TURNS_PER_PAGE: usize = 50;
const MOST_TURN_CHARACTERS: usize = 20_000;

pub struct OpenStory {
    story: Story,
    /// The last filter, with the indexes of the rows that pass it. A search reads the whole story,
    /// so it is not repeated when the user only turns the page.
    selection: Option<(Filter, Vec<usize>)>,
}

impl OpenStory {
    pub fn new(story: Story) -> Self {
        Self {
            story,
            selection: None,
        }
    }

    pub fn turns(&self, offset: usize) -> Vec<Turn> {
        let mut turns: Vec<Turn> = self.story.turns_from(offset).take(TURNS_PER_PAGE).collect();
        for turn in &mut turns {
            for words in [&mut turn.request, &mut turn.outcome] {
                *words = clip(words, MOST_TURN_CHARACTERS).into_owned();
            }
        }
        turns
    }

    pub fn page(&mut self, filter: Filter, seek: &Seek) -> RowPage {
        let selected = match self.selection.take() {
            Some((last_filter, selected)) if last_filter == filter => selected,
            _ => self.story.select(&filter),
        };
        let mut sought = None;
        let position = match seek {
            Seek::Offset(offset) => *offset,
            Seek::Place(place) => {
                sought = self.story.find(place);
                let position = sought.and_then(|row| selected.binary_search(&row).ok());
                position.unwrap_or(0)
            }
        };
        let total = selected.len();
        let page_number = position.min(total.saturating_sub(1)) / ROWS_PER_PAGE;
        let offset = page_number * ROWS_PER_PAGE;

        let mut rows = Vec::new();
        for index in selected.iter().skip(offset).take(ROWS_PER_PAGE) {
            if let Some(mut row) = self.story.row(*index) {
                for item in &mut row.items {
                    shorten_long_texts(item);
                }
                rows.push(row);
            }
        }
        self.selection = Some((filter, selected));
        RowPage {
            rows,
            offset,
            total,
            sought,
        }
    }
}

fn shorten_long_texts(item: &mut Item) {
    let mut texts = vec![&mut item.prose, &mut item.code, &mut item.output];
    if let Some(raw) = &mut item.raw {
        texts.push(&mut raw.line);
    }
    let mut is_shortened = false;
    for text in texts {
        if text.chars().nth(MOST_CHARACTERS).is_some() {
            *text = clip(text, MOST_CHARACTERS).into_owned();
            is_shortened = true;
        }
    }
    if is_shortened {
        let note = "Too long to draw whole; `perito show --verbose` prints all of it.";
        item.notes.push(note.into());
    }
}
