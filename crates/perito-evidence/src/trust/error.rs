//! Why a file cannot be used as something to trust.

use crate::crypto::x509::certificate::CertificateFileError;

/// Why a key, signer list or certificate file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrustError {
    /// The file is empty, a web page, a picture or the like. The text names it.
    #[error("{0}")]
    Misfiled(&'static str),
    /// Binary data of no known kind.
    #[error("This is a binary file, and not a public key, a signer list or a certificate.")]
    Binary,
    /// Hex digits, but not 64 of them.
    #[error(
        "A key id has 64 hex digits, and this has {0}. A shortened id could match a forger's key."
    )]
    KeyIdLength(usize),
    /// A secret was given where a public key belongs.
    #[error("This is a private key. Keep it secret, and give the public key.")]
    PrivateKey,
    /// A public JSON Web Key (RFC 7517) that is damaged, or of a kind that is not checked.
    #[error(
        "This is a JSON Web Key (JWK), but not a whole one for Ed25519, P-256, P-384, or RSA of at least 2048 bits."
    )]
    JsonWebKey,
    /// A certificate was given where a signer belongs.
    #[error(
        "This is a certificate, not a key. To trust the key in it, give the output of `openssl x509 -pubkey -noout -in FILE`."
    )]
    CertificateAsKey,
    /// A Sigstore trusted root was given where a signer belongs.
    #[error("This is a Sigstore trusted root, not a key or a signer list.")]
    SigstoreRootAsKey,
    /// A signer list was given where one key belongs.
    #[error("This is a signer list, not a single key.")]
    ListAsKey,
    /// One key was given where a signer list belongs.
    #[error("This is a single key, not a signer list, in which each line starts with a name.")]
    KeyAsList,
    /// A public key of another kind, or one that would verify anything.
    #[error(
        "This is not a usable key. Perito checks Ed25519, P-256, P-384, and RSA of at least 2048 bits."
    )]
    UnsupportedKey,
    /// More than one key where one belongs.
    #[error("This holds several keys. Give them one at a time, or as a signer list.")]
    SeveralKeys,
    /// None of the forms of a key.
    #[error("This is neither a key id (64 hex digits) nor a base64, OpenSSH or PEM public key.")]
    NotAKey,
    /// Text that is not a key, and in which no line is a usable signer.
    #[error(
        "This is not a key or a certificate, and no line of it names a usable signer. {reason}"
    )]
    NoSigners {
        /// What is wrong with its first line, or that it holds only comments.
        reason: String,
    },
    /// A Sigstore trusted root that cannot be read. The text says why.
    #[error("This is not a usable Sigstore trusted root: {0}.")]
    SigstoreRoot(&'static str),
    /// A Sigstore identity, issuer or source repository that could match nothing. The text says why.
    #[error("{0}")]
    Identity(&'static str),
    /// A file that looks like certificates, but cannot be read.
    #[error(transparent)]
    Certificate(#[from] CertificateFileError),
}
