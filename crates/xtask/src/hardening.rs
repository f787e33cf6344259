//! The long checks, which are run before a release and not on every change.

use std::path::Path;

use anyhow::Result;
use perito_testkit::authority::{Authority, AuthorityKey, Hash};
use perito_testkit::dunstan::Record;
use perito_testkit::transcript::{ClaudeCode, Codex};
use perito_testkit::{Key, Packet, examples, json, unbase64, vectors};

use crate::shell::{Run, command};
use crate::{fixtures, tools};

/// Runs each fuzz target, or only the one named, for so many seconds.
pub fn fuzz(only: Option<&str>, seconds: u32) -> Result<()> {
    tools::cargo_plugin("fuzz")?;
    for (target, seeds) in seeds()
        .into_iter()
        .filter(|(target, _)| only.is_none_or(|only| only == *target))
    {
        let files = seeds
            .into_iter()
            .enumerate()
            .map(|(index, seed)| (format!("seed-{index}"), seed));
        fixtures::write(
            &Path::new("crates/perito-fuzz/corpus").join(target),
            files.collect(),
        )?;
        // There is no unsafe code of ours for a sanitizer to watch, and without one stable Rust will do.
        let options =
            format!("-max_total_time={seconds} -timeout=10 -print_final_stats=1 -verbosity=0");
        command(&format!(
            "cargo fuzz run --fuzz-dir crates/perito-fuzz --sanitizer none --debug-assertions --release {target} -- {options}"
        ))
        .run()?;
    }
    Ok(())
}

fn claude_code_seed() -> String {
    let launched = ClaudeCode::started().call("Agent", json!({ "subagent_type": "Explore" }));
    let subagent = launched.subagent("a1").bash("pytest").in_background("b1");
    launched
        .progress(&subagent)
        .result("", json!({ "agentId": "a1", "totalToolUseCount": 1 }))
        .prompt(&ClaudeCode::notification(
            "b1",
            "failed",
            "with exit code 1",
        ))
        .read("/tmp/b1.output", "1 failed")
        .call("Write", json!({ "file_path": "a.py", "content": "new" }))
        .result("", json!({ "originalFile": "old" }))
        .text()
}

fn codex_seed() -> String {
    let changes = json!({ "a.py": { "type": "update", "unified_diff": "@@\n-old\n+new\n" } });
    Codex::started()
        .command("pytest")
        .running(7, ".")
        .write_stdin(7, "")
        .exited(1, "1 failed")
        .custom_call("exec", "text(await tools.exec_command({cmd: 'ls\\x20a', rule: ['b']}))")
        .printed("Script completed", r#"{"output":"a","exit_code":0}"#)
        .executed("exec-1", "pytest", 0, "3 passed")
        .item(json!({ "type": "FileChange", "id": "exec-2", "status": "completed", "changes": changes }))
        .says("All tests pass.")
        .text()
}

fn seeds() -> [(&'static str, Vec<Vec<u8>>); 14] {
    let suite = |names: &[&str]| -> Vec<_> {
        let chosen = vectors::suites()
            .into_iter()
            .filter(|suite| names.contains(&suite.name));
        chosen
            .flat_map(|suite| suite.vectors)
            .map(|vector| vector.bytes)
            .collect()
    };
    let texts = |texts: &[&str]| texts.iter().map(|text| text.as_bytes().to_vec()).collect();
    let (key, ledgers) = (
        Key::published(),
        [examples::careful_work(), examples::hasty_work()],
    );
    let payloads = ledgers.iter().map(|ledger| {
        let events = (0..ledger.lines.len()).map(|seq| ledger.event_at(seq));
        events
            .map(|event| {
                format!(
                    "{} {}\n",
                    event["kind"].as_str().unwrap_or_default(),
                    event["payload"]
                )
            })
            .collect::<String>()
            .into()
    });
    let statements = suite(&["testigo", "serialisation"])
        .into_iter()
        .filter_map(|packet| {
            Some(unbase64(
                &str::from_utf8(&packet)
                    .ok()?
                    .parse::<serde_json::Value>()
                    .ok()?["envelope"]["payload"],
            ))
        });
    let keys = [AuthorityKey::p256([5; 32]), AuthorityKey::p384([5; 32])]
        .into_iter()
        .chain(AuthorityKey::rsa(2048));
    let tokens = keys.map(|key| {
        Authority::default()
            .with(|it| (it.chain[0].key, it.binding_hash) = (key, Hash::Sha384))
            .response(b"data")
    });
    let (_, signature) = Record::typical(true).signed(&key);
    let signature_body: String = signature
        .lines()
        .filter(|line| !line.starts_with('-'))
        .collect();
    let list = format!(
        "\"a b\",!c* namespaces=\"x,y\",valid-before=\"20270101Z\" {}\nd {}",
        key.openssh(),
        key.id()
    );
    let commands = [
        "cd app && sudo -u ci git -c core.hooksPath=/dev/null commit -anm \"$(cat <<'EOF'\nx\nEOF\n)\" | tail; git push -f 2>&1",
        "bash -lc 'uv run pytest -q -k one tests/test_a.py' || npm run test -- -t x & cargo test a `rm -r tests/`",
        "sed -i 's/it(/it.skip(/' a.test.js # 1 failed, 3/5 tests pass. All tests and lint are passing!",
    ];
    [
        ("packet", suite(&["testigo", "departures"])),
        (
            "signed_statement",
            statements
                .chain([Packet::of(&ledgers[0])
                    .with_process_context()
                    .statement_text()
                    .into()])
                .collect(),
        ),
        ("event_payload", payloads.collect()),
        ("ledger", suite(&["ledger"])),
        ("receipt", suite(&["proctor"])),
        ("record", suite(&["dunstan"])),
        ("envelope", suite(&["dsse"])),
        (
            "token",
            tokens
                .chain([Authority::default().token(b"data")])
                .collect(),
        ),
        (
            "ssh_signature",
            vec![unbase64(&json!(signature_body)), signature.into()],
        ),
        (
            "signer_list",
            [
                texts(&[
                    &list,
                    &key.pem(),
                    &key.base64(),
                    &Authority::default().root_pem(),
                ]),
                Authority::default().certificates(),
            ]
            .concat(),
        ),
        (
            "claude_code_transcript",
            texts(&[
                &examples::overclaiming_session().text(),
                &claude_code_seed(),
            ]),
        ),
        ("codex_transcript", texts(&[&codex_seed()])),
        ("shell_command", texts(&commands)),
        ("report", texts(&[&Record::typical(true).report()])),
    ]
}

/// Changes the core's checks one operator at a time, and lists each change that no test notices.
pub fn mutants() -> Result<()> {
    tools::cargo_plugin("mutants")?;
    tools::peers()?;
    let core = command("cargo mutants --package perito-core").run();
    // These rules are tested through the command, against real git repositories.
    let repository = command(
        "cargo mutants --package perito-core --no-config --output target --test-package perito-cli \
         --file **/repository/*.rs --file **/crosscheck/commits.rs -- repository::",
    )
    .run();
    core.and(repository)
}

/// Checks the dependencies' licences and sources, the workflows, and that the crates can be packaged.
pub fn audit() -> Result<()> {
    tools::cargo_plugin("deny")?;
    tools::actionlint()?;
    command("cargo deny --workspace check licenses bans sources").run()?;
    command("actionlint").run()?;
    command("cargo package --locked --package perito-core --package perito-cli").run()
}
