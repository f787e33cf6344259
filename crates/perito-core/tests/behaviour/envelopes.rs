//! Plain DSSE envelopes, beyond the conformance vectors.

use perito_core::report::Format;
use perito_core::{Input, Verdict};
use perito_testkit::authority::Hash;
use perito_testkit::dunstan::Record;
use perito_testkit::{Edit, Key, Ledger, Packet, dsse, json, sha256};
use serde_json::Value;

use crate::support::*;

fn envelope() -> Value {
    dsse::sign(&dsse::provenance("dist/app", b"app\n"), &Key::sender())
}

#[test]
fn an_envelope_needs_a_whole_key() {
    for receiver in [receiver(), with_list(&format!("ci {}", Key::sender().id()))] {
        let report = verify_as(&envelope(), &receiver);
        assert_eq!(
            (report.verdict, report.valid, report.signer),
            (Verdict::Unchecked, None, None)
        );
    }
    let report = verify_as(&envelope(), &trusting(&Key::stranger()));
    assert_eq!(
        (report.verdict, report.valid, report.signer),
        (Verdict::Untrusted, None, None)
    );
}

#[test]
fn the_trusted_signature_is_the_one_that_is_reported() {
    let (retired, current) = (Key::stranger(), Key::sender());
    let signed = dsse::envelope("text/plain", b"x", &[&retired, &current]);
    for keys in [[&retired, &current], [&current, &retired]] {
        let list = format!(
            "old namespaces=\"git\" {}\nnew {}",
            keys[0].openssh(),
            keys[1].openssh()
        );
        assert_eq!(
            verify_as(&signed, &with_list(&list))
                .signer
                .unwrap()
                .key_id
                .to_string(),
            keys[1].id()
        );
    }
}

#[test]
fn its_subjects_and_predicate_type_are_shown_but_not_interpreted() {
    let report = verify(&envelope());
    assert_mentions(&report.answers.work.text, "not interpreted");
    assert!(
        report
            .summary
            .iter()
            .map(|fact| &fact.value)
            .take(2)
            .eq(["dist/app", "https://slsa.dev/provenance/v1"])
    );
}

#[test]
fn a_malformed_envelope_is_invalid_and_too_many_signatures_unchecked() {
    let statement = || dsse::provenance("a", b"a");
    let cases = [
        envelope().set("/payloadType", 1),
        envelope().set("/payload", "!"),
        envelope().set("/signatures/-", json!({ "sig": "!" })),
        dsse::envelope(dsse::IN_TOTO, b"not JSON", &[&Key::sender()]),
        dsse::sign(&statement().set("/subject", json!([])), &Key::sender()),
        dsse::sign(&statement().remove("/predicateType"), &Key::sender()),
    ];
    cases
        .iter()
        .for_each(|case| assert_eq!(verify(case).verdict, Verdict::Invalid, "{case}"));
    let signed_often = |count| {
        verify(&envelope().set(
            "/signatures",
            vec![envelope()["signatures"][0].clone(); count],
        ))
        .verdict
    };
    assert_eq!(
        [16, 17].map(signed_often),
        [Verdict::Verified, Verdict::Unchecked]
    );
}

#[test]
fn each_line_of_a_bundle_gets_its_own_report() {
    let text = format!(
        "{{\"cut\n{}\n\n{}\n{{}}\n",
        envelope(),
        dsse::sign(&dsse::provenance("b", b"b"), &Key::stranger())
    );
    let reports = perito_core::verify(
        Input::new("a.intoto.jsonl", text.into()),
        &trusting(&Key::sender()),
    );
    let found: Vec<_> = reports
        .iter()
        .map(|report| (report.line.unwrap(), report.verdict))
        .collect();
    assert_eq!(
        found,
        [
            (1, Verdict::Invalid),
            (2, Verdict::Verified),
            (4, Verdict::Untrusted),
            (5, Verdict::Invalid)
        ]
    );
    let with_stray_line = Input::new("a.jsonl", format!("{}\n{{}}\n", envelope()).into());
    assert!(
        !perito_core::examine(with_stray_line, &receiver())[1].is_foreign(),
        "a folder would pass it over"
    );
    let line = |name: &str, text: String| {
        perito_core::verify(Input::new(name, text.into()), &receiver())[0].line
    };
    assert_eq!(
        [
            line("a.jsonl", envelope().to_string()),
            line("a.json", envelope().to_string()),
            line("a.jsonl", Ledger::started().text())
        ],
        [Some(1), None, None]
    );
    assert_mentions(
        &verify(&format!("{}\n{}", envelope(), "1\n".repeat(10_000)))
            .answers
            .intact
            .text,
        "limit of 10000",
    );
}

