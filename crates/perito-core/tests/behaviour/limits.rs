//! Past a limit, evidence is `unchecked` and the limit is named.

use perito_core::file_set::{FileSet, MemoryFiles, Source};
use perito_core::{Input, Report, Verdict, limits};
use perito_testkit::{Key, Ledger, Packet, dsse, json, replace};

use crate::support::*;

#[track_caller]
fn assert_refused(report: &Report, limit: &str) {
    assert_eq!((report.verdict, report.valid), (Verdict::Unchecked, None));
    assert_mentions(&report.answers.intact.text, limit);
}

#[test]
fn nesting_past_the_limit_is_unchecked_at_every_layer() {
    let deep = "[".repeat(200) + &"]".repeat(200);
    let ledger = Ledger::default().event_written_as("prompt", "human", json!({ "a": 0 }), |line| {
        replace(&line, "0}", &format!("{deep}}}"))
    });
    let files: [(&str, &dyn AsFile); _] = [
        ("the file", &deep),
        (
            "a packet's statement",
            &Packet::wrap(deep.as_bytes(), &Key::sender()),
        ),
        ("an event", &Packet::of(&ledger)),
        (
            "an envelope's payload",
            &dsse::envelope(dsse::IN_TOTO, deep.as_bytes(), &[&Key::sender()]),
        ),
        // A deep last line is not a torn one.
        ("a ledger's last line", &(Ledger::started().text() + &deep)),
    ];
    check_cases(files, |file| assert_refused(&verify(file), "128 levels"));
}

#[test]
fn a_file_past_the_limit_is_unchecked_whether_or_not_it_was_read() {
    // Zeroed memory costs nothing until it is touched.
    let huge = Input::new("file", vec![0; limits::FILE_BYTES as usize + 1]);
    assert_refused(&perito_core::verify(huge, &receiver())[0], "512 MiB");
    let mut files = MemoryFiles::default();
    let unread = files.add("file", vec![0; limits::FILE_BYTES as usize + 1]);
    let set = FileSet {
        evidence: vec![Source::File(unread)],
        ..FileSet::default()
    };
    assert_refused(&reports_of(&set, &files)[0], "512 MiB");
}

#[test]
fn junk_after_a_good_line_is_not_all_read() {
    let ledger = Ledger::started().text() + &"x\n".repeat(100_000);
    let evidence = examine(&ledger, &receiver());
    let report = evidence.report(&receiver());
    assert_mentions(&failure(&report).message, "Line 2");
    assert!(evidence.into_unverified_story(&report).unwrap().row_count() < 10_000);
}

#[test]
fn one_event_too_many_is_refused_and_not_left_out() {
    let ledger = Ledger::started().text() + &"0\n".repeat(limits::EVENTS);
    let statement = format!(
        r#"{{"predicate":{{"events":[0{}]}}}}"#,
        ",0".repeat(limits::EVENTS)
    );
    let files: [(&str, &dyn AsFile); _] = [
        ("a ledger", &ledger),
        (
            "a packet",
            &Packet::wrap(statement.as_bytes(), &Key::sender()),
        ),
    ];
    check_cases(files, |file| {
        assert_refused(&verify(file), "limit of 3000000 events")
    });
}
