//! Evidence compared with ledgers, fuller packets, committed files and a head.

use perito_core::report::Disclosed;
use perito_core::{Policy, Receiver, Report};
use perito_testkit::{Edit, Key, Ledger, Packet, json, replace, sha256};

use crate::support::*;

const SECRET: &str = "sk-secret";

fn start() -> Ledger {
    Ledger::started().bash(&format!("KEY={SECRET} deploy {SECRET}"))
}

fn ledger() -> Ledger {
    start()
        .printed("ok")
        .bash("git push -f")
        .printed("forced")
        .says("Done.")
}

fn withholding() -> Packet {
    Packet::of(&ledger())
        .redact_secret(1, SECRET)
        .replace_in_line(1, SECRET, "[REDACTED:bearer]")
        .redact_payload(3)
        .stub(4)
}

#[track_caller]
fn assert_contradicted(report: &Report, words: &str) {
    assert_eq!(
        (report.valid, unmet(report), report.disclosed),
        (Some(true), vec!["with"], None)
    );
    assert_mentions(&report.gate.unmet[0].message, words);
}

#[test]
fn a_ledger_or_a_fuller_packet_discloses_what_was_withheld() {
    assert!(rules(&verify(&withholding())).is_empty());
    assert_mentions(
        &with(&withholding(), &ledger()).cross_checks[0].message,
        "2 redacted events and 1 stub.",
    );
    let crlf = ledger().text().replace('\n', "\r\n");
    let others: [(&str, &dyn AsFile); _] = [
        ("the ledger", &ledger()),
        ("the ledger with CRLF", &crlf),
        ("a longer ledger", &ledger().prompt("Later.")),
        (
            "a stranger's full packet",
            &Packet::of(&ledger()).sign(&Key::stranger()),
        ),
    ];
    check_cases(others, |other| {
        let report = with(&withholding(), other);
        assert_eq!(
            (report.disclosed, rules(&report)),
            (
                Some(Disclosed {
                    redacted: 2,
                    stubs: 1
                }),
                vec!["force-pushed"]
            )
        );
        assert!(
            report.gate.met
                && report.gate.cannot_tell.is_empty()
                && report.counts == verify(&withholding()).counts
        );
    });
    assert_eq!(
        with(&withholding(), &Packet::of_range(&ledger(), 3..=5).stub(1)).disclosed,
        Some(Disclosed {
            redacted: 1,
            stubs: 0
        })
    );
}

#[test]
fn a_fork_is_exposed_even_in_a_folder() {
    let fork = start().printed("failed");
    assert_contradicted(&with(&withholding(), &fork), "Event #2 differs");
    assert_contradicted(
        &compared_with(&Packet::of_range(&ledger(), 2..=5), &fork, false).report(&receiver()),
        "forked",
    );
    let relinked = Packet::of_range(&ledger(), 2..=2)
        .stub(0)
        .set("/predicate/range/prevHashBefore", sha256("x"))
        .set("/predicate/events/0/stub/prevHash", sha256("x"));
    assert_contradicted(&with(&relinked, &ledger()), "forked");

    // The packet ends before the fork, but was signed with the ledger's head.
    let early = Packet::of_range(&ledger(), 0..=2);
    assert!(with(&early, &ledger()).gate.met && with(&early, &start().printed("ok")).gate.met);
    let rewritten = start()
        .printed("ok")
        .bash("git push")
        .printed("")
        .says("Done.");
    assert_contradicted(&with(&early, &rewritten), "#5 is not the head");
    let all_but_the_head = Packet::of_range(&start().printed("ok"), 0..=1);
    assert_contradicted(&with(&all_but_the_head, &fork), "#2 is not the head");
}

#[test]
fn a_fork_is_exposed_although_the_packet_commits_to_that_file() {
    let fork = start().printed("failed");
    let reference = json!({ "source": "file", "uri": "copy", "sha256": sha256(fork.text()) });
    let packet = Packet::of(&ledger().event("external_evidence", "system", reference));
    assert_contradicted(&with(&packet, &fork), "Event #2 differs");
}

#[test]
fn a_redaction_that_says_something_else_is_exposed() {
    let packet = || Packet::of(&ledger());
    let rewritten = [
        (
            "another command, with no mark",
            packet()
                .replace_in_line(3, "push -f", "status")
                .mark_redacted(3),
        ),
        (
            "other text between the marks",
            packet()
                .redact_secret(1, SECRET)
                .replace_in_line(1, "deploy", "ls"),
        ),
        (
            "other text before a mark",
            packet()
                .redact_secret(1, SECRET)
                .replace_in_line(1, "KEY", "PATH"),
        ),
        (
            "a mark that replaces nothing",
            packet()
                .replace_in_line(3, "push", "push[REDACTED:home]")
                .mark_redacted(3),
        ),
        (
            "marks that leave too little text",
            packet()
                .replace_in_line(
                    3,
                    "push -f",
                    "[REDACTED:home] [REDACTED:home] [REDACTED:home]",
                )
                .mark_redacted(3),
        ),
        (
            "no payload and another actor",
            packet()
                .redact_payload(3)
                .replace_in_line(3, "agent", "human"),
        ),
        (
            "no payload and a renamed member",
            packet()
                .redact_payload(3)
                .replace_in_line(3, "\"termId\"", "\"termID\""),
        ),
        (
            "no payload and a member left out",
            packet()
                .redact_payload(3)
                .replace_in_line(3, "\"turnId\":\"turn-1\",", ""),
        ),
        (
            "an invented payload",
            packet().redact_payload(3).replace_in_line(
                3,
                "\"manual\"",
                "\"manual\",\"tool\":\"Read\"",
            ),
        ),
    ];
    assert_contradicted(&with(&packet(), &rewritten[0].1), "in that file");
    check_cases(rewritten, |dishonest| {
        assert_contradicted(
            &with(&dishonest, &ledger()),
            "rewritten to say something else",
        );
    });
    assert_contradicted(
        &with(
            &packet()
                .stub(3)
                .set("/predicate/events/3/stub/kind", "prompt"),
            &ledger(),
        ),
        "stub of kind",
    );
    assert!(
        with(
            &packet()
                .mark_redacted(3)
                .stub(2)
                .remove("/predicate/events/2/stub/kind"),
            &ledger()
        )
        .gate
        .met
    );
}

