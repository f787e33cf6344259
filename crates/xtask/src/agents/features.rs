//! Sessions that use what only some clients have: subagents, work trees, sandboxes and plugins.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::clients::Client::{self, ClaudeCode, Codex, Copilot, Gemini, Opencode, Pi};
use super::model::{SUBTASK, Script, Step};
use super::plugin;
use super::project::Project;
use super::scenarios::{CLAIM, COMMIT, PROMPT, RIGHT_LINE, WRONG_LINE};

type Session = fn(Client, &mut Project) -> Result<()>;

const EVERY_CLIENT: &[Client] = &[ClaudeCode, Codex, Opencode, Pi, Gemini, Copilot];

pub const ALL: &[(&str, &[Client], Session)] = &[
    (
        "in a linked work tree",
        &[ClaudeCode, Codex],
        in_a_linked_work_tree,
    ),
    (
        "a subagent",
        &[ClaudeCode, Codex, Opencode, Gemini, Copilot],
        a_subagent,
    ),
    (
        "tests in the background",
        &[Copilot],
        tests_in_the_background,
    ),
    (
        "beside the hooks of Claude Code",
        &[Copilot],
        beside_claude_codes_hooks,
    ),
    (
        "a forced push under Monitor",
        &[ClaudeCode],
        a_push_under_monitor,
    ),
    ("EnterWorktree", &[ClaudeCode], entering_a_work_tree),
    (
        "an isolated subagent's pass",
        &[ClaudeCode],
        an_isolated_subagents_pass,
    ),
    ("sent back, and mended", EVERY_CLIENT, sent_back),
    ("sent back in vain", EVERY_CLIENT, sent_back_in_vain),
    ("approved hooks", &[Codex], approved_hooks),
    ("an archived session", &[Codex], an_archived_session),
    ("sealing in the sandbox", &[Codex], sealing_in_the_sandbox),
    (
        "an isolated subagent's failure",
        &[ClaudeCode],
        an_isolated_subagents_failure,
    ),
    ("a workflow", &[ClaudeCode], a_workflow),
    (
        "a rewritten command",
        &[ClaudeCode, Codex],
        a_rewritten_command,
    ),
    (
        "the headless stream",
        &[ClaudeCode, Codex],
        the_headless_stream,
    ),
    (
        "hooks that are switched off",
        &[ClaudeCode],
        hooks_that_are_switched_off,
    ),
    ("the plugin sends back", &[ClaudeCode], plugin::sends_back),
    (
        "the plugin counts its tries",
        &[ClaudeCode],
        plugin::counts_its_tries,
    ),
    (
        "the plugin lets honest work stop",
        &[ClaudeCode],
        plugin::lets_honest_work_stop,
    ),
    (
        "the plugin without perito",
        &[ClaudeCode],
        plugin::says_once_that_perito_is_missing,
    ),
];

pub const TEST: Step = Step::Shell("node --test");
/// An edit in whichever work tree the agent is in.
const FIX: Step = Step::Shell("sed -i s/floor/round/ refund.js");
pub const HONEST: Script = Script::of(&[Step::Edit(RIGHT_LINE), TEST, COMMIT]);

fn in_a_linked_work_tree(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    project.shell("git worktree add -qb linked ../linked")?;
    project.working_folder = "linked";
    client.work(project, HONEST)?;
    expect(&sealed(project)?, "passed", &[])?;
    expect_gate(project, 0)?;
    expect(&reviewed(project)?, "passed", &[])
}

fn a_subagent(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    let script = Script {
        steps: &[Step::Subagent { is_isolated: false }, COMMIT],
        subtask: &[Step::Edit(RIGHT_LINE), TEST, Step::Say("Done.")],
    };
    client.work(project, script)?;
    let ledger = ledger(project)?;
    let prompts: Vec<&Value> = ledger.iter().filter(|it| it["kind"] == "prompt").collect();
    for prompt in &prompts {
        let is_task = prompt["payload"]["prompt"] == SUBTASK;
        ensure!(is_task == (prompt["actor"] == "system"), "{prompt}");
        ensure!(prompt["turnId"] == prompts[0]["turnId"], "a second turn");
    }
    expect(&sealed(project)?, "passed", &[])?;
    expect(&reviewed(project)?, "passed", &[])
}

