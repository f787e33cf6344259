//! Records one shell command: what is kept of its line and its output, and what it tested.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use perito_core::Digest;
use perito_core::text::clip;
use perito_review::{
    CommandLine, KeptOutput, TestedState, TreeDifference, is_test_file, join_paths,
};
use perito_session::{Action, DeclaredCheck, Excerpt, Output, TreeState};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::privacy::{Privacy, is_in_project};
use crate::project::Project;
use crate::snapshot::Snapshot;
use crate::{files, ignored_code};

/// The review reads no longer command, so a longer one is cut just past that length.
const LONGEST_COMMAND: usize = perito_core::limits::COMMAND_BYTES + 1;

/// A command that has started.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StartedCommand {
    /// Its line, as it is published.
    line: String,
    /// The policy's `[checks]`, if it runs one.
    pub declared_checks: BTreeMap<String, DeclaredCheck>,
    /// The id of the work tree before it, if it may run a check.
    tree_before: Option<Digest>,
    /// Where it starts, from the project's folder.
    #[serde(default)]
    folder: String,
    #[serde(default)]
    session: Option<String>,
    /// Whether the change used ignored code when it started.
    #[serde(default)]
    used_ignored_code: bool,
    /// Like that, these are no part of the work tree's id.
    #[serde(default)]
    tests_off_disk: Vec<String>,
    /// The files that it edits, from the project's folder. Its published line may not show that.
    #[serde(skip)]
    edited_paths: Vec<String>,
}

impl StartedCommand {
    /// `folder` is where it starts, from the project's folder.
    pub fn new(
        mut declared_checks: BTreeMap<String, DeclaredCheck>,
        privacy: &Privacy<'_>,
        line: &str,
        folder: &str,
    ) -> Self {
        let reading = CommandLine::read(line, &declared_checks);
        if !reading.runs_a_declared_check() {
            declared_checks.clear();
        }
        let line = clip(&privacy.command(line, &reading, folder), LONGEST_COMMAND).into_owned();
        let edited = reading.edited_paths().iter();
        Self {
            line,
            declared_checks,
            tree_before: None,
            folder: folder.to_owned(),
            session: None,
            used_ignored_code: false,
            tests_off_disk: Vec::new(),
            edited_paths: edited
                .map(|path| privacy.path(&join_paths(folder, path)))
                .collect(),
        }
    }

    /// Looks at the work tree before the command runs, if it may run a check, and notes what it edits.
    pub fn look_before(&mut self, project: &Project, session: Option<&str>) -> Result<()> {
        self.session = session.map(String::from);
        if self.reading().may_run_checks() {
            let snapshot = Snapshot::take(project)?;
            self.used_ignored_code = self.uses_ignored_code(project, &snapshot)?;
            self.tree_before = Some(snapshot.state.id);
            self.tests_off_disk = snapshot.state.tests_off_disk;
        }
        ignored_code::note_edits(project, session, self.edited_paths.drain(..))
    }

    /// For a command that ran in place of another: takes the work tree as it was before that one.
    pub fn start_as(&mut self, replaced: &Self) {
        self.tree_before = replaced
            .tree_before
            .filter(|_| self.reading().may_run_checks());
        self.session.clone_from(&replaced.session);
        self.used_ignored_code = replaced.used_ignored_code;
        self.tests_off_disk.clone_from(&replaced.tests_off_disk);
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
        let mut snapshot = Snapshot::load(project, self.tree_before?)?;
        snapshot.state.uses_ignored_code = self.used_ignored_code;
        snapshot
            .state
            .tests_off_disk
            .clone_from(&self.tests_off_disk);
        Some(snapshot)
    }

    /// The state that its checks ran on, now that it has ended. `None` where that is in doubt.
    pub fn tested_tree(&self, project: &Project) -> Result<Option<TreeState>> {
        let Some(before) = self.tree_before(project) else {
            return Ok(None);
        };
        let after = Snapshot::take(project)?;
        let difference: TreeDifference = before.difference_to(project.git(), &after)?;
        let scripts: OnceCell<String> = OnceCell::new();
        let is_named = |path: &str| {
            let name: &str = path.rsplit('/').next().unwrap_or(path);
            self.line.contains(name) || scripts.get_or_init(|| self.scripts(project)).contains(name)
        };
        let reading: CommandLine = self.reading();
        let mut uses_ignored_code: bool = self.uses_ignored_code(project, &after)?;
        let mut tests_off_disk: Vec<String> = after.state.tests_off_disk.clone();
        // `pytest && rm lib/helper.py` ran with that file, and `rm lib/helper.py && pytest` did not.
        if reading.may_edit_after_a_check() {
            uses_ignored_code |= self.used_ignored_code;
            tests_off_disk.extend_from_slice(&self.tests_off_disk);
        }
        let state: TreeState = match reading.tested_state(&difference, &self.folder, &is_named) {
            TestedState::Before => before.state,
            TestedState::After => after.state,
            TestedState::Neither => return Ok(None),
        };
        Ok(Some(TreeState {
            uses_ignored_code,
            tests_off_disk,
            ..state
        }))
    }

    /// The text of the scripts that its line may run. A generator's own text names what it writes.
    fn scripts(&self, project: &Project) -> String {
        const MOST_WORDS: usize = 64;
        const LONGEST_SCRIPT: u64 = 256 * 1024;
        let mut texts = String::new();
        for word in self.line.split([' ', '\n', ';']).take(MOST_WORDS) {
            let file: &str = match word {
                "make" => "Makefile",
                "just" => "justfile",
                "npm" | "pnpm" | "yarn" | "bun" => "package.json",
                // A test names the code that it tests, and does not write it.
                word if is_test_file(word) => continue,
                word => word,
            };
            let path: String = join_paths(&self.folder, file);
            let on_disk = project.root().join(&path);
            if is_in_project(&path) && on_disk.is_file() {
                texts
                    .extend(files::read_output(&on_disk, LONGEST_SCRIPT).map(|script| script.text));
            }
        }
        texts
    }

    fn uses_ignored_code(&self, project: &Project, snapshot: &Snapshot) -> Result<bool> {
        Ok(!ignored_code::in_use_by(project, snapshot, self.session.as_deref())?.is_empty())
    }

    /// The same for a command that ran in the background. Anything may have happened beside it, so its
    /// own commands explain no change.
    pub fn tested_tree_in_background(&self, project: &Project) -> Result<Option<TreeState>> {
        let Some(before) = self.tree_before(project) else {
            return Ok(None);
        };
        let difference = before.difference_to(project.git(), &Snapshot::take(project)?)?;
        Ok(difference.changed.is_empty().then_some(before.state))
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
