//! The page gives the command line's verdicts, however files reach it, and asks the network for nothing.

use std::path::{Path, PathBuf};
use std::process::Command;

use perito_e2e::Browser;
use perito_testkit::{Key, Ledger, Packet, sha256};
use serde_json::{Value, json};

use crate::host::Host;
use crate::support::*;

fn reports(json_lines: &[u8]) -> Vec<Value> {
    let mut reports: Vec<Value> = str::from_utf8(json_lines)
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    reports
        .iter_mut()
        .for_each(|report| _ = report.as_object_mut().unwrap().remove("sha256"));
    reports.sort_by_key(|report| report["file"].to_string());
    reports
}

/// The real command line's reports on files in one folder.
pub fn command_line(folder: &Path, arguments: &[&str]) -> Vec<Value> {
    reports(
        &Command::new(setting("PERITO"))
            .args(["verify", "--json"])
            .args(arguments)
            .current_dir(folder)
            .output()
            .unwrap()
            .stdout,
    )
}

/// Gives the page a folder's evidence, and holds its whole reports to the command line's.
fn assert_same_reports(
    page: &Page,
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
    flags: &[&str],
) {
    let names = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names
        .filter(|name| name != "manifest.json" && name.contains(".json") && is_wanted(name))
        .collect();
    let verdicts = page
        .give(
            &names
                .iter()
                .map(|name| folder.join(name))
                .collect::<Vec<_>>(),
        )
        .verdicts();
    let evidence = names
        .iter()
        .map(String::as_str)
        .filter(|name| !name.ends_with(".sig"));
    let expected = command_line(
        folder,
        &evidence.chain(flags.iter().copied()).collect::<Vec<_>>(),
    );
    assert_eq!(
        reports(&page.download("Download JSON", "perito-report.json")),
        expected,
        "{}",
        folder.display()
    );
    assert!(
        verdicts.len() == expected.len()
            && expected
                .iter()
                .all(|report| verdicts.iter().any(|verdict| report["verdict"] == *verdict))
    );
    page.click("Start over");
}

fn main_flow(page: &Page) {
    page.give_examples(&[PACKET])
        .shows("unconfirmed")
        .sees("Now fix it, rounding half up");
    let key = std::fs::read_to_string(example("signer.pub")).unwrap();
    page.fill("The key or key id that you expected", key.trim())
        .click("Trust this key")
        .shows("verified");
    page.give_examples(&["tampered.proofpack.json"])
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
    assert_eq!(
        (attempt, host.requests()),
        (json!("refused"), vec!["/tools/perito/".to_owned()])
    );
}

#[test]
fn the_main_flow_works_in_firefox() {
    let page =
        Page::in_browser(Browser::firefox(&setting("FIREFOX"), &setting("GECKODRIVER")).unwrap());
    main_flow(&page);
    let requests = "performance.getEntriesByType('resource').map(it => it.name).filter(url => !/^(blob|data):/.test(url))";
    assert_eq!(
        page.run(&format!("return [trouble, {requests}]")),
        json!([[], []])
    );
}

