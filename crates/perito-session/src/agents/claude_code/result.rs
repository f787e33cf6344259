//! Reads a tool's result. Claude Code records no exit code as such, so it is taken from the text.

use std::borrow::Cow;

use perito_encoding::json::Json;
use perito_encoding::text::clip;

use super::messages::{CommandFailure, refusal_in};
use crate::action::Before;
use crate::event::{Ending, RefusedBy};
use crate::output::Output;
use crate::transcript::lines::content_text;

const INTERRUPTED: &str = "[Request interrupted by user";
const SAVED_OUTPUT: &str = "<persisted-output>";

/// One `tool_result` block with what its line adds, or the same facts from a hook.
pub(super) struct RecordedResult<'a> {
    /// What the model was shown.
    pub content: Cow<'a, str>,
    pub is_error: bool,
    /// The line's `toolUseResult`. Subagents' lines often lack it.
    pub details: Json<'a>,
    pub permission: Json<'a>,
    /// Whether something, such as a hook, changed the call's input before it ran.
    pub was_rewritten: bool,
}

impl<'a> RecordedResult<'a> {
    /// `line` is absent where it holds several results, since its details could be of any of them.
    /// `needed` is how many bytes of its content are kept if the call succeeded, where that is not all.
    pub fn of(block: Json<'a>, line: Json<'a>, needed: Option<usize>) -> Self {
        let [content, is_error] = block.pick(["content", "is_error"]);
        let [details, permission, executed] =
            line.pick(["toolUseResult", "permissionDecision", "executedInput"]);
        // A headless run's stream has other names for the same.
        let meta = line
            .get("tool_result_meta")
            .items()
            .next()
            .unwrap_or_default();
        Self {
            content: match needed {
                Some(bytes) if content.is_string() && !is_error.is_true() => {
                    content.text_start(bytes)
                }
                _ => content_text(content),
            },
            is_error: is_error.is_true(),
            details: details.or(line.get("tool_use_result")),
            permission: permission.or(meta.get("permission_decision")),
            was_rewritten: executed.is_object() || meta.get("input_changed").is_true(),
        }
    }

    /// Whether a person allowed the call. `None` unless one was asked.
    pub fn answer(&self) -> Option<bool> {
        let [decision, source] = self.permission.pick(["decision", "source"]);
        if source.text().starts_with("user") && !source.is("user_abort") {
            Some(decision.is("accept"))
        } else if self.is_error && refusal_in(&self.content) == Some(RefusedBy::User) {
            Some(false)
        } else {
            None
        }
    }

