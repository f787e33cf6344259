//! Follows the work in order, and applies every rule and condition to it.

use std::collections::{BTreeMap, BTreeSet};

use perito_encoding::text::{list_some, quote};
use perito_session::TreeState;

use crate::claim_check::{ClaimCheck, Judgement};
use crate::claims::Claim;
use crate::conditions;
use crate::effect::{EditKind, Effect, Violation};
use crate::finding::Citation;
use crate::findings::{Findings, Review};
use crate::location::{Location, Mark};
use crate::not_met::{Condition, NotMet};
use crate::paths::{self, Place};
use crate::rules::{self, Needs, Rule, force_pushed};
use crate::run_counts::RunCounts;
use crate::run_result::{CallFacts, CheckResult};
use crate::runners::CheckKind;
use crate::runs::Run;
use crate::test_history::{Source, TestHistory};
use crate::timeline::{EditMark, Timeline};

/// What a [`Reviewer`] concludes.
pub struct Conclusions {
    pub review: Review,
    pub proven: Condition,
    pub checks: Condition,
    pub tested: Condition,
    /// The check runs in a few words. It is empty if there are none.
    pub runs: String,
    /// The files in the project that tool calls changed.
    pub edited_files: BTreeSet<String>,
    /// Whether any file but prose changed.
    pub has_edited_code: bool,
    /// The runs that no later run has replaced, oldest first.
    pub standing_runs: Vec<Run>,
}

/// A tool call that was not refused.
pub struct ReviewedCall<'a> {
    pub effects: &'a [Effect],
    pub facts: &'a CallFacts,
    /// The folder in which it started, if the record says.
    pub folder: Option<&'a str>,
    /// The work tree that its checks ran on, if that was recorded.
    pub tree: Option<&'a TreeState>,
    /// Whether the record shows that it succeeded. Otherwise its findings say "attempted".
    pub has_succeeded: bool,
}

/// The checks of a call that went on in the background, kept until its end is recorded.
pub struct StartedCall {
    thread: usize,
    folder: String,
    /// For each of the call's effects, the time at which it happened.
    first_time: u64,
    pub tree: Option<TreeState>,
}

/// One line of work.
#[derive(Default)]
struct Thread {
    timeline: Timeline,
    /// The project's folder, or empty if the record does not give it.
    project: String,
    /// The shell's working directory, for producers that do not record it with each call. It is set by
    /// each prompt, and by a command that is only a `cd`.
    working_directory: String,
    /// The turn of the last check run.
    turn_of_last_run: Option<usize>,
}

/// A format tells it what happened, in order, and then asks for its conclusions.
#[derive(Default)]
pub struct Reviewer {
    pub findings: Findings,
    /// Counts what has happened, to tell earlier from later.
    clock: u64,
    threads: BTreeMap<usize, Thread>,
    /// All lines of work together. Conditions go by this, since any of them can change the code.
    all_work: Timeline,
    tests: TestHistory,
    /// The last action that the evidence withholds, which could have been anything.
    last_hidden: Option<Mark>,
    /// The last action that is withheld or redacted. No condition is met on the strength of it.
    last_unverified: Option<Mark>,
    edited_files: BTreeSet<String>,
    /// The deepest folder that holds every edited file but prose.
    edited_folder: Option<String>,
    run_counts: RunCounts,
    proven_claims: usize,
    unproven_claims: usize,
    first_unproven_claims: Vec<Citation>,
}

impl Reviewer {
    /// Takes in a prompt that was given in this folder.
    pub fn prompted(&mut self, thread: usize, folder: &str) {
        let thread = self.threads.entry(thread).or_default();
        let folder = paths::join("", folder);
        if folder.is_empty() {
            return;
        }
        // A client's folder follows `cd`, so a later prompt in a subfolder is in the same project.
        if thread.project.is_empty() || !paths::is_within(&folder, &thread.project) {
            thread.project.clone_from(&folder);
        }
        thread.working_directory = folder;
    }

    /// Takes in a tool call.
    pub fn acted(&mut self, location: &Location, action: &ReviewedCall<'_>) -> StartedCall {
        let thread = self.threads.entry(location.thread).or_default();
        let folder = match action.folder {
            Some(folder) => paths::join(&thread.project, folder),
            None => thread.working_directory.clone(),
        };
        let call = StartedCall {
            thread: location.thread,
            folder,
            first_time: self.clock + 1,
            tree: action.tree.cloned(),
        };
        let source = if action.has_succeeded {
            Source::Call
        } else {
            Source::Attempt
        };
        let first_check = action
            .effects
            .iter()
            .position(|effect| matches!(effect, Effect::Check(_) | Effect::Hooks(_)));
        for (position, effect) in action.effects.iter().enumerate() {
            let mark = self.now(&location.places);
            if let Some(tree) = action.tree
                && Some(position) == first_check
            {
                // Any change that this shows was made before the check, and not at the same time.
                let just_before = Mark {
                    time: mark.time - 1,
                    ..mark.clone()
                };
                self.update_timelines(&call, |timeline| timeline.saw_code(tree.code, &just_before));
            }
            self.take_effect(effect, &call, mark, location, source, action.facts);
        }
        self.record_runs(&call, location, action.effects, action.facts);
        call
    }

