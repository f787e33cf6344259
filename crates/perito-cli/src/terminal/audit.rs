//! An audit: the totals, and then each commit.

use perito_core::report::{AuditReport, AuditResult, AuditedCommit, Judgement, Tone};
use perito_core::text::clip;

use super::writer::{DIM, PLAIN, Terminal, style_of, symbol_of};

pub fn audit(terminal: &mut Terminal, report: &AuditReport<'_>, is_verbose: bool) {
    let (tone, headline) = report.headline();
    let style = style_of(tone).bold();
    terminal.line(
        (style, &format!("{} ", symbol_of(tone))),
        (style, &headline),
    );
    terminal.line(
        (PLAIN, "  "),
        (PLAIN, &format!("{}, in {}.", report.totals(), report.range)),
    );
    terminal.line((PLAIN, "  "), (DIM, AuditReport::NOT_PROVEN));
    terminal.blank();
    for commit in report.commits {
        row(terminal, commit, if is_verbose { usize::MAX } else { 200 });
    }
}

fn row(terminal: &mut Terminal, commit: &AuditedCommit, length: usize) {
    let judgement: &Judgement = &commit.judgement;
    let tone: Tone = judgement.result.tone();
    let lead: String = format!(
        "{} {:<9} {:.8} {:.10} ",
        symbol_of(tone),
        judgement.result.to_string(),
        commit.commit,
        commit.committed_at
    );
    terminal.line(
        (style_of(tone), &lead),
        (
            PLAIN,
            &format!("{}  {}", commit.author, clip(&commit.subject, length)),
        ),
    );
    let mut field = |label: &str, tone: Tone, text: &str| {
        if !text.is_empty() {
            terminal.line(
                (DIM, &format!("  {label:<9} ")),
                (style_of(tone), &clip(text, length)),
            );
        }
    };
    if let Some(last) = commit
        .judged_with
        .as_ref()
        .filter(|last| **last != commit.commit)
    {
        return field(
            "Part of",
            Tone::Neutral,
            &format!("the change that ends in {last:.8}"),
        );
    }
    if judgement.asked != [commit.subject.as_str()] {
        field("Asked", Tone::Neutral, &judgement.asked.join(" / "));
    }
    match &judgement.tests {
        Some(tests) => field(
            "Evidence",
            Tone::Neutral,
            &format!("{}. {}", judgement.signers.join(", "), tests.message),
        ),
        None if judgement.result == AuditResult::Passed => {
            field("Evidence", Tone::Neutral, "None was needed.")
        }
        None => {}
    }
    field("Findings", Tone::Caution, &judgement.finding_list());
    field("Waiver", Tone::Caution, &judgement.waiver_list());
    for reason in &judgement.unmet {
        field(
            "Not met",
            Tone::Bad,
            &format!("{}: {}", reason.code, reason.message),
        );
    }
}
