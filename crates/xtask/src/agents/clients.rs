//! Installs and starts the agents' own programs.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::model::{Model, Script};
use super::project::Project;
use super::scenarios::PROMPT;
use super::settings;
use crate::shell::{Run, command, tools_folder};
use crate::tools;

const CLAUDE_CODE_VERSION: &str = "2.1.358";
const CODEX_VERSION: &str = "0.177.4";
const OPENCODE_VERSION: &str = "1.19.5";
const PI_VERSION: &str = "1.11.0";
const GEMINI_VERSION: &str = "0.72.0";
const COPILOT_VERSION: &str = "1.0.102";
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
    Opencode,
    Pi,
    Gemini,
    Copilot,
}

impl Client {
    /// Its name for `perito init --agent`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
            Self::Pi => "pi",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    fn package(self) -> (&'static str, &'static str) {
        match self {
            Self::ClaudeCode => ("@anthropic-ai/claude-code", CLAUDE_CODE_VERSION),
            Self::Codex => ("@openai/codex", CODEX_VERSION),
            Self::Opencode => ("opencode-ai", OPENCODE_VERSION),
            Self::Pi => ("@earendil-works/pi-coding-agent", PI_VERSION),
            Self::Gemini => ("@google/gemini-cli", GEMINI_VERSION),
            Self::Copilot => ("@github/copilot", COPILOT_VERSION),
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
        let (package, _) = self.package();
        let platform = format!("linux-{npm_architecture}");
        self.prefix().join("node_modules").join(match self {
            Self::ClaudeCode => format!("{package}-{platform}/claude"),
            Self::Codex => {
                format!("{package}-{platform}/vendor/{architecture}-unknown-linux-musl/bin/codex")
            }
            Self::Opencode => format!("opencode-{platform}/bin/opencode"),
            Self::Pi => format!("{package}/dist/bundle/cli.js"),
            Self::Gemini => format!("{package}/bundle/gemini.js"),
            Self::Copilot => format!("{package}-{platform}/copilot"),
        })
    }

    pub fn install(self) -> Result<()> {
        if self == Self::Pi {
            tools::recent_node()?;
        }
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

    /// As [`work`](Self::work), where the agent is sent back and so stops this many times. Plain
    /// `opencode run` exits at the first stop, so OpenCode gets a server, as it has in its terminal interface.
    pub fn work_with_stops(self, project: &Project, script: Script, stops: usize) -> Result<()> {
        const SERVED: &str = r#""$0" serve --hostname 127.0.0.1 --port 4096 > ~/server.log 2>&1 &
            trap 'kill $!' EXIT
            until grep -q listening ~/server.log; do sleep 1; done
            "$0" run --attach http://127.0.0.1:4096 "$1"
            until [ "$(grep -o '"Stop"' "$2" | wc -l)" -ge "$3" ]; do sleep 1; done
            sleep 3"#;
        if self != Self::Opencode {
            return self.work(project, script).map(drop);
        }
        let model = Model::start(self, script, project.folder())?;
        let mut session = project.command("timeout");
        settings::opencode(project, &model.url(), &mut session)?;
        session
            .args([TIME_LIMIT, "sh", "-c", SERVED])
            .arg(self.program())
            .arg(PROMPT);
        session
            .arg(project.hooks_file())
            .arg(stops.to_string())
            .read()
            .map(drop)
    }

    fn run(self, project: &Project, model_url: &str, prompt: &str) -> Result<String> {
        let mut session = project.command("timeout");
        session.arg(TIME_LIMIT);
        if self == Self::Pi {
            session.arg(tools::recent_node()?);
        }
        session.arg(self.program());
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
            Self::Opencode => {
                settings::opencode(project, model_url, &mut session)?;
                session.args(["run", prompt]);
            }
            Self::Pi => {
                settings::pi(project, model_url, &mut session)?;
                session.args(["--approve", "-p", prompt]);
            }
            Self::Gemini => {
                settings::gemini(project, model_url, &mut session)?;
                session.args(["--approval-mode", "yolo", "-p", prompt]);
            }
            Self::Copilot => {
                settings::copilot(model_url, &mut session);
                session.args(["--allow-all-tools", "--trust-folder", "-p", prompt]);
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
