//! A result's first tab: the answers, what was asked, the picture of the work, and where the work ended.

use perito_core::Report;
use perito_core::report::{Format, SectionKind, Tone};
use yew::prelude::*;

use super::asked::Asked;
use super::changes::{file_line, largest_first};
use super::context::{Shared, StateProps};
use super::controls::{Button, Picker};
use super::downloads::Downloads;
use super::ending::{Commits, closing_words};
use super::evidence::AboutTheEvidence;
use super::glance::glance;
use super::icon::icon;
use super::identity_form::IdentityForm;
use super::offers::Offers;
use super::sections::Sections;
use super::signer_form::SignerForm;
use super::steps::hidden_content;
use super::text::text;
use super::timeline::Timeline;
use super::trust::WaitingReminder;
use crate::protocol::{Details, Origin};
use crate::state::{Action, Focus, Move, State, Tab};

const FILES_SHOWN: usize = 8;

const PROBLEMS: &[SectionKind] = &[SectionKind::Unmet, SectionKind::Findings];
const CLAIMS: &[SectionKind] = &[SectionKind::Claims];
const LESSER: &[SectionKind] = &[
    SectionKind::Mended,
    SectionKind::CannotTell,
    SectionKind::Compared,
    SectionKind::Notes,
];

#[component]
pub fn Summary(StateProps { state }: &StateProps) -> Html {
    let (Some(report), Some(reader)) = (state.report(), &state.reader) else {
        return Html::default();
    };
    let details: Option<Shared<Details>> = reader.details.clone().map(Shared);
    let next_step: Option<Html> = next_step(report).filter(|_| state.trust.offers().is_empty());
    let sections = |kinds: &'static [SectionKind]| html! { <Sections report={Shared(report.clone())} {kinds} /> };
    html! {
        <div class="summary">
            <Asked report={Shared(report.clone())} details={details.clone()} />
            {glance(report, details.as_ref().map(|it| &it.ending), next_step.is_some() && could_name_signer(report))}
            <Offers state={state.clone()} />
            <WaitingReminder state={state.clone()} />
            {waivers(state, report)}
            if let Some(details) = details.as_ref().filter(|it| !it.timeline.marks.is_empty()) {
                <Timeline details={details.clone()} />
            }
            if !report.is_judged() && reader.row_count() > 0 && !reader.is_revealed { {hidden_content()} }
            <div class="pair">
                <div>
                    {sections(PROBLEMS)}
                    {sections(CLAIMS)}
                    {changed_files(state, report)}
                    if let Some(details) = &details { <Commits details={details.clone()} /> }
                </div>
                <div>
                    if let Some(details) = &details { {closing_words(report, details)} }
                    if report.steps_private { {kept_private(state)} }
                </div>
            </div>
            {next_step}
            {sections(LESSER)}
            if let Some(note) = report.gate_note() { <p class="quiet">{note}</p> }
            <AboutTheEvidence report={Shared(report.clone())} {details} />
            <div class="buttons">
                <Downloads />
                if let (true, Some(address)) = (report.is_intact(), state.address_being_read()) {
                    <Picker label="Compare with a file…" origin={Origin::Comparison(address)} />
                }
                if state.is_comparing() { <Button action={Action::StopComparing}>{"Stop comparing"}</Button> }
            </div>
        </div>
    }
}

/// The waivers that came with a packet, or the packets that a waiver is for.
fn waivers(state: &State, report: &Report) -> Html {
    let is_linked = |waiver: &Report, packet: &Report| {
        waiver
            .waiver
            .as_ref()
            .is_some_and(|it| it.packets.contains(&packet.file))
    };
    let others = state.results.each_report().enumerate();
    let linked: Vec<(usize, &Report)> = others
        .filter(|(_, other)| is_linked(other, report) || is_linked(report, other))
        .collect();
    html! {
        if !linked.is_empty() {
            <section class="panel" aria-labelledby="waivers">
                <h2 id="waivers">{if report.waiver.is_some() { "It is for" } else { "Waivers" }}</h2>
                for (index, other) in linked { {waiver_line(index, other)} }
                <p class="quiet">{"Whether a waiver counts depends on the policy and the commits. `perito audit` tells."}</p>
            </section>
        }
    }
}

pub fn waiver_line(index: usize, report: &Report) -> Html {
    let label: String = match &report.waiver {
        Some(_) => format!("Waiver by {}", report.signer_name()),
        None => report.place(),
    };
    let verdict_tone: Tone = report.answers.signer.tone.min(Tone::Neutral);
    html! {
        <p class="waiver">
            {icon(verdict_tone)}
            <span>
                <Button class="link" action={Action::Move(Move::Open(index))}>{text(&label)}</Button>
                {format!(" ({})", report.verdict)}
                if let Some(waiver) = &report.waiver { {": "}{text(&waiver.reason)} }
            </span>
        </p>
    }
}

fn changed_files(state: &State, report: &Report) -> Html {
    html! {
        if !report.changes.is_empty() {
            <section class="panel" aria-labelledby="changed">
                <h2 id="changed">{"Changed files"}</h2>
                <ul class="file-lines">
                    for file in largest_first(report).into_iter().take(FILES_SHOWN) {
                        <li>
                            <Button class="file-line" action={Action::Move(Move::ToFile(file.path.clone()))}>
                                {file_line(file, state)}
                            </Button>
                        </li>
                    }
                </ul>
                if report.changes.len() > FILES_SHOWN {
                    <Button class="link" action={Action::Move(Move::ToTab(Tab::Changes))}>
                        {format!("All {} files", report.changes.len())}
                    </Button>
                }
            </section>
        }
    }
}

fn kept_private(state: &State) -> Html {
    html! {
        <section class="panel" aria-labelledby="private">
            <h2 id="private">{"Kept private"}</h2>
            <p>
                {"This is a packet of facts, and it is complete as it is. It leaves out the prompts, the agent's \
                  other words and commands, the checks' output and the text of the edits."}
            </p>
            <p class="quiet">
                {"It commits to all of that by a digest. Its author can send you their record, from "}
                <code>{"perito seal --share all --out FILE"}</code>
                {", and it is then proven to be what was sealed."}
            </p>
            if let Some(address) = state.address_being_read() {
                <Picker label="Add the author's record…" origin={Origin::Comparison(address)} />
            }
        </section>
    }
}

/// An envelope that carries no key cannot be checked at all until the user gives one.
fn could_name_signer(report: &Report) -> bool {
    report.signer.is_some() || report.valid.is_none()
}

/// What to do about evidence that passes its checks, but has no signer whom the user trusts.
fn next_step(report: &Report) -> Option<Html> {
    let has_failed: bool = report.valid == Some(false);
    let has_trusted_signer: bool = report.answers.signer.tone == Tone::Good;
    let advice: &Option<String> = &report.answers.next_step;
    if has_failed || has_trusted_signer || report.format.is_none_or(Format::is_transcript) {
        return None;
    }
    (could_name_signer(report) || advice.is_some()).then(|| html! {
        <section class="panel next" aria-labelledby={Focus::Signer.id()}>
            <h2 id={Focus::Signer.id()} tabindex="-1">
                {if could_name_signer(report) { "Who should have signed this?" } else { "What next?" }}
            </h2>
            if let Some(advice) = advice { <p>{advice}</p> }
            if report.has_identity() {
                <IdentityForm />
            } else if could_name_signer(report) {
                <SignerForm label="The key or key id that you expected" />
            }
        </section>
    })
}
