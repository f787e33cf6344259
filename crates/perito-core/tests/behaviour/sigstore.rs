//! Sigstore bundles from the test kit's own instance.

use perito_core::file_set::{FileResult, FileSet, MemoryFiles};
use perito_core::report::Status;
use perito_core::{
    Certificate, Input, Receiver, Report, Signer, SigstoreRoot, TrustFile, TrustedIdentity, Verdict,
};
use perito_testkit::authority::asn1::{context, oid, tagged};
use perito_testkit::authority::{
    Authority, AuthorityKey, Hash, SIGNS_CERTIFICATES, TIME_STAMPING, UTF8_STRING, extension,
};
use perito_testkit::dunstan::Record;
use perito_testkit::proctor::Run;
use perito_testkit::sigstore::{
    COMMIT, EntryKind, ISSUER, REPOSITORY, SIGNED_AT, Signing, WORKFLOW, claim,
};
use perito_testkit::{
    Edit, Key, Ledger, Packet, base64, dsse, examples, json, replace, saved, sha256, unbase64,
};
use serde_json::Value;

use crate::support::*;

const ENTRY: &str = "/verificationMaterial/tlogEntries/0";
const TOKEN: &str =
    "/verificationMaterial/timestampVerificationData/rfc3161Timestamps/0/signedTimestamp";
const A_SECOND_TOO_EARLY: &str = "2026-11-03T10:12:04Z";

fn message() -> Signing {
    Signing::of_file(b"app")
}

fn attestation() -> Signing {
    Signing::of_statement(&dsse::provenance("app", b"app"))
}

fn version_2() -> Signing {
    message().in_version_2_log()
}

fn root() -> Value {
    message().trusted_root()
}

fn in_entry(member: &str) -> String {
    format!("{ENTRY}/{member}")
}

fn knowing(root: &Value) -> Receiver {
    let mut receiver = receiver();
    receiver
        .trust
        .add_sigstore_roots(SigstoreRoot::read_all(&root.bytes()).unwrap());
    receiver
}

fn naming(mut receiver: Receiver, name: &str, issuer: &str, repository: Option<&str>) -> Receiver {
    receiver
        .trust
        .name_identities([TrustedIdentity::new(name, issuer, repository).unwrap()]);
    receiver
}

fn trusting_workflow(root: &Value) -> Receiver {
    naming(knowing(root), WORKFLOW, ISSUER, None)
}

fn check(bundle: &Value) -> Report {
    verify_as(bundle, &trusting_workflow(&root()))
}

fn check_signed(name: &str, file: &[u8], bundle: &dyn AsFile, receiver: &Receiver) -> Report {
    let input = Input {
        bundle: Some(String::from_utf8(bundle.bytes()).unwrap()),
        ..Input::new(name, file.to_vec())
    };
    perito_core::verify(input, receiver).remove(0)
}

#[track_caller]
fn assert_verified(report: &Report) {
    assert_eq!(report.verdict, Verdict::Verified, "{:?}", report.answers);
}

#[track_caller]
fn assert_invalid(report: &Report, code: &str) {
    let found = (report.verdict, report.first_failure.map(|code| code.name()));
    assert_eq!(
        found,
        (Verdict::Invalid, Some(code)),
        "{}",
        report.answers.intact.text
    );
}

#[test]
fn every_kind_of_bundle_verifies() {
    let [pkcs1, pss] = AuthorityKey::rsa(2048);
    let with_key = |key| message().with(|signing| signing.signer.key = key);
    let first_version = message().bundle().set(
        "/mediaType",
        "application/vnd.dev.sigstore.bundle+json;version=0.1",
    );
    let chain = json!({ "certificates": [{ "rawBytes": base64(message().certificate()) }] });
    let cases = [
        ("hashedrekord", message().bundle()),
        (
            "with a token too",
            message().with(|signing| signing.has_token = true).bundle(),
        ),
        ("dsse", attestation().bundle()),
        (
            "intoto",
            attestation()
                .with(|signing| signing.entry_kind = EntryKind::Intoto)
                .bundle(),
        ),
        ("Rekor v2", version_2().bundle()),
        (
            "an envelope in Rekor v2",
            attestation().in_version_2_log().bundle(),
        ),
        (
            "Ed25519 on an envelope",
            attestation()
                .with(|signing| signing.signer.key = AuthorityKey::ed25519([1; 32]))
                .bundle(),
        ),
        (
            "Ed25519ph on a file",
            with_key(AuthorityKey::ed25519([1; 32]))
                .with(|signing| signing.hash = Hash::Sha512)
                .bundle(),
        ),
        (
            "P-384",
            with_key(AuthorityKey::p384([1; 32]))
                .with(|signing| signing.hash = Hash::Sha384)
                .bundle(),
        ),
        ("RSA PKCS #1", with_key(pkcs1).bundle()),
        (
            "RSA PSS",
            with_key(pss)
                .with(|signing| signing.hash = Hash::Sha512)
                .bundle(),
        ),
        (
            "0.1 with no proof",
            first_version.remove(&in_entry("inclusionProof")),
        ),
        (
            "a number as a number",
            message().bundle().set(&in_entry("logIndex"), 1004),
        ),
        (
            "a chain",
            message()
                .bundle()
                .remove("/verificationMaterial/certificate")
                .set("/verificationMaterial/x509CertificateChain", chain),
        ),
        (
            "more lines in the checkpoint",
            message()
                .with(|signing| signing.edit_checkpoint = |text| text + "more\n")
                .bundle(),
        ),
    ];
    check_cases(cases, |bundle| assert_verified(&check(&bundle)));
    for (form, file) in saved::variants(&format!("{:#}\n", attestation().bundle())) {
        assert_eq!(
            verify_as(&file, &trusting_workflow(&root())).verdict,
            Verdict::Verified,
            "{form}"
        );
    }
}

