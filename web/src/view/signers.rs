//! Naming signers, and the list of whom the user trusts.

use perito_core::{Signer, SignerList};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::parts::{Button, More, Picker, text};
use super::{StateProps, use_controls};
use crate::protocol::{Origin, Trusted};
use crate::state::{Action, Download, Keeping};

#[derive(PartialEq, Properties)]
pub struct FormProps {
    pub label: AttrValue,
}

#[component]
pub fn SignerForm(props: &FormProps) -> Html {
    let (fields, error, act) = (
        [use_node_ref(), use_node_ref(), use_node_ref()],
        use_state(String::new),
        use_controls().act,
    );
    let [key_field, name_field, remember_field] = fields.clone();
    let set_error = error.setter();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let [Some(key), Some(name), Some(remember)] =
            fields.each_ref().map(NodeRef::cast::<HtmlInputElement>)
        else {
            return;
        };
        if let Err(problem) = Signer::from_key(&key.value()) {
            return set_error.set(if key.value().trim().is_empty() {
                "Enter a key or a key id.".into()
            } else {
                problem.to_string()
            });
        }
        let keeping = if remember.checked() {
            Keeping::Remembered
        } else {
            Keeping::UntilClosed
        };
        act.emit(Action::NameSigner {
            key: key.value(),
            name: name.value(),
            keeping,
        });
        set_error.set(String::new());
        [key, name].iter().for_each(|field| field.set_value(""));
    };
    html! {
        <form class="signer-form" {onsubmit}>
            <label class="field wide">
                <span>{&props.label}</span>
                <input ref={key_field} type="text" autocomplete="off" spellcheck="false" aria-invalid={(!error.is_empty()).to_string()} />
            </label>
            <label class="field"><span>{"Their name (optional)"}</span><input ref={name_field} type="text" autocomplete="off" /></label>
            <p class="error" role="alert">{&*error}</p>
            <label class="tick"><input ref={remember_field} type="checkbox" />{"Remember in this browser"}</label>
            <button type="submit">{"Trust this key"}</button>
        </form>
    }
}

#[component]
pub(super) fn TrustPanel(StateProps { state }: &StateProps) -> Html {
    let (entries, shown) = (&state.trust.entries, use_state(|| 20));
    html! {
        <section aria-labelledby="trust">
            <h2 id="trust">{"Whom you trust"}</h2>
            if entries.is_empty() { <p class="quiet">{"Nobody yet. Evidence is verified only when a key that you name has signed it."}</p> }
            <ul class="trusted">
                for (trusted, keeping) in entries.iter().take(*shown) {
                    <li>
                        {describe(trusted)}
                        <span class="buttons">
                            if *keeping == Keeping::Remembered {
                                <span class="quiet">{"Remembered"}</span>
                            } else if *keeping == Keeping::UntilClosed && matches!(trusted, Trusted::Signer(_)) {
                                <Button class="link" action={Action::Remember(trusted.clone())}>{"Remember"}</Button>
                            }
                            <Button class="link" action={Action::Distrust(trusted.clone())}>{"Remove"}</Button>
                        </span>
                    </li>
                }
            </ul>
            <More {shown} total={entries.len()} />
            <details><summary>{"Name a signer"}</summary><SignerForm label="Key or key id" /></details>
            <div class="buttons">
                <Picker label="Load keys or certificates…" origin={Origin::Trust} />
                if entries.iter().any(|(trusted, _)| matches!(trusted, Trusted::Signer(_))) {
                    <Button action={Action::Download(Download::Signers)}>{"Export signers"}</Button>
                }
            </div>
        </section>
    }
}

/// Keys and certificates that came with evidence, and do not count until the user says so.
#[component]
pub(super) fn Offers(StateProps { state }: &StateProps) -> Html {
    let (offers, shown) = (&state.trust.offers, use_state(|| 20));
    html! {
        if !offers.is_empty() {
            <section class="panel next" aria-labelledby="offers">
                <h2 id="offers">{"These came with the evidence, and are not trusted yet"}</h2>
                <p>{"Whoever made the evidence could have made them too. Trust them only if you got them from a place that you already trust."}</p>
                if offers.iter().all(|(_, keeping)| *keeping == Keeping::WithSample) {
                    <p>{"This is a sample, so go ahead and see what changes. Its keys go when it does."}</p>
                }
                <ul class="trusted">for (trusted, _) in offers.iter().take(*shown) { <li>{describe(trusted)}</li> }</ul>
                <More {shown} total={offers.len()} />
                <div class="buttons">
                    <Button action={Action::AcceptOffers}>{"Trust them"}</Button>
                    <Button action={Action::DeclineOffers}>{"Leave them out"}</Button>
                </div>
            </section>
        }
    }
}

fn describe(trusted: &Trusted) -> Html {
    let (name, detail, digest) = match trusted {
        Trusted::Signer(line) => {
            let Some(signer) = SignerList::parse(line).unwrap_or_default().signers.pop() else {
                return Html::default();
            };
            let detail = if signer.options().is_empty() {
                "signer".into()
            } else {
                format!("signer, {}", signer.options())
            };
            (
                signer.name().unwrap_or("Unnamed").to_owned(),
                detail,
                Some(signer.key_id()),
            )
        }
        Trusted::EmptyList(file) => (file.clone(), "a list that names nobody".into(), None),
        Trusted::Certificate {
            name, fingerprint, ..
        } => (
            name.clone(),
            "certificate for timestamps".into(),
            Some(*fingerprint),
        ),
    };
    html! {
        <>
            <span><strong>{text(&name)}</strong>{" "}<span class="quiet">{text(&detail)}</span></span>
            if let Some(digest) = digest { <code>{digest.to_string()}</code> }
        </>
    }
}
