//! What is kept of a record once it has been read.

use super::claims::{self, ClaimContext, ClaimRow};
use super::handback::BlockStatus;
use super::record::{Block, Snapshot};
use super::revision::{Revision, Rules};
use crate::crypto::digest::Digest;
use crate::encoding::json::{FieldError, Json};
use crate::encoding::time::Timestamp;

/// A record that has passed its schema, with its rows recomputed.
pub(crate) struct CheckedRecord {
    pub(super) rules: Rules,
    pub(super) repository: String,
    /// When the forge was last read for this record.
    pub(super) read_at: Option<Timestamp>,
    pub(super) report_digest: Digest,
    pub(super) block_status: BlockStatus,
    pub(super) block: Option<Block>,
    pub(super) evidence: Snapshot,
    pub(super) rows: Vec<ClaimRow>,
}

impl CheckedRecord {
    pub(super) fn read(predicate: Json<'_>, rules: Rules) -> Result<Self, FieldError> {
        let sources = predicate.get("evidence").get("sources").items();
        let times = sources.filter_map(|source| source.get("readAt").text().parse().ok());
        let mut record = Self {
            read_at: times.max(),
            rules,
            repository: predicate.get("subject").get("repository").text().into(),
            report_digest: predicate.get("report").get("sha256").read()?,
            block_status: BlockStatus::recorded(predicate.get("block")),
            block: predicate.get("block").get("value").read()?,
            evidence: predicate.get("evidence").read()?,
            rows: Vec::new(),
        };
        record.rows = record.rows_under(rules.revision);
        Ok(record)
    }

    pub(super) fn context(&self, revision: Revision) -> ClaimContext<'_> {
        ClaimContext {
            evidence: &self.evidence,
            repository: &self.repository,
            revision,
        }
    }

    /// The rows that the block would have under the rules of `revision`.
    pub(super) fn rows_under(&self, revision: Revision) -> Vec<ClaimRow> {
        self.block
            .as_ref()
            .map(|block| claims::compute(block, self.context(revision)))
            .unwrap_or_default()
    }
}
