//! The kinds of evidence.

use serde::{Deserialize, Serialize};
use strum::EnumMessage;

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
    strum::EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A Testigo proof packet, or its envelope alone.
    #[strum(message = "Testigo proof packet")]
    TestigoPacket,
    /// A raw Testigo ledger.
    #[strum(message = "Testigo ledger")]
    TestigoLedger,
    /// A Proctor Work Receipt.
    #[strum(message = "Proctor receipt")]
    ProctorReceipt,
    /// A Dunstan record.
    #[strum(message = "Dunstan record")]
    DunstanRecord,
    /// A DSSE envelope whose payload Perito does not interpret.
    #[strum(message = "DSSE envelope")]
    DsseEnvelope,
    /// A Sigstore bundle whose content Perito does not interpret.
    #[strum(message = "Sigstore bundle")]
    SigstoreBundle,
    /// A transcript of Claude Code. It can be reviewed, but is never evidence.
    #[strum(message = "Claude Code transcript")]
    ClaudeCodeTranscript,
    /// A transcript of Codex. It can be reviewed, but is never evidence.
    #[strum(message = "Codex transcript")]
    CodexTranscript,
    /// A transcript of OpenCode. It can be reviewed, but is never evidence.
    #[strum(message = "OpenCode transcript")]
    OpencodeTranscript,
    /// A transcript of Pi. It can be reviewed, but is never evidence.
    #[strum(message = "Pi transcript")]
    PiTranscript,
    /// A transcript of Gemini CLI. It can be reviewed, but is never evidence.
    #[strum(message = "Gemini CLI transcript")]
    GeminiTranscript,
    /// A transcript of Copilot CLI. It can be reviewed, but is never evidence.
    #[strum(message = "Copilot CLI transcript")]
    CopilotTranscript,
}

impl Format {
    /// Its name in flags, in JSON and in signer lists.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What people call it.
    pub fn title(self) -> &'static str {
        self.get_message().unwrap_or_default()
    }

    /// Its title after "a" or "an".
    pub fn with_article(self) -> String {
        let title: &str = self.title();
        let article = if title.starts_with(['A', 'E', 'I', 'O']) {
            "an"
        } else {
            "a"
        };
        format!("{article} {title}")
    }

    /// Whether it is an agent's own transcript.
    pub fn is_transcript(self) -> bool {
        self.name().ends_with("-transcript")
    }
}
