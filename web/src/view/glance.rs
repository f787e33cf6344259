//! The answers that a reader wants first, side by side.

use perito_core::Report;
use perito_core::report::{Citation, ClaimStatus, Format, JudgedClaim, Tests, TestsState, Tone};
use perito_core::story::{Lane, Sign, Timeline};
use perito_core::text::plural;
use yew::prelude::*;

use super::changes::{is_from_edits_alone, size_of_change};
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
pub fn glance(report: &Report, timeline: Option<&Timeline>, asks_for_signer: bool) -> Html {
    let answers = &report.answers;
    let is_work: bool = report.is_judged() && report.waiver.is_none();
    html! {
        <div class="answers">
            if !report.reviewed {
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
            if let Some(tests) = &report.tests { {tests_card(tests, timeline)} }
            if report.reviewed || !report.claims.is_empty() { {claims_card(&report.claims)} }
            if is_work { {findings_card(report)} }
            if is_work && (report.tests.is_some() || !report.changes.is_empty()) { {change_card(report)} }
            if report.reviewed {
                {card("Who signed it?", Some(Tone::Neutral), "Nobody", text(&answers.headline.text))}
            }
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

fn tests_card(tests: &Tests, timeline: Option<&Timeline>) -> Html {
    let marks = timeline
        .iter()
        .flat_map(|timeline| timeline.marks.iter().rev());
    let is_edited_since: bool = marks
        .take_while(|mark| mark.lane != Lane::Tests)
        .any(|mark| mark.sign == Sign::Plain);
    let remark: &str = match tests.state {
        TestsState::Failed if is_edited_since => " The code was edited after the last run.",
        TestsState::None => " Runs elsewhere, as in CI, are not read.",
        _ => "",
    };
    // What puts a run in doubt is cited after the run.
    let place: Option<&Citation> = match tests.state {
        TestsState::Unknown => tests.evidence.last(),
        _ => tests.evidence.first(),
    };
    let body: Html =
        html! { <>{text(&tests.message)}{remark}{place.map(|place| citation(place, None))}</> };
    card(
        "Is the final code tested?",
        Some(tone_of(tests.state)),
        tests.state.title(),
        body,
    )
}

/// It quotes the latest of the claims that fare worst.
fn claims_card(claims: &[JudgedClaim]) -> Html {
    const QUESTION: &str = "Were its claims true?";
    let cases = [
        (ClaimStatus::Contradicted, Tone::Bad, "false"),
        (ClaimStatus::Unproven, Tone::Caution, "unproven"),
        (ClaimStatus::Unknown, Tone::Caution, "unclear"),
        (ClaimStatus::Backed, Tone::Good, "true"),
    ];
    for (status, tone, word) in cases {
        let alike: Vec<&JudgedClaim> = claims
            .iter()
            .filter(|claim| claim.status == status)
            .collect();
        if let Some(latest) = alike.last() {
            let body: Html = html! { <>{"“"}{text(&latest.text)}{"”"}{latest.evidence.last().map(|place| citation(place, None))}</> };
            return card(
                QUESTION,
                Some(tone),
                &format!("{} of {} {word}", alike.len(), claims.len()),
                body,
            );
        }
    }
    card(
        QUESTION,
        Some(Tone::Neutral),
        "None found",
        "Perito looks for claims that tests or checks pass.".into(),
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
    let remark: Option<&str> =
        is_from_edits_alone(report).then_some(" Commands may have changed more.");
    if report.changes.is_empty() {
        let body: Html = html! { <>{"The record shows no change."}{remark}</> };
        return card("What changed?", None, "No file", body);
    }
    let body: Html = html! {
        <>
            <Button class="link" action={Action::Move(Move::ToTab(Tab::Changes))}>
                {if lines.is_empty() { "See the list".to_owned() } else { lines }}
            </Button>
            {remark}
        </>
    };
    card("What changed?", None, &files, body)
}
