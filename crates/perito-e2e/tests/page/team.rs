//! A `.perito` folder that the real command made over a team's history.

use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

/// Ann's first change is tested, her second is edited after its tests, and Bob's ran none and was waived.
/// A run on main and an abandoned branch lie between them in the ledgers.
const HISTORY: &str = r#"
set -e
as() { export XDG_CONFIG_HOME=~/$1 XDG_DATA_HOME=~/$1; git config --global user.email $1@example.com; git config --global user.name $1; }
commit() { git add -A; git commit -qm "$1"; }
start() { git switch -qc $1 main; echo "FEE = 1" > $1.js; commit "$2"; }
tests() { perito run -- node --test; }
seal() { perito seal --yes --commit "$@" || [ $? = 4 ]; }
merge() { git switch -q main; git merge -q --no-ff -m Merge $1; }
git init -q -b main shop; cd shop
echo "require('node:test')('adds', () => {})" > fees.test.js
for name in lead ann bob; do as $name; perito init; done; commit "Add Perito"
as ann; start rounding "Round fees half up"; tests; seal; perito seal --yes --share all --out ../story.json; merge rounding
tests; start abandoned "Try another way"; tests
start late "Add a late fee"; tests; echo "FEE = 2" > late.js; commit "Raise it"; seal --share all; merge late
as bob; start hotfix "Mend the outage"; perito run -- true; seal
as lead; perito waive --yes --commit --reason "Production was down"; merge hotfix
"#;

fn team_folder(page: &Page) -> PathBuf {
    let home: PathBuf = page.write("home/history.sh", HISTORY).with_file_name("");
    let programs: PathBuf = setting("PERITO").with_file_name("");
    let output = Command::new("bash")
        .arg("history.sh")
        .current_dir(&home)
        .env_clear()
        .env("HOME", &home)
        .env(
            "PATH",
            format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()),
        )
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    home.join("shop/.perito")
}

fn tests_of_rows(page: &Page) -> Vec<String> {
    page.verdicts();
    serde_json::from_value(
        page.run("return [...document.querySelectorAll('tbody tr')].map(it => it.dataset.tests)"),
    )
    .unwrap()
}

#[test]
fn a_teams_folder_is_audited_in_two_clicks() {
    let page = Page::new();
    page.pick("Choose a folder", &[team_folder(&page)])
        .sees("4 results")
        .click("Trust them");
    page.sees("3 verified")
        .sees("And 1 waiver")
        .sees("4 with a result, 2 with keys or a policy");
    assert!(!page.text("main").contains("Ask for their packet"));
    assert_eq!(tests_of_rows(&page).last().unwrap(), "passed");
    for words in [
        "Mend the outage",
        "bob@example.com",
        "No tests ran",
        "Waiver by lead@example.com (verified): Production was down",
    ] {
        assert!(page.text("tr[data-tests=none]").contains(words), "{words}");
    }
    page.click("Use these conditions")
        .sees("the work does not pass in 2");
    assert_eq!(tests_of_rows(page.fill("Who", "ann")), ["stale", "passed"]);
    assert_eq!(
        tests_of_rows(page.sort_by("Tests").sort_by("Tests")),
        ["passed", "stale"]
    );
    assert_eq!(tests_of_rows(page.fill("Tests", "stale")), ["stale"]);

    page.click("Add a late fee")
        .sees("not shown to pass")
        .go("back")
        .has_focus("td button", "Add a late fee");
    assert_eq!(tests_of_rows(&page), ["stale"], "Back keeps the filter");
    page.assert_quiet();
}

#[test]
fn a_packet_of_facts_says_what_is_private_until_its_authors_record_is_added() {
    let page = Page::new();
    let folder: PathBuf = team_folder(&page);
    let (packet, record) = (
        folder.join("evidence/rounding.proofpack.json"),
        folder.join("../../story.json"),
    );
    for is_picked in [true, false] {
        page.afresh()
            .give(std::slice::from_ref(&packet))
            .sees("Kept private")
            .sees("Round fees half up");
        let record: [PathBuf; 1] = [record.canonicalize().unwrap()];
        if is_picked {
            page.pick("Add the author's record", &record)
        } else {
            page.give(&record)
        };
        page.sees("all the steps behind them are disclosed")
            .shows("unconfirmed");
        assert!(!page.text("main").contains("Kept private"));
        page.click("Steps")
            .sees("disclosed by another file")
            .sees("pass 1");
    }
    page.assert_quiet();
}
