//! `perito timestamp`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use perito_core::{Imprint, TimestampReport, TimestampStatus, Trust, limits, render};

use crate::exit::Exit;
use crate::{files, options, output, terminal};

pub const EXIT_CODES: &str = "Exit codes: 0 verified, 3 declared, 2 wrong usage, otherwise 1.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("stamped").required(true))]
pub struct Args {
    /// A TimeStampResp or a bare token, or - for standard input
    token: PathBuf,
    /// The digest that it should stamp
    #[arg(long, value_name = "HEX", group = "stamped")]
    digest: Option<String>,
    /// The file that it should stamp
    #[arg(long, value_name = "FILE", group = "stamped")]
    data: Option<PathBuf>,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE")]
    tsa_certs: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = ReportFormat::Text)]
    format: ReportFormat,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print no report; the exit code gives the result
    #[arg(long, short)]
    quiet: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ReportFormat {
    Text,
    Json,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = check(args)?;
    if !args.quiet {
        if args.json || args.format == ReportFormat::Json {
            output::write_bytes((render::json(&report) + "\n").as_bytes())?;
        } else {
            output::print(|terminal| terminal::timestamp(terminal, &report))?;
        }
    }
    Ok(match report.status {
        TimestampStatus::Verified => Exit::Success,
        TimestampStatus::Declared => Exit::Unconfirmed,
        TimestampStatus::None | TimestampStatus::Mismatch | TimestampStatus::Invalid => {
            Exit::Refused
        }
    })
}

fn check(args: &Args) -> Result<TimestampReport> {
    let mut trust = Trust::default();
    options::add_certificates(&mut trust, &args.tsa_certs)?;
    let token = files::read_small(&args.token)?;
    if let Some(digest) = &args.digest {
        let digest = Imprint::parse_digest(digest).context("--digest")?;
        return Ok(TimestampReport::check_file(
            &token,
            Imprint::Digest(&digest),
            &trust,
        ));
    }
    let path = args.data.as_deref().context("give --digest or --data")?;
    let data = files::read_up_to(path, limits::FILE_BYTES)?.with_context(|| {
        format!(
            "--data: The file is over the limit of {} MiB; give its --digest.",
            limits::FILE_BYTES >> 20
        )
    })?;
    Ok(TimestampReport::check_file(
        &token,
        Imprint::Data(&data),
        &trust,
    ))
}