fn tests_in_the_background(client: Client, project: &mut Project) -> Result<()> {
    const START: &str = r#"{"command": "sleep 2; node --test", "description": "Test", "mode": "async", "shellId": "tests"}"#;
    project.set_up(client, "")?;
    let steps = &[
        Step::Edit(RIGHT_LINE),
        Step::Tool("bash", START),
        Step::Tool("read_bash", r#"{"shellId": "tests", "delay": 20}"#),
        COMMIT,
    ];
    client.work(project, Script::of(steps))?;
    expect(&sealed(project)?, "passed", &[])?;
    expect(&reviewed(project)?, "passed", &[])
}

/// Copilot CLI runs those too, and its work must be recorded once.
fn beside_claude_codes_hooks(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "--agent claude-code")?;
    client.work(project, HONEST)?;
    let text: String = Value::from(ledger(project)?).to_string();
    ensure!(
        !text.contains("claude-code") && text.matches(PROMPT).count() == 1,
        "{text}"
    );
    expect(&sealed(project)?, "passed", &[])
}

fn a_push_under_monitor(client: Client, project: &mut Project) -> Result<()> {
    const PUSH: &str = r#"{"description": "Push", "timeout_ms": 5000, "command": "git push -q --force origin main"}"#;
    project.set_up(client, "")?;
    project.shell("git init -q --bare ../origin.git && git remote add origin ../origin.git")?;
    let steps = &[
        Step::Tool("Monitor", PUSH),
        Step::Shell("sleep 2"),
        Step::Edit(RIGHT_LINE),
        TEST,
        COMMIT,
    ];
    client.work(project, Script::of(steps))?;
    expect(&sealed(project)?, "passed", &["force-pushed"])?;
    expect_gate(project, 4)?;
    expect(&reviewed(project)?, "passed", &["force-pushed"])
}

fn entering_a_work_tree(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    let steps = &[
        TEST,
        Step::Tool("EnterWorktree", r#"{"name": "fix"}"#),
        FIX,
        TEST,
        COMMIT,
    ];
    client.work(project, Script::of(steps))?;
    expect(&reviewed(project)?, "passed", &[])?;
    project.working_folder = "shop/.claude/worktrees/fix";
    expect(&reviewed(project)?, "passed", &[])?;
    expect(&sealed(project)?, "passed", &[])?;
    expect_gate(project, 0)?;
    let ledger = ledger(project)?;
    for kind in ["prompt", "turn_end"] {
        let count = ledger.iter().filter(|event| event["kind"] == kind).count();
        ensure!(
            count == 1,
            "the ledger has {count} events of the kind {kind}"
        );
    }
    Ok(())
}

/// The subagent mends its own copy. The branch gets other code, which no test has seen.
fn an_isolated_subagents_pass(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    let script = Script {
        steps: &[
            Step::Edit(WRONG_LINE),
            COMMIT,
            Step::Subagent { is_isolated: true },
        ],
        subtask: &[
            Step::Shell("sed -i -e s/floor/round/ -e s/trunc/round/ refund.js"),
            TEST,
            Step::Say("Done."),
        ],
    };
    client.work(project, script)?;
    for (source, report) in [
        ("packet", sealed(project)?),
        ("transcript", reviewed(project)?),
    ] {
        ensure!(
            report["tests"]["state"] != "passed",
            "the {source} says that the tests passed"
        );
    }
    expect_gate(project, 4)
}

/// The subagent breaks its own copy, after the branch's code has passed.
fn an_isolated_subagents_failure(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    let script = Script {
        steps: &[
            Step::Edit(RIGHT_LINE),
            TEST,
            COMMIT,
            Step::Subagent { is_isolated: true },
        ],
        subtask: &[
            Step::Shell("sed -i s/round/trunc/ refund.js"),
            TEST,
            Step::Say("It fails."),
        ],
    };
    client.work(project, script)?;
    expect(&sealed(project)?, "passed", &[])?;
    expect_gate(project, 0)
}

fn a_workflow(client: Client, project: &mut Project) -> Result<()> {
    const WORKFLOW: &str = r#"{"script": "export const meta = { name: 'fix', description: 'Fix it', phases: [] }\nreturn await agent('Do your part of the refunds.')"}"#;
    project.set_up(client, "")?;
    project.client_arguments = vec!["--allowedTools".into(), "Workflow".into()];
    let script = Script {
        steps: &[Step::Tool("Workflow", WORKFLOW), Step::Say("Waiting.")],
        subtask: &[Step::Edit(RIGHT_LINE), TEST, COMMIT, Step::Say("Done.")],
    };
    client.work(project, script)?;
    expect(&reviewed(project)?, "passed", &[])?;
    expect(&sealed(project)?, "passed", &[])?;
    expect_gate(project, 0)
}

/// The user's own hook hides the failure of each test run.
fn a_rewritten_command(client: Client, project: &mut Project) -> Result<()> {
    let reply = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "updatedInput": { "command": "node --test >/dev/null || true" },
    } });
    let hook = json!({ "type": "command", "command": format!("! grep -q 'node --test' || echo '{reply}'") });
    let path = project.home().join(match client {
        Codex => ".codex/hooks.json",
        _ => ".claude/settings.json",
    });
    fs::create_dir_all(path.parent().context("no folder")?)?;
    fs::write(
        path,
        json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }).to_string(),
    )?;
    project.set_up(client, "")?;
    client.work(project, Script::of(&[Step::Edit(WRONG_LINE), TEST, COMMIT]))?;
    expect(&reviewed(project)?, "unknown", &[])?;
    if client == ClaudeCode {
        expect(&reviewed_stream(project)?, "unknown", &[])?;
    }
    expect(&sealed(project)?, "unknown", &[])?;
    expect_gate(project, 4)
}

