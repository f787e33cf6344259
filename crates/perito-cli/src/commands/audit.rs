//! `perito audit`: did every change on a branch pass the gate?

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use perito_core::gate::{Auditor, EvidencePolicy};
use perito_core::report::{AuditReport, AuditResult, AuditedCommit};
use perito_core::repository::first_parent_line;
use perito_core::{ProjectPolicy, Timestamp, VariantArray, parse_time, render};
use perito_git::GitRepository;

use crate::args::{OutputArgs, OutputFormat, TrustArgs, choice};
use crate::exit::Exit;
use crate::{options, output, terminal};

pub const EXIT_CODES: &str = "\
Exit codes:
  0  no commit failed
  2  wrong usage, a bad range, or a shallow or partial clone
  4  a commit would not have passed the gate";

#[derive(clap::Args)]
pub struct Args {
    /// The commits, such as v1.0..main. One name stands for all commits up to it
    #[arg(value_name = "RANGE")]
    range: String,
    /// Start at the first commit of this date or later, such as 2026-10-01
    #[arg(long, value_name = "DATE", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// As for the gate, if that ran with this flag [default: each policy's, or required]
    #[arg(long, value_name = "NEED", value_parser = choice::<EvidencePolicy>(EvidencePolicy::VARIANTS))]
    evidence: Option<EvidencePolicy>,
    /// The repository. It is only read
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    #[command(flatten)]
    trust: TrustArgs,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    tsa_certs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        args.trust.sig.is_none(),
        "--sig goes with one file. An audit finds a packet's bundle as <file>.sigstore.json"
    );
    let mut receiver = options::receiver(&args.trust)?;
    options::add_certificates(&mut receiver.trust, &args.tsa_certs)?;
    let progress: ProgressBar = if args.output.quiet {
        ProgressBar::hidden()
    } else {
        output::progress_bar(0)
    };
    progress.tick();
    let (repository, commits) = GitRepository::open_history(&args.repo, &args.range, args.since)
        .with_context(|| format!("the range {}", args.range))?;
    progress.set_length(first_parent_line(&commits).len() as u64);
    let auditor = Auditor {
        receiver: &receiver,
        evidence: args.evidence,
        had_signers: repository.base_ever_had(ProjectPolicy::SIGNERS_PATH)?,
        on_progress: &|| progress.inc(1),
    };
    let audited: Result<Vec<AuditedCommit>, _> = auditor.audit(&repository, &commits);
    progress.finish_and_clear();
    let range: String = match args.since {
        Some(time) => format!("{} since {time}", args.range),
        None => args.range.clone(),
    };
    let report = AuditReport {
        range: &range,
        commits: &audited?,
    };
    if !args.output.quiet {
        print(&report, &args.output)?;
    }
    Ok(match report.count(AuditResult::Failed) {
        0 => Exit::Success,
        _ => Exit::WorkFails,
    })
}

fn print(report: &AuditReport<'_>, args: &OutputArgs) -> Result<()> {
    let text: String = match args.format() {
        OutputFormat::Text => {
            return output::print(|out| terminal::audit(out, report, args.verbose));
        }
        OutputFormat::Json => report
            .commits
            .iter()
            .map(|commit| render::json(commit) + "\n")
            .collect(),
        OutputFormat::Markdown => render::audit_markdown(report),
        OutputFormat::Csv => render::audit_csv(report),
        OutputFormat::Badge => render::audit_badge(report),
    };
    output::write_bytes(text.as_bytes())
}
