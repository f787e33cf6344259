//! The reducer and the worker's desk, joined without a browser.

use std::cell::RefCell;

use perito_core::Verdict::{self, Invalid, Unconfirmed, Untrusted, Verified};
use perito_testkit::{Key, Ledger, Packet, examples};

use super::*;
use crate::protocol::{Address, ROWS_PER_PAGE};
use crate::worker::{Desk, Host};

#[derive(Default)]
struct Page {
    state: State,
    desk: Desk,
    contents: Vec<Vec<u8>>,
    /// Effects other than requests, in order.
    effects: Vec<Effect>,
}

struct TestHost<'a> {
    contents: &'a [Vec<u8>],
    replies: RefCell<Vec<Reply>>,
}

impl Host for TestHost<'_> {
    fn read(&self, file: &FileRef, offset: u64, buffer: &mut [u8]) -> Option<()> {
        self.contents[file.id]
            .get(offset as usize..offset as usize + buffer.len())
            .map(|bytes| buffer.copy_from_slice(bytes))
    }

    fn now_millis(&self) -> i64 {
        1_796_000_000_000
    }

    fn reply(&self, reply: Reply) {
        self.replies.borrow_mut().push(reply);
    }
}

impl Page {
    fn answer(&mut self, Ticketed { ticket, message }: Ticketed<Request>) -> Vec<Action> {
        let host = TestHost {
            contents: &self.contents,
            replies: RefCell::default(),
        };
        self.desk.handle(message, &host);
        host.replies
            .take()
            .into_iter()
            .map(|message| Action::Replied(Ticketed { ticket, message }))
            .collect()
    }

    /// Applies an action, and all that follows from it.
    fn act(&mut self, action: Action) -> &mut Self {
        for effect in self.state.apply(action) {
            match effect {
                Effect::Send(request) => self
                    .answer(request)
                    .into_iter()
                    .for_each(|reply| _ = self.act(reply)),
                other => self.effects.push(other),
            }
        }
        self
    }

    fn delivery(&mut self, files: Vec<(String, Vec<u8>)>, origin: Origin) -> Action {
        let delivery = self.contents.len();
        let hold = |(name, bytes): (String, Vec<u8>)| {
            let file = FileRef {
                id: self.contents.len(),
                name,
                size: bytes.len() as u64,
                origin,
                delivery,
            };
            self.contents.push(bytes);
            file
        };
        Action::Received(files.into_iter().map(hold).collect())
    }

    fn give(&mut self, files: Vec<(String, Vec<u8>)>, origin: Origin) -> &mut Self {
        let action = self.delivery(files, origin);
        self.act(action)
    }

    fn drop_examples(&mut self, names: &[&str]) -> &mut Self {
        self.give(examples_named(names), Origin::Loose)
    }

    fn drop_file(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.give(vec![(name.into(), bytes.into())], Origin::Loose)
    }

    fn verdicts(&self) -> Vec<Verdict> {
        assert_eq!(self.state.progress, None);
        self.state
            .order
            .arrange(&self.state.results)
            .iter()
            .map(|(_, report)| report.verdict)
            .collect()
    }

    fn report(&self) -> &Report {
        self.state.report().unwrap()
    }

    fn rows(&self) -> Option<&crate::protocol::RowPage> {
        self.state.reader.as_ref()?.page.as_deref()
    }
}

const PACKET: &str = "refund-fix.proofpack.json";

/// The examples, signed by the usual sender.
fn examples_named(names: &[&str]) -> Vec<(String, Vec<u8>)> {
    examples::files([1; 32])
        .into_iter()
        .filter(|(name, _)| names.is_empty() || names.contains(&name.as_str()))
        .collect()
}

fn naming(key: &Key, keeping: Keeping) -> Action {
    Action::NameSigner {
        key: key.id(),
        name: "Release team".into(),
        keeping,
    }
}

#[test]
fn naming_and_removing_a_signer_changes_the_verdict() {
    let mut page = Page::default();
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);
    assert_eq!(
        page.act(naming(&Key::stranger(), Keeping::UntilClosed))
            .verdicts(),
        [Untrusted]
    );
    assert_eq!(
        page.act(naming(&Key::sender(), Keeping::UntilClosed))
            .verdicts(),
        [Verified]
    );
    assert_eq!(page.report().answers.signer.short, "Release team");
    let sender = page.state.trust.entries[1].0.clone();
    assert_eq!(page.act(Action::Distrust(sender)).verdicts(), [Untrusted]);
    assert!(
        !page
            .effects
            .iter()
            .any(|effect| matches!(effect, Effect::Store { .. })),
        "nothing is stored unasked"
    );
}

