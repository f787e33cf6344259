//! RFC 3161 tokens from authorities of our own, with OpenSSL's opinion beside ours.

use std::process::Command;

use perito_core::TimestampStatus::{Declared, Invalid, Mismatch, Verified};
use perito_core::{Certificate, Imprint, Part, Receiver, TimestampReport, TimestampStatus};
use perito_testkit::authority::{
    Authority, AuthorityKey, Hash, Party, SIGNS_CERTIFICATES, SIGNS_DATA,
};
use perito_testkit::{Edit, Key, Ledger, Packet, base64, saved, sha256};

use crate::support::*;

const DATA: &[u8] = b"the signature";
const SERVER_AUTH: &str = "1.3.6.1.5.5.7.3.1";

fn knowing(certificates: &[Vec<u8>]) -> Receiver {
    let mut receiver = receiver();
    receiver.trust.add_certificates(
        certificates
            .iter()
            .flat_map(|der| Certificate::read_all(der).unwrap()),
    );
    receiver
}

fn root_of(authority: &Authority) -> Vec<u8> {
    authority.certificates().pop().unwrap()
}

fn check_token(token: &[u8], certificates: &[Vec<u8>]) -> TimestampReport {
    TimestampReport::check_file(token, Imprint::Data(DATA), &knowing(certificates).trust)
}

fn check(authority: &Authority) -> TimestampReport {
    check_token(&authority.response(DATA), &[root_of(authority)])
}

fn changed(change: impl FnOnce(&mut Authority)) -> Authority {
    Authority::default().with(change)
}

fn openssl_accepts(arguments: &str, token: &[u8], root: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("token.tsr"), token).unwrap();
    std::fs::write(
        folder.path().join("ROOT.pem"),
        saved::pem("CERTIFICATE", root, 64),
    )
    .unwrap();
    Command::new("openssl")
        .args(arguments.split(' ').skip(1))
        .current_dir(&folder)
        .output()
        .expect("openssl")
        .status
        .success()
}

#[track_caller]
fn assert_both_say(authority: &Authority, root: &[u8], expected: TimestampStatus, reason: &str) {
    let outcome = check_token(&authority.response(DATA), &[root.to_vec()]);
    assert_eq!(
        (outcome.status, outcome.authority.is_some()),
        (expected, expected == Verified),
        "{}",
        outcome.message
    );
    assert_mentions(&outcome.message, reason);
    let command = format!(
        "openssl ts -verify -in token.tsr -digest {} -attime 1793700725 -CAfile ROOT.pem",
        sha256(DATA)
    );
    assert_eq!(
        openssl_accepts(&command, &authority.response(DATA), root),
        expected == Verified,
        "OpenSSL on: {reason}"
    );
}

#[test]
fn a_good_token_names_its_time_and_authority() {
    let words = "Signed no later than 2026-11-03 10:12:05 UTC, according to Example Timestamp Authority. Revocation is not checked.";
    assert_both_say(
        &Authority::default(),
        &root_of(&Authority::default()),
        Verified,
        words,
    );
}

