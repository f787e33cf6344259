//! `perito extract`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use perito_core::file_set::{CheckedPiece, FileResult, FileSet};
use perito_core::{Part, Receiver, Report, VariantArray, Verdict, text};

use crate::args::{TrustArgs, choice};
use crate::exit::Exit;
use crate::files::DiskFiles;
use crate::{options, output};

pub const EXIT_CODES: &str = "\
Exit codes: 0 written, 1 the file is invalid or cannot be checked, 2 no such part.
With --key or --allowed-signers, nothing is written unless the file is verified. Without them, a part that can be read is always written.";

#[derive(clap::Args)]
pub struct Args {
    /// A file, or - for standard input
    path: PathBuf,
    /// The part to write
    #[arg(value_parser = choice::<Part>(Part::VARIANTS))]
    part: Part,
    #[command(flatten)]
    trust: TrustArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let part = args.part;
    let receiver = options::receiver(&args.trust)?;
    let pieces = check(args, &receiver)?;

    // Whoever names a signer relies on the output being that signer's.
    if args.trust.names_signers() {
        let mut exit = Exit::Success;
        for report in pieces.iter().map(|piece| &piece.report) {
            exit = exit.max(Exit::of_verdict(report.verdict, false));
            if report.verdict != Verdict::Verified {
                output::remark(&format!(
                    "{} Nothing was written.",
                    describe_verdict(report)
                ));
            }
        }
        if exit != Exit::Success {
            return Ok(exit);
        }
    }

    let mut exit = Exit::Success;
    for CheckedPiece {
        report, evidence, ..
    } in &pieces
    {
        let bytes = evidence
            .as_ref()
            .and_then(|evidence| evidence.unverified_part(part, &receiver));
        if !report.is_intact() {
            output::remark(&describe_verdict(report));
            // An envelope is unchecked until its key is named. People may want to read its statement
            // before they have that key, so this is not a failure.
            if report.verdict != Verdict::Unchecked || bytes.is_none() {
                exit = Exit::Refused;
            }
        } else if bytes.is_none() {
            bail!("{} has no {part}", report.place());
        }
        if part == Part::Ledger {
            remark_on_withheld_events(report);
        }
        output::write_bytes(&bytes.unwrap_or_default())?;
        // Several statements are written as a stream of JSON values.
        if pieces.len() > 1 && part == Part::Statement {
            output::write_bytes(b"\n")?;
        }
    }
    Ok(exit)
}

fn check(args: &Args, receiver: &Receiver) -> Result<Vec<CheckedPiece>> {
    ensure!(
        !args.path.is_dir(),
        "cannot read {}: it is a folder",
        args.path.display()
    );
    let mut files = DiskFiles::default();
    let set = FileSet {
        keep_evidence: true,
        ..files.evidence_set(std::slice::from_ref(&args.path), args.trust.sig.as_deref())
    };
    let mut result = None;
    set.check(&files, receiver, &mut |only| result = Some(only))?;
    match result {
        Some(FileResult::Checked { pieces, .. }) => Ok(pieces),
        Some(FileResult::Unreadable(error)) => Err(error.into()),
        _ => bail!("nothing to check in {}", args.path.display()),
    }
}

fn describe_verdict(report: &Report) -> String {
    let answer = if report.is_intact() {
        &report.answers.signer
    } else {
        &report.answers.intact
    };
    format!("{} is {}. {}", report.place(), report.verdict, answer.text)
}

fn remark_on_withheld_events(report: &Report) {
    if let Some(counts) = report.counts
        && counts.recomputed < counts.entries
    {
        output::remark(&format!(
            "these lines will not verify as a ledger: {} left out, as a stub has no line, and {} redacted",
            text::plural(counts.stubs, "event"),
            counts.redacted
        ));
    }
}
