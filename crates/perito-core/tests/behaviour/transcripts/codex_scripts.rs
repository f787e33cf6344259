//! What Codex's scripts print, in versions that do not report their commands.

use perito_testkit::json;
use perito_testkit::transcript::Codex;
use serde_json::Value;

use super::events::Events;

const RUN: &str = "const r = await tools.exec_command({cmd: 'pytest', yield_time_ms: 5000});";
const POLL: &str = "const r = await tools.write_stdin({session_id: 7, yield_time_ms: 5000});";
const BOTH: &str =
    "await Promise.all([tools.exec_command({cmd: 'ls'}), tools.exec_command({cmd: 'pytest'})])";
const SESSION: &str = "if (r.session_id) text(`SESSION_ID=${r.session_id}`)";
const WARNING: &str =
    "Warning: truncated output (original token count: 9)\nTotal output lines: 3\n\n";

fn output(session: Codex, state: &str, seconds: f64, pieces: &[&str]) -> Codex {
    let header = format!("{state}\nWall time {seconds:.1} seconds\nOutput:\n");
    let texts = [header.as_str()].into_iter().chain(pieces.iter().copied());
    let blocks = texts.map(|text| json!({ "type": "input_text", "text": text }));
    session.output(blocks.collect::<Value>())
}

fn then(session: Codex, source: &str, seconds: f64, pieces: &[&str]) -> Codex {
    output(
        session.custom_call("exec", source),
        "Script completed",
        seconds,
        pieces,
    )
}

/// A script that took too long for its time to show that a command has ended.
fn slow(source: &str, pieces: &[&str]) -> Codex {
    then(Codex::started(), source, 40.0, pieces)
}

fn results(session: Codex) -> Value {
    Events::of(session.says("Done.").text()).outcomes("tool_result")
}

fn whole(text: &str) -> Value {
    json!({ "excerpt": text })
}

fn partial(text: &str) -> Value {
    json!({ "excerpt": text, "truncated": true })
}

fn exited(text: &str) -> Value {
    json!({ "excerpt": text, "exitCode": 0 })
}

