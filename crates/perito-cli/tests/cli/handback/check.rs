//! What `check` and `rerun` write when GitHub answers.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::github::*;
use super::server::Reply;
use crate::support::Ran;

#[test]
fn a_true_block_passes_with_the_evidence_that_github_gave() {
    let work = honest_work();
    let mock = Mock::of(&work);
    mock.check().exits(0).says("acme/shop#7: pass");
    let mut predicate = mock.predicate("out.json");
    predicate["evidence"]
        .as_object_mut()
        .unwrap()
        .remove("sources");
    assert_eq!(predicate["evidence"], work["evidence"]);
    assert_eq!(predicate["checker"]["name"], "perito");
    assert_eq!(predicate["spec"], "0.1.13");

    for request in mock.server.requests() {
        let is_download = request.path.starts_with("/storage/");
        let expected = (!is_download).then(|| format!("Bearer {TOKEN}"));
        assert_eq!(request.authorization, expected, "{request:?}");
        if request.is_for("deployments") {
            assert_eq!(request.parameter("environment"), Some("eu%20%26%20us"));
        }
    }
    assert_eq!(mock.server.count("/storage/31"), 1);
}

#[test]
#[ignore = "needs PERITO_CORPUS"]
fn the_answers_behind_dunstans_records_give_their_claims_and_digests() {
    let corpus = PathBuf::from(std::env::var_os("PERITO_CORPUS").expect("PERITO_CORPUS"));
    for name in [
        "spec/pass.json",
        "spec/fail.json",
        "spec/unverifiable.json",
        "spec/block_missing.json",
        "signed/record.json",
        "real/cejel-408-closes.spec-0.1.13.json",
    ] {
        let file = std::fs::read_to_string(corpus.join("dunstan").join(name)).unwrap();
        let theirs = file.parse::<Value>().unwrap()["predicate"].take();
        let code = if theirs["verdict"] == "pass" { 0 } else { 4 };
        let mock = Mock::of(&theirs);
        mock.check().exits(code);
        let ours = mock.predicate("out.json");
        for member in ["block", "subject", "claims", "verdict", "digests"] {
            assert_eq!(ours[member], theirs[member], "{member} of {name}");
        }
        mock.scratch.write("theirs.json", file);
        mock.handback("rerun theirs.json")
            .exits(code)
            .says("has not changed");
    }
}

#[test]
fn a_false_claim_does_not_pass() {
    for (pointer, value, reason) in [
        (
            "/filesChanged",
            json!(["old.py", "😀.py"]),
            "fail undeclared_file",
        ),
        ("/tests/0/count", json!(6), "fail count_mismatch"),
        ("/tests/0/failures", json!(0), "fail count_mismatch"),
        (
            "/checks/allSucceeded",
            json!(false),
            "fail all_succeeded_mismatch",
        ),
        ("/mergedAt", json!("2026-10-01T13:59:59Z"), "fail premature"),
        (
            "/deployedAt/at",
            json!("2026-10-01T14:29:59Z"),
            "fail no_deployment",
        ),
        (
            "/tests/0/record/job",
            json!("other"),
            "unverifiable record_not_found",
        ),
        (
            "/tests/0/record/path",
            json!("other.xml"),
            "unverifiable record_not_found",
        ),
        (
            "/tests/0/record/workflow",
            json!("elsewhere/ci.yml"),
            "unverifiable record_not_found",
        ),
        (
            "/tests/0/record/workflow",
            json!(".github/workflows/none.yml"),
            "unverifiable record_not_found",
        ),
    ] {
        let mut work = honest_work();
        *work["block"]["value"].pointer_mut(pointer).unwrap() = value;
        let mock = Mock::of(&work);
        mock.check().exits(4);
        assert_eq!(mock.reasons(), [reason], "{pointer}");
    }
}

#[test]
fn a_report_without_one_valid_block_is_recorded_as_unverifiable() {
    let mock = Mock::of(&honest_work());
    let good = report_of(&honest_work());
    for (report, status, words) in [
        ("Done.".to_owned(), "missing", "no handback block"),
        (good.repeat(2), "ambiguous", "2 handback blocks"),
        (good.replace(HEAD, "1111111"), "invalid", "/headCommit"),
        (
            good.replace("\"0.1\"", "\"0.2\""),
            "invalid",
            "unsupported_version",
        ),
    ] {
        mock.scratch.write("report.md", report);
        mock.check_with("--report-file report.md")
            .exits(4)
            .says(words);
        assert_eq!(mock.predicate("out.json")["block"]["status"], status);
    }
    assert_eq!(mock.server.count("/pulls/7"), mock.server.requests().len());
}

