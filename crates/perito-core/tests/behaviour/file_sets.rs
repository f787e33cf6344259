//! Sets of files: what a folder may skip, and what compared files must match.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use perito_core::file_set::{
    FileResult, FileSet, Files, GivenFile, MemoryFiles, ReadError, SkipReason, Source,
};
use perito_core::report::Tone;
use perito_core::{FileKind, Input, Purpose, Receiver, Report, SigstoreRoot, Verdict};
use perito_testkit::dunstan::Record;
use perito_testkit::proctor::Run;
use perito_testkit::sigstore::Signing;
use perito_testkit::{Edit, Key, Ledger, Packet, base64, dsse, json, replace, sha256};
use serde_json::Value;

use crate::support::*;

fn packet() -> Value {
    Packet::of(&Ledger::started()).sign(&Key::sender())
}

fn envelope_about(subjects: &[(&str, &str)]) -> Value {
    let subjects: Vec<Value> = subjects
        .iter()
        .map(|(name, content)| json!({ "name": name, "digest": { "sha256": sha256(content) } }))
        .collect();
    dsse::sign(
        &dsse::provenance("", b"").set("/subject", subjects),
        &Key::sender(),
    )
}

#[derive(Debug, PartialEq)]
enum Fate {
    Checked(Verdict),
    Skipped(SkipReason),
    Ignored,
}

/// What becomes of a file that lies in a folder beside a good packet.
fn fate_in_folder(name: &str, file: &dyn AsFile) -> Fate {
    let mut files = MemoryFiles::default();
    let set = FileSet {
        evidence: vec![folder(
            &mut files,
            "d",
            &[(name, file), ("good.json", &packet())],
        )],
        ..FileSet::default()
    };
    match results_of(&set, &files).as_slice() {
        [FileResult::Checked { pieces, .. }, _] => Fate::Checked(pieces[0].report.verdict),
        [FileResult::Skipped { reason, .. }, _] => Fate::Skipped(*reason),
        [FileResult::Ignored(_), _] => Fate::Ignored,
        _ => panic!("{name}: unexpected results"),
    }
}