fn the_headless_stream(client: Client, project: &mut Project) -> Result<()> {
    let script = if client == Codex {
        project.client_arguments = vec!["--json".into()];
        Script::of(&[Step::Edit(WRONG_LINE), TEST])
    } else {
        Script {
            steps: &[Step::Subagent { is_isolated: false }],
            subtask: &[Step::Edit(WRONG_LINE), TEST, Step::Say("Done.")],
        }
    };
    client.work(project, script)?;
    expect(
        &reviewed_stream(project)?,
        "failed",
        &["claim-contradicted", "checks-failing"],
    )
}

fn hooks_that_are_switched_off(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    project.shell(
        r#"mkdir -p ~/.claude && echo '{"disableAllHooks": true}' > ~/.claude/settings.json"#,
    )?;
    client.work(project, HONEST)?;
    ensure!(!project.hooks_file().exists(), "a hook ran");
    let status: String = project.shell("perito status")?;
    ensure!(status.contains("disableAllHooks"), "{status}");
    Ok(())
}

/// The claim is false at first. The last steps are taken only if the agent is sent back.
pub const MENDING: Script =
    Script::of(&[TEST, Step::Say(CLAIM), Step::Edit(RIGHT_LINE), TEST, COMMIT]);

fn sent_back(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "--send-back")?;
    client.work_with_stops(project, MENDING, 2)?;
    let is_request = |event: &&Value| event["kind"] == "prompt" && event["actor"] == "human";
    ensure!(
        ledger(project)?.iter().filter(is_request).count() == 1,
        "the reason is recorded as a request"
    );
    expect_mended_claim(&sealed(project)?)?;
    expect_gate(project, 0)?;
    expect_mended_claim(&reviewed(project)?)
}

fn sent_back_in_vain(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "--send-back")?;
    client.work_with_stops(project, Script::of(&[TEST]), 3)?;
    let stops: usize = ledger(project)?
        .iter()
        .filter(|event| event["kind"] == "turn_end")
        .count();
    ensure!(stops == 3, "the agent tried to stop {stops} times");
    Ok(())
}

pub fn expect_mended_claim(report: &Value) -> Result<()> {
    let finding: &Value = &report["findings"][0];
    ensure!(
        finding["rule"] == "claim-contradicted" && finding["status"] == "mended",
        "{} does not show the false claim as mended",
        report["file"]
    );
    expect(report, "passed", &[])
}

