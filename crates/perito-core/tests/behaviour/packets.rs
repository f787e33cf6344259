//! Testigo packets and ledgers, beyond the conformance vectors.

use perito_core::report::{Status, Tone};
use perito_core::{Part, Receiver, Verdict};
use perito_evidence::formats::testigo::Profile;
use perito_testkit::{Edit, Key, Ledger, Packet, base64, json, replace, sha256};

use crate::support::*;

fn ledger() -> Ledger {
    Ledger::started().bash("ls").printed("a").says("Done.")
}

fn packet() -> Packet {
    Packet::of(&ledger())
}

fn code(file: &dyn AsFile) -> Option<&'static str> {
    verify(file).first_failure.map(|code| code.name())
}

#[test]
fn intact_and_trusted_are_separate_facts() {
    let verdicts = [
        trusting(&Key::sender()),
        trusting(&Key::stranger()),
        receiver(),
    ]
    .map(|receiver| {
        let report = verify_as(&packet(), &receiver);
        assert_eq!(
            (report.valid, report.signer.unwrap().key_id.to_string()),
            (Some(true), Key::sender().id())
        );
        (report.verdict, report.answers.headline.tone)
    });
    assert_eq!(
        verdicts,
        [
            (Verdict::Verified, Tone::Good),
            (Verdict::Untrusted, Tone::Bad),
            (Verdict::Unconfirmed, Tone::Caution)
        ]
    );
}

#[test]
fn the_advice_does_not_offer_the_id_from_the_file() {
    let advice = verify_as(&packet(), &receiver()).answers.next_step.unwrap();
    assert!(advice.contains("already trust") && !advice.contains(&Key::sender().id()[..8]));
}

#[test]
fn a_published_key_never_earns_green() {
    let report = verify_as(
        &packet().sign(&Key::published()),
        &trusting(&Key::published()),
    );
    assert_eq!(
        (
            report.verdict,
            report.answers.headline.tone,
            warnings(&report)
        ),
        (Verdict::Verified, Tone::Caution, vec!["testKey"])
    );
}

#[test]
fn a_failure_names_the_event_and_both_values_and_later_checks_are_skipped() {
    let report = verify(&packet().replace_in_line(1, "ls", "rm"));
    assert_eq!(
        (failure(&report).code.name(), failure(&report).seq),
        ("contentHash", Some(1))
    );
    assert_mentions(&failure(&report).message, &ledger().head_at(1)[2..14]);
    let skipped: Vec<_> = report
        .checks_with(Status::Skipped)
        .map(|check| check.code.name())
        .collect();
    assert_eq!(
        skipped,
        ["linkage", "redactionCount", "processContext", "timestamps"]
    );
    assert!(report.counts.is_none() && report.summary.is_empty() && !report.gate.met);
}

#[test]
fn no_code_is_both_failed_and_passed_and_none_passes_after_a_failure() {
    for vector in perito_testkit::vectors::suites().remove(0).vectors {
        let checks = verify(&vector.bytes).checks;
        let Some(at) = checks.iter().position(|check| check.status == Status::Fail) else {
            continue;
        };
        assert!(
            checks[at..]
                .iter()
                .all(|check| check.status != Status::Pass),
            "{}",
            vector.file
        );
        assert_eq!(
            checks
                .iter()
                .filter(|check| check.code == checks[at].code)
                .count(),
            1,
            "{}",
            vector.file
        );
    }
}

#[test]
fn a_bad_signature_names_no_signer_and_points_at_the_damage() {
    let report = verify(
        &packet()
            .replace_in_line(2, "stdout", "stdin")
            .smuggle_into(packet().sign(&Key::sender())),
    );
    assert_eq!(
        (
            failure(&report).code.name(),
            failure(&report).seq,
            &report.signer
        ),
        ("signature", Some(2), &None)
    );
    assert!(
        report
            .checks_with(Status::Pass)
            .map(|check| check.code.name())
            .eq(["format", "payloadType", "keyid"])
    );
}

