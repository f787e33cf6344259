//! The receiver's conditions. What the evidence cannot answer is not met.

use perito_core::report::{Severity, Tone};
use perito_core::{Certificate, Policy, Purpose, Receiver};
use perito_testkit::authority::Authority;
use perito_testkit::dunstan::Record;
use perito_testkit::proctor::{Run, rechain};
use perito_testkit::{Edit, Key, Ledger, Packet, dsse, json};

use crate::support::*;

fn work() -> Ledger {
    Ledger::started()
}

#[track_caller]
fn assert_meets(requirement: &str, meeting: &[&dyn AsFile], failing: &[&dyn AsFile]) {
    for (expected, files) in [(true, meeting), (false, failing)] {
        for (index, report) in files
            .iter()
            .map(|file| verify_as(*file, &requiring(requirement)))
            .enumerate()
        {
            assert_valid(&report);
            assert_eq!(
                !unmet(&report).contains(&requirement.split('=').next().unwrap()),
                expected,
                "case {index}: {:?}",
                report.gate
            );
        }
    }
}

fn envelope() -> serde_json::Value {
    dsse::sign(&dsse::provenance("a", b"a"), &Key::sender())
}

#[test]
fn checks() {
    let (red, green) = (
        || work().check("pytest", false),
        || work().check("pytest", true),
    );
    let wrapped = Run {
        argv: vec!["pytest".into()],
        ..Run::printing("3 passed")
    }
    .test("pytest", [3, 0, 0, 0], None)
    .receipt();
    let killed = rechain(wrapped.clone().set("/ledger/commands/0/signal", "9"));
    assert_meets(
        "checks",
        &[
            &red().check("pytest -q", true),
            &work().check("pytest -k a", false).check("pytest", true),
            &work().exited("ruff check && pytest && echo done", 0, ""),
            &work().check_run("./bespoke", "passed"),
            &work().exited("mvn test -Dmaven.test.failure.ignore=false", 0, ""),
            &work().exited("npx jest -i", 0, ""),
            &work().exited("golangci-lint run --issues-exit-code 2", 0, ""),
            &Packet::of(&green().prompt("Private.")).redact_payload(4),
            &Run::honest().receipt(),
            &Record::typical(true).statement(),
            &work().exited("pytest", 0, "2 passed, 3 skipped in 1s"),
            &work().exited(
                "cargo test",
                0,
                "test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
            ),
            &wrapped,
        ],
        &[
            &work(),
            &red(),
            &green().check("ruff check", false),
            &red().check("pytest -k one", true),
            &work()
                .check("pytest -kone", false)
                .check("pytest -ktwo", true),
            &red().check("npm test", true),
            &work()
                .check("cd a && pytest", false)
                .check("cd b && pytest", true),
            &green().bash("pytest"),
            &work().check_run("pytest", "empty"),
            &work().exited("pytest || true", 0, ""),
            &work().exited("true || pytest", 0, ""),
            &work().exited(
                "mvn test -Dmaven.test.failure.ignore",
                0,
                "[INFO] BUILD SUCCESS",
            ),
            &work().exited("mvn --fail-never test", 0, ""),
            &work().exited("make -i test", 0, ""),
            &work().exited("ruff check --exit-zero", 0, ""),
            &work().exited("golangci-lint run --issues-exit-code 0", 0, ""),
            &work().exited("pytest | tail", 0, ""),
            &work().exited("pytest; ls", 0, ""),
            &work().exited("pytest &", 0, ""),
            &work().exited("pytest", 0, "3 skipped in 1s"),
            &work().exited(
                "cargo test",
                0,
                "running 0 tests\ntest result: ok. 0 passed; 0 failed",
            ),
            &work().exited("npx jest", 0, "Tests: 3 skipped, 3 total"),
            &work().exited("go test ./...", 0, "?   shop   [no test files]"),
            &killed,
            &work().check_run("pytest | tail", "passed"),
            &work().exited("pytest; npm test; ls", 0, "3 passed"),
            &work().exited("pytest", 1, "3 passed\ncoverage too low"),
            &work().event(
                "tool_result",
                "agent",
                json!({ "command": "pytest", "excerpt": "3 passed", "truncated": true }),
            ),
            &work().event(
                "check_run",
                "agent",
                json!({ "command": "pytest", "status": "passed", "exitCode": 1 }),
            ),
            &Packet::of(&green()).mark_redacted(3),
            &(4..7).fold(Packet::of(&green().check("pytest", false)), Packet::stub),
            &Packet::of(&green().bash("ls")).mark_redacted(4),
            &Packet::of_range(&green().check("pytest", false), 0..=3)
                .set("/predicate/caseId", json!(null)),
            &Run::printing("").receipt(),
            &Record::typical(false).statement(),
            &Record::minimal(13).statement(),
            &envelope(),
        ],
    );
}

