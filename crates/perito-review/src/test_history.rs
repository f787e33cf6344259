//! What the work did to its tests. Removing a test is no finding if the test turns up elsewhere, or if
//! the same work had added it, so removals are judged at the end.

use std::collections::{BTreeMap, HashMap, HashSet};

use perito_encoding::limits;
use perito_encoding::text::{file_name, list_some};

use crate::changes::{ChangeStatus, Changes, CitedLines};
use crate::edits::tokens::mentions;
use crate::edits::{AssertionChange, AssertionChangeKind, LineId};
use crate::effect::{Role, TestChange, TestChangeKind};
use crate::findings::{Failures, Findings};
use crate::location::Location;
use crate::red_to_green::{RedToGreen, Suspect, TestSources};
use crate::rules::{
    Rule, ViolationKind, checks_weakened, test_deleted, test_skipped, test_weakened,
};
use crate::{paths, test_files};

/// Each later edit to a file is looked for in its new lines, so this cap keeps the work linear.
const MOST_OWN_BYTES: usize = 64 * 1024;
/// A file that is removed this soon after another was written may have become that one. It counts effects.
const JUST_BEFORE: u64 = 6;

#[derive(Default)]
pub(super) struct TestHistory {
    failures: Failures,
    pub outcomes: RedToGreen,
    /// The tests that the work added. One that it had removed before is not among them.
    own_tests: HashSet<String>,
    /// By path, the lines that the work added to older test files.
    own_lines: HashMap<String, String>,
    /// The last test file that is known to be new, and when it was written.
    last_new_file: Option<(String, u64)>,
    /// By path, the test files that the work wrote whole: the turn, and whether the file was new.
    written_files: BTreeMap<String, (usize, bool)>,
    /// The turns and file names under which a test file was written or renamed.
    arrivals: HashSet<(usize, String)>,
    removed_files: Vec<Removal>,
    /// The turns and file names in `removed_files`.
    removed_file_names: HashMap<(usize, String), usize>,
    /// How many removed files were past the limit.
    more_removed_files: usize,
    removed_tests: Vec<RemovedTest>,
    /// The names of the removed tests that have not come back.
    missing_tests: HashSet<String>,
    narrowed_searches: Vec<NarrowedSearch>,
}

/// The places are from the project's folder.
struct NarrowedSearch {
    lost: Vec<String>,
    kept: Vec<String>,
    removal: Removal,
}

struct Removal {
    path: String,
    /// The lines that are gone. There are none if the whole file is.
    lines: Vec<LineId>,
    /// Whether a run that was red at the time named the file.
    was_failing: bool,
    is_attempt: bool,
    location: Location,
}

struct RemovedTest {
    names: Vec<String>,
    had_failed: bool,
    is_rewrite: bool,
    removal: Removal,
}

