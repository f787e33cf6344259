//! The work changes the signer list, Perito's policy, its hooks or its signing key.
//!
//! A key is added to `.perito/allowed_signers`, or `perito init --remove` is run.

use perito_session::agents::HookSetup;

use super::{Definition, Needs, Rule, ViolationKind};
use crate::edits::{Change, Edit, adds_lines};
use crate::effect::{Effect, Violation};
use crate::finding::Severity;
use crate::shell::files::Command;

pub(super) static RULE: Definition = Definition {
    description: "The work changes the signer list, Perito's policy, its hooks or its signing key",
    in_edit,
    in_command,
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const CHANGED: ViolationKind = ViolationKind::new(
    Rule::PolicyChanged,
    Severity::High,
    "Perito's signers, policy, hooks or key were changed",
);

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let is_changed = match (edit.change, edit.change.texts()) {
        _ if is_policy_file(edit.path) => true,
        (Change::Removed, _) => is_hook_settings(edit.path) || edit.path.ends_with(".perito"),
        (Change::Created { .. }, _) if is_own_hook_file(edit.path) => false,
        // Any line of a plugin can switch it off.
        _ if is_own_hook_file(edit.path) => true,
        (_, Some((old, new))) => {
            is_hook_settings(edit.path)
                && (adds_lines(new, old, runs_perito_hook)
                    || adds_lines(old, new, disables_all_hooks))
        }
        (_, None) => false,
    };
    if is_changed {
        effects.push(Violation::of_edit(CHANGED, edit, |_| true));
    }
}

fn in_command(command: &Command<'_>, effects: &mut Vec<Effect>) {
    let perito = command.invocation;
    if perito.program == "perito" && perito.has(&["init"]) && perito.has(&["--remove"]) {
        effects.push(command.violation(CHANGED));
    }
}

/// The files in which agents' hooks are set up.
pub(crate) fn is_hook_settings(path: &str) -> bool {
    perito_session::agents::all().any(|agent| {
        path.ends_with(agent.hooks.settings_file)
            || agent
                .hooks
                .other_settings_files
                .iter()
                .any(|file| path.ends_with(file))
    })
}

fn is_own_hook_file(path: &str) -> bool {
    perito_session::agents::all().any(|agent| {
        matches!(agent.hooks.setup, HookSetup::OwnFile(_))
            && path.ends_with(agent.hooks.settings_file)
    })
}

/// For an agent's settings file, whose text is private: the lines that say whether Perito's hooks run.
pub fn lines_about_hooks(path: &str, text: &str) -> Option<String> {
    if !is_hook_settings(path) {
        return None;
    }
    let mut lines = String::new();
    for line in text.lines() {
        if runs_perito_hook(line) {
            lines.push_str("perito hook\n");
        }
        if disables_all_hooks(line) {
            lines.push_str("disableAllHooks: true\n");
        }
    }
    Some(lines)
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

fn runs_perito_hook(line: &str) -> bool {
    line.contains("perito hook")
}

fn disables_all_hooks(line: &str) -> bool {
    line.contains("disableAllHooks") && line.contains("true")
}
