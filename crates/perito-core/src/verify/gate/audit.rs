//! Judges each commit on a branch's first-parent line, as the gate would have then.
//!
//! A merge or a squash is one commit with its evidence. A rebase leaves several commits, and the evidence
//! comes with the last. So a commit whose evidence is of more than its own change takes in the commits
//! before it, until they add up to that change.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;

use super::base_rules::{BaseRules, BaseRulesError};
use super::binding::{self, Binding};
use super::judge::BranchGate;
use super::piece::BranchEvidence;
use super::project_policy::{EvidencePolicy, ProjectPolicy};
use crate::crosscheck::repository::{
    BranchContent, Line, LoggedCommit, Repository, RepositoryError, is_evidence_file,
};
use crate::report::{AuditResult, AuditedCommit, Judgement};
use crate::verify::options::Receiver;

/// The most commits that share one piece of evidence. GitHub rebases no more than 100.
const MOST_REBASED: usize = 250;

/// What a history is judged with, beside its own policies and signer lists.
pub struct Auditor<'a> {
    /// Further signers to trust. Keys are judged as of each commit's date.
    pub receiver: &'a Receiver,
    /// Takes the place of each policy's `evidence`.
    pub evidence: Option<EvidencePolicy>,
    /// Whether the project had a signer list at any time before these commits.
    pub had_signers: bool,
    /// Is called for each commit that has been judged.
    pub on_progress: &'a (dyn Fn() + Sync),
}

/// What was in force before a commit.
enum Rules {
    NotYet,
    Unusable(String),
    InForce(Box<ProjectPolicy>, Box<Receiver>),
}

/// How far some evidence is of a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    /// It records the change, and also some of what came before.
    More,
    Exact,
}

/// Consecutive commits that share a result.
struct Group {
    first: usize,
    last: usize,
    judgement: Judgement,
}

struct Audit<'a> {
    line: Line<'a>,
    /// By position.
    rules: Vec<Arc<Rules>>,
}

