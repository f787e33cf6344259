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
        let mut names = Vec::new();
        for (index, bytes) in files.iter().enumerate() {
            let name = format!("e{index}.json");
            self.0.write(&name, bytes);
            names.push(name);
        }
        self.0
            .perito(&format!("verify {} --repo repo {flags}", names.join(" ")))
    }

    /// Replaces the repository with a clone of it that is made with these flags.
    fn clone_with(&self, flags: &str) {
        let script = format!("mv repo origin; git clone -q {flags} \"file://$PWD/origin\" repo");
        self.0.run(&script).exits(0);
    }

    /// Verifies with `--base base`, with a `git` on the path that runs `script` and then the real git.
    fn check_with_git_wrapper(&self, ledger: &Ledger, script: &str) -> Ran {
        self.0.write("e.json", Packet::of(ledger).file());
        self.0.write(
            "bin/git",
            format!("#!/bin/sh\n{script}\nexec \"$REAL_GIT\" \"$@\"\n"),
        );
        self.0.run(
            "chmod +x bin/git; export REAL_GIT=$(command -v git)
             PATH=$PWD/bin:$PATH perito verify e.json --key signer.pub --repo repo --base base",
        )
    }

    /// Verifies a packet of this ledger against the repository.
    fn check(&self, ledger: &Ledger, flags: &str) -> Ran {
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
        .check(&recording(&id, &["año", "a"]), "")
        .exits(0)
        .says("1 recorded commit found");
    repository
        .check(&recording(&id[..8], &["a", "año"]), "")
        .exits(0);
    repository
        .check(&recording(&id, &["a"]), "")
        .exits(4)
        .says("also changes año");
    repository
        .check(&recording(&id, &["a", "año", "b"]), "")
        .exits(4)
        .says("does not change b");
    repository
        .check(
            &Ledger::started().event(
                "commit",
                "human",
                json!({ "sha": id, "files": ["a"], "filesTruncated": true }),
            ),
            "",
        )
        .exits(0);
    repository
        .check(&Ledger::started(), "")
        .exits(4)
        .says("records no commit");
    repository.git("git branch abcdef12");
    for other in [&sha256("x")[..40], "HEAD", "--all", "abcdef12", &id[..6]] {
        repository
            .check(&recording(other, &["a", "año"]), "")
            .exits(4)
            .says("is not in the repository");
    }
    repository.git("git checkout -q base");
    repository
        .check(&recording(&id, &["a", "año"]), "")
        .exits(4)
        .says("not an ancestor");
}

#[test]
fn renames_and_amended_commits_are_honest() {
    let repository = Repository::new();
    let first = repository.git("git mv old new; git commit -qm move");
    repository
        .check(&recording(&first, &["new"]), "--base base")
        .exits(0);
    let amended = repository.git("git commit -q --amend -m moved");
    let ledger = recording(&first, &["new"]).event(
        "commit",
        "human",
        json!({ "sha": amended, "files": ["old", "new"], "amend": true }),
    );
    repository.check(&ledger, "--base base").exits(0);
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
        .check(&with_trailer(&format!("0:{}", sha256("x"))), "")
        .exits(4)
        .says("trailer gives event #0");
    repository
        .check(&with_trailer(&format!("9:{}", sha256("x"))), "")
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
            .check(&ledger, "")
            .exits(code)
            .says("The anchor ref");
    }
}

#[test]
fn with_a_base_the_evidence_together_must_account_for_the_whole_change() {
    let repository = Repository::new();
    let first = repository.commit("a");
    let second = repository.commit("b");
    // Two ledgers that began alike would be a fork.
    let for_first = Packet::of(&recording(&first, &["a"]));
    let for_second = Packet::of(
        &Ledger::default()
            .prompt("Add b")
            .commit(&second, "b", &["b"]),
    );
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
        .check(
            &Ledger::started()
                .end_turn("", &[("A", "a")])
                .commit(&second, "work", &["b"]),
            "--base base",
        )
        .exits(0);

    let packets_commit = repository.git("true");
    let after = repository.commit("a");
    repository.git("git rm -qr .testigo; git commit -qm tidy");
    repository
        .check(
            &recording(&after, &["a"]),
            &format!("--base {packets_commit}"),
        )
        .exits(4)
        .says("x.proofpack.json");

    // Good evidence of an older change to the same file.
    let third = repository.commit("a c");
    repository
        .check(&recording(&first, &["a"]), &format!("--base {second}"))
        .exits(4)
        .says("no commit between");
    let fourth = repository.commit("c");
    let both = recording(&first, &["a"])
        .end_turn("", &[("A", "a")])
        .prompt("Next.")
        .commit(&fourth, "work", &["c"]);
    repository
        .check(&both, &format!("--base {second}"))
        .exits(4)
        .says("change to a");
    repository.check(&both, &format!("--base {third}")).exits(0);
    repository
        .check(&both, "--base nowhere")
        .exits(2)
        .says("shallow");
}

