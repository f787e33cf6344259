//! Reads a transcript piece by piece, so that it can be of any size, or compressed.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};

use perito_encoding::digest::Hasher;
use perito_encoding::{limits, text};
use perito_evidence::dispatch::Content;
use perito_session::transcript::stream::{self, Stream};
use perito_session::transcript::{Source, Text, TranscriptHeader};

use super::dispatch::{self, Piece, transcript_header};
use super::evidence::Evidence;
use super::files::{Beside, Files, GivenFile, ReadError};
use super::options::Receiver;

/// How much is read to find the header: a little at first, and more if the first lines are long.
const HEADER_BYTES: [u64; 2] = [64 << 10, 32 << 20];

pub(super) enum Opened {
    Examined(Box<Evidence>),
    /// The content of a file that is no transcript, or is one in UTF-16.
    Other(Vec<u8>),
}

pub(super) struct Streaming<'a> {
    pub files: &'a dyn Files,
    pub receiver: &'a Receiver,
    pub with_sha256: bool,
    pub wants_story: bool,
}

impl Streaming<'_> {
    pub fn open(&self, file: &GivenFile) -> Result<Opened, ReadError> {
        let Some(stream) = self.files.open(file)? else {
            return Ok(too_large(file));
        };
        self.read(file, stream)
            .map_err(|error| ReadError::new(&file.name, error))
    }

    fn read(&self, file: &GivenFile, stream: Stream<'_>) -> io::Result<Opened> {
        let mut stored = Hashed {
            stream,
            hasher: self.with_sha256.then(Hasher::default),
        };
        let mut magic: Vec<u8> = Vec::new();
        stored.by_ref().take(4).read_to_end(&mut magic)?;
        let is_compressed: bool = stream::is_compressed(&magic);
        let mut content: Stream<'_> =
            stream::decompressed(Box::new(Cursor::new(magic).chain(&mut stored)))?;
        let mut start: Vec<u8> = Vec::new();
        let piece: Piece = match find_header(&mut content, &mut start, is_compressed)? {
            Some(header) => {
                let start: &[u8] = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
                let source = Source {
                    header: &header,
                    name: &file.name,
                    text: Text(&RefCell::new(start.chain(&mut content))),
                    side_files: &Beside {
                        files: self.files,
                        file,
                    },
                };
                dispatch::read_source(&source, self.receiver, self.wants_story)
            }
            None if is_compressed => Piece::not_evidence(
                "This file is compressed with Zstandard, and is damaged or holds no transcript.",
                Content::NotJson,
            ),
            None if file.size > limits::FILE_BYTES => return Ok(too_large(file)),
            None => {
                let rest = content
                    .take(limits::FILE_BYTES + 1 - start.len() as u64)
                    .read_to_end(&mut start);
                return rest.map(|_| match start.len() as u64 {
                    0..=limits::FILE_BYTES => Opened::Other(start),
                    _ => too_large(file),
                });
            }
        };
        drop(content);
        if self.with_sha256 {
            io::copy(&mut stored, &mut io::sink())?;
        }
        let sha256 = stored.hasher.map(Hasher::finish);
        Ok(Opened::Examined(Box::new(Evidence::with_digest(
            &file.name, piece, sha256,
        ))))
    }
}

/// Whether the start of a compressed file is that of a transcript.
pub(super) fn is_compressed_transcript(start: &[u8]) -> bool {
    stream::is_compressed(start)
        && stream::decompressed(Box::new(start))
            .and_then(|mut content| find_header(&mut content, &mut Vec::new(), true))
            .is_ok_and(|header| header.is_some())
}

/// Adds what it reads to `start`.
fn find_header(
    content: &mut Stream<'_>,
    start: &mut Vec<u8>,
    is_compressed: bool,
) -> io::Result<Option<TranscriptHeader>> {
    for length in HEADER_BYTES {
        // What comes before the damage in a compressed file is still reviewed.
        let count: usize = match content.by_ref().take(length).read_to_end(start) {
            Err(_) if is_compressed => 0,
            read => read?,
        };
        let is_utf16: bool = matches!(start.as_slice(), [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        if is_utf16 {
            break;
        }
        let header: Option<TranscriptHeader> = transcript_header(&text::decode(start));
        if header.is_some() || (count as u64) < length {
            return Ok(header);
        }
    }
    Ok(None)
}

fn too_large(file: &GivenFile) -> Opened {
    Opened::Examined(Box::new(Evidence::too_large(&file.name)))
}

/// Hashes what is read through it.
struct Hashed<'a> {
    stream: Stream<'a>,
    hasher: Option<Hasher>,
}

impl Read for Hashed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count: usize = self.stream.read(buffer)?;
        if let (Some(hasher), Some(piece)) = (&mut self.hasher, buffer.get(..count)) {
            hasher.update(piece);
        }
        Ok(count)
    }
}
