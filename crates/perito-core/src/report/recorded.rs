//! The typed facts about a piece of evidence that an auditor sorts and filters by.

use perito_encoding::digest::Digest;
use serde::{Deserialize, Serialize};

/// What intact evidence says about its own work. Times are RFC 3339, by the producer's clock.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recorded {
    /// The events that a chain holds.
    pub range: Option<EventRange>,
    /// The case that a packet was exported for, or a record's pull request.
    pub case: Option<String>,
    /// The project that a packet names, a receipt's folder, or a record's repository.
    pub project: Option<String>,
    /// When the work began.
    pub started_at: Option<String>,
    /// When it ended.
    pub ended_at: Option<String>,
    /// When the evidence was made.
    pub exported_at: Option<String>,
    /// The models that took part.
    pub models: Vec<String>,
    /// The instruction files that the agent was given.
    pub instructions: Vec<InstructionFile>,
    /// How many actions ran with no person's approval shown. `None` if the format has no approvals.
    pub unapproved_actions: Option<usize>,
}

/// The numbers of a chain's first and last events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct EventRange {
    /// The first.
    pub from_seq: u64,
    /// The last.
    pub to_seq: u64,
}

/// A file such as `AGENTS.md`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct InstructionFile {
    /// Its name, as recorded.
    pub name: String,
    /// Its digest, if one was recorded.
    pub sha256: Option<Digest>,
}

/// How a packet relates to the other packets of the same run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LedgerPlace {
    /// Packets that share events, or a signer and a project, have the same number. It starts at 1.
    pub number: usize,
    /// The packet's position among those, from 1.
    pub position: usize,
    /// The earlier packet of the same signer and project that this one does not join.
    pub gap_after: Option<String>,
    /// The first event at which another packet with the same history differs from this one.
    pub fork_at: Option<u64>,
    /// This packet's hash for that event. Packets on the same side of the fork have the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fork_hash: Option<Digest>,
    /// An earlier packet with the same events.
    pub duplicate_of: Option<String>,
    /// How many of its events are withheld, and shown by no other packet of the run.
    #[serde(default)]
    pub withheld: usize,
}

/// What a waiver says, and which of the run's packets are of its change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct ReportedWaiver {
    /// Why, in its signer's words.
    pub reason: String,
    /// The packets' files. Whether the waiver counts for them is for the gate to say.
    pub packets: Vec<String>,
}
