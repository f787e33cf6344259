//! GitHub Copilot CLI.

mod hooks;
mod reader;
mod result;

use perito_encoding::format::Format;

use super::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{ActionKind, Members};

pub(super) static AGENT: Definition = Definition {
    name: "copilot",
    title: "Copilot CLI",
    tools: &[
        (ActionKind::Shell, &["bash", "powershell"]),
        (ActionKind::Edit, &["edit"]),
        (ActionKind::Write, &["create"]),
        (ActionKind::Patch, &["apply_patch"]),
        (ActionKind::Subagent, &["task"]),
        (
            ActionKind::Read,
            &[
                "view",
                "grep",
                "rg",
                "glob",
                "lsp",
                "web_fetch",
                "web_search",
                "ask_user",
                "skill",
                "report_intent",
                "update_todo",
                "exit_plan_mode",
                "task_complete",
                "sql",
                "session_store_sql",
                "store_memory",
                "read_agent",
                "write_agent",
                "list_agents",
                "read_bash",
                "stop_bash",
                "list_bash",
                "read_powershell",
                "stop_powershell",
                "list_powershell",
                "fetch_copilot_cli_documentation",
            ],
        ),
    ],
    searching_tools: &["view", "grep", "rg", "glob"],
    members: Members {
        command: &["command", "input", "patch"],
        path: &["path"],
        old_text: &["old_str"],
        new_text: &["new_str"],
        content: &["file_text"],
    },
    instruction_files: &["AGENTS.md", ".github/copilot-instructions.md"],
    note_folders: &["/.copilot/session-state"],
    transcripts: Transcripts {
        format: Format::CopilotTranscript,
        variable: "COPILOT_HOME",
        folder_in_variable: "",
        sessions_variable: None,
        default_folder: ".copilot",
        subfolders: &["session-state"],
        depth: 2,
        is_session_file: |name| name == "events.jsonl",
        side_folders: &[],
        mark: "\"copilot-agent\"",
        header: reader::header,
        read: reader::read,
        find_end: |_, _| None,
    },
    hooks: Hooks {
        settings_file: ".github/hooks/perito.json",
        setup: HookSetup::OwnFile(include_str!("hooks.json")),
        signs_of_use: &[".copilot"],
        other_settings_files: &[],
        advice: Some(
            "If you use Copilot CLI, tell it to trust this folder, so that it runs the hooks.",
        ),
        project_variable: Some("COPILOT_PROJECT_DIR"),
        session_variable: Some("COPILOT_AGENT_SESSION_ID"),
        shows_messages: false,
        main_checkout: MainCheckout::Ignored,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};
