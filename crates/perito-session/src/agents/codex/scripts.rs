//! Accounts for the calls that Codex makes from JavaScript.
//!
//! Current versions report each command and patch by itself. Earlier ones record only the script and
//! what it printed, so its calls are taken from its source where that is safe.

use std::iter::repeat;
use std::time::Duration;

use perito_encoding::limits;

use super::calls::{CallKey, Calls, PATCH, SHELL};
use super::command;
use super::evaluate::{Plan, PlannedCall};
use super::output::Report;
use super::printed::{Printed, Shown};
use super::script::{Script, ScriptCall};
use crate::action::Action;
use crate::event::{Ending, Event, ToolCall};
use crate::transcript::details;
use crate::transcript::event_log::EventLog;

/// Tools that a script may call without any effect on the project.
const HARMLESS_TOOLS: [&str; 4] = ["update_plan", "view_image", "web__run", "web_search"];

/// How many commands and patches Codex has reported by themselves.
#[derive(Clone, Copy, Default)]
pub(super) struct Reported {
    pub commands: usize,
    pub patches: usize,
}

/// How long a script has taken.
pub(super) struct Timing {
    started_at: Option<i64>,
    last_output_at: Option<i64>,
    outputs: usize,
    /// The sum of the times that Codex says it waited for the script.
    waited_ms: Option<u64>,
}

impl Timing {
    /// Covers Codex's rounding of its times to a tenth of a second.
    const MARGIN_MS: u64 = 200;

    pub fn starting_at(time: Option<i64>) -> Self {
        Self {
            started_at: time,
            last_output_at: None,
            outputs: 0,
            waited_ms: Some(0),
        }
    }

    /// Counts the output of an `exec` or a `wait`.
    pub fn add(&mut self, header: &str, time: Option<i64>) {
        let waited = header.lines().find_map(|line| {
            let seconds = line.strip_prefix("Wall time ")?.strip_suffix(" seconds")?;
            let waited = Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?;
            u64::try_from(waited.as_millis()).ok()
        });
        self.waited_ms = self
            .waited_ms
            .zip(waited)
            .map(|(sum, more)| sum.saturating_add(more));
        self.last_output_at = time;
        self.outputs += 1;
    }

    /// The longest that the script can have run.
    fn most_ms(&self) -> Option<u64> {
        let waited = self.waited_ms?;
        if self.outputs == 1 {
            return waited.checked_add(Self::MARGIN_MS);
        }
        // A script also runs between the waits, which only the lines' times show. Those of a copied
        // history are the times of the copy, and so are too close together.
        let passed = self.last_output_at?.checked_sub(self.started_at?)?;
        let most = u64::try_from(passed).ok()?.checked_add(Self::MARGIN_MS)?;
        (most >= waited).then_some(most)
    }
}

/// A script that has started.
pub(super) struct RunningScript {
    pub id: String,
    pub source: String,
    pub folder: String,
    /// What had been reported when it started.
    pub reported_before: Reported,
    pub printed: Printed,
    pub timing: Timing,
}

impl RunningScript {
    /// Writes events for whatever the script did that has not been reported. `reports_commands` says
    /// whether this version of Codex reports the commands of scripts.
    pub fn settle(
        self,
        has_completed: bool,
        reported: Reported,
        reports_commands: bool,
        calls: &mut Calls,
        log: &mut EventLog,
    ) {
        if self.source.len() > limits::SCRIPT_BYTES {
            calls.note_unread_poll();
            return self.record_as_unknown(has_completed, log);
        }
        let (script_calls, is_straight) = self.read_calls();
        let mut commands = reported.commands - self.reported_before.commands;
        let mut patches = reported.patches - self.reported_before.patches;
        // The unreported calls go after the reported ones, which is right only if they came after.
        let mut is_in_order = commands == 0;
        let mut unreported = Vec::new();
        for (planned, shown) in script_calls {
            let remaining = match &planned.call {
                ScriptCall::Command { .. } => &mut commands,
                ScriptCall::Patch(_) => &mut patches,
                ScriptCall::Poll {
                    interrupts: false, ..
                } if reports_commands => continue,
                ScriptCall::Other(tool) if HARMLESS_TOOLS.contains(&&**tool) => continue,
                ScriptCall::Other(tool) if tool == "exec_command" => &mut commands,
                ScriptCall::Other(tool) if tool == "apply_patch" => &mut patches,
                ScriptCall::Poll { .. } | ScriptCall::Other(_) => &mut 0,
            };
            match remaining.checked_sub(1) {
                Some(fewer) => *remaining = fewer,
                None => {
                    is_in_order &= patches == 0
                        && !(planned.overlaps && reported.patches > self.reported_before.patches);
                    unreported.push((planned, shown));
                }
            }
        }
        if unreported.is_empty() {
            return;
        }
        let is_unread = |call: &ScriptCall| match call {
            // The command's own report would not say that it was stopped.
            ScriptCall::Poll { .. } => reports_commands,
            _ => matches!(call, ScriptCall::Other(_)),
        };
        let is_safe = has_completed
            && is_straight
            && is_in_order
            && !unreported
                .iter()
                .any(|(planned, _)| is_unread(&planned.call));
        if !is_safe {
            let may_poll = |call: &ScriptCall| match call {
                ScriptCall::Other(tool) => matches!(&**tool, "" | "write_stdin"),
                _ => matches!(call, ScriptCall::Poll { .. }),
            };
            if unreported
                .iter()
                .any(|(planned, _)| may_poll(&planned.call))
            {
                calls.note_unread_poll();
            }
            return self.record_as_unknown(has_completed, log);
        }

        // Calls that run side by side all start before any of them returns.
        let mut started = Vec::new();
        for (planned, shown) in unreported {
            if !planned.overlaps {
                for (key, report) in started.drain(..) {
                    calls.add_output(key, report, log);
                }
            }
            started.extend(self.start(planned, shown, reports_commands, calls, log));
        }
        for (key, report) in started {
            calls.add_output(key, report, log);
        }
    }

