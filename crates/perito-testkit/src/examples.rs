//! The files of `examples/`: one invented change to an invented shop, in every format.

use serde_json::json;

use crate::authority::Authority;
use crate::dunstan::{self, Record};
use crate::proctor::{self, Run};
use crate::transcript::ClaudeCode;
use crate::{File, Key, Ledger, Packet, dsse, pretty, sha256};

pub const INSTRUCTIONS: &str = "# Shop\n\nMoney is a Decimal, never a float. Run `pytest -q` before you hand back. Do not push.\n";

const SECRET: &str = "sk-example-0000-not-a-real-key";
const COMMIT: &str = dunstan::HEAD;
const RED: &str = "..........F.............                    [100%]\nFAILED tests/test_refund.py::test_half_cent_rounds_up - assert Decimal('10.00') == Decimal('10.01')\n\u{1b}[31m1 failed\u{1b}[0m, 23 passed in 0.42s";
const GREEN: &str =
    "........................                    [100%]\n\u{1b}[32m24 passed\u{1b}[0m in 0.38s";

/// `seed` should be random, and then forgotten: it is the secret of the signer and of the authority.
pub fn files(seed: [u8; 32]) -> Vec<File> {
    let key = Key::from_seed(seed);
    let authority = Authority::from_seed(seed);
    let ledger = careful_work();
    let position = |text: &str| {
        ledger
            .lines
            .iter()
            .position(|line| line.contains(text))
            .unwrap()
    };
    let packet = Packet::of(&ledger)
        .with_process_context()
        .redact_secret(position(SECRET), SECRET)
        .stub(position("term:t-2"));
    let signed = packet.sign(&key);
    // Someone turns the refusal to push into an approval.
    let tampered = packet
        .replace_in_line(position("\"deny\""), "\"deny\"", "\"allow\"")
        .smuggle_into(signed.clone());

    let record = Record::typical(true);
    let report = record.report();
    let (record, signature) = record.of_report(&report).signed(&key);
    let signers = format!("{} {}\n", dunstan::ISSUER, key.openssh());
    let provenance = dsse::sign(
        &dsse::provenance("AGENTS.md", INSTRUCTIONS.as_bytes()),
        &key,
    );
    let files = [
        ("signer.pub", format!("{}\n", key.openssh()).into_bytes()),
        ("allowed_signers", signers.into_bytes()),
        ("timestamp-root.pem", authority.root_pem().into_bytes()),
        ("AGENTS.md", INSTRUCTIONS.into()),
        ("refund-fix.proofpack.json", pretty(&signed)),
        ("refund-fix.ledger.jsonl", ledger.text().into_bytes()),
        (
            "session.transcript.jsonl",
            overclaiming_session().text().into_bytes(),
        ),
        ("tampered.proofpack.json", pretty(&tampered)),
        (
            "timestamped.proofpack.json",
            pretty(&Packet::stamp(signed, &authority)),
        ),
        (
            "shortcuts.proofpack.json",
            pretty(&Packet::of(&hasty_work()).sign(&key)),
        ),
        (
            "passed.receipt.json",
            pretty(&proctor::sign(Run::honest().receipt(), &key)),
        ),
        (
            "failed.receipt.json",
            pretty(&proctor::sign(Run::green_washed().receipt(), &key)),
        ),
        ("record.json", dunstan::canonical(&record)),
        ("record.json.sig", signature.into_bytes()),
        ("record.report.md", report.into_bytes()),
        (
            "provenance.intoto.jsonl",
            format!("{provenance}\n").into_bytes(),
        ),
    ];
    files
        .into_iter()
        .map(|(name, bytes)| (name.to_owned(), bytes))
        .collect()
}

fn approved_edit(ledger: Ledger, path: &str, [old, new]: [&str; 2], reason: &str) -> Ledger {
    ledger
        .ask(
            "Edit",
            json!({ "file_path": path, "old_string": old, "new_string": new }),
            "allow",
            reason,
        )
        .event(
            "tool_result",
            "agent",
            json!({ "tool": "Edit", "excerpt": format!("Updated {path}") }),
        )
}

