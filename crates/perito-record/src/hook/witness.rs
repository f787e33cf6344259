//! Takes one hook's payload to the ledger.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use perito_session::hook::{Hook, HookEvent};
use perito_session::{Agent, send_back};

use super::recording::Recording;
use super::reply::Reply;
use super::work_trees::work_tree_of;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::spool::Spool;
use crate::{error_log, files, ledger};

/// How long a hook waits for an agent to write its transcript.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Records one payload. Returns a reply, if a turn has just ended with a serious finding.
/// Errors go to the log.
pub fn witness(agent: Agent, payload: &[u8]) -> Option<Reply> {
    let hook = read_hook(agent, payload).ok_or(Error::HookInput);
    if matches!(&hook, Ok(hook) if matches!(hook.event, HookEvent::Other)) {
        return None;
    }
    let found = hook.and_then(|hook| Ok((project_of(agent, &hook)?, hook)));
    let (project, hook) = match found {
        Ok(found) => found,
        Err(error) => {
            log_failure(&error.to_string());
            return None;
        }
    };
    let mut recording = Recording::new(agent, &project, &hook);
    let mut is_recorded = true;
    if let Err(error) = record(&mut recording) {
        is_recorded = false;
        recording.log(&error);
        // If this fails too, nothing at all can be written.
        let _ = Spool::of(&project).note_loss();
    }
    if let Err(error) = ledger::record(&project, &recording.batch) {
        is_recorded = false;
        recording.log(&error);
    }
    if !is_recorded || !matches!(hook.event, HookEvent::TurnEnd { .. }) {
        return None;
    }
    recording
        .reply()
        .inspect_err(|error| recording.log(error))
        .ok()?
}

fn read_hook(agent: Agent, payload: &[u8]) -> Option<Hook> {
    let start = Instant::now();
    loop {
        let hook = Hook::read(agent, payload, files::read_output)?;
        if !hook.is_transcript_behind || hook.transcript.is_none() || start.elapsed() > LONGEST_WAIT
        {
            return Some(hook);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Logs a failure of the hook that belongs to no project.
pub fn log_failure(message: &str) {
    // A hook has nowhere else to report that the log cannot be written.
    let _ = error_log::add(None, message);
}

fn project_of(agent: Agent, hook: &Hook) -> Result<Project> {
    let started_in = agent
        .definition()
        .hooks
        .project_variable
        .and_then(std::env::var_os)
        .map(PathBuf::from);
    let here = Project::of_agent(started_in.as_deref(), hook.folder.as_deref())?;
    Ok(work_tree_of(here, hook))
}

fn record(recording: &mut Recording<'_>) -> Result<()> {
    match &recording.hook.event {
        HookEvent::SessionStart => recording.start_session(),
        HookEvent::Prompt { text, .. } if send_back::reason_in(text).is_some() => {
            recording.add_system_prompt(text)
        }
        HookEvent::Prompt {
            text,
            author,
            ended,
        } => {
            for end in ended {
                recording.end_background_command(end)?;
            }
            recording.start_turn(text, *author)
        }
        HookEvent::SubagentPrompt { text } => recording.add_system_prompt(text),
        HookEvent::ModelSwitch { to } => recording.switch_model(to),
        HookEvent::CallStart(call) => recording.start_call(call),
        HookEvent::PermissionRequest(call) => recording.note_permission_request(call),
        HookEvent::CallEnd(call, end) => recording.end_call(call, end),
        HookEvent::SubagentStop => recording.settle_open_calls(),
        HookEvent::TurnEnd { closing_words } => recording.end_turn(closing_words.as_deref()),
        HookEvent::TurnCutShort => recording.end_unfinished_turn(),
        HookEvent::Other => Ok(()),
    }
}
