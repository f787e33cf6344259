//! Large evidence, for benchmarks and for the page's tests.

use serde_json::json;

use crate::dunstan::{ExpectedRow, Record};
use crate::proctor::Run;
use crate::transcript::{ClaudeCode, Codex};
use crate::{Edit, Ledger, pretty};

/// A ledger of about `bytes` bytes in events of about 1 KB: reads, edits, commands, test runs and claims.
pub fn ledger(bytes: usize) -> Ledger {
    let mut ledger = Ledger::default();
    let mut size = 0;
    let mut step = 0;
    while size < bytes {
        let before = ledger.lines.len();
        let path = format!("/work/shop/src/module_{}.py", step % 50);
        ledger = match step % 12 {
            0 => ledger.prompt(&format!(
                "Step {step}: keep the API as it is.\n{}",
                source_lines(9, step)
            )),
            1 | 4 | 7 => {
                let excerpt =
                    json!({ "type": "text", "file": { "filePath": path, "content": source_lines(16, step) } })
                        .to_string();
                ledger.call("Read", json!({ "file_path": path })).event(
                    "tool_result",
                    "agent",
                    json!({ "tool": "Read", "excerpt": excerpt, "truncated": false }),
                )
            }
            2 | 5 | 8 => ledger.edit(&path, &source_lines(8, step), &source_lines(8, step + 1)),
            3 | 6 | 9 => ledger
                .bash(&format!("cd /work/shop && git diff {path} | head -n 40"))
                .printed(&source_lines(16, step)),
            10 => ledger
                .bash("pytest -q")
                .printed(&format!("{}24 passed in 0.38s", source_lines(16, step))),
            _ => ledger.end_turn(
                &format!("Rounding is fixed in step {step}. All 24 tests pass."),
                &[("M", &path)],
            ),
        };
        size += ledger.lines[before..]
            .iter()
            .map(String::len)
            .sum::<usize>();
        step += 1;
    }
    ledger
}

/// A ledger whose packet is about `bytes` bytes: escapes and base64 add about half.
pub fn ledger_for_packet(bytes: usize) -> Ledger {
    ledger(bytes / 155 * 100)
}

/// A receipt of about `bytes` bytes, half transcript and half files.
pub fn receipt(bytes: usize) -> Vec<u8> {
    let transcript = "$ cat src/refund.py\ntotal = to_cents(amount * rate)\n".repeat(bytes / 112);
    let mut run = Run::printing(&format!(
        "{transcript}$ pytest -q\n24 passed in 0.38s\nAll 24 tests pass\n"
    ));
    for index in 0..bytes / 1200 {
        run = run.file(
            &format!("src/module_{index}.py"),
            Some("old\n"),
            Some("new\n"),
        );
    }
    pretty(
        &run.test("pytest", [24, 0, 0, 0], None)
            .claim("All 24 tests pass", "test", "PROVEN")
            .receipt(),
    )
}

/// A record of this many changed files.
pub fn record(files: usize) -> Record {
    let mut record = Record::minimal(13);
    for index in 0..files {
        let path = format!("src/module_{index}.py");
        record = record
            .set("/block/value/filesChanged/-", path.as_str())
            .set(
                "/evidence/files/entries/-",
                json!({ "path": path, "status": "modified" }),
            )
            .row(
                "scope",
                &format!("/filesChanged/{index}"),
                ExpectedRow::Pass(json!(path)),
            );
    }
    record
}

fn source_lines(count: usize, seed: usize) -> String {
    (0..count)
        .map(|line| {
            format!(
                "    total_{seed} = to_cents(amount * rates[\"region-{line}\"])  # año {line}\n"
            )
        })
        .collect()
}

/// Repeats a turn until the lines have about `bytes` bytes.
fn repeat_turns<T>(
    mut session: T,
    bytes: usize,
    lines: fn(&T) -> &[String],
    turn: fn(T, usize) -> T,
) -> T {
    let mut size = 0;
    let mut step = 0;
    while size < bytes {
        let before = lines(&session).len();
        session = turn(session, step);
        size += lines(&session)[before..]
            .iter()
            .map(String::len)
            .sum::<usize>();
        step += 1;
    }
    session
}

/// A transcript of about `bytes` bytes in lines of about 2 KB: reads, edits, commands, test runs and claims.
pub fn claude_code(bytes: usize) -> ClaudeCode {
    let turn = |mut session: ClaudeCode, step: usize| {
        let path = format!("/work/shop/src/module_{}.py", step % 50);
        session = session.prompt(&format!("Step {step}: keep the API as it is."));
        for _ in 0..3 {
            session = session
                .read(&path, &source_lines(50, step))
                .edit(&path, &source_lines(8, step), &source_lines(8, step + 1))
                .bash(&format!("cd /work/shop && git diff {path} | head -n 40"))
                .exited(0, &source_lines(20, step));
        }
        session
            .bash("pytest -q")
            .exited(0, &format!("{}24 passed in 0.38s", source_lines(16, step)))
            .says(&format!(
                "Rounding is fixed in step {step}. All 24 tests pass."
            ))
    };
    repeat_turns(ClaudeCode::default(), bytes, |session| &session.lines, turn)
}

/// The same work by Codex. Nearly all of its bytes are commands' output, which a review keeps.
pub fn codex(bytes: usize) -> Codex {
    let turn = |mut session: Codex, step: usize| {
        let path = format!("src/module_{}.py", step % 50);
        let marked = |mark: &str, seed: usize| {
            source_lines(8, seed).replace("    total", &format!("{mark}    total"))
        };
        let patch = format!(
            "*** Begin Patch\n*** Update File: {path}\n@@\n{}{}*** End Patch\n",
            marked("-", step),
            marked("+", step + 1)
        );
        session = session.prompt(&format!("Step {step}: keep the API as it is."));
        for _ in 0..3 {
            session = session
                .command(&format!("sed -n '1,120p' {path}"))
                .exited(0, &source_lines(120, step))
                .custom_call("apply_patch", &patch)
                .output(format!(
                    "Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM {path}\n"
                ))
                .command(&format!("git diff {path} | head -n 40"))
                .exited(0, &source_lines(40, step));
        }
        session
            .command("pytest -q")
            .exited(0, &format!("{}24 passed in 0.38s", source_lines(16, step)))
            .says(&format!(
                "Rounding is fixed in step {step}. All 24 tests pass."
            ))
    };
    repeat_turns(Codex::default(), bytes, |session| &session.lines, turn)
}
