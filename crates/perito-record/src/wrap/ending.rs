//! The ways in which a command ends.

use std::io;
use std::process::ExitStatus;

/// How a command ended.
#[derive(Debug)]
pub enum Ending {
    /// It exited with this code.
    Exited(i32),
    /// The signal with this number killed it.
    Signalled(i32),
    /// It never ran.
    CouldNotStart(io::Error),
}

impl Ending {
    /// The exit code that a shell would report: 128 plus a signal's number, 127 for a command that
    /// was not found, and 126 for one that could not be run.
    pub fn exit_code(&self) -> i32 {
        match self {
            Self::Exited(code) => *code,
            Self::Signalled(signal) => signal.saturating_add(128),
            Self::CouldNotStart(error) if error.kind() == io::ErrorKind::NotFound => 127,
            Self::CouldNotStart(_) => 126,
        }
    }
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signalled(signal);
        }
        Self::Exited(status.code().unwrap_or(1))
    }
}
