//! The story in outline: each turn with its request, its ending and its findings.

use perito_core::story::Turn;
use perito_core::text::{clip, plural};
use yew::prelude::*;

use super::context::Shared;
use super::controls::Button;
use super::text::{block, text};
use crate::protocol::Details;
use crate::state::Action;

/// How much of the agent's closing words is shown. The turn's last step has all of them.
const OUTCOME_CHARACTERS: usize = 300;

#[derive(PartialEq, Properties)]
pub struct OutlineProps {
    pub details: Shared<Details>,
}

#[component]
pub fn Outline(OutlineProps { details }: &OutlineProps) -> Html {
    let left_out = details.turn_count.saturating_sub(details.turns.len());
    html! {
        <>
            <ol class="card outline">for each in &details.turns { {turn(each)} }</ol>
            if left_out > 0 {
                <Button class="link" action={Action::ShowMoreTurns(details.turns.len())}>
                    {format!("Show more ({} left)", plural(left_out, "turn"))}
                </Button>
            }
        </>
    }
}

fn turn(turn: &Turn) -> Html {
    html! {
        <li class="turn">
            <div class="heading">
                if let Some(place) = &turn.place {
                    <Button class="link" action={Action::JumpTo(place.clone())}>
                        <strong>{&turn.section.title}</strong>
                    </Button>
                }
                <span class="quiet">{&turn.activity}</span>
                for (severity, rule) in &turn.findings {
                    <span class="tag finding">{format!("{severity} {rule}")}</span>
                }
                if let Some(case) = &turn.section.case {
                    <span class="context">{text(case)}</span>
                }
            </div>
            if !turn.request.is_empty() {
                <p class="prose request">{block(&turn.request)}</p>
            }
            if !turn.outcome.is_empty() {
                <p class="quiet">{"Ended: "}{block(&clip(&turn.outcome, OUTCOME_CHARACTERS))}</p>
            }
        </li>
    }
}
