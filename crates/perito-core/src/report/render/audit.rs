//! An audit as CSV and as Markdown, for an auditor to file. Neither is ever cut short.

use super::csv::row;
use super::markdown::{Length, code_span, symbol};
use crate::report::{AuditReport, AuditedCommit};

type Column = (&'static str, fn(&AuditedCommit) -> String);

const COLUMNS: [Column; 14] = [
    ("commit", |it| it.commit.clone()),
    ("result", |it| it.judgement.result.to_string()),
    ("committedAt", |it| it.committed_at.clone()),
    ("author", |it| it.author.clone()),
    ("subject", |it| it.subject.clone()),
    ("asked", |it| it.judgement.asked.join(" / ")),
    ("signers", |it| it.judgement.signers.join(", ")),
    ("tests", tests),
    ("findings", |it| it.judgement.finding_list()),
    ("waivers", |it| it.judgement.waiver_list()),
    ("unmet", |it| it.judgement.unmet_list()),
    ("evidence", |it| it.judgement.evidence.join(", ")),
    ("judgedWith", |it| {
        it.judged_with.clone().unwrap_or_default()
    }),
    ("peritoVersion", |_| crate::VERSION.to_owned()),
];

fn tests(commit: &AuditedCommit) -> String {
    commit
        .judgement
        .tests
        .as_ref()
        .map(|tests| tests.state.to_string())
        .unwrap_or_default()
}

/// The column names, and a row for each commit.
pub fn audit_csv(report: &AuditReport<'_>) -> String {
    let mut text: String = row(COLUMNS.iter().map(|(name, _)| (*name).to_owned()));
    for commit in report.commits {
        text += &row(COLUMNS.iter().map(|(_, cell)| cell(commit)));
    }
    text
}

/// The totals, and then a table with a row for each commit.
pub fn audit_markdown(report: &AuditReport<'_>) -> String {
    // A table's cell ends at a bar even inside a code span, unless an odd number of backslashes comes first.
    let cell = |text: &str| match text {
        "" => String::new(),
        text => code_span(&text.replace("\\|", "\\ |"), Length::Whole).replace('|', "\\|"),
    };
    let (tone, headline) = report.headline();
    let mut text: String = format!(
        "### {} {headline}\n\nAudit of {} by Perito {}. {}.\n\n{}\n\n\
         | Commit | Result | When | Who | Asked | Signer | Tests | Findings | Waiver | Not met |\n{}|\n",
        symbol(tone),
        code_span(report.range, Length::Whole),
        crate::VERSION,
        report.totals(),
        AuditReport::NOT_PROVEN,
        "|---".repeat(10),
    );
    for commit in report.commits {
        let judgement = &commit.judgement;
        let asked: String = match judgement.asked.as_slice() {
            [] => commit.subject.clone(),
            asked => asked.join(" / "),
        };
        let cells: [String; 10] = [
            cell(&format!("{:.12}", commit.commit)),
            format!("{} {}", symbol(judgement.result.tone()), judgement.result),
            commit.committed_at.clone(),
            cell(&commit.author),
            cell(&asked),
            cell(&judgement.signers.join(", ")),
            tests(commit),
            judgement.finding_list(),
            cell(&judgement.waiver_list()),
            cell(&judgement.unmet_list()),
        ];
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}
