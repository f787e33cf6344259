//! The form in which the user types a key to trust.

use perito_core::Signer;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::context::use_controls;
use super::text::text;
use crate::state::Action;

#[derive(PartialEq, Properties)]
pub struct SignerFormProps {
    /// The label of the field for the key.
    pub label: AttrValue,
}

#[derive(Clone, Default)]
struct Fields {
    key: NodeRef,
    name: NodeRef,
    remember: NodeRef,
}

impl Fields {
    /// Sends the signer to be trusted and empties the form, or shows why the key cannot be used.
    fn submit(&self, act: &Callback<Action>, error: &UseStateSetter<String>) {
        let input = NodeRef::cast::<HtmlInputElement>;
        let (Some(key), Some(name), Some(remember)) =
            (input(&self.key), input(&self.name), input(&self.remember))
        else {
            return;
        };
        if key.value().trim().is_empty() {
            error.set("Enter a key or a key id.".into());
            return;
        }
        match Signer::from_key(&key.value()) {
            Ok(signer) => {
                act.emit(Action::NameSigner {
                    signer: Box::new(signer.named(&name.value())),
                    remember: remember.checked(),
                });
                error.set(String::new());
                key.set_value("");
                name.set_value("");
            }
            Err(problem) => error.set(problem.to_string()),
        }
    }
}

#[component]
pub fn SignerForm(props: &SignerFormProps) -> Html {
    let fields = use_memo((), |()| Fields::default());
    let error = use_state(String::new);
    let act = use_controls().act;
    let onsubmit = {
        let fields = fields.clone();
        let error = error.setter();
        move |event: SubmitEvent| {
            event.prevent_default();
            fields.submit(&act, &error);
        }
    };
    html! {
        <form class="signer-form" {onsubmit}>
            <label class="field wide">
                <span>{&props.label}</span>
                <input
                    ref={&fields.key}
                    type="text"
                    autocomplete="off"
                    spellcheck="false"
                    aria-invalid={(!error.is_empty()).to_string()}
                />
            </label>
            <label class="field">
                <span>{"Their name (optional)"}</span>
                <input ref={&fields.name} type="text" autocomplete="off" />
            </label>
            <p class="error" role="alert">{text(&error)}</p>
            <label class="tick">
                <input ref={&fields.remember} type="checkbox" />
                {"Remember in this browser"}
            </label>
            <button type="submit">{"Trust this key"}</button>
        </form>
    }
}
