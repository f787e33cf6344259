//! The search box in a result's header.

use perito_core::story::Filter;
use yew::prelude::*;

use super::context::{StateProps, use_controls};
use super::controls::{Button, value_of};
use crate::state::{Action, Move, State};

/// The text to mark: that of the last search that has finished.
pub fn searched_text(state: &State) -> &str {
    let hits = state
        .reader
        .as_ref()
        .and_then(|reader| reader.hits.as_ref());
    hits.map_or("", |hits| hits.filter.search.trim())
}

#[component]
pub fn Search(StateProps { state }: &StateProps) -> Html {
    let act = use_controls().act;
    let filter: Filter = state.place.filter.clone();
    let oninput = act.reform(move |event: InputEvent| {
        Action::Move(Move::SetFilter(Filter {
            search: value_of(&event),
            ..filter.clone()
        }))
    });
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            act.emit(Action::Move(Move::ToHit {
                is_next: !event.shift_key(),
            }));
        }
    };
    let Some(reader) = &state.reader else {
        return Html::default();
    };
    let hits = reader
        .hits
        .as_ref()
        .filter(|_| !state.place.filter.is_empty());
    let position = hits
        .zip(state.target_row())
        .and_then(|(hits, row)| hits.rows.binary_search(&row).ok());
    let count: String = match (hits, position) {
        _ if reader.is_searching() => "Searching…".to_owned(),
        (None, _) => String::new(),
        (Some(hits), _) if hits.rows.is_empty() => "No hits".to_owned(),
        (Some(hits), Some(position)) => format!("{} of {}", position + 1, hits.rows.len()),
        (Some(hits), None) => perito_core::text::plural(hits.rows.len(), "hit"),
    };
    html! {
        <div class="search" role="search">
            <label>
                <span class="visually-hidden">{"Search"}</span>
                <input type="search" placeholder="Search the steps" value={state.place.filter.search.clone()} {oninput} {onkeydown} />
            </label>
            <span class="quiet hits" aria-live="polite">{count}</span>
            if hits.is_some_and(|hits| !hits.rows.is_empty()) {
                for (is_next, arrow, name) in [(false, "↑", "Previous hit"), (true, "↓", "Next hit")] {
                    <Button class="small" action={Action::Move(Move::ToHit { is_next })}>
                        <span class="visually-hidden">{name}</span><span aria-hidden="true">{arrow}</span>
                    </Button>
                }
            }
        </div>
    }
}
