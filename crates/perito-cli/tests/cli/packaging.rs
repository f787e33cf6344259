//! The scripts round the command: npm's launcher, and the hook for pre-commit.

use crate::recording::workplace::Workplace;
use crate::support::*;

/// Lays the packages out as npm does, and takes every other `perito` off the path.
fn installed_by_npm() -> String {
    format!(
        "set -e; modules=~/app/node_modules; binary=$modules/perito-$(node -p 'process.platform + `-` + process.arch')
        mkdir -p $modules/perito $modules/.bin $binary; cp {PERITO} $binary/
        cp {}/packaging/launcher.js $modules/perito/; echo '{{\"type\": \"module\"}}' > $modules/perito/package.json
        ln -s ../perito/launcher.js $modules/.bin/perito; PATH=$modules/.bin:$PATH",
        checkout().display()
    )
}

#[test]
fn the_launcher_passes_on_the_exit_code_and_hooks_start_the_binary_without_it() {
    let workplace = Workplace::bare();
    let script = "perito init --agent claude-code; perito init --agent pi; perito init --agent copilot; perito status
        perito run -- sh -c 'exit 7' || echo \"code $?\"; rm -r ~/app";
    let ran: Ran = workplace
        .sh(&format!("{}\n{script}", installed_by_npm()))
        .exits(0)
        .says("code 7");
    assert!(!ran.stdout.contains("not as this version"), "{ran}");
    assert!(
        workplace
            .read(".pi/extensions/perito.ts")
            .contains("/perito/bin/perito hook pi\"")
    );

    let settings: serde_json::Value = workplace
        .read(".claude/settings.local.json")
        .parse()
        .unwrap();
    let hook: &str = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    assert!(hook.starts_with("~/"), "{hook}");
    let payload = r#"{"session_id": "s", "cwd": ".", "hook_event_name": "UserPromptSubmit", "prompt": "Mend the fees"}"#;
    workplace.sh(&format!("echo '{payload}' | {hook}")).exits(0);
    assert!(workplace.ledger().contains("Mend the fees"));
    workplace
        .sh("perito init --remove; ! grep -rs 'perito hook' .claude .pi .github")
        .exits(0);
}

#[test]
fn the_hook_for_pre_commit_judges_the_branch_that_is_pushed() {
    let workplace = Workplace::bare();
    let hook: String = format!(
        "{}/packaging/pre-push.sh --evidence=optional",
        checkout().display()
    );
    workplace
        .sh("git switch -qc bad; git rm -q tests/test_refund.py; git commit -qm Tidy")
        .exits(0);
    workplace
        .sh(&hook)
        .exits(4)
        .says("test-deleted")
        .says("SKIP=perito-gate");
    workplace
        .sh(&format!("PRE_COMMIT_TO_REF=main {hook}"))
        .exits(0);
    workplace
        .sh(&format!("git switch -q main; PRE_COMMIT_TO_REF=bad {hook}"))
        .exits(4)
        .says("test-deleted");
    assert_eq!(workplace.sh("git worktree list").stdout.lines().count(), 1);
}
