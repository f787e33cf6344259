//! Starts a command on Unix, and stands between it and its caller until it ends.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, stderr, stdout};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pty_process::blocking::Pts;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::relay::Relay;
use super::tail::Tail;
use super::terminal::Terminal;

type Signals = SignalsInfo<WithRawSiginfo>;

const ENDING_SIGNALS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
/// Linux's `si_code` for a signal that no process sent, such as a terminal's Ctrl-C.
const SI_KERNEL: i32 = 0x80;
/// After a signal to end, how long a reader that has stalled may hold up the rest of the output.
const STALLED_READER_LIMIT: Duration = Duration::from_secs(1);

pub fn run(
    program: &OsStr,
    arguments: &[OsString],
    folder: Option<&Path>,
    tail: &Tail,
) -> io::Result<ExitStatus> {
    let mut signals = Signals::new([SIGCHLD, SIGWINCH])?;
    let (ended, end) = io::pipe()?;
    let (terminal, (mut child, relays)) = match Terminal::open() {
        Some((terminal, pts)) => {
            terminal.forward_input(ended.try_clone()?)?;
            let started = start_in_terminal(program, arguments, folder, &terminal, pts)?;
            (Some(terminal), started)
        }
        None => (None, start_with_pipes(program, arguments, folder)?),
    };
    // These are caught only now, so that the command inherits any that `nohup` or a shell ignores.
    for signal in ENDING_SIGNALS.into_iter().chain([SIGUSR1, SIGUSR2]) {
        signals.add_signal(signal)?;
    }

    // Nothing is sent on this channel: it closes when the last relay is over.
    let (copying, all_copied) = mpsc::channel::<Infallible>();
    for relay in relays {
        let ended = ended.try_clone()?;
        let kept = tail.stream();
        let copying = copying.clone();
        thread::Builder::new().spawn(move || {
            relay.copy(&ended, &kept);
            drop(copying);
        })?;
    }
    drop(copying);

    let mut is_told_to_end = false;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        for signal in signals.wait() {
            is_told_to_end |= ENDING_SIGNALS.contains(&signal.si_signo);
            forward(signal.si_signo, signal.si_code, &child, terminal.as_ref());
        }
    };

    drop(end);
    while all_copied.recv_timeout(STALLED_READER_LIMIT) == Err(RecvTimeoutError::Timeout) {
        let mut pending = signals.pending();
        if is_told_to_end || pending.any(|signal| ENDING_SIGNALS.contains(&signal.si_signo)) {
            break;
        }
    }
    Ok(status)
}

fn forward(number: i32, origin: i32, child: &Child, terminal: Option<&Terminal>) {
    let Some(signal) = Signal::from_named_raw(number) else {
        return;
    };
    let pid = Pid::from_child(child);
    // Sending fails only if the command has just ended.
    match (number, terminal) {
        (SIGCHLD, _) | (SIGWINCH, None) => {}
        (SIGWINCH, Some(terminal)) => terminal.copy_size(),
        (_, Some(_)) => drop(kill_process_group(pid, signal)),
        // The command is in our process group, so it got this key press too. Many test runners
        // skip their clean-up on a second one.
        (SIGINT | SIGQUIT, None) if origin == SI_KERNEL => {}
        (_, None) => drop(kill_process(pid, signal)),
    }
}

fn start_in_terminal(
    program: &OsStr,
    arguments: &[OsString],
    folder: Option<&Path>,
    terminal: &Terminal,
    pts: Pts,
) -> io::Result<(Child, Vec<Relay>)> {
    let mut command = pty_process::blocking::Command::new(program).args(arguments);
    if let Some(folder) = folder {
        command = command.current_dir(folder);
    }
    let mut relays = vec![Relay::new(terminal.handle()?, stdout())?];
    if !stderr().is_terminal() {
        let (reader, writer) = io::pipe()?;
        relays.push(Relay::new(reader, stderr())?);
        command = command.stderr(writer);
    }
    match command.spawn(pts) {
        Ok(child) => Ok((child, relays)),
        Err(pty_process::Error::Io(error)) => Err(error),
        Err(error) => Err(io::Error::other(error)),
    }
}

fn start_with_pipes(
    program: &OsStr,
    arguments: &[OsString],
    folder: Option<&Path>,
) -> io::Result<(Child, Vec<Relay>)> {
    let mut command = Command::new(program);
    command.args(arguments);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let (reader, writer) = io::pipe()?;
    let mut relays = vec![Relay::new(reader, stdout())?];
    if outputs_are_one_file() {
        command.stderr(writer.try_clone()?);
    } else {
        let (reader, writer) = io::pipe()?;
        relays.push(Relay::new(reader, stderr())?);
        command.stderr(writer);
    }
    Ok((command.stdout(writer).spawn()?, relays))
}

/// After `2>&1`, the two streams share one pipe, which keeps their lines in order.
fn outputs_are_one_file() -> bool {
    match (rustix::fs::fstat(stdout()), rustix::fs::fstat(stderr())) {
        (Ok(out), Ok(err)) => out.st_dev == err.st_dev && out.st_ino == err.st_ino,
        _ => false,
    }
}
