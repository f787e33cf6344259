//! The list of the files on the page, each with its part in the results.

use perito_core::report::FileStatus;
use yew::prelude::*;

use super::context::StateProps;
use super::controls::{Button, Picker, ShowMore};
use super::text::text;
use crate::protocol::Origin;
use crate::state::{Action, Focus};

const FILES_SHOWN_AT_FIRST: usize = 250;

#[component]
pub fn FileList(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| FILES_SHOWN_AT_FIRST);
    let offers = state.trust.offers();
    let mut files = state.file_list();
    if files.is_empty() && offers.is_empty() {
        return Html::default();
    }
    files.retain(|file| !offers.iter().any(|offer| offer.file_id == file.id));
    // The table already names the files that have a result, so the others come first.
    files.sort_by_key(|file| {
        (
            file.status != Some(FileStatus::Unreadable),
            file.status.is_none(),
        )
    });
    let offered = offers.iter().map(|offer| {
        let decline = Action::RemoveFile(offer.file_id);
        line(
            &offer.file,
            "Offered as keys or certificates, and not yet trusted",
            decline,
        )
    });
    let given = files
        .iter()
        .map(|file| line(&file.name, &file.role, Action::RemoveFile(file.id)));
    html! {
        <section aria-labelledby={Focus::Files.id()}>
            <h2 id={Focus::Files.id()} tabindex="-1">{"Files on this page"}</h2>
            <ul class="files">{for offered.chain(given).take(*shown)}</ul>
            <ShowMore {shown} total={offers.len() + files.len()} />
            <div class="buttons">
                if !files.is_empty() && !state.has_results() && state.progress.is_none() {
                    <Button action={Action::CheckAgain}>{"Check again"}</Button>
                }
                <Picker label="Add a folder…" origin={Origin::Folder} />
            </div>
        </section>
    }
}

fn line(name: &str, role: &str, remove: Action) -> Html {
    html! {
        <li>
            <span><strong>{text(name)}</strong><span class="quiet">{text(role)}</span></span>
            <Button class="link" action={remove}>
                {"Remove"}<span class="visually-hidden">{": "}{text(name)}</span>
            </Button>
        </li>
    }
}
