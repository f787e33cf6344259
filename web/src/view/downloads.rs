//! The buttons that save or print the results in view.

use yew::prelude::*;

use super::controls::Button;
use crate::browser;
use crate::state::{Action, Download};

#[component]
pub fn Downloads() -> Html {
    html! {
        <>
            <Button action={Action::Download(Download::Json)}>{"Download JSON"}</Button>
            <Button action={Action::Download(Download::Markdown)}>{"Download Markdown"}</Button>
            <button type="button" onclick={|_| browser::print()}>{"Print audit record"}</button>
        </>
    }
}
