//! Many results: the totals, then the worst results first, then the files that gave none.

use perito_core::render::Tally;
use perito_core::report::{Batch, FileStatus, NotChecked, Tone, list_totals};
use perito_core::text::plural;

use super::report::{brief, next_step, report};
use super::writer::{DIM, PLAIN, Terminal, style_of};

/// With more results than this, the totals have scrolled away and are repeated at the end.
const RESULTS_ON_A_SCREEN: usize = 10;

/// A folder may hold any number of files that are not evidence. Only `--verbose` names more than this.
const OTHER_FILES_SHOWN: usize = 20;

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
    files_without_results(terminal, batch.not_checked, is_verbose);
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

fn files_without_results(terminal: &mut Terminal, files: &[NotChecked], is_verbose: bool) {
    let mut others = 0;
    for file in files {
        let (style, symbol) = match file.status {
            FileStatus::Unreadable => (style_of(Tone::Bad), '✗'),
            FileStatus::Skipped | FileStatus::Supporting => {
                others += 1;
                if others > OTHER_FILES_SHOWN && !is_verbose {
                    continue;
                }
                (DIM, '·')
            }
        };
        terminal.line(
            (style, &format!("{symbol} {:<11} ", file.status)),
            (style, &format!("{} ({})", file.file, file.reason)),
        );
    }
    if others > OTHER_FILES_SHOWN && !is_verbose {
        let left_out = plural(others - OTHER_FILES_SHOWN, "more file");
        terminal.line(
            (DIM, "· "),
            (DIM, &format!("and {left_out}, which --verbose lists")),
        );
    }
}

fn total(terminal: &mut Terminal, tally: &Tally) {
    let style = style_of(tally.tone()).bold();
    terminal.line((PLAIN, ""), (style, &tally.to_string()));
}
