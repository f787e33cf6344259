//! Each line is the end of a hook's payload. Whatever the payloads hold, the ledger must stay intact.
//!
//! The project and the ledger are under `$XDG_DATA_HOME`, which `cargo xtask fuzz` sets to a scratch
//! folder. Each payload starts with the members that name folders, so the input cannot choose others.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use perito_record::hook::witness;
use perito_session::agents::{self, Agent};
use perito_testkit::json;

static DATA_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("XDG_DATA_HOME").unwrap());
    assert!(folder.ends_with("fuzz-home"), "use `cargo xtask fuzz hook`");
    let mut init = Command::new("git");
    init.args(["init", "--quiet"]).arg(folder.join("project"));
    assert!(init.status().unwrap().success());
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let store: PathBuf = DATA_FOLDER.join("perito");
    drop(fs::remove_dir_all(&store));
    let start: String = format!(
        r#"{{"session_id":"s","cwd":{},"sessionId":"s","transcriptPath":null,"transcript_path":null,"agent_transcript_path":null,"#,
        json!(DATA_FOLDER.join("project"))
    );
    let names: Vec<&str> = agents::all().map(|agent| agent.name).collect();
    let agent: Agent = Agent::named(names[bytes.len() % names.len()]).unwrap();
    for line in bytes.split(|byte| *byte == b'\n').take(4) {
        witness(agent, &[start.as_bytes(), line].concat());
    }
    for project in fs::read_dir(store.join("projects")).into_iter().flatten() {
        let ledger: Vec<u8> =
            fs::read(project.unwrap().path().join("ledger.jsonl")).unwrap_or_default();
        if !ledger.is_empty() {
            assert_eq!(perito_fuzz::file(&ledger)[0].valid, Some(true));
        }
    }
});
