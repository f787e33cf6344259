//! Records that a tool was called.

use std::borrow::Cow;

use perito_core::Digest;
use perito_review::{Effect, effects_of_action};
use perito_session::{Action, Event, ToolCall};

use super::edits;
use super::recording::Recording;
use super::state::{OpenCall, Stage};
use super::work_trees::with_absolute_root;
use crate::batch::random_name;
use crate::command::StartedCommand;
use crate::error::Result;
use crate::ignored_code;
use crate::testigo::Observations;

impl Recording<'_> {
    pub fn start_call(&mut self, given: &ToolCall) -> Result<()> {
        self.follow_the_agent(given)?;
        let mut call = self.add_call(given)?;
        if let Some(command) = &mut call.command {
            self.unless_failed(command.look_before(self.project, Some(&self.hook.session_id)));
        }
        self.open_calls.store(&call)
    }

    /// Adds the event for a call, with only what may be kept of it.
    pub fn add_call(&mut self, given: &ToolCall) -> Result<OpenCall> {
        let folder = self.folder();
        let action: Cow<'_, Action> = match &self.hook.folder {
            Some(start) if !self.is_agent_in_work_tree() => Cow::Owned(with_absolute_root(
                &given.action,
                self.project.root(),
                start,
            )),
            _ => Cow::Borrowed(&given.action),
        };
        let (action, command, folder) = match &*action {
            Action::Shell { command, .. } if !command.is_empty() => {
                let command = StartedCommand::new(
                    self.project.declared_checks(),
                    &self.privacy,
                    command,
                    &folder,
                );
                (command.action(), Some(command), folder)
            }
            // Other tools' paths are written from the project's folder.
            action => (
                edits::kept_action(&self.privacy, action, &folder),
                None,
                ".".to_owned(),
            ),
        };
        if command.is_none() {
            let edited = effects_of_action("", &action, &[])
                .into_iter()
                .filter_map(|effect| match effect {
                    Effect::Edit { path, .. } => Some(path),
                    _ => None,
                });
            self.unless_failed(ignored_code::note_edits(
                self.project,
                Some(&self.hook.session_id),
                edited,
            ));
        }
        let call = ToolCall {
            id: if given.id.is_empty() {
                random_name()?
            } else {
                given.id.clone()
            },
            tool: given.tool.clone(),
            action,
            details: None,
            folder: Some(folder),
            agent_id: given.agent_id.clone(),
        };
        let declared_checks = command
            .as_ref()
            .map(|command| command.declared_checks.clone())
            .unwrap_or_default();
        self.batch.add(
            &Event::Call(call.clone()),
            &Observations {
                declared_checks,
                ..Observations::default()
            },
        )?;
        Ok(OpenCall {
            id: call.id,
            tool: call.tool,
            agent_id: call.agent_id,
            context: self.batch.context.clone(),
            work_tree: Some(self.project.root().to_owned()),
            fingerprint: fingerprint(given),
            command,
            stage: Stage::Called,
        })
    }

    /// No hook says who answered the request, so no approval is ever recorded. A call that asked and
    /// never gets a result was refused.
    pub fn note_permission_request(&mut self, given: &ToolCall) -> Result<()> {
        let fingerprint = fingerprint(given);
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
}

pub(super) fn fingerprint(call: &ToolCall) -> Digest {
    Digest::of(format!("{}\n{}", call.tool, call.action.target()))
}
