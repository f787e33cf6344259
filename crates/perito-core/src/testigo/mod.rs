//! Testigo proof packets and ledgers (github.com/cyl-castillo/testigo, specification v0.2).

mod approvals;
mod chain;
mod commitments;
mod commits;
mod details;
mod disclosure;
mod event;
mod gist;
mod grouping;
mod ledger;
mod narrate;
mod packet;
mod payload;
mod process_context;
mod recording;
mod review;
mod statement;
mod steps;
mod summary;

pub(crate) use self::chain::Chain;
pub(crate) use self::ledger::examine_ledger;
pub(crate) use self::packet::{Wrapper, examine_packet, examine_statement};
use crate::json::Json;
use crate::report::named_enum;

named_enum! {
    /// Rules to hold Testigo packets to, in place of the usual ones.
    pub enum Profile {
        /// The draft in-toto session-chain predicate.
        SessionChain = "session-chain",
    }
}

const TESTIGO_PREDICATE: &str = "https://github.com/cyl-castillo/testigo/attestation/v0.1";
const SESSION_CHAIN_PREDICATE: &str = "https://in-toto.io/attestation/session-chain/v0.1";

pub(crate) fn is_packet(value: Json<'_>) -> bool {
    let [format, envelope, key] = value.pick(["format", "envelope", "publicKey"]);
    format.text().starts_with("testigo-proofpack") || (envelope.exists() && key.exists())
}

pub(crate) fn is_event(value: Json<'_>) -> bool {
    value
        .pick(["seq", "prevHash", "hash"])
        .into_iter()
        .all(Json::exists)
}

/// Whether this is a Testigo predicate type, of any version.
pub(crate) fn is_predicate_type(uri: &str) -> bool {
    [TESTIGO_PREDICATE, SESSION_CHAIN_PREDICATE]
        .iter()
        .any(|known| uri.starts_with(known.trim_end_matches("v0.1")))
}
