//! Tells that a file has not changed, without reading it.

use std::fs::Metadata;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What changes whenever a file does. A program can set the time of modification, but not the time
/// of the last change.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub length: u64,
    inode: u64,
    changed: SystemTime,
}

impl Stamp {
    /// `None` for a file that is so new that it could change again and keep its time.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        use std::time::Duration;

        let nanoseconds: u32 = metadata.ctime_nsec().try_into().ok()?;
        // A kernel's clock for files ticks every 10 ms at worst. FAT counts in steps of two seconds.
        let tick: Duration = match nanoseconds {
            0 => Duration::from_secs(2),
            _ => Duration::from_millis(25),
        };
        let since_1970 = Duration::new(metadata.ctime().try_into().ok()?, nanoseconds);
        let stamp = Self {
            length: metadata.len(),
            inode: metadata.ino(),
            changed: SystemTime::UNIX_EPOCH.checked_add(since_1970)?,
        };
        (stamp.changed.elapsed().ok()? > tick).then_some(stamp)
    }

    /// Elsewhere, the standard library gives no such time.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }
}
