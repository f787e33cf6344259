//! The frame of the page: its header, its two columns and its footer.

use yew::prelude::*;

use super::audit_record::AuditRecord;
use super::conditions::Conditions;
use super::context::{Shared, use_controls};
use super::controls::{Button, Picker};
use super::files::FileList;
use super::icon::logo;
use super::result::ResultView;
use super::status::Status;
use super::table::Table;
use super::trust::TrustPanel;
use super::welcome::Welcome;
use crate::browser;
use crate::protocol::Origin;
use crate::state::{Action, Focus, Notice, State};

#[derive(PartialEq, Properties)]
pub struct PageProps {
    pub state: Shared<State>,
    pub is_dragging: bool,
}

#[component]
pub fn Page(PageProps { state, is_dragging }: &PageProps) -> Html {
    html! {
        <>
            <div class={classes!("screen", is_dragging.then_some("dragging"))}>
                {header(state.has_results())}
                <div class="columns">
                    <main>
                        <Status state={state.clone()} />
                        if !state.has_results() {
                            <Welcome />
                        } else if state.reader.is_some() {
                            <ResultView state={state.clone()} />
                        } else {
                            <Table state={state.clone()} />
                        }
                    </main>
                    <aside aria-label="Your files, trust and conditions">
                        if state.has_results() {
                            <Button class="link narrow-only" action={Action::Focus(Focus::Result)}>
                                {"↑ Back to the result"}
                            </Button>
                        }
                        <FileList state={state.clone()} />
                        <TrustPanel state={state.clone()} />
                        <Conditions state={state.clone()} />
                    </aside>
                </div>
                <Footer />
            </div>
            <AuditRecord state={state.clone()} />
        </>
    }
}

/// "Open files" is always the page's first file input. Tests and benchmarks rely on that.
fn header(has_results: bool) -> Html {
    html! {
        <header class="masthead">
            <p class="brand">{logo()}{"Perito"}</p>
            <p class="promise">{"Nothing leaves this page."}</p>
            <div class="buttons">
                if has_results {
                    <Button action={Action::StartOver}>{"Start over"}</Button>
                }
                <div><Picker label="Open files" origin={Origin::Loose} /></div>
            </div>
        </header>
    }
}

#[component]
fn Footer() -> Html {
    let act = use_controls().act;
    let save_page = move |_| {
        if browser::save("perito.html", browser::original_html().as_bytes()).is_err() {
            act.emit(Action::Notify(Notice::FileNotSaved));
        }
    };
    html! {
        <footer>
            <p>
                {format!("Perito {}. ", perito_core::VERSION)}
                {"The formats are the work of Testigo, Proctor and Dunstan; Perito is independent \
                  of all three."}
            </p>
            <button type="button" class="link" onclick={save_page}>
                {"Save this page for offline use"}
            </button>
        </footer>
    }
}
