//! The answers to the three questions. Each opens to show its details.

use perito_core::Report;
use perito_core::report::{Answer, Check, Tone};
use yew::prelude::*;

use super::context::Shared;
use super::controls::Button;
use super::icon::icon;
use super::text::text;
use crate::protocol::{Details, Token};
use crate::state::{Action, Download};

#[derive(PartialEq, Properties)]
pub struct AnswersProps {
    pub report: Shared<Report>,
    pub details: Option<Shared<Details>>,
}

#[component]
pub fn Answers(AnswersProps { report, details }: &AnswersProps) -> Html {
    let answers = &report.answers;
    let token = details.as_ref().and_then(|details| details.token.as_ref());
    html! {
        <div class="answers">
            {answer("Is it intact?", &answers.intact, checks(report))}
            {answer("Who signed it, and by when?", &answers.signer, key_and_time(report, token))}
            {answer("What does it show?", &answers.work, summary(report))}
        </div>
    }
}

fn answer(question: &'static str, answer: &Answer, details: Html) -> Html {
    html! {
        <section class="answer" aria-label={question}>
            <h2>{question}</h2>
            <p class="short">{icon(answer.tone)}<span>{text(&answer.short)}</span></p>
            <p>{text(&answer.text)}</p>
            {details}
        </section>
    }
}

fn checks(report: &Report) -> Html {
    html! {
        <details>
            <summary>{"What was verified"}</summary>
            <ul class="checks">for check in &report.checks { {check_line(check)} }</ul>
        </details>
    }
}

fn check_line(check: &Check) -> Html {
    html! {
        <li>
            {icon(check.status.tone())}
            <span>
                {text(&check.message)}{" "}
                <span class="tag">{format!("{}: {}", check.code, check.status)}</span>
            </span>
        </li>
    }
}

fn key_and_time(report: &Report, token: Option<&Token>) -> Html {
    let timestamp = &report.timestamp;
    // A verified time is not drawn in green, since it says nothing about who signed.
    let time_tone = timestamp.status.tone().min(Tone::Neutral);
    html! {
        <>
            if report.signer.is_some() {
                <p class={classes!("toned", time_tone.name())}>{text(&timestamp.message)}</p>
            }
            <details>
                <summary>{"The key and the time"}</summary>
                <dl>
                    if let Some(signer) = &report.signer {
                        <dt>{"Key id"}</dt><dd><code>{signer.key_id.to_string()}</code></dd>
                    }
                    <dt>{"Timestamp"}</dt><dd>{timestamp.status.name()}</dd>
                    if let Some(digest) = report.sha256 {
                        <dt>{"File SHA-256"}</dt><dd><code>{digest.to_string()}</code></dd>
                    }
                </dl>
                if let Some(token) = token {
                    {token_advice(report, token)}
                }
            </details>
        </>
    }
}

fn token_advice(report: &Report, token: &Token) -> Html {
    html! {
        <>
            if report.timestamp.needs_certificate {
                <p>
                    {"If you trust its authority, load that root certificate under “Whom you \
                      trust”."}
                </p>
            }
            <p>
                {"For a second opinion, save the token and run this, with the authority's root \
                  certificate as ROOT.pem:"}
            </p>
            <pre>{&token.openssl_command}</pre>
            <Button action={Action::Download(Download::Token)}>{"Download the token"}</Button>
        </>
    }
}

fn summary(report: &Report) -> Html {
    html! {
        if !report.summary.is_empty() {
            <details>
                <summary>{"The summary"}</summary>
                <dl>
                    for fact in &report.summary {
                        <dt>{&fact.label}</dt><dd>{text(&fact.value)}</dd>
                    }
                </dl>
            </details>
        }
    }
}