#[test]
fn the_first_failure_is_upstreams() {
    let unlinked = |packet: Packet, at: usize| {
        packet.stub(at).set(
            &format!("/predicate/events/{at}/stub/prevHash"),
            sha256("x"),
        )
    };
    let edited = || packet().replace_in_line(1, "ls", "rm");
    assert_eq!(
        code(&unlinked(edited(), 2)).unwrap(),
        "contentHash",
        "an early bad hash beats a later bad link"
    );
    assert_eq!(
        code(&unlinked(packet().replace_in_line(3, "Done", "x"), 2)).unwrap(),
        "linkage"
    );
    assert_eq!(
        code(&packet().replace_in_line(0, "genesis", &sha256("x"))).unwrap(),
        "linkage",
        "in one event, the link comes first"
    );
    assert_eq!(
        code(&edited().set("/subject/0/digest/sha256", sha256("x"))).unwrap(),
        "digest"
    );
    assert_eq!(
        code(
            &edited()
                .set("/predicate/events/3", 0)
                .set("/subject/0/digest/sha256", "")
        )
        .unwrap(),
        "entry"
    );
    assert_eq!(
        code(&packet().replace_in_line(1, "\"seq\":1,\"ts\":", "\"seq\":9,\"ts\":0.5,\"x\":"))
            .unwrap(),
        "entry"
    );
}

