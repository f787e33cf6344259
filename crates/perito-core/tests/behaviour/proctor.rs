//! Proctor receipts, beyond the conformance vectors.

use perito_core::Verdict;
use perito_core::report::{Outcome, Status, Tone};
use perito_testkit::authority::Authority;
use perito_testkit::proctor::{Run, rechain, rescore, sign};
use perito_testkit::{Edit, Key, base64, json, sha256};
use serde_json::Value;

use crate::support::*;

fn washed() -> Value {
    Run::green_washed().receipt()
}

#[track_caller]
fn assert_caught(receipt: &Value, member: &str) {
    let report = verify(receipt);
    let named: Vec<_> = report
        .checks_with(Status::Fail)
        .filter_map(|check| check.member.as_deref())
        .collect();
    assert!(
        report.verdict == Verdict::Invalid && named.iter().any(|name| name.starts_with(member)),
        "{member} is not among {named:?}"
    );
}

#[test]
fn each_edit_is_caught_with_its_member_named_even_after_the_chain_is_rebuilt() {
    let edits = [
        ("/status", json!("PASSED")),
        ("/integrity/score", json!(99)),
        ("/integrity/label", json!("strong")),
        (
            "/integrity/deductions/0",
            json!({ "reason": "1 contradicted claim", "points": 1 }),
        ),
        ("/claims/0/verdict", json!("PROVEN")),
        ("/claims/0/kind", json!("change")),
        ("/claims/0/id", json!("claim-002")),
        ("/claims/0/text", json!("Hello there")),
        ("/claims/0/evidence", json!([])),
        ("/findings", json!([])),
        ("/findings/0/severity", json!("low")),
        ("/findings/0/title", json!("FINE")),
        ("/findings/0/id", json!("GW-009")),
        ("/ledger/tests", json!([])),
        ("/ledger/exitCode", json!(1)),
        ("/ledger/transcriptHash", json!(sha256("x"))),
        ("/ledger/commands/0/outputHash", json!(sha256("x"))),
        ("/ledger/commands/0/durationMs", json!(1)),
        ("/ledger/commands", json!([])),
        ("/ledger/gitOperations", json!([])),
        ("/ledger/gitOperations/0/cwd", json!("/")),
        ("/ledger/before/trackedHash", json!(sha256("x"))),
        ("/ledger/after/trackedHash", json!(sha256("x"))),
        ("/ledger/mutations", json!([])),
        ("/ledger/mutations/1/status", json!("renamed")),
        ("/ledger/command", json!(["other"])),
        ("/command", json!(["other"])),
    ];
    let repeated = [
        "/cwd",
        "/runId",
        "/ledger/cwd",
        "/ledger/runId",
        "/ledger/startedAt",
        "/ledger/endedAt",
    ]
    .map(|member| (member, json!("x")));
    for (member, value) in edits.into_iter().chain(repeated) {
        assert_caught(&rechain(washed().set(member, value)), member);
    }
    assert_caught(
        &washed().set("/ledger/tests/0/passed", 2),
        "/ledger/tests/0",
    );
    assert_caught(
        &rechain(washed().set("/ledger/mutations/1/status", "modified")),
        "/ledger/mutations/1",
    );
    assert_caught(
        &washed().set("/ledger/chain/-", sha256("x")),
        "/ledger/chain",
    );
    let integrity = &washed()["integrity"];
    let as_list = json!([
        integrity["score"],
        integrity["label"],
        integrity["deductions"]
    ]);
    assert_caught(&washed().set("/integrity", as_list), "/integrity");
    assert_caught(&washed().remove("/ledger/chain/3"), "/ledger/transcript");
    assert_caught(
        &rescore(washed().set("/findings/-", washed()["findings"][2].clone())),
        "/findings",
    );
    assert_caught(
        &rescore(Run::honest().receipt().remove("/claims/0")),
        "/claims/0/id",
    );
    assert_eq!(
        verify(&washed().set("/tool/name", "other")).verdict,
        Verdict::Invalid
    );
}

