//! Who a Sigstore certificate was issued to (github.com/sigstore/fulcio, `docs/oid-info.md`).

use der::Decode;
use der::asn1::{ObjectIdentifier as Oid, Utf8StringRef};
use der::oid::AssociatedOid;
use serde::{Deserialize, Serialize};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

use super::certificate::Certificate;

/// Fulcio's extensions are numbered under this identifier.
const FULCIO: Oid = Oid::new_unwrap("1.3.6.1.4.1.57264.1");

// Those below 7 are the older ones. They hold bare text, and the later ones a DER string.
const OLD_ISSUER: u32 = 1;
const OLD_COMMIT: u32 = 3;
const OLD_REPOSITORY: u32 = 5;
const OLD_REF: u32 = 6;
const USER_NAME: u32 = 7;
const ISSUER: u32 = 8;
const RUNNER: u32 = 11;
const REPOSITORY: u32 = 12;
const COMMIT: u32 = 13;
const REF: u32 = 14;
const TRIGGER: u32 = 20;
const RUN: u32 = 21;

/// What a Sigstore certificate says of its holder. Anyone can get a certificate for their own identity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CertificateIdentity {
    /// The workflow's address, or the email address.
    pub name: String,
    /// The OIDC issuer that vouched for the name. GitHub's own certificates for releases have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// The repository that the workflow ran for, as `OWNER/REPO`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_repository: Option<String>,
    /// The commit that it ran on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The branch or tag that it ran on.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub git_ref: Option<String>,
    /// The event that started it, such as `push`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    /// The kind of machine that it ran on, such as `github-hosted`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    /// The address of the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

impl CertificateIdentity {
    /// `None` unless the certificate has exactly one name. An issuer may be absent, but not unreadable.
    pub(crate) fn read(certificate: &Certificate) -> Option<Self> {
        let value = |number| certificate.extension(FULCIO.push_arc(number).ok()?);
        let old = |number| Some(str::from_utf8(value(number)?).ok()?.to_owned());
        let new = |number| {
            Some(
                Utf8StringRef::from_der(value(number)?)
                    .ok()?
                    .as_str()
                    .to_owned(),
            )
        };
        let is_there = |number| {
            let id = FULCIO.push_arc(number);
            id.is_ok_and(|id| certificate.has_extension(id))
        };
        let issuer = new(ISSUER).or_else(|| old(OLD_ISSUER));
        if issuer.is_none() && (is_there(ISSUER) || is_there(OLD_ISSUER)) {
            return None;
        }
        Some(Self {
            name: only_name(certificate)?,
            issuer,
            source_repository: match new(REPOSITORY) {
                Some(address) => path_of(&address),
                None => old(OLD_REPOSITORY),
            },
            commit: new(COMMIT).or_else(|| old(OLD_COMMIT)),
            git_ref: new(REF).or_else(|| old(OLD_REF)),
            trigger: new(TRIGGER),
            runner: new(RUNNER),
            run: new(RUN),
        })
    }
}

fn only_name(certificate: &Certificate) -> Option<String> {
    let SubjectAltName(names) =
        SubjectAltName::from_der(certificate.extension(SubjectAltName::OID)?).ok()?;
    match names.as_slice() {
        [GeneralName::UniformResourceIdentifier(name) | GeneralName::Rfc822Name(name)] => {
            Some(name.as_str().to_owned())
        }
        [GeneralName::OtherName(other)] if Ok(other.type_id) == FULCIO.push_arc(USER_NAME) => {
            let name: Utf8StringRef<'_> = other.value.decode_as().ok()?;
            Some(name.as_str().to_owned())
        }
        _ => None,
    }
}

/// `owner/repo`, of `https://github.com/owner/repo`.
fn path_of(address: &str) -> Option<String> {
    let (_scheme, rest) = address.split_once("://")?;
    let (_host, path) = rest.split_once('/')?;
    Some(path.to_owned())
}
