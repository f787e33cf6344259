//! Reading the story of one result.

use perito_core::report::Citation;
use perito_core::story::Filter;
use perito_testkit::Ledger;

use super::page::*;
use crate::protocol::ROWS_PER_PAGE;
use crate::state::{Action, Effect, Focus};

#[test]
fn unverified_content_is_not_even_fetched_until_it_is_asked_for() {
    let mut page = Page::default();
    page.drop_examples(&["tampered.proofpack.json"]);
    assert_eq!(page.act(Action::JumpTo(Citation::Seq(1))).rows(), None);
    assert!(page.act(Action::RevealUnverified).rows().is_some());
    assert_eq!(
        page.drop_examples(&["tampered.proofpack.json"]).rows(),
        None
    );
}

/// The offset of the rows in view, how many they are, and how many pass the filter.
fn rows_in_view(page: &Page) -> (usize, usize, usize) {
    let rows = page.rows().unwrap();
    (rows.offset, rows.rows.len(), rows.total)
}

#[test]
fn only_a_page_of_rows_leaves_the_worker_and_a_jump_undoes_the_filter() {
    let mut ledger = Ledger::started();
    for seq in 1..500 {
        ledger = ledger.says(&format!("step {seq}."));
    }
    let mut page = Page::default();
    page.drop_file("a.jsonl", ledger.text());
    assert_eq!(rows_in_view(&page), (0, ROWS_PER_PAGE, 500));

    page.act(Action::TurnTo(500));
    assert_eq!(rows_in_view(&page), (480, 20, 500));

    page.act(Action::SetFilter(Filter {
        search: "STEP 77.".into(),
        ..Filter::default()
    }));
    assert_eq!(rows_in_view(&page), (0, 1, 1));

    page.act(Action::JumpTo(Citation::Seq(333)));
    assert_eq!(rows_in_view(&page), (320, ROWS_PER_PAGE, 500));
    let focus = Effect::Focus(Focus::StoryRow(333));
    assert_eq!(page.effects.last(), Some(&focus));
}
