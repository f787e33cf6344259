//! Reads a tool's result. A command is a `success` after any exit code, which is in the text's last line.

use crate::event::{Ending, RefusedBy};
use crate::hook::CallEnd;
use crate::output::Output;

/// Whether the tool waits for a command that goes on in the background, and gives its output.
pub(super) fn reads_a_shell(tool: &str) -> bool {
    [
        "read_bash",
        "write_bash",
        "read_powershell",
        "write_powershell",
    ]
    .contains(&tool)
}

pub(super) fn of_success(text: &str, is_command: bool) -> CallEnd {
    if !is_command {
        return CallEnd::of(Ending::Unstated, Output::whole(text));
    }
    let text: &str = text.trim_end();
    let (printed, last_line) = text.rsplit_once('\n').unwrap_or(("", text));
    let Some(ending) = ending_in(last_line) else {
        return CallEnd::of(Ending::Unstated, Output::start(text));
    };
    // A long output is saved in a file, and only a preview of its start is given.
    let output = if printed.starts_with("Output too large to read at once") {
        Output::start(
            printed
                .split_once("):\n")
                .map_or("", |(_, preview)| preview),
        )
    } else {
        Output::whole(printed)
    };
    CallEnd::of(ending, output)
}

/// As in `<shellId: 0 completed with exit code 1>` or `<command with shellId: 0 is still running …>`.
fn ending_in(line: &str) -> Option<Ending> {
    let note: &str = line.strip_prefix('<')?.strip_suffix('>')?;
    if let Some((_, code)) = note.rsplit_once(" with exit code ") {
        return Some(Ending::Exited(code.parse().ok()?));
    }
    let (_, rest) = note.split_once("shellId: ")?;
    if note.contains("background") || note.contains("still running") {
        return Some(Ending::InBackground(format!(
            "{:.100}",
            rest.split(' ').next()?
        )));
    }
    None
}

/// `code` is `failure`, `rejected` or `denied`.
pub(super) fn of_failure(code: &str, message: &str, is_command: bool) -> CallEnd {
    let ending = match code {
        "rejected" => Ending::Refused(RefusedBy::User),
        "denied" => Ending::Refused(RefusedBy::Rule),
        _ if is_command => Ending::MayNotHaveRun,
        _ => Ending::Failed,
    };
    CallEnd::of(ending, Output::whole(message))
}
