//! Untrusted text, made safe to show.

use perito_core::text::{visible, visible_block};
use yew::Html;

/// One line of untrusted text, with control and bidirectional characters spelled out.
pub fn text(text: &str) -> Html {
    visible(text).into_owned().into()
}

/// As [`text`], but line breaks and tabs are kept.
pub fn block(text: &str) -> Html {
    visible_block(text).into()
}
