//! Tells the reviewer what a chain records.

use std::borrow::Cow;
use std::collections::HashSet;

use super::approvals::Approvals;
use super::chain::Chain;
use super::details::Details;
use super::gist::{EventKind, Gist};
use super::grouping::{Action, Grouping, Happening};
use super::payload::ToolInput;
use super::recording::Recording;
use crate::report::{Citation, Finding, Rule};
use crate::review::{CheckCommand, CheckKind, Conclusions, Effect, Reviewer, Scene, Signals};
use crate::story::Standing;

pub(super) fn review(recording: &Recording, grouping: &Grouping) -> (Conclusions, Approvals) {
    let chain = &recording.chain;
    let (mut walk, mut other_cases) = (Walk::new(chain), Walk::new(chain));
    let other_threads = threads_of_other_cases(recording, grouping);
    for (beat, details) in grouping
        .beats
        .iter()
        .zip(Details::of_each(chain, &grouping.beats))
    {
        let thread = grouping.turns.get(beat.turn).map_or(0, |turn| turn.thread);
        let scene = |positions: &[usize]| Scene {
            thread,
            turn: beat.turn,
            places: positions.iter().map(|at| chain.cite(*at)).collect(),
        };
        let is_stub = matches!(beat.happening, Happening::Stubs(_));
        let walk = if other_threads.contains(&thread) && !is_stub {
            &mut other_cases
        } else {
            &mut walk
        };
        match &beat.happening {
            Happening::Action(action) => {
                walk.action(action, details.signals, &scene(&action.positions()))
            }
            Happening::Single(position) => walk.single(*position, &details, &scene(&[*position])),
            Happening::Stubs(run) => run.clone().for_each(|position| walk.stub(position)),
        }
    }
    let last = chain.events.len().saturating_sub(1);
    let head = recording
        .header
        .as_ref()
        .filter(|header| header.case.is_none())
        .and_then(|header| header.ledger_head);
    if let Some(head) = head.filter(|head| *head > chain.seq(last)) {
        let message = format!(
            "This export of the whole ledger stops at {}, before its own head, #{head}",
            chain.cite(last)
        );
        walk.reviewer
            .found(Rule::EventsWithheld, message, &[chain.cite(last)]);
        walk.reviewer.hidden(&[chain.cite(last)]);
        walk.approvals
            .not_allowed
            .push(Citation::Seq(chain.seq(last) + 1));
    }
    // What went wrong in another case is worth knowing, but its passes and approvals are not this packet's.
    walk.reviewer.adopt(
        other_cases
            .reviewer
            .finish()
            .review
            .findings
            .into_iter()
            .map(|finding| Finding {
                message: format!("{}, in another case", finding.message),
                ..finding
            }),
    );
    (walk.reviewer.finish(), walk.approvals)
}

/// The lines of work that a packet of one case held only as stubs, and that another file has disclosed.
fn threads_of_other_cases(
    Recording { header, chain, .. }: &Recording,
    grouping: &Grouping,
) -> HashSet<usize> {
    if chain.disclosed.is_empty() || header.as_ref().is_none_or(|header| header.case.is_none()) {
        return HashSet::new();
    }
    let was_shown = |position: &usize| {
        chain
            .disclosed
            .get(position)
            .is_none_or(|(_, was)| *was != Standing::Stub)
    };
    let shown = grouping.beats.iter().filter(|beat| match &beat.happening {
        Happening::Action(action) => action.positions().iter().any(was_shown),
        Happening::Single(position) => was_shown(position),
        Happening::Stubs(_) => false,
    });
    let own: HashSet<_> = shown
        .filter_map(|beat| grouping.turns.get(beat.turn))
        .map(|turn| turn.thread)
        .collect();
    grouping
        .turns
        .iter()
        .map(|turn| turn.thread)
        .filter(|thread| !own.contains(thread))
        .collect()
}

struct Walk<'a> {
    chain: &'a Chain,
    reviewer: Reviewer,
    approvals: Approvals,
}

impl<'a> Walk<'a> {
    fn new(chain: &'a Chain) -> Self {
        Self {
            chain,
            reviewer: Reviewer::default(),
            approvals: Approvals::default(),
        }
    }

