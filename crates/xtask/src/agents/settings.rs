//! Points OpenCode, Pi, Gemini CLI and Copilot CLI at the scripted model, and at nothing else.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::project::Project;

pub fn opencode(project: &Project, model_url: &str, client: &mut Command) -> Result<()> {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": { "baseURL": format!("{model_url}/v1"), "apiKey": "none" },
        "models": { "model-a": {} },
    });
    client
        .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
        .env("npm_config_offline", "true");
    let settings = json!({ "provider": { "scripted": provider }, "model": "scripted/model-a" });
    write(project, ".config/opencode/opencode.json", &settings)
}

pub fn pi(project: &Project, model_url: &str, client: &mut Command) -> Result<()> {
    let provider = json!({
        "baseUrl": format!("{model_url}/v1"),
        "api": "openai-completions",
        "apiKey": "none",
        "models": [{ "id": "model-a" }],
    });
    client
        .env("PI_OFFLINE", "1")
        .args(["--provider", "scripted", "--model", "model-a"]);
    write(
        project,
        ".pi/agent/models.json",
        &json!({ "providers": { "scripted": provider } }),
    )
}

pub fn gemini(project: &Project, model_url: &str, client: &mut Command) -> Result<()> {
    client
        .env("GEMINI_API_KEY", "none")
        .env("GOOGLE_GEMINI_BASE_URL", model_url)
        .env("GEMINI_CLI_TRUST_WORKSPACE", "true")
        .args(["--model", "gemini-2.5-pro"]);
    let settings = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "general": { "enableAutoUpdate": false },
    });
    write(project, ".gemini/settings.json", &settings)
}

pub fn copilot(model_url: &str, client: &mut Command) {
    client
        .env("COPILOT_OFFLINE", "true")
        .env("COPILOT_PROVIDER_BASE_URL", format!("{model_url}/v1"))
        .env("COPILOT_MODEL", "model-a");
}

fn write(project: &Project, under_home: &str, settings: &Value) -> Result<()> {
    let path = project.home().join(under_home);
    fs::create_dir_all(path.parent().context("no folder")?)?;
    Ok(fs::write(path, settings.to_string())?)
}
