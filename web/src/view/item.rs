//! One event, claim or change in a story.

use perito_core::report::{Citation, Tone};
use perito_core::story::{Assurance, Item};
use perito_core::text::{clip, visible};
use yew::prelude::*;

use super::icon::icon;
use super::text::{marked, text};

/// How much of an output is shown until the user asks for the rest.
const LINES_AT_FIRST: usize = 10;
const CHARACTERS_AT_FIRST: usize = 1200;
/// The most lines of a diff that are coloured. Each needs an element, and too many slow the page.
const MOST_COLOURED_LINES: usize = 300;

#[derive(PartialEq, Properties)]
pub struct ItemProps {
    pub item: Item,
    /// The text that is being searched for.
    pub search: AttrValue,
    /// Whether a link led here. Its output is then whole, since the link may be to any line of it.
    pub is_sought: bool,
}

#[component]
pub fn ItemView(
    ItemProps {
        item,
        search,
        is_sought,
    }: &ItemProps,
) -> Html {
    let shows_raw = use_state(|| false);
    html! {
        <div class={classes!("item", item.assurance.name())}>
            <div class="heading">
                if item.tone != Tone::Neutral {
                    {icon(item.tone)}
                }
                <strong>{marked(&visible(&item.label), search)}</strong>
                if !matches!(item.assurance, Assurance::Recomputed | Assurance::Transcript) {
                    <span class="tag assurance">{item.assurance.explanation()}</span>
                }
                for rule in &item.findings {
                    <span class="tag finding">{marked(&format!("finding: {rule}"), search)}</span>
                }
                {context(item, search, &shows_raw)}
            </div>
            if !item.code.is_empty() {
                <Folded class="code" content={item.code.clone()} {search} />
            }
            if !item.prose.is_empty() {
                <p class="prose">{marked(&item.prose, search)}</p>
            }
            if !item.output.is_empty() {
                <Folded content={item.output.clone()} {search} is_diff={item.is_diff} starts_open={*is_sought} />
            }
            if !item.notes.is_empty() {
                <p class="quiet">{marked(&visible(&item.notes.join(" · ")), search)}</p>
            }
            if *shows_raw {
                {raw_line(item)}
            }
        </div>
    }
}

/// The item's actor, time and number. The number is a button if there is a raw line to show.
fn context(item: &Item, search: &str, shows_raw: &UseStateHandle<bool>) -> Html {
    let actor_and_time = item.actor.iter().chain(&item.time);
    let actor_and_time: Vec<&str> = actor_and_time.map(String::as_str).collect();
    let number = match &item.place {
        Some(place @ (Citation::Seq(_) | Citation::Line(_))) => {
            Some(marked(&place.to_string(), search))
        }
        _ => None,
    };
    html! {
        <span class="context">
            {marked(&visible(&actor_and_time.join(" · ")), search)}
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
struct FoldedProps {
    content: AttrValue,
    search: AttrValue,
    #[prop_or_default]
    class: Classes,
    #[prop_or_default]
    is_diff: bool,
    #[prop_or_default]
    starts_open: bool,
}

/// A command or an output. Only its start is shown, unless a search or a link leads into it.
#[component]
fn Folded(props: &FoldedProps) -> Html {
    let FoldedProps {
        content, search, ..
    } = props;
    let has_hit = !search.is_empty() && content.to_lowercase().contains(&search.to_lowercase());
    let starts_open = props.starts_open || has_hit;
    let is_toggled = use_state_eq(|| false);
    let set_toggled = is_toggled.setter();
    use_effect_with(starts_open, move |_| set_toggled.set(false));
    let is_open = starts_open != *is_toggled;

    let first_lines: String = content.split_inclusive('\n').take(LINES_AT_FIRST).collect();
    let start = clip(&first_lines, CHARACTERS_AT_FIRST);
    let shown: &str = if is_open { content } else { &start };
    html! {
        <>
            <pre class={props.class.clone()}>
                {if props.is_diff { diff(shown, search) } else { marked(shown, search) }}
            </pre>
            if start != content.as_str() {
                <button
                    type="button"
                    class="link"
                    aria-expanded={is_open.to_string()}
                    onclick={toggle(&is_toggled)}
                >
                    {if is_open { "Show less" } else { "Show all of it" }}
                </button>
            }
        </>
    }
}

fn diff(diff: &str, search: &str) -> Html {
    let lines = diff.split_inclusive('\n');
    let uncoloured: String = lines.clone().skip(MOST_COLOURED_LINES).collect();
    html! {
        <>
            for line in lines.take(MOST_COLOURED_LINES) { {diff_line(line, search)} }
            {marked(&uncoloured, search)}
        </>
    }
}

fn diff_line(line: &str, search: &str) -> Html {
    let class = match line.chars().next() {
        Some('+') => Some("added"),
        Some('-') => Some("removed"),
        _ => None,
    };
    html! { <span {class}>{marked(line, search)}</span> }
}
