//! The page's icons.

use perito_core::report::Tone;
use yew::prelude::*;

/// Each tone has a shape of its own, for people who cannot tell the colours apart.
pub fn icon(tone: Tone) -> Html {
    let path = match tone {
        Tone::Good => "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zM7.5 12.5l3 3 6-6.5",
        Tone::Caution => "M12 3l10 17.5H2zM12 10v4.5M12 17.4v.2",
        Tone::Bad => "M8 2.5h8L21.5 8v8L16 21.5H8L2.5 16V8zM9 9l6 6M15 9l-6 6",
        Tone::Neutral => "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zM8 12h8",
    };
    drawing(classes!("icon", tone.name()), path)
}

/// A judgement in a few words, which may quote evidence.
pub fn badge(tone: Tone, words: &str) -> Html {
    html! { <span class={classes!("badge", tone.name())}>{icon(tone)}<span>{super::text::text(words)}</span></span> }
}

/// A magnifying glass.
pub fn logo() -> Html {
    let path = "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM15 15l6.5 6.5";
    drawing(classes!("icon"), path)
}

fn drawing(class: Classes, path: &'static str) -> Html {
    html! { <svg {class} viewBox="0 0 24 24" aria-hidden="true"><path d={path} /></svg> }
}
