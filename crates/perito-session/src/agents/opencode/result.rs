//! Reads the `state` of a tool's call. It is `completed` after any exit code, which is in its `metadata`.

use perito_encoding::json::Json;

use crate::event::{Ending, RefusedBy};
use crate::hook::CallEnd;
use crate::output::Output;
use crate::transcript::lines::exit_code_of;

/// The starts of the errors that say that a call never ran.
const REFUSALS: [(&str, RefusedBy); 3] = [
    ("The user rejected permission", RefusedBy::User),
    ("The user has specified a rule", RefusedBy::Rule),
    ("The bash tool was called with invalid", RefusedBy::Program),
];

pub(super) fn end_of(state: Json<'_>, is_command: bool) -> CallEnd {
    let [status, output, metadata, error] = state.pick(["status", "output", "metadata", "error"]);
    if status.is("error") {
        let error = error.text();
        return CallEnd::of(ending_of_error(&error, is_command), Output::whole(error));
    }
    let text = output.text();
    if !is_command {
        return CallEnd::of(Ending::Unstated, Output::whole(text));
    }
    let ending = match metadata.get("exit") {
        // After a time-out or an interruption, the exit code is null.
        code if code.exists() && code.is_absent_or_null() => Ending::Unstated.interrupted(),
        code => Ending::of_exit_code(exit_code_of(code)),
    };
    CallEnd::of(
        ending,
        output_of(&text, metadata.get("truncated").is_true()),
    )
}

fn ending_of_error(error: &str, is_command: bool) -> Ending {
    let error: &str = error.trim_start_matches("Error: ");
    match REFUSALS.iter().find(|(start, _)| error.starts_with(start)) {
        Some((_, by)) => Ending::Refused(*by),
        None if !is_command => Ending::Failed,
        None if error.starts_with("Tool execution aborted") => Ending::Failed.interrupted(),
        None => Ending::MayNotHaveRun,
    }
}

/// Of a long output, OpenCode keeps the end, after a note. Early versions kept the start.
fn output_of(text: &str, is_truncated: bool) -> Output {
    match text.strip_prefix("...output truncated...\n\n") {
        Some(rest) => Output::end(rest.split_once("\n\n").map_or(rest, |(_, end)| end)),
        None if is_truncated => Output::start(text),
        None if text == "(no output)" => Output::default(),
        None => Output::whole(text),
    }
}