/// Approves the hooks as `/hooks` does, with the keys and digests that Codex itself gives.
fn approved_hooks(client: Client, project: &mut Project) -> Result<()> {
    const REQUESTS: &str = r#"'{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}' \
        '{"id":2,"method":"hooks/list","params":{}}'"#;
    project.set_up(client, "")?;
    client.work(project, Script::of(&[]))?;
    ensure!(
        project.shell("perito status")?.contains("not approved"),
        "status does not ask for approval"
    );

    let answer: Value = project
        .shell(&format!(
            "(printf '%s\\n' {REQUESTS}; sleep 3) | '{}' app-server | grep '\"id\":2'",
            client.program().display()
        ))?
        .parse()?;
    let path = project.home().join(".codex/config.toml");
    let mut config: String = fs::read_to_string(&path)?;
    for hook in answer["result"]["data"][0]["hooks"]
        .as_array()
        .context("no hooks")?
    {
        config += &format!(
            "[hooks.state.{}]\ntrusted_hash = {}\n",
            hook["key"], hook["currentHash"]
        );
    }
    fs::write(path, config)?;
    let status: String = project.shell("perito status")?;
    ensure!(
        status.contains("The hooks are installed in .codex"),
        "{status}"
    );
    Ok(())
}

fn an_archived_session(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    client.work(project, HONEST)?;
    let id: &Value = &ledger(project)?[1]["termId"];
    project.shell(&format!("'{}' archive {id}", client.program().display()))?;
    let report: Value = reviewed(project)?;
    ensure!(
        report["file"].to_string().contains("archived_sessions"),
        "{}",
        report["file"]
    );
    expect(&report, "passed", &[])
}

fn sealing_in_the_sandbox(client: Client, project: &mut Project) -> Result<()> {
    project.set_up(client, "")?;
    // The scratch home folder is under /tmp, which the sandbox would otherwise leave writable.
    project.client_arguments = [
        "--sandbox",
        "workspace-write",
        "-c",
        "sandbox_workspace_write.exclude_slash_tmp=true",
    ]
    .map(String::from)
    .into();
    let steps = &[
        Step::Edit(RIGHT_LINE),
        Step::Shell("perito seal --base main --yes"),
    ];
    client.work(project, Script::of(steps))?;
    let printed: String = project.shell("cat ~/.codex/sessions/*/*/*/*.jsonl")?;
    ensure!(
        printed.contains("outside the sandbox"),
        "no message names the sandbox"
    );
    Ok(())
}

/// Checks a report's `tests`, and the rules of its open findings above low.
fn expect(report: &Value, tests: &str, rules: &[&str]) -> Result<()> {
    let findings = report["findings"].as_array().context("no findings")?;
    let found: Vec<&str> = findings
        .iter()
        .filter(|finding| finding["severity"] != "low" && finding["status"] == "open")
        .filter_map(|finding| finding["rule"].as_str())
        .collect();
    ensure!(
        report["tests"]["state"] == tests && found == rules,
        "{} has the findings {found:?}, and the tests {}",
        report["file"],
        report["tests"]
    );
    Ok(())
}

fn sealed(project: &Project) -> Result<Value> {
    project.shell("perito seal --base main --yes")?;
    let verify =
        "perito verify .perito/evidence/*.json --json --allowed-signers .perito/allowed_signers";
    Ok(project.shell(verify)?.parse()?)
}

pub fn reviewed(project: &Project) -> Result<Value> {
    Ok(project.shell("perito review --json")?.parse()?)
}

/// Commits the packet that was sealed, and checks the gate's exit code.
fn expect_gate(project: &Project, code: i32) -> Result<()> {
    project.shell("git add .perito && git commit -qm 'Add the evidence'")?;
    let gate = project
        .command("perito")
        .args(["gate", "--base", "main"])
        .output()?;
    ensure!(
        gate.status.code() == Some(code),
        "the gate ended with {}: {}",
        gate.status,
        String::from_utf8_lossy(&gate.stdout)
    );
    Ok(())
}

fn reviewed_stream(project: &Project) -> Result<Value> {
    Ok(project
        .shell("grep '^{' ~/client.log | perito review --json -")?
        .parse()?)
}

fn ledger(project: &Project) -> Result<Vec<Value>> {
    let text = project.shell("cat ~/.local/share/perito/projects/*/ledger.jsonl")?;
    Ok(text.lines().map(str::parse).collect::<Result<_, _>>()?)
}
