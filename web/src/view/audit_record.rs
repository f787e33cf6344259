//! The audit record. It is hidden on screen, and is all that is printed.

use perito_core::Report;
use perito_core::render::Tally;
use perito_core::report::{Answer, Batch, Check, Line, list_totals};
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
    let not_checked = state.not_checked();
    let batch = state.batch(&not_checked);
    let body = match reports.as_slice() {
        [] => html! { <p>{"No result."}</p> },
        [report] => one_in_full(report),
        _ => many_in_brief(&batch),
    };
    let other_files = not_checked
        .iter()
        .map(|file| format!("{}: {}", file.file, file.reason));
    html! {
        <div class="record">
            <p class="brand">{"Audit record"}</p>
            {body}
            if !reports.is_empty() {
                <dl>{list("Other files", other_files)}</dl>
                <p>{text(&batch.settings.to_string())}{" The time is this device's."}</p>
            }
        </div>
    }
}

/// All reports share one block of text, which is quick to draw however many there are.
fn many_in_brief(batch: &Batch) -> Html {
    let mut lines = String::new();
    for report in batch.worst_first() {
        let mut details = vec![sentences(&report.title())];
        if !report.is_judged() {
            details.push(report.answers.intact.text.clone());
        }
        details.extend(
            report
                .request_facts()
                .map(|fact| format!("{}: {}", fact.label, fact.value)),
        );
        details.extend(
            report
                .waiver
                .iter()
                .map(|waiver| format!("Waiver: {}", waiver.reason)),
        );
        details.extend(report.tests.iter().map(|tests| tests.message.clone()));
        for section in report.sections().iter().filter(|it| it.kind.is_leading()) {
            details.extend(section.lines.iter().map(section_line));
        }
        details.push(format!("SHA-256 {}", sha256(report)));
        details.push(signer(report));
        lines += &format!("{}\n", visible(&report.place()));
        for detail in details {
            lines += &format!("  {}\n", visible(&detail));
        }
        lines.push('\n');
    }
    html! {
        <>
            <p>{Tally::of(batch).to_string()}</p>
            <dl>
                {fact("Signers", &list_totals(&batch.by_signer()))}
                {fact("Tests", &list_totals(&batch.by_tests()))}
                {fact("Rules", &list_totals(&batch.by_rule()))}
                {list("Ledgers", batch.ledgers().into_iter().map(|ledger| ledger.summary))}
            </dl>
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
            {fact("Result", &sentences(&report.title()))}
            {fact("Intact?", &sentences(&answers.intact))}
            {fact("Signer", &signer(report))}
            {fact("Time", &report.timestamp.message)}
            {fact("Work", &answers.work.text)}
            if let Some(tests) = &report.tests { {fact("Tests", &tests.message)} }
            for line in &report.summary { {fact(&line.label, &line.value)} }
            for section in report.sections() {
                {list(section.kind.title(), section.lines.iter().map(section_line))}
            }
            if let Some(note) = report.gate_note() {
                {fact("Gate", note)}
            }
            {list("Integrity", report.checks.iter().map(check_line))}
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
