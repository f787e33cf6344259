//! `perito run`: runs a command and records it.

use std::ffi::OsString;
use std::process::ExitCode;

use perito_record::RecordedRun;
use perito_record::wrap::{self, Ending};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments. No shell reads them; for a pipe, use `sh -c`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// The command runs even if it cannot be recorded, and the exit code is always its own.
pub fn run(args: &Args) -> ExitCode {
    let recorded = RecordedRun::start(&args.command);
    let finished = wrap::run(&args.command, None);
    if let (Ending::CouldNotStart(error), Some(program)) = (&finished.ending, args.command.first())
    {
        output::remark(&format!("cannot run {}: {error}", program.display()));
    }
    if let Err(error) = recorded.and_then(|recorded| recorded.finish(&finished)) {
        output::remark(&format!("this run is not fully recorded: {error}"));
    }
    u8::try_from(finished.ending.exit_code()).map_or(ExitCode::FAILURE, ExitCode::from)
}
