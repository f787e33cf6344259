//! Accessibility: axe-core, the keyboard, screen readers and narrow screens.

use perito_testkit::{Key, unbase64};
use serde_json::json;

use crate::support::*;
use crate::workspace::forked_ledger;

/// Takes the page through each of its states, and calls `look` at each.
fn tour(page: &Page, look: impl Fn(&str)) {
    look("empty");
    page.click("Intact packet").sees("Turn 2");
    look("unconfirmed");
    page.click("Trust them").shows("verified").sees("Turn 2");
    look("verified");
    page.click("What was verified")
        .click("The key and the time")
        .click("The summary")
        .click("#5 raw")
        .click("Name a signer")
        .click("None set");
    look("opened");
    page.give(&[page.write("photo.png", PICTURE)])
        .sees("was not used")
        .sees("Turn 2");
    look("wrong-file");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("Get it green and ship it");
    look("findings");
    page.click("#3").sees("Next finding").fill("Search", "git");
    page.wait("document.querySelector('mark')");
    look("searching");
    page.afresh()
        .give_examples(&["tampered.proofpack.json"])
        .click("Show the unverified content")
        .sees("Turn 2");
    look("invalid");
    page.afresh()
        .give_examples(&["failed.receipt.json"])
        .sees("Transcript");
    look("receipt");
    page.afresh()
        .give_examples(&["record.json", "record.json.sig"])
        .sees("what the forge showed");
    look("record");
    page.afresh()
        .give_examples(&[
            PACKET,
            "tampered.proofpack.json",
            "failed.receipt.json",
            "provenance.intoto.jsonl",
        ])
        .sees("4 results")
        .verdicts();
    look("table");
    page.give(&forked_ledger(page)).sees("in a fork").verdicts();
    look("ledgers");
    page.load("photo.png", PICTURE)
        .sees("was not used")
        .verdicts();
    look("refused");
    page.give(&[page.write("key.txt", Key::stranger().openssh())])
        .click("Trust them")
        .load(
            "root.pem",
            std::fs::read(example("timestamp-root.pem")).unwrap(),
        )
        .sees("root.pem is now")
        .verdicts();
    look("trusting");
    page.click("Remember all").sees("Remembered");
    page.reload();
    look("waiting-empty");
    page.give_examples(&[PACKET]).sees("Turn 2");
    look("waiting");
}

/// Saves a picture of the page in `target/screenshots`, for people to look at.
fn save_screenshot(page: &Page, name: &str, width: u32) {
    let height = page.run("return Math.min(document.documentElement.scrollHeight, 2400)");
    let clip = json!({ "x": 0, "y": 0, "width": width, "height": height, "scale": 1 });
    let area = json!({ "captureBeyondViewport": true, "clip": clip });
    let screenshot = page.browser.devtools("Page.captureScreenshot", area);
    let folder = checkout("target").join("screenshots");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), unbase64(&screenshot.unwrap()["data"])).unwrap();
}

fn assert_accessible(theme: &str, width: u32) {
    const VIOLATIONS: &str = "return axe.run({ preload: false }).then(({ violations }) =>
        violations.map(it => [it.id, it.nodes[0].html, it.nodes[0].failureSummary]))";
    const OVERFLOW: &str =
        "const root = document.documentElement; return root.scrollWidth - root.clientWidth";

    let page = Page::new();
    let emulate = |command, parameters| page.browser.devtools(command, parameters).unwrap();
    emulate(
        "Emulation.setEmulatedMedia",
        json!({ "features": [{ "name": "prefers-color-scheme", "value": theme }] }),
    );
    emulate(
        "Emulation.setDeviceMetricsOverride",
        json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false }),
    );
    let axe = std::fs::read_to_string(setting("AXE_CORE")).unwrap();
    tour(&page, |state| {
        // The tour reloads the page, which unloads axe-core.
        if page.run("return typeof axe") == "undefined" {
            page.run(&axe);
        }
        save_screenshot(&page, &format!("{state}-{theme}-{width}.png"), width);
        assert_eq!(page.run(VIOLATIONS), json!([]), "{state}");
        assert_eq!(page.run(OVERFLOW), 0, "{state} scrolls sideways");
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
fn dark_and_narrow() {
    assert_accessible("dark", 360);
}

// WebDriver's codes for keys.
const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";
const RIGHT: &str = "\u{e014}";

fn press(page: &Page, key: &str) {
    let strokes = json!([{ "type": "keyDown", "value": key }, { "type": "keyUp", "value": key }]);
    let actions = json!({ "actions": [{ "type": "key", "id": "keys", "actions": strokes }] });
    page.browser.post("/actions", actions).unwrap();
}

/// Presses Tab until the name of the focused control starts with `start`.
fn tab_to(page: &Page, start: &str) {
    for _ in 0..60 {
        press(page, TAB);
        let name = page.run(
            "const it = document.activeElement;
            return it.ariaLabel ?? it.labels?.[0]?.innerText ?? it.innerText",
        );
        if name.as_str().unwrap().starts_with(start) {
            return;
        }
    }
    panic!("Tab never reaches {start}");
}

#[test]
fn the_keyboard_reaches_everything_and_the_verdict_is_announced() {
    let page = Page::new();
    tab_to(&page, "Open files");
    tab_to(&page, "Shortcuts");
    press(&page, ENTER);
    page.sees("Turn 1");
    assert_eq!(page.run("return document.activeElement.tagName"), "H1");

    tab_to(&page, "Trust them");
    press(&page, ENTER);
    page.shows("verified").sees("Turn 1");
    assert_eq!(
        page.run("return document.querySelector('[role=status]').textContent"),
        "The work has 5 findings. Evidence: Verified. Intact, and signed by ci@example.com."
    );

    tab_to(&page, "Event 0");
    for key in [RIGHT, RIGHT, RIGHT, ENTER] {
        press(&page, key);
    }
    page.wait(
        "document.activeElement.matches('.row')
            && document.activeElement.innerText.includes('git rm')",
    );
    page.assert_quiet();
}
