//! Which of a policy's checks a change still needs, for `perito run`.

use super::checks::{NeededCheck, not_covered};
use super::instructions::Exemptions;
use super::project_policy::ProjectPolicy;
use super::test_runs::TestRuns;
use crate::crosscheck::repository::{BranchContent, Range, Repository, RepositoryError};
use crate::crosscheck::work_tree::RecordedContent;
use crate::seal::Seal;
use crate::verify::policy::Requirement;
use crate::work::session::recorded_content;

/// The checks that a change needs, as the gate would find them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct DueChecks {
    /// The names of those that have not passed on it.
    pub due: Vec<String>,
    /// The names of those that have.
    pub passed: Vec<String>,
    /// The changed paths that need tests, and for which no check has any.
    pub uncovered: Vec<String>,
}

impl DueChecks {
    /// `seal` is that of the work so far, if any is recorded.
    pub fn of(
        policy: &ProjectPolicy,
        repository: &dyn Repository,
        range: &Range,
        seal: Option<&Seal>,
    ) -> Result<Self, RepositoryError> {
        let exemptions = Exemptions::of(policy, repository, range)?;
        let branch = BranchContent {
            repository,
            range,
            is_exempt: &|path| exemptions.has(path),
        };
        let changes = range
            .changes()
            .filter(|change| branch.needs_evidence(change) && !change.is_new_cache_file());
        let changed: Vec<&str> = changes.map(|change| change.path.as_str()).collect();
        let content: Option<RecordedContent> = seal.and_then(|seal| {
            let runs = seal
                .work
                .as_ref()?
                .facts
                .clone()
                .into_conclusions()
                .standing_runs;
            Some(recorded_content(seal, runs))
        });
        let runs: TestRuns<'_> = match &content {
            Some(content) => TestRuns::new(content, &branch, &changed, policy)?,
            None => TestRuns::on_final_code(&[], &branch, &changed, policy)?,
        };
        let mut checks = Self::default();
        for check in &runs.needed {
            let list = if runs.has_passed(check) {
                &mut checks.passed
            } else {
                &mut checks.due
            };
            list.push(check.name.to_owned());
        }
        if policy.require.contains(&Requirement::Tested) && runs.objection_to_tests().is_some() {
            let needed: Vec<&NeededCheck<'_>> = runs.needed.iter().collect();
            checks.uncovered = not_covered(&needed, &changed)
                .into_iter()
                .map(String::from)
                .collect();
        }
        Ok(checks)
    }
}
