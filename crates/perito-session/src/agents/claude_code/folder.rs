//! The folder beside a transcript, in which Claude Code saves subagents' lines and long output.

use std::collections::{BTreeSet, HashMap};

use perito_encoding::json::Document;
use perito_encoding::text::{self, file_name};

use crate::output::Output;
use crate::transcript::side_files::{SideFiles, is_plain_name};
use crate::transcript::subagent_lines::SubagentLines;

pub(super) struct SessionFolder<'a> {
    files: &'a dyn SideFiles,
    name: String,
    subagent_files: BTreeSet<String>,
    unread_outputs: BTreeSet<String>,
    /// The subagent that each call started, according to the `.meta.json` files.
    started_by: HashMap<String, String>,
    pub subagent_lines: SubagentLines<'a>,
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
            started_by: HashMap::new(),
            subagent_lines: SubagentLines::default(),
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
        for name in &folder.subagent_files {
            if let Some(agent_id) = agent_of_file(name, ".meta.json")
                && let Some(text) = folder.read(&format!("subagents/{name}"))
                && let Ok(meta) = Document::parse(&text)
                && let Some(call) = meta.root().get("toolUseId").as_str()
            {
                folder.started_by.insert(call.into(), agent_id.to_owned());
            }
        }
        folder
    }

    pub fn subagent_started_by(&self, tool_use_id: &str) -> Option<String> {
        self.started_by.get(tool_use_id).cloned()
    }

    /// Starts to follow a subagent's file, and says whether there is one. Only files that the transcript
    /// names are followed: the folder also holds the program's own side conversations.
    pub fn follow_subagent(&mut self, agent_id: &str) -> bool {
        self.subagent_files
            .contains(&format!("agent-{agent_id}.jsonl"))
            && self.follow("subagents", agent_id)
    }

    fn follow(&mut self, subfolder: &str, agent_id: &str) -> bool {
        let name = format!("agent-{agent_id}.jsonl");
        if !self.subagent_lines.follows(agent_id)
            && let Some(file) = self
                .files
                .open(&format!("{}/{subfolder}/{name}", self.name))
        {
            self.subagent_lines.follow(agent_id, &name, file);
        }
        self.subagent_lines.follows(agent_id)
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

fn agent_of_file<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    name.strip_prefix("agent-")?.strip_suffix(ending)
}
