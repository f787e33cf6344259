//! `perito waive`.

use super::people::Team;

#[test]
fn a_waiver_accepts_any_reason_for_that_very_change() {
    for (work, code) in [
        ("as bot; edit 1; commit", "evidence"),
        (
            "edit 1; commit; BREAK=1 perito run || true; perito seal --yes --commit",
            "tested",
        ),
        ("edit 1; skip 2; ship", "fail-on"),
        (
            "as stranger; perito init; git checkout -q .perito; edit 1; ship",
            "signer",
        ),
    ] {
        let team = Team::new();
        let refused = team
            .does(&format!("start fix; {work}"))
            .0
            .gate("--json")
            .report();
        assert_eq!(refused["gate"]["unmet"][0]["code"], code);
        team.sh("as lead; echo n | perito waive --reason No")
            .exits(1)
            .says("fees.py");
        team.does("waive; git switch -q main; edit 9; commit; git rebase -q main fix");
        team.0
            .gate("")
            .exits(0)
            .says("with a waiver")
            .says("Agreed in review (signed by lead@example.com)");
        team.sh("waive").exits(2).says("nothing to waive");
        let later = team
            .does("edit 20; commit")
            .0
            .gate("")
            .says("for another change");
        assert_ne!(later.code, 0, "{code}");
    }
}

#[test]
fn a_waiver_accepts_only_what_its_signer_saw() {
    let team = Team::new();
    team.does("start fix; edit 1; commit; waive").passes();
    team.does("BREAK=1 perito run || true; perito seal --yes --commit")
        .fails("tested", "failed");
}

#[test]
fn nobody_waives_their_own_change_and_only_the_base_says_who_may_waive() {
    let team = Team::new();
    team.sh("start own; as lead; edit 1; commit; waive")
        .exits(2)
        .says("is the author");
    team.sh("start sealed; skip 1; commit; as lead; perito run; perito seal --yes --commit; waive")
        .exits(2)
        .says("sealed this change");
    team.sh("start listed; sed -i 's/lead@/bob@/' .perito/policy.toml; commit; as bob; perito waive --yes --reason Mine")
        .exits(2)
        .says("does not list bob@example.com");
    team.sh("as stranger; perito init; perito waive --yes --reason Mine")
        .exits(2)
        .says("does not have your key");
    team.does("git checkout -q .; test -z \"$(git status --short)\"");

    // The gate applies the same rules to a waiver that is there already.
    for afterwards in [
        "git reset -q --soft main; git restore -q --staged .perito; as lead; git commit -qm Mine; commit",
        "as lead; perito run; perito seal --yes --commit",
        "git switch -q main; sed -i 's/lead@/bob@/' .perito/policy.toml; commit; git switch -q -",
    ] {
        let team = Team::new();
        team.does("start fix; skip 1; ship; waive; git switch -q main; edit 1; commit; git switch -q fix; as lead; git merge -q --no-edit main").passes();
        team.does(afterwards)
            .0
            .gate("")
            .exits(4)
            .says("does not count");
    }
}

#[test]
fn two_colleagues_join_at_once() {
    let team = Team::new();
    team.does("for name in cara dan; do start $name; as $name; perito init; commit; waive; done; merge cara");
    for update in ["git merge -q --no-edit main", "git rebase -q main"] {
        team.does(&format!("git switch -qC updated dan; {update}"))
            .passes();
    }
    team.does("echo \"eve@example.com $(tail -1 .perito/allowed_signers | cut -d' ' -f2-)\" >> .perito/allowed_signers; commit").fails("fail-on", "policy-changed");
    team.does("merge dan; as dan; start fix; edit 1; ship; as cara; edit 9; ship")
        .passes();
}

#[test]
fn a_waiver_is_a_packet_that_shows_no_work() {
    let team = Team::new();
    team.does("start fix; edit 1; commit; waive");
    let verify = "perito verify --allowed-signers .perito/allowed_signers .perito/evidence/*";
    team.sh(verify)
        .exits(0)
        .says("Agreed in review")
        .says("adds no evidence");
    team.sh(&format!("{verify} --require tested")).exits(4);
}