#[test]
fn evidence_does_not_account_for_a_later_change_to_the_same_file() {
    let repository = Repository::new();
    let first = repository.commit("a");
    let second = repository.commit("a");
    let for_first = || recording(&first, &["a"]);
    repository
        .check(&for_first(), "--base base")
        .exits(4)
        .says("change to a");
    repository
        .check(&for_first().end_turn("", &[("M", "a")]), "--base base")
        .exits(4);
    repository
        .check(&for_first().commit(&second, "work", &["a"]), "--base base")
        .exits(0);
    // Work that was recorded, and committed by hand afterwards.
    repository
        .check(
            &for_first().prompt("Next.").end_turn("", &[("M", "a")]),
            "--base base",
        )
        .exits(0);
    repository.commit("b");
    let left_over = Ledger::started()
        .end_turn("", &[("A", "b")])
        .commit(&second, "work", &["a"]);
    repository.check(&left_over, "--base base").exits(0);
    let long_ago = Ledger::started()
        .end_turn("", &[("A", "b")])
        .prompt("Next.")
        .commit(&second, "work", &["a"]);
    repository
        .check(&long_ago, "--base base")
        .exits(4)
        .says("change to b");
    repository.commit("b");
    repository
        .check(&left_over, "--base base")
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
        .check(&ours(), "--base trunk")
        .exits(4)
        .says("change to old");
    repository
        .check(&ours().commit(&merge, "merge", &[]), "--base trunk")
        .exits(4)
        .says("change to old");
    repository
        .check(&ours().commit(&side, "theirs", &["old"]), "--base trunk")
        .exits(0);
}

#[test]
fn a_list_that_is_cut_short_accounts_only_for_what_it_names() {
    let repository = Repository::new();
    let commit = json!({ "sha": repository.commit("a b"), "files": ["a"], "filesTruncated": true });
    let ledger = Ledger::started().event("commit", "human", commit);
    repository
        .check(&ledger, "--base base")
        .exits(4)
        .says("change to b");
    let ledger = ledger.end_turn("", &[("A", "b")]);
    repository.check(&ledger, "--base base").exits(0);
    // The turn's change to `b` may be in the truncated part of the commit's list. So it does not count
    // as left uncommitted, and cannot account for a later commit.
    repository.commit("b");
    repository
        .check(&ledger, "--base base")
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
        .check(
            &turn.commit(&repository.commit("b"), "work", &["b"]),
            "--base base",
        )
        .exits(0);
}

#[test]
fn a_commit_that_is_named_as_a_subject_is_checked_against_the_repository() {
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
        .check(&recording(&work, &["old"]), "--base trunk")
        .exits(0);
}

#[test]
fn receipts_and_records_are_checked_against_the_repository_too() {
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
    // GitHub gives an open pull request a trial merge, which is not where it landed.
    let unmerged = squashed.set("/evidence/pullRequest/merged", false);
    repository
        .verify(&[pretty(&unmerged.statement())], flags)
        .exits(4)
        .says("not in the repository");
}

