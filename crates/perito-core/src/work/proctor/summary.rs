//! The work that a receipt records.

use perito_encoding::digest::Digest;
use perito_encoding::text::{clip, file_name, list_some, quote, without_terminal_escapes};
use perito_evidence::formats::proctor::derive::{claims, findings, score};
use perito_evidence::formats::proctor::receipt::{Change, ClaimVerdict, Ledger, Receipt};
use perito_review::{Condition, NotMet, is_written_source};

use super::{review, story};
use crate::crosscheck::repository::{RecordedChanges, RecordedCommit, RecordedSnapshot};
use crate::report::story::Outline;
use crate::report::{Check, CheckCode, Outcome, Recorded};
use crate::work::summary::{RequirementResults, Work, WorkSummary};

impl Work for Receipt {
    fn summarise(&self) -> WorkSummary {
        let receipt = self;
        let ledger = &receipt.ledger;
        let (conclusions, warnings) = rayon::join(|| review::review(receipt), || warnings(receipt));
        let mut summary = WorkSummary {
            integrity_note:
                "The chain holds, and every conclusion that can be derived again agrees.".into(),
            synopsis: format!(
                "Proctor's status is {}, with a score of {} out of 100.",
                receipt.status, receipt.integrity.score
            ),
            warnings,
            outcome: Some(if score::passes(receipt) {
                Outcome::Pass
            } else {
                Outcome::Fail
            }),
            review: conclusions.review,
            runs: conclusions.standing_runs,
            tests: Some(conclusions.tests),
            claims: conclusions.claims,
            changes: conclusions.changes,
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
        summary.note(
            "Command",
            format!("{} {ending}", quote(&receipt.command.join(" "))),
        );
        summary.note(
            "Its claims",
            list_some(tally.map(|(count, verdict)| format!("{count} {verdict:?}").to_lowercase())),
        );
        summary.note(
            "Proctor found",
            list_some(
                receipt
                    .findings
                    .iter()
                    .map(|finding| format!("{} {}", finding.id, finding.title)),
            ),
        );
        summary.recorded = Some(Recorded {
            project: Some(file_name(&receipt.cwd).to_owned()),
            exported_at: Some(receipt.created_at.clone()).filter(|time| !time.is_empty()),
            started_at: Some(ledger.started_at.to_string()),
            ended_at: Some(ledger.ended_at.to_string()),
            ..Recorded::default()
        });
        summary.note("Check runs", conclusions.runs);
        summary.note(
            "Changed",
            list_some(ledger.mutations.iter().map(|file| &file.path)),
        );
        summary.note(
            "Recorded",
            format!(
                "{} to {}, by the producer's clock",
                ledger.started_at, ledger.ended_at
            ),
        );
        summary.note("Producer", clip(&receipt.tool.producer, 100));
        summary
    }

    fn into_outline(self) -> Outline {
        story::outline(&self)
    }

    /// A run that left HEAD where it was records no commit of its own.
    fn changes(&self) -> RecordedChanges {
        let ledger = &self.ledger;
        let mut changes = RecordedChanges {
            snapshot: Some(snapshot(ledger, self.tool.producer.starts_with("perito/"))),
            ..RecordedChanges::default()
        };
        if let Some(head) = &ledger.after.git_head
            && ledger.after.git_head != ledger.before.git_head
        {
            changes.commits.push(RecordedCommit {
                id: head.clone(),
                changed_before: ledger
                    .mutations
                    .iter()
                    .map(|file| file.path.clone())
                    .collect(),
                ..RecordedCommit::default()
            });
        }
        changes
    }
}

fn snapshot(ledger: &Ledger, leaves_out_ignored: bool) -> RecordedSnapshot {
    // A hash that is no SHA-256 must match no file, and must not pass for a file that is absent.
    let digest = |hash: &String| {
        Digest::parse(hash).unwrap_or_else(|| Digest::of(format!("not a digest: {hash}")))
    };
    let files = ledger.after.files.iter();
    let mutations = || ledger.mutations.iter();
    RecordedSnapshot {
        started_at: ledger.before.git_head.clone(),
        leaves_out_ignored,
        files: files
            .map(|(path, hash)| (path.clone(), digest(hash)))
            .collect(),
        changed_from: mutations()
            .map(|file| (file.path.clone(), file.before_hash.as_ref().map(digest)))
            .collect(),
        new_sources: mutations()
            .filter(|file| file.status == Change::Added && is_written_source(&file.path))
            .map(|file| file.path.clone())
            .collect(),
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
    let ids = list_some(on_trust);
    let mut warnings = Vec::new();
    if !ids.is_empty() {
        let message = format!(
            "These findings need file contents that a receipt lacks, so they rest on the sender's word: {ids}."
        );
        warnings.push(Check::warn(CheckCode::SendersWord, message));
    }
    if let Some(line) = claims::unlisted(receipt).next() {
        let line = quote(&without_terminal_escapes(line));
        let message = format!(
            "The transcript says {line}, which is not among the claims. They may have been given apart."
        );
        warnings.push(Check::warn(CheckCode::UnlistedClaim, message));
    }
    warnings
}
