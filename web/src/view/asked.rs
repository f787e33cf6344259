//! What was asked: the first request, and the later ones that matter most.

use std::cmp::Reverse;

use perito_core::story::Turn;
use yew::prelude::*;

use super::controls::Button;
use super::evidence::EvidenceProps;
use super::text::text;
use crate::state::{Action, Move, Target};

/// How many requests are shown between the first and the last. They are those that took the most steps.
const BUSIEST_SHOWN: usize = 3;
/// A request of so few words, such as "OK", "/review" or "fix" with an address, does not say what it is about.
const FEW_WORDS: usize = 4;
/// Chinese and Japanese have no spaces between their words.
const FEW_BYTES: usize = 40;

#[component]
pub fn Asked(EvidenceProps { report, details }: &EvidenceProps) -> Html {
    let shows_all = use_state(|| false);
    let turns = details.iter().flat_map(|details| &details.turns);
    let requests: Vec<&Turn> = turns
        .filter(|turn| turn.is_asked_by_a_person && !turn.request.is_empty())
        .collect();
    let later: Vec<&Turn> = if *shows_all {
        requests.iter().copied().skip(1).collect()
    } else {
        later_requests(&requests)
    };
    let show_all: Callback<MouseEvent> = Callback::from(move |_| shows_all.set(true));
    let has_more: bool = requests.len() > later.len() + 1;
    html! {
        if report.request_facts().next().is_some() || report.waiver.is_some() {
            <section class="asked" aria-label="What was asked">
                for fact in report.request_facts() {
                    <p>
                        if let Some(first) = requests.first() {
                            <Button class="link quiet" action={Action::Move(Move::ToStep(Target::Row(first.rows.start)))}>{&fact.label}</Button>
                        } else {
                            <span class="quiet">{&fact.label}</span>
                        }
                        <span class="request">{text(&fact.value)}</span>
                    </p>
                }
                if let Some(answer) = requests.first().and_then(|turn| answer_to_few_words(turn)) {
                    <p><span /><span class="later">{answer}</span></p>
                }
                if let Some(waiver) = &report.waiver {
                    <p><span class="quiet">{"Waiver"}</span><span class="request">{text(&waiver.reason)}</span></p>
                }
                for turn in later {
                    <p>
                        <Button class="link quiet" action={Action::Move(Move::ToStep(Target::Row(turn.rows.start)))}>
                            {&turn.section.title}
                        </Button>
                        <span class="later">{text(&turn.request)}{" "}{answer_to_few_words(turn)}</span>
                    </p>
                }
                if has_more {
                    <p>
                        <span />
                        <span><button type="button" class="link quiet" onclick={show_all}>{"Show more requests"}</button></span>
                    </p>
                }
            </section>
        }
    }
}

/// The steps of a turn such as "OK" count for the last request that said more.
fn later_requests<'a>(requests: &[&'a Turn]) -> Vec<&'a Turn> {
    let [_, between @ .., last] = requests else {
        return Vec::new();
    };
    let mut with_steps: Vec<(&Turn, usize)> = Vec::new();
    for turn in between {
        if !is_terse(turn) && turn.request != last.request {
            with_steps.push((turn, 0));
        }
        if let Some((_, steps)) = with_steps.last_mut() {
            *steps += turn.rows.len();
        }
    }
    // The last request may only agree to the one before it, which is then shown too.
    if let Some((_, steps)) = with_steps.last_mut().filter(|_| is_terse(last)) {
        *steps = usize::MAX;
    }
    with_steps.sort_by_key(|(_, steps)| Reverse(*steps));
    with_steps.truncate(BUSIEST_SHOWN);
    with_steps.sort_by_key(|(turn, _)| turn.rows.start);
    let busiest = with_steps.into_iter().map(|(turn, _)| turn);
    busiest.chain([*last]).collect()
}

fn is_terse(turn: &Turn) -> bool {
    let words = || turn.request.split(' ').filter(|word| !word.contains("://"));
    words().count() <= FEW_WORDS && words().map(str::len).sum::<usize>() < FEW_BYTES
}

fn answer_to_few_words(turn: &Turn) -> Option<Html> {
    (is_terse(turn) && !turn.outcome.is_empty()).then(|| {
        html! { <span class="quiet">{"→ The agent: "}{text(&turn.outcome)}</span> }
    })
}
