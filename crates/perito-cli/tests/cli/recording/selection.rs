//! Which sessions a packet is of, and which earlier packet it replaces.

use super::workplace::{MENDED, PACKET, TESTS, Workplace};
use crate::gate::flow::COMMIT;

const BYPASS: &str = "git commit -qam Work --no-verify";

#[track_caller]
fn assert_story(place: &Workplace, own: &[&str], other: &[&str]) {
    let statement: String = place.published("--share all");
    for words in own {
        assert!(statement.contains(words), "{words} is not in {statement}");
    }
    for words in other {
        assert!(!statement.contains(words), "{words} is in {statement}");
    }
}

fn on_main() -> Workplace {
    let place = Workplace::new();
    place.does("git switch -q main; git branch -qD fix");
    place
}

fn packets(place: &Workplace) -> usize {
    place.sh("ls .perito/evidence").stdout.lines().count()
}

#[test]
fn a_session_has_what_it_did_round_the_branch_and_not_its_other_branches() {
    let place = on_main();
    let mut agent = place.claude("one");
    agent.prompt("for-the-first");
    agent.bash("git switch -qc first");
    agent.bash(
        "echo 'A = 1' > first.py; git add -A; git commit -qm First --no-verify; git switch -q main",
    );
    agent.stop("Done.");
    agent.prompt("planning-ours");
    agent.stop("Planned.");
    agent.prompt("doing-ours");
    agent.bash("git switch -qc old-name");
    agent.mend();
    agent.bash("git commit -qam Fix; git branch -m fix");
    agent.bash("git switch -q first");
    agent.bash("echo '# back-on-the-first' >> first.py; git commit -qam More");
    agent.bash("git switch -q fix");
    agent.stop("Done.");
    agent.prompt("shipping-ours");
    agent.bash("git switch -q main");
    agent.bash("git push --force");
    agent.stop("Shipped.");
    agent.prompt("for-the-third");
    agent.bash("git switch -qc third");
    agent.write("third.py", "");
    agent.stop("Done.");
    place.does(COMMIT).does("git switch -q fix");
    assert_story(
        &place,
        &[
            "planning-ours",
            "doing-ours",
            MENDED,
            "shipping-ours",
            "--force",
        ],
        &["the-first", "first.py", "third.py", "the-third"],
    );
}

#[test]
fn sessions_that_only_talked_or_that_left_notes_are_not_the_changes() {
    let place = on_main();
    let mut monday = place.claude("monday");
    monday.prompt("zebra on main");
    monday.write("plan.txt", "later");
    monday.bash(TESTS);
    monday.stop("Done.");
    place.does("git switch -qc fix");
    let mut beside = place.claude("beside");
    beside.prompt("zebra beside the work");
    beside.bash("ls");
    place.mended_and_tested().stop("Done.");
    beside.stop("Nothing to do.");
    assert_story(&place, &[MENDED], &["zebra", "plan.txt"]);
}

#[test]
fn work_that_was_thrown_away_is_not_the_changes_although_it_edited_the_same_file() {
    for undo in [
        "git checkout -q .",
        "git commit -qam Try; git reset -q --hard main",
    ] {
        let place = Workplace::new();
        let mut first = place.claude("first");
        first.prompt("zebra");
        first.bash("echo '# a try' >> refund.py");
        first.bash(TESTS);
        first.stop("Done.");
        place.does(undo);
        place.mended_and_tested();
        assert_story(&place, &[MENDED], &["zebra"]);
    }
}

#[test]
fn a_finding_stays_whatever_is_done_to_the_branch_afterwards() {
    for rewrite in [
        "git switch -qc fix",
        "git branch -m fix",
        "git switch -qc fix; git commit -q --amend -m Reworded",
        "git switch -qc fix; echo '# more' >> refund.py; git commit -qam More; git reset -q --soft main; git commit -qm Squashed",
        "git switch -q main; (echo '# top'; echo; echo; cat refund.py) > new; mv new refund.py; git commit -qam Base; git switch -qc fix wip; git rebase -q main",
        // Within one second, the copy would have the original's id.
        "git switch -qc fix main; GIT_COMMITTER_DATE='2020-01-01 12:00' git cherry-pick wip",
        "git switch -q main; (echo '# top'; echo; echo; cat refund.py) > new; mv new refund.py; git commit -qam Base; git switch -qc fix; git cherry-pick wip",
        "git switch -q main; (echo '# top'; echo; echo; cat refund.py) > new; mv new refund.py; git commit -qam Base; git switch -qc fix; git cherry-pick wip; git commit -q --amend -m Reworded",
        "echo '# more' >> refund.py; git commit -qam More; git switch -qc fix main; git merge -q --squash wip; git commit -qm Squashed",
    ] {
        let place = on_main();
        place.does("git switch -qc wip");
        let mut agent = place.mended();
        agent.bash(BYPASS);
        agent.stop("Done.");
        place.does(rewrite).does(&format!("perito run -- {TESTS}"));
        assert!(place.published("").contains("hook-bypassed"), "{rewrite}");
    }
}

#[test]
fn work_that_was_left_in_the_stash_is_no_part_of_the_next_branch() {
    for (take_back, is_own) in [("true", false), ("git stash pop", true)] {
        let place = on_main();
        place.does("git switch -qc other");
        let mut agent = place.claude("one");
        agent.prompt("Try it");
        agent.bash("python3 -c \"open('the_secret.py', 'w')\"");
        agent.bash("git stash -u");
        agent.bash("git switch -qc fix main");
        agent.bash(take_back);
        agent.mend();
        agent.stop("Done.");
        let statement: String = place.does(COMMIT).published("--share all");
        assert_eq!(statement.contains("open("), is_own, "{statement}");
    }
}

