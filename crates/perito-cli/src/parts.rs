//! `timestamp` and `extract`: the commands about one part of the evidence.

use std::path::Path;

use anyhow::{Context, Result, bail};
use perito_core::{
    Imprint, Part, TimestampReport, TimestampStatus, Trust, Verdict, limits, render, text,
};

use crate::args::{Reading, TimestampArgs};
use crate::exit::Exit;
use crate::{files, output, receiver, terminal, verifier};

pub fn timestamp(args: &TimestampArgs) -> Result<Exit> {
    let mut trust = Trust::default();
    receiver::add_certificates(&mut trust, &args.tsa_certs)?;
    let token = files::read_small(&args.token)?;
    let timestamp = match (&args.digest, &args.data) {
        (Some(digest), _) => {
            let digest = hex::decode(digest.trim())
                .ok()
                .filter(|digest| [20, 28, 32, 48, 64].contains(&digest.len()));
            TimestampReport::check_file(
                &token,
                Imprint::Digest(&digest.context("--digest: expected a whole digest in hex")?),
                &trust,
            )
        }
        (None, data) => {
            let data = files::read_up_to(
                data.as_deref().context("give --digest or --data")?,
                limits::FILE_BYTES,
            )?;
            let data = data.with_context(|| {
                format!(
                    "--data: The file is over the limit of {} MiB; give its --digest.",
                    limits::FILE_BYTES >> 20
                )
            })?;
            TimestampReport::check_file(&token, Imprint::Data(&data), &trust)
        }
    };
    if args.json || args.format == "json" {
        output::print(false, |page| page.raw(&(render::json(&timestamp) + "\n")))?;
    } else if !args.quiet {
        output::print(true, |page| terminal::timestamp(page, &timestamp))?;
    }
    Ok(match timestamp.status {
        TimestampStatus::Verified => Exit::Success,
        TimestampStatus::Declared => Exit::Unconfirmed,
        TimestampStatus::None | TimestampStatus::Mismatch | TimestampStatus::Invalid => {
            Exit::Refused
        }
    })
}

pub fn extract(path: &Path, part: Part, args: &Reading) -> Result<Exit> {
    let receiver = receiver::for_reading(args)?;
    let found = verifier::examine(path, args.sig.as_deref(), false, &receiver)?;
    let mut exit = Exit::Success;
    for evidence in &found {
        let (report, bytes) = (evidence.report(&receiver), evidence.unverified_part(part));
        if !report.is_intact() {
            output::remark(&format!(
                "{} is {}. {}",
                report.place(),
                report.verdict,
                report.answers.intact.text
            ));
            // An envelope's statement can be wanted before its key is known.
            if report.verdict != Verdict::Unchecked || bytes.is_none() {
                exit = Exit::Refused;
            }
        } else if bytes.is_none() {
            bail!("{} has no {part}", report.place());
        }
        if let Some(counts) = report
            .counts
            .filter(|counts| part == Part::Ledger && counts.recomputed < counts.entries)
        {
            output::remark(&format!(
                "these lines will not verify as a ledger: {} left out, as a stub has no line, and {} redacted",
                text::plural(counts.stubs, "event"),
                counts.redacted
            ));
        }
        output::write_bytes(&bytes.unwrap_or_default())?;
        // Several statements make a stream of JSON values.
        if found.len() > 1 && part == Part::Statement {
            output::write_bytes(b"\n")?;
        }
    }
    Ok(exit)
}
