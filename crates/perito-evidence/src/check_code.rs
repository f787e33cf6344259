//! The stable names of checks.

use serde::{Deserialize, Serialize};

/// Which check a [`Check`](crate::check::Check) is. Scripts depend on these names.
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
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
#[non_exhaustive]
pub enum CheckCode {
    // Every format
    /// The file is of the format that it seems to be.
    Format,
    /// The file is within Perito's limits.
    Limit,
    /// The signature is valid.
    Signature,
    /// Perito knows this version of the format.
    Version,
    /// The file has the members that its format asks for.
    Shape,

    // Envelopes and statements
    /// The envelope's payload can be read.
    Payload,
    /// The payload has the expected type.
    PayloadType,
    /// The signature's key id is that of the key.
    #[serde(rename = "keyid")]
    #[strum(serialize = "keyid")]
    KeyId,
    /// The statement is of a known in-toto version.
    StatementType,
    /// The predicate is of the expected type.
    PredicateType,
    /// The predicate's members are well formed.
    Predicate,
    /// The subjects are well formed, and are the right ones.
    Subject,

    // Testigo
    /// The export time is a real time.
    ExportedAt,
    /// There is a list of events.
    Events,
    /// The stated range fits the events.
    Range,
    /// Every entry is well formed.
    Entry,
    /// The events are numbered without a gap.
    Sequence,
    /// The subject's digest is that of the events.
    Digest,
    /// Every event links to the one before it.
    Linkage,
    /// Every event that is given in full matches its hash.
    ContentHash,
    /// The stated number of redactions is right.
    RedactionCount,
    /// The description of the process is well formed.
    ProcessContext,
    /// The stated start and end fit the events.
    Timestamps,

    // Proctor
    /// Every link of the hash chain is right.
    Chain,
    /// The transcript matches its hashes.
    TranscriptHash,
    /// Values that are recorded twice agree.
    Consistency,
    /// Both snapshots match their hashes.
    Snapshots,
    /// The changed files follow from the snapshots.
    Mutations,
    /// The test results follow from the transcript.
    Tests,
    /// The git operations follow from the transcript.
    GitOperations,
    /// The verdict on each claim follows from the evidence. Dunstan uses it too.
    Claims,
    /// Proctor's findings follow from the evidence.
    Findings,
    /// The score follows from the claims and findings.
    Score,
    /// The status follows from the score and the claims.
    Status,

    // Dunstan
    /// The handback block matches its digest.
    BlockDigest,
    /// The snapshot is of the pull request that the record names.
    PullRequest,
    /// The verdict follows from the rows.
    Verdict,
    /// The rows match their digest.
    ClaimsDigest,
    /// The snapshot matches its digest.
    EvidenceDigest,
    /// The draft's advisories match their digest.
    AdvisoryDigest,
    /// The draft's reader claims match their digest.
    ReaderClaimsDigest,

    // Sigstore
    /// The bundle has the parts that its version asks for.
    Bundle,
    /// The file that came with the bundle is the one that it signs.
    Artifact,
    /// An authority of the trusted root issued the certificate, and it was valid at the signing time.
    Certificate,
    /// Each RFC 3161 token covers the signature, and is from an authority of the trusted root.
    SignedTimestamp,
    /// Each log entry is from a log of the trusted root, and describes this bundle.
    LogEntry,
    /// The log signed its promise to include the entry, with the time.
    LogPromise,
    /// The entry is in the log's Merkle tree.
    InclusionProof,
    /// The log signed the root of that tree.
    Checkpoint,
    /// A log or an authority vouches for when the signature was made.
    SigningTime,
    /// A certificate transparency log of the trusted root promised to publish the certificate.
    CertificateTransparency,

    // Warnings
    /// The evidence has no signature.
    Unsigned,
    /// The file has top-level members that are unsigned and were not read.
    UnreadMembers,
    /// A detached signature came with the file and was not used.
    DetachedSignature,
    /// The record says that it is signed, and no signature came with it.
    SignatureMissing,
    /// The record names another key than the one that signed it.
    KeyFingerprint,
    /// The private half of the signing key is public.
    TestKey,
    /// The timestamp token is invalid or is about other data.
    Timestamp,
    /// The producer's clock disagrees with the verified timestamp.
    Clock,
    /// Some events are redacted or are stubs.
    Withheld,
    /// The last line of the ledger or transcript is unfinished.
    TornTail,
    /// Some lines of the transcript are not JSON.
    DamagedLines,
    /// Some of Proctor's findings cannot be derived again.
    SendersWord,
    /// The transcript makes a claim that the receipt does not list.
    UnlistedClaim,
    /// The record was not written by a known Dunstan release.
    Checker,
    /// Dunstan's newest rules would give a row another verdict.
    NewestRules,
    /// The record's list of files may be incomplete.
    FileList,
    /// The record follows a draft of the format.
    Draft,

    // Cross-checks
    /// The comparison with another file.
    With,
    /// The comparison with a head that the receiver noted.
    Head,
    /// The comparison with a git repository.
    Repo,
    /// The comparison with everything that changed since a base.
    Base,
    /// Another packet shares a history with this one, and then differs.
    Fork,
    /// This packet does not join the earlier ones of its signer and project.
    Gap,
    /// Another packet covers the same events.
    Duplicate,
}

impl CheckCode {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
