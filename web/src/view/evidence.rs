//! What the answers about the evidence rest on: its checks, its key and time, and the rest of its summary.

use perito_core::Report;
use perito_core::report::{Check, Tone};
use yew::prelude::*;

use super::chain::Chain;
use super::context::Shared;
use super::controls::{Button, Disclosure};
use super::icon::icon;
use super::text::text;
use crate::protocol::{Details, Token};
use crate::state::{Action, Download};

#[derive(PartialEq, Properties)]
pub struct EvidenceProps {
    pub report: Shared<Report>,
    pub details: Option<Shared<Details>>,
}

#[component]
pub fn AboutTheEvidence(EvidenceProps { report, details }: &EvidenceProps) -> Html {
    let token: Option<&Token> = details.as_ref().and_then(|details| details.token.as_ref());
    // A verified time is not drawn in green, since it says nothing about who signed.
    let time_tone: Tone = report.timestamp.status.tone().min(Tone::Neutral);
    html! {
        <section class="panel evidence" aria-labelledby="evidence">
            <h2 id="evidence">{if report.reviewed { "About the record" } else { "About the evidence" }}</h2>
            if report.signer.is_some() {
                <p class={classes!("toned", time_tone.name())}>{text(&report.timestamp.message)}</p>
            }
            if !report.reviewed {
                <Disclosure label="What was verified">
                    <ul class="checks">for check in &report.checks { {check_line(check)} }</ul>
                    if let Some(details) = details.as_ref().filter(|it| it.chain_segments.len() > 1) {
                        <Chain details={details.clone()} />
                    }
                </Disclosure>
                <Disclosure label="The key and the time">{key_and_time(report, token)}</Disclosure>
            }
            if !report.summary.is_empty() {
                <Disclosure label="All recorded facts">
                    <dl>for fact in &report.summary { <dt>{&fact.label}</dt><dd>{text(&fact.value)}</dd> }</dl>
                </Disclosure>
            }
            if !report.answers.not_proven.is_empty() {
                <div class="limits">
                    <h3>{"What this does not prove"}</h3>
                    <ul>for limit in &report.answers.not_proven { <li>{limit}</li> }</ul>
                </div>
            }
        </section>
    }
}

fn key_and_time(report: &Report, token: Option<&Token>) -> Html {
    html! {
        <>
            <dl>
                if let Some(signer) = &report.signer {
                    <dt>{"Key id"}</dt><dd><code>{signer.key_id.to_string()}</code></dd>
                }
                <dt>{"Timestamp"}</dt><dd>{report.timestamp.status.name()}</dd>
                if let Some(digest) = report.sha256 {
                    <dt>{"File SHA-256"}</dt><dd><code>{digest.to_string()}</code></dd>
                }
            </dl>
            if let Some(token) = token { {token_advice(report, token)} }
        </>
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
