//! Writes a receipt as a story: claims beside their evidence, Proctor's findings, diffs, the transcript.

use perito_encoding::text::{clip, without_terminal_escapes};
use perito_evidence::formats::proctor::derive::claims::{ClaimSupport, Judge};
use perito_evidence::formats::proctor::derive::findings;
use perito_evidence::formats::proctor::receipt::{ClaimVerdict, Ledger, Receipt, TestResult};

use perito_review::Trace;

use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::report::{Citation, Tone};

/// A finding links to a row of the transcript, so a row must be short enough to find the line in.
const TRANSCRIPT_LINES_PER_ROW: usize = 40;

pub(super) fn outline(receipt: &Receipt) -> Outline {
    let mut builder = OutlineBuilder::default();
    add_run(&mut builder, receipt);
    add_claims(&mut builder, receipt);
    add_findings(&mut builder, receipt);
    add_changed_files(&mut builder, &receipt.ledger);
    add_transcript(&mut builder, &receipt.ledger);
    // A receipt does not record the order of its work, so only the lines of its findings are of use.
    let cited = super::review::review(receipt).trace.cited;
    Outline {
        trace: Trace {
            cited,
            ..Trace::default()
        },
        ..builder.finish()
    }
}

fn add_run(builder: &mut OutlineBuilder, receipt: &Receipt) {
    let ledger = &receipt.ledger;
    let command = Item {
        code: receipt.command.join(" "),
        time: Some(ledger.started_at.clone()),
        notes: vec![
            format!("exit code {}", ledger.exit_code),
            format!("in {}", ledger.cwd),
        ],
        ..Item::new("Command", Assurance::Recomputed)
    };
    builder.add("The run", Category::Action, Actor::Human, vec![command]);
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
}

fn add_claims(builder: &mut OutlineBuilder, receipt: &Receipt) {
    let ledger = &receipt.ledger;
    let mut judge = Judge::new(ledger);
    for claim in &receipt.claims {
        let judgement = judge.judge(claim.kind, &claim.text);
        let tone = match judgement.verdict {
            ClaimVerdict::Proven => Tone::Good,
            ClaimVerdict::Contradicted => Tone::Bad,
            ClaimVerdict::Unproven | ClaimVerdict::Unverifiable => Tone::Caution,
        };
        let said = Item {
            place: Some(Citation::Claim(claim.id.clone())),
            prose: without_terminal_escapes(&claim.text),
            ..Item::new("Claim", Assurance::Stated)
        };
        let notes = describe_support(judgement.support, ledger);
        let found = Item {
            tone,
            prose: judgement.reason.into(),
            notes,
            ..Item::new(format!("{:?}", judgement.verdict), Assurance::Recomputed)
        };
        builder.add(
            "Claims and their evidence",
            Category::Claim,
            Actor::Agent,
            vec![said, found],
        );
    }
}

fn add_findings(builder: &mut OutlineBuilder, receipt: &Receipt) {
    for finding in &receipt.findings {
        let assurance = if findings::is_derived(finding) {
            Assurance::Recomputed
        } else {
            Assurance::Stated
        };
        // The wording is the sender's even where the finding is recomputed, so it is shown as quoted output.
        let item = Item {
            tone: Tone::Caution,
            code: finding.path.clone().unwrap_or_default(),
            notes: vec![format!("{} severity", finding.severity)],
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
}

fn add_changed_files(builder: &mut OutlineBuilder, ledger: &Ledger) {
    for file in &ledger.mutations {
        let item = Item {
            place: Some(Citation::File(file.path.clone())),
            code: file.path.clone(),
            output: file.diff.clone().unwrap_or_default(),
            is_diff: true,
            ..Item::new(format!("{:?}", file.status), Assurance::Recomputed)
        };
        builder.add("Changed files", Category::Change, Actor::Agent, vec![item]);
    }
}

fn add_transcript(builder: &mut OutlineBuilder, ledger: &Ledger) {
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

fn describe_support(support: ClaimSupport<'_>, ledger: &Ledger) -> Vec<String> {
    match support {
        ClaimSupport::Nothing => Vec::new(),
        ClaimSupport::Tests => ledger.tests.iter().take(6).map(describe_test).collect(),
        ClaimSupport::File(file) => vec![format!("{:?}: {}", file.status, clip(&file.path, 200))],
        ClaimSupport::Command => vec![format!("exit code {}", ledger.exit_code)],
    }
}