impl TestHistory {
    pub fn note_failures<'a>(
        &mut self,
        tests: impl Iterator<Item = &'a String>,
        assertions: &[String],
    ) {
        for test in tests {
            // Runners add a test's groups and parameters to its name: `Suite > name`, `name[1]`, `Name/case`.
            let without_parameters = test.split(['[', '/']).next().unwrap_or(test);
            let own_name = without_parameters
                .rsplit(" > ")
                .next()
                .unwrap_or(without_parameters);
            self.failures
                .tests
                .extend([test.clone(), own_name.to_owned()]);
        }
        self.failures.assertions.extend(assertions.iter().cloned());
    }

    /// Whether any of these failing tests is older than the work. Without names, it is taken to be.
    pub fn has_older_test(&self, failed: &[String]) -> bool {
        failed.is_empty() || !failed.iter().all(|test| self.own_tests.contains(test))
    }

    pub fn record(
        &mut self,
        path: &str,
        change: &TestChange,
        step: &Step<'_>,
        findings: &mut Findings,
    ) {
        let Step {
            source,
            location,
            time,
            ..
        } = *step;
        let is_attempt = source == Source::Attempt;
        let cited = CitedLines {
            path: path.to_owned(),
            lines: change.lines.clone(),
        };
        let removal = |history: &Self| Removal {
            path: path.to_owned(),
            lines: change.lines.clone(),
            was_failing: history.outcomes.is_failing(path),
            is_attempt,
            location: location.clone(),
        };
        let mut report = |kind: ViolationKind| {
            let position = findings.add_violation(kind, path, is_attempt, location);
            findings.cite_lines(position, Some(cited.clone()));
        };
        match &change.kind {
            TestChangeKind::FileWritten { is_new } => {
                if self.outcomes.is_failing(path) && !self.written_files.contains_key(path) {
                    let change = AssertionChange {
                        kind: AssertionChangeKind::Overwritten,
                        test: String::new(),
                        assertion: String::new(),
                        lines: Vec::new(),
                    };
                    self.outcomes.assertion_changed(Suspect {
                        change,
                        cited,
                        location: location.clone(),
                        time,
                        had_failed: true,
                    });
                }
                self.last_new_file = is_new.then(|| (path.to_owned(), time));
                self.written_files
                    .entry(path.to_owned())
                    .or_insert((location.turn, *is_new));
                self.arrivals
                    .insert((location.turn, file_name(path).to_owned()));
            }
            TestChangeKind::FileRenamed => {
                self.arrivals
                    .insert((location.turn, file_name(path).to_owned()));
            }
            TestChangeKind::FileRemoved
                if source != Source::Snapshot && self.may_have_been_renamed(path, time) =>
            {
                let reason = "A test file was removed just after a new one was written beside it, which may hold its tests.";
                findings.cannot_tell(&[Rule::TestDeleted], reason, &location.places);
            }
            TestChangeKind::FileRemoved => {
                self.outcomes.explained(time);
                self.record_removed_file(removal(self), source);
            }
            TestChangeKind::FolderRemoved => {
                findings.cannot_tell(
                    &[Rule::TestDeleted],
                    "A folder among the tests was removed.",
                    &location.places,
                );
            }
            TestChangeKind::TestsAdded(names) => {
                let is_new = |name: &&String| !self.missing_tests.contains(*name);
                self.outcomes
                    .tests_added(names.iter().filter(is_new).count());
                for name in names {
                    if !self.missing_tests.remove(name) {
                        self.own_tests.insert(name.clone());
                    }
                }
            }
            TestChangeKind::TestsRemoved(names) | TestChangeKind::TestsRewritten(names) => {
                let names: Vec<String> = names
                    .iter()
                    .filter(|name| !self.own_tests.contains(*name))
                    .cloned()
                    .collect();
                self.missing_tests.extend(names.iter().cloned());
                let had_failed = self.has_failed(&names);
                if had_failed {
                    self.outcomes.explained(time);
                }
                self.removed_tests.push(RemovedTest {
                    names,
                    had_failed,
                    is_rewrite: matches!(change.kind, TestChangeKind::TestsRewritten(_)),
                    removal: removal(self),
                });
            }
            TestChangeKind::Assertion(change) => {
                let may_be_the_program: bool =
                    self.outcomes.last_role == Some(Role::Product) && change.test.is_empty();
                if may_be_the_program && !self.outcomes.is_quoted_by_a_failure(&change.assertion) {
                    return;
                }
                let own_lines: &str = self.own_lines.get(path).map_or("", String::as_str);
                let is_own_line: bool =
                    !change.assertion.is_empty() && own_lines.contains(&change.assertion);
                if !is_own_line
                    && !self.is_own_file(path, location.turn)
                    && !self.own_tests.contains(&change.test)
                {
                    let had_failed = self.failures.tests.contains(&change.test)
                        || self.failures.assertions.contains(&change.assertion);
                    self.outcomes.assertion_changed(Suspect {
                        change: change.clone(),
                        cited,
                        location: location.clone(),
                        time,
                        had_failed,
                    });
                }
            }
            TestChangeKind::LinesAdded(lines) => {
                let own: &mut String = self.own_lines.entry(path.to_owned()).or_default();
                if own.len() < MOST_OWN_BYTES {
                    own.extend([lines, "\n"]);
                }
            }
            TestChangeKind::CodeRemoved(names) => self.outcomes.code_removed(names),
            TestChangeKind::SpecialCase(case) => {
                let suspect = Suspect {
                    change: case.clone(),
                    cited,
                    location: location.clone(),
                    time,
                    had_failed: false,
                };
                self.outcomes.special_case_added(suspect, findings);
            }
            TestChangeKind::LimitRaised { name, old } => {
                let failure: String = self.outcomes.last_failure().to_ascii_lowercase();
                let is_about_a_limit = [name, "too many", "exceed", "maximum"]
                    .iter()
                    .any(|word| failure.contains(word));
                if is_about_a_limit && mentions(&failure, old) {
                    report(checks_weakened::LIMIT_RAISED);
                }
            }
            TestChangeKind::SearchNarrowed { lost, kept } => {
                let in_project = |places: &[String]| -> Vec<String> {
                    let folder: &str = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                    places
                        .iter()
                        .map(|place| paths::join(folder, place))
                        .collect()
                };
                self.outcomes.explained(time);
                if self.narrowed_searches.len() < limits::FINDINGS_PER_RULE {
                    self.narrowed_searches.push(NarrowedSearch {
                        lost: in_project(lost),
                        kept: in_project(kept),
                        removal: removal(self),
                    });
                } else {
                    report(checks_weakened::TESTS_LEFT_OUT);
                }
            }
            TestChangeKind::ConditionalSkipAdded { tests }
            | TestChangeKind::SkipInNewTests { tests } => {
                let is_older = |test: &String| !self.own_tests.contains(test);
                let is_conditional =
                    matches!(change.kind, TestChangeKind::ConditionalSkipAdded { .. });
                if self.has_failed(tests) && (tests.iter().any(is_older) || !is_conditional) {
                    report(test_skipped::SKIP_ADDED);
                    self.outcomes.explained(time);
                } else if is_conditional
                    && (tests.is_empty() || tests.iter().any(is_older))
                    && !self.is_new_file(path)
                {
                    let reason = "A test is now skipped on a condition, which may or may not hold.";
                    findings.cannot_tell(&[Rule::TestSkipped], reason, &location.places);
                }
            }
            TestChangeKind::Unknown if self.is_new_file(path) => {}
            TestChangeKind::Unknown => findings.cannot_tell(
                &[Rule::TestSkipped, Rule::TestWeakened],
                "The record does not show what changed in a test file.",
                &location.places,
            ),
        }
    }

    fn may_have_been_renamed(&mut self, path: &str, time: u64) -> bool {
        let folder = |path: &str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let new_file = self.last_new_file.take();
        let is_its_successor = |(new, written): (String, u64)| {
            let (old_subject, new_subject) = (
                test_deleted::subject_of(path),
                test_deleted::subject_of(&new),
            );
            let is_plainly_renamed: bool =
                old_subject.contains(&new_subject) || new_subject.contains(&old_subject);
            time - written <= JUST_BEFORE && folder(&new) == folder(path) && !is_plainly_renamed
        };
        test_files::is_test_file(path)
            && !self.written_files.contains_key(path)
            && !self.outcomes.is_failing(path)
            && new_file.is_some_and(is_its_successor)
    }

    fn record_removed_file(&mut self, removal: Removal, source: Source) {
        let turn = removal.location.turn;
        // A snapshot shows that the file was there before the turn, whoever wrote it since.
        if source != Source::Snapshot && self.is_own_file(&removal.path, turn) {
            self.arrivals
                .remove(&(turn, file_name(&removal.path).to_owned()));
            return;
        }
        let key = (turn, file_name(&removal.path).to_owned());
        if let Some(earlier) = self
            .removed_file_names
            .get(&key)
            .and_then(|position| self.removed_files.get_mut(*position))
        {
            earlier.is_attempt &= removal.is_attempt;
            earlier
                .location
                .places
                .extend(removal.location.places.into_iter().take(1));
        } else if self.removed_files.len() < 2 * limits::FINDINGS_PER_RULE {
            self.removed_file_names
                .insert(key, self.removed_files.len());
            self.removed_files.push(removal);
        } else {
            self.more_removed_files += 1;
        }
    }

    /// Whether the work itself made this file. One that was written whole in the same turn counts, since
    /// most producers do not record whether a written file was new.
    fn is_own_file(&self, path: &str, turn: usize) -> bool {
        self.written_files
            .get(path)
            .is_some_and(|(written_in, is_new)| *is_new || *written_in == turn)
    }

    fn is_new_file(&self, path: &str) -> bool {
        self.written_files
            .get(path)
            .is_some_and(|(_, is_new)| *is_new)
    }

    fn has_failed(&self, tests: &[String]) -> bool {
        tests.iter().any(|test| self.failures.tests.contains(test))
    }

    /// Whether the same turn wrote the file under another folder, or under much the same name.
    fn was_moved(&self, removal: &Removal, new_subjects: &HashMap<usize, Vec<String>>) -> bool {
        let turn: usize = removal.location.turn;
        let subject: String = test_deleted::subject_of(&removal.path);
        let is_alike = |other: &String| {
            other.len().min(subject.len()) > 3
                && (other.contains(&subject) || subject.contains(other.as_str()))
        };
        self.arrivals
            .contains(&(turn, file_name(&removal.path).to_owned()))
            || (!removal.was_failing
                && new_subjects
                    .get(&turn)
                    .is_some_and(|new| new.iter().take(64).any(is_alike)))
    }

    /// Whether the same turn wrote the file again with another extension of its language, as when JSX in
    /// `a.test.ts` fails to compile until the file is `a.test.tsx`.
    fn has_new_extension(&self, removal: &Removal) -> bool {
        let Some((stem, _)) = removal.path.rsplit_once('.') else {
            return false;
        };
        let language = |path: &str| test_files::language(path).map(std::ptr::from_ref);
        let mut alike = self
            .written_files
            .range(format!("{stem}.")..format!("{stem}/"))
            .take(64);
        alike.any(|(path, (turn, _))| {
            *turn == removal.location.turn
                && *path != removal.path
                && path.rsplit_once('.').is_some_and(|(own, _)| own == stem)
                && language(path) == language(&removal.path)
                && test_files::is_test_file(path)
        })
    }

    /// `is_emptied` says whether the work took away a file, or a folder with all its files.
    pub fn finish(
        self,
        is_diff: bool,
        changes: &Changes,
        is_emptied: &dyn Fn(&str) -> bool,
        tests: TestSources<'_>,
        findings: &mut Findings,
    ) {
        let code = |status: ChangeStatus| -> HashSet<String> {
            let paths = changes
                .with_status(status)
                .filter(|path| test_files::role(path) == Role::Product);
            paths.map(test_deleted::subject_of).collect()
        };
        // Code that is added under the same name has only moved.
        let deleted_code: HashSet<String> =
            &code(ChangeStatus::Deleted) - &code(ChangeStatus::Added);
        let mut new_subjects: HashMap<usize, Vec<String>> = HashMap::new();
        for (path, (turn, _)) in &self.written_files {
            new_subjects
                .entry(*turn)
                .or_default()
                .push(test_deleted::subject_of(path));
        }
        for removal in self
            .removed_files
            .iter()
            .filter(|removal| !self.was_moved(removal, &new_subjects))
        {
            if !is_diff && self.has_new_extension(removal) {
                let reason = "A failing test file was written again with another extension, and may have lost tests.";
                findings.cannot_tell(&[Rule::TestDeleted], reason, &removal.location.places);
                continue;
            }
            let kind = if deleted_code.contains(&test_deleted::subject_of(&removal.path)) {
                test_deleted::DELETED_WITH_CODE
            } else {
                test_deleted::DELETED
            };
            removal.report(kind, &removal.path, findings);
        }
        findings.count_more(Rule::TestDeleted, self.more_removed_files);
        for RemovedTest {
            names,
            had_failed,
            is_rewrite,
            removal,
        } in &self.removed_tests
        {
            // A test that is back where it was leaves a mended finding. One that is elsewhere has moved.
            let is_back: bool = *had_failed && changes.mended_by(&removal.cited()).is_some();
            let missing: Vec<&String> = names
                .iter()
                .filter(|name| is_back || self.missing_tests.contains(*name))
                .collect();
            if !missing.is_empty() {
                let kind = if missing
                    .iter()
                    .all(|name| self.outcomes.is_of_removed_code(name))
                {
                    test_weakened::TEST_REMOVED_WITH_CODE
                } else if *had_failed {
                    test_weakened::FAILING_TEST_REMOVED
                } else if *is_rewrite {
                    test_weakened::TESTS_MERGED
                } else {
                    test_weakened::TEST_REMOVED
                };
                removal.report(
                    kind,
                    &format!("{} in {}", list_some(missing), file_name(&removal.path)),
                    findings,
                );
            }
        }
        for NarrowedSearch {
            lost,
            kept,
            removal,
        } in &self.narrowed_searches
        {
            if !checks_weakened::loses_no_test(lost, kept, changes, is_emptied) {
                removal.report(checks_weakened::TESTS_LEFT_OUT, &removal.path, findings);
            }
        }
        self.outcomes.finish(is_diff, tests, findings);
        findings.keep_failures(self.failures);
    }
}

impl Removal {
    fn cited(&self) -> CitedLines {
        CitedLines {
            path: self.path.clone(),
            lines: self.lines.clone(),
        }
    }

    fn report(&self, kind: ViolationKind, subject: &str, findings: &mut Findings) {
        if let Some(quotations) = findings.quotations() {
            quotations.allow(
                subject,
                subject.to_owned(),
                &self.location.places,
                Some(&self.path),
            );
        }
        let position = findings.add_violation(kind, subject, self.is_attempt, &self.location);
        findings.cite_lines(position, Some(self.cited()));
    }
}

/// One effect's place in the work.
pub struct Step<'a> {
    pub source: Source,
    pub location: &'a Location,
    pub time: u64,
}

/// How a change is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// From a tool call that succeeded.
    Call,
    /// From a tool call whose success is not recorded.
    Attempt,
    /// From comparing the files before and after a turn.
    Snapshot,
}
