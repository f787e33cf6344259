//! The messages between the page and its workers.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use perito_core::file_set::{GivenFile, ReadError};
use perito_core::report::{Citation, Settings};
use perito_core::story::{
    Annotations, ChainSegment, Ending, Filter, Hit, Item, Row, Timeline, Turn,
};
use perito_core::{Digest, Policy, Profile, Report, Timestamp};
use serde::{Deserialize, Serialize};

use crate::trusted::{TrustContents, Trusted};

/// A story's rows are sent and drawn in blocks of this many.
pub const ROWS_PER_BLOCK: usize = 20;

/// The name under which a timestamp token is saved.
pub const TOKEN_FILE: &str = "timestamp.tsr";

/// A file that the page was given. The browser keeps its contents until a worker reads them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRef {
    pub id: usize,
    /// The file's name, with its path if it came in a folder.
    pub name: String,
    pub size: u64,
    pub origin: Origin,
}

impl From<&FileRef> for GivenFile {
    fn from(file: &FileRef) -> Self {
        Self {
            id: file.id,
            name: file.name.clone(),
            size: file.size,
        }
    }
}

/// How a file reached the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Dropped, picked or pasted by itself or with other files.
    Loose,
    Folder,
    Sample,
    /// Picked with “Compare with a file”, for this result alone.
    Comparison(Address),
    /// Picked with “Load keys or certificates”. Only these are trusted without a further click.
    Trust,
}

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Evidence,
    /// Evidence in itself, which may also disclose what a packet withholds.
    Ledger,
    Signature,
    /// A file that one result must match, as with `--with`.
    Compared,
    /// A key or certificate, which is offered. In a folder it is also checked by the folder's rules,
    /// so that a `record.json` whose content was replaced by a key is reported.
    Trust,
    /// An agent's transcript. It is compared with the evidence, and reviewed if it matches none.
    Transcript,
    /// A project's policy, whose conditions are offered.
    Policy,
    /// Anything else, such as a report. It is compared with the evidence.
    Other,
}

/// Whether these files are to be reviewed: there is a transcript among them, and nothing to verify.
pub fn has_only_transcripts(files: &[(FileRef, Purpose)]) -> bool {
    let has = |wanted: Purpose| files.iter().any(|(_, purpose)| *purpose == wanted);
    has(Purpose::Transcript) && !has(Purpose::Evidence) && !has(Purpose::Ledger)
}

/// One delivery of files, divided by what each file is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Classified {
    /// Evidence, and the files that may go with it.
    pub files: Vec<(FileRef, Purpose)>,
    /// Keys, signer lists and certificates.
    pub trust_files: Vec<(FileRef, TrustContents)>,
    pub policies: Vec<PolicyOffer>,
    /// Files that are not what they were picked as, each with the reason.
    pub refused: Vec<(FileRef, String)>,
}

/// The conditions in a project's policy file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyOffer {
    pub file: FileRef,
    pub policy: Policy,
}

/// Everything that decides the results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub files: Vec<(FileRef, Purpose)>,
    pub trusted: Vec<Trusted>,
    pub conditions: Conditions,
}

/// What the user has set under "Your conditions".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub policy: Policy,
    pub profile: Option<Profile>,
    /// The time at which to judge keys, if not now.
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Classify(Vec<FileRef>),
    /// Asks for the SHA-256 of each file. A second worker answers, on another core.
    Hash(Vec<FileRef>),
    Verify(Job),
    /// Loads one result's story. The worker keeps only one story, so it reads the file again.
    Open(Job, Address),
    Story(Question),
}

/// Something to ask of the story that is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// The block of rows with this number.
    Block(usize),
    /// The row that a citation points to.
    Find(Citation),
    Search(Filter),
    /// The turns from the one at this offset.
    Turns(usize),
    /// How the file at this path changed.
    Changes(String),
}

