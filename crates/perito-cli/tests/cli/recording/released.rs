//! What the last release stored opens whole, and its work can still be sealed.

use perito_core::Digest;

use super::workplace::{PACKET, Workplace};
use crate::support::checkout;

/// The project of `tests/released`, with its key and ledgers where that release kept them.
fn as_the_release_left_it() -> Workplace {
    let place = Workplace::bare();
    let files = checkout().join("crates/perito-cli/tests/released");
    let files = files.display();
    place.does(&format!(
        "rm -rf .git .gitignore ./*; sh {files}/project.sh; mkdir -p ~/.config/perito .perito/evidence
        cp {files}/signing_key ~/.config/perito/; cp {files}/fix.proofpack.json .perito/evidence/
        echo '# one' >> calc.py; echo '# two' >> ../other/calc.py"
    ));
    for name in ["shop", "other"] {
        let digest: String = Digest::of(place.home().join(name).to_str().unwrap()).to_string();
        let store = format!("~/.local/share/perito/projects/{name}-{digest:.16}");
        place.does(&format!("mkdir -p {store}; cp -r {files}/{name}/. {store}"));
    }
    place
}

#[test]
fn a_released_packet_passes_and_its_ledger_discloses_it() {
    let place = as_the_release_left_it();
    place.does("git add -A; git commit -qm Work").passes();
    let show = format!(
        "perito show {PACKET} --require complete --with {}",
        place.ledger_path().display()
    );
    place.sh(&show).exits(3).says("A private request");
}

#[test]
fn work_in_a_released_ledger_is_sealed_again_with_its_redaction() {
    let place = as_the_release_left_it();
    let statement: String = place.published("--share all");
    assert!(
        statement.contains("# one")
            && !statement.contains("A private request")
            && !statement.contains("# two")
    );
    assert!(!place.published("--share all").contains("A private request"));
    assert_eq!(
        place.ship().passes()["evidence"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn work_in_a_linked_work_trees_own_ledger_is_taken_over_once() {
    let place = as_the_release_left_it();
    for _ in 0..2 {
        let script =
            "cd ../other && perito seal --yes && git add -A && git commit -qm Work && perito gate";
        place
            .sh(script)
            .exits(4)
            .says("Tests passed on the final code")
            .says("force-pushed");
    }
    assert_eq!(place.ledger().matches("Another request").count(), 1);
}
