//! The report: everything that a front end draws, and the JSON that scripts read.

mod answers;
mod audit;
mod batch;
mod branch;
mod conclusion;
mod gate;
mod masking;
mod model;
mod not_proven;
mod recorded;
pub mod render;
mod sections;
mod sessions;
mod settings;
pub mod story;

pub use self::answers::Answers;
pub use self::audit::{AuditReport, AuditResult, AuditedCommit, Judgement};
pub use self::batch::{Batch, FileStatus, LedgerLine, NotChecked, list_totals};
pub use self::branch::{BranchLine, BranchOutcome, BranchReport, Reason, WaiverReport};
pub use self::gate::{Gate, Unmet, UnmetCode};
pub use self::model::{Counts, Disclosed, Fact, Report};
pub use self::recorded::{EventRange, InstructionFile, LedgerPlace, Recorded, ReportedWaiver};
pub use self::sections::{Line, ReportSection, SectionKind};
pub use self::sessions::{SessionLine, tally_of_sessions};
pub use self::settings::Settings;
pub use perito_encoding::format::Format;
pub use perito_encoding::tone::Tone;
pub use perito_evidence::check::{Check, Status};
pub use perito_evidence::check_code::CheckCode;
pub use perito_evidence::integrity::{Answer, ReportedSigner};
pub use perito_evidence::verdict::{Outcome, Verdict};
pub use perito_review::{
    CannotTell, ChangeStatus, ChangedPath, Citation, ClaimStatus, Finding, FindingStatus,
    JudgedClaim, Rule, Severity, Tests, TestsState,
};