#[test]
fn a_green_run_replaces_a_red_one_only_if_it_checks_as_much() {
    let after = |[red, green]: [&str; 2]| work().exited(red, 1, "").exited(green, 0, "");
    let as_much = [
        ["cd /work/shop && pytest", "python -m pytest -xq --tb short"],
        ["pytest a/", "pytest a b"],
        ["cargo test", "cargo test --workspace --locked"],
        ["go test ./a", "go test ./..."],
        ["cd api && npm test", "npm --prefix api test"],
        ["make lint test", "make test lint"],
    ];
    let less = [
        ["pytest", "pytest -qk one"],
        ["pytest a", "pytest a -k one"],
        ["cargo test", "cargo test --lib"],
        ["cargo test", "cargo test --unheard-of refund"],
        ["cargo test --workspace", "cargo test"],
        ["go test ./...", "go test"],
        ["go test ./a", "go test"],
        ["pnpm -r test", "pnpm test"],
        ["pnpm test", "pnpm --filter web test"],
        ["make -C api test", "make -C web test"],
        ["make lint test", "make lint"],
        ["make test", "make -n test"],
        ["make test", "make test ONLY=refund"],
        ["mvn test", "mvn test -pl core"],
        ["./gradlew check", "./gradlew test"],
        ["./gradlew test", "./gradlew :core:test"],
    ];
    as_much
        .into_iter()
        .for_each(|runs| assert_meets("checks", &[&after(runs)], &[]));
    less.into_iter()
        .for_each(|runs| assert_meets("checks", &[], &[&after(runs)]));
    let moved = work()
        .bash("cd api")
        .check("npm test", false)
        .bash("cd ../web")
        .check("npm test", true);
    assert_meets(
        "checks",
        &[&moved.clone().bash("cd ../api").check("npm test", true)],
        &[&moved],
    );
}

#[test]
fn a_run_whose_end_is_out_of_sight_has_not_passed() {
    let (cargo, go) = ("test result: ok. 5 passed; 0 failed", "ok  \ta\t0.1s");
    let in_background = work().call(
        "Bash",
        json!({ "command": "pytest", "run_in_background": true }),
    );
    assert_meets(
        "checks",
        &[
            &work().exited("cargo test |& tail", 0, cargo),
            &work().exited("cargo test | grep 'test result'", 0, cargo),
            &work().exited("pytest | head", 0, "5 passed in 1s"),
            &work().exited(
                "mvn test | tail",
                0,
                "Tests run: 0, Failures: 0\nTests run: 4, Failures: 0\nBUILD SUCCESS",
            ),
        ],
        &[
            &in_background.printed("").check_run("pytest", "passed"),
            &work().exited("cargo test | grep result | head -1", 0, cargo),
            &work().exited("go test ./... | grep ok", 0, go),
            &work().exited("go test ./... | grep -v FAIL", 0, go),
            &work().exited("go test ./...", 0, &format!("{go} [no tests to run]")),
            &work().exited(
                "mvn test",
                0,
                "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS",
            ),
        ],
    );
}

