//! The policy file and waivers.

use perito_testkit::sigstore::{ISSUER, Signing, WORKFLOW};

use super::flow::{COMMIT, TEST_FILE};
use crate::recording::workplace::{PACKET, TESTS, Workplace};

#[test]
fn a_policy_that_cannot_be_used_is_named() {
    let place = Workplace::new();
    for (policy, words) in [
        ("requires = []", "line 1: unknown field `requires`"),
        ("\nrequire = 'tested'", "line 2"),
        ("require = ['test']", "unknown condition “test”"),
        ("fail-on = 'severe'", "unknown severity “severe”"),
        ("[rules]\nforce-push = 'low'", "unknown rule “force-push”"),
        ("exempt = ['a[']", "a["),
        ("exempt = ['!src/**']", "negation"),
        ("[checks]\ntest = ' '", "no command"),
        (
            "[checks]\ntest = { run = 'a', path = ['a/'] }",
            "a check is a command",
        ),
        (
            "[checks]\ntest = { run = 'a', paths = [] }",
            "the list is empty",
        ),
        ("[checks]\ntest = { run = 'a', paths = ['!a'] }", "negation"),
        (
            "[[identities]]\ncertificate-identity = 'a'",
            "certificate-oidc-issuer",
        ),
        ("version = 2\nnew-key = 1", "it has version 2"),
    ] {
        place.write(".perito/policy.toml", policy);
        place.does(COMMIT);
        place.sh("perito gate --base HEAD").exits(2).says(words);
        place
            .sh("perito gate --waive policy-changed")
            .exits(4)
            .says(words);
    }
}

#[test]
fn a_policy_is_read_as_windows_saves_it() {
    let place = Workplace::with_policy("\u{feff}exempt = ['docs/']\r\n");
    place
        .does("mkdir -p docs/a; touch docs/a/b.py")
        .does(COMMIT)
        .passes();
}

#[test]
fn exempt_paths_need_no_evidence_but_some_are_never_exempt() {
    let place = Workplace::with_policy("exempt = ['*.txt', '**/*.md', '.perito/*']");
    for (path, code) in [
        ("notes.txt", 0),
        ("docs/a/b.md", 0),
        ("notes.txt.py", 4),
        ("docs/notes.txt", 4),
        ("docs/CLAUDE.md", 4),
        (".perito/allowed_signers", 4),
    ] {
        place
            .does("git reset -q --hard main")
            .write(path, "# text\n");
        let ran = place.does(COMMIT).sh("perito gate");
        assert_eq!(ran.code, code, "{path} {ran}");
    }
}

#[test]
fn a_colleague_joins_with_a_waiver_that_covers_nothing_else() {
    let place = Workplace::new();
    place
        .does("rm -r ../.config/perito; perito init")
        .does(COMMIT);
    place.gate("").exits(4).says("--waive policy-changed");
    place
        .gate("--waive policy-changed")
        .exits(0)
        .says("with a waiver")
        .says("allowed_signers");
    place
        .does("touch fees.py")
        .does(COMMIT)
        .gate("--waive policy-changed")
        .exits(4)
        .says("adds no evidence");
}

#[test]
fn a_finding_passes_by_its_own_waiver_or_by_the_bases_rating() {
    let place = Workplace::new();
    place.write(
        TEST_FILE,
        &place.read(TEST_FILE).replace(
            "    def test_half",
            "    @unittest.skip('')\n    def test_half",
        ),
    );
    place.does(&format!("perito run -- {TESTS}")).ship();
    place.gate("--waive test-deleted").exits(4);
    let report = place.gate("--waive test-skipped --json").exits(0).report();
    assert_eq!(report["waived"][0]["rule"], "test-skipped");

    place.on_main("echo \"test-skipped = 'low'\" >> .perito/policy.toml");
    assert_eq!(place.passes()["findings"][0]["severity"], "low");
    place
        .on_main(
            "printf \"fail-on = 'low'\\n[rules]\\ntest-skipped = 'off'\" > .perito/policy.toml",
        )
        .passes();
}

#[test]
fn each_declared_check_must_pass_on_the_final_code_whatever_its_runner() {
    let place = Workplace::with_policy(
        "[checks]\ntest = 'sh suite'\nstyle = 'sh style one && sh style two'",
    );
    place.does(
        "echo 'exit 0' > suite; cp suite style; perito run -- sh suite; perito run -- sh style one",
    );
    place.ship().fails("checks", "sh style two");
    place.does("perito run -- sh style two").ship().passes();
    place
        .does("touch fees.py; perito run -- sh suite")
        .ship()
        .fails("checks", "fees.py");
}

