//! Whole runs of the command line, with every check and finding on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use perito_e2e::file_url;
use perito_testkit::{Key, unbase64};
use sha2::{Digest, Sha512};

use super::inputs::{self, MB};
use super::{Subject, heading, take_turns, upstream_cells};
use crate::tools;

/// Calls upstream's verifier on a file, or on each file of a folder in one process.
const UPSTREAM_LOOP: &str = "
    const [verifier, path] = process.argv.slice(2);
    import(verifier).then(({ verifyPacket }) => {
        const files = fs.statSync(path).isDirectory() ? fs.readdirSync(path).map(name => `${path}/${name}`) : [path];
        for (const file of files) if (!verifyPacket(JSON.parse(fs.readFileSync(file, 'utf8'))).valid) process.exit(1);
    })";

/// Runs a program under GNU time, which reports its peak memory.
fn timed<'a>(program: impl AsRef<OsStr> + 'a, arguments: Vec<PathBuf>) -> Subject<'a> {
    Box::new(move || {
        let mut command = Command::new(tools::gnu_time()?);
        command
            .args(["--format", "%M"])
            .arg(&program)
            .args(&arguments)
            .stdout(Stdio::null());
        let start = Instant::now();
        let output = command.output()?;
        let (millis, report) = (
            start.elapsed().as_secs_f64() * 1000.0,
            String::from_utf8_lossy(&output.stderr),
        );
        // 3 is for unsigned evidence. Anything else would time a refusal.
        ensure!(
            matches!(output.status.code(), Some(0 | 3)),
            "{arguments:?} did not pass: {report}"
        );
        Ok([
            millis,
            report
                .lines()
                .last()
                .context("no report from time")?
                .parse::<f64>()?
                / 1024.0,
        ])
    })
}

fn ours(perito: &Path, arguments: Vec<PathBuf>, is_signed: bool) -> Subject<'_> {
    let key = is_signed.then(|| format!("--key={}", Key::sender().base64()).into());
    timed(
        perito,
        ["verify".into()]
            .into_iter()
            .chain(arguments)
            .chain(key)
            .collect(),
    )
}

/// One SHA-512 pass over the payload, which no check of the signature can avoid.
fn hashing_floor(packet: &Path, copies: usize) -> Result<Subject<'static>> {
    let payload = unbase64(
        &std::fs::read_to_string(packet)?.parse::<serde_json::Value>()?["envelope"]["payload"],
    );
    Ok(Box::new(move || {
        let start = Instant::now();
        (0..copies)
            .for_each(|_| _ = std::hint::black_box(Sha512::digest(std::hint::black_box(&payload))));
        Ok([start.elapsed().as_secs_f64() * 1000.0, 0.0])
    }))
}

pub fn against_upstream(perito: &Path, testigo: Option<&Path>, runs: u8) -> Result<()> {
    heading(&[
        "Input",
        "Perito",
        "Peak memory",
        "Memory / input",
        "Hashing floor",
        "Perito / floor",
        "Upstream",
        "Its memory",
        "Upstream / Perito",
    ]);
    for (name, bytes, copies) in [
        ("10 KB", 10_000, 1),
        ("10 MB", 10 * MB, 1),
        ("100 MB", 100 * MB, 1),
        ("1,000 × 10 KB", 10_000, 1000),
    ] {
        let packet = inputs::packet(bytes)?;
        let input = if copies == 1 {
            packet.clone()
        } else {
            inputs::folder(copies)?
        };
        let mut subjects = vec![
            ours(perito, vec![input.clone()], true),
            hashing_floor(&packet, copies)?,
        ];
        subjects.extend(testigo.map(|testigo| {
            // The first argument keeps upstream's module from taking itself for the main script.
            let verifier = file_url(&testigo.join("conformance/verify.mjs"));
            timed(
                "node",
                vec![
                    "-e".into(),
                    UPSTREAM_LOOP.into(),
                    "bench".into(),
                    verifier.into(),
                    input,
                ],
            )
        }));
        let figures = take_turns(&subjects, runs)?;
        let ([time, memory], [floor, _]) = (figures[0], figures[1]);
        let size = packet.metadata()?.len() as f64 * copies as f64 / 1_048_576.0;
        let upstream = upstream_cells(time, figures.get(2));
        println!(
            "| {name} | {time:.1} ms | {memory:.0} MiB | {:.2} | {floor:.2} ms | {:.1} | {upstream} |",
            memory / size,
            time / floor
        );
    }
    Ok(())
}

pub fn scaling(perito: &Path, runs: u8) -> Result<()> {
    type Arguments = fn(usize) -> Result<Vec<PathBuf>>;
    let cases: [(&str, bool, Arguments); 7] = [
        ("Packet", true, |bytes| Ok(vec![inputs::packet(bytes)?])),
        ("Packet with findings", true, |bytes| {
            inputs::troubled(bytes).map(|[packet, _]| vec![packet])
        }),
        ("The same, `--with` its ledger", true, |bytes| {
            inputs::troubled(bytes).map(|[packet, ledger]| vec![packet, "--with".into(), ledger])
        }),
        ("That ledger", false, |bytes| {
            inputs::troubled(bytes).map(|[_, ledger]| vec![ledger])
        }),
        ("Proctor receipt", false, |bytes| {
            Ok(vec![inputs::receipt(bytes)?])
        }),
        ("Dunstan record", false, |bytes| {
            Ok(vec![inputs::record(bytes)?])
        }),
        ("DSSE envelope", true, |bytes| {
            Ok(vec![inputs::envelope(bytes)?])
        }),
    ];
    heading(&["Input", "10 MB", "100 MB", "Ratio", "Peak memory at 100 MB"]);
    for (name, is_signed, arguments) in cases {
        let subjects = [
            ours(perito, arguments(10 * MB)?, is_signed),
            ours(perito, arguments(100 * MB)?, is_signed),
        ];
        let figures = take_turns(&subjects, runs)?;
        let ([small, _], [large, memory]) = (figures[0], figures[1]);
        println!(
            "| {name} | {small:.0} ms | {large:.0} ms | {:.1} | {memory:.0} MiB |",
            large / small
        );
    }
    Ok(())
}
