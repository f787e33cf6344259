//! Giving the page an agent's transcript.

use perito_core::Verdict::Unchecked;
use perito_testkit::json;
use perito_testkit::transcript::{ClaudeCode, Codex};

use super::page::*;
use crate::protocol::Origin;
use crate::state::Move;

const TRANSCRIPT: &str = "session.transcript.jsonl";

#[test]
fn a_transcript_alone_is_reviewed_and_the_next_one_joins_it() {
    let mut page = Page::default();
    assert_eq!(page.drop_examples(&[TRANSCRIPT]).verdicts(), [Unchecked]);
    assert!(page.report().reviewed && !page.report().findings.is_empty());
    assert!(page.steps().len() > 3);

    page.drop_file(
        "next.jsonl",
        format!("{{\"cut\n{}", Codex::started().text()),
    );
    assert_eq!(page.verdicts(), [Unchecked; 2]);
    page.go(Move::Open(1));
    assert!(page.report().file == "next.jsonl" && page.report().has_damaged_lines());
}

#[test]
fn a_transcript_that_matches_no_evidence_is_reviewed_beside_it() {
    for origin in [Origin::Loose, Origin::Folder] {
        for evidence in [PACKET, "refund-fix.ledger.jsonl"] {
            let mut page = Page::default();
            page.drop_examples(&[evidence]);
            page.give(examples_named(&[TRANSCRIPT]), origin);
            let reviewed = page.state.results.each_report().map(|it| it.reviewed);
            assert_eq!(reviewed.collect::<Vec<_>>(), [false, true], "{evidence}");
            page.go(Move::Open(1));
            assert!(!page.report().findings.is_empty(), "{evidence}");
            assert!(page.steps().len() > 3, "{evidence}");
        }
    }
}

#[test]
fn a_sessions_folder_brings_its_subagents_work() {
    let launched = ClaudeCode::started().call("Agent", json!({}));
    let subagent = launched
        .subagent("a1")
        .bash("git push --force")
        .exited(0, "");
    let session = launched.wait(10).result("", json!({ "agentId": "a1" }));
    let files = vec![
        ("all/s.jsonl".into(), session.text().into()),
        (
            "all/s/subagents/agent-a1.jsonl".into(),
            subagent.text().into(),
        ),
    ];
    let mut page = Page::default();
    assert_eq!(page.give(files, Origin::Folder).verdicts(), [Unchecked]);
    assert_eq!(page.report().findings[0].rule.name(), "force-pushed");
    assert!(page.state.results.unused.is_empty());
}

#[test]
fn an_export_of_opencode_is_reviewed_with_the_export_of_its_subagent() {
    let export = |id: &str, tool: &str| {
        let state = json!({
            "status": "completed",
            "input": { "command": "git push --force" },
            "metadata": { "exit": 0, "sessionId": "ses_child" },
        });
        let messages = json!([{ "parts": [{ "type": "tool", "tool": tool, "state": state }] }]);
        format!("{{\n\"info\": {{\"id\": \"{id}\"}},\n\"messages\": {messages:#}\n}}")
    };
    let files = vec![
        ("all/a.json".into(), export("ses_main", "task").into()),
        ("all/b.json".into(), export("ses_child", "bash").into()),
    ];
    let mut page = Page::default();
    page.give(files, Origin::Folder).go(Move::Open(0));
    assert!(page.report().reviewed && page.report().file == "all/a.json");
    assert_eq!(page.report().findings.len(), 1);
}
