//! Writes a receipt as a story: claims beside their evidence, Proctor's findings, diffs, the transcript.

use super::derive::claims::{ClaimSupport, Judge};
use super::derive::findings;
use super::receipt::{ClaimVerdict, Ledger, Receipt, TestResult};
use crate::encoding::text::{clip, without_terminal_escapes};
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Citation, Tone};

/// Few enough that a finding's link lands near its line.
const TRANSCRIPT_LINES_PER_ROW: usize = 40;

pub(super) fn outline(receipt: &Receipt) -> Outline {
    let (ledger, mut builder) = (&receipt.ledger, OutlineBuilder::default());
    let notes = vec![
        format!("exit code {}", ledger.exit_code),
        format!("in {}", ledger.cwd),
    ];
    let (code, time) = (receipt.command.join(" "), Some(ledger.started_at.clone()));
    builder.add(
        "The run",
        Category::Action,
        Actor::Human,
        vec![Item {
            code,
            time,
            notes,
            ..Item::new("Command", Assurance::Recomputed)
        }],
    );
    for test in &ledger.tests {
        let tone = if test.failed + test.errors > 0.0 {
            Tone::Bad
        } else {
            Tone::Neutral
        };
        let item = Item {
            tone,
            prose: describe_test(test),
            ..Item::new("Tests, as Proctor counts them", Assurance::Recomputed)
        };
        builder.add("The run", Category::Check, Actor::System, vec![item]);
    }

    let mut judge = Judge::new(ledger);
    for claim in &receipt.claims {
        let ruling = judge.rule(claim.kind, &claim.text);
        let tone = match ruling.verdict {
            ClaimVerdict::Proven => Tone::Good,
            ClaimVerdict::Contradicted => Tone::Bad,
            ClaimVerdict::Unproven | ClaimVerdict::Unverifiable => Tone::Caution,
        };
        let (place, prose) = (
            Some(Citation::Claim(claim.id.clone())),
            without_terminal_escapes(&claim.text),
        );
        let said = Item {
            place,
            prose,
            ..Item::new("Claim", Assurance::Stated)
        };
        let notes = describe_basis(ruling.basis, ledger);
        let found = Item {
            tone,
            prose: ruling.reason.into(),
            notes,
            ..Item::new(format!("{:?}", ruling.verdict), Assurance::Recomputed)
        };
        builder.add(
            "Claims and their evidence",
            Category::Claim,
            Actor::Agent,
            vec![said, found],
        );
    }

    for finding in &receipt.findings {
        let assurance = if findings::is_derived(finding) {
            Assurance::Recomputed
        } else {
            Assurance::Stated
        };
        let (code, notes) = (
            finding.path.clone().unwrap_or_default(),
            vec![format!("{} severity", finding.severity)],
        );
        // The wording is the sender's even where the finding is recomputed, so it is shown as quoted output.
        let item = Item {
            tone: Tone::Caution,
            code,
            notes,
            output: finding.message.clone(),
            ..Item::new(format!("{} {}", finding.id, finding.title), assurance)
        };
        builder.add(
            "Proctor's own findings",
            Category::Other,
            Actor::System,
            vec![item],
        );
    }

    for file in &ledger.mutations {
        let (place, code) = (Some(Citation::File(file.path.clone())), file.path.clone());
        let item = Item {
            place,
            code,
            output: file.diff.clone().unwrap_or_default(),
            is_diff: true,
            ..Item::new(format!("{:?}", file.status), Assurance::Recomputed)
        };
        builder.add("Changed files", Category::Change, Actor::Agent, vec![item]);
    }

    let transcript = without_terminal_escapes(&ledger.transcript);
    let lines: Vec<_> = transcript.lines().collect();
    for (index, lines) in lines.chunks(TRANSCRIPT_LINES_PER_ROW).enumerate() {
        let place = Some(Citation::Line(index * TRANSCRIPT_LINES_PER_ROW + 1));
        let item = Item {
            place,
            output: lines.join("\n"),
            ..Item::new("Output", Assurance::Recomputed)
        };
        builder.add("Transcript", Category::Action, Actor::Agent, vec![item]);
    }
    builder.finish()
}

fn describe_test(test: &TestResult) -> String {
    let filter = test
        .filter
        .as_ref()
        .map(|filter| format!("; filter: {}", clip(filter, 200)))
        .unwrap_or_default();
    let TestResult {
        passed,
        failed,
        skipped,
        errors,
        ..
    } = test;
    format!(
        "{}: {passed} passed, {failed} failed, {skipped} skipped, {errors} in error{filter}",
        clip(&test.framework, 40)
    )
}

fn describe_basis(basis: ClaimSupport<'_>, ledger: &Ledger) -> Vec<String> {
    match basis {
        ClaimSupport::Nothing => Vec::new(),
        ClaimSupport::Tests => ledger.tests.iter().take(6).map(describe_test).collect(),
        ClaimSupport::File(file) => vec![format!("{:?}: {}", file.status, clip(&file.path, 200))],
        ClaimSupport::Command => vec![format!("exit code {}", ledger.exit_code)],
    }
}
