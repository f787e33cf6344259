//! `perito gate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use perito_core::gate::{BaseRules, BranchGate, EvidencePolicy};
use perito_core::render::{self, Length};
use perito_core::report::{BranchReport, Rule, UnmetCode};
use perito_core::repository::Repository;
use perito_core::{ProjectPolicy, Receiver, Timestamp, VariantArray, parse_time};
use perito_git::GitRepository;
use perito_record::destination::{self, FileKind};

use crate::args::{OutputArgs, OutputFormat, TrustArgs, choice};
use crate::exit::Exit;
use crate::{options, output, terminal};

pub const EXIT_CODES: &str = "\
Exit codes (where several apply, the first of 2, 1, 4, 3):
  0  the branch passes
  1  its evidence is invalid, or not from a signer whom the base trusts
  2  wrong usage, a bad base, a shallow clone, or a policy or signer list on the base that cannot be read
  3  it would pass, but the base names no signer
  4  it does not pass: no evidence, evidence of another change, untested code, or a finding";

#[derive(clap::Args)]
pub struct Args {
    /// What the branch is to be merged into [default: the pull request's base, or the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Accept this rule's findings. The report still shows them
    #[arg(long, value_name = "RULE", value_parser = choice::<Rule>(Rule::VARIANTS), value_delimiter = ',')]
    waive: Vec<Rule>,
    /// With `optional`, a branch that adds no evidence is judged by its diff alone [default: the policy's, or required]
    #[arg(long, value_name = "NEED", value_parser = choice::<EvidencePolicy>(EvidencePolicy::VARIANTS))]
    evidence: Option<EvidencePolicy>,
    /// The repository. It is only read
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    #[command(flatten)]
    trust: TrustArgs,
    /// Let intact evidence pass where the base has no signer list
    #[arg(long, conflicts_with_all = ["keys", "allowed_signers", "certificate_identity"], help_heading = "Trust")]
    allow_unconfirmed: bool,
    /// Certificates for timestamps, in PEM or DER. Self-signed ones become anchors
    #[arg(long, value_name = "FILE", help_heading = "Trust")]
    tsa_certs: Vec<PathBuf>,
    /// Judge keys as of this time, such as 2026-12-31T09:00:00Z, where no timestamp is verified [default: now]
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Trust")]
    at: Option<Timestamp>,
    /// Also write the reasons and findings to this file, as annotations for GitHub Actions
    #[arg(long, value_name = "FILE")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(
        args.trust.sig.is_none(),
        "--sig goes with one file. The gate finds a packet's bundle as <file>.sigstore.json"
    );
    let mut receiver = options::receiver(&args.trust)?;
    if let Some(time) = args.at {
        receiver.now = time;
    }
    options::add_certificates(&mut receiver.trust, &args.tsa_certs)?;
    let (repository, base) = open(&args.repo, args.base.as_deref())?;
    repository.check_holds_pull_request()?;
    let report = judge(
        &repository,
        &base,
        receiver,
        &args.waive,
        args.allow_unconfirmed,
        args.evidence,
    )?;

    if let Some(path) = &args.annotations {
        let annotations = render::branch_annotations(&report);
        if path == Path::new("/dev/stdout") {
            output::write_bytes(annotations.as_bytes())?;
        } else {
            destination::write(path, FileKind::Annotations, annotations.as_bytes())
                .context("--annotations")?;
        }
    }
    if !args.output.quiet {
        print(&report, &args.output)?;
    }
    Ok(exit_of(&report, args.allow_unconfirmed))
}

/// The repository with its change since the base, and the base's name.
pub fn open(directory: &Path, base: Option<&str>) -> Result<(GitRepository, String)> {
    let mut repository = options::repository(directory)?;
    let base = match base {
        Some(base) => base.to_owned(),
        None => repository.default_base()?,
    };
    let name = perito_git::short_name(&base).to_owned();
    repository
        .set_base(&base)
        .with_context(|| format!("the base {name}"))?;
    Ok((repository, name))
}

/// The policy of the repository's base. Its signers are added to the receiver's.
pub fn read_rules(
    repository: &GitRepository,
    base: &str,
    receiver: &mut Receiver,
) -> Result<ProjectPolicy> {
    let files = repository.files_in_base(&BaseRules::PATHS)?;
    let rules = BaseRules::read(
        repository,
        base,
        BaseRules::PATHS.map(|path| files.get(path)),
    )?;
    if let Some(list) = rules.signers {
        let name = format!("{} on {base}", ProjectPolicy::SIGNERS_PATH);
        options::trust_list(&mut receiver.trust, &name, list);
    }
    Ok(rules.policy)
}

/// Judges the repository's change by the policy and the signers of its base.
pub fn judge(
    repository: &GitRepository,
    base: &str,
    mut receiver: Receiver,
    waivers: &[Rule],
    allow_unconfirmed: bool,
    evidence: Option<EvidencePolicy>,
) -> Result<BranchReport> {
    let mut policy: ProjectPolicy = read_rules(repository, base, &mut receiver)?;
    policy.evidence = evidence.unwrap_or(policy.evidence);
    let gate = BranchGate {
        base,
        policy: &policy,
        receiver: &receiver,
        waivers,
        allow_unconfirmed,
    };
    Ok(gate.judge(repository, repository.range().context("there is no base")?)?)
}

fn print(report: &BranchReport, args: &OutputArgs) -> Result<()> {
    let length = if args.verbose {
        Length::Whole
    } else {
        Length::FitComment
    };
    let text = match args.format() {
        OutputFormat::Text => {
            return output::print(|out| terminal::branch(out, report, args.verbose));
        }
        OutputFormat::Json => render::json(report) + "\n",
        OutputFormat::Markdown => render::branch_markdown(report, length),
        OutputFormat::Csv => render::branch_csv(report),
        OutputFormat::Badge => render::branch_badge(report),
    };
    output::write_bytes(text.as_bytes())
}

fn exit_of(report: &BranchReport, allow_unconfirmed: bool) -> Exit {
    // A waiver may have accepted evidence that is not intact, or from a stranger.
    let stands: bool = report
        .gate
        .unmet
        .iter()
        .any(|reason| matches!(reason.code, UnmetCode::Signer | UnmetCode::Intact));
    let of_evidence = match report.verdict {
        Some(verdict) if stands => Exit::of_verdict(verdict, allow_unconfirmed),
        _ => Exit::Success,
    };
    // The verdict's own code already says what is wrong with a signer.
    let work_fails = report
        .gate
        .unmet
        .iter()
        .any(|reason| reason.code != UnmetCode::Signer);
    if work_fails {
        of_evidence.max(Exit::WorkFails)
    } else {
        of_evidence
    }
}
