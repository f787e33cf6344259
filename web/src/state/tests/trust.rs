//! How keys and certificates come to be trusted.

use perito_core::TimestampStatus;
use perito_core::Verdict::{Unconfirmed, Untrusted, Verified};
use perito_core::report::Tone;
use perito_testkit::{Key, base64, pretty, saved, unbase64};
use serde_json::Value;

use super::page::*;
use crate::protocol::{Address, Origin};
use crate::state::{Action, Download, Effect, Notice};
use crate::storage::StoredText;

fn line(options: &str, key: &Key) -> String {
    format!("ci@example.com {options} {}\n", key.openssh())
}

const RETIRED: &str = "valid-before=20200101";

#[test]
fn naming_and_removing_a_signer_changes_the_verdict() {
    let mut page = Page::default();
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);
    assert_eq!(page.act(trust(&Key::stranger())).verdicts(), [Untrusted]);
    assert_eq!(page.act(trust(&Key::sender())).verdicts(), [Verified]);
    assert_eq!(page.report().answers.signer.short, "Release team");
    assert_eq!(page.stored(), StoredText::default(), "stored unasked");
    assert_eq!(page.remove(1).verdicts(), [Untrusted]);
}

#[test]
fn trust_that_comes_with_evidence_waits_for_a_click() {
    let mut page = Page::default();
    page.drop_examples(&[
        "timestamped.proofpack.json",
        "allowed_signers",
        "timestamp-root.pem",
    ]);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert_eq!(page.report().timestamp.status, TimestampStatus::Declared);
    assert_eq!(page.state.trust.offers().len(), 2);

    assert_eq!(page.act(Action::AcceptOffers).verdicts(), [Verified]);
    assert_eq!(page.report().timestamp.status, TimestampStatus::Verified);
}

#[test]
fn copies_of_a_key_under_other_names_are_each_accounted_for() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    for name in ["a.pub", "b.pub", "a.pub"] {
        page.drop_file(name, Key::sender().openssh());
    }
    let offers = page.state.trust.offers();
    let names: Vec<&str> = offers.iter().map(|offer| offer.file.as_str()).collect();
    assert_eq!(names, ["b.pub", "a.pub"]);

    page.act(Action::RemoveFile(3));
    assert_eq!(page.act(Action::AcceptOffers).verdicts(), [Verified]);
    assert_eq!(page.state.trust.entries().len(), 1);
}

#[test]
fn an_offer_leaves_the_page_on_starting_over() {
    let mut page = Page::default();
    page.drop_examples(&["record.json"]);
    page.drop_examples(&["record.json.sig", "signer.pub"]);
    assert_eq!(page.verdicts(), [Unconfirmed]);
    assert_eq!(page.act(Action::StartOver).state.trust.offers(), []);
}

#[test]
fn a_key_that_is_dropped_or_pasted_by_itself_is_only_offered() {
    let key = Key::sender();
    let cases = [
        ("record.json", key.openssh()),
        ("Pasted text", key.id()),
        ("key.pem", key.pem()),
        ("key.txt", key.base64()),
        ("allowed_signers", line("", &key)),
    ];
    for (name, text) in cases {
        let mut page = Page::default();
        page.drop_file(name, text);
        assert_eq!(page.state.trust.entries(), [], "{name}");
        page.drop_examples(&[PACKET]);
        assert_eq!(page.verdicts(), [Unconfirmed], "{name}");
        page.act(Action::AcceptOffers);
        assert_eq!(page.verdicts(), [Verified], "{name}");
    }
}

#[test]
fn only_the_trust_picker_trusts_a_file_without_a_further_click() {
    for (origin, trusted_count) in [
        (Origin::Loose, 0),
        (Origin::Folder, 0),
        (Origin::Sample, 0),
        (Origin::Comparison(Address { file: 0, piece: 0 }), 0),
        (Origin::Trust, 1),
    ] {
        for name in ["signer.pub", "allowed_signers", "timestamp-root.pem"] {
            let mut page = Page::default();
            page.give(examples_named(&[name]), origin);
            let entries = page.state.trust.entries();
            assert_eq!(entries.len(), trusted_count, "{name} from {origin:?}");
        }
    }
}

#[test]
fn a_key_that_is_already_trusted_is_not_offered_again() {
    let mut page = Page::default();
    page.load("signer.pub", example("signer.pub"));
    page.drop_examples(&["signer.pub"]);
    assert_eq!(page.state.trust.offers(), []);
    assert!(page.notices().starts_with("You already trust"));
}

#[test]
fn a_samples_key_does_not_outlive_it() {
    let mut page = Page::default();
    page.give(examples_named(&[PACKET, "allowed_signers"]), Origin::Sample);
    assert_eq!(page.act(Action::AcceptOffers).verdicts(), [Verified]);
    assert_eq!(page.act(Action::RememberAll).stored().signers, "");
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);
}

#[test]
fn a_file_that_adds_no_trust_is_refused_and_changes_nothing() {
    let private_key = saved::pem("PRIVATE KEY", &[7; 48], 64);
    let too_large = line("", &Key::sender()) + &"#".repeat(4 << 20);
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("photo.png", PICTURE.into(), "This is a picture"),
        ("empty", vec![], "is empty"),
        ("page.html", "<html></html>".into(), "HTML page"),
        ("id_ed25519", private_key.into(), "private key"),
        ("short", "abcdef".into(), "64 hex digits"),
        ("comments", "# nobody".into(), "only comments"),
        ("notes.txt", "hello, world".into(), "not a key"),
        (PACKET, example(PACKET), "not a key"),
        ("large", too_large.into(), "larger than 4 MiB"),
    ];
    for (name, bytes, reason) in cases {
        let mut page = Page::default();
        page.drop_examples(&[PACKET]).load(name, bytes);
        assert_eq!(page.verdicts(), [Unconfirmed], "{name}");
        assert_eq!(page.state.trust.entries(), [], "{name}");
        let notices = page.notices();
        assert!(notices.starts_with(&format!("{name} was not used.")));
        assert!(notices.contains(reason), "{notices}");
    }
}

