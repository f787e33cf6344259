//! What `init`, `run`, `seal` and the other commands that write a file must leave alone.

use super::workplace::{PACKET, TESTS, Workplace};
use crate::gate::flow::COMMIT;

const CLAUDE_SETTINGS: &str = ".claude/settings.local.json";

fn with_work() -> Workplace {
    let place = Workplace::new();
    place.sh(&format!("perito run -- {TESTS}")).exits(1);
    place
}

#[test]
fn a_committed_link_is_not_followed_out_of_the_work_tree() {
    // Each file outside is one that could be replaced, were it not for the link.
    for (link, target, command) in [
        (PACKET, "../../../outside/empty", "seal --yes"),
        (PACKET, "../../../outside/new", "seal --yes"),
        (".perito/evidence", "../../outside", "seal --yes"),
        (".perito/evidence", "../.git/hooks", "seal --yes"),
        ("out", "../outside", "seal --yes --out out/a.json"),
        ("out", "../outside", "run --receipt out/a.json -- true"),
        ("out", "../outside", "man out"),
        ("out", "../outside/empty", "gate --annotations out"),
        (".perito/allowed_signers", "../../outside/empty", "init"),
        (".perito/allowed_signers", "../refund.py", "init"),
        (".perito/policy.toml", "../../outside/new", "init"),
        (".perito", "../outside", "init"),
        (".codex", "../outside", "init"),
        (CLAUDE_SETTINGS, "../../outside/empty", "init"),
    ] {
        let place = with_work();
        place.does(&format!(
            "mkdir ../outside; touch ../outside/empty; rm -rf {link}; mkdir -p $(dirname {link}); \
             ln -s {target} {link}; git add -f {link}; {COMMIT}"
        ));
        let listing = || place.sh("cksum refund.py ../outside/* .git/hooks/*").stdout;
        let before = listing();
        place
            .sh(&format!("perito {command}"))
            .exits(2)
            .says("the link");
        assert_eq!(listing(), before, "{link} in {command}");
    }
}

#[test]
fn the_users_own_link_and_one_within_the_work_tree_are_followed() {
    let place = with_work();
    place.does(&format!(
        "mkdir ../outside proofs; touch proofs/.keep; ln -s proofs inner; {COMMIT}; ln -s ../outside own
         perito seal --yes --out own/a.json; perito seal --yes --out inner/a.json
         test -s ../outside/a.json; test -s proofs/a.json"
    ));
}

#[test]
fn only_an_empty_file_or_one_of_the_same_kind_is_replaced() {
    let place = with_work();
    place.does("mkfifo ../pipe; touch ../empty; echo '{}' > ../other.proofpack.json");
    let commands = [
        ("packet", "seal --yes --out FILE"),
        ("receipt", "run --receipt FILE -- true"),
        ("notes", "gate --quiet --annotations FILE"),
    ];
    for (own, command) in commands {
        for file in [
            format!("../{own}"),
            format!("../{own}"),
            "$(mktemp ../XXXX)".to_owned(),
        ] {
            let ran = place.sh(&format!("perito {}", command.replace("FILE", &file)));
            assert_ne!(ran.code, 2, "{ran}");
        }
    }
    let listing = || {
        place.sh("cksum refund.py ../*.json ../packet ../receipt ~/.config/perito/*; test -p ../pipe").exits(0).stdout
    };
    let before = listing();
    for (own, command) in commands {
        let others = [
            "refund.py",
            "../pipe",
            "../other.proofpack.json",
            "~/.config/perito/signing_key",
            "../packet",
            "../receipt",
        ];
        for file in others.into_iter().filter(|file| !file.ends_with(own)) {
            let command = command.replace("FILE", file);
            place
                .sh(&format!("perito {command}"))
                .exits(2)
                .says("was left alone");
        }
    }
    assert_eq!(listing(), before);
}

