//! The column beside the steps: the turns in brief, or else what a search found.

use perito_core::VariantArray;
use perito_core::story::{Actor, Category, Filter, Turn};
use perito_core::text::plural;
use yew::prelude::*;

use super::context::{Shared, StateProps, use_controls};
use super::controls::{Button, Choice, move_with_arrows};
use super::icon::icon;
use super::text::{marked, text};
use crate::browser;
use crate::protocol::{Details, Hits};
use crate::state::{Action, Move, Target};

const CURRENT_ID: &str = "current-entry";

#[component]
pub fn Outline(StateProps { state }: &StateProps) -> Html {
    // On a phone the column is a sheet at the bottom, which closes once it has been used.
    let is_open = use_state_eq(|| false);
    let close = is_open.setter();
    use_effect_with(state.place.target.clone(), move |_| close.set(false));
    let change = use_controls()
        .act
        .reform(|filter: Filter| Action::Move(Move::SetFilter(filter)));
    let Some((reader, details)) = state
        .reader
        .as_ref()
        .and_then(|it| Some((it, it.details.clone()?)))
    else {
        return Html::default();
    };
    let (by_kind, by_actor) = (state.place.filter.clone(), state.place.filter.clone());
    let current: usize = details
        .turns
        .partition_point(|turn| turn.rows.end <= reader.top_row);
    let toggle = is_open.clone();
    html! {
        <nav class={classes!("outline", is_open.then_some("open"))} aria-label="Outline">
            <button type="button" class="narrow-only" aria-expanded={is_open.to_string()} onclick={move |_| toggle.set(!*toggle)}>
                {reader.hits.as_ref().map_or("Outline".to_owned(), |hits| plural(hits.rows.len(), "hit"))}
            </button>
            <div class="filters">
                <Choice<Category> label="Kind" none="any" cases={Category::VARIANTS.to_vec()} chosen={state.place.filter.category}
                    on_choice={change.reform(move |category| Filter { category, ..by_kind.clone() })} />
                <Choice<Actor> label="Actor" none="any" cases={Actor::VARIANTS.to_vec()} chosen={state.place.filter.actor}
                    on_choice={change.reform(move |actor| Filter { actor, ..by_actor.clone() })} />
            </div>
            if let Some(hits) = &reader.hits {
                <HitList hits={Shared(hits.clone())} current={state.target_row()} />
            } else {
                <TurnList details={Shared(details)} {current} />
            }
        </nav>
    }
}

#[derive(PartialEq, Properties)]
struct TurnListProps {
    details: Shared<Details>,
    /// The position of the turn that is in the window.
    current: usize,
}

#[component]
fn TurnList(TurnListProps { details, current }: &TurnListProps) -> Html {
    use_effect_with(*current, |_| browser::show_in_list(CURRENT_ID));
    let left_out: usize = details.turn_count.saturating_sub(details.turns.len());
    let stop: usize = (*current).min(details.turns.len().saturating_sub(1));
    html! {
        <ol class="entries" data-arrows="" onkeydown={move_with_arrows}>
            for (position, turn) in details.turns.iter().enumerate() {
                <Entry row={turn.rows.start} is_current={position == *current} is_tab_stop={position == stop} class="turn">
                    {turn_in_brief(turn, details.has_several_cases)}
                </Entry>
            }
            if left_out > 0 {
                <li>
                    <Button class="link" action={Action::Move(Move::ShowMoreTurns(details.turns.len()))}>
                        {format!("Show more ({} left)", plural(left_out, "turn"))}
                    </Button>
                </li>
            }
        </ol>
    }
}

fn turn_in_brief(turn: &Turn, shows_case: bool) -> Html {
    html! {
        <>
            <span class="heading">
                <strong>{&turn.section.title}</strong>
                <span class="quiet">{plural(turn.rows.len(), "step")}</span>
                if let Some((severity, _)) = turn.findings.first() {
                    <span class="count">{icon(severity.tone())}{format!("in {}", plural(turn.findings.len(), "finding"))}</span>
                }
            </span>
            if let (true, Some(case)) = (shows_case, &turn.section.case) {
                <span class="quiet clamped">{text(case)}</span>
            }
            if !turn.request.is_empty() { <span class="clamped">{text(&turn.request)}</span> }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct HitListProps {
    hits: Shared<Hits>,
    /// The index of the row that is sought.
    current: Option<usize>,
}

#[component]
fn HitList(HitListProps { hits, current }: &HitListProps) -> Html {
    use_effect_with(*current, |_| browser::show_in_list(CURRENT_ID));
    let listed = || hits.rows.iter().copied().zip(&hits.listed);
    let stop: Option<usize> = listed()
        .map(|(row, _)| row)
        .find(|row| Some(*row) == *current)
        .or(hits.rows.first().copied());
    let unlisted: usize = hits.rows.len().saturating_sub(hits.listed.len());
    html! {
        <ol class="entries" data-arrows="" onkeydown={move_with_arrows}>
            for (row, hit) in listed() {
                <Entry {row} is_current={Some(row) == *current} is_tab_stop={Some(row) == stop} class="hit">
                    <span class="quiet">{text(&hit.title)}</span>
                    <span class="clamped">{marked(&hit.quotation, hits.filter.search.trim())}</span>
                </Entry>
            }
            if hits.rows.is_empty() { <li class="quiet">{"Nothing matches."}</li> }
            if unlisted > 0 {
                <li class="quiet">{format!("And {unlisted} more. The arrows beside the search lead to each.")}</li>
            }
        </ol>
    }
}

#[derive(PartialEq, Properties)]
struct EntryProps {
    row: usize,
    is_current: bool,
    /// The whole list is one stop for the Tab key. The arrow keys move along it.
    is_tab_stop: bool,
    class: &'static str,
    children: Html,
}

#[component]
fn Entry(props: &EntryProps) -> Html {
    let row: usize = props.row;
    let onclick = use_controls()
        .act
        .reform(move |_| Action::Move(Move::ToStep(Target::Row(row))));
    html! {
        <li>
            <button type="button" class={props.class} id={props.is_current.then_some(CURRENT_ID)} {onclick}
                aria-current={props.is_current.then_some("true")} tabindex={if props.is_tab_stop { "0" } else { "-1" }}>
                {props.children.clone()}
            </button>
        </li>
    }
}