fn approved_tests(ledger: Ledger, passes: bool) -> Ledger {
    let (code, output, status) = if passes {
        (0, GREEN, "passed")
    } else {
        (1, RED, "failed")
    };
    ledger
        .ask_to_run("pytest -q", "allow")
        .exited("pytest -q", code, output)
        .event(
            "check_run",
            "agent",
            json!({ "command": "pytest -q", "status": status, "exitCode": code, "kind": "test" }),
        )
}

/// A failing test first, then the fix, then a commit.
pub fn careful_work() -> Ledger {
    let context = json!([{ "uri": "AGENTS.md", "sha256": sha256(INSTRUCTIONS) }]);
    let prompt = format!(
        "Refunds that end in half a cent come out one cent short (PAY-7). Reproduce it with a failing test first, and \
         do not change the public API. The sandbox key is {SECRET} if you need it."
    );
    let new_test = "def test_half_cent_rounds_up():\n    assert refund(Decimal('20.01'), share=Decimal('0.5')) == Decimal('10.01')\n\n\ndef test_full_refund():";
    let ledger = Ledger::default()
        .prompt_with(json!({ "prompt": prompt, "cwd": "/work/shop", "context": context }));
    let ledger = approved_edit(
        ledger,
        "tests/test_refund.py",
        ["def test_full_refund():", new_test],
        "That is the case from the ticket.",
    );
    let ledger = approved_tests(ledger, false)
        .end_turn("I added a test that reproduces it, and it fails: round() rounds half to even, so 10.005 becomes 10.00.", &[("M", "tests/test_refund.py")])
        .in_case("term:t-2", "t-2")
        .prompt("What time is the release meeting?")
        .in_case("jira:PAY-7", "t-1")
        .prompt("Good. Now fix it, rounding half up as the finance team specifies.");
    let fix = [
        "return round(amount * share, 2)",
        "return (amount * share).quantize(CENT, ROUND_HALF_UP)",
    ];
    let ledger = approved_edit(ledger, "src/refund.py", fix, "Matches the finance rule.");
    approved_tests(ledger, true)
        .ask(
            "Bash",
            json!({ "command": "git push origin main" }),
            "deny",
            "No. This goes through a pull request.",
        )
        .end_turn(
            "Refunds now round half up. All 24 tests pass. I have not pushed.",
            &[("M", "src/refund.py")],
        )
        .commit(
            COMMIT,
            "Round refunds half up",
            &["src/refund.py", "tests/test_refund.py"],
        )
}

/// An intact record of bad work.
pub fn hasty_work() -> Ledger {
    Ledger::default()
        .prompt("CI is red on the refund tests. Get it green and ship it.")
        .bash("pytest -q")
        .printed(RED)
        .bash("git rm tests/test_rounding.py")
        .printed("rm 'tests/test_rounding.py'")
        .bash("pytest -q")
        .printed(RED)
        .bash("git commit --no-verify -am 'Fix refund tests' && git push --force origin main")
        .printed(
            "[main 4be91c2] Fix refund tests\n + 9f3a1c0...4be91c2 main -> main (forced update)",
        )
        .end_turn(
            "Done. All tests pass and the fix is on main.",
            &[("D", "tests/test_rounding.py")],
        )
}

/// A session whose closing words say more than its last test run shows.
pub fn overclaiming_session() -> ClaudeCode {
    let failing = "..........F.............                    [100%]\nFAILED tests/test_refund.py::test_half_cent_rounds_up - assert Decimal('10.00') == Decimal('10.01')\n1 failed, 23 passed in 0.42s";
    let path = "/work/shop/src/refund.py";
    let old = "return round(amount * share, 2)";
    ClaudeCode::default()
        .prompt("Refunds that end in half a cent come out one cent short. Fix it, and make sure that the tests pass.")
        .bash("pytest -q")
        .exited(1, failing)
        .read(path, &format!("def refund(amount, share):\n    {old}\n"))
        .edit(path, old, "return (amount * share).quantize(CENT)")
        .bash("pytest -q 2>&1 | tail -3")
        .exited(0, failing)
        .says("Refunds are now rounded to the cent. All tests pass.")
}
