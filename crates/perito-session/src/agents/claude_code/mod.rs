//! Claude Code, from version 2.0 on.

mod background;
mod folder;
mod hooks;
mod messages;
mod prompt;
mod reader;
mod result;
mod subagents;
mod tags;

use perito_encoding::format::Format;

use super::{Definition, Hooks, Transcripts};
use crate::action::{ActionKind, Members};

pub(crate) use self::messages::refusal_in;
pub(crate) use self::result::ending_in_packet;

pub(super) static AGENT: Definition = Definition {
    name: "claude-code",
    title: "Claude Code",
    tools: &[
        (ActionKind::Shell, &["Bash", "PowerShell"]),
        (ActionKind::Edit, &["Edit", "MultiEdit", "NotebookEdit"]),
        (ActionKind::Write, &["Write"]),
        (ActionKind::Subagent, &["Task", "Agent"]),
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
        default_folder: ".claude",
        subfolder: "projects",
        depth: 2,
        side_folders: &["subagents", "tool-results"],
        mark: "\"parentUuid\":",
        header: reader::header,
        read: reader::read,
        find_end: hooks::find_end,
    },
    hooks: Hooks {
        settings_file: ".claude/settings.local.json",
        other_settings_files: &[".claude/settings.json"],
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
        advice: None,
        project_variable: Some("CLAUDE_PROJECT_DIR"),
        session_variable: "CLAUDE_CODE_SESSION_ID",
        shares_main_checkout: true,
        shows_messages: true,
        has_late_exit_codes: false,
        read: hooks::read,
    },
};
