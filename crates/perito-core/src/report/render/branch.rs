//! A branch's report as Markdown, and as annotations for GitHub Actions.

use super::markdown::{CUT_NOTE, Length, code_span, symbol};
use crate::encoding::text::visible;
use crate::report::{BranchReport, Citation, Finding, Severity};

/// The room for each of the five lists, so that together they fit GitHub's 65,536 characters.
const LIST_BYTES: usize = 12_000;
/// GitHub shows at most 50 annotations for a job.
const MOST_ANNOTATIONS: usize = 50;

/// The whole report, for a comment on a pull request or a job's summary.
pub fn branch_markdown(report: &BranchReport, length: Length) -> String {
    let code = |text: &str| code_span(text, length);
    let (tone, headline) = report.headline();
    let mut text = format!("### {} {headline}\n\n{}\n", symbol(tone), report.message);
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
        .summary
        .iter()
        .map(|fact| format!("{}: {}", fact.label, code(&fact.value)));
    list("The work", facts.collect());
    text + &format!(
        "\nChecked against {} by Perito {}.\n",
        code(&report.base),
        env!("CARGO_PKG_VERSION")
    )
}

/// Workflow commands that put each reason and finding on its file, one on each line.
pub fn branch_annotations(report: &BranchReport) -> String {
    let mut lines = Vec::new();
    for finding in &report.findings {
        let level = if finding.severity >= Severity::High {
            "error"
        } else {
            "warning"
        };
        lines.push(annotation(
            level,
            file_of(finding),
            finding.rule.name(),
            &finding.message,
        ));
    }
    for finding in &report.waived {
        let title = format!("{} (waived)", finding.rule);
        lines.push(annotation(
            "notice",
            file_of(finding),
            &title,
            &finding.message,
        ));
    }
    let mut reasons = Vec::new();
    for reason in &report.gate.unmet {
        let message = format!("{} {}", reason.message, reason.remedy);
        let file = reason.files.first().map(String::as_str);
        reasons.push(annotation("error", file, reason.code.into(), &message));
        for file in reason.files.iter().skip(1).take(MOST_ANNOTATIONS) {
            lines.push(annotation(
                "error",
                Some(file),
                reason.code.into(),
                &message,
            ));
        }
    }
    reasons
        .into_iter()
        .chain(lines)
        .take(MOST_ANNOTATIONS)
        .collect()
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
