//! Records how a call ended.

use perito_session::hook::{self, CallEnd, HookEvent};
use perito_session::{
    BackgroundResult, Ending, Event, Excerpt, Output, RefusedBy, ToolCall, ToolResult, TreeState,
};

use super::calls::fingerprint;
use super::recording::Recording;
use super::state::{OpenCall, Stage};
use crate::command::StartedCommand;
use crate::error::Result;
use crate::files;
use crate::testigo::{EventContext, Observations};

impl Recording<'_> {
    pub fn end_call(&mut self, given: &ToolCall, end: &CallEnd) -> Result<()> {
        let call = match self.take_open_call(given) {
            Some(call)
                if call.fingerprint == fingerprint(given) || given.action.target().is_empty() =>
            {
                call
            }
            Some(replaced) => self.add_rewritten_call(&replaced, given)?,
            None => self.add_call(given)?,
        };
        if let Some((task, end)) = &end.awaited {
            self.end_awaited_command(task, end)?;
        }
        match call.command.clone() {
            Some(command) if !matches!(end.ending, Ending::Refused(_)) => {
                self.end_command(call, &command, end)
            }
            // Nothing that another tool returns is kept.
            _ => self.add_result(
                &call,
                end.ending.clone(),
                Excerpt::default(),
                &Observations::default(),
            ),
        }
    }

    /// Records the end of a command that ran in the background, from the prompt that tells the agent.
    pub fn end_background_command(&mut self, end: &BackgroundResult) -> Result<()> {
        let Some(call) = self.open_calls.take(&end.call_id) else {
            return Ok(());
        };
        let Stage::InBackground { output_file, .. } = &call.stage else {
            return Ok(());
        };
        let output = output_file
            .as_deref()
            .and_then(|path| hook::saved_output(path, files::read_output));
        self.add_late_end(call, end.ending.clone(), output, None)
    }

    /// Records the end of a command that ran in the background, from a call that waited for it.
    fn end_awaited_command(&mut self, id: &str, end: &CallEnd) -> Result<()> {
        let is_awaited =
            |call: &OpenCall| matches!(&call.stage, Stage::InBackground { task, .. } if task == id);
        let awaited = self.open_calls.all().into_iter().rfind(is_awaited);
        match awaited.and_then(|call| self.open_calls.take(&call.id)) {
            Some(call) => {
                self.add_late_end(call, end.ending.clone(), Some(end.output.clone()), None)
            }
            None => Ok(()),
        }
    }

    /// When an agent or a subagent stops, records what can be learnt of its calls that are still open.
    pub fn settle_open_calls(&mut self) -> Result<()> {
        let hook = self.hook;
        let transcript = hook
            .subagent_transcript
            .as_ref()
            .or(hook.transcript.as_ref());
        let has_stopped_by_itself = matches!(
            hook.event,
            HookEvent::TurnEnd { .. } | HookEvent::SubagentStop
        );
        for call in self.open_calls.all() {
            if call.agent_id != hook.agent_id || matches!(call.stage, Stage::InBackground { .. }) {
                continue;
            }
            let found = transcript
                .and_then(|path| hook::find_end(self.agent, path, &call.id, files::read_output));
            if self.agent.definition().hooks.has_late_exit_codes {
                // A command that the agent no longer waits for may still end, so it stays open until then.
                if let Some(end) = found
                    && let Some(call) = self.open_calls.take(&call.id)
                {
                    let output = Some(end.output).filter(|output| !output.text.is_empty());
                    self.add_late_end(call, end.ending, output, end.folder)?;
                }
                continue;
            }
            self.open_calls.take(&call.id);
            let refused_by = match found.map(|end| end.ending) {
                Some(Ending::Refused(by)) => by,
                // An interruption would have ended the turn, so a call that asked and has no result never ran.
                _ if matches!(call.stage, Stage::AskedPermission) && has_stopped_by_itself => {
                    RefusedBy::Unknown
                }
                _ => continue,
            };
            self.add_result(
                &call,
                Ending::Refused(refused_by),
                Excerpt::default(),
                &Observations::default(),
            )?;
        }
        Ok(())
    }

    /// Another hook has rewritten the call, so what was announced never ran. Only its result says what did.
    fn add_rewritten_call(&mut self, replaced: &OpenCall, given: &ToolCall) -> Result<OpenCall> {
        self.add_result(
            replaced,
            Ending::Refused(RefusedBy::Rule),
            Excerpt::default(),
            &Observations::default(),
        )?;
        self.batch.context = EventContext {
            time: self.batch.context.time,
            ..replaced.context.clone()
        };
        let mut call: OpenCall = self.add_call(given)?;
        if let (Some(command), Some(announced)) = (&mut call.command, &replaced.command) {
            command.start_as(announced);
        }
        Ok(call)
    }

    fn take_open_call(&self, given: &ToolCall) -> Option<OpenCall> {
        if !given.id.is_empty() {
            return self.open_calls.take(&given.id);
        }
        let fingerprint = fingerprint(given);
        let call = self
            .open_calls
            .all()
            .into_iter()
            .rfind(|call| call.fingerprint == fingerprint)?;
        self.open_calls.take(&call.id)
    }

    fn end_command(
        &mut self,
        call: OpenCall,
        command: &StartedCommand,
        end: &CallEnd,
    ) -> Result<()> {
        let tree = match end.ending {
            Ending::InBackground(_) => command
                .tree_before(self.project)
                .map(|snapshot| snapshot.state),
            _ => self
                .unless_failed(command.tested_tree(self.project))
                .flatten(),
        };
        let output = command.excerpt(&self.privacy, &end.output, end.ending.exit_code());
        let observations = self.observe(command, tree.clone(), end.folder.as_deref());
        self.add_result(&call, end.ending.clone(), output, &observations)?;
        if command.may_commit() && self.is_turn_in_work_tree() {
            self.add_new_commits()?;
        } else if command.may_commit()
            && let Some(before) = command.tree_before(self.project)
        {
            self.add_commits_since(before.head())?;
        }
        let may_get_exit_code =
            self.agent.definition().hooks.has_late_exit_codes && command.may_run_checks();
        let stage = match &end.ending {
            Ending::InBackground(task) => Stage::InBackground {
                task: task.clone(),
                output_file: end.output_file.clone(),
            },
            Ending::Unstated if may_get_exit_code => Stage::AwaitingExitCode { tree },
            _ => return Ok(()),
        };
        self.open_calls.store(&OpenCall { stage, ..call })
    }

    /// Records the end of a command after its call has been answered.
    fn add_late_end(
        &mut self,
        call: OpenCall,
        ending: Ending,
        output: Option<Output>,
        folder: Option<String>,
    ) -> Result<()> {
        let Some(command) = &call.command else {
            return Ok(());
        };
        let work_tree = call
            .work_tree
            .as_deref()
            .and_then(|root| self.project.work_tree_holding(root));
        let tree = match call.stage {
            Stage::AwaitingExitCode { tree } => tree,
            _ => self
                .unless_failed(
                    command.tested_tree_in_background(work_tree.as_ref().unwrap_or(self.project)),
                )
                .flatten(),
        };
        let output =
            output.map(|output| command.excerpt(&self.privacy, &output, ending.exit_code()));
        let event = Event::BackgroundResult(BackgroundResult {
            call_id: call.id,
            ending,
            output,
        });
        let observations = self.observe(command, tree, folder.as_deref());
        self.batch.add_beside(&call.context, &event, &observations)
    }

    fn observe(
        &self,
        command: &StartedCommand,
        tree: Option<TreeState>,
        folder: Option<&str>,
    ) -> Observations {
        Observations::of_command(
            command.may_run_checks(),
            tree,
            folder.map(|folder| self.privacy.path(folder)),
        )
    }

    fn add_result(
        &mut self,
        call: &OpenCall,
        ending: Ending,
        output: Excerpt,
        observations: &Observations,
    ) -> Result<()> {
        let event = Event::Result {
            tool: call.tool.clone(),
            call_id: call.id.clone(),
            agent_id: call.agent_id.clone(),
            result: ToolResult { ending, output },
        };
        self.batch.add_beside(&call.context, &event, observations)
    }
}
