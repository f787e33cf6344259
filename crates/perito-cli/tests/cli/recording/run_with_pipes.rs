//! `perito run` where there is no terminal.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::workplace::Workplace;

/// Starts a script, and waits for its first line.
fn start(place: &Workplace, script: &str) -> Child {
    let mut child = place
        .command("bash")
        .args(["-c", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(child.stdout.as_mut().unwrap());
    output.read_line(&mut String::new()).unwrap();
    child
}

/// Sends a signal and waits, with the child's input still open and its output unread.
fn exit_code_after(signal: Signal, mut child: Child) -> Option<i32> {
    let _input = child.stdin.take();
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap().code()
}

#[test]
fn the_exit_code_is_the_commands_and_is_recorded() {
    let place = Workplace::new();
    for (command, code) in [
        ("true", 0),
        ("sh -c 'exit 7'", 7),
        ("sh -c 'kill -9 $$'", 137),
        ("./no-such-program", 127),
        ("./.perito/policy.toml", 126),
    ] {
        place.sh(&format!("perito run -- {command}")).exits(code);
        assert_eq!(
            place.payloads("tool_result").pop().unwrap()["exitCode"],
            code,
            "{command}"
        );
    }
}

#[test]
fn bytes_pass_unchanged_and_the_streams_stay_apart() {
    let ran = Workplace::new()
        .sh(r"printf 'a\r\n\377\0b' | perito run -- sh -c 'cat; printf oops >&2; test ! -t 1'")
        .exits(0);
    assert_eq!(ran.bytes, b"a\r\n\xff\0b");
    assert_eq!(ran.stderr, "oops");
}

#[test]
fn merged_streams_keep_their_order() {
    let script = "sh -c 'for n in $(seq 300); do echo out $n; echo err $n >&2; done' 2>&1";
    let place = Workplace::new();
    assert_eq!(
        place.sh(&format!("perito run -- {script}")).stdout,
        place.sh(script).stdout
    );
}

#[test]
fn a_slow_reader_loses_nothing() {
    let place = Workplace::new();
    // The first fits in the pipes, so the command ends before any of it is read.
    for lines in [20_000, 500_000] {
        let ran = place.sh(&format!("perito run -- seq {lines} | (sleep 1.5; cksum)"));
        assert_eq!(
            ran.stdout,
            place.sh(&format!("seq {lines} | cksum")).stdout,
            "{lines}"
        );
    }
}

#[test]
fn the_end_of_long_output_is_recorded_although_a_pipe_hid_it() {
    let place = Workplace::new();
    place
        .sh(
            r"printf '#!/bin/sh\nseq 400000; echo 1 failed in 0.1s; exit 1\n' > pytest; chmod +x pytest
              perito run -- ./pytest | tail -1",
        )
        .exits(0);
    let result = place.payloads("tool_result").pop().unwrap();
    assert_eq!(result["exitCode"], 1);
    assert!(
        result.to_string().contains(r"400000\n1 failed in 0.1s"),
        "{result}"
    );
}

#[test]
fn a_closed_pipe_ends_the_command_as_it_would_alone() {
    let place = Workplace::new();
    let ran = place
        .sh("perito run -- yes | head -1; exit ${PIPESTATUS[0]}")
        .exits(141);
    assert_eq!(ran.stdout + &ran.stderr, "y\n");
    assert_eq!(
        place.payloads("tool_result").pop().unwrap()["exitCode"],
        141
    );
}

#[test]
fn a_process_left_running_neither_holds_the_run_nor_loses_its_output() {
    // The grandchild goes on only once `perito` has returned.
    let ran = Workplace::new()
        .sh("mkfifo ../go
             perito run -- sh -c '(read line < ../go; echo late) & echo early'
             echo returned; echo > ../go")
        .exits(0);
    assert_eq!(ran.stdout, "early\nreturned\nlate\n");
}

#[test]
fn signals_reach_the_command_and_its_end_is_recorded() {
    let place = Workplace::new();
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        // The tests may have been started with some signals ignored. Node resets them.
        let child = start(
            &place,
            "exec perito run -- node -e 'console.log(1); process.stdin.resume()'",
        );
        assert_eq!(exit_code_after(signal, child), Some(code), "{signal:?}");
        assert_eq!(
            place.payloads("tool_result").pop().unwrap()["exitCode"],
            code,
            "{signal:?}"
        );
    }
}

#[test]
fn a_signal_ends_the_run_although_the_reader_has_stalled() {
    let place = Workplace::new();
    let child = start(&place, "exec perito run -- yes");
    assert_eq!(exit_code_after(Signal::TERM, child), Some(143));
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    Workplace::new()
        .sh("trap '' HUP; perito run -- sh -c 'kill -HUP $$; echo alive'")
        .exits(0)
        .says("alive");
}
