//! The answers that a reader wants first, side by side.

use perito_core::Report;
use perito_core::report::{Format, Tests, TestsState, Tone};
use perito_core::text::plural;
use yew::prelude::*;

use super::changes::size_of_change;
use super::controls::Button;
use super::icon::icon;
use super::sections::citation;
use super::text::text;
use crate::state::{Action, Focus, Move, Tab};

/// A pass gets a tick. It is green only where the headline is, which the style sheet sees to.
pub fn tone_of(state: TestsState) -> Tone {
    if state == TestsState::Passed {
        Tone::Good
    } else {
        state.tone()
    }
}

/// `asks_for_signer` says whether the summary has a form for naming one.
pub fn glance(report: &Report, asks_for_signer: bool) -> Html {
    let answers = &report.answers;
    let is_work: bool = report.is_judged() && report.waiver.is_none();
    html! {
        <div class="answers">
            if report.reviewed {
                {card("Who signed it?", Some(Tone::Neutral), "Nobody", text(&answers.headline.text))}
            } else {
                {card("Is it intact?", Some(answers.intact.tone), &answers.intact.short, text(&answers.intact.text))}
                {card("Who signed it?", Some(answers.signer.tone), &answers.signer.short, html! {
                    <>
                        {text(&answers.signer.text)}
                        if asks_for_signer {
                            {" "}<Button class="link" action={Action::Focus(Focus::Signer)}>{"Say who should have"}</Button>
                        }
                    </>
                })}
            }
            if let Some(tests) = &report.tests { {tests_card(tests)} }
            if is_work { {findings_card(report)} }
            if is_work && (report.tests.is_some() || !report.changes.is_empty()) { {change_card(report)} }
        </div>
    }
}

fn card(question: &'static str, tone: Option<Tone>, short: &str, body: Html) -> Html {
    html! {
        <section class="answer" aria-label={question}>
            <h2>{question}</h2>
            <p class="short">{tone.map(icon)}<span>{text(short)}</span></p>
            <p>{body}</p>
        </section>
    }
}

fn tests_card(tests: &Tests) -> Html {
    let body: Html = html! { <>{text(&tests.message)}{tests.evidence.first().map(|place| citation(place, None))}</> };
    card(
        "Is the final code tested?",
        Some(tone_of(tests.state)),
        tests.state.title(),
        body,
    )
}

fn findings_card(report: &Report) -> Html {
    let work = &report.answers.work;
    let is_interpreted: bool = !matches!(
        report.format,
        Some(Format::DsseEnvelope | Format::SigstoreBundle)
    );
    if !is_interpreted || report.outcome.is_some() {
        return card(
            "What does it show?",
            Some(work.tone),
            &work.short,
            text(&work.text),
        );
    }
    let Some(worst) = report.open_findings().next() else {
        let short: &str = if report.gate.cannot_tell.is_empty() {
            "None"
        } else {
            "None in what can be read"
        };
        return card(
            "Any open findings?",
            Some(Tone::Good),
            short,
            text(&work.text),
        );
    };
    let count: usize = report.open_findings().count();
    let body: Html = html! {
        <Button class="link" action={Action::Focus(Focus::Findings)}>
            {format!("{}{} {}", if count > 1 { "The worst: " } else { "" }, worst.severity, worst.rule)}
        </Button>
    };
    card(
        "Any open findings?",
        Some(worst.severity.tone()),
        &plural(count, "finding"),
        body,
    )
}

fn change_card(report: &Report) -> Html {
    let (files, lines) = size_of_change(report);
    if report.changes.is_empty() {
        return card(
            "What changed?",
            None,
            "No file",
            "The record shows no change.".into(),
        );
    }
    let body: Html = html! {
        <Button class="link" action={Action::Move(Move::ToTab(Tab::Changes))}>
            {if lines.is_empty() { "See the list".to_owned() } else { lines }}
        </Button>
    };
    card("What changed?", None, &files, body)
}
