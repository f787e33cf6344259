//! The names by which Testigo's files and predicates are recognised.

use perito_encoding::json::Json;
use serde::{Deserialize, Serialize};

pub const PACKET_FORMAT: &str = "testigo-proofpack/v0.1";
pub const TESTIGO_PREDICATE: &str = "https://github.com/cyl-castillo/testigo/attestation/v0.1";
pub(super) const SESSION_CHAIN_PREDICATE: &str =
    "https://in-toto.io/attestation/session-chain/v0.1";

/// Rules to check Testigo packets by, in place of the usual ones.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Profile {
    /// The draft in-toto session-chain predicate.
    SessionChain,
}

/// Either mark is enough, so that damage to one does not hide a packet.
pub(crate) fn is_packet(value: Json<'_>) -> bool {
    let [format, envelope, key] = value.pick(["format", "envelope", "publicKey"]);
    format.text().starts_with("testigo-proofpack") || (envelope.exists() && key.exists())
}

/// Whether this is a line of a ledger. One of its three links may be damaged, if it names a case.
pub(crate) fn is_event(value: Json<'_>) -> bool {
    let [links @ .., case] = value.pick(["seq", "prevHash", "hash", "caseId"]);
    let present = links.into_iter().filter(|link| link.exists()).count();
    present == 3 || (present == 2 && case.exists())
}

/// Whether this is a Testigo predicate type, of any version.
pub(crate) fn is_predicate_type(uri: &str) -> bool {
    [TESTIGO_PREDICATE, SESSION_CHAIN_PREDICATE]
        .iter()
        .any(|known| uri.starts_with(known.trim_end_matches("v0.1")))
}
