//! A raw ledger: one event on each line, chained from genesis and signed by nobody.

use std::ops::Range;

use perito_encoding::format::Format;
use perito_encoding::json::Document;
use perito_encoding::limits;
use perito_encoding::text::TextBuffer;

use super::error::PacketError;
use super::event::{self, CheckedChain, Event, Origin, Summary};
use super::link::Link;
use super::steps::{self, LEDGER_STEPS, Progress};
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, Checklist};
use crate::crypto::signed::Signed;

pub(crate) fn check_ledger<S: Summary>(file: Vec<u8>) -> Checked<CheckedChain<S>> {
    let mut checklist = Checklist::new(Format::TestigoLedger, steps::codes(&LEDGER_STEPS));
    let mut progress = Progress::default();
    let source = TextBuffer::new(file);
    let whole_text = source.text();
    let text = without_torn_tail(whole_text);
    if non_blank_lines(text).nth(limits::EVENTS).is_some() {
        progress.record(
            &LEDGER_STEPS,
            Some(PacketError::TooManyEvents),
            &mut checklist,
        );
        return checklist.finish(Signed::unsigned(None));
    }

    let mut events = event::read_all(non_blank_lines(text), |(span, line), seq, _| {
        read_event(line, span, seq as u64)
    });
    event::check_links(&mut events, 0, Link::Genesis);
    let codes: Vec<CheckCode> = steps::codes(&LEDGER_STEPS).collect();
    let failure = progress.steps(&codes, first_fault(text, &events)).err();
    progress.record(&LEDGER_STEPS, failure, &mut checklist);

    if text.len() < whole_text.len() {
        checklist.record(Check::warn(
            CheckCode::TornTail,
            "The last line is unfinished, as when a producer is stopped while writing. It was left out.",
        ));
    }
    checklist.finish(Signed::unsigned(Some(CheckedChain {
        header: None,
        text: source,
        first_seq: 0,
        events,
    })))
}

/// A producer that is stopped while it appends leaves part of a line, with no line end after it.
fn without_torn_tail(text: &str) -> &str {
    let Some((earlier, last_line)) = text.rsplit_once('\n') else {
        return text;
    };
    let is_torn = !earlier.trim_ascii().is_empty()
        && !last_line.trim_ascii().is_empty()
        && Document::parse(last_line).is_err_and(|error| !error.is_limit());
    if is_torn { earlier } else { text }
}

/// Each line that is not blank, with its position in the text.
fn non_blank_lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut start = 0;
    let lines = text.split('\n').map(move |line| {
        let span = start..start + line.len();
        start = span.end + 1;
        (span, line)
    });
    lines.filter(|(_, line)| !line.trim_ascii_start().is_empty())
}

/// In a ledger with CRLF line ends, one known producer includes the CR in a line's hash and the other
/// does not. So a line is accepted if its hash is right in either way.
fn read_event<S: Summary>(line: &str, span: Range<usize>, seq: u64) -> Event<S> {
    if let Some(without_cr) = line.strip_suffix('\r') {
        let event = Event::from_line(without_cr, span.start..span.end - 1, seq, Origin::Ledger);
        if event.fault.is_none() {
            return event;
        }
    }
    Event::from_line(line, span, seq, Origin::Ledger)
}

fn first_fault<S: Summary>(text: &str, events: &[Event<S>]) -> Result<(), PacketError> {
    for event in events {
        if let Some(fault) = &event.fault {
            let line = text
                .get(..event.span.start)
                .unwrap_or_default()
                .matches('\n')
                .count()
                + 1;
            return Err(PacketError::LedgerLine {
                line,
                fault: (**fault).clone(),
            });
        }
    }
    Ok(())
}
