//! Accessibility: axe-core, the keyboard, screen readers and narrow screens.

use perito_testkit::unbase64;
use serde_json::json;

use crate::support::*;

/// Takes the page through each of its states, and calls `look` at each.
fn tour(page: &Page, look: impl Fn(&str)) {
    look("empty");
    page.click("Intact packet").sees("Turn 2");
    look("unconfirmed");
    page.click("Trust them").shows("verified").sees("Turn 2");
    look("verified");
    page.click("The checks")
        .click("The key and the time")
        .click("The summary")
        .click("#5 raw")
        .click("Name a signer")
        .click("None set");
    look("opened");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("Get it green and ship it");
    look("findings");
    page.give_examples(&["tampered.proofpack.json"])
        .click("Show the unverified content")
        .sees("Turn 2");
    look("invalid");
    page.give_examples(&["failed.receipt.json"])
        .sees("Transcript");
    look("receipt");
    page.give_examples(&["record.json", "record.json.sig"])
        .sees("what the forge showed");
    look("record");
    page.give_examples(&[
        PACKET,
        "tampered.proofpack.json",
        "failed.receipt.json",
        "provenance.intoto.jsonl",
    ])
    .sees("4 results")
    .verdicts();
    look("table");
}

/// Also saves a picture of each state in `target/screenshots`, for people to look at.
fn assert_accessible(theme: &str, width: u32) {
    let (page, folder) = (Page::new(), checkout("target").join("screenshots"));
    std::fs::create_dir_all(&folder).unwrap();
    let emulate = |command, parameters| page.browser.devtools(command, parameters).unwrap();
    emulate(
        "Emulation.setEmulatedMedia",
        json!({ "features": [{ "name": "prefers-color-scheme", "value": theme }] }),
    );
    emulate(
        "Emulation.setDeviceMetricsOverride",
        json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false }),
    );
    page.run(&std::fs::read_to_string(setting("AXE_CORE")).unwrap());
    tour(&page, |state| {
        let height = page.run("return Math.min(document.documentElement.scrollHeight, 2400)");
        let whole = json!({ "captureBeyondViewport": true, "clip": { "x": 0, "y": 0, "width": width, "height": height, "scale": 1 } });
        std::fs::write(
            folder.join(format!("{state}-{theme}-{width}.png")),
            unbase64(&emulate("Page.captureScreenshot", whole)["data"]),
        )
        .unwrap();

        let violations = "return axe.run({ preload: false }).then(it => it.violations.map(it => [it.id, it.nodes[0].html, it.nodes[0].failureSummary]))";
        assert_eq!(page.run(violations), json!([]), "{state}");
        assert_eq!(
            page.run(
                "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
            ),
            0,
            "{state} scrolls sideways"
        );
    });
}

#[test]
fn light_and_wide() {
    assert_accessible("light", 1280);
}

#[test]
fn dark_and_wide() {
    assert_accessible("dark", 1280);
}

#[test]
fn light_and_narrow() {
    assert_accessible("light", 360);
}

#[test]
fn the_keyboard_reaches_everything_and_the_verdict_is_announced() {
    const TAB: &str = "\u{e004}";
    const ENTER: &str = "\u{e007}";
    const RIGHT: &str = "\u{e014}";
    let page = Page::new();
    let press = |key: &str| {
        let strokes =
            json!([{ "type": "keyDown", "value": key }, { "type": "keyUp", "value": key }]);
        page.browser
            .post(
                "/actions",
                json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] }),
            )
            .unwrap();
    };
    let tab_to = |start: &str| {
        let name = || {
            page.run("const it = document.activeElement; return it.ariaLabel ?? it.labels?.[0]?.innerText ?? it.innerText")
        };
        assert!(
            (0..60).any(|_| (press(TAB), name().as_str().unwrap().starts_with(start)).1),
            "Tab never reaches {start}"
        );
    };
    tab_to("Open files");
    tab_to("Shortcuts");
    press(ENTER);
    page.sees("Turn 1");
    assert_eq!(page.run("return document.activeElement.tagName"), "H1");
    tab_to("Trust them");
    press(ENTER);
    page.shows("verified").sees("Turn 1");
    assert_eq!(
        page.run("return document.querySelector('[role=status]').textContent"),
        "Verified, but the work has 5 findings. Intact, and signed by ci@example.com."
    );
    tab_to("Event 0");
    [RIGHT, RIGHT, RIGHT, ENTER].into_iter().for_each(press);
    page.wait(
        "document.activeElement.matches('.row') && document.activeElement.innerText.includes('git rm')",
    );
    page.assert_quiet();
}