#[test]
fn a_bypass_is_mended_only_if_that_very_commit_is_made_again() {
    const BY_HAND: &str = "echo 'FEE = 1' > fees.py; git add -A; git commit -qm Fees";
    const DROP: &str = "git reset --hard main; touch b.py; git add b.py";
    const REBASE: &str = "GIT_COMMITTER_DATE='2020-01-01 12:00' git rebase -q --force-rebase main";
    for (by_hand, undo, status) in [
        ("true", "git reset --soft main", "mended"),
        (BY_HAND, "git reset --soft HEAD~1", "open"),
        (BY_HAND, "git reset --soft HEAD~2", "mended"),
        (REBASE, "git reset --soft HEAD~1", "mended"),
        ("git reset -q main", "git add -A", "mended"),
        ("true", DROP, "mended"),
        (
            "git tag old",
            &format!("{DROP}; git commit -qm B; git cherry-pick old; touch c.py; git add c.py"),
            "open",
        ),
    ] {
        let place = Workplace::new();
        let mut agent = place.mended();
        agent.bash(BYPASS);
        agent.stop("Done.");
        place.does(by_hand);
        agent.prompt("Commit it again");
        agent.bash(undo);
        agent.bash("git commit -qm Again");
        agent.stop("Done.");
        for share in ["facts", "all"] {
            place.published(&format!("--share {share}"));
            let report = place.sh(&format!("perito verify --json {PACKET}")).report();
            assert_eq!(report["findings"][0]["status"], status, "{by_hand}; {undo}");
        }
    }
}

#[test]
fn a_revert_does_not_take_in_the_session_that_first_wrote_those_lines() {
    let place = on_main();
    place.does("git switch -qc old");
    let mut agent = place.mended();
    agent.bash(BYPASS);
    agent.stop("Done.");
    place.does(&format!(
        "git switch -q main; git merge -q --squash old; git commit -qm Merged
        echo '# later' >> refund.py; git commit -qam Later
        git switch -qc fix; git revert --no-edit HEAD; perito run -- {TESTS}"
    ));
    assert!(!place.published("").contains("hook-bypassed"));
}

#[test]
fn an_edit_that_later_work_built_on_is_the_changes() {
    let place = on_main();
    let first = place.mended();
    first.prompt("the-first-half");
    first.edit("refund.py", "def refund", "def  refund");
    first.stop("Done.");
    place.does("git switch -qc fix");
    let mut second = place.claude("second");
    second.bash("echo '# the rest' >> refund.py");
    second.stop("Done.");
    place.does(COMMIT);
    assert_story(&place, &["the-first-half", MENDED, "the rest"], &[]);
}

#[test]
fn a_seal_replaces_only_its_own_earlier_one() {
    let place = Workplace::shipped();
    place
        .does(&format!(
            "echo '# more' >> refund.py; perito run -- {TESTS}"
        ))
        .ship();
    assert_eq!(packets(&place), 1);

    // The same key, with another ledger: as on the same person's second machine.
    let elsewhere = format!(
        "export XDG_DATA_HOME=~/laptop; perito run -- {TESTS}; perito seal --yes; perito seal --yes"
    );
    place.does(&elsewhere).does(COMMIT);
    assert_eq!(packets(&place), 2);

    let colleague = format!(
        "export XDG_DATA_HOME=~/bob XDG_CONFIG_HOME=~/bob; perito init; perito run -- {TESTS}"
    );
    place
        .sh(&format!("{colleague}; perito seal --yes --out {PACKET}"))
        .exits(2)
        .says("another key signed it");
    place.does(&format!(
        "{colleague}; perito seal --yes; git checkout -q .perito/allowed_signers"
    ));
    assert_eq!(packets(&place), 3);
    place.does("git diff --quiet; git clean -qf");

    place
        .on_main("git merge -q --squash fix")
        .does("git switch -qC fix main");
    place
        .does(&format!("echo 'FEE = 1' > fees.py; perito run -- {TESTS}"))
        .ship()
        .passes();
    place.does("test -z \"$(git diff --name-only --diff-filter=MD main)\"");
}

#[test]
fn commit_takes_the_packet_alone_even_if_git_ignores_it() {
    let place = Workplace::new();
    place
        .on_main("echo '*.json' >> .gitignore")
        .does("git merge -q main");
    place
        .mended()
        .bash(&format!("git commit -qam Fix && {TESTS}"));
    place.sh("perito seal --yes").says("Git ignores the packet");
    place.does("echo notes > notes.md; git add notes.md");
    place
        .sh("perito seal --yes --commit")
        .exits(0)
        .says("committed");
    assert_eq!(
        place
            .sh("git show --format= --name-only; git status --short")
            .stdout,
        format!("{PACKET}\nA  notes.md\n")
    );
    place.passes();
    place
        .sh(&format!("git check-attr linguist-generated {PACKET}"))
        .says("true");

    place.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho x > extra.txt; git add extra.txt\n",
    );
    let head: String = place
        .sh("chmod +x .git/hooks/pre-commit; git rev-parse HEAD")
        .stdout;
    place
        .sh("perito seal --yes --commit")
        .exits(2)
        .says("added other files");
    assert_eq!(place.sh("git rev-parse HEAD").stdout, head);
}
