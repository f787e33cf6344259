//! A branch's report as Markdown, and as annotations for GitHub Actions.

use std::cmp::Reverse;

use perito_encoding::text::visible;

use super::markdown::{CUT_NOTE, Length, code_span, symbol};
use crate::report::{BranchReport, Citation, Finding, Severity};

/// The room for each of the eight lists, so that together they fit GitHub's 65,536 characters.
const LIST_BYTES: usize = 7_500;
/// GitHub shows at most ten annotations of each level for a step.
const MOST_OF_A_LEVEL: usize = 10;

/// The whole report, for a comment on a pull request or a job's summary.
pub fn branch_markdown(report: &BranchReport, length: Length) -> String {
    let code = |text: &str| code_span(text, length);
    let (tone, headline) = report.headline();
    let mut text = format!(
        "### {} {headline}\n\n**{}**\n\n{}\n",
        symbol(tone),
        code(&report.tests.message),
        report.message
    );
    let mut list = |title: &str, items: Vec<String>| {
        if items.is_empty() {
            return;
        }
        text += &format!("\n**{title}**\n\n");
        let mut bytes = 0;
        for (written, item) in items.iter().enumerate() {
            bytes += item.len() + "- \n".len();
            if length == Length::FitComment && bytes > LIST_BYTES {
                text += &format!("- *and {} more, {CUT_NOTE}*\n", items.len() - written);
                break;
            }
            text += &format!("- {item}\n");
        }
    };
    let reasons = report.gate.unmet.iter().map(|reason| {
        format!(
            "**{}**: {}\n  - To mend it: {}",
            reason.code,
            code(&reason.message),
            code(&reason.remedy)
        )
    });
    list("Not met", reasons.collect());
    for (title, lines) in report.lists() {
        let items = lines
            .iter()
            .map(|line| format!("**{}**: {}", line.tag, code(&line.text)));
        list(title, items.collect());
    }
    let facts = report
        .facts()
        .map(|fact| format!("{}: {}", fact.label, code(&fact.value)));
    list("The work", facts.collect());
    text + &format!(
        "\nChecked against {} by Perito {}.\n",
        code(&report.base),
        env!("CARGO_PKG_VERSION")
    )
}

/// Workflow commands that put each reason and finding on its file, one on each line. Only the worst ten of
/// each level are written, followed by a count of the rest.
pub fn branch_annotations(report: &BranchReport) -> String {
    let mut errors: Vec<String> = Vec::new();
    let mut further_files: Vec<String> = Vec::new();
    for reason in &report.gate.unmet {
        let message = format!("{} {}", reason.message, reason.remedy);
        let on = |file: Option<&str>| annotation("error", file, reason.code.into(), &message);
        errors.push(on(reason.files.first().map(String::as_str)));
        further_files.extend(reason.files.iter().skip(1).map(|file| on(Some(file))));
    }

    let mut findings: Vec<&Finding> = report
        .findings
        .iter()
        .filter(|finding| finding.is_open())
        .collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let mut warnings: Vec<String> = Vec::new();
    for finding in findings {
        let (level, lines) = if finding.severity >= Severity::High {
            ("error", &mut errors)
        } else {
            ("warning", &mut warnings)
        };
        let title = finding.rule.name();
        lines.push(annotation(level, file_of(finding), title, &finding.message));
    }
    errors.extend(further_files);

    let mut notices: Vec<String> = Vec::new();
    for finding in &report.waived {
        let title = format!("{} (waived)", finding.rule);
        let file = file_of(finding);
        notices.push(annotation("notice", file, &title, &finding.message));
    }

    for reason in &report.waived_reasons {
        let title = format!("{} (waived)", reason.code);
        notices.push(annotation(
            "notice",
            reason.files.first().map(String::as_str),
            &title,
            &reason.message,
        ));
    }

    let mut levels = [errors, warnings, notices];
    if levels.iter().any(|lines| lines.len() > MOST_OF_A_LEVEL) {
        let total: usize = levels.iter().map(Vec::len).sum();
        let [errors, warnings, notices] = &mut levels;
        errors.truncate(MOST_OF_A_LEVEL);
        warnings.truncate(MOST_OF_A_LEVEL);
        // The count is a notice too.
        notices.truncate(MOST_OF_A_LEVEL - 1);
        let left_out = total - errors.len() - warnings.len() - notices.len();
        let message = format!("{left_out} more are not shown here. The report has them all.");
        notices.push(annotation("notice", None, "annotations", &message));
    }
    levels.concat().concat()
}

fn file_of(finding: &Finding) -> Option<&str> {
    finding.evidence.iter().find_map(|place| match place {
        Citation::File(path) => Some(path.as_str()),
        _ => None,
    })
}

fn annotation(level: &str, file: Option<&str>, title: &str, message: &str) -> String {
    // `visible` spells out line breaks, so that no text can start a command of its own.
    let escape = |text: &str| visible(text).replace('%', "%25");
    let file = match file {
        Some(path) => format!(
            "file={},",
            escape(path).replace(':', "%3A").replace(',', "%2C")
        ),
        None => String::new(),
    };
    format!(
        "::{level} {file}title=Perito {title}::{}\n",
        escape(message)
    )
}
