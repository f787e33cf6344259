//! Records how a call ended.

use std::path::Path;

use perito_core::Agent;
use perito_core::write::{
    AgentEvent, BackgroundResult, CommandFailure, Notification, Observations, RefusedBy, ToolResult,
};

use super::calls::fingerprint;
use super::input::{HookEvent, ShellResponse, ToolResponse};
use super::recording::Recording;
use super::state::{OpenCall, Stage};
use super::transcript::{CodexCommand, UnansweredCall};
use crate::command::{Output, StartedCommand};
use crate::error::Result;
use crate::files;

/// How much of the end of an output that the agent saved to a file is read.
const SAVED_OUTPUT_BYTES: u64 = 1024 * 1024;

/// Claude Code cuts a failure's message at about this length, and does not say so.
const CUT_FAILURE_LENGTH: usize = 9_000;

/// How a shell command ended, before anything is masked or cut.
struct CommandEnd {
    result: ToolResult,
    output: Output,
    /// Where it really ran, if the call did not say.
    folder: Option<String>,
    /// Present if there is more to record later.
    next_stage: Option<Stage>,
}

impl Recording<'_> {
    pub fn end_call(&mut self) -> Result<()> {
        let call = match self.take_open_call() {
            Some(call) => call,
            None => self.add_call()?,
        };
        let is_failure = self.input.hook_event_name == HookEvent::PostToolUseFailure;
        let refusal = match self.input.hook_event_name {
            HookEvent::PermissionDenied => Some(RefusedBy::Rule),
            _ => RefusedBy::from_message(&self.input.error),
        };
        match (refusal, call.command.clone()) {
            (Some(by), _) => self.add_result(
                &call,
                &ToolResult::refused(by, ""),
                &Observations::default(),
            ),
            (None, Some(command)) => self.end_command(call, &command),
            // Nothing that another tool returns is kept.
            (None, None) => {
                let result = ToolResult {
                    failed: is_failure || self.is_failed_patch(),
                    interrupted: self.input.is_interrupt,
                    ..ToolResult::default()
                };
                self.add_result(&call, &result, &Observations::default())
            }
        }
    }

    /// Records the end of a command that ran in the background, from the prompt that tells the agent.
    pub fn end_background_command(&mut self, news: &Notification<'_>) -> Result<()> {
        if !news.has_ended() {
            return Ok(());
        }
        let Some(OpenCall {
            id,
            context,
            command: Some(command),
            stage: Stage::InBackground { output_file },
            ..
        }) = self.open_calls.take(news.tool_use_id)
        else {
            return Ok(());
        };
        let output = output_file.as_deref().and_then(saved_output);
        let end = BackgroundResult {
            tool_use_id: id,
            exit_code: news.exit_code,
            killed: news.was_killed(),
            output: output.map(|output| command.excerpt(&self.privacy, &output, news.exit_code)),
        };
        let tree = self
            .unless_failed(command.tested_tree_in_background(self.project))
            .flatten();
        self.batch.add_beside(
            &context,
            &AgentEvent::BackgroundResult(&end),
            &Observations::of_command(command.may_run_checks(), tree, None),
        )
    }

    /// When an agent or a subagent stops, records what can be learnt of its calls that are still open.
    pub fn settle_open_calls(&mut self) -> Result<()> {
        let agent_id = self.agent_id();
        let transcript = self
            .input
            .agent_transcript_path
            .as_ref()
            .or(self.input.transcript_path.as_ref());
        for call in self.open_calls.all() {
            if call.agent_id != agent_id || matches!(call.stage, Stage::InBackground { .. }) {
                continue;
            }
            if self.agent == Agent::Codex {
                // A command that Codex no longer waits for may still end, so it stays open until then.
                if let Some(found) = transcript.and_then(|path| CodexCommand::find(path, &call.id))
                {
                    self.add_late_exit_code(&call.id, found)?;
                }
                continue;
            }
            self.open_calls.take(&call.id);
            let refused_by = match transcript.and_then(|path| UnansweredCall::find(path, &call.id))
            {
                Some(UnansweredCall::Refused(by)) => by,
                // An interruption would have ended the turn, so a call that asked and has no result never ran.
                _ if matches!(call.stage, Stage::AskedPermission)
                    && self.has_stopped_by_itself() =>
                {
                    RefusedBy::Unknown
                }
                Some(UnansweredCall::MayHaveRun) | None => continue,
            };
            self.add_result(
                &call,
                &ToolResult::refused(refused_by, ""),
                &Observations::default(),
            )?;
        }
        Ok(())
    }

    fn has_stopped_by_itself(&self) -> bool {
        matches!(
            self.input.hook_event_name,
            HookEvent::Stop | HookEvent::SubagentStop
        )
    }

    fn take_open_call(&self) -> Option<OpenCall> {
        if !self.input.tool_use_id.is_empty() {
            return self.open_calls.take(&self.input.tool_use_id);
        }
        let fingerprint = fingerprint(self.input);
        let call = self
            .open_calls
            .all()
            .into_iter()
            .rfind(|call| call.fingerprint == fingerprint)?;
        self.open_calls.take(&call.id)
    }

    fn is_failed_patch(&self) -> bool {
        let ToolResponse::Text(text) = &self.input.tool_response else {
            return false;
        };
        self.input.tool_name == "apply_patch" && !text.contains("Success.")
    }

    fn end_command(&mut self, call: OpenCall, command: &StartedCommand) -> Result<()> {
        let mut end = match &self.input.tool_response {
            _ if self.input.hook_event_name == HookEvent::PostToolUseFailure => {
                self.failed_command()
            }
            ToolResponse::Shell(response) => finished_command(response),
            ToolResponse::Text(output) => self.codex_command(&call, command, output),
            ToolResponse::Other => CommandEnd::of(
                ToolResult::default(),
                Output {
                    lacks_end: true,
                    ..Output::whole(String::new())
                },
            ),
        };
        end.result.output = command.excerpt(&self.privacy, &end.output, end.result.exit_code);
        let tree = if end.result.background_task_id.is_some() {
            command
                .tree_before(self.project)
                .map(|snapshot| snapshot.state)
        } else {
            self.unless_failed(command.tested_tree(self.project))
                .flatten()
        };
        let folder = end.folder.map(|folder| self.privacy.path(&folder));
        self.add_result(
            &call,
            &end.result,
            &Observations::of_command(command.may_run_checks(), tree.clone(), folder),
        )?;
        if command.may_commit() {
            self.add_new_commits()?;
        }
        match end.next_stage {
            Some(Stage::AwaitingExitCode { .. }) => self.open_calls.store(&OpenCall {
                stage: Stage::AwaitingExitCode { tree },
                ..call
            }),
            Some(stage) => self.open_calls.store(&OpenCall { stage, ..call }),
            None => Ok(()),
        }
    }

    fn failed_command(&self) -> CommandEnd {
        let failure = CommandFailure::read(&self.input.error);
        let result = ToolResult {
            exit_code: failure.exit_code,
            failed: true,
            interrupted: failure.was_stopped || self.input.is_interrupt,
            ..ToolResult::default()
        };
        CommandEnd::of(
            result,
            Output {
                lacks_end: failure.output.len() > CUT_FAILURE_LENGTH,
                ..Output::whole(failure.output.to_owned())
            },
        )
    }

    /// Codex's hook gives the same for success and failure. Only its transcript has the exit code.
    fn codex_command(&self, call: &OpenCall, command: &StartedCommand, output: &str) -> CommandEnd {
        let found = self
            .input
            .transcript_path
            .as_deref()
            .and_then(|path| CodexCommand::find(path, &call.id));
        let Some(found) = found else {
            let next_stage = if command.may_run_checks() {
                Some(Stage::AwaitingExitCode { tree: None })
            } else {
                None
            };
            return CommandEnd {
                next_stage,
                ..CommandEnd::of(ToolResult::default(), Output::whole(output.to_owned()))
            };
        };
        let folder = found.folder();
        let output = Output::whole(found.aggregated_output.unwrap_or_else(|| output.to_owned()));
        CommandEnd {
            folder,
            ..CommandEnd::of(
                ToolResult::exited(found.exit_code, Default::default()),
                output,
            )
        }
    }

    fn add_late_exit_code(&mut self, call_id: &str, found: CodexCommand) -> Result<()> {
        let Some(OpenCall {
            id,
            context,
            command: Some(command),
            stage,
            ..
        }) = self.open_calls.take(call_id)
        else {
            return Ok(());
        };
        let tree = match stage {
            Stage::AwaitingExitCode { tree } => tree,
            _ => self
                .unless_failed(command.tested_tree_in_background(self.project))
                .flatten(),
        };
        let folder = found.folder().map(|folder| self.privacy.path(&folder));
        let output = found
            .aggregated_output
            .map(|text| command.excerpt(&self.privacy, &Output::whole(text), found.exit_code));
        let end = BackgroundResult {
            tool_use_id: id,
            exit_code: found.exit_code,
            killed: false,
            output,
        };
        self.batch.add_beside(
            &context,
            &AgentEvent::BackgroundResult(&end),
            &Observations::of_command(command.may_run_checks(), tree, folder),
        )
    }

    fn add_result(
        &mut self,
        call: &OpenCall,
        result: &ToolResult,
        observations: &Observations,
    ) -> Result<()> {
        let event = AgentEvent::ToolResult {
            tool: &call.tool,
            tool_use_id: &call.id,
            agent_id: call.agent_id.as_deref(),
            result,
        };
        self.batch.add_beside(&call.context, &event, observations)
    }
}

