//! Copilot CLI's hooks. Their results are read by the same code as those in a transcript.

use std::path::PathBuf;

use perito_encoding::json::{Document, Json};
use perito_encoding::text::clip;

use super::{reader, result};
use crate::action::{Action, is_patch};
use crate::agents::Agent;
use crate::event::{Actor, Ending, ToolCall};
use crate::hook::{CLOSING_BYTES, CallEnd, Hook, HookEvent, ID_LENGTH, ReadEnd};

/// A payload does not name its event, so that is told by its members.
pub(super) fn read(payload: Json<'_>, read_end: ReadEnd) -> Option<Hook> {
    let id = |name: &str| Some(clip(&payload.get(name).as_str()?, ID_LENGTH).into_owned());
    let path = |name: &str| Some(PathBuf::from(&*payload.get(name).as_str()?));
    let has = |name: &str| payload.get(name).exists();
    // A subagent has a session of its own, but its work belongs to its parent's.
    let agent_id: Option<String> = id("agentId").filter(|_| has("parentAgentId"));
    let mut is_transcript_behind = false;
    let event = if has("toolArgs") {
        call_event(payload, agent_id.clone())
    } else if let Some(text) = payload.get("prompt").as_str() {
        match agent_id {
            Some(_) => HookEvent::SubagentPrompt { text: text.into() },
            None => HookEvent::Prompt {
                author: if text.starts_with("<system_") {
                    Actor::System
                } else {
                    Actor::Human
                },
                text: text.into(),
                ended: Vec::new(),
            },
        }
    } else if has("stopReason") && agent_id.is_some() {
        HookEvent::SubagentStop
    } else if has("stopReason") {
        let end = path("transcriptPath").and_then(|path| read_end(&path, CLOSING_BYTES));
        // Copilot writes its lines in batches. One of them notes the start of this very hook.
        let started = format!("\"timestamp\":{}", payload.get("timestamp").raw());
        is_transcript_behind = end.as_ref().is_none_or(|end| !end.text.contains(&started));
        HookEvent::TurnEnd {
            closing_words: end.and_then(|end| reader::closing_words(&end.text)),
        }
    } else if has("source") {
        HookEvent::SessionStart
    } else if has("reason") {
        HookEvent::TurnCutShort
    } else {
        HookEvent::Other
    };
    Some(Hook {
        session_id: id("parentAgentId").or(id("sessionId"))?,
        agent_id,
        folder: path("cwd"),
        transcript: path("transcriptPath"),
        event,
        is_transcript_behind,
        ..Hook::default()
    })
}

fn call_event(payload: Json<'_>, agent_id: Option<String>) -> HookEvent {
    let [tool, input, result, error] =
        payload.pick(["toolName", "toolArgs", "toolResult", "error"]);
    let tool = tool.text();
    // Early versions give the arguments as JSON in a string.
    let in_string = input.as_str().filter(|text| !is_patch(text));
    let document = in_string
        .as_deref()
        .and_then(|text| Document::parse(text).ok());
    let input: Json<'_> = document.as_ref().map_or(input, Document::root);
    // A call has no id, so the recorder pairs it with its result by its tool and target.
    let call = ToolCall {
        tool: clip(&tool, ID_LENGTH).into(),
        id: String::new(),
        action: Agent::Copilot.action(&tool, input),
        details: None,
        folder: payload.get("cwd").as_str().map(String::from),
        agent_id,
    };
    let is_command: bool = matches!(call.action, Action::Shell { .. });
    let [kind, text] = result
        .pick(["resultType", "textResultForLlm"])
        .map(Json::text);
    let mut end: CallEnd = match (result.exists(), error.exists()) {
        (false, false) => return HookEvent::CallStart(call),
        (true, _) if kind == "success" => result::of_success(&text, is_command),
        _ => result::of_failure(&kind, &error.text(), is_command),
    };
    if result::reads_a_shell(&tool) {
        let awaited: CallEnd = result::of_success(&text, true);
        if let Ending::Exited(_) = awaited.ending {
            end.awaited = Some((input.get("shellId").text().into(), Box::new(awaited)));
        }
    }
    HookEvent::CallEnd(call, Box::new(end))
}
