//! `--repo` and `--base`, against real repositories.

use perito_testkit::dunstan::Record;
use perito_testkit::proctor::Run;
use perito_testkit::{Edit, Key, Ledger, Packet, json, pretty, sha256};

use crate::support::*;

/// A repository whose first commit is tagged `base`.
struct Repository(Scratch);

impl Repository {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.run("git init -q -b main repo; cd repo; echo 0 > old; git add .; git commit -qm first; git tag base").exits(0);
        Self(scratch)
    }

    fn git(&self, script: &str) -> String {
        self.0
            .run(&format!("cd repo; {script}; git rev-parse HEAD"))
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    }

    fn commit(&self, files: &str) -> String {
        self.git(&format!("for file in {files}; do mkdir -p $(dirname $file); echo x >> $file; done; git add .; git commit -qm work"))
    }

    fn verify(&self, files: &[Vec<u8>], flags: &str) -> Ran {
        let names: Vec<_> = (0..files.len())
            .map(|index| format!("e{index}.json"))
            .collect();
        names
            .iter()
            .zip(files)
            .for_each(|(name, bytes)| self.0.write(name, bytes));
        self.0
            .perito(&format!("verify {} --repo repo {flags}", names.join(" ")))
    }

    fn holds(&self, ledger: &Ledger, flags: &str) -> Ran {
        self.verify(
            &[Packet::of(ledger).file()],
            &format!("--key signer.pub {flags}"),
        )
    }
}

fn recording(id: &str, files: &[&str]) -> Ledger {
    Ledger::started().commit(id, "work", files)
}

#[test]
fn a_recorded_commit_must_be_in_the_history_with_its_files() {
    let repository = Repository::new();
    let id = repository.commit("a año");
    repository
        .holds(&recording(&id, &["año", "a"]), "")
        .exits(0)
        .says("1 recorded commit found");
    repository
        .holds(&recording(&id[..8], &["a", "año"]), "")
        .exits(0);
    repository
        .holds(&recording(&id, &["a"]), "")
        .exits(4)
        .says("also changes año");
    repository
        .holds(&recording(&id, &["a", "año", "b"]), "")
        .exits(4)
        .says("does not change b");
    repository
        .holds(
            &Ledger::started().event(
                "commit",
                "human",
                json!({ "sha": id, "files": ["a"], "filesTruncated": true }),
            ),
            "",
        )
        .exits(0);
    repository
        .holds(&Ledger::started(), "")
        .exits(4)
        .says("records no commit");
    repository.git("git branch abcdef12");
    for other in [&sha256("x")[..40], "HEAD", "--all", "abcdef12", &id[..6]] {
        repository
            .holds(&recording(other, &["a", "año"]), "")
            .exits(4)
            .says("is not in the repository");
    }
    repository.git("git checkout -q base");
    repository
        .holds(&recording(&id, &["a", "año"]), "")
        .exits(4)
        .says("not an ancestor");
}

#[test]
fn renames_and_amended_commits_are_honest() {
    let repository = Repository::new();
    let first = repository.git("git mv old new; git commit -qm move");
    repository
        .holds(&recording(&first, &["new"]), "--base base")
        .exits(0);
    let amended = repository.git("git commit -q --amend -m moved");
    let ledger = recording(&first, &["new"]).event(
        "commit",
        "human",
        json!({ "sha": amended, "files": ["old", "new"], "amend": true }),
    );
    repository.holds(&ledger, "--base base").exits(0);
}

#[test]
fn trailers_and_the_anchor_must_agree_with_the_chain() {
    let repository = Repository::new();
    let with_trailer = |head: &str| {
        recording(
            &repository.git(&format!(
                "git commit -q --allow-empty -m work -m 'Testigo-Head: {head}'"
            )),
            &[],
        )
    };
    repository
        .holds(&with_trailer(&format!("0:{}", sha256("x"))), "")
        .exits(4)
        .says("trailer gives event #0");
    repository
        .holds(&with_trailer(&format!("9:{}", sha256("x"))), "")
        .exits(0)
        .says("outside this evidence");
    let ledger = with_trailer(&Ledger::started().head_at(0));
    for (hash, code) in [
        (ledger.event_at(1)["hash"].clone(), 0),
        (json!(sha256("x")), 4),
        (json!(null), 4),
    ] {
        let blob = json!({ "seq": 1, "hash": hash, "ts": 0 });
        repository.git(&format!(
            "git update-ref refs/agent-console/testigo-head $(echo '{blob}' | git hash-object -w --stdin)"
        ));
        repository
            .holds(&ledger, "")
            .exits(code)
            .says("The anchor ref");
    }
}