#[test]
fn ed25519_signs_a_file_only_by_its_sha512_and_an_envelope_only_whole() {
    let signed = |signing: Signing, hash| {
        let signing = signing.with(|signing| signing.signer.key = AuthorityKey::ed25519([1; 32]));
        signing.with(|signing| signing.hash = hash).bundle()
    };
    assert_invalid(&check(&signed(message(), Hash::Sha256)), "signature");
    assert_invalid(&check(&signed(attestation(), Hash::Sha512)), "signature");
    let other_digest = base64(Hash::Sha512.of(b"another app"));
    let moved =
        signed(message(), Hash::Sha512).set("/messageSignature/messageDigest/digest", other_digest);
    assert_invalid(&check(&moved), "signature");
}

#[test]
fn a_defect_under_good_signatures_fails_its_own_check() {
    type Spoil = fn(&mut Signing);
    let cases: [(&str, (Spoil, &str)); _] = [
        (
            "logged before the certificate",
            (|it| it.integrated_time = SIGNED_AT - 126, "certificate"),
        ),
        (
            "logged after the certificate",
            (|it| it.integrated_time = SIGNED_AT + 476, "certificate"),
        ),
        (
            "one good time and one bad",
            (
                |it| (it.has_token, it.integrated_time) = (true, SIGNED_AT + 3600),
                "certificate",
            ),
        ),
        (
            "stamped after the certificate",
            (
                |it| (it.has_token, it.timestamp_authority.time) = (true, "20261103102001Z"),
                "certificate",
            ),
        ),
        (
            "stamped by an expired authority",
            (
                |it| {
                    (it.has_token, it.timestamp_authority.chain[0].validity[1]) =
                        (true, "261001000000Z")
                },
                "signedTimestamp",
            ),
        ),
        (
            "no purpose",
            (|it| it.signer.purposes.clear(), "certificate"),
        ),
        (
            "another purpose",
            (|it| it.signer.purposes = vec![TIME_STAMPING], "certificate"),
        ),
        (
            "a CA as the signer",
            (|it| it.signer.is_ca = true, "certificate"),
        ),
        (
            "a key that may not sign",
            (|it| it.signer.key_usage = SIGNS_CERTIFICATES, "certificate"),
        ),
        (
            "a critical extension",
            (
                |it| it.signer.has_unknown_critical_extension = true,
                "certificate",
            ),
        ),
        (
            "an issuer that is no CA",
            (|it| it.intermediate.is_ca = false, "certificate"),
        ),
        (
            "an issuer for another purpose",
            (
                |it| it.intermediate.purposes = vec![TIME_STAMPING],
                "certificate",
            ),
        ),
        (
            "an expired root",
            (|it| it.root.validity[1] = "261001000000Z", "certificate"),
        ),
        (
            "no name",
            (|it| it.signer.alternative_name = None, "certificate"),
        ),
        (
            "two names",
            (
                |it| {
                    it.signer
                        .alternative_name
                        .as_mut()
                        .unwrap()
                        .extend(tagged(0x81, b"a@example.com"))
                },
                "certificate",
            ),
        ),
        (
            "a name of a type that is not Fulcio's",
            (
                |it| {
                    let value = context(0, &[tagged(UTF8_STRING, WORKFLOW.as_bytes())]);
                    it.signer.alternative_name =
                        Some(context(0, &[oid("1.3.6.1.4.1.32473.3"), value]));
                },
                "certificate",
            ),
        ),
        (
            "the digest logged as that of another hash",
            (
                |it| it.edit_body = |body| body.set("/spec/data/hash/algorithm", "sha512"),
                "logEntry",
            ),
        ),
        (
            "an OIDC issuer that cannot be read",
            (
                |it| {
                    it.signer.more_extensions =
                        vec![extension("1.3.6.1.4.1.57264.1.8", false, b"x")]
                },
                "certificate",
            ),
        ),
        (
            "two OIDC issuers",
            (
                |it| it.signer.more_extensions.push(claim(8, "https://other")),
                "certificate",
            ),
        ),
        (
            "no SCT",
            (|it| it.certificate_log = None, "certificateTransparency"),
        ),
        (
            "a forged SCT",
            (
                |it| it.certificate_log = Some(AuthorityKey::p256([9; 32])),
                "certificateTransparency",
            ),
        ),
        (
            "a payload's entry for a file",
            (|it| it.entry_kind = EntryKind::Dsse, "logEntry"),
        ),
        (
            "a checkpoint of another size",
            (
                |it| it.edit_checkpoint = |text| text.replace("\n7\n", "\n8\n"),
                "checkpoint",
            ),
        ),
        (
            "a checkpoint of another root",
            (
                |it| it.edit_checkpoint = |_| format!("log\n7\n{}\n", base64([0; 32])),
                "checkpoint",
            ),
        ),
        (
            "a checkpoint with no origin",
            (
                |it| it.edit_checkpoint = |text| text.split_once('\n').unwrap().1.to_owned(),
                "checkpoint",
            ),
        ),
        (
            "no time in Rekor v2",
            (|it| it.entry_kind = EntryKind::Version2, "signingTime"),
        ),
    ];
    check_cases(cases, |(spoil, code)| {
        let signing = message().with(spoil);
        let report = verify_as(
            &signing.bundle(),
            &trusting_workflow(&signing.trusted_root()),
        );
        assert_invalid(&report, code);
        assert_eq!(report.signer.unwrap().identity, None);
    });
    for edge in [SIGNED_AT - 125, SIGNED_AT + 475] {
        assert_verified(&check(
            &message()
                .with(|signing| signing.integrated_time = edge)
                .bundle(),
        ));
    }
}

