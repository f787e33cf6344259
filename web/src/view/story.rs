//! The work, a page of rows at a time. The rest stays in the worker.

use perito_core::VariantArray;
use perito_core::story::{Actor, Category, Filter, Row};
use yew::prelude::*;

use super::item::ItemView;
use super::parts::{Button, Choice, text, value_of};
use super::strip::Strip;
use super::{Shared, StateProps, use_controls};
use crate::protocol::{ROWS_PER_PAGE, RowPage};
use crate::state::{Action, STORY_ID};

#[component]
pub(super) fn StoryView(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let Some(details) = reader.details.clone().filter(|details| details.has_story) else {
        return Html::default();
    };
    let is_intact = report.is_intact();
    if !is_intact && !reader.is_revealed {
        return html! {
            <section class="panel" aria-labelledby={STORY_ID}>
                <h2 id={STORY_ID}>{"The content is hidden"}</h2>
                <p>{"This file is not known to be intact, so anything in it may be false."}</p>
                <Button action={Action::RevealUnverified}>{"Show the unverified content"}</Button>
            </section>
        };
    }
    html! {
        <section class={classes!("story", (!is_intact).then_some("unverified"))} aria-labelledby={STORY_ID}>
            <h2 id={STORY_ID} tabindex="-1">{if is_intact { "The work" } else { "Unverified content: anything here may be false" }}</h2>
            if !details.chain_segments.is_empty() { <Strip details={Shared(details)} /> }
            <Filters filter={reader.filter.clone()} />
            if let Some(page) = &reader.page { <Rows page={Shared(page.clone())} /> }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct FiltersProps {
    filter: Filter,
}

#[component]
fn Filters(FiltersProps { filter }: &FiltersProps) -> Html {
    let set = use_controls().act.reform(Action::SetFilter);
    let [for_search, for_category, for_actor] = std::array::from_fn(|_| filter.clone());
    let oninput = set.reform(move |event: InputEvent| Filter {
        search: value_of(&event),
        ..for_search.clone()
    });
    let on_category = set.reform(move |category| Filter {
        category,
        ..for_category.clone()
    });
    let on_actor = set.reform(move |actor| Filter {
        actor,
        ..for_actor.clone()
    });
    html! {
        <div class="filters" role="search">
            <label class="field wide"><span>{"Search"}</span><input type="search" value={filter.search.clone()} {oninput} /></label>
            <Choice<Category> label="Kind" none="any" cases={Category::VARIANTS} chosen={filter.category} on_choice={on_category} />
            <Choice<Actor> label="Actor" none="any" cases={Actor::VARIANTS} chosen={filter.actor} on_choice={on_actor} />
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct RowsProps {
    page: Shared<RowPage>,
}

#[component]
fn Rows(RowsProps { page }: &RowsProps) -> Html {
    let end = page.offset + page.rows.len();
    let position = if page.total == 0 {
        "Nothing matches.".into()
    } else {
        format!("Steps {} to {end} of {}", page.offset + 1, page.total)
    };
    let turners = html! {
        if page.total > ROWS_PER_PAGE {
            <Button disabled={page.offset == 0} action={Action::TurnTo(page.offset.saturating_sub(ROWS_PER_PAGE))}>{"Earlier"}</Button>
            <Button disabled={end == page.total} action={Action::TurnTo(end)}>{"Later"}</Button>
            <Button disabled={end == page.total} action={Action::TurnTo(page.total)}>{"Last"}</Button>
        }
    };
    html! {
        <>
            <div class="pager"><p class="quiet" aria-live="polite">{position}</p>{turners.clone()}</div>
            for rows in page.rows.chunk_by(|one, other| one.section.index == other.section.index) { {card(rows, page.sought)} }
            <div class="pager">{turners}</div>
        </>
    }
}

/// One turn, or one part of a receipt or record.
fn card(rows: &[Row], sought: Option<usize>) -> Html {
    let Some(Row { section, index, .. }) = rows.first() else {
        return Html::default();
    };
    let row = |row: &Row| {
        let is_pair = row.category == Category::Claim && row.items.len() == 2;
        let class = classes!(
            "row",
            row.category.name(),
            is_pair.then_some("pair"),
            (sought == Some(row.index)).then_some("sought")
        );
        html! {
            <li key={row.index} id={format!("row-{}", row.index)} {class} tabindex="-1">
                for item in &row.items { <ItemView item={item.clone()} /> }
            </li>
        }
    };
    html! {
        <div class="card" key={*index}>
            <h3>{&section.title}if let Some(case) = &section.case { <span class="quiet">{text(case)}</span> }</h3>
            <ol>{for rows.iter().map(row)}</ol>
        </div>
    }
}
