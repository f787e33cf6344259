//! The totals of a run.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::encoding::text::plural;
use crate::report::{Report, Tone, Verdict};

/// The results of a batch. It displays as one sentence.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The verdicts of all reports but reviews, which are not about a verdict.
    verdicts: BTreeMap<Verdict, usize>,
    pub(super) reviewed: usize,
    pub(super) damaged: usize,
    failed_work: usize,
    pub(super) with_findings: usize,
    worst_tone: Option<Tone>,
    /// Files in a folder that were passed over, as they are no evidence.
    pub skipped: usize,
    /// Paths that could not be read.
    pub unreadable: usize,
}

impl Tally {
    /// Counts a report in.
    pub fn add(&mut self, report: &Report) {
        if report.reviewed {
            self.reviewed += 1;
        } else {
            *self.verdicts.entry(report.verdict).or_default() += 1;
        }
        self.damaged += usize::from(report.has_damaged_lines());
        self.failed_work += usize::from(report.work_fails());
        self.with_findings += usize::from(!report.findings.is_empty());
        self.worst_tone = self
            .worst_tone
            .into_iter()
            .chain([report.answers.headline.tone])
            .min();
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
        self.failed_work > 0
    }

    /// How the batch as a whole should look.
    pub fn tone(&self) -> Tone {
        self.worst_tone
            .filter(|_| self.unreadable == 0)
            .unwrap_or(Tone::Bad)
    }
}

impl<'a> FromIterator<&'a Report> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Report>>(reports: I) -> Self {
        let mut tally = Self::default();
        reports.into_iter().for_each(|report| tally.add(report));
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
        for (index, (verdict, count)) in self.verdicts.iter().enumerate() {
            write!(
                f,
                "{} {count} {verdict}",
                if index == 0 && self.reviewed == 0 {
                    ":"
                } else {
                    ","
                }
            )?;
        }
        let remarks = [
            (self.damaged, format!("{} damaged", self.damaged)),
            (
                self.failed_work,
                format!("the work does not pass in {}", self.failed_work),
            ),
            (
                self.with_findings,
                format!("{} with findings", self.with_findings),
            ),
            (
                self.skipped,
                format!("{} skipped", plural(self.skipped, "other file")),
            ),
            (
                self.unreadable,
                format!("{} could not be read", plural(self.unreadable, "path")),
            ),
        ];
        remarks
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(_, remark)| write!(f, "; {remark}"))?;
        f.write_char('.')
    }
}
