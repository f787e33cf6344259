//! Perito's private files, and reading where a missing file is normal.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use perito_core::{Digest, Hasher};
use perito_session::Output;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::destination::{self, FileKind, folder_of};
use crate::error::{AtPath, Result};

/// Creates a folder and its parents, for their owner alone.
pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}

/// Opens a file for reading and appending. A new one is for its owner alone.
pub(crate) fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    create_private_folder(folder_of(path))?;
    options
        .read(true)
        .append(true)
        .create(true)
        .open(path)
        .at(path)
}

/// `None` if there is no such file.
pub(crate) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).at(path),
    }
}

/// The last `length` bytes of a plain file, and whether that is all of it.
pub(crate) fn read_end(path: &Path, length: u64) -> io::Result<(Vec<u8>, bool)> {
    // Opening a named pipe would wait for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(length)))?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok((bytes, metadata.len() <= length))
}

/// The digest and the length of a plain file as it is now.
pub(crate) fn digest(path: &Path) -> io::Result<(Digest, u64)> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut hasher = Hasher::default();
    let length = io::copy(&mut File::open(path)?.take(metadata.len()), &mut hasher)?;
    Ok((hasher.finish(), length))
}

/// Stores a value for a later hook, in one step.
pub(crate) fn store(path: &Path, value: &impl Serialize) -> Result<()> {
    destination::write(path, FileKind::Private, &serde_json::to_vec(value)?)
}

/// `None` if nothing usable was stored.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// The end of a file as text. `None` if it cannot be read.
pub(crate) fn read_output(path: &Path, length: u64) -> Option<Output> {
    let (bytes, is_whole) = read_end(path, length).ok()?;
    Some(Output {
        lacks_start: !is_whole,
        ..Output::whole(String::from_utf8_lossy(&bytes))
    })
}
