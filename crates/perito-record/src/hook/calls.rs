//! Records that a tool was called.

use std::collections::BTreeMap;

use perito_core::Digest;
use perito_core::write::{AgentEvent, CallInput, Observations, ToolCall, join_paths};

use super::edits;
use super::input::HookInput;
use super::recording::Recording;
use super::state::{OpenCall, Stage};
use crate::batch::random_name;
use crate::command::StartedCommand;
use crate::error::Result;
use crate::privacy::is_in_project;

impl Recording<'_> {
    pub fn start_call(&mut self) -> Result<()> {
        let mut call = self.add_call()?;
        if let Some(command) = &mut call.command {
            self.unless_failed(command.look_before(self.project));
        }
        self.open_calls.store(&call)
    }

    /// Adds the event for the call in this payload.
    pub fn add_call(&mut self) -> Result<OpenCall> {
        let input = self.input;
        let folder = self.folder();
        let command = match &input.tool_input.command {
            Some(line) if input.is_shell_call() => Some(StartedCommand::new(
                self.project,
                &self.privacy,
                line,
                &folder,
            )),
            _ => None,
        };
        let call = ToolCall {
            tool: input.tool_name.clone(),
            tool_use_id: if input.tool_use_id.is_empty() {
                random_name()?
            } else {
                input.tool_use_id.clone()
            },
            input: match &command {
                Some(command) => command.input(),
                None => self.input_of_other_tool(&folder)?,
            },
            // Other tools' paths are written from the project's folder.
            cwd: Some(if command.is_some() {
                folder
            } else {
                ".".to_owned()
            }),
            agent_id: self.agent_id(),
        };
        let declared_checks = command
            .as_ref()
            .map(|command| command.declared_checks.clone())
            .unwrap_or_default();
        self.batch.add(
            &AgentEvent::ToolCall(&call),
            &Observations {
                declared_checks,
                ..Observations::default()
            },
        )?;
        Ok(OpenCall {
            id: call.tool_use_id,
            tool: call.tool,
            agent_id: call.agent_id,
            context: self.batch.context.clone(),
            fingerprint: fingerprint(input),
            command,
            stage: Stage::Called,
        })
    }

    /// No hook says who answered the request, so no approval is ever recorded. A call that asked and
    /// never gets a result was refused.
    pub fn note_permission_request(&mut self) -> Result<()> {
        let fingerprint = fingerprint(self.input);
        let is_asking = |call: &OpenCall| {
            call.fingerprint == fingerprint && matches!(call.stage, Stage::Called)
        };
        match self.open_calls.all().into_iter().rfind(is_asking) {
            Some(call) => self.open_calls.store(&OpenCall {
                stage: Stage::AskedPermission,
                ..call
            }),
            None => Ok(()),
        }
    }

    /// Of a tool that is no editor, only a path in the project is kept.
    fn input_of_other_tool(&self, folder: &str) -> Result<CallInput> {
        let input = &self.input.tool_input;
        let path = input
            .file()
            .map(|path| self.privacy.path(&join_paths(folder, path)));
        Ok(
            match (self.input.tool_name.as_str(), &input.command, path) {
                ("apply_patch", Some(patch), _) => CallInput::Command {
                    command: edits::patch(&self.privacy, patch, folder),
                },
                ("Write", _, Some(path)) => edits::written_file(&self.privacy, path, input),
                ("Edit" | "MultiEdit" | "NotebookEdit", _, Some(path)) => {
                    edits::replacements(&self.privacy, path, input)?
                }
                (_, _, Some(path)) if is_in_project(&path) => edits::path_alone(path),
                _ => CallInput::Brief(BTreeMap::new()),
            },
        )
    }
}

pub(super) fn fingerprint(input: &HookInput) -> Digest {
    let target = input
        .tool_input
        .command
        .as_deref()
        .or(input.tool_input.file())
        .unwrap_or_default();
    Digest::of(format!("{}\n{target}", input.tool_name))
}
