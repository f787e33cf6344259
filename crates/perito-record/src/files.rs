//! Reading and writing files: privately, atomically, or where a missing file is normal.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use perito_core::{Digest, Hasher};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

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

/// A file beside `path` that holds these bytes, for its owner alone, ready to be renamed to `path`.
pub(crate) fn staged(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path)).at(path)?;
    file.write_all(bytes).at(path)?;
    Ok(file)
}

/// Replaces a file in the project in one step. It keeps its permissions, and a link stays a link.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(path)).at(path)?;
    let file = staged(path, bytes)?;
    match fs::metadata(path) {
        Ok(old) => file.as_file().set_permissions(old.permissions()).at(path)?,
        #[cfg(unix)]
        Err(_) => file
            .as_file()
            .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))
            .at(path)?,
        #[cfg(not(unix))]
        Err(_) => {}
    }
    file.as_file().sync_all().at(path)?;
    file.persist(path).map_err(io::Error::from).at(path)?;
    Ok(())
}

/// Makes sure that [`replace`] can write a file. Returns its real path.
pub(crate) fn check_writable(path: &Path) -> Result<PathBuf> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into()).at(path);
    }
    fs::create_dir_all(folder_of(path)).at(path)?;
    staged(path, b"")?;
    Ok(fs::canonicalize(folder_of(path))
        .at(path)?
        .join(path.file_name().unwrap_or_default()))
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
    create_private_folder(folder_of(path))?;
    staged(path, &serde_json::to_vec(value)?)?
        .persist(path)
        .map_err(io::Error::from)
        .at(path)?;
    Ok(())
}

/// `None` if nothing usable was stored.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