#[test]
fn the_report_may_be_the_latest_comment_of_one_author() {
    let good = report_of(&honest_work());
    let comment = |id: u32, login: &str, day: u32, body: &str| json!({ "id": id, "user": { "login": login }, "created_at": format!("2026-10-0{day}T00:00:00Z"), "body": body });
    let comments = json!([
        comment(3, "Agent", 2, &good),
        comment(2, "agent", 2, "earlier"),
        comment(4, "agent", 1, "earliest"),
        comment(5, "someone", 3, "another's"),
    ]);
    let mock = Mock::with_fault(&honest_work(), move |request| {
        request
            .is_for("comments")
            .then(|| Reply::json(comments.clone()))
    });
    mock.check_with("--report-comment-author nobody")
        .exits(2)
        .says("no comment by nobody");
    assert!(!mock.has_record());
    mock.check_with("--report-comment-author agent").exits(0);
    let source = &mock.predicate("out.json")["report"]["source"];
    assert_eq!(
        source["locator"],
        "GET /repos/acme/shop/issues/comments/3#body"
    );
}

#[test]
fn a_signed_record_verifies_with_its_report() {
    let mock = Mock::of(&honest_work());
    let key = ssh_key::PrivateKey::from(ssh_key::private::Ed25519Keypair::from_seed(&[7; 32]));
    mock.scratch
        .write("key", key.to_openssh(ssh_key::LineEnding::LF).unwrap());
    mock.scratch.write(
        "signers",
        format!("ci@acme {}", key.public_key().to_openssh().unwrap()),
    );
    mock.scratch.write("report.md", report_of(&honest_work()));

    mock.check_with("--report-pr-body --signer ci@acme --sign-key signers")
        .exits(2);
    mock.check_with("--report-pr-body --signer ci@acme")
        .exits(2)
        .says("perito init");
    assert!(mock.server.requests().is_empty());

    mock.check_with("--report-file report.md --signer ci@acme --sign-key key")
        .exits(0);
    let verify = "verify out.json --allowed-signers signers --with report.md --json";
    let verified = mock.scratch.perito(verify).exits(0);
    for warning in ["Its checker", "It names the key"] {
        assert!(!verified.stdout.contains(warning), "{verified}");
    }
    // The old signature must not outlive the record that it covers.
    mock.check().exits(0);
    assert_eq!(
        mock.predicate("out.json")["assurance"]["status"],
        "unsigned"
    );
}

#[test]
fn rerun_says_what_changed_and_never_overwrites() {
    let first = Mock::of(&honest_work());
    first.check().exits(0);
    let record = first.scratch.read("out.json");
    first
        .handback("rerun out.json")
        .exits(0)
        .says("has not changed");

    // The description no longer has a block, but the recorded block is still the claim.
    let mut work = honest_work();
    work["block"]["value"] = Value::Null;
    work["evidence"]["checkRuns"]["runs"][1]["conclusion"] = json!("failure");
    let mock = Mock::of(&work);
    mock.scratch.write("out.json", &record);
    for name in ["out.rerun-1.json", "out.rerun-2.json"] {
        mock.handback("rerun out.json")
            .exits(4)
            .says("evidence_changed")
            .says("was pass, and is fail")
            .says("/predicate/evidence/checkRuns/runs/1/conclusion: was success, is failure");
        assert_eq!(mock.predicate(name)["verdict"], "fail");
    }
    mock.handback("rerun out.json --out out.json")
        .exits(2)
        .says("never overwrites");
    assert_eq!(mock.scratch.read("out.json"), record);

    let edited = String::from_utf8(record).unwrap().replace("pytest", "true");
    mock.scratch.write("edited.json", edited);
    mock.handback("rerun edited.json")
        .exits(2)
        .says("not an intact");
}

#[test]
fn a_check_run_is_left_out_only_by_whoever_runs_the_command() {
    let mut work = honest_work();
    work["block"]["value"]["checks"] = json!({ "allSucceeded": true });
    work["evidence"]["checkRuns"]["runs"][1]["conclusion"] = json!("failure");
    let mock = Mock::of(&work);
    mock.check_with("--report-pr-body --exclude-check-run 12")
        .exits(0);
    mock.handback("rerun out.json")
        .exits(4)
        .says("--exclude-check-run 12");
    mock.handback("rerun out.json --exclude-check-run 12")
        .exits(0)
        .says("has not changed");
}

