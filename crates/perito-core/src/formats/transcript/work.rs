//! The work that a transcript records.

use super::event_log::Place;
use crate::crosscheck::repository::RecordedChanges;
use crate::formats::testigo::Session;
use crate::report::Citation;
use crate::report::story::Outline;
use crate::review::NotMet;
use crate::work::summary::{Work, WorkSummary};

/// What every report on a transcript says.
pub(crate) const UNSIGNED: &str =
    "A transcript is unsigned and proves nothing: anyone could have written or changed it.";

pub(crate) struct Transcript {
    session: Session,
    /// Where each event was read from.
    places: Vec<Place>,
}

impl Transcript {
    pub(super) fn new(session: Session, places: Vec<Place>) -> Self {
        Self { session, places }
    }

    /// The events' lines, each followed by a line feed.
    pub fn events(&self) -> String {
        self.session.ledger()
    }
}

impl Work for Transcript {
    fn summarise(&self) -> WorkSummary {
        let mut summary = self.session.summarise();
        summary.integrity_note = UNSIGNED.to_owned();
        summary.counts = None;
        summary.requirements.complete = Err(NotMet::NoChain);
        summary
    }

    fn into_outline(self) -> Outline {
        let Self { session, places } = self;
        let outline = session.into_outline();
        let write_row = outline.write_row;
        Outline {
            chain: Vec::new(),
            write_row: Box::new(move |index, row| {
                let mut items = write_row(index, row);
                for item in &mut items {
                    // The event's line is Perito's own, so it is not shown as the record.
                    item.raw = None;
                    if let Some(Citation::Seq(seq)) = item.place
                        && let Some(place) = places.get(seq as usize)
                    {
                        item.notes.push(match &place.file {
                            Some(file) => format!("line {} of {file}", place.line),
                            None => format!("transcript line {}", place.line),
                        });
                    }
                }
                items
            }),
            ..outline
        }
    }

    fn changes(&self) -> RecordedChanges {
        self.session.changes()
    }
}
