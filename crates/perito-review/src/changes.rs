//! The files that the work changed, and how each now differs from what it was before.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::edits::LineId;
use crate::finding::{Citation, MOST_CITATIONS};
use crate::paths;

/// One file that the work changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[non_exhaustive]
pub struct ChangedPath {
    /// From the project's folder, or as it was given if it lies outside.
    pub path: String,
    /// What became of it.
    pub status: ChangeStatus,
    /// How many lines are new, if the record shows every change to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<u64>,
    /// How many lines are gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<u64>,
    /// Where it was changed.
    pub evidence: Vec<Citation>,
}

/// What became of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeStatus {
    /// It is known to be new.
    Added,
    /// It was changed or written.
    #[default]
    Modified,
    /// It is gone.
    Deleted,
}

impl ChangedPath {
    /// A file whose lines are not counted.
    pub fn new(path: String, status: ChangeStatus, evidence: Vec<Citation>) -> Self {
        Self {
            path,
            status,
            added: None,
            removed: None,
            evidence,
        }
    }
}

/// What one edit does to a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileEdit {
    pub status: ChangeStatus,
    /// `None` if the record does not show them.
    pub lines: Option<EditedLines>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EditedLines {
    pub removed: Vec<LineId>,
    pub added: Vec<LineId>,
    /// By a test's name: how many skips it gains or loses.
    pub skips: Vec<(LineId, i64)>,
}

/// The lines that a finding rests on. With none, it is about the whole file.
#[derive(Clone, Debug)]
pub struct CitedLines {
    pub path: String,
    pub lines: Vec<LineId>,
}

/// A file's net change over several edits.
#[derive(Clone, Default)]
struct Difference {
    /// `None` if the file is as it was.
    status: Option<ChangeStatus>,
    /// For each line: how many more of it there are than before.
    lines: HashMap<LineId, i64>,
    /// The same for the skips of each test.
    skips: HashMap<LineId, i64>,
    has_unseen_lines: bool,
}

struct StateInGit {
    status: Option<ChangeStatus>,
    has_unseen_lines: bool,
    /// Each line that was added (1) or removed (-1) since.
    steps: Vec<(LineId, i64)>,
    skip_steps: Vec<(LineId, i64)>,
}

#[derive(Default)]
struct History {
    difference: Difference,
    /// What `git restore` brings back. `None` if there was no edit since git last took the file in.
    in_git: Option<StateInGit>,
    places: Vec<Citation>,
    last_places: Vec<Citation>,
    is_gone: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    files: BTreeMap<String, History>,
    /// The files with edits that git has not taken in.
    unstaged: BTreeSet<String>,
    fingerprint: u64,
}

impl Changes {
    pub fn record(&mut self, path: &str, edit: &FileEdit, places: &[Citation]) {
        let file: &mut History = self.files.entry(path.to_owned()).or_default();
        let difference: &mut Difference = &mut file.difference;
        if file.in_git.is_none() {
            self.unstaged.insert(path.to_owned());
        }
        let StateInGit {
            steps, skip_steps, ..
        } = file.in_git.get_or_insert(StateInGit {
            status: difference.status,
            has_unseen_lines: difference.has_unseen_lines,
            steps: Vec::new(),
            skip_steps: Vec::new(),
        });
        difference.status = match (difference.status, edit.status) {
            (Some(ChangeStatus::Added), ChangeStatus::Deleted) => None,
            (Some(ChangeStatus::Added), _) => Some(ChangeStatus::Added),
            (Some(_), ChangeStatus::Added) => Some(ChangeStatus::Modified),
            (_, status) => Some(status),
        };
        match &edit.lines {
            Some(lines) => {
                for (test, step) in &lines.skips {
                    *difference.skips.entry(*test).or_default() += step;
                }
                skip_steps.extend(&lines.skips);
                let path_id = LineId::of(path);
                let removed = lines.removed.iter().map(|line| (*line, -1));
                for (line, step) in removed.chain(lines.added.iter().map(|line| (*line, 1))) {
                    *difference.lines.entry(line).or_default() += step;
                    steps.push((line, step));
                    self.fingerprint = self
                        .fingerprint
                        .wrapping_add(line.in_file(path_id).wrapping_mul(step.cast_unsigned()));
                }
            }
            None => {
                difference.has_unseen_lines = true;
                self.fingerprint = self.fingerprint.wrapping_add(1);
            }
        }
        if file.places.len() < MOST_CITATIONS && file.places.last() != places.first() {
            file.places.extend(places.first().cloned());
        }
        file.last_places = places.to_vec();
        file.is_gone = edit.status == ChangeStatus::Deleted;
    }

