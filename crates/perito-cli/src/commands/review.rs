//! `perito review`: the work in transcripts and ledgers, which nobody has signed.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use perito_core::file_set::FileSet;
use perito_core::{Policy, Purpose, Receiver};

use super::verify;
use crate::args::{GateArgs, OutputArgs};
use crate::exit::Exit;
use crate::files::{self, DiskFiles};
use crate::output::{self, Output, StoryMode};
use crate::{options, sessions};

pub const EXIT_CODES: &str = "\
Exit codes (where several apply, the first of 2, 1, 4):
  0  reviewed, and every condition is met. This proves nothing: the files are unsigned
  1  a file is damaged, or is neither a transcript nor a ledger
  2  wrong usage, an unreadable path, or nothing to review
  4  a condition is not met";

#[derive(clap::Args)]
pub struct Args {
    /// Agents' transcripts, OpenCode's database, Testigo ledgers, folders of them, or - for standard input
    /// [default: this project's newest session]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut paths = args.paths;
    ensure!(
        paths.iter().filter(|path| files::is_stdin(path)).count() <= 1,
        "standard input can be read only once"
    );
    if paths.is_empty() {
        let session = sessions::newest()?;
        if !args.output.quiet {
            output::remark(&format!(
                "reviewing this project's newest session, {}: {}",
                session.agent.format().with_article(),
                session.path.display()
            ));
        }
        paths.push(session.path);
    }
    let receiver = Receiver {
        purpose: Purpose::Review,
        known_secrets: options::known_secrets(),
        policy: Policy {
            require: args.gate.require,
            fail_on: args.gate.fail_on,
            ..Policy::default()
        },
        ..Receiver::at(options::now()?)
    };

    let mut files = DiskFiles::for_review();
    let set = FileSet {
        with_sha256: args.output.wants_sha256(),
        ..files.evidence_set(&paths, None)
    };
    let file_count = set.evidence.iter().map(verify::count_files).sum();
    let is_batch = paths.len() > 1 || file_count > 1 || paths.iter().any(|path| path.is_dir());
    let output = Output::new(
        &args.output,
        is_batch,
        file_count,
        StoryMode::Never,
        false,
        receiver.settings(),
    );
    output.run(set, &files, &receiver)
}