#[test]
fn a_trust_file_that_cannot_be_read_leaves_the_evidence_alone() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    let delivery = page.delivery(examples_named(&["signer.pub"]), Origin::Trust);
    page.contents[1].clear();
    assert_eq!(page.act(delivery).verdicts(), [Unconfirmed]);
    assert!(page.notices().contains("cannot be read"));
}

#[test]
fn a_new_list_replaces_the_earlier_lines_for_its_keys_only() {
    let by_id = format!("ci@example.com {}", Key::sender().id());
    for (case, earlier) in [
        ("a line", line("", &Key::sender())),
        ("a line with the key's id", by_id),
        ("a single key", Key::sender().openssh()),
    ] {
        let mut page = Page::default();
        page.drop_examples(&[PACKET]).act(trust(&Key::stranger()));
        assert_eq!(page.load("old", earlier).verdicts(), [Verified], "{case}");

        page.load("new", line(RETIRED, &Key::sender()));
        assert_eq!(page.verdicts(), [Untrusted], "{case}");
        assert_eq!(page.state.trust.entries().len(), 2, "{case}");
        assert!(page.notices().contains("replaces 1 earlier line"), "{case}");
        assert_eq!(page.stored().signers, "", "{case}");
    }
}

#[test]
fn a_dropped_list_that_only_takes_a_line_away_is_offered_and_replaces_once_accepted() {
    let retired = line(RETIRED, &Key::sender());
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    page.load("old", line("", &Key::sender()) + &retired);
    assert_eq!(page.drop_file("new", retired).verdicts(), [Verified]);
    assert_eq!(page.act(Action::AcceptOffers).verdicts(), [Untrusted]);
    assert_eq!(page.state.notices, [Notice::LinesReplaced { count: 1 }]);
}

#[test]
fn lists_that_are_loaded_together_do_not_replace_each_other() {
    let lists = vec![
        ("a".into(), line("", &Key::sender()).into()),
        ("b".into(), line(RETIRED, &Key::sender()).into()),
    ];
    let mut page = Page::default();
    page.drop_examples(&[PACKET]).give(lists, Origin::Trust);
    assert_eq!(page.verdicts(), [Verified]);
    assert!(!page.notices().contains("replaces"));
}

#[test]
fn a_broken_timestamp_is_in_the_headline_of_a_packet_that_is_still_verified() {
    let mut packet: Value = serde_json::from_slice(&example("timestamped.proofpack.json")).unwrap();
    let mut token = unbase64(&packet["timestamp"]["token"]);
    let year = token.windows(6).position(|digits| digits == b"202611");
    token[year.unwrap() + 3] = b'5';
    packet["timestamp"]["token"] = base64(token).into();

    let mut page = Page::default();
    page.load("root.pem", example("timestamp-root.pem"));
    page.act(trust(&Key::sender()));
    assert_eq!(
        page.drop_file("a.json", pretty(&packet)).verdicts(),
        [Verified]
    );
    assert_eq!(page.report().answers.headline.tone, Tone::Caution);
}

#[test]
fn a_notice_that_a_key_is_trusted_goes_when_the_key_does() {
    let mut page = Page::default();
    page.load("signer.pub", example("signer.pub"));
    assert_eq!(page.notices(), "signer.pub is now among what you trust.\n");
    assert_eq!(page.remove(0).notices(), "");
}

#[test]
fn a_result_under_trust_that_has_since_changed_is_never_final() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    let Effect::Send(while_trusted) = page.state.apply(trust(&Key::sender())).remove(0) else {
        panic!("naming a signer should start a check")
    };
    page.state.apply(Action::RemoveAll);
    page.answer(while_trusted);
    assert!(page.state.progress.is_some());
    assert_eq!(page.report().verdict, Unconfirmed);
    assert_eq!(page.state.apply(Action::Download(Download::Json)), []);
}

#[test]
fn one_key_of_a_list_can_be_trusted_and_another_left_out() {
    let mut page = Page::default();
    let list: String = [Key::stranger(), Key::sender(), Key::numbered(7)]
        .iter()
        .map(|key| line("", key))
        .collect();
    page.drop_examples(&[PACKET])
        .drop_file("allowed_signers", list);
    let offered = page.state.trust.offers()[0].contents.items.clone();
    page.act(Action::DeclineOffered(offered[0].clone()))
        .act(Action::AcceptOffered(offered[1].clone()));
    assert_eq!(page.verdicts(), [Verified]);
    assert_eq!(page.state.trust.entries().len(), 1);
    assert_eq!(page.state.trust.offers()[0].contents.items, offered[2..]);
}

#[test]
fn removing_one_pasted_key_leaves_the_others() {
    let mut page = Page::default();
    page.drop_file("Pasted text", Key::stranger().id())
        .drop_file("Pasted text", Key::sender().id());
    page.act(Action::RemoveFile(0))
        .drop_examples(&[PACKET])
        .act(Action::AcceptOffers);
    assert_eq!(
        (page.verdicts(), page.state.trust.entries().len()),
        (vec![Verified], 1)
    );
}
