//! Signers, conditions, and what the browser stores.

use perito_testkit::{Key, saved};
use serde_json::json;

use crate::support::*;
use crate::verdicts::command_line;

fn example_key() -> String {
    std::fs::read_to_string(example("signer.pub"))
        .unwrap()
        .trim()
        .into()
}

fn name_signer(page: &Page, remember: bool) {
    page.fill("The key or key id that you expected", &example_key())
        .fill("Their name", "Release team");
    if remember {
        page.click("Remember in this browser");
    }
    page.click("Trust this key")
        .shows("verified")
        .sees("signed by Release team");
}

#[test]
fn a_signer_is_remembered_only_on_request_and_can_be_exported_and_removed() {
    let page = Page::new();
    let stored = || {
        page.run("return Object.values(localStorage).concat(Object.values(sessionStorage), document.cookie).join('')")
    };
    name_signer(page.give_examples(&[PACKET]).shows("unconfirmed"), false);
    assert_eq!(stored(), "");
    page.reload();
    name_signer(page.give_examples(&[PACKET]).shows("unconfirmed"), true);
    page.reload();
    page.give_examples(&[PACKET]).shows("verified");

    let list = page.download("Export signers", "allowed_signers");
    assert_eq!(
        stored(),
        str::from_utf8(&list).unwrap(),
        "the list is all that is stored"
    );
    let reports = command_line(
        &example(""),
        &[
            PACKET,
            "record.json",
            "--allowed-signers",
            page.write("list", list).to_str().unwrap(),
        ],
    );
    assert!(
        reports.len() == 2
            && reports.iter().all(|report| report["verdict"] == "verified"
                && report["signer"]["name"] == "Release team")
    );
    page.click("Remove").shows("unconfirmed");
    assert_eq!(stored(), "");
    page.assert_quiet();
}

#[test]
fn the_page_works_where_storage_is_blocked() {
    let page = Page::new();
    let block = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('blocked', 'SecurityError') } })";
    page.browser
        .devtools(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": block }),
        )
        .unwrap();
    page.reload();
    name_signer(page.give_examples(&[PACKET]).shows("unconfirmed"), true);
    page.sees("blocks storage").assert_quiet();
}

#[test]
fn keys_and_certificates_that_come_with_evidence_wait_for_a_click() {
    let page = Page::new();
    let bundle = ["record.json", "record.json.sig", "allowed_signers"];
    page.give_examples(&bundle)
        .shows("unconfirmed")
        .click("Leave them out")
        .shows("unconfirmed")
        .sees("Nobody yet");
    page.give_examples(&bundle)
        .click("Trust them")
        .shows("verified");
    page.give_examples(&["timestamped.proofpack.json", "timestamp-root.pem"])
        .sees("proves nothing yet");
    page.click("Trust them")
        .sees("according to Example Timestamp Authority")
        .assert_quiet();
}

#[test]
fn a_wrong_or_shortened_key_is_told_apart_from_the_right_one() {
    let (page, label) = (Page::new(), "The key or key id that you expected");
    let id = Key::stranger().id();
    page.give_examples(&[PACKET])
        .shows("unconfirmed")
        .fill(label, &id[..20])
        .click("Trust this key")
        .sees("64 hex digits")
        .shows("unconfirmed");
    page.fill(label, &id[20..])
        .click("Trust this key")
        .shows("untrusted");
    let from_powershell = page.write("key.txt", saved::variants(&example_key()).remove(1).1);
    page.browser
        .choose(&field("Load keys"), &[from_powershell])
        .unwrap();
    page.shows("verified").assert_quiet();
}

#[test]
fn conditions_close_the_gate_and_a_ledger_opens_it() {
    let page = Page::new();
    page.give_examples(&[PACKET, "signer.pub"])
        .click("Trust them")
        .shows("verified");
    page.click("None set")
        .click("Nothing is withheld")
        .sees("Verified, but your conditions are not met");
    page.browser
        .choose(
            &field("Compare with a file"),
            &[example("refund-fix.ledger.jsonl")],
        )
        .unwrap();
    page.sees("What time is the release meeting?")
        .sees("disclosed by another file")
        .shows("verified");
    assert_eq!(page.text(".verdict.good h1"), "Verified");
    page.fill("Must hold the event", &format!("3:{}\t", "0".repeat(64)))
        .sees("Event #3 has the hash")
        .assert_quiet();
}
