//! Typed views of each kind of payload.
//!
//! Producers differ, and any member may be missing or of another type, so no view can fail.

use std::borrow::Cow;

use perito_encoding::git_path::unquote;
use perito_encoding::json::Json;
use perito_encoding::text::clip;

use super::embedded_json;
use crate::DeclaredCheck;
use crate::action::{Action, ActionKind};
use crate::agents::claude_code;
use crate::event::Ending;
use crate::guess;
use crate::output::Excerpt;
use crate::tree_state::TreeState;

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
pub struct Prompt<'a>(pub Json<'a>);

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
pub struct FileReference<'a>(pub Json<'a>);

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
pub struct ActionPart<'a> {
    pub tool: Cow<'a, str>,
    pub tool_use_id: Option<Cow<'a, str>>,
    pub approval_id: Option<Cow<'a, str>>,
    /// The folder in which the call starts.
    pub folder: Option<Cow<'a, str>>,
    /// A result or a check run may repeat its command.
    pub command: Option<Cow<'a, str>>,
    kind: Option<ActionKind>,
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
            kind,
        ] = payload.pick([
            "tool",
            "input",
            "command",
            "toolUseId",
            "approvalId",
            "id",
            "cwd",
            "declaredChecks",
            "actionKind",
        ]);
        Self {
            tool: shown(tool),
            tool_use_id: tool_use_id.as_str(),
            approval_id: approval_id.or(id).as_str(),
            folder: folder.as_str(),
            command: command.as_str(),
            kind: kind.text().parse().ok(),
            input,
            declared_checks,
        }
    }

    pub fn has_input(&self) -> bool {
        self.input.exists()
    }

    /// The checks that the project's policy named, as Perito's recorder notes them.
    pub fn declared_checks(&self) -> impl Iterator<Item = (String, DeclaredCheck)> + use<'a> {
        self.declared_checks
            .members()
            .filter_map(|(name, check)| Some((name.text().into_owned(), check.read().ok()?)))
    }

    /// Calls `read` with the input, and with whether the producer cut it short.
    pub fn read_input<T>(&self, read: impl FnOnce(Json<'_>, bool) -> T) -> T {
        embedded_json::open(self.input, read)
    }

    /// What the call does, and whether the producer cut its input short. Perito's recorder notes the
    /// kind of each action. For another producer's, it is guessed.
    pub fn action(&self) -> (Action, bool) {
        self.read_input(|input, is_cut| match self.kind {
            None | Some(ActionKind::Unknown) => (guess::action(&self.tool, input), is_cut),
            Some(kind) => (Action::read(kind, input, &super::MEMBERS), is_cut),
        })
    }

    /// The command or file that it is about, or else its tool.
    pub fn target(&self) -> String {
        match self.action().0.target() {
            "" => self.command.as_deref().unwrap_or(&self.tool).to_owned(),
            target => target.to_owned(),
        }
    }
}

/// `approval_decision`, or a human's decision on a producer's verdict.
#[derive(Clone, Copy)]
pub struct Decision<'a>(pub Json<'a>);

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
pub struct ToolResult<'a>(pub Json<'a>);

impl ToolResult<'_> {
    /// How the call ended, as far as that can be told without opening the output.
    pub fn ending(self) -> Ending {
        let [code, failed, interrupted, killed, task, unclear] = self.0.pick([
            "exitCode",
            "failed",
            "interrupted",
            "killed",
            "backgroundTaskId",
            "mayNotHaveRun",
        ]);
        let ending = match (code.as_f64(), failed.is_true()) {
            (None, true) if unclear.is_true() => Ending::MayNotHaveRun,
            (Some(0.0) | None, true) => Ending::Failed,
            (Some(code), _) => ending_with_code(code),
            (None, false) => Ending::Unstated,
        };
        if interrupted.is_true() || killed.is_true() {
            return ending.interrupted();
        }
        match task.as_str() {
            Some(task) => Ending::InBackground(task.into()),
            None => ending,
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
            && claude_code::refusal_in(&excerpt.text()).is_some()
    }

    /// What a call did whose only record is this result. An editing tool's result names its file.
    pub fn action(self, tool: &str) -> (Action, bool) {
        embedded_json::open(self.0.get("excerpt"), |value, is_cut| {
            // What a command printed is not what it ran.
            let action = match guess::action(tool, value) {
                Action::Shell { .. }
                | Action::Patch { .. }
                | Action::Unknown {
                    command: Some(_), ..
                } => guess::action(tool, Json::default()),
                action => action,
            };
            (action, is_cut)
        })
    }

    /// The output, and how the call ended. Other producers record Claude Code's own result as the output.
    pub fn read(self) -> crate::ToolResult {
        let [excerpt, tail, truncated] = self.0.pick(["excerpt", "excerptTail", "truncated"]);
        embedded_json::open(excerpt, |value, is_cut| {
            let [stdout, stderr] = value.pick(["stdout", "stderr"]);
            let start = match stdout.as_str() {
                Some(stdout) if stderr.is_absent_or_null() => stdout.into_owned(),
                Some(stdout) => format!("{stdout}\n{}", stderr.plain_text()),
                None => shown(value).into_owned(),
            };
            crate::ToolResult {
                ending: claude_code::ending_in_packet(self.ending(), value, &start),
                output: Excerpt {
                    start,
                    tail: tail.as_str().map(String::from),
                    truncated: is_cut || truncated.is_true(),
                    uncut: None,
                },
            }
        })
    }
}

