//! ECDSA and RSA keys, in plain envelopes and SSH signatures.

use perito_core::{Receiver, Signer, SignerList, TrustError, Verdict};
use perito_testkit::authority::{AuthorityKey, Hash};
use perito_testkit::dunstan::{Record, canonical};
use perito_testkit::sigstore::Signing;
use perito_testkit::{Edit, Key, base64, dsse, json, saved, sha256, unbase64};
use serde_json::Value;

use crate::support::*;

fn envelope(key: &AuthorityKey, hash: Hash) -> Value {
    let signing = Signing::of_statement(&dsse::provenance("app", b"app"));
    json!({
        "payloadType": dsse::IN_TOTO,
        "payload": base64(&signing.content),
        "signatures": [{ "sig": base64(key.sign(hash, &signing.message())) }],
    })
}

fn naming(key: &AuthorityKey) -> Receiver {
    let mut receiver = receiver();
    receiver
        .trust
        .name_signers([Signer::from_key_file(&key.public_key_info()).unwrap()]);
    receiver
}

#[test]
fn an_envelope_verifies_under_its_own_key_and_only_as_it_was_signed() {
    let [pkcs1, pss] = AuthorityKey::rsa(2048);
    let cases = [
        ("P-256", (AuthorityKey::p256([1; 32]), Hash::Sha256)),
        ("P-384", (AuthorityKey::p384([1; 32]), Hash::Sha384)),
        (
            "P-384 with SHA-256",
            (AuthorityKey::p384([1; 32]), Hash::Sha256),
        ),
        ("RSA PKCS #1", (pkcs1.clone(), Hash::Sha256)),
        ("RSA PSS", (pss, Hash::Sha256)),
    ];
    check_cases(cases, |(key, hash)| {
        let envelope = envelope(&key, hash);
        let report = verify_as(&envelope, &naming(&key));
        assert_eq!(report.verdict, Verdict::Verified);
        assert_eq!(
            report.signer.unwrap().key_id.to_string(),
            sha256(key.public_key_info())
        );

        let stranger = naming(&AuthorityKey::p256([2; 32]));
        assert_eq!(verify_as(&envelope, &stranger).verdict, Verdict::Untrusted);
        let changed = envelope.set(
            "/payload",
            base64(dsse::provenance("app", b"other").to_string()),
        );
        assert_eq!(
            verify_as(&changed, &naming(&key)).verdict,
            Verdict::Untrusted
        );
    });
    let with_sha1 = envelope(&pkcs1, Hash::Sha1);
    assert_eq!(
        verify_as(&with_sha1, &naming(&pkcs1)).verdict,
        Verdict::Untrusted
    );
}

#[test]
fn an_ecdsa_signature_may_be_raw() {
    let key = AuthorityKey::p256([1; 32]);
    let envelope = envelope(&key, Hash::Sha256);
    let der = unbase64(&envelope["signatures"][0]["sig"]);
    let raw = p256::ecdsa::Signature::from_der(&der).unwrap().to_bytes();
    let verdict = |signature: &[u8]| {
        let envelope = envelope.clone().set("/signatures/0/sig", base64(signature));
        verify_as(&envelope, &naming(&key)).verdict
    };
    assert_eq!(verdict(&raw), Verdict::Verified);
    assert_eq!(
        verdict(&[&raw[32..], &raw[..32]].concat()),
        Verdict::Untrusted
    );
}

