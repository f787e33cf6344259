//! Takes one hook's payload to the ledger.

use std::path::PathBuf;

use perito_core::Agent;

use super::input::{HookEvent, HookInput};
use super::recording::Recording;
use crate::error::Result;
use crate::project::Project;
use crate::spool::Spool;
use crate::{error_log, ledger};

/// Records one payload. Returns a line for the user, if a turn has just ended with a serious finding.
/// Errors go to the log.
pub fn witness(agent: Agent, payload: &[u8]) -> Option<String> {
    let found = HookInput::parse(payload).and_then(|input| Ok((project_of(agent, &input)?, input)));
    let (project, input) = match found {
        Ok(found) => found,
        Err(error) => {
            log_failure(&error.to_string());
            return None;
        }
    };
    let mut recording = Recording::new(agent, &project, &input);
    if let Err(error) = record(&mut recording) {
        recording.log(&error);
        // If this fails too, nothing at all can be written.
        let _ = Spool::of(&project).note_loss();
    }
    if let Err(error) = ledger::record(&project, &recording.batch) {
        recording.log(&error);
    }
    if agent != Agent::ClaudeCode || input.hook_event_name != HookEvent::Stop {
        return None;
    }
    recording
        .warning()
        .inspect_err(|error| recording.log(error))
        .ok()?
}

/// Logs a failure of the hook that belongs to no project.
pub fn log_failure(message: &str) {
    // A hook has nowhere else to report that the log cannot be written.
    let _ = error_log::add(None, message);
}

fn project_of(agent: Agent, input: &HookInput) -> Result<Project> {
    let started_in = match agent {
        Agent::ClaudeCode => std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from),
        Agent::Codex => None,
    };
    Project::of_agent(started_in.as_deref(), input.cwd.as_deref())
}

fn record(recording: &mut Recording<'_>) -> Result<()> {
    match recording.input.hook_event_name {
        HookEvent::SessionStart => recording.start_session(),
        HookEvent::UserPromptSubmit => recording.start_turn(),
        HookEvent::PostModelSwitch => recording.switch_model(),
        HookEvent::PreToolUse => recording.start_call(),
        HookEvent::PermissionRequest => recording.note_permission_request(),
        HookEvent::PermissionDenied | HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
            recording.end_call()
        }
        HookEvent::SubagentStop => recording.settle_open_calls(),
        HookEvent::Stop => recording.end_turn(),
        HookEvent::StopFailure | HookEvent::Interrupt | HookEvent::SessionEnd => {
            recording.end_unfinished_turn()
        }
        HookEvent::Other => Ok(()),
    }
}
