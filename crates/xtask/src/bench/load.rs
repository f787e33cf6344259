//! The command under load: many of something other than bytes, or one extreme input.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;
use perito_testkit::authority::{Authority, AuthorityKey, Party};
use perito_testkit::{Key, Ledger, Packet, bulk, dsse, json, pretty, saved, sha256};

use super::inputs::{self, MB, cached, cached_folder};
use super::measure::{self, heading, take_turns};
use super::repository;

type Arguments = Vec<OsString>;

const SUCCESS: &[i32] = &[0];
const REFUSED: &[i32] = &[1];

/// Two runs that differ in one count, so that their ratio shows how the cost grows with it.
struct Pair {
    name: &'static str,
    counts: [usize; 2],
    arguments: fn(usize) -> Result<Arguments>,
}

const PAIRS: [Pair; 5] = [
    Pair {
        name: "`--repo --base`: commits of 4 files, 25 to a packet",
        counts: [500, 5000],
        arguments: |commits| against_repository(commits, commits / 25),
    },
    Pair {
        name: "`--repo --base`: commits of 4 files, all in one packet",
        counts: [500, 5000],
        arguments: |commits| against_repository(commits, 1),
    },
    Pair {
        name: "Packets `--with` as many transcripts",
        counts: [100, 300],
        arguments: with_transcripts,
    },
    Pair {
        name: "Certificates, for 300 timestamped packets",
        counts: [1, 145],
        arguments: with_certificates,
    },
    Pair {
        name: "Signers, for 100 envelopes",
        counts: [1, 5000],
        arguments: with_signers,
    },
];

/// A run on one extreme input, for which memory is the main concern.
struct Single {
    name: &'static str,
    exit_codes: &'static [i32],
    arguments: fn() -> Result<Arguments>,
}

const SINGLES: [Single; 3] = [
    Single {
        name: "`--with` a folder that has six unrelated packets of 50 MB",
        exit_codes: SUCCESS,
        arguments: with_unrelated_packets,
    },
    Single {
        name: "One ledger line, then 2.9 million lines of `x` (5.8 MB)",
        exit_codes: REFUSED,
        arguments: ledger_then_junk,
    },
    Single {
        name: "One shell command of 20 MB",
        exit_codes: SUCCESS,
        arguments: one_long_command,
    },
];

pub fn run(perito: &Path, runs: u8) -> Result<()> {
    heading(&["What grows", "Counts", "Time", "Ratio", "Peak memory"]);
    for Pair {
        name,
        counts: [few, many],
        arguments,
    } in PAIRS
    {
        let subjects = [
            measure::program(perito, arguments(few)?, SUCCESS),
            measure::program(perito, arguments(many)?, SUCCESS),
        ];
        let figures = take_turns(&subjects, runs)?;
        let small = figures[0];
        let large = figures[1];
        println!(
            "| {name} | {few}, {many} | {:.0} ms, {:.0} ms | {:.1} | {:.0} MiB, {:.0} MiB |",
            small.millis,
            large.millis,
            large.millis / small.millis,
            small.mebibytes,
            large.mebibytes
        );
    }
    heading(&["Input", "Time", "Peak memory"]);
    for Single {
        name,
        exit_codes,
        arguments,
    } in SINGLES
    {
        let subject = measure::program(perito, arguments()?, exit_codes);
        let figures = take_turns(&[subject], runs)?[0];
        println!(
            "| {name} | {:.0} ms | {:.0} MiB |",
            figures.millis, figures.mebibytes
        );
    }
    Ok(())
}

/// `perito verify` on `path` with the usual sender's key, and with flags that each take a path.
fn verify(path: &Path, flags: &[(&str, &Path)]) -> Arguments {
    let mut arguments = vec!["verify".into(), path.into(), inputs::key_flag()];
    for (flag, value) in flags {
        arguments.extend([flag.into(), value.into()]);
    }
    arguments
}

fn against_repository(commits: usize, packets: usize) -> Result<Arguments> {
    let folder = repository::with_packets(commits, packets)?;
    let mut arguments = verify(&folder.join("packets"), &[("--repo", &folder.join("repo"))]);
    arguments.push("--base=base".into());
    Ok(arguments)
}