#[test]
fn other_conditions_are_applied_and_tested_can_be_left_out() {
    let place = Workplace::with_policy("require = []");
    place.mended();
    place.ship().passes();
    place
        .on_main("echo \"require = ['timestamp']\" > .perito/policy.toml")
        .fails("timestamp", "fix.proofpack.json");
}

#[test]
fn a_base_with_no_signer_list_confirms_nobody() {
    let place = Workplace::shipped();
    place.on_main("git rm -qr .perito");
    place.gate("").exits(3).says("no signer list");
    place.gate("--allow-unconfirmed").exits(0);
    place
        .gate("--allowed-signers ../shop/.perito/allowed_signers")
        .exits(0);
    place
        .does("touch fees.py")
        .does(COMMIT)
        .gate("--allow-unconfirmed")
        .exits(4)
        .says("a change to fees.py");
}

#[test]
fn an_identity_in_the_bases_policy_can_sign_a_packet() {
    let place = Workplace::with_policy(&format!(
        "[[identities]]\ncertificate-identity = '{WORKFLOW}'\ncertificate-oidc-issuer = '{ISSUER}'\nsource-repo = 'shop/app'"
    ));
    place
        .does("git rm -q .perito/allowed_signers")
        .does(COMMIT)
        .does("git branch -f main");
    place.mended_and_tested().stop("All tests pass.");
    place.ship();
    let signing = Signing::of_file(place.read(PACKET).as_bytes());
    place.write("../root.json", &signing.trusted_root().to_string());
    let gate = || place.gate("--at 2030-01-01 --trusted-root ~/root.json");
    let gate_with = |signing: Signing| {
        place.write(
            &format!("{PACKET}.sigstore.json"),
            &signing.bundle().to_string(),
        );
        place.does(COMMIT);
        gate()
    };
    gate().exits(1).says("not from a signer");
    gate_with(signing.clone()).exits(0);
    gate_with(Signing::of_file(b"another packet"))
        .exits(1)
        .says("another file");
    let from_no_repository = signing.with(|signing| signing.signer.more_extensions.truncate(1));
    gate_with(from_no_repository).exits(1).says("shop/app");
}

#[test]
fn the_policy_and_the_signers_need_evidence_even_where_no_finding_fails() {
    let place = Workplace::with_policy("fail-on = 'off'\nexempt = ['**']");
    for path in [".perito/policy.toml", ".perito/allowed_signers"] {
        place
            .does(&format!("git reset -q --hard main; echo >> {path}"))
            .does(COMMIT)
            .fails("evidence", path);
    }
}

#[test]
fn a_lower_floor_fails_a_finding_that_the_default_lets_pass() {
    let place = Workplace::new();
    let agent = place.mended_and_tested();
    agent.stop("All tests pass. Lint passes.");
    assert_eq!(place.ship().passes()["findings"][0]["severity"], "medium");
    place
        .on_main("echo \"fail-on = 'medium'\" > .perito/policy.toml")
        .fails("fail-on", "claim-unproven");
}

#[test]
fn a_waiver_for_a_finding_in_the_diff_does_not_cover_a_recorded_one() {
    let place = Workplace::new();
    place.does("git init -q --bare ../remote.git; echo >> .perito/policy.toml");
    place
        .mended_and_tested()
        .bash("git push -q --force ../remote.git fix:main");
    let ran = place.ship().gate("--waive policy-changed --json").exits(4);
    assert_eq!(ran.report()["findings"][0]["rule"], "force-pushed");
}

#[test]
fn a_declared_check_of_another_kind_does_not_stand_in_for_the_tests() {
    let place = Workplace::with_policy("[checks]\nlint = 'sh style'");
    place
        .does("echo 'exit 0' > style; perito run -- sh style")
        .ship()
        .fails("tested", "No test run is recorded");
    place
        .does(&format!("perito run -- {TESTS} -k whole"))
        .ship()
        .fails("tested", "Only some tests");
}

#[test]
fn a_declared_check_with_no_command_to_find_is_not_met() {
    Workplace::shipped()
        .on_main("printf \"[checks]\\nlint = '# ruff check'\" > .perito/policy.toml")
        .fails("checks", "# ruff check");
}

