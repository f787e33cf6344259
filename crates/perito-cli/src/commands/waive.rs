//! `perito waive`: signs a maintainer's acceptance of what stops someone else's change.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use perito_core::Receiver;
use perito_core::gate::BranchGate;
use perito_core::report::{BranchReport, Tone, Verdict};
use perito_core::repository::{Range, Repository};
use perito_record::Project;
use perito_record::destination::{self, FileKind};
use perito_record::waive::SignedWaiver;

use super::gate;
use crate::exit::Exit;
use crate::terminal::writer::{BOLD, PLAIN, style_of};
use crate::{options, output, terminal};

const COMMIT_MESSAGE: &str = "chore: add a waiver";

pub const EXIT_CODES: &str = "\
Exit codes:
  0  the waiver is written
  1  you did not confirm, and nothing was written
  2  nothing stops the change, you may not waive it, or the waiver could not be signed or committed";

#[derive(clap::Args)]
pub struct Args {
    /// Why the change may be merged. It stays in the repository
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Also commit the waiver, and nothing else
    #[arg(long)]
    commit: bool,
    /// What the branch is to be merged into [default: the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    ensure!(!args.reason.trim().is_empty(), "--reason must say why");
    let project = Project::containing(Path::new("."))?;
    let (mut repository, base) = gate::open(project.root(), args.base.as_deref())?;
    let mut receiver = Receiver::at(options::now()?);
    let gate = BranchGate {
        policy: &gate::read_rules(&repository, &base, &mut receiver)?,
        base: &base,
        receiver: &receiver,
        waivers: &[],
        allow_unconfirmed: false,
    };
    let range: &Range = repository.range().context("there is no base")?;
    let report: BranchReport = gate.judge(&repository, range)?;
    ensure!(
        !report.gate.met,
        "the branch's commits pass the gate, so there is nothing to waive"
    );
    let waiver = SignedWaiver::new(&project, args.reason.trim(), |reason, email| {
        gate.waiver_for(&report, range, reason, email)
    })?;

    // Only the gate knows who may waive, so it is asked before anything is written.
    repository.assume_added(waiver.path.clone(), waiver.bytes.clone());
    let waived: BranchReport =
        gate.judge(&repository, repository.range().context("there is no base")?)?;
    let is_trusted: bool = waived
        .evidence
        .iter()
        .any(|piece| piece.file == waiver.path && piece.verdict == Verdict::Verified);
    ensure!(
        is_trusted,
        "the signer list on {base} does not have your key, so your waiver would not count"
    );
    if let Some(problem) = waived
        .signed_waivers
        .iter()
        .find(|it| it.file == waiver.path)
        .and_then(|it| it.problem.as_ref())
    {
        bail!(
            "{problem} Ask someone whom the policy lists, and who has no part in the change. A sole maintainer uses `perito gate --waive RULE`"
        );
    }

    output::print(|terminal| terminal::waiver_preview(terminal, &waived, &waiver.path))?;
    if !args.yes && !output::confirm("Accept this in your name?")? {
        output::remark("nothing was written. To waive without being asked, add --yes");
        return Ok(Exit::Refused);
    }
    destination::write(
        &project.root().join(&waiver.path),
        FileKind::Packet,
        &waiver.bytes,
    )?;
    if args.commit {
        perito_git::commit_one_file(project.root(), &waiver.path, COMMIT_MESSAGE)?;
    }
    output::print(|terminal| {
        let done: &str = if args.commit {
            "Signed and committed as"
        } else {
            "Signed as"
        };
        terminal.blank();
        terminal.line(
            (style_of(Tone::Good), "✓ "),
            (BOLD, &format!("{done} {}", waiver.path)),
        );
        let next: &str = match (args.commit, project.ignores(&waiver.path)) {
            (true, _) => "Push it to the branch.",
            (false, true) => {
                "Git ignores it. Add it with `git add --force`, commit it, and push it to the branch."
            }
            (false, false) => "Commit it, and push it to the branch.",
        };
        terminal.field(
            "Next",
            PLAIN,
            &format!("{next} Any further change to the code ends the waiver."),
        );
    })?;
    Ok(Exit::Success)
}
