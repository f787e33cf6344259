//! The user's conditions: `--require`, `--fail-on`, `--head`, `--profile` and `--at`, as a form.

use perito_core::report::{Format, Severity};
use perito_core::{Policy, Profile, Requirement, VariantArray};
use yew::prelude::*;

use super::context::{StateProps, use_controls};
use super::controls::{Choice, is_checked, value_of};
use crate::protocol;
use crate::state::{Action, ConditionChange, Focus, State, TypedField};

#[component]
pub fn Conditions(StateProps { state }: &StateProps) -> Html {
    let change = use_controls().act.reform(Action::ChangeConditions);
    let policy = &state.conditions.policy;
    let summary = match count_set(&state.conditions) {
        0 => "None set".to_owned(),
        count => format!("{count} set"),
    };
    html! {
        <section aria-labelledby={Focus::Conditions.id()}>
            <h2 id={Focus::Conditions.id()} tabindex="-1">{"Your conditions"}</h2>
            <details class="conditions" open={state.drawer == Some(Focus::Conditions)}>
                <summary>{summary}</summary>
                for requirement in Requirement::PLAIN { {checkbox(requirement, policy, &change)} }
                <Choice<Severity>
                    label="Fail on findings from"
                    none="never"
                    cases={Severity::VARIANTS.to_vec()}
                    chosen={policy.fail_on}
                    on_choice={change.reform(ConditionChange::FailOn)}
                />
                <Choice<Format>
                    label="Required format"
                    none="any"
                    cases={Format::VARIANTS.to_vec()}
                    chosen={required_format(policy)}
                    on_choice={change.reform(ConditionChange::Format)}
                />
                <Choice<Profile>
                    label="Testigo profile"
                    none="standard"
                    cases={Profile::VARIANTS.to_vec()}
                    chosen={state.conditions.profile}
                    on_choice={change.reform(ConditionChange::Profile)}
                />
                {typed_field(state, TypedField::Head, &change)}
                {typed_field(state, TypedField::At, &change)}
            </details>
        </section>
    }
}

pub fn count_set(conditions: &protocol::Conditions) -> usize {
    let policy = &conditions.policy;
    policy.require.len()
        + usize::from(policy.fail_on.is_some())
        + usize::from(policy.head.is_some())
        + usize::from(conditions.profile.is_some())
        + usize::from(conditions.at.is_some())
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

fn typed_field(state: &State, field: TypedField, change: &Callback<ConditionChange>) -> Html {
    let onchange = change.reform(move |event: Event| field.change_to(&value_of(&event)));
    html! {
        <>
            <label class="field">
                <span>{field.label()}</span>
                <input type="text" spellcheck="false" {onchange} />
            </label>
            <p class="error" role="alert">
                if state.mistyped.contains(&field) {
                    {field.advice()}
                }
            </p>
        </>
    }
}
