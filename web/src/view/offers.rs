//! The keys, certificates and conditions that came with the evidence. Each waits for a click.

use std::collections::HashSet;

use perito_core::Requirement;
use perito_core::text::{list_some, plural};
use yew::prelude::*;

use super::context::StateProps;
use super::controls::{Button, ShowMore};
use super::text::text;
use super::trust::{identifier, title};
use crate::protocol::PolicyOffer;
use crate::state::{Action, Offer, Retention};
use crate::trusted::Trusted;

/// More keys than this are folded, so that they do not bury the result.
const KEYS_UNFOLDED: usize = 2;
const KEYS_SHOWN_AT_FIRST: usize = 50;

#[component]
pub fn Offers(StateProps { state }: &StateProps) -> Html {
    let shown = use_state(|| KEYS_SHOWN_AT_FIRST);
    html! {
        <>
            if !state.trust.offers().is_empty() { {keys(state.trust.offers(), shown)} }
            for offer in state.policy_offers() { {policy(offer)} }
        </>
    }
}

fn keys(offers: &[Offer], shown: UseStateHandle<usize>) -> Html {
    let mut items: Vec<(&Trusted, &String)> = Vec::new();
    for offer in offers {
        items.extend(offer.contents.items.iter().map(|item| (item, &offer.file)));
    }
    // Many files may hold the same key, and the question is about the key.
    let mut seen: HashSet<&Trusted> = HashSet::new();
    items.retain(|(item, _)| seen.insert(*item));
    let list: Html = html! {
        <>
            <ul class="offered">for (item, file) in items.iter().take(*shown) { {key(item, file, items.len() > 1)} }</ul>
            <ShowMore {shown} total={items.len()} />
        </>
    };
    html! {
        <section class="panel next offer" aria-labelledby="offers">
            <div>
                <h2 id="offers">{"Do you trust these keys and certificates?"}</h2>
                <p class="quiet">
                    if offers.iter().all(|offer| offer.retention == Retention::WithSample) {
                        {"This is a sample, so go ahead and see what changes. Its keys are trusted only while it is on the page."}
                    } else {
                        {"Whoever made the evidence could have made them too. Trust them only if you got them from a place that you already trust."}
                    }
                </p>
            </div>
            <div class="buttons">
                <Button class="primary" action={Action::AcceptOffers}>{"Trust them"}</Button>
                <Button action={Action::DeclineOffers}>{"Leave them out"}</Button>
            </div>
            if items.len() > KEYS_UNFOLDED {
                <details>
                    <summary>
                        {format!("{} from ", plural(items.len(), "key"))}
                        {text(&list_some(offers.iter().map(|offer| &offer.file)))}
                    </summary>
                    {list}
                </details>
            } else {
                <div class="whole">{list}</div>
            }
        </section>
    }
}

fn key(item: &Trusted, file: &str, has_own_buttons: bool) -> Html {
    let name: Html = html! { <span class="visually-hidden">{": "}{text(&identifier(item))}</span> };
    html! {
        <li>
            <span>{title(item)}{" "}<span class="quiet">{"from "}{text(file)}</span>{" "}<code>{text(&identifier(item))}</code></span>
            if has_own_buttons {
                <Button class="link" action={Action::AcceptOffered(item.clone())}>{"Trust only this"}{name.clone()}</Button>
                <Button class="link" action={Action::DeclineOffered(item.clone())}>{"Leave this out"}{name}</Button>
            }
        </li>
    }
}

fn policy(offer: &PolicyOffer) -> Html {
    let mut conditions: Vec<String> = offer
        .policy
        .require
        .iter()
        .copied()
        .map(Requirement::description)
        .collect();
    conditions.extend(
        offer
            .policy
            .fail_on
            .map(|floor| format!("No open finding is {floor} or worse")),
    );
    html! {
        <section class="panel next offer" aria-label={format!("Policy {}", offer.file.id + 1)}>
            <div>
                <h2>{"Judge by the project's policy?"}</h2>
                <p class="quiet">
                    {text(&offer.file.name)}{format!(" asks: {}.", conditions.join(". "))}
                    {" Any checks and rules in it apply only in the gate."}
                </p>
            </div>
            <div class="buttons">
                <Button action={Action::AcceptPolicy(offer.file.id)}>{"Use these conditions"}</Button>
            </div>
        </section>
    }
}
