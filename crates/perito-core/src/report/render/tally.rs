//! The totals of a run.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use perito_encoding::text::plural;

use crate::report::{Batch, FileStatus, Report, Tone, UnmetCode, Verdict};

/// The results of a batch. It displays as one sentence.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many reports have each verdict. Reviews are counted apart, since their verdict says nothing.
    verdicts: BTreeMap<Verdict, usize>,
    pub(super) reviewed: usize,
    pub(super) damaged: usize,
    failed_work: usize,
    forked: usize,
    pub(super) with_findings: usize,
    worst_tone: Option<Tone>,
    /// Files in a folder that were skipped, because they are not evidence.
    pub skipped: usize,
    /// Paths that could not be read.
    pub unreadable: usize,
}

impl Tally {
    /// The totals of a whole run.
    pub fn of(batch: &Batch<'_>) -> Self {
        let mut tally: Self = batch.reports.iter().copied().collect();
        for file in batch.not_checked {
            match file.status {
                FileStatus::Skipped => tally.skipped += 1,
                FileStatus::Unreadable => tally.unreadable += 1,
                FileStatus::Supporting => {}
            }
        }
        tally
    }

    /// Adds a report to the totals.
    pub fn add(&mut self, report: &Report) {
        if report.reviewed {
            self.reviewed += 1;
        } else {
            *self.verdicts.entry(report.verdict).or_default() += 1;
        }
        self.damaged += usize::from(report.has_damaged_lines());
        let fails_otherwise = || {
            report
                .gate
                .unmet
                .iter()
                .any(|unmet| unmet.code != UnmetCode::Fork)
        };
        self.failed_work += usize::from(report.work_fails() && fails_otherwise());
        self.forked += usize::from(report.is_forked());
        self.with_findings += usize::from(report.has_open_findings());
        let tone = report.answers.headline.tone;
        if self.worst_tone.is_none_or(|worst| tone < worst) {
            self.worst_tone = Some(tone);
        }
    }

    /// How many reports there were.
    pub fn total(&self) -> usize {
        self.reviewed + self.verdicts.values().sum::<usize>()
    }

    /// The worst verdict, if there was any.
    pub fn worst_verdict(&self) -> Option<Verdict> {
        self.verdicts.keys().next().copied()
    }

    /// Whether some intact evidence records work that does not pass.
    pub fn work_fails(&self) -> bool {
        self.failed_work + self.forked > 0
    }

    /// How the batch as a whole should look.
    pub fn tone(&self) -> Tone {
        match self.worst_tone {
            Some(tone) if self.unreadable == 0 => tone,
            _ => Tone::Bad,
        }
    }
}

impl<'a> FromIterator<&'a Report> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Report>>(reports: I) -> Self {
        let mut tally = Self::default();
        for report in reports {
            tally.add(report);
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.reviewed == 0 {
            write!(f, "{} checked", self.total())?;
        } else {
            write!(
                f,
                "{} reviewed (unsigned, so nothing is proven)",
                self.reviewed
            )?;
        }
        let mut separator = if self.reviewed == 0 { ':' } else { ',' };
        for (verdict, count) in &self.verdicts {
            write!(f, "{separator} {count} {verdict}")?;
            separator = ',';
        }
        if self.damaged > 0 {
            write!(f, "; {} damaged", self.damaged)?;
        }
        if self.failed_work > 0 {
            write!(f, "; the work does not pass in {}", self.failed_work)?;
        }
        if self.forked > 0 {
            write!(f, "; {} in a fork", self.forked)?;
        }
        if self.with_findings > 0 {
            write!(f, "; {} with findings", self.with_findings)?;
        }
        if self.skipped > 0 {
            write!(f, "; {} skipped", plural(self.skipped, "other file"))?;
        }
        if self.unreadable > 0 {
            write!(f, "; {} could not be read", plural(self.unreadable, "path"))?;
        }
        f.write_char('.')
    }
}