    fn gist(&self, position: Option<usize>) -> Option<&'a Gist> {
        self.chain.gist(position?)
    }

    fn stub(&mut self, position: usize) {
        let place = [self.chain.cite(position)];
        let kind = self
            .gist(Some(position))
            .map(|gist| gist.kind)
            .unwrap_or_default();
        if kind.is_part_of_action() || kind == EventKind::Unstated {
            self.reviewer.hidden(&place);
        }
        if kind.is_part_of_action() || matches!(kind, EventKind::AgentAction | EventKind::Unstated)
        {
            self.approvals.not_allowed.extend(place.clone());
        }
        if matches!(kind, EventKind::TurnEnd | EventKind::Unstated) {
            self.reviewer.hidden_words(&place);
        }
    }

    fn single(&mut self, position: usize, details: &Details, scene: &Scene) {
        let Some(gist) = self.chain.gist(position) else {
            return;
        };
        match gist.kind {
            EventKind::Prompt => self.reviewer.acted(scene, &gist.effects, Default::default),
            EventKind::TurnEnd => self.turn_end(position, details, scene),
            EventKind::AgentAction => self.approvals.not_allowed.push(self.chain.cite(position)),
            _ => {}
        }
    }

    fn turn_end(&mut self, position: usize, details: &Details, scene: &Scene) {
        self.reviewer.changed(scene, &details.changes);
        self.reviewer.said(scene, &details.claims);
        if !self.chain.is_proven(position) {
            self.reviewer.hidden_words(&scene.places);
        }
    }

    fn action(&mut self, action: &Action, signals: Signals, scene: &Scene) {
        let ran = self
            .approvals
            .judge(self.chain, action, scene, &mut self.reviewer);
        if let Some(stub) = action.withheld_call {
            let message = "A result is shown, but the call before it is a stub".to_owned();
            self.reviewer.found(
                Rule::EventsWithheld,
                message,
                &[&[self.chain.cite(stub)], &scene.places[..]].concat(),
            );
        }
        // The first event that says what was done. Producers cut a command short in different places.
        let telling = [action.call, action.request, action.result, action.check]
            .into_iter()
            .flatten();
        let source = telling.clone().find(|at| {
            self.gist(Some(*at))
                .is_some_and(|gist| gist.keys.target.is_some())
        });
        let Some(source) = source.or(telling.min()).filter(|_| ran) else {
            return;
        };
        let effects = self.effects(action, source);
        if !self.chain.is_proven(source) {
            self.reviewer.unvouched(&scene.places);
        }
        let chain = self.chain;
        let is_vouched = action
            .positions()
            .into_iter()
            .all(|position| self.chain.is_proven(position));
        self.reviewer.acted(scene, &effects, || {
            // A redacted line can admit a failure, but cannot prove a pass.
            (
                chain.target(source),
                if is_vouched {
                    signals
                } else {
                    signals.only_failures()
                },
            )
        });
    }

    fn effects(&self, action: &Action, source: usize) -> Cow<'a, [Effect]> {
        let Some(gist) = self.gist(Some(source)).filter(|gist| !gist.is_blank) else {
            return vec![Effect::Unseen].into();
        };
        let mut effects = Cow::Borrowed(&*gist.effects);
        let is_result_alone = gist.keys.target.is_none() && Some(source) == action.result;
        if is_result_alone {
            // agent-console records no call for what needed no approval; the result names the file.
            effects = self.chain.read_payload(source, |result| {
                ToolInput::read(&result.get("tool").text(), result.get("excerpt"), |input| {
                    input.effects_in_result()
                })
                .into()
            });
        }
        if let Some(check) = action
            .check
            .filter(|_| !effects.iter().any(Effect::is_check))
        {
            let kind = self.chain.read_payload(check, |check| {
                CheckKind::from_name(&check.get("kind").text())
            });
            let check = CheckCommand::unrecognised(
                kind.unwrap_or(CheckKind::Other),
                &self.chain.target(source),
            );
            effects.to_mut().push(Effect::Check(Box::new(check)));
        }
        // An edit that the tool refused changed nothing.
        let was_refused = self
            .gist(action.result)
            .is_some_and(|result| result.is_negative)
            && !action.result_may_be_anothers;
        if was_refused && !gist.is_command && !is_result_alone && action.check.is_none() {
            effects = Cow::Borrowed(&[]);
        }
        effects
    }
}
