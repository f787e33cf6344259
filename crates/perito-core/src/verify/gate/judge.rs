//! The steps of the gate, in order.

use perito_encoding::limits;
use perito_encoding::text::{self, list_some, plural};
use perito_evidence::dispatch::bundle;

use super::binding::{self, Binding};
use super::checks::NeededCheck;
use super::findings::{self, BranchFindings};
use super::instructions::Exemptions;
use super::other_runs;
use super::piece::BranchEvidence;
use super::project_policy::{EvidencePolicy, PolicyError, ProjectPolicy};
use super::test_runs::TestRuns;
use crate::crosscheck::repository::{
    BranchContent, Range, Repository, RepositoryError, is_evidence_file,
};
use crate::crosscheck::work_tree::FileChange;
use crate::report::{
    BranchOutcome, BranchReport, Fact, Finding, Reason, Rule, Settings, Tests, TestsState,
    UnmetCode,
};
use crate::verify::evidence::{Evidence, examine};
use crate::verify::ledgers;
use crate::verify::options::{Input, Receiver};
use crate::verify::policy::{Policy, Requirement};

const REPORT_VERSION: u32 = 1;

/// Everything that a branch is judged by. None of it may come from the branch.
pub struct BranchGate<'a> {
    /// The base, as the report should name it.
    pub base: &'a str,
    /// The base's policy.
    pub policy: &'a ProjectPolicy,
    /// Whom to trust. Its own conditions are not used.
    pub receiver: &'a Receiver,
    /// Rules whose findings a maintainer accepts.
    pub waivers: &'a [Rule],
    /// Whether intact evidence is enough where no signer is named.
    pub allow_unconfirmed: bool,
}

