//! The page gives the same reports as the command.

use std::path::Path;

use perito_testkit::Key;

use crate::command::{self, parse_reports};
use crate::support::*;

/// Gives the page the wanted evidence in a folder, and compares its reports with the command's.
fn assert_same_reports(
    page: &Page,
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
    flags: &[&str],
) {
    let mut names = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name != "manifest.json" && name.contains(".json") && is_wanted(&name) {
            names.push(name);
        }
    }
    let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
    let mut shown = page.give(&paths).verdicts();
    let downloaded = parse_reports(&page.download("Download JSON", "perito-report"));

    // The command finds a record's signature by itself.
    let mut arguments: Vec<&str> = names.iter().map(String::as_str).collect();
    arguments.retain(|name| !name.ends_with(".sig"));
    arguments.extend(flags);
    let expected = command::verify(folder, &arguments);

    let folder = folder.display();
    assert_eq!(downloaded.len(), expected.len(), "{folder}");
    for (from_page, from_command) in downloaded.iter().zip(&expected) {
        assert_eq!(from_page, from_command, "{folder}: {}", from_page["file"]);
    }
    let verdicts = expected.iter().map(|report| report["verdict"].as_str());
    let mut verdicts: Vec<&str> = verdicts.map(Option::unwrap).collect();
    verdicts.sort();
    shown.sort();
    assert_eq!(shown, verdicts, "{folder}");
    page.click("Start over");
}

#[test]
fn every_vector_gives_the_command_lines_report() {
    let page = Page::new();
    let key = Key::published().base64();
    page.drawer()
        .click("Name a signer")
        .fill("Key or key id", &key)
        .click("Trust this key");
    for suite in [
        "testigo",
        "serialisation",
        "departures",
        "ledger",
        "proctor",
        "dunstan",
        "dsse",
    ] {
        assert_same_reports(
            &page,
            &checkout(&format!("conformance/{suite}")),
            |_| true,
            &["--key", &key],
        );
    }
    page.drawer()
        .click("None set")
        .fill("Testigo profile", "session-chain");
    assert_same_reports(
        &page,
        &checkout("conformance/session-chain"),
        |_| true,
        &["--key", &key, "--profile", "session-chain"],
    );
    page.assert_quiet();
}

#[test]
fn files_given_one_by_one_in_any_order_end_with_the_commands_reports() {
    let page = Page::new();
    let mut names = [
        PACKET,
        "shortcuts.proofpack.json",
        "tampered.proofpack.json",
        "failed.receipt.json",
        "record.json",
    ]
    .to_vec();
    let key = example_key();
    let arguments = [&names[..], &["--key", &key]].concat();
    let expected = command::verify(&checkout("examples"), &arguments);
    names.push("record.json.sig");

    page.drawer()
        .click("Name a signer")
        .fill("Key or key id", &key)
        .click("Trust this key");
    for seed in 0..5 {
        fastrand::Rng::with_seed(seed).shuffle(&mut names);
        page.afresh();
        for name in &names {
            page.give_examples(&[name])
                .wait(&format!("document.body.textContent.includes('{name}')"));
        }
        page.sees("5 results").verdicts();
        let downloaded = parse_reports(&page.download("Download JSON", "perito-report"));
        assert_eq!(downloaded, expected, "{names:?}");
    }
}

#[test]
fn a_folder_gives_the_commands_verdicts() {
    let page = Page::new();
    let read = |name| std::fs::read(example(name)).unwrap();
    let receipt = String::from_utf8(read("passed.receipt.json")).unwrap();
    let files = [
        ("packet", read(PACKET)),
        ("ledger.jsonl", read("refund-fix.ledger.jsonl")),
        ("deep/record.json", read("record.json")),
        ("deep/record.json.sig", read("record.json.sig")),
        ("array.json", format!("[{receipt}]").into()),
        ("key.json", read("signer.pub")),
        ("photo.json", PICTURE.into()),
        ("photo.png", PICTURE.into()),
        ("package.json", "{}".into()),
    ];
    for (name, bytes) in files {
        page.write(&format!("all/{name}"), bytes);
    }
    let key = page.write("signer.pub", example_key());
    let scratch = key.parent().unwrap();
    let expected = command::verify(scratch, &["all", "--key", "signer.pub"]);
    assert_eq!(expected.len(), 6);

    page.load("signer.pub", example_key()).sees("is now among");
    page.pick("Choose a folder", &[scratch.join("all")])
        .verdicts();
    let downloaded = parse_reports(&page.download("Download JSON", "perito-report"));
    assert_eq!(downloaded.len(), expected.len());
    // The rest of a report may differ, because the page also compares the packet with the ledger.
    for (from_page, from_command) in downloaded.iter().zip(&expected) {
        for member in ["file", "verdict", "firstFailure", "signer"] {
            let file = &from_command["file"];
            assert_eq!(from_page[member], from_command[member], "{file}: {member}");
        }
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn the_corpus_gives_the_command_lines_reports() {
    let page = Page::new();
    let corpus = setting("PERITO_CORPUS");
    let folders = [
        "testigo/vectors",
        "testigo/vectors-v0.2",
        "testigo/examples",
        "proctor",
        "dunstan/spec",
        "dunstan/real",
        "dunstan/signed",
    ];
    for folder in folders {
        assert_same_reports(&page, &corpus.join(folder), |_| true, &[]);
    }
    // Ledgers and packets are given separately, or the page would compare them with each other.
    for folder in ["testigo/agent-console", "testigo-cli"] {
        let folder = corpus.join(folder);
        assert_same_reports(&page, &folder, |name| !name.ends_with(".jsonl"), &[]);
        assert_same_reports(&page, &folder, |name| name.ends_with(".jsonl"), &[]);
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_timestamps_ledgers_and_signatures_are_read() {
    let page = Page::new();
    let corpus = setting("PERITO_CORPUS");
    let files = |names: &[&str]| {
        names
            .iter()
            .map(|name| corpus.join(name))
            .collect::<Vec<_>>()
    };
    page.give(&files(&["testigo/examples/demo.proofpack.json"]))
        .sees("Signed no later than 2026-07-16 16:48:43 UTC");
    page.afresh()
        .give(&files(&[
            "testigo-cli/case-redacted.proofpack.json",
            "testigo-cli/ledger.jsonl",
        ]))
        .sees("discloses 5 redacted events and 61 stubs");
    let signed = files(&[
        "dunstan/signed/record.json",
        "dunstan/signed/record.json.sig",
        "dunstan/signed/allowed_signers",
        "dunstan/reports/found.one-block.md",
    ]);
    page.afresh()
        .give(&signed)
        .shows("unconfirmed")
        .click("Trust them")
        .shows("verified")
        .sees("It is the record's report")
        .assert_quiet();
}
