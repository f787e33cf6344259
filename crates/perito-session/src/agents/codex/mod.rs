//! Codex, which calls its transcripts rollouts.

mod calls;
mod command;
mod evaluate;
mod hooks;
mod output;
mod patch;
mod printed;
mod reader;
mod rollouts;
mod script;
mod scripts;
mod session;
mod stream;

use perito_encoding::format::Format;

use super::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{ActionKind, Members};

pub(super) static AGENT: Definition = Definition {
    name: "codex",
    title: "Codex",
    tools: &[
        (
            ActionKind::Shell,
            &[
                "Bash",
                "shell",
                "exec_command",
                "shell_command",
                "local_shell",
            ],
        ),
        (ActionKind::Patch, &["apply_patch"]),
        (ActionKind::Subagent, &["spawn_agent"]),
        (
            ActionKind::Read,
            &[
                "update_plan",
                "view_image",
                "web_search",
                "request_user_input",
                "wait_agent",
                "close_agent",
                "send_input",
                "resume_agent",
                "list_agents",
                "send_message",
                "followup_task",
                "interrupt_agent",
                "wait",
                "list_dir",
                "read_file",
                "grep_files",
                "list_mcp_resources",
                "read_mcp_resource",
                "tool_search",
            ],
        ),
    ],
    searching_tools: &[],
    members: Members {
        command: &["command", "cmd"],
        path: &["path", "file_path"],
        old_text: &[],
        new_text: &[],
        content: &[],
    },
    instruction_files: &["AGENTS.md", "AGENTS.override.md"],
    note_folders: &["/.codex/memories"],
    transcripts: Transcripts {
        format: Format::CodexTranscript,
        variable: "CODEX_HOME",
        folder_in_variable: "",
        sessions_variable: None,
        default_folder: ".codex",
        subfolders: &["sessions", "archived_sessions"],
        depth: 4,
        is_session_file: |name| {
            name.trim_end_matches(".zst").ends_with(".jsonl") || name.ends_with(".jsonl.zst")
        },
        side_folders: &[],
        mark: "\"session_meta\"",
        header: reader::header,
        read: session::read,
        find_end: hooks::find_end,
    },
    hooks: Hooks {
        settings_file: ".codex/hooks.json",
        other_settings_files: &[],
        setup: HookSetup::InSettings {
            events: &[
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "Stop",
                "Interrupt",
                "SessionEnd",
            ],
            timeout: 30,
        },
        signs_of_use: &[],
        advice: Some("If you use Codex, approve the hooks with /hooks."),
        project_variable: None,
        session_variable: Some("CODEX_THREAD_ID"),
        main_checkout: MainCheckout::OnlyWith(".codex"),
        shows_messages: false,
        has_late_exit_codes: true,
        read: hooks::read,
    },
};
