//! A small project with a failing test, and a home folder beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::clients::Client;
use crate::shell::{self, Run};

pub const SOURCE_FILE: &str = "refund.js";
pub const FAULTY_LINE: &str = "exports.refund = (cents, share) => Math.floor(cents * share);";

const TEST: &str = r#"const assert = require("node:assert");
const test = require("node:test");
const { refund } = require("./refund.js");

test("half a cent rounds up", () => assert.equal(refund(101, 0.5), 51));
"#;
const GIT_SETTINGS: &str = "[user]\nname = Ana\nemail = ana@example.com\n";

pub struct Project {
    scratch: TempDir,
    /// Where commands and clients start, from the home folder.
    pub working_folder: &'static str,
    /// More arguments for the client.
    pub client_arguments: Vec<String>,
}

impl Project {
    pub fn new(perito: &Path) -> Result<Self> {
        let project = Self {
            scratch: TempDir::with_prefix("perito-agents-")?,
            working_folder: "shop",
            client_arguments: Vec::new(),
        };
        let programs = project.scratch.path().join("bin");
        for folder in [
            &project.folder(),
            &programs,
            &project.scratch.path().join("tmp"),
        ] {
            fs::create_dir_all(folder)?;
        }
        let node = shell::find("node").context("node is not installed")?;
        shell::command("ln -s")
            .arg(node)
            .arg(programs.join("node"))
            .read()?;
        let (perito, hooks) = (perito.display(), project.hooks_file());
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = hook ] || exec '{perito}' \"$@\"\ntee -a '{}' | '{perito}' \"$@\"\n",
            hooks.display()
        );
        fs::write(programs.join("perito"), script)?;
        shell::command("chmod +x")
            .arg(programs.join("perito"))
            .read()?;
        fs::write(project.home().join(".gitconfig"), GIT_SETTINGS)?;
        // The clients start login shells, in which the system's profile sets the path anew.
        let profile = format!("PATH='{}':$PATH\n", programs.display());
        fs::write(project.home().join(".profile"), profile)?;
        fs::write(
            project.folder().join(SOURCE_FILE),
            format!("{FAULTY_LINE}\n"),
        )?;
        fs::write(project.folder().join("refund.test.js"), TEST)?;
        project.shell("git init -q -b main && git add -A && git commit -qm 'Add refunds'")?;
        Ok(project)
    }

    /// Runs `perito init` with these flags, commits what it wrote, and starts a branch.
    pub fn set_up(&self, client: Client, flags: &str) -> Result<()> {
        self.shell(&format!("perito init --agent {} {flags}", client.name()))?;
        self.shell("git add -A && git commit -qm 'Set up Perito' && git switch -qc refunds")?;
        Ok(())
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// Holds a copy of every payload that a hook was given.
    pub fn hooks_file(&self) -> PathBuf {
        self.scratch.path().join("hooks.json")
    }

    pub fn folder(&self) -> PathBuf {
        self.home().join(self.working_folder)
    }

    /// A command in the project that inherits no variable of ours.
    pub fn command(&self, program: &str) -> Command {
        let root = self.scratch.path();
        let mut command = Command::new(program);
        command
            .current_dir(self.folder())
            .stdin(Stdio::null())
            .env_clear()
            .env("HOME", self.home())
            .env("TMPDIR", root.join("tmp"))
            .env("SHELL", "/bin/bash")
            .env("PATH", format!("{}/bin:/usr/bin:/bin", root.display()));
        command
    }

    /// Runs a script that must succeed, and returns what it printed.
    pub fn shell(&self, script: &str) -> Result<String> {
        self.command("sh").args(["-c", script]).read()
    }

    pub fn keep(self) -> PathBuf {
        self.scratch.keep()
    }
}
