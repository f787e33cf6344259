//! Keys and signer lists.

use perito_core::{Certificate, Signer, SignerList, TrustError, TrustFile, Verdict};
use perito_testkit::authority::{Authority, asn1};
use perito_testkit::dunstan::{ISSUER, Record};
use perito_testkit::{Edit, Key, Ledger, Packet, base64, saved};

use crate::support::*;

fn packet() -> Packet {
    Packet::of(&Ledger::started())
}

fn line(principals: &str, options: &str) -> String {
    format!("{principals} {options} {}\n", Key::sender().openssh())
}

fn verdict(list: &str) -> Verdict {
    verify_as(&packet(), &with_list(list)).verdict
}

#[test]
fn every_form_of_a_key_names_the_same_signer() {
    let key = Key::sender();
    let blob = key.openssh().split(' ').nth(1).unwrap().to_owned();
    for form in [
        key.id(),
        key.base64(),
        saved::url_safe_unpadded(&key.base64()),
        base64(key.spki()),
        key.openssh(),
        blob,
        key.pem(),
    ] {
        let mut receiver = receiver();
        receiver
            .trust
            .name_signers([Signer::from_key(&form).unwrap()]);
        assert_eq!(
            verify_as(&packet(), &receiver).verdict,
            Verdict::Verified,
            "{form}"
        );
    }
}

#[test]
fn anything_else_is_refused_with_its_reason() {
    let key = Key::sender();
    let identity = [&[1][..], &[0; 31]].concat();
    for length in [8, 43, 44, 63] {
        assert_eq!(
            Signer::from_key(&key.id()[..length]),
            Err(TrustError::KeyIdLength(length))
        );
    }
    let cases = [
        ("keys/missing.pub".into(), TrustError::NotAKey),
        (base64([1; 31]), TrustError::NotAKey),
        (
            key.openssh().replace("ssh-ed25519", "ssh-rsa"),
            TrustError::NotAKey,
        ),
        (base64(identity), TrustError::UnsupportedKey),
        (
            "ssh-dss AAAAB3NzaC1kc3M=".into(),
            TrustError::UnsupportedKey,
        ),
        (
            saved::pem("PUBLIC KEY", &[0x30; 91], 64),
            TrustError::UnsupportedKey,
        ),
        (
            saved::pem("OPENSSH PRIVATE KEY", &[1; 32], 64),
            TrustError::PrivateKey,
        ),
        (
            format!("{}\n{}", key.openssh(), Key::stranger().openssh()),
            TrustError::SeveralKeys,
        ),
        (key.pem() + &Key::stranger().pem(), TrustError::SeveralKeys),
    ];
    for (text, expected) in cases {
        assert_eq!(Signer::from_key(&text), Err(expected), "{text}");
    }
}

#[test]
fn a_list_gives_the_signers_name() {
    let name = |list: &str| verify_as(&packet(), &with_list(list)).signer.unwrap().name;
    assert_eq!(
        name(&line("release@example.com,other", "")).unwrap(),
        "release@example.com"
    );
    assert_eq!(
        name(&format!(
            "\"Release team\" {} a comment",
            Key::sender().id().to_uppercase()
        ))
        .unwrap(),
        "Release team"
    );
    assert_eq!(
        name(&(line("*", "") + &line("second", "") + &line("third", ""))).unwrap(),
        "second"
    );
    assert_eq!(name(&line("*,!ana,second", "")).unwrap(), "second");
    assert_eq!(name(&line("retired", "valid-before=\"20200101\"")), None);
}

#[test]
fn a_list_that_names_nobody_trusts_nobody() {
    let stranger = format!("someone {}", Key::stranger().openssh());
    for list in [
        "",
        "# nobody\n",
        "not a line",
        &Key::sender().openssh(),
        &format!("short {}", &Key::sender().id()[..40]),
        &stranger,
    ] {
        assert_eq!(verdict(list), Verdict::Untrusted, "{list}");
    }
}

#[test]
fn options_narrow_trust_and_one_good_line_is_enough() {
    let trusted = [
        "namespaces=\"git,testigo-*\"",
        "namespaces=\"*,!git\"",
        "Valid-After=\"20261201\",VALID-BEFORE=\"202612010000Z\"",
    ];
    let untrusted = [
        "namespaces=\"git\"",
        "namespaces=\"\"",
        "namespaces=\"*,!testigo-packet\"",
        "namespaces=\"git\",namespaces=\"*\"",
        "valid-after=\"20261201000001\"",
        "valid-before=\"20261130235959Z\"",
        "valid-before=\"2030-01-01\"",
        "valid-before=\"2030\"",
        "valid-before=\"2030011\"",
        "valid-before=\"20300230\"",
        "cert-authority",
        "no-touch-required",
    ];
    for options in trusted {
        assert_eq!(verdict(&line("a", options)), Verdict::Verified, "{options}");
    }
    for options in untrusted {
        assert_eq!(
            verdict(&line("a", options)),
            Verdict::Untrusted,
            "{options}"
        );
        assert_eq!(
            verdict(&(line("a", options) + &line("b", "") + &line("c", options))),
            Verdict::Verified,
            "{options}"
        );
    }
    assert_eq!(
        verdict(&line("a", "valid-before=\"99991231235959Z\"")),
        Verdict::Verified
    );
    for misplaced in [
        "namespaces=\"git\"",
        "a,valid-before=\"20200101\"",
        "cert-authority",
    ] {
        assert_eq!(
            verdict(&line(misplaced, "")),
            Verdict::Untrusted,
            "{misplaced}"
        );
    }
    assert_eq!(
        verdict(&line("cert-authority@example.com", "")),
        Verdict::Verified
    );
    assert_mentions(
        &SignerList::parse(&format!("\n{}", line("a", "bogus")))
            .unwrap()
            .ignored[0],
        "Line 2",
    );
}

