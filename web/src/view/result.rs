//! One result: a header that stays in view, and the tab under it.

use perito_core::Report;
use perito_core::report::Tone;
use yew::prelude::*;

use super::changes::Changes;
use super::context::{StateProps, use_controls};
use super::controls::{Button, move_with_arrows};
use super::glance::tone_of;
use super::icon::{badge, icon};
use super::page::DrawerButtons;
use super::search::Search;
use super::steps::Steps;
use super::summary::Summary;
use super::text::text;
use crate::state::{Action, Focus, Move, Tab};

#[component]
pub fn ResultView(StateProps { state }: &StateProps) -> Html {
    let Some(report) = state.report() else {
        return Html::default();
    };
    let is_final: bool = state.progress.is_none();
    let is_green: bool = report.answers.headline.tone == Tone::Good;
    let class = classes!(
        "result",
        (!is_final).then_some("stale"),
        (!is_green).then_some("no-green")
    );
    html! {
        <article {class} data-verdict={is_final.then(|| report.verdict.name())}
            data-tests={tests_state(report).filter(|_| is_final)}>
            <Header state={state.clone()} />
            <div role="tabpanel" aria-labelledby={Focus::Tab(state.place.tab).id()}>
                {match state.place.tab {
                    Tab::Summary => html! { <Summary state={state.clone()} /> },
                    Tab::Changes => html! { <Changes state={state.clone()} /> },
                    Tab::Steps => html! { <Steps state={state.clone()} /> },
                }}
            </div>
        </article>
    }
}

pub(super) fn tests_state(report: &Report) -> Option<&'static str> {
    report.tests.as_ref().map(|tests| tests.state.into())
}

#[component]
fn Header(StateProps { state }: &StateProps) -> Html {
    let act = use_controls().act;
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let headline = report.title();
    let result_count: usize = state.results.reports.len();
    let tab = |tab: Tab| {
        let (name, count): (&str, Option<usize>) = match tab {
            Tab::Summary => ("Summary", None),
            Tab::Changes => ("Changes", Some(report.changes.len())),
            // A count of steps would seem to contradict the events' numbers, since a call and its result are one step.
            Tab::Steps => ("Steps", None),
        };
        let is_selected: bool = tab == state.place.tab;
        html! {
            if count != Some(0) || is_selected {
                <button type="button" role="tab" id={Focus::Tab(tab).id()} aria-selected={is_selected.to_string()}
                    tabindex={if is_selected { "0" } else { "-1" }} onclick={act.reform(move |_| Action::Move(Move::ToTab(tab)))}>
                    {name}
                    if let Some(count) = count { {" "}<span class="quiet">{count}</span> }
                </button>
            }
        }
    };
    html! {
        <header id="result-header">
            <div class={classes!("verdict", headline.tone.name())}>
                {icon(headline.tone)}
                <h1 id={Focus::Result.id()} tabindex="-1">{&headline.short}</h1>
                if let Some(tests) = &report.tests { {badge(tone_of(tests.state), tests.state.title())} }
                <p class="file">
                    if !report.reviewed { <span class="lead">{text(&headline.text)}</span>{" "} }
                    {text(&report.place())}
                    if let Some(format) = report.format { {format!(" · {}", format.title())} }
                </p>
            </div>
            <div class="bar">
                if result_count > 1 {
                    <Button class="link" action={Action::Move(Move::BackToTable)}>{format!("← All {result_count} results")}</Button>
                }
                <div role="tablist" aria-label="Parts of the result" data-arrows="" onkeydown={move_with_arrows}>
                    {for Tab::ALL.map(tab)}
                </div>
                if reader.row_count() > 0 && (report.is_judged() || reader.is_revealed) {
                    <Search state={state.clone()} />
                }
                <DrawerButtons state={state.clone()} />
            </div>
        </header>
    }
}
