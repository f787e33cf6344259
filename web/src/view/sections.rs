//! A result's lists: findings, unmet conditions, comparisons and notes.

use perito_core::Report;
use perito_core::report::{Citation, Line, ReportSection, SectionKind};
use yew::prelude::*;

use super::context::Shared;
use super::controls::{Button, ShowMore};
use super::icon::icon;
use super::text::text;
use crate::state::{Action, Focus};

const LINES_SHOWN_AT_FIRST: usize = 20;
const CITATIONS_SHOWN: usize = 8;

#[derive(PartialEq, Properties)]
pub struct SectionsProps {
    pub report: Shared<Report>,
    /// Whether to draw the lists that lead a result, or the others.
    pub is_leading: bool,
}

#[component]
pub fn Sections(SectionsProps { report, is_leading }: &SectionsProps) -> Html {
    let shown = use_state(|| LINES_SHOWN_AT_FIRST);
    let mut sections = report.sections();
    sections.retain(|section| section.kind.is_leading() == *is_leading);
    html! {
        <>
            for section in sections { {panel(&section, &shown)} }
            if let (false, Some(note)) = (*is_leading, report.gate_note()) {
                <p class="quiet">{note}</p>
            }
        </>
    }
}

fn panel(section: &ReportSection, shown: &UseStateHandle<usize>) -> Html {
    let title = section.kind.title();
    let id = (section.kind == SectionKind::Findings).then(|| Focus::Findings.id());
    html! {
        <section class="panel" aria-label={title}>
            <h2 {id} tabindex="-1">{title}</h2>
            if let Some(explanation) = section.kind.explanation() {
                <p class="quiet">{explanation}</p>
            }
            <ul class="checks">for each in section.lines.iter().take(**shown) { {line(each)} }</ul>
            <ShowMore shown={shown.clone()} total={section.lines.len()} />
        </section>
    }
}

fn line(line: &Line) -> Html {
    let has_details = line.tag.is_some() || line.remark.is_some() || !line.citations.is_empty();
    html! {
        <li>
            {icon(line.tone)}
            <span>
                {text(line.message)}
                if has_details {
                    {details(line)}
                }
            </span>
        </li>
    }
}

fn details(line: &Line) -> Html {
    html! {
        <span class="cites">
            if let Some(tag) = &line.tag {
                <span class="tag">{tag}</span>
            }
            for place in line.citations.iter().take(CITATIONS_SHOWN) { {citation(place)} }
            if let Some(more) = line.more_places(CITATIONS_SHOWN) {
                {" "}<span class="quiet">{more}{"."}</span>
            }
            if let Some(remark) = &line.remark {
                {" "}<span class="quiet">{remark}</span>
            }
        </span>
    }
}

fn citation(place: &Citation) -> Html {
    html! {
        <Button class="cite" action={Action::JumpTo(place.clone())}>
            {text(&place.to_string())}
        </Button>
    }
}