#[test]
fn a_sparse_checkout_keeps_its_colleagues_keys_and_its_policy() {
    let place = Workplace::new();
    place.does("git sparse-checkout set tests");
    place
        .sh("perito init")
        .exits(0)
        .says("already has your key");
    place
        .sh("XDG_CONFIG_HOME=~/colleague perito init")
        .exits(2)
        .says("git sparse-checkout add .perito");
    place.does("test ! -e .perito; git sparse-checkout add .perito; XDG_CONFIG_HOME=~/colleague perito init");
    assert_eq!(place.read(".perito/allowed_signers").lines().count(), 2);
}

#[test]
fn a_line_is_added_in_the_files_own_encoding_and_its_bytes_stay() {
    let utf16: Vec<u8> = "\u{feff}# café\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for old in [&b"# caf\xe9"[..], b"\xef\xbb\xbf# one\r\n", &utf16] {
        let place = Workplace::bare();
        place.does("mkdir .perito");
        let paths =
            [".perito/allowed_signers", ".git/info/exclude"].map(|it| place.project().join(it));
        for path in &paths {
            std::fs::write(path, old).unwrap();
        }
        place.does("perito init");
        for path in &paths {
            let new = std::fs::read(path).unwrap();
            assert!(new.len() > old.len() && new.starts_with(old), "{new:?}");
        }
        place.sh("perito init").says("already has your key");
    }
}

#[test]
fn removing_the_hooks_gives_the_settings_back_byte_for_byte() {
    for old in [
        "{}",
        "{\"hooks\":{}}\n",
        "{\"hooks\": {\"Stop\": []}}",
        "\u{feff}{\r\n\t\"n\": 1.50e2,\r\n\t\"s\": \"\\u00e9\"\r\n}\r\n",
        "{ \"hooks\": { \"Stop\": [ {\"hooks\":[{\"command\":\"say done\"}]} ], \"Other\": [] } ,\"z\":12345678901234567890123 }",
    ] {
        let place = Workplace::bare();
        place.write("../dotfiles/settings.json", old);
        place.write(".codex/hooks.json", old);
        place.does(&format!(
            "{COMMIT}; mkdir .claude; ln -s ~/dotfiles/settings.json {CLAUDE_SETTINGS}; perito init"
        ));
        place
            .sh("perito status")
            .says("are installed")
            .says("not approved");
        place.does(&format!("perito init --remove; test -L {CLAUDE_SETTINGS}"));
        assert_eq!(place.read(CLAUDE_SETTINGS), old);
        assert_eq!(place.read(".codex/hooks.json"), old);
    }
}

#[test]
fn settings_that_were_added_after_the_hooks_outlive_them() {
    let place = Workplace::new();
    let with_more = place
        .read(CLAUDE_SETTINGS)
        .replace("\n}", ",\n  \"model\": \"m\"\n}");
    place.write(CLAUDE_SETTINGS, &with_more);
    place.does("perito init --remove");
    assert_eq!(place.read(CLAUDE_SETTINGS), "{\n  \"model\": \"m\"\n}\n");
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_fails_the_run() {
    let place = Workplace::new();
    place
        .sh("perito run -- echo result > /dev/full")
        .exits(1)
        .says("output was lost");
    place
        .sh("perito run -- sh -c 'echo result; exit 7' > /dev/full")
        .exits(7);
}

#[test]
fn status_knows_a_linked_work_trees_hooks_and_a_damaged_ledger() {
    let place = with_work();
    let in_work_tree = place.sh("git worktree add -q ../other && cd ../other && perito status");
    assert!(
        in_work_tree
            .exits(0)
            .stdout
            .contains("Claude Code   The hooks are installed")
    );

    let ledger = place.ledger_path();
    place.does(&format!(
        "perito run -- true; sed -i '2s/^./X/' '{}'",
        ledger.display()
    ));
    place.sh("perito seal --yes").exits(2).says("is damaged");
    place.sh("perito status").says("is damaged");
}
