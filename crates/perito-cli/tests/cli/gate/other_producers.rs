//! Evidence that Perito's recorder did not write.

use perito_testkit::proctor::{self, Run};
use perito_testkit::{Edit, Key, Ledger, Packet, pretty};

use super::flow::COMMIT;
use crate::recording::workplace::{PACKET, TESTS, Workplace};

const PASSED: &str = "$ pytest\n===== 2 passed in 0.01s =====\n";

fn passing_tests() -> Run {
    let run = Run {
        argv: vec!["pytest".into()],
        ..Run::printing(PASSED)
    };
    run.test("pytest", [2, 0, 0, 0], None)
}

pub fn project(policy: &str) -> Workplace {
    let place = Workplace::with_policy(policy);
    let signers = place.read(".perito/allowed_signers");
    place.write(
        ".perito/allowed_signers",
        &format!("{signers}sender {}\n", Key::sender().openssh()),
    );
    place
        .does("seq 9 > lines.py")
        .does(COMMIT)
        .does("git branch -f main");
    place
}

pub fn add(place: &Workplace, path: &str, bytes: Vec<u8>) {
    place.write(path, &String::from_utf8(bytes).unwrap());
    place.does(COMMIT);
}

/// A branch with one commit to `lines.py`, and a packet that records it.
fn with_a_recorded_commit() -> Workplace {
    let place = project("");
    let id = place
        .does("echo 10 >> lines.py")
        .does(COMMIT)
        .sh("git rev-parse HEAD")
        .stdout;
    let ledger = Ledger::started()
        .exited("pytest", 0, "===== 2 passed in 0.01s =====")
        .commit(id.trim(), "Work", &["lines.py"]);
    place.write(".testigo/proofs/testigo-verifier.html", "<html>");
    add(
        &place,
        ".testigo/proofs/fix.proofpack.json",
        Packet::of(&ledger).file(),
    );
    place
}

#[test]
fn a_packet_with_commits_is_bound_by_them() {
    let place = with_a_recorded_commit();
    place.passes();
    place.does("touch README.md").does(COMMIT).passes();
    place
        .does("echo 11 >> lines.py")
        .does(COMMIT)
        .fails("base", "lines.py");
    place
        .does("git reset -q --soft main")
        .does(COMMIT)
        .fails("repo", "not in the repository");
}

#[test]
fn a_merges_own_edit_needs_evidence_in_the_gate_and_in_verify() {
    let place = with_a_recorded_commit();
    place
        .on_main("(echo 0; seq 9) > lines.py")
        .does("git tag before");
    let verify = "perito verify .testigo/proofs --allowed-signers .perito/allowed_signers --repo . --base main";
    for (merge, code) in [
        ("git merge -q --no-commit main", 0),
        ("git merge -q --no-commit main; echo 11 >> lines.py", 4),
        (
            "git merge -q --no-commit main; sort -r -o lines.py lines.py",
            4,
        ),
        ("git merge -q --no-commit main; chmod +x lines.py", 4),
        ("git merge -q --no-commit -s ours main", 4),
    ] {
        place
            .does("git reset -q --hard before")
            .does(merge)
            .does(COMMIT);
        for command in ["perito gate", verify] {
            let ran = place.sh(command);
            assert_eq!(ran.code, code, "{merge} {ran}");
        }
    }
}

#[test]
fn a_packet_with_nothing_to_bind_is_unmet_until_the_work_is_sealed() {
    let place = project("");
    place.mended();
    add(
        &place,
        ".testigo/proofs/fix.proofpack.json",
        Packet::of(&Ledger::started().check("pytest", true)).file(),
    );
    place.fails("base", "neither file contents nor commits");
    place
        .does(&format!("perito run -- {TESTS}"))
        .ship()
        .passes();
}

#[test]
fn a_receipt_is_bound_by_its_file_hashes() {
    let place = project("require = []");
    let before = place.read("lines.py");
    let run = Run::printing("Done.\n").file("lines.py", Some(&before), Some("10\n"));
    place.write("lines.py", "10\n");
    add(
        &place,
        ".proctor/1.receipt.json",
        pretty(&proctor::sign(run.receipt(), &Key::sender())),
    );
    place
        .on_main("touch fees.py")
        .does("git rebase -q main; git tag bound")
        .passes();
    for (edit, path) in [
        ("echo 11 >> lines.py", "lines.py"),
        ("git rm -q refund.py", "refund.py"),
        ("chmod +x refund.py", "refund.py"),
    ] {
        place
            .does("git reset -q --hard bound")
            .does(edit)
            .does(COMMIT)
            .fails("base", path);
    }
    // Once the base has moved on, the same receipt would vouch for going back.
    place
        .does("git reset -q --hard bound")
        .on_main("echo 12 > lines.py");
    place
        .does("git merge -q --no-edit -s ours main")
        .fails("base", "The base has also changed lines.py");
}

