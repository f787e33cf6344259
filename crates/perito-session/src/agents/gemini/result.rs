//! Reads a tool's result. A command's status is `success` after any exit code, which is only in the text.

use crate::event::{Ending, RefusedBy};
use crate::hook::CallEnd;
use crate::output::Output;

/// `text` is what the model was shown, and `is_error` whether Gemini reports that the tool failed.
pub(super) fn end_of(text: &str, is_error: bool, is_command: bool) -> CallEnd {
    let text: &str = text.trim();
    let text: &str = text
        .strip_suffix("</untrusted_context>")
        .unwrap_or(text)
        .trim_end();
    // The middle of a long output is cut out, and a line says so first.
    let text: &str = match text.split_once('\n') {
        Some((first, rest)) if first.starts_with("Output too large") => rest,
        _ => text,
    };
    let text: &str = text.strip_prefix("<untrusted_context>\n").unwrap_or(text);
    if is_command && let Some(end) = of_finished_command(text) {
        return end;
    }
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let ending = if starts_with(&["[Operation Cancelled] Reason: User d"]) {
        Ending::Refused(RefusedBy::User)
    } else if is_error && starts_with(&["Tool execution denied", "Tool execution blocked"]) {
        Ending::Refused(RefusedBy::Rule)
    } else if !is_command {
        if is_error {
            Ending::Failed
        } else {
            Ending::Unstated
        }
    } else if let Some(task) = background_task(text) {
        Ending::InBackground(task.to_owned())
    } else if starts_with(&[
        "Command was automatically cancelled",
        "Command was cancelled",
    ]) {
        Ending::Unstated.interrupted()
    } else if is_error {
        Ending::MayNotHaveRun
    } else {
        // A setting has a model sum up the output, and its words are no runner's.
        return CallEnd::of(Ending::Unstated, Output::start(text));
    };
    CallEnd::of(ending, Output::whole(text))
}

fn background_task(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once("PID: ")?;
    if !first.starts_with("Command ") || !first.contains("background") {
        return None;
    }
    rest.split(|letter: char| !letter.is_ascii_digit()).next()
}

/// The output comes after `Output: `, and then a line for each fact that is worth telling. An exit code of 0
/// is not. Early versions repeat the command first, and give every fact, if only as `(none)`.
fn of_finished_command(text: &str) -> Option<CallEnd> {
    let (mut rest, states_every_fact) = match text.strip_prefix("Output: ") {
        Some(rest) => (rest, false),
        None => {
            let (_, after_command) = text
                .strip_prefix("Command: ")?
                .split_once("\nDirectory: ")?;
            (after_command.split_once("\nOutput: ")?.1, true)
        }
    };
    let mut take = |label: &str| {
        let (before, last_line) = rest.rsplit_once('\n')?;
        let value: &str = last_line.strip_prefix(label)?;
        rest = before;
        (value != "(none)").then_some(value)
    };
    take("Process Group PGID: ");
    take("Background PIDs: ");
    let signal = take("Signal: ").filter(|signal| *signal != "0");
    let exit_code = take("Exit Code: ");
    let printed: &str = rest.strip_suffix("\nError: (none)").unwrap_or(rest);
    // The command itself may have printed such a line, so it rules out a pass, but shows no failure.
    let has_error: bool = printed.len() == rest.len()
        && rest
            .rsplit_once('\n')
            .is_some_and(|(_, last)| last.starts_with("Error: "));
    let ending = match exit_code.map(str::parse::<i64>) {
        _ if signal.is_some() => Ending::Failed.interrupted(),
        Some(Ok(code)) if code != 0 => Ending::Exited(code),
        _ if has_error => Ending::Unstated.interrupted(),
        Some(Ok(code)) => Ending::Exited(code),
        None if !states_every_fact => Ending::Exited(0),
        _ => Ending::Unstated.interrupted(),
    };
    let printed: &str = if printed == "(empty)" { "" } else { printed };
    Some(CallEnd::of(ending, Output::whole(printed)))
}
