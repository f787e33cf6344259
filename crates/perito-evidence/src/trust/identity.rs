//! A Sigstore signer whom the receiver trusts.

use std::fmt;
use std::str::FromStr;

use super::context::UntrustedReason;
use super::error::TrustError;
use crate::crypto::x509::fulcio::CertificateIdentity;

/// What stands in place of the issuer in the text of an identity that has none.
const NO_ISSUER: &str = "-";

/// An identity and its OIDC issuer, and perhaps the repository that it must have run for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrustedIdentity {
    name: String,
    /// `None` matches only a certificate that has no issuer.
    issuer: Option<String>,
    source_repository: Option<String>,
}

impl TrustedIdentity {
    /// `name` and `issuer` are matched whole, and are never patterns. `source_repository` is
    /// `OWNER/REPO`. It matters for a reusable workflow, which has one name whoever calls it.
    pub fn new(
        name: &str,
        issuer: &str,
        source_repository: Option<&str>,
    ) -> Result<Self, TrustError> {
        let (name, issuer) = (name.trim(), issuer.trim());
        let source_repository = source_repository.map(str::trim);
        if !is_one_word(name) {
            return Err(TrustError::Identity(
                "An identity is a workflow's address or an email address, with no spaces.",
            ));
        }
        if !is_one_word(issuer) {
            return Err(TrustError::Identity(
                "An issuer is an address, such as https://token.actions.githubusercontent.com.",
            ));
        }
        if source_repository.is_some_and(|repository| !is_repository_path(repository)) {
            return Err(TrustError::Identity(
                "A source repository is written OWNER/REPO, with no host.",
            ));
        }
        Ok(Self {
            name: name.to_owned(),
            issuer: (issuer != NO_ISSUER).then(|| issuer.to_owned()),
            source_repository: source_repository.map(str::to_owned),
        })
    }

    /// An identity whose certificate has no OIDC issuer, as with GitHub's attestations of releases.
    /// Only the certificate's authority vouches for such a name, so it is trusted only under a root that
    /// was added with [`Trust::add_sigstore_roots`](super::Trust::add_sigstore_roots).
    pub fn without_issuer(name: &str, source_repository: Option<&str>) -> Result<Self, TrustError> {
        Self::new(name, NO_ISSUER, source_repository)
    }

    /// The workflow's address, or the email address.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The OIDC issuer's address, or `-` if it has none.
    pub fn issuer(&self) -> &str {
        self.issuer.as_deref().unwrap_or(NO_ISSUER)
    }

    /// The repository that the workflow must have run for.
    pub fn source_repository(&self) -> Option<&str> {
        self.source_repository.as_deref()
    }

    pub(super) fn check(&self, identity: &CertificateIdentity) -> Result<(), UntrustedReason> {
        if identity.name != self.name {
            return Err(UntrustedReason::IdentityNotNamed);
        }
        if identity.issuer != self.issuer {
            return Err(match &self.issuer {
                Some(issuer) => UntrustedReason::OtherOidcIssuer(issuer.clone()),
                None => UntrustedReason::OidcIssuerNotNamed,
            });
        }
        let Some(wanted) = &self.source_repository else {
            return Ok(());
        };
        // GitHub and GitLab ignore case in the names of repositories.
        match &identity.source_repository {
            Some(found) if found.eq_ignore_ascii_case(wanted) => Ok(()),
            _ => Err(UntrustedReason::OtherRepository(wanted.clone())),
        }
    }
}

/// The identity, the issuer and any repository, with a space between them. None of them holds one.
impl fmt::Display for TrustedIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.issuer())?;
        match &self.source_repository {
            Some(repository) => write!(f, " {repository}"),
            None => Ok(()),
        }
    }
}

/// Reads the form in which an identity displays.
impl FromStr for TrustedIdentity {
    type Err = TrustError;

    fn from_str(line: &str) -> Result<Self, TrustError> {
        let mut words = line.trim().splitn(3, ' ');
        let name = words.next().unwrap_or_default();
        let issuer = words.next().unwrap_or_default();
        Self::new(name, issuer, words.next())
    }
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty()
        && !text.contains(|character: char| character.is_whitespace() || character.is_control())
}

fn is_repository_path(text: &str) -> bool {
    is_one_word(text) && text.contains('/') && text.split('/').all(|part| !part.is_empty())
}