#[test]
fn a_receipt_is_tested_only_by_a_run_that_changed_no_code() {
    let place = project("");
    let before = place.read("lines.py");
    place.write("lines.py", "10\n");
    let receipt = |before| {
        let run = passing_tests().file("lines.py", Some(before), Some("10\n"));
        pretty(&proctor::sign(run.receipt(), &Key::sender()))
    };
    add(&place, ".proctor/1.receipt.json", receipt(&before));
    place.fails("tested", "before or after the tests ran");
    add(&place, ".proctor/2.receipt.json", receipt("10\n"));
    place.passes();
}

/// Runs a script, commits what it changed, and returns the commit's id.
fn commit_of(place: &Workplace, script: &str) -> String {
    let ran = place.does(script).does(COMMIT).sh("git rev-parse HEAD");
    ran.stdout.trim().to_owned()
}

#[test]
fn only_the_packet_with_the_newest_commit_shows_that_the_tests_passed() {
    let place = project("");
    let older = commit_of(&place, "echo 10 >> lines.py");
    let newer = commit_of(&place, "echo 11 >> lines.py");
    let tested = Ledger::started()
        .exited("pytest", 0, "===== 2 passed in 0.01s =====")
        .commit(&older, "Work", &["lines.py"]);
    let untested = Ledger::default()
        .prompt("More.")
        .commit(&newer, "More", &["lines.py"]);
    for names in [["a", "b"], ["b", "a"]] {
        for (name, ledger) in names.into_iter().zip([&tested, &untested]) {
            let path = format!(".testigo/proofs/{name}.proofpack.json");
            add(&place, &path, Packet::of(ledger).file());
        }
        place.fails("tested", "");
    }
}

#[test]
fn a_file_that_a_turn_left_uncommitted_accounts_for_no_commit_in_the_gate() {
    let place = project("require = []");
    let id = commit_of(&place, "echo 10 >> lines.py");
    let ledger =
        Ledger::started()
            .end_turn("", &[("A", "fees.py")])
            .commit(&id, "Work", &["lines.py"]);
    place.write("fees.py", "FEE = 1\n");
    add(
        &place,
        ".testigo/proofs/fix.proofpack.json",
        Packet::of(&ledger).file(),
    );
    place.fails("base", "a change to fees.py");
}

/// Commits the receipt of a run that began on `main` and made no commit.
fn add_receipt_from_main(place: &Workplace, run: &Run) {
    let main = place.sh("git rev-parse main").stdout;
    let receipt = run
        .receipt()
        .set("/ledger/before/gitHead", main.trim())
        .set("/ledger/after/gitHead", main.trim());
    add(
        place,
        ".proctor/1.receipt.json",
        pretty(&proctor::sign(receipt, &Key::sender())),
    );
}

#[test]
fn a_receipt_from_this_branch_must_still_match_each_file() {
    let place = project("require = []");
    let [lines, refund, ignored] =
        ["lines.py", "refund.py", ".gitignore"].map(|path| place.read(path));
    let run = Run::printing("Done.\n")
        .file("lines.py", Some(&lines), Some("10\n"))
        .file("fees.py", None, Some("lines.py"))
        .file("refund.py", Some(&refund), Some(&refund))
        .file(".gitignore", Some(&ignored), Some(&ignored));
    place.write("lines.py", "10\n");
    place.write("fees.py", "lines.py");
    add_receipt_from_main(&place, &run);
    place.does("git tag bound").passes();
    for (edit, words) in [
        ("echo 11 >> lines.py", "another version of lines.py"),
        ("chmod +x refund.py", "accounts for a change to refund.py"),
        ("chmod +x lines.py", "accounts for a change to lines.py"),
        ("rm .gitignore", "accounts for a change to .gitignore"),
        ("touch new.py", "accounts for a change to new.py"),
        (
            "ln -sf lines.py fees.py",
            "accounts for a change to fees.py",
        ),
        ("rm fees.py", "fees.py, which is not committed"),
        (
            "git checkout -q main lines.py",
            "lines.py, which is not committed",
        ),
    ] {
        place
            .does(&format!("git reset -q --hard bound; {edit}; {COMMIT}"))
            .sh("perito gate")
            .exits(4)
            .says(words);
    }
}

