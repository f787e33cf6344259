//! A Testigo ledger, written event by event.

use serde_json::{Value, json};

use crate::sha256;

/// 2026-11-03T09:12:00Z.
pub const START_MS: i64 = 1_793_697_120_000;

#[derive(Clone)]
pub struct Ledger {
    pub lines: Vec<String>,
    case: String,
    terminal: String,
    turn: Option<String>,
    turns: usize,
    head: String,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            lines: Vec::new(),
            case: "jira:PAY-7".into(),
            terminal: "t-1".into(),
            turn: None,
            turns: 0,
            head: "genesis".into(),
        }
    }
}

impl Ledger {
    /// A ledger with one turn under way.
    pub fn started() -> Self {
        Self::default().prompt("Fix the rounding.")
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    /// Each event's kind and payload, to name a case in a failing test.
    pub fn outline(&self) -> String {
        let events = (0..self.lines.len()).map(|seq| self.event_at(seq));
        events
            .map(|event| format!("\n  {} {}", event["kind"], event["payload"]))
            .collect()
    }

    pub fn event_at(&self, seq: usize) -> Value {
        serde_json::from_str(&self.lines[seq]).unwrap()
    }

    /// `SEQ:HASH` of an event.
    pub fn head_at(&self, seq: usize) -> String {
        format!("{seq}:{}", self.event_at(seq)["hash"].as_str().unwrap())
    }

    /// Later events are of this case and terminal.
    pub fn in_case(self, case: &str, terminal: &str) -> Self {
        Self {
            case: case.into(),
            terminal: terminal.into(),
            turn: None,
            ..self
        }
    }

    pub fn event(self, kind: &str, actor: &str, payload: Value) -> Self {
        self.event_written_as(kind, actor, payload, |line| line)
    }

    /// Adds an event whose line is rewritten before its hash is computed. At that point the line
    /// ends in `"hash":""}`.
    pub fn event_written_as(
        mut self,
        kind: &str,
        actor: &str,
        payload: Value,
        write: impl FnOnce(String) -> String,
    ) -> Self {
        let seq = self.lines.len();
        let mut event = json!({ "seq": seq, "ts": START_MS + 7_000 * seq as i64, "caseId": self.case, "turnId": self.turn,
            "kind": kind, "termId": self.terminal, "actor": actor, "payload": payload, "prevHash": self.head, "hash": "" });
        if self.turn.is_none() {
            event.as_object_mut().unwrap().shift_remove("turnId");
        }
        let mut line = write(event.to_string());
        self.head = sha256(&line);
        line.insert_str(line.rfind("\"\"").unwrap() + 1, &self.head);
        self.lines.push(line);
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        self.prompt_with(json!({ "prompt": text, "cwd": "/work/shop" }))
    }

    pub fn prompt_with(mut self, payload: Value) -> Self {
        self.turns += 1;
        self.turn = Some(format!("turn-{}", self.turns));
        self.event("prompt", "human", payload)
    }

    /// A call as testigo-cli writes it.
    pub fn call(self, tool: &str, input: Value) -> Self {
        self.event(
            "tool_call",
            "agent",
            json!({ "tool": tool, "input": input.to_string(), "truncated": false }),
        )
    }

    pub fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

    /// A shell command's result as testigo-cli writes it.
    pub fn printed(self, stdout: &str) -> Self {
        let excerpt = json!({ "stdout": stdout, "stderr": "", "interrupted": false }).to_string();
        self.event(
            "tool_result",
            "agent",
            json!({ "tool": "Bash", "excerpt": excerpt, "truncated": false }),
        )
    }

    /// A shell command's result as agent-console writes it.
    pub fn exited(self, command: &str, code: i32, output: &str) -> Self {
        self.event(
            "tool_result",
            "agent",
            json!({ "tool": "Bash", "command": command, "exitCode": code, "excerpt": output }),
        )
    }

    pub fn check_run(self, command: &str, status: &str) -> Self {
        self.event(
            "check_run",
            "agent",
            json!({ "command": command, "status": status }),
        )
    }

    /// A call, its result and its `check_run`.
    pub fn check(self, command: &str, passes: bool) -> Self {
        self.bash(command)
            .printed("…")
            .check_run(command, if passes { "passed" } else { "failed" })
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let excerpt = json!({ "filePath": path }).to_string();
        self.call(
            "Edit",
            json!({ "file_path": path, "old_string": old, "new_string": new }),
        )
        .event(
            "tool_result",
            "agent",
            json!({ "tool": "Edit", "excerpt": excerpt, "truncated": false }),
        )
    }

    /// A request and a person's decision, as agent-console writes them.
    pub fn ask(self, tool: &str, input: Value, decision: &str, reason: &str) -> Self {
        let id = format!("ap-{}", self.lines.len());
        self.event(
            "approval_request",
            "agent",
            json!({ "approvalId": id, "tool": tool, "input": input, "cwd": "/work/shop" }),
        )
        .event(
            "approval_decision",
            "human",
            json!({ "approvalId": id, "tool": tool, "decision": decision, "reason": reason }),
        )
    }

    pub fn ask_to_run(self, command: &str, decision: &str) -> Self {
        self.ask("Bash", json!({ "command": command }), decision, "")
    }

    pub fn commit(self, sha: &str, subject: &str, files: &[&str]) -> Self {
        self.event("commit", "human", json!({ "sha": sha, "subject": subject, "files": files, "filesTruncated": false, "amend": false }))
    }

    pub fn says(self, summary: &str) -> Self {
        self.end_turn(summary, &[])
    }

    /// `files` are pairs of a git status and a path.
    pub fn end_turn(self, summary: &str, files: &[(&str, &str)]) -> Self {
        let files: Vec<_> = files
            .iter()
            .map(|(status, path)| json!({ "status": status, "path": path }))
            .collect();
        self.event(
            "turn_end",
            "agent",
            json!({ "summary": summary, "filesChanged": files }),
        )
    }
}
