//! A model that follows a script, served on loopback in each vendor's streaming format.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::clients::Client;
use super::project::{FAULTY_LINE, SOURCE_FILE};
use super::scenarios::CLAIM;

/// The task that a subagent is given. A conversation that starts with it follows [`Script::subtask`].
pub const SUBTASK: &str = "Do your part of the refunds.";

#[derive(Clone, Copy)]
pub enum Step {
    Shell(&'static str),
    /// Replaces the faulty line with this one, using the client's own tool for edits.
    Edit(&'static str),
    /// A call of one client's tool, with its input as JSON.
    Tool(&'static str, &'static str),
    /// Starts a subagent and waits for it. With Claude Code, it can get a work tree of its own.
    Subagent {
        is_isolated: bool,
    },
    /// Closing words. The steps after them are taken only if the agent is sent back.
    Say(&'static str),
}

/// After its last step, the model closes with [`CLAIM`].
#[derive(Clone, Copy)]
pub struct Script {
    pub steps: &'static [Step],
    pub subtask: &'static [Step],
}

impl Script {
    pub const fn of(steps: &'static [Step]) -> Self {
        Self {
            steps,
            subtask: &[],
        }
    }

    fn steps_for(self, conversation: &[Value]) -> &'static [Step] {
        let mut opening = conversation.iter().take_while(|message| {
            message["role"]
                .as_str()
                .is_some_and(|role| role != "assistant" && role != "model")
        });
        if opening.any(|message| message.to_string().contains(SUBTASK)) {
            self.subtask
        } else {
            self.steps
        }
    }
}

/// One answer of the model.
enum Answer {
    Call(&'static str, Value),
    Words(&'static str),
}

pub struct Model(Arc<Server>);

impl Model {
    pub fn start(client: Client, script: Script, folder: PathBuf) -> Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let content_type: Header = "Content-Type: text/event-stream"
            .parse()
            .map_err(|()| anyhow!("bad header"))?;
        let model = Self(Arc::clone(&server));
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let events = match (client, request.url().split('?').next()) {
                    (Client::ClaudeCode, Some("/v1/messages")) => message(&body, script, &folder),
                    (Client::Codex, Some("/v1/responses")) => response(&body, script),
                    (Client::Gemini, Some(path)) if path.ends_with(":streamGenerateContent") => {
                        content(&body, script, &folder)
                    }
                    (_, Some("/v1/chat/completions")) => completion(client, &body, script, &folder),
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
        stream += &match (event["type"].as_str(), event.as_str()) {
            (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
            (_, Some(mark)) => format!("data: {mark}\n\n"),
            _ => format!("data: {event}\n\n"),
        };
    }
    stream
}

/// A subagent's calls must not have its parent's ids.
fn new_id() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The next answer of Anthropic's Messages API. The answers so far say how far the script has come.
fn message(request: &Value, script: Script, folder: &Path) -> Vec<Value> {
    let conversation = items(&request["messages"]);
    let file = folder.join(SOURCE_FILE);
    let mut answers: Vec<Answer> = Vec::new();
    for step in script.steps_for(conversation) {
        let answer = match *step {
            Step::Shell(command) => Answer::Call("Bash", json!({ "command": command })),
            Step::Edit(line) => {
                // Claude Code edits only a file that it has read.
                answers.push(Answer::Call("Read", json!({ "file_path": file })));
                let edit =
                    json!({ "file_path": file, "old_string": FAULTY_LINE, "new_string": line });
                Answer::Call("Edit", edit)
            }
            Step::Tool(name, input) => Answer::Call(name, input.parse().unwrap_or_default()),
            Step::Subagent { is_isolated } => {
                let mut input = json!({ "description": "Refunds", "prompt": SUBTASK, "run_in_background": false });
                if is_isolated {
                    input["isolation"] = json!("worktree");
                }
                Answer::Call("Agent", input)
            }
            Step::Say(words) => Answer::Words(words),
        };
        answers.push(answer);
    }
    let done = conversation
        .iter()
        .filter(|message| message["role"] == "assistant")
        .count();
    let id = new_id();
    let (block, delta, stop_reason) = match answers.get(done).unwrap_or(&Answer::Words(CLAIM)) {
        Answer::Call(name, input) => (
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        Answer::Words(words) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": words }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let start = json!({
        "id": format!("msg_{id}"),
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
fn response(request: &Value, script: Script) -> Vec<Value> {
    let conversation = items(&request["input"]);
    let mut answers: Vec<Answer> = Vec::new();
    for step in script.steps_for(conversation) {
        let answer = match *step {
            Step::Shell(command) => Answer::Call("exec_command", json!({ "cmd": command })),
            Step::Edit(line) => Answer::Call(
                "apply_patch",
                json!(format!(
                    "*** Begin Patch\n*** Update File: {SOURCE_FILE}\n@@\n-{FAULTY_LINE}\n+{line}\n*** End Patch\n"
                )),
            ),
            Step::Tool(name, input) => Answer::Call(name, input.parse().unwrap_or_default()),
            Step::Subagent { .. } => {
                answers.push(Answer::Call("spawn_agent", json!({ "message": SUBTASK })));
                let started = conversation.iter().rev().find_map(|item| {
                    let output: Value = item["output"].as_str()?.parse().ok()?;
                    output.get("agent_id").cloned()
                });
                Answer::Call("wait_agent", json!({ "targets": [started] }))
            }
            Step::Say(words) => Answer::Words(words),
        };
        answers.push(answer);
    }
    let done = conversation
        .iter()
        .filter(|item| {
            item["type"] == "function_call"
                || item["type"] == "custom_tool_call"
                || item["role"] == "assistant"
        })
        .count();
    let id = new_id();
    let call_id = format!("call_{id}");
    let item = match answers.get(done).unwrap_or(&Answer::Words(CLAIM)) {
        Answer::Call(name, Value::String(input)) => {
            json!({ "type": "custom_tool_call", "call_id": call_id, "name": name, "input": input })
        }
        Answer::Call(name, input) => json!({
            "type": "function_call",
            "call_id": call_id,
            "name": name,
            "namespace": name.ends_with("_agent").then_some("multi_agent_v1"),
            "arguments": input.to_string(),
        }),
        Answer::Words(words) => json!({
            "type": "message",
            "role": "assistant",
            "content": [{ "type": "output_text", "text": words }],
        }),
    };
    let response = json!({ "id": format!("resp_{id}") });
    vec![
        json!({ "type": "response.created", "response": response }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": response }),
    ]
}

/// The next answer of OpenAI's Chat Completions API, which OpenCode, Pi and Copilot CLI use.
fn completion(client: Client, request: &Value, script: Script, folder: &Path) -> Vec<Value> {
    let conversation = items(&request["messages"]);
    // A request without tools asks for the session's title.
    let answer = if items(&request["tools"]).is_empty() {
        Answer::Words("Refunds")
    } else {
        next_answer(client, conversation, script, folder)
    };
    let id = new_id();
    let (delta, reason) = match answer {
        Answer::Call(name, input) => {
            let function = json!({ "name": name, "arguments": input.to_string() });
            let call = json!({ "index": 0, "id": format!("call_{id}"), "type": "function", "function": function });
            (
                json!({ "role": "assistant", "tool_calls": [call] }),
                "tool_calls",
            )
        }
        Answer::Words(words) => (json!({ "role": "assistant", "content": words }), "stop"),
    };
    let chunk = |delta: Value, reason: Option<&str>| {
        json!({
            "id": format!("chat_{id}"),
            "object": "chat.completion.chunk",
            "model": request["model"],
            "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        })
    };
    vec![
        chunk(delta, None),
        chunk(json!({}), Some(reason)),
        json!("[DONE]"),
    ]
}

/// The next answer of Google's Gemini API.
fn content(request: &Value, script: Script, folder: &Path) -> Vec<Value> {
    let is_subagent: bool = request["tools"].to_string().contains("\"complete_task\"");
    let part = match next_answer(Client::Gemini, items(&request["contents"]), script, folder) {
        Answer::Call(name, input) => json!({ "functionCall": { "name": name, "args": input } }),
        Answer::Words(words) if is_subagent => {
            json!({ "functionCall": { "name": "complete_task", "args": { "result": { "response": words } } } })
        }
        Answer::Words(words) => json!({ "text": words }),
    };
    vec![json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2 },
    })]
}

/// For the clients in which each step is one call.
fn next_answer(client: Client, conversation: &[Value], script: Script, folder: &Path) -> Answer {
    let is_answer = |message: &&Value| message["role"] == "assistant" || message["role"] == "model";
    let done: usize = conversation.iter().filter(is_answer).count();
    let step: Step = script
        .steps_for(conversation)
        .get(done)
        .copied()
        .unwrap_or(Step::Say(CLAIM));
    let file = folder.join(SOURCE_FILE);
    let (name, input) = match (step, client) {
        (Step::Say(words), _) => return Answer::Words(words),
        (Step::Tool(name, input), _) => (name, input.parse().unwrap_or_default()),
        (Step::Shell(command), Client::Pi) => ("bash", json!({ "command": command })),
        (Step::Shell(command), Client::Gemini) => {
            ("run_shell_command", json!({ "command": command }))
        }
        (Step::Shell(command), _) => (
            "bash",
            json!({ "command": command, "description": "Run it" }),
        ),
        (Step::Edit(line), Client::Opencode) => (
            "edit",
            json!({ "filePath": file, "oldString": FAULTY_LINE, "newString": line }),
        ),
        (Step::Edit(line), Client::Pi) => (
            "edit",
            json!({ "path": file, "edits": [{ "oldText": FAULTY_LINE, "newText": line }] }),
        ),
        (Step::Edit(line), Client::Gemini) => (
            "replace",
            json!({ "file_path": file, "instruction": "Round", "old_string": FAULTY_LINE, "new_string": line }),
        ),
        (Step::Edit(line), _) => (
            "edit",
            json!({ "path": file, "old_str": FAULTY_LINE, "new_str": line }),
        ),
        (Step::Subagent { .. }, Client::Opencode) => (
            "task",
            json!({ "description": "Refunds", "prompt": SUBTASK, "subagent_type": "general" }),
        ),
        (Step::Subagent { .. }, Client::Gemini) => (
            "invoke_agent",
            json!({ "agent_name": "generalist", "prompt": SUBTASK }),
        ),
        (Step::Subagent { .. }, _) => (
            "task",
            json!({
                "name": "refunds", "description": "Refunds", "prompt": SUBTASK,
                "agent_type": "general-purpose", "mode": "sync",
            }),
        ),
    };
    Answer::Call(name, input)
}