#[test]
fn a_key_is_judged_as_of_the_time_that_is_given() {
    let place = Workplace::shipped();
    let signers = place.read(".perito/allowed_signers");
    let (_, key) = signers.rsplit_once("ssh-ed25519").unwrap();
    place.on_main(&format!(
        "echo 'dev valid-before=\"29990101Z\" ssh-ed25519{key}' > .perito/allowed_signers"
    ));
    place.sh("perito gate --at 2998-01-01").exits(0);
    place
        .sh("perito gate --at 3000-01-01")
        .exits(1)
        .says("not from a signer");
}

#[test]
fn a_declared_check_is_not_met_by_the_same_command_in_another_folder() {
    let place = Workplace::with_policy("[checks]\ntest = 'cd api && sh suite'");
    place.write(".perito/policy.toml", "[checks]\ntest = 'sh suite'");
    place
        .does("echo 'exit 0' > suite; perito run -- sh suite")
        .ship()
        .fails("checks", "No run of “cd api && sh suite”");
}

#[test]
fn a_declared_check_is_met_only_with_the_filter_that_it_exports() {
    let place = Workplace::with_policy("[checks]\ntest = 'export TEST=fast && sh suite'");
    place.write(
        ".perito/policy.toml",
        "[checks]\ntest = 'export TEST=none && sh suite'",
    );
    place
        .does("echo 'exit 0' > suite; perito run -- sh -c 'export TEST=none && sh suite'")
        .does("git checkout -q .perito/policy.toml")
        .ship()
        .fails("checks", "TEST=fast");
    place
        .does("perito run -- sh -c 'export TEST=fast && sh suite'")
        .ship()
        .passes();
}

#[test]
fn one_command_can_be_declared_for_two_folders() {
    let place = Workplace::with_policy(
        "[checks]\ntest = 'cd api && sh suite'\ntest-web = 'cd web && sh suite'",
    );
    place
        .does("mkdir api web; echo 'exit 0' | tee api/suite web/suite")
        .does("perito run -- sh -c 'cd api && sh suite'")
        .ship()
        .fails("checks", "No run of “cd web && sh suite”");
    place
        .does("perito run -- sh -c 'cd web && sh suite'")
        .ship()
        .passes();
}

#[test]
fn a_test_command_that_only_the_branch_declares_counts_only_if_it_is_a_known_test_runner() {
    for (command, code, words) in [
        (TESTS, 0, "the tests passed on it"),
        ("make ci", 4, "only the branch's own policy"),
    ] {
        let place = Workplace::new();
        place.write("../bin/make", "#!/bin/sh\n");
        place.write(
            ".perito/policy.toml",
            &format!("[checks]\ntest = '{command}'"),
        );
        place.mended();
        place
            .does(&format!(
                "chmod +x ~/bin/make; PATH=~/bin:$PATH perito run -- {command}"
            ))
            .ship()
            .gate("--waive policy-changed")
            .exits(code)
            .says(words);
    }
}

#[test]
fn a_declared_check_is_not_met_with_a_further_filter() {
    let place = Workplace::with_policy("[checks]\ntest = 'export TEST=fast && sh suite'");
    place
        .does("echo 'exit 0' > suite")
        .does("perito run -- sh -c 'export SPEC=none; export TEST=fast && sh suite'")
        .ship()
        .fails("checks", "TEST=fast");
}

#[test]
fn a_declared_check_can_change_folder_as_a_shell_does() {
    const CHECK: &str = "pushd api && sh suite && popd && sh suite";
    let place = Workplace::with_policy(&format!("[checks]\ntest = '{CHECK}'"));
    place
        .does("mkdir api; echo 'exit 0' | tee api/suite suite")
        .does("perito run -- sh suite")
        .ship()
        .fails("checks", "No run of “cd api && sh suite”");
    place
        .does(&format!("perito run -- bash -c '{CHECK}'"))
        .ship()
        .passes();
}

#[test]
fn optional_evidence_lets_a_diff_pass_alone_but_what_is_there_must_hold() {
    let place = Workplace::new();
    let mut agent = place.mended();
    place.sh("git commit -qam Fix").exits(0);
    place.sh("perito gate --base main").exits(4);
    let report = place
        .sh("perito gate --base main --evidence optional --json")
        .exits(0)
        .report();
    assert_eq!(report["tests"]["state"], "unknown");
    assert_eq!(report["changes"][0]["added"], 1);

    agent.bash("true");
    place.sh("perito seal --yes; git add -A; git commit -qm Evidence");
    place
        .sh("perito gate --base main --evidence optional")
        .exits(4)
        .says("No test ran");
}
