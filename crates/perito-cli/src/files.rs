//! Reads files from disk for the core, never further than a limit.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use perito_core::file_set::{FileSet, Files, FolderEntry, GivenFile, ReadError, Source};
use perito_core::limits;
use positioned_io::ReadAt;
use rayon::prelude::*;

use crate::database::{self, Database};
use crate::folders::{self, Found};

/// A file larger than this is read in pieces of this size, on all cores.
const PIECE_BYTES: u64 = 2 << 20;

/// The files of one run. A [`GivenFile`]'s id is its position here.
#[derive(Default)]
pub struct DiskFiles {
    paths: Vec<PathBuf>,
    /// Whether a database stands for its sessions. Where evidence is verified, none is opened.
    opens_databases: bool,
}

impl DiskFiles {
    pub fn for_review() -> Self {
        Self {
            paths: Vec::new(),
            opens_databases: true,
        }
    }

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
            if self.opens_databases && database::is_database(path) {
                set.evidence.push(Source::Folder {
                    name: path.to_string_lossy().into_owned(),
                    entries: self.add_sessions(path),
                });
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
            _ => self
                .session_at(path)
                .map_or(0, |(database, id)| database.size_of(id)),
        };
        self.add(path.to_owned(), size)
    }

    fn add_sessions(&mut self, path: &Path) -> Vec<FolderEntry> {
        let add_all = |database: Database| {
            let mut entries = Vec::new();
            for session in database.main_sessions()? {
                let size: u64 = database.size_of(&session.id);
                entries.push(FolderEntry::File(self.add(session.path, size)));
            }
            Ok(entries)
        };
        Database::open(path)
            .and_then(add_all)
            .unwrap_or_else(|error| vec![FolderEntry::Unreadable(read_error(path, error))])
    }

    /// The database and the id, if this is the path of a session in one.
    fn session_at<'a>(&self, path: &'a Path) -> Option<(Database, &'a str)> {
        let (database, id) = database::session_at(path).filter(|_| self.opens_databases)?;
        Some((Database::open(&database).ok()?, id))
    }

    fn database_of(&self, file: &GivenFile) -> Option<Database> {
        Some(self.session_at(self.paths.get(file.id)?)?.0)
    }

    fn open_path(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        if self.opens_databases {
            database::open_file_or_session(path)
        } else {
            Ok(Box::new(File::open(path)?))
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Source {
        let mut entries = Vec::new();
        for found in folders::list(folder) {
            entries.push(match found {
                Found::File { path, .. }
                    if self.opens_databases && database::is_opencodes(&path) =>
                {
                    entries.extend(self.add_sessions(&path));
                    continue;
                }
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
            id: self.paths.len(),
            name: path.to_string_lossy().into_owned(),
            size,
        };
        self.paths.push(path);
        file
    }

    fn path_beside(&self, file: &GivenFile, relative: &str) -> Option<PathBuf> {
        let path = self.paths.get(file.id)?;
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
            .paths
            .get(file.id)
            .ok_or_else(|| ReadError::new(&file.name, "there is no such file"))?;
        read(path).map_err(|error| ReadError::new(&file.name, error))
    }
}

impl Files for DiskFiles {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        self.with_path(file, |path| match self.session_at(path) {
            Some((database, id)) => read_stream(database.export(id)?, 0, limit),
            None => read_path(path, limit),
        })
    }

    fn open(&self, file: &GivenFile) -> Result<Option<Box<dyn Read + '_>>, ReadError> {
        self.with_path(file, |path| -> io::Result<Option<Box<dyn Read>>> {
            if is_stdin(path) {
                return Ok(Some(Box::new(io::stdin())));
            }
            self.open_path(path).map(Some)
        })
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        self.with_path(file, |path| {
            let mut start = Vec::with_capacity(length);
            self.open_path(path)?
                .take(length as u64)
                .read_to_end(&mut start)?;
            Ok(start)
        })
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        self.with_path(file, |path| {
            io::copy(
                &mut io::BufReader::with_capacity(1 << 16, self.open_path(path)?),
                sink,
            )?;
            Ok(())
        })
    }

    /// Links are left out, so that a folder from someone else cannot point at the user's own files.
    fn list_beside(&self, file: &GivenFile, folder: &str) -> Vec<String> {
        if let Some(database) = self.database_of(file) {
            return database.subagents().unwrap_or_default();
        }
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
        if let Some(database) = self.database_of(file) {
            let mut export = database.export(path).ok()?;
            let mut start: Vec<u8> = Vec::new();
            let length = export
                .by_ref()
                .take(PIECE_BYTES)
                .read_to_end(&mut start)
                .ok()?;
            let rest: Box<dyn Read> = if (length as u64) < PIECE_BYTES {
                Box::new(io::empty())
            } else {
                Box::new(export)
            };
            return Some(Box::new(io::Cursor::new(start).chain(rest)));
        }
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
