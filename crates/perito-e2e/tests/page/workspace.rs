//! Many files on one page, and moving between their results.

use std::path::PathBuf;

use perito_testkit::proctor::Run;
use perito_testkit::{Edit, Key, Ledger, Packet, pretty};
use serde_json::{Value, json};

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

fn has_focus(page: &Page, selector: &str, words: &str) {
    page.wait(&format!(
        "document.activeElement.matches({}) && document.activeElement.innerText.includes({})",
        json!(selector),
        json!(words)
    ));
}

/// From the table to a result and its findings, and back with the browser's own buttons.
pub fn reading_flow(page: &Page) {
    page.give_examples(&[PACKET]).sees("Turn 2");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("2 results")
        .verdicts();
    page.click("shortcuts.proofpack.json")
        .sees("Turn 1")
        .click("#3");
    has_focus(page, ".row", "git rm");
    page.click("Next finding");
    page.wait("document.activeElement.matches('.row') && !document.activeElement.innerText.includes('git rm')");
    has_focus(page.go("back"), ".row", "git rm");
    has_focus(page.go("back"), "h2", "Findings");
    has_focus(page.go("back"), "td button", "shortcuts.proofpack.json");
    has_focus(page.go("forward").go("forward"), ".row", "git rm");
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
    page.give(&[page.write("photo.png", PICTURE)])
        .sees("photo.png was not used")
        .shows("invalid");
    page.give_examples(&[LEDGER])
        .sees("matched with no intact packet");
    assert_eq!(page.verdicts(), ["invalid", "unconfirmed"]);
    page.give_examples(&[PACKET])
        .sees(&format!("compared with {PACKET}"));
    page.click("Remove: tampered")
        .sees("Turn 2")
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
    assert_eq!(page.text("tbody button"), "ledger.jsonl");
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
    page.click(PACKET)
        .pick("Compare with a file", &[notes])
        .sees("A file does not match it")
        .verdicts();
    page.click("← All 3").sees("does not pass in 1");
    page.write("notes.txt", "changed, and longer");
    page.click("None set").fill("Fail on findings from", "high");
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
        .sees("40 other files skipped")
        .sees("20 files were not used")
        .verdicts();
    let top =
        page.run("return document.querySelector('table').getBoundingClientRect().top + scrollY");
    assert!(top.as_f64().unwrap() < 900.0, "{top}");
    let export: Value =
        serde_json::from_slice(&page.download("Download JSON", "perito-report.json")).unwrap();
    assert_eq!(export["notChecked"].as_array().unwrap().len(), 40);

    page.click("20 files offer keys")
        .click("Leave them out")
        .sees("40 other files skipped");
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
        .sees("1 other file skipped")
        .sees("billing: 4 packets, 1 gap, 2 in a fork")
        .verdicts();
    assert_eq!(
        (page.count(".packets .gap"), page.count(".packets .fork")),
        (1, 2)
    );
    assert_eq!(page.text("tbody button"), "z.json");
    let top = page.run(&format!(
        "return {}.getBoundingClientRect().top + scrollY",
        labelled("button", "Download CSV")
    ));
    assert!(top.as_f64().unwrap() < 600.0, "{top}");

    let export: Value =
        serde_json::from_slice(&page.download("Download JSON", "perito-report.json")).unwrap();
    assert_eq!(export["reports"].as_array().unwrap().len(), 405);
    assert_eq!(export["notChecked"][0]["file"], "package.json");
    assert_eq!(export["checkedWith"]["version"], perito_core::VERSION);
    let printed = page.run("return document.querySelector('.record').textContent");
    for words in ["package.json: Not used", "share a history", "test-deleted"] {
        assert!(printed.as_str().unwrap().contains(words), "{words}");
    }

    page.click("Show more").click("390.json").sees("Task 390");
    has_focus(page.go("back"), "td button", "390.json");
    page.click("Evidence").click("Put the worst first");
    assert_eq!(page.text("tbody button"), "z.json");
    page.click("Only those that need attention");
    assert_eq!(page.verdicts().len(), 4);
}

#[test]
fn long_work_opens_as_an_outline_and_a_search_finds_what_is_shown() {
    let mut ledger = Ledger::started();
    for index in 0..45 {
        ledger = ledger.bash(&format!("cat file{index}")).printed("text");
    }
    let script = format!("{}echo needle", "echo hay\n".repeat(400));
    let ledger = ledger
        .prompt("Ship it")
        .bash(&script)
        .printed("")
        .bash("git push --force");
    let page = Page::new();
    page.give(&[page.write("a.json", Packet::of(&ledger).file())])
        .sees("Show all 49 steps");
    assert!(page.text(".outline").contains("Ship it") && page.count(".row") == 0);
    page.click("Turn 2").sees("6 reads and searches");
    assert!(!page.text(".story").contains("needle"));

    let last = format!("#{}", ledger.lines.len() - 1);
    for (search, result, mark) in [
        ("NEEDLE", "Steps 1 to 1 of 1", "needle"),
        ("hash", "Nothing matches", ""),
        ("force-pushed", "Steps 1 to 1 of 1", "force-pushed"),
        ("Turn 2", "Steps 1 to 3 of 3", ""),
        (&last, "Steps 1 to 1 of 1", &last),
    ] {
        page.browser
            .act_on(&field("Search"), "clear", json!({}))
            .unwrap();
        page.fill("Search", search).sees(result);
        page.wait("!document.querySelector('.searching').innerText");
        assert_eq!(page.text("mark"), mark, "{search}");
    }
    page.assert_quiet();
}

#[test]
fn the_outline_goes_on_to_the_last_turn() {
    let mut ledger = Ledger::default();
    for number in 1..=120 {
        ledger = ledger.prompt(&format!("Request {number}.")).says("Done.");
    }
    let page = Page::new();
    page.give(&[page.write("a.json", Packet::of(&ledger).file())])
        .click("Show more (70 turns left)")
        .click("Show more (20 turns left)")
        .sees("Request 120.");
    assert_eq!(page.count(".outline .turn"), 120);
}

#[test]
fn of_the_searches_typed_during_another_only_the_last_is_run() {
    let page = Page::new();
    page.give_examples(&[PACKET]).sees("Steps 1 to");
    // No reply can arrive while this script runs, so the worker is busy for all but the first key.
    page.run(&format!(
        "window.searches = [];
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message) {{
            searches.push(JSON.parse(message[0]).message.Rows[0].search);
            post.call(this, message);
        }};
        const search = {};
        for (const text of ['2', '24', '24 p', '24 passed']) {{
            search.value = text;
            search.dispatchEvent(new InputEvent('input', {{ bubbles: true }}));
        }}",
        field("Search")
    ));
    page.sees("Steps 1 to 1 of 1");
    assert_eq!(page.run("return searches"), json!(["2", "24 passed"]));
}

#[test]
fn a_cited_line_is_unfolded_and_the_conditions_are_within_reach_on_a_phone() {
    let page = Page::new();
    let phone = json!({ "width": 360, "height": 800, "deviceScaleFactor": 1, "mobile": false });
    page.browser
        .devtools("Emulation.setDeviceMetricsOverride", phone)
        .unwrap();
    let output = format!("{}$ git push --force\n", "hay\n".repeat(28));
    let run = Run::printing(&output)
        .git("git push --force", true)
        .finding("GW-012", "HOOK-BYPASSED", "critical", None);
    page.give(&[page.write("a.json", pretty(&run.receipt()))])
        .sees("Steps 1 to")
        .click("line 29");
    has_focus(&page, ".row", "git push --force");
    has_focus(page.click("Go to conditions"), "h2", "Your conditions");
}
