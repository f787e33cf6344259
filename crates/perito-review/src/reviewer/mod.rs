//! Follows the work in order, and applies every rule and condition to it.

mod effects;
mod runs;

use std::collections::{BTreeMap, BTreeSet};

use perito_session::TreeState;

use crate::changes::{ChangedPath, Changes};
use crate::checkouts::OtherCheckouts;
use crate::claim_check::{ClaimCheck, Judgement};
use crate::claim_history::{ClaimHistory, JudgedClaim, SaidClaim};
use crate::claims::{Claim, ClosingWords, Subject};
use crate::conditions;
use crate::effect::Effect;
use crate::facts::RunLog;
use crate::finding::Citation;
use crate::findings::{Findings, Review};
use crate::git_history::GitHistory;
use crate::location::{Location, Mark};
use crate::not_met::Condition;
use crate::paths::{self, Place};
use crate::red_to_green::TestSources;
use crate::rules::Rule;
use crate::rules::{self, Needs};
use crate::run_counts::RunCounts;
use crate::run_result::CallFacts;
use crate::runs::Run;
use crate::test_history::{Source, TestHistory};
use crate::tests_state::Tests;
use crate::timeline::Timeline;
use crate::trace::{Delivery, Trace};

/// What a [`Reviewer`] concludes.
pub struct Conclusions {
    pub review: Review,
    pub proven: Condition,
    pub checks: Condition,
    pub tested: Condition,
    pub tests: Tests,
    pub claims: Vec<JudgedClaim>,
    pub changes: Vec<ChangedPath>,
    /// The check runs in a few words. It is empty if there are none.
    pub runs: String,
    /// Whether any file but prose changed.
    pub has_edited_code: bool,
    /// The runs that no later run has replaced, oldest first.
    pub standing_runs: Vec<Run>,
    /// It is empty unless the review is to be published.
    pub run_log: RunLog,
    pub trace: Trace,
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
    prompted_at: u64,
    other_checkouts: OtherCheckouts,
    /// When the work's own edits were last put in git's stash, and when they came back.
    stashed: Option<(u64, Option<u64>)>,
    /// The runs since then. They are of other code, unless the edits never come back.
    runs_while_stashed: Vec<Run>,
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
    changes: Changes,
    /// The fingerprint of the changes when tests last passed.
    code_at_last_pass: Option<u64>,
    git: GitHistory,
    /// The top-level folders and files in which tests have been seen.
    places_of_tests: BTreeSet<String>,
    /// The deepest folder that holds every edited file but prose.
    edited_folder: Option<String>,
    run_counts: RunCounts,
    run_log: RunLog,
    trace: Trace,
    claims: ClaimHistory,
}

impl Reviewer {
    /// One that also keeps what [`Facts::of`](crate::Facts::of) needs.
    pub fn for_publishing() -> Self {
        Self {
            findings: Findings::for_publishing(),
            ..Self::default()
        }
    }

