//! Many results, as a table that can be sorted and filtered.

use perito_core::render::Tally;
use perito_core::report::{Batch, Tone, UnmetCode, list_totals};
use perito_core::text::{clip, plural};
use perito_core::{Report, Verdict};
use yew::prelude::*;

use super::context::{Shared, StateProps, use_controls};
use super::controls::{Button, ShowMore};
use super::downloads::Downloads;
use super::glance::tone_of;
use super::icon::icon;
use super::ledgers::ledgers;
use super::offers::Offers;
use super::page::DrawerButtons;
use super::summary::waiver_line;
use super::table_filter::table_filter;
use super::text::text;
use super::trust::WaitingReminder;
use crate::state::{Action, Column, Download, Focus, Move, Order, State, TableRow};

const ROWS_SHOWN_AT_FIRST: usize = 300;
/// How much of a request, or of the reason for a failure, fits in a row.
const ROW_CHARACTERS: usize = 140;

const COLUMNS: [(Column, &str); 6] = [
    (Column::Asked, "Asked"),
    (Column::Verdict, "Evidence"),
    (Column::Who, "Who"),
    (Column::When, "When"),
    (Column::Tests, "Tests"),
    (Column::Findings, "Findings"),
];

#[component]
pub fn Table(StateProps { state }: &StateProps) -> Html {
    let is_final: bool = state.progress.is_none();
    let mut rows: Vec<TableRow<'_>> = state.order.arrange(&state.results);
    let row_count: usize = rows.len();
    let filter: Html = table_filter(&state.table_filter, &rows, &use_controls().act);
    rows.retain(|row| state.table_filter.admits(row));
    let last_read: Option<usize> = rows
        .iter()
        .position(|row| Some(row.index) == state.last_read);
    let shown = use_state(|| ROWS_SHOWN_AT_FIRST + last_read.unwrap_or(0));
    let batch: Batch<'_> = state.batch(&[]);
    html! {
        <div class={classes!("result", "many", (!is_final).then_some("stale"))}>
            {totals(state, &batch)}
            <div class="bar">
                <div class="buttons">
                    <Downloads />
                    <Button action={Action::Download(Download::Csv)}>{"Download CSV"}</Button>
                </div>
                <DrawerButtons state={state.clone()} />
            </div>
            <Offers state={state.clone()} />
            <WaitingReminder state={state.clone()} />
            {ledgers(&batch.ledgers())}
            {filter}
            <table class="results">
                <caption class="quiet">
                    if rows.len() < row_count { {format!("{} of {row_count} rows. ", rows.len())} }
                    if state.order == Order::default() {
                        {"The worst results come first."}
                    } else {
                        <Button class="link" action={Action::SortBy(Column::WorstFirst)}>{"Put the worst first"}</Button>
                    }
                </caption>
                <thead><tr>for (column, title) in COLUMNS { {heading(column, title, state.order)} }</tr></thead>
                <tbody>for each in rows.iter().take(*shown) { {row(each, is_final)} }</tbody>
            </table>
            <ShowMore {shown} total={rows.len()} />
        </div>
    }
}

/// A waiver records no work, so a sound one is not counted with the work that meets or fails the conditions.
pub fn tally(state: &State) -> Tally {
    let is_sound_waiver =
        |report: &&Report| report.waiver.is_some() && report.verdict >= Verdict::Unconfirmed;
    let mut tally: Tally = state
        .results
        .each_report()
        .filter(|report| !is_sound_waiver(report))
        .collect();
    tally.unreadable = state.results.unreadable.len();
    tally
}

fn totals(state: &Shared<State>, batch: &Batch<'_>) -> Html {
    let tally: Tally = tally(state);
    let waivers: usize = batch.reports.len() - tally.total();
    let (by_tests, by_rule) = (batch.by_tests(), batch.by_rule());
    html! {
        <div class={classes!("verdict", tally.tone().name())}>
            {icon(tally.tone())}
            <div>
                <h1 id={Focus::Result.id()} tabindex="-1">{plural(batch.reports.len(), "result")}</h1>
                <p>
                    {tally.to_string()}
                    if waivers > 0 { {format!(" And {}.", plural(waivers, "waiver"))} }
                </p>
                <dl class="totals">
                    if !by_tests.is_empty() { <dt>{"Tests"}</dt><dd>{list_totals(&by_tests)}</dd> }
                    if !by_rule.is_empty() { <dt>{"Findings"}</dt><dd>{list_totals(&by_rule)}</dd> }
                    <dt>{"Signers"}</dt><dd>{text(&list_totals(&batch.by_signer()))}</dd>
                    <dt>{"Files"}</dt><dd>{state.file_totals()}</dd>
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

fn row(row: &TableRow<'_>, is_final: bool) -> Html {
    let report: &Report = row.report;
    let evidence = report.about_the_evidence();
    let asked = clip(row.asked(), ROW_CHARACTERS);
    let is_green: bool = report.answers.headline.tone == Tone::Good && !row.needs_attention();
    html! {
        <tr key={row.index} class={classes!((!is_green).then_some("no-green"))}
            data-verdict={is_final.then(|| report.verdict.name())}
            data-tests={super::result::tests_state(report).filter(|_| is_final)}>
            <td>
                <Button class="link" id={Focus::TableRow(row.index).id()} action={Action::Move(Move::Open(row.index))}>
                    if report.waiver.is_some() { {"Waiver: "} }
                    {text(if asked.is_empty() { &report.file } else { &asked })}
                </Button>
                <p class="quiet">
                    <span class="name">{text(&report.place())}</span>
                    if let Some(format) = report.format { {format!(" · {}", format.title())} }
                </p>
                if !report.is_judged() { <p class="quiet">{text(&clip(&report.answers.intact.text, ROW_CHARACTERS))}</p> }
                for (index, waiver) in &row.waivers { {waiver_line(*index, waiver)} }
            </td>
            <td><span class="short">{icon(evidence.tone)}{&evidence.short}</span></td>
            <td>{text(&row.who())}</td>
            <td title={row.when().to_owned()}>{text(row.day())}</td>
            <td>if let Some(state) = row.tests() { <span class="short">{icon(tone_of(state))}{state.title()}</span> }</td>
            <td>if report.waiver.is_none() { {findings(report)} }</td>
        </tr>
    }
}

fn findings(report: &Report) -> Html {
    let count: usize = report.open_findings().count();
    let has_other_concern: bool = report
        .gate
        .unmet
        .iter()
        .any(|unmet| unmet.code != UnmetCode::Intact);
    html! {
        <>
            if let Some(worst) = report.open_findings().next() {
                <span class="short">{icon(worst.severity.tone())}{plural(count, "finding")}</span>
                <p class="quiet">{format!("{} {}", worst.severity, worst.rule)}</p>
            } else {
                <span class="quiet">{if report.is_judged() { "No findings" } else { "Not judged" }}</span>
            }
            if let Some(concern) = report.concern_about_the_work().filter(|_| has_other_concern) {
                <p class={classes!("toned", concern.tone.name())}>{concern.short}</p>
            }
        </>
    }
}
