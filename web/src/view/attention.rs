//! What needs attention: unmet conditions, findings, comparisons, and what Perito cannot tell.

use perito_core::Report;
use perito_core::report::{CannotTell, CheckCode, Citation, Finding, Status, Tone, Unmet};
use yew::prelude::*;

use super::answers::check_line;
use super::context::Shared;
use super::controls::{Button, ShowMore};
use super::icon::icon;
use super::text::text;
use crate::state::Action;

const LINES_SHOWN_AT_FIRST: usize = 20;
const CITATIONS_SHOWN: usize = 8;

const ABOUT_FINDINGS: &str =
    "Perito's own reading of the work. It does not change whether the file is intact.";

#[derive(PartialEq, Properties)]
pub struct AttentionProps {
    pub report: Shared<Report>,
}

#[component]
pub fn Attention(AttentionProps { report }: &AttentionProps) -> Html {
    let shown = use_state(|| LINES_SHOWN_AT_FIRST);

    let mut unmet = Vec::new();
    if report.work_fails() {
        unmet.extend(report.gate.unmet.iter().take(*shown).map(unmet_line));
    }
    let findings = report.findings.iter().take(*shown).map(finding_line);
    // A comparison that failed is already among the unmet conditions.
    let comparisons = report
        .cross_checks
        .iter()
        .filter(|check| check.status != Status::Fail)
        .take(*shown)
        .map(check_line);
    let mut notes = Vec::new();
    for check in report.checks_with(Status::Warn) {
        if check.message != report.timestamp.message {
            notes.push(line(Tone::Caution, text(&check.message)));
        }
    }
    notes.extend(report.gate.cannot_tell.iter().map(cannot_tell_line));

    let longest_list = report.findings.len().max(report.cross_checks.len());
    let is_compared = report
        .cross_checks
        .iter()
        .any(|check| check.code == CheckCode::With);
    html! {
        <>
            {panel("Not met", None, unmet)}
            {panel("Findings", Some(ABOUT_FINDINGS), findings.collect())}
            <ShowMore {shown} total={longest_list} />
            {panel("Compared with", None, comparisons.collect())}
            if is_compared {
                <Button class="link" action={Action::StopComparing}>
                    {"Stop comparing with other files"}
                </Button>
            }
            {panel("Worth knowing", None, notes)}
        </>
    }
}

fn panel(title: &'static str, introduction: Option<&'static str>, lines: Vec<Html>) -> Html {
    html! {
        if !lines.is_empty() {
            <section class="panel" aria-label={title}>
                <h2>{title}</h2>
                if let Some(introduction) = introduction {
                    <p class="quiet">{introduction}</p>
                }
                <ul class="checks">{for lines}</ul>
            </section>
        }
    }
}

fn line(tone: Tone, content: Html) -> Html {
    html! { <li>{icon(tone)}<span>{content}</span></li> }
}

fn unmet_line(unmet: &Unmet) -> Html {
    let content = html! {
        <>{text(&unmet.message)}{" "}<span class="tag">{unmet.code.to_string()}</span></>
    };
    line(Tone::Bad, content)
}

fn finding_line(finding: &Finding) -> Html {
    let mut tag = format!("{} · {}", finding.severity, finding.rule);
    if let Some(id) = &finding.proctor_rule {
        tag += &format!(" · compare Proctor's {id}");
    }
    let content = html! {
        <>
            {text(&finding.message)}
            <span class="cites"><span class="tag">{tag}</span>{citations(&finding.evidence)}</span>
        </>
    };
    line(finding.severity.tone(), content)
}

fn cannot_tell_line(unknown: &CannotTell) -> Html {
    let rules: Vec<_> = unknown.rules.iter().map(|rule| rule.name()).collect();
    let message = format!("{} Cannot tell: {}. ", unknown.message, rules.join(", "));
    let content = html! { <>{text(&message)}{citations(&unknown.evidence)}</> };
    line(Tone::Neutral, content)
}

fn citations(places: &[Citation]) -> Html {
    html! {
        for place in places.iter().take(CITATIONS_SHOWN) {
            <Button class="cite" action={Action::JumpTo(place.clone())}>
                {text(&place.to_string())}
            </Button>
        }
    }
}
