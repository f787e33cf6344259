//! What is at hand while one hook is recorded. The modules beside this one add its methods.

use std::path::Path;

use perito_session::Agent;
use perito_session::hook::Hook;

use super::state::{OpenCalls, SessionState};
use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::error_log;
use crate::privacy::Privacy;
use crate::project::Project;

pub(super) struct Recording<'a> {
    pub agent: Agent,
    pub project: &'a Project,
    pub hook: &'a Hook,
    pub privacy: Privacy<'a>,
    pub session: SessionState,
    pub open_calls: OpenCalls,
    pub batch: Batch,
}

impl<'a> Recording<'a> {
    pub fn new(agent: Agent, project: &'a Project, hook: &'a Hook) -> Self {
        let session = SessionState::load(project, &hook.session_id);
        Self {
            agent,
            project,
            hook,
            privacy: Privacy::new(project.root(), hook.folder.as_deref()),
            open_calls: OpenCalls::of(project, &hook.session_id),
            batch: Batch::new(project, &hook.session_id, session.turn.clone()),
            session,
        }
    }

    /// The agent's folder, from the project's.
    pub fn folder(&self) -> String {
        self.privacy.path(
            &self
                .hook
                .folder
                .clone()
                .unwrap_or_default()
                .to_string_lossy(),
        )
    }

    /// Whether the agent stands in the work tree that this event is about.
    pub fn is_agent_in_work_tree(&self) -> bool {
        let work_tree_at = |folder: &Path| self.project.work_tree_holding(folder);
        !self.project.has_linked_work_trees()
            || self
                .hook
                .folder
                .as_deref()
                .and_then(work_tree_at)
                .is_none_or(|own| own.root() == self.project.root())
    }

    /// Whether the session's state is about the work tree that this event is about.
    pub fn is_turn_in_work_tree(&self) -> bool {
        self.session
            .work_tree
            .as_deref()
            .is_none_or(|root| root == self.project.root())
    }

    pub fn store_session(&self) -> Result<()> {
        self.session.store(self.project, &self.hook.session_id)
    }

    /// For a look at the work tree that failed. The event is still recorded, without what was not seen.
    pub fn unless_failed<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.log(error)).ok()
    }

    pub fn log(&self, error: &Error) {
        // A hook has nowhere else to report that the log cannot be written.
        let _ = error_log::add(Some(self.project), &error.to_string());
    }
}
