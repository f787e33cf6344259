//! The user's conditions: `--require`, `--fail-on`, `--head` and `--profile`, as a form.

use perito_core::report::{Format, Severity};
use perito_core::{Head, Policy, Profile, Requirement, VariantArray};
use yew::prelude::*;

use super::context::{StateProps, use_controls};
use super::controls::{Choice, is_checked, value_of};
use crate::state::{Action, ConditionChange, Focus};

#[component]
pub fn Conditions(StateProps { state }: &StateProps) -> Html {
    let change = use_controls().act.reform(Action::ChangeConditions);
    let policy = &state.policy;
    let summary = match count_set(policy, state.profile) {
        0 => "None set".to_owned(),
        count => format!("{count} set"),
    };
    html! {
        <section aria-labelledby={Focus::Conditions.id()}>
            <h2 id={Focus::Conditions.id()} tabindex="-1">{"Your conditions"}</h2>
            <details class="conditions">
                <summary>{summary}</summary>
                for requirement in Requirement::PLAIN { {checkbox(requirement, policy, &change)} }
                <Choice<Severity>
                    label="Fail on findings from"
                    none="never"
                    cases={Severity::VARIANTS}
                    chosen={policy.fail_on}
                    on_choice={change.reform(ConditionChange::FailOn)}
                />
                <Choice<Format>
                    label="Required format"
                    none="any"
                    cases={Format::VARIANTS}
                    chosen={required_format(policy)}
                    on_choice={change.reform(ConditionChange::Format)}
                />
                <Choice<Profile>
                    label="Testigo profile"
                    none="standard"
                    cases={Profile::VARIANTS}
                    chosen={state.profile}
                    on_choice={change.reform(ConditionChange::Profile)}
                />
                <HeadField on_change={change.reform(ConditionChange::Head)} />
            </details>
        </section>
    }
}

fn count_set(policy: &Policy, profile: Option<Profile>) -> usize {
    policy.require.len()
        + usize::from(policy.fail_on.is_some())
        + usize::from(policy.head.is_some())
        + usize::from(profile.is_some())
}

fn required_format(policy: &Policy) -> Option<Format> {
    for requirement in &policy.require {
        if let Requirement::Format(format) = requirement {
            return Some(*format);
        }
    }
    None
}

fn checkbox(requirement: Requirement, policy: &Policy, change: &Callback<ConditionChange>) -> Html {
    let onchange = change.reform(move |event: Event| ConditionChange::Require {
        requirement,
        is_required: is_checked(&event),
    });
    html! {
        <label class="tick">
            <input type="checkbox" checked={policy.require.contains(&requirement)} {onchange} />
            {requirement.description()}
        </label>
    }
}

#[derive(PartialEq, Properties)]
struct HeadFieldProps {
    on_change: Callback<Option<Head>>,
}

#[component]
fn HeadField(props: &HeadFieldProps) -> Html {
    let is_malformed = use_state(|| false);
    let set_malformed = is_malformed.setter();
    let onchange = props.on_change.reform(move |event: Event| {
        let text = value_of(&event);
        let head = text.parse::<Head>().ok();
        set_malformed.set(head.is_none() && !text.trim().is_empty());
        head
    });
    html! {
        <>
            <label class="field">
                <span>{"Must hold the event SEQ:HASH"}</span>
                <input type="text" spellcheck="false" {onchange} />
            </label>
            <p class="error" role="alert">
                if *is_malformed {
                    {"Not applied: a head is an event's number, a colon and all 64 digits of its \
                      hash."}
                }
            </p>
        </>
    }
}
