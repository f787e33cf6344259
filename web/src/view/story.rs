//! The story of the work, one page of rows at a time. The other rows stay in the worker.

use std::collections::BTreeSet;

use perito_core::report::Citation;
use perito_core::story::{Actor, Category, Filter, Row, fold_reads};
use perito_core::{Report, VariantArray};
use yew::prelude::*;

use super::chain::Chain;
use super::context::{Shared, StateProps, use_controls};
use super::controls::{Button, Choice, value_of};
use super::item::ItemView;
use super::outline::Outline;
use super::text::text;
use crate::protocol::{ROWS_PER_PAGE, RowPage};
use crate::state::{Action, Focus, Reader};

#[component]
pub fn StoryView(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let Some(details) = reader.details.clone() else {
        return Html::default();
    };
    if details.row_count == 0 {
        return Html::default();
    }
    let is_judged = report.is_judged();
    if !is_judged && !reader.is_revealed {
        return hidden_content();
    }
    let is_long = details.row_count > ROWS_PER_PAGE;
    let has_outline = !details.turns.is_empty() && (is_long || details.turn_count > 1);
    let shows_steps = reader.shows_steps || !is_long || !has_outline;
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
            if has_outline {
                <Outline details={Shared(details.clone())} />
            }
            if !details.chain_segments.is_empty() {
                <Chain details={Shared(details.clone())} />
            }
            <Filters filter={reader.filter.clone()} />
            <p class="quiet searching" aria-live="polite">
                if reader.is_loading() && !reader.filter.search.is_empty() {
                    {"Searching…"}
                }
            </p>
            if !shows_steps {
                <Button class="link" action={Action::TurnTo(0)}>
                    {format!("Show all {} steps", details.row_count)}
                </Button>
            } else if let Some(page) = &reader.page {
                <Rows page={Shared(page.clone())} search={reader.filter.search.trim().to_owned()} />
            }
            {finding_bar(report, reader)}
        </section>
    }
}

/// After a link to a finding, this stays in view and leads to the others.
fn finding_bar(report: &Report, reader: &Reader) -> Html {
    let Some(cited) = &reader.cited else {
        return Html::default();
    };
    // Findings that start at the same place are one stop.
    let mut stops: Vec<&Citation> = Vec::new();
    let mut seen = BTreeSet::new();
    for first in report.open_findings().filter_map(|it| it.evidence.first()) {
        if seen.insert(first) {
            stops.push(first);
        }
    }
    let findings = || report.open_findings();
    let finding = findings()
        .find(|it| it.evidence.first() == Some(cited))
        .or_else(|| findings().find(|it| it.evidence.contains(cited)));
    let Some(finding) = finding else {
        return Html::default();
    };
    let position = stops
        .iter()
        .position(|stop| Some(*stop) == finding.evidence.first());
    let position = position.unwrap_or(0);
    let step = |target: Option<usize>, label: &'static str| {
        let stop = target.and_then(|index| stops.get(index).copied());
        let action = Action::JumpTo(stop.unwrap_or(cited).clone());
        html! { <Button disabled={stop.is_none()} {action}>{label}</Button> }
    };
    html! {
        <nav class="finding-bar" aria-label="Findings in the work">
            <span class="tag finding">{format!("{} {}", finding.severity, finding.rule)}</span>
            {step(position.checked_sub(1), "Previous finding")}
            {step(Some(position + 1), "Next finding")}
            <Button class="link" action={Action::Focus(Focus::Findings)}>{"All findings"}</Button>
        </nav>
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
    search: AttrValue,
}

#[component]
fn Rows(RowsProps { page, search }: &RowsProps) -> Html {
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
            for rows in sections { {card(rows, page.sought, search)} }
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
fn card(rows: &[Row], sought: Option<usize>, search: &AttrValue) -> Html {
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
            <ol>{for fold_reads(rows).map(|rows| group(rows, sought, search))}</ol>
        </div>
    }
}

/// One row, or a run of reads and searches. A run is open if a link or a search leads into it.
fn group(rows: &[Row], sought: Option<usize>, search: &AttrValue) -> Html {
    match rows {
        [] => Html::default(),
        [only] => row(only, sought, search),
        [first, ..] => {
            let open = !search.is_empty() || rows.iter().any(|row| Some(row.index) == sought);
            html! {
                <li key={first.index} class="reads">
                    <details {open}>
                        <summary>{format!("{} reads and searches", rows.len())}</summary>
                        <ol>{for rows.iter().map(|each| row(each, sought, search))}</ol>
                    </details>
                </li>
            }
        }
    }
}

fn row(row: &Row, sought: Option<usize>, search: &AttrValue) -> Html {
    // A claim is drawn side by side with the evidence for it.
    let is_pair = row.category == Category::Claim && row.items.len() == 2;
    let is_sought = sought == Some(row.index);
    let class = classes!(
        "row",
        row.category.name(),
        is_pair.then_some("pair"),
        is_sought.then_some("sought")
    );
    html! {
        <li key={row.index} id={Focus::StoryRow(row.index).id()} {class} tabindex="-1">
            for item in &row.items { <ItemView item={item.clone()} {search} {is_sought} /> }
        </li>
    }
}
