//! Records one shell command: what is kept of its line and its output, and what it tested.

use std::collections::BTreeMap;

use perito_core::Digest;
use perito_core::text::clip;
use perito_review::{CommandLine, KeptOutput, TestedState, TreeDifference};
use perito_session::{Action, Excerpt, Output, TreeState};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::privacy::Privacy;
use crate::project::Project;
use crate::snapshot::Snapshot;

/// The review reads no longer command, so a longer one is cut just past that length.
const LONGEST_COMMAND: usize = perito_core::limits::COMMAND_BYTES + 1;

/// A command that has started.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StartedCommand {
    /// Its line, as it is published.
    line: String,
    /// The policy's `[checks]`, if it runs one.
    pub declared_checks: BTreeMap<String, String>,
    /// The id of the work tree before it, if it may run a check.
    tree_before: Option<Digest>,
}

impl StartedCommand {
    /// `folder` is where it starts, from the project's folder.
    pub fn new(project: &Project, privacy: &Privacy<'_>, line: &str, folder: &str) -> Self {
        let mut declared_checks = project.declared_checks();
        let reading = CommandLine::read(line, &declared_checks);
        if !reading.runs_a_declared_check() {
            declared_checks.clear();
        }
        let line = clip(&privacy.command(line, &reading, folder), LONGEST_COMMAND).into_owned();
        Self {
            line,
            declared_checks,
            tree_before: None,
        }
    }

    /// Looks at the work tree before the command runs, if it may run a check.
    pub fn look_before(&mut self, project: &Project) -> Result<()> {
        if self.reading().may_run_checks() {
            self.tree_before = Some(Snapshot::take(project)?.state.id);
        }
        Ok(())
    }

    /// For a command that ran in place of another: takes the work tree as it was before that one.
    pub fn start_as(&mut self, replaced: &Self) {
        self.tree_before = replaced
            .tree_before
            .filter(|_| self.reading().may_run_checks());
    }

    pub fn action(&self) -> Action {
        Action::Shell {
            command: self.line.clone(),
            in_background: false,
        }
    }

    pub fn may_commit(&self) -> bool {
        self.reading().may_commit()
    }

    pub fn may_run_checks(&self) -> bool {
        self.tree_before.is_some()
    }

    /// The work tree as it was when the command started.
    pub fn tree_before(&self, project: &Project) -> Option<Snapshot> {
        Snapshot::load(project, self.tree_before?)
    }

    /// The state that its checks ran on, now that it has ended. `None` where that is in doubt.
    pub fn tested_tree(&self, project: &Project) -> Result<Option<TreeState>> {
        let Some(before) = self.tree_before(project) else {
            return Ok(None);
        };
        let after = Snapshot::take(project)?;
        Ok(
            match self
                .reading()
                .tested_state(before.difference_to(project.git(), &after)?)
            {
                TestedState::Before => Some(before.state),
                TestedState::After => Some(after.state),
                TestedState::Neither => None,
            },
        )
    }

    /// The same for a command that ran in the background. Anything may have happened beside it, so its
    /// own commands explain no change.
    pub fn tested_tree_in_background(&self, project: &Project) -> Result<Option<TreeState>> {
        let Some(before) = self.tree_before(project) else {
            return Ok(None);
        };
        let difference = before.difference_to(project.git(), &Snapshot::take(project)?)?;
        Ok(if difference == TreeDifference::Other {
            None
        } else {
            Some(before.state)
        })
    }

    /// What is published of its output. Secrets are masked before anything is cut.
    pub fn excerpt(
        &self,
        privacy: &Privacy<'_>,
        output: &Output,
        exit_code: Option<i64>,
    ) -> Excerpt {
        if output.text.is_empty() && !output.lacks_end {
            return Excerpt::default();
        }
        let reading = self.reading();
        if !reading.may_need_output() {
            return Excerpt::of_start("");
        }
        let text = privacy.text(&output.text);
        match reading.kept_output(&text, exit_code) {
            KeptOutput::Nothing => Excerpt::of_start(""),
            KeptOutput::Whole => Output { text, ..*output }.excerpt(),
            KeptOutput::Cut { earlier, end } if output.lacks_end => {
                Excerpt::of_start(&(earlier + &end))
            }

            KeptOutput::Cut { earlier, end } => Excerpt::of_parts(earlier, end),
        }
    }

    fn reading(&self) -> CommandLine {
        CommandLine::read(&self.line, &self.declared_checks)
    }
}
