//! Judges one change by its evidence: the branch's whole change, or each of the changes that were merged
//! into it.

use perito_encoding::text::list_some;
use perito_review::Run;

use super::binding::{self, Binding};
use super::checks::NeededCheck;
use super::joined_runs::{self, MadeUpFor};
use super::judge::BranchGate;
use super::other_runs;
use super::piece::BranchEvidence;
use super::project_policy::{EvidencePolicy, ProjectPolicy};
use super::test_runs::TestRuns;
use super::waivers::Waivers;
use crate::crosscheck::repository::{BranchContent, Mismatch, Parts, Range, RepositoryError};
use crate::crosscheck::work_tree::{RecordedContent, SealedChanges};
use crate::report::{Reason, Rule, Tests, TestsState, UnmetCode};
use crate::verify::policy::Requirement;
use crate::waiver::Accepted;

/// How a change stands, apart from its findings.
pub(super) struct Judged<'a> {
    pub unmet: Vec<Reason>,
    pub waived: Vec<Reason>,
    pub tests: Tests,
    /// What a pass would rest on.
    pub basis: String,
    pub needs_evidence: bool,
    pub made_up_for: Vec<MadeUpFor<'a>>,
    /// The pieces that record this very change.
    bound: Vec<&'a BranchEvidence>,
}

impl Judged<'_> {
    fn resting_on(basis: &str) -> Self {
        Self {
            unmet: Vec::new(),
            waived: Vec::new(),
            tests: Tests::new(
                TestsState::Unknown,
                "No evidence shows a test run on this code.",
            ),
            basis: basis.to_owned(),
            needs_evidence: false,
            made_up_for: Vec::new(),
            bound: Vec::new(),
        }
    }

    fn new() -> Self {
        Self {
            needs_evidence: true,
            ..Self::resting_on("")
        }
    }
}

pub(super) struct ChangeJudge<'a, 'b> {
    pub gate: &'b BranchGate<'b>,
    /// The whole branch.
    pub whole: &'b Range,
    /// Whether the branch adds any evidence but waivers, even such as does not count.
    pub has_evidence: bool,
    pub waivers: &'b mut Waivers<'a>,
}

