//! Many results, as a table that can be sorted.

use perito_core::Report;
use perito_core::render::Tally;
use perito_core::report::{Batch, list_totals};
use perito_core::text::{clip, plural};
use yew::prelude::*;

use super::context::{StateProps, use_controls};
use super::controls::{Button, ShowMore, is_checked};
use super::downloads::Downloads;
use super::files::Shortcuts;
use super::icon::icon;
use super::ledgers::ledgers;
use super::text::text;
use super::trust::{Offers, WaitingReminder};
use crate::state::{Action, Column, Download, Focus, Order};

const ROWS_SHOWN_AT_FIRST: usize = 300;
/// How much of the reason for a failure fits under a file's name.
const REASON_CHARACTERS: usize = 140;

/// More offers of keys than this are folded, so that they do not bury the results.
const OFFERS_UNFOLDED: usize = 3;

const COLUMNS: [(Column, &str); 5] = [
    (Column::Verdict, "Evidence"),
    (Column::File, "File"),
    (Column::Findings, "Work"),
    (Column::Format, "Format"),
    (Column::Signer, "Signer"),
];

#[component]
pub fn Table(StateProps { state }: &StateProps) -> Html {
    let is_final = state.progress.is_none();
    let mut rows = state.order.arrange(&state.results);
    let troubled = rows.iter().filter(|(_, it)| it.needs_attention()).count();
    if state.is_table_filtered {
        rows.retain(|(_, report)| report.needs_attention());
    }
    let last_read = rows.iter().position(|(it, _)| Some(*it) == state.last_read);
    let shown = use_state(|| ROWS_SHOWN_AT_FIRST + last_read.unwrap_or(0));
    let act = use_controls().act;
    let onchange = act.reform(|event: Event| Action::FilterTable(is_checked(&event)));
    let not_checked = state.not_checked();
    let batch = state.batch(&not_checked);
    html! {
        <div class={classes!("result", (!is_final).then_some("stale"))}>
            {totals(&batch)}
            <Shortcuts />
            <div class="buttons">
                <Downloads />
                <Button action={Action::Download(Download::Csv)}>{"Download CSV"}</Button>
            </div>
            if state.trust.offers().len() > OFFERS_UNFOLDED {
                <details>
                    <summary>
                        {format!("{} files offer keys or certificates", state.trust.offers().len())}
                    </summary>
                    <Offers state={state.clone()} />
                </details>
            } else {
                <Offers state={state.clone()} />
            }
            <WaitingReminder state={state.clone()} />
            {ledgers(&batch.ledgers())}
            <label class="tick">
                <input type="checkbox" checked={state.is_table_filtered} {onchange} />
                {format!("Only those that need attention ({troubled})")}
            </label>
            <table>
                <caption class="quiet">
                    if state.order == Order::default() {
                        {"The worst results come first."}
                    } else {
                        <Button class="link" action={Action::SortBy(Column::WorstFirst)}>
                            {"Put the worst first"}
                        </Button>
                    }
                </caption>
                <thead>
                    <tr>
                        for (column, title) in COLUMNS { {heading(column, title, state.order)} }
                    </tr>
                </thead>
                <tbody>
                    for (index, report) in rows.iter().take(*shown) { {row(*index, report, is_final)} }
                </tbody>
            </table>
            <ShowMore {shown} total={rows.len()} />
        </div>
    }
}

fn totals(batch: &Batch) -> Html {
    let tally = Tally::of(batch);
    let by_rule = batch.by_rule();
    html! {
        <div class={classes!("verdict", tally.tone().name())}>
            {icon(tally.tone())}
            <div>
                <h1 id={Focus::Result.id()} tabindex="-1">{plural(tally.total(), "result")}</h1>
                <p class="lead">{tally.to_string()}</p>
                <dl class="totals">
                    <dt>{"Signers"}</dt><dd>{text(&list_totals(&batch.by_signer()))}</dd>
                    if !by_rule.is_empty() {
                        <dt>{"Findings"}</dt><dd>{list_totals(&by_rule)}</dd>
                    }
                </dl>
            </div>
        </div>
    }
}

fn heading(column: Column, title: &'static str, order: Order) -> Html {
    let direction = if order.column != column {
        None
    } else if order.is_reversed {
        Some("descending")
    } else {
        Some("ascending")
    };
    html! {
        <th scope="col" aria-sort={direction}>
            <Button class="link" action={Action::SortBy(column)}>{title}</Button>
        </th>
    }
}

fn row(index: usize, report: &Report, is_final: bool) -> Html {
    let answers = &report.answers;
    let evidence = report.about_the_evidence();
    html! {
        <tr key={index} class={classes!(report.needs_attention().then_some("no-green"))} data-verdict={is_final.then(|| report.verdict.name())} data-tests={super::result::tests_state(report).filter(|_| is_final)}>
            <td>
                <span class="short">{icon(evidence.tone)}{&evidence.short}</span>
            </td>
            <td>
                <Button class="link" id={Focus::TableRow(index).id()} action={Action::Open(index)}>
                    {text(&report.place())}
                </Button>
                if !report.is_judged() {
                    <p class="quiet">{text(&clip(&answers.intact.text, REASON_CHARACTERS))}</p>
                }
            </td>
            <td>{work(report)}</td>
            <td>{report.format.map_or("–", |format| format.title())}</td>
            <td>{text(&answers.signer.short)}</td>
        </tr>
    }
}

fn work(report: &Report) -> Html {
    html! {
        <>
            if let Some(concern) = report.concern_about_the_work() {
                <span class="short">{icon(concern.tone)}{concern.short}</span>
            } else if report.is_judged() {
                {&report.answers.work.short}
            } else {
                {"Not judged"}
            }
            if let Some(tests) = &report.tests {
                <p class="quiet">{format!("tests: {}", tests.state)}</p>
            }
            if let Some(worst) = report.open_findings().next() {
                <p class="quiet">{format!("{} {}", worst.severity, worst.rule)}</p>
            }
        </>
    }
}
