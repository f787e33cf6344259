//! Tells formats apart by their members. A file's name never decides its format.

use perito_encoding::format::Format;
use perito_encoding::json::{Document, Json};

use crate::crypto::dsse::Envelope;
use crate::formats::{dunstan, proctor, sigstore, testigo};

/// What a JSON value seems to be, before any check has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum DetectedFormat {
    Packet,
    Envelope,
    Receipt,
    Record,
    /// A record and its signature, as Dunstan's hosted service returns them.
    HostedRecord,
    Survey,
    SigstoreBundle,
    /// Several bundles, as npm, GitHub and PyPI serve them.
    SigstoreBundles,
    LedgerEvent,
}

impl DetectedFormat {
    /// Every format that a value fits. Honest evidence fits exactly one.
    pub fn all_of(value: Json<'_>) -> impl Iterator<Item = Self> {
        <Self as strum::VariantArray>::VARIANTS
            .iter()
            .copied()
            .filter(move |format| format.fits(value))
    }

    /// The first format that a value fits.
    pub fn of(value: Json<'_>) -> Option<Self> {
        Self::all_of(value).next()
    }

    /// The format of the first line that has one. Earlier lines may be damaged.
    pub fn of_lines(text: &str) -> Option<Self> {
        text.lines()
            .filter(|line| line.trim_start().starts_with('{'))
            .filter_map(|line| Document::parse(line).ok())
            .find_map(|line| Self::of(line.root()))
    }

    fn fits(self, value: Json<'_>) -> bool {
        match self {
            Self::Packet => testigo::is_packet(value),
            Self::Envelope => is_envelope(value),
            Self::Receipt => proctor::is_receipt(value),
            Self::Record => dunstan::is_record(value),
            Self::HostedRecord => dunstan::is_hosted_response(value),
            Self::Survey => dunstan::is_survey(value),
            Self::SigstoreBundle => sigstore::is_bundle(value),
            Self::SigstoreBundles => sigstore::is_collection(value),
            Self::LedgerEvent => testigo::is_event(value),
        }
    }

    /// The format that a report gives for it. `None` for one that Perito does not check.
    pub fn reported(self) -> Option<Format> {
        match self {
            Self::Packet => Some(Format::TestigoPacket),
            Self::Envelope => Some(Format::DsseEnvelope),
            Self::Receipt => Some(Format::ProctorReceipt),
            Self::Record | Self::HostedRecord => Some(Format::DunstanRecord),
            Self::LedgerEvent => Some(Format::TestigoLedger),
            Self::SigstoreBundle | Self::SigstoreBundles => Some(Format::SigstoreBundle),
            Self::Survey => None,
        }
    }

    /// What people call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::HostedRecord => "response of Dunstan's service",
            Self::Survey => "Dunstan survey",
            Self::SigstoreBundles => "list of Sigstore bundles",
            other => other.reported().map_or("file", Format::title),
        }
    }

    /// The top-level members that its checks read. `None` where a signature or a hash covers every
    /// member, or where the format refuses members that it does not know.
    pub fn members_read(self, value: Json<'_>) -> Option<&'static [&'static str]> {
        match self {
            Self::Packet => Some(testigo::PacketHeader::members_read(value)),
            Self::Envelope => Some(&Envelope::MEMBERS),
            Self::Receipt => proctor::members_read(value),
            Self::HostedRecord => Some(&dunstan::HOSTED_RESPONSE_MEMBERS),
            Self::SigstoreBundle => sigstore::members_read(value),
            Self::SigstoreBundles => Some(&sigstore::COLLECTION_MEMBERS),
            Self::Record | Self::Survey | Self::LedgerEvent => None,
        }
    }
}

/// Two of an envelope's three members are enough, so that damage to one does not hide it.
fn is_envelope(value: Json<'_>) -> bool {
    let [payload_type, payload, signatures] = value.pick(Envelope::MEMBERS);
    // A JSON Web Signature has `payload` and `signatures` too, but no `sig`.
    let has_signature = signatures
        .items()
        .any(|signature| signature.get("sig").exists());
    [payload_type.exists(), payload.exists(), has_signature]
        .into_iter()
        .filter(|present| *present)
        .count()
        >= 2
}

/// A file with such a name is never skipped, whatever it holds.
pub fn is_named_like_evidence(name: &str) -> bool {
    const ENDINGS: [&str; 4] = [
        ".proofpack.json",
        ".receipt.json",
        ".intoto.jsonl",
        ".sigstore.json",
    ];
    const COMPRESSED: [&str; 4] = [".gz", ".zip", ".zst", ".xz"];

    let name = name.to_ascii_lowercase();
    let name = COMPRESSED
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name);
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub fn is_named_like_json(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".json") || name.ends_with(".jsonl")
}
