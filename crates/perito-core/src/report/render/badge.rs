//! A small SVG of one run's result. It holds only our own words, never the evidence's.

use super::tally::Tally;
use crate::report::{AuditReport, BranchReport, Tone, Verdict};

/// Draws a batch's worst result. A badge is a picture, and proves nothing by itself.
pub fn badge(tally: &Tally) -> String {
    draw(&describe(tally), tally.tone())
}

/// Draws whether a branch passes the gate.
pub fn branch_badge(report: &BranchReport) -> String {
    let text = if report.gate.met {
        "gate passes"
    } else {
        "gate fails"
    };
    draw(text, report.headline().0)
}

/// Draws whether any commit of an audit failed.
pub fn audit_badge(report: &AuditReport<'_>) -> String {
    let (tone, headline) = report.headline();
    draw(&headline.to_lowercase(), tone)
}

fn draw(text: &str, tone: Tone) -> String {
    const LABEL_WIDTH: usize = 48;
    let colour = match tone {
        Tone::Good => "#1a7f37",
        Tone::Caution | Tone::Neutral => "#9a6700",
        Tone::Bad => "#cf222e",
    };
    // A character is about 6.5 pixels wide, and each side has a margin of 7.
    let text_width = text.len() * 13 / 2 + 14;
    let width = LABEL_WIDTH + text_width;
    let middle = LABEL_WIDTH + text_width / 2;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="perito: {text}">
<title>perito: {text}</title>
<rect width="{LABEL_WIDTH}" height="20" fill="#444"/><rect x="{LABEL_WIDTH}" width="{text_width}" height="20" fill="{colour}"/>
<g fill="#fff" text-anchor="middle" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="24" y="14">perito</text><text x="{middle}" y="14">{text}</text>
</g>
</svg>
"##
    )
}

fn describe(tally: &Tally) -> String {
    if tally.unreadable > 0 {
        return "not checked".to_owned();
    }
    match tally.worst_verdict() {
        None if tally.reviewed == 0 => "not checked".to_owned(),
        None if tally.damaged > 0 => "reviewed, damaged".to_owned(),
        None if tally.work_fails() => "reviewed, work does not pass".to_owned(),
        None if tally.with_findings > 0 => "reviewed, with findings".to_owned(),
        None => "reviewed, unsigned".to_owned(),
        Some(verdict) if verdict >= Verdict::Unconfirmed && tally.work_fails() => {
            format!("{verdict}, work does not pass")
        }
        Some(verdict) if verdict >= Verdict::Unconfirmed && tally.with_findings > 0 => {
            format!("{verdict}, with findings")
        }
        Some(verdict) => verdict.to_string(),
    }
}
