//! The three questions, each opening into what it rests on.

use perito_core::report::{Answer, Check, Status, Tone};
use perito_core::{Report, TimestampStatus};
use yew::prelude::*;

use super::Shared;
use super::parts::{Button, icon, text};
use crate::protocol::Details;
use crate::state::{Action, Download};

#[derive(PartialEq, Properties)]
pub struct AnswersProps {
    pub report: Shared<Report>,
    pub details: Option<Shared<Details>>,
}

#[component]
pub fn Answers(AnswersProps { report, details }: &AnswersProps) -> Html {
    let (answers, timestamp) = (&report.answers, &report.timestamp);
    let when = html! {
        if report.signer.is_some() {
            <p class={classes!("when", timestamp.status.tone().min(Tone::Neutral).name())}>{text(&timestamp.message)}</p>
        }
    };
    let checks =
        html! { <ul class="checks">for check in &report.checks { {check_line(check)} }</ul> };
    let signature = html! {
        <>
            <dl>
                if let Some(signer) = &report.signer { <dt>{"Key id"}</dt><dd><code>{signer.key_id.to_string()}</code></dd> }
                <dt>{"Timestamp"}</dt><dd>{timestamp.status.name()}</dd>
                if let Some(digest) = report.sha256 { <dt>{"File SHA-256"}</dt><dd><code>{digest.to_string()}</code></dd> }
            </dl>
            if let Some((_, command)) = details.as_ref().and_then(|details| details.token.as_ref()) {
                if timestamp.status == TimestampStatus::Declared {
                    <p>{"If you trust its authority, load that root certificate under “Whom you trust”."}</p>
                }
                <p>{"For a second opinion, save the token and run this, with the authority's root certificate as ROOT.pem:"}</p>
                <pre>{command}</pre>
                <Button action={Action::Download(Download::Token)}>{"Download the token"}</Button>
            }
        </>
    };
    let summary = html! { <dl>for fact in &report.summary { <dt>{&fact.label}</dt><dd>{text(&fact.value)}</dd> }</dl> };
    html! {
        <div class="answers">
            {answer("Is it intact?", &answers.intact, Html::default(), Some(("The checks", checks)))}
            {answer("Who signed it, and by when?", &answers.signer, when, Some(("The key and the time", signature)))}
            {answer("What does it show?", &answers.work, Html::default(), (!report.summary.is_empty()).then_some(("The summary", summary)))}
        </div>
    }
}

fn answer(
    question: &'static str,
    answer: &Answer,
    more: Html,
    grounds: Option<(&'static str, Html)>,
) -> Html {
    html! {
        <section class="answer" aria-label={question}>
            <h2>{question}</h2>
            <p class="short">{icon(answer.tone)}<span>{text(&answer.short)}</span></p>
            <p>{text(&answer.text)}</p>
            {more}
            if let Some((title, grounds)) = grounds { <details><summary>{title}</summary>{grounds}</details> }
        </section>
    }
}

pub fn check_line(check: &Check) -> Html {
    let tone = match check.status {
        Status::Pass => Tone::Good,
        Status::Fail => Tone::Bad,
        Status::Warn => Tone::Caution,
        Status::Skipped => Tone::Neutral,
    };
    html! {
        <li>
            {icon(tone)}
            <span>{text(&check.message)}{" "}<span class="tag">{format!("{}: {}", check.code, check.status)}</span></span>
        </li>
    }
}
