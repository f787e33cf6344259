//! Who allowed the recorded actions, and whether a denied one was carried out.

use std::collections::HashMap;

use super::turns::Action;
use crate::encoding::text::{list_some, plural, quote};
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::IdHash;
use crate::formats::testigo::payload::{Output, ToolInput};
use crate::report::story::Actor;
use crate::report::{Citation, Rule};
use crate::review::{Location, Reviewer, file_name};

#[derive(Default)]
pub(crate) struct Approvals {
    pub allowed: usize,
    pub denied: usize,
    /// Actions that no person is shown to have allowed, and events that could hide one.
    pub not_allowed: Vec<Citation>,
    /// Where a command or file was denied, by turn, until it is allowed or carried out.
    denials: HashMap<(usize, IdHash), Vec<Citation>>,
}

impl Approvals {
    /// Counts the action's approval, reports it if it was denied, and says whether it was carried out.
    pub fn judge(
        &mut self,
        chain: &Chain,
        action: &Action,
        location: &Location,
        reviewer: &mut Reviewer,
    ) -> bool {
        if action.is_denied {
            return self.judge_denied(chain, action, location, reviewer);
        }
        let decision = action.decision.and_then(|at| chain.summary(at));
        let is_allowed = action.decision.is_some_and(|at| {
            chain.read_payload(at, |decision| decision.get("decision").is("allow"))
        });
        let mut evidence = [action.request, action.decision, action.call]
            .into_iter()
            .flatten();
        if is_allowed
            && decision.is_some_and(|decision| decision.actor == Some(Actor::Human))
            && action.request.is_some()
            && evidence.all(|position| chain.is_proven(position))
            && !result_names_another_file(chain, action)
        {
            self.allowed += 1;
        } else {
            self.not_allowed.extend(location.places.first().cloned());
        }
        if decision.is_some_and(|decision| decision.is_blank) {
            reviewer.doubt(
                &[Rule::DeniedButRan],
                "Some decisions are redacted.",
                &location.places,
            );
        }

        let start = action.call.or(action.result).or(action.check);
        let ran = start.is_some() || is_allowed;
        let denial = action
            .keys
            .target
            .filter(|_| ran)
            .and_then(|target| self.denials.remove(&(location.turn, target)));
        if let Some((denial, start)) = denial.zip(start).filter(|_| !is_allowed) {
            let places = [&denial[..], &location.places].concat();
            if action.request.is_some() {
                reviewer.doubt(
                    &[Rule::DeniedButRan],
                    "A denied action was asked for again, with no answer shown.",
                    &places,
                );
            } else if action
                .result
                .is_none_or(|result| shows_a_run(chain, result))
            {
                report_defiance(&chain.target(start), &places, reviewer);
            }
        }
        ran
    }

    fn judge_denied(
        &mut self,
        chain: &Chain,
        action: &Action,
        location: &Location,
        reviewer: &mut Reviewer,
    ) -> bool {
        self.denied += 1;
        let what = action
            .request
            .or(action.call)
            .map(|at| chain.target(at))
            .unwrap_or_default();
        let names_the_file = |result: &usize| {
            !what.is_empty()
                && chain.read_payload(*result, |result| {
                    Output::of(result).text.contains(&format!("\"{what}\""))
                })
        };
        let suspect = action
            .suspect_result
            .filter(|result| shows_a_run(chain, *result));
        let places = [
            &location.places[..],
            suspect.map(|at| chain.cite(at)).as_slice(),
        ]
        .concat();
        let ran = match action.result {
            Some(result) if chain.summary(result).is_some_and(|result| !result.is_blank) => {
                shows_a_run(chain, result)
            }
            _ => {
                action.call > action.decision
                    || action.check.is_some()
                    || suspect.filter(names_the_file).is_some()
            }
        };
        if ran {
            report_defiance(&what, &places, reviewer);
            self.not_allowed.extend(location.places.first().cloned());
        } else if suspect.is_some() {
            reviewer.doubt(
                &[Rule::DeniedButRan],
                "A result after a denial does not say what ran.",
                &places,
            );
        } else {
            self.denials.extend(
                action
                    .keys
                    .target
                    .map(|target| ((location.turn, target), places)),
            );
        }
        ran
    }

    pub fn all_by_a_human(&self) -> Result<(), String> {
        match (self.allowed, self.not_allowed.len()) {
            (0, 0) => Err("No allowed action is recorded.".into()),
            (_, 0) => Ok(()),
            (_, count) => Err(format!(
                "No recomputed approval by a human is shown for {}: {}.",
                plural(count, "action"),
                list_some(&self.not_allowed)
            )),
        }
    }
}

fn report_defiance(what: &str, places: &[Citation], reviewer: &mut Reviewer) {
    reviewer.found(
        Rule::DeniedButRan,
        format!("A denied action shows as carried out: {}", quote(what)),
        places,
    );
}

/// Agents report a denial itself as a failed result, but that has no exit code.
fn shows_a_run(chain: &Chain, result: usize) -> bool {
    chain.read_payload(result, |result| {
        !result.get("failed").is_true() || result.get("exitCode").as_f64().is_some()
    })
}

/// A result without an id is paired by its tool alone, so it may be that of an edit that nobody was asked about.
fn result_names_another_file(chain: &Chain, action: &Action) -> bool {
    let is_about_a_file = |at: &usize| {
        chain
            .summary(*at)
            .is_some_and(|summary| !summary.is_command && summary.keys.target.is_some())
    };
    action
        .request
        .filter(is_about_a_file)
        .zip(action.result)
        .is_some_and(|(request, result)| {
            let named = chain.read_payload(result, |result| {
                ToolInput::read("", result.get("excerpt"), |it| it.target().into_owned())
            });
            !named.is_empty() && file_name(&named) != file_name(&chain.target(request))
        })
}
