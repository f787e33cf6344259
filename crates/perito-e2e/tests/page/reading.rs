//! The story, the picture of the chain, and large files.

use perito_testkit::proctor::Run;
use perito_testkit::{Ledger, Packet, bulk, examples, pretty};

use crate::support::*;

fn click_mark(page: &Page, label: &str) {
    let mark: String = format!("document.querySelector('.strip [aria-label*=\"{label}\"]')");
    page.click("Summary").click("What was verified").wait(&mark);
    page.run(&format!("{mark}.click()"));
}

#[test]
fn the_story_can_be_read_searched_and_filtered() {
    let page = Page::new();
    page.give_examples(&[PACKET])
        .click("Steps")
        .sees("No. This goes through a pull request.")
        .sees("1 failed, 23 passed")
        .sees("2026-11-03 09:12:00 UTC");
    assert!(!page.text(".story").contains("[31m"));
    page.fill("Kind", "check")
        .sees("1 of 2")
        .search("24 PASSED")
        .sees("1 of 1");
    page.click("#16 raw")
        .sees(&examples::careful_work().lines[16]);
    page.fill("Actor", "other").sees("Nothing matches.");
    click_mark(&page, "Event 9: stub");
    page.has_focus(".row", "withheld");

    page.go("back")
        .click("What was verified")
        .wait("document.querySelector('.strip')");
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
        .sees("from start to end")
        .click("#3");
    page.has_focus(".row", "git rm tests/test_rounding.py");
    page.afresh()
        .give_examples(&["failed.receipt.json"])
        .click("Changes")
        .sees("+total = int(amount * rate)")
        .click("Steps")
        .sees("Contradicted")
        .click("Summary")
        .click("line 3");
    page.has_focus(".row", "git commit --no-verify");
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
    page.has_focus(".row", "Event #19 was changed");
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
    page.give_examples(&[PACKET]).sees("from start to end");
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
    page.shows("unconfirmed")
        .sees("from start to end")
        .sees(PACKET);

    page.afresh()
        .give(&file)
        .shows("unconfirmed")
        .sees("from start to end");
    page.run("document.querySelector('.timeline [aria-label^=high]').click()");
    page.has_focus(".row", "git push --force");
    page.search("The end.").has_in_view("mark", "The end.");
    assert!(page.count("*") < 10_000);

    page.assert_quiet();
}

#[test]
fn the_outline_goes_on_to_the_last_turn() {
    let mut ledger = Ledger::default();
    for number in 1..=220 {
        ledger = ledger.prompt(&format!("Request {number}.")).says("Done.");
    }
    let page = Page::new();
    page.give(&[page.write("a.json", Packet::of(&ledger).file())])
        .click("Steps")
        .click("Show more (120 turns left)")
        .click("Show more (20 turns left)")
        .click("Turn 220")
        .has_in_view(".row", "Request 220.");
}

#[test]
fn a_cited_line_is_unfolded_and_the_conditions_are_within_reach_on_a_phone() {
    let page = Page::new();
    let output = format!("{}$ git push --force\n", "hay\n".repeat(28));
    let run = Run::printing(&output)
        .git("git push --force", true)
        .finding("GW-012", "HOOK-BYPASSED", "critical", None);
    page.resize(360, 640)
        .give(&[page.write("a.json", pretty(&run.receipt()))])
        .click("line 29")
        .has_in_view(".landing", "git push --force");
    page.click("Summary")
        .click("Conditions")
        .has_in_view("h2", "Your conditions");
}
