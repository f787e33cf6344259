//! The folder in which events wait for their place in the ledger.
//!
//! Every batch is stored here first, and removed once the ledger has it. So an event outlives a lock
//! that is held, and a process that is killed while it appends.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::batch::random_name;
use crate::error::{AtPath, Result};
use crate::files;
use crate::project::Project;
use crate::testigo::NewEvent;

const WHOLE: &str = "events";
const BEING_WRITTEN: &str = "part";
const LOST: &str = "lost";

/// Writing a batch takes far less than this, so the process that left an older part is gone.
const LONGEST_WRITE: Duration = Duration::from_secs(30);

pub(crate) struct Spool {
    folder: PathBuf,
}

/// A batch that is waiting. `events` is `None` if it was lost.
pub(crate) struct Waiting {
    pub path: PathBuf,
    pub events: Option<Vec<NewEvent>>,
}

impl Spool {
    pub fn of(project: &Project) -> Self {
        Self::in_folder(project.stored("spool"))
    }

    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// For events that are older than any that are waiting.
    pub fn add_before_all_others(&self, events: &[NewEvent]) -> Result<()> {
        files::store(
            &self
                .folder
                .join(format!("{:020}-{}.{WHOLE}", 0, random_name()?)),
            &events,
        )
    }

    pub fn add(&self, events: &[NewEvent]) -> Result<()> {
        let path = self.new_path(BEING_WRITTEN)?;
        let written = files::open_private(&path)?.write_all(&serde_json::to_vec(events)?);
        // Renaming needs no free space, so even a full disk keeps the fact that something was lost.
        let extension = if written.is_ok() { WHOLE } else { LOST };
        fs::rename(&path, path.with_extension(extension)).at(&path)?;
        written.at(&path)
    }

    /// Notes that some events could not be recorded.
    pub fn note_loss(&self) -> Result<()> {
        files::open_private(&self.new_path(LOST)?).map(drop)
    }

    /// Oldest first.
    pub fn waiting(&self) -> Vec<Waiting> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries
            .map(|entry| entry.path())
            .filter(|path| !is_being_written(path))
            .collect();
        paths.sort();
        paths
            .into_iter()
            .map(|path| Waiting {
                events: files::load(&path),
                path,
            })
            .collect()
    }

    /// The name starts with the time, so that names sort in the order of the events.
    fn new_path(&self, extension: &str) -> Result<PathBuf> {
        let nanoseconds = std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .as_nanos();
        Ok(self
            .folder
            .join(format!("{nanoseconds:020}-{}.{extension}", random_name()?)))
    }
}

fn is_being_written(path: &Path) -> bool {
    if path
        .extension()
        .is_none_or(|extension| extension != BEING_WRITTEN)
    {
        return false;
    }
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    !modified.is_ok_and(|time| {
        SystemTime::now()
            .duration_since(time)
            .is_ok_and(|age| age > LONGEST_WRITE)
    })
}
