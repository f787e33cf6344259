//! The user's conditions: `--require`, `--fail-on`, `--head`, `--profile` and `--at`, as a form.

use perito_core::report::{Format, Severity};
use perito_core::{Head, Policy, Profile, Requirement, Timestamp, VariantArray, parse_time};
use yew::prelude::*;

use super::context::{StateProps, use_controls};
use super::controls::{Choice, is_checked, value_of};
use crate::protocol;
use crate::state::{Action, ConditionChange, Focus};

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
                    chosen={state.conditions.profile}
                    on_choice={change.reform(ConditionChange::Profile)}
                />
                <ParsedField<Head>
                    label="Must hold the event SEQ:HASH"
                    advice="a head is an event's number, a colon and all 64 digits of its hash"
                    parse={Callback::from(|text: String| text.parse().ok())}
                    on_change={change.reform(ConditionChange::Head)}
                />
                <ParsedField<Timestamp>
                    label="Judge keys as of this time"
                    advice="give a time such as 2026-12-31T09:00:00Z, or a date"
                    parse={Callback::from(|text: String| parse_time(text.trim()).ok())}
                    on_change={change.reform(ConditionChange::At)}
                />
            </details>
        </section>
    }
}

fn count_set(conditions: &protocol::Conditions) -> usize {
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

#[derive(PartialEq, Properties)]
struct ParsedFieldProps<T: PartialEq + 'static> {
    label: AttrValue,
    /// What to say of text that cannot be parsed.
    advice: AttrValue,
    parse: Callback<String, Option<T>>,
    on_change: Callback<Option<T>>,
}

#[component]
fn ParsedField<T: PartialEq + 'static>(props: &ParsedFieldProps<T>) -> Html {
    let is_malformed = use_state(|| false);
    let set_malformed = is_malformed.setter();
    let parse = props.parse.clone();
    let onchange = props.on_change.reform(move |event: Event| {
        let text = value_of(&event);
        let is_empty = text.trim().is_empty();
        let value = parse.emit(text);
        set_malformed.set(value.is_none() && !is_empty);
        value
    });
    html! {
        <>
            <label class="field">
                <span>{&props.label}</span>
                <input type="text" spellcheck="false" {onchange} />
            </label>
            <p class="error" role="alert">
                if *is_malformed {
                    {format!("Not applied: {}.", props.advice)}
                }
            </p>
        </>
    }
}
