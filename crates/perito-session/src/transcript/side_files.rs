//! The files that an agent keeps beside a transcript.

use std::io::Cursor;

use super::stream::Stream;

/// Reads files in the folder that holds a transcript. Paths are relative to that folder, and use `/`.
/// They may start with `..`, since Codex keeps the parts of one session in the folders of several days.
pub trait SideFiles {
    /// The names of the regular files in a folder. Empty if there is no such folder.
    fn list(&self, folder: &str) -> Vec<String>;

    /// `None` if the file cannot be read, or is too large.
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    /// Opens a file of any size. `None` if it cannot be read.
    fn open(&self, path: &str) -> Option<Stream<'_>> {
        Some(Box::new(Cursor::new(self.read(path)?)))
    }
}

/// For a transcript that was given by itself.
pub struct NoSideFiles;

impl SideFiles for NoSideFiles {
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, _path: &str) -> Option<Vec<u8>> {
        None
    }
}

/// Whether a name from a transcript is safe as one part of a path: it cannot lead out of a folder.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.contains(['/', '\\', ':'])
        && !name.contains(char::is_control)
}
