//! Typed views of an event's line and of each kind of payload. Only this file knows the members' names.
//!
//! Producers differ, and any member may be missing or of another type, so no view can fail.

use std::borrow::Cow;

use perito_encoding::git_path::unquote;
use perito_encoding::json::Json;
use perito_encoding::limits;
use perito_encoding::text::{clip, without_terminal_escapes};

use super::agent_event::RefusedBy;
use super::embedded_json;
use crate::review::{CallResult, CheckKind, DeclaredCommand, Exit, ToolInput, TreeState};

/// A member as text for people: a string's text, any other value as written, or nothing.
fn shown(value: Json<'_>) -> Cow<'_, str> {
    if value.is_absent_or_null() {
        Cow::Borrowed("")
    } else {
        value.plain_text()
    }
}

/// `prompt`.
#[derive(Clone, Copy)]
pub(super) struct Prompt<'a>(pub Json<'a>);

impl<'a> Prompt<'a> {
    pub fn text(self) -> Cow<'a, str> {
        shown(self.0.get("prompt"))
    }

    pub fn folder(self) -> Option<Cow<'a, str>> {
        self.0.get("cwd").as_str()
    }

    /// Files such as `AGENTS.md`, as they were when the prompt was given.
    pub fn instruction_files(self) -> impl Iterator<Item = FileReference<'a>> {
        self.0.get("context").items().map(FileReference)
    }
}

/// `external_evidence`, or one of a prompt's instruction files.
#[derive(Clone, Copy)]
pub(super) struct FileReference<'a>(pub Json<'a>);

impl<'a> FileReference<'a> {
    pub fn name(self) -> Cow<'a, str> {
        shown(self.0.get("uri"))
    }

    pub fn sha256(self) -> Cow<'a, str> {
        self.0.get("sha256").text()
    }

    pub fn note(self) -> Cow<'a, str> {
        shown(self.0.get("note"))
    }

    /// For a transcript, its length when it was hashed. It may have grown since.
    pub fn transcript_length(self) -> Option<u64> {
        let [source, bytes] = self.0.pick(["source", "bytes"]);
        if source.is("claude-code-transcript") || source.is("codex-transcript") {
            bytes.as_count()
        } else {
            None
        }
    }
}

/// What the events of one use of a tool have in common. Each producer gives only some of it.
pub(super) struct ActionPart<'a> {
    pub tool: Cow<'a, str>,
    pub tool_use_id: Option<Cow<'a, str>>,
    pub approval_id: Option<Cow<'a, str>>,
    /// The folder in which the call starts.
    pub folder: Option<Cow<'a, str>>,
    /// A result or a check run may repeat its command.
    pub command: Option<Cow<'a, str>>,
    input: Json<'a>,
    declared_checks: Json<'a>,
}

impl<'a> ActionPart<'a> {
    pub fn of(payload: Json<'a>) -> Self {
        let [
            tool,
            input,
            command,
            tool_use_id,
            approval_id,
            id,
            folder,
            declared_checks,
        ] = payload.pick([
            "tool",
            "input",
            "command",
            "toolUseId",
            "approvalId",
            "id",
            "cwd",
            "declaredChecks",
        ]);
        Self {
            tool: shown(tool),
            tool_use_id: tool_use_id.as_str(),
            approval_id: approval_id.or(id).as_str(),
            folder: folder.as_str(),
            command: command.as_str(),
            input,
            declared_checks,
        }
    }

    pub fn has_input(&self) -> bool {
        self.input.exists()
    }

    /// The checks that the project's policy named, as Perito's recorder notes them.
    pub fn declared_commands(&self) -> Vec<DeclaredCommand> {
        let checks = self
            .declared_checks
            .members()
            .take(limits::CHECKS_PER_COMMAND);
        let mut commands: Vec<DeclaredCommand> = checks
            .flat_map(|(name, line)| {
                DeclaredCommand::all_in(&name.text(), &clip(&line.text(), 4096))
            })
            .collect();
        commands.truncate(limits::CHECKS_PER_COMMAND);
        commands
    }

