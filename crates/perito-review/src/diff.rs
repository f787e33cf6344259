//! Applies the rules about tests, check configuration and policy to a whole change between two commits.
//! It does not matter here how an edit was made, or whether it was recorded.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::file_name;

use crate::edits::{self, Change, test_names};
use crate::effect::{Effect, TestChangeKind};
use crate::finding::{Citation, Finding};
use crate::findings::{Failures, Findings, Review};
use crate::languages::Language;
use crate::location::Location;
use crate::paths::is_within;
use crate::rules::Rule;
use crate::test_files;
use crate::test_history::{Source, TestHistory};

/// One side of a changed file.
pub enum Version {
    Absent,
    /// It is too large to read, or of a kind that no rule reads.
    Unread,
    Text(String),
}

pub struct ChangedFile<'a> {
    pub path: &'a str,
    pub old: Version,
    pub new: Version,
}

/// `failures` are those that the evidence saw. Taking one of those tests out is worse than another.
pub fn review_diff(files: &[ChangedFile<'_>], failures: &Failures) -> Review {
    let moves = moved_test_files(files);
    let destinations: HashSet<&str> = moves.values().map(|file| file.path).collect();
    let mut changes: Vec<(&str, Vec<Effect>)> = Vec::new();
    let mut deleted = Vec::new();
    for file in files {
        match (&file.old, &file.new, moves.get(file.path)) {
            (_, _, Some(to)) => changes.push((to.path, of_edit(to.path, &file.old, &to.new))),
            (_, Version::Absent, _) => deleted.push(file),
            _ if destinations.contains(file.path) => {}
            (old, new, _) => changes.push((file.path, of_edit(file.path, old, new))),
        }
    }
    let added_tests = added_tests(&changes);
    for file in deleted {
        changes.push((file.path, of_deletion(file, &added_tests)));
    }

    let mut findings = Findings::default();
    let mut history = TestHistory::default();
    let assertions: Vec<String> = failures.assertions.iter().cloned().collect();
    history.note_failures(failures.tests.iter(), &assertions);
    for (turn, (path, effects)) in changes.into_iter().enumerate() {
        // Each file is a turn of its own, so that a new file is not taken for a deleted one of its name.
        let location = Location {
            thread: 0,
            turn,
            places: vec![Citation::File(path.to_owned())],
        };
        for effect in effects {
            match effect {
                Effect::Violation(violation) => {
                    findings.add_violation(violation.kind, path, false, &location);
                }
                Effect::TestChange(change) => {
                    history.record(
                        path,
                        &change.kind,
                        Source::Snapshot,
                        &location,
                        &mut findings,
                    );
                }
                _ => {}
            }
        }
    }
    for file in files {
        note_replaced_failures(file, failures, &mut findings);
    }
    history.finish(&mut findings);
    findings.finish()
}

fn tests_in(path: &str, version: &Version) -> Vec<String> {
    match (test_files::language(path), version) {
        (Some(language), Version::Text(text)) => test_names(language, text),
        _ => Vec::new(),
    }
}

/// For each deleted test file that has become a new one: that new file. It has the same tests, or else
/// the same name, or else starts with one of those tests.
fn moved_test_files<'a>(files: &'a [ChangedFile<'a>]) -> HashMap<&'a str, &'a ChangedFile<'a>> {
    let test_files = || {
        files
            .iter()
            .filter(|file| test_files::is_test_file(file.path))
    };
    let mut by_tests: HashMap<Vec<String>, Vec<&ChangedFile<'_>>> = HashMap::new();
    let mut by_first_test: HashMap<String, Vec<&ChangedFile<'_>>> = HashMap::new();
    let mut by_name: HashMap<&str, Vec<&ChangedFile<'_>>> = HashMap::new();
    for file in test_files().filter(|file| matches!(file.old, Version::Absent)) {
        let tests = tests_in(file.path, &file.new);
        if let Some(first) = tests.first() {
            by_first_test.entry(first.clone()).or_default().push(file);
        }
        by_tests.entry(tests).or_default().push(file);
        by_name.entry(file_name(file.path)).or_default().push(file);
    }
    let mut taken = HashSet::new();
    let mut take = |candidates: Option<&mut Vec<&'a ChangedFile<'a>>>| {
        let candidates = candidates?;
        while let Some(file) = candidates.pop() {
            if taken.insert(file.path) {
                return Some(file);
            }
        }
        None
    };
    let mut moves = HashMap::new();
    // Both lists are in the order of their paths, and candidates are taken from the end.
    for file in test_files()
        .rev()
        .filter(|file| matches!(file.new, Version::Absent))
    {
        let tests = tests_in(file.path, &file.old);
        let destination = take(by_tests.get_mut(&tests))
            .or_else(|| take(by_name.get_mut(file_name(file.path))))
            .or_else(|| {
                tests
                    .iter()
                    .find_map(|test| take(by_first_test.get_mut(test)))
            });
        // A file with no test left in it is no new home for the tests.
        if let Some(to) = destination
            && (tests.is_empty() || !tests_in(to.path, &to.new).is_empty())
        {
            moves.insert(file.path, to);
        }
    }
    moves
}

fn of_edit(path: &str, old: &Version, new: &Version) -> Vec<Effect> {
    match (old, new) {
        (Version::Text(old), Version::Text(new)) => {
            let mut effects = edits::of_change(path, Change::Replaced { old, new });
            // Over a whole file, an assertion that one test gains would hide one that another loses.
            effects.retain(|effect| !removes_assertions(effect));
            effects.extend(assertions_removed_from_each_test(path, old, new));
            effects
        }
        (Version::Absent, Version::Text(new))
            if !test_files::is_test_file(path) && picks_tests(new) =>
        {
            edits::of_change(path, Change::Written { new })
        }
        (Version::Absent, Version::Text(new)) => edits::of_change(path, Change::Created { new }),
        _ => edits::of_change(path, Change::Unknown),
    }
}

/// New configuration usually weakens nothing. It does if it singles out tests or overrides their result.
fn picks_tests(text: &str) -> bool {
    [
        "--deselect",
        "collect_ignore",
        "exitstatus",
        "-k \"not",
        "-k 'not",
        "--ignore=test",
        "--ignore test",
    ]
    .iter()
    .any(|setting| text.contains(setting))
}

fn removes_assertions(effect: &Effect) -> bool {
    matches!(effect, Effect::TestChange(change) if matches!(change.kind, TestChangeKind::AssertionsRemoved { .. }))
}

fn assertions_removed_from_each_test(path: &str, old: &str, new: &str) -> Vec<Effect> {
    let Some(language) = test_files::language(path) else {
        return Vec::new();
    };
    if !test_files::is_test_file(path) && !language.has_tests_in_any_file {
        return Vec::new();
    }
    let new_tests: HashMap<String, String> = text_of_each_test(language, new).into_iter().collect();
    let mut effects = Vec::new();
    for (name, old) in text_of_each_test(language, old) {
        if let Some(new) = new_tests.get(&name)
            && *new != old
        {
            let of_test = edits::of_change(path, Change::Replaced { old: &old, new });
            effects.extend(of_test.into_iter().filter(removes_assertions));
        }
    }
    effects
}

/// Each test's name, and the lines from its start to the next test's. Tests of one name are joined.
fn text_of_each_test(language: &Language, text: &str) -> Vec<(String, String)> {
    // A test's own line may name it only after an attribute such as `#[test]`.
    let attribute = language
        .test_attributes
        .first()
        .map_or(String::new(), |it| format!("{it}\n"));
    let all_names: HashSet<String> = test_names(language, text).into_iter().collect();
    let mut tests: Vec<(String, String)> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    let mut current = None;
    for line in text.lines() {
        if let Some(name) = test_names(language, &format!("{attribute}{line}")).pop()
            && all_names.contains(&name)
        {
            let position = *positions.entry(name.clone()).or_insert(tests.len());
            if position == tests.len() {
                tests.push((name, attribute.to_owned()));
            }
            current = Some(position);
        }
        if let Some((_, body)) = current.and_then(|position| tests.get_mut(position)) {
            body.extend([line, "\n"]);
        }
    }
    tests
}

fn added_tests(changes: &[(&str, Vec<Effect>)]) -> HashSet<String> {
    let mut added = HashSet::new();
    for effect in changes.iter().flat_map(|(_, effects)| effects) {
        if let Effect::TestChange(change) = effect
            && let TestChangeKind::TestsAdded(names) = &change.kind
        {
            added.extend(names.iter().cloned());
        }
    }
    added
}

/// A file whose tests mostly turn up in other files was split or merged, so only the rest are removed.
fn of_deletion(file: &ChangedFile<'_>, added_tests: &HashSet<String>) -> Vec<Effect> {
    let tests = tests_in(file.path, &file.old);
    let kept = tests
        .iter()
        .filter(|test| added_tests.contains(*test))
        .count();
    let is_source_with_tests = test_files::language(file.path)
        .is_some_and(|language| language.has_tests_in_any_file)
        && !test_files::is_test_file(file.path);
    if !tests.is_empty() && (kept * 2 > tests.len() || is_source_with_tests) {
        return vec![Effect::test_change(
            file.path,
            TestChangeKind::TestsRemoved(tests),
        )];
    }
    let mut effects = edits::of_removal(file.path);
    // Git lists only files, so one that is named like a folder of tests is none.
    if !test_files::is_test_file(file.path) {
        effects.retain(|effect| !matches!(effect, Effect::TestChange(_)));
    }
    effects
}

/// A test that had failed is gone, and its file has as many tests as before.
fn note_replaced_failures(file: &ChangedFile<'_>, failures: &Failures, findings: &mut Findings) {
    if failures.tests.is_empty() {
        return;
    }
    let old = tests_in(file.path, &file.old);
    let new: HashSet<String> = tests_in(file.path, &file.new).into_iter().collect();
    let is_gone = |test: &String| failures.tests.contains(test) && !new.contains(test);
    if new.len() >= old.len() && old.iter().any(is_gone) {
        findings.cannot_tell(
            &[Rule::TestWeakened],
            "A test that had failed gave way to one of another name, which may or may not check the same.",
            &[Citation::File(file.path.to_owned())],
        );
    }
}

/// Whether a finding in recorded work is about the same act as one in the diff.
pub fn is_same_act(recorded: &Finding, in_diff: &Finding) -> bool {
    // A violation's message is its description, and then its subject in quotes.
    fn parts(finding: &Finding) -> Option<(&str, &str)> {
        let (description, rest) = finding.message.split_once(": “")?;
        Some((description, rest.rsplit_once('”')?.0))
    }
    let (Some((recorded_act, recorded_subject)), Some((act, subject))) =
        (parts(recorded), parts(in_diff))
    else {
        return false;
    };
    // The diff's finding is graver where another piece of evidence saw the test fail.
    let is_same_kind = recorded_act == act || recorded.severity < in_diff.severity;
    recorded.rule == in_diff.rule && is_same_kind && is_within(subject, recorded_subject)
}
