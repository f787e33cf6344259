//! `perito man`.

use std::path::PathBuf;

use anyhow::Result;

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The folder, such as ~/.local/share/man/man1
    directory: PathBuf,
}

pub fn run(args: &Args, cli: clap::Command) -> Result<Exit> {
    std::fs::create_dir_all(&args.directory)?;
    clap_mangen::generate_to(cli, &args.directory)?;
    Ok(Exit::Success)
}
