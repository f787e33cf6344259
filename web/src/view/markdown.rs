//! An agent's Markdown, formatted. A link or a picture is only its words, and HTML stays text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use yew::prelude::*;
use yew::virtual_dom::VTag;

use super::text::marked;

/// Anything nested deeper is drawn flat, since drawing and dropping elements recurses.
const MOST_DEPTH: usize = 16;

pub fn markdown(source: &str, search: &str) -> Html {
    let mut root = VTag::new("div");
    root.add_attribute("class", "markdown");
    let mut open: Vec<VTag> = vec![root];
    let mut flattened: usize = 0;
    for event in Parser::new_ext(
        source,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    ) {
        let child: Html = match event {
            Event::Start(_) if open.len() > MOST_DEPTH => {
                flattened += 1;
                continue;
            }
            Event::Start(tag) => {
                open.push(element_for(&tag));
                continue;
            }
            Event::End(_) if flattened > 0 => {
                flattened -= 1;
                " ".into()
            }
            Event::End(_) if open.len() > 1 => open.pop().map(Html::from).unwrap_or_default(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                marked(&text, search)
            }
            Event::Code(text) => html! { <code>{marked(&text, search)}</code> },
            Event::SoftBreak | Event::HardBreak => html! { <br /> },
            Event::Rule => html! { <hr /> },
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.add_child(child);
        }
    }
    open.into_iter().map(Html::from).collect()
}

/// No element gets an attribute with text from the source.
fn element_for(tag: &Tag<'_>) -> VTag {
    let (name, class): (&str, Option<&str>) = match tag {
        Tag::Paragraph => ("p", None),
        // The agent's headings are no part of the page's own outline.
        Tag::Heading { .. } => ("p", Some("title")),
        Tag::BlockQuote(_) => ("blockquote", None),
        Tag::CodeBlock(_) | Tag::HtmlBlock => ("pre", None),
        Tag::List(Some(_)) => ("ol", None),
        Tag::List(None) => ("ul", None),
        Tag::Item => ("li", None),
        Tag::Table(_) => ("table", None),
        Tag::TableHead => ("tr", Some("title")),
        Tag::TableRow => ("tr", None),
        Tag::TableCell => ("td", None),
        Tag::Emphasis => ("em", None),
        Tag::Strong => ("strong", None),
        Tag::Strikethrough => ("s", None),
        _ => ("span", None),
    };
    let mut element = VTag::new(name);
    if let Some(class) = class {
        element.add_attribute("class", class);
    }
    if let Tag::List(Some(start)) = tag {
        element.add_attribute("start", start.to_string());
    }
    element
}
