//! Testigo proof packets and ledgers (github.com/cyl-castillo/testigo, specification v0.2).

mod error;
pub mod event;
pub mod fields;
pub mod head;
mod ledger;
pub mod link;
pub mod names;
mod packet;
mod process_context;
pub mod statement;
mod steps;

pub use self::event::{CheckedChain, Summary};
pub(crate) use self::ledger::check_ledger;
pub use self::names::Profile;
pub(crate) use self::names::{is_event, is_packet, is_predicate_type};
pub(crate) use self::packet::{PacketHeader, check_packet, check_statement};
