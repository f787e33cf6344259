//! `perito handback`: holds an agent's completion report to the repository's record.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, Subcommand, value_parser};
use perito_core::report::Outcome;
use perito_core::{Digest, limits};
use perito_git::BranchChange;
use perito_handback::github::{self, Client, ReportLocation, Request};
use perito_handback::junit;
use perito_handback::writer::{
    AgentReport, ClaimedTests, DunstanRecord, EarlierRecord, JunitRecord, RecordMetadata,
    RecordSigner, ReportSource, handback_template,
};
use perito_record::Key;
use perito_record::destination::{self, FileKind};

use crate::exit::Exit;
use crate::terminal::writer::PLAIN;
use crate::{files, output, terminal};

const EXIT_CODES: &str = "\
Reads GITHUB_TOKEN.

Exit codes: 0 pass, 4 fail or unverifiable, 2 no record was written.";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the handback block for HEAD, from local git
    Template(TemplateArgs),
    /// Check a report's block against its pull request on GitHub, and write a Dunstan record
    #[command(after_help = EXIT_CODES)]
    Check(CheckArgs),
    /// Read a record's sources again, say what has changed, and write a new record
    #[command(after_help = EXIT_CODES)]
    Rerun(RerunArgs),
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("results").requires("tests_command"))]
struct TemplateArgs {
    /// The branch that the pull request merges into [default: its base in GitHub Actions, or else the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The command that ran the tests
    #[arg(long, value_name = "COMMAND", requires = "results")]
    tests_command: Option<String>,
    /// Declare the counts in this JUnit file as a local run, which no checker can confirm
    #[arg(long, value_name = "FILE", group = "results")]
    tests_local: Option<PathBuf>,
    /// Declare the counts in this JUnit file, to be compared with those of CI
    #[arg(long, value_name = "FILE", group = "results", requires_all = ["tests_workflow", "tests_job"])]
    tests_junit: Option<PathBuf>,
    /// The path of the workflow that runs the tests in CI
    #[arg(
        long,
        value_name = "PATH",
        requires = "tests_junit",
        conflicts_with = "tests_local"
    )]
    tests_workflow: Option<String>,
    /// The name of its job
    #[arg(
        long,
        value_name = "NAME",
        requires = "tests_junit",
        conflicts_with = "tests_local"
    )]
    tests_job: Option<String>,
    /// The artifact that the job uploads
    #[arg(long, value_name = "NAME", default_value = "dunstan-junit")]
    tests_artifact: String,
    /// The JUnit file's path in that artifact
    #[arg(long, value_name = "PATH", default_value = "junit.xml")]
    tests_path: String,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("report").required(true))]
