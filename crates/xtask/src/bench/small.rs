//! Each command on a small input, against `perito --version`, which only starts and stops.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, ensure};
use perito_testkit::authority::Authority;
use tempfile::TempDir;

use super::measure::{Figures, MORE_RUNS, Subject, heading, take_turns};
use super::{inputs, scratch};
use crate::shell::{Run, root};

/// Each row's name and arguments. Every one of them exits with 0.
const COMMANDS: [(&str, &str); 17] = [
    ("`--version`", "--version"),
    (
        "`verify`, a packet of 10 KB",
        "verify ../packet.json --allow-unconfirmed",
    ),
    (
        "`verify`, the README's packet",
        "verify ../refund-fix.proofpack.json --key ../signer.pub",
    ),
    (
        "`verify`, with a timestamp",
        "verify ../timestamped.proofpack.json --key ../signer.pub --tsa-certs ../timestamp-root.pem",
    ),
    (
        "`verify`, a receipt",
        "verify ../passed.receipt.json --allow-unconfirmed",
    ),
    (
        "`verify`, a record",
        "verify ../record.json --allow-unconfirmed",
    ),
    (
        "`verify`, an envelope",
        "verify ../provenance.intoto.jsonl --key ../signer.pub",
    ),
    ("`review`", "review ../session.transcript.jsonl"),
    (
        "`show`",
        "show ../refund-fix.proofpack.json --key ../signer.pub",
    ),
    (
        "`extract`",
        "extract ../refund-fix.proofpack.json statement",
    ),
    (
        "`timestamp`",
        "timestamp ../token --data ../packet.json --tsa-certs ../authority.pem",
    ),
    ("`init`, run again", "init"),
    ("`status`", "status"),
    ("`seal`", "seal --yes --out ../sealed.json"),
    ("`gate`", "gate"),
    ("`handback template`", "handback template"),
    ("`run`", "run -- true"),
];

pub fn against_version(perito: &Path, runs: u8) -> Result<()> {
    let home = TempDir::new()?;
    write_inputs(perito, home.path())?;
    let mut subjects: Vec<Subject<'_>> = Vec::new();
    for (_, arguments) in COMMANDS {
        subjects.push(Box::new(|| time(perito, home.path(), arguments)));
    }
    let figures = take_turns(&subjects, runs.saturating_mul(MORE_RUNS))?;
    heading(&["Command", "Time", "Times `--version`"]);
    for ((name, _), Figures { millis, .. }) in COMMANDS.iter().zip(&figures) {
        println!(
            "| {name} | {millis:.1} ms | {:.1} |",
            millis / figures[0].millis
        );
    }
    Ok(())
}

fn time(perito: &Path, home: &Path, arguments: &str) -> Result<Figures> {
    let mut command = scratch::command(home, perito);
    command
        .args(arguments.split(' '))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status()?;
    let elapsed = start.elapsed();
    ensure!(status.success(), "`{}` failed", command.line());
    Ok(Figures::time_only(elapsed))
}

/// Puts the examples in the home folder, beside a project with one sealed change.
fn write_inputs(perito: &Path, home: &Path) -> Result<()> {
    for entry in fs::read_dir(root().join("examples"))? {
        let entry = entry?;
        fs::copy(entry.path(), home.join(entry.file_name()))?;
    }
    let packet = fs::read(inputs::packet(10_000)?)?;
    let authority = Authority::default();
    fs::write(home.join("token"), authority.response(&packet))?;
    fs::write(home.join("authority.pem"), authority.root_pem())?;
    fs::write(home.join("packet.json"), packet)?;
    super::gate::seal_a_branch(perito, home, 1, 1)
}
