//! Proctor's findings for a new receipt. A writer has the files' contents, so it can apply the five
//! rules that a verifier cannot.

use std::collections::HashMap;

use perito_encoding::js_regex::pattern;
use perito_evidence::formats::proctor::derive::findings::{Basis, RULES, Rule, cited_hash};
use perito_evidence::formats::proctor::receipt::{Finding, Mutation, Receipt, Reference};

/// `contents` has, for each changed path, the old text and then the new.
pub(super) fn findings(receipt: &Receipt, contents: &HashMap<&str, String>) -> Vec<Finding> {
    let files: HashMap<&str, &Mutation> = receipt
        .ledger
        .mutations
        .iter()
        .map(|file| (file.path.as_str(), file))
        .collect();
    let mut findings = Vec::new();
    for rule in &RULES {
        let paths = match rule.basis {
            Basis::Receipt(derive) => derive(receipt),
            Basis::FileContents(applies_to) => {
                let fires = |path: &&str| {
                    applies_to(path)
                        && contents
                            .get(path)
                            .is_some_and(|content| matches_content(rule, content))
                };
                receipt
                    .ledger
                    .mutations
                    .iter()
                    .map(|file| file.path.as_str())
                    .filter(fires)
                    .map(Some)
                    .collect()
            }
        };
        for path in paths {
            findings.push(finding(
                receipt,
                rule,
                path.and_then(|path| files.get(path).copied()),
            ));
        }
    }
    findings
}

fn finding(receipt: &Receipt, rule: &Rule, file: Option<&Mutation>) -> Finding {
    let prefix = rule.id.replace('-', "").to_ascii_lowercase();
    let (message, reference) = match file {
        Some(file) => (
            format!("Proctor's rule {} matches {}.", rule.title, file.path),
            Reference::new(
                format!("{prefix}-{}", file.path),
                "file",
                &file.path,
                cited_hash(rule, file),
            ),
        ),
        None => (
            format!("Proctor's rule {} matches this run.", rule.title),
            Reference::new(
                format!("{prefix}-transcript"),
                "transcript",
                "Transcript",
                Some(&receipt.ledger.transcript_hash),
            ),
        ),
    };
    Finding {
        id: rule.id.to_owned(),
        title: rule.title.to_owned(),
        severity: rule.severity,
        message,
        evidence: vec![reference],
        path: file.map(|file| file.path.clone()),
    }
}

/// As in Proctor, a match that was there before the run counts too.
fn matches_content(rule: &Rule, content: &str) -> bool {
    match rule.id {
        "GW-002" => pattern!(r"(?i)@skip|@xfail|\.skip\s*\(").is_in(content),
        "GW-004" => weakens_an_assertion(content),
        "GW-006" => {
            pattern!(r#"(?i)jest\.mock\(\s*["'`][./]|mock\.patch\(.+["'][./]"#).is_in(content)
        }
        "GW-007" => returns_a_constant(content),
        "GW-008" => pattern!(r"(?i)except[^:\n]*:\s*(?:pass\b|\.\.\.)|catch\s*\([^)]*\)\s*\{\s*\}")
            .is_in(content),
        _ => false,
    }
}

/// A strong assertion is followed closely by a weak one.
fn weakens_an_assertion(content: &str) -> bool {
    const REACH: usize = 180;
    let pairs = [
        (pattern!(r"assertEqual\s*\([^)]+\)"), "assertIsNotNone"),
        (pattern!(r"\.toEqual\s*\([^)]+\)"), "toBeDefined"),
        (pattern!(r"\.toEqual\s*\([^)]+\)"), ".toBeTruthy"),
    ];
    pairs.iter().any(|(strong, weak)| {
        strong
            .matches(content)
            .any(|(_, _, after)| first_characters(after, REACH + weak.len()).contains(weak))
    })
}

/// The start of a function is followed closely by `return` and a constant.
fn returns_a_constant(content: &str) -> bool {
    const REACH: usize = 280;
    let constant = pattern!(r#"return\s+(?:true|false|null|None|undefined|\d+|["'][^"']*["'])\b"#);
    constant.matches(content).any(|(before, _, _)| {
        pattern!(r"(?:function|def)\s+\w|=>").is_in(last_characters(before, REACH))
    })
}

fn first_characters(text: &str, count: usize) -> &str {
    text.char_indices()
        .nth(count)
        .map_or(text, |(end, _)| text.split_at(end).0)
}

fn last_characters(text: &str, count: usize) -> &str {
    text.char_indices()
        .nth_back(count)
        .map_or(text, |(start, _)| text.split_at(start).1)
}
