//! Each ledger as a line of packets, with its gaps and forks.

use perito_core::Report;
use perito_core::report::LedgerLine;
use yew::prelude::*;

use super::controls::Button;
use super::icon::icon;
use super::text::text;
use crate::state::Action;

/// A longer line is drawn only when the user opens it.
const MOST_PACKETS_UNFOLDED: usize = 12;

pub fn ledgers(lines: &[LedgerLine<'_>]) -> Html {
    html! {
        if !lines.is_empty() {
            <section class="panel ledgers" aria-labelledby="ledgers">
                <h2 id="ledgers">{"Ledgers"}</h2>
                for line in lines { {ledger(line)} }
            </section>
        }
    }
}

fn ledger(line: &LedgerLine<'_>) -> Html {
    let packets = html! {
        <ol class="packets">for (index, report) in &line.packets { {packet(*index, report)} }</ol>
    };
    html! {
        <div>
            <p class="short">{icon(line.tone)}<span>{text(&line.summary)}</span></p>
            if line.packets.len() > MOST_PACKETS_UNFOLDED {
                <details><summary>{"Its packets"}</summary>{packets}</details>
            } else {
                {packets}
            }
        </div>
    }
}

fn packet(index: usize, report: &Report) -> Html {
    let range = report.recorded.as_ref().and_then(|recorded| recorded.range);
    let (Some(place), Some(range)) = (&report.ledger, range) else {
        return Html::default();
    };
    html! {
        <>
            if place.gap_after.is_some() {
                <li class="gap">{"gap"}</li>
            }
            <li class={classes!(place.fork_at.map(|_| "fork"))}>
                <Button action={Action::Open(index)}>
                    {format!("#{}–{}", range.from_seq, range.to_seq)}
                    if let Some(seq) = place.fork_at {
                        {format!(", forks at #{seq}")}
                    }
                    if place.duplicate_of.is_some() {
                        {", duplicate"}
                    }
                    <span class="quiet">{text(file_name(&report.place()))}</span>
                </Button>
            </li>
        </>
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
