//! Every block of commands in the README and the manual runs as it is written, in a scratch project.

use perito_testkit::pretty;
use perito_testkit::sigstore::Signing;

use crate::documentation::manual;
use crate::recording::workplace::{BROKEN, MENDED, TESTS, Workplace};
use crate::support::*;

/// Blocks that need a set-up of their own, and have their own tests, by words that they hold.
const RUN_ELSEWHERE: [&str; 3] = ["git switch -c fix", "mapfile", "perito handback check"];

/// Blocks that do not end with 0 here, by words that they hold.
const EXIT_CODES: [(&str, i32); 4] = [
    // The session ends on a failing test.
    ("perito review --require tested", 4),
    // The bundle is from the test kit's authority, which the built-in root does not know.
    ("--source-repo shop/app", 1),
    ("gh attestation trusted-root", 1),
    // The branch passes, so there is nothing to waive.
    ("perito waive", 2),
];

/// Other people's programs, which need a network or an account, and Cargo, which runs this test.
const OTHER_PROGRAMS: &str = r#"
    cosign() { cp release.sigstore.json run.receipt.json.sigstore.json; }
    gh() { cat "$CHECKOUT"/crates/perito-evidence/roots/*.json; }
    claude() { :; }; curl() { :; }; cmp() { :; }
    cargo() { if [ "$1" = run ]; then shift 2; perito "$@"; fi; }
"#;

/// A branch that was tested and sealed, with a session of an agent and the examples beside it.
fn project() -> Workplace {
    let place = Workplace::new();
    place.write(
        ".git/info/exclude",
        "/*.json\n/*.jsonl\n/*.csv\n/examples\n/.proctor\n/.claude\n/.codex\n",
    );
    let mend: String = place.read("refund.py").replace(BROKEN, MENDED);
    place.write("refund.py", &mend);
    let example =
        |name: &str| std::fs::read_to_string(checkout().join("examples").join(name)).unwrap();
    let receipt: String = example("passed.receipt.json");
    let bundle: String =
        String::from_utf8(pretty(&Signing::of_file(receipt.as_bytes()).bundle())).unwrap();
    place.write("run.receipt.json", &receipt);
    place.write("release.sigstore.json", &bundle);
    let project: String = place.project().display().to_string();
    let folder: String = project.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let session: String = example("session.transcript.jsonl").replace("/work/shop", &project);
    place.write(
        &format!("../.claude/projects/{folder}/session.jsonl"),
        &session,
    );
    place
        .sh(&format!(
            "set -e; git tag v1.0 main; git update-ref refs/remotes/origin/main main; ln -s '{}' examples
            git commit -qam Fix; perito run -- {TESTS}; perito seal --commit --yes",
            checkout().join("examples").display()
        ))
        .exits(0);
    place
}

#[test]
fn every_block_of_commands_runs() {
    let place: Workplace = project();
    let mut count: usize = 0;
    for (path, text) in manual() {
        for rest in text.split("```sh\n").skip(1) {
            let block: &str = rest.split("```").next().unwrap();
            if RUN_ELSEWHERE.iter().any(|words| block.contains(words)) {
                continue;
            }
            let expected: i32 = EXIT_CODES
                .iter()
                .find(|(words, _)| block.contains(words))
                .map_or(0, |(_, code)| *code);
            let script: String = format!(
                "set -e; exec < <(yes); CHECKOUT='{}'{OTHER_PROGRAMS}{block}",
                checkout().display()
            );
            println!("{path}:\n{block}");
            place.sh(&script).exits(expected);
            count += 1;
        }
    }
    assert!(count > 20, "{count}");
}
