//! Collects findings, and the reasons why some rules cannot tell.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{plural, quote};

use crate::changes::{Changes, CitedLines};
use crate::facts::Quotations;
use crate::finding::{CannotTell, Citation, Finding, FindingStatus, MOST_CITATIONS, Severity};
use crate::location::Location;
use crate::rules::{Rule, ViolationKind};

/// The outcome of the rules.
#[derive(Default)]
pub struct Review {
    /// The open ones first, and among those the most severe.
    pub findings: Vec<Finding>,
    /// By a finding's message, the lines that it rests on.
    pub cited_lines: HashMap<String, Vec<CitedLines>>,
    pub cannot_tell: Vec<CannotTell>,
    pub failures: Failures,
    /// `None` unless the review is to be published.
    pub quotations: Option<Quotations>,
}

/// What the work saw fail.
#[derive(Default)]
pub struct Failures {
    pub tests: HashSet<String>,
    /// The lines of code of the assertions that failed.
    pub assertions: HashSet<String>,
}

#[derive(Default)]
pub struct Findings {
    review: Review,
    /// For each kind of violation, turn and subject: the position of its finding.
    violations: HashMap<(ViolationKind, usize, String), usize>,
    /// By a finding's position, the lines that it rests on.
    cited_lines: BTreeMap<usize, Vec<CitedLines>>,
    /// How many findings each rule has at each severity, with those past the limit.
    counts: BTreeMap<(Rule, Severity), usize>,
    /// For each reason why rules cannot tell: every place, including those that are not cited.
    unclear_places: HashMap<String, BTreeSet<Citation>>,
}

impl Findings {
    pub(crate) fn for_publishing() -> Self {
        let mut findings = Self::default();
        findings.review.quotations = Some(Quotations::default());
        findings
    }

    /// The texts that a published message may quote. `None` unless the review is to be published.
    pub(crate) fn quotations(&mut self) -> Option<&mut Quotations> {
        self.review.quotations.as_mut()
    }

    pub fn add(&mut self, rule: Rule, message: String, places: &[Citation]) -> Option<usize> {
        self.add_with_severity(rule, rule.severity(), message, places)
    }

    /// Returns the finding's position, unless its rule has reached the limit.
    pub fn add_with_severity(
        &mut self,
        rule: Rule,
        severity: Severity,
        message: String,
        places: &[Citation],
    ) -> Option<usize> {
        let count = self.counts.entry((rule, severity)).or_default();
        *count += 1;
        if *count > limits::FINDINGS_PER_RULE {
            return None;
        }
        let mut finding = Finding {
            rule,
            severity,
            status: FindingStatus::Open,
            message,
            evidence: Vec::new(),
            proctor_rule: None,
        };
        cite(&mut finding.evidence, places);
        self.review.findings.push(finding);
        Some(self.review.findings.len() - 1)
    }

    /// The same violation again in one turn only adds a citation. `subject` is the file or the command.
    pub(super) fn add_violation(
        &mut self,
        kind: ViolationKind,
        subject: &str,
        is_attempt: bool,
        location: &Location,
    ) -> Option<usize> {
        let key = (kind, location.turn, subject.to_owned());
        if let Some(finding) = self
            .violations
            .get(&key)
            .and_then(|position| self.review.findings.get_mut(*position))
        {
            cite(&mut finding.evidence, &location.places);
            finding.status = FindingStatus::Open;
            return self.violations.get(&key).copied();
        }
        let note = if is_attempt {
            " (attempted; the record does not show that it succeeded)"
        } else {
            ""
        };
        let message = format!("{}: {}{note}", kind.description, quote(subject));
        let position: usize =
            self.add_with_severity(kind.rule, kind.severity, message, &location.places)?;
        self.violations.insert(key, position);
        Some(position)
    }

    /// Says which lines a finding rests on. It is mended if the work ends with those as they were before.
    pub(super) fn cite_lines(&mut self, position: Option<usize>, lines: Option<CitedLines>) {
        if let (Some(position), Some(lines)) = (position, lines) {
            self.cited_lines.entry(position).or_default().push(lines);
        }
    }