#[test]
fn the_repository_is_only_read_and_its_replacements_are_ignored() {
    let repository = Repository::new();
    let real = repository.commit("a");
    let other = repository.commit("b");
    repository.git(&format!("git replace -f {real} base"));
    let state = || {
        repository
            .0
            .run("find repo -type f -exec cksum {} + | sort")
            .stdout
    };
    let before = state();
    repository
        .check(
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

#[test]
fn only_a_whole_commit_id_meets_the_base() {
    let repository = Repository::new();
    let id = repository.commit("a");
    for digits in [7, 12, 39] {
        let ledger = recording(&id[..digits], &["a"]);
        repository
            .check(&ledger, "")
            .exits(0)
            .says("abbreviates the id");
        repository
            .check(&ledger, "--base base")
            .exits(4)
            .says("only a whole id");
    }
    repository
        .check(&recording(&id, &["a"]), "--base base")
        .exits(0);
}

#[test]
fn in_a_sha256_repository_40_digits_are_not_a_whole_id() {
    let repository = Repository::new();
    repository.git("rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm first; git tag base");
    let id = repository.commit("a");
    repository
        .check(&recording(&id, &["a"]), "--base base")
        .exits(0);
    repository
        .check(&recording(&id[..40], &["a"]), "--base base")
        .exits(4);
}

#[test]
fn paths_are_read_as_git_wrote_them() {
    let repository = Repository::new();
    let id = repository.git(
        r#"touch configuración.py 'say "hi"' $'tab\there' $'line\nend' $'latin\xf3' '#hash'; git add .; git commit -qm work"#,
    );
    let listing = repository
        .0
        .run("git -C repo show --name-only --format=")
        .stdout;
    let files: Vec<_> = listing.lines().collect();
    assert!(files.contains(&r#""configuraci\303\263n.py""#), "{listing}");
    repository
        .check(&recording(&id, &files), "--base base")
        .exits(0);

    for (real, other) in [(r"\263n", r"\261n"), (r"latin\363", r"latin\361")] {
        let listing = listing.replace(real, other);
        let files: Vec<_> = listing.lines().collect();
        repository
            .check(&recording(&id, &files), "")
            .exits(4)
            .says("does not change");
    }
}

#[test]
fn a_turns_rename_accounts_for_both_names_and_a_copy_for_the_new_one() {
    let repository = Repository::new();
    repository.git("git mv old año; git commit -qm move");
    let last = repository.commit("b");
    let check = |status: &str| {
        let ledger = Ledger::started()
            .end_turn("", &[(status, "old\t\"a\\303\\261o\"")])
            .prompt("Next.")
            .commit(&last, "work", &["b"]);
        repository.check(&ledger, "--base base")
    };
    check("R100").exits(0);
    check("C100").exits(4).says("change to old.");
    check("M").exits(4).says("change to año, old.");
}

#[test]
fn a_deleted_file_that_was_not_renamed_must_be_listed() {
    let repository = Repository::new();
    let id = repository.git("git rm -q old; seq 9 > new; git add .; git commit -qm work");
    repository
        .check(&recording(&id, &["new"]), "")
        .exits(4)
        .says("also changes old");
}

#[test]
fn a_clone_that_is_too_shallow_is_named_and_the_evidence_is_not_blamed() {
    let repository = Repository::new();
    let [cut_off, oldest, newest] = ["a", "b", "c"].map(|file| repository.commit(file));
    repository.clone_with("--depth 2");
    repository.git("git fetch -q --depth 1 origin tag base");
    let cases = [
        (
            "a commit that was not fetched",
            recording(&cut_off, &["a"]),
            "",
        ),
        (
            "a commit whose parent was not fetched",
            recording(&oldest, &["b"]),
            "",
        ),
        (
            "a base beyond the cut",
            recording(&newest, &["c"]),
            "--base base",
        ),
    ];
    for (case, ledger, flags) in &cases {
        let ran = repository.check(ledger, flags);
        assert_eq!(ran.code, 2, "{case}: {}", ran.stdout);
        ran.says("clone is too shallow")
            .says("git fetch --unshallow");
    }
    // The clone is deep enough for the last commit.
    let last = recording(&newest, &["c"]);
    repository
        .check(&last, &format!("--base {oldest}"))
        .exits(0);

    repository.git("git fetch -q --unshallow");
    let whole = recording(&cut_off, &["a"])
        .commit(&oldest, "work", &["b"])
        .commit(&newest, "work", &["c"]);
    repository.check(&whole, "--base base").exits(0);
}

#[test]
fn a_clone_without_file_contents_is_enough() {
    let repository = Repository::new();
    let id = repository.git("git rm -q old; seq 9 > new; git add .; git commit -qm work");
    repository.git("git config uploadpack.allowFilter true");
    repository.clone_with("--filter=blob:none");
    repository
        .check(&recording(&id, &["old", "new"]), "--base base")
        .exits(0);
}

#[test]
fn a_failure_of_any_git_command_is_exit_2() {
    let repository = Repository::new();
    let id = repository.git("git mv old new; git commit -qm move");
    let ledger = recording(&id, &["new"]);
    repository.check_with_git_wrapper(&ledger, "").exits(0);
    let commands = [
        "shallow",
        "rev-list",
        "commit}",
        "merge-base",
        "no-renames",
        "find-renames",
        "cat-file",
        "testigo-head",
    ];
    for command in commands {
        let script = format!("case \"$*\" in *{command}*) echo broken >&2; exit 1;; esac");
        let ran = repository.check_with_git_wrapper(&ledger, &script);
        assert_eq!(ran.code, 2, "{command}: {}", ran.stdout);
        ran.says("git could not be run");
    }
}

#[test]
fn too_few_file_descriptors_never_count_against_the_evidence() {
    let repository = Repository::new();
    let ledger = recording(&repository.commit("a"), &["a"]);
    repository.0.write("e.json", Packet::of(&ledger).file());
    let exits = (6..=20).map(|limit| {
        let script = format!(
            "ulimit -n {limit}; perito verify e.json --key signer.pub --repo repo --base base"
        );
        repository.0.run(&script).code
    });
    let mut exits: Vec<_> = exits.collect();
    exits.dedup();
    assert_eq!(exits, [2, 0]);
}

#[test]
fn an_object_that_git_cannot_read_is_exit_2() {
    for object in ["HEAD^{tree}", "HEAD~", "refs/agent-console/testigo-head"] {
        let repository = Repository::new();
        let ledger = recording(&repository.commit("a"), &["a"]);
        repository.git(&format!(
            "git update-ref refs/agent-console/testigo-head $(echo anchor | git hash-object -w --stdin)
             id=$(git rev-parse '{object}'); rm -f .git/objects/${{id:0:2}}/${{id:2}}"
        ));
        let ran = repository.check(&ledger, "");
        assert_eq!(ran.code, 2, "{object}: {}", ran.stdout);
    }
}

#[test]
fn the_number_of_git_processes_does_not_grow_with_the_commits() {
    let processes = |commits: usize| {
        let repository = Repository::new();
        let mut ledger = Ledger::started();
        for number in 0..commits {
            let file = format!("file-{number}");
            ledger = ledger.commit(&repository.commit(&file), "work", &[&file]);
        }
        repository
            .check_with_git_wrapper(&ledger, "echo >> runs")
            .exits(0);
        repository.0.read("runs").len()
    };
    assert_eq!(processes(1), processes(20));
}

#[test]
fn the_check_stops_after_many_disagreements() {
    let repository = Repository::new();
    let id = repository.commit("a");
    let mut ledger = Ledger::started();
    for _ in 0..130 {
        ledger = ledger.commit(&id, "work", &[]);
    }
    repository
        .check(&ledger, "--json")
        .exits(4)
        .says("30 more recorded commits");
}

#[test]
fn a_subfolder_stands_for_its_whole_repository() {
    let repository = Repository::new();
    let id = repository.commit("sub/a b");
    let check = |files: &[&str]| {
        repository
            .0
            .write("e.json", Packet::of(&recording(&id, files)).file());
        repository
            .0
            .perito("verify e.json --key signer.pub --repo repo/sub --base base")
    };
    check(&["sub/a", "b"]).exits(0);
    check(&["sub/a"]).exits(4).says("also changes b");
}

#[test]
fn an_id_that_only_sorts_before_a_commits_is_not_that_commit() {
    Repository::new()
        .check(&recording(&"0".repeat(40), &["old"]), "")
        .exits(4)
        .says("is not in the repository");
}

#[test]
fn evidence_of_an_older_commit_does_not_meet_a_base_with_no_change_since() {
    let repository = Repository::new();
    let id = repository.commit("a");
    repository
        .check(&recording(&id, &["a"]), "--base HEAD")
        .exits(4)
        .says("no commit between");
}

#[test]
fn an_amend_in_a_later_turn_leaves_nothing_for_a_further_commit() {
    let repository = Repository::new();
    let id = repository.commit("a");
    let ledger = recording(&sha256("x")[..40], &["a"])
        .prompt("Amend it.")
        .event(
            "commit",
            "human",
            json!({ "sha": id, "files": ["a"], "amend": true }),
        )
        .end_turn("", &[("M", "a")]);
    repository.check(&ledger, "--base base").exits(0);
    repository.commit("a");
    repository
        .check(&ledger, "--base base")
        .exits(4)
        .says("change to a");
}

#[test]
fn a_merge_may_not_change_the_mode_of_a_file_that_it_brings_in() {
    let repository = Repository::new();
    repository.git("git checkout -qb side");
    let ledger = recording(&repository.commit("a"), &["a"]);
    repository.git("git checkout -q main; git merge -q --no-ff --no-edit side");
    repository.check(&ledger, "--base base").exits(0);
    repository.git("chmod +x a; git commit -qa --amend --no-edit");
    repository
        .check(&ledger, "--base base")
        .exits(4)
        .says("change to a");
}

#[test]
fn a_merge_may_not_take_a_files_text_for_the_target_of_a_link() {
    let repository = Repository::new();
    repository.git("printf one > old; git commit -qam text; git branch trunk");
    let ours = repository.git("ln -sf one old; git commit -qam link");
    let theirs =
        repository.git("git checkout -qb side trunk; printf two > old; git commit -qam two");
    repository.git(
        "git checkout -q main; git merge -q --no-edit -s ours side; ln -sf two old; git commit -qa --amend --no-edit",
    );
    let ledger = recording(&ours, &["old"]).commit(&theirs, "two", &["old"]);
    repository
        .check(&ledger, "--base trunk")
        .exits(4)
        .says("change to old");
}

#[test]
fn a_commit_that_git_gives_only_in_part_is_exit_2() {
    let repository = Repository::new();
    let id = repository.git(&format!(
        "git commit -q --allow-empty -m work -m 'Testigo-Head: 0:{}'",
        sha256("x")
    ));
    let without_the_trailer = r#"case "$*" in *cat-file*) head -n 1 | "$REAL_GIT" "$@" | grep -v Testigo-Head; exit;; esac"#;
    repository
        .check_with_git_wrapper(&recording(&id, &[]), without_the_trailer)
        .exits(2)
        .says("git could not be run");
}