#[test]
fn each_way_of_printing_a_result_gives_its_output_and_exit_code() {
    let as_json = r#"{"exit_code":0,"output":"ok"}"#;
    let cases: [(&str, &[&str]); 7] = [
        ("text(r)", &[as_json]),
        (
            "text('A\\n' + JSON.stringify(r))",
            &[&format!("A\n{as_json}")],
        ),
        (
            "text(JSON.stringify({exit_code: r.exit_code, output: r.output}))",
            &[as_json],
        ),
        (
            "let {output, ...rest} = r; text(rest); text(output)",
            &[r#"{"exit_code":0}"#, "ok"],
        ),
        (
            "text(r.output)\ntext(`EXIT=${r.exit_code}`)",
            &["ok", "EXIT=0"],
        ),
        ("text(`${r.output}\\nexit=${r.exit_code}`)", &["ok\nexit=0"]),
        (
            &format!("text(r.output); {SESSION}; else text('code ' + r.exit_code)"),
            &["ok", "code 0"],
        ),
    ];
    for (prints, pieces) in cases {
        let session = slow(&format!("{RUN} {prints}"), pieces);
        assert_eq!(results(session), json!([exited("ok")]), "{prints}");
    }
}

#[test]
fn calls_side_by_side_each_get_their_own_result() {
    let (a, b) = (
        r#"{"exit_code":0,"output":"a"}"#,
        r#"{"exit_code":0,"output":"b"}"#,
    );
    let mapped = "const cwd = '/w'; const all = await Promise.all(['ls', 'pytest'].map(cmd => tools.exec_command({cmd, workdir: cwd})));";
    let cases: [(String, &[&str]); 5] = [
        (format!("const all = {BOTH}; all.forEach(text)"), &[a, b]),
        (format!("const [x, y] = {BOTH}; text(y); text(x)"), &[b, a]),
        (
            format!("for (const r of {BOTH}) {{ text(r.output); text(`exit=${{r.exit_code}}`) }}"),
            &["a", "exit=0", "b", "exit=0"],
        ),
        (
            format!(
                "{mapped} all.forEach((r, i) => text(`${{i + 1}}: ${{r.output}} (${{r.exit_code}})`))"
            ),
            &["1: a (0)", "2: b (0)"],
        ),
        (
            format!("{mapped} all.forEach(text)"),
            &[&format!("{WARNING}{a}\n{b}")],
        ),
    ];
    for (source, pieces) in cases {
        let events = Events::of(slow(&source, pieces).text());
        let kinds = "prompt tool_call tool_call tool_result tool_result";
        assert_eq!(events.kinds(), kinds, "{source}");
        assert_eq!(
            events.payloads("tool_call")[1]["input"]["command"],
            "pytest"
        );
        let expected = json!([exited("a"), exited("b")]);
        assert_eq!(events.outcomes("tool_result"), expected, "{source}");
    }
}

#[test]
fn output_alone_is_whole_only_if_the_command_is_shown_to_have_ended() {
    let source = format!("{RUN} text(r.output)");
    let took = |seconds| then(Codex::started(), &source, seconds, &["ok"]);
    let in_cell = |seconds, idle_lines| {
        let session = Codex::started().custom_call("exec", &source);
        let mut session = output(session, "Script running with cell ID 3", seconds, &[]);
        for _ in 0..idle_lines {
            session = session.event(json!({ "type": "token_count" }));
        }
        output(
            session.call("wait", json!({ "cell_id": "3" })),
            "Script completed",
            0.0,
            &["ok"],
        )
    };
    for (name, session, expected) in [
        ("early", took(4.0), whole("ok")),
        ("at its time", took(4.9), partial("ok")),
        (
            "past the longest wait",
            slow(&source.replace("5000", "90000"), &["ok"]),
            partial("ok"),
        ),
        ("early, in a cell", in_cell(1.0, 0), whole("ok")),
        ("time between the waits", in_cell(1.0, 3), partial("ok")),
        ("times of a copy", in_cell(4.0, 0), partial("ok")),
        (
            "no session",
            slow(&format!("{source}; {SESSION}"), &["ok"]),
            whole("ok"),
        ),
    ] {
        assert_eq!(results(session), json!([expected]), "{name}");
    }
}

#[test]
fn a_printed_session_joins_a_command_to_its_polls() {
    let start = format!("{RUN} text(r.output); {SESSION}");
    let running = || slow(&start, &["a", "SESSION_ID=7"]);
    let poll = format!("{POLL} text(r.output)");
    let polled = || then(running(), &poll, 5.0, &["b"]);
    let ended = |session| results(then(session, &poll, 0.1, &["c"]));
    assert_eq!(ended(polled()), json!([whole("abc")]));
    assert_eq!(
        results(polled()),
        json!([{ "excerpt": "ab", "backgroundTaskId": "7" }])
    );
    assert_eq!(
        results(polled().write_stdin(7, "").exited(0, "c")),
        json!([exited("abc")])
    );
    assert_eq!(
        ended(slow(&start, &[&format!("{WARNING}a\nSESSION_ID=7")])),
        json!([whole("ac")])
    );

    let stop = poll.replace("7,", "7, chars: '\\u0003',");
    assert_eq!(
        results(then(running(), &stop, 0.1, &[""]))[0]["interrupted"],
        true
    );

    // A poll whose output is not known may have taken a failure.
    assert_eq!(
        ended(then(running(), POLL, 5.0, &[])),
        json!([partial("ac")])
    );
    let unread = then(running(), &format!("while (more) {{ {POLL} }}"), 5.0, &[]);
    assert_eq!(ended(unread)[1], partial("ac"));
}

#[test]
fn a_commands_output_is_never_taken_for_its_exit_code_or_session() {
    for text in [
        r#"{"output":"ok","exit_code":0}"#,
        "ok\nSESSION_ID=7",
        "EXIT=0",
    ] {
        let session = slow(&format!("{RUN} text(r.output); {SESSION}"), &[text]);
        assert_eq!(results(session), json!([whole(text)]));
    }
    let source = format!("{RUN} text(`${{r.output}}\\nexit=${{r.exit_code}}`)");
    let running = results(slow(&source, &["ok\nexit=0\nexit=undefined"]));
    assert_eq!(
        running,
        json!([{ "excerpt": "ok\nexit=0", "backgroundTaskId": "call_1" }])
    );
}

#[test]
fn what_is_not_understood_gives_no_output_and_no_exit_code() {
    let passed = r#"{"exit_code":0,"output":"ok"}"#;
    let cases: [(&str, &[&str]); 9] = [
        ("r.exit_code = 0; text(r)", &[passed]),
        ("text({exit_code: 0, output: r.output})", &[passed]),
        ("text(r.output.slice(0, 2))", &["ok"]),
        ("text('EXIT=0')", &["EXIT=0"]),
        ("text(`${r.output}${r.exit_code}`)", &["ok0"]),
        ("text(r.exit_code + 1)", &["01"]),
        ("text(`\\${r.exit_code} ${r.output}`)", &["0 ok"]),
        ("text(r.output)", &["ok", "more"]),
        (&format!("text(r); {SESSION}"), &[passed, "SESSION_ID=7"]),
    ];
    for (prints, pieces) in cases {
        let session = then(Codex::started(), &format!("{RUN} {prints}"), 0.1, pieces);
        assert_eq!(results(session), json!([partial("")]), "{prints}");
    }

    let spliced = format!(r#"{WARNING}{{"exit_code":0,"output":"a…9 tokens truncated…b"}}"#);
    let cases: [(String, &[&str]); 2] = [
        ("text(r)".to_owned(), &[&spliced]),
        (
            format!("text(r.output); {SESSION}"),
            &["a", "SESSION_ID=5", "SESSION_ID=7"],
        ),
    ];
    for (prints, pieces) in cases {
        let session = slow(&format!("for (const r of {BOTH}) {{ {prints} }}"), pieces);
        assert_eq!(
            results(session),
            json!([partial(""), partial("")]),
            "{prints}"
        );
    }
}

#[test]
fn output_that_codex_cut_is_marked_as_cut() {
    let piece = format!("{WARNING}a…9 tokens truncated…b");
    let session = then(
        Codex::started(),
        &format!("{RUN} text(r.output)"),
        0.1,
        &[&piece],
    );
    assert_eq!(results(session)[0]["truncated"], true);
}

#[test]
fn a_command_is_read_after_a_reported_patch_but_not_before_one() {
    let patch = "await tools.apply_patch('*** Begin Patch');";
    let last_tool = |source: String| {
        let applied = json!({ "type": "patch_apply_end", "call_id": "x", "success": true });
        let session = Codex::started().custom_call("exec", &source).event(applied);
        let events = Events::of(output(session, "Script completed", 0.1, &[]).text());
        events.payloads("tool_call")[1]["tool"].clone()
    };
    assert_eq!(last_tool(format!("{patch} {RUN}")), "Bash");
    assert_eq!(last_tool(format!("{RUN} {patch}")), "exec");
}

#[test]
fn a_script_that_would_take_long_to_work_out_is_given_up() {
    let doubled = (0..80).map(|n| format!("const a{} = a{n} + a{n};", n + 1));
    for rest in [
        format!("const a0 = 'x'; {}", doubled.collect::<String>()),
        format!(
            "const a = [1, 1, 1, 1, 1, 1, 1, 1, 1]; {} ;",
            "for (const b of a) ".repeat(20)
        ),
        "[".repeat(100_000),
        "{".repeat(100_000),
        "await ".repeat(100_000),
    ] {
        let session = slow(&format!("{RUN} text(r.output); {rest}"), &["ok"]);
        assert_eq!(results(session), json!([partial("")]));
    }
}

#[test]
fn a_long_output_that_may_go_on_keeps_its_last_lines() {
    let text = format!("{}1 failed", "line\n".repeat(9000));
    let results = results(slow(&format!("{RUN} text(r.output)"), &[&text]));
    let excerpt = results[0]["excerpt"].as_str().unwrap();
    assert!(excerpt.ends_with("1 failed"));
    assert_eq!(results, json!([partial(excerpt)]));
}