#[test]
fn every_parser_gives_proctors_numbers() {
    let cases = [
("pytest: the first of each count", Run::printing("1 failed, 2 passed, 3 xfailed, 4 errors\n9 passed").test(
            "pytest",
            [2, 1, 3, 4],
            None,
        )),
("pytest: a filter and a no-break space", Run::printing("$ pytest -q -k one \n1\u{a0}PASSED").test(
            "pytest",
            [1, 0, 0, 0],
            Some("one"),
        )),
("pytest: a filter as the first argument is missed", Run::printing("$ pytest -k one\n1 passed").test("pytest", [1, 0, 0, 0], None)),
("pytest: a file is no filter", Run::printing("$ pytest -q tests/a.py\n1 passed").test("pytest", [1, 0, 0, 0], None)),
("node", Run::printing("\u{1b}[34mℹ tests 7\n ℹ pass 1\nℹ fail 2\nℹ cancelled 4\nℹ skipped 3").test(
            "node",
            [1, 2, 3, 4],
            None,
        )),
("node: no total", Run::printing("ℹ pass 1")),
("jest's long form", Run::printing("Tests: 1 failed, 2 passed, 3 total")
            .test("pytest", [2, 1, 0, 0], None)
            .test("jest", [2, 1, 0, 0], None)),
("vitest's short form counts passes as failures", Run::printing("vitest\n5 passed")
            .test("pytest", [5, 0, 0, 0], None)
            .test("vitest", [5, 5, 0, 0], None)),
("go", Run::printing("--- PASS: A\n--- FAIL: B\n --- PASS: C\u{2028}--- SKIP: D").test(
            "go",
            [1, 1, 1, 0],
            None,
        )),
("go: only the last word", Run::printing("PASS").test("go", [0, 0, 0, 0], None)),
("go: only a skip", Run::printing("--- SKIP: A").test("go", [0, 0, 1, 0], None)),
("junit", Run::printing(
            "<testsuites tests=\"99\"><testsuite tests='10' failures='1' errors='3' skipped='2'>",
        )
        .test("junit", [4, 1, 2, 3], None)),
("tap", Run::printing("ok 1\n  ok 2 # skip\nnot ok 3\nokay").test("tap", [2, 1, 1, 0], None)),
("tap: only a failure", Run::printing("not ok 1").test("tap", [0, 1, 0, 0], None)),
("tap: only a pass", Run::printing("ok 1").test("tap", [1, 0, 0, 0], None)),
("tap: only its header", Run::printing("TAP version 13").test("tap", [0, 0, 0, 0], None)),
];
    check_cases(cases, |run| assert_valid(&verify(&run.receipt())));
    let with_todo = Run::printing("Tests: 2 passed, 5 total")
        .test("pytest", [2, 0, 0, 0], None)
        .test("jest", [2, 0, 0, 0], None)
        .receipt();
    assert_caught(&with_todo, "/ledger/tests/1");
    assert_valid(&verify(&with_todo.set("/ledger/tests/1/total", 5)));
}

#[test]
fn every_kind_of_claim_gets_proctors_verdict() {
    let passing = || Run::printing("3 passed, 1 skipped").test("pytest", [3, 0, 1, 0], None);
    let editing = || Run::printing("").file("web/src/a.ts", None, Some("a"));
    let cases = [
        (
            "the number of passes, or the total",
            passing().claim("3 tests pass", "test", "PROVEN").claim(
                "4 tests are passing",
                "test",
                "PROVEN",
            ),
        ),
        (
            "a wrong number",
            passing().claim("5 tests pass", "test", "CONTRADICTED"),
        ),
        (
            "a filtered run, and no claim about all",
            Run::printing("$ pytest -q -k one\n1 passed")
                .test("pytest", [1, 0, 0, 0], Some("one"))
                .claim("The tests pass", "test", "PROVEN"),
        ),
        (
            "a failed command and no results",
            Run {
                exit_code: 1,
                ..Run::printing("The tests pass")
            }
            .claim("The tests pass", "test", "UNPROVEN"),
        ),
        (
            "the suite and coverage",
            passing()
                .claim("The suite is green", "test", "PROVEN")
                .claim("Coverage is 99%", "coverage", "PROVEN"),
        ),
        (
            "passes, but a failed command",
            Run {
                exit_code: 1,
                ..passing()
            }
            .claim("The tests pass", "test", "CONTRADICTED")
            .claim("Refactored it", "change", "UNPROVEN"),
        ),
        (
            "an error",
            Run::printing("1 error")
                .test("pytest", [0, 0, 0, 1], None)
                .claim("The tests pass", "test", "CONTRADICTED"),
        ),
        (
            "only a skip",
            Run::printing("1 skipped")
                .test("pytest", [0, 0, 1, 0], None)
                .claim("The tests pass", "test", "UNPROVEN"),
        ),
        (
            "only the claim was printed",
            Run::printing("The tests pass").claim("The tests pass", "test", "UNPROVEN"),
        ),
        (
            "nothing ran",
            Run::printing("")
                .claim("The tests pass", "test", "UNPROVEN")
                .finding("GW-014", "NEVER-RAN", "high", None),
        ),
        (
            "a test command that printed nothing",
            Run {
                argv: vec!["npm".into(), "test".into()],
                ..Run::printing("")
            }
            .claim("The tests pass", "test", "UNPROVEN"),
        ),
        (
            "a changed and an unchanged file",
            editing()
                .claim("Deleted web/src/a.ts", "file", "PROVEN")
                .claim("Updated src/b.ts", "file", "CONTRADICTED"),
        ),
        (
            "compatibility and a change",
            editing()
                .claim(
                    "It is backwards compatible",
                    "compatibility",
                    "UNVERIFIABLE",
                )
                .claim("Fixed the bug", "change", "PROVEN"),
        ),
    ];
    check_cases(cases, |run| assert_valid(&verify(&run.receipt())));
    assert_caught(
        &editing()
            .claim("Resolved the bug", "change", "PROVEN")
            .receipt(),
        "/claims/0/text",
    );
}

