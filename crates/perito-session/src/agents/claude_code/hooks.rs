//! Claude Code's hooks. Their results are read by the same code as those in a transcript.

use std::path::{Path, PathBuf};

use perito_encoding::json::Json;
use perito_encoding::text::clip;

use super::messages::{Notification, is_machine_made};
use super::result::RecordedResult;
use crate::action::Action;
use crate::event::{Actor, BackgroundResult, Ending, RefusedBy};
use crate::hook::{CallEnd, Hook, HookEvent, ReadEnd, saved_output};
use crate::output::Output;

/// For a hook, Claude Code cuts a failure's message at about this length, and does not say so.
const CUT_FAILURE_LENGTH: usize = 9_000;

pub(super) fn read(payload: Json<'_>, read_end: ReadEnd) -> Option<Hook> {
    if is_from_another_agent(payload) {
        return Some(Hook::default());
    }
    let mut hook = Hook::read_usual_form(super::action, payload, |call| {
        end_of(payload, &call.action, read_end)
    })?;
    if let HookEvent::Prompt {
        text,
        author,
        ended,
    } = &mut hook.event
    {
        if is_machine_made(text) {
            *author = Actor::System;
        }
        let all_news = Notification::all_in(text);
        for news in &all_news {
            if let Some(ending) = news.ending() {
                ended.push(BackgroundResult {
                    call_id: news.tool_use_id.to_owned(),
                    ending,
                    output: None,
                });
            }
        }
        // A notification can quote a task's output, or a subagent's report on the files that it read.
        if let Some(news) = all_news.first() {
            *text = format!(
                "<task-notification> A background task is {}.",
                clip(news.status, 20)
            );
        }
    }
    Some(hook)
}

/// Copilot and Cursor also run the hooks in Claude Code's settings, with payloads of their own. The
/// environment cannot tell them apart, since one agent may have been started by another.
fn is_from_another_agent(payload: Json<'_>) -> bool {
    let has = |name: &str| payload.get(name).exists();
    let is_copilots: bool = has("timestamp") && !has("prompt_id") && !has("permission_mode");
    is_copilots || has("cursor_version") || has("conversation_id")
}

fn end_of(payload: Json<'_>, action: &Action, read_end: ReadEnd) -> CallEnd {
    let [event, error, response, is_interrupt] =
        payload.pick(["hook_event_name", "error", "tool_response", "is_interrupt"]);
    let result = RecordedResult {
        content: error.text(),
        is_error: event.is("PostToolUseFailure"),
        details: response,
        permission: Json::default(),
        was_rewritten: false,
    };
    let (mut ending, mut output) = match action {
        _ if event.is("PermissionDenied") => (Ending::Refused(RefusedBy::Rule), Output::default()),
        Action::Shell {
            in_background: false,
            ..
        } if !result.is_error && !response.get("stdout").is_string() => {
            (Ending::Unstated, Output::start(""))
        }
        Action::Shell { in_background, .. } => result.of_shell(*in_background, |path| {
            saved_output(Path::new(path), read_end)
        }),
        _ => (result.of_tool(), Output::default()),
    };
    output.lacks_end |= result.is_error && output.text.len() > CUT_FAILURE_LENGTH;
    if is_interrupt.is_true() {
        ending = Ending::Interrupted {
            exit_code: ending.exit_code(),
            has_failed: result.is_error,
        };
    }
    let output_file = response.get("backgroundOutputPath").as_str();
    CallEnd {
        output_file: output_file.map(|path| PathBuf::from(&*path)),
        ..CallEnd::of(ending, output)
    }
}

/// No hook gives the result of a call that was refused, so that is looked for in the transcript.
pub(super) fn find_end(line: Json<'_>, call_id: &str) -> Option<CallEnd> {
    let mut blocks = line.get("message").get("content").items();
    let block = blocks.find(|block| block.get("tool_use_id").is(call_id))?;
    Some(CallEnd {
        ending: RecordedResult::of(block, line, None).of_tool(),
        ..CallEnd::default()
    })
}