impl BranchGate<'_> {
    /// Judges the change in `range` by the evidence that it adds.
    pub fn judge(
        &self,
        repository: &dyn Repository,
        range: &Range,
    ) -> Result<BranchReport, RepositoryError> {
        let exemptions = Exemptions::of(self.policy, repository, range)?;
        let branch = BranchContent {
            repository,
            range,
            is_exempt: &|path| exemptions.has(path),
        };
        let pieces = self.read_evidence(&branch)?;
        let counted: Vec<&BranchEvidence> = pieces.iter().filter(|piece| piece.counts()).collect();
        let changed: Vec<&str> = range
            .changes()
            .filter(|change| branch.needs_evidence(change))
            .map(|change| change.path.as_str())
            .collect();

        let mut unmet: Vec<Reason> = pieces
            .iter()
            .filter_map(|piece| piece.objection(self.allow_unconfirmed))
            .collect();
        let is_only_policy = changed
            .iter()
            .all(|path| ProjectPolicy::is_policy_or_signers(path));
        let mut tests = Tests::new(
            TestsState::Unknown,
            "No evidence shows a test run on this code.",
        );
        let basis = if range.changes().next().is_none() {
            "Nothing has changed since the base."
        } else if changed.is_empty() {
            "Only exempt paths have changed, so no evidence is needed."
        } else if is_only_policy && self.waivers.contains(&Rule::PolicyChanged) {
            "Only the signer list or the policy has changed, and a maintainer has accepted that."
        } else if pieces.is_empty() && self.policy.evidence == EvidencePolicy::Optional {
            "The branch adds no evidence, and none is required. Only its diff was judged."
        } else if pieces.is_empty() {
            let test_again: String = self.test_again(&[], &branch, &changed)?;
            unmet.push(no_evidence(&changed, is_only_policy, test_again));
            ""
        } else {
            self.judge_work(&counted, &branch, &changed, &mut unmet, &mut tests)?
        };
        unmet.extend(unusable_policy(&branch)?);

        let BranchFindings {
            findings,
            cannot_tell,
            changes,
        } = findings::collect(&counted, &branch, self.policy)?;
        let (waived, findings): (Vec<_>, Vec<_>) = findings
            .into_iter()
            .partition(|finding| finding.is_open() && self.waivers.contains(&finding.rule));
        unmet.extend(self.objections_to_findings(&findings));

        let met = unmet.is_empty();
        let summary = summarise(&counted, range);
        Ok(BranchReport {
            report_version: REPORT_VERSION,
            base: self.base.to_owned(),
            merge_base: range.merge_base().to_owned(),
            verdict: pieces.iter().map(|piece| piece.report.verdict).min(),
            message: if met {
                basis.to_owned()
            } else {
                format!("{} to mend.", plural(unmet.len(), "thing"))
            },
            gate: BranchOutcome {
                met,
                unmet,
                cannot_tell,
            },
            tests,
            claims: counted
                .iter()
                .flat_map(|piece| piece.report.claims.iter().cloned())
                .collect(),
            changes,
            findings,
            waivers: self.waivers.to_vec(),
            waived,
            summary,
            evidence: pieces.into_iter().map(|piece| piece.report).collect(),
            checked_with: self.settings(),
        })
    }

    fn receiver_with_identities(&self) -> Receiver {
        let mut receiver = self.receiver.clone();
        // Naming an empty list would make all evidence untrusted.
        if !self.policy.identities.is_empty() {
            receiver
                .trust
                .name_identities(self.policy.identities.clone());
        }
        receiver
    }

    fn settings(&self) -> Settings {
        let policy = Policy {
            require: self.policy.require.clone(),
            fail_on: self.policy.fail_on,
            ..Policy::default()
        };
        let mut settings = Receiver {
            policy,
            ..self.receiver_with_identities()
        }
        .settings();
        if self.policy.evidence == EvidencePolicy::Optional {
            settings.conditions.push("--evidence optional".to_owned());
        }
        settings
            .conditions
            .extend(self.waivers.iter().map(|rule| format!("--waive {rule}")));
        settings
    }

    fn read_evidence(
        &self,
        branch: &BranchContent<'_>,
    ) -> Result<Vec<BranchEvidence>, RepositoryError> {
        // The test runs are judged against the branch, and the findings after the policy has rated them.
        let mut require = self.policy.require.clone();
        require.retain(|requirement| *requirement != Requirement::Tested);
        let receiver = Receiver {
            policy: Policy {
                require,
                ..Policy::default()
            },
            ..self.receiver_with_identities()
        };
        let mut pieces = Vec::new();
        for change in branch.range.changes() {
            if !is_evidence_file(&change.path) || !change.is_regular_file() {
                continue;
            }
            // Such a bundle is reported with the file that it signs.
            if let Some(signed) = change.path.strip_suffix(bundle::ENDING)
                && branch
                    .range
                    .change(signed)
                    .is_some_and(FileChange::is_regular_file)
                && message_signature_for(signed, branch)?.is_some()
            {
                continue;
            }
            let all = match branch
                .repository
                .read_blob(&change.oid, limits::FILE_BYTES)?
            {
                Some(bytes) => {
                    let input = Input {
                        bundle: message_signature_for(&change.path, branch)?,
                        ..Input::new(&change.path, bytes)
                    };
                    examine(input, &receiver)
                }
                None => vec![Evidence::too_large(&change.path)],
            };
            pieces.extend(
                all.iter()
                    .map(|evidence| BranchEvidence::new(evidence, &receiver)),
            );
        }
        let packets = pieces
            .iter_mut()
            .filter_map(|piece| Some((&mut piece.report, piece.event_hashes.take()?)));
        ledgers::link(
            packets.collect(),
            self.policy.require.contains(&Requirement::Continuous),
        );
        Ok(pieces)
    }

    /// Adds what stands against the work to `unmet`, and returns what a pass would rest on.
    fn judge_work(
        &self,
        pieces: &[&BranchEvidence],
        branch: &BranchContent<'_>,
        changed: &[&str],
        unmet: &mut Vec<Reason>,
        tests: &mut Tests,
    ) -> Result<&'static str, RepositoryError> {
        for piece in pieces {
            for condition in &piece.report.gate.unmet {
                let message = format!("{}: {}", piece.report.file, condition.message);
                let remedy: &str = match condition.code {
                    UnmetCode::Complete | UnmetCode::Continuous if piece.content.is_some() => {
                        "Run `perito seal --share all`, and commit the packet."
                    }
                    _ => "Mend that, and commit new evidence in place of this file.",
                };
                unmet.push(Reason::new(condition.code, message, remedy));
            }
        }
        let test_again = self.test_again(pieces, branch, changed)?;
        let (bound, is_by_content) = match binding::bind(pieces, branch, &test_again)? {
            Binding::ByContent(bound) => (bound, true),
            Binding::ByCommits(newest) => (vec![newest], false),
            Binding::None(reasons) => {
                unmet.extend(reasons);
                if let Some(content) = pieces.iter().find_map(|piece| piece.content.as_ref()) {
                    let own: Tests = TestRuns::new(content, branch, changed, self.policy)?.tests();
                    if own.state != TestsState::Passed {
                        *tests = own;
                    }
                }
                // A branch with nothing bound to it must never pass for want of a reason.
                if unmet.is_empty() {
                    let message = "None of the evidence is of this change.".to_owned();
                    unmet.push(Reason::new(UnmetCode::Base, message, &test_again));
                }
                return Ok("");
            }
        };
        // One piece that shows the checks to have passed is enough.
        let mut objections = Vec::new();
        for piece in bound {
            objections.push(self.objections_to_runs(piece, branch, changed, &test_again)?);
        }
        let best = objections.into_iter().min_by_key(|(reasons, tests)| {
            (
                reasons.len(),
                tests
                    .as_ref()
                    .is_none_or(|tests| tests.state != TestsState::Passed),
            )
        });
        if let Some((reasons, own_tests)) = best {
            unmet.extend(reasons);
            if let Some(own_tests) = own_tests {
                *tests = own_tests;
            }
        }
        Ok(
            match (
                is_by_content,
                self.policy.require.contains(&Requirement::Tested),
            ) {
                (true, true) => "This is the change that was recorded, and the tests passed on it.",
                (true, false) => {
                    "This is the change that was recorded. The policy does not require `tested`."
                }
                (false, true) => {
                    "These are the commits that were recorded, and the tests passed after the last recorded edit."
                }
                (false, false) => {
                    "These are the commits that were recorded. The policy does not require `tested`."
                }
            },
        )
    }

    fn objections_to_runs(
        &self,
        piece: &BranchEvidence,
        branch: &BranchContent<'_>,
        changed: &[&str],
        test_again: &str,
    ) -> Result<(Vec<Reason>, Option<Tests>), RepositoryError> {
        let needs_tests = self.policy.require.contains(&Requirement::Tested);
        let mut reasons = Vec::new();
        if let Some(content) = &piece.content {
            let runs = TestRuns::new(content, branch, changed, self.policy)?;
            if needs_tests {
                reasons.extend(runs.objection_to_tests());
            }
            reasons.extend(runs.objections_to_declared_checks());
            return Ok((reasons, Some(runs.tests())));
        }
        let (objection, tests) =
            other_runs::judge_tests(piece, branch, changed, self.policy, test_again)?;
        reasons.extend(objection.filter(|_| needs_tests));
        if !NeededCheck::all_for(changed, self.policy).is_empty() {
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
        let runs = match pieces.iter().rev().find_map(|piece| piece.content.as_ref()) {
            Some(content) => TestRuns::new(content, branch, changed, self.policy)?,
            None => TestRuns::on_final_code(&[], branch, changed, self.policy)?,
        };
        Ok(runs.test_again())
    }

    /// One reason for each rule with a finding that the policy does not allow.
    fn objections_to_findings(&self, findings: &[Finding]) -> Vec<Reason> {
        let Some(floor) = self.policy.fail_on else {
            return Vec::new();
        };
        let failing = || {
            findings
                .iter()
                .filter(|finding| finding.is_open() && finding.severity >= floor)
        };
        let mut rules: Vec<Rule> = Vec::new();
        let mut reasons = Vec::new();
        for first in failing() {
            let rule = first.rule;
            if rules.contains(&rule) {
                continue;
            }
            rules.push(rule);
            let more = match failing().filter(|finding| finding.rule == rule).count() - 1 {
                0 => String::new(),
                more => format!(" (and {more} more)"),
            };
            let message = format!("{} {rule}: {}{more}", first.severity, first.message);
            let remedy = format!(
                "Mend what it names and record the work again, or ask a maintainer to accept it with `--waive {rule}`."
            );
            reasons.push(Reason::new(UnmetCode::FailOn, message, remedy));
        }
        reasons
    }
}

