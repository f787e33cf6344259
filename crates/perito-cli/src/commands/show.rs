//! `perito show`: `verify`, followed by the story of the work.

use std::path::PathBuf;

use anyhow::Result;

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
    #[command(flatten)]
    verify: VerifyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let story_mode = if args.unverified {
        StoryMode::Always
    } else {
        StoryMode::IfIntact
    };
    verify::check(&[args.path], &args.verify, &args.output, story_mode)
}
