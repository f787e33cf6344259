//! What the browser's storage holds, and when the page believes it.

use perito_e2e::file_url;
use perito_testkit::Key;
use serde_json::{Value, json};

use crate::command;
use crate::host::Host;
use crate::support::*;

const SIGNERS: &str = "perito.allowed-signers";
const ROOTS: &str = "perito.timestamp-roots";

fn stored(page: &Page, key: &str) -> Value {
    page.run(&format!("return localStorage.getItem({})", json!(key)))
}

/// Everything that the page could have stored anywhere, as one text.
fn all_stored(page: &Page) -> Value {
    page.run(
        "return [...Object.values(localStorage), ...Object.values(sessionStorage), document.cookie]
            .join('')",
    )
}

fn script_that_stores(signers: &str) -> String {
    format!("localStorage.setItem('{SIGNERS}', {})", json!(signers))
}

/// Opens a local HTML file, other than the page, and stores these signers from it.
fn store_from_another_file(page: &Page, signers: &str) {
    let file = page.write("other.html", "<p>Another file</p>");
    page.browser.open(&file_url(&file)).unwrap();
    // Chromium sometimes loses what a local file stores while it is still loading.
    page.run(&script_that_stores(signers));
}

fn hosted(host: &Host) -> Page {
    let mut page = Page::new();
    page.go_to(&host.url());
    page
}

fn example_line() -> String {
    format!("ci@example.com {}\n", example_key())
}

fn name_signer(page: &Page, remember: bool) {
    page.give_examples(&[PACKET])
        .shows("unconfirmed")
        .fill("The key or key id that you expected", &example_key())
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
    let host = Host::start();
    let page = hosted(&host);
    name_signer(&page, false);
    assert_eq!(all_stored(&page), "");
    page.reload();
    name_signer(&page, true);
    page.reload();
    page.give_examples(&[PACKET]).shows("verified");

    let list = page.drawer().download("Export signers", "allowed_signers");
    assert_eq!(all_stored(&page), str::from_utf8(&list).unwrap());
    let list = page.write("list", list);
    let list = list.to_str().unwrap();
    let arguments = [PACKET, "record.json", "--allowed-signers", list];
    let reports = command::verify(&example(""), &arguments);
    assert_eq!(reports.len(), 2);
    for report in reports {
        assert_eq!(report["verdict"], "verified", "{}", report["file"]);
        assert_eq!(report["signer"]["name"], "Release team");
    }
    page.drawer().click("Stop trusting").shows("unconfirmed");
    assert_eq!(all_stored(&page), "");
    page.assert_quiet();
}

#[test]
fn the_signers_that_version_1_stored_open_whole() {
    let id = Key::stranger().id();
    let key = example_key();
    let version_1 = format!(
        "\"*\" {id}\n\"Release team,*\" {key}\n\"a@example.com\" valid-before=20300101 {key}\n"
    );
    let host = Host::start();
    let page = hosted(&host);
    page.run(&script_that_stores(&version_1));
    page.reload();
    page.give_examples(&[PACKET]).shows("verified");
    let exported = page.drawer().download("Export signers", "allowed_signers");
    assert_eq!(String::from_utf8(exported).unwrap(), version_1);
    assert_eq!(stored(&page, SIGNERS), version_1);
}

#[test]
fn from_disk_a_signer_that_another_file_stored_waits_for_one_click() {
    let page = Page::new();
    store_from_another_file(&page, &example_line());
    page.reload();
    page.sees("Found in this browser: 1 signer")
        .sees("ci@example.com")
        .give_examples(&[PACKET])
        .shows("unconfirmed")
        .click("Review the list");
    page.wait("document.activeElement.id == 'trust'");
    page.drawer().click("Trust this list").shows("verified");
    assert_eq!(stored(&page, SIGNERS), example_line());
}

#[test]
fn from_disk_the_click_accepts_nothing_that_was_stored_after_the_list_was_drawn() {
    let page = Page::new();
    let stranger = format!("stranger {}\n", Key::stranger().openssh());
    let first_tab = page.new_tab();
    page.run(&script_that_stores(&stranger));
    page.reload();
    page.sees("Found in this browser: 1 signer");
    page.give_examples(&[PACKET]).shows("unconfirmed");

    page.browser.new_tab().unwrap();
    store_from_another_file(&page, &(stranger + &example_line()));
    page.browser.switch_to(&first_tab).unwrap();
    page.drawer()
        .sees("also stores 1 item")
        .sees("Found in this browser: 1 signer")
        .click("Trust this list")
        .shows("untrusted");
}

fn assert_removal_holds_in_another_tab(page: &Page, confirm: impl Fn()) {
    let first_tab = page.new_tab();
    name_signer(page, true);
    page.new_tab();
    confirm();
    page.sees("Remembered")
        .click("Stop trusting")
        .sees("Nobody yet");

    page.browser.switch_to(&first_tab).unwrap();
    page.sees("was changed in another tab").shows("unconfirmed");
    assert!(!page.drawer().text("aside").contains("Remembered"));
}

