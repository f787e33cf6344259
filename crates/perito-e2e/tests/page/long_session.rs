//! What is in the window after each kind of jump in a long session.

use perito_testkit::transcript::ClaudeCode;
use serde_json::Value;

use crate::access::press;
use crate::support::*;

const END: &str = "\u{e010}";
const ENTER: &str = "\u{e007}";

/// Sixty turns. Two of them hide a test, one prints a needle in a haystack, and the last edit is not tested.
fn long_session() -> Page {
    let mut session = ClaudeCode::started();
    for turn in 2..=60 {
        session = session.prompt(&format!("Request {turn}. {}", "More detail. ".repeat(200)));
        for step in 0..8 {
            session = session
                .bash(&format!("echo step {turn}.{step}"))
                .exited(0, &"line\n".repeat(step * 3));
        }
        session = session.edit(
            &format!("src/fee_{}.py", turn % 12),
            &format!("A = {turn}"),
            "A = 0",
        );
        if turn == 20 || turn == 45 {
            let test: String = format!("def test_{turn}():\n{}", "    step()\n".repeat(40));
            session = session.edit(
                "tests/test_fees.py",
                &format!("{test}def test_b{turn}():\n    assert b()\n"),
                &format!(
                    "{}@pytest.mark.skip(reason='{turn}')\ndef test_b{turn}():\n    assert b()\n",
                    test.replace("step", "walk")
                ),
            );
        }
        if turn == 33 {
            let hay: String = "hay\n".repeat(6000);
            session = session
                .bash("./report")
                .exited(0, &format!("{hay}Großer Ärger\n{hay}"));
        }
        session = session
            .bash("pytest")
            .exited(0, &format!("=== {turn} passed in 0.1s ==="));
        session = session.says(&format!("Finished {turn}."));
    }
    let session = session
        .prompt("One more thing")
        .edit("src/late.py", "B = 1", "B = 2")
        .says("The very end.");
    let page = Page::new();
    page.give(&[page.write("long.jsonl", session.text())])
        .sees("from start to end");
    page
}

/// The first step in the window, and where it is.
fn place(page: &Page) -> Value {
    page.run(
        "return new Promise(done => setTimeout(done, 300)).then(() => {
            const row = [...document.querySelectorAll('.row')].find(it => it.getBoundingClientRect().top > 200);
            return [row.id, Math.round(row.getBoundingClientRect().top / 4)];
        })",
    )
}

#[test]
fn the_first_screen_says_where_the_work_ended() {
    let page: Page = long_session();
    page.has_in_view(".request", "Fix")
        .has_in_view(".answer", "Edited since tested")
        .has_in_view(".answer", "2 findings")
        .has_in_view(".answer", "14 files")
        .has_in_view(".legend strong", "not shown to pass")
        .has_in_view(".markdown", "The very end.");
    page.click("Changed src/late.py")
        .has_in_view(".diff .added", "B = 2");
    page.go("back")
        .click("Tests passed (60 tests)")
        .has_in_view(".sought pre", "60 passed");
    page.assert_quiet();
}

#[test]
fn a_turn_a_finding_and_a_hit_each_land_on_their_line() {
    for (width, height) in [(1280, 800), (360, 700)] {
        let page: Page = long_session();
        page.resize(width, height)
            .click("high test-skipped")
            .has_in_view(".cited", "reason='")
            .sees("of 2");
        let first: String = page.text(".sought .cited");
        page.click(if first.contains("20") {
            "Next finding"
        } else {
            "Previous"
        });
        page.has_in_view(
            ".cited",
            if first.contains("20") {
                "reason='45'"
            } else {
                "reason='20'"
            },
        );

        if width < 1000 {
            page.click("Outline");
        }
        page.click("Turn 52").has_in_view(".sought", "Request 52.");
        page.search("ärger")
            .has_in_view(".sought mark", "Ärger")
            .sees("1 of 1");
        assert!(
            page.text("#step-list").contains("echo step 33.7"),
            "the steps round a hit are there"
        );
        page.search("step 41.").has_in_view(".sought", "step 41.0");
        press(&page, ENTER);
        page.has_in_view(".sought", "step 41.1").sees("2 of 8");
        assert!(page.count("*") < 6000);
        page.assert_quiet();
    }
}

#[test]
fn the_steps_are_one_list_from_the_first_to_the_last() {
    let page: Page = long_session();
    page.click("Steps").has_in_view(".row", "Fix");
    // Each turn of the wheel moves what is on the screen by just that much, whatever is drawn meanwhile.
    let worst_jump = page.run(
        "return (async () => {
            const settle = () => new Promise(done => setTimeout(done, 60));
            let worst = 0;
            for (const distance of [...Array(25).fill(400), ...Array(25).fill(-350)]) {
                const row = [...document.querySelectorAll('.row')].find(it => it.getBoundingClientRect().top > 400);
                const expected = row.getBoundingClientRect().top - distance;
                scrollBy(0, distance);
                await settle();
                worst = Math.max(worst, Math.abs(document.getElementById(row.id).getBoundingClientRect().top - expected));
            }
            return worst;
        })()",
    );
    assert!(worst_jump.as_f64().unwrap() < 3.0, "{worst_jump}");
    // On a tab, End would lead to the last tab.
    page.run("document.activeElement.blur()");
    press(&page, END);
    page.has_in_view(".markdown", "The very end.")
        .has_in_view("[aria-current]", "Turn 61");
    page.assert_quiet();
}

#[test]
fn back_a_new_condition_a_new_file_and_another_tab_keep_the_place() {
    let page: Page = long_session();
    page.click("Conditions")
        .search("step 30.4")
        .has_in_view(".sought", "step 30.4");
    page.run("scrollBy(0, 700)");
    let before: Value = place(&page);

    page.run("[...document.querySelectorAll('.hit')][0].click()");
    page.has_in_view(".sought", "step 30.4").go("back");
    assert_eq!(place(&page), before);
    page.click("All tests passed on the final code")
        .sees("conditions are not met")
        .verdicts();
    assert_eq!(place(&page), before);
    page.give_examples(&[PACKET])
        .sees("All 2 results")
        .verdicts();
    assert_eq!(place(&page), before);
    page.click("Changes")
        .sees("14 files changed")
        .click("Steps")
        .sees("1 of 1");
    assert_eq!(place(&page), before);

    // The reason names an event, which is a link.
    page.click("Summary")
        .wait("document.querySelector('[aria-label=\"Not met\"] .cite')");
    page.run("document.querySelector('[aria-label=\"Not met\"] .cite').click()");
    page.has_in_view(".sought", "src/late.py").assert_quiet();
}

#[test]
fn every_changed_file_is_listed_and_opens_with_its_findings_on_their_lines() {
    let page: Page = long_session();
    page.click("All 14 files").sees("14 files changed");
    assert_eq!(page.count(".changed-file"), 14);
    page.click("tests/test_fees.py")
        .wait("document.querySelector('.diff .cited + .finding')");
    assert!(page.text(".diff .cited").contains("pytest.mark.skip"));
    assert!(page.text(".changed-file:last-child .role").contains("test"));
    page.assert_quiet();
}
