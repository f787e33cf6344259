//! The messages between the page and its workers.

use std::rc::Rc;

use perito_core::report::Citation;
use perito_core::story::{ChainSegment, Filter, Row};
use perito_core::{Digest, Policy, Profile, Report};
use serde::{Deserialize, Serialize};

/// How many rows of a story are drawn at once.
pub const ROWS_PER_PAGE: usize = 40;

/// A file that the page was given. Its contents stay with the browser until the worker reads them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRef {
    pub id: usize,
    /// With its path, if it came in a folder.
    pub name: String,
    pub size: u64,
    pub origin: Origin,
    /// Files that arrived together share this number, and later ones have a greater one.
    pub delivery: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Dropped, picked or pasted by itself or with other files.
    Loose,
    Folder,
    Sample,
    /// Picked as something to hold the evidence against.
    Comparison,
    /// Picked as a key, signer list or certificate.
    Trust,
}

/// What a file is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Evidence,
    Ledger,
    Signature,
    Other,
    /// With any remarks on it, such as lines that trust nobody.
    Trust(Vec<Trusted>, Vec<String>),
}

/// One thing that the receiver can trust.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trusted {
    /// A line of a signer list.
    Signer(String),
    /// A list, by its file's name, that names nobody and so trusts nobody.
    EmptyList(String),
    Certificate {
        name: String,
        fingerprint: Digest,
        der: Vec<u8>,
    },
}

/// Everything that decides the results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub files: Vec<(FileRef, Purpose)>,
    pub trusted: Vec<Trusted>,
    pub policy: Policy,
    pub profile: Option<Profile>,
}

/// Where a page of rows should lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seek {
    Offset(usize),
    Place(Citation),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Sort(Vec<FileRef>),
    /// Asks for the SHA-256 of each file. A second worker answers, on another core.
    Hash(Vec<FileRef>),
    Verify(Job),
    /// Makes the story of one result the current one. Only one is kept, so the file is read again.
    Open(Job, Address),
    Rows(Filter, Seek),
}

/// One piece of evidence: its file, and its place among that file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub file: usize,
    pub piece: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub reports: Vec<(Address, Rc<Report>)>,
    /// Files that gave no result and bear on none.
    pub unused: Vec<String>,
    /// Why some files could not be read.
    pub unreadable: Vec<String>,
}

impl Results {
    /// Whether this file gave a result of its own.
    pub fn is_about(&self, file: &FileRef) -> bool {
        self.reports
            .iter()
            .any(|(address, _)| address.file == file.id)
    }
}

/// What is known of a result beyond its report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub has_story: bool,
    pub chain_segments: Vec<ChainSegment>,
    /// The timestamp token, with the OpenSSL command that checks it.
    pub token: Option<(Vec<u8>, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowPage {
    pub rows: Vec<Row>,
    /// Of the first row, among those that pass the filter.
    pub offset: usize,
    pub total: usize,
    /// The row that holds the place which was sought.
    pub sought: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// How far the work has come, in percent, and with which file.
    Progress(u8, String),
    Sorted(Vec<(FileRef, Purpose)>),
    /// By file id, for those that could be read.
    Hashed(Vec<(usize, Digest)>),
    Verified(Results),
    Opened(Details),
    Rows(RowPage),
    Failed(String),
}

/// A request, or a reply to it. A reply to anything but the latest request of its kind is stale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticketed<T> {
    pub ticket: usize,
    pub message: T,
}

/// The name under which a timestamp token is saved.
pub const TOKEN_FILE: &str = "timestamp.tsr";
