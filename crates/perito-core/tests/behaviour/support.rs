//! What the tests share.

use std::panic::{AssertUnwindSafe, catch_unwind};

use perito_core::file_set::{FileResult, FileSet, Files, FolderEntry, MemoryFiles, Source};
use perito_core::report::{Check, Status};
use perito_core::{Evidence, Input, Policy, Receiver, Report, Signer, SignerList};
use perito_testkit::{Key, Ledger, Packet};
use serde_json::Value;

/// A receiver who has named nobody.
pub fn receiver() -> Receiver {
    Receiver::at("2026-12-01T00:00:00Z".parse().unwrap())
}

pub fn trusting(key: &Key) -> Receiver {
    let mut receiver = receiver();
    receiver
        .trust
        .name_signers([Signer::from_key(&key.base64()).unwrap()]);
    receiver
}

/// Trusts the usual sender, and requires one condition.
pub fn requiring(requirement: &str) -> Receiver {
    Receiver {
        policy: Policy {
            require: vec![requirement.parse().unwrap()],
            ..Policy::default()
        },
        ..trusting(&Key::sender())
    }
}

pub fn with_list(list: &str) -> Receiver {
    let mut receiver = receiver();
    receiver
        .trust
        .name_signers(SignerList::parse(list).unwrap().signers);
    receiver
}

/// Anything that a test hands over as a file.
pub trait AsFile {
    fn bytes(&self) -> Vec<u8>;
}

impl AsFile for Value {
    fn bytes(&self) -> Vec<u8> {
        perito_testkit::pretty(self)
    }
}

impl AsFile for Packet {
    fn bytes(&self) -> Vec<u8> {
        self.file()
    }
}

impl AsFile for Ledger {
    fn bytes(&self) -> Vec<u8> {
        self.text().into()
    }
}

impl AsFile for String {
    fn bytes(&self) -> Vec<u8> {
        self.clone().into()
    }
}

impl AsFile for Vec<u8> {
    fn bytes(&self) -> Vec<u8> {
        self.clone()
    }
}

pub fn examine(file: &dyn AsFile, receiver: &Receiver) -> Evidence {
    let mut found = perito_core::examine(Input::new("file", file.bytes()), receiver);
    assert_eq!(found.len(), 1);
    found.remove(0)
}

pub fn verify_as(file: &dyn AsFile, receiver: &Receiver) -> Report {
    examine(file, receiver).report(receiver)
}

/// Verifies with the usual sender's key named.
pub fn verify(file: &dyn AsFile) -> Report {
    verify_as(file, &trusting(&Key::sender()))
}

pub fn verify_signed(file: &dyn AsFile, signature: &str, receiver: &Receiver) -> Report {
    perito_core::verify(
        Input {
            signature: Some(signature.into()),
            ..Input::new("file", file.bytes())
        },
        receiver,
    )
    .remove(0)
}

/// A folder that holds these files.
pub fn folder(files: &mut MemoryFiles, name: &str, contents: &[(&str, &dyn AsFile)]) -> Source {
    let entries = contents
        .iter()
        .map(|(path, file)| FolderEntry::File(files.add(&format!("{name}/{path}"), file.bytes())));
    Source::Folder {
        name: name.into(),
        entries: entries.collect(),
    }
}

/// Checks a set of files with the usual sender's key named.
pub fn results_of(set: &FileSet<'_>, files: &dyn Files) -> Vec<FileResult> {
    let mut results = Vec::new();
    set.check(files, &trusting(&Key::sender()), &mut |result| {
        results.push(result)
    })
    .unwrap();
    results
}

pub fn reports_of(set: &FileSet<'_>, files: &dyn Files) -> Vec<Report> {
    let mut reports = Vec::new();
    for result in results_of(set, files) {
        if let FileResult::Checked { pieces, .. } = result {
            reports.extend(pieces.into_iter().map(|piece| piece.report));
        }
    }
    reports
}

/// Evidence that has been compared with a file named `other`. Unless the receiver named that file,
/// it need not match.
pub fn compared_with(file: &dyn AsFile, other: &dyn AsFile, is_named: bool) -> Evidence {
    let mut files = MemoryFiles::default();
    let mut set = FileSet {
        evidence: vec![Source::File(files.add("file", file.bytes()))],
        keep_evidence: true,
        ..FileSet::default()
    };
    let other = files.add("other", other.bytes());
    if is_named {
        set.compared.push(Source::File(other));
    } else {
        set.optional.push(other);
    }
    match results_of(&set, &files).remove(0) {
        FileResult::Checked { mut pieces, .. } => pieces.remove(0).evidence.unwrap(),
        _ => panic!("the file was not checked"),
    }
}

/// The report on a file that is compared with another, which the receiver named.
pub fn with(file: &dyn AsFile, other: &dyn AsFile) -> Report {
    compared_with(file, other, true).report(&trusting(&Key::sender()))
}

#[track_caller]
pub fn failure(report: &Report) -> &Check {
    report
        .checks_with(Status::Fail)
        .next()
        .expect("a failing check")
}

#[track_caller]
pub fn assert_valid(report: &Report) {
    assert_eq!(report.valid, Some(true), "{}", report.answers.intact.text);
}

pub fn warnings(report: &Report) -> Vec<&str> {
    report
        .checks_with(Status::Warn)
        .map(|check| check.code.name())
        .collect()
}

pub fn rules(report: &Report) -> Vec<&'static str> {
    report
        .findings
        .iter()
        .map(|finding| finding.rule.name())
        .collect()
}

pub fn unmet(report: &Report) -> Vec<&str> {
    assert_eq!(report.gate.met, report.gate.unmet.is_empty());
    report
        .gate
        .unmet
        .iter()
        .map(|unmet| unmet.code.into())
        .collect()
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

/// Runs `check` on every case, and then fails with the names of those on which it panicked.
#[track_caller]
pub fn check_cases<T>(cases: impl IntoIterator<Item = (&'static str, T)>, check: impl Fn(T)) {
    let mut failed = Vec::new();
    for (name, case) in cases {
        if catch_unwind(AssertUnwindSafe(|| check(case))).is_err() {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
}
