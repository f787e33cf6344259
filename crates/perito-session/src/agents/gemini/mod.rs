//! Gemini CLI.

mod hooks;
mod project;
mod reader;
mod result;
mod stream;

use perito_encoding::format::Format;

use super::{Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{ActionKind, Members};

pub(super) static AGENT: Definition = Definition {
    name: "gemini",
    title: "Gemini CLI",
    tools: &[
        (ActionKind::Shell, &["run_shell_command"]),
        (ActionKind::Edit, &["replace"]),
        (ActionKind::Write, &["write_file"]),
        (ActionKind::Subagent, &["invoke_agent", "delegate_to_agent"]),
        (
            ActionKind::Read,
            &[
                "read_file",
                "read_many_files",
                "list_directory",
                "glob",
                "grep_search",
                "search_file_content",
                "google_web_search",
                "web_fetch",
                "write_todos",
                "ask_user",
                "activate_skill",
                "enter_plan_mode",
                "exit_plan_mode",
                "complete_task",
                "update_topic",
                "get_internal_docs",
                "save_memory",
                "list_mcp_resources",
                "read_mcp_resource",
                "list_background_processes",
                "read_background_output",
                "tracker_create_task",
                "tracker_update_task",
                "tracker_get_task",
                "tracker_list_tasks",
                "tracker_add_dependency",
                "tracker_visualize",
            ],
        ),
    ],
    searching_tools: &[
        "read_file",
        "read_many_files",
        "list_directory",
        "grep_search",
    ],
    members: Members {
        command: &["command"],
        path: &["file_path", "absolute_path", "dir_path"],
        old_text: &["old_string"],
        new_text: &["new_string"],
        content: &["content"],
    },
    instruction_files: &["GEMINI.md"],
    note_folders: &["/.gemini/tmp"],
    transcripts: Transcripts {
        format: Format::GeminiTranscript,
        variable: "GEMINI_CLI_HOME",
        folder_in_variable: ".gemini",
        sessions_variable: None,
        default_folder: ".gemini",
        subfolders: &["tmp"],
        depth: 3,
        is_session_file: |name| name.starts_with("session-"),
        side_folders: &[],
        mark: "\"projectHash\":",
        header: reader::header,
        read: reader::read,
        find_end: |_, _| None,
    },
    hooks: Hooks {
        settings_file: ".gemini/settings.json",
        setup: HookSetup::InSettings {
            events: &[
                "SessionStart",
                "BeforeAgent",
                "BeforeTool",
                "AfterTool",
                "AfterAgent",
                "SessionEnd",
            ],
            timeout: 30_000,
        },
        signs_of_use: &[".gemini"],
        other_settings_files: &[],
        advice: Some(
            "If you use Gemini CLI, tell it to trust this folder, so that it runs the hooks.",
        ),
        project_variable: Some("GEMINI_PROJECT_DIR"),
        session_variable: None,
        shows_messages: true,
        main_checkout: MainCheckout::Ignored,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};
