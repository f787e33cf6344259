//! Many files on one page, and moving between their results.

use std::path::PathBuf;

use perito_testkit::proctor::Run;
use perito_testkit::{Edit, Key, Ledger, Packet, pretty};
use serde_json::Value;

use crate::support::*;

const LEDGER: &str = "refund-fix.ledger.jsonl";

/// Four packets of one ledger, with a gap and a fork.
pub fn forked_ledger(page: &Page) -> Vec<PathBuf> {
    let mut past = Ledger::default().prompt("Tidy the billing code");
    for _ in 0..14 {
        past = past.says("Done.");
    }
    let parts = [
        ("monday", Packet::of_range(&past, 0..=4)),
        ("wednesday", Packet::of_range(&past, 10..=14)),
        (
            "friday",
            Packet::of_range(&past.clone().says("One."), 15..=15),
        ),
        (
            "friday-again",
            Packet::of_range(&past.says("Other."), 15..=15),
        ),
    ];
    let write = |(name, packet): (&str, Packet)| {
        let packet = packet.set("/predicate/project", "billing");
        page.write(&format!("{name}.json"), packet.file())
    };
    parts.map(write).into()
}

/// From the table to a result and its findings, and back with the browser's own buttons.
pub fn reading_flow(page: &Page) {
    page.give_examples(&[PACKET]).sees("from start to end");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("2 results")
        .verdicts();
    page.open("shortcuts.proofpack.json")
        .sees("from start to end")
        .click("#3");
    page.has_focus(".row", "git rm");
    page.click("Next finding");
    page.wait("document.activeElement.matches('.row') && !document.activeElement.innerText.includes('git rm')");
    page.go("back").has_focus(".row", "git rm");
    page.go("back").has_focus("[role=tab]", "Summary");
    page.go("back").has_focus("td button", "Get it green");
    page.go("forward").go("forward").has_focus(".row", "git rm");
}

#[test]
fn back_and_forward_move_between_the_table_a_result_and_a_finding() {
    let page = Page::new();
    reading_flow(&page);
    page.assert_quiet();
}

/// Files come and go, and each is listed with its role.
pub fn file_list_flow(page: &Page) {
    page.give_examples(&["tampered.proofpack.json"])
        .shows("invalid");
    page.drawer()
        .give(&[page.write("photo.png", PICTURE)])
        .sees("photo.png was not used")
        .shows("invalid");
    page.give_examples(&[LEDGER])
        .sees("matched with no intact packet");
    assert_eq!(page.verdicts(), ["invalid", "unconfirmed"]);
    page.give_examples(&[PACKET])
        .sees(&format!("compared with {PACKET}"));
    page.click("Remove: tampered")
        .sees("from start to end")
        .shows("unconfirmed");
    page.give_examples(&["signer.pub"])
        .sees("not yet trusted")
        .verdicts();
    page.click("Remove: signer.pub");
    assert_eq!(page.count("#offers"), 0);
}

#[test]
fn each_file_is_listed_with_its_role_and_replaces_no_other() {
    let page = Page::new();
    file_list_flow(&page);
    page.paste("hello")
        .sees("Pasted text was not used")
        .shows("unconfirmed")
        .assert_quiet();
}

#[test]
fn empty_text_and_an_empty_folder_get_a_message() {
    let page = Page::new();
    page.paste(" ").sees("nothing to check").click("Dismiss");
    let folder = page.write("notes.txt", "").with_file_name("empty");
    std::fs::create_dir(&folder).unwrap();
    page.drop_on(&[folder]).sees("nothing to check");
}

#[test]
fn a_ledger_that_goes_on_past_its_packet_keeps_its_findings() {
    let page = Page::new();
    let ledger = Ledger::started().says("Done.").bash("git push --force");
    page.give(&[
        page.write("short.json", Packet::of_range(&ledger, 0..=1).file()),
        example("passed.receipt.json"),
        page.write("ledger.jsonl", ledger.text()),
    ]);
    assert_eq!(page.sees("3 results").verdicts().len(), 3);
    assert_eq!(page.text("tbody .name"), "ledger.jsonl");
    assert!(page.text("tbody tr").contains("force-pushed"));
}

#[test]
fn a_later_signature_replaces_a_bad_one() {
    signature_flow(&Page::new());
}

