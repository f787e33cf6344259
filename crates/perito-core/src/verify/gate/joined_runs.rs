//! Adds up the check runs of several packets, as if one ledger had them all.

use perito_review::{Citation, Run};

use super::piece::BranchEvidence;
use crate::crosscheck::work_tree::RecordedContent;

/// A run that had not passed when its packet was sealed, and that has passed in a later packet.
pub(super) struct MadeUpFor<'a> {
    pub piece: &'a BranchEvidence,
    pub places: &'a [Citation],
}

/// `sealed` with the runs of all the packets, which are newest first.
pub(super) fn join<'a>(
    sealed: &RecordedContent,
    packets: &[&'a BranchEvidence],
) -> (RecordedContent, Vec<MadeUpFor<'a>>) {
    let mut joined = RecordedContent {
        sealed: sealed.sealed.clone(),
        tested: Vec::new(),
        runs: Vec::new(),
    };
    let mut made_up_for: Vec<MadeUpFor<'a>> = Vec::new();
    for &piece in packets {
        let Some(content) = &piece.content else {
            continue;
        };
        let mut runs: Vec<Run> = Vec::new();
        for run in &content.runs {
            if !run.has_passed()
                && joined
                    .runs
                    .iter()
                    .any(|later| later.has_passed() && later.makes_up_for(run))
            {
                made_up_for.push(MadeUpFor {
                    piece,
                    places: &run.mark.places,
                });
            } else {
                runs.push(run.clone());
            }
        }
        joined.runs.splice(..0, runs);
        joined.tested.extend_from_slice(&content.tested);
    }
    for (time, run) in (1..).zip(&mut joined.runs) {
        run.mark.time = time;
    }
    (joined, made_up_for)
}
