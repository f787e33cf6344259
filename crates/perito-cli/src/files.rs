//! Reads files from disk for the core, never further than a limit.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use perito_core::file_set::{FileSet, Files, FolderEntry, GivenFile, ReadError, Source};
use perito_core::limits;
use positioned_io::ReadAt;
use rayon::prelude::*;

use crate::folders::{self, Found};

/// A file larger than this is read in pieces of this size, on all cores.
const PIECE_BYTES: u64 = 2 << 20;

/// The files of one run. A [`GivenFile`]'s id is its position here.
#[derive(Default)]
pub struct DiskFiles(Vec<PathBuf>);

impl DiskFiles {
    /// A file set with these paths as its evidence, and with the signatures that go with them.
    pub fn evidence_set(
        &mut self,
        paths: &[PathBuf],
        signature: Option<&Path>,
    ) -> FileSet<'static> {
        let mut set = FileSet {
            signature: signature.map(|path| self.add_file(path)),
            ..FileSet::default()
        };
        for path in paths {
            if !is_stdin(path) && path.is_dir() {
                set.evidence.push(self.add_folder(path));
                continue;
            }
            set.evidence.push(Source::File(self.add_file(path)));
            for extension in ["sig", "sigstore.json"] {
                let beside = path.with_added_extension(extension);
                if !is_stdin(path) && beside.is_file() {
                    set.signatures.push(self.add_file(&beside));
                }
            }
        }
        set
    }

    /// Adds an argument of `--with`.
    pub fn add_compared(&mut self, path: &Path) -> Result<Source> {
        let metadata = path.metadata().map_err(|error| read_error(path, error))?;
        if metadata.is_dir() {
            return Ok(self.add_folder(path));
        }
        ensure!(
            metadata.is_file(),
            "--with {}: It is read more than once, so it must be a regular file.",
            path.display()
        );
        Ok(Source::File(self.add(path.to_owned(), metadata.len())))
    }

    /// A file whose metadata cannot be read gets the size 0. The error is reported when it is read.
    pub fn add_file(&mut self, path: &Path) -> GivenFile {
        let size = match path.metadata() {
            Ok(metadata) if metadata.is_file() && !is_stdin(path) => metadata.len(),
            _ => 0,
        };
        self.add(path.to_owned(), size)
    }

    fn add_folder(&mut self, folder: &Path) -> Source {
        let mut entries = Vec::new();
        for found in folders::list(folder) {
            entries.push(match found {
                Found::File { path, size } => FolderEntry::File(self.add(path, size)),
                Found::NotAFile(path) => FolderEntry::NotAFile(path.to_string_lossy().into_owned()),
                Found::Unreadable { path, reason } => {
                    FolderEntry::Unreadable(read_error(&path, reason))
                }
            });
        }
        Source::Folder {
            name: folder.to_string_lossy().into_owned(),
            entries,
        }
    }

    fn add(&mut self, path: PathBuf, size: u64) -> GivenFile {
        let file = GivenFile {
            id: self.0.len(),
            name: path.to_string_lossy().into_owned(),
            size,
        };
        self.0.push(path);
        file
    }

    fn path_beside(&self, file: &GivenFile, relative: &str) -> Option<PathBuf> {
        let path = self.0.get(file.id)?;
        if is_stdin(path) {
            return None;
        }
        Some(path.with_file_name(relative))
    }

    fn with_path<T>(
        &self,
        file: &GivenFile,
        read: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, ReadError> {
        let path = self
            .0
            .get(file.id)
            .ok_or_else(|| ReadError::new(&file.name, "there is no such file"))?;
        read(path).map_err(|error| ReadError::new(&file.name, error))
    }
}

