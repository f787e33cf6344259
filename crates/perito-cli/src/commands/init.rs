//! `perito init`: sets up recording in this project.

use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use perito_core::ProjectPolicy;
use perito_core::VariantArray;
use perito_record::init::{Setup, agents_in_use, init, remove_hooks};
use perito_record::settings::{file_of, set_send_back};
use perito_record::{Key, Project};
use perito_session::Agent;

use crate::exit::Exit;
use crate::output;
use crate::terminal::writer::{BOLD, PLAIN, Terminal};

#[derive(clap::Args)]
pub struct Args {
    /// An agent to set up; may be repeated [default: Claude Code, Codex, and each other one whose folder is found]
    #[arg(long = "agent", value_name = "AGENT", value_parser = agent_parser())]
    agents: Vec<Agent>,
    /// At the end of a turn with a serious finding, send the agent back to mend it, at most twice in a row
    #[arg(long, conflicts_with = "remove")]
    send_back: bool,
    /// Take the hooks out. The key, the ledger and the files in .perito stay
    #[arg(long)]
    remove: bool,
}

fn agent_parser() -> impl TypedValueParser<Value = Agent> {
    PossibleValuesParser::new(Agent::VARIANTS.iter().map(|agent| agent.engine()))
        .try_map(|name| Agent::named(&name).ok_or("no such agent"))
}

pub fn run(args: &Args) -> Result<Exit> {
    let project = Project::containing(Path::new("."))?;
    let (agents, left_out) = if args.agents.is_empty() {
        agents_in_use(&project)
    } else {
        let all = Agent::VARIANTS.iter().copied();
        (
            all.filter(|agent| args.agents.contains(agent)).collect(),
            Vec::new(),
        )
    };
    for (agent, error) in left_out {
        output::remark(&format!("{} is left out. {error}", agent.title()));
    }
    if args.remove {
        let unhooked = remove_hooks(&project, &agents)?;
        switch_send_back(&project, &agents, false)?;
        output::print(|terminal| {
            for agent in &agents {
                let done = if unhooked.contains(agent) {
                    "Took the hooks out of"
                } else {
                    "There were no hooks in"
                };
                terminal.field(agent.title(), PLAIN, &format!("{done} {}", file_of(*agent)));
            }
            terminal.field(
                "Kept",
                PLAIN,
                "Your key, the ledger, and the files in .perito",
            );
        })?;
    } else {
        let setup = init(&project, &agents)?;
        let send_back = switch_send_back(&project, &agents, args.send_back)?;
        let key_path = Key::path()?;
        output::print(|terminal| {
            draw_setup(terminal, &setup, &agents, &key_path);
            if let Some(text) = send_back {
                terminal.field("Send back", PLAIN, text);
            }
            draw_next_steps(terminal, &setup);
        })?;
    }
    Ok(Exit::Success)
}

/// Returns what to tell the user, unless it stays off.
fn switch_send_back(
    project: &Project,
    agents: &[Agent],
    is_on: bool,
) -> Result<Option<&'static str>> {
    let mut was_on = false;
    for agent in agents {
        was_on |= set_send_back(project, *agent, is_on)?;
    }
    Ok(match (is_on, was_on) {
        (true, _) => {
            Some("On: an agent that ends its turn with a serious finding is told to mend it")
        }
        (false, true) => Some("Now off. Run `perito init --send-back` to keep it"),
        (false, false) => None,
    })
}

fn draw_setup(terminal: &mut Terminal, setup: &Setup, agents: &[Agent], key_path: &Path) {
    terminal.line((PLAIN, ""), (BOLD, "Recording is set up"));
    let made = if setup.made_key { "Made" } else { "Kept" };
    terminal.field("Key", PLAIN, &format!("{made} {}", key_path.display()));
    let signers = match &setup.listed_as {
        Some(email) => format!("Added {email} to {}", ProjectPolicy::SIGNERS_PATH),
        None => format!("{} already has your key", ProjectPolicy::SIGNERS_PATH),
    };
    terminal.field("Signers", PLAIN, &signers);
    let wrote = if setup.wrote_policy { "Wrote" } else { "Kept" };
    terminal.field("Policy", PLAIN, &format!("{wrote} {}", ProjectPolicy::PATH));
    for agent in agents {
        let done = if setup.hooked.contains(agent) {
            "Added hooks to"
        } else {
            "The hooks are already in"
        };
        terminal.field(agent.title(), PLAIN, &format!("{done} {}", file_of(*agent)));
    }
    for path in &setup.staged {
        let text = format!("{path}. Commit it, so that the hooks run in linked work trees too");
        terminal.field("Staged", PLAIN, &text);
    }
}

fn draw_next_steps(terminal: &mut Terminal, setup: &Setup) {
    let mut steps: Vec<&str> = Vec::new();
    if !is_on_path() {
        steps.push("Put perito on your PATH. The hooks call it by that name.");
    }
    if setup.listed_as.is_some() && !setup.wrote_policy {
        steps.push("Commit .perito on a branch, and open a pull request. A maintainer lets your key in with `perito waive`.");
    } else if setup.wrote_policy {
        steps.push("Commit .perito, and get that commit onto your main branch. The gate reads it from there.");
    }
    steps.extend(
        setup
            .hooked
            .iter()
            .filter_map(|agent| agent.definition().hooks.advice),
    );
    steps.push("Let an agent work on a branch, or work by hand, and commit.");
    steps.push("Run the tests with `perito run -- COMMAND`, and then `perito seal --commit`.");
    terminal.blank();
    terminal.line((PLAIN, ""), (BOLD, "Next"));
    for (number, step) in (1..).zip(steps) {
        terminal.line((PLAIN, &format!("  {number}. ")), (PLAIN, step));
    }
}

pub fn is_on_path() -> bool {
    let name = format!("perito{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&name).is_file())
}
