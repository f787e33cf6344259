//! Reads payloads as the two producers write them. testigo-cli gives a tool's input as JSON inside a
//! string and cuts it at 4096 bytes; agent-console gives a value, or `{preview, truncated}` in its place.

use std::borrow::Cow;

use crate::encoding::json::{Document, Json, Problem};
use crate::encoding::text::without_terminal_escapes;
use crate::review::{Effect, Exit, RunResult, RunnerSummary, effects, printed_summary};

/// The members of an event's line.
pub(crate) struct EventFields<'a> {
    pub seq: Json<'a>,
    pub time: Json<'a>,
    pub case: Json<'a>,
    pub turn: Json<'a>,
    pub kind: Json<'a>,
    pub terminal: Json<'a>,
    pub session: Json<'a>,
    pub actor: Json<'a>,
    pub payload: Json<'a>,
    pub previous: Json<'a>,
    pub hash: Json<'a>,
}

impl<'a> EventFields<'a> {
    pub fn of(line: Json<'a>) -> Self {
        let [
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        ] = line.pick([
            "seq",
            "ts",
            "caseId",
            "turnId",
            "kind",
            "termId",
            "sessionId",
            "actor",
            "payload",
            "prevHash",
            "hash",
        ]);
        Self {
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        }
    }
}

/// Whether this is what manual redaction leaves of a payload.
pub(super) fn is_removed(payload: Json<'_>) -> bool {
    let mut members = payload.members();
    members
        .next()
        .is_some_and(|(name, value)| name.is("redacted") && value.is("manual"))
        && members.next().is_none()
}

/// Hands `read` the object inside a value, or else the value itself, and whether it was cut short.
fn open<T>(value: Json<'_>, read: impl FnOnce(Json<'_>, bool) -> T) -> T {
    let [preview, truncated] = value.pick(["preview", "truncated"]);
    let is_preview = preview.is_string() && truncated.is_true();
    let value = if is_preview { preview } else { value };
    let Some(text) = value.as_str().filter(|text| text.starts_with('{')) else {
        return read(value, is_preview);
    };
    match Document::parse(&text) {
        Ok(document) => read(document.root(), is_preview),
        Err(error) if error.problem == Problem::Truncated => {
            // The cut almost always falls inside a string, perhaps in the middle of an escape.
            let whole_escapes = text
                .rfind('\\')
                .filter(|at| text.len() - at < 6)
                .and_then(|at| text.get(..at));
            let start = whole_escapes.map_or(&*text, |start| start.trim_end_matches('\\'));
            let mended =
                ["\"}", "\"}}", "\"}]}", "\":0}", "0}", "}"].map(|end| format!("{start}{end}"));
            match mended.iter().find_map(|text| Document::parse(text).ok()) {
                Some(document) => read(document.root(), true),
                None => read(value, true),
            }
        }
        Err(_) => read(value, is_preview),
    }
}

/// What a tool was asked to do.
pub(crate) struct ToolInput<'a> {
    tool: String,
    value: Json<'a>,
    is_cut: bool,
    command: Option<Cow<'a, str>>,
    path: Option<Cow<'a, str>>,
}

