//! Judges a branch: is this the change that a trusted signer recorded and tested, with nothing that the
//! project's policy forbids?

mod project_policy;

pub use self::project_policy::{PolicyError, ProjectPolicy};