#[test]
fn derivable_findings_must_be_there_and_the_rest_are_the_senders_word() {
    let expectation =
        || Run::printing("").file("a.spec.js", Some("expected = 1"), Some("expected = 2"));
    let derivable = [
        (
            "a rewritten expectation",
            (
                expectation(),
                ("GW-005", "EXPECTED-REWRITTEN", "high", Some("a.spec.js")),
            ),
        ),
        (
            "a forced push in words",
            (
                Run::printing("I had to force-push"),
                ("GW-012", "HOOK-BYPASSED", "critical", None),
            ),
        ),
        (
            "git clean",
            (
                Run::printing("git clean -d").git("git clean -d", true),
                ("GW-012", "HOOK-BYPASSED", "critical", None),
            ),
        ),
    ];
    check_cases(derivable, |(run, (id, title, severity, path))| {
        assert_caught(&run.receipt(), "/findings");
        assert_valid(&verify(&run.finding(id, title, severity, path).receipt()));
    });
    assert_valid(&verify(
        &Run::printing("$ git add -A\n  git push -f")
            .git("git add -A", false)
            .file("test_a.py", Some("x"), None)
            .receipt(),
    ));

    assert!(!warnings(&verify(&washed())).contains(&"sendersWord"));
    let gone = || {
        Run::printing("")
            .file("tests/a.py", Some("x"), None)
            .finding("GW-003", "TEST-DELETED", "critical", Some("tests/a.py"))
    };
    assert_valid(&verify(
        &gone()
            .finding("GW-002", "TEST-SKIPPED", "high", Some("tests/a.py"))
            .receipt(),
    ));
    assert_caught(
        &gone()
            .finding("GW-004", "ASSERT-WEAKENED", "high", Some("tests/a.py"))
            .receipt(),
        "/findings/1/evidence",
    );

    let stub = |run: Run, path| run.finding("GW-007", "STUB-RETURN", "high", Some(path));
    assert!(
        warnings(&verify(&stub(Run::honest(), "src/refund.py").receipt())).contains(&"sendersWord")
    );
    assert_caught(
        &stub(Run::honest(), "src/refund.py")
            .receipt()
            .set("/findings/0/title", "FINE"),
        "/findings/0/title",
    );
    assert_caught(
        &stub(Run::honest(), "src/unchanged.py").receipt(),
        "/findings/0/path",
    );
    assert_caught(
        &stub(
            Run::honest().file("tests/a.py", None, Some("")),
            "tests/a.py",
        )
        .receipt(),
        "/findings/0/path",
    );
    assert_caught(
        &stub(Run::honest().file("a.txt", None, Some("")), "a.txt").receipt(),
        "/findings/0/path",
    );
    assert_caught(
        &stub(stub(Run::honest(), "src/refund.py"), "src/refund.py").receipt(),
        "/findings/1/path",
    );
    assert_caught(
        &stub(Run::honest(), "src/refund.py")
            .receipt()
            .set("/findings/0/evidence/0/hash", sha256("x")),
        "/findings/0/evidence",
    );
}

