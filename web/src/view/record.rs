//! The audit record, which only a printer shows.

use perito_core::Report;
use perito_core::render::Tally;
use yew::prelude::*;

use super::StateProps;
use super::parts::{block, text};

#[component]
pub(super) fn AuditRecord(StateProps { state }: &StateProps) -> Html {
    let reports = if state.progress.is_none() {
        state.reports_in_view()
    } else {
        Vec::new()
    };
    let time = String::from(js_sys::Date::new_0().to_iso_string());
    let body = match reports.as_slice() {
        [] => html! { <p>{"No result."}</p> },
        [report] => one(report),
        // One block of text, however many there are.
        many => html! {
            <>
                <p>{Tally::from_iter(many.iter().copied()).to_string()}</p>
                <pre>{block(&many.iter().copied().map(brief).collect::<String>())}</pre>
            </>
        },
    };
    html! {
        <div class="record">
            <p class="brand">{"Audit record"}</p>
            {body}
            <p>{format!("Checked offline by Perito {}; this record was drawn up at {time}, by this device's clock.", perito_core::VERSION)}</p>
        </div>
    }
}

fn signer(report: &Report) -> String {
    let id = report
        .signer
        .as_ref()
        .map(|signer| format!(", key id {}", signer.key_id))
        .unwrap_or_default();
    format!("{}{id}", report.answers.signer.short)
}

fn sha256(report: &Report) -> String {
    report
        .sha256
        .map_or("not read".into(), |digest| digest.to_string())
}

fn brief(report: &Report) -> String {
    let [place, signer] =
        [report.place(), signer(report)].map(|line| perito_core::text::visible(&line).into_owned());
    format!(
        "{place}\n  {}\n  SHA-256 {}\n  {signer}\n\n",
        report.answers.headline.short,
        sha256(report)
    )
}

fn one(report: &Report) -> Html {
    let answers = &report.answers;
    let facts = [
        ("File", report.place()),
        ("SHA-256", sha256(report)),
        (
            "Format",
            report
                .format
                .map_or("unknown", |format| format.title())
                .to_owned(),
        ),
        (
            "Result",
            format!("{}. {}", answers.headline.short, answers.headline.text),
        ),
        (
            "Intact?",
            format!("{}. {}", answers.intact.short, answers.intact.text),
        ),
        ("Signer", signer(report)),
        ("Time", report.timestamp.message.clone()),
        ("Work", answers.work.text.clone()),
    ];
    let summary = report
        .summary
        .iter()
        .map(|fact| (fact.label.as_str(), fact.value.clone()));
    let checks = report
        .checks
        .iter()
        .chain(&report.cross_checks)
        .map(|check| format!("{} ({}): {}", check.status, check.code, check.message));
    let lists: [(&str, Vec<String>); 5] = [
        (
            "Not met",
            report
                .gate
                .unmet
                .iter()
                .map(|unmet| unmet.message.clone())
                .collect(),
        ),
        (
            "Findings",
            report
                .findings
                .iter()
                .map(|it| format!("{} {}: {}", it.severity, it.rule, it.with_citations()))
                .collect(),
        ),
        (
            "Cannot tell",
            report
                .gate
                .cannot_tell
                .iter()
                .map(ToString::to_string)
                .collect(),
        ),
        ("Checks", checks.collect()),
        ("Not proven", answers.not_proven.clone()),
    ];
    let lines = |lines: Vec<String>| {
        lines
            .iter()
            .map(|line| format!("• {}\n", perito_core::text::visible(line)))
            .collect::<String>()
    };
    html! {
        <dl>
            for (label, value) in facts.into_iter().chain(summary) { <dt>{label}</dt><dd>{text(&value)}</dd> }
            for (label, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) { <dt>{label}</dt><dd class="prose">{lines(list)}</dd> }
        </dl>
    }
}
