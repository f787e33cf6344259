//! The files that are measured. They are made once, under `target/bench`.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use perito_testkit::{Key, Packet, bulk, dsse, pretty};

use crate::shell::root;

pub const MB: usize = 1_000_000;

fn cached(name: &str, make: impl FnOnce() -> Vec<u8>) -> Result<PathBuf> {
    let path = root().join("target/bench").join(name);
    if !path.exists() {
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        // Under another name until it is whole, so that an interrupted run leaves no half a file.
        fs::write(path.with_extension("part"), make())?;
        fs::rename(path.with_extension("part"), &path)?;
    }
    Ok(path)
}

pub fn packet(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.proofpack.json"), || {
        Packet::of(&bulk::ledger_for_packet(bytes)).file()
    })
}

/// A folder of packets of 10 KB.
pub fn folder(count: usize) -> Result<PathBuf> {
    let packet = fs::read(packet(10_000)?)?;
    (0..count).try_for_each(|index| {
        cached(
            &format!("{count}-packets/{index:05}.proofpack.json"),
            || packet.clone(),
        )
        .map(drop)
    })?;
    Ok(root().join(format!("target/bench/{count}-packets")))
}

/// A packet with a finding, a stub and a redaction in about every twenty events, and its ledger.
pub fn troubled(bytes: usize) -> Result<[PathBuf; 2]> {
    let ledger = || {
        let base = bulk::ledger_for_packet(bytes);
        (0..base.lines.len() / 20).fold(base, |ledger, index| {
            ledger.bash(&format!("git push -f origin b{index}"))
        })
    };
    let packet = || {
        let ledger = ledger();
        (0..ledger.lines.len() / 21)
            .fold(Packet::of(&ledger), |packet, index| {
                packet.stub(index * 20).redact_payload(index * 20 + 5)
            })
            .file()
    };
    Ok([
        cached(&format!("troubled-{bytes}.proofpack.json"), packet)?,
        cached(&format!("{bytes}.jsonl"), || ledger().text().into())?,
    ])
}

pub fn receipt(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.receipt.json"), || bulk::receipt(bytes))
}

pub fn record(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.record.json"), || bulk::record(bytes))
}

pub fn envelope(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.envelope.json"), || {
        let mut statement = dsse::provenance("app", b"app");
        statement["subject"] = vec![statement["subject"][0].clone(); bytes / 136].into();
        pretty(&dsse::sign(&statement, &Key::sender()))
    })
}