    pub fn read_input<T>(&self, read: impl FnOnce(ToolInput<'_>) -> T) -> T {
        embedded_json::open(self.input, |value, is_cut| {
            read(ToolInput::new(&self.tool, value, is_cut))
        })
    }

    /// The command or file that it is about, or else its tool.
    pub fn target(&self) -> String {
        let target = self.read_input(|input| input.target().to_owned());
        if target.is_empty() {
            self.command.as_deref().unwrap_or(&self.tool).to_owned()
        } else {
            target
        }
    }
}

/// `approval_decision`, or a human's decision on a producer's verdict.
#[derive(Clone, Copy)]
pub(super) struct Decision<'a>(pub Json<'a>);

impl<'a> Decision<'a> {
    pub fn name(self) -> Cow<'a, str> {
        shown(self.0.get("decision"))
    }

    pub fn reason(self) -> Cow<'a, str> {
        shown(self.0.get("reason"))
    }

    pub fn allows(self) -> bool {
        self.name() == "allow"
    }

    pub fn denies(self) -> bool {
        self.name() == "deny"
    }

    /// Whether it accepts the work in spite of a verdict.
    pub fn accepts_the_work(self) -> bool {
        let name = self.name();
        ["allow", "accept", "approve", "overrid", "dismiss", "waive"]
            .iter()
            .any(|word| name.starts_with(word))
    }
}

/// `tool_result`, or `background_result`.
#[derive(Clone, Copy)]
pub(super) struct ToolResult<'a>(pub Json<'a>);

impl ToolResult<'_> {
    /// How the call ended, as far as that can be told without opening the output.
    pub fn recorded_exit(self) -> Exit {
        let [code, failed, interrupted, killed, task] = self.0.pick([
            "exitCode",
            "failed",
            "interrupted",
            "killed",
            "backgroundTaskId",
        ]);
        if interrupted.is_true() || killed.is_true() {
            return Exit::Interrupted;
        }
        if task.is_string() {
            return Exit::StillRunning;
        }
        match (code.as_f64(), failed.is_true()) {
            (Some(0.0) | None, true) => Exit::Error,
            (Some(code), _) => exit_with_code(code),
            (None, false) => Exit::Unknown,
        }
    }

    pub fn has_exit_code(self) -> bool {
        self.0.get("exitCode").as_f64().is_some()
    }

    pub fn is_tree_in_doubt(self) -> bool {
        self.0.get("treeInDoubt").is_true()
    }

    pub fn has_output(self) -> bool {
        self.0.get("excerpt").exists()
    }

    /// Whether the call never ran, because a person, a rule or the agent's own program refused it.
    pub fn is_refusal(self) -> bool {
        let [refused, failed, excerpt] = self.0.pick(["refused", "failed", "excerpt"]);
        if refused.is_string() {
            return true;
        }
        failed.is_true()
            && !self.has_exit_code()
            && RefusedBy::from_message(&excerpt.text()).is_some()
    }

    /// Reads the result as if it were the input. An editing tool's result names its file.
    pub fn read_as_input<T>(self, tool: &str, read: impl FnOnce(ToolInput<'_>) -> T) -> T {
        embedded_json::open(self.0.get("excerpt"), |value, is_cut| {
            read(ToolInput::new(tool, value, is_cut))
        })
    }

    /// The output, and how the call ended.
    pub fn read(self) -> CallResult {
        let [excerpt, tail, truncated] = self.0.pick(["excerpt", "excerptTail", "truncated"]);
        embedded_json::open(excerpt, |value, is_cut| {
            let [stdout, stderr] = value.pick(["stdout", "stderr"]);
            let parts = if stdout.is_string() {
                [stdout, stderr, tail]
            } else {
                [value, Json::default(), tail]
            };
            let parts: Vec<Cow<'_, str>> = parts
                .into_iter()
                .filter(|part| !part.is_absent_or_null())
                .map(Json::plain_text)
                .collect();
            let output = without_terminal_escapes(parts.join("\n").trim_end());
            let is_cut = is_cut || truncated.is_true();
            CallResult {
                exit: exit_of_result(self.recorded_exit(), value, &output),
                output,
                is_cut,
                lacks_end: is_cut && !tail.is_string(),
                is_tree_in_doubt: self.is_tree_in_doubt(),
                ..CallResult::default()
            }
        })
    }
}

fn exit_with_code(code: f64) -> Exit {
    if code.fract() == 0.0 {
        Exit::Code(code as i64)
    } else {
        Exit::Error
    }
}

