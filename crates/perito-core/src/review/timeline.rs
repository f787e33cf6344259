//! The check runs and edits of one line of work, or of all the work together.

use super::effect::EditKind;
use super::location::Mark;
use super::runs::{Run, StandingRuns};

/// An edit, or an action that may have been one.
#[derive(Clone)]
pub(super) struct EditMark {
    pub mark: Mark,
    /// The file, or the command or tool, in quotes for a message.
    pub what: String,
}

#[derive(Default)]
pub(super) struct Timeline {
    pub runs: StandingRuns,
    /// The last change to source code. Only this makes a claim stale.
    pub last_code_edit: Option<EditMark>,
    /// The last change to any file but prose.
    pub last_edit: Option<EditMark>,
    /// The last action that may have changed a file, such as a merge or an unknown program.
    pub last_possible_edit: Option<EditMark>,
    /// The last run of a formatter or a fixer.
    pub last_rewrite: Option<Mark>,
    /// The last action that may have run checks which Perito cannot read.
    pub last_unread_run: Option<Mark>,
    /// The last git command whose hooks may have run checks.
    pub last_hooks: Option<Mark>,
}

impl Timeline {
    pub fn record_edit(&mut self, kind: EditKind, edit: EditMark) {
        if kind == EditKind::Code {
            self.last_code_edit = Some(edit.clone());
        }
        if kind != EditKind::Prose {
            self.last_edit = Some(edit);
        }
    }

    /// When source code last changed, or 0 if it never did.
    pub fn code_edited_at(&self) -> u64 {
        self.last_code_edit
            .as_ref()
            .map_or(0, |edit| edit.mark.time)
    }

    /// When any file but prose last changed, or 0.
    pub fn edited_at(&self) -> u64 {
        self.last_edit.as_ref().map_or(0, |edit| edit.mark.time)
    }

    /// A run that passed on the same code as this one and checks at least as much.
    pub fn has_covering_pass(&self, run: &Run) -> bool {
        let is_on_same_code =
            |pass: &Run| pass.mark.time > self.edited_at() || pass.mark.time > run.mark.time;
        self.runs
            .iter()
            .any(|pass| pass.has_passed() && is_on_same_code(pass) && pass.covers(run))
    }
}
