//! Seeded property tests.

use fastrand::Rng;
use perito_core::story::Filter;
use perito_core::{Imprint, Input, TimestampReport, TimestampStatus, Verdict};
use perito_testkit::authority::Authority;
use perito_testkit::dunstan::{Record, canonical};
use perito_testkit::oracle::{self, Acceptance};
use perito_testkit::proctor::{self, Run};
use perito_testkit::{
    Edit, Key, Ledger, Packet, base64, dsse, examples, json, sha256, unbase64, vectors,
};
use serde_json::Value;

use crate::support::*;

/// The bytes with each one in turn changed to a random other value.
fn each_byte_changed(bytes: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Rng::with_seed(6);
    (0..bytes.len()).map(move |at| {
        let mut changed = bytes.clone();
        changed[at] ^= random.u8(1..);
        changed
    })
}

#[test]
fn no_one_byte_change_to_a_payload_signature_or_key_verifies() {
    let signed = Packet::of(&Ledger::started()).sign(&Key::sender());
    assert_eq!(verify(&signed).verdict, Verdict::Verified);
    for pointer in [
        "/envelope/payload",
        "/envelope/signatures/0/sig",
        "/publicKey",
    ] {
        let original = unbase64(signed.pointer(pointer).unwrap());
        for (position, changed) in each_byte_changed(original).enumerate() {
            // A changed key gets its own id, so that the signature is what has to fail.
            let id = if pointer == "/publicKey" {
                sha256(&changed)
            } else {
                Key::sender().id()
            };
            let report = verify(
                &signed
                    .clone()
                    .set(pointer, base64(changed))
                    .set("/envelope/signatures/0/keyid", id),
            );
            assert_eq!(
                (report.verdict, report.first_failure.map(|code| code.name())),
                (Verdict::Invalid, Some("signature")),
                "byte {position} of {pointer}"
            );
        }
    }
}

#[test]
fn no_one_byte_change_to_a_receipt_verifies() {
    let receipt = proctor::sign(Run::honest().receipt(), &Key::sender()).to_string();
    assert_eq!(verify(&receipt).verdict, Verdict::Verified);
    let signed_length = receipt.find(",\"signed\"").unwrap();
    for (position, changed) in each_byte_changed(receipt.into())
        .take(signed_length)
        .enumerate()
    {
        assert_ne!(
            verify(&changed).verdict,
            Verdict::Verified,
            "byte {position}"
        );
    }
}

#[test]
fn no_one_byte_change_to_a_record_verifies() {
    let receiver = trusting(&Key::sender());
    let (record, signature) = Record::minimal(13).signed(&Key::sender());
    assert_eq!(
        verify_signed(&canonical(&record), &signature, &receiver).verdict,
        Verdict::Verified
    );
    for (position, changed) in each_byte_changed(canonical(&record)).enumerate() {
        assert_ne!(
            verify_signed(&changed, &signature, &receiver).verdict,
            Verdict::Verified,
            "byte {position}"
        );
    }
}

#[test]
fn no_one_byte_change_to_an_envelopes_payload_verifies() {
    let envelope = dsse::sign(&dsse::provenance("a", b"a"), &Key::sender());
    assert_eq!(verify(&envelope).verdict, Verdict::Verified);
    for (position, changed) in each_byte_changed(unbase64(&envelope["payload"])).enumerate() {
        let file = envelope.clone().set("/payload", base64(changed));
        assert_ne!(verify(&file).verdict, Verdict::Verified, "byte {position}");
    }
}

/// A file of each format, signed by this key, and the record's detached signature.
fn one_of_each_format(key: &Key, is_honest: bool) -> (Vec<Value>, String) {
    let text = if is_honest { "honest" } else { "forged" };
    let (record, signature) = Record::typical(is_honest).signed(key);
    let files = vec![
        Packet::of(&Ledger::started().says(text)).sign(key),
        dsse::sign(&dsse::provenance(text, b"a"), key),
        proctor::sign(
            if is_honest {
                Run::honest()
            } else {
                Run::printing(text)
            }
            .receipt(),
            key,
        ),
        json!({ "record": record.to_string(), "signature": signature }),
        record,
    ];
    (files, signature)
}

#[test]
fn a_file_of_two_formats_is_invalid() {
    let (files, signature) = one_of_each_format(&Key::sender(), true);
    let names = ["packet", "envelope", "receipt", "hosted response", "record"];
    for (one, base) in names.iter().zip(&files) {
        for (other, graft) in names.iter().zip(&files) {
            if other == one {
                continue;
            }
            let mut grafted = base.clone();
            grafted
                .as_object_mut()
                .unwrap()
                .extend(graft.as_object().unwrap().clone());
            let report = verify_signed(&grafted, &signature, &trusting(&Key::sender()));
            assert_eq!(
                report.verdict,
                Verdict::Invalid,
                "the {other} grafted on to the {one}"
            );
            assert_mentions(&failure(&report).message, "is both");
        }
    }
}

