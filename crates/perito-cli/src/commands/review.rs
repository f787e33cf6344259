//! `perito review`: the work in transcripts and ledgers, which nobody has signed.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use perito_core::file_set::FileSet;
use perito_core::{Policy, Purpose, Receiver, Timestamp, parse_time};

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
    /// Review every session of this project, from every agent, and end with a tally of claims and test results
    #[arg(long, conflicts_with = "paths")]
    all: bool,
    /// With --all, only the sessions that ended on this day or later, such as 2026-12-01
    #[arg(long, value_name = "DATE", value_parser = parse_time, requires = "all", conflicts_with = "paths")]
    since: Option<Timestamp>,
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
    let since: Timestamp = args.since.unwrap_or(Timestamp::UNIX_EPOCH);
    if args.all {
        let changed_since =
            SystemTime::UNIX_EPOCH + Duration::from_secs(since.as_second().try_into().unwrap_or(0));
        paths.extend(
            sessions::all(changed_since)?
                .into_iter()
                .map(|session| session.path),
        );
    } else if paths.is_empty() {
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
    if args.all {
        let output = Output::for_sessions(&args.output, file_count, since, receiver.settings());
        return output.run(set, &files, &receiver);
    }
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
