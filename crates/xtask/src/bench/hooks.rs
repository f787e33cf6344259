//! `perito hook`, against Testigo's hook and against `git status`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use perito_testkit::bulk;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::inputs::{self, MB};
use super::measure::{Figures, MORE_RUNS, Subject, heading, take_turns};
use super::scratch;
use crate::shell::{Run, find};

const FILES: usize = 20_000;
const FILES_PER_FOLDER: usize = 100;

pub fn run(perito: &Path, testigo: Option<&Path>, runs: u8) -> Result<()> {
    let runs = runs.saturating_mul(MORE_RUNS);
    against_upstream(perito, testigo, runs)?;
    against_git_status(perito, runs)
}

fn against_upstream(perito: &Path, testigo: Option<&Path>, runs: u8) -> Result<()> {
    heading(&[
        "Ordinary hook call",
        "Perito",
        "Testigo",
        "Testigo / Perito",
    ]);
    let mut hooks = vec![Hook::Perito(perito)];
    hooks.extend(testigo.map(Hook::Testigo));
    let large = inputs::cached("100-mb-ledger.jsonl", || {
        bulk::ledger(100 * MB).text().into()
    })?;
    let mut homes = Vec::new();
    for filling in [None, Some(&large)] {
        for &hook in &hooks {
            let home = Home::new(hook, 1)?;
            if let Some(filling) = filling {
                // Both hooks go on from the last line, and neither checks the chain before it.
                let mut ledger = File::options().append(true).open(home.ledger()?)?;
                std::io::copy(&mut File::open(filling)?, &mut ledger)?;
                ledger.sync_all()?;
            }
            homes.push(home);
        }
    }
    let mut subjects: Vec<Subject<'_>> = Vec::new();
    for home in &homes {
        subjects.push(Box::new(|| {
            let [before, after] = home.tool_use("ls src", "part_0")?;
            Ok(Figures::time_only((before + after) / 2))
        }));
    }

    let figures = take_turns(&subjects, runs)?;
    for (name, row) in ["Empty ledger", "100 MB ledger"]
        .iter()
        .zip(figures.chunks(hooks.len()))
    {
        let ours = row[0].millis;
        let upstream = match row.get(1) {
            Some(theirs) => format!("{:.1} ms | {:.1}", theirs.millis, theirs.millis / ours),
            None => "– | –".to_owned(),
        };
        println!("| {name} | {ours:.1} ms | {upstream} |");
    }
    Ok(())
}

