//! A scratch home with a small Python project in it, and agents whose commands really run.

use std::cell::Cell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{PERITO, Ran};

pub const TESTS: &str = "python3 -m unittest";
pub const BROKEN: &str = "int(cents * share)";
pub const MENDED: &str = "int(cents * share + 0.5)";
pub const PACKET: &str = ".perito/evidence/fix.proofpack.json";

const TEST_FILE: &str = "import unittest

from refund import refund


class Refunds(unittest.TestCase):
    def test_half_cent(self):
        self.assertEqual(refund(101, 0.5), 51)

    def test_whole(self):
        self.assertEqual(refund(100, 0.5), 50)
";

/// The project is `shop`, in the home folder of the user `dana`. One of its two tests fails.
pub struct Workplace {
    folder: TempDir,
    calls: Cell<usize>,
}

impl Workplace {
    /// On `main`, with one commit and without `perito init`.
    pub fn bare() -> Self {
        let place = Self {
            folder: TempDir::new().unwrap(),
            calls: Cell::new(0),
        };
        place.write(
            "refund.py",
            &format!("def refund(cents, share):\n    return {BROKEN}\n"),
        );
        place.write("tests/__init__.py", "");
        place.write("tests/test_refund.py", TEST_FILE);
        place.write(".gitignore", "__pycache__/\n.env\n");
        place.write(
            "../.gitconfig",
            "[user]\nname = Test\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        );
        place
            .sh("git init -q && git add -A && git commit -qm Start")
            .exits(0);
        place
    }

    /// Set up with `perito init`, and on the new branch `fix`.
    pub fn new() -> Self {
        let place = Self::bare();
        place
            .sh("perito init && git add -A && git commit -qm 'Add Perito' && git switch -qc fix")
            .exits(0);
        place
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("dana")
    }

    pub fn project(&self) -> PathBuf {
        self.home().join("shop")
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.project().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.project().join(path)).unwrap()
    }

    /// A program in the project's folder, with nothing in its environment but a path and the scratch home.
    pub fn command(&self, program: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(PERITO).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.home())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        // Python would take a file that is edited within the second, and keeps its size, for unchanged.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command.current_dir(self.project()).stdin(Stdio::null());
        command
    }

    pub fn sh(&self, script: &str) -> Ran {
        Ran::of(self.command("bash").args(["-c", script]))
    }

    /// Runs `perito`, which must succeed, and returns the `socket` calls of it and its child processes.
    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn socket_calls(&self, arguments: &str) -> Vec<String> {
        self.sh(&format!(
            "strace -f -e trace=socket -o ../trace perito {arguments}"
        ))
        .exits(0);
        // strace also writes lines about signals, exits, and threads that end in the middle of a call.
        self.read("../trace")
            .lines()
            .filter(|line| line.contains("socket("))
            .map(str::to_owned)
            .collect()
    }

    pub fn start_hook(&self, agent: &str, payload: &[u8]) -> Child {
        let mut command = self.command(PERITO);
        command
            .args(["hook", agent])
            .env("CLAUDE_PROJECT_DIR", self.project());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(payload).unwrap();
        child
    }

    /// Returns what the hook printed, and checks that it was a good witness.
    #[track_caller]
    pub fn hook(&self, agent: &str, payload: &[u8]) -> String {
        let output = self.start_hook(agent, payload).wait_with_output().unwrap();
        assert_eq!(
            (
                output.status.code(),
                String::from_utf8_lossy(&output.stderr).as_ref()
            ),
            (Some(0), "")
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Starts a session of Claude Code with one prompt.
    pub fn claude(&self, session: &str) -> Session<'_> {
        Session::start(self, "claude-code", session)
    }

    /// The same for Codex, with no transcript and so no exit codes.
    pub fn codex(&self, session: &str) -> Session<'_> {
        Session::start(self, "codex", session)
    }

    pub fn ledger_path(&self) -> PathBuf {
        let status = self.sh("perito status").stdout;
        status
            .lines()
            .find_map(|line| line.trim().strip_prefix("Ledger"))
            .unwrap()
            .trim()
            .into()
    }

    pub fn ledger(&self) -> String {
        std::fs::read_to_string(self.ledger_path()).unwrap()
    }

    /// The payloads of the ledger's events of one kind.
    pub fn payloads(&self, kind: &str) -> Vec<Value> {
        let events = self
            .ledger()
            .lines()
            .map(|line| line.parse().unwrap())
            .collect::<Vec<Value>>();
        events
            .into_iter()
            .filter(|event| event["kind"] == kind)
            .map(|event| event["payload"].clone())
            .collect()
    }

    /// Seals the branch `fix` with these flags, and returns the signed statement.
    #[track_caller]
    pub fn published(&self, flags: &str) -> String {
        self.sh(&format!("perito seal --yes {flags}")).exits(0);
        self.sh(&format!("perito extract {PACKET} statement"))
            .stdout
    }

    /// The number of the first event that has these words.
    #[track_caller]
    pub fn seq_of(&self, words: &str) -> usize {
        self.ledger()
            .lines()
            .position(|line| line.contains(words))
            .unwrap()
    }

    /// Seals the branch `fix`, and verifies its packet with these further flags. The story is shared
    /// only if they require it.
    pub fn seal_and_verify(&self, flags: &str) -> Ran {
        let share: &str = if flags.contains("complete") {
            "all"
        } else {
            "facts"
        };
        self.sh(&format!("perito seal --yes --share {share}"))
            .exits(0);
        self.sh(&format!(
            "perito verify --allowed-signers .perito/allowed_signers {PACKET} {flags}"
        ))
    }
}

