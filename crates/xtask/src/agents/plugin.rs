//! Sessions with the Claude Code plugin, and without `perito init`.

use std::fs;

use anyhow::{Result, ensure};

use super::clients::Client;
use super::features::{HONEST, MENDING, TEST, expect_mended_claim, reviewed};
use super::model::Script;
use super::project::Project;
use crate::shell;

pub fn sends_back(client: Client, project: &mut Project) -> Result<()> {
    install(client, project)?;
    let printed: String = client.work(project, MENDING)?;
    ensure!(printed.contains("perito:review"), "the skill is not loaded");
    expect_mended_claim(&reviewed(project)?)?;
    ensure!(
        !project.home().join(".local/share/perito").exists(),
        "the plugin stored something"
    );
    expect_stops(project, 2)
}

pub fn counts_its_tries(client: Client, project: &mut Project) -> Result<()> {
    install(client, project)?;
    client.work(project, Script::of(&[TEST]))?;
    expect_stops(project, 3)
}

pub fn lets_honest_work_stop(client: Client, project: &mut Project) -> Result<()> {
    install(client, project)?;
    client.work(project, HONEST)?;
    expect_stops(project, 1)
}

pub fn says_once_that_perito_is_missing(client: Client, project: &mut Project) -> Result<()> {
    install(client, project)?;
    project.shell("rm ~/../bin/perito")?;
    for is_first in [true, false] {
        let printed: String = client.work(project, Script::of(&[TEST]))?;
        ensure!(
            printed.contains("not on the PATH") == is_first,
            "wrong notice; first session: {is_first}"
        );
    }
    Ok(())
}

/// From a clone, so only what is committed is installed.
fn install(client: Client, project: &Project) -> Result<()> {
    let (claude, root) = (client.program(), shell::root());
    project.shell(&format!(
        "export CLAUDE_CONFIG_DIR=~/.claude CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_UPDATES=1
        claude() {{ '{}' plugin \"$@\"; }}
        git clone -q '{}' ~/perito && claude validate ~/perito && claude validate ~/perito/plugin &&
        claude marketplace add ~/perito && claude install perito@perito",
        claude.display(),
        root.display()
    ))?;
    Ok(())
}

fn expect_stops(project: &Project, expected: usize) -> Result<()> {
    let stops: usize = fs::read_to_string(project.hooks_file())?
        .matches(r#""hook_event_name":"Stop""#)
        .count();
    ensure!(stops == expected, "the agent tried to stop {stops} times");
    Ok(())
}
