//! Who allowed the recorded actions, and whether a denied one was carried out.

use std::collections::HashMap;

use perito_encoding::text::{file_name, list_some, quote};
use perito_review::{Condition, Exit, Findings, Location, NotMet};
use perito_session::testigo::payload::{ActionPart, Decision, ToolResult};

use super::action::Action;
use super::chain::Chain;
use super::event_summary::IdHash;
use crate::report::story::Actor;
use crate::report::{Citation, Rule};

#[derive(Default)]
pub(crate) struct Approvals {
    pub allowed: usize,
    pub denied: usize,
    /// Actions that ran, with no person shown to have allowed them.
    pub unapproved: usize,
    /// Actions that no person is shown to have allowed, and events that could hide one.
    pub not_allowed: Vec<Citation>,
    /// Where a command or file was denied, by turn, until it is allowed or carried out.
    denials: HashMap<(usize, IdHash), Vec<Citation>>,
}

impl Approvals {
    /// For Perito's own recorder, which cannot see an approval.
    pub fn none_of(actions: usize) -> Self {
        Self {
            unapproved: actions,
            ..Self::default()
        }
    }

    /// Counts the action's approval, and reports it if it ran after a denial. Returns whether it ran.
    pub fn judge(
        &mut self,
        chain: &Chain,
        action: &Action,
        location: &Location,
        findings: &mut Findings,
    ) -> bool {
        if action.is_denied {
            return self.judge_denied(chain, action, location, findings);
        }
        if action.was_refused(chain) {
            return false;
        }
        let is_answered: bool = is_answered_in_a_transcript(chain, action);
        let is_allowed = is_answered
            || action.decision.is_some_and(|position| {
                chain.read_payload(position, |payload| Decision(payload).allows())
            });
        if is_answered || (is_allowed && is_approved_by_a_human(chain, action)) {
            self.allowed += 1;
        } else {
            self.unapproved += 1;
            self.not_allowed.extend(location.places.first().cloned());
        }
        let decision = action.decision.and_then(|position| chain.summary(position));
        if decision.is_some_and(|decision| decision.is_blank) {
            findings.cannot_tell(
                &[Rule::DeniedButRan],
                "Some decisions are redacted.",
                &location.places,
            );
        }

        let start = action.call.or(action.result).or(action.check);
        if start.is_none() && !is_allowed {
            return false;
        }
        let earlier_denial = action
            .keys
            .target
            .and_then(|target| self.denials.remove(&(location.turn, target)));
        if let (Some(denial), Some(start), false) = (earlier_denial, start, is_allowed) {
            let places = [&denial[..], &location.places].concat();
            if action.request.is_some() {
                findings.cannot_tell(
                    &[Rule::DeniedButRan],
                    "A denied action was asked for again, with no answer shown.",
                    &places,
                );
            } else if action
                .result
                .is_none_or(|result| shows_a_run(chain, result))
            {
                report_denied_but_ran(&chain.target(start), &places, findings);
            }
        }
        true
    }

    fn judge_denied(
        &mut self,
        chain: &Chain,
        action: &Action,
        location: &Location,
        findings: &mut Findings,
    ) -> bool {
        self.denied += 1;
        // The client itself holds a refused call back. If the same call runs later, the person has changed a setting.
        if is_answered_in_a_transcript(chain, action) && action.was_refused(chain) {
            return false;
        }
        let target = action
            .request
            .or(action.call)
            .map(|position| chain.target(position))
            .unwrap_or_default();
        let suspect = action
            .suspect_result
            .filter(|result| shows_a_run(chain, *result));
        let mut places = location.places.clone();
        places.extend(suspect.map(|position| chain.cite(position)));
        let has_run = match action.result {
            Some(result) if chain.summary(result).is_some_and(|result| !result.is_blank) => {
                shows_a_run(chain, result)
            }
            _ => {
                action.call > action.decision
                    || action.check.is_some()
                    || suspect.is_some_and(|result| names_file(chain, result, &target))
            }
        };
        if has_run {
            report_denied_but_ran(&target, &places, findings);
            self.unapproved += 1;
            self.not_allowed.extend(location.places.first().cloned());
        } else if suspect.is_some() {
            findings.cannot_tell(
                &[Rule::DeniedButRan],
                "A result after a denial does not say what ran.",
                &places,
            );
        } else if let Some(target) = action.keys.target {
            self.denials.insert((location.turn, target), places);
        }
        has_run
    }

    pub fn all_by_a_human(&self) -> Condition {
        match (self.allowed, self.not_allowed.len()) {
            (0, 0) => Err(NotMet::NoApproval),
            (_, 0) => Ok(()),
            (_, count) => Err(NotMet::NotApproved {
                count,
                place: list_some(&self.not_allowed),
            }),
        }
    }
}

fn is_answered_in_a_transcript(chain: &Chain, action: &Action) -> bool {
    let decision = action.decision.and_then(|position| chain.summary(position));
    decision.is_some_and(|decision| decision.is_answer_to_call)
}

fn is_approved_by_a_human(chain: &Chain, action: &Action) -> bool {
    let (Some(request), Some(decision)) = (action.request, action.decision) else {
        return false;
    };
    let is_by_a_human = chain
        .summary(decision)
        .is_some_and(|decision| decision.actor == Some(Actor::Human));
    let is_reliable = [request, decision]
        .into_iter()
        .chain(action.call)
        .all(|position| chain.is_reliable(position));
    is_by_a_human && is_reliable && ran_what_was_asked(chain, action, request)
}

/// Ids tie an action's events together, but only their content shows that they are about the same call.
fn ran_what_was_asked(chain: &Chain, action: &Action, request: usize) -> bool {
    let mut later_parts = [action.call, action.result, action.check]
        .into_iter()
        .flatten();
    if later_parts.any(|position| Action::parts_disagree(chain, request, position)) {
        return false;
    }
    let Some(asked) = chain.summary(request) else {
        return false;
    };
    if asked.is_command {
        return true;
    }
    match (action.call, action.result) {
        (Some(call), _) => {
            let input = |position: usize| {
                chain.read_payload(position, |payload| {
                    ActionPart::of(payload)
                        .read_input(|input, is_cut| (!is_cut).then(|| input.stringify()))
                })
            };
            input(request)
                .zip(input(call))
                .is_some_and(|(asked, called)| asked == called)
        }
        // A result without an id is paired by its tool alone, so it may be that of another edit.
        (None, Some(result)) if asked.keys.target.is_some() => {
            let named = chain.read_payload(result, |payload| {
                ToolResult(payload).action("").0.target().to_owned()
            });
            named.is_empty() || file_name(&named) == file_name(&chain.target(request))
        }
        (None, _) => true,
    }
}

fn report_denied_but_ran(target: &str, places: &[Citation], findings: &mut Findings) {
    findings.add(
        Rule::DeniedButRan,
        format!("A denied action shows as carried out: {}", quote(target)),
        places,
    );
}

/// Agents report a denial itself as a failed result, but that has no exit code.
fn shows_a_run(chain: &Chain, result: usize) -> bool {
    chain
        .summary(result)
        .is_some_and(|result| !result.is_refusal && result.exit != Exit::Error)
}

fn names_file(chain: &Chain, result: usize, path: &str) -> bool {
    !path.is_empty() && chain.result(result).output.contains(&format!("\"{path}\""))
}
