//! The list of whom the user trusts.

use perito_core::Digest;
use perito_core::text::plural;
use yew::prelude::*;

use super::context::StateProps;
use super::controls::{Button, Picker, ShowMore};
use super::identity_form::IdentityForm;
use super::signer_form::SignerForm;
use super::text::text;
use crate::protocol::Origin;
use crate::state::{Action, Download, Focus, TrustList, TrustRow, TrustState};
use crate::trusted::Trusted;

const ENTRIES_SHOWN_AT_FIRST: usize = 20;

#[component]
pub fn TrustPanel(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| ENTRIES_SHOWN_AT_FIRST);
    let trust = &state.trust;
    let rows = trust.rows(TrustList::Trusted);
    let waiting_rows = trust.rows(TrustList::Waiting);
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
            if !waiting_rows.is_empty() {
                {waiting_list(trust, &waiting_rows)}
            }
            if rows.len() + waiting_rows.len() + unlisted > 1 {
                <div class="buttons">
                    if trust.not_remembered().next().is_some() {
                        <Button action={Action::RememberAll}>{"Remember all"}</Button>
                    }
                    <Button action={Action::RemoveAll}>{"Remove all"}</Button>
                </div>
            }
            <ul class="trusted">
                for row in rows.iter().take(*shown) { {row_of(trust, row, TrustList::Trusted)} }
            </ul>
            <ShowMore {shown} total={rows.len()} />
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

fn row_of(trust: &TrustState, row: &TrustRow<'_>, list: TrustList) -> Html {
    let first = row.first.clone();
    let is_remembered = row.lines().all(|line| trust.is_remembered(line));
    let can_remember = trust.not_remembered().any(|it| it.is_same_entry(&first));
    html! {
        <li class={classes!(row.is_removed.then_some("removed"))}>
            for line in row.lines() { {title(line)} }
            <code>{text(&identifier(&first))}</code>
            if row.is_removed {
                <p class="buttons">
                    <span>{"You no longer trust this."}</span>
                    <Button class="link" action={Action::UndoRemove(first)}>{"Undo"}</Button>
                </p>
            } else {
                <span class="buttons">
                    if list == TrustList::Trusted && is_remembered {
                        <span class="quiet">{"Remembered"}</span>
                    } else if can_remember {
                        <Button class="link" action={Action::Remember(first.clone())}>
                            {"Remember"}
                        </Button>
                    }
                    <Button class="link" action={Action::Remove(first)}>{"Stop trusting"}</Button>
                </span>
            }
        </li>
    }
}

/// The list is never shortened, so that the click accepts only what the user can see.
fn waiting_list(trust: &TrustState, rows: &[TrustRow<'_>]) -> Html {
    html! {
        <div class="waiting">
            <h3>{format!("Found in this browser: {}", count_by_kind(trust.waiting()))}</h3>
            <p>
                {"This page was opened from disk, where any other local HTML file could have added \
                  to this list. Nothing in it counts until you confirm it."}
            </p>
            <Button action={Action::AcceptWaiting}>{"Trust this list"}</Button>
            <ul class="trusted">
                for row in rows { {row_of(trust, row, TrustList::Waiting)} }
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
    if counts.is_empty() {
        return "nothing".to_owned();
    }
    counts.join(" and ")
}

/// Says beside a result that it was reached without the waiting list. That list is in the drawer.
#[component]
pub fn WaitingReminder(StateProps { state }: &StateProps) -> Html {
    let waiting = state.trust.waiting();
    html! {
        if !waiting.is_empty() {
            <div class="notice">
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

pub fn title(trusted: &Trusted) -> Html {
    let (name, kind): (&str, String) = match trusted {
        Trusted::Signer { name, options, .. } => {
            let kind = if options.is_empty() {
                "signer".to_owned()
            } else {
                format!("signer, {options}")
            };
            (name.as_deref().unwrap_or("Unnamed"), kind)
        }
        Trusted::Certificate { name, .. } => (name, "certificate for timestamps".to_owned()),
        Trusted::Identity(_) => ("Sigstore identity", String::new()),
        Trusted::SigstoreRoot(_) => (
            "Sigstore trusted root",
            "replaces the built-in one, and can vouch for any identity".to_owned(),
        ),
    };
    html! {
        <span><strong>{text(name)}</strong>{" "}<span class="quiet">{text(&kind)}</span></span>
    }
}

pub fn identifier(trusted: &Trusted) -> String {
    match trusted {
        Trusted::Signer { key_id, .. } => key_id.to_string(),
        Trusted::Certificate { fingerprint, .. } => fingerprint.to_string(),
        Trusted::Identity(line) => line.clone(),
        Trusted::SigstoreRoot(json) => Digest::of(json).to_string(),
    }
}
