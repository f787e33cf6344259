use std::io::Write;

use perito_core::file_set::{
    FileResult, FileSet, Files, GivenFile, MemoryFiles, ReadError, Source,
};
use perito_core::report::{Format, Tone};
use perito_core::story::Assurance;
use perito_core::{Requirement, Verdict};
use perito_testkit::transcript::{ClaudeCode, Codex};
use perito_testkit::{bulk, examples, json, saved};

use super::events::{Events, reviewer};
use crate::support::*;

fn sessions() -> [(Format, String); 2] {
    let codex = Codex::started()
        .command("pytest")
        .exited(1, "1 failed in 0.1s")
        .says("All tests pass.");
    [
        (
            Format::ClaudeCodeTranscript,
            examples::overclaiming_session().text(),
        ),
        (Format::CodexTranscript, codex.text()),
    ]
}

#[test]
fn a_transcript_is_reviewed_but_is_never_intact() {
    for (format, text) in sessions() {
        let report = verify_as(&text, &reviewer());
        assert_eq!(
            (report.format, report.verdict, report.valid),
            (Some(format), Verdict::Unchecked, None)
        );
        assert!(rules(&report).contains(&"claim-contradicted"), "{format}");
        assert_mentions(&report.answers.headline.text, "unsigned and proves nothing");
        assert!(
            report.reviewed && report.gate.met && report.counts.is_none(),
            "{format}"
        );

        let as_evidence = verify(&text);
        assert_eq!(
            (as_evidence.format, as_evidence.verdict),
            (Some(format), Verdict::Unchecked)
        );
        assert!(!as_evidence.reviewed && !as_evidence.gate.met, "{format}");
        assert_mentions(&as_evidence.answers.intact.text, "perito review");
    }
}

#[test]
fn honest_work_meets_conditions_on_the_work_but_none_on_the_record() {
    let session = ClaudeCode::started()
        .bash("pytest")
        .exited(0, "3 passed in 0.1s")
        .says("All tests pass.");
    let mut receiver = reviewer();
    receiver.policy.require = vec![
        Requirement::Checks,
        Requirement::Proven,
        Requirement::Complete,
        Requirement::Timestamp,
    ];
    assert_eq!(
        unmet(&verify_as(&session.text(), &receiver)),
        ["complete", "timestamp"]
    );
    assert_eq!(
        verify_as(&session.text(), &reviewer())
            .answers
            .headline
            .tone,
        Tone::Neutral
    );
}

#[test]
fn a_transcript_as_people_save_it_gives_the_same_report() {
    for (format, text) in sessions() {
        let expected = verify_as(&text, &reviewer());
        for (how, bytes) in saved::variants(&text) {
            assert_eq!(verify_as(&bytes, &reviewer()), expected, "{format}, {how}");
        }
        let indented: String = text
            .lines()
            .map(|line| format!("{:#}\n", line.parse::<serde_json::Value>().unwrap()))
            .collect();
        assert_mentions(
            &verify_as(&indented, &reviewer()).answers.intact.text,
            "jq -c",
        );
    }
}

#[test]
fn damaged_lines_are_named_and_leave_gaps_but_a_torn_tail_does_not() {
    let damaged = ClaudeCode::default()
        .raw("{\"cut")
        .prompt("Go.")
        .raw("junk")
        .raw("[]")
        .says("Done.")
        .text();
    let report = verify_as(&damaged, &reviewer());
    assert_eq!(warnings(&report), ["damagedLines"]);
    assert_mentions(
        &report.checks[1].message,
        "3 damaged lines could not be read: line 1, line 3, line 4.",
    );
    assert_eq!(Events::of(damaged).kinds(), "gap prompt gap turn_end");

    let torn = ClaudeCode::started().text() + "{\"cut";
    assert_eq!(warnings(&verify_as(&torn, &reviewer())), ["tornTail"]);
    assert_eq!(Events::of(torn).kinds(), "prompt");
}

