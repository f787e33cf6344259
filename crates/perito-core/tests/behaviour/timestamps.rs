//! RFC 3161 tokens from authorities of our own, with OpenSSL's opinion beside ours.

use std::ops::Range;
use std::process::Command;

use perito_core::TimestampStatus::{Declared, Invalid, Mismatch, Verified};
use perito_core::{
    Certificate, Imprint, Part, Receiver, TimestampReport, TimestampStatus, Verdict,
};
use perito_evidence::crypto::timestamp::ImprintDigestError;
use perito_testkit::authority::asn1::{
    context, integer, null, octets, oid, sequence, tagged, truth,
};
use perito_testkit::authority::{
    Authority, AuthorityKey, BMP_STRING, Hash, PRINTABLE_STRING, Party, SIGNS_CERTIFICATES,
    SIGNS_DATA, UNKNOWN_EXTENSION, UTF8_STRING, common_name, extension,
};
use perito_testkit::{Edit, Key, Ledger, Packet, base64, saved, sha256};

use crate::support::*;

const DATA: &[u8] = b"the signature";
const SERVER_AUTH: &str = "1.3.6.1.5.5.7.3.1";

/// The name of a case, and the change to the default authority that makes it.
type Case = (&'static str, fn(&mut Authority));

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

fn openssl_verifies(authority: &Authority, root: &[u8]) -> bool {
    let command = format!(
        "openssl ts -verify -in token.tsr -digest {} -attime 1793700725 -CAfile ROOT.pem",
        sha256(DATA)
    );
    openssl_accepts(&command, &authority.response(DATA), root)
}

#[track_caller]
fn assert_outcome(case: &str, outcome: &TimestampReport, expected: TimestampStatus, words: &str) {
    let message = &outcome.message;
    assert_eq!(outcome.status, expected, "{case}: {message}");
    assert_eq!(outcome.authority.is_some(), expected == Verified, "{case}");
    assert!(message.contains(words), "{case}: {message}");
}

/// Checks that every case has this outcome, and that OpenSSL accepts just those that verify.
#[track_caller]
fn assert_both_say(expected: TimestampStatus, words: &str, cases: &[Case]) {
    for (case, change) in cases {
        let authority = changed(change);
        assert_outcome(case, &check(&authority), expected, words);
        let is_accepted = openssl_verifies(&authority, &root_of(&authority));
        assert_eq!(is_accepted, expected == Verified, "OpenSSL on: {case}");
    }
}

/// For cases in which OpenSSL's rules are not ours.
#[track_caller]
fn assert_we_say(expected: TimestampStatus, words: &str, cases: &[Case]) {
    for (case, change) in cases {
        assert_outcome(case, &check(&changed(change)), expected, words);
    }
}

#[test]
fn a_good_token_names_its_time_and_authority() {
    let words = "Signed no later than 2026-11-03 10:12:05 UTC, according to Example Timestamp Authority. Revocation is not checked.";
    assert_both_say(Verified, words, &[("the default", |_| {})]);
}

#[test]
fn a_chain_to_another_root_of_the_same_name_is_refused() {
    let other = Authority::from_seed([4; 32]);
    let root = root_of(&Authority::default());
    let outcome = check_token(&other.response(DATA), std::slice::from_ref(&root));
    assert_outcome("another root", &outcome, Declared, "does not hold");
    assert!(!openssl_verifies(&other, &root));
}

#[test]
fn the_signer_must_be_meant_for_timestamps() {
    let cases: [Case; _] = [
        ("no purpose", |it| it.chain[0].purposes.clear()),
        ("not critical", |it| {
            it.chain[0].purposes_are_critical = false
        }),
        ("another purpose", |it| {
            it.chain[0].purposes = vec![SERVER_AUTH]
        }),
        ("a second purpose", |it| {
            it.chain[0].purposes.push(SERVER_AUTH)
        }),
        ("a key that only signs certificates", |it| {
            it.chain[0].key_usage = SIGNS_CERTIFICATES
        }),
    ];
    assert_both_say(Declared, "timeStamping usage", &cases);
}

#[test]
fn a_ca_may_not_sign_tokens_unless_it_is_itself_the_anchor() {
    let issued: Case = ("an issued CA", |it| it.chain[0].is_ca = true);
    assert_we_say(Declared, "is a CA's", &[issued]);
    let alone: Case = ("one self-signed certificate", |it| {
        it.chain.truncate(1);
        it.chain[0].is_ca = true;
    });
    assert_both_say(Verified, "", &[alone]);
}

#[test]
fn every_certificate_must_be_valid_at_the_tokens_time() {
    let cases: [Case; _] = [
        ("signer expired", |it| {
            it.chain[0].validity[1] = "261103101204Z"
        }),
        ("signer not yet valid", |it| {
            it.chain[0].validity[0] = "261103101206Z"
        }),
        ("intermediate expired", |it| {
            it.chain[1].validity[1] = "260601000000Z"
        }),
        ("root expired", |it| {
            it.chain[2].validity[1] = "260601000000Z"
        }),
    ];
    assert_both_say(Declared, "not valid at that time", &cases);
}

#[test]
fn every_issuer_must_be_allowed_to_issue() {
    let cases: [Case; _] = [
        ("not a CA", |it| it.chain[1].is_ca = false),
        ("a key that only signs data", |it| {
            it.chain[1].key_usage = SIGNS_DATA
        }),
        ("path too long", |it| it.chain[2].path_length = Some(0)),
    ];
    assert_both_say(Declared, "may not issue", &cases);
    let for_servers: Case = ("a CA for servers", |it| {
        it.chain[1].purposes = vec![SERVER_AUTH]
    });
    assert_we_say(Declared, "may not issue", &[for_servers]);
}

#[test]
fn a_restriction_that_is_not_enforced_leaves_the_token_unproven() {
    let critical: Case = ("critical", |it| {
        it.chain[1].has_unknown_critical_extension = true
    });
    assert_both_say(Declared, "critical extension", &[critical]);
    let names: Case = ("names", |it| it.chain[1].has_name_constraints = true);
    assert_we_say(Declared, "name constraints", &[names]);
}

#[test]
fn a_self_issued_certificate_does_not_count_towards_a_path_length() {
    // OpenSSL needs authority key identifiers to follow a change of key, and the kit writes none.
    let new_key: Case = ("the root's new key", |it| {
        it.chain[1].name = it.chain[2].name.clone();
        it.chain[2].path_length = Some(0);
    });
    assert_we_say(Verified, "", &[new_key]);
    let with_intermediate: Case = ("an intermediate under the new key", |it| {
        let new_key = Party::issuer(&it.chain[2].name, AuthorityKey::p256([9; 32]));
        it.chain[2].path_length = Some(0);
        it.chain.insert(2, new_key);
    });
    assert_we_say(Declared, "may not issue", &[with_intermediate]);
}

#[test]
fn an_issuers_name_matches_across_string_types_case_and_spacing() {
    fn write_name(authority: &mut Authority, string_type: u8, text: &[u8]) {
        authority.chain[1].name_as_issuer = Some(common_name(string_type, text));
    }
    let same: [Case; _] = [
        ("PrintableString", |it| {
            write_name(it, PRINTABLE_STRING, b"Example Timestamp CA")
        }),
        ("case and spacing", |it| {
            write_name(it, UTF8_STRING, b" EXAMPLE  timestamp ca ")
        }),
        ("BMPString", |it| {
            let units = "Example Timestamp CA".encode_utf16();
            let bytes: Vec<u8> = units.flat_map(u16::to_be_bytes).collect();
            write_name(it, BMP_STRING, &bytes);
        }),
    ];
    assert_both_say(Verified, "", &same);
    let different: [Case; _] = [
        ("another letter", |it| {
            write_name(it, PRINTABLE_STRING, b"Example Timestamp CB")
        }),
        ("a space left out", |it| {
            write_name(it, UTF8_STRING, b"ExampleTimestamp CA")
        }),
    ];
    assert_both_say(Declared, "does not lead to a root", &different);
}

#[test]
fn only_version_1_is_a_token() {
    let cases: [Case; _] = [("0", |it| it.version = 0), ("2", |it| it.version = 2)];
    assert_both_say(Invalid, "only version 1", &cases);
}

#[test]
fn the_authority_that_a_token_names_must_be_its_signer() {
    fn name_directory(authority: &mut Authority, name: &str) {
        let name = context(4, &[common_name(PRINTABLE_STRING, name.as_bytes())]);
        authority.optional_fields = vec![context(0, &[name])];
    }
    fn name_host(authority: &mut Authority, host: &str) {
        authority.chain[0].alternative_name = Some(tagged(0x82, b"tsa.example.com"));
        authority.optional_fields = vec![context(0, &[tagged(0x82, host.as_bytes())])];
    }
    fn name_alternative(authority: &mut Authority, own: Vec<u8>, stated: Vec<u8>) {
        authority.chain[0].alternative_name = Some(own);
        authority.optional_fields = vec![context(0, &[stated])];
    }
    fn directory(name: &str) -> Vec<u8> {
        context(4, &[common_name(UTF8_STRING, name.as_bytes())])
    }
    fn email(address: &str) -> Vec<u8> {
        tagged(0x81, address.as_bytes())
    }
    let own: [Case; _] = [
        ("its subject", |it| {
            name_directory(it, "Example Timestamp Authority")
        }),
        ("its alternative name", |it| {
            name_host(it, "tsa.example.com")
        }),
        ("its other directory name", |it| {
            name_alternative(it, directory("Clock"), directory("Clock"))
        }),
        ("its email address", |it| {
            name_alternative(it, email("a@example.com"), email("a@example.com"))
        }),
    ];
    assert_both_say(Verified, "", &own);
    let other: [Case; _] = [
        ("its issuer", |it| {
            name_directory(it, "Example Timestamp CA")
        }),
        ("another directory name", |it| {
            name_alternative(it, directory("Clock"), directory("Famous"))
        }),
        ("another email address", |it| {
            name_alternative(it, email("a@example.com"), email("b@example.com"))
        }),
        ("another host", |it| name_host(it, "famous.example")),
    ];
    assert_both_say(Invalid, "names another authority", &other);
}

#[test]
fn a_critical_extension_in_a_token_leaves_it_unproven() {
    fn extensions(are_critical: &[bool]) -> Vec<u8> {
        let encode = |is_critical: &bool| extension(UNKNOWN_EXTENSION, *is_critical, &null());
        context(1, &are_critical.iter().map(encode).collect::<Vec<_>>())
    }
    let harmless: Case = ("not critical", |it| {
        it.optional_fields = vec![extensions(&[false])]
    });
    assert_both_say(Verified, "", &[harmless]);
    let critical: [Case; _] = [
        ("alone", |it| it.optional_fields = vec![extensions(&[true])]),
        ("second, after ordering and a nonce", |it| {
            it.optional_fields = vec![truth(), integer(7), extensions(&[false, true])];
        }),
    ];
    assert_we_say(Declared, UNKNOWN_EXTENSION, &critical);
    let misplaced: Case = ("a second list of extensions", |it| {
        it.optional_fields = vec![extensions(&[false]), extensions(&[true])];
    });
    assert_both_say(Invalid, "cannot be read", &[misplaced]);
}

#[test]
fn the_proven_time_is_the_tokens_time_plus_its_accuracy() {
    let millis = tagged(0x80, &[100]);
    let micros = tagged(0x81, &[7]);
    let cases = [
        ("no parts", vec![], "10:12:05", "10:12:05"),
        ("an hour", vec![integer(3600)], "11:12:05", "11:12:05"),
        (
            "milliseconds",
            vec![millis.clone()],
            "10:12:05.1",
            "10:12:06",
        ),
        (
            "every part",
            vec![integer(1), millis, micros],
            "10:12:06.100007",
            "10:12:07",
        ),
    ];
    for (case, parts, proven, shown) in cases {
        let authority = changed(|it| it.optional_fields = vec![sequence(&parts)]);
        let outcome = check(&authority);
        assert_outcome(
            case,
            &outcome,
            Verified,
            &format!("no later than 2026-11-03 {shown} UTC"),
        );
        assert!(openssl_verifies(&authority, &root_of(&authority)), "{case}");
        let proven = format!("2026-11-03T{proven}Z").parse().ok();
        assert_eq!(outcome.verified_time(), proven, "{case}");

        let json = serde_json::to_value(&outcome).unwrap();
        assert_eq!(json["time"], "2026-11-03T10:12:05Z", "{case}");
        let read_back: TimestampReport = serde_json::from_value(json).unwrap();
        assert_eq!(read_back, outcome, "{case}");
    }
    let unusable: [Case; _] = [
        ("negative seconds", |it| {
            it.optional_fields = vec![sequence(&[tagged(0x02, &[0xff])])]
        }),
        ("negative milliseconds", |it| {
            it.optional_fields = vec![sequence(&[tagged(0x80, &[0xff])])]
        }),
        ("parts out of order", |it| {
            it.optional_fields = vec![sequence(&[tagged(0x80, &[1]), integer(3600)])]
        }),
        ("beyond any calendar", |it| {
            it.optional_fields = vec![sequence(&[tagged(0x02, &[0x7f; 9])])]
        }),
    ];
    assert_we_say(Invalid, "accuracy", &unusable);
}

#[test]
fn a_key_must_still_be_valid_at_the_end_of_the_accuracy() {
    let verdict = |accuracy: u32| {
        let authority = changed(|it| it.optional_fields = vec![sequence(&[integer(accuracy)])]);
        let key = Key::sender();
        let mut receiver = with_list(&format!("a valid-before=\"202611031100\" {}", key.id()));
        let root = Certificate::read_all(&root_of(&authority)).unwrap();
        receiver.trust.add_certificates(root);
        let signed = Packet::of(&Ledger::started()).sign(&key);
        verify_as(&Packet::stamp(signed, &authority), &receiver).verdict
    };
    assert_eq!(verdict(60), Verdict::Verified);
    assert_eq!(verdict(3600), Verdict::Untrusted);
}

#[test]
fn ber_is_named_as_the_cause() {
    let token = Authority::default().token(DATA);
    // The outer header is the tag, 0x82 and two bytes of length.
    let length = &token[2..4];
    let content = &token[4..];
    let cases = [
        (
            "an indefinite length",
            [&[0x30, 0x80], content, &[0, 0]].concat(),
        ),
        (
            "a padded length",
            [&[0x30, 0x84, 0, 0], length, content].concat(),
        ),
        ("an indefinite length inside a response", {
            sequence(&[
                sequence(&[integer(0)]),
                [&[0x30, 0x80], content, &[0, 0]].concat(),
            ])
        }),
    ];
    for (case, file) in cases {
        assert_outcome(case, &check_token(&file, &[]), Invalid, "in BER");
    }
    assert_outcome(
        "cut short",
        &check_token(&token[..500], &[]),
        Invalid,
        "cut short",
    );
}

#[test]
fn another_kind_of_file_given_as_a_token_is_named() {
    let authority = Authority::default();
    let sha256_algorithm = sequence(&[oid("2.16.840.1.101.3.4.2.1")]);
    let imprint = sequence(&[sha256_algorithm, octets(&[0; 32])]);
    let request = sequence(&[integer(1), imprint, truth()]);
    let cases: [(&str, Vec<u8>, &str); _] = [
        ("DER certificate", root_of(&authority), "a certificate"),
        (
            "PEM certificate",
            authority.root_pem().into(),
            "a certificate",
        ),
        ("DER key", Key::sender().spki(), "a public key"),
        (
            "OpenSSH key",
            Key::sender().openssh().into(),
            "a public key",
        ),
        (
            "private key",
            saved::pem("PRIVATE KEY", &[1; 48], 64).into(),
            "a private key",
        ),
        ("base64 request", base64(&request).into(), "TimeStampReq"),
        ("request", request, "TimeStampReq"),
        (
            "picture",
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".into(),
            "a picture",
        ),
        ("empty", Vec::new(), "empty"),
    ];
    for (case, file, words) in cases {
        assert_outcome(case, &check_token(&file, &[]), Invalid, words);
    }
}

#[test]
fn a_typed_digest_must_be_whole() {
    let digest = sha256(DATA);
    let typed = format!(" {}\n", digest.to_uppercase());
    assert_eq!(Imprint::parse_digest(&typed), Ok(Hash::Sha256.of(DATA)));
    for length in [0, 62, 63] {
        let parsed = Imprint::parse_digest(&digest[..length]);
        assert_eq!(parsed, Err(ImprintDigestError::Length(length)));
    }
    assert_eq!(
        Imprint::parse_digest("data.txt"),
        Err(ImprintDigestError::NotHex)
    );
}

#[test]
fn honest_variety_verifies() {
    let cases: [Case; _] = [
        ("granted with modifications", |it| it.status = 1),
        ("ESSCertID version 1", |it| it.binding_hash = Hash::Sha1),
        ("ESSCertID with SHA-512", |it| {
            it.binding_hash = Hash::Sha512
        }),
        ("a SHA-384 imprint", |it| it.imprint_hash = Hash::Sha384),
        ("signer named by key", |it| it.names_signer_by_key = true),
        ("root first", |it| {
            it.embedded = Some(it.certificates().into_iter().rev().collect())
        }),
        ("the signer's last valid second", |it| {
            it.chain[0].validity[1] = "261103101205Z"
        }),
        ("exact path lengths", |it| {
            it.chain[1].path_length = Some(0);
            it.chain[2].path_length = Some(1);
        }),
        ("a CA for any purpose", |it| {
            it.chain[1].purposes = vec!["2.5.29.37.0"]
        }),
        ("a CA for timestamps only", |it| {
            it.chain[1].purposes = it.chain[0].purposes.clone()
        }),
    ];
    assert_we_say(Verified, "", &cases);
    let with_fraction = check(&changed(|it| it.time = "20261103101205.25Z"));
    assert_eq!(
        with_fraction.time.unwrap().to_string(),
        "2026-11-03T10:12:05.25Z"
    );
    let authority = Authority::default();
    let forms = [
        ("bare", authority.token(DATA)),
        (
            "base64",
            saved::wrapped(&base64(authority.response(DATA))).into(),
        ),
    ];
    for (form, token) in forms {
        assert_outcome(
            form,
            &check_token(&token, &[root_of(&authority)]),
            Verified,
            "",
        );
    }
}

#[test]
fn every_key_goes_with_every_hash_and_a_damaged_signature_with_none() {
    let [pkcs1, pss] = AuthorityKey::rsa(2048);
    let keys = [
        ("P-256", AuthorityKey::p256([5; 32])),
        ("P-384", AuthorityKey::p384([5; 32])),
        ("RSA PKCS #1", pkcs1),
        ("RSA PSS", pss),
    ];
    for (name, key) in keys {
        for hash in [Hash::Sha256, Hash::Sha384, Hash::Sha512] {
            let authority = changed(|it| {
                it.hash = hash;
                it.chain[0].hash = hash;
                it.chain[0].key = key.clone();
                it.chain[1].key = key.clone();
            });
            assert_eq!(check(&authority).status, Verified, "{name} with {hash:?}");
            let mut token = authority.response(DATA);
            *token.last_mut().unwrap() ^= 1;
            assert_eq!(
                check_token(&token, &[root_of(&authority)]).status,
                Invalid,
                "{name} with {hash:?}"
            );
        }
    }
}

#[test]
fn what_is_weak_or_unknown_is_declared_and_not_called_forged() {
    let [short_key, _] = AuthorityKey::rsa(1024);
    let weak = [
        ("SHA-1 signature", changed(|it| it.hash = Hash::Sha1)),
        ("SHA-1 imprint", changed(|it| it.imprint_hash = Hash::Sha1)),
        (
            "SHA-1 certificate",
            changed(|it| it.chain[0].hash = Hash::Sha1),
        ),
        (
            "short signer's key",
            changed(|it| it.chain[0].key = short_key.clone()),
        ),
        (
            "short issuer's key",
            changed(|it| it.chain[1].key = short_key.clone()),
        ),
    ];
    for (case, authority) in weak {
        assert_outcome(case, &check(&authority), Declared, "too weak");
    }
    let mut forged = changed(|it| it.hash = Hash::Sha1).response(DATA);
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
    let cases: [Case; _] = [
        ("a refusal", |it| it.status = 2),
        ("signed as plain data", |it| {
            it.signed_content_type = "1.2.840.113549.1.7.1"
        }),
        ("no certificate bound", |it| {
            it.bound_certificate = Some(Vec::new())
        }),
        ("another certificate bound", |it| {
            it.bound_certificate = it.certificates().pop()
        }),
        ("local time", |it| it.time = "20261103101205"),
        ("an empty fraction", |it| it.time = "20261103101205.Z"),
        ("a sign in the fraction", |it| {
            it.time = "20261103101205.-5Z"
        }),
        ("a letter late in the fraction", |it| {
            it.time = "20261103101205.123456789xZ"
        }),
        ("one digit for the seconds", |it| it.time = "2026110310125Z"),
        ("a space in the time", |it| it.time = "202611031012 5Z"),
        ("30 February", |it| it.time = "20260230101205Z"),
        ("too many certificates", |it| {
            it.embedded = Some(vec![it.certificates().remove(0); 33])
        }),
    ];
    assert_we_say(Invalid, "", &cases);
    let token = Authority::default().response(DATA);
    let ends_of_oids = [
        ("the type of the content", &b"\x01\x09\x10\x01\x04"[..]),
        ("the type of the token", b"\x0d\x01\x07\x02"),
    ];
    for (case, oid) in ends_of_oids {
        let start = token.windows(oid.len()).position(|bytes| bytes == oid);
        let mut retyped = token.clone();
        retyped[start.unwrap() + oid.len() - 1] ^= 1;
        assert_outcome(
            case,
            &check_token(&retyped, &[]),
            Invalid,
            "not a timestamp",
        );
    }
    assert_eq!(check_token(&token[..token.len() - 1], &[]).status, Invalid);
    assert_mentions(
        &check_token(&vec![0xff; 300_000], &[]).message,
        "limit of 256 KiB",
    );
}

#[test]
fn only_the_receivers_self_signed_certificates_are_anchors() {
    let authority = Authority::default();
    let bare = changed(|it| it.embedded = Some(Vec::new()));
    let all = authority.certificates();
    assert_eq!(
        check_token(&authority.response(DATA), &[]).status,
        Declared,
        "a root inside the token is not an anchor"
    );
    assert_eq!(
        check_token(&authority.response(DATA), &all[..2]).status,
        Declared,
        "an intermediate is not an anchor"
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
    let root = &authority.chain[2];
    let renamed = Party {
        name: "Another CA".into(),
        ..root.clone()
    };
    assert_eq!(
        check_token(
            &authority.response(DATA),
            &[root.certificate_from(&renamed)]
        )
        .status,
        Declared,
        "its own key signed it, but it names another issuer"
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
    let token = Authority::default().response(DATA);
    let trust = receiver().trust;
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
    let authority = Authority::default();
    let signed = Packet::of(&Ledger::started()).sign(&Key::sender());
    let stamped = Packet::stamp(signed, &authority);
    let receiver = knowing(&[root_of(&authority)]);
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
    let command = evidence.openssl_command("token.tsr", &receiver).unwrap();
    let token = evidence
        .unverified_part(Part::Timestamp, &receiver)
        .unwrap();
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
    let token = authority.response(DATA);
    let at = token
        .windows(MGF1.len())
        .rposition(|bytes| bytes == MGF1)
        .unwrap();
    let end = at + MGF1.len() - 1;
    let cases = [("another function", end), ("another hash", end + 13)];
    check_cases(cases, |last_byte_of_id| {
        let mut token = token.clone();
        token[last_byte_of_id] += 1;
        let timestamp = check_token(&token, &[root_of(&authority)]);
        assert_eq!(timestamp.status, Declared);
        assert_mentions(&timestamp.message, "unsupported");
    });
}

/// Where the `TSTInfo` and the `SignerInfo` are in a bare token.
const CONTENT: &[usize] = &[1, 0, 2, 1, 0, 0];
const SIGNER_INFO: &[usize] = &[1, 0, 4, 0];

/// Where the content of the first DER value is.
fn content_span(der: &[u8]) -> Range<usize> {
    let (start, length) = match der[1] {
        0x81 => (3, der[2].into()),
        0x82 => (4, u16::from_be_bytes([der[2], der[3]])),
        short => (2, short.into()),
    };
    start..start + usize::from(length)
}

/// Changes the elements of the DER value that `path` leads to.
fn edit_elements(der: &[u8], path: &[usize], edit: impl FnOnce(&mut Vec<Vec<u8>>)) -> Vec<u8> {
    let mut rest = &der[content_span(der)];
    let mut elements = Vec::new();
    while !rest.is_empty() {
        elements.push(rest.split_off(..content_span(rest).end).unwrap().to_vec());
    }
    match path {
        [] => edit(&mut elements),
        [index, rest @ ..] => elements[*index] = edit_elements(&elements[*index], rest, edit),
    }
    tagged(der[0], &elements.concat())
}

/// Signs a token's attributes as they now are, with the default authority's key and SHA-256.
fn signed_again(token: &[u8]) -> Vec<u8> {
    edit_elements(token, SIGNER_INFO, |fields| {
        let attributes = [&[0x31], &fields[3][1..]].concat();
        let key = &Authority::default().chain[0].key;
        fields[4] = sequence(&[oid("1.2.840.10045.4.3.2")]);
        fields[5] = octets(&key.sign(Hash::Sha256, &attributes));
    })
}

#[test]
fn a_strong_signature_does_not_make_up_for_a_sha1_digest_of_the_content() {
    let authority = changed(|it| it.hash = Hash::Sha1);
    let outcome = check_token(
        &signed_again(&authority.token(DATA)),
        &[root_of(&authority)],
    );
    assert_outcome("SHA-1", &outcome, Declared, "too weak");
}

#[test]
fn a_well_signed_token_of_the_wrong_structure_is_invalid() {
    let authority = Authority::default();
    let token = authority.token(DATA);
    let attributes = [SIGNER_INFO, &[3]].concat();
    let with_time_as = |tag| {
        let mut content = Vec::new();
        let token = edit_elements(&token, CONTENT, |fields| {
            fields[4][0] = tag;
            content = sequence(fields);
        });
        let digest = [&attributes[..], &[1, 1]].concat();
        signed_again(&edit_elements(&token, &digest, |values| {
            values[0] = octets(&Hash::Sha256.of(&content))
        }))
    };
    let check = |token: &[u8]| check_token(token, &[root_of(&authority)]);
    assert_outcome(
        "a GeneralizedTime",
        &check(&with_time_as(0x18)),
        Verified,
        "",
    );
    let cases = [
        (
            "a time that is plain text",
            with_time_as(UTF8_STRING),
            "not a real time",
        ),
        (
            "a repeated attribute",
            signed_again(&edit_elements(&token, &attributes, |all| {
                all.insert(1, all[1].clone())
            })),
            "several values",
        ),
        (
            "signers that are not a set",
            edit_elements(&token, &[1, 0], |fields| fields[4][0] = 0x30),
            "cannot be read",
        ),
        (
            "a signature that is not an octet string",
            edit_elements(&token, SIGNER_INFO, |fields| fields[5][0] = 0x03),
            "cannot be read",
        ),
    ];
    for (case, token, words) in cases {
        assert_outcome(case, &check(&token), Invalid, words);
    }
}
