//! What the worker needs from the browser, and how it reads the user's files through that.

use std::io::Write;

use perito_core::{Digest, Hasher, limits};

use crate::protocol::{FileRef, Reply, WorkerError};

/// Files are read in pieces of this size, so that the browser never holds a second whole copy.
const PIECE_BYTES: usize = 8 << 20;

/// The browser implements this, and so do the native tests.
pub trait Host {
    /// Fills the whole buffer from the file, or returns `None`.
    fn read(&self, file: &FileRef, offset: u64, buffer: &mut [u8]) -> Option<()>;
    fn now_millis(&self) -> i64;
    fn reply(&self, reply: Reply);
}

fn unreadable(file: &FileRef) -> WorkerError {
    WorkerError::Unreadable {
        file: file.name.clone(),
    }
}

/// Reads at most the first `limit` bytes. After each piece, `on_progress` gets the count so far.
pub fn read(
    host: &impl Host,
    file: &FileRef,
    limit: u64,
    on_progress: impl Fn(u64),
) -> Result<Vec<u8>, WorkerError> {
    let mut bytes = vec![0; file.size.min(limit) as usize];
    let mut offset = 0;
    for piece in bytes.chunks_mut(PIECE_BYTES) {
        if host.read(file, offset, piece).is_none() {
            return Err(unreadable(file));
        }
        offset += piece.len() as u64;
        on_progress(offset);
    }
    Ok(bytes)
}

/// Copies a file of any size into `sink`.
pub fn stream(host: &impl Host, file: &FileRef, sink: &mut impl Write) -> Result<(), WorkerError> {
    for offset in (0..file.size).step_by(PIECE_BYTES) {
        let mut piece = vec![0; (file.size - offset).min(PIECE_BYTES as u64) as usize];
        if host.read(file, offset, &mut piece).is_none() || sink.write_all(&piece).is_err() {
            return Err(unreadable(file));
        }
    }
    Ok(())
}

/// The file's SHA-256. `None` if the file cannot be read, or is too large to be checked at all.
pub fn digest(host: &impl Host, file: &FileRef) -> Option<Digest> {
    if file.size > limits::FILE_BYTES {
        return None;
    }
    let mut hasher = Hasher::default();
    stream(host, file, &mut hasher).ok()?;
    Some(hasher.finish())
}
