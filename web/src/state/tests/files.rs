//! Giving the page files.

use perito_core::Verdict::{Invalid, Unconfirmed, Verified};
use perito_testkit::{Key, Ledger, Packet, examples};

use super::page::*;
use crate::protocol::{Address, Origin, WorkerError};
use crate::state::{Action, Column, Effect};

#[test]
fn a_ledger_and_an_artifact_are_compared_with_the_evidence_on_the_page() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    page.drop_examples(&["refund-fix.ledger.jsonl", "AGENTS.md"]);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.report().disclosed.is_some());
    assert!(page.report().gate.met);

    page.drop_file("transcript.txt", "something else");
    assert!(!page.report().gate.met);
    assert_eq!(page.act(Action::StopComparing).report().cross_checks, []);
}

#[test]
fn new_evidence_replaces_the_old() {
    let tampered = example("tampered.proofpack.json");
    let cases = [
        ("other.jsonl", Ledger::started().text().into(), Unconfirmed),
        ("tampered.proofpack.json", tampered, Invalid),
        ("package.json", "{}".into(), Invalid),
        ("empty.json", vec![], Invalid),
    ];
    for (name, bytes, verdict) in cases {
        let mut page = Page::default();
        page.drop_examples(&[PACKET]).drop_file(name, bytes);
        assert_eq!(page.verdicts(), [verdict], "{name}");
        assert_eq!(page.report().file, name);
    }
}

#[test]
fn a_file_that_is_all_there_is_gets_a_verdict_whatever_it_holds() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).act(Action::StartOver);
    assert_eq!(page.drop_file("notes.txt", "hello").verdicts(), [Invalid]);
}

#[test]
fn a_fuller_packet_can_be_picked_for_comparison() {
    let full = Packet::of(&examples::careful_work()).file();
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    page.give(
        vec![("full.proofpack.json".into(), full)],
        Origin::Comparison,
    );
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.report().disclosed.is_some());
}

#[test]
fn a_folder_gives_a_table_with_failures_first_and_damage_hides_nothing() {
    let mut files = all_examples();
    files.push(("package.json".into(), "{}".into()));
    files.push(("saved.json".into(), "<html>".into()));
    let mut page = Page::default();
    page.give(files, Origin::Folder).act(Action::AcceptOffers);
    let failures_first = [vec![Invalid; 2], vec![Verified; 7]].concat();
    assert_eq!(page.verdicts(), failures_first);
    assert_eq!(page.state.results.unused, ["package.json"]);

    page.act(Action::SortBy(Column::Result));
    assert_eq!(page.verdicts()[0], Verified);
}

#[test]
fn a_result_from_the_table_stays_open_when_trust_changes() {
    let mut page = Page::default();
    page.give(all_examples(), Origin::Folder);
    let reports = &page.state.results.reports;
    let index = reports
        .iter()
        .position(|(_, report)| report.file == "failed.receipt.json");
    page.act(Action::Open(index.unwrap()));
    assert_eq!(page.rows().unwrap().rows[0].section.title, "The run");

    page.act(trust(&Key::stranger()));
    assert_eq!(page.report().file, "failed.receipt.json");
    assert!(page.act(Action::BackToTable).state.reader.is_none());
}

#[test]
fn cancelling_stops_the_workers() {
    let mut page = Page::default();
    let delivery = page.delivery(examples_named(&[PACKET]), Origin::Loose);
    page.state.apply(delivery);
    assert_eq!(page.state.apply(Action::Cancel), [Effect::RestartWorkers]);
    assert_eq!(page.verdicts(), []);
}

#[test]
fn an_unreadable_file_is_named_and_the_others_are_checked() {
    let mut page = Page::default();
    let delivery = page.delivery(examples_named(&[PACKET, "record.json"]), Origin::Loose);
    page.contents[0].clear();
    let results = &page.act(delivery).state.results;
    assert_eq!(results.reports[0].0, Address { file: 1, piece: 0 });
    let file = PACKET.into();
    assert_eq!(results.unreadable, [WorkerError::Unreadable { file }]);
}

#[test]
fn a_result_waits_for_its_files_digest() {
    let packet = Packet::of(&Ledger::started()).file();
    let mut page = Page::default();
    let delivery = page.delivery(vec![("a.json".into(), packet.clone())], Origin::Loose);
    let [Effect::Send(classify)] = &page.state.apply(delivery)[..] else {
        panic!("new files should be classified first")
    };
    let classified = page.replies_to(classify.clone()).remove(0);
    let [Effect::Send(hash), Effect::Send(verify)] = &page.state.apply(classified)[..] else {
        panic!("classified files should be hashed and verified")
    };

    page.answer(verify.clone());
    assert!(!page.state.has_results());
    assert!(page.state.progress.is_some());

    page.answer(hash.clone());
    let digest = page.report().sha256.unwrap();
    assert_eq!(digest.to_string(), perito_testkit::sha256(packet));
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.rows().is_some());
}
