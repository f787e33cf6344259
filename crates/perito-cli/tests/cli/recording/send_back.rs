//! `perito init --send-back`.

use serde_json::{Value, json};

use super::workplace::Workplace;

const TESTS: &str = "python3 -m unittest";
const CLAIM: &str = "All tests pass.";

fn sending_back() -> Workplace {
    let place = Workplace::new();
    place
        .sh("perito init --send-back")
        .exits(0)
        .says("Send back");
    place
}

/// The reason in a hook's reply, if that sends the agent back.
fn reason(reply: &str) -> Option<String> {
    let reply: Value = reply.parse().ok()?;
    (reply["decision"] == "block").then(|| reply["reason"].as_str().unwrap().to_owned())
}

#[test]
fn a_false_claim_is_sent_back_until_the_work_or_the_words_are_mended() {
    for mends_the_work in [true, false] {
        let place = sending_back();
        let mut session = place.claude("one");
        session.bash(TESTS);
        let told: String = reason(&session.stop(CLAIM)).unwrap();
        assert!(
            told.contains("(claim-contradicted)") && told.contains(TESTS),
            "{told}"
        );
        assert!(reason(&session.stop("I am done.")).is_some());
        if mends_the_work {
            session.mend();
            session.bash(TESTS);
        }
        let words = if mends_the_work {
            CLAIM
        } else {
            "I was wrong: the test run failed."
        };
        assert_eq!(session.stop(words), "");
    }
}

#[test]
fn it_counts_its_own_tries_and_its_reason_is_no_persons_request() {
    let place = sending_back();
    let mut session = place.codex("one");
    for _ in 0..2 {
        session.bash(TESTS);
        for _ in 0..2 {
            let told: String = reason(&session.stop(CLAIM)).unwrap();
            session.prompt(&told);
        }
        assert_eq!([session.stop(CLAIM), session.stop(CLAIM)], ["", ""]);
        session.prompt("Try again.");
    }
    let ledger: String = place.ledger();
    let reasons: Vec<&str> = ledger
        .lines()
        .filter(|line| line.contains("sends you back"))
        .collect();
    assert_eq!(reasons.len(), 4);
    assert!(
        reasons
            .iter()
            .all(|line| line.contains(r#""actor":"system""#))
    );
}

#[test]
fn what_cannot_be_mended_or_is_an_earlier_turns_stops_nobody() {
    let place = sending_back();
    let mut session = place.claude("one");
    let call: Value = session.call("Bash", json!({ "command": "git push --force origin main" }));
    session.answer(call, json!({ "stdout": "", "stderr": "" }));
    let reply: String = session.stop("Done.");
    assert!(
        reason(&reply).is_none() && reply.contains("force-pushed"),
        "{reply}"
    );

    session.prompt("Test it.");
    session.bash(TESTS);
    assert!(reason(&session.stop(CLAIM)).is_some());
    session.prompt("What is the time?");
    assert_eq!(session.stop("Noon."), "");
}

#[test]
fn without_the_flag_or_after_an_error_the_agent_may_stop() {
    for change in [
        "perito init",
        "echo junk >> ~/.local/share/perito/projects/*/ledger.jsonl",
    ] {
        let place = sending_back();
        let mut session = place.claude("one");
        session.bash(TESTS);
        place.sh(change).exits(0);
        assert_eq!(reason(&session.stop(CLAIM)), None, "{change}");
    }
}
