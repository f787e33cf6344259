//! What one hook leaves for the next. Each session and each call has a file of its own, so hooks that
//! run at the same time need no lock for these.

use std::fs;
use std::path::{Path, PathBuf};

use perito_core::Digest;
use perito_session::TreeState;
use serde::{Deserialize, Serialize};

use crate::command::StartedCommand;
use crate::error::Result;
use crate::files;
use crate::project::Project;
use crate::testigo::EventContext;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SessionState {
    /// The turn that was last started.
    pub turn: Option<String>,
    /// Whether that turn has not ended yet.
    pub(super) is_turn_open: bool,
    /// The top folder of the work tree that the next three are about.
    #[serde(default)]
    pub(super) work_tree: Option<PathBuf>,
    /// The id of the work tree when the turn started.
    pub(super) tree_at_start: Option<Digest>,
    /// The last commit that is accounted for.
    pub(super) head: Option<String>,
    /// The commits that the turn has made.
    pub(super) commits: Vec<String>,
    pub(super) model: Option<String>,
    /// How often the agent has been sent back in this turn. Not every agent tells a hook that it was.
    #[serde(default)]
    pub(super) times_sent_back: u8,
    /// The ledger's length before the session's first event.
    pub(super) ledger_offset: Option<u64>,
}

impl SessionState {
    pub fn load(project: &Project, session: &str) -> Self {
        files::load(&folder_of(project, session).join("state")).unwrap_or_default()
    }

    pub(super) fn store(&self, project: &Project, session: &str) -> Result<()> {
        files::store(&folder_of(project, session).join("state"), self)
    }
}

/// A call whose end has not been recorded.
#[derive(Serialize, Deserialize)]
pub(super) struct OpenCall {
    pub id: String,
    pub tool: String,
    pub agent_id: Option<String>,
    pub context: EventContext,
    /// The top folder of the work tree that it is about.
    #[serde(default)]
    pub work_tree: Option<PathBuf>,
    /// The digest of its tool and target. A request for permission gives no id, so it is matched by this.
    pub fingerprint: Digest,
    pub command: Option<StartedCommand>,
    pub stage: Stage,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Stage {
    Called,
    AskedPermission,
    InBackground {
        output_file: Option<PathBuf>,
        /// The agent's id for the running command.
        #[serde(default)]
        task: String,
    },
    /// The agent's transcript did not have its exit code yet.
    AwaitingExitCode {
        tree: Option<TreeState>,
    },
}

/// The open calls of one session.
pub(super) struct OpenCalls {
    folder: PathBuf,
}

impl OpenCalls {
    pub fn of(project: &Project, session: &str) -> Self {
        Self {
            folder: folder_of(project, session).join("calls"),
        }
    }

    pub fn store(&self, call: &OpenCall) -> Result<()> {
        files::store(&self.path_of(&call.id), call)
    }

    pub fn work_tree_of(&self, id: &str) -> Option<PathBuf> {
        files::load::<OpenCall>(&self.path_of(id))?.work_tree
    }

    /// Removes a call and returns it. If two hooks try at once, only one gets it.
    pub fn take(&self, id: &str) -> Option<OpenCall> {
        let path = self.path_of(id);
        let call = files::load(&path)?;
        fs::remove_file(path).ok()?;
        Some(call)
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<OpenCall> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut calls: Vec<OpenCall> = entries
            .filter_map(|entry| files::load(&entry.path()))
            .collect();
        calls.sort_by_key(|call| call.context.time);
        calls
    }

    fn path_of(&self, id: &str) -> PathBuf {
        self.folder.join(file_name_for(id))
    }
}

fn folder_of(project: &Project, session: &str) -> PathBuf {
    project.stored("sessions").join(file_name_for(session))
}

/// An id comes from the payload, so it is never used as a file name itself.
fn file_name_for(id: &str) -> impl AsRef<Path> + use<> {
    format!("{:.32}", Digest::of(id).to_string())
}
