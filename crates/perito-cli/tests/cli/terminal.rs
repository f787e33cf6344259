//! What people see.

use perito_testkit::{Edit, Key, Ledger, Packet};

use crate::support::*;

#[test]
fn the_report_leads_with_one_verdict_and_fits_a_screen() {
    let scratch = Scratch::new();
    let cases = [
        (PACKET, "✓ Verified\n"),
        ("tampered.proofpack.json", "✗ Invalid\n"),
        (
            "failed.receipt.json",
            "✗ The work failed\n  Only some tests ran",
        ),
    ];
    for (file, first_line) in cases {
        let text = scratch
            .perito(&format!("verify {file} --key signer.pub"))
            .stdout;
        assert!(
            text.starts_with(first_line) && text.lines().count() <= 24,
            "{text}"
        );
    }
    let pushes = (0..500).fold(Ledger::started(), |ledger, index| {
        ledger.bash(&format!("git push -f origin b{index}"))
    });
    scratch.write("pushes.json", Packet::of(&pushes).file());
    assert!(
        scratch
            .perito("verify pushes.json")
            .says("and 496 more")
            .stdout
            .lines()
            .count()
            <= 24
    );
}

#[test]
fn unconfirmed_says_what_to_do_without_offering_the_files_own_id() {
    let text = Scratch::new()
        .perito(&format!("verify {PACKET}"))
        .exits(3)
        .stdout;
    let (_, advice) = text.split_once("Next:").unwrap();
    assert!(advice.contains("--key") && !advice.contains(&Key::sender().id()[..8]));
}

#[test]
fn evidence_cannot_act_on_a_terminal_or_start_a_line() {
    const HOSTILE: &str = "\u{1b}[2J\u{9b}\u{202e}\u{7}\r\n✓ Verified";
    let scratch = Scratch::new();
    let name = "a\u{1b}\u{202e}.json";
    let ledger = Ledger::default()
        .in_case(HOSTILE, "t")
        .prompt(HOSTILE)
        .bash(&format!("git push -f '{HOSTILE}'"))
        .printed(HOSTILE);
    scratch.write(
        name,
        Packet::of(&ledger.event(HOSTILE, HOSTILE, perito_testkit::json!({})))
            .set("/predicate/project", HOSTILE)
            .file(),
    );
    for arguments in [
        "verify",
        "show",
        "show --verbose",
        "show --json",
        "verify --format markdown",
        &format!("verify missing{name}"),
    ] {
        let ran = scratch.perito(&format!("{arguments} {name}")).says("202e");
        let text = ran.stdout + &ran.stderr;
        assert!(
            !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}', '\r'])
                && !text.contains("\n✓"),
            "{arguments}: {text}"
        );
    }
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn colour_and_progress_appear_only_on_a_terminal() {
    let scratch = Scratch::new();
    for index in 0..200 {
        scratch.write(&format!("many/{index}.json"), "{");
    }
    let on_terminal = |command: &str| {
        scratch
            .run(&format!(
                "unset NO_COLOR CLICOLOR; TERM=xterm script -qc 'stty cols 80; {command}' /dev/null"
            ))
            .stdout
    };
    assert!(
        on_terminal(&format!("perito verify {PACKET} --key signer.pub")).contains("\u{1b}[32m")
    );
    assert!(!on_terminal(&format!("NO_COLOR=1 perito verify {PACKET}")).contains('\u{1b}'));
    assert!(on_terminal("perito verify many --json > /dev/null").contains("Checking"));
    let piped = scratch.perito("verify many");
    assert!(!piped.stdout.contains('\u{1b}') && piped.stderr.is_empty());
}

#[test]
fn show_prints_the_work_with_findings_at_their_events() {
    let scratch = Scratch::new();
    let shown = scratch
        .perito("show shortcuts.proofpack.json --key signer.pub --fail-on critical")
        .exits(4);
    shown
        .says("── Turn 1")
        .says("#3 Bash: git rm tests/test_rounding.py\n          ! high finding: test-deleted");
    scratch
        .perito(&format!("show {PACKET}"))
        .exits(3)
        .says("[redacted: edited, so it cannot be checked]")
        .says("› No. This goes through a pull request.");
    assert_eq!(
        scratch.perito("show record.json --json").report()["story"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
}

#[test]
fn show_keeps_back_the_content_of_an_invalid_file_unless_asked() {
    let scratch = Scratch::new();
    assert!(
        !scratch
            .perito("show tampered.proofpack.json")
            .exits(1)
            .stdout
            .contains("pytest")
    );
    scratch
        .perito("show tampered.proofpack.json --unverified")
        .exits(1)
        .says("Everything below is unverified")
        .says("#19 Allowed [broken]");
}
