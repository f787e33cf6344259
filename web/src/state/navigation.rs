//! Moves between the table, a result's tabs and its steps, and fetches what each place shows.

use std::ops::Range;

use perito_core::story::Filter;

use super::effect::{Effect, Focus};
use super::place::{Place, Scroll, Tab, Target};
use super::reader::Reader;
use super::reducer::State;
use crate::protocol::{Address, Details, Question, ROWS_PER_BLOCK, Request};

/// If the work changed no more files than this, their diffs are open at first.
const FILES_OPEN_AT_FIRST: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    /// The user went back or forward in the browser's history, to the entry with this index.
    Revisit(usize),
    /// Opens the result with this index.
    Open(usize),
    BackToTable,
    ToTab(Tab),
    ToStep(Target),
    /// Opens this changed file's diff.
    ToFile(String),
    ToggleFile(String),
    SetFilter(Filter),
    /// To the next hit of the search, or the one before.
    ToHit {
        is_next: bool,
    },
    /// The first row in the window, and the rows that are in it or near it.
    RowsInView(usize, Range<usize>),
    /// Adds turns to the outline, from the one at this offset.
    ShowMoreTurns(usize),
    RevealUnverified,
}

/// What to do once the content of a new place is there.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Arrival {
    /// Scroll to where the place was left, and focus this if there is anything.
    AsLeft(Option<Focus>),
    /// Show and focus the place's target.
    AtTarget,
    /// The same, but the focus stays in the search box.
    AtHit,
    AtFirstHit,
    AtFile(usize),
}

impl State {
    pub fn address_being_read(&self) -> Option<Address> {
        let (address, _) = self.results.reports.get(self.reader.as_ref()?.index)?;
        Some(*address)
    }

    /// The index of the row that a link or a search led to.
    pub fn target_row(&self) -> Option<usize> {
        self.reader.as_ref()?.row_of(self.place.target.as_ref()?)
    }

    pub fn is_file_open(&self, path: &str) -> bool {
        let is_open_at_first: bool = self
            .report()
            .is_some_and(|it| it.changes.len() <= FILES_OPEN_AT_FIRST);
        is_open_at_first != self.place.toggled_files.contains(path)
    }

    /// Whether the page waits for a new place's content. Its scrolling says nothing until then.
    pub fn is_arriving(&self) -> bool {
        self.arrival.is_some()
    }

    pub fn note_scroll(&mut self, scroll: Scroll) {
        if !self.is_arriving() {
            self.place.set_scroll(scroll);
        }
    }

    pub(super) fn make_move(&mut self, action: Move) {
        let here: Place = self.place.clone();
        match action {
            Move::Revisit(index) => {
                let place: Place = self.history.go(here, index);
                self.go_to(place, None);
            }
            // While a check runs, the results on the page are out of date.
            Move::Open(_) | Move::BackToTable if self.progress.is_some() => {}
            Move::Open(index) => {
                let address: Option<Address> =
                    self.results.reports.get(index).map(|(address, _)| *address);
                self.visit(
                    Place::of(address),
                    Some(Arrival::AsLeft(Some(Focus::Result))),
                );
            }
            Move::BackToTable => self.visit(Place::default(), None),
            Move::ToTab(tab) if tab == here.tab => {}
            Move::ToTab(tab) => self.visit_tab(tab, Arrival::AsLeft(None)),
            Move::ToStep(target) => {
                self.visit_tab(Tab::Steps, Arrival::AtTarget);
                self.place.target = Some(target);
            }
            Move::ToFile(path) => {
                let index = self
                    .report()
                    .and_then(|it| it.changes.iter().position(|file| file.path == path));
                self.visit_tab(Tab::Changes, Arrival::AtFile(index.unwrap_or(0)));
                if !self.is_file_open(&path) {
                    self.toggle_file(path);
                }
            }
            Move::ToggleFile(path) => self.toggle_file(path),
            Move::SetFilter(filter) => self.set_filter(filter),
            Move::ToHit { is_next } => self.go_to_hit(is_next),
            Move::RowsInView(top_row, near_rows) => {
                if let (Some(reader), None) = (&mut self.reader, &self.arrival) {
                    (reader.top_row, reader.near_rows) = (top_row, near_rows);
                }
            }
            Move::ShowMoreTurns(offset) => self.ask(Question::Turns(offset)),
            Move::RevealUnverified => {
                if let Some(reader) = &mut self.reader {
                    reader.is_revealed = true;
                }
                if here.tab != Tab::Steps {
                    self.visit_tab(Tab::Steps, Arrival::AsLeft(Some(Focus::Steps)));
                }
            }
        }
    }