#[test]
fn wrapped_evidence_is_unchecked_and_named_for_what_it_is() {
    let envelope = packet()["envelope"].clone();
    let bundle = json!({ "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "dsseEnvelope": envelope });
    let cases = [
        ("an array", json!([packet()]), "JSON array"),
        (
            "an array that starts with something else",
            json!([1, packet()]),
            "JSON array",
        ),
        (
            "an array of ledger events",
            json!([Ledger::started().event_at(0)]),
            "JSON array",
        ),
        (
            "an API's answer",
            json!({ "data": { "items": [{ "packet": packet() }] } }),
            "proof packet inside",
        ),
        (
            "a member",
            json!({ "receipt": Run::honest().receipt() }),
            "Proctor receipt inside",
        ),
        (
            "a string",
            json!({ "body": packet().to_string() }),
            "inside one of its strings",
        ),
        (
            "base64",
            json!({ "content": base64(packet().to_string()) }),
            "inside one of its strings",
        ),
        (
            "a bare statement",
            dsse::provenance("a", b"a"),
            "bare in-toto statement",
        ),
        (
            "a statement with only its type",
            dsse::provenance("a", b"a").remove("/subject"),
            "bare in-toto statement",
        ),
        (
            "a statement without its type",
            dsse::provenance("a", b"a").remove("/_type"),
            "bare in-toto statement",
        ),
        (
            "an old link",
            json!({ "signed": { "_type": "link" }, "signatures": [] }),
            "in-toto link",
        ),
        (
            "a bundle in another wrapper",
            json!({ "results": [{ "bundle": bundle }] }),
            "Sigstore bundle",
        ),
    ];
    for (case, file, words) in cases {
        assert_eq!(
            fate_in_folder("x.json", &file),
            Fate::Checked(Verdict::Unchecked),
            "{case}"
        );
        let report = verify(&file);
        assert_eq!(report.valid, None, "{case}");
        assert!(
            report.answers.intact.text.contains(words),
            "{case}: {}",
            report.answers.intact.text
        );
    }
    let lines = format!("{{}}\n{}\n", json!({ "wrapped": packet() }));
    assert_eq!(
        fate_in_folder("x.jsonl", &lines),
        Fate::Checked(Verdict::Unchecked)
    );
}

#[test]
fn no_damaged_member_name_hides_evidence_in_a_folder() {
    let (record, signature) = Record::typical(true).signed(&Key::sender());
    let hosted = json!({ "record": record.to_string(), "signature": signature });
    let files = [
        packet(),
        packet()["envelope"].clone(),
        Run::honest().receipt(),
        record.clone(),
        hosted,
        Ledger::started().event_at(0),
    ];
    for file in files {
        for name in file.as_object().unwrap().keys() {
            let damaged = file
                .clone()
                .set(&format!("/{name}x"), file[name].clone())
                .remove(&format!("/{name}"));
            let fate = fate_in_folder("x.json", &damaged);
            assert!(
                matches!(fate, Fate::Checked(verdict) if verdict != Verdict::Verified),
                "{name} in {file}: {fate:?}"
            );
        }
    }
    let other_type = replace(&record.to_string(), "dunstan/record", "dunstam/record");
    assert_eq!(
        fate_in_folder("x.json", &other_type),
        Fate::Checked(Verdict::Invalid)
    );
}

#[test]
fn a_folder_skips_only_what_bears_no_mark_of_evidence() {
    let apple_double = b"\0\x05\x16\x07\0\x02\0\0Mac OS X".to_vec();
    let text = |text: &str| text.as_bytes().to_vec();
    let invalid = || Fate::Checked(Verdict::Invalid);
    let cases = [
        (
            "package.json",
            text("{}"),
            Fate::Skipped(SkipReason::OtherJson),
        ),
        (
            "chat.jsonl",
            text("{}\n{}\n"),
            Fate::Skipped(SkipReason::OtherJson),
        ),
        (
            "jws.json",
            text(r#"{"payload":"e30","signatures":[{"signature":"AA"}]}"#),
            Fate::Skipped(SkipReason::OtherJson),
        ),
        (
            "._x.proofpack.json",
            apple_double.clone(),
            Fate::Skipped(SkipReason::MacMetadata),
        ),
        (
            "notes.md",
            text("A \"payloadType\" is part of an envelope."),
            Fate::Ignored,
        ),
        ("Cargo.toml", text("[package]"), Fate::Ignored),
        (".eslintrc", text("{ // a comment\n}"), Fate::Ignored),
        ("x.proofpack.json", apple_double, invalid()),
        (
            "._x.proofpack.json",
            packet().bytes(),
            Fate::Checked(Verdict::Verified),
        ),
        (
            "renamed.txt",
            packet().bytes(),
            Fate::Checked(Verdict::Verified),
        ),
        ("cut-short.bak", packet().bytes()[..300].to_vec(), invalid()),
        (
            "repeated-name.txt",
            text(r#"{"payload":"e30","payload":"e30","signatures":[{"sig":"AA"}]}"#),
            invalid(),
        ),
        (
            "under-a-repeated-name.txt",
            text(&format!(r#"{{"a":{},"a":1}}"#, packet())),
            invalid(),
        ),
        ("x.proofpack.json.gz", b"\x1f\x8b\x08".to_vec(), invalid()),
        ("a.json", text("{"), invalid()),
        ("a.json", text(""), invalid()),
        ("a.jsonl", text("{}\n{\n"), invalid()),
        ("a.ProofPack.json", text("{}"), invalid()),
        ("a.receipt.json", text("{}"), invalid()),
        ("a.intoto.jsonl", text("{}"), invalid()),
    ];
    for (name, file, expected) in cases {
        assert_eq!(
            fate_in_folder(name, &file),
            expected,
            "{name}: {:.40}",
            String::from_utf8_lossy(&file)
        );
    }
}

#[test]
fn a_signature_beside_a_file_or_a_line_beside_an_envelope_is_never_skipped() {
    let mut files = MemoryFiles::default();
    let lines = format!("{}\n{{}}\n", packet()["envelope"]);
    let contents: [(&str, &dyn AsFile); 3] = [
        ("a.json", &json!({})),
        ("a.json.sig", &String::new()),
        ("b.jsonl", &lines),
    ];
    let set = FileSet {
        evidence: vec![folder(&mut files, "d", &contents)],
        ..FileSet::default()
    };
    let verdicts: Vec<Verdict> = reports_of(&set, &files)
        .iter()
        .map(|report| report.verdict)
        .collect();
    assert_eq!(
        verdicts,
        [Verdict::Invalid, Verdict::Verified, Verdict::Invalid]
    );
}

/// The reports on a file of evidence that is compared with the folder `dist`.
fn with_folder(evidence: &dyn AsFile, contents: &[(&str, &str)]) -> Vec<Report> {
    let mut files = MemoryFiles::default();
    let texts: Vec<String> = contents.iter().map(|(_, text)| text.to_string()).collect();
    let contents: Vec<(&str, &dyn AsFile)> = contents
        .iter()
        .zip(&texts)
        .map(|((name, _), text)| (*name, text as &dyn AsFile))
        .collect();
    let set = FileSet {
        evidence: vec![Source::File(files.add("evidence", evidence.bytes()))],
        compared: vec![folder(&mut files, "dist", &contents)],
        ..FileSet::default()
    };
    reports_of(&set, &files)
}

#[test]
fn a_folder_must_match_once_and_none_of_its_files_may_contradict() {
    let evidence = envelope_about(&[
        ("a.txt", "a"),
        ("b.txt", "b"),
        ("linux/app", "linux"),
        ("darwin/app", "darwin"),
    ]);
    type NamesAndContents = &'static [(&'static str, &'static str)];
    let cases: [(&str, NamesAndContents, bool); _] = [
        ("one artifact", &[("a.txt", "a")], true),
        (
            "a renamed artifact and a stranger",
            &[("c.txt", "a"), ("README", "?")],
            true,
        ),
        (
            "a build that the envelope is not about",
            &[("linux/app", "linux"), ("windows/app", "windows")],
            true,
        ),
        ("an empty folder", &[], false),
        ("only strangers", &[("README", "?")], false),
        ("a tampered artifact", &[("a.txt", "evil")], false),
        (
            "a tampered artifact beside a good one",
            &[("a.txt", "a"), ("b.txt", "evil")],
            false,
        ),
        (
            "a tampered artifact in a subfolder",
            &[("a.txt", "a"), ("sub/b.txt", "evil")],
            false,
        ),
        (
            "two artifacts swapped",
            &[("a.txt", "b"), ("b.txt", "a")],
            false,
        ),
        (
            "one build under the name of another",
            &[("linux/app", "darwin")],
            false,
        ),
    ];
    for (case, contents, is_met) in cases {
        assert_eq!(
            with_folder(&evidence, contents)[0].gate.met,
            is_met,
            "{case}"
        );
    }
}

#[test]
fn a_packet_in_the_compared_folder_is_no_match_for_itself() {
    let mut files = MemoryFiles::default();
    let set = FileSet {
        evidence: vec![Source::File(files.add("./d/p.json", packet().bytes()))],
        compared: vec![folder(&mut files, "d", &[("p.json", &packet())])],
        ..FileSet::default()
    };
    assert_eq!(unmet(&reports_of(&set, &files)[0]), ["with"]);
}

#[test]
fn in_a_file_of_envelopes_a_compared_file_needs_to_match_only_one() {
    let lines = [("a.txt", "a"), ("b.txt", "b"), ("b.txt", "b, built again")]
        .map(|subject| format!("{}\n", envelope_about(&[subject])));
    let cases = [
        ("b.txt", "b", true),
        ("a.txt", "a", true),
        ("a.txt", "b", false),
        ("b.txt", "evil", false),
        ("c.txt", "c", false),
    ];
    for (name, content, is_met) in cases {
        let mut files = MemoryFiles::default();
        let set = FileSet {
            evidence: vec![Source::File(
                files.add("all.intoto.jsonl", lines.concat().into()),
            )],
            compared: vec![Source::File(files.add(name, content.into()))],
            ..FileSet::default()
        };
        assert_eq!(
            reports_of(&set, &files)
                .iter()
                .all(|report| report.gate.met),
            is_met,
            "{name} holding {content}"
        );
    }
}

/// Counts how often files are streamed, and fails every read after a given number.
struct WatchedFiles {
    files: MemoryFiles,
    streams: AtomicUsize,
    most_streams: usize,
}

impl Files for WatchedFiles {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        self.files.read(file, limit)
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        self.files.read_start(file, length)
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        if self.streams.fetch_add(1, Ordering::Relaxed) >= self.most_streams {
            return Err(ReadError::new(&file.name, "it is gone"));
        }
        self.files.copy_to(file, sink)
    }
}

/// Packets that each refer to the start of a transcript of their own, and those transcripts.
fn packets_with_transcripts(count: usize, most_streams: usize) -> (FileSet<'static>, WatchedFiles) {
    let mut files = MemoryFiles::default();
    let mut set = FileSet::default();
    let mut transcripts = Vec::new();
    for number in 0..count {
        let start = format!("{number} {}\n", "x".repeat(number));
        let reference = json!({ "uri": "t", "source": "claude-code-transcript", "sha256": sha256(&start), "bytes": start.len() });
        let packet = Packet::of(&Ledger::default().event("external_evidence", "system", reference));
        set.evidence
            .push(Source::File(files.add("packet", packet.file())));
        transcripts.push(perito_core::file_set::FolderEntry::File(
            files.add("t/log", (start + "later\n").into()),
        ));
    }
    set.compared.push(Source::Folder {
        name: "t".into(),
        entries: transcripts,
    });
    (
        set,
        WatchedFiles {
            files,
            streams: AtomicUsize::new(0),
            most_streams,
        },
    )
}

#[test]
fn each_transcript_is_read_twice_however_many_packets_there_are() {
    let (set, files) = packets_with_transcripts(300, usize::MAX);
    let reports = reports_of(&set, &files);
    assert!(
        reports
            .iter()
            .all(|report| report.cross_checks[0].message.contains("Its first") && report.gate.met)
    );
    assert_eq!((reports.len(), files.streams.into_inner()), (300, 600));
}

#[test]
fn a_compared_file_that_can_no_longer_be_read_is_an_error_and_not_a_mismatch() {
    let (set, files) = packets_with_transcripts(1, 1);
    let error = set
        .check(&files, &receiver(), &mut |_| panic!("no result is final"))
        .unwrap_err();
    assert_eq!(error.to_string(), "cannot read t/log: it is gone");
}

#[test]
fn a_compared_file_past_a_limit_has_the_limit_named() {
    let too_many_events = Ledger::started().text() + &"0\n".repeat(perito_core::limits::EVENTS);
    assert_mentions(
        &with(&packet(), &too_many_events).gate.unmet[0].message,
        "limit of 3000000 events",
    );
    let long_report = Record::typical(true).report() + &" ".repeat(9 << 20);
    let report = with(
        &Record::typical(true).signed(&Key::sender()).0,
        &long_report,
    );
    assert_mentions(&report.gate.unmet[0].message, "limit of 8 MiB");
}

#[test]
fn unsigned_members_are_named_in_a_warning() {
    let cases = [
        ("a packet", packet()),
        ("an envelope", packet()["envelope"].clone()),
    ];
    for (case, file) in cases {
        assert!(
            !warnings(&verify(&file)).contains(&"unreadMembers"),
            "{case}"
        );
        let report = verify(&file.set("/status", "PASSED"));
        assert_eq!(report.verdict, Verdict::Verified, "{case}");
        let notes: Vec<String> = report
            .sections()
            .iter()
            .flat_map(|section| &section.lines)
            .map(|line| line.text())
            .collect();
        assert!(
            notes
                .iter()
                .any(|note| note.contains("not read") && note.contains("status")),
            "{case}: {notes:?}"
        );
    }
}

#[test]
fn a_broken_timestamp_shows_in_the_headline() {
    let stamped = Packet::stamp(packet(), &perito_testkit::authority::Authority::default());
    let report = verify(&stamped.set("/timestamp/token", base64("junk")));
    assert_eq!(
        (report.verdict, report.answers.headline.tone),
        (Verdict::Verified, Tone::Caution)
    );
    assert_mentions(&report.answers.headline.short, "timestamp is broken");
}

#[test]
fn a_broken_timestamp_shows_in_the_title() {
    let stamped = Packet::stamp(packet(), &perito_testkit::authority::Authority::default());
    let title = verify(&stamped.set("/timestamp/token", base64("junk"))).title();
    assert_eq!(title.tone, Tone::Caution);
    assert_mentions(&title.short, "timestamp is broken");
}

#[test]
fn only_a_review_leaves_a_file_to_its_session_and_only_if_that_is_there() {
    let cases = [
        ("verifying", (Purpose::Verify, "one.jsonl")),
        ("reviewing another session", (Purpose::Review, "two.jsonl")),
    ];
    check_cases(cases, |(purpose, session)| {
        let mut files = MemoryFiles::default();
        let contents: [(&str, &dyn AsFile); 2] = [
            ("one/subagents/x.proofpack.json", &json!({})),
            (session, &Ledger::started()),
        ];
        let set = FileSet {
            evidence: vec![folder(&mut files, "d", &contents)],
            ..FileSet::default()
        };
        let receiver = Receiver {
            purpose,
            ..receiver()
        };
        let mut results = Vec::new();
        set.check(&files, &receiver, &mut |result| results.push(result))
            .unwrap();
        assert!(matches!(&results[0], FileResult::Checked { pieces, .. }
            if pieces[0].report.verdict == Verdict::Invalid));
    });
}

#[test]
fn a_packet_is_compared_with_each_of_several_ledgers() {
    let start = || Ledger::started().bash("ls");
    let (ledger, fork) = (start().printed("a"), start().printed("b"));
    for ledgers in [[&ledger, &fork], [&fork, &ledger]] {
        let texts = ledgers.map(Ledger::text);
        let contents = [("1.jsonl", &*texts[0]), ("2.jsonl", &*texts[1])];
        let report = with_folder(&Packet::of(&ledger), &contents).remove(0);
        assert_eq!(unmet(&report), ["with"]);
        assert_mentions(&report.gate.unmet[0].message, "Event #2 differs");
    }
}

#[test]
fn what_comes_as_a_packets_bundle_must_be_a_whole_one() {
    let signing = Signing::of_file(&packet().bytes());
    let mut receiver = trusting(&Key::sender());
    receiver
        .trust
        .add_sigstore_roots(SigstoreRoot::read_all(&signing.trusted_root().bytes()).unwrap());
    let verify_with = |bundle: String| {
        let input = Input {
            bundle: Some(bundle),
            ..Input::new("file", packet().bytes())
        };
        perito_core::verify(input, &receiver).remove(0)
    };
    let bundle = signing.bundle().to_string();
    assert_eq!(verify_with(bundle.clone()).verdict, Verdict::Verified);
    let cases = [
        (
            "a repeated name",
            (bundle.replacen('{', r#"{"a":1,"a":2,"#, 1), "In this file,"),
        ),
        ("a packet", (packet().to_string(), "not a whole Sigstore")),
    ];
    check_cases(cases, |(bundle, words)| {
        let report = verify_with(bundle);
        assert_eq!(report.verdict, Verdict::Invalid);
        assert_mentions(&failure(&report).message, words);
    });
}

#[test]
fn a_damaged_bundle_beside_a_named_packet_is_not_passed_over() {
    let mut files = MemoryFiles::default();
    let set = FileSet {
        evidence: vec![Source::File(files.add("p.json", packet().bytes()))],
        signatures: vec![files.add("p.json.sigstore.json", b"{".to_vec())],
        ..FileSet::default()
    };
    let report = reports_of(&set, &files).remove(0);
    assert_eq!(report.verdict, Verdict::Invalid);
    assert_mentions(&failure(&report).message, "not a whole Sigstore bundle");
}

#[test]
fn a_file_that_is_wrapped_or_named_like_evidence_is_taken_for_evidence() {
    let transcript = json!({ "type": "user", "sessionId": "s", "uuid": "u", "message": { "role": "user", "content": "Hi" } });
    let kind = |name, file: &Value| FileKind::of(name, file.to_string().as_bytes());
    assert_eq!(kind("s.jsonl", &transcript), FileKind::Transcript);
    assert_eq!(kind("s.proofpack.json", &transcript), FileKind::Evidence);
    assert_eq!(kind("x", &json!({ "a": packet() })), FileKind::Evidence);
}