#[test]
fn a_log_entry_for_another_signing_is_refused_in_every_kind() {
    /// Gives a member of the body another well-formed value, wherever this kind of entry has it.
    fn change(mut body: Value, pointers: &[&str], value: &str) -> Value {
        let pointer = pointers
            .iter()
            .find(|pointer| body.pointer(pointer).is_some())
            .unwrap();
        *body.pointer_mut(pointer).unwrap() = value.into();
        body
    }
    type EditBody = fn(Value) -> Value;
    let edits: [(&str, EditBody); 3] = [
        ("digest", |body| {
            let pointers = [
                "/spec/data/hash/value",
                "/spec/payloadHash/value",
                "/spec/content/payloadHash/value",
                "/spec/hashedRekordV002/data/digest",
            ];
            change(body, &pointers, &sha256("other"))
        }),
        ("signature", |body| {
            let pointers = [
                "/spec/signature/content",
                "/spec/signatures/0/signature",
                "/spec/content/envelope/signatures/0/sig",
                "/spec/hashedRekordV002/signature/content",
            ];
            change(body, &pointers, &base64(base64("other")))
        }),
        ("certificate or key", |body| {
            let pointers = [
                "/spec/signature/publicKey/content",
                "/spec/signatures/0/verifier",
                "/spec/content/envelope/signatures/0/publicKey",
                "/spec/hashedRekordV002/signature/verifier/x509Certificate/rawBytes",
            ];
            let other = message()
                .with(|signing| signing.signer.serial = 2)
                .certificate();
            change(
                body,
                &pointers,
                &base64(saved::pem("CERTIFICATE", &other, 64)),
            )
        }),
    ];
    let kinds = [
        ("hashedrekord", message()),
        ("dsse", attestation()),
        (
            "intoto",
            attestation().with(|signing| signing.entry_kind = EntryKind::Intoto),
        ),
        ("a file in Rekor v2", version_2()),
        ("an envelope in Rekor v2", attestation().in_version_2_log()),
    ];
    check_cases(kinds, |signing| {
        for (what, edit) in edits {
            let report = check(
                &signing
                    .clone()
                    .with(|signing| signing.edit_body = edit)
                    .bundle(),
            );
            assert_invalid(&report, "logEntry");
            assert_mentions(&failure(&report).message, &format!("another {what}"));
        }
    });
}

