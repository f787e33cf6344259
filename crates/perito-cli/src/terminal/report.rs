//! A report on one screen, or on a line or two in a batch.

use std::path::Path;

use anstyle::Style;
use perito_core::render::Tally;
use perito_core::report::{Check, CheckCode, Finding, Severity, Status, Tone};
use perito_core::text::clip;
use perito_core::{Report, TimestampReport, TimestampStatus};

use super::page::{BOLD, DIM, PLAIN, Page, style_of, symbol_of};

/// How many lines a list gets where the report must fit a screen.
const FEW: usize = 4;

pub fn report(page: &mut Page, report: &Report, is_verbose: bool) {
    details(
        page,
        report,
        if is_verbose { usize::MAX } else { FEW },
        is_verbose,
    );
}

/// A report whose lists have at most `most` lines each.
pub(super) fn details(page: &mut Page, report: &Report, most: usize, with_checks: bool) {
    let answers = &report.answers;
    headline(page, report);
    page.line((PLAIN, "  "), (PLAIN, &answers.headline.text));
    let format = report
        .format
        .map(|format| format!(" ({})", format.title()))
        .unwrap_or_default();
    page.line((PLAIN, "  "), (DIM, &format!("{}{format}", report.place())));
    page.blank();

    page.field(
        "Intact?",
        alarming(answers.intact.tone),
        &format!("{}. {}", answers.intact.short, answers.intact.text),
    );
    if report.signer.is_some() || report.is_intact() {
        let detail = if answers.signer.tone == Tone::Bad {
            answers.signer.text.as_str()
        } else {
            ""
        };
        page.field(
            "Signer",
            alarming(answers.signer.tone),
            format!("{}. {detail}", answers.signer.short).trim_end(),
        );
    }
    if let Some(signer) = &report.signer {
        page.field("Key id", DIM, &signer.key_id.to_string());
    }
    if report.is_intact() {
        if report.timestamp.status != TimestampStatus::None {
            page.field(
                "Time",
                alarming(report.timestamp.status.tone()),
                &report.timestamp.message,
            );
        }
        page.field("Work", PLAIN, &answers.work.text);
        let facts = report.summary.iter().take(most);
        facts.for_each(|fact| {
            page.field(
                &fact.label,
                PLAIN,
                &clip(&fact.value, if most == FEW { 130 } else { 1000 }),
            )
        });
    }
    if with_checks {
        list(
            page,
            "Checks",
            most,
            report.checks.iter().map(|check| check_line(check, true)),
        );
        list(
            page,
            "Not proven",
            most,
            answers.not_proven.iter().map(|text| (PLAIN, text.clone())),
        );
    } else {
        failures(page, report, most);
    }
    list(
        page,
        "Findings",
        most,
        report.findings.iter().map(finding_line),
    );
    list(
        page,
        "Compared",
        most,
        report
            .cross_checks
            .iter()
            .filter(|check| check.status != Status::Fail)
            .map(|check| check_line(check, false)),
    );
    gate(page, report, most);
    next_step(page, report);
    if with_checks {
        page.blank();
    }
}

pub(super) fn headline(page: &mut Page, report: &Report) {
    let headline = &report.answers.headline;
    let style = style_of(headline.tone).bold();
    page.line(
        (style, &format!("{} ", symbol_of(headline.tone))),
        (style, &headline.short),
    );
}

pub fn brief(page: &mut Page, report: &Report) {
    let (answers, tone) = (&report.answers, report.answers.headline.tone);
    let name = report
        .signer
        .as_ref()
        .and_then(|signer| signer.name.as_ref())
        .map(|name| format!(" ({name})"))
        .unwrap_or_default();
    page.line(
        (
            style_of(tone).bold(),
            &format!("{} {:<11} ", symbol_of(tone), report.verdict),
        ),
        (PLAIN, &(report.place() + &name)),
    );
    let mut remark = |text: &str| page.line((PLAIN, &" ".repeat(14)), (DIM, text));
    if !report.is_intact() {
        return remark(&answers.intact.text);
    }
    if answers.signer.tone == Tone::Bad {
        remark(&answers.signer.text);
    }
    report
        .gate
        .unmet
        .iter()
        .take(FEW)
        .for_each(|unmet| remark(&format!("Not met ({}): {}", unmet.code, unmet.message)));
    let mut rules: Vec<_> = report
        .findings
        .iter()
        .map(|finding| finding.rule.name())
        .collect();
    rules.sort_unstable();
    rules.dedup();
    let (findings, doubts) = (
        format!("Findings: {}.", rules.join(", ")),
        "Some rules cannot tell.",
    );
    let remarks = [
        (!rules.is_empty(), findings.as_str()),
        (!report.gate.cannot_tell.is_empty(), doubts),
    ];
    let withheld = report
        .counts
        .is_some_and(|counts| counts.recomputed < counts.entries);
    let remarks: Vec<_> = [(withheld, answers.intact.text.as_str())]
        .into_iter()
        .chain(remarks)
        .filter_map(|(applies, text)| applies.then_some(text))
        .collect();
    if !remarks.is_empty() {
        remark(&remarks.join(" "));
    }
    report
        .checks_with(Status::Warn)
        .filter(|check| !matches!(check.code, CheckCode::Withheld | CheckCode::Unsigned))
        .for_each(|check| remark(&check.message));
}