#[test]
fn each_member_of_the_wrapper_is_required() {
    let signed = || packet().sign(&Key::sender());
    let cases = [
        ("no format", (signed().remove("/format"), "format")),
        (
            "an envelope that is an array",
            (signed().set("/envelope", json!([])), "payload"),
        ),
        ("no key", (signed().remove("/publicKey"), "payload")),
        (
            "a key that is not base64",
            (signed().set("/publicKey", "!"), "payload"),
        ),
        (
            "a payload that is a number",
            (signed().set("/envelope/payload", 1), "payload"),
        ),
        (
            "signatures that are not a list",
            (signed().set("/envelope/signatures", json!({})), "payload"),
        ),
        (
            "no payload type",
            (signed().remove("/envelope/payloadType"), "payloadType"),
        ),
        (
            "no signature",
            (signed().set("/envelope/signatures", json!([])), "keyid"),
        ),
        (
            "a key id in upper case",
            (
                signed().set(
                    "/envelope/signatures/0/keyid",
                    Key::sender().id().to_uppercase(),
                ),
                "keyid",
            ),
        ),
        (
            "a short signature",
            (
                signed().set("/envelope/signatures/0/sig", base64([0; 63])),
                "signature",
            ),
        ),
        (
            "a statement that is an array",
            (Packet::wrap(b"[]", &Key::sender()), "payload"),
        ),
        (
            "a name with no opening quote",
            (
                Packet::wrap(
                    replace(&packet().statement_text(), "{", r#"{xa":1,"#).as_bytes(),
                    &Key::sender(),
                ),
                "payload",
            ),
        ),
        (
            "a statement that is not JSON",
            (Packet::wrap(b"{", &Key::sender()), "payload"),
        ),
    ];
    check_cases(cases, |(file, expected)| {
        assert_eq!(code(&file), Some(expected))
    });
    assert_valid(&verify(
        &signed()
            .set("/envelope/signatures/-", "later ones are ignored")
            .set("/extra", 1),
    ));
}

#[test]
fn each_member_of_the_statement_has_its_type() {
    let cases = [
        ("/predicate/caseId", json!(1), "predicate"),
        ("/predicate/exportedAtMs", json!(1.5), "predicate"),
        ("/predicate/ledgerHead", json!(null), "predicate"),
        ("/predicate/ledgerHead/seq", json!("1"), "predicate"),
        ("/predicate/ledgerHead/hash", json!(1), "predicate"),
        ("/predicate/redactionCount", json!(-1), "redactionCount"),
        ("/predicate/redactionCount", json!(null), "redactionCount"),
        ("/subject/0/name", json!(1), "subject"),
        ("/subject/0/digest", json!({}), "subject"),
        (
            "/subject/-",
            json!({ "name": "x", "digest": { "gitCommit": 1 } }),
            "subject",
        ),
        (
            "/subject/0/digest",
            json!({ "sha512": Packet::DIGEST }),
            "digest",
        ),
        ("/predicate/events/0/redacted", json!(0), "entry"),
        ("/predicate/events/0/extra", json!(1), "entry"),
        ("/predicate/events/0/line", json!("[]"), "entry"),
        ("/predicate/events/0/line", json!("{"), "entry"),
        ("/predicate/events/0", json!({ "stub": 1 }), "entry"),
        ("/predicate/owner", json!(""), "processContext"),
        ("/predicate/provider", json!(null), "processContext"),
        (
            "/predicate/provider/harness/version",
            json!(""),
            "processContext",
        ),
        ("/predicate/provider/agent", json!("x"), "processContext"),
        (
            "/predicate/provider/languageModels",
            json!(["x"]),
            "processContext",
        ),
        ("/predicate/contextArtifacts", json!({}), "processContext"),
        ("/predicate/contextArtifacts/0", json!({}), "processContext"),
        (
            "/predicate/contextArtifacts/0/uri",
            json!(""),
            "processContext",
        ),
        (
            "/predicate/contextArtifacts/0/digest/sha256",
            json!("ab"),
            "processContext",
        ),
        (
            "/predicate/contextArtifacts/0/tags",
            json!([""]),
            "processContext",
        ),
        (
            "/predicate/endTimestamp",
            json!("2026-11-03T09:12:00Z"),
            "timestamps",
        ),
        (
            "/predicate/startTimestamp",
            json!("2026-11-03t09:12:00z"),
            "timestamps",
        ),
        (
            "/predicate/startTimestamp",
            json!("2026-11-03T09:11:60Z"),
            "timestamps",
        ),
        (
            "/predicate/startTimestamp",
            json!("2026-11-03T08:72:00Z"),
            "timestamps",
        ),
        (
            "/predicate/startTimestamp",
            json!("2026-11-02T33:12:00Z"),
            "timestamps",
        ),
        (
            "/predicate/startTimestamp",
            json!("2026-10-34T09:12:00Z"),
            "timestamps",
        ),
    ];
    for (pointer, value, expected) in cases {
        assert_eq!(
            code(&packet().with_process_context().set(pointer, value.clone())),
            Some(expected),
            "{pointer} set to {value}"
        );
    }
    let lenient = packet().set("/predicate/caseId", json!(null)).set(
        "/predicate/ledgerHead",
        json!({ "seq": null, "hash": null }),
    );
    assert_valid(&verify(
        &lenient
            .set("/predicate/project", "")
            .set("/predicate/exportedAtMs", -1e30),
    ));
    assert_eq!(
        code(&packet().stub(1).set("/predicate/events/1/stub/kind", 1)).unwrap(),
        "entry"
    );
    assert_eq!(
        code(&packet().stub(1).set("/predicate/events/1/extra", 1)).unwrap(),
        "entry"
    );
}

#[test]
fn each_member_of_a_line_has_its_type_even_when_redacted() {
    let members = [
        "ts",
        "caseId",
        "kind",
        "actor",
        "payload",
        "turnId",
        "termId",
        "sessionId",
        "hash",
        "prevHash",
    ];
    for member in members {
        let line = ledger()
            .event_at(1)
            .set(&format!("/{member}"), json!(null))
            .to_string();
        assert_eq!(
            code(&packet().edit_line(1, |_| line).mark_redacted(1)).unwrap(),
            "entry",
            "{member}"
        );
    }
    let hash = ledger().head_at(3)[2..].to_owned();
    assert_eq!(
        code(
            &packet()
                .replace_in_line(3, &hash, &hash.to_uppercase())
                .mark_redacted(3)
        )
        .unwrap(),
        "entry"
    );
}

#[test]
fn the_hash_must_be_the_last_member_and_plainly_spelled() {
    for (old, new) in [
        ("\"hash\":", "\"h\\u0061sh\":"),
        ("\"hash\":\"\"", "\"hash\":\"\",\"a\":1"),
    ] {
        let sealed = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
            replace(&line, old, new)
        });
        assert_eq!(code(&sealed).unwrap(), "contentHash", "{new}");
    }
}

#[test]
fn the_window_is_compared_as_javascript_would() {
    let at = |millis: i64, stated: &str| {
        let ledger = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
            replace(&line, "1793697120000", &millis.to_string())
        });
        code(
            &Packet::of(&ledger)
                .set("/predicate/startTimestamp", stated)
                .set("/predicate/endTimestamp", stated),
        )
    };
    assert_eq!(
        at(1_772_409_600_000, "2026-02-30T00:00:00Z"),
        None,
        "February 30 is March 2"
    );
    assert_eq!(at(86_400_000, "1970-01-01T24:00:00Z"), None);
    assert_eq!(
        at(1_123, "1970-01-01T00:00:01.123999Z"),
        None,
        "cut, not rounded"
    );
    assert_eq!(at(1_500, "1970-01-01T00:00:01.5Z"), None);
    assert_eq!(
        at(86_401_000, "1970-01-01T24:00:01Z").unwrap(),
        "timestamps"
    );
    let context = || packet().with_process_context();
    assert_eq!(
        code(&context().remove("/predicate/endTimestamp")).unwrap(),
        "timestamps"
    );
    assert_eq!(
        code(&context().remove("/predicate/startTimestamp")).unwrap(),
        "timestamps"
    );
    assert_eq!(
        code(&context().stub(0)).unwrap(),
        "timestamps",
        "a stub has no time"
    );
    let all_stubs = (0..4)
        .fold(context(), Packet::stub)
        .set("/predicate/startTimestamp", "x")
        .set("/predicate/endTimestamp", "x");
    assert_eq!(code(&all_stubs).unwrap(), "timestamps");
}

