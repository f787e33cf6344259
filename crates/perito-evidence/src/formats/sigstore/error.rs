//! Why a bundle is not intact.

use perito_encoding::text::quote;
use perito_encoding::time::{Timestamp, readable};

use crate::check_code::CheckCode;
use crate::crypto::x509::path::PathError;

const OLD_ROOT: &str = "The trusted root may be old, or the bundle may come from another Sigstore \
    instance, as those of private GitHub repositories do. Give a current trusted root for it.";

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("In the bundle, {0} is missing or malformed.")]
    Malformed(&'static str),
    #[error("The bundle must have exactly one of {0}.")]
    NotExactlyOne(&'static str),
    #[error("The bundle's chain holds a root certificate. Only the trusted root may supply one.")]
    RootInChain,
    #[error(
        "The bundle's chain holds a root certificate, as early Sigstore clients wrote it. The bundle specification \
         says to ignore that root, and the conformance suite says to refuse it, so Perito does not check such a bundle."
    )]
    RootInOldChain,
    #[error(
        "This answer of GitHub's API has only the address of a bundle. Get the bundle with `gh attestation download`."
    )]
    OnlyAnAddress,
    #[error("Perito knows Sigstore bundles 0.1 to 0.3 and PyPI attestations 1, and this is {0}.")]
    Version(String),
    #[error(
        "This is cosign's older form of Sigstore bundle, which Perito does not check. Sign with `--new-bundle-format`."
    )]
    OldCosignBundle,
    #[error("The bundle has more than the limit of {limit} {what}.")]
    Limit { what: &'static str, limit: usize },

    #[error("The bundle states no digest, so it can be checked only with the file that it signs.")]
    NeedsFile,
    #[error(
        "The bundle signs a file with the digest {signed}, and this file has {found}. It is another file, or it was \
         changed or saved again after signing."
    )]
    OtherFile { signed: String, found: String },
    #[error("The bundle uses {0}, which Perito does not check.")]
    UnsupportedAlgorithm(&'static str),
    #[error("The signature does not match the content, so one of them was changed after signing.")]
    Signature,

    #[error("No authority in the trusted root issued the certificate. {OLD_ROOT}")]
    UnknownAuthority,
    #[error("The signer's certificate was not valid at {}, when the signature was vouched for.", readable(*.0))]
    OutsideCertificate(Timestamp),
    #[error("The trusted root does not trust the certificate's authority at {}.", readable(*.0))]
    OutsideAuthority(Timestamp),
    #[error("The signer's certificate is refused: {0}.")]
    Path(PathError),
    #[error(
        "The signer's certificate does not name exactly one identity, or its OIDC issuer cannot be read."
    )]
    NoIdentity,
    #[error("The certificate has no timestamp from a certificate transparency log.")]
    NoSct,
    #[error("The certificate's transparency log is not in the trusted root. {OLD_ROOT}")]
    UnknownCertificateLog,
    #[error(
        "The certificate transparency log's signature does not hold, or its key was not valid then."
    )]
    Sct,

    /// The text is the report on the token.
    #[error("{0}")]
    Token(String),
    #[error(
        "No timestamp authority in the trusted root vouches for the bundle's timestamp. {OLD_ROOT}"
    )]
    UnknownTimestampAuthority,
    #[error("The trusted root does not trust the timestamp's authority at {}.", readable(*.0))]
    OutsideTimestampAuthority(Timestamp),
    #[error(
        "Nothing vouches for when it was signed: it has no timestamp, and no time that a log signed."
    )]
    NoTime,
    #[error("It was signed at {}, which is later than the time of this check. The clock may be wrong.", readable(*.0))]
    InTheFuture(Timestamp),

    #[error("The bundle has no log entry, and this Sigstore instance logs every signature.")]
    NoLogEntry,
    #[error("The bundle's transparency log is not in the trusted root. {OLD_ROOT}")]
    UnknownLog,
    #[error("Perito does not know log entries of the kind {}.", quote(.0))]
    UnknownEntryKind(String),
    #[error("The log entry does not describe this bundle: it has another {0}.")]
    EntryMismatch(&'static str),
    #[error("The trusted root does not trust the log's key at {}.", readable(*.0))]
    OutsideLog(Timestamp),
    #[error("A version 0.1 bundle needs the log's signed promise, and this has none.")]
    NoPromise,
    #[error("The log's signature on the entry and its time does not hold.")]
    Promise,
    #[error("The log entry has no inclusion proof.")]
    NoProof,
    #[error("The inclusion proof does not lead from the entry to the root of the log's tree.")]
    Proof,
    #[error("The log's checkpoint {0}.")]
    Checkpoint(&'static str),
}

impl BundleError {
    /// The check that this error ends.
    pub fn code(&self) -> CheckCode {
        match self {
            Self::Malformed(_)
            | Self::NotExactlyOne(_)
            | Self::RootInChain
            | Self::RootInOldChain
            | Self::OnlyAnAddress => CheckCode::Bundle,
            Self::Version(_) | Self::OldCosignBundle => CheckCode::Version,
            Self::Limit { .. } => CheckCode::Limit,
            Self::NeedsFile | Self::OtherFile { .. } => CheckCode::Artifact,
            Self::UnsupportedAlgorithm(_) | Self::Signature => CheckCode::Signature,
            Self::UnknownAuthority
            | Self::OutsideCertificate(_)
            | Self::OutsideAuthority(_)
            | Self::Path(_)
            | Self::NoIdentity => CheckCode::Certificate,
            Self::NoSct | Self::UnknownCertificateLog | Self::Sct => {
                CheckCode::CertificateTransparency
            }
            Self::Token(_)
            | Self::UnknownTimestampAuthority
            | Self::OutsideTimestampAuthority(_) => CheckCode::SignedTimestamp,
            Self::NoTime | Self::InTheFuture(_) => CheckCode::SigningTime,
            Self::NoLogEntry
            | Self::UnknownLog
            | Self::UnknownEntryKind(_)
            | Self::EntryMismatch(_)
            | Self::OutsideLog(_) => CheckCode::LogEntry,
            Self::NoPromise | Self::Promise => CheckCode::LogPromise,
            Self::NoProof | Self::Proof => CheckCode::InclusionProof,
            Self::Checkpoint(_) => CheckCode::Checkpoint,
        }
    }

    /// Whether an honest bundle can give this error, so that it is no sign of tampering.
    pub fn is_inconclusive(&self) -> bool {
        matches!(
            self,
            Self::Version(_)
                | Self::OldCosignBundle
                | Self::RootInOldChain
                | Self::OnlyAnAddress
                | Self::Limit { .. }
                | Self::NeedsFile
                | Self::UnsupportedAlgorithm(_)
                | Self::UnknownAuthority
                | Self::UnknownCertificateLog
                | Self::UnknownTimestampAuthority
                | Self::InTheFuture(_)
                | Self::UnknownLog
                | Self::UnknownEntryKind(_)
        )
    }
}
