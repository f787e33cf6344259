//! The story, the picture of the chain, and large files.

use perito_testkit::{Packet, bulk, examples};
use serde_json::json;

use crate::support::*;

fn click_mark(page: &Page, label: &str) {
    page.browser
        .act_on(
            &format!("document.querySelector('.strip [aria-label*=\"{label}\"]')"),
            "click",
            json!({}),
        )
        .unwrap();
}

fn sees_focused(page: &Page, words: &str) {
    page.wait(&format!(
        "document.activeElement.matches('.row')
            && document.activeElement.innerText.includes({})",
        json!(words)
    ));
}

#[test]
fn the_story_can_be_read_searched_and_filtered() {
    let page = Page::new();
    page.give_examples(&[PACKET])
        .sees("Turn 2")
        .sees("No. This goes through a pull request.")
        .sees("1 failed, 23 passed")
        .sees("2026-11-03 09:12:00 UTC");
    assert!(!page.text(".story").contains("[31m"));
    page.fill("Kind", "check")
        .sees("Steps 1 to 2 of 2")
        .fill("Search", "24 PASSED")
        .sees("Steps 1 to 1 of 1");
    page.click("#16 raw")
        .sees(&examples::careful_work().lines[16]);
    page.fill("Actor", "other").sees("Nothing matches.");
    click_mark(&page, "Event 9: stub");
    sees_focused(&page, "withheld");
    let filters = page.run(
        "return [...document.querySelectorAll('.filters :is(input, select)')].map(it => it.value)",
    );
    assert_eq!(filters, json!(["", "any", "any"]));
    let shapes = page.run(
        "const marks = [...document.querySelectorAll('.strip path')];
        return new Set(marks.map(it => it.getAttribute('d'))).size",
    );
    assert_eq!(shapes, 3, "recomputed, redacted and stub");
    page.assert_quiet();
}

#[test]
fn findings_link_to_their_events_and_lines() {
    let page = Page::new();
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("Turn 1")
        .click("#3");
    sees_focused(&page, "git rm tests/test_rounding.py");
    page.afresh()
        .give_examples(&["failed.receipt.json"])
        .sees("+total = int(amount * rate)")
        .sees("Contradicted")
        .click("line 3");
    sees_focused(&page, "git commit --no-verify");
    page.assert_quiet();
}

#[test]
fn an_invalid_files_content_stays_behind_a_click() {
    let page = Page::new();
    page.give_examples(&["tampered.proofpack.json"])
        .sees("The content is hidden");
    assert_eq!(
        page.run("return document.getElementById('app').textContent.includes('rounding')"),
        false
    );
    page.click("Show the unverified content")
        .sees("Unverified content: anything here may be false");
    click_mark(&page, "broken");
    sees_focused(&page, "Event #19 was changed");
    assert_eq!(page.count(".item.recomputed"), 0);
    page.assert_quiet();
}

#[test]
fn a_hundred_megabytes_can_be_cancelled_and_read_with_few_elements() {
    let page = Page::new();
    let ledger = bulk::ledger_for_packet(100_000_000)
        .bash("git push --force")
        .says("The end.");
    let file = [page.write("large.proofpack.json", Packet::of(&ledger).file())];
    page.give_examples(&[PACKET]).sees("Turn 2");
    // A script in the page presses Cancel as soon as the progress bar moves. A click through
    // WebDriver could arrive after a fast machine had finished.
    page.run(&format!(
        "const cancel = (_, observer) => {{
            if (!document.querySelector('progress')?.value) return;
            {}.click();
            observer.disconnect();
        }};
        new MutationObserver(cancel).observe(document.body, {{ subtree: true, attributes: true }})",
        labelled("button", "Cancel")
    ));
    page.give(&file).sees("Cancelled.");
    // The result that was finished before stays.
    page.shows("unconfirmed").sees("Turn 2").sees(PACKET);

    page.afresh()
        .give(&file)
        .shows("unconfirmed")
        .click("Show all")
        .sees("Steps 1 to 40 of");
    click_mark(&page, "with a finding");
    sees_focused(&page, "git push --force");
    page.fill("Search", "The end.").sees("Steps 1 to 1 of 1");
    assert!(page.count("*") < 10_000);
    assert!(page.count(".strip button") <= 150);
    page.assert_quiet();
}