#[test]
fn a_bad_chain_is_refused_and_openssl_agrees() {
    assert_both_say(
        &Authority::from_seed([4; 32]),
        &root_of(&Authority::default()),
        Declared,
        "does not hold",
    );
    type Change = fn(&mut Vec<Party>);
    let cases: [(Change, &str); 13] = [
        (|chain| chain[0].purposes.clear(), "timeStamping usage"),
        (
            |chain| chain[0].purposes_are_critical = false,
            "timeStamping usage",
        ),
        (
            |chain| chain[0].purposes = vec![SERVER_AUTH],
            "timeStamping usage",
        ),
        (
            |chain| chain[0].purposes.push(SERVER_AUTH),
            "timeStamping usage",
        ),
        (
            |chain| chain[0].key_usage = SIGNS_CERTIFICATES,
            "timeStamping usage",
        ),
        (
            |chain| chain[0].validity[1] = "261103101204Z",
            "not valid at that time",
        ),
        (
            |chain| chain[0].validity[0] = "261103101206Z",
            "not valid at that time",
        ),
        (
            |chain| chain[1].validity[1] = "260601000000Z",
            "not valid at that time",
        ),
        (
            |chain| chain[2].validity[1] = "260601000000Z",
            "not valid at that time",
        ),
        (|chain| chain[1].is_ca = false, "may not issue"),
        (|chain| chain[1].key_usage = SIGNS_DATA, "may not issue"),
        (|chain| chain[2].path_length = Some(0), "may not issue"),
        (
            |chain| chain[1].has_unknown_critical_extension = true,
            "critical extension",
        ),
    ];
    for (change, reason) in cases {
        let authority = changed(|authority| change(&mut authority.chain));
        assert_both_say(&authority, &root_of(&authority), Declared, reason);
    }
    assert_eq!(
        check(&changed(|it| it.chain[1].purposes = vec![SERVER_AUTH])).status,
        Declared
    );
    assert_mentions(
        &check(&changed(|it| it.chain[1].has_name_constraints = true)).message,
        "name constraints",
    );
}

#[test]
fn honest_variety_verifies() {
    let cases: [fn(&mut Authority); 9] = [
        |it| it.status = 1,
        |it| it.binding_hash = Hash::Sha1,
        |it| it.binding_hash = Hash::Sha512,
        |it| it.imprint_hash = Hash::Sha384,
        |it| it.names_signer_by_key = true,
        |it| it.embedded = Some(it.certificates().into_iter().rev().collect()),
        |it| it.chain[0].validity[1] = "261103101205Z",
        |it| (it.chain[1].path_length, it.chain[2].path_length) = (Some(0), Some(1)),
        |it| it.chain[1].purposes = it.chain[0].purposes.clone(),
    ];
    for (index, change) in cases.into_iter().enumerate() {
        assert_eq!(check(&changed(change)).status, Verified, "case {index}");
    }
    assert_eq!(
        check(&changed(|it| it.time = "20261103101205.25Z"))
            .time
            .unwrap(),
        "2026-11-03T10:12:05.25Z"
    );
    let authority = Authority::default();
    for token in [
        authority.token(DATA),
        saved::wrapped(&base64(authority.response(DATA))).into(),
    ] {
        assert_eq!(check_token(&token, &[root_of(&authority)]).status, Verified);
    }
}

#[test]
fn every_key_goes_with_every_hash_and_a_damaged_signature_with_none() {
    for key in [AuthorityKey::p256([5; 32]), AuthorityKey::p384([5; 32])]
        .into_iter()
        .chain(AuthorityKey::rsa(2048))
    {
        for hash in [Hash::Sha256, Hash::Sha384, Hash::Sha512] {
            let authority = changed(|it| {
                (it.hash, it.chain[0].hash, it.chain[0].key, it.chain[1].key) =
                    (hash, hash, key.clone(), key.clone())
            });
            assert_eq!(check(&authority).status, Verified, "{hash:?}");
            let mut token = authority.response(DATA);
            *token.last_mut().unwrap() ^= 1;
            assert_eq!(
                check_token(&token, &[root_of(&authority)]).status,
                Invalid,
                "{hash:?}"
            );
        }
    }
}

