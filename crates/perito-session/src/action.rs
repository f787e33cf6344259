//! What a call of a tool does, whatever the agent calls that tool.

use serde::Serialize;

use perito_encoding::json::Json;

/// A path is as the agent gave it. An empty path or command is one that the record does not show.
#[derive(Clone, Debug, PartialEq, Eq, strum::EnumDiscriminants)]
#[strum_discriminants(name(ActionKind), derive(Serialize, strum::EnumString))]
#[strum_discriminants(serde(rename_all = "lowercase"), strum(serialize_all = "lowercase"))]
pub enum Action {
    Shell {
        command: String,
        /// Whether the call returns as soon as the command has started.
        in_background: bool,
    },
    /// Parts of a file are replaced. There are no `replacements` if the record does not show them.
    Edit {
        path: String,
        replacements: Vec<Replacement>,
    },
    /// A whole file is written.
    Write {
        path: String,
        content: Option<String>,
        before: Before,
    },
    /// A patch in the format that starts with `*** Begin Patch`.
    Patch {
        text: String,
    },
    Delete {
        path: String,
    },
    /// The call reads, searches, asks or plans, and changes no file of the project's.
    Read {
        path: Option<String>,
    },
    /// A subagent is started. Its own calls are separate events.
    Subagent {
        kind: Option<String>,
    },
    /// The call may have done anything.
    Unknown {
        command: Option<String>,
        path: Option<String>,
        may_run_code: bool,
    },
}

/// A text is `None` if the record does not show it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Replacement {
    #[serde(rename = "old_string", skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(rename = "new_string", skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
}

/// What was at a path before a file was written there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Before {
    Unknown,
    NoFile,
    Text(String),
}

/// The names that an agent's tools give the members of their input. The first that is there counts.
pub struct Members {
    pub command: &'static [&'static str],
    pub path: &'static [&'static str],
    pub old_text: &'static [&'static str],
    pub new_text: &'static [&'static str],
    pub content: &'static [&'static str],
}

pub fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
}

impl Action {
    /// A command for a shell. Agents also send their patches that way.
    pub fn shell(command: String, in_background: bool) -> Self {
        if is_patch(&command) {
            Self::Patch { text: command }
        } else {
            Self::Shell {
                command,
                in_background,
            }
        }
    }

    /// Reads the input of a tool of a known kind.
    pub(crate) fn read(kind: ActionKind, input: Json<'_>, members: &Members) -> Self {
        let path = text_of(input, members.path);
        let command = || {
            command_of(input, members.command)
                .or_else(|| input.as_str().map(String::from))
                .unwrap_or_default()
        };
        match kind {
            ActionKind::Shell => Self::shell(command(), input.get("run_in_background").is_true()),
            ActionKind::Patch => Self::Patch { text: command() },
            ActionKind::Edit | ActionKind::Write => {
                read_edit(kind, path.unwrap_or_default(), input, members)
            }
            ActionKind::Delete => Self::Delete {
                path: path.unwrap_or_default(),
            },
            ActionKind::Read => Self::Read { path },
            ActionKind::Subagent => Self::Subagent {
                kind: text_of(input, &["subagent_type", "agent_type"]),
            },
            ActionKind::Unknown => Self::Unknown {
                command: None,
                path,
                may_run_code: false,
            },
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Edit { path, .. } | Self::Write { path, .. } | Self::Delete { path } => {
                Some(path)
            }
            Self::Read { path } | Self::Unknown { path, .. } => path.as_deref(),
            Self::Shell { .. } | Self::Patch { .. } | Self::Subagent { .. } => None,
        }
    }

    /// The command, the patch or the file that it is about. It is empty if there is none.
    pub fn target(&self) -> &str {
        match self {
            Self::Shell { command, .. }
            | Self::Unknown {
                command: Some(command),
                ..
            } => command,
            Self::Patch { text } => text,
            _ => self.path().unwrap_or_default(),
        }
    }

    pub fn is_command(&self) -> bool {
        matches!(
            self,
            Self::Shell { .. }
                | Self::Unknown {
                    command: Some(_),
                    ..
                }
        )
    }
}

/// Some editors replace text in one call and write a whole file in the next, so the members decide.
fn read_edit(kind: ActionKind, path: String, input: Json<'_>, members: &Members) -> Action {
    let read = |edit: Json<'_>| Replacement {
        old: text_of(edit, members.old_text),
        new: text_of(edit, members.new_text),
    };
    let edits = input.get("edits");
    if edits.is_array() {
        return Action::Edit {
            path,
            replacements: edits.items().map(read).collect(),
        };
    }
    let replacement = read(input);
    if replacement.new.is_some() {
        return Action::Edit {
            path,
            replacements: vec![replacement],
        };
    }
    let content = text_of(input, members.content);
    if content.is_none() && kind == ActionKind::Edit {
        return Action::Edit {
            path,
            replacements: Vec::new(),
        };
    }
    let before = if input.get("isNewFile").is_true() || input.get("type").is("create") {
        Before::NoFile
    } else {
        replacement.old.map_or(Before::Unknown, Before::Text)
    };
    Action::Write {
        path,
        content,
        before,
    }
}

pub(crate) fn text_of(input: Json<'_>, names: &[&str]) -> Option<String> {
    names
        .iter()
        .find_map(|name| input.get(name).as_str())
        .map(String::from)
}

/// A command line, from a string or from a list of words.
pub(crate) fn command_of(input: Json<'_>, names: &[&str]) -> Option<String> {
    let command = names
        .iter()
        .map(|name| input.get(name))
        .find(|value| !value.is_absent_or_null())?;
    if !command.is_array() {
        return command.as_str().map(String::from);
    }
    let words: Vec<String> = command.items().map(|word| word.text().into()).collect();
    shlex::try_join(words.iter().map(String::as_str)).ok()
}
