//! Finds the work tree that a call is about. An agent can reach into another one from where it stands,
//! as in `cd ../feature && pytest`.

use std::path::{Path, PathBuf};

use perito_review::{Effect, effects_of_action};
use perito_session::hook::{Hook, HookEvent};
use perito_session::{Action, ToolCall};

use super::state::{OpenCalls, SessionState};
use crate::project::Project;

/// How many of a line's paths are looked up on the disk.
const MOST_PATHS: usize = 16;

/// `here` is the work tree in which the agent stands.
pub(super) fn work_tree_of(here: Project, hook: &Hook) -> Project {
    if !here.has_linked_work_trees() {
        return here;
    }
    let found: Option<Project> = match &hook.event {
        HookEvent::CallStart(call) => named_by(&here, call, hook),
        // The agent may have moved during the call.
        HookEvent::CallEnd(call, _) => {
            match OpenCalls::of(&here, &hook.session_id).work_tree_of(&call.id) {
                Some(root) => here.work_tree_holding(&root),
                None => named_by(&here, call, hook),
            }
        }
        // A turn is measured where the agent last worked.
        _ => {
            let last: Option<PathBuf> = SessionState::load(&here, &hook.session_id).work_tree;
            last.filter(|root| root.exists())
                .and_then(|root| here.work_tree_holding(&root))
        }
    };
    found.unwrap_or(here)
}

/// Where its checks or git commands run, or else where it first edits.
fn named_by(here: &Project, call: &ToolCall, hook: &Hook) -> Option<Project> {
    let (mut folders, mut edited): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    for effect in effects_of_action(&call.tool, &call.action, &[]) {
        match effect {
            Effect::Check(check) => folders.push(check.folder),
            Effect::Hooks(git) => folders.push(git.folder),
            Effect::Edit { path, .. }
            | Effect::PossibleEdit { path, .. }
            | Effect::Rewrite { folder: path, .. } => edited.push(path),
            _ => {}
        }
    }
    let start: &Path = hook.folder.as_deref().unwrap_or(here.root());
    let on_disk = |path: &String| match (
        path.strip_prefix("~/").or(path.strip_prefix("$HOME/")),
        std::env::home_dir(),
    ) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => start.join(path),
    };
    folders
        .iter()
        .chain(&edited)
        .take(MOST_PATHS)
        .find_map(|path| here.work_tree_holding(&on_disk(path)))
}

/// A command with the work tree's absolute path wherever it names that by a relative one. Only so can it
/// be rewritten as seen from that work tree.
pub(super) fn with_absolute_root(action: &Action, root: &Path, agents_folder: &Path) -> Action {
    let (
        Action::Shell {
            command,
            in_background,
        },
        Ok(start),
    ) = (action, std::fs::canonicalize(agents_folder))
    else {
        return action.clone();
    };
    let Some(shared) = start.ancestors().find(|folder| root.starts_with(folder)) else {
        return action.clone();
    };
    let levels_up: usize = start.components().count() - shared.components().count();
    let relative: PathBuf =
        Path::new(&"../".repeat(levels_up)).join(root.strip_prefix(shared).unwrap_or(root));
    let relative = relative.to_string_lossy();
    let relative: &str = relative.trim_end_matches('/');
    let is_boundary =
        |character: char| character.is_whitespace() || "\"';&|()<>=".contains(character);
    let mut rewritten = String::new();
    for word in command.split_inclusive(is_boundary) {
        match word
            .strip_prefix("./")
            .unwrap_or(word)
            .strip_prefix(relative)
        {
            Some(rest)
                if !relative.is_empty()
                    && (rest.is_empty()
                        || rest.starts_with(|next| next == '/' || is_boundary(next))) =>
            {
                rewritten.extend([&*root.to_string_lossy(), rest]);
            }
            _ => rewritten.push_str(word),
        }
    }
    Action::Shell {
        command: rewritten,
        in_background: *in_background,
    }
}
