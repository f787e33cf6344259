//! Reads the policy and the signer list of a base.

use perito_encoding::limits;
use perito_evidence::trust::SignerList;

use super::project_policy::ProjectPolicy;
use crate::crosscheck::repository::{Repository, RepositoryError, TreeFile};

/// What a base asks of a branch, and whom it trusts.
pub struct BaseRules {
    /// The default policy, where the base has none.
    pub policy: ProjectPolicy,
    /// `None` if the base has no signer list.
    pub signers: Option<SignerList>,
}

/// Why no branch can be judged by a base.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BaseRulesError {
    /// Git could not answer.
    #[error(transparent)]
    Git(#[from] RepositoryError),
    /// One of the two files cannot be read.
    #[error("{path} on {base}: {reason}")]
    Unusable {
        /// The file.
        path: &'static str,
        /// The base's name.
        base: String,
        /// What is wrong with the file.
        reason: String,
    },
}

impl BaseRules {
    /// The paths of the two files.
    pub const PATHS: [&str; 2] = [ProjectPolicy::PATH, ProjectPolicy::SIGNERS_PATH];

    /// `files` are those at [`PATHS`](Self::PATHS) on the base.
    pub fn read(
        repository: &dyn Repository,
        base: &str,
        files: [Option<&TreeFile>; 2],
    ) -> Result<Self, BaseRulesError> {
        let unusable = |path: &'static str, reason: String| BaseRulesError::Unusable {
            path,
            base: base.to_owned(),
            reason,
        };
        let read = |path: &'static str, file: &TreeFile| {
            let bytes: Option<Vec<u8>> =
                repository.read_blob(&file.oid, limits::TRUST_FILE_BYTES)?;
            bytes.ok_or_else(|| unusable(path, "it is too large".to_owned()))
        };
        let [policy_path, signers_path] = Self::PATHS;
        let mut rules = Self {
            policy: ProjectPolicy::default(),
            signers: None,
        };
        if let [Some(file), _] = files {
            rules.policy = ProjectPolicy::parse(&read(policy_path, file)?)
                .map_err(|error| unusable(policy_path, error.to_string()))?;
        }
        if let [_, Some(file)] = files {
            let list = SignerList::from_file(&read(signers_path, file)?);
            rules.signers = Some(list.map_err(|error| unusable(signers_path, error.to_string()))?);
        }
        Ok(rules)
    }
}
