//! One entry under a policy's `[checks]`.

use serde::{Deserialize, Serialize};

/// A check as the policy spells it. The recorder notes it in the same form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a check is a command in quotes, or { run = \"COMMAND\", paths = [\"FOLDER/\"] }"
)]
pub enum DeclaredCheck {
    /// A command line that every change needs.
    Line(String),
    /// The long form.
    Table {
        /// The command line.
        run: String,
        /// If there are any, only a change to one of them needs the check.
        #[serde(default)]
        paths: Option<Vec<String>>,
    },
}

impl DeclaredCheck {
    /// Its command line.
    pub fn line(&self) -> &str {
        match self {
            Self::Line(line) | Self::Table { run: line, .. } => line,
        }
    }

    /// `None` if every change needs it.
    pub fn paths(&self) -> Option<&[String]> {
        match self {
            Self::Line(_) => None,
            Self::Table { paths, .. } => paths.as_deref(),
        }
    }
}
