//! What the readers of all agents' transcripts share.

pub(crate) mod calls;
mod damage;
pub(crate) mod details;
pub(crate) mod document;
pub(crate) mod event_log;
mod header;
pub(crate) mod lines;
mod old_outputs;
pub(crate) mod side_files;
pub mod stream;
pub(crate) mod subagent_lines;
pub mod without_results;

use std::rc::Rc;

pub use self::damage::Damage;
use self::event_log::EventLog;
pub use self::event_log::{Entry, Place};
pub use self::header::{FolderDigest, TranscriptHeader};
pub use self::old_outputs::OldOutputs;
pub use self::side_files::{NoSideFiles, SideFiles};
pub use self::stream::Text;

/// A transcript that is about to be read.
pub struct Source<'a> {
    pub header: &'a TranscriptHeader,
    /// The file's name.
    pub name: &'a str,
    pub text: Text<'a>,
    pub side_files: &'a dyn SideFiles,
}

/// The session that a transcript records.
pub struct Transcript {
    pub session_id: String,
    /// In the order in which they happened.
    pub entries: Vec<Entry>,
    pub damage: Damage,
}

impl Source<'_> {
    /// `None` if the session is past the limit on the number or the size of its events. Without
    /// `old_outputs`, every output is kept.
    pub fn read(&self, old_outputs: Option<Rc<dyn OldOutputs>>) -> Option<Transcript> {
        let mut log = EventLog::new(self.header.agent, &self.header.session_id, old_outputs);
        (self.header.agent.definition().transcripts.read)(self, &mut log);
        log.finish()
    }
}