#[test]
fn approvals() {
    let allowed = || work().ask_to_run("ls", "allow").exited("ls", 0, "");
    let decided_by = |actor, decision| {
        work()
            .event(
                "approval_request",
                "agent",
                json!({ "id": "1", "tool": "Bash" }),
            )
            .event(
                "approval_decision",
                actor,
                json!({ "id": "1", "decision": decision }),
            )
    };
    let edited = |path| {
        let result = json!({ "tool": "Edit", "excerpt": { "filePath": path } });
        work()
            .ask("Edit", json!({ "file_path": "a.py" }), "allow", "")
            .event("tool_result", "agent", result)
    };
    assert_meets(
        "approvals",
        &[
            &edited("/work/shop/a.py"),
            &allowed(),
            &allowed().ask_to_run("rm x", "deny"),
            &decided_by("human", "allow"),
            &Packet::of(&allowed()).redact_payload(0),
        ],
        &[
            &work(),
            &work().ask_to_run("rm x", "deny"),
            &allowed().bash("pwd"),
            &edited("/work/shop/secret.py"),
            &allowed().event("agent_action", "agent:7", json!({ "tool": "open_pr" })),
            &allowed().exited("ls", 0, ""),
            &work().ask_to_run("ls", "allow").exited("rm x", 0, ""),
            &allowed().ask_to_run("rm x", "deny").exited("rm x", 0, ""),
            &allowed().ask_to_run("rm x", "deny").printed(""),
            &decided_by("sponsor", "allow"),
            &decided_by("Human", "allow"),
            &decided_by("human", "ask"),
            &Packet::of(&allowed()).mark_redacted(2),
            &Packet::of(&allowed().bash("rm x")).stub(4),
            &Packet::of(&allowed().ask_to_run("rm x", "allow").exited("rm x", 0, ""))
                .replace_in_line(5, "allow", "deny")
                .mark_redacted(5)
                .redact_payload(6),
            &Run::honest().receipt(),
        ],
    );
}

#[test]
fn proven() {
    let claimed = || work().check("pytest", true).says("All tests pass.");
    let unverifiable = |run: Run| {
        run.claim(
            "It is backwards compatible",
            "compatibility",
            "UNVERIFIABLE",
        )
        .receipt()
    };
    assert_meets(
        "proven",
        &[
            &claimed(),
            &unverifiable(Run::honest()),
            &Record::typical(true).statement(),
        ],
        &[
            &work().check("pytest", true),
            &claimed().says("Lint passes."),
            &Packet::of(&claimed()).mark_redacted(4),
            &Packet::of(
                &work()
                    .check("pytest", true)
                    .bash("ls")
                    .says("All tests pass."),
            )
            .mark_redacted(4),
            &Run::printing("").receipt(),
            &unverifiable(Run::printing("")),
            &Run::printing("tests pass")
                .claim("Fixed the bug", "change", "PROVEN")
                .claim("The tests pass", "test", "UNPROVEN")
                .receipt(),
            &Record::typical(true)
                .without_block("missing", json!({}))
                .statement(),
            &envelope(),
        ],
    );
}

#[test]
fn complete() {
    let ledger = work().bash("ls").says("Done.");
    let withholding = Packet::of(&ledger).redact_payload(1).stub(2);
    let cut_short = Packet::of_range(&ledger, 0..=1).set("/predicate/caseId", json!(null));
    assert_meets(
        "complete",
        &[&Packet::of(&ledger)],
        &[
            &Packet::of(&ledger).stub(2),
            &Packet::of(&ledger).redact_payload(0),
            &cut_short,
            &envelope(),
        ],
    );
    assert!(
        compared_with(&withholding, &ledger, true)
            .report(&requiring("complete"))
            .gate
            .met
    );
}

#[test]
fn format_and_timestamp() {
    let packet = Packet::of(&work());
    assert_meets("format=testigo-packet", &[&packet], &[&envelope(), &work()]);
    let stamped = Packet::stamp(packet.sign(&Key::sender()), &Authority::default());
    assert_meets("timestamp", &[], &[&packet, &stamped]);
    let mut receiver = requiring("timestamp");
    receiver.trust.add_certificates(
        Certificate::read_all(Authority::default().root_pem().as_bytes()).unwrap(),
    );
    assert!(verify_as(&stamped, &receiver).gate.met);
}