    /// Takes in a prompt that was given in this folder. It has no `request` if a program wrote it: an agent
    /// cannot allow a change by asking its own subagent for it.
    pub fn prompted(&mut self, thread: usize, folder: &str, request: Option<&str>) {
        if let Some(text) = request {
            self.tests.outcomes.is_change_requested =
                rules::expectation_changed::is_requested_in(text);
        }
        let thread = self.threads.entry(thread).or_default();
        thread.prompted_at = self.clock;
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
        self.git.settle(&mut self.findings);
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
        for commit in &action.facts.commits {
            let delivery = Delivery::Commit(commit.clone());
            self.trace
                .deliveries
                .push((location.places.clone(), delivery));
        }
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
        self.git.call_ended();
        if action.facts.hooks_changed_files {
            let mark: Mark = self.now(&location.places);
            self.take_possible_edit("", "a hook", &call, mark);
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
        for effect in effects {
            let mark = self.now(&location.places);
            if ran_a_check && let Effect::Edit { path, edit, .. } = &effect {
                self.list_change(
                    &self.locate(&call, path),
                    edit,
                    Source::Snapshot,
                    &location.places,
                );
                continue;
            }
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

    /// Takes in a commit that Perito's recorder saw, with the origins of those that it replaces.
    pub fn committed(&mut self, origin: &str, replaced: &[String]) {
        self.git
            .recorded_commit(origin, replaced, &mut self.findings);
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

    /// Takes in what the agent says of its work.
    pub fn said(&mut self, location: &Location, words: &ClosingWords) {
        let mark: Mark = self.now(&location.places);
        self.tests
            .outcomes
            .said(words.admits_changed_expectation, &mut self.findings);
        for kind in &words.taken_back {
            self.claims.take_back(location.thread, *kind, mark.clone());
        }
        let thread: &Thread = self.threads.entry(location.thread).or_default();
        let has_only_talked: bool = thread.timeline.edited_at() <= thread.prompted_at
            && thread.turn_of_last_run != Some(location.turn);
        for claim in words
            .claims
            .iter()
            .filter(|claim| !(claim.is_inference && has_only_talked))
        {
            if let Some(quotations) = self.findings.quotations() {
                let clause: String = match &claim.command {
                    Some(command) if !command.is_script => format!("{} passes", command.runner),
                    Some(_) => "a script passes".to_owned(),
                    None => claim.clause.clone(),
                };
                quotations.allow(&claim.words, clause, &location.places, None);
            }
            let judgement: Judgement = self.judge(claim, location.thread);
            // Perito does not check deliveries or history in general, only where the record speaks to them.
            if claim.subject == Subject::Checks || !matches!(judgement, Judgement::Unverified) {
                self.claims.add(SaidClaim {
                    claim: claim.clone(),
                    location: location.clone(),
                    time: mark.time,
                    judgement,
                });
            }
        }
    }

    /// Compares a claim with the work so far.
    fn judge(&self, claim: &Claim, thread: usize) -> Judgement {
        let Some(Thread { timeline, .. }) = self.threads.get(&thread) else {
            return Judgement::Unverified;
        };
        let ran_elsewhere = self.all_work.runs.iter().any(|run| {
            claim.kind.is_none_or(|kind| kind == run.kind()) && claim.allows_tool_of(run)
        });
        let judgement = ClaimCheck {
            claim,
            timeline,
            hidden: self.last_hidden.as_ref(),
            ran_elsewhere,
        }
        .judge();
        match (judgement, &self.last_unverified) {
            (Judgement::Proven(run), Some(unverified)) if unverified.time >= run.time => {
                Judgement::Unverified
            }
            // The agent took its fix out to see the test fail, and put the very same lines back.
            (Judgement::Finding(Rule::ClaimContradicted, ..), _)
                if claim.subject == Subject::Checks
                    && self.code_at_last_pass == Some(self.changes.fingerprint())
                    && timeline.runs.iter().all(|run| {
                        !run.has_failed() || run.mark.time < timeline.code_edited_at()
                    }) =>
            {
                Judgement::Unverified
            }
            (judgement, _) => judgement,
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
        self.claims.hide(places);
    }

    pub fn finish(mut self, test_sources: TestSources<'_>) -> Conclusions {
        self.keep_runs_of_stashed_work();
        self.git.settle(&mut self.findings);
        let mut findings: Findings = std::mem::take(&mut self.findings);
        std::mem::take(&mut self.tests).finish(
            false,
            &self.changes,
            &|path| self.changes.is_gone(path),
            test_sources,
            &mut findings,
        );
        findings.mend_undone_edits(&self.changes);
        let (listed, proven) = std::mem::take(&mut self.claims).finish(
            |said| self.judge(&said.claim, said.location.thread),
            &mut findings,
        );
        let claims: Vec<JudgedClaim>;
        (claims, self.trace.doubts) = listed.into_iter().unzip();
        for thread in self.threads.values() {
            rules::checks_failing::judge_ending(
                &thread.timeline,
                self.last_hidden.as_ref(),
                &mut findings,
            );
        }
        let unverified = self.last_unverified.as_ref();
        let runs = conditions::standing_runs(&self.all_work);
        let code = conditions::CodeAfterLastEdit {
            timeline: &self.all_work,
            edited_folder: self.edited_folder.as_deref(),
            places_of_tests: &self.places_of_tests,
            changes: &self.changes,
        };
        let tested: Condition = conditions::tested(&runs, &code, unverified);
        let review: Review = findings.finish();
        self.trace.cite(&review);
        Conclusions {
            proven,
            checks: conditions::checks(&runs, unverified),
            tests: conditions::tests(&runs, &code, &tested, unverified),
            tested,
            claims,
            changes: self.changes.into_list(),
            runs: self.run_counts.describe(),
            standing_runs: conditions::runs_for_the_gate(runs, &self.all_work),
            run_log: self.run_log,
            has_edited_code: self.all_work.last_edit.is_some(),
            review,
            trace: self.trace,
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