#[test]
fn what_is_weak_or_unknown_is_declared_and_not_called_forged() {
    let [short_key, _] = AuthorityKey::rsa(1024);
    let weak = [
        changed(|it| it.hash = Hash::Sha1),
        changed(|it| it.imprint_hash = Hash::Sha1),
        changed(|it| it.chain[0].hash = Hash::Sha1),
        changed(|it| it.chain[0].key = short_key.clone()),
        changed(|it| it.chain[1].key = short_key.clone()),
    ];
    for outcome in weak.iter().map(check) {
        assert!(
            outcome.status == Declared && outcome.message.contains("too weak"),
            "{}",
            outcome.message
        );
    }
    let mut forged = weak[0].response(DATA);
    *forged.last_mut().unwrap() ^= 1;
    assert_eq!(
        check_token(&forged, &[]).status,
        Invalid,
        "a SHA-1 signature is still checked"
    );
    assert_eq!(
        check(&changed(|it| it.chain[2].hash = Hash::Sha1)).status,
        Verified,
        "a root's own signature does not matter"
    );

    let unknown = check(&changed(|it| it.stated_algorithm = Some("1.3.101.113")));
    assert!(unknown.status == Declared && unknown.message.contains("unsupported"));
    assert_eq!(
        check(&changed(
            |it| it.stated_algorithm = Some("1.2.840.113549.1.1.11")
        ))
        .status,
        Invalid,
        "RSA, from a key on a curve"
    );
}

#[test]
fn a_token_that_breaks_its_own_rules_is_invalid() {
    let cases: [fn(&mut Authority); 8] = [
        |it| it.status = 2,
        |it| it.signed_content_type = "1.2.840.113549.1.7.1",
        |it| it.bound_certificate = Some(Vec::new()),
        |it| it.bound_certificate = it.certificates().pop(),
        |it| it.time = "20261103101205",
        |it| it.time = "20261103101205.Z",
        |it| it.time = "20260230101205Z",
        |it| it.embedded = Some(vec![it.certificates().remove(0); 33]),
    ];
    for (index, change) in cases.into_iter().enumerate() {
        assert_eq!(check(&changed(change)).status, Invalid, "case {index}");
    }
    let token = Authority::default().response(DATA);
    // The first is the type of the content; the second, of the signed data round it.
    for oid in [&b"\x01\x09\x10\x01\x04"[..], b"\x0d\x01\x07\x02"] {
        let mut retyped = token.clone();
        retyped[token
            .windows(oid.len())
            .position(|bytes| bytes == oid)
            .unwrap()
            + oid.len()
            - 1] ^= 1;
        assert_eq!(check_token(&retyped, &[]).status, Invalid);
    }
    assert_eq!(check_token(&token[..token.len() - 1], &[]).status, Invalid);
    assert_mentions(
        &check_token(&vec![0xff; 300_000], &[]).message,
        "limit of 256 KiB",
    );
}

#[test]
fn only_the_receivers_self_signed_certificates_are_anchors() {
    let (authority, bare) = (
        Authority::default(),
        changed(|it| it.embedded = Some(Vec::new())),
    );
    let all = authority.certificates();
    assert_eq!(
        check_token(&authority.response(DATA), &[]).status,
        Declared,
        "the token's own root is none"
    );
    assert_eq!(
        check_token(&authority.response(DATA), &all[..2]).status,
        Declared,
        "nor is an intermediate"
    );
    assert_eq!(
        check_token(&bare.response(DATA), &all[2..]).status,
        Declared,
        "the signer's certificate is missing"
    );
    assert_eq!(check_token(&bare.response(DATA), &all).status, Verified);
    // It names itself as its issuer, but another key signed it.
    let posing = authority.chain[2].certificate_from(&Authority::from_seed([4; 32]).chain[2]);
    assert_eq!(
        check_token(&authority.response(DATA), &[posing]).status,
        Declared
    );
}

#[test]
fn the_search_for_a_path_is_bounded() {
    let issuer = |name: &str, number| Party::issuer(name, AuthorityKey::p256([number; 32]));
    let of_length = |length: u8| {
        changed(|it| {
            it.chain
                .extend((3..length).map(|number| issuer(&format!("CA {number}"), number)))
        })
    };
    assert_eq!(check(&of_length(8)).status, Verified);
    assert_mentions(&check(&of_length(9)).message, "limit");

    // Thirty certificates that all vouch for each other.
    let ca = Authority::default().chain.remove(1);
    let maze = (0..30).map(|serial| {
        Party {
            serial,
            ..ca.clone()
        }
        .certificate_from(&ca)
    });
    let authority =
        changed(|it| it.embedded = Some(maze.chain([it.certificates().remove(0)]).collect()));
    assert_mentions(&check(&authority).message, "limit");
}

