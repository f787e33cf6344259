//! A picture of the chain, in which each standing has a shape of its own.

use perito_core::VariantArray;
use perito_core::report::Citation;
use perito_core::story::{Assurance, ChainSegment};
use yew::prelude::*;

use super::{Shared, use_controls};
use crate::browser;
use crate::protocol::Details;
use crate::state::Action;

const FINDING: &str = "M8 0.5l5 7H3z";

fn shape(assurance: Assurance) -> &'static str {
    match assurance {
        Assurance::Recomputed | Assurance::Stated => "M3 11h10v10H3z",
        Assurance::Disclosed => "M8 9.5l6.5 6.5L8 22.5 1.5 16z",
        Assurance::Unverified => "M3 15h10v2H3z",
        Assurance::Stub => "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
        Assurance::Redacted => "M3 11h10v10H3zM3 21l10-10M3 16l5-5M8 21l5-5",
        Assurance::Broken => "M2.5 10.5l11 11M13.5 10.5l-11 11",
    }
}

fn mark(assurance: Option<Assurance>, has_finding: bool) -> Html {
    html! {
        <svg class="mark" viewBox="0 0 16 24" aria-hidden="true">
            if let Some(assurance) = assurance { <path class={assurance.name()} d={shape(assurance)} /> }
            if has_finding { <path class="finding" d={FINDING} /> }
        </svg>
    }
}

fn describe(segment: &ChainSegment) -> String {
    let ChainSegment { first, last, .. } = segment;
    let events = if first == last {
        format!("Event {first}:")
    } else {
        format!("Events {first} to {last}, at worst")
    };
    format!(
        "{events} {}{}",
        segment.assurance,
        if segment.has_finding {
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
    let (chain_segments, act, current) = (
        &details.chain_segments,
        use_controls().act,
        use_state(|| 0_usize),
    );
    let last = chain_segments.len().saturating_sub(1);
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
    let button = |(index, segment): (usize, &ChainSegment)| {
        let (seq, move_to, label) = (segment.notable, current.setter(), describe(segment));
        let onclick = act.reform(move |_| {
            move_to.set(index);
            Action::JumpTo(Citation::Seq(seq))
        });
        let tabindex = if index == position { "0" } else { "-1" };
        html! {
            <button type="button" id={format!("stretch-{index}")} aria-label={label.clone()} title={label} {tabindex} {onclick}>
                {mark(Some(segment.assurance), segment.has_finding)}
            </button>
        }
    };
    let present = Assurance::VARIANTS.iter().filter(|assurance| {
        chain_segments
            .iter()
            .any(|segment| segment.assurance == **assurance)
    });
    let per_mark = chain_segments
        .first()
        .map_or(1, |segment| segment.last - segment.first + 1);
    html! {
        <div class="chain">
            <div class="strip" role="toolbar" aria-label="The chain of events" {onkeydown}>{for chain_segments.iter().enumerate().map(button)}</div>
            <ul class="legend">
                for assurance in present { <li>{mark(Some(*assurance), false)}{assurance.explanation()}</li> }
                if chain_segments.iter().any(|segment| segment.has_finding) { <li>{mark(None, true)}{"finding"}</li> }
                if per_mark > 1 { <li>{format!("Each mark is {per_mark} events, and shows the least reliable.")}</li> }
            </ul>
        </div>
    }
}