#[test]
fn a_remembered_signer_is_stored_and_comes_back() {
    let mut page = Page::default();
    let [
        Effect::Store {
            line,
            is_kept: true,
        },
    ] = &page
        .act(naming(&Key::sender(), Keeping::Remembered))
        .effects[..]
    else {
        panic!()
    };
    let (line, mut page) = (
        line.clone(),
        Page {
            state: State::new(line),
            ..Page::default()
        },
    );
    assert_eq!(
        page.drop_examples(&["record.json", "record.json.sig"])
            .verdicts(),
        [Verified]
    );
    assert!(
        page.act(Action::Distrust(Trusted::Signer(line.clone())))
            .effects
            .contains(&Effect::Store {
                line,
                is_kept: false
            })
    );
}

#[test]
fn trust_that_comes_with_evidence_waits_for_a_click() {
    let mut page = Page::default();
    page.drop_examples(&[
        "timestamped.proofpack.json",
        "allowed_signers",
        "timestamp-root.pem",
    ]);
    assert_eq!(
        (
            page.verdicts(),
            page.report().timestamp.status.name(),
            page.state.trust.offers.len()
        ),
        (vec![Unconfirmed], "declared", 2)
    );
    page.act(Action::AcceptOffers);
    assert_eq!(
        (page.verdicts(), page.report().timestamp.status.name()),
        (vec![Verified], "verified")
    );

    let mut page = Page::default();
    assert_eq!(
        page.drop_examples(&["record.json"])
            .drop_examples(&["record.json.sig", "signer.pub"])
            .verdicts(),
        [Unconfirmed]
    );
    assert!(
        page.drop_examples(&[PACKET]).state.trust.offers.is_empty(),
        "an offer goes with its evidence"
    );
    assert_eq!(
        page.drop_examples(&["signer.pub"]).verdicts(),
        [Verified],
        "a key by itself is a deliberate act"
    );
}

#[test]
fn a_samples_key_does_not_outlive_it_and_an_empty_list_trusts_nobody() {
    let mut page = Page::default();
    assert_eq!(
        page.give(examples_named(&[PACKET, "allowed_signers"]), Origin::Sample)
            .act(Action::AcceptOffers)
            .verdicts(),
        [Verified]
    );
    assert_eq!(page.drop_examples(&[PACKET]).verdicts(), [Unconfirmed]);
    assert_eq!(
        page.give(vec![("short".into(), "abcdef".into())], Origin::Trust)
            .verdicts(),
        [Unconfirmed]
    );
    assert!(
        page.state
            .notice
            .as_ref()
            .unwrap()
            .contains("64 hex digits")
    );
    assert_eq!(
        page.give(vec![("list".into(), "# nobody".into())], Origin::Trust)
            .verdicts(),
        [Untrusted]
    );
}

#[test]
fn new_evidence_replaces_the_old_and_what_bears_on_it_joins_it() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET])
        .drop_examples(&["refund-fix.ledger.jsonl", "AGENTS.md"]);
    assert!(
        page.verdicts() == [Unconfirmed]
            && page.report().disclosed.is_some()
            && page.report().gate.met
    );
    assert!(
        !page
            .drop_file("transcript.txt", "something else")
            .report()
            .gate
            .met
    );
    assert!(
        page.act(Action::DropComparisons)
            .report()
            .cross_checks
            .is_empty()
    );
    assert_eq!(
        page.drop_file("other.jsonl", Ledger::started().text())
            .report()
            .file,
        "other.jsonl"
    );
    assert_eq!(
        page.drop_examples(&["tampered.proofpack.json"]).verdicts(),
        [Invalid]
    );
    for (name, text) in [("package.json", "{}"), ("empty.json", "")] {
        assert!(
            page.drop_examples(&[PACKET])
                .drop_file(name, text)
                .verdicts()
                == [Invalid]
                && page.report().file == name
        );
    }
    assert_eq!(
        page.act(Action::StartOver)
            .drop_file("notes.txt", "hello")
            .verdicts(),
        [Invalid]
    );
}

#[test]
fn a_fuller_packet_can_be_picked_for_comparison() {
    let (mut page, full) = (
        Page::default(),
        Packet::of(&examples::careful_work()).file(),
    );
    page.drop_examples(&[PACKET]).give(
        vec![("full.proofpack.json".into(), full)],
        Origin::Comparison,
    );
    assert!(page.verdicts() == [Unconfirmed] && page.report().disclosed.is_some());
}