#[test]
fn every_form_of_a_key_gives_one_id() {
    let number = |bytes: &[u8]| saved::url_safe_unpadded(&base64(bytes));
    let on_curve = |key: AuthorityKey, curve: &str, width: usize| {
        let spki = key.public_key_info();
        let (x, y) = spki[spki.len() - 2 * width..].split_at(width);
        let jwk = json!({ "kty": "EC", "crv": curve, "x": number(x), "y": number(y) });
        (spki, jwk)
    };
    let rsa = AuthorityKey::rsa(2048)[0].public_key_info();
    let rsa_jwk = json!({ "kty": "RSA", "n": number(&rsa[33..289]), "e": "AQAB" });
    let pkcs1 = Signer::from_key(&saved::pem("RSA PUBLIC KEY", &rsa[24..], 64)).unwrap();
    assert_eq!(pkcs1.key_id().to_string(), sha256(&rsa));

    let cases = [
        ("P-256", on_curve(AuthorityKey::p256([1; 32]), "P-256", 32)),
        ("P-384", on_curve(AuthorityKey::p384([1; 32]), "P-384", 48)),
        ("RSA", (rsa, rsa_jwk)),
    ];
    check_cases(cases, |(spki, jwk)| {
        let signer = Signer::from_key_file(&spki).unwrap();
        assert_eq!(signer.key_id().to_string(), sha256(&spki));
        let line = signer.to_string();
        assert_eq!(
            SignerList::parse(&line).unwrap().signers,
            std::slice::from_ref(&signer)
        );
        let openssh = line.split_once(' ').unwrap().1.to_owned();
        let set = json!({ "keys": [jwk] }).to_string();
        for form in [
            base64(&spki),
            saved::pem("PUBLIC KEY", &spki, 64),
            openssh,
            jwk.to_string(),
            set,
        ] {
            assert_eq!(Signer::from_key(&form).as_ref(), Ok(&signer), "{form}");
        }
        let repeating = jwk
            .to_string()
            .replacen('{', &format!("{{\"kty\":{},", jwk["kty"]), 1);
        assert_eq!(Signer::from_key(&repeating), Err(TrustError::JsonWebKey));
        let two = json!({ "keys": [jwk, jwk] }).to_string();
        assert_eq!(Signer::from_key(&two), Err(TrustError::SeveralKeys));
    });
}

#[test]
fn a_short_rsa_key_and_a_point_off_the_curve_are_refused() {
    let mut off_curve = AuthorityKey::p256([1; 32]).public_key_info();
    *off_curve.last_mut().unwrap() ^= 1;
    for spki in [AuthorityKey::rsa(1024)[0].public_key_info(), off_curve] {
        assert_eq!(
            Signer::from_key_file(&spki),
            Err(TrustError::UnsupportedKey)
        );
    }
}

/// Each part with its length before it, as SSH writes strings.
fn ssh_strings(parts: &[&[u8]]) -> Vec<u8> {
    let with_length = |part: &&[u8]| [&(part.len() as u32).to_be_bytes(), *part].concat();
    parts.iter().flat_map(with_length).collect()
}

#[test]
fn an_ssh_signature_must_state_its_own_algorithm_and_namespace() {
    const NAMESPACE: &str = "dunstan-record";
    let (record, _) = Record::typical(true).signed(&Key::sender());
    let digest = Hash::Sha512.of(&canonical(&record));
    let signed = [
        &b"SSHSIG"[..],
        &ssh_strings(&[NAMESPACE.as_bytes(), b"", b"sha512", &digest]),
    ]
    .concat();
    let [pkcs1, pss] = AuthorityKey::rsa(2048);
    let p256 = AuthorityKey::p256([1; 32]);
    let cases = [
        ("RSA", (&pkcs1, "rsa-sha2-256", NAMESPACE, None)),
        ("P-256", (&p256, "ecdsa-sha2-nistp256", NAMESPACE, None)),
        (
            "RSA with PSS",
            (&pss, "rsa-sha2-256", NAMESPACE, Some("signature")),
        ),
        (
            "another curve",
            (&p256, "ecdsa-sha2-nistp384", NAMESPACE, Some("signature")),
        ),
        (
            "another namespace",
            (&p256, "ecdsa-sha2-nistp256", "git", Some("signature")),
        ),
    ];
    check_cases(cases, |(key, algorithm, namespace, failure)| {
        let mut signature = key.sign(Hash::Sha256, &signed);
        if let AuthorityKey::P256(_) = key {
            // DER and SSH write the two numbers alike, apart from their headers.
            let (r, rest) = signature[4..].split_at(signature[3].into());
            signature = ssh_strings(&[r, &rest[2..]]);
        }
        let line = Signer::from_key_file(&key.public_key_info())
            .unwrap()
            .to_string();
        let fields = ssh_strings(&[
            &unbase64(&line.rsplit(' ').next().into()),
            namespace.as_bytes(),
            b"",
            b"sha512",
            &ssh_strings(&[algorithm.as_bytes(), &signature]),
        ]);
        let file = saved::pem(
            "SSH SIGNATURE",
            &[&b"SSHSIG\0\0\0\x01"[..], &fields].concat(),
            70,
        );
        let report = verify_signed(&record, &file, &naming(key));
        assert_eq!(report.first_failure.map(|code| code.name()), failure);
        assert_eq!(report.verdict == Verdict::Verified, failure.is_none());
    });
}
