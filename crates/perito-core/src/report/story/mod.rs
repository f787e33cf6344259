//! The story: the recorded work as rows to read, in one model for all formats.
//!
//! A story keeps the evidence's own buffer and writes rows only when asked, so a front end can open one
//! of any size and draw only the rows that are on the screen.

mod annotations;
mod ending;
mod model;
mod outline;
mod row;
mod search;
mod timeline;
mod turn;

pub use self::annotations::{Annotations, Badge, CitedLine};
pub use self::ending::{Ending, Remark, ReportedCommit};
pub use self::model::{ChainSegment, Story};
pub(crate) use self::outline::{Outline, OutlineBuilder, RowOutline, Writer};
pub use self::row::{Category, Item, Raw, Row, Section, fold_reads};
pub use self::search::{Filter, Hit};
pub use self::timeline::{Lane, Sign, Timeline, TimelineMark};
pub use self::turn::{Excerpt, SHORT_STORY_ROWS, Turn};
pub use crate::work::session::request::request_in;
pub use perito_evidence::assurance::Assurance;
pub use perito_review::{Role, role};
pub use perito_session::Actor;
