//! Many results, as a table that can be sorted.

use perito_core::Report;
use perito_core::render::Tally;
use perito_core::text::{clip, plural};
use yew::prelude::*;

use super::context::StateProps;
use super::controls::{Button, ShowMore};
use super::downloads::Downloads;
use super::icon::icon;
use super::text::text;
use super::trust::{Offers, WaitingReminder};
use crate::protocol::UnusedFile;
use crate::state::{Action, Column, Download, Focus, Order};

const ROWS_SHOWN_AT_FIRST: usize = 300;
/// How much of the reason for a failure fits under a file's name.
const REASON_CHARACTERS: usize = 140;

const COLUMNS: [(Column, &str); 5] = [
    (Column::Result, "Result"),
    (Column::File, "File"),
    (Column::Format, "Format"),
    (Column::Signer, "Signer"),
    (Column::Findings, "Findings"),
];

#[component]
pub fn Table(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| ROWS_SHOWN_AT_FIRST);
    let results = &state.results;
    let is_final = state.progress.is_none();
    let rows = state.order.arrange(results).into_iter().take(*shown);
    let mut tally = Tally::from_iter(results.each_report());
    tally.unreadable = results.unreadable.len();
    html! {
        <div class={classes!("result", (!is_final).then_some("stale"))}>
            {totals(&tally)}
            <Offers state={state.clone()} />
            <WaitingReminder state={state.clone()} />
            <table>
                <thead>
                    <tr>
                        for (column, title) in COLUMNS { {heading(column, title, state.order)} }
                    </tr>
                </thead>
                <tbody>for (index, report) in rows { {row(index, report, is_final)} }</tbody>
            </table>
            <ShowMore {shown} total={results.reports.len()} />
            if !results.unused.is_empty() {
                {skipped_files(&results.unused)}
            }
            <div class="buttons">
                <Downloads />
                <Button action={Action::Download(Download::Csv)}>{"Download CSV"}</Button>
            </div>
        </div>
    }
}

fn totals(tally: &Tally) -> Html {
    html! {
        <div class={classes!("verdict", tally.tone().name())}>
            {icon(tally.tone())}
            <div>
                <h1 id={Focus::Result.id()} tabindex="-1">{plural(tally.total(), "result")}</h1>
                <p class="lead">{tally.to_string()}</p>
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
    let findings = if report.is_judged() {
        report.findings.len().to_string()
    } else {
        "–".into()
    };
    html! {
        <tr key={index} data-verdict={is_final.then(|| report.verdict.name())}>
            <td>
                <span class="short">{icon(answers.headline.tone)}{&answers.headline.short}</span>
            </td>
            <td>
                <Button class="link" id={Focus::TableRow(index).id()} action={Action::Open(index)}>
                    {text(&report.place())}
                </Button>
                if !report.is_judged() {
                    <p class="quiet">{text(&clip(&answers.intact.text, REASON_CHARACTERS))}</p>
                }
            </td>
            <td>{report.format.map_or("–", |format| format.title())}</td>
            <td>{text(&answers.signer.short)}</td>
            <td>{findings}</td>
        </tr>
    }
}

fn skipped_files(files: &[UnusedFile]) -> Html {
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let count = plural(names.len(), "file");
    html! {
        <details>
            <summary>{format!("{count} skipped: not evidence, and matching none")}</summary>
            <p class="quiet">{text(&names.join(", "))}</p>
        </details>
    }
}
