//! What needs attention: unmet conditions, findings, comparisons, and what cannot be told.

use perito_core::Report;
use perito_core::report::{CheckCode, Citation, Finding, Severity, Status, Tone};
use yew::prelude::*;

use super::Shared;
use super::answers::check_line;
use super::parts::{Button, More, icon, text};
use crate::state::Action;

const CITATIONS_SHOWN: usize = 8;

#[derive(PartialEq, Properties)]
pub struct AttentionProps {
    pub report: Shared<Report>,
}

#[component]
pub fn Attention(AttentionProps { report }: &AttentionProps) -> Html {
    let shown = use_state(|| 20);
    let unmet = report
        .gate
        .unmet
        .iter()
        .filter(|_| report.work_fails())
        .take(*shown);
    let unmet = unmet.map(|unmet| {
        line(
            Tone::Bad,
            html! { <>{text(&unmet.message)}{" "}<span class="tag">{unmet.code.to_string()}</span></> },
        )
    });
    let compared = report
        .cross_checks
        .iter()
        .filter(|check| check.status != Status::Fail)
        .take(*shown);
    let compared = compared.map(check_line);
    let warnings = report
        .checks_with(Status::Warn)
        .filter(|check| check.message != report.timestamp.message);
    let doubts = report.gate.cannot_tell.iter().map(|doubt| {
        let rules: Vec<_> = doubt.rules.iter().map(|rule| rule.name()).collect();
        line(Tone::Neutral, html! { <>{format!("{} Cannot tell: {}. ", doubt.message, rules.join(", "))}{citations(&doubt.evidence)}</> })
    });
    let notes = warnings
        .map(|check| line(Tone::Caution, text(&check.message)))
        .chain(doubts);
    let can_drop = report
        .cross_checks
        .iter()
        .any(|check| check.code == CheckCode::With);
    html! {
        <>
            {group("Not met", "", unmet.collect())}
            {group("Findings", "Perito's own reading of the work. It does not change whether the file is intact.", report.findings.iter().take(*shown).map(finding).collect())}
            <More {shown} total={report.findings.len().max(report.cross_checks.len())} />
            {group("Compared with", "", compared.collect())}
            if can_drop { <Button class="link" action={Action::DropComparisons}>{"Stop comparing with other files"}</Button> }
            {group("Worth knowing", "", notes.collect())}
        </>
    }
}

fn group(title: &'static str, remark: &'static str, lines: Vec<Html>) -> Html {
    html! {
        if !lines.is_empty() {
            <section class="panel" aria-label={title}>
                <h2>{title}</h2>
                if !remark.is_empty() { <p class="quiet">{remark}</p> }
                <ul class="checks">{for lines}</ul>
            </section>
        }
    }
}

fn line(tone: Tone, content: Html) -> Html {
    html! { <li>{icon(tone)}<span>{content}</span></li> }
}

fn finding(finding: &Finding) -> Html {
    let tone = if finding.severity >= Severity::High {
        Tone::Bad
    } else {
        Tone::Caution
    };
    let proctor = finding
        .proctor_rule
        .as_ref()
        .map(|id| format!(" · compare Proctor's {id}"))
        .unwrap_or_default();
    let tag = format!("{} · {}{proctor}", finding.severity, finding.rule);
    line(
        tone,
        html! { <>{text(&finding.message)}<span class="cites"><span class="tag">{tag}</span>{citations(&finding.evidence)}</span></> },
    )
}

fn citations(places: &[Citation]) -> Html {
    let link = |place: &Citation| html! { <Button class="cite" action={Action::JumpTo(place.clone())}>{text(&place.to_string())}</Button> };
    places.iter().take(CITATIONS_SHOWN).map(link).collect()
}
