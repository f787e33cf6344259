//! One event, claim or change.

use perito_core::report::{Citation, Tone};
use perito_core::story::{Assurance, Item};
use perito_core::text::clip;
use yew::prelude::*;

use super::parts::{block, icon, text};

/// How much of an output is shown until the user asks for the rest.
const LINES_AT_FIRST: usize = 10;
const CHARACTERS_AT_FIRST: usize = 1200;
/// Each coloured line of a diff is an element.
const MOST_COLOURED_LINES: usize = 300;

#[derive(PartialEq, Properties)]
pub struct ItemProps {
    pub item: Item,
}

#[component]
pub fn ItemView(ItemProps { item }: &ItemProps) -> Html {
    let shows_raw = use_state(|| false);
    let toggle = shows_raw.clone();
    let place = item
        .place
        .as_ref()
        .filter(|place| matches!(place, Citation::Seq(_) | Citation::Line(_)));
    let context: Vec<_> = item
        .actor
        .iter()
        .chain(&item.time)
        .map(String::as_str)
        .collect();
    html! {
        <div class={classes!("item", item.assurance.name())}>
            <div class="heading">
                if item.tone != Tone::Neutral { {icon(item.tone)} }
                <strong>{text(&item.label)}</strong>
                if item.assurance != Assurance::Recomputed { <span class="tag standing">{item.assurance.explanation()}</span> }
                for rule in &item.findings { <span class="tag finding">{format!("finding: {rule}")}</span> }
                <span class="context">
                    {text(&context.join(" · "))}
                    if item.raw.is_some() {
                        <button type="button" class="cite" title="Show the raw line and its hashes" aria-expanded={shows_raw.to_string()} onclick={move |_| toggle.set(!*toggle)}>
                            {place.map(ToString::to_string)}{" raw"}
                        </button>
                    } else if let Some(place) = place {
                        {" "}{place.to_string()}
                    }
                </span>
            </div>
            if !item.code.is_empty() { <pre class="code">{block(&item.code)}</pre> }
            if !item.prose.is_empty() { <p class="prose">{block(&item.prose)}</p> }
            if !item.output.is_empty() { <Output output={item.output.clone()} is_diff={item.is_diff} /> }
            if !item.notes.is_empty() { <p class="quiet">{text(&item.notes.join(" · "))}</p> }
            if let Some(raw) = item.raw.as_ref().filter(|_| *shows_raw) {
                <dl class="raw">
                    <dt>{"Hash"}</dt><dd><code>{text(&raw.hash)}</code>{format!(" ({})", item.assurance.explanation())}</dd>
                    <dt>{"Links to"}</dt><dd><code>{text(&raw.prev_hash)}</code></dd>
                    <dt>{"Line"}</dt><dd><code>{text(&raw.line)}</code></dd>
                </dl>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct OutputProps {
    output: AttrValue,
    is_diff: bool,
}

#[component]
fn Output(OutputProps { output, is_diff }: &OutputProps) -> Html {
    let is_whole = use_state(|| false);
    let start: String = output.split_inclusive('\n').take(LINES_AT_FIRST).collect();
    let start = clip(&start, CHARACTERS_AT_FIRST);
    let (shown, toggle) = (if *is_whole { &**output } else { &start }, is_whole.clone());
    let mut lines = shown.split_inclusive('\n');
    let coloured = |line: &str| {
        let class = classes!(
            line.starts_with('+').then_some("added"),
            line.starts_with('-').then_some("removed")
        );
        html! { <span {class}>{block(line)}</span> }
    };
    let first: Html = lines
        .by_ref()
        .take(if *is_diff { MOST_COLOURED_LINES } else { 0 })
        .map(coloured)
        .collect();
    html! {
        <>
            <pre>{first}{block(&lines.collect::<String>())}</pre>
            if start != output.as_str() {
                <button type="button" class="link" aria-expanded={is_whole.to_string()} onclick={move |_| toggle.set(!*toggle)}>
                    {if *is_whole { "Show less" } else { "Show all of it" }}
                </button>
            }
        </>
    }
}