fn no_evidence(changed: &[&str], is_only_policy: bool, test_again: String) -> Reason {
    let message = format!(
        "The branch changes {}, and adds no evidence: no .proofpack.json file in .perito/evidence/ or .testigo/proofs/, and no .receipt.json file in .proctor/.",
        list_some(changed)
    );
    let remedy = if is_only_policy {
        "A maintainer can accept this change alone, with no evidence, by `--waive policy-changed`."
            .to_owned()
    } else {
        test_again
    };
    Reason::new(UnmetCode::Evidence, message, remedy)
}

/// The bundle from `cosign sign-blob` that the branch adds beside a file. A bundle of any other kind is
/// a piece of evidence by itself.
fn message_signature_for(
    path: &str,
    branch: &BranchContent<'_>,
) -> Result<Option<String>, RepositoryError> {
    let bundle_path = format!("{path}{}", bundle::ENDING);
    let Some(change) = branch.range.change(&bundle_path) else {
        return Ok(None);
    };
    if !is_evidence_file(&bundle_path) || !change.is_regular_file() {
        return Ok(None);
    }
    let bytes = branch
        .repository
        .read_blob(&change.oid, limits::TRUST_FILE_BYTES)?;
    let text = bytes.map(|bytes| text::decode(&bytes).into_owned());
    Ok(text.filter(|text| bundle::read_message_signature(text).is_some()))
}