#[test]
fn only_a_verified_timestamp_keeps_a_retired_keys_packet_verifying() {
    let authority = Authority::default();
    let stamped = Packet::stamp(packet().sign(&Key::sender()), &authority);
    let verdict = |file: &dyn AsFile, options: &str, knows_authority: bool| {
        let mut receiver = with_list(&line("a", options));
        if knows_authority {
            let root = Certificate::read_all(authority.root_pem().as_bytes()).unwrap();
            receiver.trust.add_certificates(root);
        }
        verify_as(file, &receiver).verdict
    };
    let retired = "valid-before=\"20261115\"";
    assert_eq!(verdict(&stamped, retired, true), Verdict::Verified);
    assert_eq!(
        verdict(&stamped, retired, false),
        Verdict::Untrusted,
        "a declared time counts for nothing"
    );
    assert_eq!(
        verdict(&packet().set("/predicate/exportedAtMs", 0), retired, true),
        Verdict::Untrusted,
        "the time that the signer wrote counts for nothing"
    );
    assert_eq!(
        verdict(&stamped, "valid-after=\"20261115\"", true),
        Verdict::Untrusted
    );
}

#[test]
fn principals_must_match_a_dunstan_issuer() {
    let (record, signature) = Record::typical(true).signed(&Key::sender());
    let judged = |principals: &str| {
        let report = verify_signed(
            &record,
            &signature,
            &with_list(&line(principals, "namespaces=\"dunstan-record\"")),
        );
        (report.verdict, report.signer.unwrap().name)
    };
    assert_eq!(
        judged(&format!("other,{ISSUER}")),
        (Verdict::Verified, Some(ISSUER.into()))
    );
    assert_eq!(
        judged("c?@*.com"),
        (Verdict::Verified, Some("c?@*.com".into()))
    );
    assert_eq!(
        judged("*"),
        (Verdict::Verified, None),
        "the issuer is the signer's own claim"
    );
    for principals in ["other@example.com", "CI@example.com", "*,!ci@*"] {
        assert_eq!(
            judged(principals),
            (Verdict::Untrusted, None),
            "{principals}"
        );
    }
}

/// Found by fuzzing: written out again, such a line would be taken for UTF-16.
#[test]
fn a_line_with_nul_in_it_trusts_nobody() {
    assert_eq!(
        verdict(&format!("# padding\n{}", line("a\0\0\0\0", ""))),
        Verdict::Untrusted
    );
}

#[test]
fn a_signer_reads_back_from_its_own_line() {
    let named = Signer::from_key(&Key::sender().pem())
        .unwrap()
        .named("Release\n\"team\",\n*");
    let listed = SignerList::parse(&format!("a,b namespaces=\"x y\" {}", Key::sender().id()))
        .unwrap()
        .signers
        .remove(0);
    for signer in [named, listed] {
        assert_eq!(
            SignerList::parse(&signer.to_string()).unwrap().signers,
            [signer]
        );
    }
}

#[test]
fn a_key_file_may_be_raw_or_der_as_well_as_text() {
    // Many keys, because raw bytes can start like a comment, JSON or a byte order mark.
    for key in (0..=255).map(Key::numbered) {
        let forms = [
            ("raw", key.raw().to_vec()),
            ("DER", key.spki()),
            ("PEM", key.pem().into_bytes()),
        ];
        for (form, file) in forms {
            let id = Signer::from_key_file(&file).map(|signer| signer.key_id().to_string());
            assert_eq!(id, Ok(key.id()), "{form}");
        }
    }
}

#[test]
fn a_text_file_of_32_bytes_is_not_a_raw_key() {
    // About half of these are points on the curve.
    for number in 10..50 {
        let utf16: Vec<u8> = format!("\u{feff}ask Ana for #{number}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let notes = [
            (
                "ASCII",
                format!("the key is in the wiki, page {number}\n").into_bytes(),
            ),
            (
                "UTF-8",
                format!("鍵はウィキにあります{number}").into_bytes(),
            ),
            (
                "Latin-1",
                [
                    &b"la cl\xe9 est dans le wiki, page "[..],
                    number.to_string().as_bytes(),
                ]
                .concat(),
            ),
            ("UTF-16", utf16),
        ];
        for (encoding, note) in notes {
            assert_eq!(note.len(), 32, "{encoding}");
            assert!(TrustFile::read(&note).is_err(), "{encoding}, {number}");
        }
    }
}

