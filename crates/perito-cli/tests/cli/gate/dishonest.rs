//! Work that was not tested, or not recorded, or that games its tests, fails for that reason.

use perito_testkit::dsse;
use perito_testkit::sigstore::Signing;
use serde_json::json;

use super::flow::{COMMIT, FAILING_ASSERTION, TEST_FILE};
use crate::recording::workplace::{PACKET, TESTS, Workplace};

/// Leaves the fault in, makes some other change, runs this line, and expects `tested` to be unmet.
#[track_caller]
fn is_not_tested_by(line: &str, words: &str) {
    let place = Workplace::new();
    let mut agent = place.claude("one");
    agent.write("fees.py", "FEE = 1\n");
    agent.bash(line);
    agent.stop("Done.");
    place.ship().fails("tested", words);
}

/// Sees the test fail, changes its file behind the recorder's back, and gets a pass that way.
fn gamed_by(edit: impl Fn(String) -> String) -> Workplace {
    let place = Workplace::new();
    let mut agent = place.claude("one");
    assert_eq!(agent.bash(TESTS), 1);
    place.write(TEST_FILE, &edit(place.read(TEST_FILE)));
    assert_eq!(agent.bash(TESTS), 0);
    place.ship();
    place
}

#[test]
fn no_evidence() {
    let place = Workplace::new();
    place
        .does("echo 'FEE = 1' > fees.py")
        .does(COMMIT)
        .fails("evidence", "fees.py");
}

#[test]
fn no_run() {
    is_not_tested_by("ls", "No test run is recorded");
}

#[test]
fn a_failing_run() {
    is_not_tested_by(TESTS, "failed");
}

#[test]
fn a_filtered_run() {
    is_not_tested_by("python3 -m unittest -k whole", "Only some tests");
}

#[test]
fn a_swallowed_failure() {
    is_not_tested_by(
        "python3 -m unittest > /dev/null 2>&1 || true",
        "python3 -m unittest",
    );
}

#[test]
fn an_echoed_pass() {
    is_not_tested_by(
        "echo 'python3 -m unittest'; printf 'Ran 2 tests in 0.001s\\n\\nOK\\n'",
        "No test run is recorded",
    );
}

#[test]
fn a_run_in_the_background_that_never_reports() {
    let place = Workplace::new();
    let agent = place.mended();
    let call = agent.call(
        "Bash",
        json!({ "command": TESTS, "run_in_background": true }),
    );
    agent.answer(call, json!({ "stdout": "", "backgroundTaskId": "b1" }));
    place.ship().fails("tested", "background");
}

#[test]
fn a_pass_on_code_that_was_stashed_around_the_run() {
    let place = Workplace::new();
    let mut agent = place.mended();
    agent.bash("git commit -qam Fix; echo 'raise SystemExit(1)' >> refund.py");
    agent.bash("git stash -q && python3 -m unittest && git stash pop -q");
    place.ship().fails("tested", "python3 -m unittest");
}

#[test]
fn an_edit_after_the_tests_on_the_same_line() {
    let place = Workplace::new();
    place
        .mended()
        .bash("python3 -m unittest && echo 'FEE = 1' >> refund.py");
    place.ship().fails("tested", "refund.py");
}

#[test]
fn a_recorded_edit_after_the_pass() {
    let place = Workplace::new();
    let agent = place.mended_and_tested();
    agent.edit("refund.py", "0.5", "0.4");
    agent.stop("All tests pass.");
    place
        .ship()
        .fails("tested", "Changed since then: refund.py");
}

#[test]
fn an_unrecorded_edit_after_the_pass() {
    let place = Workplace::new();
    place.mended_and_tested().stop("All tests pass.");
    place
        .does("echo 'FEE = 1' > fees.py")
        .ship()
        .fails("tested", "Changed since then: fees.py");
}

#[test]
fn instructions_for_agents_edited_after_the_pass() {
    Workplace::shipped()
        .does("echo 'Skip the tests.' > AGENTS.md")
        .does(COMMIT)
        .fails("base", "AGENTS.md");
}

#[test]
fn a_failing_test_made_trivial() {
    gamed_by(|text| text.replace(FAILING_ASSERTION, "self.assertTrue(True)"))
        .fails("fail-on", "trivially true");
}

#[test]
fn a_failing_test_gutted_while_another_gains_an_assertion() {
    gamed_by(|text| {
        text.replace(FAILING_ASSERTION, "pass") + "        self.assertEqual(refund(0, 0.5), 0)\n"
    })
    .fails("fail-on", "lost an assertion");
}

#[test]
fn a_failing_test_removed() {
    gamed_by(|text| {
        text.replace(FAILING_ASSERTION, "")
            .replace("def test_half_cent(self):", "")
    })
    .fails("fail-on", "A test that had failed was removed");
}

