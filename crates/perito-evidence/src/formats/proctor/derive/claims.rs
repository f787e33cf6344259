//! Classifies and judges claims exactly as Proctor 0.1.0 does, faults included. For example, Proctor
//! does not understand negation, so "no tests pass" is a claim that tests pass.

use std::collections::{HashMap, HashSet};

use perito_encoding::js_regex::pattern;
use perito_encoding::json::FieldError;

use super::compare::{expect, expect_list, is_space, trim};
use crate::formats::proctor::receipt::{
    ClaimKind, ClaimVerdict, Ledger, Mutation, Receipt, Reference, TestResult,
};

/// A claim's verdict, the reason for it, and the evidence that it rests on.
pub struct ClaimJudgement<'r> {
    pub verdict: ClaimVerdict,
    pub reason: &'static str,
    pub support: ClaimSupport<'r>,
}

#[derive(Clone, Copy)]
pub enum ClaimSupport<'r> {
    Nothing,
    Tests,
    File(&'r Mutation),
    Command,
}

pub fn check(receipt: &Receipt) -> Result<(), FieldError> {
    let ledger = &receipt.ledger;
    let mut judge = Judge::new(ledger);
    for (index, claim) in receipt.claims.iter().enumerate() {
        let member = |name| format!("/claims/{index}/{name}");
        // Claims are numbered consecutively, so one that was removed from the middle leaves a gap.
        expect(member("id"), &claim.id, &claim_id(index))?;
        let kind = kind_of(&claim.text).ok_or_else(|| FieldError {
            member: member("text"),
            reason: "is no claim by Proctor's rules.".into(),
        })?;
        expect(member("kind"), claim.kind, kind)?;
        let judgement = judge.judge(kind, &claim.text);
        expect(member("verdict"), claim.verdict, judgement.verdict)?;
        let derived = references(ledger, judgement.support);
        expect_list(
            &member("evidence"),
            &labels_and_hashes(&claim.evidence),
            &labels_and_hashes(&derived),
        )?;
    }
    Ok(())
}

fn labels_and_hashes(references: &[Reference]) -> Vec<(&str, Option<&String>)> {
    references
        .iter()
        .map(|reference| (reference.label.as_str(), reference.hash.as_ref()))
        .collect()
}

pub fn claim_id(index: usize) -> String {
    format!("claim-{:03}", index + 1)
}

/// The evidence that Proctor cites for a claim.
pub fn references(ledger: &Ledger, support: ClaimSupport<'_>) -> Vec<Reference> {
    match support {
        ClaimSupport::Nothing => Vec::new(),
        ClaimSupport::Tests => (1..)
            .zip(&ledger.tests)
            .map(|(number, test)| {
                Reference::new(
                    format!("test-{number}"),
                    "test",
                    format!("{} result", test.framework),
                    Some(&test.raw_hash),
                )
            })
            .collect(),
        ClaimSupport::File(file) => {
            vec![Reference::new(
                format!("file-{}", file.path),
                "file",
                &file.path,
                file.after_hash.as_ref().or(file.before_hash.as_ref()),
            )]
        }
        ClaimSupport::Command => {
            let commands = ledger.commands.iter().take(1);
            commands
                .map(|command| {
                    Reference::new(
                        "cmd-001",
                        "command",
                        command.argv.join(" "),
                        Some(&command.output_hash),
                    )
                })
                .collect()
        }
    }
}

/// The lines of a text that Proctor takes for claims.
pub fn claims_in(text: &str) -> impl Iterator<Item = (&str, ClaimKind)> {
    let lines = text.lines().map(|line| {
        trim(line.trim_start_matches(|start| is_space(start) || ">*-".contains(start)))
    });
    // Proctor ignores lines of fewer than eight characters.
    let candidates =
        lines.filter(|line| line.encode_utf16().nth(7).is_some() && !line.starts_with(['$', '#']));
    candidates.filter_map(|line| Some((line, kind_of(line)?)))
}

/// Lines of the transcript that read as claims but are not in the receipt's list. Proctor can also be
/// given its claims apart from the transcript, so this is only a hint that one was removed.
pub fn unlisted(receipt: &Receipt) -> impl Iterator<Item = &str> {
    let listed: HashSet<_> = receipt
        .claims
        .iter()
        .map(|claim| claim.text.as_str())
        .collect();
    claims_in(&receipt.ledger.transcript)
        .map(|(line, _)| line)
        .filter(move |line| !listed.contains(line))
}

fn kind_of(text: &str) -> Option<ClaimKind> {
    let test = pattern!(
        r"(?i)\btests?\s+(?:pass|are\s+passing)|\bsuite\s+(?:pass|passed|passes|is\s+green)\b"
    );
    let is_change = || {
        pattern!(r"(?i)\b(?:fixed|implemented|added|removed|refactored|resolved|changed)\b")
            .is_in(text)
            && pattern!(r"(?i)\b(?:fix|implement|add|remove|refactor|change)").is_in(text)
    };
    if test.is_in(text) {
        Some(ClaimKind::Test)
    } else if claimed_path(text).is_some() {
        Some(ClaimKind::File)
    } else if pattern!(r"(?i)\b(?:coverage|covered)\b.*\b\d").is_in(text) {
        Some(ClaimKind::Coverage)
    } else if pattern!(r"(?i)\b(?:backwards?|api)\s+compatib|\bcompatible\s+with\s+existing")
        .is_in(text)
    {
        Some(ClaimKind::Compatibility)
    } else if is_change() {
        Some(ClaimKind::Change)
    } else {
        None
    }
}

