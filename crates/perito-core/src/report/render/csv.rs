//! One row for each piece of evidence, for an auditor's spreadsheet.

use crate::encoding::text::visible;
use crate::report::Report;

type Column = (&'static str, fn(&Report) -> Option<String>);

const COLUMNS: [Column; 16] = [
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
            report.findings.iter().map(|finding| finding.rule.name()),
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
];

/// The row of column names.
pub fn csv_header() -> String {
    row(COLUMNS.map(|(name, _)| name.to_owned()))
}

/// One report's row.
pub fn csv_row(report: &Report) -> String {
    row(COLUMNS.map(|(_, cell)| escape_formulas(&cell(report).unwrap_or_default())))
}

fn joined<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula, such as `=1+1`. In locales
/// whose list separator is a semicolon, a spreadsheet starts a new cell after every semicolon, even
/// inside quotes, so the text after each one is guarded too.
fn escape_formulas(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    visible(cell)
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}

fn row(cells: [String; COLUMNS.len()]) -> String {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    // Neither writing into memory nor reading the text back can fail.
    let _infallible = writer.write_record(cells);
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}
