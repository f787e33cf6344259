//! The page before it has a result: ways to pick files, paste one, or try a sample.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::context::use_controls;
use super::controls::Picker;
use crate::browser::{self, Files};
use crate::protocol::Origin;
use crate::samples::{SAMPLES, Sample};

#[component]
pub fn Welcome() -> Html {
    let give_files = use_controls().give_files;
    html! {
        <>
            <h1 class="pitch">
                {"Check evidence of an AI agent's work: is it intact, who signed it, and what does \
                  it show?"}
            </h1>
            <section class="dropzone" aria-label="Add evidence">
                <p class="lead">{"Drop files or a folder anywhere on this page"}</p>
                <p class="quiet">
                    {"Testigo proof packets and ledgers, Proctor receipts, Dunstan records, DSSE \
                      envelopes, Sigstore bundles"}
                </p>
                <p class="quiet">{"Or a coding agent's transcript, for a review of the work"}</p>
                <div class="buttons">
                    <Picker class="primary" label="Choose files" origin={Origin::Loose} />
                    <Picker label="Choose a folder" origin={Origin::Folder} />
                </div>
                <Paste />
            </section>
            <p class="quiet">
                {"Files are checked on this device and never stored. The page's own security \
                  policy forbids it any network access."}
            </p>
            <section aria-labelledby="samples">
                <h2 id="samples">{"No file at hand? Try a sample"}</h2>
                <ul class="samples">
                    for sample in &SAMPLES { <li>{sample_button(sample, &give_files)}</li> }
                </ul>
            </section>
        </>
    }
}

#[component]
fn Paste() -> Html {
    let area = use_node_ref();
    let give_files = use_controls().give_files;
    let onclick = {
        let area = area.clone();
        move |_| {
            if let Some(area) = area.cast::<HtmlTextAreaElement>() {
                give_files.emit((browser::pasted_file(&area.value()), Origin::Loose));
            }
        }
    };
    html! {
        <details class="paste">
            <summary>{"Or paste it"}</summary>
            <label class="field">
                <span>{"The file's text"}</span>
                <textarea ref={area} rows="4" spellcheck="false" />
            </label>
            <button type="button" {onclick}>{"Check this text"}</button>
        </details>
    }
}

fn sample_button(sample: &'static Sample, give_files: &Callback<(Files, Origin)>) -> Html {
    let onclick = give_files.reform(move |_| {
        let mut files = Files::new();
        for (name, bytes) in sample.files {
            if let Ok(blob) = browser::blob(bytes) {
                files.push((name.to_string(), blob));
            }
        }
        (files, Origin::Sample)
    });
    html! {
        <button type="button" {onclick}>
            <strong>{sample.title}</strong>
            <span class="quiet">{sample.description}</span>
        </button>
    }
}
