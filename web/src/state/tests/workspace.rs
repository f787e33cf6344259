//! Files join the page without disturbing each other, in any order.

use perito_core::Verdict::{Invalid, Unconfirmed, Untrusted, Verified};
use perito_core::file_set::{FileResult, FileSet, MemoryFiles, Source};
use perito_core::{Receiver, Report, Signer};
use perito_testkit::dunstan::{Record, canonical};
use perito_testkit::{Key, Ledger, Packet};

use super::page::*;
use crate::protocol::Origin;
use crate::state::{Action, Move, TypedField};

const LEDGER: &str = "refund-fix.ledger.jsonl";

fn roles(page: &Page) -> Vec<String> {
    let files = page.state.file_list().into_iter();
    files
        .map(|it| format!("{}: {}", it.name, it.role))
        .collect()
}

fn sorted_reports(page: &Page) -> Vec<Report> {
    let mut reports: Vec<Report> = page.state.results.each_report().cloned().collect();
    reports.sort_by_key(Report::place);
    reports
}

/// What `perito verify FILES --key KEY` reports. It is this call to the core, and nothing more.
fn commands_reports(given: &[File]) -> Vec<Report> {
    let mut files = MemoryFiles::default();
    let mut set = FileSet {
        with_sha256: true,
        ..FileSet::default()
    };
    for (name, bytes) in given {
        let file = files.add(name, bytes.clone());
        if name.ends_with(".sig") {
            set.signatures.push(file);
        } else if name.contains(".json") {
            set.evidence.push(Source::File(file));
        }
    }
    let mut receiver = Receiver::at("2026-11-30T00:53:20Z".parse().unwrap());
    let signer = Signer::from_key(&Key::sender().id()).unwrap();
    receiver.trust.name_signers([signer.named("Release team")]);
    let mut reports = Vec::new();
    set.check(&files, &receiver, &mut |result| {
        if let FileResult::Checked { pieces, .. } = result {
            reports.extend(pieces.into_iter().map(|piece| piece.report));
        }
    })
    .unwrap();
    reports.sort_by_key(Report::place);
    reports
}

