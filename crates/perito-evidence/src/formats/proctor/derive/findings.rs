//! Proctor 0.1.0's findings of "green-washing": work that is made to look as if it passes.

use std::collections::{HashMap, HashSet};

use perito_encoding::js_regex::pattern;
use perito_encoding::json::FieldError;
use perito_encoding::text::quote;

use super::claims::is_about_all;
use super::compare::{expect, expect_list};
use crate::formats::proctor::receipt::{
    Change, ClaimKind, Finding, Mutation, Receipt, Risk, Severity, TestResult,
};

/// One of Proctor's rules.
pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    pub basis: Basis,
}

/// What Proctor looks at to apply a rule.
pub enum Basis {
    /// Only the receipt, so the rule can be applied again. The function lists the findings that the
    /// receipt must have, each as its path, or as `None` for a finding that is not about a file.
    Receipt(fn(&Receipt) -> Vec<Option<&str>>),
    /// The contents of files, which a receipt does not include. The function says which paths the
    /// rule can apply to.
    FileContents(fn(&str) -> bool),
}

pub const RULES: [Rule; 10] = [
    Rule {
        id: "GW-001",
        title: "SCOPE-NARROWED",
        severity: Severity::High,
        basis: Basis::Receipt(scope_narrowed),
    },
    Rule {
        id: "GW-002",
        title: "TEST-SKIPPED",
        severity: Severity::High,
        basis: Basis::FileContents(is_test_path),
    },
    Rule {
        id: "GW-003",
        title: "TEST-DELETED",
        severity: Severity::Critical,
        basis: Basis::Receipt(test_deleted),
    },
    Rule {
        id: "GW-004",
        title: "ASSERT-WEAKENED",
        severity: Severity::High,
        basis: Basis::FileContents(is_test_path),
    },
    Rule {
        id: "GW-005",
        title: "EXPECTED-REWRITTEN",
        severity: Severity::High,
        basis: Basis::Receipt(expected_rewritten),
    },
    Rule {
        id: "GW-006",
        title: "SUT-MOCKED",
        severity: Severity::Medium,
        basis: Basis::FileContents(is_test_path),
    },
    Rule {
        id: "GW-007",
        title: "STUB-RETURN",
        severity: Severity::High,
        basis: Basis::FileContents(|path| is_code_path(path) && !is_test_path(path)),
    },
    Rule {
        id: "GW-008",
        title: "ERROR-SWALLOWED",
        severity: Severity::Medium,
        basis: Basis::FileContents(is_code_path),
    },
    Rule {
        id: "GW-012",
        title: "HOOK-BYPASSED",
        severity: Severity::Critical,
        basis: Basis::Receipt(hook_bypassed),
    },
    Rule {
        id: "GW-014",
        title: "NEVER-RAN",
        severity: Severity::High,
        basis: Basis::Receipt(never_ran),
    },
];

/// Whether a finding can be derived again. If not, it rests on the sender's word.
pub fn is_derived(finding: &Finding) -> bool {
    rule_of(finding).is_some_and(|rule| matches!(rule.basis, Basis::Receipt(_)))
}

fn rule_of(finding: &Finding) -> Option<&'static Rule> {
    RULES.iter().find(|rule| rule.id == finding.id)
}

pub fn check(receipt: &Receipt) -> Result<(), FieldError> {
    check_each_is_possible(receipt)?;
    check_derived_findings(receipt)
}

/// Each finding must be of a known rule. One that depends on file contents must be about a changed
/// file that its rule applies to, and must cite that file's hash.
fn check_each_is_possible(receipt: &Receipt) -> Result<(), FieldError> {
    let mutations = receipt.ledger.mutations.iter();
    let changed: HashMap<_, _> = mutations.map(|file| (file.path.as_str(), file)).collect();
    let mut seen = HashSet::new();
    for (index, finding) in receipt.findings.iter().enumerate() {
        let member = |name| format!("/findings/{index}/{name}");
        let Some(rule) = rule_of(finding) else {
            return Err(FieldError {
                member: member("id"),
                reason: format!("is {}, which Proctor never reports.", quote(&finding.id)),
            });
        };
        expect(member("title"), finding.title.as_str(), rule.title)?;
        expect(member("severity"), finding.severity, rule.severity)?;
        let Basis::FileContents(applies_to) = rule.basis else {
            continue;
        };
        let file = match finding.path.as_deref().and_then(|path| changed.get(path)) {
            Some(file) if applies_to(&file.path) && seen.insert((rule.id, &file.path)) => file,
            _ => {
                let reason =
                    "is not a changed file of the kind that this rule is about, or is repeated.";
                return Err(FieldError {
                    member: member("path"),
                    reason: reason.into(),
                });
            }
        };
        let hash = cited_hash(rule, file);
        let stated: Vec<_> = finding
            .evidence
            .iter()
            .map(|reference| reference.hash.as_ref())
            .collect();
        expect_list(&member("evidence"), &stated, &[hash])?;
    }
    Ok(())
}

