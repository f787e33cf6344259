//! `perito show`: `verify`, followed by the story of the work.

use std::num::ParseIntError;
use std::path::PathBuf;

use anyhow::Result;
use perito_core::story::Excerpt;

use super::verify;
use crate::args::{OutputArgs, VerifyArgs};
use crate::exit::Exit;
use crate::output::StoryMode;

#[derive(clap::Args)]
pub struct Args {
    /// A file, or - for standard input
    path: PathBuf,
    /// Print what can be read of a file that is not intact, marked as unverified
    #[arg(long)]
    unverified: bool,
    /// Print only the steps of this turn
    #[arg(long, value_name = "N", group = "excerpt")]
    turn: Option<usize>,
    /// Print only the step with this event, or this line of a receipt, and the steps around it
    #[arg(long, value_name = "N", value_parser = event_number, group = "excerpt")]
    event: Option<u64>,
    /// How many steps to print on each side of --event
    #[arg(long, value_name = "STEPS", default_value_t = 2, requires = "event")]
    context: usize,
    /// Print only the steps that a finding cites
    #[arg(long, group = "excerpt")]
    findings: bool,
    #[command(flatten)]
    verify: VerifyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// Reports write an event as `#185`, so that form is accepted too.
fn event_number(text: &str) -> Result<u64, ParseIntError> {
    text.strip_prefix('#').unwrap_or(text).parse()
}

pub fn run(args: Args) -> Result<Exit> {
    let excerpt = if let Some(number) = args.turn {
        Some(Excerpt::Turn(number))
    } else if let Some(number) = args.event {
        let context = args.context;
        Some(Excerpt::Event { number, context })
    } else {
        args.findings.then_some(Excerpt::Findings)
    };
    let story_mode = if args.unverified {
        StoryMode::Always(excerpt)
    } else {
        StoryMode::IfIntact(excerpt)
    };
    verify::check(&[args.path], &args.verify, &args.output, story_mode)
}