    fn toggle_file(&mut self, path: String) {
        if !self.place.toggled_files.remove(&path) {
            self.place.toggled_files.insert(path);
        }
    }

    fn set_filter(&mut self, filter: Filter) {
        // A search is one entry in the history, however many keys it takes.
        if !filter.is_empty() && (self.place.filter.is_empty() || self.place.tab != Tab::Steps) {
            self.visit_tab(Tab::Steps, Arrival::AtFirstHit);
        }
        self.arrival = (!filter.is_empty()).then_some(Arrival::AtFirstHit);
        self.place.filter = filter;
    }

    fn go_to_hit(&mut self, is_next: bool) {
        let current: Option<usize> = self.target_row();
        let Some(hits) = self.reader.as_ref().and_then(|reader| reader.hits.clone()) else {
            return;
        };
        let mut rows = hits.rows.iter();
        let row: Option<&usize> = if is_next {
            rows.find(|row| Some(**row) > current).or(hits.rows.first())
        } else {
            rows.rfind(|row| Some(**row) < current).or(hits.rows.last())
        };
        if let Some(row) = row.filter(|_| hits.filter == self.place.filter) {
            if self.place.tab != Tab::Steps {
                self.visit_tab(Tab::Steps, Arrival::AtHit);
            }
            self.place.target = Some(Target::Row(*row));
            self.arrival = Some(Arrival::AtHit);
        }
    }

    fn visit_tab(&mut self, tab: Tab, arrival: Arrival) {
        let mut place: Place = self.place.clone();
        place.tab = tab;
        self.visit(place, Some(arrival));
    }

    /// Goes to a place, and adds it to the browser's history.
    fn visit(&mut self, place: Place, arrival: Option<Arrival>) {
        let index: usize = self.history.push(self.place.clone());
        self.effects.push(Effect::Visit(index));
        self.go_to(place, arrival);
    }

    /// The history may name a result that is no longer on the page. That leads to the table.
    fn go_to(&mut self, place: Place, arrival: Option<Arrival>) {
        let index: Option<usize> = place
            .result
            .and_then(|address| self.results.index_of(address));
        self.place = if index.is_some() {
            place
        } else {
            Place::default()
        };
        let only_result: Option<usize> = (self.results.reports.len() == 1).then_some(0);
        let Some(index) = index.or(only_result) else {
            self.arrival = None;
            if let Some(reader) = self.reader.take() {
                self.last_read = Some(reader.index);
                self.focus(Focus::TableRow(reader.index));
            }
            return;
        };
        if self
            .reader
            .as_ref()
            .is_none_or(|reader| reader.index != index)
        {
            self.open(index);
        }
        self.place.result = self.address_being_read();
        self.arrival = arrival.or(Some(Arrival::AsLeft(Some(Focus::Tab(self.place.tab)))));
    }

    pub(super) fn open(&mut self, index: usize) {
        let Some(&(address, _)) = self.results.reports.get(index) else {
            return;
        };
        self.reader = Some(Reader::of(index));
        if self.progress.is_none() {
            self.awaited_ticket = Some(self.send(Request::Open(self.job(), address)));
        }
    }

    /// Keeps the reader's place after a new check. `was_reading` is from before it.
    pub(super) fn resume(&mut self, was_reading: Option<(Address, Reader)>, has_new_results: bool) {
        let is_only_result: bool = self.results.reports.len() == 1;
        let is_in_the_middle: bool = self.place.tab != Tab::Summary;
        let kept = was_reading
            .and_then(|(address, reader)| Some((self.results.index_of(address)?, reader)));
        let Some((index, reader)) = kept.filter(|_| !has_new_results || is_in_the_middle) else {
            // The worker opens a single result without being asked.
            self.reader = is_only_result.then(|| Reader::of(0));
            self.place = Place::of(self.address_being_read());
            self.arrival = None;
            if has_new_results {
                self.focus(Focus::Result);
            }
            return;
        };
        if is_only_result {
            self.reader = Some(Reader::of(index));
        } else {
            self.open(index);
        }
        // What was shown of a file stays only if it may still be shown.
        if reader.is_revealed || self.report().is_some_and(|report| report.is_judged()) {
            let mut reader: Reader = reader;
            (reader.index, reader.opened_after) = (index, None);
            self.reader = Some(reader);
        }
    }

    pub(super) fn take_details(&mut self, details: Details) {
        let Some(reader) = &mut self.reader else {
            return;
        };
        for question in reader.take_details(details, self.last_ticket) {
            self.ask(question);
        }
    }

