//! Dunstan records, revisions 0.1.0 to 0.1.13 (github.com/BargLabs/dunstan, `spec/claim-format.md`).
//!
//! A record holds an agent's claims about a pull request, a snapshot of what the forge (GitHub or
//! GitLab) showed, and a row with a verdict for each claim. Anyone can recompute its digests, so
//! "intact" means only that the record agrees with itself. Only a signature says who wrote it.

mod canonical;
mod checked;
mod claims;
mod consistency;
mod crosscheck;
mod file;
mod handback;
mod record;
mod revision;
mod schema;
mod summary;
mod verify;
#[cfg(feature = "write")]
pub(crate) mod writer;

pub(crate) use self::checked::CheckedRecord;
pub(crate) use self::file::{
    HOSTED_RESPONSE_MEMBERS, check_hosted_response, check_record, check_statement,
    is_hosted_response, is_record, is_survey,
};
pub(crate) use self::handback::Handback;
pub(crate) use self::revision::is_predicate_type;
