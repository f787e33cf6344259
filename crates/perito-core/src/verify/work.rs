//! The work that any format records, as one type.

use crate::crosscheck::repository::RecordedChanges;
use crate::formats::dsse::OpaqueStatement;
use crate::formats::dunstan::CheckedRecord;
use crate::formats::proctor::RecordedRun;
use crate::formats::testigo::Session;
use crate::formats::transcript::Transcript;
use crate::formats::work::{Work, WorkSummary};
use crate::report::story::Outline;

pub(super) enum AnyWork {
    Testigo(Box<Session>),
    Proctor(Box<RecordedRun>),
    Dunstan(Box<CheckedRecord>),
    Dsse(Box<OpaqueStatement>),
    Transcript(Box<Transcript>),
}

impl From<Session> for AnyWork {
    fn from(session: Session) -> Self {
        Self::Testigo(Box::new(session))
    }
}

impl From<RecordedRun> for AnyWork {
    fn from(run: RecordedRun) -> Self {
        Self::Proctor(Box::new(run))
    }
}

impl From<CheckedRecord> for AnyWork {
    fn from(record: CheckedRecord) -> Self {
        Self::Dunstan(Box::new(record))
    }
}

impl From<OpaqueStatement> for AnyWork {
    fn from(statement: OpaqueStatement) -> Self {
        Self::Dsse(Box::new(statement))
    }
}

impl From<Transcript> for AnyWork {
    fn from(transcript: Transcript) -> Self {
        Self::Transcript(Box::new(transcript))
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
