//! Each ledger as a line of packets. The sides of a fork are lines of their own.

use std::collections::BTreeMap;

use perito_core::report::{LedgerLine, Tone};
use perito_core::text::{file_name, plural};
use perito_core::{Digest, Report};
use yew::prelude::*;

use super::controls::Button;
use super::icon::icon;
use super::text::text;
use crate::state::{Action, Move};

/// A gap is ordinary, since not all work is published. So only a fork is shown before it is asked for.
pub fn ledgers(lines: &[LedgerLine<'_>]) -> Html {
    let (forked, others): (Vec<&LedgerLine<'_>>, Vec<&LedgerLine<'_>>) =
        lines.iter().partition(|line| line.tone == Tone::Bad);
    html! {
        <>
            if !forked.is_empty() {
                <section class="panel ledgers" aria-labelledby="ledgers">
                    <h2 id="ledgers">{"A ledger was rewritten, or copied and continued twice"}</h2>
                    for line in forked { {ledger(line)} }
                </section>
            }
            if !others.is_empty() {
                <details class="ledgers">
                    <summary>{format!("{} with several packets", plural(others.len(), "ledger"))}</summary>
                    <p class="quiet">{"A gap is work that was not published, such as a test run on main or an abandoned branch."}</p>
                    for line in others { {ledger(line)} }
                </details>
            }
        </>
    }
}

fn ledger(line: &LedgerLine<'_>) -> Html {
    let mut sides: BTreeMap<Option<(u64, Digest)>, Vec<Html>> = BTreeMap::new();
    for (index, report) in &line.packets {
        let side = report
            .ledger
            .as_ref()
            .and_then(|place| place.fork_at.zip(place.fork_hash));
        sides.entry(side).or_default().push(packet(*index, report));
    }
    html! {
        <div>
            <p class="short">{icon(line.tone)}<span>{text(&line.summary)}</span></p>
            for (side, packets) in sides {
                <ol class={classes!("packets", side.map(|_| "fork"))}>
                    if let Some((seq, hash)) = side { <li>{format!("↳ #{seq} is {}", hash.short())}</li> }
                    {for packets}
                </ol>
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
            if place.gap_after.is_some() { <li class="gap">{"gap"}</li> }
            <li>
                <Button action={Action::Move(Move::Open(index))}>
                    {format!("#{}–{}", range.from_seq, range.to_seq)}
                    if place.duplicate_of.is_some() { {", duplicate"} }
                    <span class="quiet">{text(file_name(&report.place()))}</span>
                </Button>
            </li>
        </>
    }
}
