//! Tells prompts from the other text that Claude Code records as the user's.

use perito_encoding::json::Json;

use super::messages::{NOTIFICATION_TAG, is_machine_made};
use super::tags::tagged;
use crate::event::Actor;

pub(super) enum UserText {
    Prompt(Actor),
    /// A slash command as it was typed. It starts a turn only if the agent answers.
    SlashCommand(String),
    /// The program tells the agent that a background task has news.
    Notification,
    Interruption,
    /// A command that the user ran outside the agent's turn, or its output.
    LocalCommand,
    /// Text that the program added, such as a skill's body or a summary of earlier turns.
    Injected,
}

impl UserText {
    pub fn of(line: Json<'_>, text: &str) -> Self {
        let [is_meta, is_summary, origin, source] =
            line.pick(["isMeta", "isCompactSummary", "origin", "promptSource"]);
        let text = text.trim_start();
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        if text.starts_with(NOTIFICATION_TAG) {
            return Self::Notification;
        }
        if is_meta.is_true() || is_summary.is_true() {
            return Self::Injected;
        }
        if text.starts_with("[Request interrupted by user") {
            return Self::Interruption;
        }
        if starts_with_any(&[
            "<local-command-",
            "<bash-input>",
            "<bash-stdout>",
            "<bash-stderr>",
        ]) {
            return Self::LocalCommand;
        }
        if starts_with_any(&["<command-name>", "<command-message>"]) {
            let name = tagged(text, "command-name").or(tagged(text, "command-message"));
            let arguments = tagged(text, "command-args").unwrap_or_default();
            let typed = format!("{} {arguments}", name.unwrap_or_default());
            return Self::SlashCommand(typed.trim_end().to_owned());
        }
        let is_from_program = origin
            .get("kind")
            .as_str()
            .is_some_and(|kind| kind != "human")
            || source.is("system")
            || is_machine_made(text);
        Self::Prompt(if is_from_program {
            Actor::System
        } else {
            Actor::Human
        })
    }
}
