//! Tells the reviewer what a chain records.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::{clip, quote};
use perito_evidence::formats::testigo::statement::StatementHeader;
use perito_review::{
    CallFacts, CannotTell, Conclusions, Effect, Exit, Location, ReviewedCall, Reviewer,
    StartedCall, effects_of_recorded_action, is_test_source, tests_part_of,
};
use perito_session::testigo::payload::{self, ActionPart};

use super::action::Action;
use super::approvals::Approvals;
use super::background::{self, BackgroundEnd};
use super::chain::Chain;
use super::event_summary::{EventKind, IdHash};
use super::producer_verdicts::ProducerVerdicts;
use super::results::{ActionDetails, EntryDetails};
use super::turns::{EntryKind, Turns};
use crate::report::story::{Actor, Assurance};
use crate::report::{Citation, Rule};

pub(crate) fn review(
    chain: &Chain,
    header: Option<&StatementHeader>,
    turns: &Turns,
) -> (Conclusions, Approvals) {
    let background_ends = background::ends(chain);
    let mut own_work = ChainReview::new(chain, &background_ends);
    let mut other_cases = ChainReview::new(chain, &background_ends);
    let other_threads = threads_of_other_cases(chain, header, turns);
    follow(
        turns,
        &mut own_work,
        Some((&other_threads, &mut other_cases)),
    );
    if let Some(header) = header {
        own_work.check_reaches_head(header);
    }
    // What went wrong in another case is worth knowing, but its passes and approvals are not this packet's.
    for finding in other_cases.finish(turns).0.review.findings {
        let message = format!("{}, in another case", finding.message);
        let findings = &mut own_work.reviewer.findings;
        let position =
            findings.add_with_severity(finding.rule, finding.severity, message, &finding.evidence);
        if !finding.is_open() {
            findings.mend(position, &[]);
        }
    }
    own_work.finish(turns)
}

/// Reviews the events of one change, which `turns` has chosen.
pub(super) fn review_change(chain: &Chain, turns: &Turns, reviewer: Reviewer) -> Conclusions {
    let background_ends = background::ends(chain);
    let mut work = ChainReview {
        reviewer,
        ..ChainReview::new(chain, &background_ends)
    };
    follow(turns, &mut work, None);
    work.finish(turns).0
}

/// Gives each entry to its review. `others` takes those of some lines of work.
fn follow<'a>(
    turns: &Turns,
    own_work: &mut ChainReview<'a>,
    mut others: Option<(&HashSet<usize>, &mut ChainReview<'a>)>,
) {
    let chain: &Chain = own_work.chain;
    for (entry, details) in turns
        .entries
        .iter()
        .zip(EntryDetails::of_each(chain, &turns.entries))
    {
        let thread = turns.turns.get(entry.turn).map_or(0, |turn| turn.thread);
        let location = |positions: &[usize]| Location {
            thread,
            turn: entry.turn,
            places: positions
                .iter()
                .map(|position| chain.cite(*position))
                .collect(),
        };
        let work: &mut ChainReview<'a> = match &mut others {
            Some((threads, other_cases)) if threads.contains(&thread) => other_cases,
            _ => own_work,
        };
        match &entry.kind {
            EntryKind::Action(action) => {
                work.action(action, details, &location(&action.positions()))
            }
            EntryKind::Single(position) => work.single(*position, details, &location(&[*position])),
            EntryKind::Stubs(run) => {
                for position in run.clone() {
                    own_work.stub(position);
                }
            }
        }
    }
}

