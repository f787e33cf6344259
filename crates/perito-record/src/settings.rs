//! Perito's hooks in an agent's personal project settings. Everything else in those files is kept.

use std::path::PathBuf;

use perito_core::{Agent, text};
use serde_json::{Map, Value, json};

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::project::Project;

/// Seconds. A hook needs far less, but the first `git status` of a large project can be slow.
const TIMEOUT: u32 = 30;

/// The agents that Perito can record.
pub const AGENTS: [Agent; 2] = [Agent::ClaudeCode, Agent::Codex];

/// The agent with this name in flags.
pub fn agent_named(name: &str) -> Option<Agent> {
    AGENTS.into_iter().find(|agent| agent.engine() == name)
}

/// An agent's settings file, from the project's folder.
pub fn file_of(agent: Agent) -> &'static str {
    match agent {
        Agent::ClaudeCode => ".claude/settings.local.json",
        Agent::Codex => ".codex/hooks.json",
    }
}

fn events_of(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::ClaudeCode => &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PermissionRequest",
            "PermissionDenied",
            "PostToolUse",
            "PostToolUseFailure",
            "PostModelSwitch",
            "SubagentStop",
            "Stop",
            "StopFailure",
            "SessionEnd",
        ],
        Agent::Codex => &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "Stop",
            "Interrupt",
            "SessionEnd",
        ],
    }
}

/// How far an agent is set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookState {
    /// Every hook is there.
    Installed,
    /// Some are missing.
    Partial,
    /// None is there.
    Missing,
    /// The file switches all hooks off.
    Disabled,
}

/// A settings file. Its members are the agent's business, so it is kept as plain JSON.
pub(crate) struct Settings {
    agent: Agent,
    path: PathBuf,
    /// `None` if there was no file.
    original: Option<Map<String, Value>>,
    members: Map<String, Value>,
}

impl Settings {
    pub fn read(project: &Project, agent: Agent) -> Result<Self> {
        let path = project.root().join(file_of(agent));
        let original =
            match files::read_if_there(&path)? {
                Some(bytes) => Some(parse(&text::decode(&bytes)).map_err(|reason| {
                    Error::UnreadableSettings {
                        path: path.clone(),
                        reason,
                    }
                })?),
                None => None,
            };
        Ok(Self {
            agent,
            path,
            members: original.clone().unwrap_or_default(),
            original,
        })
    }

    pub fn is_new(&self) -> bool {
        self.original.is_none()
    }

    pub fn state(&self) -> HookState {
        let events = events_of(self.agent);
        match events.iter().filter(|event| self.has_hook(event)).count() {
            0 => HookState::Missing,
            _ if self.members.get("disableAllHooks") == Some(&Value::Bool(true)) => {
                HookState::Disabled
            }
            count if count == events.len() => HookState::Installed,
            _ => HookState::Partial,
        }
    }

    /// Codex asks the user to approve a hook again after any change, so those that are there stay.
    pub fn add_hooks(&mut self) {
        let command = format!("perito hook {}", self.agent.engine());
        for event in events_of(self.agent) {
            if self.has_hook(event) {
                continue;
            }
            let mut handler = json!({ "type": "command", "command": command });
            // The agents have short limits of their own for these two.
            if !matches!(*event, "SessionEnd" | "Interrupt")
                && let Some(handler) = handler.as_object_mut()
            {
                handler.insert("timeout".to_owned(), TIMEOUT.into());
            }
            if let Value::Object(hooks) = self.members.entry("hooks").or_insert(json!({}))
                && let Value::Array(groups) = hooks.entry(*event).or_insert(json!([]))
            {
                groups.push(json!({ "hooks": [handler] }));
            }
        }
    }

    /// Takes Perito's hooks out, and with them any group or list that held nothing else.
    pub fn remove_hooks(&mut self) {
        let Some(Value::Object(hooks)) = self.members.get_mut("hooks") else {
            return;
        };
        let had_events = !hooks.is_empty();
        hooks.retain(|_, groups| {
            let Value::Array(groups) = groups else {
                return true;
            };
            let had_groups = !groups.is_empty();
            groups.retain_mut(|group| {
                let Some(Value::Array(handlers)) = group.get_mut("hooks") else {
                    return true;
                };
                let had_handlers = !handlers.is_empty();
                handlers.retain(|handler| !is_ours(handler));
                !had_handlers || !handlers.is_empty()
            });
            !had_groups || !groups.is_empty()
        });
        if had_events && hooks.is_empty() {
            self.members.shift_remove("hooks");
        }
    }

    /// Returns whether anything changed. A file that is left empty is removed.
    pub fn write(&self) -> Result<bool> {
        if self.members == self.original.clone().unwrap_or_default() {
            return Ok(false);
        }
        if self.members.is_empty() {
            std::fs::remove_file(&self.path).at(&self.path)?;
        } else {
            files::replace(
                &self.path,
                (serde_json::to_string_pretty(&self.members)? + "\n").as_bytes(),
            )?;
        }
        Ok(true)
    }

    fn has_hook(&self, event: &str) -> bool {
        let groups = self
            .members
            .get("hooks")
            .and_then(|hooks| hooks.get(event)?.as_array());
        let mut handlers = groups
            .into_iter()
            .flatten()
            .filter_map(|group| group.get("hooks")?.as_array())
            .flatten();
        handlers.any(is_ours)
    }
}

/// A user may have put a path in front of `perito`. A command that does more is the user's own.
fn is_ours(handler: &Value) -> bool {
    let command = handler
        .get("command")
        .and_then(Value::as_str)
        .unwrap_or_default();
    matches!(*command.split_whitespace().collect::<Vec<&str>>(), [program, "hook", _] if program.trim_end_matches(['"', '\'']).rsplit(['/', '\\']).next() == Some("perito"))
}

fn parse(text: &str) -> std::result::Result<Map<String, Value>, String> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    let members: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    match members.get("hooks") {
        None => Ok(members),
        Some(Value::Object(hooks)) if hooks.values().all(Value::is_array) => Ok(members),
        Some(_) => Err("`hooks` is not an object of lists".to_owned()),
    }
}
