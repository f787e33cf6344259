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

/// A file's lines, each with its line end. One that cannot be read is `None`, and is the last.
pub(crate) struct Lines<'a> {
    file: Stream<'a>,
    state: State,
    /// Lines are handed out from here without a copy. It grows only for a line that is longer.
    buffer: Vec<u8>,
    unread: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Ended,
    Failed,
}

impl<'a> Lines<'a> {
    /// With a small buffer, since a session can have hundreds of files open.
    pub fn of(file: Stream<'a>) -> Self {
        Self::with_buffer(file, 64 << 10)
    }

    pub fn with_buffer(file: Stream<'a>, bytes: usize) -> Self {
        Self {
            file,
            state: State::Open,
            buffer: vec![0; bytes],
            unread: 0..0,
        }
    }

    /// The next lines that are in the buffer, at most `most`. There are none only at the end.
    pub fn next_batch(&mut self, most: usize) -> Vec<Option<&[u8]>> {
        while self.state == State::Open && !self.has_a_whole_line() {
            self.fill();
        }
        let mut lines: Vec<Option<&[u8]>> = Vec::new();
        while lines.len() < most {
            let rest: &[u8] = self.buffer.get(self.unread.clone()).unwrap_or_default();
            let length: usize = match (memchr::memchr(b'\n', rest), self.state) {
                (Some(end), _) => end + 1,
                (None, State::Ended) if !rest.is_empty() => rest.len(),
                (None, State::Failed) => {
                    (self.state, self.unread) = (State::Ended, 0..0);
                    lines.push(None);
                    break;
                }
                (None, _) => break,
            };
            lines.push(rest.get(..length));
            self.unread.start += length;
        }
        lines
    }

    fn has_a_whole_line(&self) -> bool {
        let rest: &[u8] = self.buffer.get(self.unread.clone()).unwrap_or_default();
        memchr::memchr(b'\n', rest).is_some()
    }

    /// Moves the start of a line to the front of the buffer, and reads as much as fits after it.
    fn fill(&mut self) {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        if self.unread.end as u64 >= limits::FILE_BYTES {
            self.state = State::Failed;
        } else if self.unread.end == self.buffer.len() {
            self.buffer.resize(self.buffer.len() * 2, 0);
        }
        while self.state == State::Open
            && let Some(room @ [_, ..]) = self.buffer.get_mut(self.unread.end..)
        {
            match self.file.read(room) {
                Ok(0) => self.state = State::Ended,
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(_) => self.state = State::Failed,
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = Option<String>;

    fn next(&mut self) -> Option<Option<String>> {
        let line: Option<&[u8]> = self.next_batch(1).pop()?;
        Some(line.map(|line| text::decode(line).into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Broken;

    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("damaged"))
        }
    }

    #[test]
    fn lines_are_the_same_wherever_the_buffer_ends() {
        let text: &str = "one\n\na longer line\r\nx\nno line end";
        for bytes in 1..text.len() + 2 {
            let whole: Vec<Option<String>> =
                Lines::with_buffer(Box::new(text.as_bytes()), bytes).collect();
            let mut expected: Vec<Option<String>> = text
                .split_inclusive('\n')
                .map(|line| Some(line.to_owned()))
                .collect();
            assert_eq!(whole, expected);

            let damaged: Vec<Option<String>> =
                Lines::with_buffer(Box::new(text.as_bytes().chain(Broken)), bytes).collect();
            expected[4] = None;
            assert_eq!(damaged, expected);
        }
    }
}
