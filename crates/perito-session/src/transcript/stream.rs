//! Reads a file line by line, so that it need not fit in memory.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::Range;

use perito_encoding::{limits, text};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// A file that is being read.
pub type Stream<'a> = Box<dyn Read + 'a>;

/// A transcript's own content, in UTF-8. It can be read only once.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a RefCell<dyn Read + 'a>);

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .try_borrow_mut()
            .map_err(io::Error::other)?
            .read(buffer)
    }
}

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// Whether a file that starts with these bytes is compressed with Zstandard, as Codex's older sessions are.
pub fn is_compressed(start: &[u8]) -> bool {
    start.starts_with(&ZSTD_MAGIC)
}

/// A file's content, whether or not the file is compressed.
pub fn decompressed<'a>(mut file: Stream<'a>) -> io::Result<Stream<'a>> {
    let mut start: Vec<u8> = Vec::new();
    file.by_ref().take(4).read_to_end(&mut start)?;
    let needs_decoding: bool = is_compressed(&start);
    let whole: Stream<'a> = Box::new(Cursor::new(start).chain(file));
    if !needs_decoding {
        return Ok(whole);
    }
    Ok(Box::new(Zstd {
        file: BufReader::new(whole),
        decoder: FrameDecoder::new(),
        is_in_frame: false,
        length: 0,
        has_failed: false,
    }))
}

/// Decodes one frame after another. The crate's own reader stops after the first.
struct Zstd<'a> {
    file: BufReader<Stream<'a>>,
    decoder: FrameDecoder,
    is_in_frame: bool,
    /// How much has been decoded.
    length: u64,
    has_failed: bool,
}

impl Read for Zstd<'_> {
    /// Every read after an error fails too, so that damage is never taken for the end of the file.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_failed {
            return Err(io::Error::other("it is damaged"));
        }
        self.decode(buffer).inspect_err(|_| self.has_failed = true)
    }
}

impl Zstd<'_> {
    fn decode(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if self.is_in_frame && !self.decoder.is_finished() {
                self.decoder
                    .decode_blocks(&mut self.file, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
                continue;
            }
            let stated: Option<u32> = self.decoder.get_checksum_from_data();
            if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                return Err(io::Error::other("its checksum is wrong"));
            }
            if self.file.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.decoder
                .reset(&mut self.file)
                .map_err(io::Error::other)?;
            self.is_in_frame = true;
        }
        let count: usize = self.decoder.read(buffer)?;
        self.length += count as u64;
        if self.length > limits::DECOMPRESSED_BYTES {
            return Err(io::Error::other("it is too large once it is decompressed"));
        }
        Ok(count)
    }
}

/// A file's lines, each with its line end. One that cannot be read is the last.
pub(crate) struct Lines<'a>(Option<BufReader<Stream<'a>>>);

impl<'a> Lines<'a> {
    pub fn of(file: Stream<'a>) -> Self {
        Self(Some(BufReader::with_capacity(64 << 10, file)))
    }

    /// Appends the next line to `buffer`, and returns its place there, or `Some(None)` if it cannot be read.
    pub fn read_into(&mut self, buffer: &mut Vec<u8>) -> Option<Option<Range<usize>>> {
        let start: usize = buffer.len();
        let file: &mut BufReader<Stream<'a>> = self.0.as_mut()?;
        // `read_until` does the same, but looks for the line's end more slowly.
        let is_readable: bool = loop {
            let available: &[u8] = match file.fill_buf() {
                Ok(available) => available,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => break false,
            };
            let end: Option<usize> = memchr::memchr(b'\n', available);
            let length: usize = end.map_or(available.len(), |end| end + 1);
            buffer.extend_from_slice(available.get(..length).unwrap_or_default());
            file.consume(length);
            if (buffer.len() - start) as u64 >= limits::FILE_BYTES {
                break false;
            }
            if end.is_some() || length == 0 {
                break true;
            }
        };
        if is_readable && buffer.len() > start {
            return Some(Some(start..buffer.len()));
        }
        self.0 = None;
        (!is_readable).then_some(None)
    }
}

impl Iterator for Lines<'_> {
    type Item = Option<String>;

    fn next(&mut self) -> Option<Option<String>> {
        let mut line: Vec<u8> = Vec::new();
        Some(
            self.read_into(&mut line)?
                .map(|_| text::decode(&line).into_owned()),
        )
    }
}