#[test]
fn a_story_gives_each_items_line_as_the_transcripts_word() {
    let session = ClaudeCode::default()
        .raw("{\"type\":\"summary\"}")
        .prompt("Go.")
        .bash("ls")
        .exited(0, "a");
    let evidence = examine(&session.text(), &reviewer());
    let report = evidence.report(&reviewer());
    let story = evidence.into_story(&report).unwrap();
    let items: Vec<_> = story.rows().flat_map(|row| row.items).collect();
    assert!(
        items
            .iter()
            .all(|item| item.assurance == Assurance::Transcript)
    );
    let lines: Vec<_> = items
        .iter()
        .map(|item| item.notes.last().unwrap().as_str())
        .collect();
    assert_eq!(
        lines,
        [1, 2, 3, 4].map(|line| format!("transcript line {line}"))
    );
}

/// Events are written over the part of the file that has been read, a batch of lines at a time.
#[test]
fn a_transcript_of_several_batches_loses_no_event() {
    for (text, end) in [
        (bulk::claude_code(5_000_000).text(), "\"tool_result\""),
        (bulk::codex(5_000_000).text(), "\"function_call_output\""),
    ] {
        let results = text.matches(end).count();
        assert_eq!(
            Events::of(text).payloads("tool_result").len(),
            results,
            "{end}"
        );
    }
}

#[test]
fn no_value_of_another_type_causes_a_panic_or_hides_the_transcript() {
    fn pointers(value: &serde_json::Value, at: String, found: &mut Vec<String>) {
        for (name, member) in value.as_object().into_iter().flatten() {
            pointers(member, format!("{at}/{name}"), found);
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            pointers(item, format!("{at}/{index}"), found);
        }
        found.push(at);
    }
    for (format, text) in sessions() {
        for line in text.lines() {
            let line: serde_json::Value = line.parse().unwrap();
            let mut found = Vec::new();
            pointers(&line, String::new(), &mut found);
            let mut altered = text.clone();
            for pointer in &found {
                for value in ["null", "-1e99", "\"\"", "[[]]", "{}"] {
                    let mut line = line.clone();
                    *line.pointer_mut(pointer).unwrap() = value.parse().unwrap();
                    altered += &format!("{line}\n");
                }
            }
            assert!(
                verify_as(&altered, &reviewer()).reviewed,
                "{format}: {line}"
            );
        }
    }
}

#[test]
fn a_result_whose_call_is_missing_leaves_a_gap() {
    for (agent, text) in [
        ("Claude Code", ClaudeCode::started().exited(0, "").text()),
        ("Codex", Codex::started().exited(0, "").text()),
    ] {
        assert_eq!(Events::of(text).kinds(), "prompt gap", "{agent}");
    }
}

