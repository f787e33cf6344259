//! A file that evidence is compared with: a ledger, a transcript, a report or an artifact.

use std::collections::{BTreeSet, HashSet};
use std::io;

use perito_encoding::digest::{Digest, Hasher};
use perito_encoding::{limits, text};
use sha2::{Digest as _, Sha384, Sha512};

/// The message for a file that matches only after its line ends and encoding are normalised.
pub const SAVED_AGAIN: &str =
    "it was saved again with other line ends or another encoding. Get the original bytes";

/// The result of comparing one file with one piece of evidence. The text is the message.
#[derive(Debug, PartialEq, Eq)]
pub enum Comparison {
    Unrelated,
    Agrees(String),
    Contradicts(String),
    /// The file has both the name and the digest of one of the evidence's subjects.
    MatchesNamesake(String),
    /// The file has a subject's name and another digest. That contradicts the evidence, unless
    /// another envelope in the same file has a subject of that name which does match.
    DiffersFromNamesake(String),
}

/// Something that a file and a piece of evidence must share to be worth comparing. Looking files up
/// by these keys avoids comparing every file with every piece of evidence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LookupKey {
    /// The digest of a whole file, of a file's first bytes, or of a report's handback block.
    Sha256(Digest),
    /// SHA-384 or SHA-512, in lower-case hex.
    LongDigest(String),
    /// The last part of a path.
    FileName(String),
}

/// The first `length` bytes of a file. Evidence refers to a transcript in this way, because the
/// transcript goes on growing afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prefix {
    pub length: u64,
    pub digest: Digest,
}

/// What is kept of a file in order to compare it. The file's content is not kept.
pub struct ComparedFile {
    pub name: String,
    /// The path inside the folder that the receiver named. `None` if they named this very file.
    pub path_in_folder: Option<String>,
    pub size: u64,
    pub sha256: Digest,
    pub sha384: String,
    pub sha512: String,
    /// For a small file: the digests of its text with each kind of line end, with and without a
    /// final one. They show that an editor or Windows has saved the file again.
    pub normalised_digests: Vec<Digest>,
    /// The prefixes, among those that some evidence refers to, with which this file starts.
    pub prefixes: HashSet<Prefix>,
}

impl ComparedFile {
    /// Whether the receiver named this very file, so that it must match the evidence.
    pub fn is_named(&self) -> bool {
        self.path_in_folder.is_none()
    }

    /// How many final parts this file's path shares with a subject's name, or 0 if the two name
    /// different files. In a folder, `windows/app` is not the subject `linux/app`, but `app` may be.
    pub fn shared_path_parts(&self, subject_name: &str) -> usize {
        let parts = |path| path_parts(path).count();
        let pairs = path_parts(&self.name)
            .rev()
            .zip(path_parts(subject_name).rev());
        let shared = pairs.take_while(|(own, other)| own == other).count();
        match &self.path_in_folder {
            Some(path) if shared < parts(path).min(parts(subject_name)) => 0,
            _ => shared,
        }
    }
}

/// Whether two paths are written alike, apart from `./` and doubled slashes.
pub fn is_same_path(one: &str, other: &str) -> bool {
    path_parts(one).eq(path_parts(other))
}

fn path_parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
}

/// Hashes a file of any length: write the file into it.
#[derive(Default)]
pub struct FileHasher {
    size: u64,
    sha256: Hasher,
    sha384: Sha384,
    sha512: Sha512,
    /// The file's first [`limits::REPORT_BYTES`] bytes.
    start: Vec<u8>,
}

impl FileHasher {
    /// The file's first bytes, which are all of it unless it is larger than [`limits::REPORT_BYTES`].
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// The file's text, if the file is small enough to have been kept whole.
    pub fn text(&self) -> Option<std::borrow::Cow<'_, str>> {
        (self.size <= limits::REPORT_BYTES).then(|| text::decode(&self.start))
    }

    pub fn finish(self, name: &str, path_in_folder: Option<String>) -> ComparedFile {
        ComparedFile {
            name: name.to_owned(),
            path_in_folder,
            size: self.size,
            normalised_digests: self
                .text()
                .map(|text| normalised_digests(&text))
                .unwrap_or_default(),
            sha256: self.sha256.finish(),
            sha384: hex::encode(self.sha384.finalize()),
            sha512: hex::encode(self.sha512.finalize()),
            prefixes: HashSet::new(),
        }
    }
}

fn normalised_digests(text: &str) -> Vec<Digest> {
    let as_it_ends = text.replace("\r\n", "\n").replace('\r', "\n");
    let without_line_end = as_it_ends.trim_end_matches('\n');
    let with_line_end = format!("{without_line_end}\n");
    let mut digests = Vec::new();
    for form in BTreeSet::from([&as_it_ends, without_line_end, &with_line_end]) {
        digests.push(Digest::of(form));
        digests.push(Digest::of(form.replace('\n', "\r\n")));
    }
    digests
}

impl io::Write for FileHasher {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.size += piece.len() as u64;
        self.sha256.update(piece);
        rayon::join(|| self.sha384.update(piece), || self.sha512.update(piece));
        let room = limits::REPORT_BYTES as usize - self.start.len();
        self.start
            .extend_from_slice(piece.get(..room).unwrap_or(piece));
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Finds, in one pass, which of many prefixes a file starts with: write the file into it.
pub struct PrefixHasher<'a> {
    wanted: &'a HashSet<Prefix>,
    /// The wanted lengths that the file has not reached yet, in ascending order.
    lengths: &'a [u64],
    position: u64,
    hasher: Hasher,
    found: Vec<Prefix>,
}

impl<'a> PrefixHasher<'a> {
    /// `lengths` are those of `wanted`: ascending, each once, and above zero.
    pub fn new(wanted: &'a HashSet<Prefix>, lengths: &'a [u64]) -> Self {
        Self {
            wanted,
            lengths,
            position: 0,
            hasher: Hasher::default(),
            found: Vec::new(),
        }
    }

    pub fn finish(self) -> Vec<Prefix> {
        self.found
    }
}

impl io::Write for PrefixHasher<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let Some((&length, longer)) = self.lengths.split_first() else {
            return Ok(piece.len());
        };
        let room = usize::try_from(length - self.position).unwrap_or(usize::MAX);
        let piece = piece.get(..room).unwrap_or(piece);
        self.hasher.update(piece);
        self.position += piece.len() as u64;
        if self.position == length {
            let prefix = Prefix {
                length,
                digest: self.hasher.clone().finish(),
            };
            if self.wanted.contains(&prefix) {
                self.found.push(prefix);
            }
            self.lengths = longer;
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
