//! What can keep an agent from running hooks that are installed.

use std::fs;
use std::path::{Path, PathBuf};

use perito_core::{Digest, text};
use perito_session::Agent;
use perito_session::agents::MainCheckout;
use serde_json::{Value, json};

use crate::project::Project;
use crate::settings::{Handler, Settings, folder_of_agent};

/// Where an organisation puts the settings that Claude Code's user cannot override.
const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Says why the agent would not run the hooks in `settings`, and what to do.
pub(crate) fn find(project: &Project, agent: Agent, settings: &Settings) -> Option<String> {
    let definition = agent.definition();
    if let MainCheckout::OnlyWith(folder) = definition.hooks.main_checkout
        && !project.root().join(folder).is_dir()
    {
        return Some(format!(
            "this work tree has no {folder} folder. Run `perito init` here"
        ));
    }
    let user_folder: PathBuf = folder_of_agent(&definition.transcripts)?;
    match agent {
        Agent::ClaudeCode => {
            let files = [
                project.root().join(definition.hooks.settings_file),
                settings.path().to_owned(),
                project.root().join(".claude/settings.json"),
                user_folder.join("settings.json"),
            ];
            in_claude_code(Path::new(MANAGED_FOLDER), &files)
        }
        Agent::Codex => in_codex(&user_folder.join("config.toml"), settings),
        Agent::Gemini => in_gemini(&[
            settings.path().to_owned(),
            user_folder.join("settings.json"),
        ]),
        _ => None,
    }
}

/// `files` are in the order of their precedence. Their lists of disabled hooks add up.
fn in_gemini(files: &[PathBuf]) -> Option<String> {
    let mut is_enabled: Option<bool> = None;
    for path in files {
        let settings: Value = read_text(path)
            .and_then(|text| text.parse().ok())
            .unwrap_or_default();
        let setting = |name: &str| settings.get("hooksConfig")?.get(name);
        is_enabled = is_enabled.or(setting("enabled").and_then(Value::as_bool));
        let disabled: String = setting("disabled")
            .map(Value::to_string)
            .unwrap_or_default();
        if is_enabled == Some(false) || disabled.contains("perito hook gemini") {
            return Some(format!(
                "hooksConfig in {} switches them off",
                path.display()
            ));
        }
    }
    None
}

/// `files` are in the order of their precedence. The first file that has a setting decides it.
fn in_claude_code(managed_folder: &Path, files: &[PathBuf]) -> Option<String> {
    let parts = fs::read_dir(managed_folder.join("managed-settings.d"))
        .into_iter()
        .flatten();
    let mut managed: Vec<PathBuf> = parts.flatten().map(|entry| entry.path()).collect();
    managed.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    managed.sort_by(|one, other| other.cmp(one));
    managed.push(managed_folder.join("managed-settings.json"));

    let switched_off_by = |name: &str, files: &[PathBuf]| {
        let (path, is_set) = files.iter().find_map(|path| {
            let settings: Value = read_text(path)?.parse().ok()?;
            Some((path, settings.get(name)?.as_bool()?))
        })?;
        is_set.then(|| format!("{name} in {} switches them off", path.display()))
    };
    switched_off_by("allowManagedHooksOnly", &managed)
        .or_else(|| switched_off_by("disableAllHooks", &[&managed, files].concat()))
}

fn in_codex(config_path: &Path, settings: &Settings) -> Option<String> {
    let config: Value = read_text(config_path)
        .and_then(|text| toml::from_str(&text).ok())
        .unwrap_or_default();
    if config.pointer("/features/hooks") == Some(&Value::Bool(false)) {
        return Some(format!(
            "features.hooks in {} switches them off",
            config_path.display()
        ));
    }
    let is_approved = |handler: &Handler| {
        let event: String = snake_case(handler.event);
        let key = format!(
            "{}:{event}:{}:{}",
            settings.path().display(),
            handler.group,
            handler.index
        );
        let Some(state) = config.pointer("/hooks/state").and_then(|all| all.get(key)) else {
            return false;
        };
        state.get("enabled") != Some(&Value::Bool(false))
            && state.get("trusted_hash")
                == Some(&Value::from(approved_hash(&event, &handler.value)))
    };
    if settings.own_handlers().iter().all(is_approved) {
        return None;
    }
    Some("some are not approved. Type /hooks in Codex, and approve them".to_owned())
}

/// What Codex stores when its user approves a hook: the digest of the hook with its defaults filled in.
fn approved_hash(event: &str, handler: &Value) -> String {
    let seconds: u32 = if matches!(event, "session_end" | "interrupt") {
        1
    } else {
        600
    };
    let mut filled_in: Value = json!({ "async": false, "timeout": seconds });
    if let (Some(members), Some(given)) = (filled_in.as_object_mut(), handler.as_object()) {
        members.extend(given.clone());
        members.sort_keys();
    }
    let hook: Value = json!({ "event_name": event, "hooks": [filled_in] });
    format!("sha256:{}", Digest::of(hook.to_string()))
}

/// `PreToolUse` gives `pre_tool_use`.
fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

/// A link to a pipe or a device could be read for ever.
fn read_text(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(text::decode(&fs::read(path).ok()?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::{fs, in_claude_code};

    #[test]
    fn managed_settings_outrank_the_users_own() {
        let folder = tempfile::tempdir().unwrap();
        let (managed, own) = (folder.path(), [folder.path().join("own.json")]);
        fs::write(&own[0], r#"{"disableAllHooks": false}"#).unwrap();
        assert_eq!(in_claude_code(managed, &own), None);
        fs::write(
            managed.join("managed-settings.json"),
            r#"{"disableAllHooks": true}"#,
        )
        .unwrap();
        assert!(
            in_claude_code(managed, &own)
                .unwrap()
                .contains("managed-settings.json")
        );
        fs::create_dir(managed.join("managed-settings.d")).unwrap();
        fs::write(
            managed.join("managed-settings.d/a.json"),
            r#"{"allowManagedHooksOnly": true}"#,
        )
        .unwrap();
        assert!(
            in_claude_code(managed, &own)
                .unwrap()
                .starts_with("allowManagedHooksOnly")
        );
    }
}
