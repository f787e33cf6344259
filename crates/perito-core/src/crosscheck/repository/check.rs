//! Checks one piece of evidence against a repository.

use std::collections::{HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{list_some, plural, quote};
use perito_evidence::formats::testigo::head::Head;

use super::content::BranchContent;
use super::coverage::Coverage;
use super::host::{Commit, Repository, RepositoryError};
use super::recorded::{RecordedChain, RecordedChanges, RecordedCommit};
use crate::crosscheck::work_tree::RecordedContent;
use crate::report::{Check, CheckCode};

const CODE: CheckCode = CheckCode::Repo;

/// How a recorded commit disagrees with the repository.
#[derive(Debug, thiserror::Error)]
enum Disagreement {
    #[error("is not in the repository")]
    Missing,
    #[error("is not an ancestor of HEAD")]
    NotInHistory,
    #[error("does not change {}", list_some(.0))]
    InventedFiles(Vec<String>),
    #[error("also changes {}, which the evidence leaves out", list_some(.0))]
    OmittedFiles(Vec<String>),
}

/// The outcome of comparing one recorded commit with the repository.
enum Outcome {
    /// `old_names` are the earlier names of renamed files, which a producer need not list.
    Agrees {
        old_names: Vec<String>,
    },
    Disagrees(Disagreement),
}

impl RecordedChanges {
    /// Compares the evidence with the change since the base by its contents, where there is a base and
    /// the evidence records contents. Otherwise this is [`check`](Self::check).
    pub fn check_with_content(
        &self,
        content: Option<&RecordedContent>,
        repository: &dyn Repository,
    ) -> Result<(Vec<Check>, Coverage), RepositoryError> {
        let Some(range) = repository.range() else {
            return self.check(repository);
        };
        let branch = BranchContent {
            repository,
            range,
            is_exempt: &|_| false,
        };
        let differences = match (content, &self.snapshot) {
            (Some(content), _) => branch.against_sealed(content)?,
            (None, Some(snapshot)) => {
                let differences = branch.against_snapshot(snapshot, &[snapshot])?;
                // One of several runs holds only a part of the change, which its commit accounts for.
                if !differences.is_empty() {
                    let (checks, mut coverage) = self.check(repository)?;
                    coverage.add_content(differences);
                    return Ok((checks, coverage));
                }
                differences
            }
            (None, None) => return self.check(repository),
        };
        let mut coverage = Coverage::default();
        coverage.add_content(differences);
        Ok((Vec::new(), coverage))
    }

    /// Checks that the recorded commits are in the history of HEAD with the files listed for them,
    /// and that any heads noted in the repository agree with the chain. Also returns what this
    /// evidence accounts for since the base.
    pub fn check(
        &self,
        repository: &dyn Repository,
    ) -> Result<(Vec<Check>, Coverage), RepositoryError> {
        let mut coverage = Coverage::default();
        if let Some(folder) = self.evidence_folder {
            coverage.add_evidence_folder(folder);
        }
        if self.commits.is_empty() {
            let message = "The evidence records no commit, so nothing ties it to the repository.";
            return Ok((vec![Check::fail(CODE, message)], coverage));
        }

        let found = self.find_commits(repository)?;
        let mut checks = Vec::new();
        let mut abbreviated = Vec::new();
        let mut matched = Vec::new();
        for (index, recorded) in self.commits.iter().enumerate() {
            if checks.len() == limits::COMMIT_DISAGREEMENTS {
                let more = plural(self.commits.len() - index, "more recorded commit");
                let message = format!(
                    "The check stopped at the limit of {} disagreements, with {more} to go.",
                    checks.len()
                );
                checks.push(Check::fail(CODE, message));
                break;
            }
            let commit = best_match(recorded, &found);
            let old_names = match compare(recorded, commit, repository)? {
                Outcome::Agrees { old_names } => old_names,
                Outcome::Disagrees(problem) => {
                    let message = format!("The recorded commit {} {problem}.", quote(&recorded.id));
                    checks.push(Check::fail(CODE, message));
                    Vec::new()
                }
            };
            let Some(commit) = commit else { continue };
            matched.push(commit);

            // Only work towards a commit in the range counts, so good evidence of an older change adds
            // nothing. Nor does an abbreviated id: anyone can make another commit with the same prefix.
            let position = repository
                .range()
                .and_then(|range| range.position(&commit.id));
            if !has_whole_id(recorded, commit) {
                abbreviated.push(&recorded.id);
                if position.is_some() {
                    coverage.note_abbreviated_id();
                }
            } else if let Some(position) = position {
                coverage.add_commit(position, recorded, &old_names);
            }
        }

        if checks.is_empty() {
            let count = plural(self.commits.len(), "recorded commit");
            let message = format!("{count} found in the history of HEAD, with any listed files.");
            checks.push(Check::pass(CODE, message));
        }
        if !abbreviated.is_empty() {
            let message = format!(
                "The evidence abbreviates the id of {}, so it does not rule out another commit that starts with the same digits.",
                list_some(abbreviated)
            );
            checks.push(Check::warn(CODE, message));
        }
        if let Some(chain) = &self.chain {
            checks.extend(check_heads(chain, &matched, repository)?);
        }
        Ok((checks, coverage))
    }

    /// The commits that the repository has, by their ids as the evidence wrote them.
    fn find_commits(
        &self,
        repository: &dyn Repository,
    ) -> Result<HashMap<String, Commit>, RepositoryError> {
        let mut found = HashMap::new();
        for id in self.commit_ids() {
            if let Some(commit) = repository.find_commit(&id)? {
                found.insert(id, commit);
            }
        }
        Ok(found)
    }
}

/// Of a recorded commit's ids, prefers one that is in the history of HEAD, and then a whole one.
fn best_match<'a>(
    recorded: &RecordedCommit,
    found: &'a HashMap<String, Commit>,
) -> Option<&'a Commit> {
    recorded
        .ids()
        .filter_map(|id| found.get(id))
        .max_by_key(|commit| (commit.is_in_history, has_whole_id(recorded, commit)))
}