#[test]
fn under_the_draft_profile_every_subject_is_bound_and_the_date_is_real() {
    let receiver = Receiver {
        profile: Some(Profile::SessionChain),
        ..receiver()
    };
    let code = |packet: Packet| {
        verify_as(&packet, &receiver)
            .first_failure
            .map(|code| code.name())
    };
    let other = json!({ "name": "x", "digest": { "sha256": sha256("x") } });
    assert_eq!(
        verify(&packet().set("/subject/-", other.clone())).first_failure,
        None
    );
    assert_eq!(
        code(packet().as_session_chain().set("/subject/-", other)).unwrap(),
        "digest"
    );
    assert_eq!(
        code(packet().as_session_chain().set(
            "/predicate/evidence",
            json!({ "digest": { "sha256": Packet::DIGEST } })
        ))
        .unwrap(),
        "digest"
    );
    assert_eq!(
        code(
            packet()
                .as_session_chain()
                .set("/predicate/exportedAt", "2026-11-03T24:00:00Z")
        )
        .unwrap(),
        "exportedAt"
    );
}

#[test]
fn only_old_agent_consoles_overcount_is_explained() {
    let explained = |generator: &str, count: u8| {
        let packet = packet()
            .redact_payload(1)
            .set("/predicate/generator", generator)
            .set("/predicate/redactionCount", count);
        failure(&verify(&packet)).message.contains("new export")
    };
    assert_eq!(
        [
            explained("agent-console/0.78.2", 3),
            explained("agent-console/0.79.0", 3),
            explained("agent-console/0.48.1", 0)
        ],
        [true, false, false]
    );
}

#[test]
fn withheld_entries_are_always_reported() {
    let report = verify(&packet().redact_payload(1).stub(2));
    assert_mentions(
        &report.checks_with(Status::Warn).next().unwrap().message,
        "checked: #1. Withheld as stubs: #2.",
    );
    assert!(warnings(&verify(&packet())).is_empty());
}

#[test]
fn a_removed_payload_does_not_pass_for_a_redacted_home_folder() {
    let receiver = requiring("proven");
    let ledger = Ledger::started()
        .exited("pytest", 0, "3 passed in 0.1s")
        .says("All tests pass.")
        .says("Done.");
    let disguised = Packet::of(&ledger).redact_payload(3).replace_in_line(
        3,
        "{",
        r#"{"sessionId":"[REDACTED:home]","#,
    );
    let reports = [Packet::of(&ledger), disguised].map(|packet| verify_as(&packet, &receiver));
    assert_eq!(reports.each_ref().map(unmet), [vec![], vec!["proven"]]);
}

#[test]
fn a_long_chain_is_checked_across_every_boundary_between_threads() {
    let ledger = (0..700).fold(Ledger::started(), |ledger, index| {
        ledger.bash(&format!("echo {index}"))
    });
    assert_eq!(verify(&Packet::of(&ledger)).counts.unwrap().recomputed, 701);
    for at in [349, 350, 351, 700] {
        let unlinked = Packet::of(&ledger).stub(at).set(
            &format!("/predicate/events/{at}/stub/prevHash"),
            sha256("x"),
        );
        assert_eq!(
            failure(&verify(&unlinked)).seq,
            Some(at as u64),
            "event {at}"
        );
    }
}

#[test]
fn a_long_ledger_is_checked_to_its_last_line() {
    let ledger = (0..4200).fold(Ledger::started(), |ledger, _| ledger.says("Working."));
    let edited = replace(&ledger.says("Done.").text(), "Done.", "Undone.");
    assert_eq!(failure(&verify(&edited)).seq, Some(4201));
}

