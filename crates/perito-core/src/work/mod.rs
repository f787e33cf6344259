//! The work that each format records: its review, its summary and its story.

pub(crate) mod any;
mod dsse;
mod dunstan;
mod proctor;
pub(crate) mod session;
pub(crate) mod summary;
