//! The audit record. It is hidden on screen, and is all that is printed.

use perito_core::Report;
use perito_core::render::Tally;
use perito_core::report::{Answer, Check, Line};
use perito_core::text::visible;
use yew::prelude::*;

use super::context::StateProps;
use super::text::{block, text};

#[component]
pub fn AuditRecord(StateProps { state }: &StateProps) -> Html {
    // While a check runs, the reports on the page are out of date.
    let reports = if state.progress.is_none() {
        state.reports_in_view()
    } else {
        Vec::new()
    };
    let body = match reports.as_slice() {
        [] => html! { <p>{"No result."}</p> },
        [report] => one_in_full(report),
        many => many_in_brief(many),
    };
    let version = perito_core::VERSION;
    let time = String::from(js_sys::Date::new_0().to_iso_string());
    html! {
        <div class="record">
            <p class="brand">{"Audit record"}</p>
            {body}
            <p>
                {format!(
                    "Checked offline by Perito {version}; this record was drawn up at {time}, by \
                     this device's clock."
                )}
            </p>
        </div>
    }
}

/// All reports share one block of text, which is quick to draw however many there are.
fn many_in_brief(reports: &[&Report]) -> Html {
    let mut lines = String::new();
    for report in reports {
        lines += &format!(
            "{}\n  {}\n  SHA-256 {}\n  {}\n\n",
            visible(&report.place()),
            report.answers.headline.short,
            sha256(report),
            visible(&signer(report)),
        );
    }
    html! {
        <>
            <p>{Tally::from_iter(reports.iter().copied()).to_string()}</p>
            <pre>{block(&lines)}</pre>
        </>
    }
}

fn one_in_full(report: &Report) -> Html {
    let answers = &report.answers;
    html! {
        <dl>
            {fact("File", &report.place())}
            {fact("SHA-256", &sha256(report))}
            {fact("Format", report.format.map_or("unknown", |format| format.title()))}
            {fact("Result", &sentences(&answers.headline))}
            {fact("Intact?", &sentences(&answers.intact))}
            {fact("Signer", &signer(report))}
            {fact("Time", &report.timestamp.message)}
            {fact("Work", &answers.work.text)}
            for line in &report.summary { {fact(&line.label, &line.value)} }
            for section in report.sections() {
                {list(section.kind.title(), section.lines.iter().map(section_line))}
            }
            if let Some(note) = report.gate_note() {
                {fact("Gate", note)}
            }
            {list("Checks", report.checks.iter().map(check_line))}
            {list("Not proven", answers.not_proven.iter().cloned())}
        </dl>
    }
}

fn fact(label: &str, value: &str) -> Html {
    html! { <><dt>{label}</dt><dd>{text(value)}</dd></> }
}

fn list(label: &str, lines: impl Iterator<Item = String>) -> Html {
    let bullets: String = lines
        .map(|line| format!("• {}\n", visible(&line)))
        .collect();
    html! {
        if !bullets.is_empty() {
            <dt>{label}</dt><dd class="prose">{bullets}</dd>
        }
    }
}

fn sentences(answer: &Answer) -> String {
    format!("{}. {}", answer.short, answer.text)
}

fn section_line(line: &Line) -> String {
    match &line.tag {
        Some(tag) => format!("{tag}: {}", line.text()),
        None => line.text(),
    }
}

fn check_line(check: &Check) -> String {
    format!("{} ({}): {}", check.status, check.code, check.message)
}

fn signer(report: &Report) -> String {
    let name = &report.answers.signer.short;
    match &report.signer {
        Some(signer) => format!("{name}, key id {}", signer.key_id),
        None => name.clone(),
    }
}

fn sha256(report: &Report) -> String {
    match report.sha256 {
        Some(digest) => digest.to_string(),
        None => "not read".into(),
    }
}
