//! A long git history, and packets that account for all of it.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use perito_testkit::{Ledger, Packet};

use super::inputs::cached_folder;
use crate::shell::{Run, command};

const FILES_PER_COMMIT: usize = 4;
const FILES_PER_FOLDER: usize = 100;

/// Makes a folder that holds `repo`, in which this many commits follow the tag `base`, and `packets`,
/// which share those commits evenly.
pub fn with_packets(commits: usize, packets: usize) -> Result<PathBuf> {
    cached_folder(&format!("{commits}-commits-{packets}-packets"), |folder| {
        let ids = import(folder, commits)?;
        fs::create_dir(folder.join("packets"))?;
        let numbered: Vec<_> = ids.iter().enumerate().collect();
        for (index, share) in numbered.chunks(commits / packets).enumerate() {
            // Packets that began with the same event would be a fork.
            let mut ledger = Ledger::default().prompt(&format!("Task {index}"));
            for (number, id) in share {
                let files = files_of(*number);
                let files: Vec<_> = files.iter().map(String::as_str).collect();
                let added: Vec<_> = files.iter().map(|file| ("A", *file)).collect();
                ledger = ledger
                    .prompt("Add the next modules.")
                    .commit(id, "Add modules", &files)
                    .end_turn("Added.", &added);
            }
            let name = format!("packets/{index:04}.proofpack.json");
            fs::write(folder.join(name), Packet::of(&ledger).file())?;
        }
        Ok(())
    })
}

/// The new files of one commit.
fn files_of(commit: usize) -> Vec<String> {
    let first = commit * FILES_PER_COMMIT;
    (first..first + FILES_PER_COMMIT)
        .map(|file| format!("src/part_{}/module_{file}.py", file / FILES_PER_FOLDER))
        .collect()
}

/// Builds the repository with `git fast-import`, and returns the ids after the base, oldest first.
fn import(folder: &Path, commits: usize) -> Result<Vec<String>> {
    const COMMIT: &str = "commit refs/heads/main\ncommitter Bench <bench@example.com> 1790000000 +0000\ndata 5\nwork\n";
    let mut stream = format!("{COMMIT}\nreset refs/tags/base\nfrom refs/heads/main\n\n");
    for commit in 0..commits {
        stream.push_str(COMMIT);
        for file in files_of(commit) {
            // Each file holds its own name.
            writeln!(stream, "M 644 inline {file}\ndata {}\n{file}", file.len())?;
        }
    }
    let stream_file = folder.join("import");
    fs::write(&stream_file, stream)?;

    let repository = folder.join("repo");
    command("git init --quiet --initial-branch main")
        .arg(&repository)
        .run()?;
    command("git fast-import --quiet")
        .current_dir(&repository)
        .stdin(File::open(stream_file)?)
        .run()?;
    let ids = command("git rev-list --reverse base..main")
        .current_dir(&repository)
        .read()?;
    Ok(ids.lines().map(str::to_owned).collect())
}
