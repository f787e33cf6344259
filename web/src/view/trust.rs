//! The list of whom the user trusts, and the keys and certificates that wait to be accepted.

use std::collections::HashSet;

use perito_core::Digest;
use perito_core::text::plural;
use yew::prelude::*;

use super::context::StateProps;
use super::controls::{Button, Picker, ShowMore};
use super::identity_form::IdentityForm;
use super::signer_form::SignerForm;
use super::text::text;
use crate::protocol::Origin;
use crate::state::{Action, Download, Entry, Focus, Offer, Retention, TrustState};
use crate::trusted::Trusted;

const ENTRIES_SHOWN_AT_FIRST: usize = 20;

#[component]
pub fn TrustPanel(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| ENTRIES_SHOWN_AT_FIRST);
    let trust = &state.trust;
    let entries = trust.entries();
    let has_signers = trust.trusted().any(Trusted::is_signer);
    let has_keys = trust.trusted().any(|trusted| trusted.key_id().is_some());
    let unlisted = trust.unlisted_count();
    html! {
        <section aria-labelledby={Focus::Trust.id()}>
            <h2 id={Focus::Trust.id()} tabindex="-1">{"Whom you trust"}</h2>
            if !has_signers {
                <p class="quiet">
                    {"Nobody yet. Evidence is verified only when a key that you name has \
                      signed it."}
                </p>
            }
            if !trust.waiting().is_empty() {
                {waiting_list(trust.waiting())}
            }
            if entries.len() + trust.waiting().len() + unlisted > 1 {
                <div class="buttons">
                    if entries.iter().any(|entry| trust.can_remember(entry)) {
                        <Button action={Action::RememberAll}>{"Remember all"}</Button>
                    }
                    <Button action={Action::RemoveAll}>{"Remove all"}</Button>
                </div>
            }
            <ul class="trusted">
                for entry in entries.iter().take(*shown) { {entry_line(trust, entry)} }
            </ul>
            <ShowMore {shown} total={entries.len()} />
            if unlisted > 0 {
                <p class="quiet">
                    {format!(
                        "This browser also stores {} that this tab does not use. Reload the page \
                         to see what is stored.",
                        plural(unlisted, "item"),
                    )}
                </p>
            }
            <details>
                <summary>{"Name a signer"}</summary>
                <SignerForm label="Key or key id" />
            </details>
            <details>
                <summary>{"Name a Sigstore identity"}</summary>
                <IdentityForm />
            </details>
            <div class="buttons">
                <Picker label="Load keys or certificates…" origin={Origin::Trust} />
                if has_keys {
                    <Button action={Action::Download(Download::Signers)}>{"Export signers"}</Button>
                }
            </div>
        </section>
    }
}

fn entry_line(trust: &TrustState, entry: &Entry) -> Html {
    let trusted = &entry.trusted;
    html! {
        <li>
            {describe(trusted)}
            <span class="buttons">
                if trust.is_remembered(trusted) {
                    <span class="quiet">{"Remembered"}</span>
                } else if trust.can_remember(entry) {
                    <Button class="link" action={Action::Remember(trusted.clone())}>
                        {"Remember"}
                    </Button>
                }
                {remove_button(trusted)}
            </span>
        </li>
    }
}

fn remove_button(trusted: &Trusted) -> Html {
    html! { <Button class="link" action={Action::Remove(trusted.clone())}>{"Stop trusting"}</Button> }
}

/// The list is never shortened, so that the click accepts only what the user can see.
fn waiting_list(waiting: &[Trusted]) -> Html {
    html! {
        <div class="waiting">
            <h3>{format!("Found in this browser: {}", count_by_kind(waiting))}</h3>
            <p>
                {"This page was opened from disk, where any other local HTML file could have added \
                  to this list. Nothing in it counts until you confirm it."}
            </p>
            <Button action={Action::AcceptWaiting}>{"Trust this list"}</Button>
            <ul class="trusted">
                for trusted in waiting { <li>{describe(trusted)}{remove_button(trusted)}</li> }
            </ul>
        </div>
    }
}

