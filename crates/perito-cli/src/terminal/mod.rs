//! Reports and stories as text for people.

mod report;
mod story;
mod writer;

pub use self::report::{brief, report, skipped, summary, timestamp};
pub use self::story::story;
pub use self::writer::Terminal;