impl Files for DiskFiles {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        self.with_path(file, |path| read_path(path, limit))
    }

    fn open(&self, file: &GivenFile) -> Result<Option<Box<dyn Read + '_>>, ReadError> {
        self.with_path(file, |path| -> io::Result<Option<Box<dyn Read>>> {
            if is_stdin(path) {
                return Ok(Some(Box::new(io::stdin())));
            }
            Ok(Some(Box::new(File::open(path)?)))
        })
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        self.with_path(file, |path| {
            let mut start = Vec::with_capacity(length);
            File::open(path)?
                .take(length as u64)
                .read_to_end(&mut start)?;
            Ok(start)
        })
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        self.with_path(file, |path| {
            io::copy(
                &mut io::BufReader::with_capacity(1 << 16, File::open(path)?),
                sink,
            )?;
            Ok(())
        })
    }

    /// Links are left out, so that a folder from someone else cannot point at the user's own files.
    fn list_beside(&self, file: &GivenFile, folder: &str) -> Vec<String> {
        let is_link = |part: &Path| {
            part.file_name().is_some()
                && self
                    .path_beside(file, &part.to_string_lossy())
                    .is_some_and(|path| path.is_symlink())
        };
        if Path::new(folder).ancestors().any(is_link) {
            return Vec::new();
        }
        let Some(folder) = self.path_beside(file, folder) else {
            return Vec::new();
        };
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect()
    }

    fn read_beside(&self, file: &GivenFile, path: &str, limit: u64) -> Option<Vec<u8>> {
        read_path(&self.path_beside(file, path)?, limit).ok()?
    }

    fn open_beside(&self, file: &GivenFile, path: &str) -> Option<Box<dyn Read + '_>> {
        let path: PathBuf = self.path_beside(file, path)?;
        File::open(&path).ok()?;
        Some(Box::new(Reopened { path, offset: 0 }))
    }
}

/// A file that is open only during each read, since a session can have more subagents than a process has
/// open files.
struct Reopened {
    path: PathBuf,
    offset: u64,
}

impl Read for Reopened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count: usize = File::open(&self.path)?.read_at(self.offset, buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a file or standard input. `None` if it is longer than `limit`.
pub fn read_up_to(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
    read_path(path, limit).map_err(|error| read_error(path, error))
}

/// Reads a key, a signer list, a certificate file or a timestamp token.
pub fn read_small(path: &Path) -> Result<Vec<u8>> {
    let limit = limits::TRUST_FILE_BYTES;
    read_up_to(path, limit)?.with_context(|| {
        format!(
            "{} is larger than the limit of {} MiB",
            path.display(),
            limit >> 20
        )
    })
}

fn read_error(path: &Path, reason: impl ToString) -> ReadError {
    ReadError::new(&path.to_string_lossy(), reason)
}

fn read_path(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    if is_stdin(path) {
        return read_stream(io::stdin().lock(), 0, limit);
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        Ok(None)
    } else if size < PIECE_BYTES {
        read_stream(file, size, limit)
    } else {
        read_in_parallel(&file, size).map(Some)
    }
}

/// Most of the time to read a large file is spent on page faults in the new buffer. Several threads
/// can take those at once.
fn read_in_parallel(file: &File, size: u64) -> io::Result<Vec<u8>> {
    let size = usize::try_from(size).map_err(io::Error::other)?;
    // `vec!` aborts the process when memory is short, so the same amount is first reserved by a
    // call that returns an error instead.
    Vec::<u8>::new().try_reserve_exact(size)?;
    let mut bytes = vec![0; size];
    let pieces = bytes.par_chunks_mut(PIECE_BYTES as usize).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at(index as u64 * PIECE_BYTES, piece))?;
    Ok(bytes)
}

/// `expected_size` may be wrong: a pipe has no size, and a file can grow.
fn read_stream(
    mut stream: impl Read,
    expected_size: u64,
    limit: u64,
) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    // One byte more than expected shows whether the stream has ended.
    let mut wanted = expected_size + 1;
    loop {
        bytes.try_reserve_exact(usize::try_from(wanted).map_err(io::Error::other)?)?;
        if (stream.by_ref().take(wanted).read_to_end(&mut bytes)? as u64) < wanted {
            return Ok(Some(bytes));
        }
        let length = bytes.len() as u64;
        if length > limit {
            return Ok(None);
        }
        wanted = (length / 2).max(1 << 16).min(limit + 1 - length);
    }
}
