//! The end of a command's output, gathered from several streams.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Test runners print their summary last, and this holds it with the failures above it.
const MAX_KEPT: usize = 1 << 20;
/// An unfinished line is held back up to this length.
const MAX_HELD_BACK: usize = 64 << 10;

/// The last bytes of all streams. Clones share them.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    bytes: VecDeque<u8>,
    is_cut: bool,
    /// Each stream's unfinished line. Only whole lines are merged, so that one stream cannot split
    /// another's test summary, or a secret that is still to be masked.
    unfinished: Vec<Vec<u8>>,
    write_error: Option<io::Error>,
}

/// One stream's way into a [`Tail`].
pub struct Stream {
    tail: Tail,
    index: usize,
}

impl Tail {
    pub fn stream(&self) -> Stream {
        let mut kept = self.lock();
        kept.unfinished.push(Vec::new());
        Stream {
            tail: self.clone(),
            index: kept.unfinished.len() - 1,
        }
    }

    /// Why some output could not be passed on, if that happened.
    pub fn take_write_error(&self) -> Option<io::Error> {
        self.lock().write_error.take()
    }

    /// The text, and whether its start was dropped.
    pub fn take(&self) -> (String, bool) {
        let mut kept = std::mem::take(&mut *self.lock());
        for line in std::mem::take(&mut kept.unfinished) {
            kept.append(&line);
        }
        let mut text = String::from_utf8_lossy(kept.bytes.make_contiguous()).replace("\r\n", "\n");
        // Bytes that are not UTF-8 grow when they are replaced.
        let mut start = text.ceil_char_boundary(text.len().saturating_sub(MAX_KEPT));
        let is_cut = kept.is_cut || start > 0;
        if is_cut {
            // The first line may start inside a secret, which could then not be recognised.
            let mut bytes = text.bytes().skip(start).take(MAX_HELD_BACK);
            start += bytes.position(|b| b == b'\n').map_or(0, |at| at + 1);
        }
        (text.split_off(start), is_cut)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    fn append(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        if self.bytes.len() > MAX_KEPT {
            self.bytes.drain(..self.bytes.len() - MAX_KEPT);
            self.is_cut = true;
        }
    }
}

impl Stream {
    /// Notes that output could not be passed on. Returns whether that is because its reader has gone,
    /// as in `yes | head`, which is no fault.
    pub fn is_reader_gone(&self, error: io::Error) -> bool {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return true;
        }
        self.tail.lock().write_error.get_or_insert(error);
        false
    }

    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.tail.lock();
        let Some(held) = kept.unfinished.get_mut(self.index) else {
            return;
        };
        let whole = match bytes.iter().rposition(|&b| b == b'\n') {
            Some(last) => held.len() + last + 1,
            None if held.len() > MAX_HELD_BACK => held.len(),
            None => 0,
        };
        held.extend_from_slice(bytes);
        let lines: Vec<u8> = held.drain(..whole).collect();
        kept.append(&lines);
    }
}
