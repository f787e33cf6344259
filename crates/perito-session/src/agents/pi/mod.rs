//! Pi. Its hooks are an extension, which Perito supplies.

mod hooks;
mod reader;
mod result;

use perito_encoding::format::Format;

use super::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{ActionKind, Members};

pub(super) static AGENT: Definition = Definition {
    name: "pi",
    title: "Pi",
    tools: &[
        (ActionKind::Shell, &["bash", "powershell"]),
        (ActionKind::Edit, &["edit"]),
        (ActionKind::Write, &["write"]),
        (ActionKind::Subagent, &["subagent"]),
        (
            ActionKind::Read,
            &[
                "read",
                "grep",
                "find",
                "ls",
                "ask_user_question",
                "web_search",
                "fetch_content",
                "get_search_content",
            ],
        ),
    ],
    searching_tools: &["read", "grep", "find", "ls"],
    members: Members {
        command: &["command"],
        path: &["path", "file_path"],
        old_text: &["oldText"],
        new_text: &["newText"],
        content: &["content"],
    },
    instruction_files: &[
        "AGENTS.md",
        "CLAUDE.md",
        ".pi/SYSTEM.md",
        ".pi/APPEND_SYSTEM.md",
    ],
    note_folders: &[],
    transcripts: Transcripts {
        format: Format::PiTranscript,
        variable: "PI_CODING_AGENT_DIR",
        folder_in_variable: "",
        sessions_variable: Some("PI_CODING_AGENT_SESSION_DIR"),
        default_folder: ".pi/agent",
        subfolders: &["sessions"],
        depth: 2,
        is_session_file: |name| name.ends_with(".jsonl"),
        side_folders: &[],
        mark: "\"thinking_level_change\"",
        header: reader::header,
        read: reader::read,
        find_end: |_, _| None,
    },
    hooks: Hooks {
        settings_file: ".pi/extensions/perito.ts",
        setup: HookSetup::OwnFile(include_str!("extension.ts")),
        signs_of_use: &[".pi"],
        other_settings_files: &[],
        advice: Some(
            "If you use Pi, tell it to trust this project, so that it loads the extension.",
        ),
        project_variable: None,
        session_variable: Some("PI_SESSION_ID"),
        shows_messages: true,
        main_checkout: MainCheckout::Ignored,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};
