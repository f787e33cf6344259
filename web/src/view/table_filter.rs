//! The controls that narrow the table, one for each of its columns.

use std::collections::BTreeSet;

use perito_core::report::TestsState;
use yew::prelude::*;

use super::controls::{Choice, is_checked, value_of};
use crate::state::{Action, TableFilter, TableRow};

/// `rows` are all of the table's. The menus offer only what some row has.
pub fn table_filter(filter: &TableFilter, rows: &[TableRow<'_>], act: &Callback<Action>) -> Html {
    let people: BTreeSet<String> = rows.iter().map(TableRow::who).collect();
    let findings = rows.iter().flat_map(|row| row.report.open_findings());
    let rules: BTreeSet<String> = findings.map(|finding| finding.rule.to_string()).collect();
    let mut states: Vec<TestsState> = rows.iter().filter_map(TableRow::tests).collect();
    states.sort_by_key(|state| state.title());
    states.dedup();
    let troubled: usize = rows.iter().filter(|row| row.needs_attention()).count();
    html! {
        <div class="filters" role="search">
            <label class="field wide">
                <span>{"Asked, or the file"}</span>
                <input type="search" value={filter.search.clone()}
                    oninput={on_edit(act, filter, |filter, event: InputEvent| filter.search = value_of(&event))} />
            </label>
            <Choice<String> label="Who" none="anyone" cases={Vec::from_iter(people)} chosen={filter.who.clone()}
                on_choice={on_edit(act, filter, |filter, who| filter.who = who)} />
            <label class="field">
                <span>{"From"}</span>
                <input type="date" value={filter.from.clone()}
                    onchange={on_edit(act, filter, |filter, event: Event| filter.from = value_of(&event))} />
            </label>
            <label class="field">
                <span>{"Until"}</span>
                <input type="date" value={filter.to.clone()}
                    onchange={on_edit(act, filter, |filter, event: Event| filter.to = value_of(&event))} />
            </label>
            <Choice<TestsState> label="Tests" none="any" cases={states} chosen={filter.tests}
                on_choice={on_edit(act, filter, |filter, tests| filter.tests = tests)} />
            <Choice<String> label="Open finding" none="any or none" cases={Vec::from_iter(rules)} chosen={filter.rule.clone()}
                on_choice={on_edit(act, filter, |filter, rule| filter.rule = rule)} />
            <label class="tick whole">
                <input type="checkbox" checked={filter.needs_attention}
                    onchange={on_edit(act, filter, |filter, event: Event| filter.needs_attention = is_checked(&event))} />
                {format!("Only those that need attention ({troubled})")}
            </label>
        </div>
    }
}

/// A callback that sets the filter to an edited copy of `filter`.
fn on_edit<T: 'static>(
    act: &Callback<Action>,
    filter: &TableFilter,
    edit: fn(&mut TableFilter, T),
) -> Callback<T> {
    let filter: TableFilter = filter.clone();
    act.reform(move |input| {
        let mut filter: TableFilter = filter.clone();
        edit(&mut filter, input);
        Action::FilterTable(filter)
    })
}
