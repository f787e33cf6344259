//! Reads the user's files for the core, and reports how far a check has come.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use perito_core::file_set::{Files, GivenFile, ReadError};

use super::host::Host;
use crate::protocol::{FileRef, Job, Reply};

/// Files are read in pieces of this size, so that the browser never holds a second whole copy.
const PIECE_BYTES: usize = 8 << 20;

pub struct HostFiles<'a> {
    host: &'a dyn Host,
    /// The size of all files of the check. `None` if progress is not to be reported.
    total_bytes: Option<u64>,
    bytes_read: AtomicU64,
    last_percent: AtomicU8,
    /// The files of the check by their paths, for finding those that lie beside a transcript.
    by_path: BTreeMap<&'a str, &'a FileRef>,
    read_beside_others: Mutex<Vec<usize>>,
}

impl<'a> HostFiles<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self {
            host,
            total_bytes: None,
            bytes_read: AtomicU64::new(0),
            last_percent: AtomicU8::new(0),
            by_path: BTreeMap::new(),
            read_beside_others: Mutex::default(),
        }
    }

    pub fn for_job(host: &'a dyn Host, job: &'a Job) -> Self {
        let files = job.files.iter().map(|(file, _)| file);
        Self {
            total_bytes: Some(files.clone().map(|file| file.size).sum()),
            by_path: files.map(|file| (file.name.as_str(), file)).collect(),
            ..Self::new(host)
        }
    }

    /// The ids of the files that were read as parts of a transcript's session.
    pub fn read_beside_others(&self) -> Vec<usize> {
        self.read_beside_others
            .lock()
            .map(|ids| ids.clone())
            .unwrap_or_default()
    }

    fn fill(&self, file: &GivenFile, offset: u64, piece: &mut [u8]) -> Result<(), ReadError> {
        match self.host.read(file.id, offset, piece) {
            Some(()) => Ok(()),
            None => Err(ReadError::new(
                &file.name,
                "it may have been moved or changed, so choose it again",
            )),
        }
    }

    /// Reads the first `length` bytes. After each piece, `on_progress` gets the count so far.
    fn read_in_pieces(
        &self,
        file: &GivenFile,
        length: u64,
        on_progress: impl Fn(u64),
    ) -> Result<Vec<u8>, ReadError> {
        let mut bytes = vec![0; file.size.min(length) as usize];
        let mut offset = 0;
        for piece in bytes.chunks_mut(PIECE_BYTES) {
            self.fill(file, offset, piece)?;
            offset += piece.len() as u64;
            on_progress(offset);
        }
        Ok(bytes)
    }

    fn report_progress(&self, bytes_done: u64, file: &GivenFile) {
        let Some(total_bytes) = self.total_bytes else {
            return;
        };
        let percent = (bytes_done * 100 / total_bytes.max(1)).min(99) as u8;
        if self.last_percent.swap(percent, Ordering::Relaxed) != percent {
            self.host.reply(Reply::Progress(percent, file.name.clone()));
        }
    }
}

impl Files for HostFiles<'_> {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        if file.size > limit {
            return Ok(None);
        }
        let before = self.bytes_read.fetch_add(file.size, Ordering::Relaxed);
        // Reading a file takes about a third of the time. The rest goes to checking it.
        let on_progress = |read| self.report_progress(before + read / 3, file);
        Ok(Some(self.read_in_pieces(file, file.size, on_progress)?))
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        self.read_in_pieces(file, length as u64, |_| {})
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        for offset in (0..file.size).step_by(PIECE_BYTES) {
            let mut piece = vec![0; (file.size - offset).min(PIECE_BYTES as u64) as usize];
            self.fill(file, offset, &mut piece)?;
            sink.write_all(&piece)
                .map_err(|error| ReadError::new(&file.name, error))?;
        }
        Ok(())
    }

    fn list_beside(&self, file: &GivenFile, folder: &str) -> Vec<String> {
        let mut folder = path_beside(file, folder);
        if !folder.is_empty() {
            folder.push('/');
        }
        let from_folder = self.by_path.range(folder.as_str()..);
        from_folder
            .map_while(|(path, _)| path.strip_prefix(&folder))
            .filter(|name| !name.contains('/'))
            .map(str::to_owned)
            .collect()
    }

    fn read_beside(&self, file: &GivenFile, path: &str, limit: u64) -> Option<Vec<u8>> {
        let found = *self.by_path.get(path_beside(file, path).as_str())?;
        self.read_beside_others.lock().ok()?.push(found.id);
        self.read(&found.into(), limit).ok()?
    }
}

fn path_beside(file: &GivenFile, relative: &str) -> String {
    let mut parts: Vec<&str> = file.name.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