    /// Takes in the recorded end of a call that went on in the background. Its checks count from when
    /// they started, since they did not see later edits.
    pub fn finished_in_background(
        &mut self,
        call: &StartedCall,
        location: &Location,
        effects: &[Effect],
        facts: &CallFacts,
    ) {
        for _ in effects.iter().filter(|effect| effect.is_check()) {
            self.run_counts.remove_unfinished();
        }
        self.record_runs(call, location, effects, facts);
    }

    /// Takes in that a call ran in another folder than it said.
    pub fn correct_folder(&mut self, call: &mut StartedCall, folder: &str) {
        call.folder = paths::join(
            &self.threads.entry(call.thread).or_default().project,
            folder,
        );
    }

    /// Takes in how the files at a turn's end differ from those at its start.
    pub fn changed(&mut self, location: &Location, effects: impl Iterator<Item = Effect>) {
        let thread = self.threads.entry(location.thread).or_default();
        // The record does not say when in the turn a file changed, so only an earlier turn's run is stale.
        let ran_a_check = thread.turn_of_last_run == Some(location.turn);
        let call = StartedCall {
            thread: location.thread,
            folder: thread.project.clone(),
            first_time: self.clock,
            tree: None,
        };
        for effect in effects.filter(|effect| !(ran_a_check && effect.is_edit())) {
            let mark = self.now(&location.places);
            self.take_effect(
                &effect,
                &call,
                mark,
                location,
                Source::Snapshot,
                &CallFacts::default(),
            );
        }
    }

    /// Takes in the state of the work tree at this point.
    pub fn saw_tree(&mut self, location: &Location, tree: &TreeState) {
        let mark = self.now(&location.places);
        self.threads
            .entry(location.thread)
            .or_default()
            .timeline
            .saw_code(tree.code, &mark);
        self.all_work.saw_code(tree.code, &mark);
    }

    /// Takes in an action of which the evidence shows too little to say what it was.
    pub fn hidden(&mut self, places: &[Citation]) {
        self.unverified_action(places);
        self.last_hidden.clone_from(&self.last_unverified);
    }

    /// Takes in that an action can be read, but may have been rewritten for export.
    pub fn unverified_action(&mut self, places: &[Citation]) {
        let rules = rules::that_need(Needs::Actions);
        self.findings.cannot_tell(
            &rules,
            "Some actions are withheld, redacted or cut short.",
            places,
        );
        self.last_unverified = Some(self.now(places));
    }

    /// Takes in what the agent claims of its work.
    pub fn said(&mut self, location: &Location, claims: &[Claim]) {
        for claim in claims {
            let timeline = &self.threads.entry(location.thread).or_default().timeline;
            let ran_elsewhere = self
                .all_work
                .runs
                .iter()
                .any(|run| claim.kind.is_none_or(|kind| kind == run.kind()));
            let judgement = ClaimCheck {
                claim,
                timeline,
                hidden: self.last_hidden.as_ref(),
                ran_elsewhere,
            }
            .judge();
            let last_unverified = self.last_unverified.as_ref().map_or(0, |mark| mark.time);
            match judgement {
                Judgement::Proven(time) if time > last_unverified => self.proven_claims += 1,
                _ => self.count_unproven_claim(&location.places),
            }
            self.take_judgement(judgement, &location.places);
        }
    }

    /// Takes in closing words that the evidence withholds.
    pub fn hidden_words(&mut self, places: &[Citation]) {
        let rules = rules::that_need(Needs::ClosingWords);
        self.findings.cannot_tell(
            &rules,
            "Some closing words are withheld or redacted.",
            places,
        );
        self.count_unproven_claim(places);
    }

