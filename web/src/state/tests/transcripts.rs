//! Giving the page an agent's transcript.

use perito_core::Verdict::{Unchecked, Unconfirmed};
use perito_testkit::json;
use perito_testkit::transcript::{ClaudeCode, Codex};

use super::page::*;
use crate::protocol::Origin;
use crate::state::Action;

const TRANSCRIPT: &str = "session.transcript.jsonl";

#[test]
fn a_transcript_alone_is_reviewed_and_the_next_one_joins_it() {
    let mut page = Page::default();
    assert_eq!(page.drop_examples(&[TRANSCRIPT]).verdicts(), [Unchecked]);
    assert!(page.report().reviewed && !page.report().findings.is_empty());
    assert!(page.rows().is_some_and(|rows| rows.total > 3));

    page.drop_file(
        "next.jsonl",
        format!("{{\"cut\n{}", Codex::started().text()),
    );
    assert_eq!(page.verdicts(), [Unchecked; 2]);
    page.act(Action::Open(1));
    assert!(page.report().file == "next.jsonl" && page.report().has_damaged_lines());
}

#[test]
fn beside_evidence_a_transcript_is_only_a_file_to_compare_with() {
    let mut together = Page::default();
    together.drop_examples(&[PACKET, TRANSCRIPT]);
    let mut afterwards = Page::default();
    afterwards
        .drop_examples(&[PACKET])
        .drop_examples(&[TRANSCRIPT]);
    for (name, page) in [("together", together), ("afterwards", afterwards)] {
        assert_eq!(page.verdicts(), [Unconfirmed], "{name}");
        assert!(!page.report().reviewed, "{name}");
        assert_eq!(page.state.results.unused[0].name, TRANSCRIPT, "{name}");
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
