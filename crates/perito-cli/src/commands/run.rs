//! `perito run`: runs a command and records it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use perito_core::ProjectPolicy;
use perito_record::receipt::{ReceiptOptions, ReceiptWriter};
use perito_record::wrap::{self, Ending, Finished};
use perito_record::{Error, Project, RecordedRun};

use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments. No shell reads them; for a pipe, use `sh -c` [default: the policy's checks that are due]
    #[arg(trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// Run the command in this folder
    #[arg(long, value_name = "DIR", requires = "command")]
    cwd: Option<PathBuf>,
    /// What the branch will be merged into, whose policy names the checks [default: the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also write a signed Proctor Work Receipt, and print its review
    #[arg(
        long,
        value_name = "FILE",
        requires = "command",
        help_heading = "Receipt"
    )]
    receipt: Option<PathBuf>,
    /// The claims, in place of those that the command prints
    #[arg(
        long,
        value_name = "TEXT",
        requires = "receipt",
        help_heading = "Receipt"
    )]
    claims: Option<String>,
    /// A file with the claims, which the command may write
    #[arg(
        long,
        value_name = "FILE",
        requires = "receipt",
        help_heading = "Receipt"
    )]
    claims_file: Option<PathBuf>,
    /// A file to use in place of .proctorignore
    #[arg(
        long,
        value_name = "FILE",
        requires = "receipt",
        help_heading = "Receipt"
    )]
    ignore: Option<PathBuf>,
    /// An Ed25519 private key, in PKCS #8 or OpenSSH's format [default: Perito's key]
    #[arg(
        long,
        value_name = "FILE",
        requires = "receipt",
        help_heading = "Receipt"
    )]
    sign_key: Option<PathBuf>,
    /// Let an unproven claim lower the receipt's score
    #[arg(long, requires = "receipt", help_heading = "Receipt")]
    strict: bool,
}

/// The command runs even if the ledger cannot take it, and the exit code is its own. Only a receipt
/// that cannot be written is an error.
pub fn run(args: &Args) -> Result<ExitCode> {
    if args.command.is_empty() {
        return super::run_checks::run(args.base.as_deref());
    }
    let folder = args.cwd.as_deref().unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let receipt = match &args.receipt {
        Some(file) => Some(ReceiptWriter::start(receipt_options(args, file, folder))?),
        None => None,
    };
    // A policy that cannot be read stops no command. The gate says what is wrong with it.
    let policy = Project::containing(folder)
        .and_then(|project| project.policy_with_all_checks(args.base.as_deref()));
    let finished = record(
        &args.command,
        args.cwd.as_deref(),
        &policy.unwrap_or_default(),
        receipt.is_some(),
    );
    if let Some(receipt) = receipt {
        write_receipt(receipt, args, &finished)?;
    }
    Ok(u8::try_from(exit_code(&finished)).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Runs one command and records it. With a receipt, it needs no repository.
pub(super) fn record(
    command: &[OsString],
    folder: Option<&Path>,
    policy: &ProjectPolicy,
    has_receipt: bool,
) -> Finished {
    let recorded = RecordedRun::start(command, folder.unwrap_or(Path::new(".")), policy);
    let finished = wrap::run(command, folder);
    if let (Ending::CouldNotStart(error), Some(program)) = (&finished.ending, command.first()) {
        output::remark(&format!("cannot run {}: {error}", program.display()));
    }
    match recorded.and_then(|recorded| recorded.finish(&finished)) {
        Ok(()) => {}
        Err(Error::NotInWorkTree(_)) if has_receipt => {}
        Err(error) => output::remark(&format!("this run is not fully recorded: {error}")),
    }
    if let Some(error) = &finished.write_error {
        output::remark(&format!("the command's output was lost: {error}"));
    }
    finished
}

/// Run by itself, a command whose output was lost would have failed on that error.
pub(super) fn exit_code(finished: &Finished) -> i32 {
    match finished.ending.exit_code() {
        0 if finished.write_error.is_some() => 1,
        code => code,
    }
}

fn receipt_options(args: &Args, file: &Path, folder: &Path) -> ReceiptOptions {
    ReceiptOptions {
        file: file.to_owned(),
        folder: folder.to_owned(),
        claims: args.claims.clone(),
        claims_file: args.claims_file.clone(),
        ignore_file: args.ignore.clone(),
        sign_key: args.sign_key.clone(),
        is_strict: args.strict,
    }
}

fn write_receipt(receipt: ReceiptWriter, args: &Args, finished: &Finished) -> Result<()> {
    let report = receipt.finish(&args.command, finished)?;
    output::print(|terminal| {
        terminal.blank();
        terminal::report(terminal, &report, false);
    })
}
