//! Claude Code, from version 2.0 on.

mod background;
mod conversation;
mod folder;
mod hooks;
mod messages;
mod prompt;
mod reader;
mod result;
mod tags;

use perito_encoding::format::Format;
use perito_encoding::json::Json;

use super::{Agent, Definition, HookSetup, Hooks, MainCheckout, Transcripts};
use crate::action::{Action, ActionKind, Members};

pub(crate) use self::messages::refusal_in;
pub(crate) use self::result::ending_in_packet;

pub(super) static AGENT: Definition = Definition {
    name: "claude-code",
    title: "Claude Code",
    tools: &[
        (ActionKind::Shell, &["Bash", "PowerShell", "Monitor"]),
        (ActionKind::Edit, &["Edit", "MultiEdit", "NotebookEdit"]),
        (ActionKind::Write, &["Write"]),
        (ActionKind::Subagent, &["Task", "Agent", "Workflow"]),
        (
            ActionKind::Read,
            &[
                "Read",
                "Grep",
                "Glob",
                "LS",
                "LSP",
                "NotebookRead",
                "WebFetch",
                "WebSearch",
                "ToolSearch",
                "TodoRead",
                "TodoWrite",
                "Skill",
                "SlashCommand",
                "AskUserQuestion",
                "EnterPlanMode",
                "ExitPlanMode",
                "TaskCreate",
                "TaskGet",
                "TaskList",
                "TaskUpdate",
                "TaskOutput",
                "TaskStop",
                "BashOutput",
                "KillShell",
                "KillBash",
                "SendMessage",
                "ScheduleWakeup",
                "ReportFindings",
                "ListMcpResourcesTool",
                "ReadMcpResourceTool",
                "ListAgents",
                "CronList",
            ],
        ),
    ],
    searching_tools: &["Read", "Grep", "Glob", "LS", "WebSearch"],
    members: Members {
        command: &["command"],
        path: &["file_path", "notebook_path", "path"],
        old_text: &["old_string"],
        new_text: &["new_string", "new_source"],
        content: &["content"],
    },
    instruction_files: &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"],
    note_folders: &["/.claude/plans", "/.claude/projects", "/.claude/tasks"],
    transcripts: Transcripts {
        format: Format::ClaudeCodeTranscript,
        variable: "CLAUDE_CONFIG_DIR",
        folder_in_variable: "",
        sessions_variable: None,
        default_folder: ".claude",
        subfolders: &["projects"],
        depth: 2,
        is_session_file: |name| name.trim_end_matches(".zst").ends_with(".jsonl"),
        side_folders: &["subagents", "tool-results", "workflows"],
        mark: "\"parentUuid\":",
        header: reader::header,
        read: reader::read,
        find_end: hooks::find_end,
    },
    hooks: Hooks {
        settings_file: ".claude/settings.local.json",
        other_settings_files: &[".claude/settings.json"],
        setup: HookSetup::InSettings {
            events: &[
                "SessionStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PermissionRequest",
                "PermissionDenied",
                "PostToolUse",
                "PostToolUseFailure",
                "PostModelSwitch",
                "SubagentStop",
                "Stop",
                "StopFailure",
                "SessionEnd",
            ],
            timeout: 30,
        },
        signs_of_use: &[],
        advice: None,
        project_variable: Some("CLAUDE_PROJECT_DIR"),
        session_variable: Some("CLAUDE_CODE_SESSION_ID"),
        main_checkout: MainCheckout::Shared,
        shows_messages: true,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};

/// What a call does. `Monitor` runs its command in the background, or else only listens to a WebSocket.
fn action(tool: &str, input: Json<'_>) -> Action {
    match (tool, input.get("command").as_str()) {
        ("Monitor", Some(command)) => Action::shell(command.into(), true),
        ("Monitor", None) if input.get("ws").exists() => Action::Read { path: None },
        _ => Agent::ClaudeCode.action(tool, input),
    }
}
