//! The picture of the work. Each sign has a shape of its own, so nothing depends on colour.

use perito_core::VariantArray;
use perito_core::story::{Lane, Sign, TimelineMark};
use perito_core::text::visible;
use yew::prelude::*;

use super::context::{Shared, use_controls};
use super::controls::move_with_arrows;
use crate::protocol::Details;
use crate::state::{Action, Move, Target};

const LEGEND: [(Sign, &str); 6] = [
    (Sign::Plain, "edit"),
    (Sign::Minor, "edit of documentation"),
    (Sign::Good, "passed, or true"),
    (Sign::PartlyGood, "only some tests, passed"),
    (Sign::Bad, "failed, false or serious"),
    (Sign::Doubtful, "unclear, or worth a question"),
];

#[derive(PartialEq, Properties)]
pub struct TimelineProps {
    pub details: Shared<Details>,
}

#[component]
pub fn Timeline(TimelineProps { details }: &TimelineProps) -> Html {
    let act = use_controls().act;
    let timeline = &details.timeline;
    let marks: &[TimelineMark] = &timeline.marks;
    // An empty lane for the tests says that none ran.
    let is_drawn =
        |lane: &Lane| *lane == Lane::Tests || marks.iter().any(|mark| mark.lane == *lane);
    let lanes: Vec<Lane> = Lane::VARIANTS.iter().copied().filter(is_drawn).collect();
    let button = |mark: &TimelineMark| {
        let target: Target = match mark.finding {
            Some(index) => Target::Finding(index, mark.place.clone()),
            None => Target::Cited(mark.place.clone()),
        };
        let others: String = if mark.count > 1 {
            format!(", and {} more here", mark.count - 1)
        } else {
            String::new()
        };
        let label: String = format!("{}{others}", visible(&mark.label));
        html! {
            <button type="button" aria-label={label.clone()} title={label}
                tabindex={if Some(mark) == marks.last() { "0" } else { "-1" }}
                onclick={act.reform(move |_| Action::Move(Move::ToStep(target.clone())))}>
                {shape(mark.sign)}
            </button>
        }
    };
    let column = |column: usize| {
        let is_untested: bool = timeline.untested_from.is_some_and(|first| column >= first);
        html! {
            <div class={classes!("column", is_untested.then_some("untested"))}>
                for lane in &lanes {
                    {marks.iter().find(|it| it.column == column && it.lane == *lane).map_or(html! { <span /> }, button)}
                }
            </div>
        }
    };
    html! {
        <section class="panel timeline" aria-labelledby="timeline">
            <h2 id="timeline">{"The work, from start to end"}</h2>
            <div class="picture">
                <div class="lanes" aria-hidden="true">for lane in &lanes { <span>{lane.to_string()}</span> }</div>
                <div class="scroller">
                    <div class="columns" role="toolbar" aria-labelledby="timeline" data-arrows="" onkeydown={move_with_arrows}>
                        {for (0..timeline.columns).map(column)}
                    </div>
                </div>
            </div>
            <ul class="legend">
                if timeline.untested_from.is_some() {
                    <li><span class="swatch untested" /><strong>{"changed, and not shown to pass the whole suite since"}</strong></li>
                }
                for (sign, words) in LEGEND.iter().filter(|(sign, _)| marks.iter().any(|mark| mark.sign == *sign)) {
                    <li>{shape(*sign)}{*words}</li>
                }
            </ul>
        </section>
    }
}

fn shape(sign: Sign) -> Html {
    const CIRCLE: &str = "M10 1.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z";
    const TICK: &str = "M6 10.3l2.8 2.8L14 7.4";
    let (class, outline, inside): (&str, &str, &str) = match sign {
        Sign::Plain => ("plain", "M5 5h10v10H5z", ""),
        Sign::Minor => ("plain hollow", "M5.5 5.5h9v9h-9z", ""),
        Sign::Good => ("passed", CIRCLE, TICK),
        Sign::PartlyGood => ("passed hollow", CIRCLE, TICK),
        Sign::Bad => (
            "bad",
            "M6.5 1.5h7l5 5v7l-5 5h-7l-5-5v-7z",
            "M7 7l6 6M13 7l-6 6",
        ),
        Sign::Doubtful => ("caution", "M10 1.5l9 16H1z", "M10 7.5v4.5M10 14.8v.2"),
    };
    html! {
        <svg class={classes!("sign", class)} viewBox="0 0 20 20" aria-hidden="true"><path d={outline} /><path d={inside} /></svg>
    }
}
