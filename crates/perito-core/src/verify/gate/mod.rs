//! Judges a branch: is this the change that a trusted signer recorded and tested, with nothing that the
//! project's policy forbids?
//!
//! The host reads the policy and the signers from the base. [`BranchGate::judge`] then verifies the evidence
//! that the branch adds, binds it to the branch's change, checks the test runs, and applies the rules
//! to both the evidence and the diff.

mod audit;
mod base_rules;
mod binding;
mod change;
mod checks;
mod due;
mod findings;
mod instructions;
mod joined_runs;
mod judge;
mod other_runs;
mod piece;
mod project_policy;
mod remedy;
mod test_runs;
mod waivers;

pub use self::audit::Auditor;
pub use self::base_rules::{BaseRules, BaseRulesError};
pub use self::checks::PolicyCheck;
pub use self::due::DueChecks;
pub use self::judge::BranchGate;
pub use self::project_policy::{EvidencePolicy, PolicyError, ProjectPolicy};
