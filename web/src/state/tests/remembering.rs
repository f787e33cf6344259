//! What the browser's storage holds, and when the page believes it.

use perito_core::TimestampStatus;
use perito_core::Verdict::{Unconfirmed, Untrusted, Verified};
use perito_testkit::Key;

use super::page::*;
use crate::state::{Action, Download, Effect, Notice, Site, TrustList};
use crate::storage::StoredText;

const SITES: [Site; 2] = [Site::Hosted, Site::Disk];

fn line(key: &Key) -> String {
    format!("ci@example.com {}\n", key.openssh())
}

/// A tab with the packet on it, which is verified by a remembered signer.
fn verified_by_stored_signer(site: Site) -> Page {
    let mut page = Page::with_stored_signers(site, &line(&Key::sender()));
    page.act(Action::AcceptWaiting).drop_examples(&[PACKET]);
    assert_eq!(page.verdicts(), [Verified]);
    page
}

/// Each kind of line that version 1 of the page wrote. Never change this text.
const VERSION_1: &str = r#""*" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAID7f13PBqIa70OmobH/mqQoSiNiypuaEiX7CKoWoD4qQ
"Release team,*" 34750f98bd59fcfc946da45aaabe933be154a4b5094e1c4abf42866505f3c97e
"Año nuevo,*" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAID7f13PBqIa70OmobH/mqQoSiNiypuaEiX7CKoWoD4qQ
"ci@example.com,*@example.org" namespaces="a,b",valid-before="20300101Z" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAID7f13PBqIa70OmobH/mqQoSiNiypuaEiX7CKoWoD4qQ
"old@example.com" valid-after=20200101 0000000000000000000000000000000000000000000000000000000000000001
"#;

#[test]
fn the_signers_that_version_1_stored_open_whole_and_are_not_rewritten() {
    for site in SITES {
        let mut page = Page::with_stored_signers(site, VERSION_1);
        page.act(Action::AcceptWaiting).drop_examples(&[PACKET]);
        assert_eq!(page.verdicts(), [Verified], "{site:?}");
        assert_eq!(
            page.state.apply(Action::Download(Download::Signers)),
            [Effect::Save("allowed_signers".into(), VERSION_1.into())],
            "{site:?}"
        );
        page.act(trust_and_remember(&Key::stranger()));
        let added = format!("\"Release team,*\" {}\n", Key::stranger().id());
        assert_eq!(page.stored().signers, format!("{VERSION_1}{added}"));
    }
}

#[test]
fn a_hosted_page_applies_a_remembered_signer() {
    let mut first = Page::default();
    first.act(trust_and_remember(&Key::sender()));
    let mut page = first.new_tab(Site::Hosted);
    page.drop_examples(&["record.json", "record.json.sig"]);
    assert_eq!(page.verdicts(), [Verified]);
    assert_eq!(page.remove(0).stored(), StoredText::default());
}

#[test]
fn from_disk_remembered_signers_wait_for_one_click() {
    let mut page = Page::with_stored_signers(Site::Disk, &line(&Key::sender()));
    assert_eq!(page.state.trust.waiting().len(), 1);
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);

    for (case, other_click) in [
        ("naming another signer", trust(&Key::stranger())),
        ("remembering everything", Action::RememberAll),
        ("accepting offers", Action::AcceptOffers),
    ] {
        assert_eq!(page.act(other_click).verdicts(), [Untrusted], "{case}");
    }
    assert_eq!(page.act(Action::AcceptWaiting).verdicts(), [Verified]);
    assert_eq!(page.state.trust.waiting(), []);
}

#[test]
fn from_disk_nothing_that_is_stored_after_the_page_opened_is_ever_accepted() {
    let mut page = Page::with_stored_signers(Site::Disk, &line(&Key::stranger()));
    page.storage.borrow_mut().text.signers += &line(&Key::sender());
    page.check_storage().drop_examples(&[PACKET]);
    assert_eq!(page.act(Action::AcceptWaiting).verdicts(), [Untrusted]);

    // The page's own writes make it read the storage again.
    page.act(trust_and_remember(&Key::numbered(9)));
    assert_eq!(page.verdicts(), [Untrusted]);
    assert_eq!(page.state.trust.unlisted_count(), 1);
}

#[test]
fn a_removal_holds_in_every_tab() {
    for site in SITES {
        let mut page = verified_by_stored_signer(site);
        page.new_tab(site).act(Action::AcceptWaiting).remove(0);
        assert_eq!(page.check_storage().verdicts(), [Unconfirmed], "{site:?}");
        assert_eq!(page.state.trust.entries(), [], "{site:?}");
        assert_eq!(page.state.notices, [Notice::TrustChangedElsewhere]);
    }
}

#[test]
fn a_waiting_signer_that_another_tab_removes_is_no_longer_accepted() {
    let mut page = Page::with_stored_signers(Site::Disk, &line(&Key::sender()));
    page.new_tab(Site::Disk).act(Action::RemoveAll);
    page.check_storage().act(Action::AcceptWaiting);
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);
}

#[test]
fn a_hosted_page_follows_what_another_tab_remembers() {
    let mut page = Page::with_stored_signers(Site::Hosted, "");
    page.drop_examples(&[PACKET]);
    page.new_tab(Site::Hosted)
        .act(trust_and_remember(&Key::sender()));
    assert_eq!(page.check_storage().verdicts(), [Verified]);
}