#[test]
fn every_vector_gives_the_command_lines_report() {
    let (page, key) = (Page::new(), Key::published().base64());
    page.click("Name a signer")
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
    page.click("None set")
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
#[ignore = "needs PERITO_CORPUS"]
fn the_corpus_gives_the_command_lines_reports() {
    let (page, corpus) = (Page::new(), setting("PERITO_CORPUS"));
    let folders = [
        "testigo/vectors",
        "testigo/vectors-v0.2",
        "testigo/examples",
        "proctor",
        "dunstan/spec",
        "dunstan/real",
        "dunstan/signed",
    ];
    folders
        .iter()
        .for_each(|folder| assert_same_reports(&page, &corpus.join(folder), |_| true, &[]));
    // Given together, a ledger would disclose its packets' events.
    for (folder, are_ledgers) in ["testigo/agent-console", "testigo-cli"]
        .into_iter()
        .flat_map(|folder| [(folder, false), (folder, true)])
    {
        assert_same_reports(
            &page,
            &corpus.join(folder),
            |name| name.ends_with(".jsonl") == are_ledgers,
            &[],
        );
    }
    let files = |names: &[&str]| {
        names
            .iter()
            .map(|name| corpus.join(name))
            .collect::<Vec<_>>()
    };
    page.give(&files(&["testigo/examples/demo.proofpack.json"]))
        .sees("Signed no later than 2026-07-16 16:48:43 UTC");
    page.give(&files(&[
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
    page.give(&signed)
        .shows("unconfirmed")
        .click("Trust them")
        .shows("verified")
        .sees("It is the record's report")
        .assert_quiet();
}

#[test]
fn files_can_be_dropped_or_pasted() {
    let page = Page::new();
    page.drop_on(&[example(PACKET)])
        .shows("unconfirmed")
        .click("Start over");
    let tampered = std::fs::read_to_string(example("tampered.proofpack.json")).unwrap();
    let paste = "const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', arguments[0]);
        document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))";
    page.browser.run(paste, json!([tampered])).unwrap();
    page.shows("invalid")
        .sees("Pasted text")
        .click("Start over");
    page.click("Or paste it")
        .fill("The file's text", &Ledger::started().text())
        .click("Check this text")
        .shows("unconfirmed")
        .assert_quiet();
}

#[test]
fn each_sample_tells_its_story() {
    let page = Page::new();
    page.click("Tampered packet")
        .shows("invalid")
        .click("Start over")
        .click("Raw ledger")
        .shows("unconfirmed");
    let samples = [
        ("Intact packet", "Verified", "good"),
        (
            "Shortcuts",
            "Verified, but the work has 5 findings",
            "caution",
        ),
        ("Proctor receipt", "Verified, but the work failed", "bad"),
        ("Dunstan record", "Verified", "good"),
        ("DSSE envelope", "Verified", "good"),
    ];
    for (sample, headline, tone) in samples {
        page.click("Start over").click(sample).verdicts();
        let is_green = "it => getComputedStyle(it).stroke == 'rgb(23, 105, 58)'";
        let has_green = || {
            page.run(&format!(
                "return [...document.querySelectorAll('.icon')].some({is_green})"
            ))
        };
        assert_eq!(has_green(), false, "only a named signer earns green");
        page.click("Trust them").shows("verified");
        assert_eq!(page.text(&format!(".verdict.{tone} h1")), headline);
        assert_eq!(has_green(), tone == "good");
    }
    page.assert_quiet();
}

#[test]
fn two_hundred_files_or_a_folder_give_a_sortable_table_with_failures_first() {
    let (mut page, good) = (Page::new(), Packet::of(&Ledger::started()).file());
    let files: Vec<PathBuf> = (0..200)
        .map(|index| {
            page.write(
                &format!("all/{}/{index:03}.json", index % 2),
                if index == 150 { &good[..99] } else { &good },
            )
        })
        .collect();
    let expected = [vec!["invalid"], vec!["unconfirmed"; 199]].concat();
    assert_eq!(page.give(&files).verdicts(), expected);
    assert_eq!(
        page.click("File").click("File").text("tbody button"),
        "199.json"
    );
    page.click("150.json")
        .shows("invalid")
        .sees("cut short")
        .click("← All 200 results");
    assert_eq!(
        page.download("Download CSV", "perito-report.csv")
            .iter()
            .filter(|byte| **byte == b'\n')
            .count(),
        201
    );

    let folder = [page
        .write("all/package.json", "{}")
        .parent()
        .unwrap()
        .to_owned()];
    page.click("Start over")
        .browser
        .choose(&field("Choose a folder"), &folder)
        .unwrap();
    assert_eq!(
        page.sees("all/0/150.json")
            .sees("1 file skipped")
            .verdicts(),
        expected
    );
    assert_eq!(
        page.click("Start over")
            .drop_on(&folder)
            .sees("all/1/199.json")
            .verdicts(),
        expected
    );
    page.assert_quiet();

    // A hosted page reads a dropped folder in another way.
    let host = Host::start();
    page.go_to(&host.url());
    assert_eq!(
        page.drop_on(&folder).sees("all/1/199.json").verdicts(),
        expected
    );
}

#[test]
fn the_result_and_the_page_itself_can_be_taken_away() {
    let page = Page::new();
    page.give_examples(&["timestamped.proofpack.json", "allowed_signers"])
        .click("Trust them")
        .shows("verified");
    let digest = sha256(std::fs::read(example("timestamped.proofpack.json")).unwrap());
    assert!(
        String::from_utf8(page.download("Download Markdown", "perito-report.md"))
            .unwrap()
            .contains(&digest)
    );
    assert!(
        page.download("Save this page", "perito.html")
            == std::fs::read(checkout("dist/index.html")).unwrap()
    );

    let token = page.write(
        "timestamp.tsr",
        page.click("The key and the time")
            .download("Download the token", "timestamp.tsr"),
    );
    page.write(
        "ROOT.pem",
        std::fs::read(example("timestamp-root.pem")).unwrap(),
    );
    let second_opinion = Command::new("sh")
        .args(["-c", &page.text(".answer pre")])
        .current_dir(token.parent().unwrap())
        .output()
        .unwrap();
    assert!(second_opinion.status.success());

    page.browser
        .devtools("Emulation.setEmulatedMedia", json!({ "media": "print" }))
        .unwrap();
    let printed = page.text("body");
    assert!(
        [
            &digest,
            "ci@example.com",
            perito_core::VERSION,
            "Audit record"
        ]
        .iter()
        .all(|words| printed.contains(words))
            && !printed.contains("Download")
    );
    page.assert_quiet();
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let page = Page::new();
    let huge = page.write("huge.proofpack.json", "{");
    std::fs::File::options()
        .write(true)
        .open(&huge)
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    page.give(&[huge])
        .shows("unchecked")
        .sees("limit of 512 MiB");
}