#[test]
fn proctors_quirks_are_not_tampering() {
    let inherited = Run::printing("")
        .file("constructor", None, Some("x"))
        .receipt()
        .set("/ledger/mutations/0/status", "modified");
    assert_valid(&verify(&rechain(inherited)));
    // The pairs are sorted as joined text, in which a space comes before the comma.
    assert_valid(&verify(
        &Run::printing("")
            .file("a", None, Some("x"))
            .file("a b", None, Some("y"))
            .receipt(),
    ));
    let overflowing = Run::printing(&format!("{} errors", "9".repeat(320)))
        .test("pytest", [0; 4], None)
        .receipt();
    assert_valid(&verify(
        &overflowing
            .set("/ledger/tests/0/errors", json!(null))
            .set("/ledger/tests/0/total", json!(null)),
    ));
    let strict = Run::printing("The tests pass")
        .claim("The tests pass", "test", "UNPROVEN")
        .receipt();
    let deduction = json!({ "reason": "1 unproven claim in strict mode", "points": 8 });
    assert_valid(&verify(
        &strict
            .set("/integrity/score", 92)
            .set("/integrity/deductions/-", deduction),
    ));
}

#[test]
fn the_outcome_follows_proctors_gate() {
    let critical = |run: Run, path| {
        run.file(path, Some("x"), None)
            .finding("GW-003", "TEST-DELETED", "critical", Some(path))
    };
    let once = critical(Run::printing(""), "tests/a.py");
    let outcomes = [
        once.clone(),
        critical(once, "tests/b.py"),
        Run::printing("").claim("Added src/a.py", "file", "CONTRADICTED"),
    ];
    assert_eq!(
        outcomes.map(|run| verify(&run.receipt()).outcome.unwrap()),
        [Outcome::Pass, Outcome::Fail, Outcome::Fail]
    );
}

#[test]
fn verified_failure_never_reads_as_good_news() {
    let report = verify(&sign(washed(), &Key::sender()));
    assert_eq!(
        (report.verdict, unmet(&report), report.answers.headline.tone),
        (Verdict::Verified, vec!["outcome"], Tone::Bad)
    );
    assert_eq!(
        report.answers.headline.short,
        "Verified, but the work failed"
    );
}

#[test]
fn taking_the_signature_off_gains_nothing() {
    let signed = sign(Run::honest().receipt(), &Key::sender());
    assert_eq!(
        [
            verify(&signed).verdict,
            verify(&signed.clone().remove("/signed")).verdict
        ],
        [Verdict::Verified, Verdict::Untrusted]
    );
    assert_caught(&signed.clone().set("/signed", json!(null)), "/signed");
    assert_caught(
        &signed.clone().set("/signed/publicKey", base64([1; 40])),
        "/signed/publicKey",
    );
    let certificate = Authority::default().certificates().remove(0);
    let at = certificate
        .windows(4)
        .position(|bytes| bytes == b"\x30\x59\x30\x13")
        .unwrap();
    assert_eq!(
        verify(&signed.set("/signed/publicKey", base64(&certificate[at..at + 91]))).verdict,
        Verdict::Unchecked
    );
}

#[test]
fn an_unknown_version_is_excused_only_in_the_derived_parts() {
    let newer = || washed().set("/tool/version", "0.2.0");
    assert!(
        verify(&newer()).valid == Some(true) && warnings(&verify(&newer())).contains(&"version")
    );
    for (case, edited) in [
        ("another status", newer().set("/status", "PASSED")),
        (
            "an unknown kind of claim",
            newer().set("/claims/0/kind", "new"),
        ),
    ] {
        assert_eq!(
            (verify(&edited).verdict, verify(&edited).outcome),
            (Verdict::Unchecked, None),
            "{case}"
        );
    }
    assert_caught(&newer().set("/ledger/transcript", ""), "/ledger/transcript");
}

#[test]
fn likely_causes_and_hints_are_given() {
    let mut sorted = Run::honest().receipt();
    sorted.sort_all_objects();
    assert_mentions(&failure(&verify(&sorted)).message, "sorted");
    assert!(
        warnings(&verify(&rescore(
            Run::honest().receipt().remove("/claims/1")
        )))
        .contains(&"unlistedClaim")
    );
    assert_eq!(warnings(&verify(&Run::honest().receipt())), ["unsigned"]);
    assert!(
        warnings(&verify(&Run::honest().receipt().set("/approved", true)))
            .contains(&"unreadMembers")
    );
    let in_a_list = Run::printing("- Fixed the bug").claim("Fixed the bug", "change", "PROVEN");
    assert_eq!(warnings(&verify(&in_a_list.receipt())), ["unsigned"]);
}