#[test]
fn bad_input_is_refused_before_any_request() {
    let mock = Mock::of(&honest_work());
    mock.scratch.write("report.md", "Done.");
    for arguments in [
        "check --repo acme/shop --pr 7",
        "check --repo acme/shop --pr 7 --report-pr-body --report-file report.md",
        "check --repo acme/shop --pr 7 --report-file missing.md",
        "check --repo acme/shop --pr 7 --report-file report.md --out report.md",
        "check --repo acme/shop --pr 7 --report-pr-body --sign-key report.md",
        "check --repo acme/shop --pr 0 --report-pr-body",
        "check --repo acme/.. --pr 7 --report-pr-body",
        "rerun report.md",
    ] {
        mock.handback(arguments).exits(2);
    }
    let other_scheme = mock.server.origin.replace("http", "ftp");
    for (name, value) in [
        ("GITHUB_API_URL", &*other_scheme),
        ("GITHUB_TOKEN", "two words"),
    ] {
        let mut command = mock.command("check --repo acme/shop --pr 7 --report-pr-body");
        Ran::of(command.env(name, value)).exits(2).says(name);
    }
    assert!(mock.server.requests().is_empty());
}

#[test]
fn deployments_are_asked_for_by_commit_and_a_deleted_status_is_no_failure() {
    let mut work = honest_work();
    work["evidence"]["deployments"][0]["deployments"][0]["sha"] = HEAD.into();
    let mock = Mock::of(&work);
    mock.check().exits(0);
    let mut listings = mock.server.requests();
    listings.retain(|request| request.path.ends_with("/deployments"));
    assert_eq!(listings.len(), 1);
    assert_eq!(listings[0].parameter("sha"), Some(HEAD));

    // The work was merged in October 2026, so it is older than 90 days from now on.
    let mock = Mock::with_fault(&work, |request| {
        let only_status = json!([{ "state": "inactive", "created_at": "2026-10-02T00:00:00Z" }]);
        request
            .path
            .ends_with("/statuses")
            .then(|| Reply::json(only_status))
    });
    mock.check().exits(4).says("90 days");
    assert_eq!(
        mock.reasons(),
        ["unverifiable source_unreadable:deployments"]
    );
}

#[test]
fn a_jobs_times_may_have_an_offset_and_its_artifact_may_be_a_bare_file() {
    let mut work = honest_work();
    for pointer in [
        "/block/value/tests/0/record",
        "/evidence/testRecords/0/record",
    ] {
        let record = work.pointer_mut(pointer).unwrap();
        record["artifact"] = "junit.xml".into();
        record["path"] = "junit.xml".into();
    }
    let job = json!({
        "name": work["evidence"]["testRecords"][0]["record"]["job"], "run_attempt": 1,
        "started_at": "2026-10-01T06:00:00-07:00", "completed_at": "2026-10-01T15:10:00.000+02:00",
    });
    let claimed = &work["block"]["value"]["tests"][0];
    let [count, failures] = ["count", "failures"].map(|it| claimed[it].as_u64().unwrap() as usize);
    let xml = format!(
        "<testsuite>{}{}</testsuite>",
        "<testcase/>".repeat(count - failures),
        "<testcase><failure/></testcase>".repeat(failures)
    );
    let mock = Mock::with_fault(&work, move |request| {
        if request.path.ends_with("/jobs") {
            return Some(Reply::json(json!({ "total_count": 1, "jobs": [job] })));
        }
        request
            .path
            .starts_with("/storage/")
            .then(|| Reply::new(200, xml.clone()))
    });
    mock.check().exits(0);
}

#[test]
fn a_record_replaces_no_other_kind_of_file() {
    for name in ["out.json", "out.json.sig"] {
        let mock = Mock::of(&honest_work());
        mock.scratch.write(name, "{}");
        mock.check().exits(2).says("was left alone");
        assert_eq!(mock.scratch.read(name), b"{}");
    }
}

#[test]
fn the_manuals_commands_write_a_record_that_verifies() {
    // The mock's pull request has other files than the local branch, so the block is false.
    let mock = Mock::of(&honest_work());
    let branch = "git init -q -b main; git add .; git commit -qm base; git switch -qc fix; echo > a.py; git add .; git commit -qm fix";
    let commands: String = crate::documentation::code_block_after("docs/guides/handback.md", "");
    let script: String = format!(
        "set +e; {branch}\nexport GITHUB_API_URL={} GITHUB_TOKEN={TOKEN}\n{commands}",
        mock.server.origin
    );
    mock.scratch
        .run(&script)
        .exits(4)
        .says("acme/shop#7: fail")
        .says("Unconfirmed");
    assert_eq!(
        mock.predicate("record.json")["block"]["value"]["filesChanged"],
        json!(["a.py"])
    );
}
