//! Reads the page's files in pieces.

use std::io::Write;

use perito_core::{Digest, Hasher, limits};

use crate::protocol::{FileRef, Reply};

const PIECE_BYTES: usize = 8 << 20;

/// What the worker needs of the browser. Tests bring their own.
pub trait Host {
    /// Fills the whole buffer, or fails.
    fn read(&self, file: &FileRef, offset: u64, buffer: &mut [u8]) -> Option<()>;
    fn now_millis(&self) -> i64;
    fn reply(&self, reply: Reply);
}

fn unreadable(file: &FileRef) -> String {
    format!(
        "{} cannot be read. If it was moved or changed, choose it again.",
        file.name
    )
}

/// Reads at most the first `limit` bytes, and tells how many it has after each piece.
pub fn read(
    host: &impl Host,
    file: &FileRef,
    limit: u64,
    progress: impl Fn(u64),
) -> Result<Vec<u8>, String> {
    let mut bytes = vec![0; file.size.min(limit) as usize];
    let mut offset = 0;
    for piece in bytes.chunks_mut(PIECE_BYTES) {
        host.read(file, offset, piece)
            .ok_or_else(|| unreadable(file))?;
        offset += piece.len() as u64;
        progress(offset);
    }
    Ok(bytes)
}

/// Copies a file of any size into `sink`.
pub fn stream(host: &impl Host, file: &FileRef, sink: &mut impl Write) -> Result<(), String> {
    for offset in (0..file.size).step_by(PIECE_BYTES) {
        let mut piece = vec![0; (file.size - offset).min(PIECE_BYTES as u64) as usize];
        host.read(file, offset, &mut piece)
            .and_then(|()| sink.write_all(&piece).ok())
            .ok_or_else(|| unreadable(file))?;
    }
    Ok(())
}

/// `None` for a file that cannot be read, or is past the limit and so is refused unread.
pub fn digest(host: &impl Host, file: &FileRef) -> Option<Digest> {
    let mut hasher = Hasher::default();
    (file.size <= limits::FILE_BYTES && stream(host, file, &mut hasher).is_ok())
        .then(|| hasher.finish())
}
