//! Small pieces that many components use.

use perito_core::report::Tone;
use perito_core::text::{visible, visible_block};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::use_controls;
use crate::browser;
use crate::protocol::Origin;
use crate::state::Action;

/// One line of untrusted text, with control and bidirectional characters spelled out.
pub fn text(text: &str) -> Html {
    visible(text).into_owned().into()
}

/// The same, for text of several lines.
pub fn block(text: &str) -> Html {
    visible_block(text).into()
}

/// Each tone has a shape of its own, so that none is told by colour alone.
pub fn icon(tone: Tone) -> Html {
    let path = match tone {
        Tone::Good => "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zM7.5 12.5l3 3 6-6.5",
        Tone::Caution => "M12 3l10 17.5H2zM12 10v4.5M12 17.4v.2",
        Tone::Bad => "M8 2.5h8L21.5 8v8L16 21.5H8L2.5 16V8zM9 9l6 6M15 9l-6 6",
        Tone::Neutral => "M12 2.5a9.5 9.5 0 1 0 0 19 9.5 9.5 0 0 0 0-19zM8 12h8",
    };
    html! { <svg class={classes!("icon", tone.name())} viewBox="0 0 24 24" aria-hidden="true"><path d={path} /></svg> }
}

#[derive(PartialEq, Properties)]
pub struct ButtonProps {
    pub action: Action,
    pub children: Html,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub id: Option<AttrValue>,
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let action = props.action.clone();
    let onclick = use_controls().act.reform(move |_| action.clone());
    html! {
        <button type="button" id={props.id.clone()} class={props.class.clone()} disabled={props.disabled} {onclick}>
            {props.children.clone()}
        </button>
    }
}

#[derive(PartialEq, Properties)]
pub struct PickerProps {
    pub label: AttrValue,
    pub origin: Origin,
    #[prop_or_default]
    pub class: Classes,
}

/// A file input that looks like a button.
#[component]
pub fn Picker(
    PickerProps {
        label,
        origin,
        class,
    }: &PickerProps,
) -> Html {
    let origin = *origin;
    let onchange = use_controls().take.reform(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = browser::listed(input.files());
        // So that the same file can be chosen again.
        input.set_value("");
        (files, origin)
    });
    html! {
        <label class={classes!("button", class.clone())}>
            {label}<input class="spoken" type="file" multiple=true webkitdirectory={origin == Origin::Folder} {onchange} />
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct ChoiceProps<T: PartialEq + 'static> {
    pub label: AttrValue,
    /// What choosing none of the cases is called.
    pub none: AttrValue,
    pub cases: &'static [T],
    pub chosen: Option<T>,
    pub on_choice: Callback<Option<T>>,
}

#[component]
pub fn Choice<T: Copy + PartialEq + ToString + 'static>(props: &ChoiceProps<T>) -> Html {
    let (select, cases) = (use_node_ref(), props.cases);
    let index = cases
        .iter()
        .position(|case| Some(*case) == props.chosen)
        .map_or(0, |index| index + 1);
    // Once a user has picked, a select no longer follows its options' attributes.
    use_effect_with((select.clone(), index), |(select, index)| {
        select
            .cast::<HtmlSelectElement>()
            .inspect(|select| select.set_selected_index(*index as i32));
    });
    let onchange = props.on_choice.reform(move |event: Event| {
        let index = event
            .target_unchecked_into::<HtmlSelectElement>()
            .selected_index()
            - 1;
        cases.get(usize::try_from(index).ok()?).copied()
    });
    html! {
        <label class="field">
            <span>{&props.label}</span>
            <select ref={select} {onchange}>
                <option>{&props.none}</option>
                for case in cases { <option>{case.to_string()}</option> }
            </select>
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct MoreProps {
    pub shown: UseStateHandle<usize>,
    pub total: usize,
}

/// Lengthens a list that is drawn only in part.
#[component]
pub fn More(MoreProps { shown, total }: &MoreProps) -> Html {
    let (handle, left) = (shown.clone(), total.saturating_sub(**shown));
    let onclick = move |_| handle.set(*handle * 2);
    html! { if left > 0 { <button type="button" class="link" {onclick}>{format!("Show more ({left} left)")}</button> } }
}

pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn is_checked(event: &Event) -> bool {
    event.target_unchecked_into::<HtmlInputElement>().checked()
}
