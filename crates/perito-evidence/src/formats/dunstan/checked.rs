//! What is kept of a record once it has been read.

use perito_encoding::digest::Digest;
use perito_encoding::json::{FieldError, Json};
use perito_encoding::time::Timestamp;

use super::claims::{self, ClaimContext, ClaimRow};
use super::handback::BlockStatus;
use super::record::{Block, Snapshot};
use super::revision::{Revision, Rules};

/// A record that has passed its schema, with its rows recomputed.
pub struct CheckedRecord {
    pub rules: Rules,
    pub repository: String,
    /// When the forge was last read for this record.
    pub read_at: Option<Timestamp>,
    pub report_digest: Digest,
    pub block_status: BlockStatus,
    pub block: Option<Block>,
    pub evidence: Snapshot,
    pub rows: Vec<ClaimRow>,
}

impl CheckedRecord {
    pub fn read(predicate: Json<'_>, rules: Rules) -> Result<Self, FieldError> {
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

    pub fn context(&self, revision: Revision) -> ClaimContext<'_> {
        ClaimContext {
            evidence: &self.evidence,
            repository: &self.repository,
            revision,
        }
    }

    /// The rows that the block would have under the rules of `revision`.
    pub fn rows_under(&self, revision: Revision) -> Vec<ClaimRow> {
        self.block
            .as_ref()
            .map(|block| claims::compute(block, self.context(revision)))
            .unwrap_or_default()
    }
}
