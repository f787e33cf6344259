//! What a packet from Perito's recorder says was sealed and tested, by content.

use perito_review::Run;

use super::chain::Chain;
use super::event_summary::EventKind;
use crate::crosscheck::work_tree::{RecordedContent, Seal};

/// `None` unless the chain ends in a `seal` event whose content is proven.
pub(super) fn recorded_content(chain: &Chain, mut runs: Vec<Run>) -> Option<RecordedContent> {
    let last = chain.events.len().checked_sub(1)?;
    if chain.summary(last)?.kind != EventKind::Seal || !chain.is_proven(last) {
        return None;
    }
    let seal: Seal = chain
        .read_payload(last, |payload| serde_json::from_str(payload.raw()))
        .ok()?;
    runs.retain(Run::is_in_project);
    Some(RecordedContent {
        sealed: seal.sealed,
        tested: seal.tested,
        runs,
    })
}