#[test]
fn a_logged_body_must_be_of_the_stated_kind_and_repeat_no_name() {
    let log_key = AuthorityKey::p256([9; 32]);
    let root = root().set(
        "/tlogs/0/publicKey/rawBytes",
        base64(log_key.public_key_info()),
    );
    let bundle = message()
        .bundle()
        .set(
            "/mediaType",
            "application/vnd.dev.sigstore.bundle+json;version=0.1",
        )
        .remove(&in_entry("inclusionProof"));
    let entry = bundle.pointer(ENTRY).unwrap();
    let body = String::from_utf8(unbase64(&entry["canonicalizedBody"])).unwrap();
    let logging = |body: &str| {
        let promised = json!({
            "body": base64(body),
            "integratedTime": SIGNED_AT,
            "logID": hex::encode(unbase64(&entry["logId"]["keyId"])),
            "logIndex": 1004,
        });
        let promise = log_key.sign(Hash::Sha256, promised.to_string().as_bytes());
        let bundle = bundle
            .clone()
            .set(&in_entry("canonicalizedBody"), base64(body))
            .set(
                &in_entry("inclusionPromise/signedEntryTimestamp"),
                base64(promise),
            );
        verify_as(&bundle, &trusting_workflow(&root))
    };
    assert_verified(&logging(&body));
    let cases = [
        ("another kind", ("hashedrekord", "rekord", "logEntry")),
        ("another version", ("0.0.1", "0.0.3", "logEntry")),
        (
            "a repeated name",
            ("{", r#"{"kind":"hashedrekord","#, "bundle"),
        ),
    ];
    check_cases(cases, |(old, new, code)| {
        assert_invalid(&logging(&replace(&body, old, new)), code)
    });
}

#[test]
fn rsa_with_any_hash_signs_only_its_own_digest() {
    let [key, _] = AuthorityKey::rsa(2048);
    let cases = [
        ("SHA-256", Hash::Sha256),
        ("SHA-384", Hash::Sha384),
        ("SHA-512", Hash::Sha512),
    ];
    check_cases(cases, |hash| {
        let bundle = message()
            .with(|it| (it.signer.key, it.hash) = (key.clone(), hash))
            .bundle();
        assert_verified(&check(&bundle));
        let moved = bundle.set(
            "/messageSignature/messageDigest/digest",
            base64(hash.of(b"another app")),
        );
        assert_invalid(&check(&moved), "signature");
    });
}

#[test]
fn only_the_proofs_that_a_bundle_has_are_listed_as_passed() {
    let proofs = [
        "signedTimestamp",
        "logPromise",
        "inclusionProof",
        "checkpoint",
    ];
    let promised = message()
        .bundle()
        .set(
            "/mediaType",
            "application/vnd.dev.sigstore.bundle+json;version=0.1",
        )
        .remove(&in_entry("inclusionProof"));
    let cases = [
        ("Rekor v1", (message().bundle(), [false, true, true, true])),
        ("a promise alone", (promised, [false, true, false, false])),
        (
            "Rekor v2",
            (version_2().bundle(), [true, false, true, true]),
        ),
    ];
    check_cases(cases, |(bundle, expected)| {
        let report = check(&bundle);
        let has_passed = |code| {
            report
                .checks_with(Status::Pass)
                .any(|check| check.code.name() == code)
        };
        assert_eq!(proofs.map(has_passed), expected);
    });
    let unlogged = verify_as(
        &version_2().bundle().remove(ENTRY),
        &trusting_workflow(&root().remove("/tlogs")),
    );
    let entry = unlogged
        .checks
        .iter()
        .find(|check| check.code.name() == "logEntry");
    assert_mentions(&entry.unwrap().message, "asks for no entry");
}

#[test]
fn a_root_file_must_hold_a_root_and_repeat_no_name() {
    assert!(matches!(
        TrustFile::read(&root().bytes()),
        Ok(TrustFile::SigstoreRoots(_))
    ));
    let cases = [
        ("blank", "\n".to_owned()),
        (
            "two lists of logs",
            replace(&root().to_string(), "{", r#"{"tlogs":[],"#),
        ),
    ];
    check_cases(cases, |file| {
        assert!(SigstoreRoot::read_all(file.as_bytes()).is_err())
    });
}

#[test]
fn each_part_of_an_identity_is_one_word() {
    let cases = [
        ("no name", ("", ISSUER, None)),
        ("a space in the name", ("a b", ISSUER, None)),
        (
            "a control character in the name",
            ("a\u{1b}b", ISSUER, None),
        ),
        ("no issuer", (WORKFLOW, "", None)),
        (
            "a space in the repository",
            (WORKFLOW, ISSUER, Some("shop/app two")),
        ),
        (
            "a repository with no owner",
            (WORKFLOW, ISSUER, Some("app")),
        ),
    ];
    check_cases(cases, |(name, issuer, repository)| {
        assert!(TrustedIdentity::new(name, issuer, repository).is_err())
    });
}

#[test]
fn a_part_that_is_missing_or_swapped_fails_its_own_check() {
    let good = || message().bundle();
    let first_version = || {
        good().set(
            "/mediaType",
            "application/vnd.dev.sigstore.bundle+json;version=0.1",
        )
    };
    let signature = attestation().bundle()["dsseEnvelope"]["signatures"][0].clone();
    let own_root = &root()["certificateAuthorities"][0]["certChain"]["certificates"][1];
    let chain = |certificates: Value| {
        good().remove("/verificationMaterial/certificate").set(
            "/verificationMaterial/x509CertificateChain",
            json!({ "certificates": certificates }),
        )
    };
    let leaf = json!({ "rawBytes": base64(message().certificate()) });
    let forged_entry = good()
        .set(&in_entry("logIndex"), "5")
        .pointer(ENTRY)
        .unwrap()
        .clone();
    let checkpoint = in_entry("inclusionProof/checkpoint/envelope");
    let note = good()
        .pointer(&checkpoint)
        .unwrap()
        .as_str()
        .unwrap()
        .to_owned();
    let (signed_note, line) = note.trim_end().rsplit_once(' ').unwrap();
    let mut hint_and_signature = unbase64(&line.into());
    hint_and_signature[0] ^= 1;
    let under_another_hint = format!("{signed_note} {}\n", base64(hint_and_signature));
    let cases = [
        ("no content", (good().remove("/messageSignature"), "bundle")),
        (
            "two contents",
            (
                good().set(
                    "/dsseEnvelope",
                    attestation().bundle()["dsseEnvelope"].clone(),
                ),
                "bundle",
            ),
        ),
        (
            "a key and a certificate",
            (
                good().set("/verificationMaterial/publicKey", json!({})),
                "bundle",
            ),
        ),
        ("an empty chain", (chain(json!([])), "bundle")),
        (
            "a root in the chain",
            (chain(json!([leaf, own_root])), "bundle"),
        ),
        (
            "two signatures",
            (
                attestation()
                    .bundle()
                    .set("/dsseEnvelope/signatures/-", signature),
                "bundle",
            ),
        ),
        (
            "an empty signature",
            (good().set("/messageSignature/signature", ""), "bundle"),
        ),
        (
            "timestamps that are not a list",
            (
                good().set(
                    "/verificationMaterial/timestampVerificationData",
                    json!({ "rfc3161Timestamps": {} }),
                ),
                "bundle",
            ),
        ),
        (
            "a checkpoint signed under another key's hint",
            (good().set(&checkpoint, under_another_hint), "checkpoint"),
        ),
        (
            "a negative index",
            (good().set(&in_entry("logIndex"), "-1"), "bundle"),
        ),
        (
            "a long digest",
            (
                good().set(
                    "/messageSignature/messageDigest/digest",
                    base64([Hash::Sha256.of(b"app"), vec![0]].concat()),
                ),
                "bundle",
            ),
        ),
        (
            "another digest",
            (
                good().set("/messageSignature/messageDigest/digest", base64([1; 32])),
                "signature",
            ),
        ),
        (
            "another payload type",
            (
                attestation()
                    .bundle()
                    .set("/dsseEnvelope/payloadType", "text/plain"),
                "signature",
            ),
        ),
        ("no entry", (version_2().bundle().remove(ENTRY), "logEntry")),
        (
            "another kind",
            (
                good().set(&in_entry("kindVersion/kind"), "dsse"),
                "logEntry",
            ),
        ),
        (
            "another version",
            (
                good().set(&in_entry("kindVersion/version"), "0.0.2"),
                "logEntry",
            ),
        ),
        (
            "another time",
            (
                good().set(&in_entry("integratedTime"), SIGNED_AT + 1),
                "logPromise",
            ),
        ),
        (
            "a forged second entry",
            (
                good().set("/verificationMaterial/tlogEntries/-", forged_entry),
                "logPromise",
            ),
        ),
        (
            "0.1 with no promise",
            (
                first_version().remove(&in_entry("inclusionPromise")),
                "logPromise",
            ),
        ),
        (
            "an unsigned time",
            (good().remove(&in_entry("inclusionPromise")), "signingTime"),
        ),
        (
            "no proof",
            (good().remove(&in_entry("inclusionProof")), "inclusionProof"),
        ),
        (
            "another place",
            (
                good().set(&in_entry("inclusionProof/logIndex"), "5"),
                "inclusionProof",
            ),
        ),
        (
            "0.1 with a bad proof",
            (
                first_version().remove(&in_entry("inclusionProof/hashes/0")),
                "inclusionProof",
            ),
        ),
        (
            "no checkpoint",
            (
                good().remove(&in_entry("inclusionProof/checkpoint")),
                "checkpoint",
            ),
        ),
        (
            "another origin",
            (good().set(&checkpoint, format!("x{note}")), "checkpoint"),
        ),
        (
            "an unsigned checkpoint",
            (
                good().set(&checkpoint, note.split('\u{2014}').next()),
                "checkpoint",
            ),
        ),
        (
            "a token on something else",
            (
                version_2()
                    .bundle()
                    .set(TOKEN, base64(Authority::default().response(b"other"))),
                "signedTimestamp",
            ),
        ),
    ];
    check_cases(cases, |(bundle, code)| {
        assert_invalid(&check(&bundle), code)
    });

    let witnessed = note.replace(
        "\n\n",
        &format!("\n\n\u{2014} witness {}\n", base64([7; 68])),
    );
    assert_verified(&check(&good().set(&checkpoint, witnessed)));
}

#[test]
fn each_key_and_authority_counts_only_within_its_period() {
    let cases = [
        (
            "the CA",
            (message(), "/certificateAuthorities/0", "certificate"),
        ),
        ("Rekor v1", (message(), "/tlogs/0/publicKey", "logEntry")),
        ("Rekor v2", (version_2(), "/tlogs/1/publicKey", "logEntry")),
        (
            "the CT log",
            (message(), "/ctlogs/0/publicKey", "certificateTransparency"),
        ),
        (
            "the TSA",
            (version_2(), "/timestampAuthorities/0", "signedTimestamp"),
        ),
    ];
    check_cases(cases, |(signing, holder, code)| {
        let with = |end: &str, time: &str| {
            let root = root().set(&format!("{holder}/validFor/{end}"), time);
            verify_as(&signing.bundle(), &trusting_workflow(&root))
        };
        assert_verified(&with("end", "2026-11-03T10:12:05Z"));
        assert_verified(&with("start", "2026-11-03T10:12:05Z"));
        assert_invalid(&with("end", A_SECOND_TOO_EARLY), code);
        assert_invalid(&with("start", "2026-11-03T10:12:06Z"), code);
        let without_start = root().remove(&format!("{holder}/validFor/start"));
        assert!(SigstoreRoot::read_all(&without_start.bytes()).is_err());
    });
    assert!(SigstoreRoot::read_all(&root().set("/tlogs", json!({})).bytes()).is_err());
}

#[test]
fn what_the_root_does_not_know_is_unchecked() {
    let stranger = Authority::from_seed([8; 32]);
    let other_ca = message().with(|signing| signing.intermediate.key = AuthorityKey::p256([9; 32]));
    let other_tsa = version_2().with(|signing| signing.timestamp_authority = stranger.clone());
    let cases = [
        ("a CA of the same name", (other_ca.bundle(), root())),
        ("a log", (message().bundle(), root().remove("/tlogs/0"))),
        (
            "a CT log",
            (
                message().bundle(),
                root().set("/ctlogs/0/logId/keyId", base64([1; 32])),
            ),
        ),
        ("a TSA of the same name", (other_tsa.bundle(), root())),
        (
            "any TSA",
            (version_2().bundle(), root().remove("/timestampAuthorities")),
        ),
    ];
    check_cases(cases, |(bundle, root)| {
        // The receiver's own timestamp authorities have no say in a bundle.
        let mut receiver = trusting_workflow(&root);
        receiver
            .trust
            .add_certificates(Certificate::read_all(stranger.root_pem().as_bytes()).unwrap());
        let report = verify_as(&bundle, &receiver);
        assert_eq!(report.verdict, Verdict::Unchecked);
        assert_mentions(&report.answers.intact.text, "may be old");
    });
    let under_public_root = verify_as(
        &message().bundle(),
        &naming(receiver(), WORKFLOW, ISSUER, None),
    );
    assert_eq!(under_public_root.verdict, Verdict::Unchecked);
}

#[test]
fn other_versions_and_input_past_a_limit_are_unchecked() {
    let good = || message().bundle();
    let entries = vec![good().pointer(ENTRY).unwrap().clone(); 9];
    let unknown_kind =
        message().with(|signing| signing.edit_body = |body| body.set("/kind", "rekord"));
    let cases = [
        (
            "0.4",
            good().set(
                "/mediaType",
                "application/vnd.dev.sigstore.bundle.v0.4+json",
            ),
        ),
        (
            "cosign's older bundle",
            json!({ "base64Signature": "AAAA", "rekorBundle": {} }),
        ),
        (
            "nine entries",
            good().set("/verificationMaterial/tlogEntries", entries),
        ),
        ("an unknown kind of entry", unknown_kind.bundle()),
        (
            "no digest and no file",
            good().remove("/messageSignature/messageDigest"),
        ),
    ];
    check_cases(cases, |bundle| {
        assert_eq!(check(&bundle).verdict, Verdict::Unchecked)
    });

    let at = |now: &str| Receiver {
        now: now.parse().unwrap(),
        ..trusting_workflow(&root())
    };
    assert_verified(&verify_as(&good(), &at("2026-11-03T10:07:05Z")));
    assert_eq!(
        verify_as(&good(), &at("2026-11-03T10:07:04Z")).verdict,
        Verdict::Unchecked
    );
}

#[test]
fn only_a_root_without_logs_waives_them() {
    let private = version_2()
        .with(|signing| signing.certificate_log = None)
        .bundle()
        .remove(ENTRY);
    let private_root = root().remove("/tlogs").remove("/ctlogs");
    assert_verified(&verify_as(&private, &trusting_workflow(&private_root)));
    assert_invalid(&check(&private), "logEntry");
    let unstamped = private
        .clone()
        .remove("/verificationMaterial/timestampVerificationData");
    assert_invalid(
        &verify_as(&unstamped, &trusting_workflow(&private_root)),
        "signingTime",
    );

    // One root's lack of logs says nothing of another root's authority.
    let other_instance = private_root.remove("/certificateAuthorities");
    let mut receiver = naming(receiver(), WORKFLOW, ISSUER, None);
    let lines = format!("{other_instance}\n{}\n", root());
    receiver
        .trust
        .add_sigstore_roots(SigstoreRoot::read_all(lines.as_bytes()).unwrap());
    assert_invalid(&verify_as(&private, &receiver), "logEntry");
    assert_verified(&verify_as(&message().bundle(), &receiver));
}

#[test]
fn an_identity_is_trusted_only_when_it_is_named_whole() {
    let bundle = attestation().bundle();
    let report = verify_as(&bundle, &knowing(&root()));
    assert_eq!(report.verdict, Verdict::Unconfirmed);
    for words in [
        WORKFLOW,
        ISSUER,
        "repository shop/app",
        COMMIT,
        "2026-11-03 10:12:05 UTC",
    ] {
        assert_mentions(&report.answers.signer.text, words);
    }
    let longer = format!("{WORKFLOW}2");
    let cases = [
        (
            "its repository",
            (WORKFLOW, ISSUER, Some(REPOSITORY), Verdict::Verified),
        ),
        (
            "its repository in capitals",
            (WORKFLOW, ISSUER, Some("Shop/App"), Verdict::Verified),
        ),
        (
            "another repository",
            (WORKFLOW, ISSUER, Some("shop/ap"), Verdict::Untrusted),
        ),
        (
            "a shorter name",
            (
                &WORKFLOW[..WORKFLOW.len() - 1],
                ISSUER,
                None,
                Verdict::Untrusted,
            ),
        ),
        ("a longer name", (&longer, ISSUER, None, Verdict::Untrusted)),
        ("a pattern", ("*", ISSUER, None, Verdict::Untrusted)),
        (
            "another issuer",
            (
                WORKFLOW,
                "https://oidc.example.co",
                None,
                Verdict::Untrusted,
            ),
        ),
    ];
    check_cases(cases, |(name, issuer, repository, verdict)| {
        let receiver = naming(knowing(&root()), name, issuer, repository);
        assert_eq!(verify_as(&bundle, &receiver).verdict, verdict);
    });
    let keyed_packet = Packet::of(&Ledger::started());
    assert_eq!(
        verify_as(&keyed_packet, &trusting_workflow(&root())).verdict,
        Verdict::Untrusted
    );
}

#[test]
fn people_are_named_by_email_or_user_name_and_have_no_repository() {
    let user_name = context(
        0,
        &[
            oid("1.3.6.1.4.1.57264.1.7"),
            context(0, &[tagged(UTF8_STRING, b"ana!example.com")]),
        ],
    );
    let cases = [
        (
            "an email address",
            ("ana@example.com", tagged(0x81, b"ana@example.com")),
        ),
        ("a user name", ("ana!example.com", user_name)),
    ];
    check_cases(cases, |(name, encoded)| {
        let mut signing = message();
        signing.signer.alternative_name = Some(encoded);
        signing.signer.more_extensions =
            vec![extension("1.3.6.1.4.1.57264.1.1", false, ISSUER.as_bytes())];
        let verdict = |repository| {
            verify_as(
                &signing.bundle(),
                &naming(knowing(&root()), name, ISSUER, repository),
            )
            .verdict
        };
        assert_eq!(verdict(None), Verdict::Verified);
        assert_eq!(verdict(Some(REPOSITORY)), Verdict::Untrusted);
    });
}

#[test]
fn a_bundle_without_a_certificate_needs_its_key_and_its_log_entry() {
    let cases = [
        ("a file", message()),
        ("an envelope", attestation()),
        ("Rekor v2", version_2()),
    ];
    check_cases(cases, |signing| {
        let signing = signing.with(|signing| signing.has_certificate = false);
        let with_key = |key: &AuthorityKey| {
            let mut receiver = knowing(&root());
            receiver
                .trust
                .name_signers([Signer::from_key_file(&key.public_key_info()).unwrap()]);
            receiver
        };
        let bundle = signing.bundle();
        assert_verified(&verify_as(&bundle, &with_key(&signing.signer.key)));
        assert_eq!(
            verify_as(&bundle, &with_key(&signing.root.key)).verdict,
            Verdict::Untrusted
        );
        assert_eq!(check(&bundle).verdict, Verdict::Unchecked);
        assert_invalid(
            &verify_as(&bundle.remove(ENTRY), &with_key(&signing.signer.key)),
            "logEntry",
        );
    });
    let mut signing = message().with(|signing| signing.has_certificate = false);
    signing.edit_body = |body| {
        body.set(
            "/spec/signature/publicKey/content",
            base64(Key::stranger().pem()),
        )
    };
    let mut receiver = knowing(&root());
    receiver
        .trust
        .name_signers([Signer::from_key_file(&signing.signer.key.public_key_info()).unwrap()]);
    assert_invalid(&verify_as(&signing.bundle(), &receiver), "logEntry");
}

#[test]
fn wrappers_give_a_report_for_each_bundle() {
    let good = attestation().bundle();
    let bad = good.clone().remove(ENTRY);
    let pypi = |bundle: &Value| {
        let (material, envelope) = (&bundle["verificationMaterial"], &bundle["dsseEnvelope"]);
        json!({
            "version": 1,
            "verification_material": {
                "certificate": material["certificate"]["rawBytes"],
                "transparency_entries": material["tlogEntries"],
            },
            "envelope": { "statement": envelope["payload"], "signature": envelope["signatures"][0]["sig"] },
        })
    };
    let provenance =
        json!({ "attestation_bundles": [{ "attestations": [pypi(&good), pypi(&bad)] }] });
    let cases = [
        ("lines", format!("{good}\n{bad}\n")),
        (
            "npm",
            json!({ "attestations": [{ "bundle": good }, { "bundle": bad }] }).to_string(),
        ),
        (
            "npm with a hole",
            json!({ "attestations": [{ "bundle": good }, { "bundel": bad }] }).to_string(),
        ),
        ("PyPI", provenance.to_string()),
    ];
    check_cases(cases, |file| {
        let reports =
            perito_core::verify(Input::new("file", file.into()), &trusting_workflow(&root()));
        let verdicts: Vec<Verdict> = reports.iter().map(|report| report.verdict).collect();
        assert_eq!(verdicts, [Verdict::Verified, Verdict::Invalid]);
    });
    assert_eq!(
        check(&pypi(&good).set("/version", 2)).verdict,
        Verdict::Unchecked
    );
    let of_a_later_version = pypi(&good).set(
        "/mediaType",
        "application/vnd.dev.sigstore.bundle.v0.4+json",
    );
    assert_eq!(check(&of_a_later_version).verdict, Verdict::Unchecked);
    assert!(warnings(&check(&pypi(&good))).is_empty());
    assert_eq!(
        warnings(&check(&good.set("/approved", true))),
        ["unreadMembers"]
    );
}

#[test]
fn agent_evidence_in_a_bundle_gets_its_own_checks_and_findings() {
    let packet = Packet::of(&examples::hasty_work());
    let report = check(&Signing::of_statement(&packet.statement()).bundle());
    assert_verified(&report);
    assert_eq!(report.format.unwrap().name(), "testigo-packet");
    assert!(!report.findings.is_empty());
    assert_eq!(rules(&report), rules(&verify(&packet)));
    let unlogged = Signing::of_statement(&packet.statement())
        .bundle()
        .remove(ENTRY);
    assert_invalid(&check(&unlogged), "logEntry");
    let edited = packet.replace_in_line(1, "\"ts\":", "\"ts\":1");
    assert_invalid(
        &check(&Signing::of_statement(&edited.statement()).bundle()),
        "contentHash",
    );

    let record = Record::typical(false).statement();
    let report = check(&Signing::of_statement(&record).bundle());
    assert_verified(&report);
    assert_eq!(unmet(&report), unmet(&verify(&record)));
    let flattering = record.set("/predicate/verdict", "pass");
    assert_invalid(
        &check(&Signing::of_statement(&flattering).bundle()),
        "verdict",
    );
}

#[test]
fn a_message_signature_signs_evidence_without_replacing_its_checks() {
    let receiver = trusting_workflow(&root());
    let packet = Packet::of(&examples::hasty_work());
    let cases = [
        ("a packet", packet.file()),
        ("a receipt", Run::green_washed().receipt().bytes()),
        ("a record", Record::typical(false).statement().bytes()),
    ];
    check_cases(cases, |file| {
        let bundle = Signing::of_file(&file).bundle();
        let alone = verify_as(&file, &receiver);
        let signed = check_signed("file", &file, &bundle, &receiver);
        assert_eq!(alone.verdict, Verdict::Untrusted);
        assert_verified(&signed);
        assert_eq!(
            (signed.format, rules(&signed)),
            (alone.format, rules(&alone))
        );
        assert!(!warnings(&signed).contains(&"unsigned"));

        let with = |bundle: &dyn AsFile| check_signed("file", &file, bundle, &receiver);
        assert_verified(&with(
            &bundle.clone().remove("/messageSignature/messageDigest"),
        ));
        assert_invalid(&with(&message().bundle()), "artifact");
        assert_invalid(
            &with(&message().bundle().remove("/messageSignature/messageDigest")),
            "signature",
        );
        assert_invalid(&with(&bundle.clone().remove(ENTRY)), "logEntry");
        assert_invalid(
            &with(&bundle.clone().remove("/verificationMaterial")),
            "bundle",
        );
        assert_invalid(&with(&bundle.to_string()[..200].to_owned()), "bundle");
        let unknown = trusting_workflow(&root().remove("/tlogs/0"));
        assert_eq!(
            check_signed("file", &file, &bundle, &unknown).verdict,
            Verdict::Unchecked
        );
        let naming_it = Signing::of_statement(&dsse::provenance("file", &file)).bundle();
        assert_eq!(with(&naming_it).verdict, Verdict::Untrusted);
    });
    let signed =
        |name, file: &[u8]| check_signed(name, file, &Signing::of_file(file).bundle(), &receiver);
    let edited = packet.replace_in_line(1, "\"ts\":", "\"ts\":1").file();
    assert_invalid(&signed("file", &edited), "contentHash");
    assert_invalid(&signed("file", &edited[..300]), "format");
    assert_invalid(&signed("a.proofpack.json", b"not a packet"), "format");
}

#[test]
fn any_other_file_must_be_the_one_that_its_bundle_signs() {
    check_cases(
        [
            ("a message signature", message()),
            ("an attestation", attestation()),
        ],
        |signing| {
            let with = |file: &[u8]| {
                check_signed("app", file, &signing.bundle(), &trusting_workflow(&root()))
            };
            let caveats = |report: Report| report.answers.not_proven.concat();
            assert_verified(&with(b"app"));
            assert!(!caveats(with(b"app")).contains("any file of yours"));
            assert_mentions(&caveats(check(&signing.bundle())), "any file of yours");
            assert_invalid(&with(b"apq"), "artifact");
        },
    );
    let renamed = check_signed(
        "other",
        b"other",
        &attestation().bundle(),
        &trusting_workflow(&root()),
    );
    assert_invalid(&renamed, "artifact");
    // A plain envelope is not a bundle, even under a named key.
    let envelope = dsse::sign(&dsse::provenance("app", b"app"), &Key::sender());
    let report = check_signed("app", b"app", &envelope, &trusting(&Key::sender()));
    assert_eq!(report.verdict, Verdict::Invalid);
}

#[test]
fn in_a_folder_a_message_signature_is_reported_with_its_file() {
    let packet = Packet::of(&Ledger::started()).file();
    let mut files = MemoryFiles::default();
    let contents: [(&str, &dyn AsFile); _] = [
        ("a.json", &packet),
        ("a.json.sigstore.json", &Signing::of_file(&packet).bundle()),
        ("changed.bin", &b"apq".to_vec()),
        ("changed.bin.sigstore.json", &message().bundle()),
        ("cut.bin", &b"app".to_vec()),
        ("cut.bin.sigstore.json", &"{".to_owned()),
        ("lone.sigstore.json", &message().bundle()),
    ];
    let set = FileSet {
        evidence: vec![folder(&mut files, "f", &contents)],
        ..FileSet::default()
    };
    let mut found = Vec::new();
    let mut note = |result| match result {
        FileResult::Checked { file, pieces, .. } => {
            found.push(format!("{} {}", file.name, pieces[0].report.verdict))
        }
        FileResult::Ignored(_) => {}
        _ => panic!("a file was not checked"),
    };
    set.check(&files, &trusting_workflow(&root()), &mut note)
        .unwrap();
    let expected = [
        "f/a.json verified",
        "f/changed.bin invalid",
        "f/cut.bin.sigstore.json invalid",
        "f/lone.sigstore.json verified",
    ];
    assert_eq!(found, expected);
}

/// Every byte of each part is changed in turn. A token's chain and framing are left out, since no
/// signature covers them.
#[test]
fn no_one_byte_change_to_a_signed_part_verifies() {
    let receiver = trusting_workflow(&root());
    let mut random = fastrand::Rng::with_seed(16);
    let mut sweep = |bundle: &Value, pointer: &str, is_base64: bool, part: Option<&[u8]>| {
        let value = bundle.pointer(pointer).expect(pointer);
        let bytes = if is_base64 {
            unbase64(value)
        } else {
            value.as_str().unwrap().into()
        };
        let part = part.unwrap_or(&bytes);
        let start = bytes
            .windows(part.len())
            .position(|window| window == part)
            .expect(pointer);
        for position in start..start + part.len() {
            let mut changed = bytes.clone();
            changed[position] ^= 1 << random.u8(..7);
            let text = if is_base64 {
                base64(changed)
            } else {
                String::from_utf8_lossy(&changed).into()
            };
            let report = verify_as(&bundle.clone().set(pointer, text), &receiver);
            assert!(!report.is_intact(), "byte {position} of {pointer}");
        }
    };
    let bundle = attestation().bundle();
    for pointer in [
        "/dsseEnvelope/payload",
        "/dsseEnvelope/signatures/0/sig",
        "/verificationMaterial/certificate/rawBytes",
    ] {
        sweep(&bundle, pointer, true, None);
    }
    sweep(&bundle, "/dsseEnvelope/payloadType", false, None);
    for member in [
        "canonicalizedBody",
        "logId/keyId",
        "inclusionPromise/signedEntryTimestamp",
        "inclusionProof/rootHash",
        "inclusionProof/hashes/1",
    ] {
        sweep(&bundle, &in_entry(member), true, None);
    }
    for member in [
        "logIndex",
        "integratedTime",
        "inclusionProof/logIndex",
        "inclusionProof/treeSize",
    ] {
        sweep(&bundle, &in_entry(member), false, None);
    }

    let bundle = version_2().bundle();
    sweep(
        &bundle,
        "/messageSignature/messageDigest/digest",
        true,
        None,
    );
    sweep(&bundle, "/messageSignature/signature", true, None);
    let checkpoint = in_entry("inclusionProof/checkpoint/envelope");
    let text = bundle.pointer(&checkpoint).unwrap().as_str().unwrap();
    sweep(
        &bundle,
        &checkpoint,
        false,
        text.split('\u{2014}').next().map(str::as_bytes),
    );
    sweep(
        &bundle,
        &checkpoint,
        false,
        text.trim_end().rsplit(' ').next().map(str::as_bytes),
    );
    let token = unbase64(bundle.pointer(TOKEN).unwrap());
    let imprint = Hash::Sha256.of(&unbase64(&bundle["messageSignature"]["signature"]));
    for part in [
        &imprint,
        &b"20261103101205Z"[..],
        &token[token.len() - 64..],
    ] {
        sweep(&bundle, TOKEN, true, Some(part));
    }
}

#[test]
fn an_identity_with_no_issuer_is_trusted_only_as_that_and_under_a_named_root() {
    let without_issuer = message().with(|it| it.signer.more_extensions.clear());
    let naming_no_issuer = |name: &str| {
        let mut receiver = knowing(&root());
        let identity = TrustedIdentity::without_issuer(name, None).unwrap();
        assert_eq!(identity.to_string().parse(), Ok(identity.clone()));
        receiver.trust.name_identities([identity]);
        receiver
    };
    let with_an_issuer = naming(knowing(&root()), WORKFLOW, ISSUER, None);
    let cases = [
        (
            "nobody named",
            (&without_issuer, knowing(&root()), Verdict::Unconfirmed),
        ),
        (
            "the identity and the root",
            (
                &without_issuer,
                naming_no_issuer(WORKFLOW),
                Verdict::Verified,
            ),
        ),
        (
            "another identity",
            (
                &without_issuer,
                naming_no_issuer("a@example.com"),
                Verdict::Untrusted,
            ),
        ),
        (
            "an issuer that it lacks",
            (&without_issuer, with_an_issuer, Verdict::Untrusted),
        ),
        (
            "a certificate that has an issuer",
            (&message(), naming_no_issuer(WORKFLOW), Verdict::Untrusted),
        ),
    ];
    check_cases(cases, |(signing, receiver, verdict)| {
        assert_eq!(verify_as(&signing.bundle(), &receiver).verdict, verdict);
    });
}

#[test]
fn a_dsse_entry_of_rekor_v2_must_describe_the_bundle() {
    let honest = attestation()
        .in_version_2_log()
        .with(|it| it.entry_kind = EntryKind::DsseInVersion2);
    assert_valid(&verify_as(&honest.bundle(), &knowing(&root())));
    let edits: [fn(Value) -> Value; 3] = [
        |body| body.set("/spec/dsseV002/payloadHash/digest", base64([0; 32])),
        |body| body.set("/spec/dsseV002/signatures/0/content", "AAAA"),
        |body| {
            body.set(
                "/spec/dsseV002/signatures/0/verifier/x509Certificate/rawBytes",
                "AAAA",
            )
        },
    ];
    for edit in edits {
        let bundle = honest.clone().with(|it| it.edit_body = edit).bundle();
        let report = verify_as(&bundle, &knowing(&root()));
        assert_eq!(failure(&report).code.name(), "logEntry");
    }
}

#[test]
fn a_root_in_the_chain_is_unchecked_in_the_first_version_and_invalid_later() {
    let signing = message();
    let root_certificate = signing.root.certificate_from(&signing.root);
    let chain =
        [signing.certificate(), root_certificate].map(|der| json!({ "rawBytes": base64(der) }));
    for (version, verdict) in [("0.1", Verdict::Unchecked), ("0.2", Verdict::Invalid)] {
        let bundle = signing
            .bundle()
            .set(
                "/mediaType",
                format!("application/vnd.dev.sigstore.bundle+json;version={version}"),
            )
            .set("/verificationMaterial/certificate", Value::Null)
            .set(
                "/verificationMaterial/x509CertificateChain",
                json!({ "certificates": chain }),
            );
        let report = verify_as(&bundle, &knowing(&root()));
        assert_eq!(report.verdict, verdict, "{version}");
        assert_mentions(&report.answers.intact.text, "holds a root certificate");
    }
}

#[test]
fn an_answer_with_only_a_bundles_address_says_how_to_get_it() {
    let answer =
        json!({ "attestations": [{ "bundle": null, "bundle_url": "https://example.com/1" }] });
    let report = verify_as(&answer, &receiver());
    assert_eq!(report.verdict, Verdict::Unchecked);
    assert_mentions(&report.answers.intact.text, "gh attestation download");
}