struct CheckArgs {
    /// The repository on GitHub
    #[arg(long, value_name = "OWNER/REPO")]
    repo: String,
    /// The pull request's number
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pr: u64,
    /// The report is the pull request's description
    #[arg(long, group = "report")]
    report_pr_body: bool,
    /// The report is this file, or - for standard input
    #[arg(long, value_name = "FILE", group = "report")]
    report_file: Option<PathBuf>,
    /// The report is the latest comment by this login
    #[arg(long, value_name = "LOGIN", group = "report")]
    report_comment_author: Option<String>,
    /// Where to write the record [default: dunstan-OWNER-REPO-N.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(clap::Args)]
struct RerunArgs {
    /// A Dunstan record, from any checker
    record: PathBuf,
    /// Where to write the new record. It must not exist [default: RECORD.rerun-N.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(clap::Args)]
struct SharedArgs {
    /// Sign the record as this principal of an allowed-signers file
    #[arg(long, value_name = "PRINCIPAL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    signer: Option<String>,
    /// The Ed25519 key to sign with, in OpenSSH's format or PKCS #8 [default: Perito's own]
    #[arg(long, value_name = "FILE", requires = "signer")]
    sign_key: Option<PathBuf>,
    /// Leave out the check run in which this command itself runs
    #[arg(long, value_name = "ID", value_parser = value_parser!(u64).range(1..))]
    exclude_check_run: Vec<u64>,
    /// The time limit for each request
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

pub fn run(args: &Args) -> Result<Exit> {
    match &args.command {
        Command::Template(args) => template(args),
        Command::Check(args) => check(args),
        Command::Rerun(args) => rerun(args),
    }
}

fn template(args: &TemplateArgs) -> Result<Exit> {
    let change = BranchChange::read(args.base.as_deref())?;
    let block = handback_template(&change.head, &change.paths, claimed_tests(args)?)?;
    if change.has_uncommitted_work {
        output::remark("There is uncommitted work, which the block does not describe.");
    }
    output::write_bytes(block.as_bytes())?;
    Ok(Exit::Success)
}

fn claimed_tests(args: &TemplateArgs) -> Result<Option<ClaimedTests<'_>>> {
    let results = args.tests_junit.as_ref().or(args.tests_local.as_ref());
    let (Some(command), Some(path)) = (&args.tests_command, results) else {
        return Ok(None);
    };
    let counts =
        junit::count(&read(path, junit::MAX_BYTES)?).with_context(|| path.display().to_string())?;
    let record = match (&args.tests_workflow, &args.tests_job) {
        (Some(workflow), Some(job)) => Some(JunitRecord {
            workflow: workflow.clone(),
            job: job.clone(),
            artifact: args.tests_artifact.clone(),
            path: args.tests_path.clone(),
        }),
        _ => None,
    };
    Ok(Some(ClaimedTests {
        command,
        count: counts.executed,
        failures: counts.failed,
        record,
    }))
}

fn check(args: &CheckArgs) -> Result<Exit> {
    let default_name = format!("dunstan-{}-{}.json", args.repo.replace('/', "-"), args.pr);
    let out = args.out.clone().unwrap_or(default_name.into());
    for input in args.report_file.iter().chain(&args.shared.sign_key) {
        if let (Ok(input), Ok(out)) = (input.canonicalize(), out.canonicalize())
            && input == out
        {
            bail!(
                "--out names {}, which is one of the inputs.",
                input.display()
            );
        }
    }
    let given = args.report_file.as_deref().map(read_report).transpose()?;
    let request = Request {
        repository: &args.repo,
        number: args.pr,
        report: match (&given, &args.report_comment_author) {
            (Some(report), _) => ReportLocation::Given(report),
            (None, Some(login)) => ReportLocation::CommentBy(login),
            (None, None) => ReportLocation::Body,
        },
        excluded_check_runs: &args.shared.exclude_check_run,
    };
    write_record(&request, &args.shared, &out, None)
}

fn read_report(path: &Path) -> Result<AgentReport> {
    let locator = path.display().to_string();
    let source = if files::is_stdin(path) {
        ReportSource::Stdin(locator)
    } else {
        ReportSource::File(locator)
    };
    Ok(AgentReport::read(
        &read(path, limits::REPORT_BYTES)?,
        source,
    )?)
}

fn rerun(args: &RerunArgs) -> Result<Exit> {
    let earlier = EarlierRecord::read(&read(&args.record, limits::FILE_BYTES)?)
        .with_context(|| args.record.display().to_string())?;
    let out = match &args.out {
        Some(out) if is_taken(out) => {
            bail!(
                "{} or its signature exists, and rerun never overwrites.",
                out.display()
            )
        }
        Some(out) => out.clone(),
        None => free_name_beside(&args.record),
    };
    // Anyone can write a record, so its own list could hide a check that failed.
    for id in &earlier.excluded_check_runs {
        if !args.shared.exclude_check_run.contains(id) {
            output::remark(&format!(
                "The earlier record left out check run {id}, which now counts. If it was the \
                 checker's own, add --exclude-check-run {id}."
            ));
        }
    }
    let request = Request {
        repository: &earlier.repository,
        number: earlier.number,
        report: ReportLocation::Given(&earlier.report),
        excluded_check_runs: &args.shared.exclude_check_run,
    };
    write_record(&request, &args.shared, &out, Some(&earlier))
}

/// Reads GitHub, writes the record and prints it. With an `earlier` record, no file is replaced.
fn write_record(
    request: &Request<'_>,
    args: &SharedArgs,
    out: &Path,
    earlier: Option<&EarlierRecord>,
) -> Result<Exit> {
    destination::check(out, FileKind::Record)?;
    destination::check(&signature_of(out), FileKind::Signature)?;
    let key = match (&args.signer, &args.sign_key) {
        (None, _) => None,
        (Some(_), Some(path)) => Some(Key::read(path)?),
        (Some(_), None) => Some(Key::load()?),
    };
    let program = std::env::current_exe().and_then(fs::read);
    let checker_digest = Digest::of(program.context("A record needs the digest of this program")?);
    let mut client = Client::from_environment(Duration::from_secs(args.timeout))?;
    let reading = github::read(&mut client, request)?;

    let metadata = RecordMetadata {
        repository: &reading.repository,
        checker_digest,
        file_name: &out.file_name().unwrap_or_default().to_string_lossy(),
        signer: match (&args.signer, &key) {
            (Some(issuer), Some(key)) => Some(RecordSigner {
                issuer,
                key_fingerprint: &key.fingerprint(),
            }),
            _ => None,
        },
    };
    let record = DunstanRecord::new(&reading.report, reading.evidence(), &metadata)?;
    let signature = match &key {
        Some(key) => Some(record.sign(|namespace, message| key.sign_ssh(namespace, message))?),
        None => None,
    };
    save(out, &record.bytes(), signature.as_deref())?;

    output::print(|terminal| {
        if let Some(earlier) = earlier {
            terminal::handback::changes(terminal, earlier, &record);
        }
        let subject = format!("{}#{}", reading.repository, request.number);
        terminal::handback::claims(terminal, &subject, &record);
        if let Some(problem) = reading.report.problem() {
            terminal.field("Block", PLAIN, problem);
        }
        for problem in &reading.problems {
            terminal.field("Not read", PLAIN, problem);
        }
        terminal.field("Record", PLAIN, &out.display().to_string());
    })?;
    Ok(match record.verdict() {
        Outcome::Pass => Exit::Success,
        Outcome::Fail | Outcome::Unverifiable => Exit::WorkFails,
    })
}

fn save(out: &Path, record: &[u8], signature: Option<&str>) -> perito_record::Result<()> {
    destination::write(out, FileKind::Record, record)?;
    let path = signature_of(out);
    match signature {
        Some(signature) => destination::write(&path, FileKind::Signature, signature.as_bytes()),
        // The signature of the record that was replaced would make this one invalid.
        None => destination::remove(&path, FileKind::Signature),
    }
}

fn signature_of(record: &Path) -> PathBuf {
    record.with_added_extension("sig")
}

fn is_taken(record: &Path) -> bool {
    record.symlink_metadata().is_ok() || signature_of(record).symlink_metadata().is_ok()
}

fn free_name_beside(record: &Path) -> PathBuf {
    let record = if files::is_stdin(record) {
        Path::new("dunstan")
    } else {
        record
    };
    let mut number = 1;
    loop {
        let path = record.with_extension(format!("rerun-{number}.json"));
        if !is_taken(&path) {
            return path;
        }
        number += 1;
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    files::read_up_to(path, limit)?.with_context(|| {
        format!(
            "{} is over the limit of {} MiB.",
            path.display(),
            limit >> 20
        )
    })
}
