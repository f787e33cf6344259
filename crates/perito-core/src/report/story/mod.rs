//! The story: the recorded work as rows to read, in one model for all formats.
//!
//! A story keeps the evidence's own buffer and writes rows only when asked, so a front end can open one
//! of any size and draw only the rows that are on the screen.

mod model;
mod outline;
mod row;
mod turn;

pub use self::model::{ChainSegment, Filter, Story};
pub(crate) use self::outline::{Outline, OutlineBuilder, RowOutline};
pub use self::row::{Category, Item, Raw, Row, Section, fold_reads};
pub use self::turn::{Excerpt, SHORT_STORY_ROWS, Turn};
pub use perito_evidence::assurance::Assurance;
pub use perito_session::Actor;
