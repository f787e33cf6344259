//! The files that the page can save.

use perito_core::Report;
use perito_core::render::{self, Length, Markdown};
use perito_core::report::{Batch, Settings};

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

pub(super) fn markdown(reports: &[&Report], settings: &Settings) -> String {
    Markdown::new(Length::Whole).batch(&Batch {
        reports: reports.to_vec(),
        not_checked: &[],
        settings,
    })
}

pub(super) fn csv(reports: &[&Report], settings: &Settings) -> String {
    render::csv(&Batch {
        reports: reports.to_vec(),
        not_checked: &[],
        settings,
    })
}
