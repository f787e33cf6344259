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

/// As [`block`], with each occurrence of `search` marked. Only the case of ASCII letters is ignored.
pub fn marked(text: &str, search: &str) -> Html {
    /// Each mark is an element, and too many slow the page.
    const MOST_MARKS: usize = 200;

    if search.is_empty() {
        return block(text);
    }
    let text = visible_block(text);
    let lower_case = text.to_ascii_lowercase();
    let search = search.to_ascii_lowercase();
    let mut parts: Vec<Html> = Vec::new();
    let mut end = 0;
    for (start, hit) in lower_case.match_indices(&search).take(MOST_MARKS) {
        parts.push(text.get(end..start).unwrap_or_default().into());
        end = start + hit.len();
        parts.push(html! { <mark>{text.get(start..end).unwrap_or_default()}</mark> });
    }
    parts.push(text.get(end..).unwrap_or_default().into());
    parts.into_iter().collect()
}