/// The branch's policy is never applied. But once it is on the base, one that cannot be read would stop
/// every pull request, and the one that mends it too.
fn unusable_policy(branch: &BranchContent<'_>) -> Result<Option<Reason>, RepositoryError> {
    let change = branch.range.change(ProjectPolicy::PATH);
    let Some(FileChange { path, oid, .. }) = change.filter(|change| !change.is_deletion()) else {
        return Ok(None);
    };
    let parsed = match branch
        .repository
        .read_blob(oid, limits::POLICY_BYTES as u64)?
    {
        Some(bytes) => ProjectPolicy::parse(&bytes),
        None => Err(PolicyError::TooLarge),
    };
    Ok(parsed.err().map(|error| {
        let message = format!("The branch's {path} cannot be used: {error}.");
        Reason::new(UnmetCode::Policy, message, "Correct the file.")
            .about(std::slice::from_ref(path))
    }))
}

/// What was asked and done.
fn summarise(pieces: &[&BranchEvidence], range: &Range) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut note = |label: &str, value: String| {
        if !value.is_empty() {
            facts.push(Fact {
                label: label.to_owned(),
                value,
            });
        }
    };
    let paths = range.changes().map(|change| &change.path);
    note(
        "Changed",
        list_some(paths.filter(|path| !is_evidence_file(path))),
    );
    for BranchEvidence { report, .. } in pieces {
        note(
            "Evidence",
            format!("{}. Signer: {}", report.file, report.answers.signer.short),
        );
        for fact in &report.summary {
            if matches!(fact.label.as_str(), "Asked" | "Check runs") {
                note(&fact.label, fact.value.clone());
            }
        }
        if report
            .counts
            .is_some_and(|counts| counts.recomputed < counts.entries)
        {
            note("Withheld", report.answers.intact.text.clone());
        }
    }
    facts
}
