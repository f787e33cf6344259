//! Writes typed events as Testigo's payloads.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::value::RawValue;

use crate::action::{Action, Before};
use crate::event::{Ending, Event};
use crate::output::Excerpt;

/// The event's `kind`.
pub fn kind_of(event: &Event) -> &'static str {
    match event {
        Event::SessionStart { .. } => "session_start",
        Event::ModelSwitch { .. } => "model_switch",
        Event::Prompt { .. } => "prompt",
        Event::Message { .. } => "agent_message",
        Event::Call(_) => "tool_call",
        Event::Answer { .. } => "approval_decision",
        Event::Rewind => "rewind",
        Event::Result { .. } => "tool_result",
        Event::BackgroundResult(_) => "background_result",
        Event::Gap { .. } => "gap",
        Event::TurnEnd { .. } => "turn_end",
    }
}

/// Serialises as the event's `payload`.
pub struct Payload<'a>(pub &'a Event);

/// Serialises as a call's `input`.
struct Input<'a>(&'a Action);

/// An object that is being written. A member that is `None` or false is left out.
struct Object<M>(M);

impl<M: SerializeMap> Object<M> {
    fn add(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Result<(), M::Error> {
        self.0.serialize_entry(name, value)
    }

    fn optional(&mut self, name: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
        value.map_or(Ok(()), |value| self.add(name, &value))
    }

    fn flag(&mut self, name: &str, is_set: bool) -> Result<(), M::Error> {
        self.optional(name, is_set.then_some(true))
    }

    fn excerpt(&mut self, output: &Excerpt) -> Result<(), M::Error> {
        self.add("excerpt", &output.start)?;
        self.optional("excerptTail", output.tail.as_ref())?;
        self.flag("truncated", output.truncated)
    }

    fn ending(&mut self, ending: &Ending) -> Result<(), M::Error> {
        self.optional("exitCode", ending.exit_code())?;
        self.flag("failed", ending.is_error())?;
        match ending {
            Ending::Interrupted { .. } => self.flag("interrupted", true),
            Ending::Refused(by) => self.add("refused", by),
            Ending::InBackground(task) => self.add("backgroundTaskId", task),
            Ending::MayNotHaveRun => self.flag("mayNotHaveRun", true),
            Ending::Unstated | Ending::NoError | Ending::Exited(_) | Ending::Failed => Ok(()),
        }
    }
}

impl Serialize for Payload<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = Object(serializer.serialize_map(None)?);
        match self.0 {
            Event::SessionStart { engine, model } => {
                object.add("engine", engine)?;
                object.optional("model", model.as_ref())?;
            }
            Event::ModelSwitch { from, to } => {
                object.add("from", from)?;
                object.add("to", to)?;
            }
            Event::Prompt { text, folder, .. } => {
                object.add("prompt", text)?;
                object.optional("cwd", folder.as_ref())?;
            }
            Event::Message { text } => object.add("summary", text)?,
            Event::Answer {
                call_id,
                is_allowed,
            } => {
                object.add("toolUseId", call_id)?;
                object.add("decision", if *is_allowed { "allow" } else { "deny" })?;
            }
            Event::Rewind => {}
            Event::Call(call) => {
                object.add("tool", &call.tool)?;
                object.add("toolUseId", &call.id)?;
                match call
                    .details
                    .as_deref()
                    .map(serde_json::from_str::<&RawValue>)
                {
                    Some(Ok(details)) => object.add("input", details)?,
                    _ => object.add("input", &Input(&call.action))?,
                }
                object.optional("cwd", call.folder.as_ref())?;
                object.optional("agentId", call.agent_id.as_ref())?;
            }
            Event::Result {
                tool,
                call_id,
                agent_id,
                result,
            } => {
                object.add("tool", tool)?;
                object.add("toolUseId", call_id)?;
                object.optional("agentId", agent_id.as_ref())?;
                object.excerpt(&result.output)?;
                object.ending(&result.ending)?;
            }
            Event::BackgroundResult(end) => {
                object.add("toolUseId", &end.call_id)?;
                object.optional("exitCode", end.ending.exit_code())?;
                object.flag("killed", matches!(end.ending, Ending::Interrupted { .. }))?;
                if let Some(output) = &end.output {
                    object.excerpt(output)?;
                }
            }
            Event::Gap { reason, detail } => {
                object.add("reason", reason)?;
                object.add("detail", detail)?;
            }
            Event::TurnEnd {
                closing_words,
                interrupted,
            } => {
                object.optional("summary", closing_words.as_ref())?;
                object.flag("interrupted", *interrupted)?;
            }
        }
        object.0.end()
    }
}

impl Serialize for Input<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = Object(serializer.serialize_map(None)?);
        object.optional("file_path", self.0.path())?;
        match self.0 {
            Action::Shell { command, .. } | Action::Patch { text: command } => {
                object.add("command", command)?
            }
            Action::Edit { replacements, .. } => match replacements.as_slice() {
                [] => {}
                [only] => {
                    object.optional("old_string", only.old.as_ref())?;
                    object.optional("new_string", only.new.as_ref())?;
                }
                several => object.add("edits", several)?,
            },
            Action::Write {
                content, before, ..
            } => {
                object.optional("content", content.as_ref())?;
                if let Before::Text(text) = before {
                    object.add("previousContent", text)?;
                }
                object.flag("isNewFile", *before == Before::NoFile)?;
            }
            Action::Subagent { kind } => object.optional("subagent_type", kind.as_ref())?,
            Action::Delete { .. } | Action::Read { .. } | Action::Unknown { .. } => {}
        }
        object.0.end()
    }
}
