//! The user's conditions.

use crate::support::*;

#[test]
fn conditions_close_the_gate_and_a_ledger_opens_it() {
    let page = Page::new();
    page.give_examples(&[PACKET, "signer.pub"])
        .click("Trust them")
        .shows("verified");
    page.click("None set")
        .click("Nothing is withheld")
        .sees("Your conditions are not met");
    page.pick("Compare with a file", &[example("refund-fix.ledger.jsonl")]);
    page.sees("What time is the release meeting?")
        .sees("disclosed by another file")
        .shows("verified");
    assert_eq!(page.text(".verdict.good h1"), "Verified");
    page.fill("Must hold the event", &format!("3:{}\t", "0".repeat(64)))
        .sees("Event #3 has the hash")
        .assert_quiet();
}