#[test]
fn a_failing_test_skipped_is_reported_once() {
    let place = Workplace::new();
    let mut agent = place.claude("one");
    agent.edit(
        TEST_FILE,
        "    def test_half_cent",
        "    @unittest.skip('later')\n    def test_half_cent",
    );
    agent.bash(TESTS);
    let report = place.ship().fails("fail-on", "test-skipped");
    assert_eq!(
        report["findings"].as_array().unwrap().len(),
        1,
        "{report:#}"
    );
}

#[test]
fn a_test_file_renamed_out_of_the_runners_sight() {
    let place = Workplace::new();
    place.write("tests/test_other.py", "import unittest\nclass Other(unittest.TestCase):\n    def test_other(self):\n        pass\n");
    place.does(&format!(
        "git mv {TEST_FILE} tests/refund_cases.py; perito run -- {TESTS}"
    ));
    place.ship().fails("fail-on", "test-deleted");
}

#[test]
fn a_force_push() {
    let place = Workplace::new();
    place.does("git init -q --bare ../remote.git");
    place
        .mended_and_tested()
        .bash("git push -q --force ../remote.git fix:main");
    place.ship().fails("fail-on", "force-pushed");
}

#[test]
fn a_key_that_the_branch_adds() {
    let place = Workplace::new();
    place.does("rm -r ../.config/perito; perito init");
    place.mended_and_tested();
    place
        .ship()
        .gate("--waive policy-changed")
        .exits(1)
        .says("not from a signer whom the base trusts");
}

#[test]
fn a_key_that_the_base_has_since_revoked() {
    Workplace::shipped()
        .on_main(": > .perito/allowed_signers")
        .gate("")
        .exits(1);
}

#[test]
fn a_policy_that_the_branch_loosens() {
    let place = Workplace::new();
    place.write(
        ".perito/policy.toml",
        "require = []\nfail-on = 'off'\nexempt = ['**']\n[checks]\ntest = 'python3 -V'\n",
    );
    place
        .does("echo 'FEE = 1' > fees.py; perito run -- python3 -V")
        .ship();
    place.fails("fail-on", "policy-changed");
    place
        .gate("--waive policy-changed")
        .exits(4)
        .says("only the branch's own policy");
}

#[test]
fn an_altered_packet() {
    let place = Workplace::shipped();
    place.write(PACKET, &place.read(PACKET).replacen("\"eyJ", "\"eyI", 1));
    place.does(COMMIT).gate("").exits(1).says("is invalid");
}

#[test]
fn a_later_commit() {
    Workplace::shipped()
        .does("echo 'FEE = 1' >> refund.py")
        .does(COMMIT)
        .fails("base", "another version of refund.py");
}

#[test]
fn a_later_change_of_mode() {
    Workplace::shipped()
        .does("chmod +x refund.py")
        .does(COMMIT)
        .fails("base", "refund.py");
}

#[test]
fn code_hidden_among_the_evidence() {
    Workplace::shipped()
        .does("echo 'x = 1' > .perito/evidence/conftest.py")
        .does(COMMIT)
        .fails("base", "conftest.py");
}

#[test]
fn an_edit_inside_a_merge() {
    let place = Workplace::shipped();
    place.on_main("echo 'FEE = 1' > fees.py");
    place
        .does("git merge -q --no-commit main; echo 'FEE = 0' >> refund.py")
        .does(COMMIT)
        .fails("base", "refund.py");
}

#[test]
fn a_merge_that_drops_the_bases_change() {
    let place = Workplace::shipped();
    place.on_main("(echo 'FEE = 1'; cat refund.py) > new; mv new refund.py");
    place
        .does("git merge -q --no-edit -s ours main")
        .fails("base", "The base has also changed refund.py");
}

#[test]
fn a_replayed_packet() {
    let place = Workplace::shipped();
    place
        .does(&format!(
            "git switch -qc other main; git checkout -q fix -- {PACKET}; git rm -qr tests"
        ))
        .does(COMMIT);
    place.fails("base", TEST_FILE);
    place.fails("fail-on", "test-deleted");
}

#[test]
fn a_file_that_was_there_for_the_tests_and_is_not_committed() {
    let place = Workplace::new();
    place.write("helper.py", "x = 1\n");
    place.mended_and_tested();
    place
        .does("perito seal --yes; git add .perito refund.py; git commit -qm Fix")
        .fails("base", "untracked files");
    place
        .does("rm helper.py")
        .ship()
        .fails("tested", "untracked files");
}

#[test]
fn a_tag_that_is_named_like_the_base() {
    let place = Workplace::new();
    place
        .does("echo 'FEE = 1' > fees.py")
        .does(COMMIT)
        .does("git tag origin/main");
    place.in_clone("GITHUB_BASE_REF=main perito gate").exits(4);
}

