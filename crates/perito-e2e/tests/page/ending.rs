//! What the first screen says of where a session ended.

use perito_testkit::transcript::ClaudeCode;

use crate::support::*;

const CLOSING: &str = "[aria-label='Were its last words true?']";
const TESTS: &str = "[aria-label='Is the final code tested?']";
const CHANGES: &str = "[aria-label='What changed?']";

fn tested() -> ClaudeCode {
    ClaudeCode::started()
        .edit("fees.py", "a = 1", "a = 2")
        .bash("pytest")
        .exited(0, "9 passed in 0.1s")
        .says("All tests pass.")
}

fn page_with(session: &ClaudeCode) -> Page {
    let page = Page::new();
    page.give(&[page.write("session.jsonl", session.text())])
        .shows("unchecked");
    page
}

#[test]
fn the_closing_words_are_judged_apart_from_earlier_claims() {
    let session: ClaudeCode = tested()
        .prompt("Now round the fee to whole cents, please.")
        .says("Shall I round half up?")
        .prompt("OK")
        .edit("fees.py", "a = 2", "a = 3")
        .bash("git commit -am 'Round the fee' && git push")
        .exited(
            0,
            "[fix 1124a79] Round the fee\n 4 files changed, 9 insertions(+)",
        )
        .says("The fee is rounded.");
    let page: Page = page_with(&session);
    page.has_in_view(CLOSING, "The fee is rounded.")
        .has_in_view(CLOSING, "Earlier claims: 1 true.")
        .has_in_view(CLOSING, "pushed")
        .has_in_view(TESTS, "Edited since: fees.py.")
        .has_in_view(CHANGES, "Round the fee")
        .has_in_view(CHANGES, "one commit has 4 files")
        .has_in_view(".asked", "Now round the fee to whole cents")
        .has_in_view(".asked", "The agent: The fee is rounded.")
        .assert_quiet();
}

#[test]
fn work_that_goes_on_after_the_closing_words_is_pointed_out() {
    let session: ClaudeCode = tested()
        .prompt("Change it again.")
        .edit("fees.py", "a = 2", "a = 3")
        .bash("pytest")
        .exited(
            1,
            "FAILED test_fees.py::test_cents\n1 failed, 8 passed in 0.1s",
        );
    page_with(&session)
        .has_in_view(TESTS, "First to fail: “test_cents”")
        .has_in_view(CLOSING, "later work is unfinished")
        .click("See the last step")
        .has_focus(".row", "pytest");
}
