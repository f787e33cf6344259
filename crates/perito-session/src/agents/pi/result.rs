//! Reads a tool's result. Pi gives a command's exit code only in words, and only if it is not 0.

use perito_encoding::json::Json;

use crate::event::{Ending, RefusedBy};
use crate::hook::CallEnd;
use crate::output::Output;
use crate::transcript::lines::content_text;

/// `result` has `content` and `isError`, in a transcript and in an extension's event alike.
pub(super) fn end_of(result: Json<'_>, is_command: bool) -> CallEnd {
    let [content, is_error] = result.pick(["content", "isError"]);
    let text = content_text(content);
    let (before, last_line) = split_last_line(&text);
    let exit_code: Option<i64> = last_line
        .strip_prefix("Command exited with code ")
        .and_then(|code| code.parse().ok());
    let was_stopped: bool = ["Command aborted", "Command timed out", "Command terminated"]
        .iter()
        .any(|words| last_line.starts_with(words));
    let (ending, printed) = match (is_error.as_bool(), exit_code) {
        (Some(true), _) if text.starts_with("Validation failed for tool") => {
            (Ending::Refused(RefusedBy::Program), &*text)
        }
        (Some(true), _) if !is_command => (Ending::Failed, &*text),
        _ if !is_command => (Ending::Unstated, &*text),
        (Some(true), Some(code)) if code != 0 => (Ending::Exited(code), before),
        (Some(true), _) if was_stopped => (Ending::Failed.interrupted(), before),
        // An extension can block a call, with a reason of its own.
        (Some(true), _) => (Ending::MayNotHaveRun, &*text),
        (Some(false), _) => (Ending::Exited(0), &*text),
        (None, _) => (Ending::Unstated, &*text),
    };
    CallEnd::of(ending, output_of(printed))
}

/// Of a long output, Pi keeps the end, and says so in a last line.
fn output_of(text: &str) -> Output {
    match split_last_line(text) {
        (end, note) if note.starts_with("[Showing l") => Output::end(end),
        ("", "(no output)") => Output::default(),
        _ => Output::whole(text),
    }
}

fn split_last_line(text: &str) -> (&str, &str) {
    let text: &str = text.trim_end();
    text.rsplit_once('\n').unwrap_or(("", text))
}
