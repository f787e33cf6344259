//! Records the commits that a turn makes, and works out which files it changed.

use std::collections::{BTreeMap, HashMap};

use perito_core::Digest;
use perito_core::work_tree::FileChange;
use perito_git::Git;

use super::recording::Recording;
use crate::error::Result;
use crate::snapshot::Snapshot;
use crate::testigo::{ListedFile, Observations, RecorderEvent};

/// How far back the reflog is searched for the last commit that is accounted for.
const MOST_COMMITS: &str = "--max-count=50";
/// How many of a commit's files are listed, as in Testigo's own events.
const MOST_FILES: usize = 500;

/// A commit's id, why HEAD moved to it, its author's date and address, and its subject.
type ReflogEntry<'a> = [&'a str; 4];

impl Recording<'_> {
    /// Records the commits that have been made in the turn's work tree since the last look.
    pub fn add_new_commits(&mut self) -> Result<()> {
        let Some(known) = self
            .session
            .head
            .clone()
            .filter(|_| self.is_turn_in_work_tree())
        else {
            return Ok(());
        };
        let (head, made) = self.add_commits_since(&known)?;
        if head == known {
            return Ok(());
        }
        self.session.head = Some(head);
        self.session.commits.extend(made);
        self.store_session()
    }

    /// Returns the commit that is now checked out, and those that it recorded. The reflog tells commits
    /// that were made here from those that a pull or a checkout brought in.
    pub fn add_commits_since(&mut self, known: &str) -> Result<(String, Vec<String>)> {
        let git = self.project.git();
        let (mut head, mut made): (String, Vec<String>) = (known.to_owned(), Vec::new());
        // A repository with no commit has no reflog either.
        let reflog = git
            .line(
                "log",
                &[
                    "--walk-reflogs",
                    "--no-show-signature",
                    MOST_COMMITS,
                    "--format=%H%x00%gs%x00%at %ae%x00%s",
                ],
            )
            .unwrap_or_default();
        let entries: Vec<ReflogEntry<'_>> = reflog
            .lines()
            .filter_map(|line| line.split('\0').collect::<Vec<&str>>().try_into().ok())
            .collect();
        let new_entries = entries.iter().take_while(|[commit, ..]| *commit != known);
        let new_entries: Vec<(usize, &ReflogEntry<'_>)> = new_entries.enumerate().collect();
        for (position, [commit, reason, authorship, subject]) in new_entries.into_iter().rev() {
            (*commit).clone_into(&mut head);
            let is_picked: bool = reason.starts_with("cherry-pick");
            if !reason.starts_with("commit") && !is_picked {
                continue;
            }
            let changes = git.changes_of_commit(commit)?;
            let files: Vec<String> = changes
                .iter()
                .take(MOST_FILES)
                .map(|change| change.path.clone())
                .collect();
            let amend: bool = reason.starts_with("commit (amend)");
            let earlier: &[ReflogEntry<'_>] = entries.get(position + 1..).unwrap_or_default();
            let event = RecorderEvent::Commit {
                sha: commit,
                subject: &self.privacy.text(subject),
                files: &files,
                has_more_files: changes.len() > MOST_FILES,
                amend,
                origin: origin_of(authorship, subject),
                replaces: replaced_by(git, commit, amend, earlier)?,
            };
            self.batch.add_own(&event, &Observations::default())?;
            if !is_picked {
                made.push((*commit).to_owned());
            }
        }
        Ok((head, made))
    }

    /// The files that the turn has changed, committed or not. What a pull or a change of branch brought
    /// in is not the turn's work.
    pub fn changed_files(&self, start: &Snapshot, end: &Snapshot) -> Result<Vec<ListedFile>> {
        let mut in_order: Vec<FileChange> = Vec::new();
        for commit in &self.session.commits {
            in_order.extend(self.project.git().changes_of_commit(commit)?);
        }
        in_order.extend(end.from_head.changes.iter().cloned());
        let mut changes: BTreeMap<String, FileChange> = BTreeMap::new();
        for mut change in in_order {
            if let Some(earlier) = changes.remove(&change.path) {
                change.base_oid = earlier.base_oid;
            }
            changes.insert(change.path.clone(), change);
        }

        let at_start: HashMap<&str, &FileChange> = start
            .from_head
            .changes
            .iter()
            .map(|change| (change.path.as_str(), change))
            .collect();
        let mut listed = Vec::new();
        for (path, change) in changes {
            let before = at_start.get(path.as_str());
            if before.is_some_and(|before| before.oid == change.oid && before.mode == change.mode) {
                continue;
            }
            let status = match (
                before
                    .map_or(&change.base_oid, |before| &before.oid)
                    .is_empty(),
                change.oid.is_empty(),
            ) {
                (true, true) => continue,
                (true, false) => 'A',
                (false, true) => 'D',
                (false, false) => 'M',
            };
            listed.push(ListedFile { status, path });
        }
        Ok(listed)
    }
}

/// A name for a commit that stays the same when a rebase or a cherry-pick changes its id.
fn origin_of(authorship: &str, subject: &str) -> String {
    format!(
        "{:.16}",
        Digest::of(format!("{authorship} {subject}")).to_string()
    )
}

/// The origins of the commits that an amend, or the resets just before this commit, took off the branch.
fn replaced_by(
    git: &Git,
    commit: &str,
    amends: bool,
    earlier: &[ReflogEntry<'_>],
) -> Result<Vec<String>> {
    let resets: usize = earlier
        .iter()
        .take_while(|[_, reason, ..]| reason.starts_with("reset: "))
        .count();
    let Some([old_tip, ..]) = earlier.get(resets).filter(|_| amends || resets > 0) else {
        return Ok(Vec::new());
    };
    let listing: String = git.line(
        "log",
        &[
            "--no-show-signature",
            MOST_COMMITS,
            "--format=%at %ae%x00%s",
            &format!("{commit}..{old_tip}"),
            "--",
        ],
    )?;
    let commits = listing.lines().filter_map(|line| line.split_once('\0'));
    Ok(commits
        .map(|(authorship, subject)| origin_of(authorship, subject))
        .collect())
}
