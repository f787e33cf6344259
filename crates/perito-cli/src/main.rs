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
mod exit;
mod files;
mod folders;
mod git;
mod options;
mod output;
mod sessions;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use rayon::ThreadPoolBuilder;

use crate::commands::{completions, extract, man, review, show, timestamp, verify};
use crate::exit::{EXIT_CODES, Exit};

/// Verifies evidence of an AI agent's work, offline: Testigo proof packets and ledgers, Proctor
/// receipts, Dunstan records and DSSE envelopes.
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
    /// Verify evidence or review a transcript, then print the work: turns, commands, approvals and claims
    #[command(after_help = EXIT_CODES)]
    Show(show::Args),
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
    let exit = run(Cli::parse().command).unwrap_or_else(|error| {
        output::remark(&format!("{error:#}"));
        Exit::CouldNotRun
    });
    exit.into()
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Verify(args) => on_all_cores(|| verify::run(&args)),
        Command::Review(args) => on_all_cores(|| review::run(args)),
        Command::Show(args) => on_all_cores(|| show::run(args)),
        Command::Timestamp(args) => on_all_cores(|| timestamp::run(&args)),
        Command::Extract(args) => on_all_cores(|| extract::run(&args)),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        Command::Man(args) => man::run(&args, Cli::command()),
    }
}

/// Runs a command in a thread pool of its own. Rayon's global pool panics where the system allows no
/// more threads, as in a tight container; this one then runs everything on the main thread.
fn on_all_cores(command: impl FnOnce() -> Result<Exit> + Send) -> Result<Exit> {
    let pool = match ThreadPoolBuilder::new().build() {
        Ok(pool) => pool,
        Err(_) => ThreadPoolBuilder::new()
            .num_threads(1)
            .use_current_thread()
            .build()?,
    };
    pool.install(command)
}
