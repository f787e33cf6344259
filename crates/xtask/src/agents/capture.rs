//! Keeps one real session's hook payloads and transcript, for the tests that need no client.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::clients::Client;
use super::project::Project;

const FOLDER: &str = "crates/perito-session/tests/captures";

pub fn write(client: Client, project: &Project) -> Result<()> {
    let hooks = read_values(&project.hooks_file())?;
    let mut transcript: Vec<Value> = if client == Client::Opencode {
        let export = format!(
            "'{}' export {}",
            client.program().display(),
            hooks[0]["session_id"]
        );
        vec![project.shell(&export)?.parse()?]
    } else {
        let mut named = hooks.iter().rev().filter_map(|hook| {
            hook["transcript_path"]
                .as_str()
                .or(hook["transcriptPath"].as_str())
        });
        read_values(Path::new(
            named.next().context("no hook names a transcript")?,
        ))?
    };
    transcript.retain_mut(|line| match client {
        Client::ClaudeCode | Client::Codex => drop_clients_prompts(line),
        Client::Opencode => true,
        Client::Pi => {
            (line["type"] == "session" || line["type"] == "message")
                && line["message"]["role"] != "system"
        }
        Client::Gemini => drop_geminis_prompts(line),
        Client::Copilot => drop_copilots_prompts(line),
    });

    let home = project.home().display().to_string();
    let as_name =
        |path: &str| path.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    fs::create_dir_all(FOLDER)?;
    for (kind, values) in [("hooks", hooks), ("transcript", transcript)] {
        let text: String = values.iter().map(|value| format!("{value}\n")).collect();
        let text = text
            .replace(&home, "/home/dev")
            .replace(&as_name(&home), "-home-dev");
        fs::write(format!("{FOLDER}/{}.{kind}.jsonl", client.name()), text)?;
    }
    Ok(())
}

fn read_values(path: &Path) -> Result<Vec<Value>> {
    let text = fs::read_to_string(path)?;
    Ok(serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<_, _>>()?)
}

/// A client's instructions to its model are its vendor's text, and no part of the work. Returns whether
/// the line is kept.
fn drop_clients_prompts(line: &mut Value) -> bool {
    let kind = line["type"].as_str().unwrap_or_default().to_owned();
    let Some(Value::Object(payload)) = line.get_mut("payload") else {
        return matches!(&*kind, "user" | "assistant");
    };
    match &*kind {
        "session_meta" | "turn_context" => {
            payload.retain(|name, _| {
                matches!(&**name, "id" | "cwd" | "model" | "source" | "cli_version")
            });
            true
        }
        "response_item" => payload.get("role").is_none_or(|role| role == "assistant"),
        kind => kind == "event_msg",
    }
}

fn drop_geminis_prompts(line: &mut Value) -> bool {
    let calls = line.get_mut("toolCalls").and_then(Value::as_array_mut);
    for call in calls.into_iter().flatten().filter_map(Value::as_object_mut) {
        call.remove("description");
    }
    !line.to_string().contains("<session_context>")
}

fn drop_copilots_prompts(line: &mut Value) -> bool {
    if let Some(data) = line["data"].as_object_mut() {
        data.remove("transformedContent");
    }
    let kind: &str = line["type"].as_str().unwrap_or_default();
    kind.starts_with("tool.")
        || matches!(kind, "session.start" | "user.message" | "assistant.message")
}