#[test]
fn a_timestamp_of_an_unknown_type_is_said_to_be_unread() {
    let stamped = packet()
        .sign(&Key::sender())
        .set("/timestamp", json!({ "type": "other" }));
    assert!(warnings(&verify(&stamped)).contains(&"unreadMembers"));
}

#[test]
fn a_ledger_gives_its_head_and_says_what_it_cannot_prove() {
    let report = verify_as(&ledger(), &receiver());
    assert_eq!(
        (report.verdict, &report.summary[0].value),
        (Verdict::Unconfirmed, &ledger().head_at(3))
    );
    assert_mentions(
        &report.answers.intact.text,
        "4 events. An unsigned ledger can be rewritten or cut short",
    );
    assert_eq!(verify(&ledger()).verdict, Verdict::Untrusted);
}

#[test]
fn damage_in_a_ledger_is_located_by_line() {
    let report = verify(&replace(
        &format!("\n{}", ledger().text()),
        "stdout",
        "stdin",
    ));
    assert_eq!(failure(&report).seq, Some(2));
    assert_mentions(&failure(&report).message, "Line 4:");
    assert_eq!(report.checks_with(Status::Pass).count(), 0);
    assert_eq!(
        verify(&ledger().lines[0][..50].to_owned()).verdict,
        Verdict::Invalid,
        "a torn tail needs a good event before it"
    );
    assert_eq!(
        code(&(ledger().text() + "{}")).unwrap(),
        "sequence",
        "a last line that parses is not torn"
    );
}

#[test]
fn parts_come_out_as_their_exact_bytes() {
    let statement = perito_testkit::pretty(&packet().statement());
    let evidence = examine(&Packet::wrap(&statement, &Key::sender()), &receiver());
    let parts = [Part::Statement, Part::Ledger, Part::Key, Part::Timestamp]
        .map(|part| evidence.unverified_part(part, &receiver()));
    assert_eq!(
        parts,
        [
            Some(statement),
            Some(ledger().bytes()),
            Some(Key::sender().raw().into()),
            None
        ]
    );
}

#[test]
fn a_broken_signature_points_to_the_event_that_was_changed() {
    let ledger = Ledger::started().bash("ls");
    let edited = Packet::of(&ledger)
        .replace_in_line(1, "ls", "rm")
        .smuggle_into(Packet::of(&ledger).sign(&Key::sender()));
    let report = verify(&edited);
    assert_eq!(
        (failure(&report).code.name(), failure(&report).seq),
        ("signature", Some(1))
    );
    assert_mentions(
        &failure(&report).message,
        "Event #1 was changed after it was recorded",
    );
}

#[test]
fn the_last_second_of_a_day_is_a_real_time() {
    let receiver = Receiver {
        profile: Some(Profile::SessionChain),
        ..receiver()
    };
    let packet = Packet::of(&Ledger::started())
        .as_session_chain()
        .set("/predicate/exportedAt", "2026-11-03T23:59:59Z");
    assert_valid(&verify_as(&packet, &receiver));
}

#[test]
fn a_result_is_paired_only_with_a_call_of_its_own_turn() {
    const CALL: &str = "tool_call";
    const RESULT: &str = "tool_result";
    // Each event is a kind and a turn id, which may be missing.
    let cases = [
        ("no ids", ([("prompt", ""), (CALL, ""), (RESULT, "")], true)),
        (
            "no ids, and a prompt between",
            ([(CALL, ""), ("prompt", ""), (RESULT, "")], false),
        ),
        (
            "no ids, and a turn between",
            ([(CALL, ""), ("prompt", "b"), (RESULT, "")], false),
        ),
        (
            "one id, and a turn between",
            ([(CALL, "a"), ("prompt", "b"), (RESULT, "a")], true),
        ),
    ];
    check_cases(cases, |(events, is_paired)| {
        let mut ledger = Ledger::default();
        for (kind, turn) in events {
            let payload = json!({ "tool": "Bash" });
            ledger = ledger.event_written_as(kind, "agent", payload, |line| match turn {
                "" => line,
                _ => replace(&line, r#""kind""#, &format!(r#""turnId":"{turn}","kind""#)),
            });
        }
        let evidence = examine(&Packet::of(&ledger), &receiver());
        let report = evidence.report(&receiver());
        let story = evidence.into_story(&report).unwrap();
        assert_eq!(story.rows().any(|row| row.items.len() == 2), is_paired);
    });
}
