//! The `perito` command. It reads files, asks git, and draws the core's reports; it holds no rule.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod args;
mod batch;
mod companions;
mod exit;
mod files;
mod git;
mod output;
mod parts;
mod receiver;
mod terminal;
mod verifier;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::args::{Cli, Command};
use crate::exit::Exit;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Verify {
            paths,
            checking,
            display,
        } => batch::run(&paths, &checking, &display, None),
        Command::Show {
            path,
            unverified,
            checking,
            display,
        } => {
            let telling = if unverified {
                verifier::Telling::Always
            } else {
                verifier::Telling::IfIntact
            };
            batch::run(&[path], &checking, &display, Some(telling))
        }
        Command::Timestamp(args) => parts::timestamp(&args),
        Command::Extract {
            path,
            part,
            checking,
        } => parts::extract(&path, part, &checking),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "perito", &mut script);
            output::write_bytes(&script).map(|()| Exit::Success)
        }
        Command::Man { directory } => std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &directory))
            .map(|()| Exit::Success)
            .map_err(Into::into),
    };
    outcome
        .unwrap_or_else(|error| output::complain(&error))
        .into()
}
