//! Which of the waivers on a branch count.

use super::piece::BranchEvidence;
use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{
    BranchContent, RangeCommit, RepositoryError, is_evidence_file,
};
use crate::report::{Verdict, WaiverReport};
use crate::waiver::{Accepted, Waiver};

const OTHER_CHANGE: &str = "It is for another change than the branch now has.";

pub(super) struct Waivers<'a> {
    policy: &'a ProjectPolicy,
    /// Each, with why it does not count, unless it does.
    all: Vec<(&'a BranchEvidence, &'a Waiver, Option<String>)>,
}

impl<'a> Waivers<'a> {
    /// None counts until it has been matched with a change.
    pub fn new(pieces: &[&'a BranchEvidence], policy: &'a ProjectPolicy) -> Self {
        let unmatched = |piece: &&'a BranchEvidence| {
            Some((
                *piece,
                piece.waiver.as_ref()?,
                Some(OTHER_CHANGE.to_owned()),
            ))
        };
        Self {
            policy,
            all: pieces.iter().filter_map(unmatched).collect(),
        }
    }

    /// The waivers among `pieces` that are for this very change, each with whether it counts.
    pub fn match_with(
        &mut self,
        pieces: &[&'a BranchEvidence],
        sealers: &[&BranchEvidence],
        branch: &BranchContent<'_>,
    ) -> Result<Vec<(&'a BranchEvidence, bool)>, RepositoryError> {
        let mut matched: Vec<(&'a BranchEvidence, bool)> = Vec::new();
        for (piece, waiver, problem) in &mut self.all {
            if pieces.iter().any(|other| std::ptr::eq(*other, *piece))
                && branch.against_signed(&waiver.change)?.is_empty()
            {
                *problem = objection(piece, waiver, sealers, branch.range.commits(), self.policy);
                matched.push((piece, problem.is_none()));
            }
        }
        Ok(matched)
    }

    /// Whether a waiver that counts accepts a finding, or a reason about one piece of evidence.
    pub fn accept(&self, asked: &Accepted) -> bool {
        self.all
            .iter()
            .any(|(_, waiver, problem)| problem.is_none() && waiver.accepts.contains(asked))
    }

    pub fn into_reports(self) -> Vec<WaiverReport> {
        let report =
            |(piece, waiver, problem): (&BranchEvidence, &Waiver, Option<String>)| WaiverReport {
                file: piece.report.file.clone(),
                signer: piece.report.answers.signer.short.clone(),
                reason: waiver.reason.clone(),
                problem,
            };
        self.all.into_iter().map(report).collect()
    }
}

/// Why a waiver's signer may not accept this change.
fn objection(
    piece: &BranchEvidence,
    waiver: &Waiver,
    sealers: &[&BranchEvidence],
    commits: &[RangeCommit],
    policy: &ProjectPolicy,
) -> Option<String> {
    let signer = piece
        .report
        .signer
        .as_ref()
        .filter(|_| piece.report.verdict == Verdict::Verified);
    let Some(name) = signer.and_then(|signer| signer.name.as_deref()) else {
        return Some("The base's signer list does not name its key.".to_owned());
    };
    if !policy
        .waivers
        .iter()
        .any(|allowed| allowed.eq_ignore_ascii_case(name))
    {
        return Some(format!(
            "The base's policy does not list {name} under `waivers`."
        ));
    }
    if sealers.iter().any(|other| other.has_signer_of(piece)) {
        return Some(format!(
            "{name} sealed this change, and so cannot waive it."
        ));
    }
    // A squash makes one commit of the work and its waiver, and whoever merges may be that one's author.
    let is_own_work = |commit: &&RangeCommit| {
        [name, &waiver.email]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(&commit.author))
            && !commit.paths.contains(&piece.report.file)
            && commit.paths.iter().any(|path| !is_evidence_file(path))
    };
    let commit: &RangeCommit = commits.iter().find(is_own_work)?;
    Some(format!(
        "{name} is the author of the commit {:.12}, and so cannot waive this change.",
        commit.id
    ))
}
