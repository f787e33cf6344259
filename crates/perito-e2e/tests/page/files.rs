//! The ways in which files reach the page.

use perito_testkit::transcript::Codex;
use perito_testkit::{Ledger, Packet, base64, saved};

use crate::host::Host;
use crate::support::*;

#[test]
fn files_can_be_dropped_or_pasted() {
    let page = Page::new();
    page.drop_on(&[example(PACKET)])
        .shows("unconfirmed")
        .click("Start over");
    let tampered = std::fs::read_to_string(example("tampered.proofpack.json")).unwrap();
    page.paste(&tampered)
        .shows("invalid")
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
        ("Shortcuts", "The work has 5 findings", "caution"),
        ("Proctor receipt", "The work failed", "bad"),
        ("Dunstan record", "Verified", "good"),
        (
            "DSSE envelope",
            "Verified, but no file was compared",
            "good",
        ),
    ];
    for (sample, headline, tone) in samples {
        page.click("Start over").click(sample).verdicts();
        let is_green = "it => getComputedStyle(it).stroke == 'rgb(23, 105, 58)'";
        let has_green = || {
            page.run(&format!(
                "return [...document.querySelectorAll('.icon')].some({is_green})"
            ))
        };
        assert_eq!(has_green(), false, "{sample} is green with no signer named");
        page.click("Trust them").shows("verified");
        assert_eq!(page.text(&format!(".verdict.{tone} h1")), headline);
        assert_eq!(has_green(), tone == "good", "{sample}");
    }
    page.assert_quiet();
}

#[test]
fn a_transcript_is_reviewed_and_said_to_prove_nothing() {
    let page = Page::new();
    page.click("Agent transcript")
        .shows("unchecked")
        .sees("unsigned and proves nothing")
        .sees("Tests failed")
        .sees("False: ")
        .sees("claim-contradicted")
        .click("Steps")
        .sees("Everything below is the transcript's word")
        .click("Start over");
    page.drop_on(&[page.write("rollout.jsonl", Codex::started().text())])
        .shows("unchecked")
        .sees("Codex transcript")
        .sees("Fix the refunds.")
        .sees("There are none")
        .assert_quiet();
}

#[test]
fn two_hundred_files_or_a_folder_give_a_sortable_table_with_failures_first() {
    let mut page = Page::new();
    let good = Packet::of(&Ledger::started()).file();
    let mut files = Vec::new();
    for index in 0..200 {
        let content = if index == 150 { &good[..99] } else { &good };
        files.push(page.write(&format!("all/{}/{index:03}.json", index % 2), content));
    }
    let expected = [vec!["invalid"], vec!["unconfirmed"; 199]].concat();
    assert_eq!(page.give(&files).verdicts(), expected);
    assert_eq!(
        page.sort_by("Asked").sort_by("Asked").text("tbody .name"),
        "199.json"
    );
    page.open("150.json")
        .shows("invalid")
        .sees("cut short")
        .click("← All 200 results");
    let csv = page.download("Download CSV", "perito-report.csv");
    assert_eq!(String::from_utf8(csv).unwrap().lines().count(), 201);

    let not_evidence = page.write("all/package.json", "{}");
    let folder = [not_evidence.parent().unwrap().to_owned()];
    page.click("Start over").pick("Choose a folder", &folder);
    assert_eq!(
        page.sees("all/0/150.json")
            .sees("201 files: 200 with a result, 1 not used")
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

    // A hosted page reads a dropped folder through another browser API; see `boot.js`.
    let host = Host::start();
    page.go_to(&host.url());
    assert_eq!(
        page.drop_on(&folder).sees("all/1/199.json").verdicts(),
        expected
    );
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

#[test]
fn a_wrong_kind_of_file_is_named_by_itself_and_beside_evidence() {
    let private_key = saved::pem("PRIVATE KEY", &[7; 48], 64);
    let twice = base64(base64(std::fs::read(example(PACKET)).unwrap()));
    let cases: [(&str, &[u8], &str); 3] = [
        ("photo.png", PICTURE, "This is a picture"),
        (
            "id_ed25519",
            private_key.as_bytes(),
            "This is a private key",
        ),
        ("packet.b64", twice.as_bytes(), "This is JSON in base64"),
    ];
    let page = Page::new();
    page.load("signer.pub", example_key()).sees("is now among");
    for (name, bytes, words) in cases {
        let file = [page.write(name, bytes)];
        page.give(&file).sees(words).shows("invalid");
        page.give_examples(&[PACKET]).sees("from start to end");
        page.sees(words).shows("verified");
        assert_eq!(page.text(".verdict.good h1"), "Verified", "{name}");
        page.click("Remove from the page").shows("verified");
        assert_eq!(page.count(".notice"), 0, "{name}");
        page.click("Start over");
    }
    page.give_examples(&["timestamp-root.pem"])
        .sees("certificate for timestamps")
        .assert_quiet();
}
