//! The folder beside a transcript, in which Claude Code saves subagents' lines and long output.

use std::collections::BTreeSet;

use perito_encoding::text::{self, file_name};

use crate::output::Output;
use crate::transcript::side_files::{SideFiles, is_plain_name};

pub(super) struct SessionFolder<'a> {
    files: &'a dyn SideFiles,
    name: String,
    subagent_files: BTreeSet<String>,
    unread_outputs: BTreeSet<String>,
}

impl<'a> SessionFolder<'a> {
    /// The folder is named after the session, and so is the transcript unless someone renamed either.
    pub fn find(files: &'a dyn SideFiles, transcript: &str, session_id: &str) -> Self {
        let transcript = file_name(transcript);
        let stem = transcript.rsplit_once('.').map_or("", |(stem, _)| stem);
        let mut folder = Self {
            files,
            name: String::new(),
            subagent_files: BTreeSet::new(),
            unread_outputs: BTreeSet::new(),
        };
        for name in [session_id, stem] {
            if is_plain_name(name)
                && folder.subagent_files.is_empty()
                && folder.unread_outputs.is_empty()
            {
                folder.name = name.to_owned();
                folder
                    .subagent_files
                    .extend(files.list(&format!("{name}/subagents")));
                folder
                    .unread_outputs
                    .extend(files.list(&format!("{name}/tool-results")));
            }
        }
        folder
    }

    pub(super) fn subagent_files(&self) -> impl Iterator<Item = &str> {
        self.subagent_files.iter().map(String::as_str)
    }

    pub(super) fn read_subagent_file(&self, name: &str) -> Option<String> {
        let name = self.subagent_files.get(name)?;
        self.read(&format!("subagents/{name}"))
    }

    /// Only the last part of the recorded path is used, so a transcript cannot make Perito read a file
    /// elsewhere. Each file is read once, however often it is named.
    pub(super) fn take_saved_output(&mut self, recorded_path: &str) -> Option<Output> {
        let name = self.unread_outputs.take(file_name(recorded_path))?;
        self.read(&format!("tool-results/{name}"))
            .map(Output::whole)
    }

    fn read(&self, path: &str) -> Option<String> {
        let bytes = self.files.read(&format!("{}/{path}", self.name))?;
        Some(text::decode(&bytes).into_owned())
    }
}
