//! All the results of one run, arranged for an audit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use perito_encoding::text::{clip, list_some, plural};
use perito_encoding::tone::Tone;
use perito_evidence::verdict::{Outcome, Verdict};
use perito_review::Severity;
use serde::{Deserialize, Serialize};

use super::model::Report;
use super::settings::Settings;

/// Everything that came of one run.
pub struct Batch<'a> {
    /// The results, in the order in which the files were given.
    pub reports: Vec<&'a Report>,
    /// The files that gave no result.
    pub not_checked: &'a [NotChecked],
    /// What the run was made with.
    pub settings: &'a Settings,
}

/// A file that gave no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotChecked {
    /// Its name.
    pub file: String,
    /// What happened to it.
    pub status: FileStatus,
    /// Why.
    pub reason: String,
}

/// What happened to a file that gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FileStatus {
    /// It is not evidence, and had no effect.
    Skipped,
    /// It served another file's result, as a signature does.
    Supporting,
    /// It could not be read, so it may be evidence.
    Unreadable,
}

/// The packets of one ledger, in order.
pub struct LedgerLine<'a> {
    /// The project, the number of packets, and the gaps, forks and duplicates. It quotes evidence.
    pub summary: String,
    /// How it should look.
    pub tone: Tone,
    /// Each packet, with its index in [`Batch::reports`].
    pub packets: Vec<(usize, &'a Report)>,
}

impl<'a> Batch<'a> {
    /// The results, the worst first. Equally bad ones keep their order.
    pub fn worst_first(&self) -> Vec<&'a Report> {
        let mut reports = self.reports.clone();
        reports.sort_by_key(|report| report.rank());
        reports
    }

    /// How many results each signer has, the most first. Names may quote the receiver's list, or a certificate.
    pub fn by_signer(&self) -> Vec<(String, usize)> {
        totals(self.reports.iter().map(|report| report.signer_name()))
    }

    /// How many results have each state of the tests, the most first.
    pub fn by_tests(&self) -> Vec<(String, usize)> {
        let tests = self
            .reports
            .iter()
            .filter_map(|report| report.tests.as_ref());
        totals(tests.map(|tests| tests.state.to_string()))
    }

    /// How many results have a finding of each rule, the most first.
    pub fn by_rule(&self) -> Vec<(String, usize)> {
        totals(self.reports.iter().flat_map(|report| {
            let rules = report.open_findings().map(|it| it.rule.to_string());
            rules.collect::<BTreeSet<_>>()
        }))
    }

    /// The ledgers of which the run has more than one packet.
    pub fn ledgers(&self) -> Vec<LedgerLine<'a>> {
        let mut ledgers: BTreeMap<usize, BTreeMap<usize, (usize, &Report)>> = BTreeMap::new();
        for (index, report) in self.reports.iter().enumerate() {
            if let Some(place) = &report.ledger {
                let packets = ledgers.entry(place.number).or_default();
                packets.insert(place.position, (index, report));
            }
        }
        ledgers
            .into_values()
            .map(|packets| LedgerLine::of(packets.into_values().collect()))
            .collect()
    }
}

impl<'a> LedgerLine<'a> {
    fn of(packets: Vec<(usize, &'a Report)>) -> Self {
        let places = || packets.iter().filter_map(|(_, it)| it.ledger.as_ref());
        let forked = places().filter(|it| it.fork_at.is_some()).count();
        let gaps = places().filter(|it| it.gap_after.is_some()).count();
        let duplicates = places().filter(|it| it.duplicate_of.is_some()).count();

        let mut parts = vec![plural(packets.len(), "packet")];
        let mut tone = Tone::Neutral;
        if gaps > 0 {
            parts.push(plural(gaps, "gap"));
        }
        if forked > 0 {
            parts.push(format!("{forked} in a fork"));
            tone = Tone::Bad;
        }
        let withheld: usize = places().map(|it| it.withheld).sum();
        if withheld > 0 {
            parts.push(format!(
                "{} withheld and shown by none of them",
                plural(withheld, "event")
            ));
        }
        if gaps + forked + withheld == 0 {
            parts.push("no gap or fork".into());
        }
        if duplicates > 0 {
            parts.push(plural(duplicates, "duplicate"));
        }
        let project = packets
            .iter()
            .find_map(|(_, report)| report.recorded.as_ref()?.project.as_deref())
            .unwrap_or("No project");
        let signers: BTreeSet<String> = packets
            .iter()
            .map(|(_, report)| report.signer_name())
            .collect();
        Self {
            summary: format!(
                "{project}: {} (signed by {})",
                parts.join(", "),
                list_some(signers)
            ),
            tone,
            packets,
        }
    }
}

fn totals(names: impl Iterator<Item = String>) -> Vec<(String, usize)> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut totals = Vec::from_iter(counts);
    totals.sort_by_key(|(_, count)| Reverse(*count));
    totals
}

/// Totals as one line, such as `force-pushed (3), test-deleted (1)`.
pub fn list_totals(totals: &[(String, usize)]) -> String {
    const SHOWN: usize = 15;
    let shown = totals.iter().take(SHOWN);
    let mut parts: Vec<String> = shown
        .map(|(name, count)| format!("{name} ({count})"))
        .collect();
    if totals.len() > SHOWN {
        parts.push(format!("and {} more", totals.len() - SHOWN));
    }
    parts.join(", ")
}

impl Report {
    /// Who signed it: their name in the receiver's list, or else their identity or key.
    pub fn signer_name(&self) -> String {
        match &self.signer {
            Some(signer) => match (&signer.name, &signer.identity) {
                (Some(name), _) => name.clone(),
                (None, Some(identity)) => format!("identity {}", clip(&identity.name, 300)),
                (None, None) => format!("key {}", signer.key_id.short()),
            },
            None => "no valid signature".to_owned(),
        }
    }

    /// Whether something is wrong with it, other than that no signer was named.
    pub fn needs_attention(&self) -> bool {
        self.answers.headline.tone == Tone::Bad
            || !self.gate.met
            || self.has_open_findings()
            || self.timestamp.status.tone() == Tone::Bad
    }

    /// A key that sorts the worst results first. The gravest faults in the work come even before
    /// invalid files, because one wrong key or download can spoil a whole batch and bury them.
    pub fn rank(&self) -> impl Ord + use<> {
        let severity = self.open_findings().map(|finding| finding.severity).max();
        let is_grave = severity == Some(Severity::Critical)
            || self.outcome == Some(Outcome::Fail)
            || self.is_forked();
        (
            !is_grave,
            self.verdict != Verdict::Invalid,
            severity < Some(Severity::High),
            !self.needs_attention(),
            self.answers.headline.tone,
            Reverse(severity),
            self.verdict,
            self.tests
                .as_ref()
                .map_or(Tone::Neutral, |tests| tests.state.tone()),
        )
    }
}