/// The lines of work that a packet of one case held only as stubs, and that another file has disclosed.
fn threads_of_other_cases(
    chain: &Chain,
    header: Option<&StatementHeader>,
    turns: &Turns,
) -> HashSet<usize> {
    if chain.disclosed.is_empty() || header.is_none_or(|header| header.case.is_none()) {
        return HashSet::new();
    }
    let was_shown = |position: usize| {
        chain
            .disclosed
            .get(&position)
            .is_none_or(|(_, was)| *was != Assurance::Stub)
    };
    let mut threads: HashSet<usize> = turns.turns.iter().map(|turn| turn.thread).collect();
    for entry in &turns.entries {
        let is_own = match &entry.kind {
            EntryKind::Action(action) => action.parts().any(was_shown),
            EntryKind::Single(position) => was_shown(*position),
            EntryKind::Stubs(_) => false,
        };
        if is_own && let Some(turn) = turns.turns.get(entry.turn) {
            threads.remove(&turn.thread);
        }
    }
    threads
}

/// The text of the test files that the agent read before it changed them, as far as the record has it.
fn test_sources(chain: &Chain, turns: &Turns) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    let mut edited: HashSet<String> = HashSet::new();
    for action in turns.actions() {
        let Some(source) = action.source(chain) else {
            continue;
        };
        let target: String = chain.target(source);
        let runs_a_check: bool = action.runs_check(chain);
        if runs_a_check || !may_show_tests(&target) {
            continue;
        }
        if action.has_effect(chain, Effect::is_edit) {
            edited.insert(target);
        } else if let Some(result) = action.result.filter(|_| !edited.contains(&target)) {
            texts.push(tests_part_of(&target, &chain.result(result).output).to_owned());
        }
    }
    texts
}

/// Whether a command or a path names a file with tests.
pub(super) fn may_show_tests(target: &str) -> bool {
    target.split(' ').take(16).any(is_test_source)
}

/// Adds the commands or files that a doubt is about to its message.
fn name_subjects(chain: &Chain, doubt: &mut CannotTell) {
    let mut subjects: Vec<String> = Vec::new();
    for place in &doubt.evidence {
        let Citation::Seq(seq) = place else { continue };
        let is_an_action = |position: &usize| {
            chain
                .summary(*position)
                .is_some_and(|summary| summary.keys.target.is_some())
        };
        let Some(position) = chain.position(*seq).filter(is_an_action) else {
            continue;
        };
        let target: String = chain.target(position);
        let patched_file = target
            .lines()
            .find_map(|line| line.strip_prefix("*** ")?.split_once(" File: "));
        let subject: &str =
            patched_file.map_or(target.lines().next().unwrap_or_default(), |(_, path)| path);
        let subject: String = quote(&clip(subject, 70));
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    let is_a_gap = |position: &usize| {
        chain
            .summary(*position)
            .is_some_and(|summary| summary.kind == EventKind::Gap)
    };
    let mut positions = doubt.evidence.iter().filter_map(|place| match place {
        Citation::Seq(seq) => chain.position(*seq),
        _ => None,
    });
    if let Some(gap) = positions.find(is_a_gap) {
        let detail: String = chain.read(gap, |line| {
            clip(&payload::gap_detail(line.payload), 100).into_owned()
        });
        doubt.message += &format!(" {detail}");
    } else if let Some(last) = subjects.last() {
        let more: &str = if subjects.len() > 1 {
            " and others"
        } else {
            ""
        };
        doubt.message += &format!(" See {last}{more}.");
    }
}

struct ChainReview<'a> {
    chain: &'a Chain,
    reviewer: Reviewer,
    approvals: Approvals,
    verdicts: ProducerVerdicts,
    background_ends: &'a HashMap<IdHash, BackgroundEnd>,
    /// The calls whose checks went on in the background, and whose end is still to come.
    running: HashMap<IdHash, (StartedCall, Vec<Effect>)>,
}

impl<'a> ChainReview<'a> {
    fn new(chain: &'a Chain, background_ends: &'a HashMap<IdHash, BackgroundEnd>) -> Self {
        Self {
            chain,
            reviewer: Reviewer::default(),
            approvals: Approvals::default(),
            verdicts: ProducerVerdicts::default(),
            background_ends,
            running: HashMap::new(),
        }
    }

