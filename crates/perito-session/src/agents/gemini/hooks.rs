//! Gemini CLI's hooks. Their results are read by the same code as those in a transcript.

use std::path::PathBuf;

use perito_encoding::json::Json;
use perito_encoding::text::clip;

use super::{reader, result};
use crate::agents::Agent;
use crate::event::{Actor, ToolCall};
use crate::hook::{CLOSING_BYTES, Hook, HookEvent, ID_LENGTH, ReadEnd};
use crate::transcript::calls::folder_from;
use crate::transcript::lines::content_text;

pub(super) fn read(payload: Json<'_>, read_end: ReadEnd) -> Option<Hook> {
    let [name, session, folder, transcript, tool, input] = payload.pick([
        "hook_event_name",
        "session_id",
        "cwd",
        "transcript_path",
        "tool_name",
        "tool_input",
    ]);
    let transcript: Option<PathBuf> = transcript.as_str().map(|path| PathBuf::from(&*path));
    let named_folder = if input.get("command").exists() {
        input.get("dir_path").text()
    } else {
        "".into()
    };
    let folder: Option<String> = folder_from(&folder.text(), &named_folder);
    // A call has no id, so the recorder pairs it with its result by its tool and target.
    let call = ToolCall {
        tool: clip(&tool.text(), ID_LENGTH).into(),
        id: String::new(),
        action: Agent::Gemini.action(&tool.text(), input),
        details: None,
        folder: folder.clone(),
        agent_id: None,
    };
    let event = match &*name.as_str()? {
        "SessionStart" => HookEvent::SessionStart,
        "BeforeAgent" => HookEvent::Prompt {
            text: payload.get("prompt").text().into(),
            author: Actor::Human,
            ended: Vec::new(),
        },
        "BeforeTool" => HookEvent::CallStart(call),
        "AfterTool" => {
            let [content, error] = payload.get("tool_response").pick(["llmContent", "error"]);
            let end = result::end_of(
                &content_text(content),
                !error.is_absent_or_null(),
                call.action.is_command(),
            );
            HookEvent::CallEnd(call, Box::new(end))
        }
        // `prompt_response` has all that was said since the prompt, and not only the closing words.
        "AfterAgent" => {
            let end = transcript
                .as_ref()
                .and_then(|path| read_end(path, CLOSING_BYTES));
            let last = end.and_then(|end| reader::closing_words(&end.text));
            HookEvent::TurnEnd {
                closing_words: last
                    .or_else(|| payload.get("prompt_response").as_str().map(String::from)),
            }
        }
        "SessionEnd" => HookEvent::TurnCutShort,
        _ => HookEvent::Other,
    };
    Some(Hook {
        session_id: clip(&session.as_str()?, ID_LENGTH).into(),
        folder: folder.map(PathBuf::from),
        transcript,
        event,
        ..Hook::default()
    })
}