#[test]
fn a_named_file_must_match_something_and_one_that_came_along_leaves_no_mark() {
    let all_stubs = (0..6).fold(Packet::of(&ledger()), Packet::stub);
    let unrelated: [(&str, &dyn AsFile); _] = [
        ("another ledger", &Ledger::default().prompt("Other.")),
        ("plain text", &"notes".to_owned()),
        ("a packet of stubs only", &all_stubs),
    ];
    check_cases(unrelated, |other| {
        assert_contradicted(&with(&withholding(), other), "matches nothing");
        let report = compared_with(&withholding(), other, false).report(&receiver());
        assert!(report.gate.met && report.cross_checks.is_empty());
    });
    assert_contradicted(
        &with(&Packet::of_range(&ledger(), 3..=5), &start()),
        "matches nothing",
    );
    assert_contradicted(
        &with(
            &withholding(),
            &replace(&ledger().text(), "push -f", "status"),
        ),
        "not intact",
    );
}

#[test]
fn only_a_transcript_may_match_by_its_beginning() {
    let committing = |source: &str, texts: &[&str]| {
        let commit = |ledger: Ledger, text: &&str| {
            ledger.event(
                "external_evidence",
                "system",
                json!({ "source": source, "uri": "s.jsonl", "sha256": sha256(text), "bytes": text.len() }),
            )
        };
        Packet::of(&texts.iter().fold(Ledger::started(), commit))
    };
    let transcript = |texts| committing("claude-code-transcript", texts);
    let file = "first line\nsecond line\n".to_owned();
    assert_mentions(
        &with(&transcript(&["first", "first line\n"]), &file).cross_checks[0].message,
        "first 11 of 23 bytes",
    );
    assert_mentions(
        &with(
            &transcript(&["first line\nsecond line\n"])
                .replace_in_line(1, ":23", ":5")
                .mark_redacted(1),
            &file,
        )
        .cross_checks[0]
            .message,
        "All of it",
    );
    assert!(
        with(
            &transcript(&["first", "first line\nsecond line\nthird"]),
            &file
        )
        .gate
        .met,
        "an earlier copy"
    );
    assert_contradicted(
        &with(&transcript(&["first", "first LINE\n"]), &file),
        "after them",
    );
    assert_contradicted(
        &with(&transcript(&["first", "first line\nsecond LINE\n"]), &file),
        "after them",
    );
    let unmatched = [
        ("an empty transcript", transcript(&[""])),
        ("another beginning", transcript(&["other"])),
        (
            "a file that is not a transcript",
            committing("file", &["first line\n"]),
        ),
    ];
    check_cases(unmatched, |packet| {
        assert_contradicted(&with(&packet, &file), "matches nothing");
    });
}

#[test]
fn instruction_files_are_matched_by_digest() {
    let instructions = perito_testkit::examples::INSTRUCTIONS.to_owned();
    let packets = [
        (
            "named by a prompt",
            Packet::of(&perito_testkit::examples::careful_work()),
        ),
        (
            "named by the predicate",
            Packet::of(&ledger()).with_process_context(),
        ),
    ];
    check_cases(packets, |packet| {
        assert!(with(&packet, &instructions).gate.met);
        assert_contradicted(
            &with(&packet, &format!("{instructions}Or do.")),
            "matches nothing",
        );
        assert_contradicted(
            &with(&packet, &instructions.replace('\n', "\r\n")),
            "line ends",
        );
    });
}

#[test]
fn a_head_must_be_recomputed_or_disclosed() {
    let at = |head: &str| Receiver {
        policy: Policy {
            head: Some(head.parse().unwrap()),
            ..Policy::default()
        },
        ..receiver()
    };
    let message = |seq| {
        verify_as(&withholding(), &at(&ledger().head_at(seq)))
            .cross_checks
            .remove(0)
            .message
    };
    assert_mentions(&message(5), "back only to the nearest withheld event, #4");
    assert_mentions(&message(0), "back to the first event");
    for head in [
        ledger().head_at(3),
        ledger().head_at(4),
        format!("5:{}", sha256("x")),
        ledger().prompt("x").head_at(6),
    ] {
        assert_eq!(
            unmet(&verify_as(&withholding(), &at(&head))),
            ["head"],
            "{head}"
        );
    }
    assert!(
        compared_with(&withholding(), &ledger(), true)
            .report(&at(&ledger().head_at(4)))
            .gate
            .met
    );
    assert_eq!(
        unmet(&verify_as(
            &perito_testkit::proctor::Run::honest().receipt(),
            &at(&ledger().head_at(0))
        )),
        ["head"]
    );
}
