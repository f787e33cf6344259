//! The table of results: what its columns hold, its order and its filter.

use std::collections::HashMap;

use perito_core::Report;
use perito_core::report::{SessionLine, TestsState};

use crate::protocol::Results;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    /// No column of the table: the verdict and the work together.
    #[default]
    WorstFirst,
    Asked,
    Verdict,
    Who,
    When,
    Tests,
    Findings,
}

/// By default, the worst results come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    pub column: Column,
    pub is_reversed: bool,
}

/// Which results the table has. By default, all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableFilter {
    /// Text in what was asked, or in the file's name.
    pub search: String,
    pub who: Option<String>,
    /// The first and the last day, as in `2026-12-31`. Either may be empty.
    pub from: String,
    pub to: String,
    pub tests: Option<TestsState>,
    /// The rule of an open finding.
    pub rule: Option<String>,
    pub needs_attention: bool,
}

pub struct TableRow<'a> {
    /// The index in [`Results::reports`].
    pub index: usize,
    pub report: &'a Report,
    /// The waivers that are for its change, with their indexes.
    pub waivers: Vec<(usize, &'a Report)>,
}

impl<'a> TableRow<'a> {
    /// A waiver has a row of its own only if its packet is not there, or if it cannot be relied on.
    pub fn all_of(results: &'a Results) -> Vec<Self> {
        let mut waivers: HashMap<&str, Vec<(usize, &Report)>> = HashMap::new();
        for (index, report) in results.each_report().enumerate() {
            for packet in report.waiver.iter().flat_map(|waiver| &waiver.packets) {
                waivers.entry(packet).or_default().push((index, report));
            }
        }
        let has_own_row = |(_, report): &(usize, &Report)| {
            report
                .waiver
                .as_ref()
                .is_none_or(|waiver| waiver.packets.is_empty() || Self::is_troubled(report))
        };
        let row = |(index, report): (usize, &'a Report)| Self {
            index,
            report,
            waivers: waivers
                .get(report.file.as_str())
                .cloned()
                .unwrap_or_default(),
        };
        results
            .each_report()
            .enumerate()
            .filter(has_own_row)
            .map(row)
            .collect()
    }

    /// A waiver records no work, so the conditions about work say nothing against it.
    fn is_troubled(report: &Report) -> bool {
        match report.waiver {
            Some(_) => report.verdict < perito_core::Verdict::Unconfirmed,
            None => report.needs_attention(),
        }
    }

    /// Work that changed files and did not end with passing tests is worth a look too.
    pub fn needs_attention(&self) -> bool {
        let is_untested: bool = self
            .tests()
            .is_some_and(|state| state != TestsState::Passed);
        Self::is_troubled(self.report) || (is_untested && !self.report.changes.is_empty())
    }

    /// It is empty if the evidence does not say.
    pub fn asked(&self) -> &'a str {
        match (&self.report.waiver, self.report.request_facts().next()) {
            (Some(waiver), _) => &waiver.reason,
            (None, Some(fact)) => &fact.value,
            (None, None) => "",
        }
    }

    pub fn who(&self) -> String {
        match SessionLine::of(self.report).agent {
            "" => self.report.signer_name(),
            agent => format!("{agent}, unsigned"),
        }
    }

    /// In RFC 3339, or empty.
    pub fn when(&self) -> &'a str {
        let recorded = self.report.recorded.as_ref();
        let time = recorded.and_then(|it| it.ended_at.as_ref().or(it.exported_at.as_ref()));
        time.map_or("", String::as_str)
    }

    pub fn day(&self) -> &'a str {
        self.when().split('T').next().unwrap_or_default()
    }

    pub fn tests(&self) -> Option<TestsState> {
        self.report.tests.as_ref().map(|tests| tests.state)
    }
}

impl TableFilter {
    pub fn admits(&self, row: &TableRow<'_>) -> bool {
        let search: String = self.search.trim().to_lowercase();
        let has_text = |text: &&str| text.to_lowercase().contains(&search);
        let has_rule = |rule: &String| {
            row.report
                .open_findings()
                .any(|finding| finding.rule.name() == rule)
        };
        [row.asked(), row.report.file.as_str()].iter().any(has_text)
            && self.who.as_ref().is_none_or(|who| *who == row.who())
            && row.day() >= self.from.as_str()
            && (self.to.is_empty() || (!row.day().is_empty() && row.day() <= self.to.as_str()))
            && self.tests.is_none_or(|state| row.tests() == Some(state))
            && self.rule.as_ref().is_none_or(has_rule)
            && (!self.needs_attention || row.needs_attention())
    }
}

impl Order {
    /// The order after a click on a column's heading. A second click on it reverses the order.
    pub(super) fn by(self, column: Column) -> Self {
        Self {
            column,
            is_reversed: self.column == column && !self.is_reversed,
        }
    }

    pub fn arrange(self, results: &Results) -> Vec<TableRow<'_>> {
        let mut rows: Vec<TableRow<'_>> = TableRow::all_of(results);
        let who: HashMap<usize, String> = rows.iter().map(|row| (row.index, row.who())).collect();
        let rank = |row: &TableRow<'_>| {
            (
                row.report.waiver.is_some() && !row.needs_attention(),
                row.report.rank(),
            )
        };
        let tests = |row: &TableRow<'_>| {
            (
                row.tests().is_none(),
                row.tests().map(|it| (it.tone(), it.title())),
            )
        };
        let findings = |row: &TableRow<'_>| row.report.open_findings().count();
        rows.sort_by(|one, other| match self.column {
            Column::WorstFirst => rank(one).cmp(&rank(other)),
            Column::Asked => {
                (one.asked(), &one.report.file).cmp(&(other.asked(), &other.report.file))
            }
            Column::Verdict => one.report.verdict.cmp(&other.report.verdict),
            Column::Who => who.get(&one.index).cmp(&who.get(&other.index)),
            Column::When => other.when().cmp(one.when()),
            Column::Tests => tests(one).cmp(&tests(other)),
            Column::Findings => findings(other).cmp(&findings(one)),
        });
        if self.is_reversed {
            rows.reverse();
        }
        rows
    }
}
