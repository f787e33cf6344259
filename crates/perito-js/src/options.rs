//! The options, which are the command's flags. Their comments become those of the TypeScript types.

use std::fmt::Display;
use std::str::FromStr;

use perito_core::report::Severity;
use perito_core::{
    Certificate, Policy, Purpose, Receiver, Signer, SignerList, SigstoreRoot, Timestamp,
    TrustedIdentity, parse_time,
};
use serde::Deserialize;

use crate::files::GivenBytes;

/// A file's contents. A string is taken as UTF-8.
#[derive(Deserialize)]
#[cfg_attr(
    not(target_arch = "wasm32"),
    derive(ts_rs::TS),
    ts(type = "Uint8Array | ArrayBuffer | Blob | string")
)]
pub struct Contents(pub(crate) usize);

/// A file with its name.
#[derive(Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct NamedFile {
    pub(crate) name: String,
    pub(crate) contents: Contents,
}

/// The flags of `perito verify`, apart from those that need a git repository. Each may be left out.
#[derive(Default, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct VerifyOptions {
    /// The file's name, for the report.
    pub(crate) name: Option<String>,
    /// Signers to trust: each a full key id, or a public key in base64, OpenSSH's form, PEM, DER or JWK.
    keys: Vec<Contents>,
    /// Lists of signers, in OpenSSH's allowed-signers format.
    allowed_signers: Vec<Contents>,
    /// Sigstore signers to trust: each a workflow's address or an email address, matched whole.
    certificate_identity: Vec<String>,
    /// The OIDC issuer of every `certificateIdentity`.
    certificate_oidc_issuer: Option<String>,
    /// The repository that the signing workflow must have run for, as `OWNER/REPO`.
    source_repo: Option<String>,
    /// Sigstore trusted roots, in place of the built-in one.
    trusted_root: Vec<Contents>,
    /// Certificates for timestamps, in PEM or DER.
    tsa_certs: Vec<Contents>,
    /// Judges keys as of this time, such as `2026-12-31T09:00:00Z`, where no timestamp is verified.
    at: Option<String>,
    /// Checks Testigo packets by a draft profile, such as `session-chain`.
    profile: Option<String>,
    /// A Sigstore bundle that signs the file, or a Dunstan record's SSH signature.
    pub(crate) sig: Option<Contents>,
    /// Ledgers, fuller packets, transcripts, reports or artifacts, each of which must match the evidence.
    pub(crate) with: Vec<NamedFile>,
    /// An event that the evidence must hold, as `SEQ:HASH`.
    head: Option<String>,
    /// Conditions that must be met, such as `tested` or `format=testigo-packet`.
    require: Vec<String>,
    /// The gate is not met if an open finding has this severity or a higher one.
    fail_on: Option<Severity>,
}

/// The flags of `perito review`. Each may be left out.
#[derive(Default, Deserialize)]
#[cfg_attr(not(target_arch = "wasm32"), derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ReviewOptions {
    /// The file's name, for the report.
    pub(crate) name: Option<String>,
    /// The session's other files, each named by its path from the transcript's folder, such as `ID/subagents/agent-1.jsonl`.
    pub(crate) beside: Vec<NamedFile>,
    /// Conditions that must be met, such as `tested`.
    require: Vec<String>,
    /// The gate is not met if an open finding has this severity or a higher one.
    fail_on: Option<Severity>,
}

impl VerifyOptions {
    pub(crate) fn receiver(&self, now: Timestamp, files: &GivenBytes) -> Result<Receiver, String> {
        let at: Option<Timestamp> = self
            .at
            .as_deref()
            .map(parse_time)
            .transpose()
            .map_err(about("at"))?;
        let mut receiver = Receiver::at(at.unwrap_or(now));
        receiver.profile = parsed("profile", &self.profile)?.pop();
        receiver.policy = Policy {
            require: parsed("require", &self.require)?,
            fail_on: self.fail_on,
            head: parsed("head", &self.head)?.pop(),
        };
        let trust = &mut receiver.trust;
        for key in &self.keys {
            trust
                .name_signers([Signer::from_key_file(&files.bytes(key.0)).map_err(about("keys"))?]);
        }
        for list in &self.allowed_signers {
            trust.name_signers(
                SignerList::from_file(&files.bytes(list.0))
                    .map_err(about("allowedSigners"))?
                    .signers,
            );
        }
        for identity in self.identities()? {
            trust.name_identities([identity]);
        }
        for root in &self.trusted_root {
            trust.add_sigstore_roots(
                SigstoreRoot::read_all(&files.bytes(root.0)).map_err(about("trustedRoot"))?,
            );
        }
        for file in &self.tsa_certs {
            trust.add_certificates(
                Certificate::read_all(&files.bytes(file.0)).map_err(about("tsaCerts"))?,
            );
        }
        Ok(receiver)
    }

    fn identities(&self) -> Result<Vec<TrustedIdentity>, String> {
        let (issuer, repository) = (
            self.certificate_oidc_issuer.as_deref(),
            self.source_repo.as_deref(),
        );
        if self.certificate_identity.is_empty() && issuer.or(repository).is_some() {
            return Err("certificateOidcIssuer and sourceRepo need certificateIdentity".to_owned());
        }
        let identity = |name: &String| match issuer {
            Some(issuer) => {
                TrustedIdentity::new(name, issuer, repository).map_err(about("certificateIdentity"))
            }
            None if self.trusted_root.is_empty() => {
                Err("certificateIdentity needs certificateOidcIssuer".to_owned())
            }
            None => TrustedIdentity::without_issuer(name, repository)
                .map_err(about("certificateIdentity")),
        };
        self.certificate_identity.iter().map(identity).collect()
    }
}

impl ReviewOptions {
    pub(crate) fn receiver(&self, now: Timestamp) -> Result<Receiver, String> {
        Ok(Receiver {
            purpose: Purpose::Review,
            policy: Policy {
                require: parsed("require", &self.require)?,
                fail_on: self.fail_on,
                head: None,
            },
            ..Receiver::at(now)
        })
    }
}

fn parsed<'a, T: FromStr<Err: Display>>(
    option: &str,
    texts: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<T>, String> {
    texts
        .into_iter()
        .map(|text| text.parse().map_err(about(option)))
        .collect()
}

/// Puts the option's name in front of an error.
fn about<E: Display>(option: &str) -> impl Fn(E) -> String {
    move |error| format!("{option}: {error}")
}