    pub fn finish(mut self) -> Conclusions {
        std::mem::take(&mut self.tests).finish(&mut self.findings);
        for thread in std::mem::take(&mut self.threads).into_values() {
            for judgement in
                rules::checks_failing::judge_ending(&thread.timeline, self.last_hidden.as_ref())
            {
                self.take_judgement(judgement, &[]);
            }
        }
        let proven = match (self.proven_claims, self.unproven_claims) {
            (0, 0) => Err(NotMet::NoClaim),
            (_, 0) => Ok(()),
            (_, count) => Err(NotMet::UnprovenClaims {
                count,
                place: list_some(&self.first_unproven_claims),
            }),
        };
        let unverified = self.last_unverified.as_ref();
        let runs = conditions::standing_runs(&self.all_work);
        let code = conditions::CodeAfterLastEdit {
            timeline: &self.all_work,
            edited_folder: self.edited_folder.as_deref(),
        };
        Conclusions {
            proven,
            checks: conditions::checks(&runs, unverified),
            tested: conditions::tested(&runs, &code, unverified),
            runs: self.run_counts.describe(),
            edited_files: self.edited_files,
            standing_runs: runs,
            has_edited_code: self.all_work.last_edit.is_some(),
            review: self.findings.finish(),
        }
    }

    fn take_effect(
        &mut self,
        effect: &Effect,
        call: &StartedCall,
        mark: Mark,
        location: &Location,
        source: Source,
        facts: &CallFacts,
    ) {
        match effect {
            Effect::Check(_) => {}
            Effect::Hooks(_) => {
                self.update_timelines(call, |timeline| timeline.last_hooks = Some(mark.clone()))
            }
            Effect::UnknownProgram {
                is_named_like_a_check,
            } => {
                if *is_named_like_a_check || facts.shows_other_summary {
                    self.update_timelines(call, |timeline| {
                        timeline.last_unread_run = Some(mark.clone())
                    });
                }
            }
            Effect::Edit { path, kind } => {
                self.take_edit(self.locate(call, path), *kind, call, mark)
            }
            Effect::PossibleEdit { path, cause } => {
                // A program that runs in a scratch folder can still reach the project by its path.
                if path.is_empty() || self.locate(call, path) != Place::Scratch {
                    let edit = EditMark {
                        mark,
                        what: quote(cause),
                    };
                    self.update_timelines(call, |timeline| {
                        timeline.last_possible_edit = Some(edit.clone())
                    });
                }
            }
            Effect::Rewrite { command, .. } => self.update_timelines(call, |timeline| {
                timeline.last_rewrite = Some(mark.clone());
                timeline.last_possible_edit = Some(EditMark {
                    mark: mark.clone(),
                    what: quote(command),
                });
            }),
            Effect::Violation(violation) => {
                self.take_violation(violation, call, location, source, facts)
            }
            Effect::TestChange(change) => {
                if let Some(path) = self.locate(call, &change.path).path() {
                    self.tests
                        .record(path, &change.kind, source, location, &mut self.findings);
                }
            }
            Effect::Entered(folder) => {
                self.threads
                    .entry(call.thread)
                    .or_default()
                    .working_directory = paths::join(&call.folder, folder);
            }
            Effect::Unseen => self.hidden(&location.places),
        }
    }

    fn take_edit(&mut self, place: Place, kind: EditKind, call: &StartedCall, mark: Mark) {
        let Some(path) = place.path() else { return };
        let what = if path.is_empty() {
            "The code".to_owned()
        } else {
            quote(path)
        };
        let edit = EditMark { mark, what };
        let has_project = self
            .threads
            .get(&call.thread)
            .is_some_and(|thread| !thread.project.is_empty());
        if has_project && matches!(place, Place::Elsewhere(_)) {
            // The file may be in another checkout, or be one of the project's under another name.
            if kind != EditKind::Prose {
                self.update_timelines(call, |timeline| {
                    timeline.last_possible_edit = Some(edit.clone())
                });
            }
            return;
        }
        self.update_timelines(call, |timeline| timeline.record_edit(kind, edit.clone()));
        if kind != EditKind::Prose {
            let folder = self.edited_folder.get_or_insert_with(|| path.to_owned());
            while !folder.is_empty() && !paths::is_within(path, folder) {
                folder.truncate(folder.rfind('/').unwrap_or(0));
            }
        }
        if !path.is_empty() && !self.edited_files.contains(path) {
            self.edited_files.insert(path.to_owned());
        }
    }

    fn take_violation(
        &mut self,
        violation: &Violation,
        call: &StartedCall,
        location: &Location,
        source: Source,
        facts: &CallFacts,
    ) {
        let place = self.locate(call, &violation.path);
        let kind = match violation.kind {
            force_pushed::FORCED_WITH_LEASE if facts.forced_default_branch => force_pushed::FORCED,
            kind => kind,
        };
        // An experiment in a scratch repository is no finding, but a push from there reaches a real remote.
        let subject = match (&violation.command, place.path()) {
            (Some(command), _) if kind.rule == Rule::ForcePushed => command,
            (_, None) => return,
            (Some(command), Some(_)) => command,
            (None, Some(path)) => path,
        };
        self.findings
            .add_violation(kind, subject, source == Source::Attempt, location);
    }

