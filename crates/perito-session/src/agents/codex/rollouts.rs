//! Finds the transcript of another thread: a subagent's, or the one that a session was forked from.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::transcript::SideFiles;
use crate::transcript::stream::{Stream, decompressed};

/// The length of a UUID, with which the name of each transcript ends.
const ID_LENGTH: usize = 36;

pub(super) struct Rollouts<'a> {
    files: &'a dyn SideFiles,
    /// For each folder that has been listed, the names of its transcripts by their ids.
    folders: HashMap<String, HashMap<String, String>>,
}

impl<'a> Rollouts<'a> {
    pub fn beside(files: &'a dyn SideFiles) -> Self {
        Self {
            files,
            folders: HashMap::new(),
        }
    }

    /// The name and the content of a thread's transcript.
    pub fn open(&mut self, id: &str) -> Option<(String, Stream<'a>)> {
        for folder in folders_of(id) {
            let names = self.folders.entry(folder.clone()).or_insert_with(|| {
                let names = self.files.list(&folder).into_iter();
                names
                    .filter_map(|name| Some((id_in(&name)?.to_owned(), name)))
                    .collect()
            });
            if let Some(name) = names.get(id) {
                let file = self.files.open(&format!("{folder}/{name}"))?;
                return Some((name.clone(), decompressed(file).ok()?));
            }
        }
        None
    }
}

fn id_in(file_name: &str) -> Option<&str> {
    let stem: &str = file_name.trim_end_matches(".zst").strip_suffix(".jsonl")?;
    stem.get(stem.len().checked_sub(ID_LENGTH)?..)
}

/// Where a thread's transcript can be, as seen from `sessions/YYYY/MM/DD` or from `archived_sessions`.
fn folders_of(id: &str) -> Vec<String> {
    let mut folders: Vec<String> = vec![".".to_owned()];
    // The folder has the local date, which is at most a day from the date in UTC.
    for hours in [0, -24, 24] {
        if let Some(start) = start_of(id)
            && let Ok(time) = start.checked_add(SignedDuration::from_hours(hours))
        {
            let date = TimeZone::UTC.to_datetime(time).date();
            let day = format!("{}/{:02}/{:02}", date.year(), date.month(), date.day());
            folders.extend([format!("../../../{day}"), format!("../sessions/{day}")]);
        }
    }
    folders.push("../../../../archived_sessions".to_owned());
    folders
}

/// A thread's id is a UUID of version 7, whose first twelve digits are its time in milliseconds.
fn start_of(id: &str) -> Option<Timestamp> {
    let digits = format!("{}{}", id.get(..8)?, id.get(9..13)?);
    Timestamp::from_millisecond(i64::from_str_radix(&digits, 16).ok()?).ok()
}
