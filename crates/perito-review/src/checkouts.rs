//! Edits in another checkout than the one that the tests ran in.
//!
//! An agent that starts in `shop/.claude/worktrees/fix` may edit `shop/refund.py` by its absolute path. A
//! pass in its own folder then says nothing of that edit. Perito's recorder sees the files, and needs none of this.

use std::collections::HashMap;

use crate::paths::{self, Place};

/// The folders in which agents and people keep linked work trees.
const WORK_TREE_FOLDERS: [&str; 3] = ["/.claude/worktrees/", "/.worktrees/", "/.worktree/"];

#[derive(Default)]
pub(crate) struct OtherCheckouts {
    /// By a file's path in its checkout, the checkout in which it was edited and has not been tested.
    untested: HashMap<String, String>,
    /// The last code that was edited outside the project, where no checkout is known.
    outside: Option<String>,
    has_edited_own_code: bool,
}

impl OtherCheckouts {
    /// Takes in an edit to code.
    pub fn edited(&mut self, path: &str, project: &str) {
        if project.is_empty() {
            return;
        }
        match (other_checkout(path, project), paths::locate(path, project)) {
            (Some((checkout, file)), _) => {
                self.untested.insert(file.to_owned(), checkout.to_owned());
            }
            (None, Place::Project(file)) => {
                // The agent has noticed its mistake, and makes the edit again.
                self.untested.remove(&file);
                self.has_edited_own_code = true;
            }
            (None, Place::Elsewhere(path)) if path.starts_with('/') => self.outside = Some(path),
            (None, _) => {}
        }
    }

    /// Takes in a command that may have brought the edits here, such as a merge.
    pub fn may_have_merged(&mut self) {
        self.untested = HashMap::new();
        self.outside = None;
    }

    /// Takes in a test run that passed. Says whether it ran in the project while the work's edits are elsewhere.
    pub fn misses_edits(&mut self, folder: &str, project: &str) -> bool {
        let inside = format!("{folder}/");
        match (
            other_checkout(&inside, project),
            paths::locate(folder, project),
        ) {
            (Some((checkout, _)), _) => {
                self.untested.retain(|_, edited_in| edited_in != checkout);
                false
            }
            (None, Place::Project(_)) => {
                !self.untested.is_empty() || (self.outside.is_some() && !self.has_edited_own_code)
            }
            (None, _) => {
                self.outside
                    .take_if(|edited| paths::is_within(edited, folder));
                false
            }
        }
    }
}

/// For a folder in a work tree inside the project: that work tree, and the same folder in the main checkout.
pub(crate) fn split_at_work_tree(folder: &str) -> Option<(&str, &str)> {
    let (_, end) = work_tree_in(&format!("/{folder}/"))?;
    let (work_tree, rest) = folder.split_at_checked(end - 2)?;
    Some((work_tree, rest.trim_start_matches('/')))
}

/// The checkout that holds a path, and the rest of the path, unless that checkout is the project's.
fn other_checkout<'a>(path: &'a str, project: &str) -> Option<(&'a str, &'a str)> {
    let project = format!("{project}/");
    let own: Option<(usize, usize)> = work_tree_in(&project);
    let length: usize = match (work_tree_in(path), own) {
        (Some((_, end)), _) if project.starts_with(path.get(..end)?) => return None,
        (Some((_, end)), _) => end,
        // The main checkout holds the folder of work trees.
        (None, Some((start, _))) if !path.starts_with(project.get(..=start)?) => return None,
        (None, Some((start, _))) => start + 1,
        (None, None) => return None,
    };
    path.split_at_checked(length)
}

/// Where a folder of work trees starts in this path, and where one work tree's name and its slash end.
fn work_tree_in(path: &str) -> Option<(usize, usize)> {
    WORK_TREE_FOLDERS.iter().find_map(|folder| {
        let start: usize = path.rfind(folder)?;
        let name: usize = start + folder.len();
        Some((start, name + path.get(name..)?.find('/')? + 1))
    })
}
