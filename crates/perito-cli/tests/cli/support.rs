use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use perito_testkit::examples;
use serde_json::Value;
use tempfile::TempDir;

pub const PERITO: &str = env!("CARGO_BIN_EXE_perito");
pub const PACKET: &str = "refund-fix.proofpack.json";

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A command that has ended.
pub struct Ran {
    /// Its arguments, with which a failed assertion says which case it was.
    arguments: String,
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub bytes: Vec<u8>,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        let [text, stderr] =
            [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let arguments: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
        Self {
            arguments: arguments.join(" "),
            code: status.code().expect("an exit code"),
            stdout: text,
            stderr,
            bytes: stdout,
        }
    }

    pub fn reports(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| line.parse().unwrap())
            .inspect(crate::schema::assert_reports_fit)
            .collect()
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        assert_eq!(self.reports().len(), 1, "{self}");
        self.reports().remove(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} {self}"
        );
        self
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "from `{}`:\n{}{}",
            self.arguments, self.stdout, self.stderr
        )
    }
}

/// Runs `perito` in a folder, with arguments that hold no spaces.
pub fn perito_in(folder: &Path, arguments: &str) -> Ran {
    Ran::of(
        Command::new(PERITO)
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .stdin(Stdio::null()),
    )
}

/// A folder that holds the examples, signed by the usual sender.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (name, bytes) in examples::files([1; 32]) {
            scratch.write(&name, bytes);
        }
        scratch
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    pub fn perito(&self, arguments: &str) -> Ran {
        perito_in(self.path(), arguments)
    }

    /// A shell with `perito` on its path, and a git that ignores this machine's settings.
    pub fn shell(&self, script: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(PERITO).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut shell = Command::new("bash");
        shell
            .args(["-e", "-c", script])
            .current_dir(self.path())
            .stdin(Stdio::null())
            .env("PATH", path);
        shell.envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]);
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        shell
    }

    pub fn run(&self, script: &str) -> Ran {
        Ran::of(&mut self.shell(script))
    }
}
