//! Guesses what a tool does from its name and the members of its input. This is only for tools that no
//! agent's folder lists: those in other producers' packets, and those of MCP servers.

use perito_encoding::json::Json;
use perito_encoding::text::is_listed;
use strum::VariantArray;

use crate::action::{Action, ActionKind, Members, command_of, is_patch, text_of};
use crate::agents::Agent;

const MEMBERS: Members = Members {
    command: &["command", "cmd", "patch", "input"],
    path: &["file_path", "filePath", "notebook_path", "path"],
    old_text: &[
        "old_string",
        "oldString",
        "old_str",
        "oldText",
        "previousContent",
        "originalFile",
    ],
    new_text: &[
        "new_string",
        "newString",
        "new_str",
        "newText",
        "new_source",
    ],
    content: &["content", "file_text"],
};

/// Tools of Cursor, which other producers record.
const SHELLS: &str = "run_terminal_cmd";
const READERS: &str = "ask_question codebase_search file_search";

/// MCP servers name their tools with a verb first, as in `mcp__linear__get_issue`.
const QUERY_VERBS: &str = "get list read search query find fetch resolve view";

pub(crate) fn action(tool: &str, input: Json<'_>) -> Action {
    let tool = tool.to_ascii_lowercase();
    let is_named = |words: &[&str]| words.iter().any(|word| tool.contains(word));
    let listed = Agent::VARIANTS
        .iter()
        .find_map(|agent| agent.kind_of_tool(&tool));
    match listed {
        Some(kind @ (ActionKind::Shell | ActionKind::Patch)) => {
            return Action::read(kind, input, &MEMBERS);
        }
        None if is_listed(SHELLS, &tool) => {
            return Action::read(ActionKind::Shell, input, &MEMBERS);
        }
        _ => {}
    }
    let path = text_of(input, MEMBERS.path);
    let mut command = command_of(input, &["command", "cmd"]);
    // Beside a path, `command` is an editor's own, such as `str_replace` or `view`.
    if path.is_some() && !input.get("command").is_array() {
        command = None;
    }
    let kind = match listed {
        _ if command.as_deref().is_some_and(is_patch) => ActionKind::Patch,
        _ if input.get("command").is("view")
            || is_listed(READERS, &tool)
            || is_mcp_query(&tool) =>
        {
            ActionKind::Read
        }
        Some(kind) => kind,
        None if tool.is_empty() && command.is_some() => ActionKind::Shell,
        None if path.is_some() && is_named(&["delete", "remove"]) => ActionKind::Delete,
        None if path.is_some() && is_named(&["write"]) => ActionKind::Write,
        None if path.is_some() && is_named(&["edit", "replace", "create_file"]) => ActionKind::Edit,
        None => {
            // A tool such as `spawn_worker` starts another agent, which can run anything.
            let may_run_code = command.is_some()
                || is_named(&["exec", "run", "test", "shell", "bash", "check"])
                || is_named(&["spawn", "agent", "delegate"]);
            return Action::Unknown {
                command,
                path,
                may_run_code,
            };
        }
    };
    Action::read(kind, input, &MEMBERS)
}

fn is_mcp_query(tool: &str) -> bool {
    let Some((_, name)) = tool.rsplit_once("__") else {
        return false;
    };
    let verb = name.split(['_', '-']).find(|word| !word.is_empty());
    verb.is_some_and(|verb| is_listed(QUERY_VERBS, verb))
}
