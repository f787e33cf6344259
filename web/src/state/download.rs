//! The files that the page can save.

use perito_core::Report;
use perito_core::render::{self, Length, Markdown};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Download {
    Json,
    Markdown,
    Csv,
    /// The timestamp token of the result that is being read.
    Token,
    /// The trusted signers, as an allowed-signers file.
    Signers,
}

/// One report on each line, as `perito verify --json` prints them.
pub(super) fn json(reports: &[&Report]) -> String {
    let lines = reports.iter().map(|report| render::json(report) + "\n");
    lines.collect()
}

pub(super) fn markdown(reports: &[&Report]) -> String {
    let mut markdown = Markdown::new(Length::Whole);
    let mut text = String::new();
    for report in reports {
        text += &markdown.report(report);
    }
    text + &markdown.finish(&reports.iter().copied().collect())
}

pub(super) fn csv(reports: &[&Report]) -> String {
    let rows: String = reports.iter().copied().map(render::csv_row).collect();
    render::csv_header() + &rows
}
