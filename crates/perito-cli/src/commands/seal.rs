//! `perito seal`: shows this branch's recorded work, and signs it as a packet.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use perito_core::report::Tone;
use perito_core::{Input, Report};
use perito_record::Project;
use perito_record::destination::{self, FileKind};
use perito_record::seal::{Draft, SealOptions, Share};

use crate::exit::Exit;
use crate::forecast::{self, Forecast, NewPacket};
use crate::output;
use crate::terminal;
use crate::terminal::writer::{BOLD, PLAIN, Terminal, style_of};

const COMMIT_MESSAGE: &str = "chore: add evidence of the work";

pub const EXIT_CODES: &str = "\
Exit codes:
  0  the packet is written, whatever its findings
  1  you did not confirm, and nothing was written
  2  there is nothing to seal, or it could not be signed, timestamped or committed";

#[derive(clap::Args)]
pub struct Args {
    /// What the packet holds
    #[arg(long, value_enum, value_name = "WHAT", default_value_t = ShareArg::Facts)]
    share: ShareArg,
    /// What the work was for [default: the subjects of the branch's commits]
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
    /// Also commit the packet, and nothing else
    #[arg(long, conflicts_with = "out")]
    commit: bool,
    /// What the branch will be merged into [default: the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Leave out the text of the event with this number, in every later seal too; may be repeated
    #[arg(long, value_name = "SEQ", value_delimiter = ',')]
    redact: Vec<u64>,
    /// Get a timestamp from the RFC 3161 authority at this address
    #[arg(long, value_name = "URL")]
    tsa: Option<String>,
    /// Where to write the packet [default: .perito/evidence/BRANCH.proofpack.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ShareArg {
    /// The change, its checks, claims and findings
    Facts,
    /// Also the prompts, the commands, the checks' output and the edits
    All,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::containing(Path::new("."))?;
    let options = SealOptions {
        base: args.base.clone(),
        share: match args.share {
            ShareArg::Facts => Share::Facts,
            ShareArg::All => Share::All,
        },
        intent: args.intent,
        redact: args.redact,
        out: args.out.clone(),
    };
    let draft = Draft::new(&project, &options)?;
    let (path, shown_path) = match args.out {
        Some(path) => (path.clone(), path),
        None => (
            project.root().join(&draft.default_path),
            draft.default_path.clone(),
        ),
    };
    destination::check(&path, FileKind::Packet)?;
    show(&draft, &shown_path, options.share, !args.yes)?;

    let mut packet = NewPacket::of(&draft);
    let packet_path: String = packet.path.clone();
    let base: Option<&str> = args.base.as_deref();
    // Only the written file has the timestamp, which a policy may require.
    let forecasts_first: bool = !args.yes && args.tsa.is_none();
    if forecasts_first {
        draw_forecast(&Forecast::of(
            &project,
            base,
            Some(packet.clone()),
            Some(&draft),
        ))?;
    }
    if !args.yes
        && !output::confirm(&format!(
            "Anyone who can read the packet will see all of this. Write {}?",
            shown_path.display()
        ))?
    {
        output::remark(
            "nothing was written. To leave an event's text out, add --redact with its number. To seal without being asked, add --yes",
        );
        return Ok(Exit::Refused);
    }
    let report: Report = draft.write(&path, args.tsa.as_deref())?;
    if args.commit {
        perito_git::commit_one_file(project.root(), &packet_path, COMMIT_MESSAGE)?;
    }
    if !forecasts_first {
        packet.bytes = std::fs::read(&path)?;
        draw_forecast(&Forecast::of(&project, base, Some(packet), None))?;
    }
    let is_ignored: bool = options.out.is_none() && !args.commit && project.ignores(&packet_path);
    output::print(|terminal| {
        let done: &str = if args.commit {
            "Sealed and committed as"
        } else {
            "Sealed as"
        };
        terminal.blank();
        terminal.line(
            (style_of(Tone::Good), "✓ "),
            (BOLD, &format!("{done} {}", shown_path.display())),
        );
        if args.tsa.is_some() {
            terminal.field("Timestamp", PLAIN, &report.timestamp.message);
        }
        if is_ignored {
            let text = "Git ignores the packet, so `git add` leaves it out. Commit it with `perito seal --commit`.";
            terminal.field("Next", style_of(Tone::Bad), text);
        } else if !args.commit && options.out.is_none() {
            terminal.field("Next", PLAIN, "Commit the packet with the branch.");
        }
    })?;
    Ok(Exit::Success)
}

/// Prints what the packet would publish. `is_asking` adds the whole story, if that is shared.
fn show(draft: &Draft, path: &Path, share: Share, is_asking: bool) -> Result<()> {
    let receiver = draft.receiver();
    let input = Input::new(path.to_string_lossy(), draft.preview().to_vec());
    let evidence = perito_core::examine(input, &receiver)
        .pop()
        .context("the packet cannot be read back")?;
    let report: Report = evidence.report(&receiver);
    let story = if share == Share::All && is_asking {
        evidence.into_story(&report)
    } else {
        None
    };
    output::print(|terminal: &mut Terminal| {
        if let Some(story) = &story {
            let rows: Vec<usize> = (0..story.row_count()).collect();
            terminal::story(terminal, &report, story, None, &rows, true);
            terminal.blank();
        }
        terminal::preview(terminal, draft, &report, share);
    })
}

fn draw_forecast(forecast: &Result<Forecast>) -> Result<()> {
    output::print(|terminal| {
        terminal.blank();
        forecast::draw(terminal, forecast, "the work and the packet are committed");
    })
}
