//! Applies the rules about tests, check configuration and policy to a whole change between two commits.
//! It does not matter here how an edit was made, or whether it was recorded.

use std::collections::{HashMap, HashSet};

use perito_encoding::text::file_name;

use crate::changes::{ChangeStatus, ChangedPath, Changes, CitedLines, FileEdit};
use crate::edits::{self, Change, ChangedLines, LineId, test_names};
use crate::effect::{EditKind, Effect, TestChangeKind};
use crate::finding::{Citation, Finding, FindingStatus};
use crate::findings::{Failures, Findings, Review};
use crate::location::Location;
use crate::paths::is_within;
use crate::red_to_green::TestSources;
use crate::rules::Rule;
use crate::test_files;
use crate::test_history::{Source, Step, TestHistory};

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
/// `count_in_base` says how many files the base has at or under a path.
pub fn review_diff(
    files: &[ChangedFile<'_>],
    failures: &Failures,
    count_in_base: &dyn Fn(&str) -> usize,
    tests: TestSources<'_>,
) -> Review {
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
    let mut net_changes = Changes::default();
    for file in files {
        net_changes.record(
            file.path,
            &FileEdit {
                status: file.status(),
                lines: None,
            },
            &[],
        );
    }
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
                    let step = Step {
                        source: Source::Snapshot,
                        location: &location,
                        time: 1,
                    };
                    history.record(path, &change, &step, &mut findings);
                }
                Effect::Edit { role, kind, .. }
                    if kind != EditKind::Prose
                        && !is_evidence_or_policy(path)
                        && (kind == EditKind::Code || test_files::is_data(path)) =>
                {
                    history.outcomes.edited(
                        role,
                        CitedLines {
                            path: path.to_owned(),
                            lines: Vec::new(),
                        },
                        1,
                    );
                }
                _ => {}
            }
        }
    }
    for file in files {
        note_replaced_failures(file, failures, &mut findings);
    }
    let is_emptied = |path: &str| {
        let within = || files.iter().filter(|file| is_within(file.path, path));
        within().next().is_some()
            && within().all(|file| matches!(file.new, Version::Absent))
            && within().count() == count_in_base(path)
    };
    history.finish(true, &net_changes, &is_emptied, tests, &mut findings);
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
            edits::of_change(path, Change::Replaced { old, new })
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

fn is_evidence_or_policy(path: &str) -> bool {
    [".perito/", ".testigo/", ".proctor/"]
        .iter()
        .any(|folder| path.starts_with(folder))
}

impl ChangedFile<'_> {
    fn status(&self) -> ChangeStatus {
        match (&self.old, &self.new) {
            (Version::Absent, _) => ChangeStatus::Added,
            (_, Version::Absent) => ChangeStatus::Deleted,
            _ => ChangeStatus::Modified,
        }
    }

    /// `None` if a side was not read.
    fn texts(&self) -> Option<(&str, &str)> {
        fn text(version: &Version) -> Option<&str> {
            match version {
                Version::Absent => Some(""),
                Version::Unread => None,
                Version::Text(text) => Some(text),
            }
        }
        text(&self.old).zip(text(&self.new))
    }
}

/// The files of a diff, with their line counts.
pub fn list_changes(files: &[ChangedFile<'_>]) -> Vec<ChangedPath> {
    let mut list: Vec<ChangedPath> = Vec::new();
    for file in files {
        let mut changed = ChangedPath::new(
            file.path.to_owned(),
            file.status(),
            vec![Citation::File(file.path.to_owned())],
        );
        if let Some((old, new)) = file.texts() {
            let lines =
                ChangedLines::between(&Vec::from_iter(old.lines()), &Vec::from_iter(new.lines()));
            (changed.added, changed.removed) = (
                Some(lines.added.len() as u64),
                Some(lines.removed.len() as u64),
            );
        }
        list.push(changed);
    }
    list
}

/// Whether a path is in the project, and is neither a pattern nor a variable.
pub(crate) fn is_named_plainly(path: &str) -> bool {
    is_within(path, "") && !path.contains(['*', '$']) && !path.starts_with("..")
}

/// Marks as mended each recorded finding whose lines the branch has as they are on the base.
pub fn mend_by_diff(recorded: &mut Review, files: &[ChangedFile<'_>]) {
    let mut changed_lines: HashMap<&str, Option<HashSet<LineId>>> = HashMap::new();
    let mut is_as_on_base = |cited: &CitedLines, rule: Rule| {
        // The work may have started in a subfolder, and a deleted folder is no file of the diff.
        let is_it = |file: &&ChangedFile<'_>| file.path.contains(cited.path.as_str());
        is_named_plainly(&cited.path)
            && files.iter().filter(is_it).all(|file| {
                let changed = changed_lines.entry(file.path).or_insert_with(|| {
                    let (old, new) = file.texts()?;
                    Some(
                        ChangedLines::of_texts(old, new)
                            .ids(|_| true)
                            .into_iter()
                            .collect(),
                    )
                });
                // An edit may show only a part of a line, which the diff then cannot be searched for.
                let is_whole_line = |line: &LineId| {
                    file.texts()
                        .is_some_and(|(old, _)| old.lines().any(|other| LineId::of(other) == *line))
                };
                changed.as_ref().is_some_and(|changed| {
                    let is_gone_or_back = cited.lines.iter().all(|line| !changed.contains(line));
                    let cites_whole_lines: bool =
                        matches!(rule, Rule::TestSkipped | Rule::TestSpecialCased)
                            || cited.lines.iter().take(8).any(is_whole_line);
                    is_gone_or_back && cites_whole_lines
                })
            })
    };
    for finding in &mut recorded.findings {
        if let Some(cited) = recorded.cited_lines.get(&finding.message)
            && cited.iter().all(|cited| is_as_on_base(cited, finding.rule))
        {
            finding.status = FindingStatus::Mended;
            finding.evidence.extend(
                cited
                    .first()
                    .map(|cited| Citation::File(cited.path.clone())),
            );
        }
    }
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
