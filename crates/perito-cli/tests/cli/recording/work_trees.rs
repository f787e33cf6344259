//! A call is recorded as it ran: in its own work tree, and as any other hook rewrote it.

use serde_json::json;

use super::workplace::{TESTS, Workplace};
use crate::gate::flow::COMMIT;

const MEND: &str = "sed -i 's/share)$/share + 0.5)/' refund.py";

#[test]
fn a_session_that_reaches_into_another_work_tree_is_sealed_there() {
    for folder in ["../feature", ".claude/worktrees/feature", "~/feature"] {
        let place = Workplace::new();
        place.does(&format!("git worktree add -q -b feature {folder} main"));
        let mut agent = place.claude("one");
        agent.bash(&format!("(cd {folder} && {MEND})"));
        agent.bash(&format!("(cd {folder} && {TESTS})"));
        agent.bash(&format!("git -C {folder} commit -qam Fix"));
        agent.stop("All tests pass.");
        place
            .sh(&format!(
                "cd {folder} && perito seal --yes --commit && perito gate"
            ))
            .exits(0)
            .says("backed: All tests pass");
        place
            .sh("echo '# by hand' >> refund.py; perito seal --yes")
            .exits(2)
            .says("no work is recorded");
    }
}

#[test]
fn a_forced_push_from_outside_the_work_tree_is_still_its_finding() {
    let place = Workplace::new();
    place.does("git worktree add -q -b feature ../feature main");
    let mut agent = place.claude("one");
    agent.bash(&format!("(cd ../feature && {MEND})"));
    agent.bash("ls");
    agent.bash("git -C ../feature push --force origin main");
    agent.bash("ls");
    agent.stop("Done.");
    place
        .sh("cd ../feature && perito seal --yes")
        .says("force-pushed");
}

#[test]
fn a_session_that_moves_keeps_its_findings_after_its_work_tree_is_removed() {
    let place = Workplace::new();
    let mut agent = place.claude("one");
    agent.bash("git worktree add -q -b feature ../feature main && cd ../feature");
    agent.bash(&format!("{MEND}; git commit -qam Fix --no-verify"));
    agent.stop("Done.");
    place.does(&format!(
        "git worktree remove ../feature; git merge -q feature; perito run -- {TESTS}"
    ));
    place.ship().fails("fail-on", "hook-bypassed");
}

#[test]
fn a_pass_in_another_work_tree_says_nothing_of_this_ones_code() {
    let place = Workplace::new();
    place.does("git worktree add -q -b side ../side main");
    let mut agent = place.claude("one");
    agent.write("fees.py", "FEE = 1\n");
    assert_eq!(agent.bash(&format!("(cd ../side && {MEND} && {TESTS})")), 0);
    agent.stop("Done.");
    place.seal_and_verify("--require tested").exits(4);
    place.does(COMMIT).fails("tested", "");
}

#[test]
fn a_rewritten_command_counts_as_what_ran() {
    for (ran, code) in [
        (format!("{TESTS} -q"), 0),
        (format!("{TESTS} 2>&1 | grep -c ERROR; true"), 4),
    ] {
        let place = Workplace::new();
        let agent = place.mended();
        let mut call = agent.call("Bash", json!({ "command": TESTS }));
        call["tool_input"]["command"] = ran.into();
        agent.answer(
            call,
            json!({ "stdout": "", "stderr": "", "interrupted": false }),
        );
        place.ship().gate("").exits(code);
    }
}
