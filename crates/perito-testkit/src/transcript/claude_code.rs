//! A transcript as Claude Code writes it.

use serde_json::{Value, json};

use crate::iso;

#[derive(Clone)]
pub struct ClaudeCode {
    pub lines: Vec<String>,
    folder: String,
    /// The time of the next line, in seconds from the start of the session.
    second: i64,
    calls: usize,
    subagent: Option<String>,
}

impl Default for ClaudeCode {
    fn default() -> Self {
        Self::in_folder("/work/shop")
    }
}

impl ClaudeCode {
    pub const SESSION: &str = "5e551011-0000-4000-8000-000000000001";

    pub fn in_folder(folder: &str) -> Self {
        Self {
            lines: Vec::new(),
            folder: folder.into(),
            second: 0,
            calls: 0,
            subagent: None,
        }
    }

    /// A session with one prompt.
    pub fn started() -> Self {
        Self::default().prompt("Fix the refunds.")
    }

    /// The file of a subagent that starts now.
    pub fn subagent(&self, id: &str) -> Self {
        Self {
            second: self.second,
            subagent: Some(id.into()),
            ..Self::in_folder(&self.folder)
        }
        .prompt("Do a part of the work.")
    }

    /// Lets time pass, as while a subagent works.
    pub fn wait(mut self, seconds: i64) -> Self {
        self.second += seconds;
        self
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    /// The id of the latest call.
    pub fn call_id(&self) -> String {
        format!(
            "toolu_{}{}",
            self.subagent.as_deref().unwrap_or_default(),
            self.calls
        )
    }

    fn line_id(&self, index: usize) -> String {
        format!(
            "line-{}{index}",
            self.subagent.as_deref().unwrap_or_default()
        )
    }

    /// Adds a line of these members, and of those that every line of a conversation has.
    pub fn line(mut self, kind: &str, members: Value) -> Self {
        let mut line = json!({
            "parentUuid": self.lines.len().checked_sub(1).map(|previous| self.line_id(previous)),
            "isSidechain": self.subagent.is_some(),
            "type": kind,
            "uuid": self.line_id(self.lines.len()),
            "timestamp": iso(1_790_000_000_000 + self.second * 1000),
            "cwd": self.folder,
            "sessionId": Self::SESSION,
            "version": "2.1.200",
        });
        if let Some(id) = &self.subagent {
            line["agentId"] = json!(id);
        }
        for (name, value) in members.as_object().unwrap() {
            line[name] = value.clone();
        }
        self.second += 1;
        self.raw(&line.to_string())
    }

    pub fn raw(mut self, line: &str) -> Self {
        self.lines.push(line.into());
        self
    }

    pub fn prompt(self, text: &str) -> Self {
        self.line(
            "user",
            json!({ "message": { "role": "user", "content": text } }),
        )
    }

    pub fn says(self, text: &str) -> Self {
        self.assistant(json!({ "type": "text", "text": text }))
    }

    pub fn call(mut self, tool: &str, input: Value) -> Self {
        self.calls += 1;
        let id = self.call_id();
        self.assistant(json!({ "type": "tool_use", "id": id, "name": tool, "input": input }))
    }

    pub fn bash(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }))
    }

    /// Answers the latest call. `details` is the line's `toolUseResult`, and is left out if null.
    pub fn result(self, content: &str, details: Value) -> Self {
        self.answer(content, false, details)
    }

    pub fn error(self, content: &str) -> Self {
        self.answer(content, true, json!(format!("Error: {content}")))
    }

    /// Ends the latest command.
    pub fn exited(self, code: i32, output: &str) -> Self {
        if code == 0 {
            self.result(
                output,
                json!({ "stdout": output, "stderr": "", "interrupted": false }),
            )
        } else {
            self.error(&format!("Exit code {code}\n{output}"))
        }
    }

    /// Sends the latest command to the background.
    pub fn in_background(self, task: &str) -> Self {
        self.result(
            &format!("Command running in background with ID: {task}. Output is being written to: /tmp/{task}.output"),
            json!({ "stdout": "", "stderr": "", "interrupted": false, "backgroundTaskId": task }),
        )
    }

    pub fn notification(task: &str, status: &str, summary: &str) -> String {
        format!(
            "<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n<summary>{summary}</summary>\n</task-notification>"
        )
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.call(
            "Edit",
            json!({ "file_path": path, "old_string": old, "new_string": new }),
        )
        .result(
            &format!("The file {path} has been updated."),
            json!({ "filePath": path, "oldString": old, "newString": new }),
        )
    }

    pub fn read(self, path: &str, content: &str) -> Self {
        let lines = content.lines().count();
        let file = json!({ "filePath": path, "content": content, "startLine": 1, "numLines": lines, "totalLines": lines });
        self.call("Read", json!({ "file_path": path }))
            .result(content, json!({ "type": "text", "file": file }))
    }

    /// Nests a subagent's lines in `progress` lines under the latest call, as older versions do.
    pub fn progress(mut self, subagent: &Self) -> Self {
        for line in &subagent.lines {
            let message: Value = line.parse().unwrap();
            let data = json!({ "type": "agent_progress", "agentId": subagent.subagent, "message": message });
            let members = json!({ "data": data, "parentToolUseID": self.call_id() });
            self = self.line("progress", members);
        }
        self
    }

    fn assistant(self, block: Value) -> Self {
        let message = json!({ "role": "assistant", "model": "model-a", "content": [block], "stop_reason": null });
        self.line("assistant", json!({ "message": message }))
    }

    fn answer(self, content: &str, is_error: bool, details: Value) -> Self {
        let block = json!({ "type": "tool_result", "tool_use_id": self.call_id(), "content": content, "is_error": is_error });
        let mut members = json!({ "message": { "role": "user", "content": [block] } });
        if !details.is_null() {
            members["toolUseResult"] = details;
        }
        self.line("user", members)
    }
}
