//! Testigo proof packets and ledgers (github.com/cyl-castillo/testigo, specification v0.2).

pub(crate) mod agent_event;
mod chain;
mod crosscheck;
mod embedded_json;
pub(crate) mod event_summary;
mod payload;
pub(crate) mod seal;
mod session;
#[cfg(feature = "write")]
pub(crate) mod writer;

pub(crate) use self::chain::Chain;
pub(crate) use self::session::Session;