#[test]
fn unwrapping_changes_neither_the_format_nor_the_namespace() {
    let unwrapped =
        Packet::of(&Ledger::started().bash("git push -f")).sign(&Key::sender())["envelope"].clone();
    let report = verify(&unwrapped);
    assert_eq!(
        (report.verdict, report.format, rules(&report)),
        (
            Verdict::Verified,
            Some(Format::TestigoPacket),
            vec!["force-pushed"]
        )
    );
    let passed = |code: &str| {
        report
            .checks
            .iter()
            .filter(|check| check.code.name() == code)
            .count()
    };
    assert_eq!(["keyid", "signature", "contentHash"].map(passed), [0, 1, 1]);
    let for_envelopes = with_list(&format!(
        "ci namespaces=\"dsse-envelope\" {}",
        Key::sender().openssh()
    ));
    assert_eq!(
        [
            verify_as(&unwrapped, &for_envelopes).verdict,
            verify_as(&envelope(), &for_envelopes).verdict
        ],
        [Verdict::Untrusted, Verdict::Verified]
    );
    assert_eq!(
        verify_as(&unwrapped, &receiver()).verdict,
        Verdict::Unchecked
    );

    let (record, _) = Record::typical(true).signed(&Key::sender());
    let other_issuer = with_list(&format!("other@example.com {}", Key::sender().openssh()));
    assert_eq!(
        verify_as(&dsse::sign(&record, &Key::sender()), &other_issuer).verdict,
        Verdict::Untrusted
    );
}

#[test]
fn an_artifact_is_matched_against_every_subject() {
    let artifact = b"app\n".to_vec();
    let sha512: String = Hash::Sha512
        .of(&artifact)
        .iter()
        .map(|byte| format!("{byte:02X}"))
        .collect();
    let matches = |digest: Value| {
        let statement = dsse::provenance("first", b"first")
            .set("/subject/-", json!({ "name": "second", "digest": digest }));
        with(&dsse::sign(&statement, &Key::sender()), &artifact)
            .gate
            .met
    };
    assert!(
        matches(json!({ "sha256": sha256(&artifact) })) && matches(json!({ "sha512": sha512 }))
    );
    assert!(
        !matches(json!({ "sha256": sha256("other"), "sha512": sha512 }))
            && !matches(json!({ "md5": "0" }))
    );
    assert_mentions(
        &with(&envelope(), &b"app\r\n".to_vec()).gate.unmet[0].message,
        "line ends",
    );
}

#[test]
fn a_named_artifact_with_a_subjects_name_and_other_bytes_contradicts_it() {
    let of = |name| dsse::sign(&dsse::provenance(name, b"app\n"), &Key::sender());
    let swapped = b"malware".to_vec();
    assert_mentions(
        &with(&of("dist/other"), &swapped).gate.unmet[0].message,
        "not that of the subject",
    );
    assert_mentions(
        &with(&of("dist/app"), &swapped).gate.unmet[0].message,
        "matches nothing",
    );
    assert!(
        held_against(&of("dist/other"), &swapped, false)
            .report(&receiver())
            .gate
            .met
    );
}

#[test]
fn a_git_commit_subject_is_asked_about_and_the_story_shows_the_payload() {
    let commit = "a".repeat(40);
    let statement =
        dsse::provenance("app", b"").set("/subject/0/digest/gitCommit", commit.as_str());
    let evidence = examine(
        &dsse::sign(&statement, &Key::sender()),
        &trusting(&Key::sender()),
    );
    assert_eq!(evidence.commit_ids(), [commit]);
    let report = evidence.report(&trusting(&Key::sender()));
    let items: Vec<_> = evidence
        .into_story(&report)
        .unwrap()
        .rows()
        .flat_map(|row| row.items)
        .map(|item| (item.code, item.output))
        .collect();
    assert_eq!(
        items,
        [
            ("app".into(), String::new()),
            (
                "https://slsa.dev/provenance/v1".into(),
                statement.to_string()
            )
        ]
    );
}
