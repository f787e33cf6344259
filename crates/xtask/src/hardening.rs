//! The long checks, which are run before a release and not on every change.

use std::path::Path;

use anyhow::Result;

use crate::shell::{Run, command, root};
use crate::{fixtures, fuzz_seeds, tools};

/// Runs each fuzz target, or only the one named, for this many seconds.
pub fn fuzz(only: Option<&str>, seconds: u32) -> Result<()> {
    tools::cargo_plugin("fuzz")?;
    for (target, seeds) in fuzz_seeds::all() {
        if only.is_some_and(|only| only != target) {
            continue;
        }
        let files = seeds
            .into_iter()
            .enumerate()
            .map(|(index, seed)| (format!("seed-{index}"), seed));
        fixtures::write(
            &Path::new("crates/perito-fuzz/corpus").join(target),
            files.collect(),
        )?;
        // Perito has no unsafe code, so a sanitizer would find little. Leaving it out lets this run on
        // stable Rust.
        let options =
            format!("-max_total_time={seconds} -timeout=10 -print_final_stats=1 -verbosity=0");
        command(&format!(
            "cargo fuzz run --fuzz-dir crates/perito-fuzz --sanitizer none --debug-assertions --release {target} -- {options}"
        ))
        // The target `hook` records, and must not do so in the user's own folders.
        .env("XDG_DATA_HOME", root().join("target/fuzz-home"))
        .env_remove("CLAUDE_PROJECT_DIR")
.env_remove("COPILOT_PROJECT_DIR")
.env_remove("GEMINI_PROJECT_DIR")
.env_remove("OPENCODE_PROJECT_DIR")
        .run()?;
    }
    Ok(())
}

/// Changes the core's checks one operator at a time, and lists each change that no test notices.
pub fn mutants() -> Result<()> {
    tools::cargo_plugin("mutants")?;
    tools::peers()?;
    let core = command("cargo mutants --workspace").run();
    // These rules are tested through the command, against real git repositories.
    let repository = command(
        "cargo mutants --package perito-core --no-config --output target --test-package perito-cli \
         --file **/repository/*.rs --file **/crosscheck/commits.rs --file **/gate/*.rs -- -- repository:: gate::",
    )
    .run();
    core.and(repository)
}

/// Checks the dependencies' licences and sources, and that the crates can be packaged.
pub fn audit() -> Result<()> {
    tools::cargo_plugin("deny")?;
    command("cargo deny --workspace check licenses bans sources").run()?;
    let published = [
        "encoding", "evidence", "session", "review", "core", "git", "record", "handback", "cli",
    ];
    command("cargo package --locked")
        .args(published.map(|name| format!("--package=perito-{name}")))
        .run()
}
