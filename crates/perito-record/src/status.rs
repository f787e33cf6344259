//! Whether recording works in a project.

use std::io::Write;
use std::path::PathBuf;

use perito_core::Timestamp;
use perito_session::Agent;

use crate::error::{AtPath, Result};
use crate::error_log::{self, LoggedError};
use crate::init;
use crate::key::Key;
use crate::ledger::{self, Ledger};
use crate::project::Project;
use crate::settings::{HookState, is_in_use};
use crate::spool::Spool;
use crate::testigo::LedgerEvent;
use perito_core::VariantArray;

/// How much free space the disk must have for recording to count as working.
const SPARE_BYTES: usize = 64 * 1024;

/// The state of recording. Each part that cannot be read says why.
pub struct Status {
    /// The hooks of each agent that is in use.
    pub hooks: Vec<(Agent, Result<HookState>)>,
    /// The key, and whether the signer list in the work tree holds it.
    pub key: Result<(Key, bool)>,
    /// The ledger's file.
    pub ledger_path: PathBuf,
    /// `None` if nothing is recorded yet. It is an error if the ledger cannot be written.
    pub last_event: Result<Option<LastEvent>>,
    /// How many batches of events could not be added to the ledger yet.
    pub waiting: usize,
    /// The hook's last error.
    pub last_error: Option<LoggedError>,
}

/// The newest event in the ledger.
pub struct LastEvent {
    /// Its number.
    pub seq: u64,
    /// Its kind.
    pub kind: String,
    /// When it happened.
    pub time: Timestamp,
}

impl Status {
    /// Looks at a project. Events that are waiting get their place in the ledger.
    pub fn of(project: &Project) -> Self {
        let hooks = Agent::VARIANTS
            .iter()
            .filter(|agent| is_in_use(project, **agent))
            .map(|agent| (*agent, HookState::of(project, *agent)));
        let key = Key::load()
            .and_then(|key| Ok((init::is_listed(project, &key)?, key)))
            .map(|(is_listed, key)| (key, is_listed));
        Self {
            hooks: hooks.collect(),
            key,
            ledger_path: ledger::path_of(project),
            last_event: last_event(project),
            waiting: Spool::of(project).waiting().len(),
            last_error: error_log::last(project).ok().flatten(),
        }
    }
}

fn last_event(project: &Project) -> Result<Option<LastEvent>> {
    let ledger = Ledger::open(project)?;
    // On a full disk the hook cannot log its error either, so this tries for itself.
    let folder = project.stored("");
    tempfile::tempfile_in(&folder)
        .and_then(|mut file| file.write_all(&[0; SPARE_BYTES]))
        .at(&folder)?;
    let event = LedgerEvent::read(ledger.last_line().trim_end())?;
    if event.seq() == 0 {
        return Ok(None);
    }
    Ok(Some(LastEvent {
        seq: event.seq(),
        kind: event.kind().to_owned(),
        time: Timestamp::from_millisecond(event.time()).unwrap_or_default(),
    }))
}
