//! A picture of the chain of events. The shape of each mark shows how far its events were checked.

use perito_core::VariantArray;
use perito_core::report::Citation;
use perito_core::story::{Assurance, ChainSegment};
use yew::prelude::*;

use super::context::{Shared, use_controls};
use super::controls::move_with_arrows;
use crate::protocol::Details;
use crate::state::{Action, Move, Target};

const FINDING_SHAPE: &str = "M8 0.5l5 7H3z";

#[derive(PartialEq, Properties)]
pub struct ChainProps {
    pub details: Shared<Details>,
}

/// The whole strip of marks is one stop for the Tab key. The arrow keys move along it.
#[component]
pub fn Chain(ChainProps { details }: &ChainProps) -> Html {
    let segments = &details.chain_segments;
    let act = use_controls().act;
    let button = |(index, segment): (usize, &ChainSegment)| {
        let seq: u64 = segment.notable;
        let onclick =
            act.reform(move |_| Action::Move(Move::ToStep(Target::Cited(Citation::Seq(seq)))));
        html! {
            <button type="button" aria-label={describe(segment)} title={describe(segment)}
                tabindex={if index == 0 { "0" } else { "-1" }} {onclick}>
                {mark(Some(segment.assurance), segment.has_finding)}
            </button>
        }
    };
    html! {
        <div class="chain">
            <div class="strip" role="toolbar" aria-label="The chain of events" data-arrows="" onkeydown={move_with_arrows}>
                {for segments.iter().enumerate().map(button)}
            </div>
            {legend(segments)}
        </div>
    }
}

fn legend(segments: &[ChainSegment]) -> Html {
    let is_present = |assurance: &Assurance| segments.iter().any(|it| it.assurance == *assurance);
    let events_per_mark = segments
        .first()
        .map_or(1, |segment| segment.last - segment.first + 1);
    html! {
        <ul class="legend">
            for assurance in Assurance::VARIANTS.iter().copied().filter(is_present) {
                <li>{mark(Some(assurance), false)}{assurance.explanation()}</li>
            }
            if segments.iter().any(|segment| segment.has_finding) {
                <li>{mark(None, true)}{"finding"}</li>
            }
            if events_per_mark > 1 {
                <li>
                    {format!("Each mark is {events_per_mark} events, ")}
                    {"and shows the least reliable."}
                </li>
            }
        </ul>
    }
}

fn mark(assurance: Option<Assurance>, has_finding: bool) -> Html {
    html! {
        <svg class="mark" viewBox="0 0 16 24" aria-hidden="true">
            if let Some(assurance) = assurance {
                <path class={assurance.name()} d={shape(assurance)} />
            }
            if has_finding {
                <path class="cited" d={FINDING_SHAPE} />
            }
        </svg>
    }
}

fn shape(assurance: Assurance) -> &'static str {
    match assurance {
        Assurance::Recomputed | Assurance::Stated | Assurance::Transcript => "M3 11h10v10H3z",
        Assurance::Disclosed => "M8 9.5l6.5 6.5L8 22.5 1.5 16z",
        Assurance::Unverified => "M3 15h10v2H3z",
        Assurance::Stub => "M8 11.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
        Assurance::Redacted => "M3 11h10v10H3zM3 21l10-10M3 16l5-5M8 21l5-5",
        Assurance::Broken => "M2.5 10.5l11 11M13.5 10.5l-11 11",
    }
}

fn describe(segment: &ChainSegment) -> String {
    let ChainSegment { first, last, .. } = segment;
    let mut description = if first == last {
        format!("Event {first}: {}", segment.assurance)
    } else {
        format!("Events {first} to {last}, at worst {}", segment.assurance)
    };
    if segment.has_finding {
        description.push_str(", with a finding");
    }
    description
}
