//! A picture of the chain, in which each standing has a shape of its own.

use perito_core::report::Citation;
use perito_core::story::{Standing, Stretch};
use yew::prelude::*;

use super::{Shared, use_controls};
use crate::browser;
use crate::protocol::Details;
use crate::state::Action;

const FINDING: &str = "M8 0.5l5 7H3z";

fn shape(standing: Standing) -> &'static str {
    match standing {
        Standing::Recomputed | Standing::Stated => "M3 11h10v10H3z",
        Standing::Disclosed => "M8 9.5l6.5 6.5L8 22.5 1.5 16z",
        Standing::Unverified => "M3 15h10v2H3z",
        Standing::Stub => "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
        Standing::Redacted => "M3 11h10v10H3zM3 21l10-10M3 16l5-5M8 21l5-5",
        Standing::Broken => "M2.5 10.5l11 11M13.5 10.5l-11 11",
    }
}

fn mark(standing: Option<Standing>, has_finding: bool) -> Html {
    html! {
        <svg class="mark" viewBox="0 0 16 24" aria-hidden="true">
            if let Some(standing) = standing { <path class={standing.name()} d={shape(standing)} /> }
            if has_finding { <path class="finding" d={FINDING} /> }
        </svg>
    }
}

fn describe(stretch: &Stretch) -> String {
    let Stretch { first, last, .. } = stretch;
    let events = if first == last {
        format!("Event {first}:")
    } else {
        format!("Events {first} to {last}, at worst")
    };
    format!(
        "{events} {}{}",
        stretch.standing,
        if stretch.has_finding {
            ", with a finding"
        } else {
            ""
        }
    )
}

#[derive(PartialEq, Properties)]
pub struct StripProps {
    pub details: Shared<Details>,
}

/// It is one stop for the Tab key; the arrow keys move along it.
#[component]
pub fn Strip(StripProps { details }: &StripProps) -> Html {
    let (stretches, act, current) = (
        &details.stretches,
        use_controls().act,
        use_state(|| 0_usize),
    );
    let last = stretches.len().saturating_sub(1);
    let (position, move_to) = ((*current).min(last), current.setter());
    let onkeydown = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowLeft" => position.saturating_sub(1),
            "ArrowRight" => (position + 1).min(last),
            "Home" => 0,
            "End" => last,
            _ => return,
        };
        event.prevent_default();
        move_to.set(next);
        browser::focus(&format!("stretch-{next}"));
    };
    let button = |(index, stretch): (usize, &Stretch)| {
        let (seq, move_to, label) = (stretch.notable, current.setter(), describe(stretch));
        let onclick = act.reform(move |_| {
            move_to.set(index);
            Action::JumpTo(Citation::Seq(seq))
        });
        let tabindex = if index == position { "0" } else { "-1" };
        html! {
            <button type="button" id={format!("stretch-{index}")} aria-label={label.clone()} title={label} {tabindex} {onclick}>
                {mark(Some(stretch.standing), stretch.has_finding)}
            </button>
        }
    };
    let present = Standing::ALL.iter().filter(|standing| {
        stretches
            .iter()
            .any(|stretch| stretch.standing == **standing)
    });
    let per_mark = stretches
        .first()
        .map_or(1, |stretch| stretch.last - stretch.first + 1);
    html! {
        <div class="chain">
            <div class="strip" role="toolbar" aria-label="The chain of events" {onkeydown}>{for stretches.iter().enumerate().map(button)}</div>
            <ul class="legend">
                for standing in present { <li>{mark(Some(*standing), false)}{standing.explanation()}</li> }
                if stretches.iter().any(|stretch| stretch.has_finding) { <li>{mark(None, true)}{"finding"}</li> }
                if per_mark > 1 { <li>{format!("Each mark is {per_mark} events, and shows the least reliable.")}</li> }
            </ul>
        </div>
    }
}
