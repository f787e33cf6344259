//! Evidence that Perito's recorder did not write.

use perito_testkit::proctor::{self, Run};
use perito_testkit::{Key, Ledger, Packet, pretty};

use super::flow::COMMIT;
use crate::recording::workplace::{TESTS, Workplace};

const PASSED: &str = "$ pytest\n===== 2 passed in 0.01s =====\n";

fn project(policy: &str) -> Workplace {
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

fn add(place: &Workplace, path: &str, bytes: Vec<u8>) {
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
        let run = Run::printing(PASSED)
            .test("pytest", [2, 0, 0, 0], None)
            .file("lines.py", Some(before), Some("10\n"));
        pretty(&proctor::sign(run.receipt(), &Key::sender()))
    };
    add(&place, ".proctor/1.receipt.json", receipt(&before));
    place.fails("tested", "before or after the tests ran");
    add(&place, ".proctor/2.receipt.json", receipt("10\n"));
    place.passes();
}
