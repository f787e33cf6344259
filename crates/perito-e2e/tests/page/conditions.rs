//! The user's conditions.

use crate::support::*;

/// WebDriver's code for that key.
const BACKSPACE: &str = "\u{e003}";

#[test]
fn conditions_close_the_gate_and_a_ledger_opens_it() {
    let page = Page::new();
    page.give_examples(&[PACKET, "signer.pub"])
        .click("Trust them")
        .shows("verified");
    page.drawer()
        .click("None set")
        .click("Nothing is withheld")
        .sees("Your conditions are not met");
    page.pick("Compare with a file", &[example("refund-fix.ledger.jsonl")]);
    page.wait("document.querySelector('.verdict.good')");
    page.click("Steps")
        .sees("What time is the release meeting?")
        .sees("disclosed by another file")
        .click("Summary")
        .shows("verified");
    assert_eq!(page.text(".verdict.good h1"), "Verified");
    page.fill("Must hold the event", &format!("3:{}\t", "0".repeat(64)))
        .sees("Event #3 has the hash")
        .assert_quiet();
}

#[test]
fn a_check_can_be_repeated_as_of_an_earlier_time() {
    let page = Page::new();
    let retired = format!("ci valid-before=20200101 {}", example_key());
    page.load("allowed_signers", retired).sees("is now among");
    page.give_examples(&["passed.receipt.json"])
        .shows("untrusted");
    page.drawer()
        .click("None set")
        .fill("Judge keys as of", "2019-12-31\t")
        .sees("1 set")
        .shows("verified");
    let report = page.download("Download JSON", "perito-report");
    assert!(
        String::from_utf8(report)
            .unwrap()
            .contains("2019-12-31T00:00:00Z")
    );
    page.fill("Judge keys as of", " or so\t")
        .sees("There is no result until you correct");
    assert_eq!(page.count("[data-verdict]"), 0);
    page.fill("Judge keys as of", &format!("{}\t", BACKSPACE.repeat(6)))
        .shows("verified");
}