fn has_whole_id(recorded: &RecordedCommit, commit: &Commit) -> bool {
    recorded.ids().any(|id| *id == commit.id)
}

fn compare(
    recorded: &RecordedCommit,
    commit: Option<&Commit>,
    repository: &dyn Repository,
) -> Result<Outcome, RepositoryError> {
    if let Some(commit) = commit
        && commit.is_in_history
    {
        return compare_files(recorded, commit, repository);
    }
    // The commit, or its link to HEAD, may be in the part of the history that was not fetched.
    if repository.is_shallow()
        && let Some(id) = recorded.ids().next()
    {
        return Err(RepositoryError::TooShallowForCommit { commit: id.clone() });
    }
    Ok(Outcome::Disagrees(match commit {
        Some(_) => Disagreement::NotInHistory,
        None => Disagreement::Missing,
    }))
}

fn compare_files(
    recorded: &RecordedCommit,
    commit: &Commit,
    repository: &dyn Repository,
) -> Result<Outcome, RepositoryError> {
    let agrees = Outcome::Agrees {
        old_names: Vec::new(),
    };
    let Some(files) = &recorded.files else {
        return Ok(agrees);
    };
    let changed = repository.changed_paths(commit)?;
    let invented: Vec<_> = files
        .iter()
        .filter(|file| !changed.contains(*file))
        .cloned()
        .collect();
    if !invented.is_empty() {
        return Ok(Outcome::Disagrees(Disagreement::InventedFiles(invented)));
    }

    // Producers list what `git show --name-only` prints. That is only the new name of a renamed
    // file, and for a merge it leaves out the files that came from one side unchanged.
    let listed: HashSet<_> = files.iter().collect();
    let is_merge = commit.parents.len() > 1;
    if recorded.files_are_cut_short || is_merge || listed.len() == changed.len() {
        return Ok(agrees);
    }
    let rename_sources = repository.rename_sources(commit)?;
    let omitted: Vec<_> = changed
        .iter()
        .filter(|path| !listed.contains(path) && !rename_sources.contains(*path))
        .cloned()
        .collect();
    if !omitted.is_empty() {
        return Ok(Outcome::Disagrees(Disagreement::OmittedFiles(omitted)));
    }
    let old_names = rename_sources.iter().cloned().collect();
    Ok(Outcome::Agrees { old_names })
}

/// Checks the heads that the producer noted in the trailers of `commits` and in its anchor ref.
fn check_heads(
    chain: &RecordedChain,
    commits: &[&Commit],
    repository: &dyn Repository,
) -> Result<Vec<Check>, RepositoryError> {
    let mut checks = Vec::new();
    let prefix = format!("{}:", chain.trailer);
    let place = format!("A commit's {} trailer", chain.trailer);
    let mut seen = HashSet::new();
    for commit in commits {
        if !seen.insert(&commit.id) {
            continue;
        }
        for line in commit.message.lines() {
            if let Some(head) = line.strip_prefix(&prefix) {
                checks.push(check_head(chain, &place, head.parse().ok()));
            }
        }
    }
    if let Some(blob) = repository.read_ref(chain.anchor_ref)? {
        checks.push(check_head(
            chain,
            "The anchor ref",
            (chain.read_anchor)(&blob),
        ));
    }
    Ok(checks)
}

fn check_head(chain: &RecordedChain, place: &str, head: Option<Head>) -> Check {
    let Some(Head { seq, hash }) = head else {
        return Check::fail(CODE, format!("{place} cannot be read."));
    };
    match chain.hashes.get(&seq) {
        Some(own) if *own == hash => {
            Check::pass(CODE, format!("{place} agrees with event #{seq}."))
        }
        Some(own) => {
            let message = format!(
                "{place} gives event #{seq} the hash {}, and the evidence {}.",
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
            format!("{place} names event #{seq}, which lies outside this evidence."),
        ),
    }
}
