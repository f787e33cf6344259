//! One result: the verdict first, then why, then the work.

use perito_core::Report;
use perito_core::report::Tone;
use yew::prelude::*;

use super::answers::Answers;
use super::findings::Attention;
use super::parts::{Button, Picker, icon, text};
use super::signers::{Offers, SignerForm};
use super::story::StoryView;
use super::{Shared, StateProps};
use crate::protocol::Origin;
use crate::state::{Action, Download, RESULT_ID};

#[component]
pub(super) fn ResultView(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let (headline, is_final) = (&report.answers.headline, state.progress.is_none());
    let lacks_signer = report.valid != Some(false)
        && report.answers.signer.tone != Tone::Good
        && report.format.is_some();
    let could_have_signer = report.signer.is_some() || report.valid.is_none();
    html! {
        <article class={classes!("result", (!is_final).then_some("stale"), (headline.tone != Tone::Good).then_some("unearned"))} data-verdict={is_final.then(|| report.verdict.name())}>
            if state.results.reports.len() > 1 {
                <Button class="link" action={Action::BackToTable}>{format!("← All {} results", state.results.reports.len())}</Button>
            }
            <div class={classes!("verdict", headline.tone.name())}>
                {icon(headline.tone)}
                <div>
                    <h1 id={RESULT_ID} tabindex="-1">{&headline.short}</h1>
                    <p class="lead">{text(&headline.text)}</p>
                    <p class="file">{text(&report.place())}{report.format.map(|format| format!(" · {}", format.title()))}</p>
                </div>
            </div>
            <Answers report={Shared(report.clone())} details={reader.details.clone().map(Shared)} />
            <Offers state={state.clone()} />
            <Attention report={Shared(report.clone())} />
            if lacks_signer && state.trust.offers.is_empty() && (could_have_signer || report.answers.next_step.is_some()) {
                <section class="panel next" aria-labelledby="next">
                    <h2 id="next">{if could_have_signer { "Who should have signed this?" } else { "What next?" }}</h2>
                    if let Some(step) = &report.answers.next_step { <p>{step}</p> }
                    if could_have_signer { <SignerForm label="The key or key id that you expected" /> }
                </section>
            }
            {not_proven(report)}
            <div class="buttons">
                <Takeaway />
                if report.is_intact() { <Picker label="Compare with a file…" origin={Origin::Comparison} /> }
            </div>
            <StoryView state={state.clone()} />
        </article>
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

#[component]
pub(super) fn Takeaway() -> Html {
    let print = |_| _ = web_sys::window().map(|window| window.print());
    html! {
        <>
            <Button action={Action::Download(Download::Json)}>{"Download JSON"}</Button>
            <Button action={Action::Download(Download::Markdown)}>{"Download Markdown"}</Button>
            <button type="button" onclick={print}>{"Print audit record"}</button>
        </>
    }
}
