//! The inputs from which each fuzz target starts.

use perito_testkit::authority::{Authority, AuthorityKey, Hash};
use perito_testkit::dunstan::Record;
use perito_testkit::sigstore::{EntryKind, Signing};
use perito_testkit::transcript::{ClaudeCode, Codex};
use perito_testkit::{Key, Packet, base64, dsse, examples, json, unbase64, vectors};
use serde_json::Value;

type Seeds = Vec<Vec<u8>>;

/// Every target's name, with its seeds.
pub fn all() -> [(&'static str, Seeds); 23] {
    [
        ("packet", vectors_of(&["testigo", "departures"])),
        ("signed_statement", statements()),
        ("event_payload", event_payloads()),
        ("ledger", vectors_of(&["ledger"])),
        ("receipt", vectors_of(&["proctor"])),
        ("record", vectors_of(&["dunstan"])),
        ("envelope", vectors_of(&["dsse"])),
        ("bundle", bundles()),
        ("token", tokens()),
        ("ssh_signature", ssh_signatures()),
        ("signer_list", trust_files()),
        (
            "claude_code_transcript",
            vec![
                examples::overclaiming_session().text().into(),
                claude_code_seed().into(),
            ],
        ),
        ("codex_transcript", vec![codex_seed().into()]),
        ("opencode_transcript", captured("opencode")),
        ("pi_transcript", captured("pi")),
        ("gemini_transcript", captured("gemini")),
        ("copilot_transcript", captured("copilot")),
        ("shell_command", shell_commands()),
        ("report", vec![Record::typical(true).report().into()]),
        ("policy", policies()),
        ("handback", handback_files()),
        ("hook", hook_payloads()),
        ("secrets", secrets()),
    ]
}

/// A real client's transcript. Of an export, it is what follows the start of the messages.
fn captured(agent: &str) -> Seeds {
    let path = format!("crates/perito-session/tests/captures/{agent}.transcript.jsonl");
    let text: String = std::fs::read_to_string(path).unwrap_or_default();
    let rest: &str = text
        .split_once(r#""messages":["#)
        .map_or(&text, |(_, rest)| rest);
    vec![rest.into()]
}

fn bundles() -> Seeds {
    let message = Signing::of_file(b"app");
    let attestation = Signing::of_statement(&dsse::provenance("app", b"app"));
    let files = [
        message.trusted_root(),
        message.bundle(),
        message.in_version_2_log().bundle(),
        json!({ "attestations": [{ "bundle": attestation.bundle() }] }),
        attestation
            .with(|signing| signing.entry_kind = EntryKind::Intoto)
            .bundle(),
    ];
    files.map(|file| file.to_string().into()).into()
}

fn vectors_of(suite_names: &[&str]) -> Seeds {
    let mut seeds = Vec::new();
    for suite in vectors::suites() {
        if suite_names.contains(&suite.name) {
            seeds.extend(suite.vectors.into_iter().map(|vector| vector.bytes));
        }
    }
    seeds
}

fn statements() -> Seeds {
    let mut seeds = Vec::new();
    for packet in vectors_of(&["testigo", "serialisation"]) {
        if let Ok(packet) = serde_json::from_slice::<Value>(&packet) {
            seeds.push(unbase64(&packet["envelope"]["payload"]));
        }
    }
    let with_context = Packet::of(&examples::careful_work()).with_process_context();
    seeds.push(with_context.statement_text().into());
    seeds
}

/// Each line of a seed is an event's kind, a space, and its payload.
fn event_payloads() -> Seeds {
    let mut seeds = Vec::new();
    for ledger in [examples::careful_work(), examples::hasty_work()] {
        let mut lines = String::new();
        for seq in 0..ledger.lines.len() {
            let event = ledger.event_at(seq);
            let kind = event["kind"].as_str().unwrap_or_default();
            lines += &format!("{kind} {}\n", event["payload"]);
        }
        seeds.push(lines.into());
    }
    seeds
}

fn tokens() -> Seeds {
    let mut keys = vec![AuthorityKey::p256([5; 32]), AuthorityKey::p384([5; 32])];
    keys.extend(AuthorityKey::rsa(2048));
    let mut seeds = Vec::new();
    for key in keys {
        let mut authority = Authority::default();
        authority.chain[0].key = key;
        authority.binding_hash = Hash::Sha384;
        seeds.push(authority.response(b"data"));
    }
    seeds.push(Authority::default().token(b"data"));
    seeds
}

/// One signature, as bare bytes and in PEM.
fn ssh_signatures() -> Seeds {
    let (_, pem) = Record::typical(true).signed(&Key::published());
    let base64: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    vec![unbase64(&json!(base64)), pem.into()]
}

fn trust_files() -> Seeds {
    let key = Key::published();
    let list = format!(
        "\"a b\",!c* namespaces=\"x,y\",valid-before=\"20270101Z\" {}\nd {}",
        key.openssh(),
        key.id()
    );
    let texts = [
        list,
        key.pem(),
        key.base64(),
        Authority::default().root_pem(),
    ];
    let mut seeds = texts.map(String::into_bytes).to_vec();
    seeds.extend(Authority::default().certificates());
    let [rsa, _] = AuthorityKey::rsa(2048);
    let curve_key = AuthorityKey::p256([5; 32]).public_key_info();
    let (x, y) = curve_key[curve_key.len() - 64..].split_at(32);
    let jwk = json!({ "kty": "EC", "crv": "P-256", "x": base64(x), "y": base64(y) });
    seeds.extend([jwk.to_string().into(), rsa.public_key_info(), curve_key]);
    seeds
}

fn shell_commands() -> Seeds {
    let commands = [
        "cd app && sudo -u ci git -c core.hooksPath=/dev/null commit -anm \"$(cat <<'EOF'\nx\nEOF\n)\" | tail; git push -f 2>&1",
        "bash -lc 'uv run pytest -q -k one tests/test_a.py' || npm run test -- -t x & cargo test a `rm -r tests/`",
        "sed -i 's/it(/it.skip(/' a.test.js # 1 failed, 3/5 tests pass. All tests and lint are passing!",
    ];
    commands.map(Vec::from).to_vec()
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

fn policies() -> Seeds {
    let policy = r#"version = 1
require = ["tested", "format=testigo-packet"]
fail-on = "high"
exempt = ["**/*.md", "docs/{a,b}/[!x]?"]
[checks]
test = "pytest"
[rules]
force-pushed = "low"
[[identities]]
certificate-identity = "https://github.com/acme/shop/.github/workflows/seal.yml@refs/heads/main"
certificate-oidc-issuer = "https://token.actions.githubusercontent.com"
source-repo = "acme/shop"
"#;
    vec![policy.into()]
}

fn handback_files() -> Seeds {
    let record = Record::typical(true);
    let junit = r#"<?xml version="1.0"?><testsuites><testsuite name="a &amp; b"><testcase/>
        <testcase><failure><![CDATA[x]]></failure></testcase><testcase><skipped/></testcase>
        </testsuite></testsuites>"#;
    vec![
        record.report().into(),
        record.statement().to_string().into(),
        junit.into(),
    ]
}

/// Each line of a seed is a payload without its opening brace.
fn hook_payloads() -> Seeds {
    let call = |event: &str, tool: &str, input: Value, response: Value| {
        json!({
            "hook_event_name": event, "tool_name": tool, "tool_use_id": "t1",
            "tool_input": input, "tool_response": response,
        })
    };
    let command = json!({ "command": "TOKEN=abc123def456 pytest -q && git commit -m x" });
    let edit = json!({ "file_path": "tests/test_a.py", "old_string": "a", "new_string": "b" });
    let patch = json!({ "command": "*** Begin Patch\n*** Delete File: a.py\n*** End Patch" });
    let sessions = [
        vec![
            json!({ "hook_event_name": "SessionStart", "source": "startup", "model": "m" }),
            json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Fix it", "turn_id": "1" }),
        ],
        vec![
            call("PreToolUse", "Bash", command.clone(), Value::Null),
            call(
                "PostToolUse",
                "Bash",
                command,
                json!({ "stdout": "1 failed" }),
            ),
            json!({ "hook_event_name": "Stop", "last_assistant_message": "All tests pass." }),
        ],
        vec![call("PostToolUse", "Edit", edit, json!({}))],
        vec![call("PostToolUse", "apply_patch", patch, json!("Done"))],
        vec![json!({ "hook_event_name": "PostToolUseFailure", "error": "Exit code 1" })],
    ];
    let mut seeds = Vec::new();
    for payloads in sessions {
        let lines: Vec<String> = payloads
            .iter()
            .map(|payload| payload.to_string().split_off(1))
            .collect();
        seeds.push(lines.join("\n").into());
    }
    seeds
}

fn secrets() -> Seeds {
    let texts = [
        "export API_KEY='k3y-v4lu3-123456' && curl -u me:pa55word -H 'Authorization: Bearer abc.def.ghi'",
        "{\"password\": \"hunter22\"} postgres://app:s3cret@db/app?token=0123456789abcdef",
        "-----BEGIN PRIVATE KEY-----\nQUJDQUJDQUJD\n-----END PRIVATE KEY-----\nmysql -pS3cret",
    ];
    texts.map(Vec::from).to_vec()
}