    /// Asks the worker for what the place shows, and arrives there once all of it has come.
    pub(super) fn fetch_what_is_missing(&mut self) {
        let Some(reader) = &self.reader else { return };
        let may_be_shown: bool =
            reader.is_revealed || self.report().is_some_and(|it| it.is_judged());
        let is_ready: bool = match self.place.tab {
            Tab::Summary => reader.details.is_some(),
            _ if reader.opened_after.is_none() || self.progress.is_some() => false,
            _ if !may_be_shown || reader.row_count() == 0 => true,
            Tab::Changes => self.fetch_open_files(),
            Tab::Steps => self.fetch_hits() && self.fetch_target() && self.fetch_rows(),
        };
        let Some(arrival) = self.arrival.take_if(|_| is_ready) else {
            return;
        };
        match (arrival, self.target_row()) {
            (Arrival::AtTarget, Some(row)) => self.focus(Focus::Row(row)),
            (Arrival::AtHit, Some(row)) => self.effects.push(Effect::ShowRow(row)),
            (Arrival::AtFile(index), _) => self.focus(Focus::File(index)),
            (arrival, row) => {
                let blocks = self.reader.iter().flat_map(|reader| reader.blocks.keys());
                let drawn_row: Option<usize> = blocks
                    .copied()
                    .find_map(|block| row.filter(|row| row / ROWS_PER_BLOCK == block));
                match (arrival, drawn_row) {
                    // Back and Forward return the focus to the step that a link had led to.
                    (Arrival::AsLeft(Some(Focus::Tab(Tab::Steps))), Some(row)) => {
                        self.focus(Focus::Row(row))
                    }
                    (Arrival::AsLeft(Some(target)), _) => self.focus(target),
                    _ => {}
                }
                self.effects.push(Effect::Scroll(self.place.scroll()));
            }
        }
    }

    /// Each of these says whether what it fetches is there.
    fn fetch_open_files(&mut self) -> bool {
        let (Some(report), Some(reader)) = (self.report(), &self.reader) else {
            return true;
        };
        let paths = report.changes.iter().map(|file| &file.path);
        let missing =
            paths.filter(|path| self.is_file_open(path) && !reader.changes.contains_key(*path));
        let questions: Vec<Question> = missing.cloned().map(Question::Changes).collect();
        self.ask_all(questions)
    }

    fn fetch_hits(&mut self) -> bool {
        let Some(reader) = &mut self.reader else {
            return true;
        };
        if self.place.filter.is_empty() {
            reader.hits = None;
            return true;
        }
        let Some(hits) = reader
            .hits
            .as_ref()
            .filter(|hits| hits.filter == self.place.filter)
        else {
            // One search runs at a time, so that typing does not queue a pass over the story for every key.
            if !reader.is_searching() {
                self.ask(Question::Search(self.place.filter.clone()));
            }
            return false;
        };
        if self.arrival == Some(Arrival::AtFirstHit) {
            self.place.target = hits.rows.first().copied().map(Target::Row);
            self.arrival = Some(Arrival::AtHit);
        }
        true
    }

    fn fetch_target(&mut self) -> bool {
        match (&self.place.target, &self.reader) {
            (Some(Target::Cited(place) | Target::Finding(_, place)), Some(reader))
                if !reader.has_looked_for(place) =>
            {
                self.ask_all(vec![Question::Find(place.clone())])
            }
            _ => true,
        }
    }

    fn fetch_rows(&mut self) -> bool {
        let landing: Option<usize> = match (&self.arrival, self.target_row(), self.place.scroll()) {
            (None, ..) => None,
            (Some(Arrival::AtTarget | Arrival::AtHit), Some(row), _)
            | (_, _, Scroll::Row(row, _)) => Some(row),
            (_, _, Scroll::Page(_)) => Some(0),
        };
        let Some(reader) = &mut self.reader else {
            return true;
        };
        if let Some(row) = landing {
            reader.top_row = row;
            reader.near_rows = row.saturating_sub(ROWS_PER_BLOCK / 2)..row + ROWS_PER_BLOCK;
        }
        let missing = reader
            .near_blocks()
            .filter(|number| !reader.blocks.contains_key(number));
        let questions: Vec<Question> = missing.map(Question::Block).collect();
        if questions.is_empty() {
            reader.drop_far_blocks();
        }
        self.ask_all(questions)
    }

    /// Says whether there was nothing to ask.
    fn ask_all(&mut self, questions: Vec<Question>) -> bool {
        let is_empty: bool = questions.is_empty();
        for question in questions {
            self.ask(question);
        }
        is_empty
    }

    fn ask(&mut self, question: Question) {
        if let Some(reader) = &mut self.reader
            && self.progress.is_none()
            && !reader.asked.contains(&question)
        {
            reader.asked.push(question.clone());
            self.send(Request::Story(question));
        }
    }
}
