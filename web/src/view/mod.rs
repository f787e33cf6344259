//! Components. They only draw, and evidence reaches them only as text.

mod answers;
mod conditions;
mod findings;
mod intake;
mod item;
mod parts;
mod record;
mod result;
mod signers;
mod story;
mod strip;
mod table;

use std::ops::Deref;
use std::rc::Rc;

use perito_core::render::Tally;
use yew::prelude::*;

pub use self::intake::pasted;
use self::parts::{Button, text};
use crate::browser::{self, Files};
use crate::protocol::Origin;
use crate::state::{Action, State};

/// How components reach the app.
#[derive(Clone, Default, PartialEq)]
pub struct Controls {
    pub act: Callback<Action>,
    pub take: Callback<(Files, Origin)>,
}

#[hook]
fn use_controls() -> Controls {
    use_context().unwrap_or_default()
}

/// A property that is compared by identity, however large it is.
pub struct Shared<T>(pub Rc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(PartialEq, Properties)]
struct StateProps {
    state: Shared<State>,
}

#[derive(PartialEq, Properties)]
pub struct PageProps {
    pub state: Shared<State>,
    pub is_dragging: bool,
}

#[component]
pub fn Page(PageProps { state, is_dragging }: &PageProps) -> Html {
    let save_page =
        Callback::from(|_| _ = browser::save("perito.html", browser::original().as_bytes()));
    html! {
        <>
            <div class={classes!("screen", is_dragging.then_some("dragging"))}>
                <intake::Masthead has_results={!state.is_empty()} />
                <div class="columns">
                    <main>
                        <Status state={state.clone()} />
                        if state.is_empty() {
                            <intake::Welcome />
                        } else if state.reader.is_some() {
                            <result::ResultView state={state.clone()} />
                        } else {
                            <table::Table state={state.clone()} />
                        }
                    </main>
                    <aside aria-label="Your trust and conditions">
                        <signers::TrustPanel state={state.clone()} />
                        <conditions::Conditions state={state.clone()} />
                    </aside>
                </div>
                <footer>
                    <p>
                        {format!("Perito {}. ", perito_core::VERSION)}
                        {"The formats are the work of Testigo, Proctor and Dunstan; Perito is independent of all three."}
                    </p>
                    <button type="button" class="link" onclick={save_page}>{"Save this page for offline use"}</button>
                </footer>
            </div>
            <record::AuditRecord state={state.clone()} />
        </>
    }
}

/// Progress and notices, and the verdict for screen readers.
#[component]
fn Status(StateProps { state }: &StateProps) -> Html {
    let announcement = match (&state.progress, state.report()) {
        (Some(_), _) => "Checking.".to_owned(),
        (None, Some(report)) => {
            format!(
                "{}. {}",
                report.answers.headline.short, report.answers.headline.text
            )
        }
        (None, None) if state.is_empty() => String::new(),
        (None, None) => Tally::from_iter(state.reports_in_view()).to_string(),
    };
    html! {
        <>
            <p class="spoken" role="status">{text(&announcement)}</p>
            <div role="alert">
                if let Some(notice) = &state.notice {
                    <div class="notice">
                        <p>{text(notice)}</p>
                        <Button class="link" action={Action::Notify(None)}>{"Dismiss"}</Button>
                    </div>
                }
                for reason in state.results.unreadable.iter().take(5) {
                    <p class="notice bad">{text(reason)}</p>
                }
            </div>
            if let Some(progress) = &state.progress {
                <div class="progress">
                    <label>{"Checking "}{text(&progress.file)}<progress max="100" value={progress.percent.to_string()} /></label>
                    <Button action={Action::Cancel}>{"Cancel"}</Button>
                </div>
            }
            // A result draws them itself, and they must not move from under the pointer when it comes.
            if state.is_empty() && state.progress.is_none() {
                <signers::Offers state={state.clone()} />
            }
        </>
    }
}
