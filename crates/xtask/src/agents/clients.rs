//! Installs and starts the agents' own programs.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::model::{Model, Script};
use super::project::Project;
use super::scenarios::PROMPT;
use crate::shell::{Run, command, tools_folder};

const CLAUDE_CODE_VERSION: &str = "2.1.358";
const CODEX_VERSION: &str = "0.177.4";
/// A session takes a few seconds. A client that cannot reach its model would retry for minutes.
const TIME_LIMIT: &str = "90s";

/// Codex's features that would start a daemon, call its vendor, or compress requests.
const CODEX_FEATURES_OFF: [&str; 7] = [
    "api_key_model_discovery",
    "apps",
    "daemon_auto_start",
    "daemon_updates",
    "enable_request_compression",
    "model_catalog_lookup",
    "plugins",
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Client {
    ClaudeCode,
    Codex,
}

impl Client {
    /// Its name for `perito init --agent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    fn package(self) -> (&'static str, &'static str) {
        match self {
            Self::ClaudeCode => ("@anthropic-ai/claude-code", CLAUDE_CODE_VERSION),
            Self::Codex => ("@openai/codex", CODEX_VERSION),
        }
    }

    fn prefix(self) -> PathBuf {
        tools_folder().join(format!("{}-{}", self.name(), self.package().1))
    }

    /// The program in npm's package for this platform. A copy on the path is never used.
    pub fn program(self) -> PathBuf {
        let architecture = std::env::consts::ARCH;
        let npm_architecture = if architecture == "aarch64" {
            "arm64"
        } else {
            "x64"
        };
        let inside = match self {
            Self::ClaudeCode => "claude".to_owned(),
            Self::Codex => format!("vendor/{architecture}-unknown-linux-musl/bin/codex"),
        };
        let (package, _) = self.package();
        self.prefix().join(format!(
            "node_modules/{package}-linux-{npm_architecture}/{inside}"
        ))
    }

    pub fn install(self) -> Result<()> {
        if self.program().exists() {
            return Ok(());
        }
        let (package, version) = self.package();
        command("npm install --ignore-scripts --no-audit --no-fund --prefix")
            .arg(self.prefix())
            .arg(format!("{package}@{version}"))
            .run()
    }

    /// Runs one session with a model that follows the script, and returns all that the client printed.
    pub fn work(self, project: &Project, script: Script) -> Result<String> {
        let model = Model::start(self, script, project.folder())?;
        self.run(project, &model.url(), PROMPT)
    }

    fn run(self, project: &Project, model_url: &str, prompt: &str) -> Result<String> {
        let mut session = project.command("timeout");
        session.arg(TIME_LIMIT).arg(self.program());
        match self {
            Self::ClaudeCode => {
                session
                    .args([
                        "-p",
                        prompt,
                        "--allowedTools",
                        "Bash,Read,Edit,Monitor,Agent,EnterWorktree",
                    ])
                    .args(["--output-format", "stream-json", "--verbose"])
                    .env("ANTHROPIC_BASE_URL", model_url)
                    .env("ANTHROPIC_API_KEY", "none")
                    .env("CLAUDE_CONFIG_DIR", project.home().join(".claude"))
                    .env("CLAUDE_CODE_TMPDIR", project.home())
                    .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
                    .env("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1")
                    .env("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1")
                    .env("DISABLE_UPDATES", "1");
            }
            Self::Codex => {
                let home = project.home().join(".codex");
                fs::create_dir_all(&home)?;
                fs::write(home.join("config.toml"), codex_settings(project, model_url))?;
                // A person would approve the hooks in `/hooks`, which `exec` does not have.
                session
                    .args(["exec", "--dangerously-bypass-hook-trust", prompt])
                    .env("CODEX_HOME", home);
            }
        }
        session.args(&project.client_arguments);
        let output = session.output().context("cannot start the client")?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        fs::write(project.home().join("client.log"), &printed)?;
        ensure!(
            output.status.success(),
            "the client ended with {}; see home/client.log",
            output.status
        );
        Ok(printed)
    }
}

/// Codex's own sandbox is off, since it would keep the scripted commands from committing.
fn codex_settings(project: &Project, model_url: &str) -> String {
    let features = CODEX_FEATURES_OFF.map(|feature| format!("{feature} = false\n"));
    format!(
        r#"model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "Scripted"
base_url = "{model_url}/v1"
wire_api = "responses"

[projects."{}"]
trust_level = "trusted"

[features]
{}"#,
        project.home().join("shop").display(),
        features.concat()
    )
}