impl Auditor<'_> {
    /// `commits` has each before its parents, and starts with the tip. The repository's merge base is the
    /// commit before them all. The result is newest first.
    pub fn audit(
        &self,
        repository: &dyn Repository,
        commits: &[LoggedCommit],
    ) -> Result<Vec<AuditedCommit>, RepositoryError> {
        let line = Line::new(repository, commits);
        let audit = Audit {
            rules: self.rules_over_time(repository, &line)?,
            line,
        };
        let judge_alone = |position: usize| {
            let judged = audit.judge(position, position);
            (self.on_progress)();
            judged
        };
        let alone: Vec<(Judgement, Vec<BranchEvidence>)> = (0..audit.rules.len())
            .into_par_iter()
            .map(judge_alone)
            .collect::<Result<_, _>>()?;

        let mut groups: Vec<Group> = Vec::new();
        // `seal --commit` may come before the commit of the work that it is of.
        let mut early_evidence: Vec<BranchEvidence> = Vec::new();
        for (position, (judgement, pieces)) in alone.into_iter().enumerate() {
            let passes_alone: bool = judgement.result != AuditResult::Failed;
            let is_merge: bool = audit
                .line
                .commits
                .get(position)
                .is_some_and(|commit| commit.is_merge());
            if passes_alone || is_merge || !pieces.is_empty() {
                early_evidence.clear();
            }
            let evidence: &[BranchEvidence] = if pieces.is_empty() {
                &early_evidence
            } else {
                &pieces
            };
            let joined: Option<Group> =
                audit.with_earlier_commits(position, evidence, passes_alone, &groups)?;
            if joined
                .as_ref()
                .is_some_and(|group| group.judgement.result != AuditResult::Failed)
            {
                early_evidence.clear();
            } else if !audit.has_work(position..=position) {
                early_evidence = pieces;
            }
            let group: Group = joined.unwrap_or(Group {
                first: position,
                last: position,
                judgement,
            });
            while groups
                .pop_if(|earlier| earlier.first >= group.first)
                .is_some()
            {}
            groups.push(group);
        }
        let mut rows: Vec<AuditedCommit> = Vec::new();
        for group in groups.iter().rev() {
            let own: &[&LoggedCommit] = audit
                .line
                .commits
                .get(group.first..=group.last)
                .unwrap_or_default();
            let last: Option<&str> = own
                .last()
                .filter(|_| own.len() > 1)
                .map(|commit| commit.id.as_str());
            rows.extend(
                own.iter()
                    .rev()
                    .map(|commit| AuditedCommit::new(commit, last, group.judgement.clone())),
            );
        }
        Ok(rows)
    }

    fn rules_over_time(
        &self,
        repository: &dyn Repository,
        line: &Line<'_>,
    ) -> Result<Vec<Arc<Rules>>, RepositoryError> {
        let mut known: HashMap<[Option<String>; 2], Arc<Rules>> = HashMap::new();
        let mut all: Vec<Arc<Rules>> = Vec::new();
        // Deleting the signer list must not end the audit.
        let mut has_begun: bool = self.had_signers;
        for position in 0..line.commits.len() {
            let [policy, signers] = BaseRules::PATHS.map(|path| line.file_before(position, path));
            let (policy, signers) = (policy?, signers?);
            has_begun |= signers.is_some();
            let files = [policy.as_ref(), signers.as_ref()];
            let ids: [Option<String>; 2] = files.map(|file| Some(file?.oid.clone()));
            if !has_begun {
                all.push(Arc::new(Rules::NotYet));
                continue;
            }
            if !known.contains_key(&ids) {
                let rules: Rules = match BaseRules::read(repository, "the commit before", files) {
                    Ok(BaseRules {
                        mut policy,
                        signers,
                    }) => {
                        policy.evidence = self.evidence.unwrap_or(policy.evidence);
                        let mut receiver: Receiver = self.receiver.clone();
                        receiver
                            .trust
                            .name_signers(signers.into_iter().flat_map(|list| list.signers));
                        Rules::InForce(Box::new(policy), Box::new(receiver))
                    }
                    Err(BaseRulesError::Git(error)) => return Err(error),
                    Err(unusable) => Rules::Unusable(unusable.to_string()),
                };
                known.insert(ids.clone(), Arc::new(rules));
            }
            all.extend(known.get(&ids).cloned());
        }
        Ok(all)
    }
}

