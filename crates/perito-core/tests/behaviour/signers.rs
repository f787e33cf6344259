//! Keys and signer lists.

use perito_core::{Certificate, Signer, SignerList, TrustError, Verdict};
use perito_testkit::authority::Authority;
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
    let (key, identity) = (Key::sender(), [&[1][..], &[0; 31]].concat());
    for length in [8, 43, 44, 63] {
        assert_eq!(
            Signer::from_key(&key.id()[..length]),
            Err(TrustError::KeyIdLength(length))
        );
    }
    let cases = [
        ("keys/missing.pub".into(), TrustError::NotAKey),
        (base64([1; 31]), TrustError::NotAKey),
        (base64(identity), TrustError::UnsupportedKey),
        (
            "ssh-rsa AAAAB3NzaC1yc2E=".into(),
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
        "valid-before=\"20300230\"",
        "cert-authority",
        "no-touch-required",
    ];
    trusted.iter().for_each(|options| {
        assert_eq!(verdict(&line("a", options)), Verdict::Verified, "{options}")
    });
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
        receiver.trust.add_certificates(
            Certificate::read_all(authority.root_pem().as_bytes())
                .unwrap()
                .into_iter()
                .filter(|_| knows_authority),
        );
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
        "nor does the signer's own"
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
        .named("Release \"team\",\n*");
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