/// For example, "2 signers and 1 certificate".
fn count_by_kind(items: &[Trusted]) -> String {
    let signers = items.iter().filter(|item| item.is_signer()).count();
    let roots = items
        .iter()
        .filter(|item| matches!(item, Trusted::SigstoreRoot(_)))
        .count();
    let certificates = items.len() - signers - roots;
    let mut counts = Vec::new();
    if signers > 0 {
        counts.push(plural(signers, "signer"));
    }
    if certificates > 0 {
        counts.push(plural(certificates, "certificate"));
    }
    if roots > 0 {
        counts.push(plural(roots, "Sigstore root"));
    }
    counts.join(" and ")
}

/// Says beside a result that it was reached without the waiting list. On a narrow screen, that list
/// is far below the result.
#[component]
pub fn WaitingReminder(StateProps { state }: &StateProps) -> Html {
    let waiting = state.trust.waiting();
    html! {
        if !waiting.is_empty() {
            <div class="panel next">
                <p>
                    {format!(
                        "This was checked without the {} found in this browser, which you have \
                         not confirmed yet.",
                        count_by_kind(waiting),
                    )}
                </p>
                <Button action={Action::Focus(Focus::Trust)}>{"Review the list"}</Button>
            </div>
        }
    }
}

/// Keys and certificates that were dropped, pasted or opened like evidence.
#[component]
pub fn Offers(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| ENTRIES_SHOWN_AT_FIRST);
    let offers = state.trust.offers();
    if offers.is_empty() {
        return Html::default();
    }
    let is_from_sample = |offer: &Offer| offer.retention == Retention::WithSample;
    let mut items = Vec::new();
    for offer in offers {
        items.extend(offer.contents.items.iter().map(|item| (item, &offer.file)));
    }
    // Many files may hold the same key, and the question is about the key.
    let mut seen = HashSet::new();
    items.retain(|(item, _)| seen.insert(*item));
    html! {
        <section class="panel next" aria-labelledby="offers">
            <h2 id="offers">{"Do you trust these keys and certificates?"}</h2>
            <p>
                {"They change nothing until you say so. Whoever made the evidence could have made \
                  them too, so trust them only if you got them from a place that you already \
                  trust."}
            </p>
            if offers.iter().all(is_from_sample) {
                <p>
                    {"This is a sample, so go ahead and see what changes. Its keys are trusted \
                      only while the sample is on the page."}
                </p>
            }
            <ul class="trusted">
                for (item, file) in items.iter().take(*shown) {
                    <li>{describe(item)}<span class="quiet">{"From "}{text(file)}</span></li>
                }
            </ul>
            <ShowMore {shown} total={items.len()} />
            <div class="buttons">
                <Button action={Action::AcceptOffers}>{"Trust them"}</Button>
                <Button action={Action::DeclineOffers}>{"Leave them out"}</Button>
            </div>
        </section>
    }
}

fn describe(trusted: &Trusted) -> Html {
    match trusted {
        Trusted::Signer {
            key_id,
            name,
            options,
            ..
        } => {
            let kind = if options.is_empty() {
                "signer".to_owned()
            } else {
                format!("signer, {options}")
            };
            description(name.as_deref().unwrap_or("Unnamed"), &kind, key_id)
        }
        Trusted::Certificate {
            name, fingerprint, ..
        } => description(name, "certificate for timestamps", fingerprint),
        Trusted::Identity(line) => html! {
            <><span><strong>{"Sigstore identity"}</strong></span><code>{text(line)}</code></>
        },
        Trusted::SigstoreRoot(json) => description(
            "Sigstore trusted root",
            "replaces the built-in one, and can vouch for any identity",
            &Digest::of(json),
        ),
    }
}

fn description(name: &str, kind: &str, digest: &Digest) -> Html {
    html! {
        <>
            <span><strong>{text(name)}</strong>{" "}<span class="quiet">{text(kind)}</span></span>
            <code>{digest.to_string()}</code>
        </>
    }
}