#[test]
fn a_removal_holds_in_every_tab_of_a_hosted_page() {
    let host = Host::start();
    assert_removal_holds_in_another_tab(&hosted(&host), || {});
}

#[test]
fn a_removal_holds_in_every_tab_opened_from_disk() {
    let page = Page::new();
    assert_removal_holds_in_another_tab(&page, || {
        page.drawer().click("Trust this list");
    });
}

#[test]
fn a_removal_holds_even_if_the_browser_sends_no_event() {
    let page = Page::new();
    name_signer(&page, true);
    // A tab gets no `storage` event for a change that is made inside it.
    page.run("localStorage.clear()");
    page.give_examples(&["shortcuts.proofpack.json"])
        .sees("2 results");
    assert_eq!(page.verdicts(), ["unconfirmed"; 2]);
}

#[test]
fn a_new_list_replaces_the_remembered_lines_for_its_keys() {
    let host = Host::start();
    let page = hosted(&host);
    page.load("list", example_line())
        .click("Remember")
        .sees("Remembered")
        .give_examples(&[PACKET])
        .shows("verified");
    let retired = format!(
        "\"ci@example.com\" valid-before=20200101 {}\n",
        example_key()
    );
    page.load("list", &retired)
        .sees("The new list replaces 1 earlier line")
        .shows("untrusted");
    assert_eq!(page.count("aside .trusted li"), 1);
    assert_eq!(stored(&page, SIGNERS), retired);
    page.reload();
    page.give_examples(&[PACKET]).shows("untrusted");
}

#[test]
fn a_signer_is_not_shown_as_remembered_where_storage_is_blocked_or_full() {
    let blocked = "Object.defineProperty(window, 'localStorage', {
        get() { throw new DOMException('blocked', 'SecurityError') }
    })";
    let full = "Storage.prototype.setItem = () => {
        throw new DOMException('full', 'QuotaExceededError')
    }";
    for (case, script) in [("blocked", blocked), ("full", full)] {
        let page = Page::new();
        page.before_each_load(script);
        page.reload();
        name_signer(&page, true);
        page.sees("This was not remembered");
        assert!(
            !page.drawer().text("aside").contains("Remembered"),
            "{case}"
        );
        page.drawer().click("Stop trusting").shows("unconfirmed");
        assert_eq!(page.count(".notice"), 0, "{case}");
        page.assert_quiet();
    }
}

#[test]
fn thirty_signers_and_a_root_are_remembered_with_one_click_and_removed_with_one() {
    let page = Page::new();
    let line = |number| format!("signer-{number} {}\n", Key::numbered(number).openssh());
    let list = (1..30).map(line).collect::<String>() + &example_line();
    let root = std::fs::read_to_string(example("timestamp-root.pem")).unwrap();
    page.load("list", list).sees("list is now");
    page.load("root.pem", &root).sees("root.pem is now");
    page.drawer().click("Remember all").sees("Remembered");
    assert_eq!(stored(&page, ROOTS), root);

    page.reload();
    page.sees("Found in this browser: 30 signers and 1 certificate");
    assert_eq!(page.count(".waiting li"), 31);
    page.give_examples(&["timestamped.proofpack.json"])
        .shows("unconfirmed")
        .sees("proves nothing yet");
    page.drawer()
        .click("Trust this list")
        .shows("verified")
        .sees("according to Example Timestamp Authority");

    page.click("Remove all").shows("unconfirmed");
    assert_eq!(page.run("return localStorage.length"), 0);
    page.assert_quiet();
}

#[test]
fn a_remembered_signer_survives_a_restart_of_the_browser() {
    let host = Host::start();
    let profile = tempfile::TempDir::new().unwrap();
    let start = || {
        let (binary, driver) = (setting("CHROMIUM"), setting("CHROMEDRIVER"));
        let browser = perito_e2e::Browser::chromium_in(profile.path(), &binary, &driver);
        let mut page = Page::in_browser(browser.unwrap());
        page.go_to(&host.url());
        page
    };
    start()
        .load("list", example_line())
        .click("Remember")
        .sees("Remembered");
    start().give_examples(&[PACKET]).shows("verified");
}

#[test]
fn a_double_click_stops_trusting_one_signer_and_can_be_undone() {
    let page = Page::new();
    let keys = [Key::sender(), Key::stranger()].map(|key| key.openssh());
    page.load(
        "allowed_signers",
        format!("ana {}\nben {}\n", keys[0], keys[1]),
    );
    page.drawer().click("Remember all").sees("Remembered");
    let stored_lines = || {
        let stored = page.run("return localStorage.getItem('perito.allowed-signers')");
        stored.as_str().unwrap().lines().count()
    };
    let centre = page.run(&format!(
        "const box = {}.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2]",
        labelled("button", "Stop trusting")
    ));
    for count in [1, 2] {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": centre[0], "y": centre[1], "button": "left", "clickCount": count });
            page.browser
                .devtools("Input.dispatchMouseEvent", event)
                .unwrap();
        }
        page.sees("You no longer trust this");
    }
    assert_eq!(stored_lines(), 1);
    page.click("Undo")
        .wait("!document.querySelector('.removed')");
    assert_eq!(stored_lines(), 2);
}
