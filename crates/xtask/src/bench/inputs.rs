//! The files that are measured. They are made once, under `target/bench`.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use perito_testkit::sigstore::Signing;
use perito_testkit::transcript::Codex;
use perito_testkit::{Key, Ledger, Packet, bulk, dsse, dunstan, pretty};
use serde_json::Value;

use crate::shell::root;

pub const MB: usize = 1_000_000;

/// The flag that trusts the key with which every input is signed.
pub fn key_flag() -> OsString {
    format!("--key={}", Key::sender().base64()).into()
}

pub fn key_file() -> Result<PathBuf> {
    cached("signer.pub", || Key::sender().openssh().into())
}

/// A file with the content that `make` gives, unless it is already there.
pub fn cached(name: &str, make: impl FnOnce() -> Vec<u8>) -> Result<PathBuf> {
    create_once(name, |path| Ok(fs::write(path, make())?))
}

/// A folder that `fill` writes into, unless it is already there.
pub fn cached_folder(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    create_once(name, |path| {
        if path.exists() {
            fs::remove_dir_all(path)?;
        }
        fs::create_dir(path)?;
        fill(path)
    })
}

fn create_once(name: &str, create: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = root().join("target/bench");
    let path = folder.join(name);
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        // It gets its name only when it is complete, so an interrupted run leaves no partial input.
        let unfinished = folder.join(format!("{name}.part"));
        create(&unfinished)?;
        fs::rename(&unfinished, &path)?;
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
    cached_folder(&format!("{count}-packets"), |folder| {
        for index in 0..count {
            fs::write(folder.join(format!("{index:05}.proofpack.json")), &packet)?;
        }
        Ok(())
    })
}

/// A packet with a finding, a stub and a redaction in about every twenty events, and its ledger.
pub fn with_findings(bytes: usize) -> Result<[PathBuf; 2]> {
    let ledger = || {
        let mut ledger = bulk::ledger_for_packet(bytes);
        for index in 0..ledger.lines.len() / 20 {
            ledger = ledger.bash(&format!("git push -f origin b{index}"));
        }
        ledger
    };
    let packet = || {
        let ledger = ledger();
        let mut packet = Packet::of(&ledger);
        for index in 0..ledger.lines.len() / 21 {
            packet = packet.stub(index * 20).redact_payload(index * 20 + 5);
        }
        packet.file()
    };
    Ok([
        cached(&format!("findings-{bytes}.proofpack.json"), packet)?,
        cached(&format!("{bytes}.jsonl"), || ledger().text().into())?,
    ])
}

pub fn receipt(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.receipt.json"), || bulk::receipt(bytes))
}

pub fn record(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.record.json"), || {
        pretty(&bulk::record(bytes / 430).statement())
    })
}

/// A record in canonical JSON, as Dunstan writes it, with its signature beside it.
pub fn signed_record(bytes: usize) -> Result<PathBuf> {
    let folder = cached_folder(&format!("{bytes}-signed-record"), |folder| {
        let (statement, signature) = bulk::record(bytes / 230).signed(&Key::sender());
        fs::write(folder.join("record.json"), dunstan::canonical(&statement))?;
        Ok(fs::write(folder.join("record.json.sig"), signature)?)
    })?;
    Ok(folder.join("record.json"))
}

/// A statement that is about `bytes` long in base64.
fn many_subjects(bytes: usize) -> Value {
    let mut statement = dsse::provenance("app", b"app");
    statement["subject"] = vec![statement["subject"][0].clone(); bytes / 136].into();
    statement
}

pub fn envelope(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.envelope.json"), || {
        pretty(&dsse::sign(&many_subjects(bytes), &Key::sender()))
    })
}

pub fn root_and_bundle(bytes: usize) -> Result<Vec<PathBuf>> {
    let root = cached("trusted_root.json", || {
        pretty(&Signing::of_file(b"").trusted_root())
    })?;
    let bundle = cached(&format!("{bytes}.sigstore.json"), || {
        pretty(&Signing::of_statement(&many_subjects(bytes)).bundle())
    })?;
    Ok(vec![root, bundle])
}

pub fn claude_code(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.claude-code.jsonl"), || {
        bulk::claude_code(bytes).text().into()
    })
}

pub fn codex(bytes: usize) -> Result<PathBuf> {
    cached(&format!("{bytes}.codex.jsonl"), || {
        bulk::codex(bytes).text().into()
    })
}

/// A session of Codex's that is nearly all output, in pieces of 16 KB. It is written bit by bit.
pub fn mostly_output(bytes: usize) -> Result<PathBuf> {
    create_once(&format!("{bytes}.output.jsonl"), |path| {
        let log: String =
            "tests/test_refund.py::test_rounding PASSED\n".repeat(380) + "380 passed in 0.61s";
        let mut turn = Codex::default().prompt("Go on.");
        for command in ["cat build.log", "pytest -v"].repeat(25) {
            turn = turn.command(command).exited(0, &log);
        }
        let turn: String = turn.says("All tests pass.").text();
        let mut file = fs::File::create(path)?;
        file.write_all(Codex::started().text().as_bytes())?;
        for number in 0..bytes.div_ceil(turn.len()) {
            file.write_all(
                turn.replace(":\"call_", &format!(":\"call_{number}_"))
                    .as_bytes(),
            )?;
        }
        Ok(())
    })
}

pub fn long_commands(bytes: usize) -> Result<PathBuf> {
    let command = "cd src && grep -rn 'total(' . | head -n 3; ".repeat(2300);
    commands(&format!("long-commands-{bytes}"), bytes / 133_000, |_| {
        command.clone()
    })
}

pub fn only_findings(bytes: usize) -> Result<PathBuf> {
    commands(&format!("only-findings-{bytes}"), bytes / 640, |number| {
        format!("rm tests/test_{number}.py")
    })
}

/// A packet whose agent runs this many shell commands.
pub fn commands(name: &str, count: usize, command: impl Fn(usize) -> String) -> Result<PathBuf> {
    cached(&format!("{name}.proofpack.json"), || {
        let mut ledger = Ledger::started();
        for number in 0..count {
            ledger = ledger.bash(&command(number));
        }
        Packet::of(&ledger.printed("")).file()
    })
}