/// Each packet commits to the start of its own transcript, which has grown since.
fn with_transcripts(count: usize) -> Result<Arguments> {
    let folder = cached_folder(&format!("{count}-transcripts"), |folder| {
        fs::create_dir(folder.join("packets"))?;
        fs::create_dir(folder.join("transcripts"))?;
        for index in 0..count {
            let line = format!(
                "{}\n",
                json!({ "type": "user", "session": index, "text": "word ".repeat(40) })
            );
            let recorded = line.repeat(500 + index);
            let name = format!("transcripts/{index:04}.jsonl");
            let reference = json!({
                "source": "claude-code-transcript",
                "uri": name,
                "sha256": sha256(&recorded),
                "bytes": recorded.len(),
            });
            let ledger = Ledger::default().prompt(&format!("Task {index}")).event(
                "external_evidence",
                "system",
                reference,
            );
            fs::write(folder.join(name), recorded + &line)?;
            let name = format!("packets/{index:04}.proofpack.json");
            fs::write(folder.join(name), Packet::of(&ledger).file())?;
        }
        Ok(())
    })?;
    Ok(verify(
        &folder.join("packets"),
        &[("--with", &folder.join("transcripts"))],
    ))
}

/// The authority's root comes last, after other self-signed roots, as in a system's bundle.
fn with_certificates(count: usize) -> Result<Arguments> {
    let authority = Authority::default();
    let packets = cached_folder("300-timestamped", |folder| {
        for index in 0..300 {
            let ledger = Ledger::default().prompt(&format!("Task {index}"));
            let stamped = Packet::stamp(Packet::of(&ledger).sign(&Key::sender()), &authority);
            fs::write(
                folder.join(format!("{index:04}.proofpack.json")),
                pretty(&stamped),
            )?;
        }
        Ok(())
    })?;
    let certificates = cached(&format!("{count}-roots.pem"), || {
        let mut bundle = String::new();
        for number in 1..count {
            let root = Party::issuer(&format!("Root {number}"), AuthorityKey::p384(seed(number)));
            bundle += &saved::pem("CERTIFICATE", &root.certificate_from(&root), 64);
        }
        (bundle + &authority.root_pem()).into()
    })?;
    let mut arguments = verify(&packets, &[("--tsa-certs", &certificates)]);
    arguments.push("--require=timestamp".into());
    Ok(arguments)
}

/// The key that signed comes last in the list.
fn with_signers(count: usize) -> Result<Arguments> {
    let envelopes = cached_folder("100-envelopes", |folder| {
        for index in 0..100 {
            let statement = dsse::provenance(&format!("app-{index}"), b"app");
            let envelope = pretty(&dsse::sign(&statement, &Key::sender()));
            fs::write(folder.join(format!("{index:04}.json")), envelope)?;
        }
        Ok(())
    })?;
    let list = cached(&format!("{count}-signers.txt"), || {
        let others = (1..count).map(|number| Key::from_seed(seed(number)));
        let keys = others.chain([Key::sender()]);
        let lines = keys.map(|key| format!("someone@example.com {}\n", key.openssh()));
        lines.collect::<String>().into()
    })?;
    Ok(vec![
        "verify".into(),
        envelopes.into(),
        "--allowed-signers".into(),
        list.into(),
    ])
}

fn seed(number: usize) -> [u8; 32] {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&(number as u64).to_le_bytes());
    seed
}

/// The folder also has the packet's own ledger, since a folder in which nothing matches is refused.
fn with_unrelated_packets() -> Result<Arguments> {
    let ledger = Ledger::started();
    let packet = cached("one-prompt.proofpack.json", || Packet::of(&ledger).file())?;
    let folder = cached_folder("unrelated-packets", |folder| {
        let unrelated = Packet::of(&bulk::ledger_for_packet(50 * MB)).file();
        for index in 0..6 {
            fs::write(folder.join(format!("{index}.proofpack.json")), &unrelated)?;
        }
        Ok(fs::write(folder.join("ledger.jsonl"), ledger.text())?)
    })?;
    Ok(verify(&packet, &[("--with", &folder)]))
}

fn ledger_then_junk() -> Result<Arguments> {
    let ledger = cached("ledger-then-junk.jsonl", || {
        (Ledger::started().text() + &"x\n".repeat(2_900_000)).into()
    })?;
    Ok(vec!["verify".into(), ledger.into()])
}

fn one_long_command() -> Result<Arguments> {
    let packet = inputs::commands("long-command", 1, |_| "echo word; ".repeat(20 * MB / 11))?;
    Ok(verify(&packet, &[]))
}