#[test]
fn with_a_base_the_evidence_together_must_account_for_the_whole_change() {
    let repository = Repository::new();
    let (first, second) = (repository.commit("a"), repository.commit("b"));
    let [for_first, for_second] =
        [recording(&first, &["a"]), recording(&second, &["b"])].map(|ledger| Packet::of(&ledger));
    repository.commit(".testigo/proofs/x.proofpack.json");
    let flags = "--key signer.pub --base base";
    repository
        .verify(&[for_first.file(), for_second.file()], flags)
        .exits(0);
    repository
        .verify(&[for_first.file()], flags)
        .exits(4)
        .says("change to b");
    repository
        .verify(
            &[for_first.file(), pretty(&for_second.sign(&Key::stranger()))],
            flags,
        )
        .exits(1)
        .says("change to b");
    repository
        .holds(
            &Ledger::started()
                .end_turn("", &[("A", "a")])
                .commit(&second, "work", &["b"]),
            "--base base",
        )
        .exits(0);

    let [packets_commit, after] = [repository.git("true"), repository.commit("a")];
    repository.git("git rm -qr .testigo; git commit -qm tidy");
    repository
        .holds(
            &recording(&after, &["a"]),
            &format!("--base {packets_commit}"),
        )
        .exits(4)
        .says("x.proofpack.json");

    // Good evidence of an older change to the same file.
    let third = repository.commit("a c");
    repository
        .holds(&recording(&first, &["a"]), &format!("--base {second}"))
        .exits(4)
        .says("no commit between");
    let fourth = repository.commit("c");
    let both = recording(&first, &["a"])
        .end_turn("", &[("A", "a")])
        .prompt("Next.")
        .commit(&fourth, "work", &["c"]);
    repository
        .holds(&both, &format!("--base {second}"))
        .exits(4)
        .says("change to a");
    repository.holds(&both, &format!("--base {third}")).exits(0);
    repository
        .holds(&both, "--base nowhere")
        .exits(2)
        .says("shallow");
}

#[test]
fn evidence_does_not_account_for_a_later_change_to_the_same_file() {
    let repository = Repository::new();
    let (first, second) = (repository.commit("a"), repository.commit("a"));
    let for_first = || recording(&first, &["a"]);
    repository
        .holds(&for_first(), "--base base")
        .exits(4)
        .says("change to a");
    repository
        .holds(&for_first().end_turn("", &[("M", "a")]), "--base base")
        .exits(4);
    repository
        .holds(&for_first().commit(&second, "work", &["a"]), "--base base")
        .exits(0);
    // Work that was recorded, and committed by hand afterwards.
    repository
        .holds(
            &for_first().prompt("Next.").end_turn("", &[("M", "a")]),
            "--base base",
        )
        .exits(0);
    repository.commit("b");
    let left_over = Ledger::started()
        .end_turn("", &[("A", "b")])
        .commit(&second, "work", &["a"]);
    repository.holds(&left_over, "--base base").exits(0);
    let long_ago = Ledger::started()
        .end_turn("", &[("A", "b")])
        .prompt("Next.")
        .commit(&second, "work", &["a"]);
    repository
        .holds(&long_ago, "--base base")
        .exits(4)
        .says("change to b");
    repository.commit("b");
    repository
        .holds(&left_over, "--base base")
        .exits(4)
        .says("change to b");
}

#[test]
fn a_side_branch_needs_evidence_of_its_own() {
    let repository = Repository::new();
    repository.git("seq 9 > old; git commit -qam longer; git branch trunk");
    let work = repository.commit("old");
    let side = repository
        .git("git checkout -qb side trunk; (echo 0; seq 9) > old; git commit -qam theirs");
    let merge = repository.git("git checkout -q main; git merge -q --no-edit side");
    let ours = || recording(&work, &["old"]);
    repository
        .holds(&ours(), "--base trunk")
        .exits(4)
        .says("change to old");
    repository
        .holds(&ours().commit(&merge, "merge", &[]), "--base trunk")
        .exits(4)
        .says("change to old");
    repository
        .holds(&ours().commit(&side, "theirs", &["old"]), "--base trunk")
        .exits(0);
}

