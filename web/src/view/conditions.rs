//! The receiver's conditions: the command line's gate, as a form.

use perito_core::VariantArray;
use perito_core::report::{Format, Severity};
use perito_core::{Head, Policy, Profile, Requirement};
use yew::prelude::*;

use super::parts::{Choice, is_checked, value_of};
use super::{StateProps, use_controls};
use crate::state::Action;

#[component]
pub(super) fn Conditions(StateProps { state }: &StateProps) -> Html {
    let (act, head_error) = (use_controls().act, use_state(|| ""));
    let (policy, profile) = (&state.policy, state.profile);
    let current = policy.clone();
    let change = act.reform(move |change: Box<dyn Fn(&mut Policy)>| {
        let mut policy = current.clone();
        change(&mut policy);
        Action::SetConditions(policy, profile)
    });
    let tick = |requirement: Requirement| {
        let onchange = change.reform(move |event: Event| {
            Box::new(move |policy| {
                policy.require.retain(|other| *other != requirement);
                policy
                    .require
                    .extend(is_checked(&event).then_some(requirement));
            })
        });
        html! { <label class="tick"><input type="checkbox" checked={policy.require.contains(&requirement)} {onchange} />{requirement.description()}</label> }
    };
    let format_of = |requirement: &Requirement| {
        if let Requirement::Format(format) = requirement {
            Some(*format)
        } else {
            None
        }
    };
    let on_format = change.reform(move |format: Option<Format>| {
        Box::new(move |policy| {
            policy.require.retain(|other| format_of(other).is_none());
            policy.require.extend(format.map(Requirement::Format));
        })
    });
    let on_severity = change.reform(|floor| Box::new(move |policy| policy.fail_on = floor));
    let set_error = head_error.setter();
    let on_head = change.reform(move |event: Event| {
        let head = Some(value_of(&event))
            .filter(|text| !text.trim().is_empty())
            .map(|text| text.parse::<Head>())
            .transpose();
        set_error.set(if head.is_err() {
            "Not applied: a head is an event's number, a colon and all 64 digits of its hash."
        } else {
            ""
        });
        Box::new(move |policy| policy.head = head.unwrap_or(None))
    });
    let kept = policy.clone();
    let on_profile = act.reform(move |profile| Action::SetConditions(kept.clone(), profile));
    let count = policy.require.len()
        + [
            policy.fail_on.is_some(),
            policy.head.is_some(),
            profile.is_some(),
        ]
        .into_iter()
        .filter(|set| *set)
        .count();
    html! {
        <section aria-labelledby="conditions">
            <h2 id="conditions">{"Your conditions"}</h2>
            <details class="conditions">
                <summary>{if count == 0 { "None set".to_owned() } else { format!("{count} set") }}</summary>
                {for Requirement::PLAIN.map(tick)}
                <Choice<Severity> label="Fail on findings from" none="never" cases={Severity::VARIANTS} chosen={policy.fail_on} on_choice={on_severity} />
                <Choice<Format> label="Required format" none="any" cases={Format::VARIANTS} chosen={policy.require.iter().find_map(format_of)} on_choice={on_format} />
                <Choice<Profile> label="Testigo profile" none="standard" cases={Profile::VARIANTS} chosen={profile} on_choice={on_profile} />
                <label class="field"><span>{"Must hold the event SEQ:HASH"}</span><input type="text" spellcheck="false" onchange={on_head} /></label>
                <p class="error" role="alert">{*head_error}</p>
            </details>
        </section>
    }
}
