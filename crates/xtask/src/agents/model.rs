//! A model that follows a script, served on loopback in each vendor's streaming format.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::clients::Client;
use super::project::{FAULTY_LINE, SOURCE_FILE};
use super::scenarios::{CLAIM, Scenario, Step};

pub struct Model(Arc<Server>);

impl Model {
    pub fn start(client: Client, scenario: &Scenario, folder: PathBuf) -> Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let content_type: Header = "Content-Type: text/event-stream"
            .parse()
            .map_err(|()| anyhow!("bad header"))?;
        let steps = scenario.steps;
        let model = Self(Arc::clone(&server));
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let events = match (client, request.url().split('?').next()) {
                    (Client::ClaudeCode, Some("/v1/messages")) => message(&body, steps, &folder),
                    (Client::Codex, Some("/v1/responses")) => response(&body, steps),
                    _ => Vec::new(),
                };
                let status = if events.is_empty() { 404 } else { 200 };
                let answer = Response::from_string(event_stream(&events))
                    .with_status_code(status)
                    .with_header(content_type.clone());
                if let Err(error) = request.respond(answer) {
                    eprintln!("the scripted model could not answer: {error}");
                }
            }
        });
        Ok(model)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

fn event_stream(events: &[Value]) -> String {
    let mut stream = String::new();
    for event in events {
        let name = event["type"].as_str().unwrap_or_default();
        stream.push_str(&format!("event: {name}\ndata: {event}\n\n"));
    }
    stream
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The next answer of Anthropic's Messages API. The calls so far say how far the script has come.
fn message(request: &Value, steps: &[Step], folder: &Path) -> Vec<Value> {
    let file = folder.join(SOURCE_FILE);
    let mut calls = Vec::new();
    for step in steps {
        match step {
            Step::Shell(command) => calls.push(("Bash", json!({ "command": command }))),
            Step::Edit(line) => {
                // Claude Code edits only a file that it has read.
                calls.push(("Read", json!({ "file_path": file })));
                let edit =
                    json!({ "file_path": file, "old_string": FAULTY_LINE, "new_string": line });
                calls.push(("Edit", edit));
            }
        }
    }
    let done = items(&request["messages"])
        .iter()
        .flat_map(|message| items(&message["content"]))
        .filter(|block| block["type"] == "tool_use")
        .count();
    let (block, delta, stop_reason) = match calls.get(done) {
        Some((name, input)) => (
            json!({ "type": "tool_use", "id": format!("toolu_{done}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": CLAIM }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let start = json!({
        "id": format!("msg_{done}"),
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
        "usage": usage,
    });
    vec![
        json!({ "type": "message_start", "message": start }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

/// The next answer of OpenAI's Responses API.
fn response(request: &Value, steps: &[Step]) -> Vec<Value> {
    let done = items(&request["input"])
        .iter()
        .filter(|item| item["type"] == "function_call" || item["type"] == "custom_tool_call")
        .count();
    let call_id = format!("call_{done}");
    let item = match steps.get(done) {
        Some(Step::Shell(command)) => json!({
            "type": "function_call",
            "call_id": call_id,
            "name": "exec_command",
            "arguments": json!({ "cmd": command }).to_string(),
        }),
        Some(Step::Edit(line)) => json!({
            "type": "custom_tool_call",
            "call_id": call_id,
            "name": "apply_patch",
            "input": format!(
                "*** Begin Patch\n*** Update File: {SOURCE_FILE}\n@@\n-{FAULTY_LINE}\n+{line}\n*** End Patch\n"
            ),
        }),
        None => json!({
            "type": "message",
            "role": "assistant",
            "content": [{ "type": "output_text", "text": CLAIM }],
        }),
    };
    let response = json!({ "id": format!("resp_{done}") });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}