/// One session of an agent. It sends the payloads that the real client sends.
pub struct Session<'a> {
    place: &'a Workplace,
    agent: &'static str,
    id: String,
    /// The shell's folder. For Claude Code it follows `cd`.
    pub folder: PathBuf,
}

impl<'a> Session<'a> {
    fn start(place: &'a Workplace, agent: &'static str, id: &str) -> Self {
        let session = Self {
            place,
            agent,
            id: id.to_owned(),
            folder: place.project(),
        };
        session.send(
            "SessionStart",
            json!({ "source": "startup", "model": "model-1" }),
        );
        session.prompt("Refunds come out a cent short. Fix it.");
        session
    }

    pub fn payload(&self, event: &str, mut members: Value) -> Vec<u8> {
        members["hook_event_name"] = event.into();
        members["session_id"] = self.id.as_str().into();
        members["cwd"] = self.folder.to_str().into();
        members.to_string().into_bytes()
    }

    #[track_caller]
    pub fn send(&self, event: &str, members: Value) -> String {
        self.place.hook(self.agent, &self.payload(event, members))
    }

    pub fn prompt(&self, text: &str) {
        assert_eq!(self.send("UserPromptSubmit", json!({ "prompt": text })), "");
    }

    /// Sends `PreToolUse`. Returns the members that the call's later events repeat.
    pub fn call(&self, tool: &str, input: Value) -> Value {
        self.place.calls.set(self.place.calls.get() + 1);
        let call = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("toolu_{}", self.place.calls.get()) });
        self.send("PreToolUse", call.clone());
        call
    }

    pub fn answer(&self, mut call: Value, response: Value) {
        call["tool_response"] = response;
        self.send("PostToolUse", call);
    }

    /// Runs a command between its two hooks. Returns its exit code.
    pub fn bash(&mut self, line: &str) -> i32 {
        let mut call = self.call("Bash", json!({ "command": line }));
        let folder_file = self.place.home().join("folder");
        let script = format!(
            "trap 'pwd > {}' EXIT; exec 2>&1\n{line}",
            folder_file.display()
        );
        let mut shell = self.place.command("bash");
        let session_variable = if self.agent == "codex" {
            "CODEX_THREAD_ID"
        } else {
            "CLAUDE_CODE_SESSION_ID"
        };
        let ran = Ran::of(
            shell
                .args(["-c", &script])
                .current_dir(&self.folder)
                .env(session_variable, &self.id),
        );
        if self.agent == "codex" {
            self.answer(call, ran.stdout.into());
            return ran.code;
        }
        self.folder = std::fs::read_to_string(folder_file).unwrap().trim().into();
        if ran.code == 0 {
            self.answer(
                call,
                json!({ "stdout": ran.stdout, "stderr": "", "interrupted": false }),
            );
        } else {
            call["error"] = format!("Exit code {}\n{}", ran.code, ran.stdout).into();
            self.send("PostToolUseFailure", call);
        }
        ran.code
    }

    /// Replaces a text in a file, with the agent's own editing tool.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let marked = |sign: &str, text: &str| {
            text.lines()
                .map(|line| format!("{sign}{line}\n"))
                .collect::<String>()
        };
        let (call, response) = if self.agent == "codex" {
            let patch = format!(
                "*** Begin Patch\n*** Update File: {path}\n@@\n{}{}*** End Patch\n",
                marked("-", old),
                marked("+", new)
            );
            (
                self.call("apply_patch", json!({ "command": patch })),
                json!("Success. Updated the following files:"),
            )
        } else {
            let input = json!({ "file_path": self.place.project().join(path), "old_string": old, "new_string": new });
            (
                self.call("Edit", input),
                json!({ "originalFile": self.place.read(path) }),
            )
        };
        assert!(self.place.read(path).contains(old), "{old}");
        self.place
            .write(path, &self.place.read(path).replace(old, new));
        self.answer(call, response);
    }

    pub fn write(&self, path: &str, content: &str) {
        let call = self.call(
            "Write",
            json!({ "file_path": self.place.project().join(path), "content": content }),
        );
        self.place.write(path, content);
        self.answer(call, json!({ "content": content }));
    }

    pub fn mend(&self) {
        self.edit("refund.py", BROKEN, MENDED);
    }

    /// Ends the turn. Returns what the hook printed.
    pub fn stop(&self, closing_words: &str) -> String {
        self.send("Stop", json!({ "last_assistant_message": closing_words }))
    }
}