#[test]
fn what_one_receipt_changed_and_another_tested_must_all_be_committed() {
    let place = project("");
    let [lines, refund] = ["lines.py", "refund.py"].map(|path| place.read(path));
    let files = [
        ("lines.py", Some(lines.as_str())),
        ("refund.py", Some(refund.as_str())),
        ("fees.py", None),
    ];
    let mut work = Run::printing("Done.\n");
    let mut tests = passing_tests();
    for (path, before) in files {
        place.write(path, "10\n");
        work = work.file(path, before, Some("10\n"));
        tests = tests.file(path, Some("10\n"), Some("10\n"));
    }
    for (name, run) in [("work", work), ("tests", tests)] {
        let receipt = pretty(&proctor::sign(run.receipt(), &Key::sender()));
        add(&place, &format!(".proctor/{name}.receipt.json"), receipt);
    }
    place.does("git tag whole").passes();
    for (edit, words) in [
        (
            "git checkout -q main refund.py",
            "refund.py, which is not committed",
        ),
        ("rm fees.py", "fees.py, which is not committed"),
    ] {
        place
            .does(&format!("git reset -q --hard whole; {edit}; {COMMIT}"))
            .fails("base", words);
    }
}

#[test]
fn a_link_that_is_named_like_a_packet_needs_evidence() {
    with_a_recorded_commit()
        .does("ln -s ../../lines.py .testigo/proofs/link.proofpack.json")
        .does(COMMIT)
        .fails("base", "link.proofpack.json");
}

/// Mends the fault and returns the payload of a real seal of that change, without its review.
fn seal_of_a_change(place: &Workplace) -> serde_json::Value {
    place.mended();
    place.does("perito seal --yes --share all").does(COMMIT);
    let mut seal = place.payloads("seal").remove(0);
    seal.as_object_mut().unwrap().remove("work");
    seal
}

#[test]
fn file_contents_are_taken_only_from_a_last_event_that_is_a_proven_seal() {
    let place = project("require = []");
    let seal = seal_of_a_change(&place).set("/note", "hunter2");
    let ending_in = |kind| Packet::of(&Ledger::started().event(kind, "human", seal.clone()));
    for (name, packet, code) in [
        ("a seal", ending_in("seal"), 0),
        ("another kind of event", ending_in("note"), 4),
        (
            "a redacted seal",
            ending_in("seal").redact_secret(1, "hunter2"),
            4,
        ),
    ] {
        add(&place, PACKET, packet.file());
        let ran = place.sh("perito gate --json");
        assert_eq!(ran.code, code, "{name} {ran}");
        if code != 0 {
            ran.says("neither file contents nor commits");
        }
    }
}

#[test]
fn a_run_outside_the_project_is_no_test_run_of_the_branch() {
    let place = project("");
    let seal = seal_of_a_change(&place);
    for (start, folder) in [("/work/shop", "/work/other"), ("", "../other")] {
        let ledger = Ledger::default()
            .prompt_with(serde_json::json!({ "prompt": "Test it.", "cwd": start }))
            .exited(&format!("cd {folder} && pytest"), 0, "2 passed in 0.01s")
            .event("seal", "human", seal.clone());
        add(&place, PACKET, Packet::of(&ledger).file());
        place.fails("tested", "No test run is recorded");
    }
}

#[test]
fn a_receipts_new_file_must_be_committed_only_if_it_is_written_source() {
    let place = project("require = []");
    let before = place.read("lines.py");
    place.write("lines.py", "10\n");
    for (name, path, code) in [
        ("source", "fees.py", 4),
        ("no source", "fees.dat", 0),
        ("a cache", ".mypy_cache/fees.py", 0),
        ("other people's code", "vendor/fees.py", 0),
    ] {
        let run = Run::printing("Done.\n")
            .file("lines.py", Some(&before), Some("10\n"))
            .file(path, None, Some("FEE = 1\n"));
        add_receipt_from_main(&place, &run);
        let ran = place.sh("perito gate");
        assert_eq!(ran.code, code, "{name} {ran}");
        if code != 0 {
            ran.says("fees.py, which is not committed");
        }
    }
}
