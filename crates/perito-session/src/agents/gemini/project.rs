//! Finds the project's folder. A session gives only its SHA-256, so the paths in the session are tried.

use crate::transcript::FolderDigest;
use crate::transcript::calls::is_absolute;

/// How many folders are tried in all, which keeps the work on a session of another project small.
const MOST_TRIES: usize = 10_000;
const LONGEST_PATH: usize = 1024;

pub(super) struct ProjectFolder<'a> {
    digest: &'a FolderDigest,
    found: Option<String>,
    tries: usize,
}

impl<'a> ProjectFolder<'a> {
    pub fn with(digest: &'a FolderDigest) -> Self {
        Self {
            digest,
            found: None,
            tries: 0,
        }
    }

    /// Tries a path, and the folders above it.
    pub fn try_path(&mut self, path: &str) {
        let mut folder: &str = path;
        while self.found.is_none()
            && self.tries < MOST_TRIES
            && is_absolute(folder)
            && folder.len() <= LONGEST_PATH
        {
            self.tries += 1;
            if self.digest.is_of(folder) {
                self.found = Some(folder.to_owned());
            }
            folder = folder
                .rsplit_once(['/', '\\'])
                .map_or("", |(above, _)| above);
        }
    }

    /// Tries the folders that the session's first message lists for the model.
    pub fn try_context(&mut self, context: &str) {
        for line in context.lines() {
            self.try_path(line.trim_start_matches([' ', '-']).trim_end());
        }
    }

    /// If no absolute path was seen, the project is simply the folder that every path starts from.
    pub fn finish(self) -> String {
        match self.found {
            Some(folder) => folder,
            None if self.tries == 0 => ".".to_owned(),
            None => String::new(),
        }
    }
}