#[test]
fn no_added_or_grafted_member_verifies_content_that_the_key_did_not_sign() {
    let (genuine, signature) = one_of_each_format(&Key::sender(), true);
    let (forged, _) = one_of_each_format(&Key::stranger(), false);
    let all = [
        genuine,
        forged,
        vec![json!({ "status": "PASSED", "note": { "verdict": "pass" } })],
    ]
    .concat();
    // Members come from any depth, so a signature or a key can be moved between files as well.
    let mut donors: Vec<(String, Value)> = Vec::new();
    for file in &all {
        for object in [file, &file["envelope"], &file["signed"], &file["predicate"]] {
            donors.extend(object.as_object().cloned().unwrap_or_default());
        }
    }

    let receiver = trusting(&Key::sender());
    let mut random = Rng::with_seed(8);
    let mut verified = 0;
    for _ in 0..1500 {
        let mut file = all[random.usize(..all.len())].clone();
        for _ in 0..random.usize(..5) {
            let (name, value) = &donors[random.usize(..donors.len())];
            let parent = random
                .choice(["", "", "", "/envelope", "/signed", "/predicate"])
                .unwrap();
            if let Some(Value::Object(object)) = file.pointer_mut(parent) {
                object.insert(name.clone(), value.clone());
            }
        }
        let report = verify_signed(&file, &signature, &receiver);
        if report.verdict == Verdict::Verified {
            verified += 1;
            let accepted = Acceptance {
                format: report.format.unwrap().name(),
                warns_of_unread_members: warnings(&report).contains(&"unreadMembers"),
            };
            oracle::assert_signed(&file.bytes(), Some(&signature), &Key::sender(), &accepted);
        }
    }
    assert!(verified > 100, "only {verified} files reached the oracle");
}

#[test]
fn the_oracle_would_catch_a_signature_check_that_always_passed() {
    let (forged, signature) = one_of_each_format(&Key::stranger(), false);
    let formats = [
        "testigo-packet",
        "dsse-envelope",
        "proctor-receipt",
        "dunstan-record",
        "dunstan-record",
    ];
    for (file, format) in forged.iter().zip(formats) {
        let accepted = Acceptance {
            format,
            warns_of_unread_members: false,
        };
        let judge = |key: Key| {
            std::panic::catch_unwind(|| {
                oracle::assert_signed(&file.bytes(), Some(&signature), &key, &accepted)
            })
            .is_ok()
        };
        assert_eq!(
            [Key::stranger(), Key::sender()].map(judge),
            [true, false],
            "{format}"
        );
    }
}

#[test]
fn no_one_byte_change_to_a_token_verifies_with_another_time_or_authority() {
    let authority = Authority::default();
    let mut receiver = receiver();
    receiver.trust.add_certificates(
        perito_core::Certificate::read_all(authority.root_pem().as_bytes()).unwrap(),
    );
    let check =
        |token: &[u8]| TimestampReport::check_file(token, Imprint::Data(b"data"), &receiver.trust);
    let original = check(&authority.response(b"data"));
    assert_eq!(original.status, TimestampStatus::Verified);
    // Some bytes, such as the spare copy of the root, are covered by no signature.
    let changed = each_byte_changed(authority.response(b"data"));
    for (position, token) in changed.enumerate().step_by(3) {
        let outcome = check(&token);
        assert!(
            outcome.status != TimestampStatus::Verified || outcome == original,
            "byte {position}"
        );
    }
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let at = random.usize(..bytes.len());
    let end = bytes.len().min(at + random.usize(..30));
    match random.u8(..4) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => bytes[at] = random.u8(..),
        _ => drop(
            bytes.splice(
                at..at,
                random
                    .choice([
                        "\\ud83d",
                        "1e999",
                        "\"",
                        "é",
                        "{}",
                        "\n",
                        "$(",
                        "9999999999999999",
                    ])
                    .unwrap()
                    .bytes(),
            ),
        ),
    }
    bytes
}

#[test]
fn damage_gives_a_report_and_a_story_and_never_a_panic() {
    let mut random = Rng::with_seed(7);
    let receiver = trusting(&Key::published());
    let statement = Packet::of(&examples::careful_work()).statement_text();
    let files: Vec<_> = vectors::suites()
        .into_iter()
        .skip(2)
        .flat_map(|suite| suite.vectors)
        .map(|vector| vector.bytes)
        .collect();
    for round in 0..1200 {
        let bytes = match round % 4 {
            // Damage under a good signature reaches the checks behind it.
            0 => Packet::wrap(
                &damaged(statement.as_bytes(), &mut random),
                &Key::published(),
            )
            .bytes(),
            _ => damaged(&files[random.usize(..files.len())], &mut random),
        };
        for evidence in perito_core::examine(Input::new("file", bytes), &receiver) {
            let report = evidence.report(&receiver);
            assert_eq!(
                report.verdict == Verdict::Invalid,
                report.first_failure.is_some(),
                "round {round}"
            );
            if let Some(story) = evidence.into_unverified_story(&report) {
                assert_eq!(
                    story.rows().count(),
                    story.select(&Filter::default()).len(),
                    "round {round}"
                );
            }
        }
    }
}
