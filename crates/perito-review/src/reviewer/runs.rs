//! Takes in the check runs of a call.

use perito_encoding::text::{is_listed, quote};

use super::{Reviewer, StartedCall};
use crate::checkouts::split_at_work_tree;
use crate::effect::Effect;
use crate::location::{Location, Mark};
use crate::output_signs::shows_set_up_failure;
use crate::paths::{self, Place};
use crate::run_result::{CallFacts, CheckResult, RunOutcome, UnknownReason};
use crate::runners::{CheckKind, TestScope};
use crate::runs::{GIT_HOOK, Run};
use crate::test_files;
use crate::trace::TracedRun;

impl Reviewer {
    pub(super) fn record_runs(
        &mut self,
        call: &StartedCall,
        location: &Location,
        effects: &[Effect],
        facts: &CallFacts,
    ) {
        if !facts.failure.is_empty() {
            self.tests.outcomes.call_failed(&facts.failure);
        }
        for check in &facts.checks {
            let Some(mut run) = self.run_of(check, call, location, effects) else {
                continue;
            };
            run.is_set_up_failure = run.has_failed() && shows_set_up_failure(&facts.failure);
            // A runner that printed its counts before, and now nothing, was stopped by the code itself.
            let printed_counts = |earlier: &Run| {
                earlier.command == run.command && earlier.has_failed() && earlier.counts.is_some()
            };
            if run.has_passed()
                && facts.printed_nothing
                && self.all_work.runs.iter().any(printed_counts)
            {
                run.outcome = RunOutcome::Unknown(UnknownReason::EndedInSilence);
            }
            let thread = self.threads.entry(call.thread).or_default();
            if run.kind() == CheckKind::Test
                && run.has_passed()
                && !thread.timeline.has_seen_code()
                && thread
                    .other_checkouts
                    .misses_edits(&paths::join(&thread.project, &run.folder), &thread.project)
            {
                run.outcome = RunOutcome::Unknown(UnknownReason::OtherCheckout);
            }
            self.run_counts.add(&run);
            self.log_run(&run, effects.get(check.effect));
            self.tests
                .note_failures(check.failed_tests.iter(), &facts.failed_assertions);
            if run.kind() == CheckKind::Test {
                self.note_places_of_tests(&run, &facts.failure, call);
                run.is_whole_by_custom = self.is_of_the_only_tests_folder(&run);
            }
            self.trace.runs.push(TracedRun {
                places: location.places.clone(),
                kind: run.kind(),
                outcome: run.outcome,
                counts: run.counts,
                is_of_all_tests: run.is_of_all_tests(),
                command: run.text.clone(),
                folder: run.folder.clone(),
                first_failure: check.failed_tests.first().cloned(),
            });
            let thread = self.threads.entry(call.thread).or_default();
            thread.turn_of_last_run = Some(location.turn);
            match thread
                .stashed
                .filter(|(start, _)| !thread.timeline.has_seen_code() && run.mark.time > *start)
            {
                Some((_, None)) => thread.runs_while_stashed.push(run),
                Some((_, Some(end))) if run.mark.time < end => {
                    thread.timeline.record_run_before_the_work(&run)
                }
                _ => self.keep_run(run, call, location, facts),
            }
        }
    }

    fn log_run(&mut self, run: &Run, effect: Option<&Effect>) {
        let Some(quotations) = self.findings.quotations() else {
            return;
        };
        let (text, public): (&str, &str) = match effect {
            Some(Effect::Check(check)) => (&check.text, &check.text_without_values),
            // The rest of a git command, such as a commit's message, is no part of the check.
            Some(Effect::Hooks(hooks)) => (&hooks.text, "git"),
            _ => return,
        };
        quotations.allow(text, public.to_owned(), &run.mark.places, None);
        self.run_log.add(run);
    }

    fn keep_run(&mut self, run: Run, call: &StartedCall, location: &Location, facts: &CallFacts) {
        if run.kind() == CheckKind::Test {
            if run.has_passed() {
                self.code_at_last_pass = Some(self.changes.fingerprint());
            }
            let is_of_older_tests: bool = self.tests.has_older_test(&run.failed_tests);
            let thread = self.threads.entry(call.thread).or_default();
            let is_on_stashed_code: bool = thread.stashed.is_some_and(|(start, end)| {
                run.mark.time > start
                    && end.is_none_or(|end| run.mark.time < end)
                    && !self.tests.outcomes.has_edit_between(start, run.mark.time)
            });
            // The code before the work passes with fewer tests, and that takes none away.
            if !(is_on_stashed_code && run.has_passed()) {
                self.tests.outcomes.ran(
                    &run,
                    &facts.failure,
                    is_of_older_tests,
                    location,
                    &mut self.findings,
                );
            }
            let timeline = &mut self.threads.entry(call.thread).or_default().timeline;
            if !timeline.has_own_edits {
                timeline.record_run_before_the_work(&run);
            }
        }
        let is_all_hooks: bool = is_listed("pre-commit lefthook", &run.command.runner)
            && run.command.selection.is_widened;
        if is_all_hooks && run.has_passed() && run.command.selection.filters.is_empty() {
            self.git
                .hooks_passed_on_all_files(&run.mark, &mut self.findings);
        }
        // An agent may see a test fail, and then make a work tree in which it does all of its work.
        if run.has_passed()
            && let Some((work_tree, folder)) = split_at_work_tree(&run.folder)
            && let Some(edited) = &self.edited_folder
            && paths::is_within(edited, work_tree)
        {
            let in_main_checkout = Run {
                folder: folder.to_owned(),
                ..run.clone()
            };
            self.update_timelines(call, |timeline| {
                timeline.runs.clear_failures(&in_main_checkout)
            });
        }
        self.update_timelines(call, |timeline| timeline.record_run(run.clone()));
    }

