//! The report: everything that a front end draws, and the JSON that scripts read.

mod answers;
mod batch;
mod branch;
mod check;
mod check_code;
mod conclusion;
mod finding;
mod format;
mod gate;
mod model;
mod not_proven;
mod recorded;
pub mod render;
mod sections;
mod settings;
pub mod story;
mod tone;
mod verdict;

pub use self::answers::{Answer, Answers};
pub use self::batch::{Batch, FileStatus, LedgerLine, NotChecked, list_totals};
pub use self::branch::{BranchLine, BranchOutcome, BranchReport, Reason};
pub use self::check::{Check, Status};
pub use self::check_code::CheckCode;
pub(crate) use self::finding::MOST_CITATIONS;
pub use self::finding::{CannotTell, Citation, Finding, Rule, Severity};
pub use self::format::Format;
pub use self::gate::{Gate, Unmet, UnmetCode};
pub use self::model::{Counts, Disclosed, Fact, Report, ReportedSigner};
pub use self::recorded::{EventRange, InstructionFile, LedgerPlace, Recorded};
pub use self::sections::{Line, ReportSection, SectionKind};
pub use self::settings::Settings;
pub use self::tone::Tone;
pub use self::verdict::{Outcome, Verdict};
