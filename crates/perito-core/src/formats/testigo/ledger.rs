//! A raw ledger: one event on each line, chained from genesis and signed by nobody.

use std::ops::Range;

use rayon::prelude::*;

use super::chain::Chain;
use super::event::{self, Event, Link, Origin};
use super::session::Session;
use super::statement::EVENTS_PER_TASK;
use super::steps::{self, Failure, Step};
use crate::crypto::dsse::Payload;
use crate::encoding::json::Document;
use crate::formats::result::Examined;
use crate::limits;
use crate::report::{Check, CheckCode, Format};

pub(crate) fn examine_ledger(file: Vec<u8>) -> Examined {
    let source = Payload::new(file);
    let text = source.text();
    let applies = |step| {
        matches!(
            step,
            Step::Entry | Step::Sequence | Step::Linkage | Step::ContentHash
        )
    };
    let mut lines: Vec<_> = filled_lines(text).take(limits::EVENTS + 1).collect();
    if lines.len() > limits::EVENTS {
        return steps::report(
            Format::TestigoLedger,
            applies,
            Some(Failure::too_many_events()),
        );
    }
    // A producer that is stopped while it appends leaves part of a line, with no line end.
    let has_good_event = lines.len() > 1;
    let torn = lines.pop_if(|(span, line)| {
        has_good_event
            && span.end == text.len()
            && Document::parse(line).is_err_and(|error| !error.is_limit())
    });

    let numbered = lines
        .into_par_iter()
        .enumerate()
        .with_min_len(EVENTS_PER_TASK);
    let mut events: Vec<_> = numbered
        .map(|(seq, (span, line))| read_event(line, span, seq as u64))
        .collect();
    event::check_links(&mut events, 0, Link::Genesis);
    let failure = events.iter().find_map(|event| {
        let fault = event.fault.as_deref()?;
        let number = text.get(..event.span.start)?.matches('\n').count() + 1;
        Some(Failure {
            message: format!("Line {number}: {}", fault.message),
            ..fault.clone()
        })
    });

    let mut examined = steps::report(Format::TestigoLedger, applies, failure);
    if torn.is_some() {
        let message = "The last line is unfinished, as when a producer is stopped while writing. It was left out.";
        examined
            .checks
            .push(Check::warn(CheckCode::TornTail, message));
    }
    let work = Session::new(None, Chain::new(source, 0, events));
    Examined {
        work: Some(Box::new(work)),
        ..examined
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let with_span = |start: &mut usize, line| {
        let span = *start..*start + str::len(line);
        *start = span.end + 1;
        Some((span, line))
    };
    text.split('\n')
        .scan(0, with_span)
        .filter(|(_, line)| !line.trim_ascii_start().is_empty())
}

/// One producer hashes a final CR and the other drops it, so a line holds if it does either way.
fn read_event(line: &str, span: Range<usize>, seq: u64) -> Event {
    let without_cr = line
        .strip_suffix('\r')
        .map(|line| Event::from_line(line, span.start..span.end - 1, seq, Origin::Ledger));
    without_cr
        .filter(|event| event.fault.is_none())
        .unwrap_or_else(|| Event::from_line(line, span, seq, Origin::Ledger))
}
