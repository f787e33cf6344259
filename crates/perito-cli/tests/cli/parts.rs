//! `timestamp`, `extract`, and the commands that write completions and manual pages.

use perito_testkit::authority::Authority;
use perito_testkit::dunstan::Record;
use perito_testkit::{Key, dsse, pretty, sha256};

use crate::support::*;

#[test]
fn timestamp_gives_a_status_a_time_and_an_exit_code() {
    let scratch = Scratch::new();
    let authority = Authority::from_seed([1; 32]);
    scratch.write("token", authority.response(&scratch.read("AGENTS.md")));
    let digest = sha256(scratch.read("AGENTS.md")).to_uppercase();
    let cases = [
        (
            "token --data AGENTS.md --tsa-certs timestamp-root.pem".into(),
            0,
            "verified",
        ),
        (format!("token --digest {digest}"), 3, "declared"),
        (
            "token --data signer.pub --tsa-certs timestamp-root.pem".into(),
            1,
            "mismatch",
        ),
        (format!("signer.pub --digest {digest}"), 1, "invalid"),
    ];
    for (arguments, code, status) in cases {
        let report = scratch
            .perito(&format!("timestamp --json {arguments}"))
            .exits(code)
            .report();
        assert_eq!(
            (&report["status"], report["time"] == "2026-11-03T10:12:05Z"),
            (&status.into(), code != 1),
            "{arguments}"
        );
        scratch
            .perito(&format!("timestamp {arguments}"))
            .exits(code)
            .says(status);
    }
    scratch.perito("timestamp token").exits(2);
    scratch.perito("timestamp token --digest abcd").exits(2);
}

#[test]
fn extract_writes_exact_bytes_for_other_tools() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch
            .perito(&format!("extract {PACKET} key"))
            .exits(0)
            .bytes,
        Key::sender().raw()
    );
    assert_eq!(
        scratch
            .perito("extract provenance.intoto.jsonl statement")
            .exits(0)
            .report()["subject"][0]["name"],
        "AGENTS.md"
    );
    scratch
        .run("perito extract shortcuts.proofpack.json ledger | perito verify -")
        .exits(3)
        .says("A chain of 10 events");
    scratch
        .run("perito extract timestamped.proofpack.json timestamp > t; openssl ts -reply -in t -text")
        .exits(0)
        .says("Status: Granted");
    scratch
        .perito(&format!("extract {PACKET} ledger"))
        .exits(0)
        .says("1 event left out");
    scratch
        .perito(&format!("extract {PACKET} timestamp"))
        .exits(2)
        .says("has no timestamp");
    scratch
        .perito("extract tampered.proofpack.json statement")
        .exits(1)
        .says("is invalid")
        .says("predicateType");
}

#[test]
fn extract_says_when_an_envelope_is_not_known_to_be_intact() {
    let scratch = Scratch::new();
    let statement = Record::typical(true).statement();
    scratch.write("e.json", pretty(&dsse::sign(&statement, &Key::sender())));
    assert_eq!(
        scratch
            .perito("extract e.json statement --key signer.pub")
            .exits(0)
            .report(),
        statement
    );
    scratch
        .perito("extract e.json statement")
        .exits(0)
        .says("is unchecked");
    let stranger = Key::stranger().base64();
    scratch
        .perito(&format!("extract e.json statement --key={stranger}"))
        .exits(1)
        .says("is untrusted");
}

#[test]
fn completions_and_manual_pages_come_from_the_flags() {
    let scratch = Scratch::new();
    scratch
        .run("perito completions bash > c; bash -n c; cat c")
        .exits(0)
        .says("--allowed-signers")
        .says("format=dunstan-record");
    scratch
        .run("perito man pages; cat pages/perito.1 pages/perito-verify.1")
        .exits(0)
        .says("allowed\\-signers");
}
