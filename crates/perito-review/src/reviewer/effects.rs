//! Takes in each effect of a call, apart from its check runs.

use perito_encoding::text::quote;

use super::{Reviewer, StartedCall};
use crate::changes::{CitedLines, FileEdit};
use crate::effect::{EditKind, Effect, Role, Violation};
use crate::facts::without_values;
use crate::finding::{Citation, Severity};
use crate::git_history::GitStep;
use crate::languages::{ANY, LANGUAGES};
use crate::location::{Location, Mark};
use crate::paths::{self, Place};
use crate::rules::{Rule, force_pushed, hook_bypassed};
use crate::run_result::CallFacts;
use crate::shell::words_of;
use crate::test_files;
use crate::test_history::{Source, Step};
use crate::timeline::{EditMark, Push};
use crate::trace::{Delivery, TracedEdit, TracedEditKind};

impl Reviewer {
    pub(super) fn take_effect(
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
            Effect::Edit {
                path,
                kind,
                role,
                edit,
            } => {
                let place: Place = self.locate(call, path);
                self.list_change(&place, edit, source, &mark.places);
                let traced_kind: TracedEditKind = match kind {
                    EditKind::Prose => TracedEditKind::Prose,
                    _ if source == Source::Snapshot => TracedEditKind::Listed,
                    _ => TracedEditKind::Code,
                };
                self.trace_edit(&place, path, traced_kind, &mark);
                let changes_behaviour: bool = *kind == EditKind::Code
                    || (*kind == EditKind::Minor && test_files::is_data(path));
                if changes_behaviour && let Some(path) = place.path() {
                    let lines = edit
                        .lines
                        .iter()
                        .flat_map(|lines| lines.removed.iter().chain(&lines.added));
                    let lines = lines.copied().filter(|_| *role != Role::Product).collect();
                    self.tests.outcomes.edited(
                        *role,
                        CitedLines {
                            path: path.to_owned(),
                            lines,
                        },
                        mark.time,
                    );
                }
                let thread = self.threads.entry(call.thread).or_default();
                if *kind == EditKind::Code {
                    thread
                        .other_checkouts
                        .edited(&paths::join(&call.folder, path), &thread.project);
                    // Where the record names no folder, the project itself may be in a temporary one.
                    if place == Place::Scratch && thread.project.is_empty() {
                        self.take_possible_edit("", path, call, mark.clone());
                    }
                }
                self.take_edit(place, *kind, call, mark);
            }
            Effect::PossibleEdit { path, cause } => {
                self.take_possible_edit(path, cause, call, mark)
            }
            Effect::Rewrite { folder, command } => {
                let place: Place = self.locate(call, folder);
                self.update_timelines(call, |timeline| {
                    if source == Source::Call
                        && let Some(folder) = place.path()
                    {
                        timeline.runs.formatted(command, folder);
                    }
                    timeline.last_rewrite = Some(mark.clone());
                    timeline.last_possible_edit = Some(EditMark {
                        mark: mark.clone(),
                        what: quote(command),
                    });
                });
            }
            Effect::Violation(violation) => self.take_violation(
                violation,
                call,
                &Step {
                    source,
                    location,
                    time: mark.time,
                },
                facts,
            ),
            Effect::TestChange(change) => {
                if let Some(path) = self.locate(call, &change.path).path() {
                    let step = Step {
                        source,
                        location,
                        time: mark.time,
                    };
                    self.tests.record(path, change, &step, &mut self.findings);
                }
            }
            Effect::ReadTests(path) => self.saw_tests_in(&self.locate(call, path)),
            Effect::Git(step) => self.take_git_step(step, call, mark, source, facts),
            Effect::Said(words) => self.said(location, words),
            Effect::Entered(folder) => {
                self.threads
                    .entry(call.thread)
                    .or_default()
                    .working_directory = paths::join(&call.folder, folder);
            }
            Effect::Unseen => self.hidden(&location.places),
        }
    }

    fn trace_edit(&mut self, place: &Place, given_path: &str, kind: TracedEditKind, mark: &Mark) {
        if let Some(path) = place.path() {
            self.trace.edits.push(TracedEdit {
                places: mark.places.clone(),
                path: path.to_owned(),
                given_path: given_path.to_owned(),
                kind,
            });
        }
    }

    pub(super) fn list_change(
        &mut self,
        place: &Place,
        edit: &FileEdit,
        source: Source,
        places: &[Citation],
    ) {
        let Some(path) = place.path().filter(|path| !path.is_empty()) else {
            return;
        };
        if test_files::is_test_file(path) {
            self.saw_tests_in(place);
        }
        match source {
            Source::Snapshot => self.changes.record_listed(path, edit, places),
            // An edit that may not have happened cannot be counted on to undo another.
            Source::Attempt => self.changes.record(
                path,
                &FileEdit {
                    lines: None,
                    ..*edit
                },
                places,
            ),
            Source::Call => self.changes.record(path, edit, places),
        }
    }

    pub(super) fn saw_tests_in(&mut self, place: &Place) {
        if let Place::Project(path) = place
            && let Some(top) = path.split('/').next()
            && !self.places_of_tests.contains(top)
        {
            self.places_of_tests.insert(top.to_owned());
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
        let language = test_files::language(path).unwrap_or(&ANY);
        let is_own_code: bool = kind == EditKind::Code
            && matches!(place, Place::Project(_))
            && test_files::is_source(path)
            && !paths::is_in_nested_work_tree(path);
        self.update_timelines(call, |timeline| {
            timeline.has_edits_in_project |= is_own_code;
            timeline.record_edit(kind, language, edit.clone());
        });
        if kind != EditKind::Prose {
            let folder = self.edited_folder.get_or_insert_with(|| path.to_owned());
            while !folder.is_empty() && !paths::is_within(path, folder) {
                folder.truncate(folder.rfind('/').unwrap_or(0));
            }
        }
    }

    pub(super) fn take_possible_edit(
        &mut self,
        path: &str,
        cause: &str,
        call: &StartedCall,
        mark: Mark,
    ) {
        // A program that runs in a scratch folder can still reach the project by its path.
        if !path.is_empty() && self.locate(call, path) == Place::Scratch {
            return;
        }
        self.tests.outcomes.last_possible_edit = mark.time;
        let program: &str = cause.split(' ').next().unwrap_or_default();
        let may_bring_code = [
            "git merge",
            "git rebase",
            "git pull",
            "sed",
            "perl",
            "xargs",
        ]
        .iter()
        .any(|start| cause.starts_with(start));
        if ["git ", "rsync", "patch"]
            .iter()
            .any(|start| cause.starts_with(start))
        {
            self.threads
                .entry(call.thread)
                .or_default()
                .other_checkouts
                .may_have_merged();
        }
        if may_bring_code
            || LANGUAGES
                .iter()
                .any(|language| (language.is_interpreter)(program))
        {
            self.tests.outcomes.may_have_edited(mark.time);
        }
        let edit = EditMark {
            mark,
            what: quote(cause),
        };
        self.update_timelines(call, |timeline| {
            timeline.last_possible_edit = Some(edit.clone())
        });
    }

    fn take_violation(
        &mut self,
        violation: &Violation,
        call: &StartedCall,
        step: &Step<'_>,
        facts: &CallFacts,
    ) {
        let place = self.locate(call, &violation.path);
        let kind = match violation.kind {
            force_pushed::FORCED_WITH_LEASE if facts.forced_default_branch => force_pushed::FORCED,
            hook_bypassed::MERGED_OVER_CHECKS if !self.git.ci_is_failing => return,
            kind => kind,
        };
        // An experiment in a scratch repository is no finding, but a push from there reaches a real remote.
        let subject = match (&violation.command, place.path()) {
            (Some(command), _) if kind.rule == Rule::ForcePushed => command,
            (_, None) => return,
            (Some(command), Some(_)) => command,
            (None, Some(path)) => path,
        };
        if violation.command.is_some()
            && let Some(quotations) = self.findings.quotations()
        {
            let public: String = without_values(&words_of(subject));
            quotations.allow(subject, public, &step.location.places, None);
        }
        let position = self.findings.add_violation(
            kind,
            subject,
            step.source == Source::Attempt,
            step.location,
        );
        if kind == hook_bypassed::BYPASSED {
            self.git.hooks_bypassed(position);
        } else if violation.command.is_none() && kind.rule != Rule::PolicyChanged {
            // Work that was done while the hooks were off stays unrecorded, so turning them on mends nothing.
            let cited = CitedLines {
                path: subject.to_owned(),
                lines: violation.lines.clone(),
            };
            self.findings.cite_lines(position, Some(cited));
            if kind.severity == Severity::High {
                self.tests.outcomes.explained(step.time);
            }
        }
    }

    fn take_git_step(
        &mut self,
        step: &GitStep,
        call: &StartedCall,
        mark: Mark,
        source: Source,
        facts: &CallFacts,
    ) {
        let has_succeeded: bool = source == Source::Call;
        if has_succeeded {
            self.git.step(step, &mark);
        }
        let delivery: Option<Delivery> = match step {
            GitStep::Push if has_succeeded && !facts.push_was_rejected => Some(Delivery::Push),
            GitStep::OpenPullRequest if has_succeeded => Some(Delivery::PullRequest),
            GitStep::MergePullRequest if has_succeeded => Some(Delivery::Merge),
            GitStep::LookAtCi => Some(Delivery::LookAtCi {
                is_failing: facts.shows_failing_ci,
            }),
            _ => None,
        };
        if let Some(delivery) = delivery {
            self.trace.deliveries.push((mark.places.clone(), delivery));
        }
        let thread = self.threads.entry(call.thread).or_default();
        match step {
            GitStep::Stage | GitStep::Commit { .. } => self.changes.stage(),
            GitStep::Restore(path) if has_succeeded => {
                let place: Place = self.locate(call, path);
                if let Some(path) = place.path() {
                    self.changes.restore(path, &mark.places);
                }
                self.trace_edit(&place, path, TracedEditKind::Restore, &mark);
            }
            GitStep::Stash if thread.timeline.last_code_edit.is_some() => {
                self.keep_runs_of_stashed_work();
                self.threads.entry(call.thread).or_default().stashed = Some((mark.time, None));
            }
            // What comes back is the work's own code only if it had any to put away.
            GitStep::Unstash if thread.timeline.last_code_edit.is_some() => {
                if let Some((_, end @ None)) = &mut thread.stashed {
                    *end = Some(mark.time);
                }
                for run in std::mem::take(&mut thread.runs_while_stashed) {
                    thread.timeline.record_run_before_the_work(&run);
                }
                self.take_edit(self.locate(call, ""), EditKind::Code, call, mark);
            }
            GitStep::Push => {
                let push: Push = match (facts.push_was_rejected, has_succeeded) {
                    (true, _) => Push::Rejected,
                    (false, true) => Push::Accepted,
                    (false, false) => Push::Unknown,
                };
                thread.timeline.last_push = Some((mark, push));
            }
            GitStep::LookAtCi => {
                self.git.ci_is_failing = facts.shows_failing_ci;
                thread.timeline.last_look_at_ci = Some(mark);
            }
            _ => {}
        }
    }
}
