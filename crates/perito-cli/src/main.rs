//! The `perito` command. It reads files, asks git and prints the core's reports. Every rule
//! about evidence is in `perito-core`.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod args;
mod commands;
mod database;
mod exit;
mod files;
mod folders;
mod forecast;
mod help;
mod options;
mod output;
mod plugin;
mod sessions;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use rayon::ThreadPoolBuilder;

use crate::commands::{
    audit, completions, extract, gate, handback, hook, init, man, review, run, seal, show, status,
    timestamp, verify, waive,
};
use crate::exit::{EXIT_CODES, Exit};

/// A review makes many small allocations. glibc's allocator spends a sixth of its time on them, and musl's most of it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells you whether evidence of an AI agent's work is intact, who signed it, and what it really shows.
#[derive(Parser)]
#[command(name = "perito", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check whether evidence is intact, who signed it, and what it shows
    #[command(after_help = EXIT_CODES)]
    Verify(verify::Args),
    /// Review an agent's session from its transcript: did the tests really pass?
    #[command(after_help = review::EXIT_CODES)]
    Review(review::Args),
    /// Verify evidence or review a transcript, then print the work step by step
    #[command(after_help = EXIT_CODES)]
    Show(show::Args),
    /// Set up recording of coding agents in this project
    Init(init::Args),
    /// Run a command and record it, with its true exit code
    Run(run::Args),
    /// Show whether recording works here, and what the gate would still want
    Status(status::Args),
    /// Sign this branch's recorded work as a packet
    #[command(after_help = seal::EXIT_CODES)]
    Seal(seal::Args),
    /// Hold an agent's completion report to its pull request, as a Dunstan record
    Handback(handback::Args),
    /// Record one event of an agent. The hooks that `init` adds call this
    Hook(hook::Args),
    /// Judge this branch: was this very change recorded, tested and signed?
    #[command(after_help = gate::EXIT_CODES)]
    Gate(gate::Args),
    /// Accept, in your name, what stops someone else's change
    #[command(after_help = waive::EXIT_CODES)]
    Waive(waive::Args),
    /// Judge each commit of a branch's history, as the gate would have then
    #[command(after_help = audit::EXIT_CODES)]
    Audit(audit::Args),
    /// Check one RFC 3161 timestamp
    #[command(after_help = timestamp::EXIT_CODES)]
    Timestamp(timestamp::Args),
    /// Write the exact bytes of one part of the evidence, for jq and openssl
    #[command(after_help = extract::EXIT_CODES)]
    Extract(extract::Args),
    /// Print a script that completes perito's flags in a shell
    Completions(completions::Args),
    /// Write the manual pages into a folder
    Man(man::Args),
}

fn main() -> ExitCode {
    // A usage error exits with 2, which an agent takes as an order to stop. So a hook never gets to clap.
    if let Some(args) = hook::Args::of_this_process() {
        return hook::run(&args).into();
    }
    let matches = help::with_groups(Cli::command()).get_matches();
    let cli: Cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    run(cli.command).unwrap_or_else(|error| {
        output::remark(&format!("{error:#}"));
        Exit::CouldNotRun.into()
    })
}

fn run(command: Command) -> Result<ExitCode> {
    if matches!(
        command,
        Command::Init(_) | Command::Status(_) | Command::Seal(_)
    ) {
        perito_record::program::refresh_copy()?;
    }
    let exit = match command {
        Command::Verify(args) => on_all_cores(|| verify::run(&args)),
        Command::Review(args) => on_all_cores(|| review::run(args)),
        Command::Show(args) => on_all_cores(|| show::run(args)),
        Command::Init(args) => init::run(&args),
        Command::Run(args) => return run::run(&args),
        Command::Status(args) => on_all_cores(|| status::run(&args)),
        Command::Seal(args) => on_all_cores(|| seal::run(args)),
        Command::Handback(args) => on_all_cores(|| handback::run(&args)),
        Command::Hook(args) => Ok(hook::run(&args)),
        Command::Gate(args) => on_all_cores(|| gate::run(&args)),
        Command::Waive(args) => on_all_cores(|| waive::run(&args)),
        Command::Audit(args) => on_all_cores(|| audit::run(&args)),
        Command::Timestamp(args) => on_all_cores(|| timestamp::run(&args)),
        Command::Extract(args) => on_all_cores(|| extract::run(&args)),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        Command::Man(args) => man::run(&args, Cli::command()),
    };
    exit.map(ExitCode::from)
}

/// Runs a command in a thread pool that includes the main thread. Rayon's global pool panics where the
/// system allows no more threads, as in a tight container.
fn on_all_cores(command: impl FnOnce() -> Result<Exit> + Send) -> Result<Exit> {
    let pool = ThreadPoolBuilder::new()
        .use_current_thread()
        .spawn_handler(|worker| {
            // If a thread cannot be started, the others take its share of the work.
            let _ = std::thread::Builder::new().spawn(|| worker.run());
            Ok(())
        })
        .build()?;
    pool.install(command)
}
