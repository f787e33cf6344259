//! Reads a tool's result. Claude Code records no exit code as such, so it is taken from the text.

use std::borrow::Cow;

use perito_encoding::json::Json;

use super::folder::SessionFolder;
use super::messages::CommandFailure;
use crate::formats::testigo::agent_event::{Excerpt, RefusedBy, ToolResult};
use crate::formats::transcript::lines::content_text;

const INTERRUPTED: &str = "[Request interrupted by user";
const SAVED_OUTPUT: &str = "<persisted-output>";

/// One `tool_result` block, with what its line adds.
pub(super) struct RecordedResult<'a> {
    /// What the model was shown.
    pub content: Cow<'a, str>,
    pub is_error: bool,
    /// The line's `toolUseResult`. Subagents' lines often lack it.
    pub details: Json<'a>,
    permission: Json<'a>,
}

impl<'a> RecordedResult<'a> {
    /// `line` is absent where it holds several results, since its details could be of any of them.
    pub fn of(block: Json<'a>, line: Json<'a>) -> Self {
        let [content, is_error] = block.pick(["content", "is_error"]);
        let [details, permission] = line.pick(["toolUseResult", "permissionDecision"]);
        Self {
            content: content_text(content),
            is_error: is_error.is_true(),
            details,
            permission,
        }
    }

    /// For any tool but a shell.
    pub fn of_tool(&self) -> ToolResult {
        if let Some(by) = self.refusal() {
            return ToolResult::refused(by, &self.content);
        }
        ToolResult {
            output: Excerpt::brief(&self.content),
            failed: self.is_error,
            interrupted: self.was_interrupted(),
            ..ToolResult::default()
        }
    }

    pub fn of_shell(
        &self,
        was_sent_to_background: bool,
        folder: &mut SessionFolder<'_>,
    ) -> ToolResult {
        if self.is_error {
            return self.of_failed_command(folder);
        }
        let [interrupted, interpretation, task] = self.details.pick([
            "interrupted",
            "returnCodeInterpretation",
            "backgroundTaskId",
        ]);
        let background_task_id = match task.as_str() {
            Some(id) => Some(id.into_owned()),
            None if was_sent_to_background => {
                Some(self.announced_task().unwrap_or("unknown").to_owned())
            }
            None if self.details.is_object() => None,
            None => self.announced_task().map(str::to_owned),
        };
        // An interpretation stands for a code other than 0 that the program thinks harmless.
        let exited_with_zero = !interrupted.is_true()
            && interpretation.is_absent_or_null()
            && background_task_id.is_none();
        ToolResult {
            output: self.output(&self.content, folder),
            exit_code: exited_with_zero.then_some(0),
            interrupted: interrupted.is_true(),
            background_task_id,
            ..ToolResult::default()
        }
    }

    pub fn was_interrupted(&self) -> bool {
        self.is_error && self.content.starts_with(INTERRUPTED)
    }

    fn of_failed_command(&self, folder: &mut SessionFolder<'_>) -> ToolResult {
        let CommandFailure {
            exit_code,
            output,
            was_stopped,
        } = CommandFailure::read(&self.content);
        if exit_code.is_none()
            && !was_stopped
            && !output.starts_with(SAVED_OUTPUT)
            && !output.starts_with("Command failed")
        {
            return ToolResult::refused(self.refusal().unwrap_or(RefusedBy::Program), output);
        }
        ToolResult {
            output: self.output(output, folder),
            exit_code,
            failed: true,
            interrupted: was_stopped || output.starts_with(INTERRUPTED),
            ..ToolResult::default()
        }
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
        RefusedBy::from_message(&self.content)
    }

    /// The id in "Command running in background with ID: …" and its like.
    fn announced_task(&self) -> Option<&str> {
        let first_line = self.content.lines().next()?;
        if !first_line.starts_with("Command ") || !first_line.contains("background") {
            return None;
        }
        let (_, rest) = first_line.split_once("ID: ")?;
        rest.split(['.', ')', ' ']).next()
    }

    /// The fullest record of a command's output: its saved file, the line's details, or else `shown`.
    fn output(&self, shown: &str, folder: &mut SessionFolder<'_>) -> Excerpt {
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
        if let Some(saved) = saved_path.and_then(|path| folder.take_saved_output(&path)) {
            return Excerpt::of_command(&both_streams(&saved, &stderr.text()));
        }
        if let Some(stdout) = stdout.as_str() {
            let is_cut = match size.as_count() {
                Some(size) => (stdout.len() as u64) < size,
                None => path.is_string(),
            };
            if is_cut || ends_in_a_cut(&stdout) {
                return Excerpt::of_start(&stdout);
            }
            return Excerpt::of_command(&both_streams(&stdout, &stderr.text()));
        }
        match preview {
            Some(preview) => {
                Excerpt::of_start(preview.split_once("):\n").map_or("", |(_, start)| start))
            }
            None if shown == "(Bash completed with no output)" => Excerpt::default(),
            None if ends_in_a_cut(shown) => Excerpt::of_start(shown),
            None => Excerpt::of_command(shown),
        }
    }
}

/// Older versions drop the end of a long output, and put `... [12 lines truncated] ...` in its place.
fn ends_in_a_cut(output: &str) -> bool {
    output.trim_end().ends_with(" truncated] ...")
}

pub(super) fn both_streams<'a>(stdout: &'a str, stderr: &'a str) -> Cow<'a, str> {
    match (stdout, stderr) {
        (only, "") | ("", only) => only.into(),
        _ => format!("{}\n{stderr}", stdout.trim_end_matches('\n')).into(),
    }
}