    /// Takes in a file that a snapshot lists. The edits that are already known explain it.
    pub fn record_listed(&mut self, path: &str, edit: &FileEdit, places: &[Citation]) {
        match self.files.get_mut(path) {
            Some(file) if edit.lines.is_none() && edit.status != ChangeStatus::Deleted => {
                if edit.status == ChangeStatus::Added || file.difference.status.is_none() {
                    file.difference.status = Some(edit.status);
                }
            }
            _ => self.record(path, edit, places),
        }
    }

    /// Takes in `git add` or a commit, after which `git restore` no longer undoes the edits so far.
    pub fn stage(&mut self) {
        for path in std::mem::take(&mut self.unstaged) {
            if let Some(file) = self.files.get_mut(&path) {
                file.in_git = None;
            }
        }
    }

    /// Takes in `git restore` of a file or a folder.
    pub fn restore(&mut self, target: &str, places: &[Citation]) {
        let candidates = self.unstaged.range(target.to_owned()..);
        let paths: Vec<String> = candidates
            .take_while(|path| path.starts_with(target))
            .filter(|path| paths::is_within(path, target))
            .cloned()
            .collect();
        for path in paths {
            self.unstaged.remove(&path);
            let Some(file) = self.files.get_mut(&path) else {
                continue;
            };
            let Some(StateInGit {
                status,
                has_unseen_lines,
                steps,
                skip_steps,
            }) = file.in_git.take()
            else {
                continue;
            };
            // Git leaves alone a file that it does not know.
            if status.is_none() && file.difference.status == Some(ChangeStatus::Added) {
                continue;
            }
            for (line, step) in steps {
                *file.difference.lines.entry(line).or_default() -= step;
            }
            for (test, step) in skip_steps {
                *file.difference.skips.entry(test).or_default() -= step;
            }
            file.difference.status = status;
            file.difference.has_unseen_lines = has_unseen_lines;
            file.is_gone = status == Some(ChangeStatus::Deleted);
            file.last_places = places.to_vec();
        }
    }

    /// It is the same again once later edits have undone each other.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// How many more of this line the file has than before the work.
    fn surplus(&self, path: &str, line: LineId) -> i64 {
        let file: Option<&History> = self.files.get(path);
        file.and_then(|file| file.difference.lines.get(&line))
            .copied()
            .unwrap_or_default()
    }

    /// The last edit of the file, if the cited lines are again as they were before the work.
    pub fn mended_by(&self, cited: &CitedLines) -> Option<&[Citation]> {
        let file: &History = self.files.get(&cited.path)?;
        let is_as_before: bool = match file.difference.status {
            None => true,
            Some(ChangeStatus::Deleted) => false,
            Some(_) => {
                // The lines add up as before if a skip went from one test to another.
                let skips = || file.difference.skips.values();
                let has_moved_skip: bool = skips().any(|it| *it > 0) && skips().any(|it| *it < 0);
                !has_moved_skip
                    && !cited.lines.is_empty()
                    && cited
                        .lines
                        .iter()
                        .all(|line| self.surplus(&cited.path, *line) == 0)
            }
        };
        is_as_before.then_some(&file.last_places)
    }

    /// Whether the work removed this file, which it may also have made.
    pub fn is_gone(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_gone)
    }

    pub fn with_status(&self, status: ChangeStatus) -> impl Iterator<Item = &str> {
        let files = self.files.iter();
        files
            .filter(move |(_, file)| file.difference.status == Some(status))
            .map(|(path, _)| path.as_str())
    }

    pub fn into_list(self) -> Vec<ChangedPath> {
        let mut list: Vec<ChangedPath> = Vec::new();
        for (
            path,
            History {
                difference, places, ..
            },
        ) in self.files
        {
            let Some(status) = difference.status else {
                continue;
            };
            let mut changed = ChangedPath::new(path, status, places);
            if !difference.has_unseen_lines {
                let sum = |sign: i64| -> u64 {
                    let counts = difference
                        .lines
                        .values()
                        .filter(|count| count.signum() == sign);
                    counts.map(|count| count.unsigned_abs()).sum()
                };
                (changed.added, changed.removed) = (Some(sum(1)), Some(sum(-1)));
            }
            list.push(changed);
        }
        list
    }
}