pub fn skipped(page: &mut Page, path: &Path) {
    page.line(
        (DIM, "· skipped     "),
        (DIM, &format!("{} (JSON, but not evidence)", path.display())),
    );
}

pub fn summary(page: &mut Page, tally: &Tally, with_advice: Option<&Report>) {
    page.blank();
    page.line(
        (PLAIN, ""),
        (style_of(tally.tone()).bold(), &tally.to_string()),
    );
    if let Some(report) = with_advice {
        next_step(page, report);
    }
}

pub fn timestamp(page: &mut Page, timestamp: &TimestampReport) {
    let tone = timestamp.status.tone();
    page.line(
        (
            style_of(tone).bold(),
            &format!("{} {} ", symbol_of(tone), timestamp.status),
        ),
        (PLAIN, &timestamp.message),
    );
    if timestamp.needs_certificate {
        page.field(
            "Next",
            PLAIN,
            "If you trust its authority, give that root certificate, and any missing one, with --tsa-certs.",
        );
    }
}

/// Only trouble is coloured, so that a good detail never outshines a bad headline.
fn alarming(tone: Tone) -> Style {
    style_of(tone.min(Tone::Neutral))
}

fn failures(page: &mut Page, report: &Report, most: usize) {
    let codes = |status| {
        report
            .checks_with(status)
            .map(|check| check.code.name())
            .collect::<Vec<_>>()
            .join(", ")
    };
    if report.format.is_some() && report.valid == Some(false) {
        page.field("Failed", style_of(Tone::Bad), &codes(Status::Fail));
        report
            .checks_with(Status::Fail)
            .skip(1)
            .take(most)
            .for_each(|check| page.field("Also", PLAIN, &check.message));
        Some(codes(Status::Skipped))
            .iter()
            .filter(|codes| !codes.is_empty())
            .for_each(|codes| page.field("Skipped", DIM, codes));
    }
    let warnings = report
        .checks_with(Status::Warn)
        .filter(|check| check.message != report.timestamp.message);
    list(
        page,
        "Notes",
        usize::MAX,
        warnings.map(|check| (PLAIN, check.message.clone())),
    );
}

fn gate(page: &mut Page, report: &Report, most: usize) {
    if report.work_fails() {
        list(
            page,
            "Not met",
            most,
            report
                .gate
                .unmet
                .iter()
                .map(|it| (style_of(Tone::Bad), format!("{}: {}", it.code, it.message))),
        );
    } else if !report.gate.cannot_tell.is_empty() {
        page.field("Gate", PLAIN, "No condition fails, on what can be read.");
    }
    list(
        page,
        "Cannot tell",
        most,
        report
            .gate
            .cannot_tell
            .iter()
            .map(|doubt| (PLAIN, doubt.to_string())),
    );
}

fn next_step(page: &mut Page, report: &Report) {
    let Some(step) = &report.answers.next_step else {
        return;
    };
    let how = if report.signer.is_some() {
        " Pass it with --key or --allowed-signers."
    } else {
        ""
    };
    page.blank();
    page.line((BOLD, "  Next: "), (PLAIN, &format!("{step}{how}")));
}

pub(super) fn finding_line(finding: &Finding) -> (Style, String) {
    let tone = if finding.severity >= Severity::High {
        Tone::Bad
    } else {
        Tone::Caution
    };
    (
        style_of(tone),
        format!(
            "{} {}: {}",
            finding.severity,
            finding.rule,
            finding.with_citations()
        ),
    )
}

fn check_line(check: &Check, with_code: bool) -> (Style, String) {
    let code = if with_code {
        format!("{:<7} {}: ", check.status, check.code)
    } else {
        String::new()
    };
    let style = match check.status {
        Status::Pass => PLAIN,
        Status::Fail => style_of(Tone::Bad),
        Status::Warn => style_of(Tone::Caution),
        Status::Skipped => DIM,
    };
    (style, code + &check.message)
}

fn list(
    page: &mut Page,
    mut label: &str,
    most: usize,
    mut lines: impl Iterator<Item = (Style, String)>,
) {
    for (style, text) in lines.by_ref().take(most) {
        page.field(std::mem::take(&mut label), style, &text);
    }
    match lines.count() {
        0 => {}
        more => page.field("", DIM, &format!("and {more} more; see --verbose")),
    }
}