/// A record gets a bad signature, and then the right one under another name.
pub fn signature_flow(page: &Page) {
    page.load("signer.pub", example_key()).sees("is now among");
    page.give(&[
        example("record.json"),
        page.write("record.json.sig", "<html>"),
    ])
    .shows("invalid");
    let signature = std::fs::read(example("record.json.sig")).unwrap();
    page.give(&[page.write("record.json (1).sig", signature)])
        .sees("A later signature")
        .shows("verified");
}

#[test]
fn a_comparison_or_a_changed_file_leaves_the_other_results_alone() {
    let page = Page::new();
    let notes = page.write("notes.txt", "unrelated");
    page.give_examples(&[PACKET, "passed.receipt.json", LEDGER])
        .sees("3 results")
        .verdicts();
    page.open(PACKET)
        .pick("Compare with a file", &[notes])
        .sees("A file does not match it")
        .verdicts();
    page.click("← All 3").sees("does not pass in 1");
    page.write("notes.txt", "changed, and longer");
    page.drawer()
        .click("None set")
        .fill("Fail on findings from", "high");
    assert_eq!(page.sees("notes.txt cannot be read").verdicts().len(), 3);
}

#[test]
fn many_stray_files_and_keys_are_counted_and_leave_the_totals_on_top() {
    let page = Page::new();
    let mut files = forked_ledger(&page);
    for index in 0..20 {
        files.push(page.write(&format!("note-{index}"), format!("Note {index}")));
        files.push(page.write(
            &format!("{index}.pub"),
            Key::numbered(100 + index).openssh(),
        ));
    }
    page.give(&files)
        .sees("44 files: 4 with a result, 20 with keys or a policy, 20 not used")
        .sees("20 files were not used")
        .verdicts();
    let top =
        page.run("return document.querySelector('table').getBoundingClientRect().top + scrollY");
    assert!(top.as_f64().unwrap() < 900.0, "{top}");
    let export: Value =
        serde_json::from_slice(&page.download("Download JSON", "perito-report")).unwrap();
    assert_eq!(export["notChecked"].as_array().unwrap().len(), 40);

    page.click("20 keys from")
        .click("Leave them out")
        .sees("44 files: 4 with a result, 20 with keys or a policy, 20 not used");
}

#[test]
fn an_audit_leads_with_totals_ledgers_and_the_worst_and_accounts_for_every_file() {
    let page = Page::new();
    let mut files = forked_ledger(&page);
    for index in 0..400 {
        let packet = Packet::of(&Ledger::default().prompt(&format!("Task {index}")));
        let packet = packet.set("/predicate/project", format!("p{index}"));
        files.push(page.write(&format!("{index:03}.json"), packet.file()));
    }
    files.push(page.write("z.json", pretty(&Run::green_washed().receipt())));
    files.push(page.write("package.json", "{}"));
    page.give(&files)
        .sees("405 checked")
        .sees("406 files: 405 with a result, 1 not used")
        .sees("billing: 4 packets, 1 gap, 2 in a fork")
        .verdicts();
    assert_eq!(
        (page.count(".packets .gap"), page.count(".packets.fork")),
        (1, 2)
    );
    assert_eq!(page.text("tbody .name"), "z.json");
    let top = page.run(&format!(
        "return {}.getBoundingClientRect().top + scrollY",
        labelled("button", "Download CSV")
    ));
    assert!(top.as_f64().unwrap() < 600.0, "{top}");

    let export: Value =
        serde_json::from_slice(&page.download("Download JSON", "perito-report")).unwrap();
    assert_eq!(export["reports"].as_array().unwrap().len(), 405);
    assert_eq!(export["notChecked"][0]["file"], "package.json");
    assert_eq!(export["checkedWith"]["version"], perito_core::VERSION);
    let printed = page.run("return document.querySelector('.record').textContent");
    for words in ["package.json: Not used", "share a history", "test-deleted"] {
        assert!(printed.as_str().unwrap().contains(words), "{words}");
    }

    page.click("Show more").open("390.json").sees("← All");
    page.go("back").has_focus("td button", "Task 390");
    page.sort_by("Evidence").click("Put the worst first");
    assert_eq!(page.text("tbody .name"), "z.json");
    page.click("Only those that need attention");
    // The receipt and the two sides of the fork. A gap is ordinary.
    assert_eq!(page.verdicts().len(), 3);
}
