//! Tells a file's format, and hands each piece of evidence in it to the checks of that format.

pub mod bundle;
pub mod detect;
mod envelope;
mod file;
pub mod mistake;
pub mod unhandled;

use jiff::Timestamp;

pub use self::file::{Content, Piece, check_file, check_with_bundle};
use crate::formats::dsse::OpaqueStatement;
use crate::formats::dunstan::CheckedRecord;
use crate::formats::proctor::receipt::Receipt;
use crate::formats::testigo::{CheckedChain, Profile};
use crate::trust::Trust;

/// What the receiver brings to the checks. None of it comes from the evidence.
#[derive(Clone, Copy)]
pub struct CheckOptions<'a> {
    pub trust: &'a Trust,
    pub profile: Option<Profile>,
    /// The time at which keys are judged, where no timestamp is verified.
    pub now: Timestamp,
}

/// What a piece of evidence holds. `S` is what the caller keeps of each Testigo event.
pub enum Contents<S> {
    Testigo(Box<CheckedChain<S>>),
    Proctor(Box<Receipt>),
    Dunstan(Box<CheckedRecord>),
    Dsse(Box<OpaqueStatement>),
}