    /// `places` show what put it right.
    pub fn mend(&mut self, position: Option<usize>, places: &[Citation]) {
        if let Some(finding) = position.and_then(|position| self.review.findings.get_mut(position))
        {
            finding.status = FindingStatus::Mended;
            finding
                .evidence
                .truncate(MOST_CITATIONS.saturating_sub(places.len()));
            cite(&mut finding.evidence, places);
        }
    }

    pub(crate) fn reopen(&mut self, position: usize) {
        if let Some(finding) = self.review.findings.get_mut(position) {
            finding.status = FindingStatus::Open;
        }
    }

    pub(super) fn lower(&mut self, position: usize, severity: Severity) {
        if let Some(finding) = self.review.findings.get_mut(position) {
            finding.severity = finding.severity.min(severity);
        }
    }

    pub(super) fn mend_undone_edits(&mut self, changes: &Changes) {
        for (position, cited) in std::mem::take(&mut self.cited_lines) {
            let edits: Option<Vec<&[Citation]>> =
                cited.iter().map(|lines| changes.mended_by(lines)).collect();
            if let Some(edits) = edits {
                self.mend(Some(position), &edits.concat());
            } else if let Some(finding) = self.review.findings.get(position) {
                self.review
                    .cited_lines
                    .entry(finding.message.clone())
                    .or_default()
                    .extend(cited);
            }
        }
    }

    /// Counts findings that were past the limit before they got here.
    pub(super) fn count_more(&mut self, rule: Rule, more: usize) {
        *self.counts.entry((rule, rule.severity())).or_default() += more;
    }

    /// Says that these rules cannot be applied. All cases with the same reason are reported as one.
    pub fn cannot_tell(&mut self, rules: &[Rule], reason: &str, places: &[Citation]) {
        let all = &mut self.review.cannot_tell;
        if !all.iter().any(|entry| entry.message == reason) {
            all.push(CannotTell {
                rules: Vec::new(),
                message: reason.to_owned(),
                evidence: Vec::new(),
                evidence_count: 0,
            });
        }
        if let Some(entry) = all.iter_mut().find(|entry| entry.message == reason) {
            cite(&mut entry.rules, rules);
            cite(&mut entry.evidence, places);
            let all_places = self.unclear_places.entry(reason.to_owned()).or_default();
            all_places.extend(places.iter().cloned());
            entry.evidence_count = all_places.len();
        }
    }

    pub(super) fn keep_failures(&mut self, failures: Failures) {
        self.review.failures = failures;
    }

    pub(super) fn finish(mut self) -> Review {
        for ((rule, severity), count) in self.counts {
            if count > limits::FINDINGS_PER_RULE {
                let message = format!(
                    "And {} of this rule, past the limit of {}",
                    plural(count - limits::FINDINGS_PER_RULE, "more finding"),
                    limits::FINDINGS_PER_RULE
                );
                self.review.findings.push(Finding {
                    rule,
                    severity,
                    status: FindingStatus::Open,
                    message,
                    evidence: Vec::new(),
                    proctor_rule: None,
                });
            }
        }
        self.review.findings.sort_by_key(|finding| {
            (
                finding.status,
                Reverse(finding.severity),
                order_in_the_work(finding),
            )
        });
        self.review
    }
}

/// Some rules can be applied only at the end, so findings are not made in the order of the work.
fn order_in_the_work(finding: &Finding) -> u64 {
    match finding.evidence.first() {
        Some(Citation::File(_)) => 0,
        Some(Citation::Seq(seq)) => *seq,
        Some(Citation::Line(line)) => *line as u64,
        Some(Citation::Claim(_)) | None => u64::MAX,
    }
}

fn cite<T: Clone + PartialEq>(cited: &mut Vec<T>, more: &[T]) {
    for item in more {
        if cited.len() < MOST_CITATIONS && !cited.contains(item) {
            cited.push(item.clone());
        }
    }
}
