//! Reports and stories as text for people.

mod audit;
mod batch;
mod branch;
pub mod handback;
mod preview;
mod report;
mod sessions;
mod story;
pub mod writer;

pub use self::audit::audit;
pub use self::batch::batch;
pub use self::branch::{branch, reasons, waiver_preview};
pub use self::preview::{preview, untracked};
pub use self::report::{report, timestamp};
pub use self::sessions::sessions;
pub use self::story::story;
pub use self::writer::Terminal;
