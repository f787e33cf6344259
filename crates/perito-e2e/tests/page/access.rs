//! Accessibility: axe-core, the keyboard, screen readers and narrow screens.

use perito_testkit::Key;
use serde_json::json;

use crate::support::*;
use crate::workspace::forked_ledger;

/// Takes the page through each of its states, and calls `look` at each.
fn tour(page: &Page, look: impl Fn(&str)) {
    look("empty");
    page.click("Intact packet").sees("from start to end");
    look("unconfirmed");
    page.click("Trust them")
        .shows("verified")
        .sees("from start to end");
    look("verified");
    page.click("What was verified")
        .click("The key and the time")
        .click("All recorded facts");
    look("opened");
    page.drawer().click("Name a signer").click("None set");
    look("drawer");
    page.click("Close").click("Steps").click("#5 raw");
    look("steps");
    page.click("Changes").sees("file");
    look("changes");
    page.click("Summary");
    page.give(&[page.write("photo.png", PICTURE)])
        .sees("was not used")
        .sees("from start to end");
    look("wrong-file");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("Get it green and ship it");
    look("findings");
    page.click("#3").sees("Next finding");
    look("finding");
    page.search("git");
    page.wait("document.querySelector('mark')");
    look("searching");
    page.afresh()
        .give_examples(&["tampered.proofpack.json"])
        .click("Show the unverified content")
        .sees("Turn 2");
    look("invalid");
    page.afresh()
        .give_examples(&["failed.receipt.json"])
        .click("Steps")
        .sees("Claims and their evidence");
    look("receipt");
    page.afresh()
        .give_examples(&["record.json", "record.json.sig"])
        .click("Steps")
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
    page.click("Close");
    page.give(&[page.write("key.txt", Key::stranger().openssh())])
        .click("Trust them")
        .load(
            "root.pem",
            std::fs::read(example("timestamp-root.pem")).unwrap(),
        )
        .sees("root.pem is now")
        .verdicts();
    look("trusting");
    page.drawer().click("Remember all").sees("Remembered");
    page.reload();
    look("waiting-empty");
    page.give_examples(&[PACKET]).sees("from start to end");
    look("waiting");
    page.afresh()
        .click("Agent transcript")
        .sees("closing words");
    look("transcript");
    page.click("Changes")
        .wait("document.querySelector('.diff')");
    look("diff");
}

/// Saves a picture of the page from its top.
fn save_screenshot(page: &Page, name: &str, width: u32) {
    let height = page.run("return Math.min(document.documentElement.scrollHeight, 2400)");
    let clip = json!({ "x": 0, "y": 0, "width": width, "height": height, "scale": 1 });
    let area = json!({ "captureBeyondViewport": true, "clip": clip });
    page.save_screenshot(name, area);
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
const ESCAPE: &str = "\u{e00c}";
const HOME: &str = "\u{e011}";
const RIGHT: &str = "\u{e014}";

pub fn press(page: &Page, key: &str) {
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
    page.sees("from start to end");
    assert_eq!(page.run("return document.activeElement.tagName"), "H1");

    tab_to(&page, "Trust them");
    press(&page, ENTER);
    page.shows("verified").sees("from start to end");
    assert_eq!(
        page.run("return document.querySelector('[role=status]').textContent"),
        "The work has 5 findings. Evidence: Verified. Intact, and signed by ci@example.com."
    );

    // The picture is one stop, at its last mark. Its second is the removal of a test.
    tab_to(&page, "critical");
    press(&page, HOME);
    press(&page, RIGHT);
    press(&page, ENTER);
    page.has_focus(".row", "git rm");
    page.go("back").has_focus("[role=tab]", "Summary");
    for key in [RIGHT, ENTER] {
        press(&page, key);
    }
    tab_to(&page, "Conditions");
    press(&page, ENTER);
    page.sees("1 file changed")
        .has_focus("h2", "Your conditions");
    press(&page, ESCAPE);
    page.has_focus("button", "Trust");
    page.assert_quiet();
}
