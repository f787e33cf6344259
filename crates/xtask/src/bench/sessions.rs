//! The review of many real sessions, against other tools that check an agent's claims, and the plugin's hook.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::inputs::{self, MB};
use super::measure::{Subject, heading, take_turns};
use super::scratch;

/// A program's name and path, and the arguments with which it reads every session in the home folder.
pub type Peer<'a> = (&'static str, &'a Path, &'static str);

pub fn against_peers(
    perito: &Path,
    transcripts: &Path,
    peers: &[Peer<'_>],
    runs: u8,
) -> Result<()> {
    let home = TempDir::new()?;
    scratch::create(home.path())?;
    let folder: PathBuf = home.path().join(".claude/projects/shop");
    fs::create_dir_all(&folder)?;
    let (mut count, mut bytes): (usize, u64) = (0, 0);
    for entry in fs::read_dir(transcripts)? {
        let entry = entry?;
        bytes += fs::copy(entry.path(), folder.join(entry.file_name()))?;
        count += 1;
    }
    let subject = |(name, program, arguments): &Peer<'_>| {
        let words = [program.into()]
            .into_iter()
            .chain(arguments.split(' ').map(OsString::from));
        // red-handed exits with 1 if it has a finding.
        let exits: &[i32] = if *name == "red-handed" { &[0, 1] } else { &[0] };
        scratch::program_with_exits(home.path(), words.collect(), exits)
    };
    let mut subjects: Vec<Subject<'_>> =
        vec![subject(&("perito", perito, "review ../.claude/projects"))];
    subjects.extend(peers.iter().map(subject));
    let figures = take_turns(&subjects, runs)?;
    let title: String = format!("{count} real sessions, {} MB", bytes / MB as u64);
    heading(&[&title, "Perito", "Peer", "Peer / Perito"]);
    for ((name, ..), theirs) in peers.iter().zip(&figures[1..]) {
        let (ours, theirs) = (figures[0].millis, theirs.millis);
        println!(
            "| {name} | {ours:.0} ms | {theirs:.0} ms | {:.1} |",
            theirs / ours
        );
    }
    Ok(())
}

pub fn stop_hook(perito: &Path, runs: u8) -> Result<()> {
    let home = TempDir::new()?;
    scratch::create(home.path())?;
    heading(&["The plugin's Stop hook", "Perito"]);
    for (name, transcript) in [
        ("5 MB of short steps", inputs::claude_code(5 * MB)?),
        ("50 MB of short steps", inputs::claude_code(50 * MB)?),
        ("50 MB, mostly output", inputs::mostly_output(50 * MB)?),
    ] {
        let payload = json!({ "hook_event_name": "Stop", "session_id": "bench", "transcript_path": transcript });
        fs::write(home.path().join("payload"), payload.to_string())?;
        let words: [OsString; 4] = [
            "sh".into(),
            "-c".into(),
            r#"exec "$0" hook plugin < ../payload"#.into(),
            perito.into(),
        ];
        let millis: f64 =
            take_turns(&[scratch::program(home.path(), words.into())], runs)?[0].millis;
        // The hook waits for a transcript that lacks its closing words, and never fails.
        ensure!(
            millis < 2000.0,
            "the hook gave up on {}",
            transcript.display()
        );
        println!("| {name} | {millis:.0} ms |");
    }
    Ok(())
}
