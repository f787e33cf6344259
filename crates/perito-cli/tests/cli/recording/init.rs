//! `perito init`, and what `perito status` then says.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::workplace::Workplace;

const CLAUDE_SETTINGS: &str = ".claude/settings.local.json";

#[test]
fn it_sets_everything_up_and_a_second_run_changes_nothing() {
    let place = Workplace::bare();
    place
        .sh("perito status")
        .exits(0)
        .says("No hooks")
        .says("no signing key");
    place
        .sh("perito init")
        .exits(0)
        .says("Added dev@example.com")
        .says("perito seal");
    let listing = || {
        place
            .sh("find . ../.config -type f -not -path './.git/objects/*' | sort | xargs cksum")
            .stdout
    };
    let first = listing();
    place.sh("perito init").exits(0).says("already");
    assert_eq!(listing(), first);

    assert_eq!(
        place.sh("git status --porcelain -uall").stdout,
        "A  .codex/.gitkeep\n?? .perito/.gitattributes\n?? .perito/allowed_signers\n?? .perito/policy.toml\n"
    );
    assert!(
        !place
            .sh("cat .perito/* .claude/* .codex/*")
            .stdout
            .contains("dana")
    );
    let key = place.home().join(".config/perito/signing_key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let public_key = place
        .sh("ssh-keygen -y -f ~/.config/perito/signing_key")
        .exits(0)
        .stdout;
    assert_eq!(
        place.read(".perito/allowed_signers").trim(),
        format!("dev@example.com {}", public_key.trim())
    );
    place
        .sh("perito status")
        .exits(0)
        .says("The hooks are installed")
        .says("None yet");
}

#[test]
fn other_settings_are_kept_and_removal_gives_them_back() {
    let place = Workplace::bare();
    let own = json!({ "zeta": 1, "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "notify-send done" }] }] }, "alpha": [true] });
    place.write(CLAUDE_SETTINGS, &format!("\u{feff}{}\r\n", own));
    place.sh("perito init").exits(0);
    let merged: Value = place
        .read(CLAUDE_SETTINGS)
        .trim_start_matches('\u{feff}')
        .parse()
        .unwrap();
    assert_eq!(merged["hooks"]["Stop"][0], own["hooks"]["Stop"][0]);
    assert_eq!(
        merged["hooks"]["Stop"][1]["hooks"][0]["command"],
        "perito hook claude-code"
    );

    place.sh("perito init --remove").exits(0);
    assert_eq!(place.read(CLAUDE_SETTINGS), format!("\u{feff}{own}\r\n"));
    place.sh("test ! -e .codex/hooks.json && test ! -e .codex/.gitkeep && test -e ~/.config/perito/signing_key && test -e .perito/policy.toml").exits(0);
}

#[test]
fn settings_that_cannot_be_parsed_are_refused_and_left_alone() {
    for broken in [
        "{ \"a\": 1, }",
        "[]",
        "{ \"hooks\": [] }",
        "{ \"hooks\": { \"Stop\": {} } }",
    ] {
        let place = Workplace::bare();
        place.write(CLAUDE_SETTINGS, broken);
        place.sh("perito init").exits(2).says(CLAUDE_SETTINGS);
        assert_eq!(place.read(CLAUDE_SETTINGS), broken);
        place
            .sh("test ! -e .perito && perito init --agent codex")
            .exits(0);
    }
}

#[test]
fn it_needs_a_work_tree_and_an_address() {
    let place = Workplace::bare();
    place.sh("cd .. && perito init").exits(2).says("git init");
    place
        .sh("git config --global --unset user.email; perito init")
        .exits(2)
        .says("user.email");
}
