//! Buttons, pickers and menus that many components use.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::context::use_controls;
use crate::browser;
use crate::protocol::Origin;
use crate::state::Action;

#[derive(PartialEq, Properties)]
pub struct ButtonProps {
    pub action: Action,
    pub children: Html,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub id: Option<AttrValue>,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let action = props.action.clone();
    let onclick = use_controls().act.filter_reform(move |event: MouseEvent| {
        let is_second_of_a_double_click = event.detail() > 1;
        if is_second_of_a_double_click && action.is_in_a_shifting_list() {
            return None;
        }
        Some(action.clone())
    });
    let onclick = move |event: MouseEvent| {
        onclick.emit(event);
    };
    html! {
        <button
            type="button"
            id={props.id.clone()}
            class={props.class.clone()}

            {onclick}
        >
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
pub fn Picker(props: &PickerProps) -> Html {
    let origin = props.origin;
    let onchange = use_controls().give_files.reform(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = browser::listed_files(input.files());
        // Unless the input is emptied, choosing the same file again fires no event.
        input.set_value("");
        (files, origin)
    });
    html! {
        <label class={classes!("button", props.class.clone())}>
            {&props.label}
            <input
                class="visually-hidden"
                type="file"
                multiple=true
                webkitdirectory={origin == Origin::Folder}
                {onchange}
            />
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct ChoiceProps<T: PartialEq + 'static> {
    pub label: AttrValue,
    /// The text of the first option, which stands for `None`.
    pub none: AttrValue,
    pub cases: Vec<T>,
    pub chosen: Option<T>,
    pub on_choice: Callback<Option<T>>,
}

/// A menu of cases.
#[component]
pub fn Choice<T: Clone + PartialEq + ToString + 'static>(props: &ChoiceProps<T>) -> Html {
    let select = use_node_ref();
    let cases: Vec<T> = props.cases.clone();
    let selected = match cases
        .iter()
        .position(|case| Some(case) == props.chosen.as_ref())
    {
        Some(index) => index + 1,
        None => 0,
    };
    // Once the user has picked an option, browsers ignore the `selected` attribute, so the
    // selection is set through the element.
    use_effect_with((select.clone(), selected), |(select, selected)| {
        if let Some(select) = select.cast::<HtmlSelectElement>() {
            select.set_selected_index(*selected as i32);
        }
    });
    let onchange = props.on_choice.reform(move |event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let index = usize::try_from(select.selected_index() - 1).ok()?;
        cases.get(index).cloned()
    });
    html! {
        <label class="field">
            <span>{&props.label}</span>
            <select ref={select} {onchange}>
                <option>{&props.none}</option>
                for case in &props.cases { <option>{super::text::text(&case.to_string())}</option> }
            </select>
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct ShowMoreProps {
    /// How many of the list's items are drawn.
    pub shown: UseStateHandle<usize>,
    pub total: usize,
}

/// Doubles the part of a long list that is drawn.
#[component]
pub fn ShowMore(props: &ShowMoreProps) -> Html {
    let shown = props.shown.clone();
    let left = props.total.saturating_sub(*shown);
    let onclick = move |_| shown.set(*shown * 2);
    html! {
        if left > 0 {
            <button type="button" class="link" {onclick}>
                {format!("Show more ({left} left)")}
            </button>
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct DisclosureProps {
    pub label: AttrValue,
    pub children: Html,
}

/// Details whose elements are made only once they are opened.
#[component]
pub fn Disclosure(DisclosureProps { label, children }: &DisclosureProps) -> Html {
    let was_opened = use_state_eq(|| false);
    let open = was_opened.setter();
    html! {
        <details ontoggle={move |_| open.set(true)}>
            <summary>{label}</summary>
            if *was_opened { {children.clone()} }
        </details>
    }
}

/// For a group of buttons that is one stop for the Tab key: the arrow keys, Home and End move along it.
/// The group has the attribute `data-arrows`.
pub fn move_with_arrows(event: KeyboardEvent) {
    let Some(focused) = event.target_dyn_into::<Element>() else {
        return;
    };
    let Ok(Some(group)) = focused.closest("[data-arrows]") else {
        return;
    };
    let buttons = group.get_elements_by_tag_name("button");
    let last: u32 = buttons.length().saturating_sub(1);
    let position: u32 = (0..=last)
        .find(|index| buttons.item(*index).as_ref() == Some(&focused))
        .unwrap_or(0);
    let next: u32 = match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => position.saturating_sub(1),
        "ArrowRight" | "ArrowDown" => last.min(position + 1),
        "Home" => 0,
        "End" => last,
        _ => return,
    };
    event.prevent_default();
    if let Some(Ok(button)) = buttons.item(next).map(JsCast::dyn_into::<HtmlElement>) {
        // If the button cannot take the focus, that stays where it is.
        let _ = button.focus();
    }
}

pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn is_checked(event: &Event) -> bool {
    event.target_unchecked_into::<HtmlInputElement>().checked()
}
