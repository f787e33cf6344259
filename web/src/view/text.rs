//! Untrusted text, made safe to show.

use perito_core::text::{visible, visible_block};
use yew::{Html, html};

/// One line of untrusted text, with control and bidirectional characters spelled out.
pub fn text(text: &str) -> Html {
    visible(text).into_owned().into()
}

/// As [`text`], but line breaks and tabs are kept.
pub fn block(text: &str) -> Html {
    visible_block(text).into()
}

/// As [`block`], with each occurrence of `search` marked, in any case.
pub fn marked(text: &str, search: &str) -> Html {
    /// Each mark is an element, and too many slow the page.
    const MOST_MARKS: usize = 100;

    let text: String = visible_block(text);
    let search: String = search.to_lowercase();
    let lower_case: String = if search.is_empty() {
        String::new()
    } else {
        text.to_lowercase()
    };
    if search.is_empty() || !lower_case.contains(&search) {
        return text.into();
    }
    // A letter and its lower case can differ in length, as “İ” does, so offsets are mapped back.
    let mut characters = text.chars();
    let (mut offset, mut lower_offset): (usize, usize) = (0, 0);
    let mut offset_in_text = |wanted: usize| {
        while lower_offset < wanted
            && let Some(character) = characters.next()
        {
            offset += character.len_utf8();
            lower_offset += character.to_lowercase().map(char::len_utf8).sum::<usize>();
        }
        offset
    };
    let mut parts: Vec<Html> = Vec::new();
    let mut end: usize = 0;
    for (lower_start, hit) in lower_case.match_indices(&search).take(MOST_MARKS) {
        let start: usize = offset_in_text(lower_start);
        parts.push(text.get(end..start).unwrap_or_default().into());
        end = offset_in_text(lower_start + hit.len());
        parts.push(html! { <mark>{text.get(start..end).unwrap_or_default()}</mark> });
    }
    parts.push(text.get(end..).unwrap_or_default().into());
    parts.into_iter().collect()
}

pub fn has_hit(text: &str, search: &str) -> bool {
    !search.is_empty() && text.to_lowercase().contains(&search.to_lowercase())
}
