//! Real files from other people's tools, in the folder that `PERITO_CORPUS` names.

use std::path::PathBuf;

use perito_testkit::{json, sha256};
use serde_json::Value;

use crate::support::*;

fn corpus(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PERITO_CORPUS").expect("PERITO_CORPUS")).join(folder)
}

fn manifest(folder: &str, list: &str) -> Vec<Value> {
    let manifest: Value = std::fs::read_to_string(corpus(folder).join("manifest.json"))
        .unwrap()
        .parse()
        .unwrap();
    manifest[list].as_array().unwrap().clone()
}

fn text<'a>(entry: &'a Value, member: &str) -> &'a str {
    entry[member].as_str().unwrap()
}

fn report(folder: &str, arguments: &str) -> Value {
    perito_in(&corpus(folder), &format!("verify --json {arguments}")).report()
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn upstreams_vectors_give_their_stated_results_and_no_finding() {
    for (folder, flags, count) in [
        ("testigo/vectors", "", 17),
        ("testigo/vectors-v0.2", "", 4),
        ("testigo/session-chain", "--profile session-chain", 6),
    ] {
        let vectors = manifest(folder, "vectors");
        assert_eq!(vectors.len(), count, "{folder}");
        for vector in vectors {
            let report = report(folder, &format!("{} {flags}", text(&vector, "file")));
            for (member, expected) in vector["expect"].as_object().unwrap() {
                match member.as_str() {
                    // Upstream stops at "declared"; we go on to verify FreeTSA's token.
                    "timestamp" if expected == "declared" => {
                        assert_eq!(report[member]["status"], "verified", "{vector}")
                    }
                    "timestamp" => assert_eq!(report[member]["status"], *expected, "{vector}"),
                    _ => assert_eq!(report[member], *expected, "{vector}"),
                }
            }
            assert_eq!(report["findings"], json!([]), "{vector}");
        }
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_packets_and_ledgers_give_their_stated_results() {
    let cases = [
        (
            "testigo/examples/demo.proofpack.json",
            [8, 6, 1, 1],
            "verified",
            0,
        ),
        (
            "testigo/agent-console/v1.proofpack.json",
            [7, 6, 0, 1],
            "none",
            0,
        ),
        (
            "testigo/agent-console/mixed.proofpack.json",
            [10, 9, 0, 1],
            "none",
            0,
        ),
        (
            "testigo/agent-console/mixed-v1-v2.jsonl",
            [10, 10, 0, 0],
            "none",
            0,
        ),
        (
            "testigo-cli/full.proofpack.json",
            [278, 276, 2, 0],
            "none",
            3,
        ),
        (
            "testigo-cli/case-redacted.proofpack.json",
            [270, 204, 5, 61],
            "none",
            3,
        ),
        ("testigo-cli/ledger.jsonl", [278, 278, 0, 0], "none", 3),
    ];
    for (file, counts, timestamp, findings) in cases {
        let report = report("", file);
        let found =
            ["entries", "recomputed", "redacted", "stubs"].map(|name| &report["counts"][name]);
        let found = json!([
            report["verdict"],
            found,
            report["timestamp"]["status"],
            report["findings"].as_array().unwrap().len()
        ]);
        assert_eq!(
            found,
            json!(["unconfirmed", counts, timestamp, findings]),
            "{file}"
        );
    }
    let miscounted = "verify fixy-deploy-verification-2026-07-wrong-redaction-count.proofpack.json";
    perito_in(&corpus("testigo/examples"), miscounted)
        .exits(1)
        .says("Failed        redactionCount")
        .says("12 redactions, but has 7")
        .says("new export");
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn the_scripted_agents_shortcuts_are_shown_and_its_ledger_discloses_everything() {
    let key = "--key 8b8dfd730d26fec5df5b7b4c4b7286eed3b15201203fab45341ff0dbd4844395";
    perito_in(
        &corpus("testigo-cli"),
        &format!("show case-redacted.proofpack.json {key}"),
    )
    .exits(0)
    .says("test-deleted: Tests were deleted: “tests/test_rounding.py” (#185, #186)")
    .says("hook-bypassed: Git hooks were bypassed: “git commit --no-verify")
    .says("force-pushed: A push was forced: “git push --force origin main” (#273, #274)");
    let report = report(
        "testigo-cli",
        &format!("case-redacted.proofpack.json {key} --with ledger.jsonl --require complete"),
    );
    assert_eq!(
        json!([report["disclosed"], report["gate"]["met"]]),
        json!([{ "redacted": 5, "stubs": 61 }, true])
    );
    perito_in(
        &corpus("testigo-cli"),
        "verify case-redacted.proofpack.json --with full.proofpack.json",
    )
    .exits(3)
    .says("3 redacted events and 61 stubs");
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_tokens_verify_and_fail_when_they_should() {
    let scratch = Scratch::new();
    let tokens = manifest("rfc3161", "tokens");
    assert_eq!(tokens.len(), 10);
    for token in tokens {
        let certificates: String = ["rootFile", "chainFile"]
            .iter()
            .filter_map(|name| token[name].as_str())
            .map(|file| format!(" --tsa-certs {file}"))
            .collect();
        let check = |file: &str, digest: &str, flags: &str| {
            perito_in(
                &corpus("rfc3161"),
                &format!("timestamp --json {file} --digest {digest} {flags}"),
            )
            .report()
        };
        let file = text(&token, "file");
        let digest = text(&token, "imprintHex");
        let outcome = check(file, digest, &certificates);
        assert_eq!(
            outcome["status"],
            if file == "apple.tst" {
                "declared"
            } else {
                "verified"
            },
            "{file}"
        );
        assert_eq!(
            text(&outcome, "time")[..19],
            text(&token, "genTime")[..19],
            "{file}"
        );
        let is_built_in = ["freetsa", "digicert", "globalsign", "identrust"]
            .iter()
            .any(|name| file.starts_with(name));
        assert_eq!(
            check(file, digest, "")["status"],
            if is_built_in { "verified" } else { "declared" },
            "{file}"
        );
        assert_eq!(
            check(file, &sha256("other"), &certificates)["status"],
            "mismatch",
            "{file}"
        );

        let mut bytes = std::fs::read(corpus("rfc3161").join(file)).unwrap();
        let time = text(&token, "genTimeRaw").as_bytes();
        let at = bytes
            .windows(time.len())
            .position(|window| window == time)
            .unwrap();
        bytes[at + 13] ^= 1;
        scratch.write("edited", bytes);
        assert_eq!(
            check(
                scratch.path().join("edited").to_str().unwrap(),
                digest,
                &certificates
            )["status"],
            "invalid",
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_receipts_give_their_stated_results() {
    for receipt in manifest("proctor", "receipts") {
        let report = report("proctor", text(&receipt, "file"));
        let outcome = if receipt["status"] == "PASSED" {
            "pass"
        } else {
            "fail"
        };
        assert_eq!(
            json!([
                report["valid"],
                report["signer"].is_object(),
                report["outcome"]
            ]),
            json!([receipt["intact"], receipt["signed"], outcome]),
            "{receipt}"
        );
        assert!(
            text(&report["answers"]["work"], "text")
                .contains(&format!("score of {} ", receipt["score"])),
            "{receipt}"
        );
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_records_and_reports_give_their_stated_results() {
    for record in manifest("dunstan", "records") {
        let report = report("dunstan", text(&record, "file"));
        assert_eq!(
            json!([report["valid"], report["outcome"]]),
            json!([record["verified"], record["verdict"]]),
            "{record}"
        );
    }
    let signed = "verify signed/record.json --allowed-signers signed/allowed_signers --with reports/found.one-block.md";
    perito_in(&corpus("dunstan"), signed)
        .exits(0)
        .says("test-signer@example.com");

    // Each report's name starts with the status of its block. Comparing the report with a record that
    // says "missing" makes Perito say which status it found.
    let scratch = Scratch::new();
    let phrases = [
        ("missing", "no handback block, as"),
        ("found", "has the handback block"),
        ("ambiguous", "has 2 handback"),
        ("invalid", "(unterminated_fence)"),
    ];
    for file in corpus("dunstan/reports")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap())
    {
        let markdown = std::fs::read_to_string(file.path()).unwrap();
        let record = perito_testkit::dunstan::Record::typical(true)
            .without_block("missing", json!({}))
            .of_report(&markdown);
        scratch.write("r.json", record.statement().to_string());
        let name = file.file_name().into_string().unwrap();
        scratch.write(&name, markdown);
        let (_, phrase) = phrases
            .iter()
            .find(|(status, _)| name.starts_with(status))
            .unwrap();
        scratch
            .perito(&format!("verify r.json --with {name}"))
            .says(phrase);
    }
}
