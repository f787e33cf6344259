//! Codex's hooks. Their results are read by the same code as those in a transcript.

use std::path::Path;

use perito_encoding::json::Json;

use super::command;
use super::output::Report;
use crate::action::Action;
use crate::agents::Agent;
use crate::event::{Ending, ToolCall};
use crate::hook::{self, CallEnd, Hook, ReadEnd};
use crate::output::Output;

pub(super) fn read(payload: Json<'_>, read_end: ReadEnd) -> Option<Hook> {
    // A hook is given a tool's namespace and name as one word, such as `multi_agent_v1wait_agent`.
    let action_of = |tool: &str, input: Json<'_>| {
        Agent::Codex.action(tool.strip_prefix("multi_agent_v1").unwrap_or(tool), input)
    };
    Hook::read_usual_form(action_of, payload, |call| end_of(payload, call, read_end))
}

fn end_of(payload: Json<'_>, call: &ToolCall, read_end: ReadEnd) -> CallEnd {
    let Some(response) = payload.get("tool_response").as_str() else {
        return CallEnd {
            output: Output::start(""),
            ..CallEnd::default()
        };
    };
    match call.action {
        // The hook gives a command's bare output, for success and failure alike.
        Action::Shell { .. } => {
            let transcript = payload.get("transcript_path").text();
            let mut end = hook::find_end(Agent::Codex, Path::new(&*transcript), &call.id, read_end)
                .unwrap_or_default();
            if end.output.text.is_empty() {
                end.output = Output::whole(response);
            }
            end
        }
        Action::Patch { .. } => {
            let ending = match Report::read(&response).ending {
                Ending::Unstated if !response.contains("Success.") => Ending::Failed,
                ending => ending,
            };
            CallEnd {
                ending,
                ..CallEnd::default()
            }
        }
        _ => CallEnd::default(),
    }
}

pub(super) fn find_end(line: Json<'_>, call_id: &str) -> Option<CallEnd> {
    let item = line.get("payload").get("item");
    let Report { ending, text } = Report::of_command_end(item);
    if !item.get("id").is(call_id) || ending == Ending::Unstated {
        return None;
    }
    Some(CallEnd {
        ending,
        output: Output::whole(text),
        folder: command::folder(&item.get("cwd").text(), ""),
        ..CallEnd::default()
    })
}