impl CommandEnd {
    fn of(result: ToolResult, output: Output) -> Self {
        Self {
            result,
            output,
            folder: None,
            next_stage: None,
        }
    }
}

/// Claude Code sends this for a command that exited with 0, unless the response says otherwise.
fn finished_command(response: &ShellResponse) -> CommandEnd {
    let is_in_background = response.background_task_id.is_some();
    let has_exited_with_zero =
        !response.interrupted && !is_in_background && response.return_code_interpretation.is_none();
    let result = ToolResult {
        exit_code: if has_exited_with_zero { Some(0) } else { None },
        interrupted: response.interrupted,
        background_task_id: response
            .background_task_id
            .as_ref()
            .map(|id| id.as_str().unwrap_or("unknown").chars().take(100).collect()),
        ..ToolResult::default()
    };
    let mut output = match &response.persisted_output_path {
        Some(path) => saved_output(path).unwrap_or_else(|| Output {
            lacks_end: true,
            ..Output::whole(response.stdout.clone())
        }),
        None => Output::whole(response.stdout.clone()),
    };
    if !response.stderr.is_empty() {
        output.text.extend(["\n", &response.stderr]);
    }
    let next_stage = if is_in_background {
        Some(Stage::InBackground {
            output_file: response.background_output_path.clone(),
        })
    } else {
        None
    };
    CommandEnd {
        next_stage,
        ..CommandEnd::of(result, output)
    }
}

fn saved_output(path: &Path) -> Option<Output> {
    let (bytes, is_whole) = files::read_end(path, SAVED_OUTPUT_BYTES).ok()?;
    Some(Output {
        lacks_start: !is_whole,
        ..Output::whole(String::from_utf8_lossy(&bytes).into_owned())
    })
}
