//! `perito status`: whether recording works here, and what the gate would still want.

use std::path::Path;

use anyhow::Result;
use perito_core::ProjectPolicy;
use perito_core::report::Tone;
use perito_core::text::{list_some, plural};
use perito_record::seal::{Draft, SealOptions};
use perito_record::settings::{HookState, file_of, sends_back};
use perito_record::status::Status;
use perito_record::{Error, Project};

use super::gate;
use super::init::is_on_path;
use crate::exit::Exit;
use crate::forecast::{self, Forecast, NewPacket};
use crate::output;
use crate::terminal::writer::{BOLD, PLAIN, Terminal, style_of};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Exit> {
    let project = Project::containing(Path::new("."))?;
    let status = Status::of(&project);
    let options = SealOptions::default();
    // Where there is nothing to seal or no key to sign with, the gate's own reason says what is missing.
    let (draft, opened) = rayon::join(
        || Draft::new(&project, &options),
        || gate::open(project.root(), None),
    );
    let damage = match (&draft, &status.last_event) {
        (Err(error @ Error::DamagedLedger(_)), Ok(_)) => Some(error.to_string()),
        _ => None,
    };
    let draft = draft.ok();
    let ignored_code: Vec<String> = match &draft {
        Some(draft) => draft.ignored_code(),
        None => perito_record::ignored_code::in_use(&project),
    }
    .unwrap_or_default();
    let packet: Option<NewPacket> = draft.as_ref().map(NewPacket::of);
    let forecast: Result<Forecast> =
        opened.and_then(|opened| Forecast::against(&project, opened, packet, draft.as_ref()));
    output::print(|terminal| {
        terminal.line(
            (PLAIN, ""),
            (
                BOLD,
                &format!("{}, on {}", project.name(), project.branch()),
            ),
        );
        draw_hooks(terminal, &project, &status);
        draw_key(terminal, &status);
        draw_ledger(terminal, &status);
        if let Some(draft) = &draft {
            crate::terminal::untracked(terminal, draft);
        }
        if !ignored_code.is_empty() {
            let text = format!(
                "{}. The change uses these, and no clone will have them. Commit them with `git add -f`, or remove them, and test again.",
                list_some(&ignored_code)
            );
            terminal.field("Ignored code", style_of(Tone::Bad), &text);
        }
        match &damage {
            Some(damage) => terminal.field("Cannot seal", style_of(Tone::Bad), damage),
            None => forecast::draw(terminal, &forecast, "the work is sealed and committed"),
        }
    })?;
    Ok(Exit::Success)
}

fn draw_hooks(terminal: &mut Terminal, project: &Project, status: &Status) {
    for (agent, state) in &status.hooks {
        let file = file_of(*agent);
        let (tone, text) = match state {
            Ok(HookState::Installed) if !is_on_path() => (
                Tone::Bad,
                format!("The hooks are in {file}, but perito is not on the PATH"),
            ),
            Ok(HookState::Installed) if sends_back(project, *agent) => (
                Tone::Neutral,
                format!("The hooks are installed in {file}, and send the agent back"),
            ),
            Ok(HookState::Installed) => {
                (Tone::Neutral, format!("The hooks are installed in {file}"))
            }
            Ok(HookState::Partial) => (
                Tone::Bad,
                format!("Some hooks are missing from {file}. Run `perito init`"),
            ),
            Ok(HookState::Missing) => (Tone::Caution, "No hooks. Run `perito init`".to_owned()),
            Ok(HookState::NotRun(reason)) => (Tone::Bad, format!("The hooks do not run: {reason}")),
            Err(error) => (Tone::Bad, error.to_string()),
        };
        terminal.field(agent.title(), style_of(tone), &text);
    }
}

fn draw_key(terminal: &mut Terminal, status: &Status) {
    match &status.key {
        Ok((key, true)) => terminal.field("Key", PLAIN, &key.id().to_string()),
        Ok((key, false)) => {
            let text = format!(
                "{} is not in {}. Run `perito init`",
                key.id(),
                ProjectPolicy::SIGNERS_PATH
            );
            terminal.field("Key", style_of(Tone::Caution), &text);
        }
        Err(error) => terminal.field("Key", style_of(Tone::Bad), &error.to_string()),
    }
}

fn draw_ledger(terminal: &mut Terminal, status: &Status) {
    terminal.field("Ledger", PLAIN, &status.ledger_path.display().to_string());
    match &status.last_event {
        Ok(Some(event)) => terminal.field(
            "Last event",
            PLAIN,
            &format!("#{} {}, at {:.0}", event.seq, event.kind, event.time),
        ),
        Ok(None) => terminal.field("Last event", PLAIN, "None yet"),
        Err(error) => terminal.field("Not recording", style_of(Tone::Bad), &error.to_string()),
    }
    if status.waiting > 0 {
        let text = format!(
            "{} could not be added to the ledger yet",
            plural(status.waiting, "hook call")
        );
        terminal.field("Waiting", style_of(Tone::Caution), &text);
    }
    match &status.last_error {
        Some(error) => terminal.field(
            "Last error",
            style_of(Tone::Caution),
            &format!("{}, at {}", error.message, error.time),
        ),
        None => terminal.field("Last error", PLAIN, "None"),
    }
}
