//! Sigstore's flags, and its conformance suite.

use std::path::PathBuf;

use perito_testkit::authority::AuthorityKey;
use perito_testkit::sigstore::{COMMIT, ISSUER, Signing, WORKFLOW};
use perito_testkit::{Ledger, Packet, pretty};
use serde_json::Value;

use crate::support::*;

/// A folder with the test instance's root, and the flags that name it and its workflow.
fn with_root() -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("root.json", pretty(&Signing::of_file(b"").trusted_root()));
    let flags = format!(
        "--at 2026-12-01 --trusted-root root.json --certificate-identity {WORKFLOW} --certificate-oidc-issuer {ISSUER}"
    );
    (scratch, flags)
}

#[test]
fn a_bundle_beside_a_packet_or_given_with_sig_signs_it() {
    let (scratch, flags) = with_root();
    let verify = |more: &str| scratch.perito(&format!("verify {PACKET} {more}"));
    let bundle = pretty(&Signing::of_file(&scratch.read(PACKET)).bundle());
    scratch.write("elsewhere", &bundle);
    verify(&flags).exits(1).says("Untrusted");
    verify(&format!("{flags} --sig elsewhere"))
        .exits(0)
        .says(COMMIT);

    scratch.write(&format!("{PACKET}.sigstore.json"), &bundle);
    verify(&format!(
        "{flags} --source-repo shop/app --require timestamp"
    ))
    .exits(0);
    verify(&format!("{flags} --source-repo shop/fork"))
        .exits(1)
        .says("shop/fork");
    verify(&format!("{flags} --format markdown"))
        .exits(0)
        .says(COMMIT);
    let report = verify(&format!("{flags} --json")).report();
    assert_eq!(report["signer"]["identity"]["sourceRepository"], "shop/app");
    assert_eq!(
        report["checkedWith"]["identities"][0],
        format!("{WORKFLOW} {ISSUER}")
    );
    verify("--at 2026-12-01 --trusted-root root.json")
        .exits(3)
        .says(WORKFLOW)
        .says("--certificate-identity");
    verify("--key signer.pub").exits(1).says("may be old");

    scratch.write(PACKET, [scratch.read(PACKET), b"\n".to_vec()].concat());
    verify(&flags).exits(1).says("saved again");
}

#[test]
fn half_an_identity_or_a_wrong_root_is_a_usage_error() {
    let (scratch, flags) = with_root();
    for wrong in [
        "--certificate-identity a@example.com".to_owned(),
        format!("--certificate-oidc-issuer {ISSUER}"),
        "--source-repo shop/app".to_owned(),
        format!("{flags} --source-repo https://ci.example.com/shop/app"),
        format!("{flags} --allow-unconfirmed"),
        "--trusted-root signer.pub".to_owned(),
        "--trusted-root record.json".to_owned(),
    ] {
        scratch.perito(&format!("verify {PACKET} {wrong}")).exits(2);
    }
}

#[test]
fn packets_of_one_identity_are_one_ledger_although_their_keys_differ() {
    let (scratch, flags) = with_root();
    // The two packets share no hash, so only their signer ties them together.
    let packets = [
        Packet::of(&Ledger::started()),
        Packet::of_range(
            &Ledger::started()
                .bash("a")
                .bash("b")
                .bash("c")
                .bash("d")
                .bash("e"),
            4..=5,
        ),
    ];
    for ((name, seed), packet) in [("a.json", 1), ("b.json", 2)].into_iter().zip(packets) {
        let mut signing = Signing::of_statement(&packet.statement());
        signing.signer.key = AuthorityKey::p256([seed; 32]);
        scratch.write(name, pretty(&signing.bundle()));
    }
    scratch
        .perito(&format!("verify a.json b.json {flags}"))
        .exits(0);
    scratch
        .perito(&format!(
            "verify a.json b.json {flags} --require continuous"
        ))
        .exits(4);
}

