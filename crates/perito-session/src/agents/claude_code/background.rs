//! Follows commands that run in the background to their recorded end.

use std::collections::HashMap;

use perito_encoding::json::Json;
use perito_encoding::text::file_name;

use super::messages::{Notification, ending_of_task, exit_code_in};
use super::result::{RecordedResult, both_streams};
use super::tags::tagged;
use crate::event::{BackgroundResult, Ending, Event};
use crate::output::Excerpt;
use crate::transcript::event_log::EventLog;
use crate::transcript::lines::exit_code_of;

/// A call that asks about a background task.
pub(super) struct TaskQuery {
    task_id: String,
    kind: QueryKind,
}

enum QueryKind {
    Status,
    Stop,
    /// The task's output file is read with the `Read` tool.
    ReadFile,
    /// The file is printed whole.
    Cat,
    /// The file's last lines are printed.
    Tail,
}

impl TaskQuery {
    pub fn of(tool: &str, input: Json<'_>) -> Option<Self> {
        let named_task = || {
            let [task, bash, shell] = input.pick(["task_id", "bash_id", "shell_id"]);
            task.or(bash).or(shell).as_str().map(String::from)
        };
        let (task_id, kind) = match tool {
            "TaskOutput" | "BashOutput" => (named_task()?, QueryKind::Status),
            "TaskStop" | "KillShell" | "KillBash" => (named_task()?, QueryKind::Stop),
            "Read" => (
                task_of_file(&input.get("file_path").text())?,
                QueryKind::ReadFile,
            ),
            "Bash" => return Self::of_command(&input.get("command").text()),
            _ => return None,
        };
        Some(Self { task_id, kind })
    }

    /// The task's id, if this result shows that the task has ended.
    pub fn ended_task(&self, result: &RecordedResult<'_>) -> Option<&str> {
        let has_ended = match self.kind {
            QueryKind::Status => read_status(result).is_some(),
            QueryKind::Stop => !result.is_error,
            QueryKind::ReadFile | QueryKind::Cat | QueryKind::Tail => false,
        };
        has_ended.then_some(&self.task_id)
    }

    /// Only `cat FILE`, `tail -N FILE` and `cat FILE | tail -N` are known to print nothing but the file.
    fn of_command(command: &str) -> Option<Self> {
        if !command.contains(".output") || command.trim().contains(['\n', ';', '$', '`']) {
            return None;
        }
        let is_count = |word: &&str| {
            word.trim_start_matches(['-', 'n', 'c'])
                .bytes()
                .all(|byte| byte.is_ascii_digit())
        };
        let words: Vec<&str> = command
            .split_whitespace()
            .filter(|word| !is_count(word) && !matches!(*word, "2>&1" | "2>/dev/null"))
            .collect();
        let (path, kind) = match *words.as_slice() {
            ["cat", path] => (path, QueryKind::Cat),
            ["tail", path] | ["cat", path, "|", "tail"] => (path, QueryKind::Tail),
            _ => return None,
        };
        Some(Self {
            task_id: task_of_file(path.trim_matches(['"', '\'']))?,
            kind,
        })
    }
}

fn task_of_file(path: &str) -> Option<String> {
    file_name(path).strip_suffix(".output").map(str::to_owned)
}

struct Task {
    call_id: String,
    end: Option<Ending>,
}

/// The background commands of a session, by their task ids.
#[derive(Default)]
pub(super) struct BackgroundTasks(HashMap<String, Task>);

impl BackgroundTasks {
    pub fn start(&mut self, task_id: &str, call_id: &str) {
        let task = Task {
            call_id: call_id.to_owned(),
            end: None,
        };
        self.0.insert(task_id.to_owned(), task);
    }

    /// Reads the inside of one `<task-notification>`.
    pub fn notify(&mut self, notification: &str, log: &mut EventLog) {
        let news = Notification::read(notification);
        if let Some(end) = news.ending() {
            self.record(news.task_id, Some(end), None, log);
        }
    }

    /// Reads the same news as a headless run's stream gives it.
    pub fn notify_in_stream(&mut self, line: Json<'_>, log: &mut EventLog) {
        let [task_id, status, summary] = line.pick(["task_id", "status", "summary"]);
        if let Some(end) = ending_of_task(&status.text(), exit_code_in(&summary.text())) {
            self.record(&task_id.text(), Some(end), None, log);
        }
    }

    pub fn answer(&mut self, query: &TaskQuery, result: &RecordedResult<'_>, log: &mut EventLog) {
        if result.is_error {
            return;
        }
        let (end, output) = match query.kind {
            QueryKind::Status => match read_status(result) {
                Some((end, output)) => (Some(end), output),
                None => return,
            },
            QueryKind::Stop => (ending_of_task("killed", None), None),
            QueryKind::ReadFile => (None, read_file(result.details.get("file"))),
            QueryKind::Cat | QueryKind::Tail
                if result.content.starts_with("<persisted-output>") =>
            {
                return;
            }
            QueryKind::Cat => (None, Some(Excerpt::of_command(&result.content))),
            QueryKind::Tail => (None, Some(Excerpt::of_end(&result.content))),
        };
        self.record(&query.task_id, end, output, log);
    }

    /// Writes an event if the task has ended and there is something new to say about it.
    fn record(
        &mut self,
        task_id: &str,
        end: Option<Ending>,
        output: Option<Excerpt>,
        log: &mut EventLog,
    ) {
        let Some(task) = self.0.get_mut(task_id) else {
            return;
        };
        if task.end.is_some() && output.is_none() {
            return;
        }
        if task
            .end
            .as_ref()
            .is_none_or(|known| *known == Ending::Unstated)
            && end.is_some()
        {
            task.end = end;
        }
        if let Some(ending) = task.end.clone() {
            log.add(Event::BackgroundResult(BackgroundResult {
                call_id: task.call_id.clone(),
                ending,
                output,
            }));
        }
    }
}

fn read_status(result: &RecordedResult<'_>) -> Option<(Ending, Option<Excerpt>)> {
    let task = result.details.get("task").or(result.details);
    let [status, exit_code, output, stdout, stderr] =
        task.pick(["status", "exitCode", "output", "stdout", "stderr"]);
    if let Some(status) = status.as_str() {
        let end = ending_of_task(&status, exit_code_of(exit_code))?;
        let output = Excerpt::of_command(&both_streams(&output.or(stdout).text(), &stderr.text()));
        return Some((end, Some(output)));
    }
    let (header, _) = result
        .content
        .split_once("<output>")
        .unwrap_or((&result.content, ""));
    let exit_code = tagged(header, "exit_code").and_then(|code| code.parse().ok());
    let end = ending_of_task(tagged(header, "status")?, exit_code)?;
    Some((
        end,
        tagged(&result.content, "output").map(Excerpt::of_command),
    ))
}

/// `None` if the read has neither the file's start nor its end.
fn read_file(file: Json<'_>) -> Option<Excerpt> {
    let [content, first, count, total] =
        file.pick(["content", "startLine", "numLines", "totalLines"]);
    let content = content.as_str()?;
    let first = first.as_count()?.max(1);
    let has_end = first + count.as_count()? > total.as_count()?;
    match (first == 1, has_end) {
        (true, true) => Some(Excerpt::of_command(&content)),
        (true, false) => Some(Excerpt::of_start(&content)),
        (false, true) => Some(Excerpt::of_end(&content)),
        (false, false) => None,
    }
}
