//! A text file of the project that others write too. Editing it keeps every other byte.

use std::path::PathBuf;

use perito_core::text;

use crate::destination::{self, FileKind, Refusal};
use crate::error::{Error, Result};
use crate::files;
use crate::project::Project;

pub(crate) struct TextFile {
    pub path: PathBuf,
    /// `None` if there is no such file.
    bytes: Option<Vec<u8>>,
    /// Its path in the project, if it was read from git because a sparse checkout leaves it off the disk.
    off_the_disk: Option<String>,
}

impl TextFile {
    pub fn in_project(project: &Project, relative: &str) -> Result<Self> {
        let mut file = Self::at(project.root().join(relative))?;
        let git = project.git();
        if file.bytes.is_none() && git.leaves_off_the_disk(relative)? {
            file.bytes = Some(git.run_for_bytes("cat-file", &["blob", &format!(":{relative}")])?);
            file.off_the_disk = Some(relative.to_owned());
        }
        Ok(file)
    }

    pub fn at(path: PathBuf) -> Result<Self> {
        // A link to a pipe or a device could be read for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            let reason = Refusal::NotAFile;
            return Err(Error::NotWritten { path, reason });
        }
        Ok(Self {
            bytes: files::read_if_there(&path)?,
            off_the_disk: None,
            path,
        })
    }

    pub fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    /// Empty if there is no such file.
    pub fn text(&self) -> String {
        text::decode(self.bytes()).into_owned()
    }

    /// Whether [`text`](Self::text) has all that the file has. It has not if a byte was not UTF-8.
    pub fn is_well_encoded(&self) -> bool {
        let (mark, encoding) = self.encoding();
        [mark, &encoding.encode(&self.text())].concat() == self.bytes()
    }

    /// Finds out whether writing would be refused.
    pub fn check_writable(&self) -> Result<()> {
        if let Some(relative) = &self.off_the_disk {
            let folder = relative.rsplit_once('/').map_or(".", |(folder, _)| folder);
            return Err(Error::NotWritten {
                path: self.path.clone(),
                reason: Refusal::OffTheDisk(folder.to_owned()),
            });
        }
        destination::check(&self.path, FileKind::Shared).map(drop)
    }

    /// Adds a line, in the file's own encoding and with its kind of line end.
    pub fn append_line(&self, line: &str) -> Result<()> {
        let text = self.text();
        let line_end = line_end_of(&text);
        let is_line_open = !text.is_empty() && !text.ends_with('\n');
        let added = format!(
            "{}{line}{line_end}",
            if is_line_open { line_end } else { "" }
        );
        let (_, encoding) = self.encoding();
        self.write_bytes(&[self.bytes(), &encoding.encode(&added)].concat())
    }

    /// Replaces the text, and keeps the encoding.
    pub fn write(&self, text: &str) -> Result<()> {
        let (mark, encoding) = self.encoding();
        self.write_bytes(&[mark, &encoding.encode(text)].concat())
    }

    fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.check_writable()?;
        destination::write(&self.path, FileKind::Shared, bytes)
    }

    fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }

    /// The file's byte order mark, and the encoding that it stands for.
    fn encoding(&self) -> (&'static [u8], Encoding) {
        match self.bytes() {
            [0xFF, 0xFE, ..] => (b"\xFF\xFE", Encoding::Utf16(u16::to_le_bytes)),
            [0xFE, 0xFF, ..] => (b"\xFE\xFF", Encoding::Utf16(u16::to_be_bytes)),
            [0xEF, 0xBB, 0xBF, ..] => (b"\xEF\xBB\xBF", Encoding::Utf8),
            _ => (b"", Encoding::Utf8),
        }
    }
}

pub(crate) fn line_end_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

enum Encoding {
    Utf8,
    /// With the function that gives a code unit's bytes in the file's order.
    Utf16(fn(u16) -> [u8; 2]),
}

impl Encoding {
    fn encode(&self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16(to_bytes) => text.encode_utf16().flat_map(to_bytes).collect(),
        }
    }
}
