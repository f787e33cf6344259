//! The circumstances of a signature, and the reasons why they can leave it untrusted.

use perito_encoding::digest::Digest;
use perito_encoding::text::quote;
use perito_encoding::time::{Timestamp, readable};

/// The facts about a signature that a signer list's options can restrict.
pub struct SigningContext<'a> {
    pub namespace: &'a str,
    /// The identity that the evidence claims, which a list's principals must then match.
    pub issuer: Option<&'a str>,
    /// The time of a verified timestamp, or else now. It is never a time that the signer wrote.
    pub time: Timestamp,
}

/// Why a good signature is not trusted. Later cases are more specific, and are reported in
/// preference to earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum UntrustedReason {
    #[error("The key that signed is none of those that you named.")]
    NotNamed,
    #[error(
        "The 64 hex digits that you gave are the raw public key itself, but hex is always read as a key id, \
         which is the SHA-256 of the key. Give the key in base64, or give its key id: {key_id}."
    )]
    RawKeyGivenAsId { key_id: Digest },
    #[error("Your list has this key, but not for the namespace {0}.")]
    Namespace(String),
    #[error("Your list has this key, but not for the issuer {}.", quote(.0))]
    Issuer(String),
    #[error("Your list trusts this key only from {}.", readable(*.0))]
    NotYetValid(Timestamp),
    #[error(
        "Your list trusts this key only until {}, and no verified timestamp shows that it signed by then.",
        readable(*.0)
    )]
    Retired(Timestamp),
    #[error("That is none of the identities that you named.")]
    IdentityNotNamed,
    #[error("You named this identity, but with the issuer {}.", quote(.0))]
    OtherOidcIssuer(String),
    #[error(
        "You named this identity with no issuer, and its certificate has one. Name the issuer too."
    )]
    OidcIssuerNotNamed,
    #[error(
        "Its certificate has no OIDC issuer, so the identity counts only together with a trusted root that you name."
    )]
    RootNotNamed,
    #[error("You named this identity, but only when it runs for the repository {}.", quote(.0))]
    OtherRepository(String),
}
