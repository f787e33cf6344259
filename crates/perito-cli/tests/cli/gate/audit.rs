//! `perito audit`.

use serde_json::Value;

use super::people::Team;

fn results(rows: &[Value]) -> String {
    let results: Vec<&str> = rows
        .iter()
        .map(|row| row["result"].as_str().unwrap())
        .collect();
    results.join(" ")
}

#[test]
fn each_commit_is_judged_by_the_signers_of_its_time() {
    let team = Team::new();
    team.does(
        "as bob; start one; edit 1; commit 'Raise a fee'; perito run; perito seal --yes --commit; squash one
        as ann; start leaver; sed -i /^bob@/d .perito/allowed_signers; commit; waive; merge leaver
        as bob; start two; edit 2; ship; merge two
        echo Notes > NOTES.md; commit; git rm -q .perito/allowed_signers; commit; edit 3; commit",
    );
    let rows: Vec<Value> = team.audit("main");
    assert_eq!(
        results(&rows),
        "unchecked unchecked passed waived failed passed failed failed"
    );
    assert_eq!(results(&team.audit("main~..main")), "failed");
    assert_eq!(
        [
            &rows[2]["asked"][0],
            &rows[2]["signers"][0],
            &rows[2]["tests"]["state"],
            &rows[3]["waivers"][0]["reason"],
            &rows[4]["unmet"][0]["code"]
        ],
        [
            "Raise a fee",
            "bob@example.com",
            "passed",
            "Agreed in review",
            "signer"
        ]
    );
}

#[test]
fn the_commits_of_a_rebase_share_a_result_and_no_other_commit_does() {
    for (work, expected) in [
        (
            "edit 1; commit; edit 1 2; commit; edit 9; ship",
            "passed passed passed passed",
        ),
        (
            "edit 1; commit; edit 9; perito run; perito seal --yes; commit",
            "passed passed",
        ),
        (
            "edit 1; commit; BREAK=1 perito run || true; perito seal --yes --commit; edit 1 2; ship",
            "passed passed passed passed",
        ),
        (
            "edit 1; ship; BREAK=1 perito run -- python3 -m unittest || true; perito seal --yes --commit",
            "failed failed failed",
        ),
        ("edit 1; ship; edit 9; commit", "passed passed failed"),
        (
            "edit 1; perito run; perito seal --yes --commit; commit",
            "passed passed",
        ),
        (
            "edit 1; perito run; perito seal --yes --commit; edit 9; commit",
            "passed failed",
        ),
        (
            "edit 1; commit; skip 1; ship; waive",
            "waived waived waived waived",
        ),
        ("edit 1; commit; skip 1; ship", "failed failed failed"),
    ] {
        let team = Team::new();
        team.does(&format!("start fix; {work}; git switch -q main; edit 30; commit; edit 30 0; commit; echo Notes > NOTES.md; commit; rebase fix"));
        assert_eq!(
            results(&team.audit("adopted..main")),
            format!("failed failed passed {expected}"),
            "{work}"
        );
    }
}

#[test]
fn since_starts_at_a_date_and_an_earlier_date_hides_no_later_commit() {
    let team = Team::new();
    team.does("for year in 2031 2032 2001 2033; do edit 1 $year; GIT_COMMITTER_DATE=$year-06-01T00:00:00Z commit; done");
    assert_eq!(team.audit("main --since 2032-01-01").len(), 3);
    assert_eq!(team.audit("main --since 2040-01-01").len(), 0);
    team.sh("perito audit nowhere..main")
        .exits(2)
        .says("nowhere");
    team.sh("git clone -q --depth 2 file://$PWD ../shallow; perito audit main --repo ../shallow")
        .exits(2)
        .says("too shallow");
}

#[test]
fn every_form_gives_the_totals_or_the_rows_and_text_from_a_commit_stays_text() {
    let team = Team::new();
    team.does("edit 1; commit '=1+1 | <b> `x` ::error::y'");
    let audit = |format: &str| {
        team.sh(&format!("perito audit adopted..main --format {format}"))
            .exits(4)
    };
    assert!(
        audit("text")
            .says("committer's word")
            .stdout
            .starts_with("✗ 1 of 1 commit failed")
    );
    audit("csv").says(",failed,").says(",'=1+1");
    audit("markdown")
        .says("1 commit: 0 passed, 0 waived, 1 failed")
        .says(r"| `` =1+1 \| <b> `x` ::error::y `` |");
}

#[cfg(target_os = "linux")]
#[test]
fn more_commits_start_no_more_git_processes() {
    let team = Team::new();
    let processes = || {
        let trace = team.sh("strace -f -e trace=execve -o ../trace perito audit adopted..main -q; grep '\"git\"' ../trace | grep -vc ENOENT");
        trace.exits(0).stdout
    };
    let round = |first: usize| {
        format!(
            "start a{first}; edit {first}; ship; start b{first}; edit 1{first}; ship; merge a{first}; rebase b{first}"
        )
    };
    team.does(&round(1));
    let few: String = processes();
    team.does(&[round(2), round(3), round(4)].join("; "));
    assert_eq!(processes(), few);
}

#[test]
fn seals_that_a_rebase_outdated_do_not_part_the_work_from_its_last_seal() {
    let team = Team::new();
    team.does(
        "git tag before; start fix; edit 5; ship; perito seal --yes --commit
        as bob; start other; edit 6; ship; squash other
        as ann; git switch -q fix; git rebase -q -X theirs main; edit 7; ship; git switch -q main; git merge -q --ff-only fix
        perito audit before..main",
    );
}
