//! Runs a command with pipes, on systems that have no Unix terminals or signals.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::tail::{Stream, Tail};

/// A process that the command left running may keep a pipe open, so after the command's end its
/// output is awaited only for this long.
const GRACE: Duration = Duration::from_millis(500);

/// What a relay is doing, so that a slow reader is not mistaken for a pipe that was left open.
enum Progress {
    Writing,
    Written(usize),
}

/// No pipe holds more than this, so anything further was written after the command's end.
const MAX_BUFFERED: usize = 1 << 20;

pub fn run(
    program: &OsStr,
    arguments: &[OsString],
    folder: Option<&Path>,
    tail: &Tail,
) -> io::Result<ExitStatus> {
    // The console sends Ctrl-C to the command too. This process only has to outlive it.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let (sender, progress) = mpsc::channel();
    if let Some(source) = child.stdout.take() {
        relay(source, io::stdout(), tail.stream(), sender.clone())?;
    }
    if let Some(source) = child.stderr.take() {
        relay(source, io::stderr(), tail.stream(), sender.clone())?;
    }
    drop(sender);
    let status = child.wait()?;

    let mut writing = 0;
    for step in progress.try_iter() {
        writing += if matches!(step, Progress::Writing) {
            1
        } else {
            -1
        };
    }
    let deadline = Instant::now() + GRACE;
    let mut copied = 0;
    while copied < MAX_BUFFERED {
        let left = deadline.saturating_duration_since(Instant::now());
        let step = if writing > 0 {
            progress.recv().ok()
        } else {
            progress.recv_timeout(left.max(GRACE / 50)).ok()
        };
        match step {
            Some(Progress::Writing) => writing += 1,
            Some(Progress::Written(count)) => {
                writing -= 1;
                copied += count;
            }
            None => break,
        }
    }
    Ok(status)
}

fn relay(
    mut source: impl Read + Send + 'static,
    mut destination: impl Write + Send + 'static,
    kept: Stream,
    progress: Sender<Progress>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = source.read(&mut buffer) {
            let bytes = buffer.get(..count).unwrap_or_default();
            kept.push(bytes);
            // Sending fails only once nobody waits for the output.
            let _ = progress.send(Progress::Writing);
            let written = destination
                .write_all(bytes)
                .and_then(|()| destination.flush());
            let _ = progress.send(Progress::Written(count));
            if written.is_err_and(|error| kept.is_reader_gone(error)) {
                return;
            }
        }
    })?;
    Ok(())
}
