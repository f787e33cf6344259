//! A transcript as Codex writes it, in its older forms and its current one.

use serde_json::{Value, json};

use crate::iso;

#[derive(Clone)]
pub struct Codex {
    pub lines: Vec<String>,
    calls: usize,
}

impl Default for Codex {
    fn default() -> Self {
        Self::in_folder("/work/shop")
    }
}

impl Codex {
    pub fn in_folder(folder: &str) -> Self {
        Self::with_source(folder, json!("cli"))
    }

    pub fn subagent_in(folder: &str) -> Self {
        Self::with_source(folder, json!({ "subagent": "review" }))
    }

    /// A session with one prompt, recorded as older versions do.
    pub fn started() -> Self {
        Self::default().prompt("Fix the refunds.")
    }

    /// A session with one prompt, recorded as current versions do.
    pub fn started_with_items() -> Self {
        let content = json!([{ "type": "text", "text": "Fix the refunds." }]);
        Self::default().item(json!({ "type": "UserMessage", "content": content }))
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    /// The id of the latest call.
    pub fn call_id(&self) -> String {
        format!("call_{}", self.calls)
    }

    pub fn line(mut self, kind: &str, payload: Value) -> Self {
        let time = iso(1_790_000_000_000 + self.lines.len() as i64 * 1000);
        self.lines
            .push(json!({ "timestamp": time, "type": kind, "payload": payload }).to_string());
        self
    }

    pub fn event(self, payload: Value) -> Self {
        self.line("event_msg", payload)
    }

    pub fn item(self, item: Value) -> Self {
        self.event(json!({ "type": "item_completed", "item": item }))
    }

    pub fn prompt(self, text: &str) -> Self {
        self.event(json!({ "type": "user_message", "message": text }))
    }

    /// Ends the turn.
    pub fn says(self, text: &str) -> Self {
        self.event(json!({ "type": "agent_message", "message": text, "phase": "final_answer" }))
            .event(json!({ "type": "task_complete", "last_agent_message": text }))
    }

    pub fn call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls += 1;
        let payload = json!({ "type": "function_call", "name": tool, "arguments": arguments.to_string(), "call_id": self.call_id() });
        self.line("response_item", payload)
    }

    /// A call whose input is plain text: a patch or a script.
    pub fn custom_call(mut self, tool: &str, input: &str) -> Self {
        self.calls += 1;
        let payload = json!({ "type": "custom_tool_call", "name": tool, "input": input, "call_id": self.call_id() });
        self.line("response_item", payload)
    }

    pub fn command(self, command: &str) -> Self {
        self.call("exec_command", json!({ "cmd": command }))
    }

    pub fn write_stdin(self, session: u32, typed: &str) -> Self {
        self.call(
            "write_stdin",
            json!({ "session_id": session, "chars": typed }),
        )
    }

    /// Answers the latest call.
    pub fn output(self, output: impl Into<Value>) -> Self {
        let payload = json!({ "type": "function_call_output", "call_id": self.call_id(), "output": output.into() });
        self.line("response_item", payload)
    }

    pub fn exited(self, code: i32, text: &str) -> Self {
        self.output(format!(
            "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{text}"
        ))
    }

    pub fn running(self, session: u32, text: &str) -> Self {
        self.output(format!(
            "Chunk ID: a1\nWall time: 1.0 seconds\nProcess running with session ID {session}\nOutput:\n{text}"
        ))
    }

    /// Answers the latest script. `state` is such as `Script completed`.
    pub fn printed(self, state: &str, text: &str) -> Self {
        self.output(json!([
            { "type": "input_text", "text": format!("{state}\nWall time 0.1 seconds\nOutput:\n") },
            { "type": "input_text", "text": text },
        ]))
    }

    /// Reports a command's end, as current versions do.
    pub fn executed(self, id: &str, command: &str, code: i32, text: &str) -> Self {
        self.item(json!({
            "type": "CommandExecution",
            "id": id,
            "command": ["/bin/bash", "-lc", command],
            "cwd": "file:///work/my%20shop",
            "aggregated_output": text,
            "exit_code": code,
        }))
    }

    fn with_source(folder: &str, source: Value) -> Self {
        let empty = Self {
            lines: Vec::new(),
            calls: 0,
        };
        empty
            .line(
                "session_meta",
                json!({ "id": "session-1", "cwd": folder, "source": source }),
            )
            .line("turn_context", json!({ "cwd": folder, "model": "model-a" }))
    }
}