/// Adds what Claude Code's own result says to the exit that the producer recorded.
fn exit_of_result(recorded: Exit, response: Json<'_>, output: &str) -> Exit {
    let [stdout, interrupted, task, interpretation] = response.pick([
        "stdout",
        "interrupted",
        "backgroundTaskId",
        "returnCodeInterpretation",
    ]);
    if interrupted.is_true() {
        return Exit::Interrupted;
    }
    if task.is_string() {
        return Exit::StillRunning;
    }
    let first_line = output.lines().next().unwrap_or_default();
    let stated_code = first_line
        .trim_start_matches("Error: ")
        .strip_prefix("Exit code ")
        .and_then(|code| code.trim().parse().ok());
    match (recorded, stated_code) {
        (Exit::Error | Exit::Unknown, Some(code @ 1..)) => Exit::Code(code),
        // It gives this object only for a command that exited with 0, unless it explains the code away.
        (Exit::Unknown, _) if stdout.is_string() && !interpretation.exists() => Exit::NoError,
        _ => recorded,
    }
}

/// `check_run`: the producer's own reading of a result.
#[derive(Clone, Copy)]
pub(super) struct CheckRun<'a>(pub Json<'a>);

impl<'a> CheckRun<'a> {
    pub fn status(self) -> Cow<'a, str> {
        shown(self.0.get("status"))
    }

    pub fn kind(self) -> Option<CheckKind> {
        CheckKind::from_name(&self.0.get("kind").text())
    }

    /// How the command ended, given what its result says. The worse of the two is believed.
    pub fn exit(self, of_result: Exit) -> Exit {
        if matches!(of_result, Exit::Interrupted | Exit::StillRunning) {
            return of_result;
        }
        let code = self.0.get("exitCode").as_f64().map(exit_with_code);
        match (&*self.status(), code) {
            ("passed" | "failed", Some(code)) if code.is_failure() => code,
            ("passed" | "failed", _) if of_result.is_failure() => of_result,
            ("failed", _) => Exit::Error,
            ("passed", Some(code)) => code,
            ("passed", None) if of_result == Exit::Code(0) => of_result,
            ("passed", None) => Exit::NoError,
            ("empty", _) => Exit::Empty,
            ("interrupted", _) => Exit::Interrupted,
            _ if of_result.is_failure() => of_result,
            // The producer could not tell, so whatever the command printed, it is not shown to have passed.
            _ => Exit::NoResult,
        }
    }
}

/// `turn_end`.
#[derive(Clone, Copy)]
pub(super) struct TurnEnd<'a>(pub Json<'a>);

impl<'a> TurnEnd<'a> {
    pub fn closing_words(self) -> Cow<'a, str> {
        shown(self.0.get("summary"))
    }

    pub fn changed_files(self) -> impl Iterator<Item = ChangedFile<'a>> {
        self.0.get("filesChanged").items().filter_map(|file| {
            let [status, path] = file.pick(["status", "path"]);
            Some(ChangedFile {
                status: status.text(),
                entry: path.or(file).as_str()?,
            })
        })
    }
}

/// One entry in a list of files. agent-console copies these from git's output, where an unusual path is
/// C-quoted, and a rename or a copy is `old<TAB>new`.
pub(super) struct ChangedFile<'a> {
    /// Git's, such as `M` or `R100`. It is empty where the list has none.
    pub status: Cow<'a, str>,
    entry: Cow<'a, str>,
}

impl ChangedFile<'_> {
    /// The paths that it shows as changed: for a rename the old and the new one, and otherwise one.
    pub fn paths(&self) -> Vec<String> {
        let paths = match self.entry.split_once('\t') {
            Some((old, new)) if self.status.is_empty() || self.status.starts_with('R') => {
                vec![old, new]
            }
            // A copy leaves its source as it was.
            Some((_, new)) if self.status.starts_with('C') => vec![new],
            _ => vec![&*self.entry],
        };
        paths
            .into_iter()
            .map(|path| unquote(path).into_owned())
            .collect()
    }

    pub fn is_deleted(&self) -> bool {
        self.status.starts_with(['D', 'd'])
    }

    pub fn is_modified(&self) -> bool {
        self.status.starts_with(['M', 'm'])
    }
}

/// `commit`.
#[derive(Clone, Copy)]
pub(super) struct Commit<'a>(pub Json<'a>);

