//! Giving the page files.

use perito_core::Verdict::{Invalid, Unchecked, Unconfirmed, Untrusted, Verified};
use perito_testkit::{Key, Ledger, Packet, base64, examples, saved};

use super::page::*;
use crate::protocol::{Address, Origin};
use crate::state::{Action, Column, Effect, Move};

#[test]
fn a_ledger_and_an_artifact_are_compared_with_the_evidence_on_the_page() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    page.drop_examples(&["refund-fix.ledger.jsonl", "AGENTS.md"]);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.report().disclosed.is_some());
    assert!(page.report().gate.met);

    page.compare_with("transcript.txt", "something else");
    assert!(!page.report().gate.met);
    assert!(page.act(Action::StopComparing).report().gate.met);
    assert!(page.report().disclosed.is_some());
}

#[test]
fn a_file_that_is_all_there_is_gets_a_verdict_whatever_it_holds() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).act(Action::StartOver);
    assert_eq!(page.drop_file("notes.txt", "hello").verdicts(), [Invalid]);
}

/// Each with the words that must name it.
fn wrong_files() -> [(&'static str, Vec<u8>, &'static str); 6] {
    let private_key = saved::pem("PRIVATE KEY", &[7; 48], 64);
    let twice = base64(base64(example(PACKET)));
    [
        ("photo.png", PICTURE.into(), "a picture"),
        ("id_ed25519", private_key.into(), "a private key"),
        ("packet.b64", twice.into(), "base64"),
        ("page.html", "<html></html>".into(), "an HTML page"),
        ("Pasted text", "hello".into(), "not JSON"),
        ("package.json", "{}".into(), "no kind of evidence"),
    ]
}

#[test]
fn a_wrong_file_on_an_empty_page_is_named_in_its_result() {
    let certificate = (
        "a.proofpack.json",
        example("timestamp-root.pem"),
        "a certificate",
    );
    for (name, bytes, words) in wrong_files().into_iter().chain([certificate]) {
        let mut page = Page::default();
        assert_eq!(page.drop_file(name, bytes).verdicts(), [Invalid], "{name}");
        let message = &page.report().answers.intact.text;
        assert!(message.contains(words), "{name}: {message}");
    }
}

#[test]
fn a_wrong_file_beside_evidence_is_named_and_leaves_the_verdict_alone() {
    for evidence in [PACKET, "tampered.proofpack.json"] {
        for (name, bytes, words) in wrong_files() {
            let mut page = Page::default();
            let before = page.drop_examples(&[evidence]).report().answers.clone();
            page.drop_file(name, bytes);
            assert_eq!(page.report().answers, before, "{name} beside {evidence}");
            let reason = page.state.results.unused[0].reason.as_ref().unwrap();
            assert!(reason.starts_with("It matches nothing"), "{name}: {reason}");
            let is_plainly_wrong = !matches!(name, "Pasted text" | "package.json");
            assert_eq!(reason.contains(words), is_plainly_wrong, "{name}: {reason}");
            assert_eq!(page.act(Action::RemoveUnusedFiles).state.results.unused, []);
        }
    }
}

#[test]
fn a_dropped_file_with_a_subjects_name_and_other_content_contradicts_it() {
    for (case, content, is_met) in [
        ("the artifact", example("AGENTS.md"), true),
        ("another file", "<html>".into(), false),
    ] {
        let mut page = Page::default();
        // The envelope cannot be checked until its key is known, and the file must wait for that.
        page.drop_examples(&["provenance.intoto.jsonl"]);
        page.drop_file("AGENTS.md", content);
        page.load("signer.pub", example("signer.pub"));
        assert_eq!(page.verdicts(), [Verified], "{case}");
        assert_eq!(page.report().gate.met, is_met, "{case}");
    }
}

#[test]
fn a_signature_of_any_name_goes_with_the_only_record_in_either_order() {
    let record = ("record.json", example("record.json"));
    let signature = ("download", example("record.json.sig"));
    for order in [[record.clone(), signature.clone()], [signature, record]] {
        let first = order[0].0;
        let mut page = Page::default();
        page.act(trust(&Key::sender()));
        for (name, bytes) in order {
            page.drop_file(name, bytes);
        }
        assert_eq!(page.verdicts(), [Verified], "{first} first");
    }
}

#[test]
fn a_ledger_in_a_batch_has_a_result_of_its_own() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET, "passed.receipt.json", "refund-fix.ledger.jsonl"]);
    assert_eq!(page.verdicts(), [Unconfirmed; 3]);
}

#[test]
fn a_key_in_place_of_a_record_in_a_folder_is_reported_and_not_trusted() {
    let mut files = examples_named(&[PACKET]);
    files.push(("record.json".into(), example("signer.pub")));
    let mut page = Page::default();
    page.give(files, Origin::Folder);
    assert_eq!(page.verdicts(), [Invalid, Unconfirmed]);
}

#[test]
fn a_fuller_packet_can_be_picked_for_comparison() {
    let full = Packet::of(&examples::careful_work()).file();
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    page.compare_with("full.proofpack.json", full);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert!(page.report().disclosed.is_some());
}

#[test]
fn a_folder_gives_a_table_with_the_worst_first_and_damage_hides_nothing() {
    let mut files = all_examples();
    files.push(("package.json".into(), "{}".into()));
    files.push(("saved.json".into(), "<html>".into()));
    let mut page = Page::default();
    page.give(files, Origin::Folder).act(Action::AcceptOffers);
    // The transcript has a finding. The ledger is unsigned, so it is untrusted once a signer is named.
    let failed_work = vec![Verified; 2];
    let worst_first = [
        vec![Unchecked],
        failed_work,
        vec![Invalid; 2],
        vec![Untrusted],
        vec![Verified; 5],
    ]
    .concat();
    assert_eq!(page.verdicts(), worst_first);
    let unused = page.state.results.unused.iter();
    let unused: Vec<_> = unused.map(|file| (&*file.name, &file.reason)).collect();
    assert_eq!(unused, [("package.json", &None)]);

    page.act(Action::SortBy(Column::Verdict));
    assert!(page.verdicts().is_sorted());
    page.act(Action::SortBy(Column::Verdict));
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
    page.go(Move::Open(index.unwrap()));
    assert_eq!(page.steps()[0].row.section.title, "The run");

    page.act(trust(&Key::stranger()));
    assert_eq!(page.report().file, "failed.receipt.json");
    assert!(page.go(Move::BackToTable).state.reader.is_none());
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
    assert_eq!(results.unreadable.len(), 1);
    assert_eq!(results.unreadable[0].name, PACKET);
    assert_eq!(results.unused, []);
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
    assert!(!page.steps().is_empty());
}