#[test]
fn a_list_that_is_cut_short_accounts_only_for_what_it_names() {
    let repository = Repository::new();
    let commit = json!({ "sha": repository.commit("a b"), "files": ["a"], "filesTruncated": true });
    let ledger = Ledger::started().event("commit", "human", commit);
    repository
        .holds(&ledger, "--base base")
        .exits(4)
        .says("change to b");
    let ledger = ledger.end_turn("", &[("A", "b")]);
    repository.holds(&ledger, "--base base").exits(0);
    // The turn's change may be in the list's lost part, so it is not spare for a later commit.
    repository.commit("b");
    repository
        .holds(&ledger, "--base base")
        .exits(4)
        .says("change to b");
}

#[test]
fn an_earlier_turn_accounts_for_a_commit_that_went_unrecorded() {
    let repository = Repository::new();
    repository.commit("a");
    let turn = Ledger::started()
        .end_turn("", &[("A", "a")])
        .prompt("Next.");
    repository
        .holds(
            &turn.commit(&repository.commit("b"), "work", &["b"]),
            "--base base",
        )
        .exits(0);
}

#[test]
fn a_commit_that_is_named_as_a_subject_is_held_to_the_repository() {
    let repository = Repository::new();
    let id = repository.commit("a");
    let naming = |ledger: &Ledger, subject: &str, flags: &str| {
        let subject = json!({ "name": "git", "digest": { "gitCommit": subject } });
        let packet = Packet::of(ledger).set("/subject/-", subject);
        repository.verify(&[packet.file()], &format!("--key signer.pub {flags}"))
    };
    naming(&recording(&id, &["a"]), &id, "")
        .exits(0)
        .says("1 recorded commit found");
    naming(&recording(&id, &["a"]), &sha256("x")[..40], "")
        .exits(4)
        .says("is not in the repository");
    let turn = Ledger::started().end_turn("", &[("A", "a")]);
    naming(&turn, &id, "--base base").exits(0);
    repository.commit("a");
    naming(&turn, &id, "--base base")
        .exits(4)
        .says("change to a");
}

#[test]
fn the_bases_own_change_to_the_same_file_needs_no_evidence() {
    let repository = Repository::new();
    repository.git("seq 9 > old; git commit -qam longer; git branch trunk");
    let work = repository.commit("old");
    repository
        .git("git checkout -q trunk; (echo 0; seq 9) > old; git commit -qam theirs; git checkout -q main");
    repository.git("git merge -q --no-edit trunk");
    repository
        .holds(&recording(&work, &["old"]), "--base trunk")
        .exits(0);
}

#[test]
fn receipts_and_records_are_held_to_the_repository_too() {
    let repository = Repository::new();
    let id = repository.commit("src/refund.py");
    let flags = "--allow-unconfirmed --base base";
    repository
        .verify(
            &[pretty(
                &Run::honest()
                    .receipt()
                    .set("/ledger/after/gitHead", id.as_str()),
            )],
            flags,
        )
        .exits(0);
    repository
        .verify(&[pretty(&Run::honest().receipt())], flags)
        .exits(4)
        .says("records no commit");
    let squashed = Record::typical(true)
        .set("/subject/mergeSha", id.as_str())
        .set("/evidence/pullRequest/mergeSha", id.as_str());
    repository
        .verify(&[pretty(&squashed.statement())], flags)
        .exits(0);
}

#[test]
fn the_repository_is_only_read_and_its_replacements_are_ignored() {
    let repository = Repository::new();
    let (real, other) = (repository.commit("a"), repository.commit("b"));
    repository.git(&format!("git replace -f {real} base"));
    let state = || {
        repository
            .0
            .run("find repo -type f -exec cksum {} + | sort")
            .stdout
    };
    let before = state();
    repository
        .holds(
            &recording(&real, &["a"]).commit(&other, "work", &["b"]),
            "--base base",
        )
        .exits(0);
    assert_eq!(state(), before);
    repository
        .0
        .perito(&format!("verify {PACKET} --repo missing"))
        .exits(2)
        .says("--repo missing");
}