    /// The id of the workflow's run that this result is of.
    pub fn run_id(&self) -> Option<Cow<'_, str>> {
        self.details.get("runId").as_str().or_else(|| {
            let (_, rest) = self.content.split_once("Run ID: ")?;
            rest.split_whitespace().next().map(Cow::from)
        })
    }

    /// For any tool but a shell.
    pub fn of_tool(&self) -> Ending {
        match self.refusal() {
            Some(by) => Ending::Refused(by),
            None if self.is_error => Ending::Failed,
            None => Ending::Unstated,
        }
    }

    /// `read_saved` reads the file in which a long output was saved.
    pub fn of_shell(
        &self,
        was_sent_to_background: bool,
        read_saved: impl FnOnce(&str) -> Option<Output>,
    ) -> (Ending, Output) {
        if self.is_error {
            return self.of_failed_command(read_saved);
        }
        let [interrupted, interpretation, task, monitor] = self.details.pick([
            "interrupted",
            "returnCodeInterpretation",
            "backgroundTaskId",
            "taskId",
        ]);
        let background_task_id = match task.or(monitor).as_str() {
            Some(id) => Some(id.into_owned()),
            None if was_sent_to_background => {
                Some(self.announced_task().unwrap_or("unknown").to_owned())
            }
            None if self.details.is_object() => None,
            None => self.announced_task().map(str::to_owned),
        };
        let ending = match background_task_id {
            _ if interrupted.is_true() => Ending::Unstated.interrupted(),
            Some(id) => Ending::InBackground(clip(&id, 100).into_owned()),
            None if interpretation.is_absent_or_null() => Ending::Exited(0),
            // An interpretation stands for a code other than 0 that the program thinks harmless.
            None => Ending::Unstated,
        };
        (ending, self.output(&self.content, read_saved))
    }

    /// For a call that wrote a whole file.
    pub fn file_before(&self) -> Before {
        if self.details.get("type").is("create")
            || self.content.starts_with("File created successfully")
        {
            return Before::NoFile;
        }
        match self.details.get("originalFile").as_str() {
            Some(text) => Before::Text(text.into()),
            None => Before::Unknown,
        }
    }

    pub fn was_interrupted(&self) -> bool {
        self.is_error && self.content.starts_with(INTERRUPTED)
    }

    fn of_failed_command(
        &self,
        read_saved: impl FnOnce(&str) -> Option<Output>,
    ) -> (Ending, Output) {
        let CommandFailure {
            exit_code,
            output,
            was_stopped,
        } = CommandFailure::read(&self.content);
        let has_run = exit_code.is_some()
            || was_stopped
            || output.starts_with(SAVED_OUTPUT)
            || output.starts_with("Command failed");
        let ending = match exit_code {
            _ if !has_run => self
                .refusal()
                .map_or(Ending::MayNotHaveRun, Ending::Refused),
            _ if was_stopped || output.starts_with(INTERRUPTED) => Ending::Interrupted {
                exit_code,
                has_failed: true,
            },
            None | Some(0) => Ending::Failed,
            Some(code) => Ending::Exited(code),
        };
        (ending, self.output(output, read_saved))
    }

    fn refusal(&self) -> Option<RefusedBy> {
        if !self.is_error {
            return None;
        }
        if self.permission.get("decision").is("reject") {
            let is_by_user = self.permission.get("source").text().starts_with("user");
            return Some(if is_by_user {
                RefusedBy::User
            } else {
                RefusedBy::Rule
            });
        }
        if self.content.starts_with(INTERRUPTED) {
            return Some(RefusedBy::User);
        }
        refusal_in(&self.content)
    }

    /// The id in "Command running in background with ID: …" and its like.
    fn announced_task(&self) -> Option<&str> {
        let first_line = self.content.lines().next()?;
        if let Some(rest) = first_line.strip_prefix("Monitor started (task ") {
            return rest.split([',', ')']).next();
        }
        if !first_line.starts_with("Command ") || !first_line.contains("background") {
            return None;
        }
        let (_, rest) = first_line.split_once("ID: ")?;
        rest.split(['.', ')', ' ']).next()
    }

    /// The fullest record of a command's output: its saved file, the line's details, or else `shown`.
    fn output(&self, shown: &str, read_saved: impl FnOnce(&str) -> Option<Output>) -> Output {
        let [stdout, stderr, path, size] = self.details.pick([
            "stdout",
            "stderr",
            "persistedOutputPath",
            "persistedOutputSize",
        ]);
        let preview = shown.strip_prefix(SAVED_OUTPUT);
        let saved_path = path.as_str().or_else(|| {
            let (_, rest) = preview?.split_once("saved to: ")?;
            Some(rest.lines().next()?.into())
        });
        if let Some(saved) = saved_path.and_then(|path| read_saved(&path)) {
            return Output {
                text: both_streams(&saved.text, &stderr.text()).into(),
                ..saved
            };
        }
        if let Some(stdout) = stdout.as_str() {
            let is_cut = match size.as_count() {
                Some(size) => (stdout.len() as u64) < size,
                None => path.is_string(),
            };
            if is_cut || ends_in_a_cut(&stdout) {
                return Output::start(stdout);
            }
            if stderr.is("") {
                return Output::whole(stdout);
            }
            return Output::whole(both_streams(&stdout, &stderr.text()));
        }
        match preview {
            Some(preview) => {
                Output::start(preview.split_once("):\n").map_or("", |(_, start)| start))
            }
            None if shown == "(Bash completed with no output)" => Output::default(),
            None if ends_in_a_cut(shown) => Output::start(shown),
            None => Output::whole(shown),
        }
    }
}

/// Older versions drop the end of a long output, and put `... [12 lines truncated] ...` in its place.
fn ends_in_a_cut(output: &str) -> bool {
    output.trim_end().ends_with(" truncated] ...")
}

pub(super) fn both_streams<'a>(stdout: &'a str, stderr: &'a str) -> Cow<'a, str> {
    // Claude Code adds this note of its own after a command that left the project's folder.
    let stderr: &str = stderr
        .rsplit_once("\nShell cwd was reset to ")
        .filter(|(_, folder)| !folder.contains('\n'))
        .map_or(stderr, |(own, _)| own);
    match (stdout, stderr) {
        (only, "") | ("", only) => only.into(),
        _ => format!("{}\n{stderr}", stdout.trim_end_matches('\n')).into(),
    }
}

/// Other producers put Claude Code's own result, `response`, in their packets. This adds what it says
/// to the ending that they `recorded`.
pub(crate) fn ending_in_packet(recorded: Ending, response: Json<'_>, output: &str) -> Ending {
    let [stdout, interrupted, task, interpretation] = response.pick([
        "stdout",
        "interrupted",
        "backgroundTaskId",
        "returnCodeInterpretation",
    ]);
    if interrupted.is_true() {
        return recorded.interrupted();
    }
    if let Some(task) = task.as_str() {
        return Ending::InBackground(task.into());
    }
    match (recorded, CommandFailure::read(output).exit_code) {
        (Ending::Failed | Ending::Unstated, Some(code @ 1..)) => Ending::Exited(code),
        // It gives this object only for a command that exited with 0, unless it explains the code away.
        (Ending::Unstated, _) if stdout.is_string() && !interpretation.exists() => Ending::NoError,
        (recorded, _) => recorded,
    }
}