#[test]
fn the_same_files_in_any_order_give_the_commands_results() {
    let mut files = examples_named(&[
        PACKET,
        "shortcuts.proofpack.json",
        "tampered.proofpack.json",
        "failed.receipt.json",
        "record.json",
        "record.json.sig",
    ]);
    let past = Ledger::default().prompt("Another task");
    for ending in ["one", "other"] {
        let packet = Packet::of(&past.clone().says(ending));
        files.push((format!("{ending}.json"), packet.file()));
    }
    files.push((
        "ledger.jsonl".into(),
        Ledger::default().prompt("A third").text().into(),
    ));
    files.push(("photo.png".into(), PICTURE.into()));
    let expected = commands_reports(&files);
    assert_eq!(expected.len(), 8);

    for seed in 1..=25_u64 {
        // Knuth's linear congruential generator, so that a failure can be repeated.
        let mut state = seed;
        let mut below = |bound: usize| {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        let mut left = files.clone();
        let mut page = Page::default();
        page.act(trust(&Key::sender()));
        while !left.is_empty() {
            let count = 1 + below(left.len().min(3));
            let delivery = (0..count).map(|_| left.remove(below(left.len()))).collect();
            page.give(delivery, Origin::Loose);
        }
        assert_eq!(sorted_reports(&page), expected, "seed {seed}");
        assert_eq!(roles(&page).len(), files.len(), "seed {seed}");
    }
}

#[test]
fn a_ledger_and_its_packet_meet_in_either_order() {
    for order in [[PACKET, LEDGER], [LEDGER, PACKET]] {
        let mut page = Page::default();
        page.drop_examples(&order[..1]).drop_examples(&order[1..]);
        assert_eq!(page.verdicts(), [Unconfirmed], "{order:?}");
        assert!(page.report().disclosed.is_some(), "{order:?}");
        assert!(roles(&page).contains(&format!("{LEDGER}: Compared with {PACKET}")));
    }
}

#[test]
fn a_ledger_keeps_its_result_if_it_has_a_finding_beyond_its_packet() {
    let ledger = Ledger::started().says("Done.").bash("git push --force");
    let mut page = Page::default();
    page.drop_file("a.json", Packet::of_range(&ledger, 0..=1).file());
    page.drop_file("a.jsonl", ledger.text());
    let findings = page.state.results.each_report().map(|it| it.findings.len());
    assert_eq!(findings.collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn an_unrelated_or_damaged_ledger_leaves_other_results_as_they_were() {
    let unrelated = Ledger::default()
        .prompt("Something else")
        .says("Done.")
        .text();
    let damaged = String::from_utf8(example(LEDGER))
        .unwrap()
        .replace("Refunds", "Rebates");
    for evidence in [PACKET, "tampered.proofpack.json"] {
        for (case, ledger) in [("unrelated", &unrelated), ("damaged", &damaged)] {
            let mut page = Page::default();
            let before = page.drop_examples(&[evidence]).report().title();
            page.drop_file("z.jsonl", ledger.clone());
            let reports = sorted_reports(&page);
            assert_eq!(reports.len(), 2, "{case} beside {evidence}");
            assert_eq!(reports[0].title(), before, "{case} beside {evidence}");
        }
    }
}

#[test]
fn a_later_signature_replaces_a_bad_one() {
    for bad in ["", "<html></html>"] {
        for name in ["record.json.sig", "record.json (1).sig", "download"] {
            let mut page = Page::default();
            page.act(trust(&Key::sender()));
            page.drop_examples(&["record.json"])
                .drop_file("record.json.sig", bad);
            assert_eq!(page.verdicts(), [Invalid], "{bad:?}");
            page.drop_file(name, example("record.json.sig"));
            assert_eq!(page.verdicts(), [Verified], "{name} after {bad:?}");
            assert!(roles(&page)[1].contains("Not used"), "{:?}", roles(&page));
            assert_eq!(
                page.drop_examples(&[PACKET]).verdicts(),
                [Verified; 2],
                "{name}"
            );
        }
    }
}

#[test]
fn a_comparison_belongs_to_one_result_and_keeps_its_fork() {
    let mut page = Page::default();
    for ending in ["one", "other"] {
        let packet = Packet::of(&Ledger::started().says(ending));
        page.drop_file(&format!("{ending}.json"), packet.file());
    }
    page.drop_examples(&["passed.receipt.json"]);
    let before = sorted_reports(&page);
    page.go(Move::Open(0))
        .compare_with("notes.txt", "unrelated");
    let unmet = page
        .report()
        .gate
        .unmet
        .iter()
        .map(|it| it.code.to_string());
    assert_eq!(unmet.collect::<Vec<_>>(), ["with", "fork"]);
    assert_eq!(sorted_reports(&page)[1..], before[1..]);
    assert_eq!(sorted_reports(page.act(Action::StopComparing)), before);
}

#[test]
fn a_file_is_on_the_page_once_and_can_be_taken_off() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).drop_examples(&[PACKET]);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.notices().contains("already on the page"));
    page.compare_with(LEDGER, example(LEDGER));
    page.act(Action::RemoveFile(1));
    assert_eq!((page.verdicts(), roles(&page)), (vec![], vec![]));
}

#[test]
fn cancelling_keeps_finished_results_unless_trust_has_changed() {
    let mut page = Page::default();
    page.act(trust(&Key::sender())).drop_examples(&[PACKET]);
    let delivery = page.delivery(examples_named(&["record.json"]), Origin::Loose);
    page.state.apply(delivery);
    assert_eq!(page.act(Action::Cancel).verdicts(), [Verified]);
    assert!(!page.steps().is_empty());

    page.state.apply(Action::RemoveAll);
    assert_eq!(page.act(Action::Cancel).verdicts(), []);
    assert_eq!(page.act(Action::CheckAgain).verdicts(), [Unconfirmed]);
}