impl Audit<'_> {
    /// Gives `look` the gate of that time, with these commits as the branch. `None` if there was none.
    fn with_gate<T>(
        &self,
        first: usize,
        last: usize,
        look: impl FnOnce(&BranchGate<'_>, &BranchContent<'_>) -> Result<T, RepositoryError>,
    ) -> Result<Option<T>, RepositoryError> {
        let (Some(Rules::InForce(policy, receiver)), Some(commit)) = (
            self.rules.get(first).map(Arc::as_ref),
            self.line.commits.get(last),
        ) else {
            return Ok(None);
        };
        let gate = BranchGate {
            base: self.line.parent_of(first),
            policy,
            receiver: &Receiver {
                now: commit.time,
                ..Receiver::clone(receiver)
            },
            waivers: &[],
            allow_unconfirmed: false,
        };
        let seen = self.line.look_at(first..=last, |repository, range| {
            gate.look_at(repository, range, |branch| look(&gate, branch))
        });
        seen.map(Some)
    }

    /// Also returns the evidence, unless that is of exactly these commits.
    fn judge(
        &self,
        first: usize,
        last: usize,
    ) -> Result<(Judgement, Vec<BranchEvidence>), RepositoryError> {
        let judged = self.with_gate(first, last, |gate, branch| {
            let mut pieces: Vec<BranchEvidence> = gate.read_evidence(branch)?;
            let judgement = Judgement::of(gate.judge_by(&pieces, branch)?);
            pieces.retain(BranchEvidence::counts);
            let is_merge: bool = self
                .line
                .commits
                .get(last)
                .is_some_and(|commit| commit.is_merge());
            if is_merge || fit(&pieces, branch)? == Fit::Exact {
                pieces.clear();
            }
            Ok((judgement, pieces))
        })?;
        Ok(
            judged.unwrap_or_else(|| match self.rules.get(first).map(Arc::as_ref) {
                Some(Rules::Unusable(reason)) => (Judgement::of_unusable_rules(reason), Vec::new()),
                _ => (Judgement::default(), Vec::new()),
            }),
        )
    }

    /// Whether these commits change anything but evidence.
    fn has_work(&self, positions: RangeInclusive<usize>) -> bool {
        let commits: &[&LoggedCommit] = self.line.commits.get(positions).unwrap_or_default();
        commits
            .iter()
            .flat_map(|commit| &commit.changes)
            .any(|change| !is_evidence_file(&change.path))
    }

    /// The commit at `last` together with the earlier ones that its evidence is of, if there are any. Work
    /// that passed by its own evidence keeps its result, unless this cannot pass without it.
    fn with_earlier_commits(
        &self,
        last: usize,
        pieces: &[BranchEvidence],
        passes_alone: bool,
        earlier: &[Group],
    ) -> Result<Option<Group>, RepositoryError> {
        // The work was done after the commit that it was sealed against.
        let is_base_of_all = |id: &str| {
            pieces.iter().all(|piece| {
                piece
                    .signed_change()
                    .is_some_and(|signed| signed.base == id)
            })
        };
        let mut found: Option<Group> = None;
        // A commit of nothing but evidence passes whatever that shows.
        let mut has_passed: bool = passes_alone && self.has_work(last..=last);
        for group in earlier.iter().rev() {
            let Some(commit) = self.line.commits.get(group.last) else {
                break;
            };
            // An earlier seal of the same work is a commit of nothing but evidence, and is no work of its own.
            let stands_alone: bool = group.judgement.result != AuditResult::Failed
                && !group.judgement.signers.is_empty()
                && self.has_work(group.first..=group.last);
            if is_base_of_all(&commit.id)
                || commit.is_merge()
                || last - group.first >= MOST_REBASED
                || (has_passed && stands_alone)
            {
                break;
            }
            let found_fit: Option<Fit> = self.with_gate(group.first, last, |_, branch| {
                // Someone else's change to prose may lie just before the work, and is no part of it.
                let is_prose: bool = group.first == group.last
                    && commit.changes.iter().all(|change| {
                        !branch.needs_evidence(change) && !is_evidence_file(&change.path)
                    });
                if is_prose {
                    Ok(Fit::None)
                } else {
                    fit(pieces, branch)
                }
            })?;
            match found_fit {
                None => break,
                Some(Fit::None) => {}
                Some(found_fit) => {
                    let judgement: Judgement = self.judge(group.first, last)?.0;
                    has_passed = judgement.result != AuditResult::Failed;
                    found = Some(Group {
                        first: group.first,
                        last,
                        judgement,
                    });
                    if found_fit == Fit::Exact {
                        break;
                    }
                }
            }
        }
        Ok(found)
    }
}

fn fit(pieces: &[BranchEvidence], branch: &BranchContent<'_>) -> Result<Fit, RepositoryError> {
    let mut best = Fit::None;
    let mut others: Vec<&BranchEvidence> = Vec::new();
    for piece in pieces {
        match (
            piece.signed_change(),
            binding::differences(piece, &[], branch)?,
        ) {
            (None, _) => others.push(piece),
            (_, Some(differences)) if differences.is_empty() => {
                best = best.max(if differences.is_partly_in_base {
                    Fit::More
                } else {
                    Fit::Exact
                })
            }
            _ => {}
        }
    }
    // Other producers' evidence does not say where its change starts.
    if !others.is_empty()
        && !matches!(
            binding::bind(&others, branch, &|| Ok(String::new()))?,
            Binding::None(_)
        )
    {
        best = best.max(Fit::More);
    }
    Ok(best)
}
