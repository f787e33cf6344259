//! A result's lists: findings, claims, unmet conditions, comparisons and notes.

use perito_core::Report;
use perito_core::report::{Citation, Finding, Line, ReportSection, SectionKind, Tone};
use yew::prelude::*;

use super::context::Shared;
use super::controls::{Button, ShowMore};
use super::ending::verdict_on;
use super::icon::icon;
use super::text::{marked, text};
use crate::state::{Action, Focus, Move, Target};

const LINES_SHOWN_AT_FIRST: usize = 8;
const CLAIMS_SHOWN_AT_FIRST: usize = 3;
const CITATIONS_SHOWN: usize = 8;

#[derive(PartialEq, Properties)]
pub struct SectionsProps {
    pub report: Shared<Report>,
    /// The lists to draw, in this order.
    pub kinds: &'static [SectionKind],
}

#[component]
pub fn Sections(SectionsProps { report, kinds }: &SectionsProps) -> Html {
    let shown = use_state(|| {
        if kinds.contains(&SectionKind::Claims) {
            CLAIMS_SHOWN_AT_FIRST
        } else {
            LINES_SHOWN_AT_FIRST
        }
    });
    let sections: Vec<ReportSection<'_>> = report.sections();
    let wanted = kinds
        .iter()
        .filter_map(|kind| sections.iter().find(|section| section.kind == *kind));
    wanted
        .map(|section| panel(report, section, &shown))
        .collect()
}

fn panel(report: &Report, section: &ReportSection<'_>, shown: &UseStateHandle<usize>) -> Html {
    let title: &str = match section.kind {
        SectionKind::Claims if section.lines.len() > 1 => "All its claims, the latest first",
        SectionKind::Claims => "Its claim",
        kind => kind.title(),
    };
    // The report has its open findings first, and then the mended ones.
    let first_finding: Option<usize> = match section.kind {
        SectionKind::Findings => Some(0),
        SectionKind::Mended => Some(report.open_findings().count()),
        _ => None,
    };
    // The explanation of findings speaks of whether the file is intact, which a review does not check.
    let explanation: Option<&str> = (section.kind.explanation())
        .filter(|_| !(report.reviewed && section.kind == SectionKind::Findings));
    let id: Option<String> = (section.kind == SectionKind::Findings).then(|| Focus::Findings.id());
    html! {
        <section class="panel" aria-label={title}>
            <h2 {id} tabindex="-1">{title}</h2>
            <ul class="checks">
                for (position, each) in section.lines.iter().enumerate().take(**shown) {
                    {line(each, section.kind, first_finding.map(|first| first + position))}
                }
            </ul>
            <ShowMore shown={shown.clone()} total={section.lines.len()} />
            if let Some(explanation) = explanation { <p class="quiet">{explanation}</p> }
        </section>
    }
}

fn line(line: &Line<'_>, kind: SectionKind, finding: Option<usize>) -> Html {
    let (tone, tag): (Tone, Option<&str>) = match line.claim_status.map(verdict_on) {
        Some((tone, verdict)) => (tone, Some(verdict)),
        None => (line.tone, line.tag.as_deref()),
    };
    html! {
        <li>
            {icon(tone)}
            <span>
                {match kind {
                    SectionKind::Unmet => with_links(line.message),
                    SectionKind::Claims => html! { <q>{text(line.message)}</q> },
                    _ => text(line.message),
                }}
                <span class="cites">
                    if let Some(tag) = tag { <span class="tag">{tag}</span> }
                    for place in line.citations.iter().take(CITATIONS_SHOWN) { {citation(place, finding)} }
                    if let Some(more) = line.more_places(CITATIONS_SHOWN) { {" "}<span class="quiet">{more}{"."}</span> }
                    if let Some(remark) = &line.remark { {" "}<span class="quiet">{remark}</span> }
                </span>
            </span>
        </li>
    }
}

/// Makes a link of each event's number, such as `#12`, unless it is in a quotation of the evidence.
fn with_links(message: &str) -> Html {
    let mut parts: Vec<Html> = Vec::new();
    let mut is_quoted: bool = false;
    for (position, part) in message.split('#').enumerate() {
        let rest: &str = part.trim_start_matches(|it: char| it.is_ascii_digit());
        match part
            .strip_suffix(rest)
            .and_then(|digits| digits.parse().ok())
        {
            _ if position == 0 => parts.push(text(part)),
            Some(seq) if !is_quoted => {
                parts.extend([citation(&Citation::Seq(seq), None), text(rest)])
            }
            _ => parts.extend(["#".into(), text(part)]),
        }
        if let Some(mark) = part.chars().rfind(|it| matches!(it, '“' | '”')) {
            is_quoted = mark == '“';
        }
    }
    parts.into_iter().collect()
}

/// A link to a step. `finding` is the index of the finding that cites it.
pub fn citation(place: &Citation, finding: Option<usize>) -> Html {
    let target: Target = match finding {
        Some(index) => Target::Finding(index, place.clone()),
        None => Target::Cited(place.clone()),
    };
    html! { <Button class="cite" action={Action::Move(Move::ToStep(target))}>{text(&place.to_string())}</Button> }
}

/// A finding, where it lies in the steps or in a diff.
pub fn finding_note(finding: &Finding, search: &str) -> Html {
    let tone: Tone = finding.severity.tone();
    html! {
        <p class={classes!("finding", tone.name())}>
            {icon(tone)}
            <span>
                <strong>{marked(&format!("{} {}", finding.severity, finding.rule), search)}</strong>
                {" "}{text(&finding.message)}
            </span>
        </p>
    }
}
