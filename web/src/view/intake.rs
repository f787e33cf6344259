//! The ways in: pick, paste, or try a sample.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::parts::{Button, Picker};
use super::use_controls;
use crate::browser::{self, Files};
use crate::protocol::Origin;
use crate::samples::{SAMPLES, Sample};
use crate::state::Action;

pub fn pasted(text: &str) -> Files {
    let blob = browser::blob(text.as_bytes()).filter(|_| !text.trim().is_empty());
    blob.map(|blob| ("Pasted text".to_owned(), blob))
        .into_iter()
        .collect()
}

#[derive(PartialEq, Properties)]
pub struct MastheadProps {
    pub has_results: bool,
}

/// Its picker is the page's first file input, and is always there.
#[component]
pub fn Masthead(props: &MastheadProps) -> Html {
    html! {
        <header class="masthead">
            <p class="brand">
                <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM15 15l6.5 6.5" /></svg>
                {"Perito"}
            </p>
            <p class="promise">{"Nothing leaves this page."}</p>
            <div class="buttons">
                if props.has_results {
                    <Button action={Action::StartOver}>{"Start over"}</Button>
                }
                <div><Picker label="Open files" origin={Origin::Loose} /></div>
            </div>
        </header>
    }
}

#[component]
pub fn Welcome() -> Html {
    html! {
        <>
            <h1 class="pitch">{"Check evidence of an AI agent's work: is it intact, who signed it, and what does it show?"}</h1>
            <section class="dropzone" aria-label="Add evidence">
                <p class="lead">{"Drop files or a folder anywhere on this page"}</p>
                <p class="quiet">{"Testigo proof packets and ledgers, Proctor receipts, Dunstan records, DSSE envelopes"}</p>
                <div class="buttons">
                    <Picker class="primary" label="Choose files" origin={Origin::Loose} />
                    <Picker label="Choose a folder" origin={Origin::Folder} />
                </div>
                <Paste />
            </section>
            <p class="quiet">
                {"Files are checked on this device and never stored. The page's own security policy forbids it any network access."}
            </p>
            <section aria-labelledby="samples">
                <h2 id="samples">{"No file at hand? Try a sample"}</h2>
                <ul class="samples">
                    for index in 0..SAMPLES.len() { <li><SampleButton {index} /></li> }
                </ul>
            </section>
        </>
    }
}

#[component]
fn Paste() -> Html {
    let (area, take) = (use_node_ref(), use_controls().take);
    let source = area.clone();
    let onclick = take.reform(move |_| {
        (
            pasted(
                &source
                    .cast()
                    .map(|area: HtmlTextAreaElement| area.value())
                    .unwrap_or_default(),
            ),
            Origin::Loose,
        )
    });
    html! {
        <details class="paste">
            <summary>{"Or paste it"}</summary>
            <label class="field"><span>{"The file's text"}</span><textarea ref={area} rows="4" spellcheck="false" /></label>
            <button type="button" {onclick}>{"Check this text"}</button>
        </details>
    }
}

#[derive(PartialEq, Properties)]
struct SampleProps {
    index: usize,
}

#[component]
fn SampleButton(props: &SampleProps) -> Html {
    let take = use_controls().take;
    let Some(Sample {
        title,
        description,
        files,
    }) = SAMPLES.get(props.index)
    else {
        return Html::default();
    };
    let file = |(name, bytes): &(&str, &[u8])| Some((name.to_string(), browser::blob(bytes)?));
    let onclick = take.reform(move |_| (files.iter().filter_map(file).collect(), Origin::Sample));
    html! { <button type="button" {onclick}><strong>{*title}</strong><span class="quiet">{*description}</span></button> }
}
