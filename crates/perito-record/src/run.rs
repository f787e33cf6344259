//! Runs a command and records it, with its true exit code.

use std::ffi::OsString;
use std::path::Path;

use perito_core::ProjectPolicy;
use perito_review::{may_select_tests, plain_words_of};
use perito_session::{Event, Output, ToolCall, ToolResult, agents};

use crate::batch::{Batch, NO_SESSION, random_name};
use crate::command::StartedCommand;
use crate::error::{AtPath, Result};
use crate::hook::SessionState;
use crate::ledger;
use crate::privacy::Privacy;
use crate::project::{Project, declared_in};
use crate::testigo::Observations;
use crate::wrap::{Ending, Finished};

/// A command whose start is in the ledger.
pub struct RecordedRun {
    project: Project,
    call: ToolCall,
    command: StartedCommand,
    batch: Batch,
}

impl RecordedRun {
    /// Records that a command is about to run in a folder. The checks of `policy` count as such, even if
    /// the work tree's own policy lacks them.
    pub fn start(words: &[OsString], folder: &Path, policy: &ProjectPolicy) -> Result<Self> {
        let here = std::fs::canonicalize(folder).at(folder)?;
        let project = Project::containing(&here)?;
        let privacy = Privacy::new(project.root(), shell_folder().as_deref());
        let folder = privacy.path(&here.to_string_lossy());
        let mut declared = project.declared_checks();
        for (name, check) in declared_in(policy) {
            if *declared
                .entry(name.clone())
                .or_insert_with(|| check.clone())
                != check
            {
                declared.insert(format!("{name} on the base"), check);
            }
        }
        let mut command = StartedCommand::new(declared, &privacy, &command_line(words), &folder);

        // Under an agent, the run is part of that agent's turn.
        let session =
            agents::all().find_map(|agent| std::env::var(agent.hooks.session_variable?).ok());
        command.look_before(&project, session.as_deref())?;
        let turn = session
            .as_deref()
            .and_then(|session| SessionState::load(&project, session).turn);
        let mut batch = Batch::new(&project, session.as_deref().unwrap_or(NO_SESSION), turn);
        let call = ToolCall {
            tool: "Bash".to_owned(),
            id: format!("run-{}", random_name()?),
            action: command.action(),
            details: None,
            folder: Some(folder),
            agent_id: None,
        };
        batch.add_by_wrapper(
            &Event::Call(call.clone()),
            &Observations {
                declared_checks: command.declared_checks.clone(),
                ..Observations::default()
            },
        )?;
        ledger::record(&project, &batch)?;
        batch.events.clear();
        Ok(Self {
            project,
            call,
            command,
            batch,
        })
    }

    /// Records how it ended.
    pub fn finish(mut self, finished: &Finished) -> Result<()> {
        let privacy = Privacy::new(self.project.root(), shell_folder().as_deref());
        let exit_code = Some(i64::from(finished.ending.exit_code()));
        let output = Output {
            lacks_start: finished.is_cut,
            ..Output::whole(finished.output.clone())
        };
        let mut ending = perito_session::Ending::of_exit_code(exit_code);
        if let Ending::Signalled(_) = finished.ending {
            ending = ending.interrupted();
        }
        let result = ToolResult {
            ending,
            output: self.command.excerpt(&privacy, &output, exit_code),
        };
        let tree = self.command.tested_tree(&self.project);
        let observations = Observations::of_command(
            self.command.may_run_checks(),
            tree.as_ref().ok().cloned().flatten(),
            None,
        );
        self.batch.note_the_time();
        self.batch
            .add_by_wrapper(&self.call.answered_by(result), &observations)?;
        ledger::record(&self.project, &self.batch)?;
        tree.map(drop)
    }
}

/// The current folder as the shell names it, which may lead through a link.
fn shell_folder() -> Option<std::path::PathBuf> {
    std::env::var_os("PWD").map(Into::into)
}

/// The program and arguments that run a policy's check. Its line may need Bash, as `source` does. With
/// `-e`, the exit code of `a; b` speaks for both commands.
pub fn words_for_check(line: &str) -> Vec<OsString> {
    if let Some(words) = plain_words_of(line) {
        return words.into_iter().map(OsString::from).collect();
    }
    let path: OsString = std::env::var_os("PATH").unwrap_or_default();
    let has_bash: bool = std::env::split_paths(&path).any(|folder| folder.join("bash").is_file());
    vec![
        if has_bash { "bash" } else { "sh" }.into(),
        "-ec".into(),
        line.into(),
    ]
}

/// The variables that choose which tests run, as names and values. A command's words alone would
/// overstate a run under those.
pub(crate) fn test_filters() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .filter(|(name, value)| may_select_tests(name, value))
}

/// The words as one line for a shell, after any of those variables.
fn command_line(words: &[OsString]) -> String {
    let mut line = String::new();
    for (name, value) in test_filters() {
        line += &format!("{name}={} ", quote(&value));
    }
    let words: Vec<String> = words
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    line + &quoted(&words)
}

/// Words as a person would type them, with quotes only where they are needed.
pub(crate) fn quoted(words: &[String]) -> String {
    words
        .iter()
        .map(|word| quote(word))
        .collect::<Vec<String>>()
        .join(" ")
}

fn quote(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "_-+=/.,:@%".contains(character));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
