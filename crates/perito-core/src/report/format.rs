//! The kinds of evidence.

use serde::{Deserialize, Serialize};

/// A kind of evidence. Its name is also its namespace in a signer list.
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
pub enum Format {
    /// A Testigo proof packet, or its envelope alone.
    TestigoPacket,
    /// A raw Testigo ledger.
    TestigoLedger,
    /// A Proctor Work Receipt.
    ProctorReceipt,
    /// A Dunstan record.
    DunstanRecord,
    /// A DSSE envelope whose payload Perito does not interpret.
    DsseEnvelope,
    /// A Sigstore bundle whose content Perito does not interpret.
    SigstoreBundle,
    /// A transcript of Claude Code. It can be reviewed, but is never evidence.
    ClaudeCodeTranscript,
    /// A transcript of Codex. It can be reviewed, but is never evidence.
    CodexTranscript,
}

impl Format {
    /// Its name in flags, in JSON and in signer lists.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What people call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::TestigoPacket => "Testigo proof packet",
            Self::TestigoLedger => "Testigo ledger",
            Self::ProctorReceipt => "Proctor receipt",
            Self::DunstanRecord => "Dunstan record",
            Self::DsseEnvelope => "DSSE envelope",
            Self::SigstoreBundle => "Sigstore bundle",
            Self::ClaudeCodeTranscript => "Claude Code transcript",
            Self::CodexTranscript => "Codex transcript",
        }
    }

    /// Whether it is an agent's own transcript.
    pub fn is_transcript(self) -> bool {
        matches!(self, Self::ClaudeCodeTranscript | Self::CodexTranscript)
    }
}
