//! The steps, as one list. Only those near the window are drawn, and gaps stand for the rest.

use std::ops::Range;
use std::rc::Rc;

use perito_core::Report;
use perito_core::report::Finding;
use perito_core::story::Category;
use yew::prelude::*;

use super::context::{Shared, StateProps};
use super::controls::Button;
use super::icon::{badge, icon};
use super::item::ItemView;
use super::outline::Outline;
use super::search::searched_text;
use super::sections::finding_note;
use super::text::text;
use crate::protocol::{ROWS_PER_BLOCK, Step};
use crate::state::{Action, Focus, Move, Reader, State, Target};

/// The guessed height of a row, in pixels, and the greatest height of a list that every browser can scroll.
const ROW_HEIGHT: f64 = 110.0;
const MOST_HEIGHT: f64 = 8_000_000.0;

#[component]
pub fn Steps(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let is_judged: bool = report.is_judged();
    if !is_judged && !reader.is_revealed {
        return hidden_content();
    }
    html! {
        <div class={classes!("steps", (!is_judged).then_some("unverified"))}>
            <Outline state={state.clone()} />
            <section class="story" aria-labelledby={Focus::Steps.id()}>
                <h2 id={Focus::Steps.id()} class={classes!(is_judged.then_some("visually-hidden"))} tabindex="-1">
                    {if is_judged { "Steps" } else { "Unverified content: anything here may be false" }}
                </h2>
                if let Some((tone, note)) = report.story_note().filter(|_| is_judged && !report.steps_private) {
                    <p class={classes!("quiet", "toned", tone.name())}>{note}</p>
                }
                <div id="step-list" class="card">{for parts(state, report, reader)}</div>
                {finding_bar(state, report)}
            </section>
        </div>
    }
}

pub fn hidden_content() -> Html {
    html! {
        <section class="panel" aria-labelledby="hidden-content">
            <h2 id="hidden-content">{"The content is hidden"}</h2>
            <p>{"This file is not known to be intact, so anything in it may be false."}</p>
            <Button action={Action::Move(Move::RevealUnverified)}>{"Show the unverified content"}</Button>
        </section>
    }
}

/// The children of the list. The window is measured by the rows that each says it is for.
fn parts(state: &State, report: &Rc<Report>, reader: &Reader) -> Vec<Html> {
    let sought: Option<usize> = state.target_row();
    let search: AttrValue = searched_text(state).to_owned().into();
    let shows_case: bool = reader
        .details
        .as_ref()
        .is_some_and(|it| it.has_several_cases);
    let step = |step: &Rc<Step>| {
        let is_sought: bool = sought == Some(step.row.index);
        html! {
            <StepView key={step.row.index} step={Shared(step.clone())} report={Shared(report.clone())}
                search={search.clone()} {is_sought} {shows_case} />
        }
    };
    let is_read = |step: &Step| step.row.is_read_or_search() && !step.starts_section;
    let mut parts: Vec<Html> = Vec::new();
    let mut end: usize = 0;
    for (number, steps) in &reader.blocks {
        parts.extend(gap(end..number * ROWS_PER_BLOCK, reader.row_count()));
        end = number * ROWS_PER_BLOCK;
        for group in steps.chunk_by(|one, next| is_read(one) && is_read(next)) {
            let rows: Range<usize> = end..end + group.len();
            end = rows.end;
            parts.push(match group {
                [only] => step(only),
                _ => html! {
                    <details key={rows.start} class="reads" open={sought.is_some_and(|row| rows.contains(&row))}
                        data-first={rows.start.to_string()} data-end={rows.end.to_string()}>
                        <summary>{format!("{} reads and searches", rows.len())}</summary>
                        {for group.iter().map(step)}
                    </details>
                },
            });
        }
    }
    parts.extend(gap(end..reader.row_count(), reader.row_count()));
    parts
}

/// The page's security policy forbids `style` attributes, but an SVG element has one for its height.
fn gap(rows: Range<usize>, row_count: usize) -> Option<Html> {
    let height: f64 = ROW_HEIGHT.min(MOST_HEIGHT / row_count as f64) * rows.len() as f64;
    (!rows.is_empty()).then(|| html! {
        <svg key={format!("gap-{}", rows.start)} class="gap" height={height.round().to_string()} aria-hidden="true"
            data-gap="" data-first={rows.start.to_string()} data-end={rows.end.to_string()} />
    })
}

#[derive(PartialEq, Properties)]
struct StepProps {
    step: Shared<Step>,
    report: Shared<Report>,
    search: AttrValue,
    is_sought: bool,
    shows_case: bool,
}

#[component]
fn StepView(
    StepProps {
        step,
        report,
        search,
        is_sought,
        shows_case,
    }: &StepProps,
) -> Html {
    let Step {
        row,
        annotations,
        starts_section,
    } = &**step;
    // A claim is drawn side by side with the evidence for it.
    let is_pair: bool = row.category == Category::Claim && row.items.len() == 2;
    let findings = annotations
        .findings
        .iter()
        .filter_map(|index| report.findings.get(*index));
    let class = classes!(
        "row",
        row.category.name(),
        is_pair.then_some("pair"),
        is_sought.then_some("sought"),
        (!annotations.findings.is_empty()).then_some("flagged"),
    );
    html! {
        <div data-first={row.index.to_string()} data-end={(row.index + 1).to_string()}>
            if *starts_section {
                <h3>
                    {&row.section.title}
                    if let (true, Some(case)) = (shows_case, &row.section.case) {
                        <span class="quiet">{text(case)}</span>
                    }
                </h3>
            }
            <div id={Focus::Row(row.index).id()} {class} tabindex="-1">
                for finding in findings { {finding_note(finding, search)} }
                if !annotations.badges.is_empty() {
                    <p class="badges">for each in &annotations.badges { {badge(each.tone, &each.text)} }</p>
                }
                for position in 0..row.items.len() {
                    <ItemView step={step.clone()} {position} {search} {is_sought} />
                }
            </div>
        </div>
    }
}

/// After a link to a finding, this stays in view and leads to the others.
fn finding_bar(state: &State, report: &Report) -> Html {
    let Some(Target::Finding(current, _)) = &state.place.target else {
        return Html::default();
    };
    let Some(finding) = report.findings.get(*current) else {
        return Html::default();
    };
    let is_a_stop = |(_, other): &(usize, &Finding)| {
        other.is_open() == finding.is_open() && !other.evidence.is_empty()
    };
    let stops: Vec<(usize, &Finding)> = report
        .findings
        .iter()
        .enumerate()
        .filter(is_a_stop)
        .collect();
    let position: usize = stops
        .iter()
        .position(|(index, _)| index == current)
        .unwrap_or(0);
    let button = |to: Option<usize>, label: &'static str| {
        let stop = to.and_then(|position| stops.get(position));
        match stop.and_then(|(index, finding)| {
            Some(Target::Finding(*index, finding.evidence.first()?.clone()))
        }) {
            Some(target) => {
                html! { <Button action={Action::Move(Move::ToStep(target))}>{label}</Button> }
            }
            None => html! { <button type="button" disabled=true>{label}</button> },
        }
    };
    html! {
        <nav class="finding-bar" aria-label="Findings in the work">
            <span class="short">
                {icon(finding.severity.tone())}
                {format!("{} {}", finding.severity, finding.rule)}
            </span>
            <span class="quiet">
                {format!("{} {} of {}", if finding.is_open() { "Finding" } else { "Mended" }, position + 1, stops.len())}
            </span>
            {button(position.checked_sub(1), "Previous")}
            {button(Some(position + 1), "Next finding")}
        </nav>
    }
}