/// Each answer repeats its question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Block(usize, Vec<Rc<Step>>),
    Found(Citation, Option<usize>),
    Hits(Hits),
    Turns(usize, Vec<Turn>),
    Changes(String, FileChanges),
}

/// Identifies one piece of evidence. A file of envelopes holds several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// The file's id.
    pub file: usize,
    /// The index among the file's pieces of evidence.
    pub piece: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub reports: Vec<(Address, Rc<Report>)>,
    pub unused: Vec<UnusedFile>,
    pub unreadable: Vec<UnreadableFile>,
    /// For each signature and compared file, by id: the ids of the evidence that it bears on.
    pub bears_on: BTreeMap<usize, Vec<usize>>,
    /// The ids of the files that were read as parts of a transcript's session.
    pub session_parts: HashSet<usize>,
    pub settings: Settings,
}

/// A file that the browser would not read, as happens once it has changed on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnreadableFile {
    pub id: usize,
    pub name: String,
    pub reason: String,
}

/// A file that is not evidence, and matched none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnusedFile {
    pub id: usize,
    pub name: String,
    /// The core's message about what the file is. `None` where the user needs no explanation, as
    /// for the other files of a folder.
    pub reason: Option<String>,
}

impl Results {
    pub fn each_report(&self) -> impl Iterator<Item = &Report> {
        self.reports.iter().map(|(_, report)| &**report)
    }

    /// The ids of the files that gave a result of their own.
    pub fn file_ids(&self) -> HashSet<usize> {
        let addresses = self.reports.iter().map(|(address, _)| address);
        addresses.map(|address| address.file).collect()
    }

    pub fn index_of(&self, wanted: Address) -> Option<usize> {
        self.reports
            .iter()
            .position(|(address, _)| *address == wanted)
    }
}

/// What is known of a result beyond its report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    /// How many rows its story has.
    pub row_count: usize,
    /// The first turns of the story, each with the start of its request and of its closing words.
    pub turns: Vec<Turn>,
    pub turn_count: usize,
    pub has_several_cases: bool,
    pub ending: Ending,
    pub timeline: Timeline,
    /// By a changed file's path, the indexes of the findings about its lines.
    pub findings_by_file: BTreeMap<String, Vec<usize>>,
    pub chain_segments: Vec<ChainSegment>,
    pub token: Option<Token>,
}

/// A timestamp token, which the user can check with another tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub der: Vec<u8>,
    /// The command that checks the token once it is saved as [`TOKEN_FILE`].
    pub openssl_command: String,
}

/// A row of the story, with what the review says of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub row: Row,
    pub annotations: Annotations,
    /// Whether it is the first of its turn.
    pub starts_section: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hits {
    pub filter: Filter,
    /// The indexes of all rows that pass it.
    pub rows: Vec<usize>,
    /// The first of those, in brief.
    pub listed: Vec<Hit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileChanges {
    pub items: Vec<Item>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// How far the work has come, in percent, and with which file.
    Progress(u8, String),
    Classified(Classified),
    /// The id and the SHA-256 of each file that could be read.
    Hashed(Vec<(usize, Digest)>),
    Verified(Box<Results>),
    Opened(Box<Details>),
    Story(Answer),
    Failed(WorkerError),
}

/// Why a worker could not do what it was asked. None of these says anything about the evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum WorkerError {
    #[error("{file} cannot be read: {reason}.")]
    Unreadable { file: String, reason: String },
    #[error("This device's clock is out of range.")]
    ClockOutOfRange,
    #[error("That result is no longer there.")]
    ResultGone,
}

impl From<ReadError> for WorkerError {
    fn from(error: ReadError) -> Self {
        Self::Unreadable {
            file: error.name,
            reason: error.reason,
        }
    }
}

/// A request or a reply. A reply carries its request's ticket, by which the page can tell that the
/// reply is out of date.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticketed<T> {
    pub ticket: usize,
    pub message: T,
}
