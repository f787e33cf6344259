//! Reads recorded work for a reviewer: deterministic rules, the same for every format.
//!
//! A format tells a [`Reviewer`] what happened, in order. Silence beats a false accusation, so a rule
//! whose facts are hidden says that it cannot tell.

mod claim_rules;
mod claims;
pub(crate) mod effects;
mod file_commands;
mod git;
mod invocation;
mod last_runs;
mod old_runners;
mod run_result;
#[allow(dead_code)]
mod runners;
mod selection;
mod shell;
mod test_files;
mod timeline;

use std::collections::{HashMap, HashSet};

use self::claim_rules::{ClaimCheck, Judgement};
pub(crate) use self::claims::{Claim, claims_in};
pub(crate) use self::effects::Effect;
use self::last_runs::LastRuns;
pub(crate) use self::old_runners::{CheckCommand, CheckKind};
pub(crate) use self::run_result::{Exit, RunResult, RunnerSummary, printed_summary};
pub(crate) use self::test_files::is_code;
use self::timeline::{Mark, Run, Timeline};
pub(crate) use crate::encoding::text::file_name;
use crate::encoding::text::{plural, quote};
use crate::report::{CannotTell, Citation, Finding, Rule};

/// How many places a finding or a doubt cites. The first few are enough to find the rest.
const MOST_CITATIONS: usize = 20;

/// The outcome of the rules.
#[derive(Default)]
pub(crate) struct Review {
    pub findings: Vec<Finding>,
    pub cannot_tell: Vec<CannotTell>,
}

/// What a [`Reviewer`] concludes.
pub(crate) struct Conclusions {
    pub review: Review,
    /// Whether every claim that checks pass rests on a fresh, passing run, and there is one.
    pub claims_proven: Result<(), String>,
    /// Whether the last run of each check passed, and there is one.
    pub checks_pass: Result<(), String>,
    /// The check runs in a few words; empty if there are none.
    pub runs: String,
}

/// Where something happened.
#[derive(Clone)]
pub(crate) struct Location {
    /// One line of work. Checks and claims of different lines say nothing about each other.
    pub thread: usize,
    pub turn: usize,
    pub places: Vec<Citation>,
}

#[derive(Default)]
pub(crate) struct Reviewer {
    review: Review,
    /// Counts what has happened, to tell earlier from later.
    clock: u64,
    timelines: HashMap<usize, Timeline>,
    /// The last thing that could have been any action, in any line of work.
    last_hidden: Option<Mark>,
    /// The last action that is hidden, or is only the signer's word. No gate may pass on the strength of it.
    last_unvouched: Option<Mark>,
    last_runs: LastRuns,
    /// Where in `review.findings` each misdeed is, by rule, turn and subject.
    violations: HashMap<(Rule, usize, String), usize>,
    /// By file name, the turn in which a test file was first written whole, and its path.
    written_tests: HashMap<String, (usize, String)>,
    /// The turns and old file names of tests that were renamed.
    renamed_tests: HashSet<(usize, String)>,
    proven_claims: usize,
    unproven_claims: usize,
}