#[test]
fn a_folder_gives_a_table_with_failures_first_and_damage_hides_nothing() {
    let (mut page, mut files) = (Page::default(), examples_named(&[]));
    files.extend([
        ("package.json".into(), "{}".into()),
        ("saved.json".into(), "<html>".into()),
    ]);
    page.give(files, Origin::Folder).act(Action::AcceptOffers);
    assert_eq!(
        page.verdicts(),
        [vec![Invalid; 2], vec![Verified; 7]].concat()
    );
    assert_eq!(page.state.results.unused, ["package.json"]);
    assert_eq!(
        page.act(Action::SortBy(Column::Result)).verdicts()[0],
        Verified
    );

    let index = page
        .state
        .results
        .reports
        .iter()
        .position(|(_, report)| report.file == "failed.receipt.json")
        .unwrap();
    assert_eq!(
        page.act(Action::Open(index)).rows().unwrap().rows[0]
            .section
            .title,
        "The run"
    );
    assert_eq!(
        page.act(naming(&Key::stranger(), Keeping::UntilClosed))
            .report()
            .file,
        "failed.receipt.json"
    );
    assert!(page.act(Action::BackToTable).state.reader.is_none());
}

#[test]
fn unverified_content_is_not_even_fetched_until_it_is_asked_for() {
    let mut page = Page::default();
    assert!(
        page.drop_examples(&["tampered.proofpack.json"])
            .act(Action::JumpTo(Citation::Seq(1)))
            .rows()
            .is_none()
    );
    assert!(page.act(Action::RevealUnverified).rows().is_some());
    assert!(
        page.drop_examples(&["tampered.proofpack.json"])
            .rows()
            .is_none()
    );
}

#[test]
fn only_a_page_of_rows_leaves_the_worker_and_a_jump_undoes_the_filter() {
    let ledger = (1..500).fold(Ledger::started(), |ledger, seq| {
        ledger.says(&format!("step {seq}."))
    });
    let mut page = Page::default();
    let span = |page: &mut Page| {
        page.rows()
            .map(|rows| (rows.offset, rows.rows.len(), rows.total))
            .unwrap()
    };
    assert_eq!(
        span(page.drop_file("a.jsonl", ledger.text())),
        (0, ROWS_PER_PAGE, 500)
    );
    assert_eq!(span(page.act(Action::TurnTo(500))), (480, 20, 500));
    assert_eq!(
        span(page.act(Action::SetFilter(Filter {
            search: "STEP 77.".into(),
            ..Filter::default()
        }))),
        (0, 1, 1)
    );
    assert_eq!(
        span(page.act(Action::JumpTo(Citation::Seq(333)))),
        (320, ROWS_PER_PAGE, 500)
    );
    assert_eq!(page.effects.last(), Some(&Effect::Focus("row-333".into())));
}

#[test]
fn a_result_under_trust_that_has_since_changed_is_never_final() {
    let mut page = Page::default();
    page.drop_examples(&[PACKET]);
    let Effect::Send(while_trusted) = page
        .state
        .apply(naming(&Key::sender(), Keeping::UntilClosed))
        .remove(0)
    else {
        panic!()
    };
    let signer = page.state.trust.entries[0].0.clone();
    page.state.apply(Action::Distrust(signer));
    page.answer(while_trusted)
        .into_iter()
        .for_each(|late| _ = page.act(late));
    assert!(page.state.progress.is_some() && page.report().verdict == Unconfirmed);
    assert!(
        page.state
            .apply(Action::Download(Download::Json))
            .is_empty()
    );
}

#[test]
fn cancelling_stops_the_worker_and_an_unreadable_file_is_named() {
    let mut page = Page::default();
    let delivery = page.delivery(examples_named(&[PACKET]), Origin::Loose);
    page.state.apply(delivery);
    assert_eq!(
        (page.state.apply(Action::Cancel), page.verdicts()),
        (vec![Effect::RestartWorkers], vec![])
    );

    let delivery = page.delivery(examples_named(&[PACKET, "record.json"]), Origin::Loose);
    page.contents[1].clear();
    assert_eq!(
        page.act(delivery).state.results.reports[0].0,
        Address { file: 2, piece: 0 }
    );
    assert!(page.state.results.unreadable[0].starts_with(PACKET));
}

#[test]
fn a_result_waits_for_its_files_digest() {
    let (mut page, packet) = (Page::default(), Packet::of(&Ledger::started()).file());
    let delivery = page.delivery(vec![("a.json".into(), packet.clone())], Origin::Loose);
    let [Effect::Send(sorting)] = &page.state.apply(delivery)[..] else {
        panic!("one request")
    };
    let sorted = page.answer(sorting.clone()).remove(0);
    let [Effect::Send(hashing), Effect::Send(verifying)] = &page.state.apply(sorted)[..] else {
        panic!("two requests")
    };

    page.answer(verifying.clone())
        .into_iter()
        .for_each(|reply| _ = page.act(reply));
    assert!(page.state.is_empty() && page.state.progress.is_some());
    page.answer(hashing.clone())
        .into_iter()
        .for_each(|reply| _ = page.act(reply));
    assert_eq!(
        page.report().sha256.unwrap().to_string(),
        perito_testkit::sha256(packet)
    );
    assert!(page.verdicts() == [Unconfirmed] && page.rows().is_some());
}
