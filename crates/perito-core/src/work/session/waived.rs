//! Sums up a packet that is a waiver.

use perito_encoding::text::{list_some, plural};

use super::chain::Chain;
use super::event_summary::EventKind;
use crate::report::ReportedWaiver;
use crate::report::story::{Actor, Assurance, Category, Item, Outline, OutlineBuilder};
use crate::waiver::Waiver;
use crate::work::summary::WorkSummary;

/// `None` unless the chain is one `waiver` event whose content is proven.
pub(super) fn read(chain: &Chain) -> Option<Waiver> {
    if chain.events.len() != 1 || chain.summary(0)?.kind != EventKind::Waiver || !chain.is_proven(0)
    {
        return None;
    }
    chain
        .read_payload(0, |payload| serde_json::from_str(payload.raw()))
        .ok()
}

/// A waiver records no work, so it meets no condition about that. `of_chain` is the summary of its event.
pub(super) fn summary(waiver: &Waiver, of_chain: WorkSummary) -> WorkSummary {
    let mut summary = WorkSummary {
        integrity_note: "The waiver matches its hash.".to_owned(),
        synopsis: format!(
            "A waiver for a change to {}. It records no work.",
            plural(waiver.change.changes.len(), "file")
        ),
        recorded: of_chain.recorded,
        waiver: Some(ReportedWaiver {
            reason: waiver.reason.clone(),
            packets: Vec::new(),
        }),
        counts: of_chain.counts,
        ..WorkSummary::default()
    };
    summary.note("Waiver", &waiver.reason);
    summary.note(
        "Accepts",
        list_some(waiver.accepts.iter().map(|accepted| &accepted.message)),
    );
    summary.note(
        "For",
        list_some(waiver.change.changes.iter().map(|file| &file.path)),
    );
    summary
}

pub(super) fn outline(waiver: &Waiver) -> Outline {
    let item = |label: &str, text: &str| Item {
        prose: text.to_owned(),
        ..Item::new(label, Assurance::Stated)
    };
    let mut items: Vec<Item> = vec![item("Reason", &waiver.reason)];
    items.extend(
        waiver
            .accepts
            .iter()
            .map(|accepted| item("Accepts", &accepted.message)),
    );
    items.extend(
        waiver
            .change
            .changes
            .iter()
            .map(|file| item("For", &file.path)),
    );
    let mut story = OutlineBuilder::default();
    story.add("The waiver", Category::Other, Actor::Human, items);
    story.finish()
}
