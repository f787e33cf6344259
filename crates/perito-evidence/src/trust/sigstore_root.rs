//! The authorities and logs of one Sigstore instance, from its `trusted_root.json`
//! (github.com/sigstore/protobuf-specs).

use std::sync::LazyLock;

use perito_encoding::json::{Document, Json};
use perito_encoding::time::Timestamp;
use perito_encoding::{base64, limits, text};

use super::error::TrustError;
use crate::crypto::ecdsa_rsa::DigestKey;
use crate::crypto::key::PublicKey;
use crate::crypto::x509::certificate::Certificate;
use crate::crypto::x509::store::TrustedChain;

const MEDIA_TYPES: [&str; 3] = [
    "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
    "application/vnd.dev.sigstore.trustedroot.v0.1+json",
    "application/vnd.dev.sigstore.trustedroot.v0.2+json",
];

/// See `roots/README.md` for where it comes from, and how to renew it.
const PUBLIC_ROOT: &[u8] = include_bytes!("../../roots/sigstore-trusted-root.json");

static BUILT_IN: LazyLock<Vec<SigstoreRoot>> =
    LazyLock::new(|| SigstoreRoot::read_all(PUBLIC_ROOT).unwrap_or_default());

/// What a Sigstore instance's bundles are checked against.
#[derive(Clone)]
pub struct SigstoreRoot {
    json: String,
    pub(crate) certificate_authorities: Vec<Authority>,
    pub(crate) timestamp_authorities: Vec<Authority>,
    pub(crate) transparency_logs: Vec<Log>,
    pub(crate) certificate_logs: Vec<Log>,
}

#[derive(Clone)]
pub struct Authority {
    pub chain: TrustedChain,
    pub valid_for: Period,
}

#[derive(Clone)]
pub struct Log {
    pub id: Vec<u8>,
    pub address: String,
    /// `None` for a kind of key that Perito does not check. It does not spoil the rest of the root.
    pub key: Option<PublicKey>,
    pub valid_for: Period,
}

/// A span of time that includes both of its ends.
#[derive(Clone, Copy)]
pub struct Period {
    start: Timestamp,
    end: Option<Timestamp>,
}

impl SigstoreRoot {
    /// Reads a `trusted_root.json`, or a file with one on each line, as `gh attestation trusted-root`
    /// writes it. There is at least one.
    pub fn read_all(file: &[u8]) -> Result<Vec<Self>, TrustError> {
        let text = text::decode(file);
        if let Ok(document) = Document::parse(&text) {
            return Ok(vec![Self::read(&document)?]);
        }
        let not_json = TrustError::SigstoreRoot("it is not JSON");
        let mut roots = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if roots.len() == limits::SIGSTORE_ROOTS {
                return Err(TrustError::SigstoreRoot("it holds too many roots"));
            }
            let document = Document::parse(line).map_err(|_| not_json.clone())?;
            roots.push(Self::read(&document)?);
        }
        if roots.is_empty() {
            Err(not_json)
        } else {
            Ok(roots)
        }
    }

    /// The root as one line of JSON, which [`SigstoreRoot::read_all`] reads again.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Whether a file is meant to be a trusted root, even if it cannot be read as one.
    pub(super) fn is_one(text: &str) -> bool {
        text.trim_start().starts_with('{')
            && text.contains("\"application/vnd.dev.sigstore.trustedroot")
    }

    pub(super) fn built_in() -> &'static [Self] {
        &BUILT_IN
    }

    fn read(document: &Document<'_>) -> Result<Self, TrustError> {
        let root = document.root();
        if document.repeated_name().is_some() {
            return Err(TrustError::SigstoreRoot("it repeats a member's name"));
        }
        if !MEDIA_TYPES.contains(&&*root.get("mediaType").text()) {
            return Err(TrustError::SigstoreRoot(
                "its mediaType is missing or unknown",
            ));
        }
        Ok(Self {
            json: root.stringify(),
            certificate_authorities: read_list(
                root.get("certificateAuthorities"),
                Authority::read,
            )?,
            timestamp_authorities: read_list(root.get("timestampAuthorities"), Authority::read)?,
            transparency_logs: read_list(root.get("tlogs"), Log::read)?,
            certificate_logs: read_list(root.get("ctlogs"), Log::read)?,
        })
    }
}

/// A root with no logs asks for no log entry, so a damaged list must not be read as an empty one.
fn read_list<T>(
    list: Json<'_>,
    read: fn(Json<'_>) -> Result<T, TrustError>,
) -> Result<Vec<T>, TrustError> {
    if !list.is_array() && !list.is_absent_or_null() {
        return Err(TrustError::SigstoreRoot(
            "its logs or authorities are not a list",
        ));
    }
    list.items().map(read).collect()
}

fn bytes_of(value: Json<'_>) -> Option<Vec<u8>> {
    base64::decode(&value.as_str()?)
}

impl Authority {
    fn read(authority: Json<'_>) -> Result<Self, TrustError> {
        let certificates = authority.get("certChain").get("certificates").items();
        let certificates: Option<Vec<Certificate>> = certificates
            .map(|certificate| Certificate::from_der(bytes_of(certificate.get("rawBytes"))?).ok())
            .collect();
        Ok(Self {
            chain: certificates
                .and_then(TrustedChain::new)
                .ok_or(TrustError::SigstoreRoot(
                    "an authority's certificates cannot be read",
                ))?,
            valid_for: Period::read(authority.get("validFor"))?,
        })
    }
}

impl Log {
    fn read(log: Json<'_>) -> Result<Self, TrustError> {
        let [id, address, key] = log.pick(["logId", "baseUrl", "publicKey"]);
        let (Some(id), Some(der)) = (bytes_of(id.get("keyId")), bytes_of(key.get("rawBytes")))
        else {
            return Err(TrustError::SigstoreRoot("a log lacks its id or its key"));
        };
        Ok(Self {
            id,
            address: address.text().into(),
            key: match PublicKey::from_spki(&der) {
                Ok(key) => Some(key),
                Err(_) => DigestKey::from_pkcs1(&der).map(PublicKey::from),
            },
            valid_for: Period::read(key.get("validFor"))?,
        })
    }
}

impl Period {
    fn read(period: Json<'_>) -> Result<Self, TrustError> {
        let time = |value: Json<'_>| {
            value.text().parse().map_err(|_| {
                TrustError::SigstoreRoot("a validFor lacks its start, or has an unreadable time")
            })
        };
        let [start, end] = period.pick(["start", "end"]);
        Ok(Self {
            start: time(start)?,
            end: if end.is_absent_or_null() {
                None
            } else {
                Some(time(end)?)
            },
        })
    }

    pub fn contains(self, time: Timestamp) -> bool {
        self.start <= time && self.end.is_none_or(|end| time <= end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use perito_encoding::digest::Digest;

    #[test]
    fn the_built_in_root_is_the_documented_one_and_every_key_in_it_is_usable() {
        let documented = include_str!("../../roots/README.md");
        assert!(documented.contains(&Digest::of(PUBLIC_ROOT).to_string()));
        let [root] = SigstoreRoot::built_in() else {
            panic!("the built-in root cannot be read");
        };
        for logs in [&root.transparency_logs, &root.certificate_logs] {
            assert!(!logs.is_empty() && logs.iter().all(|log| log.key.is_some()));
        }
    }
}
