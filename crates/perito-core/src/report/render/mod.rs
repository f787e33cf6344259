//! Reports as JSON, Markdown, CSV and a badge, for both the command and the page. Each form escapes text
//! from evidence, so that it cannot act as markup, a formula or a terminal control.

mod audit;
mod badge;
mod branch;
mod csv;
mod json;
mod markdown;
mod tally;

pub use self::audit::{audit_csv, audit_markdown};
pub use self::badge::{audit_badge, badge, branch_badge};
pub use self::branch::{branch_annotations, branch_markdown};
pub use self::csv::{branch_csv, csv, csv_row};
pub use self::json::{ExportedReport, json, json_batch, json_report};
pub use self::markdown::{Length, Markdown};
pub use self::tally::Tally;
