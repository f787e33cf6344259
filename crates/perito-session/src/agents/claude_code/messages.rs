//! The texts that Claude Code writes itself. Its transcripts and its hooks both carry them.

use super::tags::tagged;
use crate::event::{Ending, RefusedBy};

/// News of a background task: the inside of one `<task-notification>`.
pub struct Notification<'a> {
    /// The task's own id.
    pub task_id: &'a str,
    /// The id of the call that started it.
    pub tool_use_id: &'a str,
    /// Such as `completed`, `failed` or `killed`.
    pub status: &'a str,
    /// The command's exit code, if the news gives it.
    pub exit_code: Option<i64>,
}

impl<'a> Notification<'a> {
    /// Reads one notification.
    pub fn read(text: &'a str) -> Self {
        Self {
            task_id: tagged(text, "task-id").unwrap_or_default(),
            tool_use_id: tagged(text, "tool-use-id").unwrap_or_default(),
            status: tagged(text, "status").unwrap_or_default(),
            exit_code: tagged(text, "summary").and_then(exit_code_in),
        }
    }

    /// Reads all notifications in a prompt that consists of them.
    pub fn all_in(prompt: &'a str) -> Vec<Self> {
        match prompt.trim_start().strip_prefix(NOTIFICATION_TAG) {
            Some(rest) => rest.split(NOTIFICATION_TAG).map(Self::read).collect(),
            None => Vec::new(),
        }
    }

    /// `None` while the task is running.
    pub fn ending(&self) -> Option<Ending> {
        ending_of_task(self.status, self.exit_code)
    }
}

/// A task's summary quotes the command's description first, so the code is the last one in it.
pub(super) fn exit_code_in(summary: &str) -> Option<i64> {
    let (_, code) = summary.rsplit_once("exit ")?;
    let code: &str = code.strip_prefix("code ").unwrap_or(code);
    code.trim_end_matches([')', '.']).parse().ok()
}

pub(super) const NOTIFICATION_TAG: &str = "<task-notification>";

/// `None` while the task is running.
pub(super) fn ending_of_task(status: &str, exit_code: Option<i64>) -> Option<Ending> {
    match status {
        "killed" | "stopped" => Some(Ending::of_exit_code(exit_code).interrupted()),
        "completed" | "failed" => Some(Ending::of_exit_code(exit_code)),
        _ => None,
    }
}

/// Whether a prompt's text shows that a program wrote it, and not a person.
pub fn is_machine_made(prompt: &str) -> bool {
    let text = prompt.trim();
    [NOTIFICATION_TAG, "<ci-monitor-event>", "<teammate-message"]
        .iter()
        .any(|start| text.starts_with(start))
        || (text.starts_with("<system-reminder>") && text.ends_with("</system-reminder>"))
}

/// The message for a shell command that did not succeed.
pub struct CommandFailure<'a> {
    /// `None` if the message gives none.
    pub exit_code: Option<i64>,
    /// The rest of the message.
    pub output: &'a str,
    /// Whether the command timed out or was stopped.
    pub was_stopped: bool,
}

impl<'a> CommandFailure<'a> {
    /// Reads the message.
    pub fn read(message: &'a str) -> Self {
        const STOPPED: [&str; 4] = [
            "Command timed out",
            "Command was aborted",
            "Command was killed",
            "Interrupted",
        ];
        let message = message.strip_prefix("Error: ").unwrap_or(message);
        let (first_line, rest) = message.split_once('\n').unwrap_or((message, ""));
        let exit_code = first_line
            .strip_prefix("Exit code ")
            .and_then(|code| code.trim().parse().ok());
        let output = if exit_code.is_some() { rest } else { message };
        Self {
            exit_code,
            output,
            was_stopped: STOPPED.iter().any(|start| output.starts_with(start)),
        }
    }
}

/// Reads the message that Claude Code gives in place of a refused call's result.
pub(crate) fn refusal_in(message: &str) -> Option<RefusedBy> {
    const STARTS: [(&str, RefusedBy); 8] = [
        ("The user doesn't want to", RefusedBy::User),
        ("Permission to use", RefusedBy::Rule),
        ("Permission for this action was denied", RefusedBy::Rule),
        ("Permission for this tool use was denied", RefusedBy::Rule),
        ("Claude requested permissions", RefusedBy::Rule),
        ("This command requires approval", RefusedBy::Rule),
        ("PreToolUse:", RefusedBy::Rule),
        ("<tool_use_error>", RefusedBy::Program),
    ];
    let (_, by) = STARTS
        .iter()
        .find(|(start, _)| message.starts_with(start))?;
    Some(*by)
}

#[cfg(test)]
mod tests {
    use super::{Ending, Notification};

    #[test]
    fn news_of_a_task_says_whether_it_is_over_and_how() {
        for (status, expected) in [
            ("running", None),
            ("completed", Some(Ending::Unstated)),
            ("killed", Some(Ending::Unstated.interrupted())),
        ] {
            let text =
                format!("<task-id>b1</task-id><status>{status}</status><summary>News</summary>");
            assert_eq!(Notification::read(&text).ending(), expected, "{status}");
        }
    }
}