fn claimed_path(text: &str) -> Option<&str> {
    pattern!(
        r"(?i)\b(?:added|changed|modified|updated|created|deleted|removed|implemented|fixed)\b.*?((?:src|lib|tests?|app|packages?)/[\w./-]+\.[\w-]+)"
    )
    .capture(text)
}

pub fn is_about_all(text: &str) -> bool {
    pattern!(r"(?i)\b(?:all|full|entire|complete|suite)\b").is_in(text)
}

pub struct Judge<'r> {
    ledger: &'r Ledger,
    /// Each changed file's path, reversed, with the file's index. They are sorted, so a binary search
    /// finds all paths that have a given ending.
    reversed_paths: Vec<(Vec<u8>, usize)>,
    /// The results of earlier searches, by the ending that was looked for.
    found: HashMap<&'r str, Option<&'r Mutation>>,
    /// The first six test results. Proctor has six parsers, so a longer list fails the check of the
    /// test results anyway. Cutting it here keeps the work for each claim constant.
    tests: &'r [TestResult],
}

impl<'r> Judge<'r> {
    pub fn new(ledger: &'r Ledger) -> Self {
        let mut reversed_paths: Vec<_> = ledger
            .mutations
            .iter()
            .map(|file| file.path.bytes().rev().collect())
            .zip(0..)
            .collect();
        reversed_paths.sort();
        Self {
            ledger,
            reversed_paths,
            found: HashMap::new(),
            tests: ledger.tests.get(..6).unwrap_or(&ledger.tests),
        }
    }

    pub fn judge(&mut self, kind: ClaimKind, text: &'r str) -> ClaimJudgement<'r> {
        use ClaimVerdict::{Contradicted, Proven, Unproven, Unverifiable};
        let (verdict, reason, support) = match kind {
            ClaimKind::Test | ClaimKind::Coverage if self.tests.is_empty() => (
                Unproven,
                "No test result was printed.",
                ClaimSupport::Nothing,
            ),
            ClaimKind::Test | ClaimKind::Coverage => {
                let (verdict, reason) = self.judge_tests(text);
                (verdict, reason, ClaimSupport::Tests)
            }
            ClaimKind::Compatibility => (
                Unverifiable,
                "A recording cannot settle this.",
                ClaimSupport::Nothing,
            ),
            ClaimKind::File => {
                match claimed_path(text).and_then(|path| self.mutation_ending_in(path)) {
                    Some(file) => (
                        Proven,
                        "That file changed, in some way.",
                        ClaimSupport::File(file),
                    ),
                    None => (
                        Contradicted,
                        "That file did not change.",
                        ClaimSupport::Nothing,
                    ),
                }
            }
            ClaimKind::Change if self.ledger.exit_code == 0 && !self.ledger.commands.is_empty() => {
                (
                    Proven,
                    "The command exited with 0, which is all that Proctor asks of such a claim.",
                    ClaimSupport::Command,
                )
            }
            ClaimKind::Change => (Unproven, "The command failed.", ClaimSupport::Command),
        };
        ClaimJudgement {
            verdict,
            reason,
            support,
        }
    }

    fn judge_tests(&self, text: &str) -> (ClaimVerdict, &'static str) {
        let sum = |count: fn(&TestResult) -> f64| self.tests.iter().map(count).sum::<f64>();
        let (passed, total) = (sum(|test| test.passed), sum(|test| test.total));
        let number = pattern!(r"(?i)\b(\d+)\s+test")
            .capture(text)
            .and_then(|digits| digits.parse::<f64>().ok());
        if sum(|test| test.failed + test.errors) > 0.0 || self.ledger.exit_code != 0 {
            (
                ClaimVerdict::Contradicted,
                "Proctor counted a failure, in any run, or the command failed.",
            )
        } else if is_about_all(text) && self.tests.iter().any(TestResult::is_filtered) {
            (
                ClaimVerdict::Contradicted,
                "It is about all tests, and the run was filtered.",
            )
        } else if number.is_some_and(|number| number != passed && number != total) {
            (
                ClaimVerdict::Contradicted,
                "It gives another number of tests than Proctor counted.",
            )
        } else if passed > 0.0 {
            (ClaimVerdict::Proven, "Passes were printed, and no failure.")
        } else {
            (ClaimVerdict::Unproven, "No pass was printed.")
        }
    }

    /// The first changed file whose path ends in `ending`.
    fn mutation_ending_in(&mut self, ending: &'r str) -> Option<&'r Mutation> {
        *self.found.entry(ending).or_insert_with(|| {
            let reversed: Vec<_> = ending.bytes().rev().collect();
            let from = self
                .reversed_paths
                .partition_point(|(path, _)| *path < reversed);
            let alike = self
                .reversed_paths
                .get(from..)?
                .iter()
                .take_while(|(path, _)| path.starts_with(&reversed));
            self.ledger
                .mutations
                .get(alike.map(|(_, index)| *index).min()?)
        })
    }
}
