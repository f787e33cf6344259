//! Testigo proof packets and ledgers (github.com/cyl-castillo/testigo, specification v0.2).

mod chain;
mod crosscheck;
mod event;
mod event_summary;
mod ledger;
mod packet;
mod payload;
mod process_context;
mod session;
mod statement;
mod steps;

use serde::{Deserialize, Serialize};

pub(crate) use self::chain::Chain;
pub(crate) use self::ledger::examine_ledger;
pub(crate) use self::packet::{PacketHeader, examine_packet, examine_statement};
use crate::encoding::json::Json;

/// Rules to hold Testigo packets to, in place of the usual ones.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Profile {
    /// The draft in-toto session-chain predicate.
    SessionChain,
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
