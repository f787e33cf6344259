//! Notices, the progress bar, and the verdict as a screen reader announces it.

use yew::prelude::*;

use super::context::StateProps;
use super::controls::Button;
use super::offers::Offers;
use super::text::text;
use crate::protocol::UnusedFile;
use crate::state::{Action, Focus, Notice, Progress, State};

const MESSAGES_SHOWN: usize = 10;
/// More than this many would push the totals out of sight, so they are only counted.
const UNUSED_FILES_NAMED: usize = 3;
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
                for field in &state.mistyped {
                    <div class="notice bad">
                        <p>{format!("There is no result until you correct or empty “{}”.", field.label())}</p>
                        <Button class="link" action={Action::Focus(Focus::Conditions)}>
                            {"Go to conditions"}
                        </Button>
                    </div>
                }
                {unused_files(&state.results.unused)}
                for file in state.results.unreadable.iter().take(UNREADABLE_FILES_SHOWN) {
                    <p class="notice bad">
                        {text(&format!("{} cannot be read: {}.", file.name, file.reason))}
                    </p>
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
        let headline = report.title();
        format!("{}. {}", headline.short, headline.text)
    } else if state.has_results() {
        super::table::tally(state).to_string()
    } else {
        String::new()
    }
}

fn notices(notices: &[Notice]) -> Html {
    let messages: Vec<String> = notices.iter().map(Notice::to_string).collect();
    html! {
        <div class="notice">
            {message_list(&messages)}
            <Button class="link" action={Action::DismissNotices}>{"Dismiss"}</Button>
        </div>
    }
}

/// Says what each file is that the user gave, but that had no effect on the results.
fn unused_files(files: &[UnusedFile]) -> Html {
    let mut messages = Vec::new();
    for UnusedFile { name, reason, .. } in files {
        if let Some(reason) = reason {
            messages.push(format!("{name} was not used. {reason}"));
        }
    }
    if messages.len() > UNUSED_FILES_NAMED {
        let count = messages.len();
        messages = vec![format!(
            "{count} files were not used. “Files on this page” says why."
        )];
    }
    html! {
        if !messages.is_empty() {
            <div class="notice caution">
                {message_list(&messages)}
                <Button class="link" action={Action::RemoveUnusedFiles}>
                    {"Remove from the page"}
                </Button>
            </div>
        }
    }
}

fn message_list(messages: &[String]) -> Html {
    let hidden = messages.len().saturating_sub(MESSAGES_SHOWN);
    html! {
        <ul>
            for message in messages.iter().take(MESSAGES_SHOWN) { <li>{text(message)}</li> }
            if hidden > 0 {
                <li>{format!("And {hidden} more.")}</li>
            }
        </ul>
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
