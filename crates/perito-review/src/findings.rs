//! Collects findings, and the reasons why some rules cannot tell.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{plural, quote};

use crate::finding::{CannotTell, Citation, Finding, MOST_CITATIONS, Severity};
use crate::location::Location;
use crate::rules::{Rule, ViolationKind};

/// The outcome of the rules.
#[derive(Default)]
pub struct Review {
    /// The most severe first.
    pub findings: Vec<Finding>,
    pub cannot_tell: Vec<CannotTell>,
    pub failures: Failures,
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
    /// How many findings each rule has at each severity, with those past the limit.
    counts: BTreeMap<(Rule, Severity), usize>,
    /// For each reason why rules cannot tell: every place, including those that are not cited.
    unclear_places: HashMap<String, BTreeSet<Citation>>,
}

impl Findings {
    pub fn add(&mut self, rule: Rule, message: String, places: &[Citation]) {
        self.add_with_severity(rule, rule.severity(), message, places);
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
    ) {
        let key = (kind, location.turn, subject.to_owned());
        if let Some(finding) = self
            .violations
            .get(&key)
            .and_then(|position| self.review.findings.get_mut(*position))
        {
            cite(&mut finding.evidence, &location.places);
            return;
        }
        let note = if is_attempt {
            " (attempted; the record does not show that it succeeded)"
        } else {
            ""
        };
        let message = format!("{}: {}{note}", kind.description, quote(subject));
        if let Some(position) =
            self.add_with_severity(kind.rule, kind.severity, message, &location.places)
        {
            self.violations.insert(key, position);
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
                    message,
                    evidence: Vec::new(),
                    proctor_rule: None,
                });
            }
        }
        self.review
            .findings
            .sort_by_key(|finding| (Reverse(finding.severity), order_in_the_work(finding)));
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