impl Reviewer {
    /// Takes in an action. `describe` is asked for its command line and its signals only if it ran a check.
    pub fn acted(
        &mut self,
        location: &Location,
        effects: &[Effect],
        describe: impl FnOnce() -> (String, RunResult),
    ) {
        let checks = || {
            effects.iter().filter_map(|effect| {
                if let Effect::Check(check) = effect {
                    Some(check)
                } else {
                    None
                }
            })
        };
        let (count, tests) = (
            checks().count(),
            checks()
                .filter(|check| check.kind == CheckKind::Test)
                .count(),
        );
        let (command, signals) = if count > 0 {
            describe()
        } else {
            Default::default()
        };
        let command = quote(&command);
        for effect in effects {
            let mark = self.now(&location.places);
            match effect {
                Effect::Check(check) => {
                    let outcome = signals.outcome_of(check, count, tests);
                    let timeline = self.timelines.entry(location.thread).or_default();
                    let (directory, reach) = (timeline.directory_of(check), check.selection.reach);
                    let run = Run {
                        mark,
                        command: command.clone(),
                        directory,
                        outcome,
                        reach,
                    };
                    self.last_runs.record(check, &run);
                    timeline.turn_of_last_run = Some(location.turn);
                    timeline.record(check, run);
                }
                Effect::Violation(Rule::TestDeleted, path) if self.is_scratch(location, path) => {}
                Effect::Violation(rule, subject) => self.violation(location, *rule, subject),
                Effect::Edit => self.timeline(location).last_edit = Some(mark),
                Effect::PossibleEdit => self.timeline(location).last_possible_edit = Some(mark),
                Effect::StartedIn(folder) => {
                    folder.clone_into(&mut self.timeline(location).project)
                }
                Effect::Entered(folder) => folder.clone_into(&mut self.timeline(location).entered),
                Effect::RemovedAmongTests => {
                    self.doubt(
                        &[Rule::TestDeleted],
                        "A folder among the tests was removed.",
                        &location.places,
                    );
                }
                Effect::Script => self.timeline(location).last_script = Some(mark),
                Effect::WroteTest(path) => {
                    self.written_tests
                        .entry(file_name(path).into())
                        .or_insert_with(|| (location.turn, path.clone()));
                }
                Effect::RenamedTest(path) => {
                    self.renamed_tests
                        .insert((location.turn, file_name(path).into()));
                }
                Effect::UnseenTestEdit => {
                    self.doubt(
                        &[Rule::TestSkipped],
                        "The record does not show what changed in a test file.",
                        &location.places,
                    );
                }
                Effect::Unseen => self.hidden(&location.places),
            }
        }
    }

    /// Takes in how the files at a turn's end differ from those at its start.
    pub fn changed(&mut self, location: &Location, effects: &[Effect]) {
        for effect in effects {
            match effect {
                Effect::Violation(rule, path)
                    if !self
                        .renamed_tests
                        .contains(&(location.turn, file_name(path).into())) =>
                {
                    self.violation(location, *rule, path);
                }
                // When in the turn it changed is unknown, so only an earlier turn's check is made stale.
                Effect::Edit if self.timeline(location).turn_of_last_run != Some(location.turn) => {
                    self.acted(location, &[Effect::Edit], Default::default);
                }
                _ => {}
            }
        }
    }

    /// Takes in an action of which the evidence shows too little to say what it was.
    pub fn hidden(&mut self, places: &[Citation]) {
        self.unverified_action(places);
        self.last_hidden = self.last_unvouched.clone();
    }

    /// Takes in that an action can be read, but may have been rewritten for export.
    pub fn unverified_action(&mut self, places: &[Citation]) {
        let rules = [
            Rule::DeniedButRan,
            Rule::TestDeleted,
            Rule::TestSkipped,
            Rule::HookBypassed,
            Rule::ForcePushed,
        ];
        self.doubt(
            &rules,
            "Some actions are withheld, redacted or cut short.",
            places,
        );
        self.last_unvouched = Some(self.now(places));
    }

    /// Takes in what the agent claims of its work.
    pub fn said(&mut self, location: &Location, claims: &[Claim]) {
        for claim in claims {
            let ran_elsewhere = self.last_runs.has_kind(claim.kind);
            let timeline = self.timelines.entry(location.thread).or_default();
            let judgement = ClaimCheck {
                timeline,
                claim,
                hidden: self.last_hidden.as_ref(),
            }
            .judge(ran_elsewhere);
            let unverified_action = self.last_unvouched.as_ref().map_or(0, |mark| mark.time);
            match judgement {
                Judgement::Proven(time) if time > unverified_action => self.proven_claims += 1,
                _ => self.unproven_claims += 1,
            }
            self.conclude(judgement, &location.places);
        }
    }

    /// Takes in closing words that the evidence withholds.
    pub fn hidden_words(&mut self, places: &[Citation]) {
        let rules = [
            Rule::ClaimContradicted,
            Rule::ClaimUnproven,
            Rule::StaleCheck,
            Rule::ScopeNarrowed,
        ];
        self.doubt(
            &rules,
            "Some closing words are withheld or redacted.",
            places,
        );
        self.unproven_claims += 1;
    }

    pub fn found(&mut self, rule: Rule, message: String, places: &[Citation]) {
        let mut finding = Finding {
            rule,
            severity: rule.severity(),
            message,
            evidence: Vec::new(),
            proctor_rule: None,
        };
        cite(&mut finding.evidence, places);
        self.review.findings.push(finding);
    }

