//! `perito verify` on packets, against Testigo's verifier.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use perito_e2e::file_url;
use perito_testkit::unbase64;
use sha2::{Digest, Sha512};

use super::inputs::{self, MB};
use super::measure::{self, Figures, Subject, heading, take_turns, upstream_cells};

/// Calls upstream's verifier on a file, or on each file of a folder in one process.
const UPSTREAM_LOOP: &str = "
    const [verifier, path] = process.argv.slice(2);
    import(verifier).then(({ verifyPacket }) => {
        const files = fs.statSync(path).isDirectory() ? fs.readdirSync(path).map(name => `${path}/${name}`) : [path];
        for (const file of files) if (!verifyPacket(JSON.parse(fs.readFileSync(file, 'utf8'))).valid) process.exit(1);
    })";

fn ours(perito: &Path, input: PathBuf) -> Subject<'_> {
    measure::program(
        perito,
        vec!["verify".into(), input.into(), inputs::key_flag()],
        &[0],
    )
}

pub fn upstream(testigo: &Path, input: PathBuf) -> Subject<'static> {
    let verifier = file_url(&testigo.join("conformance/verify.mjs"));
    // Upstream's module runs its own command line if it is the first argument, so `bench` goes first.
    let arguments = vec![
        "-e".into(),
        UPSTREAM_LOOP.into(),
        "bench".into(),
        verifier.into(),
        input.into(),
    ];
    measure::program("node", arguments, &[0])
}

/// One SHA-512 pass over the payload, which no check of the signature can avoid.
fn hashing_floor(packet: &Path, copies: usize) -> Result<Subject<'static>> {
    let packet: serde_json::Value = std::fs::read_to_string(packet)?.parse()?;
    let payload = unbase64(&packet["envelope"]["payload"]);
    Ok(Box::new(move || {
        let start = Instant::now();
        for _ in 0..copies {
            black_box(Sha512::digest(black_box(&payload)));
        }
        Ok(Figures::time_only(start.elapsed()))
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
        let mut subjects = vec![ours(perito, input.clone()), hashing_floor(&packet, copies)?];
        if let Some(testigo) = testigo {
            subjects.push(upstream(testigo, input));
        }
        let figures = take_turns(&subjects, runs)?;
        let Figures {
            millis: time,
            mebibytes: memory,
        } = figures[0];
        let floor = figures[1].millis;
        let size = packet.metadata()?.len() as f64 * copies as f64 / 1_048_576.0;
        let upstream = upstream_cells(figures[0], figures.get(2));
        println!(
            "| {name} | {time:.1} ms | {memory:.0} MiB | {:.2} | {floor:.2} ms | {:.1} | {upstream} |",
            memory / size,
            time / floor
        );
    }
    Ok(())
}
