//! A pseudo-terminal that stands in for the user's terminal.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Write, stdin, stdout};
use std::os::fd::{AsFd, OwnedFd};
use std::thread;

use pty_process::blocking::{Pts, Pty};
use rustix::io::Errno;
use rustix::termios::{self, OptionalActions, Termios};

use super::relay::wait_for_input;

/// While this exists, the user's terminal is raw: every key, Ctrl-C included, is passed on for the
/// pseudo-terminal to interpret.
pub struct Terminal {
    pty: Pty,
    original: Termios,
}

impl Terminal {
    /// Opens a pseudo-terminal like the user's, and returns it with the command's side of it.
    /// There is none unless the user's terminal is ours to read and write.
    pub fn open() -> Option<(Self, Pts)> {
        if !stdin().is_terminal() || !stdout().is_terminal() {
            return None;
        }
        // A background job is stopped if it changes the terminal's modes.
        if termios::tcgetpgrp(stdin()).is_ok_and(|group| group != rustix::process::getpgrp()) {
            return None;
        }
        let original = termios::tcgetattr(stdin()).ok()?;
        let (pty, pts) = pty_process::blocking::open().ok()?;
        termios::tcsetattr(&pts, OptionalActions::Now, &original).ok()?;
        let mut raw = original.clone();
        raw.make_raw();
        termios::tcsetattr(stdin(), OptionalActions::Now, &raw).ok()?;
        let terminal = Self { pty, original };
        terminal.copy_size();
        Some((terminal, pts))
    }

    /// Our side of the pseudo-terminal.
    pub fn handle(&self) -> io::Result<OwnedFd> {
        self.pty.as_fd().try_clone_to_owned()
    }

    pub fn copy_size(&self) {
        if let Ok(size) = termios::tcgetwinsize(stdout()) {
            // The command can run with a stale size.
            let _ = termios::tcsetwinsize(&self.pty, size);
        }
    }

    /// Passes on what the user types, until `ended` is closed.
    pub fn forward_input(&self, ended: PipeReader) -> io::Result<()> {
        let mut pty = File::from(self.handle()?);
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 4096];
            while wait_for_input(stdin(), &ended) {
                let typed = match rustix::io::read(stdin(), &mut buffer) {
                    Err(Errno::INTR | Errno::AGAIN) => continue,
                    Ok(0) | Err(_) => return,
                    Ok(count) => buffer.get(..count).unwrap_or_default(),
                };
                if pty.write_all(typed).is_err() {
                    return;
                }
            }
        })?;
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // This fails only if the user's terminal is gone.
        let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.original);
    }
}