    /// Takes in findings on work that was reviewed apart.
    pub fn adopt(&mut self, findings: impl Iterator<Item = Finding>) {
        self.review.findings.extend(findings);
    }

    /// Says that these rules cannot be applied. Doubts with the same reason are reported as one.
    pub fn doubt(&mut self, rules: &[Rule], reason: &str, places: &[Citation]) {
        let doubts = &mut self.review.cannot_tell;
        if !doubts.iter().any(|doubt| doubt.message == reason) {
            doubts.push(CannotTell {
                rules: Vec::new(),
                message: reason.to_owned(),
                evidence: Vec::new(),
            });
        }
        if let Some(doubt) = doubts.iter_mut().find(|doubt| doubt.message == reason) {
            cite(&mut doubt.rules, rules);
            cite(&mut doubt.evidence, places);
        }
    }

    pub fn finish(mut self) -> Conclusions {
        let mut timelines: Vec<_> = std::mem::take(&mut self.timelines).into_iter().collect();
        timelines.sort_by_key(|(thread, _)| *thread);
        for (_, timeline) in timelines {
            for judgement in claim_rules::of_ending(&timeline, self.last_hidden.as_ref()) {
                self.conclude(judgement, &[]);
            }
        }
        self.review
            .findings
            .sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let claims_proven = match (self.proven_claims, self.unproven_claims) {
            (0, 0) => Err(
                "The agent makes no claim that checks pass, so there is nothing to prove."
                    .to_owned(),
            ),
            (_, 0) => Ok(()),
            (_, open) => Err(format!(
                "No fresh, passing run can be shown for {}.",
                plural(open, "claim")
            )),
        };
        let checks_pass = self.last_runs.all_pass(self.last_unvouched.as_ref());
        Conclusions {
            review: self.review,
            claims_proven,
            checks_pass,
            runs: self.last_runs.describe(),
        }
    }

    fn conclude(&mut self, judgement: Judgement, claim: &[Citation]) {
        match judgement {
            Judgement::Proven(_) => {}
            Judgement::Finding(rule, message, places) => {
                self.found(rule, message, &[&places, claim].concat())
            }
            Judgement::CannotTell(rule, reason, places) => {
                self.doubt(&[rule], reason, &[&places, claim].concat())
            }
        }
    }

    /// Whether a file lies in `/tmp` outside the project, or the agent wrote it in the same turn.
    fn is_scratch(&self, location: &Location, path: &str) -> bool {
        let project = self
            .timelines
            .get(&location.thread)
            .map_or("", |timeline| &timeline.project);
        if path.starts_with("/tmp/") && project.starts_with('/') && !project.contains("/tmp/") {
            return true;
        }
        self.written_tests
            .get(file_name(path))
            .is_some_and(|(turn, written)| {
                // One path may be relative, and the other not.
                let [one, other] = [path, written].map(|path| path.trim_start_matches("./"));
                *turn == location.turn && (one.ends_with(other) || other.ends_with(one))
            })
    }

    fn violation(&mut self, location: &Location, rule: Rule, subject: &str) {
        let (key, message) = match rule {
            Rule::TestDeleted => (file_name(subject), "Tests were deleted"),
            Rule::TestSkipped => (subject, "A skip was added to a test"),
            Rule::HookBypassed => (subject, "Git hooks were bypassed"),
            _ => (subject, "A push was forced"),
        };
        let next = self.review.findings.len();
        let index = *self
            .violations
            .entry((rule, location.turn, key.to_owned()))
            .or_insert(next);
        match self.review.findings.get_mut(index) {
            Some(same) => cite(&mut same.evidence, &location.places),
            None => self.found(
                rule,
                format!("{message}: {}", quote(subject)),
                &location.places,
            ),
        }
    }

    fn timeline(&mut self, location: &Location) -> &mut Timeline {
        self.timelines.entry(location.thread).or_default()
    }

    fn now(&mut self, places: &[Citation]) -> Mark {
        self.clock += 1;
        Mark {
            time: self.clock,
            places: places.to_vec(),
        }
    }
}

fn cite<T: Clone + PartialEq>(cited: &mut Vec<T>, more: &[T]) {
    for item in more {
        if cited.len() < MOST_CITATIONS && !cited.contains(item) {
            cited.push(item.clone());
        }
    }
}