    fn finish(mut self, turns: &Turns) -> (Conclusions, Approvals) {
        self.verdicts
            .report(self.chain, &mut self.reviewer.findings);
        let mut conclusions: Conclusions =
            self.reviewer.finish(&|| test_sources(self.chain, turns));
        for doubt in &mut conclusions.review.cannot_tell {
            name_subjects(self.chain, doubt);
        }
        (conclusions, self.approvals)
    }

    /// An export of the whole ledger that stops before its own head withholds the end of the work.
    fn check_reaches_head(&mut self, header: &StatementHeader) {
        let last = self.chain.events.len().saturating_sub(1);
        let (None, Some(head)) = (&header.case, header.ledger_head) else {
            return;
        };
        if head > self.chain.seq(last) {
            let place = [self.chain.cite(last)];
            let message = format!(
                "This export of the whole ledger stops at {}, before its own head, #{head}",
                self.chain.cite(last)
            );
            self.reviewer
                .findings
                .add(Rule::EventsWithheld, message, &place);
            self.reviewer.hidden(&place);
            self.approvals
                .not_allowed
                .push(Citation::Seq(self.chain.seq(last) + 1));
        }
    }

    fn stub(&mut self, position: usize) {
        let place = self.chain.cite(position);
        let kind = self
            .chain
            .summary(position)
            .map(|summary| summary.kind)
            .unwrap_or_default();
        let may_be_an_action =
            kind.is_part_of_action() || matches!(kind, EventKind::Gap | EventKind::Unstated);
        if may_be_an_action || kind == EventKind::AgentAction {
            self.approvals.not_allowed.push(place.clone());
        }
        let places = [place];
        if may_be_an_action
            || matches!(
                kind,
                EventKind::BackgroundResult | EventKind::AgentAction | EventKind::Rewind
            )
        {
            self.reviewer.hidden(&places);
        }
        if matches!(kind, EventKind::TurnEnd | EventKind::Unstated) {
            self.reviewer.hidden_words(&places);
        }
    }

    fn single(&mut self, position: usize, details: EntryDetails, location: &Location) {
        let chain = self.chain;
        let Some(summary) = chain.summary(position) else {
            return;
        };
        match summary.kind {
            EventKind::Prompt => {
                self.reviewer.prompted(
                    location.thread,
                    summary.folder.as_deref().unwrap_or_default(),
                    Some(&*chain.words(position)).filter(|_| summary.actor != Some(Actor::System)),
                );
                if matches!(details, EntryDetails::PastedRun) {
                    self.take_effects(
                        &[Effect::UnknownProgram {
                            is_named_like_a_check: true,
                        }],
                        location,
                    );
                }
            }
            EventKind::TurnEnd => self.turn_end(position, details, location),
            EventKind::BackgroundResult => {
                self.background_result(position, summary.keys.tool_use, location)
            }
            EventKind::Commit => chain.read_payload(position, |payload| {
                let commit = payload::Commit(payload);
                if let Some(origin) = commit.origin() {
                    self.reviewer.committed(&origin, &commit.replaced());
                }
            }),
            EventKind::Seal => self.take_tree(position, location),
            EventKind::Gap => {
                self.reviewer.hidden(&location.places);
                self.approvals.not_allowed.push(chain.cite(position));
            }
            EventKind::AgentAction => {
                let effects = chain.read_payload(position, |payload| {
                    let part = ActionPart::of(payload);
                    let (action, is_cut) = part.action();
                    effects_of_recorded_action(&part.tool, &action, is_cut, &[])
                });
                self.take_effects(&effects, location);
                self.approvals.not_allowed.push(chain.cite(position));
            }
            EventKind::Rewind if chain.entry(position).is_some() => {
                self.take_effects(&[Effect::possible_edit("", "a rewind")], location)
            }
            EventKind::Rewind => self.take_effects(&[Effect::edit_under("")], location),
            EventKind::Verdict(_) if summary.is_blank => {
                self.reviewer.findings.cannot_tell(
                    &[Rule::ProducerFlagged],
                    "A verdict of the producer's is redacted.",
                    &location.places,
                );
            }
            EventKind::Verdict(source) => {
                self.verdicts
                    .take_verdict(chain, position, location.thread, source)
            }
            EventKind::VerdictDecision(source) => {
                self.verdicts
                    .take_decision(chain, position, location.thread, source)
            }
            _ => {}
        }
    }

