//! What a packet from Perito's recorder says was sealed and tested, by content.

use crate::crosscheck::work_tree::{CheckEnding, RecordedCheck, RecordedContent};
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::seal::Seal;
use crate::review::StandingCheck;

/// `None` unless the chain ends in a `seal` event whose content is proven.
pub(super) fn recorded_content(
    chain: &Chain,
    checks: Vec<StandingCheck>,
) -> Option<RecordedContent> {
    let last = chain.events.len().checked_sub(1)?;
    if chain.summary(last)?.kind != EventKind::Seal || !chain.is_proven(last) {
        return None;
    }
    let seal: Seal = chain
        .read_payload(last, |payload| serde_json::from_str(payload.raw()))
        .ok()?;
    let runs = checks
        .into_iter()
        .map(|check| recorded_check(check, &seal))
        .collect();
    Some(RecordedContent {
        sealed: seal.sealed,
        tested: seal.tested.into_iter().map(|tested| tested.set).collect(),
        runs,
    })
}

fn recorded_check(check: StandingCheck, seal: &Seal) -> RecordedCheck {
    RecordedCheck {
        text: check.text,
        declared_as: check.declared_as,
        folder: check.folder,
        is_test: check.is_test,
        is_unfiltered: check.is_unfiltered,
        folder_holds_all_tests: check.folder_holds_all_tests,
        result: match check.fault {
            None => CheckEnding::Passed,
            Some(fault) if check.is_open => CheckEnding::Open(fault),
            Some(fault) => CheckEnding::Harmless(fault),
        },
        tested: check.tree.and_then(|id| {
            seal.tested
                .iter()
                .position(|tested| tested.trees.contains(&id))
        }),
        places: check.places,
    }
}
