//! The steps of the gate, in order.

use perito_encoding::limits;
use perito_encoding::text::{list_some, plural};

use super::change::{ChangeJudge, Judged};
use super::findings::{self, BranchFindings};
use super::instructions::Exemptions;
use super::piece::{self, BranchEvidence};
use super::project_policy::{EvidencePolicy, PolicyError, ProjectPolicy};
use super::waivers::Waivers;
use crate::crosscheck::repository::{
    BranchContent, Range, Repository, RepositoryError, is_evidence_file,
};
use crate::crosscheck::work_tree::{FileChange, SealedChanges};
use crate::report::{
    BranchOutcome, BranchReport, Fact, Finding, Reason, Rule, Settings, UnmetCode,
};
use crate::verify::options::Receiver;
use crate::verify::policy::{Policy, Requirement};
use crate::waiver::{Accepted, Waiver};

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
        self.look_at(repository, range, |branch| {
            self.judge_by(&self.read_evidence(branch)?, branch)
        })
    }

    /// A waiver of all that a report on this change holds against it. `email` is its signer's.
    pub fn waiver_for(
        &self,
        report: &BranchReport,
        range: &Range,
        reason: String,
        email: String,
    ) -> Waiver {
        let changes = range
            .changes()
            .filter(|change| !is_evidence_file(&change.path));
        let reasons = report
            .gate
            .unmet
            .iter()
            .filter(|reason| reason.code != UnmetCode::FailOn);
        let findings = report
            .findings
            .iter()
            .filter(|finding| self.is_too_severe(finding));
        Waiver {
            reason,
            email,
            change: SealedChanges {
                base: range.merge_base().to_owned(),
                changes: changes.cloned().collect(),
                untracked: None,
            },
            accepts: reasons
                .map(Accepted::reason)
                .chain(findings.map(Accepted::finding))
                .collect(),
        }
    }

    /// Gives `look` the branch's change, with the paths that the policy exempts.
    pub(super) fn look_at<T>(
        &self,
        repository: &dyn Repository,
        range: &Range,
        look: impl FnOnce(&BranchContent<'_>) -> Result<T, RepositoryError>,
    ) -> Result<T, RepositoryError> {
        let exemptions = Exemptions::of(self.policy, repository, range)?;
        look(&BranchContent {
            repository,
            range,
            is_exempt: &|path| exemptions.has(path),
        })
    }

    pub(super) fn judge_by(
        &self,
        pieces: &[BranchEvidence],
        branch: &BranchContent<'_>,
    ) -> Result<BranchReport, RepositoryError> {
        let range: &Range = branch.range;
        let counted: Vec<&BranchEvidence> = piece::newest_first(pieces);
        let mut waivers = Waivers::new(&counted, self.policy);
        let mut work: Judged<'_> = ChangeJudge {
            gate: self,
            whole: range,
            has_evidence: pieces.iter().any(|piece| piece.waiver.is_none()),
            waivers: &mut waivers,
        }
        .judge(&counted, branch)?;

        let records: Vec<&BranchEvidence> = counted
            .iter()
            .copied()
            .rev()
            .filter(|piece| piece.waiver.is_none())
            .collect();
        let mut own_reasons: Vec<Reason> = pieces
            .iter()
            .filter_map(|piece| piece.objection(self.allow_unconfirmed))
            .collect();
        if work.needs_evidence {
            own_reasons.extend(records.iter().flat_map(|piece| piece.unmet_conditions()));
        }
        own_reasons.extend(unusable_policy(branch)?);
        let (mut waived_reasons, mut unmet): (Vec<Reason>, Vec<Reason>) = own_reasons
            .into_iter()
            .partition(|reason| waivers.accept(&Accepted::reason(reason)));
        // Evidence that does not count is no evidence of this change, which need not be said twice.
        if records.is_empty() && pieces.iter().any(|piece| !piece.counts()) {
            work.unmet.retain(|reason| reason.code != UnmetCode::Base);
        }
        unmet.append(&mut work.unmet);
        waived_reasons.append(&mut work.waived);

        let BranchFindings {
            findings,
            cannot_tell,
            changes,
        } = findings::collect(&records, &work.made_up_for, branch, self.policy)?;
        let is_waived = |finding: &Finding| {
            finding.is_open()
                && (self.waivers.contains(&finding.rule)
                    || waivers.accept(&Accepted::finding(finding)))
        };
        let (waived, findings): (Vec<Finding>, Vec<Finding>) =
            findings.into_iter().partition(is_waived);
        unmet.extend(self.objections_to_findings(&findings));

        self.name_the_base_in(&mut unmet);

        let message: String = match (unmet.len(), waived_reasons.is_empty()) {
            (0, true) => work.basis,
            (0, false) => "A maintainer has accepted what stood against this change.".to_owned(),
            (count, _) => format!("{} to mend.", plural(count, "thing")),
        };
        Ok(BranchReport {
            report_version: REPORT_VERSION,
            base: self.base.to_owned(),
            merge_base: range.merge_base().to_owned(),
            verdict: pieces.iter().map(|piece| piece.report.verdict).min(),
            message,
            gate: BranchOutcome {
                met: unmet.is_empty(),
                unmet,
                cannot_tell,
            },
            tests: work.tests,
            claims: records
                .iter()
                .flat_map(|piece| piece.report.claims.iter().cloned())
                .collect(),
            changes,
            findings,
            waivers: self.waivers.to_vec(),
            signed_waivers: waivers.into_reports(),
            waived,
            waived_reasons,
            summary: summarise(&records, range),
            evidence: pieces.iter().map(|piece| piece.report.clone()).collect(),
            checked_with: self.settings(),
        })
    }

    /// How a maintainer accepts a finding of this rule, or with none, any other reason.
    pub(super) fn how_to_waive(&self, rule: Option<Rule>) -> Option<String> {
        let names: &[String] = &self.policy.waivers;
        let by_signing: String = format!(
            "a maintainer who has no part in the change ({}) can accept it with `perito waive --reason TEXT --commit`",
            list_some(names)
        );
        match (names.len(), rule) {
            (0, None) => None,
            (0, Some(rule)) => Some(format!("a maintainer can accept it with `--waive {rule}`")),
            (1, Some(rule)) => Some(format!(
                "{by_signing}. A sole maintainer gives the gate `--waive {rule}`"
            )),
            _ => Some(by_signing),
        }
    }

    /// Sealed against `main`, a change to a release branch would take in that branch's own changes.
    fn name_the_base_in(&self, reasons: &mut [Reason]) {
        if matches!(self.base.trim_start_matches("origin/"), "main" | "master") {
            return;
        }
        let base = shlex::try_quote(self.base).unwrap_or_default();
        for reason in reasons {
            reason.remedy +=
                &format!(" Give each command `--base {base}`, unless that is the default branch.");
        }
    }

    fn is_too_severe(&self, finding: &Finding) -> bool {
        finding.is_open()
            && self
                .policy
                .fail_on
                .is_some_and(|floor| finding.severity >= floor)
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

    pub(super) fn read_evidence(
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
        piece::read_all(
            branch,
            &receiver,
            self.policy.require.contains(&Requirement::Continuous),
        )
    }

    /// One reason for each rule with a finding that the policy does not allow.
    fn objections_to_findings(&self, findings: &[Finding]) -> Vec<Reason> {
        let failing = || {
            findings
                .iter()
                .filter(|finding| self.is_too_severe(finding))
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
            let waive: String = self.how_to_waive(Some(rule)).unwrap_or_default();
            let remedy: String = match rule {
                Rule::ForcePushed | Rule::DeniedButRan | Rule::PolicyChanged => {
                    format!("If that was meant, {waive}.")
                }
                _ => format!(
                    "Undo or mend what it names, commit, and test and seal again. If it was meant, {waive}."
                ),
            };
            reasons.push(Reason::new(UnmetCode::FailOn, message, remedy));
        }
        reasons
    }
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
