//! A unified diff, with its line numbers and the findings on its lines.

use std::ops::Range;

use yew::prelude::*;

use super::folded::{Cited, Piece};
use super::text::marked;

/// The numbers of the next old and new line, where the hunk's header gives them.
type Numbers = Option<(usize, usize)>;

pub fn diff(
    pieces: &[Piece<'_>],
    shown: Range<usize>,
    landing: Option<usize>,
    cited: &[Cited],
    search: &str,
) -> Html {
    let mut lines: Vec<Html> = Vec::new();
    let mut numbers: Numbers = None;
    let mut class: &str = "same";
    let mut has_numbers: bool = false;
    let first_hunk: usize = pieces
        .iter()
        .position(|piece| piece.text.starts_with("@@"))
        .unwrap_or(0);
    for (index, piece) in pieces.iter().enumerate().take(shown.end) {
        let text: &str = piece.text.trim_end_matches(['\n', '\r']);
        let mut number: Option<usize> = None;
        if piece.starts_line {
            class = match text.chars().next() {
                _ if index < first_hunk => "same",
                Some('+') => "added",
                Some('-') => "removed",
                Some('@') => "hunk",
                _ => "same",
            };
            if class == "hunk" {
                numbers = numbers_in(text);
            } else if let Some((old, new)) = &mut numbers {
                number = Some(if class == "removed" { *old } else { *new });
                *old += usize::from(class != "added");
                *new += usize::from(class != "removed");
            }
        }
        if index < shown.start || (class == "hunk" && index == 0) {
            continue;
        }
        has_numbers |= number.is_some();
        let own = || cited.iter().filter(|it| it.line == piece.line);
        let classes = classes!(
            class,
            own().next().map(|_| "cited"),
            (landing == Some(index)).then_some("landing")
        );
        lines.push(html! {
            <div class={classes} data-number={number.map(|it| it.to_string())}>
                {if class == "hunk" { "⋯".into() } else { marked(text, search) }}
            </div>
        });
        if piece.starts_line {
            lines.extend(own().filter_map(|it| it.note.clone()));
        }
    }
    html! { <div class={classes!("diff", has_numbers.then_some("numbered"))}>{for lines}</div> }
}

/// `@@ -12,7 +14,9 @@` starts at the old line 12 and the new line 14.
fn numbers_in(header: &str) -> Numbers {
    let mut ranges = header.split(' ').skip(1);
    let mut start = |sign: char| {
        ranges
            .next()?
            .strip_prefix(sign)?
            .split(',')
            .next()?
            .parse::<u32>()
            .ok()
    };
    Some((start('-')? as usize, start('+')? as usize))
}
