//! Reports and stories as text for people.

mod page;
mod report;
mod story;

pub use self::page::Page;
pub use self::report::{brief, report, skipped, summary, timestamp};
pub use self::story::story;
