//! What a claim is judged against.

use crate::formats::dunstan::record::Snapshot;
use crate::formats::dunstan::revision::Revision;

/// Everything that the rows depend on, apart from the block itself.
#[derive(Clone, Copy)]
pub struct ClaimContext<'a> {
    pub evidence: &'a Snapshot,
    pub repository: &'a str,
    pub revision: Revision,
}
