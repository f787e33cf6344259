//! Finds and reads files, never further than a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use perito_core::{limits, text};
use positioned_io::ReadAt;
use rayon::prelude::*;
use walkdir::WalkDir;

/// A file larger than this is read in pieces of this size.
const PIECE_BYTES: u64 = 2 << 20;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Reads a file or standard input. `None` if it is longer than `limit`.
pub fn read_up_to(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let read = || {
        if is_stdin(path) {
            return read_stream(io::stdin().lock(), 0, limit);
        }
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        match size {
            _ if size > limit => Ok(None),
            ..PIECE_BYTES => read_stream(file, size, limit),
            _ => read_in_parallel(&file, size).map(Some),
        }
    };
    read().with_context(|| cannot_read(path))
}

/// Most of the time goes on the first touch of new memory, and threads can share that.
fn read_in_parallel(file: &File, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; usize::try_from(size).map_err(io::Error::other)?];
    let pieces = bytes.par_chunks_mut(PIECE_BYTES as usize).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at(index as u64 * PIECE_BYTES, piece))?;
    Ok(bytes)
}

/// `size` is only what is expected: a pipe has none, and a file can grow.
fn read_stream(mut stream: impl Read, size: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    const SMALL: u64 = 1 << 20;
    let mut bytes = Vec::new();
    // Room is reserved exactly, since doubling it could ask for twice the limit.
    for end in [size + 1, size.max(SMALL).min(limit) + 1, limit + 1] {
        let room = end.saturating_sub(bytes.len() as u64);
        bytes.try_reserve_exact(usize::try_from(room).map_err(io::Error::other)?)?;
        if (stream.by_ref().take(room).read_to_end(&mut bytes)? as u64) < room {
            return Ok(Some(bytes));
        }
    }
    Ok(None)
}

/// Reads a key, signer list, certificate file or signature.
pub fn read_small(path: &Path) -> Result<Vec<u8>> {
    let limit = limits::TRUST_FILE_BYTES;
    read_up_to(path, limit)?.ok_or_else(|| {
        anyhow!(
            "{} is larger than the limit of {} MiB",
            path.display(),
            limit >> 20
        )
    })
}

pub fn read_small_text(path: &Path) -> Result<String> {
    Ok(text::decode(&read_small(path)?).into_owned())
}

/// Copies a file of any size into `sink`.
pub fn stream(path: &Path, sink: &mut impl io::Write) -> Result<()> {
    let copy = |file| io::copy(&mut io::BufReader::with_capacity(1 << 16, file), sink);
    File::open(path)
        .and_then(copy)
        .map(drop)
        .with_context(|| cannot_read(path))
}

/// The files under a folder that are `wanted`, in the order of their names.
pub fn under(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = Result<PathBuf>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    walk.filter_entry(|entry| entry.file_name() != ".git")
        .filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() || !wanted(entry.path()) => None,
            Ok(entry) if entry.file_type().is_file() => Some(Ok(entry.into_path())),
            // Reading a pipe or a device could wait for ever.
            Ok(entry) => Some(Err(anyhow!(
                "{} is not a regular file",
                entry.path().display()
            ))),
            // A link that loops hides nothing, and a dead one matters only under a wanted name.
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error)
                if error
                    .path()
                    .is_some_and(|path| !path.exists() && !wanted(path)) =>
            {
                None
            }
            Err(error) => Some(Err(anyhow!("{error}"))),
        })
}
