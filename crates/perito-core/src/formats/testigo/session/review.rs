//! Tells the reviewer what a chain records.

use std::borrow::Cow;
use std::collections::HashSet;

use super::approvals::Approvals;
use super::results::EntryResults;
use super::turns::{Action, EntryKind, Turns};
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::{EventKind, EventSummary};
use crate::formats::testigo::payload::ToolInput;
use crate::formats::testigo::statement::StatementHeader;
use crate::report::story::Assurance;
use crate::report::{Citation, Finding, Rule};
use crate::review::{CheckCommand, CheckKind, Conclusions, Effect, Location, Reviewer, RunResult};

pub(crate) fn review(
    chain: &Chain,
    header: Option<&StatementHeader>,
    grouping: &Turns,
) -> (Conclusions, Approvals) {
    let (mut walk, mut other_cases) = (Walk::new(chain), Walk::new(chain));
    let other_threads = threads_of_other_cases(chain, header, grouping);
    for (entry, details) in grouping
        .entries
        .iter()
        .zip(EntryResults::of_each(chain, &grouping.entries))
    {
        let thread = grouping.turns.get(entry.turn).map_or(0, |turn| turn.thread);
        let location = |positions: &[usize]| Location {
            thread,
            turn: entry.turn,
            places: positions.iter().map(|at| chain.cite(*at)).collect(),
        };
        let is_stub = matches!(entry.kind, EntryKind::Stubs(_));
        let walk = if other_threads.contains(&thread) && !is_stub {
            &mut other_cases
        } else {
            &mut walk
        };
        match &entry.kind {
            EntryKind::Action(action) => {
                walk.action(action, details.signals, &location(&action.positions()))
            }
            EntryKind::Single(position) => {
                walk.single(*position, &details, &location(&[*position]))
            }
            EntryKind::Stubs(run) => run.clone().for_each(|position| walk.stub(position)),
        }
    }
    let last = chain.events.len().saturating_sub(1);
    let head = header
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
    chain: &Chain,
    header: Option<&StatementHeader>,
    grouping: &Turns,
) -> HashSet<usize> {
    if chain.disclosed.is_empty() || header.is_none_or(|header| header.case.is_none()) {
        return HashSet::new();
    }
    let was_shown = |position: &usize| {
        chain
            .disclosed
            .get(position)
            .is_none_or(|(_, was)| *was != Assurance::Stub)
    };
    let shown = grouping.entries.iter().filter(|entry| match &entry.kind {
        EntryKind::Action(action) => action.positions().iter().any(was_shown),
        EntryKind::Single(position) => was_shown(position),
        EntryKind::Stubs(_) => false,
    });
    let own: HashSet<_> = shown
        .filter_map(|entry| grouping.turns.get(entry.turn))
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

    fn summary(&self, position: Option<usize>) -> Option<&'a EventSummary> {
        self.chain.summary(position?)
    }

    fn stub(&mut self, position: usize) {
        let place = [self.chain.cite(position)];
        let kind = self
            .summary(Some(position))
            .map(|summary| summary.kind)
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

    fn single(&mut self, position: usize, details: &EntryResults, location: &Location) {
        let Some(summary) = self.chain.summary(position) else {
            return;
        };
        match summary.kind {
            EventKind::Prompt => self
                .reviewer
                .acted(location, &summary.effects, Default::default),
            EventKind::TurnEnd => self.turn_end(position, details, location),
            EventKind::AgentAction => self.approvals.not_allowed.push(self.chain.cite(position)),
            _ => {}
        }
    }

    fn turn_end(&mut self, position: usize, details: &EntryResults, location: &Location) {
        self.reviewer.changed(location, &details.changes);
        self.reviewer.said(location, &details.claims);
        if !self.chain.is_proven(position) {
            self.reviewer.hidden_words(&location.places);
        }
    }

    fn action(&mut self, action: &Action, signals: RunResult, location: &Location) {
        let ran = self
            .approvals
            .judge(self.chain, action, location, &mut self.reviewer);
        if let Some(stub) = action.withheld_call {
            let message = "A result is shown, but the call before it is a stub".to_owned();
            self.reviewer.found(
                Rule::EventsWithheld,
                message,
                &[&[self.chain.cite(stub)], &location.places[..]].concat(),
            );
        }
        // The first event that says what was done. Producers cut a command short in different places.
        let telling = [action.call, action.request, action.result, action.check]
            .into_iter()
            .flatten();
        let source = telling.clone().find(|at| {
            self.summary(Some(*at))
                .is_some_and(|summary| summary.keys.target.is_some())
        });
        let Some(source) = source.or(telling.min()).filter(|_| ran) else {
            return;
        };
        let effects = self.effects(action, source);
        if !self.chain.is_proven(source) {
            self.reviewer.unverified_action(&location.places);
        }
        let chain = self.chain;
        let is_vouched = action
            .positions()
            .into_iter()
            .all(|position| self.chain.is_proven(position));
        self.reviewer.acted(location, &effects, || {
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
        let Some(summary) = self
            .summary(Some(source))
            .filter(|summary| !summary.is_blank)
        else {
            return vec![Effect::Unseen].into();
        };
        let mut effects = Cow::Borrowed(&*summary.effects);
        let is_result_alone = summary.keys.target.is_none() && Some(source) == action.result;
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
            .summary(action.result)
            .is_some_and(|result| result.is_negative)
            && !action.result_may_be_anothers;
        if was_refused && !summary.is_command && !is_result_alone && action.check.is_none() {
            effects = Cow::Borrowed(&[]);
        }
        effects
    }
}