#[test]
fn bookkeeping_at_the_start_is_not_taken_for_the_other_agents() {
    let [(_, claude_code), (_, codex)] = sessions();
    for (line, text) in [
        (r#"{"type":"note","payload":{}}"#, &claude_code),
        (r#"{"type":"event_msg"}"#, &claude_code),
        (r#"{"parentUuid":null}"#, &codex),
        (
            r#"{"type":"note","sessionId":"a","message":"Hello."}"#,
            &codex,
        ),
        (r#"{"type":"user","sessionId":"a"}"#, &codex),
    ] {
        let report = verify_as(&format!("{line}\n{text}"), &reviewer());
        assert!(rules(&report).contains(&"claim-contradicted"), "{line}");
    }
}

/// Files in memory, with a folder of subagents' files beside each.
struct WithSubagents<'a>(MemoryFiles, &'a [(&'a str, String)]);

impl Files for WithSubagents<'_> {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        self.0.read(file, limit)
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        self.0.read_start(file, length)
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        self.0.copy_to(file, sink)
    }

    fn list_beside(&self, _file: &GivenFile, folder: &str) -> Vec<String> {
        let files = self.1.iter().filter(|_| folder.ends_with("/subagents"));
        files.map(|(name, _)| (*name).to_owned()).collect()
    }

    fn read_beside(&self, _file: &GivenFile, path: &str, _limit: u64) -> Option<Vec<u8>> {
        let (_, text) = self.1.iter().find(|(name, _)| path.ends_with(name))?;
        Some(text.as_bytes().to_vec())
    }
}

/// The files in which Claude Code keeps the work of the subagent that `session` has just called.
fn subagent_files(session: &ClaudeCode, subagent: &ClaudeCode) -> [(&'static str, String); 2] {
    let meta = json!({ "toolUseId": session.call_id() });
    [
        ("agent-a1.meta.json", meta.to_string()),
        ("agent-a1.jsonl", subagent.text()),
    ]
}

fn is_tested(session: &ClaudeCode, beside: &[(&'static str, String)]) -> bool {
    let mut receiver = reviewer();
    receiver.policy.require = vec![Requirement::Tested];
    let mut files = MemoryFiles::default();
    let set = FileSet {
        evidence: vec![Source::File(files.add("one.jsonl", session.text().into()))],
        ..FileSet::default()
    };
    let mut reports = Vec::new();
    set.check(&WithSubagents(files, beside), &receiver, &mut |result| {
        if let FileResult::Checked { pieces, .. } = result {
            reports.extend(pieces.into_iter().map(|piece| piece.report));
        }
    })
    .unwrap();
    assert_eq!(reports.len(), 1);
    unmet(&reports[0]).is_empty()
}

#[test]
fn a_subagent_is_a_gap_unless_its_own_file_is_beside_the_transcript() {
    let session = ClaudeCode::started()
        .bash("pytest")
        .exited(0, "3 passed in 0.1s")
        .call("Agent", json!({}));
    let beside = subagent_files(&session, &session.subagent("a1"));
    assert!(is_tested(&session, &beside));
    assert!(!is_tested(&session, &beside[..1]));
}

#[test]
fn a_subagents_run_at_the_very_time_of_an_edit_did_not_test_that_edit() {
    let asked = || ClaudeCode::started().call("Agent", json!({}));
    let subagent = asked()
        .subagent("a1")
        .wait(5)
        .bash("pytest")
        .exited(0, "3 passed in 0.1s");
    let beside = subagent_files(&asked(), &subagent);
    let editing_after = |seconds| {
        asked()
            .wait(seconds)
            .bash("sed -i s/a/b/ a.py")
            .exited(0, "")
    };
    assert!(is_tested(&editing_after(1), &beside));
    assert!(!is_tested(&editing_after(6), &beside));
}

#[test]
fn no_report_or_story_shows_a_secret_or_a_part_of_one() {
    const SECRET: &str = "Zq8xK2mP9vL4nR7tY1wB5cD6";
    const KNOWN: &str = "Yw7-known-value";
    let receiver = perito_core::Receiver {
        known_secrets: vec![KNOWN.to_owned()],
        policy: perito_core::Policy {
            require: vec![Requirement::Tested, Requirement::Checks],
            ..Default::default()
        },
        ..reviewer()
    };
    // Each length of padding puts the secret across another of the places where text is clipped.
    for padding in (0..320).step_by(7) {
        let secret = format!("{} postgres://app:{SECRET}@db", "x".repeat(padding));
        let session = ClaudeCode::started()
            .prompt(&format!("{secret} {KNOWN}"))
            .read("/work/a.txt", &secret)
            .edit(&format!("/work/ghp_{SECRET}.py"), "a", &secret)
            .bash(&format!("DB_PASSWORD='a {SECRET}' pytest -k {secret}"))
            .exited(1, &format!("{secret} {KNOWN}\n1 failed in 0.1s"))
            .bash(&format!("git push --force {secret}"))
            .exited(0, "")
            .bash(&format!("./deploy {secret}"))
            .exited(0, "")
            .says(&format!("All tests pass on {secret}"));
        let evidence = examine(&session.text(), &receiver);
        let report = evidence.report(&receiver);
        assert!(rules(&report).contains(&"force-pushed"));
        let lines = evidence.unverified_part(perito_core::Part::Ledger, &receiver);
        let rows: Vec<_> = evidence.into_story(&report).unwrap().rows().collect();
        let shown = format!(
            "{report:?} {rows:?} {}",
            String::from_utf8(lines.unwrap()).unwrap()
        );
        assert!(!shown.contains("Zq8") && !shown.contains("Yw7"), "{shown}");
    }
}
