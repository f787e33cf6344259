//! What the worker needs from the browser.

use crate::protocol::Reply;

/// The browser implements this, and so do the native tests. It is `Sync` because the core reads
/// files on several threads where there are any.
pub trait Host: Sync {
    /// Fills the whole buffer from the file with this id, or returns `None`.
    fn read(&self, file_id: usize, offset: u64, buffer: &mut [u8]) -> Option<()>;
    fn now_millis(&self) -> i64;
    fn reply(&self, reply: Reply);
}
