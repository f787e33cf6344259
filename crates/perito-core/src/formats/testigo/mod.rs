//! Testigo proof packets and ledgers (github.com/cyl-castillo/testigo, specification v0.2).

pub(crate) mod agent_event;
mod chain;
mod crosscheck;
mod embedded_json;
mod error;
mod event;
mod event_summary;
mod ledger;
mod link;
mod names;
mod packet;
mod payload;
mod process_context;
pub(crate) mod seal;
mod session;
mod statement;
mod steps;
#[cfg(feature = "write")]
pub(crate) mod writer;

pub(crate) use self::chain::Chain;
pub(crate) use self::ledger::check_ledger;
pub use self::names::Profile;
pub(crate) use self::names::{is_event, is_packet, is_predicate_type};
pub(crate) use self::packet::{PacketHeader, check_packet, check_statement};
pub(crate) use self::session::Session;
