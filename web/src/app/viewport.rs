//! Measures and moves the window.
//!
//! Only the steps near the window are drawn, and gaps of a guessed height stand for the rest. Each child of
//! the list says which rows it is for, so a place can be told by its row whatever is drawn above it.

use std::ops::Range;

use web_sys::{Element, Window};

use crate::browser;
use crate::state::{Focus, Scroll};

/// How many pixels above and below the window are drawn too, so that scrolling finds them ready.
const MARGIN: f64 = 1200.0;

/// A step, a fold of several, or a gap.
struct Part {
    rows: Range<usize>,
    top: f64,
    bottom: f64,
    is_gap: bool,
}

impl Part {
    fn of(element: &Element) -> Option<Self> {
        let number = |name: &str| element.get_attribute(name)?.parse::<usize>().ok();
        let bounds = element.get_bounding_client_rect();
        Some(Self {
            rows: number("data-first")?..number("data-end")?,
            top: bounds.top(),
            bottom: bounds.bottom(),
            is_gap: element.has_attribute("data-gap"),
        })
    }

    fn row_height(&self) -> f64 {
        (self.bottom - self.top).max(1.0) / self.rows.len().max(1) as f64
    }

    fn row_at(&self, y: f64) -> usize {
        let within: usize = ((y - self.top).max(0.0) / self.row_height()) as usize;
        (self.rows.start + within).min(self.rows.end.saturating_sub(1))
    }

    fn top_of(&self, row: usize) -> f64 {
        self.top + row.saturating_sub(self.rows.start) as f64 * self.row_height()
    }
}

pub struct Viewport {
    window: Window,
    /// Where the header that stays in view ends, and where the window does.
    top: f64,
    bottom: f64,
    /// Empty unless the steps are shown.
    parts: Vec<Part>,
}

impl Viewport {
    pub fn measure() -> Option<Self> {
        let window: Window = web_sys::window()?;
        let children = browser::element("step-list").map(|list| list.children());
        let elements = children
            .iter()
            .flat_map(|all| (0..all.length()).filter_map(|index| all.item(index)));
        let header = browser::element("result-header");
        Some(Self {
            top: header.map_or(0.0, |header| header.get_bounding_client_rect().height()),
            bottom: window.inner_height().ok()?.as_f64()?,
            parts: elements.filter_map(|element| Part::of(&element)).collect(),
            window,
        })
    }

    pub fn shows_steps() -> bool {
        browser::element("step-list").is_some()
    }

    pub fn scroll(&self) -> Scroll {
        let in_view = || {
            self.parts
                .iter()
                .filter(|part| part.bottom > self.top && part.top < self.bottom)
        };
        let is_at_the_start: bool = self.parts.first().is_none_or(|first| first.top > self.top);
        match (in_view().find(|part| !part.is_gap), in_view().next_back()) {
            _ if is_at_the_start => Scroll::Page(self.window.scroll_y().unwrap_or(0.0)),
            (Some(step), _) => Scroll::Row(step.rows.start, step.top),
            // The End key leads into the last gap. It must still show the end once the real steps are there.
            (None, Some(gap)) if gap.bottom <= self.bottom => Scroll::Row(gap.rows.end, gap.bottom),
            (None, Some(gap)) => {
                Scroll::Row(gap.row_at(self.top), gap.top_of(gap.row_at(self.top)))
            }
            (None, None) => Scroll::Page(self.window.scroll_y().unwrap_or(0.0)),
        }
    }

    pub fn scroll_to(&self, scroll: Scroll) {
        match scroll {
            Scroll::Page(y) if self.window.scroll_y() != Ok(y) => {
                self.window.scroll_to_with_x_and_y(0.0, y)
            }
            Scroll::Page(_) => {}
            Scroll::Row(row, y) => {
                if let Some(part) = self.parts.iter().rfind(|part| part.rows.start <= row) {
                    self.scroll_by(part.top_of(row.min(part.rows.end)) - y);
                }
            }
        }
    }

    /// The row that is being read, and the rows that are in the window or near it. That row is the first in
    /// the window, except at the list's end, since a short last turn never gets to the top.
    pub fn rows_in_view(&self) -> Option<(usize, Range<usize>)> {
        let row_at = |y: f64| {
            let part: &Part = self
                .parts
                .iter()
                .find(|part| part.bottom > y)
                .or(self.parts.last())?;
            Some(part.row_at(y))
        };
        let is_at_the_end: bool =
            self.parts.first()?.top < self.top && self.parts.last()?.bottom < self.bottom;
        Some((
            row_at(if is_at_the_end {
                self.bottom
            } else {
                self.top + 40.0
            })?,
            row_at(-MARGIN)?..row_at(self.bottom + MARGIN)? + 1,
        ))
    }

    /// Shows a row with a little of the one before it. If the line that was sought lies far down in a long
    /// row, that line is shown instead, with the lines round it.
    pub fn show_row(&self, index: usize) {
        let Some(row) = browser::element(&Focus::Row(index).id()) else {
            return;
        };
        let height: f64 = self.bottom - self.top;
        let top_of = |element: &Element| element.get_bounding_client_rect().top() - self.top;
        let line = [".landing mark", ".landing", "mark"]
            .iter()
            .find_map(|it| row.query_selector(it).ok()?);
        self.scroll_by(match line {
            Some(line) if top_of(&line) - top_of(&row) > height / 2.0 => {
                top_of(&line) - height / 3.0
            }
            _ => top_of(&row) - height / 8.0,
        });
    }

    /// Moves the focus, and brings what follows its new place into view.
    pub fn focus(target: Focus) {
        // These are in the header that stays in view. A browser would scroll to where that starts.
        let stays_in_view: bool = matches!(target, Focus::Tab(_) | Focus::Drawer | Focus::Steps)
            || (target == Focus::Result && browser::element("result-header").is_some());
        let Some(element) = browser::focus(&target.id(), !stays_in_view) else {
            return;
        };
        match (
            target,
            Self::measure_if(matches!(
                target,
                Focus::Row(_) | Focus::File(_) | Focus::Findings | Focus::Signer
            )),
        ) {
            (Focus::Row(index), Some(viewport)) => viewport.show_row(index),
            (_, Some(viewport)) => {
                viewport.scroll_by(element.get_bounding_client_rect().top() - viewport.top - 24.0)
            }
            (_, None) if target.is_in_the_drawer() => element.scroll_into_view(),
            (_, None) => {}
        }
    }

    fn measure_if(is_needed: bool) -> Option<Self> {
        is_needed.then(Self::measure)?
    }

    fn scroll_by(&self, pixels: f64) {
        if pixels.abs() >= 1.0 {
            self.window.scroll_by_with_x_and_y(0.0, pixels);
        }
    }
}
