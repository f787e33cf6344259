//! Answers questions about the story that is being read. It stays here, and the window gets what is in view.

use std::rc::Rc;

use perito_core::Report;
use perito_core::story::{Filter, Item, Story, Turn, request_in};
use perito_core::text::clip;

use crate::protocol::{Answer, Details, FileChanges, Hits, Question, ROWS_PER_BLOCK, Step};

/// The longest text that is sent to the window. Reading a longer message would freeze the page.
const MOST_CHARACTERS: usize = 1_000_000;
const MOST_REQUEST_CHARACTERS: usize = 240;
/// How many turns are added to the outline at a time.
const TURNS_AT_ONCE: usize = 100;
const MOST_LISTED_HITS: usize = 100;
/// The most marks in the pictures of the chain and of the work: enough to show a shape, and few enough to
/// tell apart.
const MOST_CHAIN_SEGMENTS: usize = 150;
const MOST_TIMELINE_COLUMNS: usize = 40;

pub fn describe(story: &Story, report: &Report, details: &mut Details) {
    details.row_count = story.row_count();
    details.chain_segments = story.chain_segments(MOST_CHAIN_SEGMENTS);
    // The content of a file that is not intact is sent only when the user asks for it.
    if !report.is_judged() {
        return;
    }
    details.turn_count = story.turn_count();
    details.turns = turns(story, 0);
    details.has_several_cases = story.has_several_cases();
    details.timeline = story.timeline(report, MOST_TIMELINE_COLUMNS);
    details.findings_by_file = story.findings_by_file();
    details.ending = story.ending(report);
}

pub fn answer(story: &Story, question: Question) -> Answer {
    match question {
        Question::Block(number) => Answer::Block(number, block(story, number)),
        Question::Find(place) => {
            let row: Option<usize> = story.find(&place);
            Answer::Found(place, row)
        }
        Question::Search(filter) => Answer::Hits(search(story, filter)),
        Question::Turns(offset) => Answer::Turns(offset, turns(story, offset)),
        Question::Changes(path) => {
            let mut items: Vec<Item> = story.changes(&path);
            items.iter_mut().for_each(shorten_long_texts);
            let annotations = story.annotate_changes(&path, &items);
            Answer::Changes(path, FileChanges { items, annotations })
        }
    }
}

fn turns(story: &Story, offset: usize) -> Vec<Turn> {
    let start_of = |text: &str| {
        let start = clip(text, MOST_REQUEST_CHARACTERS);
        start.split_whitespace().collect::<Vec<&str>>().join(" ")
    };
    let in_brief = |turn: Turn| Turn {
        request: start_of(&request_in(&turn.request)),
        outcome: start_of(&turn.outcome).replace(['*', '`', '#'], ""),
        ..turn
    };
    story
        .turns_from(offset)
        .take(TURNS_AT_ONCE)
        .map(in_brief)
        .collect()
}

fn block(story: &Story, number: usize) -> Vec<Rc<Step>> {
    let first: usize = number.saturating_mul(ROWS_PER_BLOCK);
    let mut steps: Vec<Rc<Step>> = Vec::new();
    for mut row in (first..)
        .take(ROWS_PER_BLOCK)
        .filter_map(|index| story.row(index))
    {
        row.items.iter_mut().for_each(shorten_long_texts);
        steps.push(Rc::new(Step {
            annotations: story.annotate_row(&row),
            starts_section: story.starts_section(row.index),
            row,
        }));
    }
    steps
}

fn search(story: &Story, filter: Filter) -> Hits {
    let rows: Vec<usize> = story.select(&filter);
    let listed = rows
        .iter()
        .take(MOST_LISTED_HITS)
        .filter_map(|row| story.hit(*row, &filter));
    Hits {
        listed: listed.collect(),
        rows,
        filter,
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