    fn take_effects(&mut self, effects: &[Effect], location: &Location) {
        let action = ReviewedCall {
            effects,
            facts: &CallFacts::default(),
            folder: None,
            tree: None,
            has_succeeded: true,
        };
        self.reviewer.acted(location, &action);
    }

    fn take_tree(&mut self, position: usize, location: &Location) {
        if let Some(tree) = self.chain.tree(position) {
            self.reviewer.saw_tree(location, tree);
        }
    }

    fn turn_end(&mut self, position: usize, details: EntryDetails, location: &Location) {
        if let EntryDetails::TurnEnd { changes, words } = details {
            self.reviewer.changed(location, changes.into_iter());
            self.take_tree(position, location);
            self.reviewer.said(location, &words);
        }
        if !self.chain.is_reliable(position) {
            self.reviewer.hidden_words(&location.places);
        }
    }

    fn background_result(&mut self, position: usize, call_id: Option<IdHash>, location: &Location) {
        if let Some(call_id) = call_id
            && let Some(end) = self.background_ends.get(&call_id)
            && end.position == position
            && let Some((mut call, effects)) = self.running.remove(&call_id)
        {
            // The recorder gives a state here only if the tree stayed as it was while the command ran.
            call.tree = self.chain.tree(position).cloned();
            if let Some(folder) = self
                .chain
                .summary(position)
                .and_then(|summary| summary.folder.as_deref())
            {
                self.reviewer.correct_folder(&mut call, folder);
            }
            let facts = CallFacts::read(&effects, &end.result(self.chain));
            self.reviewer
                .finished_in_background(&call, location, &effects, &facts);
        }
    }

    fn action(&mut self, action: &Action, details: EntryDetails, location: &Location) {
        let chain = self.chain;
        let has_run = self
            .approvals
            .judge(chain, action, location, &mut self.reviewer.findings);
        if let Some(stub) = action.withheld_call {
            let message = "A result is shown, but the call before it is a stub".to_owned();
            let places = [&[chain.cite(stub)], &location.places[..]].concat();
            self.reviewer
                .findings
                .add(Rule::EventsWithheld, message, &places);
        }
        let Some(source) = action.source(chain).filter(|_| has_run) else {
            return;
        };
        let Some(summary) = chain.summary(source) else {
            return;
        };
        if !chain.is_reliable(source) {
            self.reviewer.unverified_action(&location.places);
        }
        let details = match details {
            EntryDetails::Action(details) => *details,
            _ => ActionDetails {
                effects: None,
                facts: Default::default(),
            },
        };
        let effects = details.effects.as_deref().unwrap_or(&summary.effects);
        let exit = action.exit(chain);
        let folder_in_result = action
            .result
            .and_then(|position| chain.summary(position)?.folder.as_deref());
        let call = self.reviewer.acted(
            location,
            &ReviewedCall {
                effects,
                facts: &details.facts,
                folder: folder_in_result.or(summary.folder.as_deref()),
                tree: action.result.and_then(|position| chain.tree(position)),
                // A result that reports no failure is all that some producers record of a success.
                has_succeeded: exit.is_success() || exit == Exit::Unknown,
            },
        );
        if let Some(call_id) = action.keys.tool_use
            && self.background_ends.contains_key(&call_id)
        {
            self.running.insert(call_id, (call, effects.to_vec()));
        }
    }
}
