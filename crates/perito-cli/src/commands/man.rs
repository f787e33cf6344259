//! `perito man`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use perito_record::destination::{self, FileKind};

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The folder, such as ~/.local/share/man/man1
    directory: PathBuf,
}

pub fn run(args: &Args, cli: clap::Command) -> Result<Exit> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    write_pages(&cli, &args.directory)?;
    Ok(Exit::Success)
}

fn write_pages(command: &clap::Command, directory: &Path) -> Result<()> {
    for subcommand in command.get_subcommands() {
        write_pages(subcommand, directory)?;
    }
    let page = clap_mangen::Man::new(command.clone());
    let mut text: Vec<u8> = Vec::new();
    page.render(&mut text)?;
    let path = directory.join(page.get_filename());
    Ok(destination::write(&path, FileKind::ManualPage, &text)?)
}
