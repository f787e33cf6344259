//! Where the work ended: the agent's closing words with Perito's judgement of each claim, and the commits.

use perito_core::Report;
use perito_core::report::{ClaimStatus, Tone};
use perito_core::text::plural;
use yew::prelude::*;

use super::context::Shared;
use super::controls::{Button, ShowMore};
use super::icon::icon;
use super::markdown::markdown;
use super::sections::citation;
use super::text::text;
use crate::protocol::Details;
use crate::state::{Action, Move, Target};

const COMMITS_SHOWN_AT_FIRST: usize = 5;

/// How the page says and shows a claim's status.
pub fn verdict_on(status: ClaimStatus) -> (Tone, &'static str) {
    match status {
        ClaimStatus::Backed => (Tone::Good, "True"),
        ClaimStatus::Contradicted => (Tone::Bad, "False"),
        ClaimStatus::Unproven => (Tone::Caution, "Unproven"),
        _ => (Tone::Caution, "Cannot tell"),
    }
}

pub fn closing_words(report: &Report, details: &Details) -> Html {
    let to_step = |row: usize| Action::Move(Move::ToStep(Target::Row(row.saturating_sub(1))));
    let last_step: Html = html! { <Button class="link" action={to_step(details.row_count)}>{"See the last step"}</Button> };
    let Some(turn) = &details.ending.closing else {
        return html! {
            if report.reviewed {
                <section class="panel" aria-labelledby="closing">
                    <h2 id="closing">{"No closing words"}</h2>
                    <p>{"The record ends before the agent has finished a turn. "}{last_step}</p>
                </section>
            }
        };
    };
    let later_steps: usize = details.ending.steps_after_closing;
    html! {
        <section class="panel closing" aria-labelledby="closing">
            <h2 id="closing">
                {"The agent's closing words "}
                <Button class="cite" action={to_step(turn.rows.end)}>{&turn.section.title}</Button>
            </h2>
            if details.ending.is_unfinished() {
                <p class="finding caution">
                    {icon(Tone::Caution)}
                    <span>{format!("The record stops in the middle of later work, {} after these words. ", plural(later_steps, "step"))}{last_step}</span>
                </p>
            }
            <ul class="checks">
                for (claim, doubt) in &details.ending.closing_claims {
                    <li>
                        {icon(verdict_on(claim.status).0)}
                        <span>
                            <strong>{verdict_on(claim.status).1}{": "}</strong><q>{text(&claim.text)}</q>
                            <span class="cites quiet">
                                {doubt.as_deref()}{" See"}{claim.evidence.first().map(|place| citation(place, None))}
                            </span>
                        </span>
                    </li>
                }
            </ul>
            <div class="words" tabindex="0" role="group" aria-labelledby="closing">{markdown(&turn.outcome, "")}</div>
            <p class="quiet">{"Perito checks only what they claim about pushes, and about tests and checks that ran in this session. It does not check the rest, such as what they say of CI."}</p>
        </section>
    }
}

#[derive(PartialEq, Properties)]
pub struct CommitsProps {
    pub details: Shared<Details>,
}

#[component]
pub fn Commits(CommitsProps { details }: &CommitsProps) -> Html {
    let shown = use_state(|| COMMITS_SHOWN_AT_FIRST);
    let commits = &details.ending.commits;
    html! {
        if !commits.is_empty() {
            <section class="panel" aria-labelledby="commits">
                <h2 id="commits">{"Commits that git reported, the latest first"}</h2>
                <ul class="checks">
                    for commit in commits.iter().take(*shown) {
                        <li>
                            <span>
                                {text(&commit.subject)}
                                <span class="cites">
                                    <span class="tag">{text(&commit.id)}</span>
                                    {commit.place.as_ref().map(|place| citation(place, None))}
                                    {" "}<span class="quiet">{text(&commit.size)}</span>
                                </span>
                            </span>
                        </li>
                    }
                </ul>
                <ShowMore shown={shown.clone()} total={commits.len()} />
            </section>
        }
    }
}
