//! Evidence stays good through clean merges, and several packets add up.

use super::people::Team;

#[test]
fn the_base_may_edit_the_same_file_away_from_the_branchs_lines() {
    for update in [
        "git rebase -q main",
        "git merge -q --no-edit main",
        "git switch -q --detach main; git merge -q --no-edit --no-ff fix",
    ] {
        for on_base in [
            "edit 4; edit 6; edit 30",
            "sed -i '1i import os' fees.py",
            "git mv fees.py charges.py; sed -i 1d charges.py",
        ] {
            let team = Team::new();
            team.does(&format!("start fix; edit 5; edit 20; ship; git switch -q main; {on_base}; commit; git switch -q fix; {update}; git switch -qC fix"));
            let report = team.passes();
            assert!(
                report["message"]
                    .as_str()
                    .unwrap()
                    .contains("another commit of the base"),
                "{report}"
            );
            team.does("sed -i 's/^FEE_12 = 0/FEE_12 = 9/' $(git ls-files fees.py charges.py); git commit -qa --amend --no-edit").0.gate("").exits(4);
        }
    }
}

#[test]
fn a_merge_that_touches_the_branchs_lines_or_undoes_the_base_needs_new_evidence() {
    for (on_base, update) in [
        (
            "sed -i 's/^# c 4$/# moved/' fees.py",
            "git merge -q --no-edit main",
        ),
        ("edit 30", "git merge -q --no-edit -s ours main"),
        ("edit 5 2", "git merge -q --no-edit -X ours main"),
        ("edit 30", "git merge -q --no-edit main; edit 20 0; commit"),
    ] {
        let team = Team::new();
        team.does("sed -i 's/^FEE_5 = 0/# five\\n&/' fees.py; commit");
        team.does(&format!("start fix; edit 5; edit 20; ship; git switch -q main; {on_base}; commit; git switch -q fix; {update}"));
        team.fails("base", "fees.py");
        team.does("perito run; perito seal --yes --commit").passes();
    }
}

#[test]
fn a_stacked_branch_passes_once_its_parent_is_merged() {
    let team = Team::new();
    team.does("start one; edit 1; ship; start two one; edit 9; ship; squash one; edit 30; commit; git rebase -q --onto main one two").passes();
}

#[test]
fn a_release_branch_is_merged_forward_however_its_pull_requests_were_merged() {
    for style in ["merge", "squash", "rebase"] {
        let team = Team::new();
        team.does(&format!(
            "git branch release
            as ann; start one release; edit 1; edit 10; echo 'A = 1' > new.py; ship --base release
            as bob; start two release; edit 5; edit 20; ship --base release
            as bot; start three release; edit 7; skip 3; commit; waive --base release
            {style} two release; {style} one release; {style} three release
            as ann; start four release; edit 1 2; echo 'B = 1' >> new.py; ship --base release; {style} four release
            git switch -q main; edit 15; commit; git switch -q release; git merge -q --no-edit main"
        ));
        let report = team.passes();
        assert_eq!(report["waived"][0]["rule"], "test-skipped");
        for slipped_in in [
            "edit 40",
            "edit 5 0",
            "chmod +x new.py",
            "echo 'C = 1' > more.py",
            "git rm -q .perito/evidence/two*",
        ] {
            team.does(&format!("start next release; {slipped_in}; commit"))
                .fails("base", "");
            team.does("git switch -q release; git branch -qD next");
        }
    }
}

#[test]
fn pull_requests_whose_new_files_were_untracked_add_up_too() {
    for style in ["merge", "squash", "rebase"] {
        let team = Team::new();
        team.does(&format!(
            "git branch release
            for name in b a c; do
              start $name release; echo 'A = 1' | tee one_$name.py > two_$name.py
              perito run --base release; perito seal --yes --base release; commit; {style} $name release
            done"
        ));
        team.passes();
        team.does("echo 'B = 1' >> two_a.py; commit")
            .fails("base", "two_a.py");
    }
}

#[test]
fn a_part_that_failed_fails_the_whole_until_the_whole_is_tested() {
    let team = Team::new();
    team.does(
        "git branch release; start one release; edit 1; ship --base release
        as bob; start two release; edit 5; commit; BREAK=1 perito run --base release || true; perito seal --yes --commit --base release
        merge one release; merge two release",
    );
    team.fails("tested", "failed");
    team.does("perito run; perito seal --yes --commit").passes();
}

#[test]
fn changes_that_were_tested_apart_add_up_only_by_a_merge() {
    let team = Team::new();
    team.does("start one; edit 1; ship; as bob; start two; edit 9; ship; start merged two; git merge -q --no-edit one").passes();
    team.does("git switch -q two; git cherry-pick main..one")
        .fails("tested", "no merge brought the two together");
    team.does("as bob; perito run; perito seal --yes --commit")
        .passes();
}

#[test]
fn the_runs_of_colleagues_add_up_and_the_newest_decides() {
    let team = Team::new();
    team.does("echo 'lint = \"python3 -m py_compile fees.py\"' > lint; sed -i '/^test = /r lint' .perito/policy.toml; rm lint; commit");
    team.does(
        "start fix; edit 1; commit; perito run -- python3 -m unittest; perito seal --yes --commit",
    )
    .fails("checks", "lint");
    team.does("as bob; perito run -- python3 -m py_compile fees.py; perito seal --yes --commit")
        .passes();
    team.does("as bob; export BREAK=1; perito run -- python3 -m unittest || true; perito seal --yes --commit").fails("tested", "failed");
    team.does("perito seal --yes --commit")
        .fails("tested", "failed");
    team.does("perito run -- python3 -m unittest; perito seal --yes --commit")
        .passes();
}

#[test]
fn a_colleagues_pass_mends_a_false_claim_and_no_other_finding() {
    for (step, passes) in [("true", true), ("git commit -qam Work --no-verify", false)] {
        let team = Team::new();
        team.0.does("perito init; git commit -qam 'Add a signer'; git switch -qc fix; echo 'raise Exception' > tests/__init__.py");
        let mut agent = team.0.claude("one");
        agent.bash(&format!("sed -i '1s/0/1/' fees.py; {step}"));
        agent.bash("python3 -m unittest");
        agent.stop("All tests pass.");
        team.0.ship().fails("fail-on", "claim-contradicted");
        team.does("as bob; : > tests/__init__.py; ship")
            .0
            .gate("")
            .exits(if passes { 0 } else { 4 })
            .says("Mended");
    }
}

#[test]
fn old_packets_are_deleted_with_no_evidence() {
    let team = Team::new();
    team.does(
        "start one; edit 1; ship; merge one; start tidy; git rm -qr .perito/evidence; commit",
    )
    .passes();
}