    fn record_runs(
        &mut self,
        call: &StartedCall,
        location: &Location,
        effects: &[Effect],
        facts: &CallFacts,
    ) {
        for CheckResult {
            effect,
            command,
            outcome,
            passed,
            failed_tests,
        } in &facts.checks
        {
            let (folder, text, declared) = match effects.get(*effect) {
                Some(Effect::Check(check)) => {
                    (&check.folder, quote(&check.text), check.declared.as_slice())
                }
                Some(Effect::Hooks(hooks)) => (
                    &hooks.folder,
                    format!("a hook of {}", quote(&hooks.text)),
                    [].as_slice(),
                ),
                _ => continue,
            };
            let place = self.locate(call, folder);
            let Some(folder) = place.path() else { continue };
            // The recorder knows the work tree, so a run elsewhere is known to be of other code.
            if call.tree.is_some() && matches!(place, Place::Elsewhere(_)) {
                let mark = Mark {
                    time: call.first_time + *effect as u64,
                    places: location.places.clone(),
                };
                self.update_timelines(call, |timeline| {
                    timeline.last_unread_run = Some(mark.clone())
                });
                continue;
            }
            let mut command = command.clone();
            let declared = declared.iter().find(|declared| declared.folder == folder);
            if command.kind == CheckKind::Other
                && let Some(declared) = declared
            {
                command.kind = declared.kind;
            }
            // An absolute path names the same tests as the relative one.
            for part in command
                .selection
                .parts
                .iter_mut()
                .filter(|part| part.starts_with('/'))
            {
                if let (Place::Project(relative), true) =
                    (self.locate(call, part), folder.is_empty())
                {
                    *part = relative;
                }
            }
            let run = Run {
                mark: Mark {
                    time: call.first_time + *effect as u64,
                    places: location.places.clone(),
                },
                command,
                text,
                typed: match effects.get(*effect) {
                    Some(Effect::Check(check)) if !check.text.ends_with('…') => {
                        Some(check.text.clone())
                    }
                    _ => None,
                },
                is_unresolved: false,
                folder: folder.to_owned(),
                outcome: *outcome,
                passed: *passed,
                failed_tests: failed_tests.clone(),
                declared_as: declared.map(|declared| declared.text.clone()),
                is_test_by_policy_alone: declared.is_some_and(|declared| !declared.is_known_test),
                tree: call.tree.clone(),
            };
            self.run_counts.add(&run);
            self.tests
                .note_failures(failed_tests.iter(), &facts.failed_assertions);
            self.threads
                .entry(call.thread)
                .or_default()
                .turn_of_last_run = Some(location.turn);
            self.update_timelines(call, |timeline| timeline.runs.record(run.clone()));
        }
    }

    fn take_judgement(&mut self, judgement: Judgement, claim_places: &[Citation]) {
        match judgement {
            Judgement::Proven(_) => {}
            Judgement::Finding(rule, message, places) => {
                self.findings
                    .add(rule, message, &[&places, claim_places].concat())
            }
            Judgement::CannotTell(rule, reason, places) => {
                self.findings
                    .cannot_tell(&[rule], reason, &[&places, claim_places].concat())
            }
        }
    }

    fn count_unproven_claim(&mut self, places: &[Citation]) {
        self.unproven_claims += 1;
        if self.first_unproven_claims.len() < 6
            && self.first_unproven_claims.last() != places.first()
        {
            self.first_unproven_claims.extend(places.first().cloned());
        }
    }

    fn locate(&self, call: &StartedCall, path: &str) -> Place {
        let project = self
            .threads
            .get(&call.thread)
            .map_or("", |thread| &thread.project);
        // Any other folder, even one inside the project, may belong to another work tree.
        if call.folder == project
            && let Some(rest) = path.strip_prefix(paths::GIT_TOP)
        {
            return paths::locate(&format!("{}{rest}", paths::PROJECT_FOLDER), project);
        }
        paths::locate(&paths::join(&call.folder, path), project)
    }

    fn update_timelines(&mut self, call: &StartedCall, mut update: impl FnMut(&mut Timeline)) {
        update(&mut self.threads.entry(call.thread).or_default().timeline);
        update(&mut self.all_work);
    }

    fn now(&mut self, places: &[Citation]) -> Mark {
        self.clock += 1;
        Mark {
            time: self.clock,
            places: places.to_vec(),
        }
    }
}