#[test]
fn a_compared_file_that_changes_on_disk_costs_no_result() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).drop_examples(&[LEDGER]);
    page.contents[1].clear();
    assert_eq!(page.act(trust(&Key::sender())).verdicts(), [Verified]);
    assert!(roles(&page)[1].contains("Cannot be read"));
}

fn signed_record(report: &str) -> [Vec<u8>; 2] {
    let (record, signature) = Record::typical(true)
        .of_report(report)
        .signed(&Key::sender());
    [canonical(&record), signature.into()]
}

#[test]
fn records_of_one_name_each_keep_the_signature_that_verifies_them() {
    let [first, second] = ["one", "two"].map(signed_record);
    let changed = String::from_utf8(second[0].clone())
        .unwrap()
        .replace("report.md", "resort.md");
    for names in [
        ["record.json", "record.json.sig"],
        ["record (1).json", "record.json (1).sig"],
        ["record (1).json", "download"],
    ] {
        let mut page = Page::default();
        page.act(trust(&Key::sender()));
        page.drop_file("record.json", first[0].clone());
        page.drop_file("record.json.sig", first[1].clone());
        page.drop_file(names[0], second[0].clone());
        assert_eq!(page.verdicts(), [Untrusted, Verified], "{names:?}");
        page.drop_file(names[1], second[1].clone());
        assert_eq!(page.verdicts(), [Verified; 2], "{names:?}");
        assert_eq!(page.state.results.unused, [], "{names:?}");
        assert!(!page.go(Move::Open(1)).steps().is_empty(), "{names:?}");
        page.act(Action::RemoveFile(2))
            .drop_file(names[0], changed.clone());
        let is_named_after_it = names[1] != "download";
        let verdict = if is_named_after_it {
            Invalid
        } else {
            Untrusted
        };
        assert_eq!(page.verdicts(), [verdict, Verified], "{names:?}");
    }
}

#[test]
fn a_changed_companion_is_named_and_the_result_is_not_green() {
    for (evidence, name) in [("record.json", "record.report.md"), (PACKET, "AGENTS.md")] {
        let mut page = Page::default();
        page.drop_examples(&[evidence]).drop_file(name, "Changed.");
        let unmet = &page.report().gate.unmet;
        assert_eq!(
            unmet[0].message,
            format!("{name}: It matches nothing in the evidence.")
        );
        assert_eq!(page.report().title().short, "A file does not match it");
        assert!(page.act(Action::RemoveFile(1)).report().gate.met);
    }
}

#[test]
fn there_is_no_result_while_a_condition_is_mistyped() {
    let head = format!("1:{}", "0".repeat(64));
    let typed = |text: &str| Action::ChangeConditions(TypedField::Head.change_to(text));
    let mut page = Page::default();
    page.act(trust(&Key::sender())).drop_examples(&[PACKET]);
    assert!(!page.act(typed(&head)).report().gate.met);
    assert_eq!(page.act(typed(&format!("{head}x"))).verdicts(), []);
    assert_eq!(
        page.act(Action::CheckAgain)
            .drop_examples(&[LEDGER])
            .verdicts(),
        []
    );
    assert!(!page.act(typed(&head)).report().gate.met);
    assert!(page.act(typed(" ")).report().gate.met);
}

#[test]
fn a_file_that_changed_on_disk_gives_way_to_the_one_chosen_again() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).contents[0].clear();
    assert_eq!(
        page.act(Action::CheckAgain).state.results.unreadable.len(),
        1
    );
    page.drop_file(PACKET, example("shortcuts.proofpack.json"));
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert_eq!(page.state.results.unreadable, []);
    assert_eq!(roles(&page).len(), 1);
}

#[test]
fn an_export_accounts_for_key_files_whether_they_are_trusted_or_left_out() {
    for answer in [Action::AcceptOffers, Action::DeclineOffers] {
        let mut page = Page::default();
        page.drop_examples(&[
            PACKET,
            "passed.receipt.json",
            "signer.pub",
            "allowed_signers",
        ]);
        assert_eq!(page.state.not_checked().len(), 2);
        assert_eq!(page.act(answer).state.not_checked().len(), 2);
    }
}
