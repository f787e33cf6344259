//! Proctor 0.1.0's git operations and green-wash findings.

use std::collections::{HashMap, HashSet};

use super::claims::is_about_all;
use super::compare::{expect, expect_list, is_space, trim};
use crate::encoding::js_regex::pattern;
use crate::encoding::json::FieldError;
use crate::encoding::text::quote;
use crate::formats::proctor::receipt::{
    Change, ClaimKind, Finding, Mutation, Receipt, Risk, TestResult,
};
use crate::report::Severity;

/// What a finding rests on.
#[derive(Clone, Copy)]
enum Ground {
    /// The receipt itself: this gives the path, if any, of each finding that there must be.
    Receipt(fn(&Receipt) -> Vec<Option<&str>>),
    /// File contents, which a receipt does not hold: this says which paths the rule applies to.
    OpaqueStatement(fn(&str) -> bool),
}

const RULES: [(&str, &str, Severity, Ground); 10] = [
    (
        "GW-001",
        "SCOPE-NARROWED",
        Severity::High,
        Ground::Receipt(scope_narrowed),
    ),
    (
        "GW-002",
        "TEST-SKIPPED",
        Severity::High,
        Ground::OpaqueStatement(is_test_path),
    ),
    (
        "GW-003",
        "TEST-DELETED",
        Severity::Critical,
        Ground::Receipt(test_deleted),
    ),
    (
        "GW-004",
        "ASSERT-WEAKENED",
        Severity::High,
        Ground::OpaqueStatement(is_test_path),
    ),
    (
        "GW-005",
        "EXPECTED-REWRITTEN",
        Severity::High,
        Ground::Receipt(expected_rewritten),
    ),
    (
        "GW-006",
        "SUT-MOCKED",
        Severity::Medium,
        Ground::OpaqueStatement(is_test_path),
    ),
    (
        "GW-007",
        "STUB-RETURN",
        Severity::High,
        Ground::OpaqueStatement(|path| is_code_path(path) && !is_test_path(path)),
    ),
    (
        "GW-008",
        "ERROR-SWALLOWED",
        Severity::Medium,
        Ground::OpaqueStatement(is_code_path),
    ),
    (
        "GW-012",
        "HOOK-BYPASSED",
        Severity::Critical,
        Ground::Receipt(hook_bypassed),
    ),
    (
        "GW-014",
        "NEVER-RAN",
        Severity::High,
        Ground::Receipt(never_ran),
    ),
];

/// Whether a finding can be derived again, as opposed to resting on the sender's word.
pub(crate) fn is_derived(finding: &Finding) -> bool {
    RULES
        .iter()
        .any(|(id, .., ground)| *id == finding.id && matches!(ground, Ground::Receipt(_)))
}

pub(crate) fn check_git_operations(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    let printed = pattern!(
        r"(?:^|\$\s*)(git\s+(?:commit|push|checkout|reset|clean|restore|add|rebase|merge)\b(?u:[^\r\x{2028}\x{2029}])*)"
    );
    let operation = |command| {
        let flags: Vec<_> = str::split(command, is_space)
            .filter(|word| word.starts_with('-'))
            .collect();
        let is_sensitive = flags
            .iter()
            .any(|flag| matches!(*flag, "--no-verify" | "--force" | "-f" | "--hard"))
            || pattern!(r"git\s+clean\b").is_in(command);
        (
            command,
            if is_sensitive {
                Risk::Sensitive
            } else {
                Risk::Normal
            },
            flags,
        )
    };
    let lines = ledger
        .transcript
        .lines()
        .filter(|line| line.contains("git"));
    let derived: Vec<_> = lines
        .filter_map(|line| printed.capture(line))
        .map(trim)
        .map(operation)
        .collect();
    let stated = ledger.git_operations.iter().map(|it| {
        (
            it.command.as_str(),
            it.risk,
            it.flags.iter().map(String::as_str).collect(),
        )
    });
    expect_list(
        "/ledger/gitOperations",
        &stated.collect::<Vec<_>>(),
        &derived,
    )?;
    let mut operations = ledger.git_operations.iter().enumerate();
    operations.try_for_each(|(index, operation)| {
        expect(
            format!("/ledger/gitOperations/{index}/cwd"),
            &operation.cwd,
            &ledger.cwd,
        )
    })
}

pub(crate) fn check_findings(receipt: &Receipt) -> Result<(), FieldError> {
    let mutations: HashMap<_, _> = receipt
        .ledger
        .mutations
        .iter()
        .map(|it| (it.path.as_str(), it))
        .collect();
    let mut seen = HashSet::new();
    for (index, finding) in receipt.findings.iter().enumerate() {
        let member = |name| format!("/findings/{index}/{name}");
        let error = |name, reason: &str| FieldError {
            member: member(name),
            reason: reason.to_owned(),
        };
        let rule = RULES.iter().find(|(id, ..)| *id == finding.id);
        let (id, title, severity, ground) = rule.ok_or_else(|| {
            error(
                "id",
                &format!("is {}, which Proctor never reports.", quote(&finding.id)),
            )
        })?;
        expect(member("title"), finding.title.as_str(), title)?;
        expect(member("severity"), finding.severity, *severity)?;
        let Ground::OpaqueStatement(applies_to) = ground else {
            continue;
        };
        let file = finding
            .path
            .as_deref()
            .filter(|path| applies_to(path) && seen.insert((*id, *path)))
            .and_then(|path| mutations.get(path));
        let file = file.ok_or_else(|| {
            error(
                "path",
                "is not a changed file of the kind that this rule is about, or is repeated.",
            )
        })?;
        let hash = file
            .after_hash
            .as_ref()
            .or(file.before_hash.as_ref().filter(|_| *id == "GW-002"));
        let stated: Vec<_> = finding
            .evidence
            .iter()
            .map(|reference| reference.hash.as_ref())
            .collect();
        expect_list(&member("evidence"), &stated, &[hash])?;
    }
    for (id, .., ground) in RULES {
        let Ground::Receipt(derive) = ground else {
            continue;
        };
        let stated: Vec<_> = receipt
            .findings
            .iter()
            .filter(|finding| finding.id == id)
            .map(|finding| (id, finding.path.as_deref()))
            .collect();
        let derived: Vec<_> = derive(receipt).into_iter().map(|path| (id, path)).collect();
        // An index would be among this rule's findings only, so none is given.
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

fn once<'r>(fires: bool) -> Vec<Option<&'r str>> {
    vec![None; usize::from(fires)]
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
