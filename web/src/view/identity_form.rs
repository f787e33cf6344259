//! The form in which the user types a Sigstore identity to trust.

use perito_core::TrustedIdentity;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::context::use_controls;
use super::text::text;
use crate::state::Action;

#[derive(Clone, Default)]
struct Fields {
    name: NodeRef,
    issuer: NodeRef,
    repository: NodeRef,
    remember: NodeRef,
}

impl Fields {
    /// Sends the identity to be trusted and empties the form, or shows why it cannot be used.
    fn submit(&self, act: &Callback<Action>, error: &UseStateSetter<String>) {
        let inputs = [&self.name, &self.issuer, &self.repository, &self.remember];
        let [Some(name), Some(issuer), Some(repository), Some(remember)] =
            inputs.map(NodeRef::cast::<HtmlInputElement>)
        else {
            return;
        };
        let typed_repository = repository.value();
        let source_repository = match typed_repository.trim() {
            "" => None,
            typed => Some(typed),
        };
        match TrustedIdentity::new(&name.value(), &issuer.value(), source_repository) {
            Ok(identity) => {
                act.emit(Action::NameIdentity {
                    identity,
                    remember: remember.checked(),
                });
                error.set(String::new());
                for input in [name, issuer, repository] {
                    input.set_value("");
                }
            }
            Err(problem) => error.set(problem.to_string()),
        }
    }
}

#[component]
pub fn IdentityForm() -> Html {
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
            {field("Workflow address or email", &fields.name)}
            {field("OIDC issuer, or - if the certificate has none", &fields.issuer)}
            {field("Source repository, as OWNER/REPO (optional)", &fields.repository)}
            <p class="error" role="alert">{text(&error)}</p>
            <label class="tick">
                <input ref={&fields.remember} type="checkbox" />
                {"Keep this identity in this browser"}
            </label>
            <button type="submit">{"Trust this identity"}</button>
        </form>
    }
}

fn field(label: &'static str, input: &NodeRef) -> Html {
    html! {
        <label class="field wide">
            <span>{label}</span>
            <input ref={input} type="text" autocomplete="off" spellcheck="false" />
        </label>
    }
}
