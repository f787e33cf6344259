//! The work that a receipt records.

use super::derive::{claims, findings, score};
use super::receipt::{ClaimVerdict, Receipt};
use super::{review, story};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit};
use crate::encoding::text::{clip, list_some, quote, without_terminal_escapes};
use crate::formats::work::{RequirementResults, Work, WorkSummary};
use crate::report::story::Outline;
use crate::report::{Check, CheckCode, Outcome};
use crate::review::{Condition, NotMet};

pub(crate) struct RecordedRun(pub Receipt);

impl Work for RecordedRun {
    fn summarise(&self) -> WorkSummary {
        let Self(receipt) = self;
        let (ledger, integrity) = (&receipt.ledger, &receipt.integrity);
        let conclusions = review::review(receipt);
        let mut reading = WorkSummary {
            integrity_note:
                "The chain holds, and every conclusion that can be derived again agrees.".into(),
            synopsis: format!(
                "Proctor's status is {}, with a score of {} out of 100.",
                receipt.status, integrity.score
            ),
            warnings: warnings(receipt),
            outcome: Some(if score::passes(receipt) {
                Outcome::Pass
            } else {
                Outcome::Fail
            }),
            review: conclusions.review,
            requirements: RequirementResults {
                proven: strict_gate(receipt),
                checks: conclusions.checks,
                tested: conclusions.tested,
                complete: Ok(()),
                ..RequirementResults::default()
            },
            ..WorkSummary::default()
        };
        let ending = match ledger
            .commands
            .first()
            .and_then(|command| command.signal.as_ref())
        {
            Some(signal) => format!("was killed by signal {}", clip(signal, 20)),
            None => format!("exited with {}", ledger.exit_code),
        };
        let verdicts = [
            ClaimVerdict::Proven,
            ClaimVerdict::Contradicted,
            ClaimVerdict::Unproven,
            ClaimVerdict::Unverifiable,
        ];
        let tally = verdicts
            .map(|verdict| (receipt.claims_with(verdict), verdict))
            .into_iter()
            .filter(|(count, _)| *count > 0);
        reading.note(
            "Command",
            format!("{} {ending}", quote(&receipt.command.join(" "))),
        );
        reading.note(
            "Claims",
            list_some(tally.map(|(count, verdict)| format!("{count} {verdict:?}").to_lowercase())),
        );
        reading.note(
            "Proctor found",
            list_some(
                receipt
                    .findings
                    .iter()
                    .map(|finding| format!("{} {}", finding.id, finding.title)),
            ),
        );
        reading.note("Check runs", conclusions.runs);
        reading.note(
            "Changed",
            list_some(ledger.mutations.iter().map(|file| &file.path)),
        );
        reading.note(
            "Recorded",
            format!(
                "{} to {}, by the producer's clock",
                ledger.started_at, ledger.ended_at
            ),
        );
        reading
    }

    fn into_outline(self) -> Outline {
        story::outline(&self.0)
    }

    /// A run that left HEAD where it was records no commit of its own.
    fn changes(&self) -> RecordedChanges {
        let ledger = &self.0.ledger;
        let head = ledger
            .after
            .git_head
            .clone()
            .filter(|_| ledger.after.git_head != ledger.before.git_head);
        let changed_before = ledger
            .mutations
            .iter()
            .map(|file| file.path.clone())
            .collect();
        let commit = head.map(|id| RecordedCommit {
            id,
            changed_before,
            ..RecordedCommit::default()
        });
        RecordedChanges {
            commits: commit.into_iter().collect(),
            ..RecordedChanges::default()
        }
    }
}

fn strict_gate(receipt: &Receipt) -> Condition {
    let open_claims = receipt.claims_with(ClaimVerdict::Unproven)
        + receipt.claims_with(ClaimVerdict::Contradicted);
    if open_claims > 0 {
        Err(NotMet::ReceiptClaims(open_claims))
    } else if receipt.claims_with(ClaimVerdict::Proven) == 0 {
        Err(NotMet::ReceiptProvesNothing)
    } else if !score::passes(receipt) {
        Err(NotMet::ReceiptFails)
    } else {
        Ok(())
    }
}

fn warnings(receipt: &Receipt) -> Vec<Check> {
    let on_trust = receipt
        .findings
        .iter()
        .filter(|finding| !findings::is_derived(finding))
        .map(|finding| &finding.id);
    let on_trust = Some(list_some(on_trust)).filter(|ids| !ids.is_empty()).map(|ids| {
        Check::warn(CheckCode::SendersWord, format!("These findings need file contents that a receipt lacks, so they rest on the sender's word: {ids}."))
    });
    let unlisted = claims::unlisted(receipt).next().map(|line| {
        let line = quote(&without_terminal_escapes(line));
        Check::warn(
            CheckCode::UnlistedClaim,
            format!(
                "The transcript says {line}, which is not among the claims. They may have been given apart."
            ),
        )
    });
    on_trust.into_iter().chain(unlisted).collect()
}
