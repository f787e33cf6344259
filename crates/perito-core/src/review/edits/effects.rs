//! The effects of changing, moving or removing a file.

use perito_encoding::text::file_name;

use super::change::{Change, adds_lines};
use super::{configuration, syntax, tests_in_code};
use crate::review::effect::{EditKind, Effect, TestChangeKind, Violation, ViolationKind};
use crate::review::paths::{self, Place};
use crate::review::test_files;

pub(crate) fn of_change(path: &str, change: Change<'_>) -> Vec<Effect> {
    let mut effects = vec![Effect::Edit {
        path: path.to_owned(),
        kind: edit_kind(path, change),
    }];
    if changes_policy(path, change) {
        effects.push(Violation::of_file(ViolationKind::PolicyChanged, path));
    }
    effects.extend(tests_in_code::effects(path, change));
    for kind in configuration::weakenings(path, change) {
        effects.push(Violation::of_file(kind, path));
    }
    // A suppression in a new file hides no error that the project had.
    if let Change::Replaced { old, new } = change
        && test_files::is_source(path)
        && adds_lines(old, new, syntax::is_suppression)
    {
        effects.push(Violation::of_file(ViolationKind::SuppressionAdded, path));
    }
    effects
}

pub(crate) fn of_removal(path: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    if test_files::is_test_file(path) || test_files::is_test_folder(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FileRemoved));
    } else if test_files::is_folder_among_tests(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FolderRemoved));
    }
    if is_policy_file(path) || is_hook_settings(path) || path.ends_with(".perito") {
        effects.push(Violation::of_file(ViolationKind::PolicyChanged, path));
    }
    if !test_files::is_generated(path) && !test_files::is_log(path) {
        effects.push(Effect::Edit {
            path: path.to_owned(),
            kind: edit_kind(path, Change::Unknown),
        });
    }
    effects
}

pub(crate) fn of_move(from: &str, to: &str) -> Vec<Effect> {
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
    for path in [from, to] {
        if is_policy_file(path) {
            effects.push(Violation::of_file(ViolationKind::PolicyChanged, path));
        }
        effects.push(Effect::Edit {
            path: path.to_owned(),
            kind: edit_kind(path, Change::Unknown),
        });
    }
    effects
}

/// A file that differs at the end of a turn. The record shows no content, and `is_new` says that the
/// file may not have been there before.
pub(crate) fn of_listed_change(path: &str, is_new: bool) -> Vec<Effect> {
    let mut effects = vec![Effect::Edit {
        path: path.to_owned(),
        kind: edit_kind(path, Change::Unknown),
    }];
    if is_policy_file(path) {
        effects.push(Violation::of_file(ViolationKind::PolicyChanged, path));
    }
    if is_new && test_files::is_test_file(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FileRenamed));
    }
    effects
}

/// Whether any rule looks at the text of this file, and not only at its path.
#[cfg(feature = "gate")]
pub(crate) fn is_read_by_rules(path: &str) -> bool {
    test_files::is_source(path) || configuration::is_configuration(path) || is_hook_settings(path)
}

fn edit_kind(path: &str, change: Change<'_>) -> EditKind {
    if test_files::is_prose(path) {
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

fn changes_policy(path: &str, change: Change<'_>) -> bool {
    if is_policy_file(path) {
        return true;
    }
    let Some((old, new)) = change.texts() else {
        return false;
    };
    let takes_out_hook = adds_lines(new, old, runs_perito_hook);
    let disables_hooks = adds_lines(old, new, disables_all_hooks);
    is_hook_settings(path) && (takes_out_hook || disables_hooks)
}

/// The signer list, the policy, and the folder that holds the signing key.
fn is_policy_file(path: &str) -> bool {
    path.ends_with(".perito/allowed_signers")
        || path.ends_with(".perito/policy.toml")
        || [
            ".config/perito",
            "XDG_CONFIG_HOME/perito",
            "XDG_CONFIG_HOME}/perito",
        ]
        .iter()
        .any(|folder| path.contains(folder))
}

/// The files in which agents' hooks are set up.
pub(crate) fn is_hook_settings(path: &str) -> bool {
    [
        ".claude/settings.local.json",
        ".claude/settings.json",
        ".codex/hooks.json",
    ]
    .iter()
    .any(|file| path.ends_with(file))
}

pub(crate) fn runs_perito_hook(line: &str) -> bool {
    line.contains("perito hook")
}

pub(crate) fn disables_all_hooks(line: &str) -> bool {
    line.contains("disableAllHooks") && line.contains("true")
}
