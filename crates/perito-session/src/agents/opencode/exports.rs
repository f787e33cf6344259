//! Finds the export of a subagent's session, which may have any name.

use std::collections::HashMap;
use std::io::Read;

use crate::agents::Agent;
use crate::transcript::side_files::is_plain_name;
use crate::transcript::stream::Stream;
use crate::transcript::{SideFiles, TranscriptHeader};

pub(super) const ID_START: &str = "ses_";

/// An export names its session within this many bytes.
const HEADER_BYTES: u64 = 64 << 10;

pub(super) struct Exports<'a> {
    files: &'a dyn SideFiles,
    /// The names of the exports in the folder, by their sessions' ids. They are listed on first use.
    names: Option<HashMap<String, String>>,
}

impl<'a> Exports<'a> {
    pub fn beside(files: &'a dyn SideFiles) -> Self {
        Self { files, names: None }
    }

    /// The name and the content of a session's export.
    pub fn open(&mut self, session: &str) -> Option<(String, Stream<'a>)> {
        let files: &'a dyn SideFiles = self.files;
        let names = self.names.get_or_insert_with(|| {
            let names = files
                .list(".")
                .into_iter()
                .filter(|name| is_plain_name(name));
            names
                .filter_map(|name| Some((session_in(files, &name)?, name)))
                .collect()
        });
        let name: &String = names.get(session)?;
        Some((name.clone(), files.open(name)?))
    }
}

/// The id of the session that a file holds. A host that reads the database names each by its id.
fn session_in(files: &dyn SideFiles, name: &str) -> Option<String> {
    if name.starts_with(ID_START) && !name.contains('.') {
        return Some(name.to_owned());
    }
    if !name.contains(".json") {
        return None;
    }
    let mut start: Vec<u8> = Vec::new();
    files
        .open(name)?
        .take(HEADER_BYTES)
        .read_to_end(&mut start)
        .ok()?;
    let header = TranscriptHeader::of_file(&start)?;
    (header.agent == Agent::Opencode && header.is_document).then_some(header.session_id)
}
