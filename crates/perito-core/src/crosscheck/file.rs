//! Other files that evidence is held against: ledgers, fuller packets, transcripts, reports, artifacts.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use sha2::{Digest as _, Sha512};

use crate::crypto::digest::{Digest, Hasher};
use crate::encoding::text;
use crate::formats::dunstan::Handback;
use crate::formats::testigo::Chain;
use crate::limits;

/// Asks the host for the digests of a companion's first so many bytes. [`PrefixHasher`] computes them.
pub type PrefixDigests<'a> = &'a dyn Fn(Vec<u64>) -> BTreeMap<u64, Digest>;

/// Why a file is not the one that has one of its earlier digests.
pub(crate) const SAVED_AGAIN: &str =
    "it was saved again with other line ends or another encoding. Get the original bytes";

/// How a companion stands to a piece of evidence.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Unrelated,
    Agrees(String),
    Contradicts(String),
}

/// A file to hold evidence against. It is matched by content, never by name.
pub struct ComparedFile {
    pub(crate) name: String,
    /// Whether the receiver named this very file, so that it must match something.
    pub(crate) is_named: bool,
    pub(crate) size: u64,
    pub(crate) sha256: Digest,
    pub(crate) sha512: String,
    /// The digests that a small text file may have had before Windows or an editor saved it again.
    pub(crate) normalised_digests: Vec<Digest>,
    pub(crate) handback: Option<Handback>,
    /// The chain of a ledger or packet, or why it is not intact.
    pub(crate) chain: Option<Result<Chain, String>>,
}

impl ComparedFile {
    /// Its name, as given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the chain of a companion whose [`FileKind`](crate::Role) is evidence or a ledger.
    pub fn read_chain(&mut self, bytes: Vec<u8>, receiver: &crate::Receiver) {
        self.chain = crate::verify::dispatch::chain_in(&self.name, bytes, receiver);
    }
}

/// Makes a [`ComparedFile`] from a stream of any length: write the file into it.
#[derive(Default)]
pub struct ComparedFileReader {
    size: u64,
    sha256: Hasher,
    sha512: Sha512,
    /// The whole file, while it is small.
    bytes: Vec<u8>,
}

impl ComparedFileReader {
    /// `is_named` says that the receiver named this very file, and not a folder that holds it.
    pub fn finish(self, name: &str, is_named: bool) -> ComparedFile {
        let text = (self.size <= limits::REPORT_BYTES).then(|| text::decode(&self.bytes));
        ComparedFile {
            name: name.to_owned(),
            is_named,
            size: self.size,
            sha256: self.sha256.finish(),
            sha512: hex::encode(self.sha512.finalize()),
            normalised_digests: text.as_deref().map(normalised_digests).unwrap_or_default(),
            handback: text.as_deref().map(Handback::find),
            chain: None,
        }
    }
}

/// The text as UTF-8 with either kind of line end, ending as it does, in one line end or in none.
fn normalised_digests(text: &str) -> Vec<Digest> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let unended = text.trim_end_matches('\n');
    let ended = format!("{unended}\n");
    let forms = BTreeSet::from([&text, unended, &ended]);
    forms
        .into_iter()
        .flat_map(|form| [Digest::of(form), Digest::of(form.replace('\n', "\r\n"))])
        .collect()
}

impl io::Write for ComparedFileReader {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.size += piece.len() as u64;
        self.sha256.update(piece);
        self.sha512.update(piece);
        if self.size <= limits::REPORT_BYTES {
            self.bytes.extend_from_slice(piece);
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Computes the digests of several beginnings of a stream in one pass: write the file into it.
pub struct PrefixHasher {
    /// The lengths still to come, the longest first.
    pending: Vec<u64>,
    position: u64,
    hasher: Hasher,
    digests: BTreeMap<u64, Digest>,
}

impl PrefixHasher {
    /// Prepares for beginnings of these lengths.
    pub fn new(mut lengths: Vec<u64>) -> Self {
        lengths.sort_unstable_by(|a, b| b.cmp(a));
        lengths.dedup();
        lengths.retain(|length| *length > 0);
        Self {
            pending: lengths,
            position: 0,
            hasher: Hasher::default(),
            digests: BTreeMap::new(),
        }
    }

    /// The digest for each length that the stream reached.
    pub fn finish(self) -> BTreeMap<u64, Digest> {
        self.digests
    }
}

impl io::Write for PrefixHasher {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let Some(&next) = self.pending.last() else {
            return Ok(piece.len());
        };
        let piece = usize::try_from(next - self.position)
            .ok()
            .and_then(|room| piece.get(..room))
            .unwrap_or(piece);
        self.hasher.update(piece);
        self.position += piece.len() as u64;
        if self.position == next {
            self.digests.insert(next, self.hasher.clone().finish());
            self.pending.pop();
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