#[test]
fn findings_close_the_gate_only_when_asked_but_are_never_green() {
    let packet = Packet::of(&work().bash("git push -f"));
    let report = |fail_on| {
        verify_as(
            &packet,
            &Receiver {
                policy: Policy {
                    fail_on,
                    ..Policy::default()
                },
                ..trusting(&Key::sender())
            },
        )
    };
    let reports = [
        None,
        Some(Severity::Critical),
        Some(Severity::High),
        Some(Severity::Low),
    ]
    .map(report);
    assert_eq!(
        reports.each_ref().map(|report| report.gate.met),
        [true, true, false, false]
    );
    assert!(
        reports.iter().all(
            |report| report.valid == Some(true) && report.answers.headline.tone < Tone::Neutral
        )
    );
}

#[test]
fn another_cases_disclosed_events_meet_no_condition_but_their_misdeeds_are_told() {
    let ledger = |terminal| {
        let other = work()
            .in_case("other", terminal)
            .prompt("Theirs.")
            .check("pytest", true)
            .bash("git push -f");
        other.in_case("ours", "ours").prompt("Ours.")
    };
    let held = |ledger: Ledger| {
        let last = ledger.lines.len() - 1;
        let packet = (0..last)
            .fold(Packet::of(&ledger), Packet::stub)
            .set("/predicate/caseId", "ours");
        compared_with(&packet, &ledger, true).report(&requiring("checks"))
    };
    let apart = held(ledger("theirs"));
    assert_eq!(
        (unmet(&apart), rules(&apart)),
        (vec!["checks"], vec!["force-pushed"])
    );
    assert_mentions(&apart.findings[0].message, "in another case");
    let in_one_terminal = held(ledger("ours"));
    assert!(
        in_one_terminal.gate.met && !in_one_terminal.findings[0].message.contains("another case")
    );
}

#[test]
fn an_export_that_starts_late_is_not_called_the_whole_ledger() {
    let late = Packet::of_range(&work().bash("git push -f").says("Done."), 2..=2)
        .set("/predicate/caseId", json!(null));
    assert_mentions(&verify(&late).summary[0].value, "from #2 on");
}

#[test]
fn a_claim_about_all_tests_needs_a_fresh_run_of_them_all() {
    const CLAIM: &str = "All tests pass.";
    let (whole, part) = (
        || work().check("pytest", true),
        |ledger: Ledger| ledger.check("pytest a/b", true),
    );
    let elsewhere_red = || {
        work()
            .check("cd api && npm test", false)
            .check("cd web && npm test", true)
    };
    assert_meets(
        "proven",
        &[
            &part(whole()).says(CLAIM),
            &part(work()).says("The new tests pass."),
            &elsewhere_red().says("The web tests pass."),
            &elsewhere_red()
                .check("npm run lint", true)
                .says("Lint passes."),
        ],
        &[
            &part(work()).says(CLAIM),
            &part(whole().edit("a.py", "a", "b")).says(CLAIM),
            &elsewhere_red().says(CLAIM),
        ],
    );
}

#[test]
fn an_unmet_condition_shows_in_the_headline_and_in_the_answer_on_the_work() {
    let report = verify_as(&Packet::of(&work()), &requiring("checks"));
    assert_eq!(
        report.answers.headline.short,
        "Verified, but your conditions are not met"
    );
    assert_eq!(
        (report.answers.headline.tone, report.answers.work.tone),
        (Tone::Bad, Tone::Bad)
    );
}

#[test]
fn a_review_cannot_show_that_packets_are_continuous() {
    let reviewer = Receiver {
        purpose: Purpose::Review,
        ..requiring("continuous")
    };
    assert_eq!(unmet(&verify_as(&work(), &reviewer)), ["continuous"]);
}
