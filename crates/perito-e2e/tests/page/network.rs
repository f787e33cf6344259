//! The page works from disk and from a server, in both browsers, and makes no request.

use perito_e2e::Browser;
use serde_json::json;

use crate::host::Host;
use crate::support::*;

fn main_flow(page: &Page) {
    page.give_examples(&[PACKET])
        .shows("unconfirmed")
        .sees("Now fix it, rounding half up");
    page.fill("The key or key id that you expected", &example_key())
        .click("Trust this key")
        .shows("verified");
    page.afresh()
        .give_examples(&["tampered.proofpack.json"])
        .shows("invalid")
        .sees("Event #19 was changed");
}

#[test]
fn the_main_flow_works_from_disk_and_from_a_sub_path() {
    let mut page = Page::new();
    main_flow(&page);
    page.assert_quiet();

    let host = Host::start();
    page.go_to(&host.url());
    main_flow(&page);
    page.assert_quiet();
    let attempt = page.run("return fetch('/tools/leak').then(() => 'sent', () => 'refused')");
    assert_eq!(attempt, "refused");
    assert_eq!(host.requests(), ["/tools/perito/"]);
}

#[test]
fn the_main_flow_works_in_firefox() {
    let page =
        Page::in_browser(Browser::firefox(&setting("FIREFOX"), &setting("GECKODRIVER")).unwrap());
    main_flow(&page);
    crate::workspace::reading_flow(page.afresh());
    let requests = "return performance.getEntriesByType('resource')
        .map(it => it.name)
        .filter(url => !/^(blob|data):/.test(url))";
    assert_eq!(page.run(requests), json!([]));
    assert_eq!(page.run("return errors"), json!([]));

    // Reloading forgets the key that the main flow trusted.
    page.reload();
    crate::workspace::file_list_flow(&page);
    crate::workspace::signature_flow(page.afresh());
    assert_eq!(page.run("return errors"), json!([]));
}
