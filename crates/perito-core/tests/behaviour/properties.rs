//! Seeded property tests.

use fastrand::Rng;
use perito_core::story::Filter;
use perito_core::{Imprint, Input, TimestampReport, TimestampStatus, Verdict};
use perito_testkit::authority::Authority;
use perito_testkit::dunstan::{Record, canonical};
use perito_testkit::proctor::{self, Run};
use perito_testkit::{
    Edit, Key, Ledger, Packet, base64, dsse, examples, sha256, unbase64, vectors,
};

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
        for changed in each_byte_changed(unbase64(signed.pointer(pointer).unwrap())) {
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
                (Verdict::Invalid, Some("signature"))
            );
        }
    }
}

#[test]
fn no_one_byte_change_to_other_signed_evidence_verifies() {
    let (key, receiver) = (Key::sender(), trusting(&Key::sender()));
    let receipt = proctor::sign(Run::printing("ok").receipt(), &key).to_string();
    let signed_part = receipt.find(",\"signed\"").unwrap();
    for changed in each_byte_changed(receipt.into()).take(signed_part) {
        assert_ne!(verify(&changed).verdict, Verdict::Verified);
    }
    let (record, signature) = Record::minimal(13).signed(&key);
    for changed in each_byte_changed(canonical(&record)).step_by(3) {
        assert_ne!(
            verify_signed(&changed, &signature, &receiver).verdict,
            Verdict::Verified
        );
    }
    let envelope = dsse::sign(&dsse::provenance("a", b"a"), &key);
    for changed in each_byte_changed(unbase64(&envelope["payload"])) {
        assert_ne!(
            verify(&envelope.clone().set("/payload", base64(changed))).verdict,
            Verdict::Verified
        );
    }
}

#[test]
fn no_one_byte_change_to_a_token_verifies_with_another_time_or_authority() {
    let (authority, mut receiver) = (Authority::default(), receiver());
    receiver.trust.add_certificates(
        perito_core::Certificate::read_all(authority.root_pem().as_bytes()).unwrap(),
    );
    let check =
        |token: &[u8]| TimestampReport::check_file(token, Imprint::Data(b"data"), &receiver.trust);
    let original = check(&authority.response(b"data"));
    assert_eq!(original.status, TimestampStatus::Verified);
    // Some bytes, such as the spare copy of the root, are covered by no signature.
    for outcome in each_byte_changed(authority.response(b"data"))
        .step_by(3)
        .map(|token| check(&token))
    {
        assert!(outcome.status != TimestampStatus::Verified || outcome == original);
    }
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), random.usize(..bytes.len()));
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
    let (mut random, receiver) = (Rng::with_seed(7), trusting(&Key::published()));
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
                report.first_failure.is_some()
            );
            if let Some(story) = evidence.into_unverified_story(&report) {
                assert_eq!(story.rows().count(), story.select(&Filter::default()).len());
            }
        }
    }
}
