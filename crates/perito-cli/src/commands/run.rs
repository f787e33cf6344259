//! `perito run`: runs a command and records it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use perito_record::receipt::{ReceiptOptions, ReceiptWriter};
use perito_record::wrap::{self, Ending, Finished};
use perito_record::{Error, RecordedRun};

use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments. No shell reads them; for a pipe, use `sh -c`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// Run the command in this folder
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Also write a signed Proctor Work Receipt, and print its review
    #[arg(long, value_name = "FILE", help_heading = "Receipt")]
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
    let folder = args.cwd.as_deref().unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let receipt = match &args.receipt {
        Some(file) => Some(ReceiptWriter::start(receipt_options(args, file, folder))?),
        None => None,
    };
    let recorded = RecordedRun::start(&args.command, folder);
    let finished = wrap::run(&args.command, args.cwd.as_deref());
    if let (Ending::CouldNotStart(error), Some(program)) = (&finished.ending, args.command.first())
    {
        output::remark(&format!("cannot run {}: {error}", program.display()));
    }
    match recorded.and_then(|recorded| recorded.finish(&finished)) {
        Ok(()) => {}
        // A receipt needs no repository.
        Err(Error::NotInWorkTree(_)) if receipt.is_some() => {}
        Err(error) => output::remark(&format!("this run is not fully recorded: {error}")),
    }
    if let Some(receipt) = receipt {
        write_receipt(receipt, args, &finished)?;
    }
    let mut code = finished.ending.exit_code();
    if let Some(error) = &finished.write_error {
        output::remark(&format!("the command's output was lost: {error}"));
        // Run by itself, the command would have failed on that error.
        code = code.max(1);
    }
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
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
