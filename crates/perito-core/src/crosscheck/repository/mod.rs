//! Holds evidence against a git repository. The host asks git; the rules are here.

mod coverage;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use self::coverage::{Changes, Coverage};
use super::head::Head;
use crate::crypto::digest::{Digest, is_lower_hex};
use crate::encoding::json::Document;
use crate::encoding::text::{list_some, plural, quote};
use crate::report::{Check, CheckCode};

const CODE: CheckCode = CheckCode::Repo;

/// The ref in which agent-console keeps a ledger's head.
pub const ANCHOR_REF: &str = "refs/agent-console/testigo-head";

/// What git says of one commit.
#[derive(Clone, Debug, Default)]
pub struct CommitFacts {
    /// Whether HEAD descends from it, or is it.
    pub is_ancestor: bool,
    /// The full ids of it and its ancestors, as far as they lie between the base and HEAD. Empty without a base.
    pub history_in_range: HashSet<String>,
    /// Every path that differs from its first parent, with both names of a renamed file.
    pub paths: BTreeSet<String>,
    /// The paths that `git show --name-only` lists: new names only, and none for a merge.
    pub listed_paths: BTreeSet<String>,
    /// Its whole message.
    pub message: String,
}

/// What git says of the commits that evidence asked about. One that is missing here does not exist.
#[derive(Clone, Debug, Default)]
pub struct RepositoryFacts {
    /// By the id as the evidence wrote it.
    pub commits: HashMap<String, CommitFacts>,
    /// The contents of the blob at [`ANCHOR_REF`], if there is one.
    pub anchor: Option<String>,
}

/// The commits and files that a piece of evidence records.
#[derive(Default)]
pub(crate) struct RecordedChanges {
    /// In recorded order.
    pub commits: Vec<RecordedCommit>,
    /// The hash of each event, where the evidence is a chain.
    pub chain: HashMap<u64, Digest>,
}

#[derive(Default)]
pub(crate) struct RecordedCommit {
    pub id: String,
    /// Another id under which the same work may have landed, as after a squash.
    pub landed_as: Option<String>,
    /// The commit's own files, if the evidence lists them.
    pub files: Option<Vec<String>>,
    pub files_are_cut_short: bool,
    /// Other files that the evidence shows as changed on the way to this commit.
    pub changed_before: Vec<String>,
    /// Files that it shows as changed and left uncommitted, once for each turn: by this commit's turn, and
    /// after the last commit by any.
    pub left_over: Vec<String>,
}

impl RecordedCommit {
    fn ids(&self) -> impl Iterator<Item = &String> {
        // Only what looks like a commit id is ever handed to git.
        [&self.id]
            .into_iter()
            .chain(&self.landed_as)
            .filter(|id| (7..=64).contains(&id.len()) && is_lower_hex(id))
    }

    fn facts<'f>(&self, repository: &'f RepositoryFacts) -> Option<&'f CommitFacts> {
        self.ids()
            .filter_map(|id| repository.commits.get(id))
            .max_by_key(|facts| facts.is_ancestor)
    }
}

impl RecordedChanges {
    pub fn commit_ids(&self) -> Vec<String> {
        self.commits
            .iter()
            .flat_map(RecordedCommit::ids)
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub fn check(&self, repository: &RepositoryFacts) -> Vec<Check> {
        if self.commits.is_empty() {
            return vec![Check::fail(
                CODE,
                "The evidence records no commit, so nothing ties it to the repository.",
            )];
        }
        let mut checks: Vec<_> = self
            .commits
            .iter()
            .filter_map(|commit| check_commit(commit, repository).err())
            .collect();
        if checks.is_empty() {
            let count = plural(self.commits.len(), "recorded commit");
            checks.push(Check::pass(
                CODE,
                format!("{count} found in the history of HEAD, with any listed files."),
            ));
        }
        if !self.chain.is_empty() {
            let messages = self
                .commits
                .iter()
                .filter_map(|commit| commit.facts(repository));
            let trailers = messages
                .flat_map(|facts| facts.message.lines())
                .filter_map(|line| line.strip_prefix("Testigo-Head:"));
            checks.extend(trailers.map(|trailer| {
                self.check_head("A commit's Testigo-Head trailer", trailer.parse().ok())
            }));
            checks.extend(
                repository
                    .anchor
                    .as_deref()
                    .map(|anchor| self.check_head("The anchor ref", read_anchor(anchor))),
            );
        }
        checks
    }

    fn check_head(&self, what: &str, head: Option<Head>) -> Check {
        let Some(Head { seq, hash }) = head else {
            return Check::fail(CODE, format!("{what} cannot be read."));
        };
        match self.chain.get(&seq) {
            Some(own) if *own == hash => {
                Check::pass(CODE, format!("{what} agrees with event #{seq}."))
            }
            Some(own) => {
                let message = format!(
                    "{what} gives event #{seq} the hash {}, and the evidence {}.",
                    hash.short(),
                    own.short()
                );
                Check {
                    seq: Some(seq),
                    ..Check::fail(CODE, message)
                }
            }
            None => Check::warn(
                CODE,
                format!("{what} names event #{seq}, which lies outside this evidence."),
            ),
        }
    }
}

fn check_commit(commit: &RecordedCommit, repository: &RepositoryFacts) -> Result<(), Check> {
    let fail = |problem: String| {
        Check::fail(
            CODE,
            format!("The recorded commit {} {problem}.", quote(&commit.id)),
        )
    };
    let facts = commit.facts(repository).ok_or_else(|| {
        fail("is not in the repository, or the clone is too shallow to hold it".into())
    })?;
    if !facts.is_ancestor {
        return Err(fail("is not an ancestor of HEAD".into()));
    }
    let Some(files) = &commit.files else {
        return Ok(());
    };
    let invented: Vec<_> = files
        .iter()
        .filter(|file| !facts.paths.contains(*file))
        .collect();
    if !invented.is_empty() {
        return Err(fail(format!("does not change {}", list_some(invented))));
    }
    let recorded: HashSet<_> = files.iter().collect();
    let omitted: Vec<_> = facts
        .listed_paths
        .iter()
        .filter(|path| !recorded.contains(path))
        .collect();
    if !omitted.is_empty() && !commit.files_are_cut_short {
        return Err(fail(format!(
            "also changes {}, which the evidence leaves out",
            list_some(omitted)
        )));
    }
    Ok(())
}

fn read_anchor(blob: &str) -> Option<Head> {
    let document = Document::parse(blob).ok()?;
    let [seq, hash] = document.root().pick(["seq", "hash"]);
    Some(Head {
        seq: seq.as_count()?,
        hash: Digest::parse(&hash.text())?,
    })
}