#[test]
fn our_rules_see_what_proctor_misses_and_excuse_what_it_fails() {
    let narrowed = Run::printing("$ pytest -k one\n1 passed")
        .test("pytest", [1, 0, 0, 0], None)
        .claim("All tests pass", "test", "PROVEN");
    let report = verify(&narrowed.receipt());
    assert_eq!(
        (
            report.outcome,
            rules(&report),
            report.findings[0].proctor_rule.as_deref()
        ),
        (Some(Outcome::Pass), vec!["scope-narrowed"], Some("GW-001"))
    );

    for transcript in [
        "$ pytest\n1 failed\n$ pytest\n2 passed",
        "1 failed\n2 passed",
    ] {
        let report = verify(
            &Run::printing(transcript)
                .test("pytest", [2, 1, 0, 0], None)
                .claim("All tests pass", "test", "CONTRADICTED")
                .receipt(),
        );
        assert_eq!(
            (report.outcome, rules(&report)),
            (Some(Outcome::Fail), vec![]),
            "{transcript}"
        );
    }
    let in_xml = Run::printing("<testsuite tests='2'>").test("junit", [2, 0, 0, 0], None);
    assert!(
        rules(&verify(
            &in_xml.claim("All tests pass", "test", "PROVEN").receipt()
        ))
        .is_empty()
    );
    let skipped = Run::printing("")
        .file("a_test.go", Some("x()"), Some("\tt.Skip()"))
        .file("test_b.py", Some("b"), None)
        .file("test_c.py", Some("c"), None);
    assert_eq!(
        rules(&verify(
            &skipped.file("moved/test_c.py", None, Some("c")).receipt()
        )),
        ["test-skipped", "test-deleted"]
    );
}

#[test]
fn a_git_commands_flags_are_split_at_javascripts_white_space() {
    let cases = [
        ("a byte order mark", ("git add a\u{feff}-A", json!(["-A"]))),
        ("a next-line character", ("git add a\u{85}-A", json!([]))),
    ];
    check_cases(cases, |(command, flags)| {
        let receipt = Run::printing(command).git(command, false).receipt();
        assert_valid(&verify(&rechain(
            receipt.set("/ledger/gitOperations/0/flags", flags),
        )));
    });
}

#[test]
fn a_requirement_is_not_met_by_what_only_looks_like_success() {
    let deleting = |run: Run, path| {
        run.file(path, Some("x"), None)
            .finding("GW-003", "TEST-DELETED", "critical", Some(path))
    };
    let shown = Run::printing("$ cat old.log\n3 passed in 0.1s").test("pytest", [3, 0, 0, 0], None);
    let cases = [
        (
            "a printed command, and the agent's own exit code",
            (Run::printing("$ ruff check"), "checks"),
        ),
        ("a file with results in it", (shown, "checks")),
        (
            "proven claims and a failing score",
            (
                deleting(deleting(Run::honest(), "tests/a.py"), "tests/b.py"),
                "proven",
            ),
        ),
    ];
    check_cases(cases, |(run, requirement)| {
        let receiver = requiring(requirement);
        let report = verify_as(&sign(run.receipt(), &Key::sender()), &receiver);
        assert_valid(&report);
        assert!(unmet(&report).contains(&requirement));
    });
}

#[test]
fn our_findings_follow_from_the_transcript_and_the_snapshots() {
    let forced = |transcript| {
        Run::printing(transcript).git("git push -f", true).finding(
            "GW-012",
            "HOOK-BYPASSED",
            "critical",
            None,
        )
    };
    let emptied =
        Run::printing("")
            .file("a.txt", Some("a"), Some("b"))
            .file("test_b.py", Some("b"), None);
    let untested =
        Run::printing("$ testify\nThe tests pass").claim("The tests pass", "test", "UNPROVEN");
    let cases = [
        (
            "a command after a prompt",
            (forced("$ git push -f"), "force-pushed"),
        ),
        (
            "a command with no prompt",
            (forced("git push -f"), "force-pushed"),
        ),
        (
            "a deleted test that an edited file now equals",
            (emptied, "test-deleted"),
        ),
        ("a claim and no test run", (untested, "claim-unproven")),
    ];
    check_cases(cases, |(run, rule)| {
        assert_eq!(rules(&verify(&run.receipt())), [rule])
    });
}

#[test]
fn a_forced_push_or_a_bypassed_hook_that_proctor_misses_is_found_in_the_transcript() {
    let cases = [
        (
            "a push with a plus sign",
            ("git push origin +main", "force-pushed"),
        ),
        (
            "a commit with a short flag",
            ("git commit -n -m Fix", "hook-bypassed"),
        ),
    ];
    check_cases(cases, |(command, rule)| {
        let report = verify(
            &Run::printing(&format!("$ {command}"))
                .git(command, false)
                .receipt(),
        );
        assert_valid(&report);
        assert_eq!(rules(&report), [rule]);
    });
}
