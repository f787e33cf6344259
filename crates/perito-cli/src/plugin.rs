//! The Stop hook of the Claude Code plugin. It reviews the transcript, and needs no key or ledger.

use std::path::Path;
use std::time::Duration;

use perito_core::{LastTurn, Purpose, Receiver};
use perito_record::Project;
use perito_record::hook::Reply;
use perito_record::settings::{HookState, sends_back};
use perito_session::Agent;
use perito_session::hook::{Hook, HookEvent};
use perito_session::send_back::MOST_TRIES;

use crate::files::DiskFiles;
use crate::options;

const AGENT: Agent = Agent::ClaudeCode;

/// Claude Code writes its transcript a moment after each step. These are the waits before each look at it.
const WAITS: [Duration; 4] = [
    Duration::ZERO,
    Duration::from_millis(200),
    Duration::from_millis(600),
    Duration::from_millis(1500),
];

/// `None` lets the agent stop, which is also the answer to any error.
pub fn reply(payload: &[u8]) -> Option<Reply> {
    let hook: Hook = Hook::read(AGENT, payload, |_, _| None)?;
    let HookEvent::TurnEnd { closing_words } = &hook.event else {
        return None;
    };
    let project: Option<Project> = hook
        .folder
        .as_deref()
        .and_then(|folder| Project::containing(folder).ok());
    let recorded = project
        .filter(|project| HookState::of(project, AGENT).is_ok_and(|it| it == HookState::Installed));
    if recorded
        .as_ref()
        .is_some_and(|project| sends_back(project, AGENT))
    {
        return None;
    }
    let turn: LastTurn = finished_turn(hook.transcript.as_deref()?, closing_words.as_deref())?;
    // If the agent was sent back and the transcript does not show it, the tries cannot be counted.
    let can_count: bool = !hook.was_sent_back || turn.times_sent_back > 0;
    let may_send_back: bool = can_count && turn.times_sent_back < usize::from(MOST_TRIES);
    match Reply::send_back(&turn.serious_findings, turn.tests.as_ref()) {
        Some(reply) if may_send_back => Some(reply),
        // The recorder's own hook warns.
        _ if recorded.is_some() => None,
        _ => Reply::warning(&turn.serious_findings),
    }
}

/// `None` if the transcript never gets to the closing words. It could then lack the run that makes them true.
fn finished_turn(transcript: &Path, closing_words: Option<&str>) -> Option<LastTurn> {
    let receiver = Receiver {
        purpose: Purpose::Review,
        known_secrets: options::known_secrets(),
        ..Receiver::at(options::now().ok()?)
    };
    for wait in WAITS {
        std::thread::sleep(wait);
        let mut files = DiskFiles::default();
        let file = files.add_file(transcript);
        if let Some(turn) = LastTurn::of(&files, &file, &receiver)
            && let Some(written) = &turn.closing_words
            && closing_words.is_none_or(|words| words.contains(written.trim()))
        {
            return Some(turn);
        }
    }
    None
}
