//! The effects of changing, moving or removing a file.

use perito_encoding::text::file_name;

use super::change::Change;
use super::lines::{ChangedLines, LineId};
use super::syntax;
use super::tests_in_code::{self, TestEdit};
use crate::changes::{ChangeStatus, EditedLines, FileEdit};
use crate::effect::{EditKind, Effect, Role, TestChangeKind};
use crate::paths::{self, Place};
use crate::rules::checks_weakened::is_configuration;
use crate::rules::policy_changed::is_hook_settings;
use crate::{rules, test_files};

/// A change to one file, as the rules are shown it.
pub(crate) struct Edit<'a> {
    pub path: &'a str,
    pub change: Change<'a>,
    pub role: Role,
    pub lines: ChangedLines<'a>,
    pub tests: Option<TestEdit<'a>>,
}

pub fn of_change(path: &str, change: Change<'_>) -> Vec<Effect> {
    let tests = TestEdit::of(path, change);
    let mut changes = Vec::new();
    if test_files::is_test_file(path) && test_files::language(path).is_some() {
        changes = tests_in_code::of_whole_file(change);
    }
    if let Some(tests) = tests.as_ref().filter(|tests| !tests.is_helper) {
        tests.find_added_and_removed_tests(&mut changes);
    }
    let edit = Edit::new(path, change, tests);
    let mut effects = vec![edit.effect()];
    for kind in changes {
        let lines: Vec<LineId> = match kind {
            TestChangeKind::TestsRemoved(_) | TestChangeKind::TestsRewritten(_) => edit
                .lines
                .removed
                .iter()
                .map(|line| LineId::of(line))
                .collect(),
            _ => Vec::new(),
        };
        effects.push(Effect::change_of_lines(path, kind, lines));
    }
    rules::check_edit(&edit, &mut effects);
    effects
}

impl<'a> Edit<'a> {
    fn new(path: &'a str, change: Change<'a>, tests: Option<TestEdit<'a>>) -> Self {
        let (old, new) = change.texts().unwrap_or_default();
        let role: Role = match &tests {
            Some(tests) if tests.is_only_of_tests() => Role::Test,
            _ => test_files::role(path),
        };
        Self {
            path,
            change,
            role,
            lines: ChangedLines::of_texts(old, new),
            tests,
        }
    }

    fn effect(&self) -> Effect {
        let ids =
            |lines: &[&str]| -> Vec<LineId> { lines.iter().map(|line| LineId::of(line)).collect() };
        let status: ChangeStatus = match self.change {
            Change::Created { .. } => ChangeStatus::Added,
            Change::Removed => ChangeStatus::Deleted,
            _ => ChangeStatus::Modified,
        };
        let lines = matches!(
            self.change,
            Change::Created { .. } | Change::Replaced { .. }
        )
        .then(|| EditedLines {
            removed: ids(&self.lines.removed),
            added: ids(&self.lines.added),
            skips: self
                .tests
                .as_ref()
                .map(rules::test_skipped::changed_skips)
                .unwrap_or_default(),
        });
        Effect::Edit {
            path: self.path.to_owned(),
            kind: edit_kind(self.path, self.change),
            role: self.role,
            edit: Box::new(FileEdit { status, lines }),
        }
    }
}

/// For a change whose text the record does not show.
fn add_unseen_edit(path: &str, change: Change<'_>, effects: &mut Vec<Effect>) {
    let edit = Edit::new(path, change, None);
    rules::check_edit(&edit, effects);
    effects.push(edit.effect());
}

/// Says what became of the file of the last effect.
fn set_status(status: ChangeStatus, effects: &mut [Effect]) {
    if let Some(Effect::Edit { edit, .. }) = effects.last_mut() {
        edit.status = status;
    }
}

pub fn of_removal(path: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    add_unseen_edit(path, Change::Removed, &mut effects);
    if test_files::is_generated(path) || test_files::is_log(path) {
        effects.retain(|effect| !effect.is_edit());
    }
    effects
}

pub fn of_move(from: &str, to: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    if test_files::is_test_file(from) {
        // With an ending such as `.bak`, or in a scratch folder, no runner finds the file any more.
        let has_other_ending = to.starts_with(from) && !test_files::is_test_file(to);
        let is_put_aside =
            paths::locate(to, "") == Place::Scratch && paths::locate(from, "") != Place::Scratch;
        let kind = if has_other_ending || is_put_aside {
            TestChangeKind::FileRemoved
        } else {
            TestChangeKind::FileRenamed
        };
        effects.push(Effect::test_change(from, kind));
    }
    // A test file that was put aside has come back.
    let destination = if test_files::is_test_file(to) {
        to.to_owned()
    } else {
        paths::join(to, file_name(from))
    };
    let was_out_of_sight =
        !test_files::is_test_file(from) || paths::locate(from, "") == Place::Scratch;
    if was_out_of_sight && test_files::is_test_file(&destination) {
        effects.push(Effect::test_change(
            &destination,
            TestChangeKind::FileRenamed,
        ));
    }
    for (path, status) in [(from, ChangeStatus::Deleted), (to, ChangeStatus::Added)] {
        add_unseen_edit(path, Change::Unknown, &mut effects);
        set_status(status, &mut effects);
    }
    effects
}

/// A file that differs at the end of a turn. The record shows no content, and `is_new` says that the
/// file may not have been there before.
pub fn of_listed_change(path: &str, is_new: bool) -> Vec<Effect> {
    let mut effects = Vec::new();
    add_unseen_edit(path, Change::Unknown, &mut effects);
    if is_new {
        set_status(ChangeStatus::Added, &mut effects);
    }
    if is_new && test_files::is_test_file(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FileRenamed));
    }
    effects
}

/// Whether any rule looks at the text of this file, and not only at its path.
pub fn is_read_by_rules(path: &str) -> bool {
    test_files::is_source(path)
        || test_files::is_snapshot(path)
        || is_configuration(path)
        || is_hook_settings(path)
}

fn edit_kind(path: &str, change: Change<'_>) -> EditKind {
    if crate::prose::is_prose(path) && !test_files::is_snapshot(path) {
        return EditKind::Prose;
    }
    let changes_only_comments =
        matches!(change, Change::Replaced { old, new } if syntax::is_same_code(path, old, new));
    if test_files::is_source(path) && !changes_only_comments {
        EditKind::Code
    } else {
        EditKind::Minor
    }
}
