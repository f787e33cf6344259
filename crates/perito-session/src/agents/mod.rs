//! The agents that Perito knows. Each has one folder here, which serves its transcripts and its hooks.

pub(crate) mod claude_code;
mod codex;
mod copilot;
mod definition;
mod gemini;
mod opencode;
mod pi;

use std::collections::BTreeSet;

use perito_encoding::format::Format;
use perito_encoding::json::Json;
use perito_encoding::text::list_either;
use strum::VariantArray;

use crate::action::{Action, ActionKind};
use crate::guess;

pub use self::definition::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};

/// Makes the enum [`Agent`] from the registry's rows.
macro_rules! registry {
    ($($name:ident => $folder:ident,)*) => {
        /// An agent whose work Perito reviews and records.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
        #[non_exhaustive]
        pub enum Agent { $($name,)* }

        impl Agent {
            /// Everything that Perito knows of it.
            pub fn definition(self) -> &'static Definition {
                match self { $(Self::$name => &$folder::AGENT,)* }
            }
        }
    };
}

registry! {
    ClaudeCode => claude_code,
    Codex => codex,
    Opencode => opencode,
    Pi => pi,
    Gemini => gemini,
    Copilot => copilot,
}

impl Agent {
    /// The agent with this name in flags.
    pub fn named(name: &str) -> Option<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|agent| agent.engine() == name)
    }

    /// The format of its transcripts.
    pub fn format(self) -> Format {
        self.definition().transcripts.format
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        self.definition().title
    }

    /// Its name in flags, and in a `session_start` event.
    pub fn engine(self) -> &'static str {
        self.definition().name
    }

    pub(crate) fn kind_of_tool(self, tool: &str) -> Option<ActionKind> {
        let is_listed = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(tool));
        let (kind, _) = self
            .definition()
            .tools
            .iter()
            .find(|(_, names)| is_listed(names))?;
        Some(*kind)
    }

    /// What a call of one of its tools does.
    pub(crate) fn action(self, tool: &str, input: Json<'_>) -> Action {
        match self.kind_of_tool(tool) {
            Some(kind) => Action::read(kind, input, &self.definition().members),
            None => guess::action(tool, input),
        }
    }
}

/// Every agent's definition.
pub fn all() -> impl Iterator<Item = &'static Definition> {
    Agent::VARIANTS.iter().map(|agent| agent.definition())
}

/// The agents for a message, as in "Claude Code, Codex or Pi".
pub fn titles() -> String {
    list_either(&all().map(|agent| agent.title).collect::<Vec<&str>>())
}

/// The files that instruct any agent, from the project's folder, in order and each once.
pub fn instruction_files() -> BTreeSet<&'static str> {
    all()
        .flat_map(|agent| agent.instruction_files)
        .copied()
        .collect()
}