#[test]
fn removing_a_line_leaves_the_rest_of_the_stored_text_as_it_is() {
    let rest = format!("# ours\nnot a signer\n{}", line(&Key::stranger()));
    let with_comment = format!("ci@example.com  {} laptop\n", Key::sender().openssh());
    let mut page = Page::with_stored_signers(Site::Hosted, &format!("{with_comment}{rest}"));
    assert_eq!(page.remove(0).stored().signers, rest);
}

#[test]
fn a_new_list_replaces_remembered_lines_in_the_storage_too() {
    let retired = format!(
        "\"ci@example.com\" valid-before=20200101 {}\n",
        Key::sender().openssh()
    );
    let new_list = retired.clone() + &line(&Key::stranger());
    let still_waiting = Page::with_stored_signers(Site::Disk, &line(&Key::sender()));
    for (case, mut page) in [
        ("hosted", verified_by_stored_signer(Site::Hosted)),
        ("accepted", verified_by_stored_signer(Site::Disk)),
        ("still waiting", still_waiting),
    ] {
        page.load("list", new_list.clone());
        assert!(page.notices().contains("replaces 1 earlier line"), "{case}");
        page.act(Action::AcceptWaiting).drop_examples(&[PACKET]);
        assert_eq!(page.verdicts(), [Untrusted], "{case}");
        assert_eq!(page.stored().signers, retired, "{case}");
    }
}

#[test]
fn a_signer_is_shown_as_remembered_only_if_the_storage_took_it() {
    let mut page = Page::default();
    page.storage.borrow_mut().refuses_changes = true;
    page.drop_examples(&[PACKET])
        .act(trust_and_remember(&Key::sender()));
    assert_eq!(page.verdicts(), [Verified]);
    let trust = &page.state.trust;
    assert!(!trust.is_remembered(&trust.entries()[0].trusted));
    assert_eq!(page.state.notices, [Notice::NotStored]);
    assert_eq!(page.remove(0).state.notices, []);
}

#[test]
fn a_removal_that_the_storage_refuses_holds_in_this_tab_and_says_so() {
    let mut page = verified_by_stored_signer(Site::Hosted);
    page.storage.borrow_mut().refuses_changes = true;
    assert_eq!(page.remove(0).check_storage().verdicts(), [Unconfirmed]);
    assert_eq!(page.state.notices, [Notice::NotRemovedFromStorage]);
}

#[test]
fn one_click_remembers_everything_and_one_removes_it() {
    let list: String = (1..=30).map(|n| line(&Key::numbered(n))).collect();
    let mut page = Page::default();
    page.load("list", list)
        .load("root.pem", example("timestamp-root.pem"))
        .act(Action::RememberAll);
    assert_eq!(page.new_tab(Site::Hosted).state.trust.entries().len(), 31);
    assert_eq!(page.act(Action::RemoveAll).stored(), StoredText::default());
    assert_eq!(page.state.trust.entries(), []);
}

#[test]
fn a_timestamp_root_is_stored_as_pem_and_waits_for_a_click_from_disk() {
    let mut first = Page::default();
    first.load("root.pem", example("timestamp-root.pem"));
    first.act(Action::RememberAll);
    assert_eq!(
        first.stored().roots.as_bytes(),
        example("timestamp-root.pem")
    );
    assert_eq!(first.stored().signers, "");

    for (site, at_first) in [
        (Site::Hosted, TimestampStatus::Verified),
        (Site::Disk, TimestampStatus::Declared),
    ] {
        let mut page = first.new_tab(site);
        page.drop_examples(&["timestamped.proofpack.json"]);
        assert_eq!(page.report().timestamp.status, at_first, "{site:?}");
        page.act(Action::AcceptWaiting);
        assert_eq!(page.report().timestamp.status, TimestampStatus::Verified);
    }
    assert_eq!(first.remove(0).stored(), StoredText::default());
}

#[test]
fn a_key_has_one_row_whose_removal_takes_all_of_it_and_can_be_undone() {
    let mut page = Page::default();
    page.act(trust_and_remember(&Key::sender()))
        .act(trust_and_remember(&Key::stranger()));
    page.load("signer.pub", example("signer.pub"))
        .drop_examples(&[PACKET]);
    let removed = |page: &Page| -> Vec<bool> {
        let rows = page.state.trust.rows(TrustList::Trusted);
        rows.iter().map(|row| row.is_removed).collect()
    };
    assert_eq!(removed(&page), [false, false]);

    let sender = page.state.trust.entries()[0].trusted.clone();
    page.act(Action::Remove(sender.clone()))
        .act(Action::Remove(sender.clone()));
    assert_eq!(
        (page.verdicts(), removed(&page)),
        (vec![Untrusted], vec![true, false])
    );
    assert_eq!(page.stored().signers.lines().count(), 1);

    page.act(Action::UndoRemove(sender));
    assert_eq!(
        (page.verdicts(), removed(&page)),
        (vec![Verified], vec![false, false])
    );
    assert_eq!(page.stored().signers.lines().count(), 2);
}
