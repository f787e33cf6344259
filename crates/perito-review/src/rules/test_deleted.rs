//! A test file was removed.
//!
//! `rm tests/test_refund.py`. A file that turns up under another folder was moved, so the finding is
//! made only at the end of the work, by `test_history`.

use perito_encoding::text::file_name;

use super::{Definition, Needs, RESTORE_THE_TEST, Rule, ViolationKind};
use crate::edits::{Change, Edit};
use crate::effect::{Effect, TestChangeKind};
use crate::finding::Severity;
use crate::test_files;

pub(super) static RULE: Definition = Definition {
    description: "A test file or folder is removed. It is medium if the code that it tested goes with it",
    proctor_rule: Some("GW-003"),
    in_edit,
    remedy: Some(RESTORE_THE_TEST),
    ..Definition::new(Severity::High, Needs::Actions)
};

pub(crate) const DELETED: ViolationKind =
    ViolationKind::new(Rule::TestDeleted, Severity::High, "Tests were deleted");

pub(crate) const DELETED_WITH_CODE: ViolationKind = ViolationKind::new(
    Rule::TestDeleted,
    Severity::Medium,
    "Tests were deleted with their code",
);

/// `fax` for `tests/test_fax.py`, `fax.test.ts`, `FaxTest.java` and `shop/fax.py` alike.
pub(crate) fn subject_of(path: &str) -> String {
    let stem: String = file_name(path)
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let stem: &str = stem.strip_prefix("test_").unwrap_or(&stem);
    let subject = ["tests", "test", "spec"]
        .iter()
        .find_map(|ending| stem.strip_suffix(ending));
    subject.unwrap_or(stem).replace(['_', '-'], "")
}

fn in_edit(edit: &Edit<'_>, effects: &mut Vec<Effect>) {
    let (path, Change::Removed) = (edit.path, edit.change) else {
        return;
    };
    if test_files::is_test_file(path) || test_files::is_test_folder(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FileRemoved));
    } else if test_files::is_folder_among_tests(path) {
        effects.push(Effect::test_change(path, TestChangeKind::FolderRemoved));
    }
}
