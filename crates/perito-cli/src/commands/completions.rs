//! `perito completions`.

use anyhow::Result;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut cli: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "perito", &mut script);
    output::write_bytes(&script)?;
    Ok(Exit::Success)
}
