//! What a check was run with. Every export records it, so that the check can be repeated.

use std::fmt;

use perito_encoding::digest::Digest;
use perito_evidence::integrity::ReportedSigner;
use serde::{Deserialize, Serialize};

/// The version, time, signers and conditions of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    /// Perito's version.
    pub version: String,
    /// The time at which keys were judged, in RFC 3339. `--at` takes it.
    pub time: String,
    /// The signers that the receiver named, up to [`Settings::MOST_SIGNERS`] of them.
    pub signers: Vec<ReportedSigner>,
    /// How many keys and identities were named in all.
    pub signer_count: usize,
    /// The Sigstore identities that the receiver named, each with its issuer and any repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub identities: Vec<String>,
    /// A digest of everything that the receiver trusted, if anything: all signers with their limits,
    /// identities, timestamp certificates and Sigstore roots. Runs that were given the same have the same one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trust_sha256: Option<Digest>,
    /// The receiver's conditions, as flags.
    pub conditions: Vec<String>,
}

impl Settings {
    /// JSON and CSV repeat the settings for every result, so a long list of signers is cut.
    pub const MOST_SIGNERS: usize = 50;

    /// The signers, each with its name and key id.
    pub fn signer_list(&self) -> String {
        let mut signers = Vec::new();
        for signer in &self.signers {
            signers.push(match &signer.name {
                Some(name) => format!("{name} {}", signer.key_id),
                None => signer.key_id.to_string(),
            });
        }
        signers.extend_from_slice(&self.identities);
        if self.signer_count > signers.len() {
            signers.push(format!("and {} more", self.signer_count - signers.len()));
        }
        signers.join(", ")
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let or_none = |list: String| if list.is_empty() { "none".into() } else { list };
        write!(
            f,
            "Checked by Perito {} as of {}. Keys named: {}. Conditions: {}.",
            self.version,
            self.time,
            or_none(self.signer_list()),
            or_none(self.conditions.join(" "))
        )?;
        match self.trust_sha256 {
            Some(digest) => write!(f, " SHA-256 of all that was trusted: {digest}."),
            None => Ok(()),
        }
    }
}
