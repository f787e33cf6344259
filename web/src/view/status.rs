//! Notices, the progress bar, and the verdict as a screen reader announces it.

use perito_core::render::Tally;
use yew::prelude::*;

use super::context::StateProps;
use super::controls::Button;
use super::text::text;
use super::trust::Offers;
use crate::state::{Action, Notice, Progress, State};

const NOTICES_SHOWN: usize = 20;
const UNREADABLE_FILES_SHOWN: usize = 5;

#[component]
pub fn Status(StateProps { state }: &StateProps) -> Html {
    html! {
        <>
            <p class="visually-hidden" role="status">{text(&announcement(state))}</p>
            <div role="alert">
                if !state.notices.is_empty() {
                    {notices(&state.notices)}
                }
                for error in state.results.unreadable.iter().take(UNREADABLE_FILES_SHOWN) {
                    <p class="notice bad">{text(&error.to_string())}</p>
                }
            </div>
            if let Some(progress) = &state.progress {
                {progress_bar(progress)}
            }
            // A result draws the offers under its verdict. They are not drawn here during a check,
            // because their buttons would move from under the pointer when the result arrived.
            if !state.has_results() && state.progress.is_none() {
                <Offers state={state.clone()} />
            }
        </>
    }
}

fn announcement(state: &State) -> String {
    if state.progress.is_some() {
        "Checking.".to_owned()
    } else if let Some(report) = state.report() {
        let headline = &report.answers.headline;
        format!("{}. {}", headline.short, headline.text)
    } else if state.has_results() {
        Tally::from_iter(state.reports_in_view()).to_string()
    } else {
        String::new()
    }
}

fn notices(notices: &[Notice]) -> Html {
    let hidden = notices.len().saturating_sub(NOTICES_SHOWN);
    html! {
        <div class="notice">
            <ul>
                for notice in notices.iter().take(NOTICES_SHOWN) {
                    <li>{text(&notice.to_string())}</li>
                }
                if hidden > 0 {
                    <li>{format!("And {hidden} more.")}</li>
                }
            </ul>
            <Button class="link" action={Action::DismissNotices}>{"Dismiss"}</Button>
        </div>
    }
}

fn progress_bar(progress: &Progress) -> Html {
    html! {
        <div class="progress">
            <label>
                {"Checking "}{text(&progress.file)}
                <progress max="100" value={progress.percent.to_string()} />
            </label>
            <Button action={Action::Cancel}>{"Cancel"}</Button>
        </div>
    }
}