impl ToolInput<'_> {
    pub fn read<T>(tool: &str, input: Json<'_>, read: impl FnOnce(ToolInput<'_>) -> T) -> T {
        open(input, |value, is_cut| {
            let tool = tool.to_ascii_lowercase();
            let [command, cmd, file_path, camel_path, notebook_path, path] = value.pick([
                "command",
                "cmd",
                "file_path",
                "filePath",
                "notebook_path",
                "path",
            ]);
            let command = command.or(cmd);
            let command = if command.is_array() {
                let words: Vec<_> = command.items().map(Json::text).collect();
                shlex::try_join(words.iter().map(|word| &**word))
                    .ok()
                    .map(Cow::Owned)
            } else {
                command
                    .as_str()
                    .or_else(|| value.as_str().filter(|_| is_shell(&tool)))
            };
            let path = file_path.or(camel_path).or(notebook_path).or(path).as_str();
            read(ToolInput {
                tool,
                value,
                is_cut,
                command,
                path,
            })
        })
    }

    /// The command or the file; empty if there is neither.
    pub fn target(&self) -> Cow<'_, str> {
        Cow::Borrowed(
            self.command
                .as_deref()
                .or(self.path.as_deref())
                .unwrap_or_default(),
        )
    }

    pub fn is_command(&self) -> bool {
        is_shell(&self.tool) || self.command.is_some()
    }

    pub fn effects(&self) -> Vec<Effect> {
        let named = |words: &[&str]| words.iter().any(|word| self.tool.contains(word));
        match (&self.command, &self.path) {
            (_, Some(path)) if named(&["delete"]) => effects::of_removal(path),
            (Some(command), None) => {
                let mut effects = effects::of_command_line(command);
                for effect in &mut effects {
                    if let Effect::Check(check) = effect
                        && self.value.get("run_in_background").is_true()
                    {
                        check.leave_running();
                    }
                }
                effects.extend(self.is_cut.then_some(Effect::Unseen));
                effects
            }
            (None, Some(path)) if named(&["edit", "write"]) => self.edit_effects(path),
            (None, None) if is_shell(&self.tool) => vec![Effect::Unseen],
            (None, None)
                if matches!(&*self.tool, "edit" | "multiedit" | "write" | "apply_patch") =>
            {
                vec![Effect::Edit]
            }
            _ => Vec::new(),
        }
    }

    /// The effects of an action whose only record is its result, read here as if it were the input.
    pub fn effects_in_result(mut self) -> Vec<Effect> {
        // What a shell printed is not what it ran.
        self.command = None;
        self.effects()
    }

    fn edit_effects(&self, path: &str) -> Vec<Effect> {
        let of_edit = |edit: Json<'_>| {
            let [old, camel_old, new, camel_new, content, source] = edit.pick([
                "old_string",
                "oldString",
                "new_string",
                "newString",
                "content",
                "new_source",
            ]);
            let (old, new) = (old.or(camel_old), new.or(camel_new).or(content).or(source));
            // agent-console replaces file bodies with their digests.
            let old = Some(old.text()).filter(|_| self.tool.contains("edit"));
            effects::of_edit(path, old.as_deref(), new.as_str().as_deref())
        };
        let edits = self.value.get("edits");
        let mut effects = if edits.is_array() {
            edits.items().take(MOST_EDITS).flat_map(of_edit).collect()
        } else {
            of_edit(self.value)
        };
        if self.is_cut || edits.items().nth(MOST_EDITS).is_some() {
            effects.extend(effects::of_edit(path, Some(""), None));
        }
        effects
    }

    /// A plain replacement of text, as lines removed and added.
    pub fn as_diff(&self) -> Option<String> {
        let [old, new] = self
            .value
            .pick(["old_string", "new_string"])
            .map(Json::as_str);
        let side = |sign, text: Cow<'_, str>| {
            text.lines()
                .map(|line| format!("{sign} {line}\n"))
                .collect::<String>()
        };
        // With the path, those are all the members; any other must not go unseen.
        let is_plain = self
            .value
            .members()
            .filter(|(_, value)| value.as_bool() != Some(false))
            .count()
            == 3;
        (is_plain && self.path.is_some()).then_some(side('-', old?) + &side('+', new?))
    }

    /// All of the input but the target, for people.
    pub fn details(&self) -> String {
        let target = self.target();
        if !self.value.is_object() {
            return Some(plain(self.value))
                .filter(|text| *text != target)
                .unwrap_or_default()
                .into_owned();
        }
        let others = self.value.members().filter(|(_, value)| !value.is(&target));
        others
            .map(|(name, value)| format!("{}: {}", name.text(), plain(value)))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// Each edit is judged with the path, so this keeps the work linear.
const MOST_EDITS: usize = 64;

fn is_shell(tool: &str) -> bool {
    matches!(
        tool,
        "bash" | "shell" | "powershell" | "exec_command" | "local_shell"
    )
}

/// A string's text, or any other value as written.
pub(super) fn plain(value: Json<'_>) -> Cow<'_, str> {
    value.as_str().unwrap_or(Cow::Borrowed(value.raw()))
}

/// What a tool printed or returned, without terminal escapes.
pub(crate) struct Output {
    pub text: String,
    pub is_cut: bool,
    /// Whether its end, where a test runner sums up, is missing.
    pub lacks_end: bool,
}

impl Output {
    pub fn of(result: Json<'_>) -> Self {
        let [excerpt, tail, truncated] = result.pick(["excerpt", "excerptTail", "truncated"]);
        open(excerpt, |value, is_cut| {
            let [stdout, stderr] = value.pick(["stdout", "stderr"]);
            let parts = if stdout.is_string() {
                [stdout, stderr, tail]
            } else {
                [value, Json::default(), tail]
            };
            let parts: Vec<_> = parts
                .into_iter()
                .filter(|part| !part.is_absent_or_null())
                .map(plain)
                .collect();
            let text = without_terminal_escapes(parts.join("\n").trim_end());
            let is_cut = is_cut || truncated.is_true();
            Self {
                text,
                is_cut,
                lacks_end: is_cut && !tail.is_string(),
            }
        })
    }
}

/// How a `tool_result` says that its command ended.
pub(super) fn signals_of_result(result: Json<'_>) -> RunResult {
    let output = Output::of(result);
    let [code, failed, interrupted] = result.pick(["exitCode", "failed", "interrupted"]);
    let exit = match (code.as_f64(), failed.as_bool()) {
        _ if interrupted.is_true() => Exit::Unknown,
        (Some(0.0), _) => Exit::Zero,
        (Some(_), _) | (None, Some(true)) => Exit::Failure,
        (None, _) => Exit::Unknown,
    };
    let is_telling = |printed: &RunnerSummary| match printed {
        RunnerSummary::Failure => true,
        RunnerSummary::Passes => !output.lacks_end && !interrupted.is_true(),
        // Tests may have run in the part that was cut.
        RunnerSummary::NoTest => !output.is_cut,
    };
    RunResult {
        exit,
        printed: printed_summary(&output.text).filter(is_telling),
    }
}

/// The same, with what the `check_run` after it adds.
pub(super) fn signals_of_check(check: Json<'_>, result: RunResult) -> RunResult {
    let exit = match (
        &*check.get("status").text(),
        check.get("exitCode").as_f64(),
        result.exit,
    ) {
        ("failed", ..) | ("passed", _, Exit::Failure) => Exit::Failure,
        ("passed", Some(0.0), _) | ("passed", None, Exit::Zero) => Exit::Zero,
        ("passed", Some(_), _) => Exit::Failure,
        ("passed", None, _) => Exit::NoError,
        ("empty", ..) => Exit::Empty,
        // Interrupted or unknown: whatever it printed, it did not pass.
        _ => {
            return RunResult {
                exit: Exit::Unknown,
                ..result.only_failures()
            };
        }
    };
    RunResult { exit, ..result }
}

/// The files that a `turn_end` lists, each with its git status.
pub(super) fn changed_files(
    turn_end: Json<'_>,
) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
    turn_end.get("filesChanged").items().filter_map(|file| {
        Some((
            file.get("status").text(),
            file.get("path").or(file).as_str()?,
        ))
    })
}
