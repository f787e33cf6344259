//! Reports in the forms that both front ends hand out. In each, text from evidence stays text.

mod badge;
mod csv;
mod json;
mod markdown;
mod tally;

pub use self::badge::badge;
pub use self::csv::{csv_header, csv_row};
pub use self::json::json;
pub use self::markdown::{Length, Markdown};
pub use self::tally::Tally;