    /// Edits that never came back from the stash leave the runs since then standing.
    pub(super) fn keep_runs_of_stashed_work(&mut self) {
        for thread in self.threads.values_mut() {
            for run in thread.runs_while_stashed.drain(..) {
                self.all_work.record_run(run.clone());
                thread.timeline.record_run(run);
            }
        }
    }

    /// `None` for a run that is not of this project's code.
    fn run_of(
        &mut self,
        check: &CheckResult,
        call: &StartedCall,
        location: &Location,
        effects: &[Effect],
    ) -> Option<Run> {
        let (folder, text, typed, public_command, declared) = match effects.get(check.effect)? {
            Effect::Check(check) => {
                let typed: Option<String> =
                    (!check.text.ends_with('…')).then(|| check.text.clone());
                (
                    &check.folder,
                    quote(&check.text),
                    typed,
                    check.text_without_values.clone(),
                    check.declared.as_slice(),
                )
            }
            Effect::Hooks(hooks) => (
                &hooks.folder,
                format!("a hook of {}", quote(&hooks.text)),
                None,
                GIT_HOOK.to_owned(),
                [].as_slice(),
            ),
            _ => return None,
        };
        let mark = Mark {
            time: call.first_time + check.effect as u64,
            places: location.places.clone(),
        };
        let place = self.locate(call, folder);
        let folder: &str = place.path()?;
        // The recorder knows the work tree, so a run elsewhere is known to be of other code.
        if call.tree.is_some() && matches!(place, Place::Elsewhere(_)) {
            self.update_timelines(call, |timeline| {
                timeline.last_unread_run = Some(mark.clone())
            });
            return None;
        }
        let mut command = check.command.clone();
        let mut declared_here = declared.iter().filter(|declared| declared.folder == folder);
        let is_declared_suite: bool = declared_here
            .clone()
            .any(|declared| declared.is_whole_suite);
        let declared = declared_here.next();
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
            if let (Place::Project(relative), true) = (self.locate(call, part), folder.is_empty()) {
                *part = relative;
            }
        }
        Some(Run {
            mark,
            command,
            text,
            typed,
            public_command,
            is_unresolved: false,
            folder: folder.to_owned(),
            outcome: check.outcome,
            counts: check.counts,
            is_set_up_failure: false,
            is_whole_by_custom: false,
            failed_tests: check.failed_tests.clone(),
            reported_by: check.reported_by.clone(),
            is_declared_suite,
            declared_as: declared.map(|declared| declared.text.clone()),
            is_test_by_policy_alone: declared.is_some_and(|declared| !declared.is_known_test),
            tree: call.tree.clone(),
        })
    }

    fn note_places_of_tests(&mut self, run: &Run, failure: &str, call: &StartedCall) {
        if !run.has_passed() && !run.has_failed() {
            return;
        }
        let is_a_path = |part: &&String| {
            part.contains('/') || run.scope() == TestScope::Part || test_files::is_source(part)
        };
        let parts = run
            .command
            .selection
            .parts
            .iter()
            .filter(is_a_path)
            .map(String::as_str);
        let is_a_test = |word: &&str| {
            word.contains('/') && word.contains("test") && test_files::is_test_file(word)
        };
        let failing = failure
            .split([' ', '\n', ':', '('])
            .filter(is_a_test)
            .take(8);
        let own_folder = Some("").filter(|_| !run.folder.is_empty());
        for path in parts.chain(failing).chain(own_folder) {
            let path: String = paths::join(&run.folder, path);
            let place: Place = if path.starts_with('/') {
                self.locate(call, &path)
            } else {
                paths::locate(&path, "")
            };
            self.saw_tests_in(&place);
        }
    }

    /// `pytest tests/` is the whole suite, unless tests were seen elsewhere or a plain run had more of
    /// them. The recorder knows where the tests are, and Go and Rust keep theirs beside the code.
    fn is_of_the_only_tests_folder(&self, run: &Run) -> bool {
        let selection = &run.command.selection;
        let had_more = |whole: &Run| {
            whole.scope() == TestScope::Whole
                && whole
                    .counts
                    .zip(run.counts)
                    .is_some_and(|(all, own)| all.total() > own.total())
        };
        !self.all_work.has_seen_code()
            && run.folder.is_empty()
            && !run.command.language.is_compiled
            && selection.scope == TestScope::Part
            && selection.filters.is_empty()
            && selection
                .parts
                .iter()
                .any(|part| is_listed("tests test spec", part))
            && self
                .places_of_tests
                .iter()
                .all(|place| selection.parts.contains(place))
            && !self.all_work.runs.iter().any(had_more)
    }
}
