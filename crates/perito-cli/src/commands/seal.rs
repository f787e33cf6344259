//! `perito seal`: shows this branch's recorded work, and signs it as a packet.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use perito_core::report::Tone;
use perito_core::{Input, Report};
use perito_record::Project;
use perito_record::destination::{self, FileKind};
use perito_record::seal::{Draft, SealOptions};

use crate::exit::Exit;
use crate::forecast::{self, Forecast, NewPacket};
use crate::output;
use crate::terminal;
use crate::terminal::writer::{BOLD, PLAIN, style_of};

pub const EXIT_CODES: &str = "\
Exit codes:
  0  the packet is written, whatever its findings
  1  you did not confirm, and nothing was written
  2  there is nothing to seal, or it could not be signed or timestamped";

#[derive(clap::Args)]
pub struct Args {
    /// What the branch will be merged into [default: the remote's default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Leave out the payload of the event with this number; may be repeated
    #[arg(long, value_name = "SEQ", value_delimiter = ',')]
    redact: Vec<u64>,
    /// Get a timestamp from the RFC 3161 authority at this address
    #[arg(long, value_name = "URL")]
    tsa: Option<String>,
    /// Where to write the packet [default: .perito/evidence/BRANCH.proofpack.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not show the events, and do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = Project::containing(Path::new("."))?;
    let draft = Draft::new(
        &project,
        &SealOptions {
            base: args.base.clone(),
            redact: args.redact,
        },
    )?;
    let (path, shown_path) = match args.out {
        Some(path) => (path.clone(), path),
        None => (
            project.root().join(draft.default_path()),
            draft.default_path(),
        ),
    };
    destination::check(&path, FileKind::Packet)?;
    show(&draft, &shown_path, !args.yes)?;
    if !args.yes && !is_confirmed(&shown_path)? {
        output::remark(
            "nothing was written. To leave an event's content out, add --redact with its number. To seal without being asked, add --yes",
        );
        return Ok(Exit::Refused);
    }
    let mut packet = NewPacket::of(&draft);
    let report = draft.write(&path, args.tsa.as_deref())?;
    // Only the file has the timestamp, which a policy may require.
    if args.tsa.is_some() {
        packet.bytes = std::fs::read(&path)?;
    }
    let forecast = Forecast::of(&project, args.base.as_deref(), Some(packet));
    draw_result(&report, &shown_path, args.tsa.is_some(), &forecast)?;
    Ok(Exit::Success)
}

/// Prints the packet's report and, if asked, everything that it would publish.
fn show(draft: &Draft, path: &Path, with_story: bool) -> Result<()> {
    let receiver = draft.receiver();
    let input = Input::new(path.to_string_lossy(), draft.preview().to_vec());
    let evidence = perito_core::examine(input, &receiver)
        .pop()
        .context("the packet cannot be read back")?;
    let report = evidence.report(&receiver);
    let story = if with_story {
        evidence.into_story(&report)
    } else {
        None
    };
    output::print(|terminal| match &story {
        Some(story) => {
            let rows: Vec<usize> = (0..story.row_count()).collect();
            terminal::story(terminal, &report, story, None, &rows, true);
        }
        None => terminal::report(terminal, &report, false),
    })
}

fn is_confirmed(path: &Path) -> Result<bool> {
    let mut stderr = io::stderr();
    write!(
        stderr,
        "\nAnyone who can read the packet will see all of this. Write {}? [y/N] ",
        path.display()
    )?;
    stderr.flush()?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(stderr)?;
    }
    Ok(matches!(
        answer.trim().to_ascii_lowercase().as_str(),
        "y" | "yes"
    ))
}

fn draw_result(
    report: &Report,
    path: &Path,
    has_timestamp: bool,
    forecast: &Result<Forecast>,
) -> Result<()> {
    output::print(|terminal| {
        terminal.blank();
        terminal.line(
            (style_of(Tone::Good), "✓ "),
            (BOLD, &format!("Sealed as {}", path.display())),
        );
        if has_timestamp {
            terminal.field("Timestamp", PLAIN, &report.timestamp.message);
        }
        forecast::draw(terminal, forecast, "the work and the packet are committed");
        terminal.field("Next", PLAIN, "Commit the packet with the branch.");
    })
}