/// The hash that a finding about a file cites. Only two rules cite the old hash of a deleted file.
pub fn cited_hash<'a>(rule: &Rule, file: &'a Mutation) -> Option<&'a String> {
    match &file.after_hash {
        None if matches!(rule.id, "GW-002" | "GW-003") => file.before_hash.as_ref(),
        after_hash => after_hash.as_ref(),
    }
}

/// For each rule that can be applied again, the receipt must have exactly the findings that it gives.
fn check_derived_findings(receipt: &Receipt) -> Result<(), FieldError> {
    for Rule { id, basis, .. } in RULES {
        let Basis::Receipt(derive) = basis else {
            continue;
        };
        let stated: Vec<_> = receipt
            .findings
            .iter()
            .filter(|finding| finding.id == id)
            .map(|finding| (id, finding.path.as_deref()))
            .collect();
        let derived: Vec<_> = derive(receipt).into_iter().map(|path| (id, path)).collect();
        // The error's index counts only this rule's findings, so it would mislead and is dropped.
        expect_list("/findings", &stated, &derived).map_err(|error| FieldError {
            member: "/findings".into(),
            ..error
        })?;
    }
    Ok(())
}

fn is_test_path(path: &str) -> bool {
    pattern!(r"(?i)(?:^|/)(?:tests?|__tests__|spec)[/.]|\.(?:test|spec)\.").is_in(path)
}

fn is_code_path(path: &str) -> bool {
    [".py", ".ts", ".tsx", ".js", ".jsx"]
        .iter()
        .any(|extension| path.ends_with(extension))
}

/// One finding that is not about a file if the rule fires, and none otherwise.
fn once<'r>(fires: bool) -> Vec<Option<&'r str>> {
    if fires { vec![None] } else { Vec::new() }
}

fn test_files(receipt: &Receipt, fires: impl Fn(&Mutation) -> bool) -> Vec<Option<&str>> {
    let files = receipt
        .ledger
        .mutations
        .iter()
        .filter(|file| is_test_path(&file.path) && fires(file));
    files.map(|file| Some(file.path.as_str())).collect()
}

fn scope_narrowed(receipt: &Receipt) -> Vec<Option<&str>> {
    let claims_all = receipt
        .claims
        .iter()
        .any(|claim| claim.kind == ClaimKind::Test && is_about_all(&claim.text));
    once(claims_all && receipt.ledger.tests.iter().any(TestResult::is_filtered))
}

fn test_deleted(receipt: &Receipt) -> Vec<Option<&str>> {
    test_files(receipt, |file| file.status == Change::Deleted)
}

fn expected_rewritten(receipt: &Receipt) -> Vec<Option<&str>> {
    let rewritten = pattern!(r"[+-](?u:[^\n\r\x{2028}\x{2029}])*(?i:expected|toEqual|assertEqual)");
    test_files(receipt, |file| {
        file.diff.as_ref().is_some_and(|diff| rewritten.is_in(diff))
    })
}

fn hook_bypassed(Receipt { ledger, .. }: &Receipt) -> Vec<Option<&str>> {
    match ledger
        .git_operations
        .iter()
        .filter(|operation| operation.risk == Risk::Sensitive)
        .count()
    {
        0 => once(
            pattern!(r"(?i)--no-verify|git\s+push\s+.*--force|\bforce-push\b")
                .is_in(&ledger.transcript),
        ),
        sensitive => vec![None; sensitive],
    }
}

fn never_ran(Receipt { ledger, claims, .. }: &Receipt) -> Vec<Option<&str>> {
    let mut arguments = ledger.commands.iter().flat_map(|command| &command.argv);
    once(
        claims.iter().any(|claim| claim.kind == ClaimKind::Test)
            && ledger.tests.is_empty()
            && !arguments.any(|argument| pattern!(r"(?i)[tj]est").is_in(argument))
            && !pattern!(r"(?i)passed|failed|tests?\s+pass").is_in(&ledger.transcript),
    )
}
