//! Dunstan records, revisions 0.1.0 to 0.1.13 (github.com/BargLabs/dunstan, `spec/claim-format.md`).
//!
//! A record holds an agent's claims about a pull request, a snapshot of what the forge (GitHub or
//! GitLab) showed, and a row with a verdict for each claim. Anyone can recompute its digests, so
//! "intact" means only that the record agrees with itself. Only a signature says who wrote it.

pub mod canonical;
pub mod checked;
pub mod claims;
pub mod consistency;
mod crosscheck;
pub mod file;
pub mod handback;
pub mod record;
pub mod revision;
pub mod schema;
pub mod verify;

pub use self::checked::CheckedRecord;
pub(crate) use self::file::check_statement;
pub use self::file::{
    HOSTED_RESPONSE_MEMBERS, check_hosted_response, check_record, is_hosted_response, is_record,
    is_survey,
};
pub use self::handback::Handback;
pub use self::revision::is_predicate_type;
