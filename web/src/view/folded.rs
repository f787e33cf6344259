//! A long text, of which only some lines are drawn: its start or end, or those round the line that is sought.

use std::ops::Range;

use perito_core::text::plural;
use yew::prelude::*;

use super::diff::diff;
use super::text::{has_hit, marked};

/// A longer line counts as several, so that a minified file is folded too.
const LINE_BYTES: usize = 400;
/// How many lines one click adds. Laying out many more at once would freeze the page.
const LINES_AT_ONCE: usize = 300;
/// How much of a run's end a link shows. With more, the summary would lie below the window.
const LAST_LINES: usize = 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Output,
    /// Output whose last lines say most, as a test run's do.
    Ending,
    Code,
    Prose,
    /// What is said beside a command, such as its description.
    Remark,
    Diff,
}

/// A line that a finding rests on.
#[derive(Clone, PartialEq)]
pub struct Cited {
    pub line: usize,
    /// What to draw under it.
    pub note: Option<Html>,
}

/// A line, or a part of a long one.
pub struct Piece<'a> {
    pub line: usize,
    pub text: &'a str,
    pub starts_line: bool,
}

#[derive(PartialEq, Properties)]
pub struct FoldedProps {
    pub content: AttrValue,
    pub lines_at_first: usize,
    #[prop_or_default]
    pub style: Style,
    #[prop_or_default]
    pub search: AttrValue,
    #[prop_or_default]
    pub cited: Vec<Cited>,
    /// Whether a link or a search led here.
    #[prop_or_default]
    pub is_sought: bool,
}

#[component]
pub fn Folded(props: &FoldedProps) -> Html {
    let FoldedProps {
        content,
        search,
        cited,
        is_sought,
        ..
    } = props;
    let chosen: UseStateHandle<Option<Range<usize>>> = use_state_eq(|| None);
    let choose = chosen.setter();
    use_effect_with((*is_sought, search.clone()), move |_| choose.set(None));

    let pieces: Vec<Piece<'_>> = pieces_of(content);
    let total: usize = pieces.len();
    let hit: Option<usize> = is_sought
        .then(|| pieces.iter().position(|piece| has_hit(piece.text, search)))
        .flatten();
    let first_cited = cited.iter().map(|it| it.line).min();
    let landing: Option<usize> =
        hit.or(first_cited.and_then(|line| pieces.iter().position(|it| it.line == line)));
    let at_first: Range<usize> = range_at_first(props, total, landing);
    let shown: Range<usize> = chosen.as_ref().unwrap_or(&at_first).clone();
    let shown: Range<usize> = shown.start.min(total)..shown.end.min(total);

    let button = |label: String, range: Option<Range<usize>>| {
        let choose = chosen.setter();
        html! { <button type="button" class="link more" onclick={move |_| choose.set(range.clone())}>{label}</button> }
    };
    let count = |hidden: usize, noun: &str| match hidden {
        0..=LINES_AT_ONCE => format!("Show {}", plural(hidden, noun)),
        _ => format!("Show {} of {hidden}", plural(LINES_AT_ONCE, noun)),
    };
    let landing: Option<usize> = landing.filter(|_| *is_sought);
    html! {
        <div class="folded">
            if shown.start > 0 {
                {button(count(shown.start, "earlier line"), Some(shown.start.saturating_sub(LINES_AT_ONCE)..shown.end))}
            }
            if props.style == Style::Diff {
                {diff(&pieces, shown.clone(), landing, cited, search)}
            } else if !shown.is_empty() {
                {plain(&pieces, shown.clone(), landing, props)}
            }
            if shown.end < total {
                {button(
                    count(total - shown.end, if shown.is_empty() { "line" } else { "more line" }),
                    Some(shown.start..shown.end + LINES_AT_ONCE),
                )}
            } else if shown != at_first {
                {button("Show less".to_owned(), None)}
            }
        </div>
    }
}

fn range_at_first(props: &FoldedProps, total: usize, landing: Option<usize>) -> Range<usize> {
    let is_summary_sought: bool =
        props.is_sought && props.style == Style::Ending && landing.is_none();
    let length: usize = match props.lines_at_first {
        _ if is_summary_sought && props.search.is_empty() => LAST_LINES,
        _ if props.is_sought && (landing.is_some() || props.search.is_empty()) => LINES_AT_ONCE,
        // A button to show one or two more lines would take as much room as they do.
        lines if lines > 0 && total <= lines + 2 => total,
        lines => lines,
    };
    let last_start: usize = total.saturating_sub(length);
    let start: usize = match landing {
        Some(line) => line.saturating_sub(length / 3).min(last_start),
        None if props.style == Style::Ending => last_start,
        None => 0,
    };
    start..(start + length).min(total)
}

fn pieces_of(content: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece<'_>> = Vec::new();
    for (line, whole) in content.split_inclusive('\n').enumerate() {
        let mut rest: &str = whole;
        while !rest.is_empty() {
            let starts_line: bool = rest.len() == whole.len();
            let text: &str;
            (text, rest) = rest.split_at(rest.floor_char_boundary(LINE_BYTES));
            pieces.push(Piece {
                line,
                text,
                starts_line,
            });
        }
    }
    pieces
}

fn plain(
    pieces: &[Piece<'_>],
    shown: Range<usize>,
    landing: Option<usize>,
    props: &FoldedProps,
) -> Html {
    let run = |range: Range<usize>| {
        let text: String = pieces
            .get(range)
            .into_iter()
            .flatten()
            .map(|piece| piece.text)
            .collect();
        marked(&text, &props.search)
    };
    let text: Html = match landing.filter(|line| shown.contains(line)) {
        Some(line) => html! {
            <>{run(shown.start..line)}<span class="landing">{run(line..line + 1)}</span>{run(line + 1..shown.end)}</>
        },
        None => run(shown),
    };
    match props.style {
        Style::Prose => html! { <p class="prose">{text}</p> },
        Style::Remark => html! { <p class="prose quiet">{text}</p> },
        Style::Code => html! { <pre class="code">{text}</pre> },
        _ => html! { <pre>{text}</pre> },
    }
}
