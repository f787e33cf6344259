//! What a call of one of an agent's tools does. A tool that is not known here may have edited something.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use perito_encoding::json::Json;

use super::commands::{self, DeclaredCommand};
use super::edits::{self, Change};
use super::effect::Effect;
use super::{patch, paths};

/// The tools of Claude Code, Codex, Gemini CLI and Cursor that change no file in the project. A
/// subagent's own calls are recorded apart, so starting one is listed here too.
static READ_ONLY_TOOLS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "read grep glob ls lsp notebookread webfetch websearch toolsearch todoread todowrite \
    skill slashcommand askuserquestion enterplanmode exitplanmode task agent taskcreate taskget tasklist taskupdate \
    taskoutput taskstop bashoutput killshell killbash sendmessage schedulewakeup reportfindings \
    listmcpresourcestool readmcpresourcetool update_plan view_image web_search request_user_input ask_question \
    spawn_agent wait_agent close_agent send_input wait list_dir read_file read_many_files grep_files \
    list_mcp_resources read_mcp_resource list_directory search_file_content google_web_search web_fetch \
    codebase_search file_search grep_search tool_search"
        .split(' ')
        .collect()
});

/// Each edit of a `MultiEdit` is judged with the file's path, so this cap keeps the work linear.
const MOST_EDITS: usize = 64;

/// What a tool was asked to do.
pub(crate) struct ToolInput<'a> {
    /// In lower case.
    tool: String,
    value: Json<'a>,
    /// Whether the producer cut the input short.
    is_cut: bool,
    command: Option<Cow<'a, str>>,
    path: Option<Cow<'a, str>>,
}

impl<'a> ToolInput<'a> {
    pub fn new(tool: &str, value: Json<'a>, is_cut: bool) -> Self {
        let tool = tool.to_ascii_lowercase();
        let [
            command,
            cmd,
            patch,
            input,
            file_path,
            camel_path,
            notebook_path,
            path,
        ] = value.pick([
            "command",
            "cmd",
            "patch",
            "input",
            "file_path",
            "filePath",
            "notebook_path",
            "path",
        ]);
        let path = file_path.or(camel_path).or(notebook_path).or(path).as_str();
        let command = command.or(cmd);
        let command = if command.is_array() {
            let words: Vec<Cow<'_, str>> = command.items().map(Json::text).collect();
            shlex::try_join(words.iter().map(|word| &**word))
                .ok()
                .map(Cow::Owned)
        } else if is_shell(&tool) || tool == "apply_patch" {
            command.or(patch).or(input).or(value).as_str()
        } else if path.is_none() {
            command.as_str()
        } else {
            // Beside a path, `command` is an editor's own, such as `str_replace`.
            None
        };
        Self {
            tool,
            value,
            is_cut,
            command,
            path,
        }
    }

    /// The command or the file. It is empty if there is neither.
    pub fn target(&self) -> &str {
        self.command
            .as_deref()
            .or(self.path.as_deref())
            .unwrap_or_default()
    }

    pub fn is_command(&self) -> bool {
        is_shell(&self.tool)
            || self
                .command
                .as_deref()
                .is_some_and(|command| !patch::is_patch(command))
    }

    /// The whole input in one spelling, to tell whether two calls are the same. `None` if it was cut.
    pub fn canonical(&self) -> Option<String> {
        if self.is_cut {
            None
        } else {
            Some(self.value.stringify())
        }
    }

    /// `declared` are the commands that the project's policy names as checks.
    pub fn effects(&self, declared: &[DeclaredCommand]) -> Vec<Effect> {
        let mut effects = match (&self.command, &self.path) {
            (Some(text), _) if patch::is_patch(text) => patch::effects(text, ""),
            _ if self.is_read_only() => return Vec::new(),
            (Some(command), _) if is_shell(&self.tool) || self.tool.is_empty() => {
                self.command_effects(command, declared)
            }
            (None, _) if is_shell(&self.tool) => return vec![Effect::Unseen],
            (_, Some(path)) if self.tool_is_named(&["delete", "remove"]) => {
                edits::of_removal(&paths::join("", path))
            }
            (_, Some(path)) if self.is_editor() => {
                return self.edit_effects(&paths::join("", path));
            }
            (_, None)
                if matches!(
                    &*self.tool,
                    "edit" | "multiedit" | "write" | "notebookedit" | "apply_patch"
                ) =>
            {
                vec![Effect::edit_under("")]
            }
            _ => return self.unknown_effects(),
        };
        if self.is_cut {
            effects.push(Effect::Unseen);
        }
        effects
    }

    /// The effects of an action whose only record is its result, read here as if it were the input.
    pub fn effects_in_result(mut self) -> Vec<Effect> {
        // What a shell printed is not what it ran.
        self.command = None;
        self.effects(&[])
    }

