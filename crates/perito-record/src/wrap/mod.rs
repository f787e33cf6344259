//! Runs a command as if it had been run directly, and keeps the end of its output.

mod ending;
#[cfg(unix)]
mod relay;
mod tail;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

use std::ffi::OsString;
use std::io;
use std::path::Path;

pub use ending::Ending;
use tail::Tail;
#[cfg(unix)]
use unix as platform;
#[cfg(not(unix))]
use windows as platform;

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Finished {
    /// How the command ended.
    pub ending: Ending,
    /// The last 1 MiB of standard output and standard error together. Colour codes are kept, a
    /// CRLF becomes a line feed, and secrets are not yet masked.
    pub output: String,
    /// Whether the command printed more than `output` holds.
    pub is_cut: bool,
    /// Why some output could not be passed on, as on a full disk.
    pub write_error: Option<io::Error>,
}

/// Runs `command` in `folder`, or else in the current folder, and passes its output on as it comes.
///
/// On Unix, the command gets a terminal of its own if standard input and output are both
/// terminals. Otherwise it inherits standard input and writes to pipes.
///
/// Signals that would end this process go to the command instead. They stay caught after this
/// returns, so that a second Ctrl-C does not stop the caller from recording the result.
pub fn run(command: &[OsString], folder: Option<&Path>) -> Finished {
    let tail = Tail::default();
    let ending = match command.split_first() {
        Some((program, arguments)) => match platform::run(program, arguments, folder, &tail) {
            Ok(status) => Ending::from(status),
            Err(error) => Ending::CouldNotStart(error),
        },
        None => Ending::CouldNotStart(io::Error::new(
            io::ErrorKind::NotFound,
            "no command was given",
        )),
    };
    let write_error = tail.take_write_error();
    let (output, is_cut) = tail.take();
    Finished {
        ending,
        output,
        is_cut,
        write_error,
    }
}
