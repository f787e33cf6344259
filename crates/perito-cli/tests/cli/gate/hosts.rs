//! What the gate assumes of GitHub, GitLab and git.

use super::flow::COMMIT;
use crate::recording::workplace::{TESTS, Workplace};

/// As `actions/checkout` and GitLab's runner leave a clone.
const DETACH: &str = "git switch -q --detach && git for-each-ref --format='delete %(refname)' refs/heads | git update-ref --stdin";

#[test]
fn in_a_merge_queue_each_branch_is_judged_apart_from_those_before_it() {
    let place = Workplace::shipped();
    place.on_main("git cherry-pick -n fix; rm -r .perito/evidence");
    place
        .does(&format!(
            "git switch -qc first main; echo 'A = 1' > first.py; {COMMIT}
            git switch -qc second main; echo 'A = 1' > second.py; perito run -- {TESTS}"
        ))
        .ship();
    place.does(
        r#"git switch -qc queue main; git merge -q --no-ff --no-edit first
        echo "{\"merge_group\": {\"base_sha\": \"$(git rev-parse HEAD)\"}}" > ../event.json
        git merge -q --no-ff --no-edit second"#,
    );
    let in_queue = |event: &str| {
        place.in_clone(&format!(
            "GITHUB_BASE_REF= GITHUB_EVENT_NAME=merge_group GITHUB_EVENT_PATH={event} perito gate"
        ))
    };
    place.gate("").exits(4);
    in_queue("../event.json").exits(0);
    in_queue("../missing.json").exits(2).says("--base");
}

#[test]
fn a_detached_checkout_finds_its_base_by_the_short_name() {
    let place = Workplace::shipped();
    place
        .in_clone(&format!("{DETACH} && perito gate --base main"))
        .exits(0);
}

#[test]
fn gitlab_names_the_target_and_gets_its_own_advice() {
    let place = Workplace::new();
    place.does(&format!("touch fees.py; {COMMIT}; git branch release"));
    place.mended_and_tested();
    place.does(&format!("perito seal --yes --base release; {COMMIT}"));
    let aimed_at = |target: &str| {
        place.in_clone(&format!("{DETACH} && GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_MERGE_REQUEST_TARGET_BRANCH_NAME={target} perito gate"))
    };
    aimed_at("release").exits(0).says("origin/release");
    aimed_at("").exits(4);
    let missing = aimed_at("unfetched").exits(2).says("GIT_DEPTH: 0");
    assert!(!missing.stderr.contains("actions/checkout"), "{missing}");
}

#[test]
fn an_unborn_branch_a_partial_clone_and_an_old_git_are_named() {
    let place = Workplace::shipped();
    place
        .sh("git init -q ../new && perito gate --repo ../new")
        .exits(2)
        .says("no commit yet");
    place
        .sh("git config uploadpack.allowFilter true && git clone -q --filter=blob:none file://$PWD ../partial && \
             perito gate --repo ../partial --base origin/main")
        .exits(2)
        .says("This is a partial clone");

    place.write(
        "../bin/git",
        "#!/bin/sh\n[ $1 = --version ] && echo git version 2.17.1 && exit\necho 'usage: git status' >&2; exit 129\n",
    );
    place
        .sh("chmod +x ~/bin/git; PATH=~/bin:$PATH perito run -- python3 -m unittest")
        .says("needs git 2.20 or later, and this is 2.17");
}

#[test]
fn a_file_system_monitor_that_misses_an_edit_hides_nothing() {
    let place = Workplace::new();
    place.mended_and_tested();
    place.write("../monitor", "#!/bin/sh\nprintf 'token\\0'\n");
    place.does(&format!(
        "{COMMIT}; chmod +x ~/monitor; git config core.fsmonitor ~/monitor; git status; git status
         echo 'raise SystemExit' >> refund.py; test -z \"$(git status --porcelain)\""
    ));
    place.sh("perito status").says("Would fail");
}

#[test]
fn no_form_of_report_holds_a_workflow_command() {
    let place = Workplace::new();
    place.write("##[error]a.py", "");
    place.write("  ::error::b.json", "##[error]");
    place.write("::error::c.json", "{}");
    place.does(COMMIT);
    for command in ["gate", "verify *.json"] {
        for format in ["text", "markdown", "csv", "json"] {
            let ran = place.sh(&format!(
                "perito {command} --verbose --format {format} 2>&1"
            ));
            assert!(ran.stdout.contains("error") || format == "csv", "{ran}");
            for line in ran.stdout.lines() {
                assert!(
                    !line.contains("##[") && !line.trim_start().starts_with("::"),
                    "{ran}"
                );
            }
        }
    }
    let report = place.sh("perito gate --json").report().to_string();
    assert!(report.contains("##[error]a.py"), "{report}");
}

#[test]
fn a_checkout_that_lacks_the_pull_request_is_refused() {
    let place = Workplace::shipped();
    place.does(r#"echo "{\"pull_request\":{\"head\":{\"sha\":\"$(git rev-parse fix)\"}}}" > ../event.json"#);
    let gate = |checkout: &str, event: &str| {
        place.in_clone(&format!(
            "git switch -q --detach origin/main && {checkout} && GITHUB_EVENT_NAME=pull_request_target GITHUB_EVENT_PATH={event} GITHUB_BASE_REF=main perito gate"
        ))
    };
    gate("true", "../event.json")
        .exits(2)
        .says("does not hold the pull request");
    gate("true", "../nothing.json")
        .exits(2)
        .says("cannot be read");
    gate("git switch -q fix", "../event.json").exits(0);
    gate("git merge -q --no-ff --no-edit origin/fix", "../event.json").exits(0);
}
