//! One event, claim or change in a story.

use perito_core::report::{Citation, Tone};
use perito_core::story::{Assurance, Category, Item, request_in};
use perito_core::text::visible;
use yew::prelude::*;

use super::context::Shared;
use super::folded::{Cited, Folded, Style};
use super::icon::icon;
use super::markdown::markdown;
use super::text::{marked, text};
use crate::protocol::Step;

/// Longer words of an agent's are folded as plain text.
const MOST_MARKDOWN_BYTES: usize = 20_000;

#[derive(PartialEq, Properties)]
pub struct ItemProps {
    pub step: Shared<Step>,
    /// The item's position in the step.
    pub position: usize,
    /// The text that is being searched for.
    pub search: AttrValue,
    pub is_sought: bool,
}

#[component]
pub fn ItemView(
    ItemProps {
        step,
        position,
        search,
        is_sought,
    }: &ItemProps,
) -> Html {
    let shows_raw = use_state(|| false);
    let (Some(item), Some(first)) = (step.row.items.get(*position), step.row.items.first()) else {
        return Html::default();
    };
    let is_plain_result: bool =
        *position > 0 && item.label.ends_with(" result") && item.tone == Tone::Neutral;
    let is_marked: bool = !matches!(
        item.assurance,
        Assurance::Recomputed | Assurance::Transcript | Assurance::Stated
    );
    let (style, lines_at_first): (Style, usize) = match step.row.category {
        _ if item.is_diff => (Style::Diff, 16),
        // What an editor answers, or what a file held, is seldom what the reader came for.
        _ if is_plain_result && (first.is_diff || step.row.is_read_or_search()) => {
            (Style::Output, 0)
        }
        Category::Check if *position > 0 => (Style::Ending, 8),
        Category::Action | Category::Check if *position == 0 && !item.code.is_empty() => {
            (Style::Remark, 3)
        }
        _ => (Style::Output, 5),
    };
    let cited = step
        .annotations
        .cited_lines
        .iter()
        .filter(|cited| cited.item == *position);
    let cited: Vec<Cited> = cited
        .map(|cited| Cited {
            line: cited.line,
            note: None,
        })
        .collect();
    // What a program wrapped round a person's request is folded under it.
    let request: Option<String> =
        (step.row.category == Category::Prompt).then(|| request_in(&item.prose));
    let request: Option<String> = request.filter(|request| request != item.prose.trim());
    let is_by_the_agent: bool = item.actor.as_deref() == Some("agent");
    // The line of a transcript is in the heading, and an exit code of 0 is no news.
    let notes: Vec<&str> = item
        .notes
        .iter()
        .map(String::as_str)
        .filter(|note| {
            *is_sought || !(note.starts_with("transcript line ") || *note == "exit code 0")
        })
        .collect();
    html! {
        <div class={classes!("item", item.assurance.name())}>
            if !is_plain_result || is_marked || item.raw.is_some() {
                <div class="heading">
                    if item.tone != Tone::Neutral { {icon(item.tone)} }
                    <strong>{marked(&visible(label(item, step.row.category)), search)}</strong>
                    if is_marked || (item.assurance == Assurance::Stated && step.row.items.iter().any(|it| it.assurance != item.assurance)) {
                        <span class="tag assurance">{item.assurance.explanation()}</span>
                    }
                    {context(item, step.row.category, search, &shows_raw)}
                </div>
            }
            if !item.code.is_empty() {
                <Folded style={Style::Code} content={item.code.clone()} lines_at_first=6 {search} {is_sought} />
            }
            if is_by_the_agent && (1..MOST_MARKDOWN_BYTES).contains(&item.prose.len()) {
                {markdown(&item.prose, search)}
            } else if let Some(request) = request {
                <Folded style={Style::Prose} content={request} lines_at_first=10 {search} {is_sought} />
                <Folded content={item.prose.clone()} lines_at_first=0 {search} is_sought={*is_sought && !search.is_empty()} />
            } else if !item.prose.is_empty() {
                <Folded style={Style::Prose} content={item.prose.clone()} lines_at_first=10 {search} {is_sought} />
            }
            if !item.output.is_empty() {
                <Folded {style} content={item.output.clone()} {lines_at_first} {search} {cited}
                    is_sought={*is_sought && (lines_at_first > 0 || !search.is_empty())} />
            }
            if !notes.is_empty() {
                <p class="quiet">{marked(&visible(&notes.join(" · ")), search)}</p>
            }
            if *shows_raw { {raw_line(item)} }
        </div>
    }
}

fn label(item: &Item, category: Category) -> &str {
    match item.label.as_str() {
        "Turn end" if category == Category::Claim && !item.prose.is_empty() => "Closing words",
        label => label,
    }
}

/// Who acted if it was not the agent, the time, and the number, which is a button if there is a raw line.
fn context(
    item: &Item,
    category: Category,
    search: &str,
    shows_raw: &UseStateHandle<bool>,
) -> Html {
    let actor: Option<&str> = item.actor.as_deref().filter(|actor| *actor != "agent");
    // A prompt has the date, so the steps after it need only the time of day.
    let time: Option<&str> = match item.time.as_deref() {
        Some(time) if category != Category::Prompt => time.split(' ').nth(1).or(Some(time)),
        time => time,
    };
    let facts: Vec<&str> = actor.into_iter().chain(time).collect();
    let number: Option<Html> = match &item.place {
        Some(place @ (Citation::Seq(_) | Citation::Line(_))) => {
            Some(marked(&place.to_string(), search))
        }
        _ => None,
    };
    let flag = shows_raw.clone();
    html! {
        <span class="context">
            {marked(&visible(&facts.join(" · ")), search)}
            if item.raw.is_some() {
                <button type="button" class="cite" title="Show the raw line and its hashes"
                    aria-expanded={shows_raw.to_string()} onclick={move |_| flag.set(!*flag)}>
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
