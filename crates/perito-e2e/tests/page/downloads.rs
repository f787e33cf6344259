//! What can be saved or printed.

use std::process::Command;

use perito_testkit::sha256;
use serde_json::json;

use crate::support::*;

const TIMESTAMPED: &str = "timestamped.proofpack.json";

fn page_with_verified_packet() -> Page {
    let page = Page::new();
    page.give_examples(&[TIMESTAMPED, "allowed_signers"])
        .click("Trust them")
        .shows("verified");
    page
}

#[test]
fn the_markdown_and_the_printed_record_identify_the_file() {
    let page = page_with_verified_packet();
    let digest = sha256(std::fs::read(example(TIMESTAMPED)).unwrap());
    let markdown = page.download("Download Markdown", "perito-report-timestamped.md");
    assert!(String::from_utf8(markdown).unwrap().contains(&digest));

    page.browser
        .devtools("Emulation.setEmulatedMedia", json!({ "media": "print" }))
        .unwrap();
    let printed = page.text("body");
    for words in [
        &digest,
        "ci@example.com",
        perito_core::VERSION,
        "Audit record",
    ] {
        assert!(printed.contains(words), "{words} is not printed");
    }
    assert!(!printed.contains("Download"));
    page.assert_quiet();
}

#[test]
fn the_page_saves_an_exact_copy_of_itself() {
    let page = page_with_verified_packet();
    let saved = page.download("Save this page", "perito.html");
    let built = std::fs::read(checkout("dist/index.html")).unwrap();
    assert_eq!(sha256(saved), sha256(built));
    page.assert_quiet();
}

#[test]
fn openssl_accepts_the_saved_token_with_the_command_that_the_page_shows() {
    let page = page_with_verified_packet();
    page.click("The key and the time");
    let token = page.download("Download the token", "timestamp.tsr");
    let token = page.write("timestamp.tsr", token);
    let root = std::fs::read(example("timestamp-root.pem")).unwrap();
    page.write("ROOT.pem", root);
    let openssl = Command::new("sh")
        .args(["-c", &page.text(".evidence pre")])
        .current_dir(token.parent().unwrap())
        .output()
        .unwrap();
    assert!(openssl.status.success(), "{openssl:?}");
    page.assert_quiet();
}
