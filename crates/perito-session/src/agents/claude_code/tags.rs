//! The XML-like tags that Claude Code puts round parts of its own messages.

/// The text inside the first `<name>…</name>`.
pub(super) fn tagged<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    let (inside, _) = rest.split_once(&format!("</{name}>"))?;
    Some(inside.trim())
}
