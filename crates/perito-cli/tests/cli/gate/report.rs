//! What the gate prints, and what `status` and `seal` say of it.

use super::flow::COMMIT;
use crate::recording::workplace::{TESTS, Workplace};

#[test]
fn every_form_leads_with_the_result() {
    let place = Workplace::shipped();
    place.does("perito seal --yes --commit --intent 'Refunds were a cent short'");
    let text = place
        .gate("")
        .exits(0)
        .says("a cent short")
        .says("dev@example.com");
    assert!(text.stdout.starts_with("✓ The gate passes\n"), "{text}");
    place.does("touch fees.py").does(COMMIT);
    for (format, start) in [
        ("text", "✗ The gate fails"),
        ("markdown", "### ❌ The gate fails"),
    ] {
        let ran = place
            .sh(&format!("perito gate --format {format}"))
            .exits(4)
            .says("perito seal");
        assert!(ran.stdout.starts_with(start), "{ran}");
    }
    place
        .sh("perito gate --format csv")
        .exits(4)
        .says(",false,base,");
    place
        .sh("perito gate --format badge")
        .exits(4)
        .says("gate fails");
    assert_eq!(place.sh("cd tests; perito gate -q").exits(4).stdout, "");
}

#[test]
fn markdown_fits_a_comment_and_file_names_stay_text() {
    let place = Workplace::new();
    for number in 0..900 {
        place.write(&format!("tests/test_{number}_{}.py", "x".repeat(80)), "");
    }
    place.write("tests/test_\n::error::a,b.py", "");
    place
        .does(COMMIT)
        .does("git branch -f main; git rm -qr tests")
        .does(COMMIT);
    let ran = place
        .sh("perito gate --format markdown --annotations ../notes")
        .exits(4)
        .says("cut to fit");
    assert!(ran.stdout.len() < 65_536 && !ran.stdout.contains("\n::"));
    let annotations = place.read("../notes");
    assert!(
        annotations.contains(r"::error file=tests/test_\n%3A%3Aerror%3A%3Aa%2Cb.py,title="),
        "{annotations}"
    );
    for level in ["::error ", "::warning ", "::notice "] {
        let of_level = annotations.lines().filter(|line| line.starts_with(level));
        assert!(of_level.count() <= 10, "{annotations}");
    }
    assert_eq!(annotations.matches("::error ").count(), 10);
    assert!(annotations.ends_with("more are not shown here. The report has them all.\n"));
}

#[test]
fn a_bad_base_and_a_shallow_clone_are_named() {
    let place = Workplace::shipped();
    place
        .gate("--base nowhere")
        .exits(2)
        .says("the base nowhere");
    place.on_main("touch fees.py");
    for flags in ["", "--no-single-branch"] {
        let clone = format!(
            "rm -rf ../shallow; git clone -q --depth 1 {flags} file://$PWD ../shallow; cd ../shallow"
        );
        place
            .sh(&format!("{clone}; GITHUB_BASE_REF=main perito gate"))
            .exits(2)
            .says("fetch-depth: 0");
    }
}

#[test]
fn a_clone_that_takes_the_branch_for_the_default_does_not_judge_it_against_itself() {
    let place = Workplace::new();
    place.does("touch fees.py").does(COMMIT);
    place
        .sh("git clone -q . ../clone; cd ../clone; perito gate")
        .exits(4)
        .says("origin/main");
}

#[test]
fn the_base_is_the_pull_requests_or_else_the_default_branch_of_origin() {
    let place = Workplace::new();
    place
        .does("git branch develop; touch fees.py")
        .does(COMMIT)
        .does("git branch -f main");
    // Against `main` the branch has no change, and would pass.
    for setting in [
        "export GITHUB_BASE_REF=develop",
        "git remote set-head origin develop; git symbolic-ref refs/remotes/fork/HEAD refs/remotes/origin/main",
    ] {
        let ran = place.in_clone(&format!("{setting}; perito gate --json"));
        assert_eq!(ran.exits(4).report()["base"], "origin/develop");
    }
}

#[test]
fn status_and_seal_say_what_the_gate_would_still_want() {
    let place = Workplace::new();
    place
        .sh("perito status")
        .exits(0)
        .says("Nothing has changed");
    place
        .does("touch fees.py")
        .sh("perito status")
        .exits(0)
        .says("adds no evidence");
    let mut agent = place.mended();
    for command in ["perito status", "perito seal --yes"] {
        place.sh(command).exits(0).says("No test run is recorded");
    }
    agent.bash(TESTS);
    place
        .sh("perito status")
        .says("Would pass once the work is sealed and committed");
    place.sh("perito seal --yes").says("Would pass once");
    place.does(COMMIT).sh("perito status").says("Passes");
    place
        .does("echo 'x = 1' > fees.py")
        .sh("perito status")
        .says("Changed since then: fees.py");
}

#[cfg(target_os = "linux")]
#[test]
fn the_gate_opens_no_socket() {
    let place: Workplace = Workplace::shipped();
    place.sh("perito gate").says("the tests passed on it");
    assert_eq!(place.socket_calls("gate"), [""; 0]);
}

#[test]
fn the_remedy_names_the_command_that_is_failing() {
    let place: Workplace = Workplace::new();
    place.mended();
    place.write("web/test.sh", "test -e ../../ready");
    place.does("git add web");
    place
        .does(&format!("perito run -- {TESTS}"))
        .does("! perito run -- sh -c 'cd web && sh test.sh'")
        .ship();
    let report = place.gate("--json").exits(4).report();
    let remedy: &str = report["gate"]["unmet"][0]["remedy"].as_str().unwrap();
    let command: &str = remedy.split('`').nth(1).unwrap();
    place.does("touch ../ready").does(command).ship().passes();
}