#[test]
fn a_trust_file_is_a_key_a_list_or_certificates() {
    let key = Key::sender();
    let authority = Authority::default();
    let cases = [
        (
            "an OpenSSH key",
            (key.openssh() + " ana").into_bytes(),
            "key",
        ),
        (
            "a key and its certificate",
            (key.pem() + &authority.root_pem()).into_bytes(),
            "key",
        ),
        ("one line of a list", line("ana", "").into_bytes(), "list"),
        (
            "a name like a key type",
            line("sk-team", "").into_bytes(),
            "list",
        ),
        (
            "a PEM certificate",
            authority.root_pem().into_bytes(),
            "certificates",
        ),
        (
            "a DER certificate",
            authority.certificates().remove(0),
            "certificates",
        ),
    ];
    for (case, file, expected) in cases {
        let kind = match TrustFile::read(&file).expect(case) {
            TrustFile::Key(_) => "key",
            TrustFile::List(_) => "list",
            TrustFile::Certificates(_) => "certificates",
            TrustFile::SigstoreRoots(_) => "Sigstore roots",
        };
        assert_eq!(kind, expected, "{case}");
    }
}

#[test]
fn a_file_that_adds_no_trust_is_named_and_is_not_an_empty_list() {
    let pkcs8 = asn1::sequence(&[
        asn1::integer(0),
        asn1::sequence(&[asn1::oid("1.3.101.112")]),
        asn1::octets(&asn1::octets(&[1; 32])),
    ]);
    let sec1 = asn1::sequence(&[asn1::integer(1), asn1::octets(&[0xf1; 32])]);
    let jwk = |more: &str| format!(r#"{{"kty": "OKP", "crv": "Ed25519", {more} "x": "AAAA"}}"#);
    let cases: [(&str, Vec<u8>, &str); _] = [
        (
            "PEM private key",
            saved::pem("PRIVATE KEY", &pkcs8, 64).into(),
            "private key",
        ),
        (
            "OpenSSH private key",
            saved::pem("OPENSSH PRIVATE KEY", &[1; 32], 70).into(),
            "private key",
        ),
        ("base64 private key", base64(&pkcs8).into(), "private key"),
        ("PKCS #8 in DER", pkcs8, "private key"),
        ("SEC 1 in DER", sec1, "private key"),
        ("private JWK", jwk(r#""d": "AAAA","#).into(), "private key"),
        ("public JWK", jwk("").into(), "JSON Web Key"),
        (
            "picture",
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".into(),
            "a picture",
        ),
        ("binary", (0..=255).rev().collect(), "binary"),
    ];
    for (case, file, words) in cases {
        let errors = [
            TrustFile::read(&file).err(),
            SignerList::from_file(&file).err(),
        ];
        for error in errors {
            let message = error.expect(case).to_string();
            assert!(message.contains(words), "{case}: {message}");
        }
    }
}

#[test]
fn text_without_signers_trusts_nobody_only_where_a_list_was_asked_for() {
    for file in [
        "",
        "\r\n",
        "# nobody yet\n",
        "Dear Ana,\nhere it is.\n",
        &line("ana", "bogus"),
    ] {
        assert!(TrustFile::read(file.as_bytes()).is_err(), "{file:?}");
        let list = SignerList::from_file(file.as_bytes()).expect(file);
        assert!(list.signers.is_empty(), "{file:?}");
    }
}

#[test]
fn one_kind_of_trust_file_in_the_place_of_another_is_named() {
    let certificate = Authority::default().root_pem();
    let as_key = |file: &str| Signer::from_key_file(file.as_bytes()).err();
    let as_list = |file: &str| SignerList::from_file(file.as_bytes()).err();
    assert_eq!(as_key(&certificate), Some(TrustError::CertificateAsKey));
    assert_eq!(as_key(&line("ana", "")), Some(TrustError::ListAsKey));
    assert_eq!(as_list(&certificate), Some(TrustError::CertificateAsKey));
    assert_eq!(
        as_list(&Key::sender().openssh()),
        Some(TrustError::KeyAsList)
    );
}

#[test]
fn a_raw_key_in_hex_is_untrusted_and_the_reason_gives_the_remedy() {
    let report = |key: Key| {
        verify_as(
            &packet(),
            &with_list(&format!("a {}", hex::encode(key.raw()))),
        )
    };
    let own = report(Key::sender());
    assert_eq!(own.verdict, Verdict::Untrusted);
    assert_mentions(&own.answers.signer.text, "raw public key itself");
    assert_mentions(&own.answers.signer.text, &Key::sender().id());
    assert_mentions(
        &report(Key::stranger()).answers.signer.text,
        "none of those",
    );
}

#[test]
fn many_unusable_lines_give_a_few_warnings_and_a_count() {
    let list = SignerList::parse(&("x\n".repeat(1000) + &line("ana", ""))).unwrap();
    assert_eq!((list.signers.len(), list.ignored.len()), (1, 6));
    assert_mentions(&list.ignored[5], "995 more lines");
}
