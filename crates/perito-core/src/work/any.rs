//! The work that any format records, as one type.

use perito_evidence::dispatch::Contents;
use perito_evidence::formats::dsse::OpaqueStatement;
use perito_evidence::formats::dunstan::CheckedRecord;
use perito_evidence::formats::proctor::receipt::Receipt;

use super::session::Session;
use super::session::chain::{Chain, Source};
use super::session::event_summary::EventSummary;
use super::summary::{Work, WorkSummary};
use crate::crosscheck::repository::RecordedChanges;
use crate::report::story::Outline;

pub(crate) enum AnyWork {
    Testigo(Box<Session>),
    Proctor(Box<Receipt>),
    Dunstan(Box<CheckedRecord>),
    Dsse(Box<OpaqueStatement>),
    Transcript(Box<Session>),
}

impl From<Contents<EventSummary>> for AnyWork {
    fn from(contents: Contents<EventSummary>) -> Self {
        match contents {
            Contents::Testigo(checked) => {
                let chain = Chain::new(
                    Source::Testigo(checked.text),
                    checked.first_seq,
                    checked.events,
                );
                Self::Testigo(Box::new(Session::new(checked.header, chain)))
            }
            Contents::Proctor(receipt) => Self::Proctor(receipt),
            Contents::Dunstan(record) => Self::Dunstan(record),
            Contents::Dsse(statement) => Self::Dsse(statement),
        }
    }
}

impl Work for AnyWork {
    fn summarise(&self) -> WorkSummary {
        match self {
            Self::Testigo(work) => work.summarise(),
            Self::Proctor(work) => work.summarise(),
            Self::Dunstan(work) => work.summarise(),
            Self::Dsse(work) => work.summarise(),
            Self::Transcript(work) => work.summarise(),
        }
    }

    fn into_outline(self) -> Outline {
        match self {
            Self::Testigo(work) => work.into_outline(),
            Self::Proctor(work) => work.into_outline(),
            Self::Dunstan(work) => work.into_outline(),
            Self::Dsse(work) => work.into_outline(),
            Self::Transcript(work) => work.into_outline(),
        }
    }

    fn changes(&self) -> RecordedChanges {
        match self {
            Self::Testigo(work) => work.changes(),
            Self::Proctor(work) => work.changes(),
            Self::Dunstan(work) => work.changes(),
            Self::Dsse(work) => work.changes(),
            Self::Transcript(work) => work.changes(),
        }
    }
}
