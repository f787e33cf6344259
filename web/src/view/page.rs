//! The frame of the page: its header, its drawer and its footer.

use yew::prelude::*;

use super::audit_record::AuditRecord;
use super::conditions::{Conditions, count_set};
use super::context::{Shared, StateProps, use_controls};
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
    let act = use_controls().act;
    let has_results: bool = state.has_results();
    let has_aside: bool = !has_results || state.drawer.is_some();
    let onkeydown = move |event: KeyboardEvent| {
        if has_results && event.key() == "Escape" {
            act.emit(Action::CloseDrawer);
        }
    };
    html! {
        <>
            <div class={classes!("screen", is_dragging.then_some("dragging"))}>
                {header(has_results)}
                <div class={classes!("frame", has_aside.then_some("with-aside"))}>
                    <main>
                        <Status state={state.clone()} />
                        if !has_results {
                            <Welcome />
                        } else if state.reader.is_some() {
                            <ResultView state={state.clone()} />
                        } else {
                            <Table state={state.clone()} />
                        }
                    </main>
                    // It stays in the document while it is closed, so that its fields keep their text.
                    <aside class={classes!(has_results.then_some("drawer"))} hidden={!has_aside} {onkeydown}
                        aria-label="Your trust, conditions and files">
                        if has_results { <Button class="close" action={Action::CloseDrawer}>{"Close"}</Button> }
                        <TrustPanel state={state.clone()} />
                        <Conditions state={state.clone()} />
                        if has_aside { <FileList state={state.clone()} /> }
                    </aside>
                </div>
                <Footer />
            </div>
            <AuditRecord state={state.clone()} />
        </>
    }
}

/// The buttons that open the drawer, each with how much is set there.
#[component]
pub fn DrawerButtons(StateProps { state }: &StateProps) -> Html {
    let buttons = [
        (Focus::Trust, "Trust", state.trust.entries().len()),
        (
            Focus::Conditions,
            "Conditions",
            count_set(&state.conditions),
        ),
        (Focus::Files, "Files", state.file_count()),
    ];
    html! {
        <div class="drawer-buttons">
            for (target, name, count) in buttons {
                <Button class="small" id={(target == Focus::Trust).then(|| Focus::Drawer.id())} action={Action::Focus(target)}>
                    {name}{" "}<span class="quiet">{format!("({count})")}</span>
                </Button>
            }
        </div>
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
