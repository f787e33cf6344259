//! OpenCode. Its sessions are in a database, and are read here in the form that `opencode export` gives.
//! Its hooks are a plugin, which Perito supplies.

mod exports;
mod hooks;
mod reader;
mod result;

use perito_encoding::format::Format;

use super::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{ActionKind, Members};

pub(super) static AGENT: Definition = Definition {
    name: "opencode",
    title: "OpenCode",
    tools: &[
        (ActionKind::Shell, &["bash"]),
        (ActionKind::Edit, &["edit", "multiedit"]),
        (ActionKind::Write, &["write"]),
        (ActionKind::Patch, &["apply_patch"]),
        (ActionKind::Subagent, &["task"]),
        (
            ActionKind::Read,
            &[
                "read",
                "grep",
                "glob",
                "list",
                "lsp",
                "webfetch",
                "websearch",
                "codesearch",
                "todoread",
                "todowrite",
                "skill",
                "question",
                "plan_enter",
                "plan_exit",
                "invalid",
            ],
        ),
    ],
    searching_tools: &["read", "grep", "glob", "list"],
    members: Members {
        command: &["command", "patchText"],
        path: &["filePath", "path"],
        old_text: &["oldString"],
        new_text: &["newString"],
        content: &["content"],
    },
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    note_folders: &["/.opencode/plans", "/opencode/tool-output"],
    transcripts: Transcripts {
        format: Format::OpencodeTranscript,
        variable: "XDG_DATA_HOME",
        folder_in_variable: "opencode",
        sessions_variable: Some("OPENCODE_DB"),
        default_folder: ".local/share/opencode",
        subfolders: &[""],
        depth: 1,
        is_session_file: |name| name.starts_with("opencode") && name.ends_with(".db"),
        side_folders: &[],
        mark: "\"step-finish\"",
        header: reader::header,
        read: reader::read,
        find_end: |_, _| None,
    },
    hooks: Hooks {
        settings_file: ".opencode/plugins/perito.js",
        setup: HookSetup::OwnFile(include_str!("plugin.js")),
        signs_of_use: &[".opencode", ".config/opencode"],
        other_settings_files: &[],
        advice: None,
        // The plugin sets these two.
        project_variable: Some("OPENCODE_PROJECT_DIR"),
        session_variable: Some("OPENCODE_SESSION_ID"),
        shows_messages: true,
        main_checkout: MainCheckout::Ignored,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};
