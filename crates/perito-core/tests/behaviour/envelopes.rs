//! Plain DSSE envelopes, beyond the conformance vectors.

use perito_core::file_set::{FileSet, MemoryFiles, Source};
use perito_core::report::Format;
use perito_core::{Certificate, Input, Verdict};
use perito_testkit::authority::{Authority, Hash};
use perito_testkit::dunstan::Record;
use perito_testkit::{Edit, Key, Ledger, Packet, base64, dsse, json, sha256, unbase64};
use serde_json::Value;

use crate::support::*;

fn envelope() -> Value {
    dsse::sign(&dsse::provenance("dist/app", b"app\n"), &Key::sender())
}

#[test]
fn an_envelope_needs_a_whole_key() {
    let only_an_id = with_list(&format!("ci {}", Key::sender().id()));
    for (case, receiver) in [("no key", receiver()), ("only a key id", only_an_id)] {
        let report = verify_as(&envelope(), &receiver);
        assert_eq!(
            (report.verdict, report.valid, report.signer),
            (Verdict::Unchecked, None, None),
            "{case}"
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
    let retired = Key::stranger();
    let current = Key::sender();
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
            keys[1].id(),
            "{list}"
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
        (
            "a payload type that is a number",
            envelope().set("/payloadType", 1),
        ),
        (
            "a payload that is not base64",
            envelope().set("/payload", "!"),
        ),
        (
            "a signature that is not base64",
            envelope().set("/signatures", json!([{ "sig": "!" }])),
        ),
        (
            "a payload that is not JSON",
            dsse::envelope(dsse::IN_TOTO, b"not JSON", &[&Key::sender()]),
        ),
        (
            "a payload that is a list",
            dsse::sign(&json!([]), &Key::sender()),
        ),
        (
            "no subjects",
            dsse::sign(&statement().set("/subject", json!([])), &Key::sender()),
        ),
        (
            "no predicate type",
            dsse::sign(&statement().remove("/predicateType"), &Key::sender()),
        ),
    ];
    check_cases(cases, |file| {
        assert_eq!(verify(&file).verdict, Verdict::Invalid)
    });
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
    assert!(!matches(
        json!({ "sha256": sha256(&artifact), "sha512": "0".repeat(128) })
    ));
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
    let unnamed = compared_with(&of("dist/other"), &swapped, false).report(&receiver());
    assert_eq!(unmet(&unnamed), ["with"]);
}

#[test]
fn an_artifact_must_match_the_subject_that_shares_most_of_its_path() {
    let linux = json!({ "name": "linux/app", "digest": { "sha256": sha256("linux") } });
    let statement = dsse::provenance("darwin/app", b"darwin").set("/subject/-", linux);
    let matches = |(path, content): (&str, &str)| {
        let mut files = MemoryFiles::default();
        let envelope = dsse::sign(&statement, &Key::sender());
        let set = FileSet {
            evidence: vec![Source::File(files.add("file", envelope.bytes()))],
            compared: vec![Source::File(files.add(path, content.into()))],
            ..FileSet::default()
        };
        reports_of(&set, &files)[0].gate.met
    };
    let artifacts = [
        ("dist/linux/app", "linux"),
        ("dist/linux/app", "darwin"),
        ("dist/darwin/app", "linux"),
        ("app", "darwin"),
    ];
    assert_eq!(artifacts.map(matches), [true, false, false, true]);
}

#[test]
fn a_chain_to_compare_with_may_lack_its_key_but_must_pass_every_other_check() {
    let ledger = Ledger::started().bash("ls");
    let deep = (0..200).fold(json!(0), |inner, _| json!([inner]));
    let too_deep = ledger.clone().event("note", "agent", json!({ "a": deep }));
    let by_stranger = |ledger| Packet::of(ledger).sign(&Key::stranger())["envelope"].clone();
    let cases: [(&str, (&dyn AsFile, bool)); _] = [
        (
            "an envelope under an unknown key",
            (&by_stranger(&ledger), true),
        ),
        ("an envelope past a limit", (&by_stranger(&too_deep), false)),
        ("a ledger past a limit", (&too_deep, false)),
    ];
    check_cases(cases, |(other, is_met)| {
        assert_eq!(with(&Packet::of(&ledger), other).gate.met, is_met)
    });
}

#[test]
fn the_story_shows_the_subjects_and_the_payload() {
    let commit = "a".repeat(40);
    let statement =
        dsse::provenance("app", b"").set("/subject/0/digest/gitCommit", commit.as_str());
    let evidence = examine(
        &dsse::sign(&statement, &Key::sender()),
        &trusting(&Key::sender()),
    );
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

#[test]
fn a_signature_that_cannot_be_read_is_passed_over_or_named() {
    let good = envelope()["signatures"][0].clone();
    let bytes = unbase64(&good["sig"]);
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let cases = [
        ("junk", json!("!"), "not valid base64"),
        ("a number", json!(1), "not valid base64"),
        ("hex", json!(hex), "hex digits"),
        (
            "base64 twice",
            json!(base64(base64(&bytes))),
            "base64 twice",
        ),
    ];
    for (case, sig, words) in cases {
        let unreadable = json!({ "sig": sig });
        let alone = verify(&envelope().set("/signatures", json!([unreadable])));
        assert!(
            failure(&alone).message.contains(words),
            "{case}: {}",
            failure(&alone).message
        );
        let with_a_good_one = verify(&envelope().set("/signatures", json!([unreadable, good])));
        assert_eq!(with_a_good_one.verdict, Verdict::Verified, "{case}");
    }
    let twice = base64(dsse::provenance("a", b"a").to_string());
    let files = [
        (
            "an envelope",
            dsse::envelope(dsse::IN_TOTO, twice.as_bytes(), &[&Key::sender()]),
        ),
        ("a packet", Packet::wrap(twice.as_bytes(), &Key::sender())),
    ];
    check_cases(files, |file| {
        assert_mentions(
            &failure(&verify(&file)).message,
            "payload was encoded in base64 twice",
        );
    });
}

#[test]
fn a_key_id_only_says_which_key_to_try_first() {
    let list = format!(
        "a {}\nb {}",
        Key::stranger().openssh(),
        Key::sender().openssh()
    );
    for hint in [Key::sender().id(), Key::stranger().id(), "?".into()] {
        let report = verify_as(
            &envelope().set("/signatures/0/keyid", hint.as_str()),
            &with_list(&list),
        );
        assert_eq!(report.signer.unwrap().name.as_deref(), Some("b"), "{hint}");
    }
}

#[test]
fn only_in_totos_own_types_have_subjects() {
    let statement = || dsse::provenance("other", b"app");
    let link = json!({ "_type": "link", "name": "build", "products": { "other": { "sha256": sha256("app") } } });
    let cases = [
        ("version 1", dsse::IN_TOTO, statement(), true),
        (
            "version 0.1",
            dsse::IN_TOTO,
            statement().set("/_type", "https://in-toto.io/Statement/v0.1"),
            true,
        ),
        (
            "a predicate's own payload type",
            "application/vnd.in-toto.provenance+json",
            statement(),
            true,
        ),
        (
            "an empty name for a predicate",
            "application/vnd.in-toto.+json",
            statement(),
            false,
        ),
        ("a link", dsse::IN_TOTO, link, true),
        (
            "a layout",
            dsse::IN_TOTO,
            json!({ "_type": "layout", "expires": "2030-01-01T00:00:00Z" }),
            false,
        ),
        (
            "another _type",
            dsse::IN_TOTO,
            statement().set("/_type", "https://example.com/Other"),
            false,
        ),
        (
            "no _type",
            dsse::IN_TOTO,
            statement().remove("/_type"),
            false,
        ),
        (
            "another payload type",
            "application/json",
            statement(),
            false,
        ),
    ];
    for (case, payload_type, payload, matches) in cases {
        let file = dsse::envelope(
            payload_type,
            payload.to_string().as_bytes(),
            &[&Key::sender()],
        );
        let report = with(&file, &b"app".to_vec());
        assert_eq!(
            (report.verdict, report.gate.met),
            (Verdict::Verified, matches),
            "{case}"
        );
    }
}

#[test]
fn a_timestamp_beside_a_signature_counts_for_that_signature_alone() {
    let authority = Authority::default();
    let signed = dsse::envelope("text/plain", b"x", &[&Key::stranger(), &Key::sender()]);
    let stamped = |beside: usize, covering: usize| {
        let token = authority.response(&unbase64(&signed["signatures"][covering]["sig"]));
        signed.clone().set(
            &format!("/signatures/{beside}/timestamps"),
            json!([{ "type": "tsp", "data": base64(token) }]),
        )
    };
    // The sender's key was retired after the authority's time, and before the receiver's.
    let list = format!(
        "old valid-before=\"20261110\" {}\nother namespaces=\"git\" {}",
        Key::sender().openssh(),
        Key::stranger().openssh()
    );
    let mut receiver = with_list(&list);
    receiver
        .trust
        .add_certificates(Certificate::read_all(authority.root_pem().as_bytes()).unwrap());
    let cases = [
        ("its own token", stamped(1, 1), Verdict::Verified),
        (
            "a token on the other signature",
            stamped(0, 0),
            Verdict::Untrusted,
        ),
        (
            "the other signature's token beside it",
            stamped(1, 0),
            Verdict::Untrusted,
        ),
        (
            "a token marked as another type",
            stamped(1, 1).set("/signatures/1/timestamps/0/type", "other"),
            Verdict::Untrusted,
        ),
        (
            "too many tokens",
            signed.clone().set(
                "/signatures/0/timestamps",
                vec![json!({ "type": "tsp" }); 9],
            ),
            Verdict::Unchecked,
        ),
    ];
    for (case, file, verdict) in cases {
        assert_eq!(verify_as(&file, &receiver).verdict, verdict, "{case}");
    }
}
