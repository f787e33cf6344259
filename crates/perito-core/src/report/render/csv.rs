//! One row for each piece of evidence and each other file, for an auditor's spreadsheet.

use perito_encoding::text::{is_workflow_command, visible};

use crate::report::{Batch, BranchReport, NotChecked, Report, Settings, Unmet};

type Column = (&'static str, fn(&Report) -> Option<String>);

const COLUMNS: [Column; 31] = [
    ("file", |report| Some(report.file.clone())),
    ("line", |report| report.line.map(|line| line.to_string())),
    ("verdict", |report| Some(report.verdict.to_string())),
    ("format", |report| {
        report.format.map(|format| format.to_string())
    }),
    ("valid", |report| {
        report.valid.map(|valid| valid.to_string())
    }),
    ("firstFailure", |report| {
        report.first_failure.map(|code| code.to_string())
    }),
    ("signerKeyId", |report| {
        report
            .signer
            .as_ref()
            .map(|signer| signer.key_id.to_string())
    }),
    ("signerName", |report| report.signer.as_ref()?.name.clone()),
    ("verifiedTime", |report| {
        report
            .timestamp
            .verified_time()
            .map(|time| time.to_string())
    }),
    ("outcome", |report| {
        report.outcome.map(|outcome| outcome.to_string())
    }),
    ("gateMet", |report| Some(report.gate.met.to_string())),
    ("unmet", |report| {
        Some(joined(
            report.gate.unmet.iter().map(|unmet| unmet.code.into()),
        ))
    }),
    ("findings", |report| {
        Some(joined(
            report.open_findings().map(|finding| finding.rule.name()),
        ))
    }),
    ("cannotTell", |report| {
        Some(joined(
            report
                .gate
                .cannot_tell
                .iter()
                .flat_map(|unknown| &unknown.rules)
                .map(|rule| rule.name()),
        ))
    }),
    ("message", |report| Some(report.answers.intact.text.clone())),
    ("sha256", |report| {
        report.sha256.map(|digest| digest.to_string())
    }),
    ("fromSeq", |report| {
        Some(report.recorded.as_ref()?.range?.from_seq.to_string())
    }),
    ("toSeq", |report| {
        Some(report.recorded.as_ref()?.range?.to_seq.to_string())
    }),
    ("case", |report| report.recorded.as_ref()?.case.clone()),
    ("project", |report| {
        report.recorded.as_ref()?.project.clone()
    }),
    ("startedAt", |report| {
        report.recorded.as_ref()?.started_at.clone()
    }),
    ("endedAt", |report| {
        report.recorded.as_ref()?.ended_at.clone()
    }),
    ("exportedAt", |report| {
        report.recorded.as_ref()?.exported_at.clone()
    }),
    ("models", |report| {
        Some(report.recorded.as_ref()?.models.join(", "))
    }),
    ("instructions", instructions),
    ("unapprovedActions", |report| {
        Some(report.recorded.as_ref()?.unapproved_actions?.to_string())
    }),
    ("ledger", |report| {
        Some(report.ledger.as_ref()?.number.to_string())
    }),
    ("gapAfter", |report| {
        report.ledger.as_ref()?.gap_after.clone()
    }),
    ("forkAt", |report| {
        Some(report.ledger.as_ref()?.fork_at?.to_string())
    }),
    ("duplicateOf", |report| {
        report.ledger.as_ref()?.duplicate_of.clone()
    }),
    ("status", |_| Some("checked".to_owned())),
];

/// These follow [`COLUMNS`], and are the same in every row.
const SETTINGS_COLUMNS: [&str; 5] = [
    "peritoVersion",
    "checkedAt",
    "trustedSigners",
    "conditions",
    "trustSha256",
];

/// These come last, so that a script which counts the columns before them keeps working.
const LAST_COLUMNS: [Column; 4] = [
    ("tests", |report| {
        Some(report.tests.as_ref()?.state.to_string())
    }),
    ("claims", |report| {
        Some(counted(report.claims.iter().map(|claim| claim.status)))
    }),
    ("changes", |report| {
        Some(counted(
            report.changes.iter().map(|file| file.status.to_string()),
        ))
    }),
    ("mended", |report| {
        let mended = report.findings.iter().filter(|finding| !finding.is_open());
        Some(joined(mended.map(|finding| finding.rule.name())))
    }),
];

/// As in "2 backed, 1 unproven".
fn counted<T: Ord + std::fmt::Display>(items: impl Iterator<Item = T>) -> String {
    let mut counts: std::collections::BTreeMap<T, usize> = std::collections::BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    let parts: Vec<String> = counts
        .iter()
        .map(|(item, count)| format!("{count} {item}"))
        .collect();
    parts.join(", ")
}

/// A whole run: the column names, the reports in order, and then the files that gave none.
pub fn csv(batch: &Batch<'_>) -> String {
    let mut text = header();
    for report in &batch.reports {
        text += &csv_row(report, batch.settings);
    }
    for file in batch.not_checked {
        text += &row_without_report(file, batch.settings);
    }
    text
}

fn header() -> String {
    let names = COLUMNS
        .iter()
        .map(|(name, _)| *name)
        .chain(SETTINGS_COLUMNS)
        .chain(LAST_COLUMNS.map(|(name, _)| name));
    row(names.map(str::to_owned))
}

/// One report's row.
pub fn csv_row(report: &Report, settings: &Settings) -> String {
    let cells = COLUMNS.map(|(_, cell)| cell(report).unwrap_or_default());
    let last_cells = LAST_COLUMNS.map(|(_, cell)| cell(report).unwrap_or_default());
    row(cells
        .into_iter()
        .chain(settings_cells(settings))
        .chain(last_cells))
}

fn row_without_report(file: &NotChecked, settings: &Settings) -> String {
    let cells = COLUMNS.map(|(name, _)| match name {
        "file" => file.file.clone(),
        "message" => file.reason.clone(),
        "status" => file.status.to_string(),
        _ => String::new(),
    });
    row(cells
        .into_iter()
        .chain(settings_cells(settings))
        .chain(LAST_COLUMNS.map(|_| String::new())))
}

fn settings_cells(settings: &Settings) -> [String; SETTINGS_COLUMNS.len()] {
    // A cell that starts with a hyphen would be taken for a formula.
    let flags = settings.conditions.iter();
    let conditions: Vec<&str> = flags.map(|flag| flag.trim_start_matches('-')).collect();
    [
        settings.version.clone(),
        settings.time.clone(),
        settings.signer_list(),
        conditions.join(", "),
        settings
            .trust_sha256
            .map(|digest| digest.to_string())
            .unwrap_or_default(),
    ]
}

fn instructions(report: &Report) -> Option<String> {
    let mut files = Vec::new();
    for file in &report.recorded.as_ref()?.instructions {
        files.push(match file.sha256 {
            Some(digest) => format!("{} {digest}", file.name),
            None => file.name.clone(),
        });
    }
    Some(files.join(", "))
}

/// The header, and a row for each piece of a branch's evidence, with the branch's own result and findings.
pub fn branch_csv(branch: &BranchReport) -> String {
    let unmet = branch.gate.unmet.iter().map(|reason| Unmet {
        code: reason.code,
        message: reason.message.clone(),
    });
    let mut text = header();
    for mut report in branch.evidence.iter().cloned() {
        report.gate.met = branch.gate.met;
        report.gate.unmet = unmet.clone().collect();
        report.findings.clone_from(&branch.findings);
        report.tests = Some(branch.tests.clone());
        text += &csv_row(&report, &branch.checked_with);
    }
    text
}

fn joined<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula, such as `=1+1`, or
/// that a workflow would take for a command. In locales
/// whose list separator is a semicolon, a spreadsheet starts a new cell after every semicolon, even
/// inside quotes, so the text after each one is guarded too.
fn escape_formulas(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let is_active = is_formula || is_workflow_command(part);
        format!("{}{part}", if is_active { "'" } else { "" })
    };
    visible(cell)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}

pub(super) fn row(cells: impl Iterator<Item = String>) -> String {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    // Neither writing into memory nor reading the text back can fail.
    let _infallible = writer.write_record(cells.map(|cell| escape_formulas(&cell)));
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}