impl<'a> Commit<'a> {
    pub fn id(self) -> Option<Cow<'a, str>> {
        self.0.get("sha").as_str()
    }

    pub fn subject(self) -> Cow<'a, str> {
        shown(self.0.get("subject"))
    }

    /// `None` if it has no list of files.
    pub fn paths(self) -> Option<Vec<String>> {
        let files = self.0.get("files");
        if !files.is_array() {
            return None;
        }
        let entries = files.items().filter_map(Json::as_str);
        Some(
            entries
                .flat_map(|entry| {
                    ChangedFile {
                        status: Cow::Borrowed(""),
                        entry,
                    }
                    .paths()
                })
                .collect(),
        )
    }

    pub fn has_more_files(self) -> bool {
        self.0.get("filesTruncated").is_true()
    }

    pub fn is_amend(self) -> bool {
        self.0.get("amend").is_true()
    }
}

/// `session_start` or `model_switch`: the model that is now in use.
pub(super) fn model(payload: Json<'_>) -> Option<Cow<'_, str>> {
    let [model, switched_to] = payload.pick(["model", "to"]);
    model.or(switched_to).as_str()
}

/// agent-console's own judgement of the work: `review_verdict` or `verification`.
#[derive(Clone, Copy)]
pub(super) struct ProducerVerdict<'a>(pub Json<'a>);

impl<'a> ProducerVerdict<'a> {
    pub fn name(self) -> Cow<'a, str> {
        let [verdict, status] = self.0.pick(["verdict", "status"]);
        verdict.or(status).text()
    }

    pub fn is_adverse(self) -> bool {
        matches!(
            &*self.name(),
            "block" | "blocked" | "reject" | "rejected" | "request_changes" | "claim_contradicted"
        )
    }

    pub fn is_favourable(self) -> bool {
        matches!(
            &*self.name(),
            "verified" | "approve" | "approved" | "pass" | "passed" | "ok"
        )
    }
}

/// Smaller facts that any payload may have, in words.
pub(super) fn notes(payload: Json<'_>) -> Vec<String> {
    const FLAGS: [(&str, &str); 7] = [
        ("failed", "failed"),
        ("interrupted", "interrupted"),
        ("killed", "stopped"),
        ("amend", "amends the last commit"),
        ("truncated", "cut short by the producer"),
        ("summaryTruncated", "cut short by the producer"),
        ("filesTruncated", "more files than listed"),
    ];
    const VALUES: [(&str, &str); 9] = [
        ("exitCode", "exit code"),
        ("refused", "never ran; refused by:"),
        ("backgroundTaskId", "left running in the background as"),
        ("agentId", "by the subagent"),
        ("policy", "policy"),
        ("skill", "skill"),
        ("source", "source"),
        ("sha256", "SHA-256"),
        ("bytes", "bytes"),
    ];
    let mut notes = Vec::new();
    let keeps_no_output = payload.get("excerpt").is("") && !payload.get("excerptTail").exists();
    for (name, note) in FLAGS {
        if name == "truncated" && keeps_no_output && payload.get(name).is_true() {
            notes.push("its output is not kept".to_owned());
        } else if payload.get(name).is_true() {
            notes.push(note.to_owned());
        }
    }
    for (name, label) in VALUES {
        let value = payload.get(name);
        if !value.is_absent_or_null() {
            notes.push(format!("{label} {}", clip(&value.plain_text(), 100)));
        }
    }
    notes
}

/// `gap`: what the record leaves out, in words.
pub(super) fn gap_detail(payload: Json<'_>) -> Cow<'_, str> {
    shown(payload.get("detail"))
}

/// The state of the work tree that Perito's recorder adds to some events.
pub(super) fn tree_state(payload: Json<'_>) -> Option<TreeState> {
    let tree = payload.get("tree");
    if !tree.is_object() {
        return None;
    }
    serde_json::from_str(tree.raw()).ok()
}

/// `ledger_start`: the version of the format of a ledger that Perito's recorder keeps.
#[cfg(feature = "write")]
pub(super) fn ledger_version(payload: Json<'_>) -> Option<u64> {
    payload.get("ledgerVersion").as_count()
}

/// `seal`: the files that the branch changes.
pub(super) fn sealed_files(payload: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    payload
        .get("sealed")
        .get("changes")
        .items()
        .map(|change| change.get("path").text())
}
