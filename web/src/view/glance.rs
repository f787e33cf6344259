//! The answers that a reader wants first, side by side.

use std::collections::BTreeMap;

use perito_core::Report;
use perito_core::report::{Citation, ClaimStatus, Format, JudgedClaim, Tests, TestsState, Tone};
use perito_core::story::{Ending, Remark, ReportedCommit};
use perito_core::text::{clip, file_name, list_first, plural};
use yew::prelude::*;

use super::changes::{is_from_edits_alone, largest_first, size_of_change};
use super::controls::Button;
use super::ending::verdict_on;
use super::icon::icon;
use super::sections::citation;
use super::text::text;
use crate::state::{Action, Focus, Move, Tab};

const CLOSING_QUESTION: &str = "Were its last words true?";
const NAMES_SHOWN: usize = 3;
const LONGEST_QUOTATION: usize = 110;

/// A pass gets a tick. It is green only where the headline is, which the style sheet sees to.
pub fn tone_of(state: TestsState) -> Tone {
    if state == TestsState::Passed {
        Tone::Good
    } else {
        state.tone()
    }
}

/// `asks_for_signer` says whether the summary has a form for naming one.
pub fn glance(report: &Report, ending: Option<&Ending>, asks_for_signer: bool) -> Html {
    let answers = &report.answers;
    let is_work: bool = report.is_judged() && report.waiver.is_none();
    html! {
        <>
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
                if let Some(tests) = &report.tests { {tests_card(tests, ending)} }
                if let Some(ending) = ending.filter(|it| it.closing.is_some()) {
                    {closing_card(&report.claims, ending)}
                } else if report.reviewed && ending.is_some() {
                    {unfinished_card(&report.claims)}
                } else {
                    {claims_card(&report.claims)}
                }
                if is_work { {findings_card(report)} }
                if is_work && (report.tests.is_some() || !report.changes.is_empty()) { {change_card(report, ending)} }
            </div>
            if report.reviewed { <p class="quiet">{text(&answers.headline.text)}</p> }
        </>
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

/// A line of its own in a card.
fn remark(words: Html) -> Html {
    html! { <span class="remark">{words}</span> }
}

fn cited(remark: &Remark) -> Html {
    html! { <>{text(&remark.text)}{remark.place.as_ref().map(|place| citation(place, None))}</> }
}

fn tests_card(tests: &Tests, ending: Option<&Ending>) -> Html {
    let remarks = ending.iter().flat_map(|ending| &ending.after_tests);
    // What puts a run in doubt is cited after the run.
    let place: Option<&Citation> = match tests.state {
        TestsState::Unknown => tests.evidence.last(),
        _ => tests.evidence.first(),
    };
    let body: Html = html! {
        <>
            {text(&tests.message)}{place.map(|place| citation(place, None))}
            for each in remarks { {remark(cited(each))} }
            if tests.state == TestsState::None { {remark("Runs elsewhere, as in CI, are not read.".into())} }
        </>
    };
    let is_edited_since: bool = ending.is_some_and(|ending| ending.is_edited_since_tests);
    let short: &str = match tests.state {
        TestsState::Failed if is_edited_since => "Failed before the last edits",
        TestsState::Unknown if is_edited_since => "Not shown",
        TestsState::Unknown if ending.is_some_and(|it| it.has_cited_run_passed) => {
            "Passed, with a doubt"
        }
        state => state.title(),
    };
    card(
        "Is the final code tested?",
        Some(tone_of(tests.state)),
        short,
        body,
    )
}

/// The latest of the claims that fare worst, with its tone and the verdict on them all.
fn worst_of<'a>(claims: &[&'a JudgedClaim]) -> Option<(&'a JudgedClaim, Tone, String)> {
    let worst: &JudgedClaim = claims.iter().max_by_key(|claim| claim.status)?;
    let (tone, verdict) = verdict_on(worst.status);
    let short: String = if worst.status == ClaimStatus::Backed {
        "True, as far as checked".to_owned()
    } else if claims.iter().all(|claim| claim.status == worst.status) {
        verdict.to_owned()
    } else {
        tally(claims)
    };
    Some((worst, tone, short))
}

fn quotation(claim: &JudgedClaim) -> Html {
    html! { <><q>{text(&clip(&claim.text, LONGEST_QUOTATION))}</q>{claim.evidence.last().map(|place| citation(place, None))}</> }
}

/// As in "1 false, 2 true".
fn tally(claims: &[&JudgedClaim]) -> String {
    let mut counts: BTreeMap<ClaimStatus, usize> = BTreeMap::new();
    for claim in claims {
        *counts.entry(claim.status).or_default() += 1;
    }
    let mut parts: Vec<String> = Vec::new();
    for (status, count) in counts.into_iter().rev() {
        parts.push(match status {
            ClaimStatus::Unknown => format!("{count} unclear"),
            _ => format!("{count} {}", verdict_on(status).1.to_lowercase()),
        });
    }
    parts.join(", ")
}