fn against_git_status(perito: &Path, runs: u8) -> Result<()> {
    let home = Home::new(Hook::Perito(perito), FILES)?;
    let test_run = || {
        // The agent has edited a file since the last run.
        let path = home.project().join("src/part_0/module_0.py");
        File::options()
            .append(true)
            .open(path)?
            .write_all(b"pass\n")?;
        home.tool_use("pytest", "1 passed in 0.01s")
    };
    let subjects: [Subject<'_>; 3] = [
        Box::new(|| Ok(Figures::time_only(test_run()?[0]))),
        Box::new(|| Ok(Figures::time_only(test_run()?[1]))),
        Box::new(|| {
            let git = find("git").context("git is not installed")?;
            let start = Instant::now();
            home.command(git).args(["status", "--porcelain"]).read()?;
            Ok(Figures::time_only(start.elapsed()))
        }),
    ];
    let figures = take_turns(&subjects, runs)?;
    ensure!(
        fs::read_to_string(home.ledger()?)?.contains(r#""tree":"#),
        "the hook recorded no work tree"
    );
    let git = figures[2].millis;
    heading(&[
        "Hook call on 20,000 files",
        "Perito",
        "git status",
        "Perito / git status",
    ]);
    for (name, ours) in ["Before a test run", "After a test run"]
        .iter()
        .zip(&figures)
    {
        let ours = ours.millis;
        println!(
            "| {name} | {ours:.1} ms | {git:.1} ms | {:.2} |",
            ours / git
        );
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Hook<'a> {
    /// The path of the command.
    Perito(&'a Path),
    /// The path of a checkout.
    Testigo(&'a Path),
}

/// A scratch home folder with one project, in which a session has begun.
struct Home<'a> {
    folder: TempDir,
    hook: Hook<'a>,
}

impl<'a> Home<'a> {
    fn new(hook: Hook<'a>, files: usize) -> Result<Self> {
        let home = Self {
            folder: TempDir::new()?,
            hook,
        };
        for file in 0..files {
            let folder = home
                .project()
                .join(format!("src/part_{}", file / FILES_PER_FOLDER));
            fs::create_dir_all(&folder)?;
            fs::write(
                folder.join(format!("module_{file}.py")),
                format!("NUMBER = {file}\n"),
            )?;
        }
        scratch::create(home.folder.path())?;
        home.command("git")
            .args(["init", "-q", "-b", "main"])
            .read()?;
        if let Hook::Perito(perito) = hook {
            home.command(perito)
                .args(["init", "--agent", "claude-code"])
                .read()?;
        }
        // Git reads again every file that is as new as its index, which would slow both sides.
        std::thread::sleep(Duration::from_secs(1));
        home.command("sh")
            .args(["-c", "git add -A && git commit -qm Start"])
            .read()?;
        home.send("UserPromptSubmit", json!({ "prompt": "Fix the rounding." }))?;
        Ok(home)
    }

    fn project(&self) -> PathBuf {
        scratch::project(self.folder.path())
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = scratch::command(self.folder.path(), program.as_ref());
        command.env("CLAUDE_PROJECT_DIR", self.project());
        command
    }

    fn ledger(&self) -> Result<PathBuf> {
        let only_entry = |folder: &str| -> Result<PathBuf> {
            let mut entries = fs::read_dir(self.folder.path().join(folder))?;
            Ok(entries.next().context("the hook made no ledger")??.path())
        };
        match self.hook {
            Hook::Perito(_) => Ok(only_entry(".local/share/perito/projects")?.join("ledger.jsonl")),
            Hook::Testigo(_) => only_entry(".local/share/testigo/ledgers"),
        }
    }

    /// The times of the two hook calls around one shell command.
    fn tool_use(&self, command: &str, output: &str) -> Result<[Duration; 2]> {
        let ledger = self.ledger()?;
        let length = ledger.metadata()?.len();
        let mut payload = json!({
            "tool_name": "Bash",
            "tool_input": { "command": command },
            "tool_use_id": format!("toolu_{length}"),
        });
        let before = self.send("PreToolUse", payload.clone())?;
        payload["tool_response"] = json!({ "stdout": output, "stderr": "", "interrupted": false });
        let after = self.send("PostToolUse", payload)?;
        // A hook exits with 0 whatever happens, so only the ledger shows that it did its work.
        ensure!(
            ledger.metadata()?.len() > length,
            "the hook recorded nothing"
        );
        Ok([before, after])
    }

    fn send(&self, event: &str, mut payload: Value) -> Result<Duration> {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = "bench".into();
        payload["cwd"] = json!(self.project());
        // Given a full path, the program is started without a search or a fork.
        let mut command = match self.hook {
            Hook::Perito(perito) => self.command(perito),
            Hook::Testigo(_) => self.command(find("node").context("node is not installed")?),
        };
        match self.hook {
            Hook::Perito(_) => command.args(["hook", "claude-code"]),
            Hook::Testigo(checkout) => command
                .arg(checkout.join("cli/bin/testigo.mjs"))
                .arg("hook"),
        };
        let (input, mut writer) = std::io::pipe()?;
        writer.write_all(payload.to_string().as_bytes())?;
        drop(writer);
        let start = Instant::now();
        let status = command.stdin(input).stdout(Stdio::null()).status()?;
        ensure!(status.success(), "`{}` failed", command.line());
        Ok(start.elapsed())
    }
}
