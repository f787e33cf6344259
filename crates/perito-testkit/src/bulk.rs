//! Large evidence, for benchmarks and for the page's tests.

use serde_json::json;

use crate::dunstan::{Record, Ruled};
use crate::proctor::Run;
use crate::{Edit, Ledger, pretty};

/// A ledger of about `bytes` bytes in events of about 1 KB: reads, edits, commands, test runs and claims.
pub fn ledger(bytes: usize) -> Ledger {
    let code = |lines: usize, seed: usize| -> String {
        (0..lines)
            .map(|line| {
                format!(
                    "    total_{seed} = to_cents(amount * rates[\"region-{line}\"])  # año {line}\n"
                )
            })
            .collect()
    };
    let (mut ledger, mut size, mut step) = (Ledger::default(), 0, 0);
    while size < bytes {
        let (before, path) = (
            ledger.lines.len(),
            format!("/work/shop/src/module_{}.py", step % 50),
        );
        ledger = match step % 12 {
            0 => ledger.prompt(&format!(
                "Step {step}: keep the API as it is.\n{}",
                code(9, step)
            )),
            1 | 4 | 7 => {
                let excerpt =
                    json!({ "type": "text", "file": { "filePath": path, "content": code(16, step) } })
                        .to_string();
                ledger.call("Read", json!({ "file_path": path })).event(
                    "tool_result",
                    "agent",
                    json!({ "tool": "Read", "excerpt": excerpt, "truncated": false }),
                )
            }
            2 | 5 | 8 => ledger.edit(&path, &code(8, step), &code(8, step + 1)),
            3 | 6 | 9 => ledger
                .bash(&format!("cd /work/shop && git diff {path} | head -n 40"))
                .printed(&code(16, step)),
            10 => ledger
                .bash("pytest -q")
                .printed(&format!("{}24 passed in 0.38s", code(16, step))),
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

/// A record of about `bytes` bytes, of very many changed files.
pub fn record(bytes: usize) -> Vec<u8> {
    let mut record = Record::minimal(13);
    for index in 0..bytes / 400 {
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
                Ruled::Pass(json!(path)),
            );
    }
    pretty(&record.statement())
}