fn ending_with_code(code: f64) -> Ending {
    if code.fract() == 0.0 {
        Ending::Exited(code as i64)
    } else {
        Ending::Failed
    }
}

/// `check_run`: the producer's own reading of a result.
#[derive(Clone, Copy)]
pub struct CheckRun<'a>(pub Json<'a>);

impl<'a> CheckRun<'a> {
    pub fn status(self) -> Cow<'a, str> {
        shown(self.0.get("status"))
    }

    /// The producer's name for the kind of check, such as `test`.
    pub fn kind(self) -> Cow<'a, str> {
        self.0.get("kind").text()
    }

    /// How the command ended, if it has an exit code.
    pub fn ending(self) -> Option<Ending> {
        self.0.get("exitCode").as_f64().map(ending_with_code)
    }
}

/// `turn_end`.
#[derive(Clone, Copy)]
pub struct TurnEnd<'a>(pub Json<'a>);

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
pub struct ChangedFile<'a> {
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
pub struct Commit<'a>(pub Json<'a>);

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

    /// Perito's name for it, which a rebase keeps.
    pub fn origin(self) -> Option<Cow<'a, str>> {
        self.0.get("origin").as_str()
    }

    /// The origins of the commits that were undone or amended for it.
    pub fn replaced(self) -> Vec<String> {
        let origins = self.0.get("replaces").items().filter_map(Json::as_str);
        origins.map(String::from).collect()
    }

    pub fn is_amend(self) -> bool {
        self.0.get("amend").is_true()
    }
}

/// `session_start`: the agent.
pub fn engine(payload: Json<'_>) -> Option<Cow<'_, str>> {
    payload.get("engine").as_str()
}

/// `session_start` or `model_switch`: the model that is now in use.
pub fn model(payload: Json<'_>) -> Option<Cow<'_, str>> {
    let [model, switched_to] = payload.pick(["model", "to"]);
    model.or(switched_to).as_str()
}

/// agent-console's own judgement of the work: `review_verdict` or `verification`.
#[derive(Clone, Copy)]
pub struct ProducerVerdict<'a>(pub Json<'a>);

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

/// The note on a text that is not whole.
pub const CUT_SHORT: &str = "cut short in the record";

/// Smaller facts that any payload may have, in words.
pub fn notes(payload: Json<'_>) -> Vec<String> {
    const FLAGS: [(&str, &str); 8] = [
        ("mayNotHaveRun", "may not have run"),
        ("failed", "failed"),
        ("interrupted", "interrupted"),
        ("killed", "stopped"),
        ("amend", "amends the last commit"),
        ("truncated", CUT_SHORT),
        ("summaryTruncated", CUT_SHORT),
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
pub fn gap_detail(payload: Json<'_>) -> Cow<'_, str> {
    shown(payload.get("detail"))
}

/// The state of the work tree that Perito's recorder adds to some events.
pub fn tree_state(payload: Json<'_>) -> Option<TreeState> {
    let tree = payload.get("tree");
    if !tree.is_object() {
        return None;
    }
    serde_json::from_str(tree.raw()).ok()
}

/// `ledger_start`: the version of the format of a ledger that Perito's recorder keeps.
pub fn ledger_version(payload: Json<'_>) -> Option<u64> {
    payload.get("ledgerVersion").as_count()
}

/// `seal`: the files that the branch changes.
pub fn sealed_files(payload: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    payload
        .get("sealed")
        .get("changes")
        .items()
        .map(|change| change.get("path").text())
}

/// A prompt's text, or a turn's closing words.
pub fn words(payload: Json<'_>) -> Cow<'_, str> {
    let [prompt, summary] = payload.pick(["prompt", "summary"]);
    shown(prompt.or(summary))
}