#[test]
fn a_token_about_something_else_is_a_mismatch() {
    let (token, trust) = (Authority::default().response(DATA), receiver().trust);
    let digest = Hash::Sha256.of(DATA);
    let statuses = [
        Imprint::Data(b"other"),
        Imprint::Digest(&digest[..20]),
        Imprint::Digest(&digest),
    ]
    .map(|it| TimestampReport::check_file(&token, it, &trust).status);
    assert_eq!(statuses, [Mismatch, Mismatch, Declared]);
}

#[test]
fn in_a_packet_the_tokens_real_imprint_counts_and_its_url_does_not() {
    let (authority, signed) = (
        Authority::default(),
        Packet::of(&Ledger::started()).sign(&Key::sender()),
    );
    let (stamped, receiver) = (
        Packet::stamp(signed, &authority),
        knowing(&[root_of(&authority)]),
    );
    let report = verify_as(
        &stamped
            .clone()
            .set("/timestamp/tsaUrl", "https://famous.example"),
        &receiver,
    );
    assert!(
        report.timestamp.status == Verified
            && warnings(&report).is_empty()
            && !format!("{report:?}").contains("famous")
    );
    let status = |pointer, value: String| {
        verify_as(&stamped.clone().set(pointer, value), &receiver)
            .timestamp
            .status
    };
    assert_eq!(
        status("/timestamp/token", base64(authority.response(b"other"))),
        Mismatch
    );
    assert_eq!(status("/timestamp/token", "!".into()), Invalid);
    assert_eq!(
        status("/timestamp/type", "other".into()),
        TimestampStatus::None
    );
    assert_eq!(
        status(
            "/timestamp/messageImprint",
            stamped["timestamp"]["messageImprint"]
                .as_str()
                .unwrap()
                .to_uppercase()
        ),
        Verified
    );

    let evidence = examine(&stamped, &receiver);
    let (command, token) = (
        evidence.openssl_command("token.tsr").unwrap(),
        evidence.unverified_part(Part::Timestamp).unwrap(),
    );
    assert!(
        openssl_accepts(&command, &token, &root_of(&authority)),
        "{command}"
    );
}

#[test]
fn a_time_clearly_after_the_verified_one_is_remarked_on() {
    let warning = |time| {
        let authority = changed(|it| it.time = time);
        let stamped = Packet::stamp(
            Packet::of(&Ledger::started()).sign(&Key::sender()),
            &authority,
        );
        verify_as(&stamped, &knowing(&[root_of(&authority)]))
            .checks
            .into_iter()
            .find(|check| check.code.name() == "clock")
            .map(|check| check.seq)
    };
    // The event is at 09:12 and the export at 10:12.
    assert_eq!(
        ["20261103100800Z", "20261103100000Z", "20261103090000Z"].map(warning),
        [None, Some(None), Some(Some(0))]
    );
}

#[test]
fn a_certificate_is_asked_for_only_where_one_would_help() {
    let unknown = check_token(&Authority::default().response(DATA), &[]);
    let weak = check(&changed(|it| it.hash = Hash::Sha1));
    assert_eq!(
        [unknown, weak].map(|it| (it.status, it.needs_certificate)),
        [(Declared, true), (Declared, false)]
    );
}

#[test]
fn a_pss_signature_with_another_mask_function_is_unsupported() {
    const MGF1: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x08";
    let [_, pss] = AuthorityKey::rsa(2048);
    let authority = changed(|it| it.chain[0].key = pss);
    let mut token = authority.response(DATA);
    let at = token
        .windows(MGF1.len())
        .rposition(|bytes| bytes == MGF1)
        .unwrap();
    token[at + MGF1.len() - 1] += 1;
    let timestamp = check_token(&token, &[root_of(&authority)]);
    assert_eq!(timestamp.status, Declared);
    assert_mentions(&timestamp.message, "unsupported");
}
