//! The policy's `[checks]`, and which of them a change needs.

use globset::GlobSet;
use perito_review::{RequiredCommand, Run, names_tests};
use perito_session::DeclaredCheck;

use super::project_policy::{PolicyError, ProjectPolicy, glob_set};

/// One entry under `[checks]`.
#[derive(Clone, Debug)]
pub struct PolicyCheck {
    declared: DeclaredCheck,
    /// `None` if every change needs it.
    paths: Option<GlobSet>,
}

impl PolicyCheck {
    pub(super) fn new(name: &str, declared: DeclaredCheck) -> Result<Self, PolicyError> {
        if declared.line().trim().is_empty() {
            return Err(PolicyError::EmptyCheck(name.to_owned()));
        }
        let bad = |reason: String| PolicyError::BadCheckPaths {
            name: name.to_owned(),
            reason,
        };
        let paths: Option<GlobSet> = match declared.paths() {
            None => None,
            Some([]) => return Err(bad("the list is empty".to_owned())),
            Some(patterns) => {
                // A check that is silently never needed would let untested code pass. So a folder
                // may also be written without its last slash.
                let folders = patterns
                    .iter()
                    .map(|pattern| format!("{}/", pattern.trim_end_matches('/')));
                let all: Vec<String> = patterns.iter().cloned().chain(folders).collect();
                Some(glob_set(&all).map_err(bad)?)
            }
        };
        Ok(Self { declared, paths })
    }

    /// The entry as the policy spells it.
    pub fn declared(&self) -> &DeclaredCheck {
        &self.declared
    }

    /// Whether a change to this path needs the check.
    pub fn is_about(&self, path: &str) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.is_match(path))
    }
}

/// A check that a change needs.
pub(super) struct NeededCheck<'a> {
    pub name: &'a str,
    pub check: &'a PolicyCheck,
    /// Each of these must pass.
    pub commands: Vec<RequiredCommand>,
}

impl<'a> NeededCheck<'a> {
    pub fn all_for(changed: &[&str], policy: &'a ProjectPolicy) -> Vec<Self> {
        let mut needed: Vec<Self> = Vec::new();
        for (name, check) in &policy.checks {
            if changed.iter().any(|path| check.is_about(path)) {
                needed.push(Self {
                    name,
                    check,
                    commands: RequiredCommand::all_in(check.declared.line()),
                });
            }
        }
        needed
    }

    pub fn is_of_tests(&self) -> bool {
        names_tests(self.name)
    }

    pub fn is_met_in_part_by(&self, run: &Run) -> bool {
        self.commands.iter().any(|command| command.is_met_by(run))
    }

    /// Whether some of the tests that it stands for were off the disk for a run.
    pub fn lacks_tests_in(&self, run: &Run) -> bool {
        let has_paths: bool = self.check.paths.is_some();
        let is_its_own = |test: &str| test.is_empty() || self.check.is_about(test);
        // `make test-api` at the top does not say where its tests are, but the check's paths do.
        let is_told_by_paths: bool = has_paths && run.command.is_script;
        self.is_of_tests()
            && ((has_paths && run.tests_off_disk().any(is_its_own))
                || (!is_told_by_paths && run.lacks_tests()))
    }
}

/// The changed paths that none of these checks has tests for. Perito's own settings need none.
pub(super) fn not_covered<'p>(checks: &[&NeededCheck<'_>], changed: &[&'p str]) -> Vec<&'p str> {
    let of_tests = || checks.iter().filter(|needed| needed.is_of_tests());
    let is_covered = |path: &str| {
        of_tests()
            .any(|needed| needed.check.is_about(path) || ProjectPolicy::is_policy_or_signers(path))
    };
    changed
        .iter()
        .copied()
        .filter(|path| !is_covered(path))
        .collect()
}