    fn is_read_only(&self) -> bool {
        // MCP servers name their tools with a verb first, as in `mcp__linear__get_issue`.
        let name = self.tool.rsplit("__").next().unwrap_or_default();
        let verb = name
            .split(['_', '-'])
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        let is_query = name != self.tool
            && [
                "get", "list", "read", "search", "query", "find", "fetch", "resolve", "view",
            ]
            .contains(&verb);
        is_query
            || self.value.get("command").is("view")
            || READ_ONLY_TOOLS.contains(self.tool.as_str())
    }

    fn is_editor(&self) -> bool {
        self.tool_is_named(&["edit", "write", "replace", "create_file"])
    }

    fn tool_is_named(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.tool.contains(word))
    }

    fn command_effects(&self, command: &str, declared: &[DeclaredCommand]) -> Vec<Effect> {
        let mut effects = commands::read_command_line(command, declared).effects;
        if self.value.get("run_in_background").is_true() {
            for visibility in effects.iter_mut().filter_map(Effect::visibility_mut) {
                visibility.call_is_background = true;
            }
        }
        effects
    }

    fn unknown_effects(&self) -> Vec<Effect> {
        let runs_code = self.command.is_some()
            || self.tool_is_named(&["exec", "run", "test", "shell", "check"]);
        vec![
            Effect::UnknownProgram {
                is_named_like_a_check: runs_code,
            },
            Effect::possible_edit("", &format!("the tool {}", self.tool)),
        ]
    }

    fn edit_effects(&self, path: &str) -> Vec<Effect> {
        let edits = self.value.get("edits");
        if self.is_cut || edits.items().nth(MOST_EDITS).is_some() {
            let is_whole_file = self.tool_is_named(&["write"]);
            return edits::of_change(
                path,
                if is_whole_file {
                    Change::WrittenUnseen
                } else {
                    Change::Unknown
                },
            );
        }
        if edits.is_array() {
            edits
                .items()
                .flat_map(|edit| self.effects_of_one_edit(path, edit))
                .collect()
        } else {
            self.effects_of_one_edit(path, self.value)
        }
    }

    fn effects_of_one_edit(&self, path: &str, edit: Json<'_>) -> Vec<Effect> {
        let first_of = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| edit.get(name).as_str().map(Cow::into_owned))
        };
        let old = first_of(&[
            "old_string",
            "oldString",
            "old_str",
            "oldText",
            "previousContent",
            "originalFile",
        ]);
        let new = first_of(&[
            "new_string",
            "newString",
            "new_str",
            "newText",
            "new_source",
        ]);
        let content = first_of(&["content", "file_text"]);
        let is_new = edit.get("isNewFile").is_true() || edit.get("type").is("create");
        let change = match (old.as_deref(), new.as_deref(), content.as_deref()) {
            (old, Some(new), _) => Change::Replaced {
                old: old.unwrap_or_default(),
                new,
            },
            (_, None, Some(new)) if is_new => Change::Created { new },
            (Some(old), None, Some(new)) => Change::Replaced { old, new },
            (None, None, Some(new)) => Change::Written { new },
            // agent-console replaces the texts of an edit with their digests.
            (_, None, None) if self.tool_is_named(&["write"]) => Change::WrittenUnseen,
            (_, None, None) => Change::Unknown,
        };
        edits::of_change(path, change)
    }

    /// A plain replacement of text, as lines removed and added.
    pub fn as_diff(&self) -> Option<String> {
        let [old, new] = self
            .value
            .pick(["old_string", "new_string"])
            .map(Json::as_str);
        let side = |sign: char, text: &str| {
            text.lines()
                .map(|line| format!("{sign} {line}\n"))
                .collect::<String>()
        };
        // The path and the two texts must be all there is, so that the diff hides no other member.
        let members = self
            .value
            .members()
            .filter(|(_, value)| value.as_bool() != Some(false))
            .count();
        if members != 3 || self.path.is_none() {
            return None;
        }
        Some(side('-', &old?) + &side('+', &new?))
    }

    /// All of the input but its target, for people to read.
    pub fn details(&self) -> String {
        let target = self.target();
        if !self.value.is_object() {
            let text = self.value.plain_text();
            return if text == target {
                String::new()
            } else {
                text.into_owned()
            };
        }
        let others = self.value.members().filter(|(_, value)| !value.is(target));
        let lines: Vec<String> = others
            .map(|(name, value)| format!("{}: {}", name.text(), value.plain_text()))
            .collect();
        lines.join("\n")
    }
}

fn is_shell(tool: &str) -> bool {
    matches!(
        tool,
        "bash"
            | "shell"
            | "powershell"
            | "exec_command"
            | "shell_command"
            | "local_shell"
            | "run_shell_command"
            | "run_terminal_cmd"
    )
}