impl<'a> ChangeJudge<'a, '_> {
    /// `pieces` are newest first, waivers among them.
    pub fn judge(
        &mut self,
        pieces: &[&'a BranchEvidence],
        branch: &BranchContent<'_>,
    ) -> Result<Judged<'a>, RepositoryError> {
        let changes = branch
            .range
            .changes()
            .filter(|change| branch.needs_evidence(change));
        let changed: Vec<&str> = changes.map(|change| change.path.as_str()).collect();
        let records: Vec<&BranchEvidence> = pieces
            .iter()
            .copied()
            .filter(|piece| piece.waiver.is_none())
            .collect();
        let mut judged: Judged<'a> = self.judge_as_one(&records, branch, &changed)?;

        let sealers: &[&BranchEvidence] = if self.is_whole(branch) {
            &records
        } else {
            &judged.bound
        };
        let waivers: Vec<(&BranchEvidence, bool)> =
            self.waivers.match_with(pieces, sealers, branch)?;
        let mut others: Vec<&BranchEvidence> = pieces.to_vec();
        others.retain(|piece| {
            piece.signed_change().is_some()
                && !waivers
                    .iter()
                    .any(|(waiver, _)| std::ptr::eq(*waiver, *piece))
        });
        if judged.bound.is_empty()
            && !changed.is_empty()
            && let Some(of_parts) = self.judge_in_parts(&others, branch, &changed)?
            && judged.needs_evidence
        {
            judged = of_parts;
        }

        let counting = || {
            waivers
                .iter()
                .filter(|(_, counts)| *counts)
                .filter_map(|(piece, _)| piece.waiver.as_ref())
        };
        let is_waived = |reason: &mut Reason| {
            counting().any(|waiver| waiver.accepts(&Accepted::reason(reason)))
        };
        let waived: Vec<Reason> = judged.unmet.extract_if(.., is_waived).collect();
        judged.waived.extend(waived);
        Ok(judged)
    }

    fn is_whole(&self, branch: &BranchContent<'_>) -> bool {
        std::ptr::eq(branch.range, self.whole)
    }

    fn judge_as_one(
        &self,
        records: &[&'a BranchEvidence],
        branch: &BranchContent<'_>,
        changed: &[&str],
    ) -> Result<Judged<'a>, RepositoryError> {
        let is_only_policy: bool = changed
            .iter()
            .all(|path| ProjectPolicy::is_policy_or_signers(path));
        let has_evidence: bool = if self.is_whole(branch) {
            self.has_evidence
        } else {
            !records.is_empty()
        };
        let basis: &str = if branch.range.changes().next().is_none() {
            "Nothing has changed since the base."
        } else if changed.is_empty() {
            "Only exempt paths and evidence have changed, so no evidence is needed."
        } else if is_only_policy && self.gate.waivers.contains(&Rule::PolicyChanged) {
            "Only the signer list or the policy has changed, and a maintainer has accepted that."
        } else if has_evidence {
            return self.judge_work(records, branch, changed);
        } else if self.gate.policy.evidence == EvidencePolicy::Optional {
            "The branch adds no evidence, and none is required. Only its diff was judged."
        } else {
            return Ok(Judged {
                unmet: vec![self.no_evidence(branch, changed, is_only_policy)?],
                ..Judged::new()
            });
        };
        Ok(Judged::resting_on(basis))
    }

    fn judge_work(
        &self,
        records: &[&'a BranchEvidence],
        branch: &BranchContent<'_>,
        changed: &[&str],
    ) -> Result<Judged<'a>, RepositoryError> {
        let policy: &ProjectPolicy = self.gate.policy;
        let test_again = || self.test_again(records, branch, changed);
        let mut judged = Judged::new();
        let is_by_content: bool;
        (judged.bound, is_by_content) = match binding::bind(records, branch, &test_again)? {
            Binding::ByContent(bound) => (bound, true),
            Binding::ByCommits(newest) => (vec![newest], false),
            Binding::None(reasons) => {
                judged.unmet = reasons;
                if let Some(content) = records.iter().find_map(|piece| piece.content.as_ref()) {
                    let own: Tests = TestRuns::new(content, branch, changed, policy)?.tests();
                    if own.state != TestsState::Passed {
                        judged.tests = own;
                    }
                }
                return Ok(judged);
            }
        };

        // The runs of Perito's own packets add up. Of other evidence, one piece that shows a pass is enough.
        let mut results: Vec<(Vec<Reason>, Option<Tests>)> = Vec::new();
        let mut is_on_other_base = false;
        if let Some(newest) = judged.bound.iter().find_map(|piece| piece.content.as_ref()) {
            let packets: &[&BranchEvidence] = if self.is_whole(branch) {
                records
            } else {
                &judged.bound
            };
            let (content, made_up_for) = joined_runs::join(newest, packets);
            let runs = TestRuns::new(&content, branch, changed, policy)?;
            results.push((self.objections_to_runs(&runs), Some(runs.tests())));
            judged.made_up_for = made_up_for;
            is_on_other_base = newest
                .tested
                .first()
                .is_some_and(|tested| tested.set.base != self.whole.merge_base());
        }
        // No other evidence outvotes a failure that the recorder saw on this code.
        if results.iter().all(|(_, tests)| {
            tests
                .as_ref()
                .is_none_or(|tests| tests.state != TestsState::Failed)
        }) {
            for piece in judged.bound.iter().filter(|piece| piece.content.is_none()) {
                results.push(self.objections_to_other_evidence(
                    piece,
                    branch,
                    changed,
                    &test_again()?,
                )?);
            }
        }
        let has_passed = |tests: &Option<Tests>| {
            tests
                .as_ref()
                .is_some_and(|tests| tests.state == TestsState::Passed)
        };
        if let Some((reasons, tests)) = results
            .into_iter()
            .min_by_key(|(reasons, tests)| (reasons.len(), !has_passed(tests)))
        {
            if !has_passed(&tests) {
                judged.made_up_for.clear();
            }
            judged.unmet = reasons;
            judged.tests = tests.unwrap_or(judged.tests);
        }
        let recorded: &str = if is_by_content {
            "This is the change that was recorded"
        } else {
            "These are the commits that were recorded"
        };
        let tested: &str = match (policy.require.contains(&Requirement::Tested), is_by_content) {
            (false, _) => ". The policy does not require `tested`.",
            (true, true) if is_on_other_base => {
                ", and the tests passed on it. They ran on another commit of the base, and not on this one."
            }
            (true, true) => ", and the tests passed on it.",
            (true, false) => ", and the tests passed after the last recorded edit.",
        };
        judged.basis = format!("{recorded}{tested}");
        Ok(judged)
    }

    /// `None` unless several pieces, or a waiver, are each of a part of the change.
    fn judge_in_parts(
        &mut self,
        pieces: &[&'a BranchEvidence],
        branch: &BranchContent<'_>,
        changed: &[&str],
    ) -> Result<Option<Judged<'a>>, RepositoryError> {
        if pieces.len() < 2 && pieces.iter().all(|piece| piece.waiver.is_none()) {
            return Ok(None);
        }
        let changes: Vec<&SealedChanges> = pieces
            .iter()
            .filter_map(|piece| piece.signed_change())
            .collect();
        let parts = Parts::of(
            branch,
            &changes,
            &|position, part| match pieces.get(position) {
                Some(piece) => binding::differences(piece, &[], part),
                None => Ok(None),
            },
        )?;
        let mut judged = Judged::new();
        let left_over: Vec<String> = parts.left_over();
        if !left_over.is_empty() && self.gate.policy.evidence == EvidencePolicy::Required {
            let remedy: String = self.test_again(pieces, branch, changed)?;
            judged.unmet.push(
                Reason::new(
                    UnmetCode::Base,
                    Mismatch::Unrecorded.describe(&left_over),
                    remedy,
                )
                .about(&left_over),
            );
            return Ok((parts.found.len() > 1).then_some(judged));
        }
        let mut all_tests: Vec<Tests> = Vec::new();
        let mut untested_together: Option<Reason> = None;
        let files = || {
            parts
                .found
                .iter()
                .filter_map(|(position, _)| Some(pieces.get(*position)?.report.file.as_str()))
        };
        for (position, part) in &parts.found {
            // The piece that it was found by may name none of its files, if they were all untracked.
            let is_found_by = |piece: &BranchEvidence| {
                pieces
                    .get(*position)
                    .is_some_and(|own| std::ptr::eq(*own, piece))
            };
            let touches_it = |piece: &&BranchEvidence| {
                let files = piece
                    .signed_change()
                    .into_iter()
                    .flat_map(|signed| &signed.changes);
                is_found_by(piece)
                    || files
                        .into_iter()
                        .any(|file| part.change(&file.path).is_some())
            };
            let own: Vec<&BranchEvidence> = pieces.iter().copied().filter(touches_it).collect();
            let of_part: Judged<'a> = parts.look_at(part, |part| self.judge(&own, part))?;
            for piece in of_part
                .bound
                .iter()
                .filter(|piece| self.was_sealed_alone(piece))
            {
                let mut earlier: Vec<&str> = self.whole.changed_before(&piece.report.file, files());
                earlier.retain(|file| of_part.bound.iter().all(|own| own.report.file != *file));
                if !earlier.is_empty() && untested_together.is_none() {
                    let message: String = format!(
                        "{} was tested without the changes of {}, and no merge brought the two together.",
                        piece.report.file,
                        list_some(earlier)
                    );
                    untested_together = Some(Reason::new(UnmetCode::Tested, message, ""));
                }
            }
            judged.unmet.extend(of_part.unmet);
            judged.waived.extend(of_part.waived);
            all_tests.push(of_part.tests);
        }
        if !left_over.is_empty() {
            return Ok(None);
        }
        let count: usize = all_tests.len();
        judged.basis = format!(
            "The branch is {count} changes that were merged cleanly. Each has its own evidence, from another commit of the base, and no run tested them together."
        );
        match all_tests
            .into_iter()
            .rfind(|tests| tests.state != TestsState::Passed)
        {
            Some(tests) => judged.tests = tests,
            None if untested_together.is_some() => {
                judged.tests = Tests::new(
                    TestsState::Stale,
                    "Tests passed on parts of the change, and not on all of it.",
                )
            }
            None => {
                judged.tests = Tests::new(
                    TestsState::Passed,
                    format!("Tests passed on each of the {count} merged changes."),
                )
            }
        }
        judged.unmet.extend(
            untested_together.filter(|_| self.gate.policy.require.contains(&Requirement::Tested)),
        );
        // A part cannot be tested again by itself. New evidence is of the whole branch.
        if !judged.unmet.is_empty() {
            let remedy: String = self.test_again(pieces, branch, changed)?;
            for reason in &mut judged.unmet {
                reason.remedy.clone_from(&remedy);
            }
        }
        Ok(Some(judged))
    }

    /// Whether a packet was sealed for the default branch, with none of this branch's commits as its base.
    /// Any other was a pull request into this branch, which may have been squashed or rebased.
    fn was_sealed_alone(&self, piece: &BranchEvidence) -> bool {
        !piece.is_for_other_branch
            && piece
                .signed_change()
                .is_some_and(|signed| self.whole.position(&signed.base).is_none())
    }

    fn objections_to_runs(&self, runs: &TestRuns<'_>) -> Vec<Reason> {
        let mut reasons: Vec<Reason> = Vec::new();
        if self.gate.policy.require.contains(&Requirement::Tested) {
            reasons.extend(runs.objection_to_tests());
        }
        reasons.extend(runs.objections_to_declared_checks());
        if let (Some(waive), true) = (
            self.gate.how_to_waive(None),
            runs.runs.iter().any(Run::has_failed),
        ) && let Some(reason) = reasons.first_mut()
        {
            reason.remedy += &format!(" If it fails on the base too, {waive}.");
        }
        reasons
    }

    fn objections_to_other_evidence(
        &self,
        piece: &BranchEvidence,
        branch: &BranchContent<'_>,
        changed: &[&str],
        test_again: &str,
    ) -> Result<(Vec<Reason>, Option<Tests>), RepositoryError> {
        let policy: &ProjectPolicy = self.gate.policy;
        let (objection, tests) =
            other_runs::judge_tests(piece, branch, changed, policy, test_again)?;
        let mut reasons: Vec<Reason> =
            Vec::from_iter(objection.filter(|_| policy.require.contains(&Requirement::Tested)));
        if !NeededCheck::all_for(changed, policy).is_empty() {
            let message = format!(
                "{} does not record on which contents the policy's checks ran.",
                piece.report.file
            );
            reasons.push(Reason::new(UnmetCode::Checks, message, test_again));
        }
        Ok((reasons, tests))
    }

    /// The remedy that gets fresh evidence, with the project's own test commands if those are known.
    fn test_again(
        &self,
        pieces: &[&BranchEvidence],
        branch: &BranchContent<'_>,
        changed: &[&str],
    ) -> Result<String, RepositoryError> {
        let policy: &ProjectPolicy = self.gate.policy;
        let Some(newest) = pieces.iter().find_map(|piece| piece.content.as_ref()) else {
            return Ok(TestRuns::on_final_code(&[], branch, changed, policy)?.test_again());
        };
        let content: RecordedContent = joined_runs::join(newest, pieces).0;
        Ok(TestRuns::new(&content, branch, changed, policy)?.test_again())
    }

    fn no_evidence(
        &self,
        branch: &BranchContent<'_>,
        changed: &[&str],
        is_only_policy: bool,
    ) -> Result<Reason, RepositoryError> {
        let message = format!(
            "The branch changes {}, and adds no evidence: no .proofpack.json file in .perito/evidence/ or .testigo/proofs/, and no .receipt.json file in .proctor/.",
            list_some(changed)
        );
        let remedy: String = match self
            .gate
            .how_to_waive(is_only_policy.then_some(Rule::PolicyChanged))
        {
            Some(waive) if is_only_policy => {
                format!("This change alone needs no evidence: {waive}.")
            }
            Some(waive) => format!(
                "{} For a bot's or an outsider's change, {waive}.",
                self.test_again(&[], branch, changed)?
            ),
            None => self.test_again(&[], branch, changed)?,
        };
        Ok(Reason::new(UnmetCode::Evidence, message, remedy))
    }
}
