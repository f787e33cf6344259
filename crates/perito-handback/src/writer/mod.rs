//! Writes handback blocks and records. Rows, digests and shapes come from the code that verifies them.

mod block;
mod earlier;
mod error;
mod record;
mod report;

pub use self::block::{ClaimedTests, handback_template, is_github_repository};
pub use self::earlier::{EarlierRecord, EvidenceChange};
pub use self::error::RecordError;
pub use self::record::{DunstanRecord, RecordMetadata, RecordRow, RecordSigner};
pub use self::report::{
    AgentReport, BlockClaims, ClaimedDeployment, ClaimedReference, JunitRecord, ReportSource,
};
pub use perito_evidence::formats::dunstan::claims::references::same_issue;
pub use perito_evidence::formats::dunstan::claims::times::to_the_second;
