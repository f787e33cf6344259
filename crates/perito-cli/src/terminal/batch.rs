//! Many results: the totals, then the worst results first, then the files that gave none.

use perito_core::render::Tally;
use perito_core::report::{Batch, FileStatus, Tone, list_totals};

use super::report::{brief, next_step, report};
use super::writer::{DIM, PLAIN, Terminal, style_of};

/// With more results than this, the totals have scrolled away and are repeated at the end.
const RESULTS_ON_A_SCREEN: usize = 10;

pub fn batch(terminal: &mut Terminal, batch: &Batch<'_>, is_verbose: bool, gives_advice: bool) {
    let tally = Tally::of(batch);
    total(terminal, &tally);
    for (label, totals) in [("Signers", batch.by_signer()), ("Rules", batch.by_rule())] {
        if !totals.is_empty() {
            terminal.field(label, PLAIN, &list_totals(&totals));
        }
    }
    for ledger in batch.ledgers() {
        terminal.field("Ledger", style_of(ledger.tone), &ledger.summary);
    }
    terminal.blank();

    for each in batch.worst_first() {
        if is_verbose {
            report(terminal, each, true);
        } else {
            brief(terminal, each);
        }
    }
    for file in batch.not_checked {
        let (style, symbol) = match file.status {
            FileStatus::Unreadable => (style_of(Tone::Bad), '✗'),
            FileStatus::Skipped | FileStatus::Supporting => (DIM, '·'),
        };
        terminal.line(
            (style, &format!("{symbol} {:<11} ", file.status)),
            (style, &format!("{} ({})", file.file, file.reason)),
        );
    }
    if is_verbose || batch.reports.len() > RESULTS_ON_A_SCREEN {
        terminal.blank();
        total(terminal, &tally);
    }
    let mut reports = batch.reports.iter();
    if gives_advice
        && !is_verbose
        && let Some(first) = reports.find(|it| it.answers.next_step.is_some())
    {
        next_step(terminal, first);
    }
}

fn total(terminal: &mut Terminal, tally: &Tally) {
    let style = style_of(tally.tone()).bold();
    terminal.line((PLAIN, ""), (style, &tally.to_string()));
}