/// `claims` are all those of the work.
fn closing_card(claims: &[JudgedClaim], ending: &Ending) -> Html {
    let closing: Vec<&JudgedClaim> = ending.closing_claims.iter().map(|(it, _)| it).collect();
    let earlier: Vec<&JudgedClaim> = claims.iter().filter(|it| !closing.contains(it)).collect();
    let remarks: Html = html! {
        <>
            if ending.is_unfinished() {
                {remark(html! { <strong>{"They end an earlier turn: later work is unfinished."}</strong> })}
            }
            if !ending.closing_steps.is_empty() {
                {remark(html! {
                    <>
                        {"In that turn it "}
                        for step in &ending.closing_steps { {cited(step)}{", "} }
                        {"with no error recorded."}
                    </>
                })}
            }
            if !earlier.is_empty() { {remark(format!("Earlier claims: {}.", tally(&earlier)).into())} }
        </>
    };
    match worst_of(&closing) {
        Some((claim, tone, short)) => {
            let body: Html = html! {
                <>
                    {quotation(claim)}
                    if tone == Tone::Good { {remark("Anything else in them, such as CI's result, is not checked.".into())} }
                    {remarks}
                </>
            };
            card(CLOSING_QUESTION, Some(tone), &short, body)
        }
        None => {
            let start: &str = ending.closing.as_ref().map_or("", |turn| &turn.outcome);
            let body: Html = html! {
                <>
                    <q>{text(&clip(start, LONGEST_QUOTATION).replace(['*', '`'], ""))}</q>
                    {remark("Perito found no claim in them that tests or checks pass.".into())}
                    {remarks}
                </>
            };
            card(CLOSING_QUESTION, Some(Tone::Neutral), "Not checked", body)
        }
    }
}

fn unfinished_card(claims: &[JudgedClaim]) -> Html {
    let body: Html = html! {
        <>
            {"The record has no turn that the agent ends with words."}
            if !claims.is_empty() { {remark(format!("Claims on the way: {}.", tally(&Vec::from_iter(claims))).into())} }
        </>
    };
    card(
        CLOSING_QUESTION,
        Some(Tone::Neutral),
        "There are none",
        body,
    )
}

/// For evidence that has claims, but not the words that they are from.
fn claims_card(claims: &[JudgedClaim]) -> Option<Html> {
    let (claim, tone, short) = worst_of(&Vec::from_iter(claims))?;
    Some(card(
        "Were its claims true?",
        Some(tone),
        &short,
        quotation(claim),
    ))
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
        let mended: usize = report.findings.len();
        let body: Html = html! {
            <>
                {"Perito looks for false claims, weakened tests and bypassed hooks. "}{text(&work.text)}
                if mended > 0 { {remark(format!("{} later put right or taken back: see “Mended” below.", plural(mended, "finding")).into())} }
                if !report.gate.cannot_tell.is_empty() { {remark("Some steps could not be judged: see “Cannot tell” below.".into())} }
            </>
        };
        // A tick beside failing tests would read as praise.
        let has_failed: bool = report
            .tests
            .as_ref()
            .is_some_and(|it| it.state == TestsState::Failed);
        let tone: Tone = if has_failed || mended > 0 {
            Tone::Neutral
        } else {
            Tone::Good
        };
        return card("Any open findings?", Some(tone), "None", body);
    };
    let count: usize = report.open_findings().count();
    let body: Html = html! {
        <Button class="link" action={Action::Focus(Focus::Findings)}>
            {if count > 1 { "The worst: " } else { "" }}{text(&clip(&worst.message, LONGEST_QUOTATION))}
        </Button>
    };
    card(
        "Any open findings?",
        Some(worst.severity.tone()),
        &plural(count, "finding"),
        body,
    )
}

fn change_card(report: &Report, ending: Option<&Ending>) -> Html {
    let (files, lines) = size_of_change(report);
    let commits = ending.map(|it| it.commits.as_slice()).unwrap_or_default();
    let largest: Option<usize> = commits.iter().filter_map(ReportedCommit::file_count).max();
    let remarks: Html = html! {
        <>
            if let Some(last) = commits.first() {
                {remark(html! {
                    <>
                        {plural(commits.len(), "commit")}{if commits.len() > 1 { ", the last " } else { ": " }}
                        <q>{text(&clip(&last.subject, LONGEST_QUOTATION))}</q>
                    </>
                })}
            }
            if let Some(largest) = largest.filter(|files| *files > report.changes.len()) {
                {remark(html! { <strong>{format!("More changed than its edits show: one commit has {largest} files.")}</strong> })}
            } else if is_from_edits_alone(report) {
                {remark("Only its edits are counted, not what formatters or installs changed.".into())}
            }
        </>
    };
    if report.changes.is_empty() {
        let body: Html = html! { <>{"The record shows no change."}{remarks}</> };
        return card("What changed?", None, "No file", body);
    }
    let body: Html = html! {
        <>
            <Button class="link" action={Action::Move(Move::ToTab(Tab::Changes))}>
                {if lines.is_empty() { "See the list".to_owned() } else { lines }}
            </Button>
            {remark(text(&list_first(NAMES_SHOWN, largest_first(report).iter().map(|file| file_name(&file.path)))))}
            {remarks}
        </>
    };
    card("What changed?", None, &files, body)
}
