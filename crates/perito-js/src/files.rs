//! Reads the caller's arrays of bytes for the core. They stay in JavaScript's memory until they are needed.

use std::io::{self, Read, Write};

use js_sys::{Array, Uint8Array};
use perito_core::file_set::{FileSet, Files, GivenFile, ReadError, Source};
use wasm_bindgen::JsCast;

pub struct GivenBytes {
    arrays: Array,
    /// The files beside a transcript: each one's path from the transcript's folder, and its index.
    beside: Vec<(String, usize)>,
}

impl GivenBytes {
    pub fn new(arrays: Array, beside: Vec<(String, usize)>) -> Self {
        Self { arrays, beside }
    }

    /// The set whose only evidence is the first array.
    pub fn input(&self, name: Option<&str>, with_sha256: bool) -> FileSet<'static> {
        FileSet {
            evidence: vec![Source::File(self.file(0, name.unwrap_or("input")))],
            with_sha256,
            ..FileSet::default()
        }
    }

    pub fn file(&self, id: usize, name: &str) -> GivenFile {
        GivenFile {
            id,
            name: name.to_owned(),
            size: self.array(id).length().into(),
        }
    }

    pub fn bytes(&self, id: usize) -> Vec<u8> {
        self.array(id).to_vec()
    }

    fn array(&self, id: usize) -> Uint8Array {
        self.arrays
            .get(id as u32)
            .dyn_into()
            .unwrap_or_else(|_| Uint8Array::new_with_length(0))
    }

    fn reader(&self, id: usize) -> ArrayReader {
        ArrayReader {
            array: self.array(id),
            offset: 0,
        }
    }
}

impl Files for GivenBytes {
    fn read(&self, file: &GivenFile, limit: u64) -> Result<Option<Vec<u8>>, ReadError> {
        Ok((file.size <= limit).then(|| self.bytes(file.id)))
    }

    fn open(&self, file: &GivenFile) -> Result<Option<Box<dyn Read + '_>>, ReadError> {
        Ok(Some(Box::new(self.reader(file.id))))
    }

    fn read_start(&self, file: &GivenFile, length: usize) -> Result<Vec<u8>, ReadError> {
        Ok(self
            .array(file.id)
            .subarray(0, u32::try_from(length).unwrap_or(u32::MAX))
            .to_vec())
    }

    fn copy_to(&self, file: &GivenFile, sink: &mut dyn Write) -> Result<(), ReadError> {
        io::copy(&mut self.reader(file.id), sink)
            .map(drop)
            .map_err(|error| ReadError::new(&file.name, error))
    }

    fn list_beside(&self, _: &GivenFile, folder: &str) -> Vec<String> {
        let folder: &str = if folder == "." { "" } else { plain(folder) };
        let in_folder = |(path, _): &(String, usize)| {
            let (own, name) = plain(path).rsplit_once('/').unwrap_or(("", plain(path)));
            (own == folder).then(|| name.to_owned())
        };
        let mut names: Vec<String> = self.beside.iter().filter_map(in_folder).collect();
        names.sort();
        names
    }

    fn read_beside(&self, _: &GivenFile, path: &str, limit: u64) -> Option<Vec<u8>> {
        let (_, id) = self
            .beside
            .iter()
            .find(|(own, _)| plain(own) == plain(path))?;
        self.read(&self.file(*id, path), limit).ok()?
    }
}

fn plain(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches('/')
}

struct ArrayReader {
    array: Uint8Array,
    offset: u32,
}

impl Read for ArrayReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece: Uint8Array = self
            .array
            .subarray(self.offset, self.offset.saturating_add(buffer.len() as u32));
        let Some(target) = buffer.get_mut(..piece.length() as usize) else {
            return Ok(0);
        };
        piece.copy_to(target);
        self.offset += piece.length();
        Ok(target.len())
    }
}
