//! Copies one of a command's output streams to where it would have gone.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::tail::Stream;

/// How long output is awaited after the command's end, from a process such as `tee` that it left.
const GRACE: Duration = Duration::from_millis(200);
/// No pipe holds more than this by default, so anything further was written after the command's end.
const MAX_BUFFERED: usize = 1 << 20;

pub struct Relay {
    source: File,
    destination: File,
    is_terminal: bool,
}

impl Relay {
    pub fn new(source: impl Into<OwnedFd>, destination: impl AsFd) -> io::Result<Self> {
        let source = File::from(source.into());
        Ok(Self {
            is_terminal: rustix::termios::isatty(&source),
            source,
            destination: destination.as_fd().try_clone_to_owned()?.into(),
        })
    }

    /// Copies until the stream ends, or until soon after `ended` is closed.
    pub fn copy(mut self, ended: &PipeReader, kept: &Stream) {
        let mut buffer = vec![0; 64 << 10];
        while wait_for_input(&self.source, ended) {
            if self.copy_once(&mut buffer, kept).is_none() {
                return;
            }
        }

        // All that the command wrote is buffered by now, and is copied however slow the reader is.
        let deadline = Instant::now() + GRACE;
        let mut copied = 0;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if (left.is_zero() && copied >= MAX_BUFFERED)
                || !is_ready(&self.source, PollFlags::IN, Some(left))
            {
                return self.leave_to_cat();
            }
            match self.copy_once(&mut buffer, kept) {
                Some(count) => copied += count,
                None => return,
            }
        }
    }

    /// Copies what can be read now. `None` means that the relay is over.
    fn copy_once(&mut self, buffer: &mut [u8], kept: &Stream) -> Option<usize> {
        let count = match self.source.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Some(0),
            // Linux reports the end of a terminal's output as an error.
            Ok(0) | Err(_) => return None,
            Ok(count) => count,
        };
        let bytes = buffer.get(..count)?;
        kept.push(bytes);
        // Closing our pipe passes a broken pipe on to the command, as in `yes | head`. A terminal
        // cannot be closed that way, so it is still read, or the command would block.
        if let Err(error) = write_all(&mut self.destination, bytes)
            && kept.is_reader_gone(error)
            && !self.is_terminal
        {
            return None;
        }
        Some(count)
    }

    /// A process that the command left running still has the stream open. It would die of a broken
    /// pipe once we exit, so `cat` takes over, and ends when that process does.
    fn leave_to_cat(self) {
        let cat = Command::new("cat")
            .current_dir("/")
            .stdin(self.source)
            .stdout(self.destination)
            .stderr(Stdio::null())
            .spawn();
        drop(cat);
    }
}

/// Waits until `source` can be read, and returns false once `ended` is closed.
pub fn wait_for_input(source: impl AsFd, ended: &PipeReader) -> bool {
    loop {
        let mut both = [
            PollFd::new(&source, PollFlags::IN),
            PollFd::new(ended, PollFlags::IN),
        ];
        match poll(&mut both, None) {
            Ok(_) => return both[1].revents().is_empty(),
            Err(Errno::INTR) => {}
            Err(_) => return false,
        }
    }
}

fn is_ready(file: &File, wanted: PollFlags, limit: Option<Duration>) -> bool {
    let limit = limit.and_then(|limit| Timespec::try_from(limit).ok());
    loop {
        match poll(&mut [PollFd::new(file, wanted)], limit.as_ref()) {
            Err(Errno::INTR) => {}
            result => return result.is_ok_and(|ready| ready > 0),
        }
    }
}

/// Writes everything, even to a stream that another program has made non-blocking, as Node does.
fn write_all(destination: &mut File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match destination.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => bytes = bytes.get(count..).unwrap_or_default(),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                is_ready(destination, PollFlags::OUT, None);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
