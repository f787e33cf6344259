//! The effects of an agent's actions.

use perito_session::{Action, Before, Replacement, is_patch};

use crate::edits::{self, Change};
use crate::effect::Effect;
use crate::shell::visibility::Waiting;
use crate::shell::{DeclaredCommand, read_command_line};
use crate::{patch, paths};

/// Each replacement is judged with the file's path, so this cap keeps the work linear.
const MOST_REPLACEMENTS: usize = 64;

/// `declared` are the commands that the project's policy names as checks.
pub fn effects_of_action(tool: &str, action: &Action, declared: &[DeclaredCommand]) -> Vec<Effect> {
    let path = paths::join("", action.path().unwrap_or_default());
    match action {
        Action::Shell { command, .. } if command.is_empty() => vec![Effect::Unseen],
        Action::Shell {
            command,
            in_background,
        } => {
            let mut effects = read_command_line(command, declared).effects;
            if *in_background {
                for visibility in effects.iter_mut().filter_map(Effect::visibility_mut) {
                    visibility.waiting = visibility.waiting.max(Waiting::OnlyByTheLine);
                }
            }
            effects
        }
        Action::Patch { text } if is_patch(text) => patch::effects(text, ""),
        Action::Read { .. } if crate::test_files::is_test_file(&path) => {
            vec![Effect::ReadTests(path)]
        }
        Action::Read { .. } | Action::Subagent { .. } => Vec::new(),
        Action::Unknown { may_run_code, .. } => vec![
            Effect::UnknownProgram {
                is_named_like_a_check: *may_run_code,
            },
            Effect::possible_edit("", &format!("the tool {}", tool.to_ascii_lowercase())),
        ],
        Action::Patch { .. } => vec![Effect::edit_under("")],
        _ if path.is_empty() => vec![Effect::edit_under("")],
        Action::Delete { .. } => edits::of_removal(&path),
        Action::Edit { replacements, .. }
            if (1..=MOST_REPLACEMENTS).contains(&replacements.len()) =>
        {
            replacements
                .iter()
                .flat_map(|it| edits::of_change(&path, change_of(it)))
                .collect()
        }
        Action::Edit { .. } => edits::of_change(&path, Change::Unknown),
        Action::Write {
            content, before, ..
        } => {
            let change = match (content, before) {
                (None, _) => Change::WrittenUnseen,
                (Some(new), Before::NoFile) => Change::Created { new },
                (Some(new), Before::Text(old)) => Change::Replaced { old, new },
                (Some(new), Before::Unknown) => Change::Written { new },
            };
            edits::of_change(&path, change)
        }
    }
}

/// The same for an action whose input a producer may have cut short.
pub fn effects_of_recorded_action(
    tool: &str,
    action: &Action,
    is_cut: bool,
    declared: &[DeclaredCommand],
) -> Vec<Effect> {
    let path = paths::join("", action.path().unwrap_or_default());
    match action {
        Action::Edit { .. } if is_cut && !path.is_empty() => {
            edits::of_change(&path, Change::Unknown)
        }
        Action::Write { .. } if is_cut && !path.is_empty() => {
            edits::of_change(&path, Change::WrittenUnseen)
        }
        Action::Read { .. } | Action::Subagent { .. } | Action::Unknown { .. } => {
            effects_of_action(tool, action, declared)
        }
        _ => {
            let mut effects = effects_of_action(tool, action, declared);
            effects.extend(is_cut.then_some(Effect::Unseen));
            effects
        }
    }
}

fn change_of(replacement: &Replacement) -> Change<'_> {
    match &replacement.new {
        Some(new) => Change::Replaced {
            old: replacement.old.as_deref().unwrap_or_default(),
            new,
        },
        None => Change::Unknown,
    }
}
