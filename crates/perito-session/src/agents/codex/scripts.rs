//! Accounts for the calls that Codex makes from JavaScript.
//!
//! Current versions report each command and patch by itself. Earlier ones record only the script and
//! what it printed, so its calls are taken from its source where that is safe.

use perito_encoding::limits;

use super::calls::{Calls, PATCH, SHELL};
use super::command;
use super::output::Report;
use super::script::{Script, ScriptCall};
use crate::action::Action;
use crate::event::{Ending, Event, ToolCall, ToolResult};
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

/// A script that has started.
pub(super) struct RunningScript {
    pub id: String,
    pub source: String,
    pub folder: String,
    /// What had been reported when it started.
    pub reported_before: Reported,
    pub printed: String,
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
            return self.record_as_unknown(has_completed, log);
        }
        let script = Script::read(&self.source);
        let mut commands = reported.commands - self.reported_before.commands;
        let mut patches = reported.patches - self.reported_before.patches;
        let was_any_reported = commands + patches > 0;
        let call_count = script.calls.len();
        let mut unreported = Vec::new();
        for call in script.calls {
            let remaining = match &call {
                ScriptCall::Command { .. } => &mut commands,
                ScriptCall::Patch(_) => &mut patches,
                ScriptCall::Poll { .. } if reports_commands => continue,
                ScriptCall::Other(tool) if HARMLESS_TOOLS.contains(&&**tool) => continue,
                ScriptCall::Other(tool) if tool == "exec_command" => &mut commands,
                ScriptCall::Other(tool) if tool == "apply_patch" => &mut patches,
                ScriptCall::Poll { .. } | ScriptCall::Other(_) => &mut 0,
            };
            match remaining.checked_sub(1) {
                Some(fewer) => *remaining = fewer,
                None => unreported.push(call),
            }
        }
        if unreported.is_empty() {
            return;
        }
        // Beside reported calls, the place of the others in the order of events is not known.
        let is_safe = has_completed
            && script.is_straight
            && !was_any_reported
            && !unreported
                .iter()
                .any(|call| matches!(call, ScriptCall::Other(_)));
        if !is_safe {
            return self.record_as_unknown(has_completed, log);
        }

        let is_printed_by_call = call_count == 1 && !script.has_own_text;
        for call in unreported {
            let mut output = Report {
                ending: Ending::Unstated,
                text: String::new(),
            };
            if is_printed_by_call {
                output = read_printed(&self.printed);
            }
            let key = match call {
                ScriptCall::Command { command, workdir } => {
                    let folder = command::folder(&workdir, &self.folder);
                    let key = calls.start(SHELL, &self.id, command.clone(), folder, log);
                    if reports_commands {
                        // It has not been reported, so it has not ended.
                        calls.expect_end_of(command, key);
                        if output.ending == Ending::Unstated {
                            output.ending = Ending::InBackground(self.id.clone());
                        }
                    }
                    key
                }
                ScriptCall::Patch(patch) => calls.start(
                    PATCH,
                    &self.id,
                    patch,
                    command::folder("", &self.folder),
                    log,
                ),
                ScriptCall::Poll { session } => match calls.of_session(&session) {
                    Some(key) => key,
                    None => continue,
                },
                ScriptCall::Other(_) => continue,
            };
            calls.add_output(key, output, log);
        }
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
        let result = call.answered_by(ToolResult::brief(Ending::Unstated, &self.printed));
        log.add(Event::Call(call));
        if has_completed || !self.printed.is_empty() {
            log.add(result);
        }
    }
}

/// A script prints either a call's whole result as JSON, or only its text.
fn read_printed(printed: &str) -> Report {
    Report::of_json(printed.trim()).unwrap_or_else(|| Report {
        ending: Ending::Unstated,
        text: printed.to_owned(),
    })
}