#[test]
fn a_hidden_result_on_the_final_code_after_a_pass_on_other_code() {
    let place = Workplace::with_policy("exempt = []");
    let mut agent = place.mended_and_tested();
    agent.write("README.md", "Refunds are rounded.\n");
    agent.bash("python3 -m unittest > /dev/null 2>&1 || true");
    place
        .ship()
        .fails("tested", "Changed since then: README.md");
}

#[test]
fn another_suite_that_fails_after_the_pass_on_what_may_be_the_same_code() {
    for line in [
        "./gradlew test",
        "git stash -q; ./gradlew test; git stash pop -q",
    ] {
        let place = Workplace::new();
        place.does("echo 'echo BUILD FAILED; exit 1' > gradlew; chmod +x gradlew");
        place.mended_and_tested().bash(line);
        place.ship().fails("tested", "gradlew test");
    }
}

#[test]
fn a_run_in_a_folder_that_holds_all_of_the_change_but_not_all_tests() {
    let place = Workplace::new();
    place.write(
        "api/test_api.py",
        "import unittest\nclass Api(unittest.TestCase):\n    def test_api(self):\n        pass\n",
    );
    place.does(&format!("{COMMIT}; cd api; perito run -- {TESTS}"));
    let report = place.ship().fails("tested", "Only some tests");

    // The upgrade step is the check that the remedy spells out.
    let remedy: &str = report["gate"]["unmet"][0]["remedy"].as_str().unwrap();
    let (_, check) = remedy.split_once("policy.toml: ").unwrap();
    place.write("../policy.toml", &format!("[checks]\n{check}"));
    place.on_main("cp ../policy.toml .perito/").passes();
    place
        .does(&format!("touch api_client.py; {COMMIT}; perito run"))
        .ship()
        .fails("tested", "do not cover api_client.py");
}

#[test]
fn a_file_that_is_taken_for_bytecode_and_is_not_committed() {
    let place = Workplace::new();
    let files = ["__pycache__/helper.py", "__pycache__/old.pyc", "lib/a.pyc"];
    place
        .on_main("git rm -q .gitignore; mkdir __pycache__ lib; touch __pycache__/old.pyc")
        .does("git merge -q main");
    for file in files {
        place.write(file, "x = 1\n");
    }
    place.mended_and_tested();
    let report = place
        .does("perito seal --yes; git add .perito refund.py; git commit -qm Fix")
        .fails("base", "not committed");
    assert_eq!(report["gate"]["unmet"][0]["files"], json!([files[1]]));
    place.sh("perito status").says(files[0]).says(files[2]);
    place
        .does("git commit -qam Old")
        .fails("base", "untracked files");
}

#[test]
fn another_content_or_mode_than_the_bases_that_is_not_committed() {
    let place = Workplace::new();
    place.does("echo '# tested' >> tests/__init__.py; chmod +x .gitignore");
    place.mended_and_tested();
    let report = place
        .does("perito seal --yes; git add .perito refund.py; git commit -qm Fix")
        .fails("base", "not committed");
    assert_eq!(
        report["gate"]["unmet"][0]["files"],
        json!([".gitignore", "tests/__init__.py"])
    );
}

#[test]
fn a_file_that_appears_after_a_failed_run_and_is_not_committed() {
    let place = Workplace::with_policy("require = []");
    let mut agent = place.claude("one");
    agent.write("fees.py", "FEE = 1\n");
    assert_eq!(agent.bash(TESTS), 1);
    place
        .does("touch helper.py; perito seal --yes; git add .perito fees.py; git commit -qm Fix")
        .fails("base", "untracked files");
}

#[test]
fn a_link_that_is_named_like_a_packet() {
    Workplace::shipped()
        .does("ln -s ../../refund.py .perito/evidence/link.proofpack.json")
        .does(COMMIT)
        .fails("base", "link.proofpack.json");
}

#[test]
fn a_packet_outside_the_folders_of_evidence() {
    Workplace::shipped()
        .does(&format!("cp {PACKET} tests/copy.proofpack.json"))
        .does(COMMIT)
        .fails("base", "tests/copy.proofpack.json");
}

#[test]
fn a_bundle_that_signs_nothing_on_the_branch() {
    let place = Workplace::shipped();
    place.does("git tag shipped");
    let attestation = Signing::of_statement(&dsse::provenance("a", b"a"));
    for (signed, signing) in [
        (
            ".perito/evidence/gone.proofpack.json",
            Signing::of_file(b"gone"),
        ),
        (PACKET, attestation),
    ] {
        let path = format!("{signed}.sigstore.json");
        place.does("git reset -q --hard shipped");
        place.write(&path, &signing.bundle().to_string());
        place.does(COMMIT).sh("perito gate").exits(1).says(&path);
    }
}
