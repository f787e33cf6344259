//! The folder beside a transcript, in which Claude Code saves subagents' lines and long output.

use std::collections::{BTreeSet, HashMap};

use perito_encoding::json::Document;
use perito_encoding::text::{self, file_name};

use crate::output::Output;
use crate::transcript::side_files::{SideFiles, is_plain_name};
use crate::transcript::stream::Lines;
use crate::transcript::subagent_lines::SubagentLines;

/// Lists the agents that a workflow started.
const JOURNAL: &str = "journal.jsonl";

pub(super) struct SessionFolder<'a> {
    files: &'a dyn SideFiles,
    name: String,
    /// The names that it may have.
    names: Vec<String>,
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
        let stem = transcript
            .trim_end_matches(".zst")
            .rsplit_once('.')
            .map_or("", |(stem, _)| stem);
        let mut folder = Self {
            files,
            name: String::new(),
            names: [session_id, stem]
                .into_iter()
                .filter(|name| is_plain_name(name))
                .map(str::to_owned)
                .collect(),
            subagent_files: BTreeSet::new(),
            unread_outputs: BTreeSet::new(),
            started_by: HashMap::new(),
            subagent_lines: SubagentLines::default(),
        };
        for name in &folder.names {
            if folder.subagent_files.is_empty() && folder.unread_outputs.is_empty() {
                folder.name.clone_from(name);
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
            && self.follow(&format!("{}/subagents", self.name), agent_id)
    }

    /// Starts to follow the agents of a workflow's run, and says whether each of them has a file.
    pub fn follow_workflow(&mut self, run_id: &str) -> bool {
        if !is_plain_name(run_id) {
            return false;
        }
        let found = self.names.iter().find_map(|name| {
            let folder = format!("{name}/subagents/workflows/{run_id}");
            let files = BTreeSet::from_iter(self.files.list(&folder));
            (!files.is_empty()).then_some((folder, files))
        });
        let Some((folder, files)) = found else {
            return false;
        };
        let mut is_whole = true;
        let mut has_agents_or_journal = false;
        for agent_id in files
            .iter()
            .filter_map(|name| agent_of_file(name, ".jsonl"))
        {
            is_whole &= self.follow(&folder, agent_id);
            has_agents_or_journal = true;
        }
        for agent_id in files
            .iter()
            .filter_map(|name| agent_of_file(name, ".meta.json"))
        {
            is_whole &= self.subagent_lines.follows(agent_id);
        }
        if files.contains(JOURNAL)
            && let Some(journal) = self.files.open(&format!("{folder}/{JOURNAL}"))
        {
            has_agents_or_journal = true;
            for line in Lines::of(journal).flatten() {
                if let Ok(line) = Document::parse(&line)
                    && line.root().get("type").is("started")
                {
                    is_whole &= self
                        .subagent_lines
                        .follows(&line.root().get("agentId").text());
                }
            }
        }
        is_whole && has_agents_or_journal
    }

    fn follow(&mut self, folder: &str, agent_id: &str) -> bool {
        let name = format!("agent-{agent_id}.jsonl");
        if !self.subagent_lines.follows(agent_id)
            && let Some(file) = self.files.open(&format!("{folder}/{name}"))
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
