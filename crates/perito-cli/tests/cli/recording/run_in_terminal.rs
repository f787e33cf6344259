//! `perito run` in a real pseudo-terminal.

use std::io::{Read, Write};
use std::process::Child;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};
use rustix::process::{Pid, Signal, kill_process};

use super::workplace::Workplace;

struct Terminal {
    pty: Pty,
    child: Child,
    shown: String,
}

impl Terminal {
    fn start(place: &Workplace, script: &str) -> Self {
        let (pty, pts) = open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let shell = place.command("bash");
        let environment = shell.get_envs().map(|(name, value)| (name, value.unwrap()));
        let child = Command::new("bash")
            .args(["-c", script])
            .current_dir(place.project())
            .env_clear()
            .envs(environment)
            .spawn(pts)
            .unwrap();
        let shown = String::new();
        Self { pty, child, shown }
    }

    /// Returns false at the end of the output.
    fn read_more(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let count = self.pty.read(&mut buffer).unwrap_or(0);
        self.shown += &String::from_utf8_lossy(&buffer[..count]);
        count > 0
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        while !self.shown.contains(text) {
            assert!(self.read_more(), "no {text:?} in {:?}", self.shown);
        }
    }

    fn press(&mut self, keys: &str) {
        self.pty.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for the end, and returns all that was shown.
    #[track_caller]
    fn exits(mut self, code: i32) -> String {
        while self.read_more() {}
        assert_eq!(
            self.child.wait().unwrap().code(),
            Some(code),
            "{}",
            self.shown
        );
        self.shown
    }
}

#[test]
fn the_command_has_a_terminal_and_reads_what_is_typed() {
    let place = Workplace::new();
    let mut terminal = Terminal::start(
        &place,
        r#"perito run -- sh -ec 'test -t 0; test -t 1; test -t 2; printf "Name? "
           read name < /dev/tty; echo "Hello, $name"; cat; exit 5'"#,
    );
    terminal.wait_for("Name? ");
    terminal.press("Anx\x7fa\r");
    terminal.wait_for("Hello, Ana\r\n");
    terminal.press("\x04");
    let shown = terminal.exits(5);
    assert_eq!(shown.matches("Anx").count(), 1, "echoed once: {shown:?}");
    assert_eq!(place.payloads("tool_result").pop().unwrap()["exitCode"], 5);
}

#[test]
fn the_command_sees_the_size_and_each_change_of_it() {
    let place = Workplace::new();
    let mut terminal = Terminal::start(
        &place,
        r#"perito run -- sh -c 'trap "stty size; exit" WINCH; stty size; while sleep 0.05; do :; done'"#,
    );
    terminal.wait_for("24 80");
    terminal.pty.resize(Size::new(50, 132)).unwrap();
    terminal.wait_for("50 132");
    terminal.exits(0);
}

#[test]
fn ctrl_c_interrupts_the_command_once_and_is_recorded() {
    // It exits with 40 plus the number of interrupts.
    let counter = "node -e 'let count = 0; process.on(`SIGINT`, () => {
        count++; setTimeout(() => process.exit(40 + count), 300) });
        console.log(`ready`); setInterval(() => {}, 1000)'";
    let place = Workplace::new();
    let mut cases = vec![""];
    // With pipes, only Linux tells a key press from a signal that must be passed on.
    if cfg!(target_os = "linux") {
        cases.push("< /dev/null");
    }
    for redirection in cases {
        let script = format!("exec perito run -- {counter} {redirection}");
        let mut terminal = Terminal::start(&place, &script);
        terminal.wait_for("ready");
        terminal.press("\x03");
        terminal.exits(41);
        assert_eq!(
            place.payloads("tool_result").pop().unwrap()["exitCode"],
            41,
            "{redirection}"
        );
    }
}

#[test]
fn a_signal_reaches_the_command() {
    let place = Workplace::new();
    let mut terminal = Terminal::start(&place, "exec perito run -- sh -c 'echo ready; cat'");
    terminal.wait_for("ready");
    kill_process(Pid::from_child(&terminal.child), Signal::TERM).unwrap();
    terminal.exits(143);
    assert_eq!(
        place.payloads("tool_result").pop().unwrap()["exitCode"],
        143
    );
}

#[test]
fn the_terminals_modes_are_put_back() {
    let place = Workplace::new();
    for command in ["stty raw -echo", "sh -c 'kill -9 $$'", "./no-such-program"] {
        let script =
            format!(r#"before=$(stty -g); perito run -- {command}; test "$before" = "$(stty -g)""#);
        Terminal::start(&place, &script).exits(0);
    }
}

#[test]
fn no_output_is_lost_when_the_command_ends_at_once() {
    let place = Workplace::new();
    let expected: String = (1..=100_000)
        .map(|number| format!("{number}\r\n"))
        .collect();
    let shown = Terminal::start(&place, "perito run -- seq 100000").exits(0);
    assert!(
        shown == expected,
        "{} of {} bytes",
        shown.len(),
        expected.len()
    );
}

#[test]
fn a_redirected_stream_stays_out_of_the_terminal() {
    let place = Workplace::new();
    for (stream, shown, saved) in [("2", "out\r\n", "err\n"), ("1", "err\r\n", "out\n")] {
        let script = format!("perito run -- sh -c 'echo out; echo err >&2' {stream}> ../saved");
        assert_eq!(Terminal::start(&place, &script).exits(0), shown);
        assert_eq!(place.sh("cat ../saved").stdout, saved);
    }
}
