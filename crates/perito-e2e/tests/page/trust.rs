//! How keys and certificates come to be trusted.

use perito_testkit::{Key, Ledger, Packet, base64, pretty, saved, unbase64};
use serde_json::Value;

use crate::support::*;

#[test]
fn keys_and_certificates_that_come_with_evidence_wait_for_a_click() {
    let page = Page::new();
    let bundle = ["record.json", "record.json.sig", "allowed_signers"];
    page.give_examples(&bundle)
        .shows("unconfirmed")
        .click("Leave them out")
        .shows("unconfirmed")
        .drawer()
        .sees("Nobody yet");
    page.afresh()
        .give_examples(&bundle)
        .click("Trust them")
        .shows("verified");
    page.afresh()
        .give_examples(&["timestamped.proofpack.json", "timestamp-root.pem"])
        .sees("proves nothing yet");
    page.click("Trust them")
        .sees("according to Example Timestamp Authority")
        .assert_quiet();
}

#[test]
fn a_wrong_or_shortened_key_is_told_apart_from_the_right_one() {
    let page = Page::new();
    let label = "The key or key id that you expected";
    let id = Key::stranger().id();
    page.give_examples(&[PACKET])
        .shows("unconfirmed")
        .fill(label, &id[..20])
        .click("Trust this key")
        .sees("64 hex digits")
        .shows("unconfirmed");
    page.fill(label, &id[20..])
        .click("Trust this key")
        .shows("untrusted");
    let (_, from_powershell) = saved::variants(&example_key()).remove(1);
    page.load("key.txt", from_powershell).sees("key.txt is now");
    page.shows("verified").assert_quiet();
}

#[test]
fn a_key_that_is_dropped_opened_or_pasted_by_itself_is_only_offered() {
    let page = Page::new();
    let key_id = Key::sender().id();
    let disguised = [page.write("record.json", Key::sender().openssh())];
    let packet = [page.write("a.json", Packet::of(&Ledger::started()).file())];
    for way in ["dropped", "opened", "pasted"] {
        page.reload();
        match way {
            "dropped" => page.drop_on(&disguised),
            "opened" => page.give(&disguised),
            _ => page.paste(&key_id),
        };
        page.sees("Do you trust these keys").sees(&key_id);
        assert_eq!(page.give(&packet).verdicts(), ["unconfirmed"], "{way}");
        assert_eq!(page.click("Trust them").verdicts(), ["verified"], "{way}");
    }
    page.assert_quiet();
}

#[test]
fn a_file_that_adds_no_trust_is_refused_and_changes_nothing() {
    let page = Page::new();
    page.give_examples(&[PACKET]).shows("unconfirmed");
    let private_key = saved::pem("PRIVATE KEY", &[7; 48], 64);
    let cases: [(&str, &[u8], &str); 4] = [
        ("photo.png", PICTURE, "This is a picture"),
        ("empty", b"", "The file is empty"),
        (
            "id_ed25519",
            private_key.as_bytes(),
            "This is a private key",
        ),
        ("notes.txt", b"hello, world", "This is not a key"),
    ];
    for (name, bytes, reason) in cases {
        page.load(name, bytes)
            .sees(&format!("{name} was not used. {reason}"));
        assert_eq!(page.verdicts(), ["unconfirmed"], "{name}");
        assert_eq!(page.count("aside .trusted li"), 0, "{name}");
    }
    page.assert_quiet();
}

#[test]
fn the_notice_that_a_key_is_trusted_goes_when_the_key_does() {
    let page = Page::new();
    page.load("signer.pub", example_key())
        .sees("signer.pub is now among what you trust")
        .drawer()
        .click("Stop trusting")
        .sees("Nobody yet");
    assert_eq!(page.count(".notice"), 0);
}

#[test]
fn the_headline_warns_of_a_broken_timestamp() {
    let packet = std::fs::read(example("timestamped.proofpack.json")).unwrap();
    let mut packet: Value = serde_json::from_slice(&packet).unwrap();
    let mut token = unbase64(&packet["timestamp"]["token"]);
    let year = token.windows(6).position(|digits| digits == b"202611");
    token[year.unwrap() + 3] = b'5';
    packet["timestamp"]["token"] = base64(token).into();

    let page = Page::new();
    page.load("signer.pub", example_key()).sees("is now among");
    page.give(&[page.write("a.proofpack.json", pretty(&packet))])
        .shows("verified");
    let headline = page.text(".verdict.caution h1");
    assert_eq!(headline, "Verified, but its timestamp is broken");
}
