//! The order of the table of results.

use perito_core::Report;

use crate::protocol::Results;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    /// No column of the table: the verdict and the work together.
    #[default]
    WorstFirst,
    Verdict,
    File,
    Format,
    Signer,
    Findings,
}

/// By default, the worst results come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    pub column: Column,
    pub is_reversed: bool,
}

impl Order {
    /// The order after a click on a column's heading. A second click on it reverses the order.
    pub(super) fn by(self, column: Column) -> Self {
        Self {
            column,
            is_reversed: self.column == column && !self.is_reversed,
        }
    }

    /// The reports in this order, each with its index in `results`.
    pub fn arrange(self, results: &Results) -> Vec<(usize, &Report)> {
        let mut rows: Vec<_> = results.each_report().enumerate().collect();
        rows.sort_by(|(_, one), (_, other)| {
            let ordering = match self.column {
                Column::WorstFirst => one.rank().cmp(&other.rank()),
                Column::Verdict => one.verdict.cmp(&other.verdict),
                Column::File => (&one.file, one.line).cmp(&(&other.file, other.line)),
                Column::Format => one.format.cmp(&other.format),
                Column::Signer => one.answers.signer.short.cmp(&other.answers.signer.short),
                Column::Findings => other
                    .open_findings()
                    .count()
                    .cmp(&one.open_findings().count()),
            };
            if self.is_reversed {
                ordering.reverse()
            } else {
                ordering
            }
        });
        rows
    }
}
