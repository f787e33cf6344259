//! How a host describes files to the core, and reads them for it. The core opens no file itself.

use std::io::{Cursor, Read, Write};

use perito_encoding::limits;
use perito_session::transcript::SideFiles;

/// A file that the host can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenFile {
    /// Whatever the host needs to find the file again.
    pub id: usize,
    /// Its path as the user gave it. A file in a folder starts with the folder's name.
    pub name: String,
    /// Its size in bytes, or 0 for a stream that can be read only once, such as standard input.
    pub size: u64,
}

/// One path that the user gave.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file that the user named.
    File(GivenFile),
    /// A folder, with everything under it in the order of the names.
    Folder {
        /// Its path as the user gave it.
        name: String,
        /// What is under it, at any depth.
        entries: Vec<FolderEntry>,
    },
}

/// Something under a folder.
#[derive(Clone, Debug)]
pub enum FolderEntry {
    /// A regular file.
    File(GivenFile),
    /// The name of a dead link, a pipe or a device. Reading a pipe could wait for ever.
    NotAFile(String),
    /// A file or a subfolder that the host could not look at.
    Unreadable(ReadError),
}

/// A file could not be read. This says nothing about the evidence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {name}: {reason}")]
pub struct ReadError {
    /// The file's name.
    pub name: String,
    /// The reason, as the host gives it.
    pub reason: String,
}

impl ReadError {
    /// The error for the file of this name.
    pub fn new(name: &str, reason: impl ToString) -> Self {
        Self {
            name: name.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// Reads files for the core. Several threads may call it at once.
pub trait Files: Sync {
    /// Reads a whole file. `None` if it is longer than `limit` bytes.
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError>;

    /// Opens a file that need not fit in memory. `None` if it is too large for this host.
    fn open(&self, file: &GivenFile) -> Result<Option<Box<dyn Read + '_>>, ReadError> {
        match self.read(file, limits::FILE_BYTES)? {
            Some(bytes) => Ok(Some(Box::new(Cursor::new(bytes)))),
            None => Ok(None),
        }
    }

    /// Reads the first `length` bytes of a file, or all of a shorter one.
    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError>;

    /// Writes a file of any size into `sink`.
    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError>;

    /// The names of the regular files in a folder that lies beside a file. `folder` is a relative path
    /// with `/` between its parts, and may start with `.` or `..`. Agents keep parts of a session there.
    fn list_beside(&self, _file: &GivenFile, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    /// Reads a file that [`list_beside`](Self::list_beside) named, by its path from the folder that
    /// holds `file`. `None` if it cannot be read or is longer than `limit` bytes.
    fn read_beside(&self, _file: &GivenFile, _path: &str, _limit: u64) -> Option<Vec<u8>> {
        None
    }

    /// As [`read_beside`](Self::read_beside), for a file that need not fit in memory.
    fn open_beside(&self, file: &GivenFile, path: &str) -> Option<Box<dyn Read + '_>> {
        let bytes: Vec<u8> = self.read_beside(file, path, limits::FILE_BYTES)?;
        Some(Box::new(Cursor::new(bytes)))
    }
}

/// The files that lie beside one file.
pub(super) struct Beside<'a> {
    pub files: &'a dyn Files,
    pub file: &'a GivenFile,
}

impl SideFiles for Beside<'_> {
    fn list(&self, folder: &str) -> Vec<String> {
        self.files.list_beside(self.file, folder)
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.files.read_beside(self.file, path, limits::FILE_BYTES)
    }

    fn open(&self, path: &str) -> Option<Box<dyn Read + '_>> {
        self.files.open_beside(self.file, path)
    }
}

/// Files that are already in memory.
#[derive(Default)]
pub struct MemoryFiles(Vec<Vec<u8>>);

impl MemoryFiles {
    /// Takes a file's contents, and returns what stands for it in a file set.
    pub fn add(&mut self, name: &str, bytes: Vec<u8>) -> GivenFile {
        let file = GivenFile {
            id: self.0.len(),
            name: name.to_owned(),
            size: bytes.len() as u64,
        };
        self.0.push(bytes);
        file
    }

    fn contents(&self, file: &GivenFile) -> Result<&[u8], ReadError> {
        match self.0.get(file.id) {
            Some(bytes) => Ok(bytes),
            None => Err(ReadError::new(&file.name, "there is no such file")),
        }
    }
}

impl Files for MemoryFiles {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        let bytes = self.contents(file)?;
        Ok((bytes.len() as u64 <= limit).then(|| bytes.to_vec()))
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        let bytes = self.contents(file)?;
        Ok(bytes.get(..length).unwrap_or(bytes).to_vec())
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        sink.write_all(self.contents(file)?)
            .map_err(|error| ReadError::new(&file.name, error))
    }
}