/// The check at which each of the suite's bad bundles must stop, by a part of its name.
const STOPS_AT: [(&str, &[&str]); 12] = [
    (
        "bundle",
        &[
            "empty-certificate",
            "invalid-base64",
            "malformed-json",
            "negative-log",
            "root-cert",
        ],
    ),
    ("version", &["unknown-version"]),
    ("artifact", &["message-digest-mismatch", "wrong-material"]),
    (
        "signature",
        &["dsse-invalid-sig", "signature-mismatch", "no-key"],
    ),
    (
        "certificate",
        &[
            "wrong-instance",
            "in-future",
            "expired-certificate",
            "signing-cert-validity",
            "outside-cert",
            "incorrect-time",
        ],
    ),
    ("signedTimestamp", &["rekor2-timestamp"]),
    (
        "logEntry",
        &[
            "dsse-mismatch",
            "incorrect-public-key",
            "log-entry-mismatch",
            "wrong-hashedrekord",
        ],
    ),
    ("logPromise", &["set-invalid"]),
    ("inclusionProof", &["inclusion-proof"]),
    ("checkpoint", &["checkpoint"]),
    ("signingTime", &["no-timestamp"]),
    ("certificateTransparency", &["ct-key"]),
];

fn expected_stop(name: &str) -> &'static str {
    let found = STOPS_AT
        .iter()
        .find(|(_, parts)| parts.iter().any(|part| name.contains(part)));
    found.expect(name).0
}

fn corpus() -> PathBuf {
    PathBuf::from(std::env::var_os("PERITO_CORPUS").expect("PERITO_CORPUS")).join("sigstore")
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn the_conformance_suite_gives_its_results_at_the_right_checks() {
    let manifest: Value = std::fs::read_to_string(corpus().join("manifest.json"))
        .unwrap()
        .parse()
        .unwrap();
    let cases = manifest["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 70);
    for case in cases {
        let text = |member: &str| case[member].as_str().unwrap();
        let name = text("name");
        let mut flags = match case["key"].as_str() {
            Some(key) => format!("--key {key}"),
            None => format!(
                "--certificate-identity {} --certificate-oidc-issuer {}",
                text("identity"),
                text("issuer")
            ),
        };
        if case["trustedRoot"] != manifest["defaultTrustedRoot"]["file"] {
            flags += &format!(" --trusted-root {}", text("trustedRoot"));
        }
        let (artifact, bundle) = (text("artifact"), text("bundle"));
        let signed = perito_in(
            &corpus(),
            &format!("verify --json {artifact} --sig {bundle} {flags}"),
        );
        let compared = perito_in(
            &corpus(),
            &format!("verify {bundle} --with {artifact} {flags}"),
        );
        let passes = case["expected"] != "fail";
        assert_eq!(
            (signed.code == 0, compared.code == 0),
            (passes, passes),
            "{name}"
        );
        if name.contains("wrong-key") || name.contains("missing-validity-start") {
            assert_eq!(signed.code, 2, "{name}: its key or its root cannot be read");
        } else if !passes {
            let report = signed.report();
            let mut checks = report["checks"].as_array().unwrap().iter();
            let stop = checks.find(|check| check["status"] != "pass").expect(name);
            assert_eq!(stop["code"], expected_stop(name), "{name}");
        }
    }
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn real_bundles_from_github_npm_and_pypi_are_intact() {
    let cases: [(&str, &[&str]); _] = [
        ("gh-two-bundles.jsonl", &["unconfirmed", "unconfirmed"]),
        ("gh-private-repo.jsonl", &["unchecked"]),
        ("MODULE.bazel.intoto.jsonl", &["unconfirmed"]),
        ("npm-attestations.json", &["unchecked", "unconfirmed"]),
        ("pypi.provenance", &["unconfirmed"]),
        ("pypi.publish.attestation", &["unconfirmed"]),
    ];
    for (file, expected) in cases {
        let reports = perito_in(&corpus(), &format!("verify --json real/{file}")).reports();
        let verdicts: Vec<_> = reports
            .iter()
            .map(|report| report["verdict"].as_str().unwrap())
            .collect();
        assert_eq!(verdicts, expected, "{file}");
    }
}
