//! Many results, failures first.

use perito_core::Report;
use perito_core::render::Tally;
use perito_core::text::plural;
use yew::prelude::*;

use super::StateProps;
use super::parts::{Button, More, icon, text};
use super::result::Takeaway;
use super::signers::Offers;
use crate::state::{Action, Column, Download, Order, RESULT_ID};

const COLUMNS: [(Column, &str); 5] = [
    (Column::Result, "Result"),
    (Column::File, "File"),
    (Column::Format, "Format"),
    (Column::Signer, "Signer"),
    (Column::Findings, "Findings"),
];

#[component]
pub(super) fn Table(StateProps { state }: &StateProps) -> Html {
    let (results, is_final, shown) = (&state.results, state.progress.is_none(), use_state(|| 300));
    let mut tally = Tally::from_iter(state.reports_in_view());
    tally.unreadable = results.unreadable.len();
    html! {
        <div class={classes!("result", (!is_final).then_some("stale"))}>
            <div class={classes!("verdict", tally.tone().name())}>
                {icon(tally.tone())}
                <div>
                    <h1 id={RESULT_ID} tabindex="-1">{plural(tally.total(), "result")}</h1>
                    <p class="lead">{tally.to_string()}</p>
                </div>
            </div>
            <Offers state={state.clone()} />
            <table>
                <thead><tr>for (column, title) in COLUMNS { {heading(column, title, state.order)} }</tr></thead>
                <tbody>for (index, report) in state.order.arrange(results).into_iter().take(*shown) { {row(index, report, is_final)} }</tbody>
            </table>
            <More {shown} total={results.reports.len()} />
            if !results.unused.is_empty() {
                <details>
                    <summary>{format!("{} skipped: not evidence, and matching none", plural(results.unused.len(), "file"))}</summary>
                    <p class="quiet">{text(&results.unused.join(", "))}</p>
                </details>
            }
            <div class="buttons"><Takeaway /><Button action={Action::Download(Download::Csv)}>{"Download CSV"}</Button></div>
        </div>
    }
}

fn heading(column: Column, title: &'static str, order: Order) -> Html {
    let direction = (order.column == column).then_some(if order.is_reversed {
        "descending"
    } else {
        "ascending"
    });
    html! { <th scope="col" aria-sort={direction}><Button class="link" action={Action::SortBy(column)}>{title}</Button></th> }
}

fn row(index: usize, report: &Report, is_final: bool) -> Html {
    let (answers, is_intact) = (&report.answers, report.is_intact());
    html! {
        <tr key={index} data-verdict={is_final.then(|| report.verdict.name())}>
            <td><span class="short">{icon(answers.headline.tone)}{&answers.headline.short}</span></td>
            <td>
                <Button class="link" id={format!("open-{index}")} action={Action::Open(index)}>{text(&report.place())}</Button>
                if !is_intact { <p class="quiet">{text(&perito_core::text::clip(&answers.intact.text, 140))}</p> }
            </td>
            <td>{report.format.map_or("–", |format| format.title())}</td>
            <td>{text(&answers.signer.short)}</td>
            <td>{if is_intact { report.findings.len().to_string() } else { "–".into() }}</td>
        </tr>
    }
}
