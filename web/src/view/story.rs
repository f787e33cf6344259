//! The story of the work, one page of rows at a time. The other rows stay in the worker.

use perito_core::VariantArray;
use perito_core::story::{Actor, Category, Filter, Row};
use yew::prelude::*;

use super::chain::Chain;
use super::context::{Shared, StateProps, use_controls};
use super::controls::{Button, Choice, value_of};
use super::item::ItemView;
use super::text::text;
use crate::protocol::{ROWS_PER_PAGE, RowPage};
use crate::state::{Action, Focus};

#[component]
pub fn StoryView(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let Some(details) = reader.details.clone() else {
        return Html::default();
    };
    if !details.has_story {
        return Html::default();
    }
    let is_judged = report.is_judged();
    if !is_judged && !reader.is_revealed {
        return hidden_content();
    }
    let class = classes!("story", (!is_judged).then_some("unverified"));
    let title = if is_judged {
        "The work"
    } else {
        "Unverified content: anything here may be false"
    };
    html! {
        <section {class} aria-labelledby={Focus::Story.id()}>
            <h2 id={Focus::Story.id()} tabindex="-1">{title}</h2>
            if let Some((tone, note)) = report.story_note() {
                <p class={classes!("quiet", "toned", tone.name())}>{note}</p>
            }
            if !details.chain_segments.is_empty() {
                <Chain details={Shared(details)} />
            }
            <Filters filter={reader.filter.clone()} />
            if let Some(page) = &reader.page {
                <Rows page={Shared(page.clone())} />
            }
        </section>
    }
}

fn hidden_content() -> Html {
    html! {
        <section class="panel" aria-labelledby={Focus::Story.id()}>
            <h2 id={Focus::Story.id()}>{"The content is hidden"}</h2>
            <p>{"This file is not known to be intact, so anything in it may be false."}</p>
            <Button action={Action::RevealUnverified}>{"Show the unverified content"}</Button>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct FiltersProps {
    filter: Filter,
}

#[component]
fn Filters(FiltersProps { filter }: &FiltersProps) -> Html {
    let act = use_controls().act;
    let on_search = on_edit(&act, filter, |filter, event: InputEvent| {
        filter.search = value_of(&event);
    });
    let on_category = on_edit(&act, filter, |filter, category| filter.category = category);
    let on_actor = on_edit(&act, filter, |filter, actor| filter.actor = actor);
    html! {
        <div class="filters" role="search">
            <label class="field wide">
                <span>{"Search"}</span>
                <input type="search" value={filter.search.clone()} oninput={on_search} />
            </label>
            <Choice<Category>
                label="Kind"
                none="any"
                cases={Category::VARIANTS}
                chosen={filter.category}
                on_choice={on_category}
            />
            <Choice<Actor>
                label="Actor"
                none="any"
                cases={Actor::VARIANTS}
                chosen={filter.actor}
                on_choice={on_actor}
            />
        </div>
    }
}

/// A callback that sets the filter to an edited copy of `filter`.
fn on_edit<T: 'static>(
    act: &Callback<Action>,
    filter: &Filter,
    edit: fn(&mut Filter, T),
) -> Callback<T> {
    let filter = filter.clone();
    act.reform(move |input| {
        let mut filter = filter.clone();
        edit(&mut filter, input);
        Action::SetFilter(filter)
    })
}

#[derive(PartialEq, Properties)]
struct RowsProps {
    page: Shared<RowPage>,
}

#[component]
fn Rows(RowsProps { page }: &RowsProps) -> Html {
    let position = if page.total == 0 {
        "Nothing matches.".into()
    } else {
        let last = page.offset + page.rows.len();
        format!("Steps {} to {last} of {}", page.offset + 1, page.total)
    };
    let sections = page
        .rows
        .chunk_by(|one, other| one.section.index == other.section.index);
    html! {
        <>
            <div class="pager">
                <p class="quiet" aria-live="polite">{position}</p>
                {page_buttons(page)}
            </div>
            for rows in sections { {card(rows, page.sought)} }
            <div class="pager">{page_buttons(page)}</div>
        </>
    }
}

fn page_buttons(page: &RowPage) -> Html {
    let previous = page.offset.saturating_sub(ROWS_PER_PAGE);
    let next = page.offset + page.rows.len();
    let is_first = page.offset == 0;
    let is_last = next == page.total;
    html! {
        if page.total > ROWS_PER_PAGE {
            <Button disabled={is_first} action={Action::TurnTo(previous)}>{"Earlier"}</Button>
            <Button disabled={is_last} action={Action::TurnTo(next)}>{"Later"}</Button>
            <Button disabled={is_last} action={Action::TurnTo(page.total)}>{"Last"}</Button>
        }
    }
}

/// The rows of one turn, or of one part of a receipt or record.
fn card(rows: &[Row], sought: Option<usize>) -> Html {
    let Some(Row { section, index, .. }) = rows.first() else {
        return Html::default();
    };
    html! {
        <div class="card" key={*index}>
            <h3>
                {&section.title}
                if let Some(case) = &section.case {
                    <span class="quiet">{text(case)}</span>
                }
            </h3>
            <ol>{for rows.iter().map(|each| row(each, sought))}</ol>
        </div>
    }
}

fn row(row: &Row, sought: Option<usize>) -> Html {
    // A claim is drawn side by side with the evidence for it.
    let is_pair = row.category == Category::Claim && row.items.len() == 2;
    let class = classes!(
        "row",
        row.category.name(),
        is_pair.then_some("pair"),
        (sought == Some(row.index)).then_some("sought")
    );
    html! {
        <li key={row.index} id={Focus::StoryRow(row.index).id()} {class} tabindex="-1">
            for item in &row.items { <ItemView item={item.clone()} /> }
        </li>
    }
}
