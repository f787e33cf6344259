//! A repository's ledger file. Appending reads only its two ends, so the cost does not grow with it.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use perito_session::{Event, GapReason};

use crate::batch::{Batch, NO_SESSION};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::migration::take_over_old_ledger;
use crate::project::Project;
use crate::spool::Spool;
use crate::testigo::{ChainEnd, LedgerEvent, NewEvent, Observations, RecorderEvent};

/// The version of the ledger's format, and of all that is stored beside it.
const VERSION: u32 = 1;

/// How long a hook waits for the lock. After that its events stay in the spool for the next writer.
const HOOK_PATIENCE: Duration = Duration::from_millis(500);
const COMMAND_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) fn path_of(project: &Project) -> PathBuf {
    project.stored("ledger.jsonl")
}

/// Adds events to the ledger, now or as soon as it can be written.
pub(crate) fn record(project: &Project, batch: &Batch) -> Result<()> {
    if batch.events.is_empty() {
        return Ok(());
    }
    Spool::of(project).add(&batch.events)?;
    match Ledger::open_briefly(project) {
        Ok(_) | Err(Error::LedgerIsLocked(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// The ledger, locked and with every waiting event in it. The lock ends with the value or the process.
pub(crate) struct Ledger {
    path: PathBuf,
    file: File,
    end: ChainEnd,
    /// Empty if the ledger is.
    last_line: String,
}

impl Ledger {
    /// For a command that a person waits for.
    pub fn open(project: &Project) -> Result<Self> {
        Self::lock(project, COMMAND_PATIENCE, &project.linked_work_trees())
    }

    /// For a hook, which must not keep the agent waiting.
    pub fn open_briefly(project: &Project) -> Result<Self> {
        Self::lock(project, HOOK_PATIENCE, std::slice::from_ref(project))
    }

    pub fn end(&self) -> ChainEnd {
        self.end.clone()
    }

    pub fn last_line(&self) -> &str {
        &self.last_line
    }

    /// The lines from this position on.
    pub fn text_from(&mut self, offset: u64) -> Result<String> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(offset)).at(&self.path)?;
        self.file.read_to_end(&mut bytes).at(&self.path)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn append(&mut self, events: &[NewEvent]) -> Result<()> {
        let mut text = String::new();
        for event in events {
            self.last_line = self.end.append(event)?;
            text.push_str(&self.last_line);
        }
        self.file.write_all(text.as_bytes()).at(&self.path)
    }

    /// `work_trees` are those whose ledgers from before version 0.3 are taken over.
    fn lock(project: &Project, patience: Duration, work_trees: &[Project]) -> Result<Self> {
        let path = path_of(project);
        let file = files::open_private(&path)?;
        wait_for_lock(&file, &path, patience)?;
        let mut ledger = Self {
            path,
            file,
            end: ChainEnd::default(),
            last_line: String::new(),
        };
        let was_torn = ledger.read_end()?;
        if ledger.last_line.is_empty() {
            let mut start = Batch::new(project, NO_SESSION, None);
            start.add_own(
                &RecorderEvent::LedgerStart { version: VERSION },
                &Observations::default(),
            )?;
            ledger.append(&start.events)?;
        } else {
            ledger.check_version()?;
        }
        for work_tree in work_trees {
            take_over_old_ledger(work_tree)?;
        }
        ledger.take_waiting_events(project, was_torn)?;
        Ok(ledger)
    }

    /// Finds the last whole line. Returns whether an unfinished one came after it, which is cut off.
    fn read_end(&mut self) -> Result<bool> {
        let length = self.file.metadata().at(&self.path)?.len();
        let mut window: u64 = 16 * 1024;
        loop {
            let start = length.saturating_sub(window);
            let mut bytes = Vec::new();
            self.file.seek(SeekFrom::Start(start)).at(&self.path)?;
            self.file.read_to_end(&mut bytes).at(&self.path)?;
            let mut pieces = bytes.rsplitn(3, |byte| *byte == b'\n');
            let unfinished = pieces.next().unwrap_or_default();
            let last_line = pieces.next().unwrap_or_default();
            if pieces.next().is_none() && start > 0 {
                window *= 8;
                continue;
            }
            if !last_line.is_empty() {
                self.last_line = String::from_utf8_lossy(last_line).into_owned();
                self.end = ChainEnd::after(&self.last_line)
                    .map_err(|_| Error::DamagedLedger(self.path.clone()))?;
            } else if length > unfinished.len() as u64 {
                return Err(Error::DamagedLedger(self.path.clone()));
            }
            if !unfinished.is_empty() {
                self.file
                    .set_len(length - unfinished.len() as u64)
                    .at(&self.path)?;
            }
            return Ok(!unfinished.is_empty());
        }
    }

    fn check_version(&mut self) -> Result<()> {
        let mut first_line = String::new();
        self.file.rewind().at(&self.path)?;
        BufReader::with_capacity(1024, &self.file)
            .read_line(&mut first_line)
            .at(&self.path)?;
        match LedgerEvent::read(&first_line)
            .ok()
            .and_then(|event| event.ledger_version())
        {
            Some(version) if version == u64::from(VERSION) => Ok(()),
            Some(version) => Err(Error::LaterLedger {
                path: self.path.clone(),
                version,
            }),
            None => Err(Error::DamagedLedger(self.path.clone())),
        }
    }

    fn take_waiting_events(&mut self, project: &Project, was_torn: bool) -> Result<()> {
        let mut waiting = Spool::of(project).waiting();
        // A line that was cut off is written again from its batch. Without one, it is lost.
        if was_torn && waiting.is_empty() {
            self.append_gap(project)?;
        }
        // A writer that was killed may have appended part of a batch. The rest of that one comes first.
        let last_line = self.last_line.clone();
        let written_count = |events: &[NewEvent]| {
            events
                .iter()
                .position(|event| event.is_written_as(&last_line))
                .map_or(0, |position| position + 1)
        };
        waiting.sort_by_key(|batch| {
            batch
                .events
                .as_deref()
                .is_none_or(|events| written_count(events) == 0)
        });
        for batch in waiting {
            match &batch.events {
                Some(events) => {
                    self.append(events.get(written_count(events)..).unwrap_or_default())?
                }
                None => self.append_gap(project)?,
            }
            fs::remove_file(&batch.path).at(&batch.path)?;
        }
        Ok(())
    }

    fn append_gap(&mut self, project: &Project) -> Result<()> {
        let mut gap = Batch::new(project, NO_SESSION, None);
        let detail = "The recorder could not write some events, as when the disk is full.";
        gap.add(
            &Event::Gap {
                reason: GapReason::Lost,
                detail: detail.to_owned(),
            },
            &Observations::default(),
        )?;
        self.append(&gap.events)
    }
}

fn wait_for_lock(file: &File, path: &Path, patience: Duration) -> Result<()> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) if start.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(2))
            }
            Err(TryLockError::WouldBlock) => return Err(Error::LedgerIsLocked(path.to_owned())),
            Err(TryLockError::Error(error)) => return Err(error).at(path),
        }
    }
}
