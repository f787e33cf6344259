//! One event, claim or change in a story.

use perito_core::report::{Citation, Tone};
use perito_core::story::{Assurance, Item};
use perito_core::text::clip;
use yew::prelude::*;

use super::icon::icon;
use super::text::{block, text};

/// How much of an output is shown until the user asks for the rest.
const LINES_AT_FIRST: usize = 10;
const CHARACTERS_AT_FIRST: usize = 1200;
/// The most lines of a diff that are coloured. Each needs an element, and too many slow the page.
const MOST_COLOURED_LINES: usize = 300;

#[derive(PartialEq, Properties)]
pub struct ItemProps {
    pub item: Item,
}

#[component]
pub fn ItemView(ItemProps { item }: &ItemProps) -> Html {
    let shows_raw = use_state(|| false);
    html! {
        <div class={classes!("item", item.assurance.name())}>
            <div class="heading">
                if item.tone != Tone::Neutral {
                    {icon(item.tone)}
                }
                <strong>{text(&item.label)}</strong>
                if !matches!(item.assurance, Assurance::Recomputed | Assurance::Transcript) {
                    <span class="tag assurance">{item.assurance.explanation()}</span>
                }
                for rule in &item.findings {
                    <span class="tag finding">{format!("finding: {rule}")}</span>
                }
                {context(item, &shows_raw)}
            </div>
            if !item.code.is_empty() {
                <pre class="code">{block(&item.code)}</pre>
            }
            if !item.prose.is_empty() {
                <p class="prose">{block(&item.prose)}</p>
            }
            if !item.output.is_empty() {
                <Output output={item.output.clone()} is_diff={item.is_diff} />
            }
            if !item.notes.is_empty() {
                <p class="quiet">{text(&item.notes.join(" · "))}</p>
            }
            if *shows_raw {
                {raw_line(item)}
            }
        </div>
    }
}

/// The item's actor, time and number. The number is a button if there is a raw line to show.
fn context(item: &Item, shows_raw: &UseStateHandle<bool>) -> Html {
    let actor_and_time = item.actor.iter().chain(&item.time);
    let actor_and_time: Vec<&str> = actor_and_time.map(String::as_str).collect();
    let number = match &item.place {
        Some(place @ (Citation::Seq(_) | Citation::Line(_))) => Some(place.to_string()),
        _ => None,
    };
    html! {
        <span class="context">
            {text(&actor_and_time.join(" · "))}
            if item.raw.is_some() {
                <button
                    type="button"
                    class="cite"
                    title="Show the raw line and its hashes"
                    aria-expanded={shows_raw.to_string()}
                    onclick={toggle(shows_raw)}
                >
                    {number}{" raw"}
                </button>
            } else if let Some(number) = number {
                {" "}{number}
            }
        </span>
    }
}

fn raw_line(item: &Item) -> Html {
    html! {
        if let Some(raw) = &item.raw {
            <dl class="raw">
                <dt>{"Hash"}</dt>
                <dd>
                    <code>{text(&raw.hash)}</code>
                    {format!(" ({})", item.assurance.explanation())}
                </dd>
                <dt>{"Links to"}</dt><dd><code>{text(&raw.prev_hash)}</code></dd>
                <dt>{"Line"}</dt><dd><code>{text(&raw.line)}</code></dd>
            </dl>
        }
    }
}

fn toggle(flag: &UseStateHandle<bool>) -> Callback<MouseEvent> {
    let flag = flag.clone();
    Callback::from(move |_| flag.set(!*flag))
}

#[derive(PartialEq, Properties)]
struct OutputProps {
    output: AttrValue,
    is_diff: bool,
}

#[component]
fn Output(OutputProps { output, is_diff }: &OutputProps) -> Html {
    let is_expanded = use_state(|| false);
    let first_lines: String = output.split_inclusive('\n').take(LINES_AT_FIRST).collect();
    let start = clip(&first_lines, CHARACTERS_AT_FIRST);
    let shown: &str = if *is_expanded { output } else { &start };
    html! {
        <>
            <pre>{if *is_diff { diff(shown) } else { block(shown) }}</pre>
            if start != output.as_str() {
                <button
                    type="button"
                    class="link"
                    aria-expanded={is_expanded.to_string()}
                    onclick={toggle(&is_expanded)}
                >
                    {if *is_expanded { "Show less" } else { "Show all of it" }}
                </button>
            }
        </>
    }
}

fn diff(diff: &str) -> Html {
    let lines = diff.split_inclusive('\n');
    let uncoloured: String = lines.clone().skip(MOST_COLOURED_LINES).collect();
    html! {
        <>
            for line in lines.take(MOST_COLOURED_LINES) { {diff_line(line)} }
            {block(&uncoloured)}
        </>
    }
}

fn diff_line(line: &str) -> Html {
    let class = match line.chars().next() {
        Some('+') => Some("added"),
        Some('-') => Some("removed"),
        _ => None,
    };
    html! { <span {class}>{block(line)}</span> }
}
