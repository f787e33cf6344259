//! The report: everything that a front end draws, and the JSON that scripts read.

mod answers;
mod check;
mod check_code;
mod conclusion;
mod finding;
mod format;
mod gate;
mod model;
mod not_proven;
pub mod render;
mod sections;
pub mod story;
mod tone;
mod verdict;

pub use self::answers::{Answer, Answers};
pub use self::check::{Check, Status};
pub use self::check_code::CheckCode;
pub use self::finding::{CannotTell, Citation, Finding, Rule, Severity};
pub use self::format::Format;
pub use self::gate::{Gate, Unmet, UnmetCode};
pub use self::model::{Counts, Disclosed, Fact, Report, ReportedSigner};
pub use self::sections::{Line, ReportSection, SectionKind};
pub use self::tone::Tone;
pub use self::verdict::{Outcome, Verdict};
