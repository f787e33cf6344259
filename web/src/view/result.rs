//! One result: the headline, what was asked and found, the evidence, and then the story.

use perito_core::Report;
use perito_core::report::{Fact, Format, Tone};
use yew::prelude::*;

use super::answers::Answers;
use super::context::{Shared, StateProps};
use super::controls::{Button, Picker};
use super::downloads::Downloads;
use super::files::Shortcuts;
use super::icon::icon;
use super::identity_form::IdentityForm;
use super::sections::Sections;
use super::signer_form::SignerForm;
use super::story::StoryView;
use super::text::text;
use super::trust::{Offers, WaitingReminder};
use crate::protocol::Origin;
use crate::state::{Action, Focus};

#[component]
pub fn ResultView(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let is_final = state.progress.is_none();
    let is_green = report.answers.headline.tone == Tone::Good;
    let class = classes!(
        "result",
        (!is_final).then_some("stale"),
        (!is_green).then_some("no-green"),
    );
    let result_count = state.results.reports.len();
    html! {
        <article {class} data-verdict={is_final.then(|| report.verdict.name())} data-tests={tests_state(report).filter(|_| is_final)}>
            if result_count > 1 {
                <Button class="link" action={Action::BackToTable}>
                    {format!("← All {result_count} results")}
                </Button>
            }
            {verdict(report)}
            <Shortcuts />
            <Offers state={state.clone()} />
            <WaitingReminder state={state.clone()} />
            {request(report)}
            <Sections report={Shared(report.clone())} is_leading=true />
            if report.is_judged() {
                {work_summary(report)}
            }
            if !report.reviewed {
                <Answers report={Shared(report.clone())} details={reader.details.clone().map(Shared)} />
            }
            <Sections report={Shared(report.clone())} is_leading=false />
            if state.trust.offers().is_empty() {
                {next_step(report)}
            }
            {not_proven(report)}
            <div class="buttons">
                <Downloads />
                if let (true, Some(address)) = (report.is_intact(), state.address_being_read()) {
                    <Picker label="Compare with a file…" origin={Origin::Comparison(address)} />
                }
                if state.is_comparing() {
                    <Button action={Action::StopComparing}>{"Stop comparing"}</Button>
                }
            </div>
            <StoryView state={state.clone()} />
        </article>
    }
}

pub(super) fn tests_state(report: &Report) -> Option<&'static str> {
    report.tests.as_ref().map(|tests| tests.state.into())
}

fn verdict(report: &Report) -> Html {
    let headline = report.title();
    html! {
        <div class={classes!("verdict", headline.tone.name())}>
            {icon(headline.tone)}
            <div>
                <h1 id={Focus::Result.id()} tabindex="-1">{&headline.short}</h1>
                if let Some(tests) = &report.tests {
                    <p class="lead"><strong>{text(&tests.message)}</strong></p>
                }
                <p class="lead">{text(&headline.text)}</p>
                <p class="file">
                    {text(&report.place())}
                    if let Some(format) = report.format {
                        {format!(" · {}", format.title())}
                    }
                </p>
            </div>
        </div>
    }
}

fn request(report: &Report) -> Html {
    html! {
        for fact in report.request_facts() {
            <p class="asked"><span class="quiet">{&fact.label}</span>{" "}{text(&fact.value)}</p>
        }
    }
}

/// A review has no answers in which to fold away the lesser facts, so they are listed here.
fn work_summary(report: &Report) -> Html {
    let mut facts: Vec<&Fact> = report.result_facts().collect();
    if report.reviewed {
        facts.extend(report.other_facts());
    }
    html! {
        if !facts.is_empty() {
            <section class="panel" aria-labelledby="work-summary">
                <h2 id="work-summary">{text(&report.answers.work.text)}</h2>
                <dl>for fact in facts { <dt>{&fact.label}</dt><dd>{text(&fact.value)}</dd> }</dl>
            </section>
        }
    }
}

/// What to do about evidence that passes its checks, but has no signer whom the user trusts.
fn next_step(report: &Report) -> Html {
    let has_failed = report.valid == Some(false);
    let has_trusted_signer = report.answers.signer.tone == Tone::Good;
    if has_failed || has_trusted_signer || report.format.is_none_or(Format::is_transcript) {
        return Html::default();
    }
    // An envelope that carries no key cannot be checked at all until the user gives one.
    let key_could_help = report.signer.is_some() || report.valid.is_none();
    let advice = &report.answers.next_step;
    if !key_could_help && advice.is_none() {
        return Html::default();
    }
    let title = if key_could_help {
        "Who should have signed this?"
    } else {
        "What next?"
    };
    html! {
        <section class="panel next" aria-labelledby="next">
            <h2 id="next">{title}</h2>
            if let Some(advice) = advice {
                <p>{advice}</p>
            }
            if report.has_identity() {
                <IdentityForm />
            } else if key_could_help {
                <SignerForm label="The key or key id that you expected" />
            }
        </section>
    }
}

fn not_proven(report: &Report) -> Html {
    html! {
        if !report.answers.not_proven.is_empty() {
            <section class="limits" aria-labelledby="limits">
                <h2 id="limits">{"What this does not prove"}</h2>
                <ul>for limit in &report.answers.not_proven { <li>{limit}</li> }</ul>
            </section>
        }
    }
}
