//! Compares a record with the agent's Markdown report that it was made from.

use perito_encoding::limits;

use super::checked::CheckedRecord;
use super::handback::{BlockStatus, Handback};
use crate::compared_file::{ComparedFile, Comparison, LookupKey};

impl CheckedRecord {
    /// The digests of the report and of its block.
    pub fn lookup_keys(&self) -> Vec<LookupKey> {
        let mut keys = vec![LookupKey::Sha256(self.report_digest)];
        if let BlockStatus::Found(digest) = self.block_status {
            keys.push(LookupKey::Sha256(digest));
        }
        keys
    }

    /// Compares a file with the report that the record was made from. `handback` is `None` if the file
    /// is too large to look for a block in.
    pub fn compare(&self, report: &ComparedFile, handback: Option<&Handback>) -> Comparison {
        let found = handback.map(|handback| handback.status(self.rules));
        if report.sha256 == self.report_digest {
            return self.compare_own_report(found, "");
        }
        if report.normalised_digests.contains(&self.report_digest) {
            return self.compare_own_report(found, " (but for its line ends or encoding)");
        }
        let recorded = &self.block_status;
        match found {
            Some(found @ BlockStatus::Found(_)) if found == *recorded => {
                let message = "It has the record's block, but its other text is not that of the report which was checked.";
                Comparison::Contradicts(message.into())
            }
            Some(found) if report.is_named() && found != BlockStatus::Missing => {
                Comparison::Contradicts(format!(
                    "It is not the record's report: it has {found}, and the record has {recorded}."
                ))
            }
            _ => Comparison::Unrelated,
        }
    }

    /// For a file that has the digest of the record's report, checks that the record describes its
    /// block truthfully.
    fn compare_own_report(&self, found: Option<BlockStatus>, remark: &str) -> Comparison {
        let recorded = &self.block_status;
        match found {
            Some(found) if found == *recorded => Comparison::Agrees(format!(
                "It is the record's report{remark}, and has {found}, as recorded."
            )),
            Some(found) => Comparison::Contradicts(format!(
                "It is the record's report, but has {found} where the record has {recorded}."
            )),
            None => Comparison::Contradicts(format!(
                "It is the record's report, but is larger than the limit of {} MiB, so its block was not looked for.",
                limits::REPORT_BYTES >> 20
            )),
        }
    }
}
