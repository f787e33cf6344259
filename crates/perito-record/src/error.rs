//! Why recording or sealing failed.

use std::io;
use std::path::{Path, PathBuf};

use perito_core::repository::RepositoryError;

use crate::destination::Refusal;
use crate::project::data_folder;
use crate::receipt::run::ReceiptError;
use crate::testigo::PacketError;

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Each message says what went wrong and, where it can, what to do.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its case")]
pub enum Error {
    #[error("{place}: {error}")]
    UnusablePolicy {
        place: String,
        error: perito_core::PolicyError,
    },
    #[error("{} is not in a git work tree. Run this in a project, or run `git init` first", .0.display())]
    NotInWorkTree(PathBuf),
    #[error("cannot find the home folder. Set HOME")]
    NoHome,
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "{} is read-only here. An agent's sandbox, such as Codex's workspace-write, does that to everything \
         outside the project. Run this command outside the sandbox, or let the sandbox write to {}",
        path.display(),
        folder.display()
    )]
    ReadOnly { path: PathBuf, folder: PathBuf },
    #[error("{} was left alone: {reason}", path.display())]
    NotWritten { path: PathBuf, reason: Refusal },
    #[error(transparent)]
    Git(#[from] RepositoryError),
    #[error(transparent)]
    Base(#[from] perito_git::Error),
    #[error("the system gave no random numbers: {0}")]
    Random(getrandom::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Packet(#[from] PacketError),
    #[error(transparent)]
    Receipt(#[from] ReceiptError),
    #[error("{}: {reason}", path.display())]
    UnusableIgnoreFile { path: PathBuf, reason: String },

    #[error(
        "the hook's input is not an agent's event: it must be JSON that names an event and a session"
    )]
    HookInput,
    #[error("{} is damaged. Move it away, and Perito starts a new ledger", .0.display())]
    DamagedLedger(PathBuf),
    #[error("{} has version {version}, which a later Perito wrote. Upgrade Perito", path.display())]
    LaterLedger { path: PathBuf, version: u64 },
    #[error("another process holds the lock on {}. Try again", .0.display())]
    LedgerIsLocked(PathBuf),

    #[error("there is no signing key at {}. Run `perito init`", .0.display())]
    NoKey(PathBuf),
    #[error("{} is not an Ed25519 private key in OpenSSH's format or PKCS #8, without a passphrase", .0.display())]
    UnusableKey(PathBuf),
    #[error(
        "git has no e-mail address to list your key under. Run `git config user.email ADDRESS`"
    )]
    NoEmail,
    #[error("{} cannot be read as settings, so it was left alone: {reason}. Mend it, and try again", path.display())]
    UnreadableSettings { path: PathBuf, reason: String },

    #[error(
        "no work is recorded on {0} that wrote or checked its change. Let an agent work here after `perito init`, or run the tests with `perito run -- COMMAND`"
    )]
    NothingRecorded(String),
    #[error(
        "{0} is not a commit that shares history with this branch. Fetch it, or name the base with --base"
    )]
    UnknownBase(String),
    #[error("this branch's work has no event #{0} that can be redacted")]
    NoSuchEvent(u64),
    #[error("{} was left alone: another key signed it. Name another file", .0.display())]
    SomeoneElsesPacket(PathBuf),
    #[error("the evidence did not pass Perito's own check, so it was not written: {0}")]
    OwnEvidenceRefused(String),
    #[error("{0}. Nothing was written")]
    Timestamp(String),
}

/// Adds the path to a file error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let path = path.to_owned();
            // A sandbox mounts folders read-only on Linux, and denies the permission elsewhere.
            let is_sandboxed: bool = cause.kind() == io::ErrorKind::ReadOnlyFilesystem
                || (cause.kind() == io::ErrorKind::PermissionDenied
                    && ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"]
                        .iter()
                        .any(|name| std::env::var_os(name).is_some()));
            match data_folder() {
                Ok(folder) if is_sandboxed && path.starts_with(&folder) => {
                    Error::ReadOnly { path, folder }
                }
                _ => Error::File { path, cause },
            }
        })
    }
}