    /// Each call with what was printed of it, and whether each is sure to run exactly once.
    fn read_calls(&self) -> (Vec<(PlannedCall, Shown)>, bool) {
        if let Some(plan) = Plan::of(&self.source) {
            let shown = self.printed.divide(&plan.prints, plan.calls.len());
            let shown = shown.into_iter().flatten().chain(repeat(Shown::default()));
            return (plan.calls.into_iter().zip(shown).collect(), true);
        }
        let script = Script::read(&self.source);
        let calls = script.calls.into_iter().map(|call| PlannedCall {
            call,
            wait_ms: Some(0),
            overlaps: true,
        });
        (
            calls.zip(repeat(Shown::default())).collect(),
            script.is_straight,
        )
    }

    /// Starts a command or a patch, or finds the command that is polled. Returns what it then reports.
    fn start(
        &self,
        planned: PlannedCall,
        shown: Shown,
        reports_commands: bool,
        calls: &mut Calls,
        log: &mut EventLog,
    ) -> Option<(CallKey, Report)> {
        // A call returns before its time is up only if its command has ended.
        let returned_early = planned
            .wait_ms
            .is_none_or(|wait| self.timing.most_ms().is_some_and(|most| most < wait));
        let has_ended = shown
            .is_running
            .map_or(returned_early, |is_running| !is_running);
        let mut session = shown.session;
        let key = match planned.call {
            ScriptCall::Command { command, workdir } => {
                let folder = command::folder(&workdir, &self.folder);
                let key = calls.start(SHELL, &self.id, command.clone(), folder, log);
                if reports_commands {
                    calls.expect_end_of(command, key);
                }
                // A version that reports commands would have reported this one's end.
                if shown.is_running == Some(true) || reports_commands {
                    session.get_or_insert_with(|| self.id.clone());
                }
                key
            }
            ScriptCall::Patch(patch) => {
                let folder = command::folder("", &self.folder);
                let key = calls.start(PATCH, &self.id, patch, folder, log);
                let report = Report {
                    ending: Ending::Unstated,
                    text: shown.output.unwrap_or_default(),
                };
                return Some((key, report));
            }
            ScriptCall::Poll {
                session: polled,
                interrupts,
            } => {
                if polled.parse::<u64>().is_err() {
                    calls.note_unread_poll();
                }
                let key = calls.of_session(&polled)?;
                if interrupts {
                    calls.note_interrupt(key);
                }
                session = (!has_ended).then_some(polled);
                key
            }
            ScriptCall::Other(_) => return None,
        };
        let ending = match (shown.exit_code, session) {
            (Some(code), _) => Ending::Exited(code),
            (None, Some(session)) => Ending::InBackground(session),
            (None, None) => Ending::Unstated,
        };
        if shown.output.is_none() || (ending == Ending::Unstated && !has_ended) {
            calls.note_missing_output(key);
        }
        let text = shown.output.unwrap_or_default();
        Some((key, Report { ending, text }))
    }

    fn record_as_unknown(self, has_completed: bool, log: &mut EventLog) {
        let call = ToolCall {
            tool: "exec".to_owned(),
            id: log.new_call_id(&self.id),
            action: Action::Unknown {
                command: None,
                path: None,
                may_run_code: true,
            },
            details: details::single("script", &self.source),
            folder: command::folder("", &self.folder),
            agent_id: None,
        };
        let printed = self.printed.text();
        let result = call.answered_by(log.brief().result(Ending::Unstated, &printed));
        log.add(Event::Call(call));
        if has_completed || !printed.is_empty() {
            log.add(result);
        }
    }
}
