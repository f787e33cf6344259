//! Reading one result.

use perito_core::report::Citation;
use perito_core::story::Filter;
use perito_testkit::Ledger;

use super::page::*;
use crate::state::{Action, Effect, Focus, Move, Scroll, Tab, Target};

fn search(text: &str) -> Move {
    Move::SetFilter(Filter {
        search: text.into(),
        ..Filter::default()
    })
}

fn long_story() -> Page {
    let mut ledger = Ledger::started();
    for seq in 1..500 {
        ledger = ledger.says(&format!("step {seq}."));
    }
    let mut page = Page::default();
    page.drop_file("a.jsonl", ledger.text());
    page
}

fn rows(page: &mut Page) -> Vec<usize> {
    page.steps().iter().map(|step| step.row.index).collect()
}

#[test]
fn unverified_content_is_not_even_fetched_until_it_is_asked_for() {
    let mut page = Page::default();
    page.drop_examples(&["tampered.proofpack.json"]);
    page.go(Move::ToStep(Target::Cited(Citation::Seq(1))))
        .go(search("fix"));
    assert!(page.steps().is_empty() && page.state.reader.as_ref().unwrap().hits.is_none());
    assert!(!page.go(Move::RevealUnverified).steps().is_empty());
    assert!(
        page.drop_examples(&["tampered.proofpack.json"])
            .steps()
            .is_empty()
    );
}

#[test]
fn only_the_rows_near_the_window_leave_the_worker() {
    let mut page = long_story();
    assert_eq!(rows(&mut page), Vec::from_iter(0..20));
    page.go(Move::RowsInView(490, 470..500));
    assert_eq!(rows(&mut page), Vec::from_iter(460..500));
    page.go(Move::ToStep(Target::Cited(Citation::Seq(333))));
    assert_eq!(rows(&mut page), Vec::from_iter(320..360));
    assert_eq!(page.effects.last(), Some(&Effect::Focus(Focus::Row(333))));
}

#[test]
fn a_search_lands_on_each_hit_among_its_neighbours_and_back_restores_it() {
    let mut page = long_story();
    page.go(search("STEP 7"));
    assert_eq!(page.effects.last(), Some(&Effect::ShowRow(7)));
    page.go(Move::ToHit { is_next: true });
    assert_eq!(page.effects.last(), Some(&Effect::ShowRow(70)));
    assert!(rows(&mut page).contains(&69));

    page.state.note_scroll(Scroll::Row(69, 12.0));
    page.go(Move::ToStep(Target::Row(400)))
        .go(search(""))
        .go(Move::Revisit(1));
    assert_eq!(page.state.place.filter.search, "STEP 7");
    assert_eq!(
        page.effects.last(),
        Some(&Effect::Scroll(Scroll::Row(69, 12.0)))
    );
    assert_eq!(page.go(Move::Revisit(0)).state.place.tab, Tab::Summary);
}

#[test]
fn the_history_can_lead_into_a_result_that_is_not_open_or_is_gone() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET, "shortcuts.proofpack.json"]);
    page.go(Move::Open(1))
        .go(Move::ToStep(Target::Cited(Citation::Seq(3))))
        .go(Move::BackToTable);
    assert!(page.go(Move::Revisit(2)).state.target_row().is_some());
    page.go(Move::Revisit(3))
        .act(Action::RemoveFile(1))
        .go(Move::Revisit(2));
    assert_eq!(
        (page.state.target_row(), page.report().file.as_str()),
        (None, PACKET)
    );
    assert_eq!(page.go(Move::Revisit(usize::MAX)).report().file, PACKET);
}

#[test]
fn only_the_last_search_that_was_typed_meanwhile_is_run() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).steps();
    let mut sent = Vec::new();
    for text in ["2", "24", "24 p", "24 passed in"] {
        sent.extend(page.state.apply(search(text).into()));
    }
    let [Effect::Visit(_), Effect::Send(first)] = &sent[..] else {
        panic!("{sent:?}")
    };
    page.answer(first.clone());
    let hits = page.state.reader.as_ref().unwrap().hits.as_ref().unwrap();
    assert_eq!(
        (hits.filter.search.as_str(), hits.rows.len()),
        ("24 passed in", 1)
    );
}
