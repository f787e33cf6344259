//! What became of each file on the page.

use std::collections::{HashMap, HashSet};

use perito_core::report::{FileStatus, NotChecked};
use perito_core::text::plural;

use super::trust::Offer;
use crate::protocol::{FileRef, Purpose, Results};

const TRUST_FILE: &str = "A key or certificate, not evidence";

/// A file, with its part in the results.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedFile {
    pub id: usize,
    pub name: String,
    pub purpose: Purpose,
    /// `None` if it has a result of its own.
    pub status: Option<FileStatus>,
    /// Its part, in words.
    pub role: String,
}

pub(super) fn list(files: &[(FileRef, Purpose)], results: &Results) -> Vec<ListedFile> {
    let with_results: HashSet<usize> = results.file_ids();
    let names: HashMap<usize, &str> = files.iter().map(|(it, _)| (it.id, &*it.name)).collect();
    let unused: HashMap<usize, _> = results.unused.iter().map(|it| (it.id, it)).collect();
    let unreadable: HashMap<usize, _> = results.unreadable.iter().map(|it| (it.id, it)).collect();

    let mut listed = Vec::new();
    for (file, purpose) in files {
        let served = results
            .bears_on
            .get(&file.id)
            .map(|ids| name_some(ids, &names));
        let (status, role) = if with_results.contains(&file.id) {
            (None, role_of_evidence(*purpose, served, with_results.len()))
        } else if let Some(unreadable) = unreadable.get(&file.id) {
            let role = format!("Cannot be read: {}", unreadable.reason);
            (Some(FileStatus::Unreadable), role)
        } else if let Some(served) = served {
            let role = match purpose {
                Purpose::Signature => format!("The signature of {served}"),
                _ => format!("Compared with {served}"),
            };
            (Some(FileStatus::Supporting), role)
        } else if let Some(unused) = unused.get(&file.id) {
            let reason = unused.reason.as_deref();
            let role = format!("Not used. {}", reason.unwrap_or(why_unused(*purpose)));
            (Some(FileStatus::Skipped), role)
        } else if *purpose == Purpose::Policy {
            (
                Some(FileStatus::Skipped),
                "A project's policy, not evidence".into(),
            )
        } else if *purpose == Purpose::Trust {
            (Some(FileStatus::Skipped), TRUST_FILE.into())
        } else if results.session_parts.contains(&file.id) {
            (
                Some(FileStatus::Supporting),
                "Part of a transcript's session".into(),
            )
        } else {
            (Some(FileStatus::Skipped), "Not checked yet".into())
        };
        listed.push(ListedFile {
            id: file.id,
            name: file.name.clone(),
            purpose: *purpose,
            status,
            role,
        });
    }
    listed
}

/// The files that an export must account for, beside its reports.
pub(super) fn not_checked(listed: Vec<ListedFile>, offers: &[Offer]) -> Vec<NotChecked> {
    let without_result = |file: ListedFile| {
        Some(NotChecked {
            status: file.status?,
            file: file.name,
            reason: file.role,
        })
    };
    // An offer that came in a folder is among the listed files already.
    let ids: HashSet<usize> = listed.iter().map(|file| file.id).collect();
    let mut files: Vec<NotChecked> = listed.into_iter().filter_map(without_result).collect();
    for offer in offers.iter().filter(|offer| !ids.contains(&offer.file_id)) {
        files.push(NotChecked {
            status: FileStatus::Skipped,
            file: offer.file.clone(),
            reason: TRUST_FILE.into(),
        });
    }
    files
}

/// Counts that add up to the number of files, as in "9 files: 6 of evidence, 1 signature or compared file, 2 not used".
pub(super) fn totals(listed: &[ListedFile], offers: &[Offer]) -> String {
    let count = |is_counted: &dyn Fn(&ListedFile) -> bool| {
        listed.iter().filter(|file| is_counted(file)).count()
    };
    let is_setting = |file: &ListedFile| matches!(file.purpose, Purpose::Trust | Purpose::Policy);
    let is_skipped = |file: &ListedFile| file.status == Some(FileStatus::Skipped);
    let only_offered: usize = offers
        .iter()
        .filter(|offer| listed.iter().all(|file| file.id != offer.file_id))
        .count();
    let parts = [
        (count(&|file| file.status.is_none()), "with a result"),
        (
            count(&|file| file.status == Some(FileStatus::Supporting)),
            "used for another file's result",
        ),
        (
            count(&|file| is_skipped(file) && is_setting(file)) + only_offered,
            "with keys or a policy",
        ),
        (
            count(&|file| is_skipped(file) && !is_setting(file)),
            "not used",
        ),
        (
            count(&|file| file.status == Some(FileStatus::Unreadable)),
            "that cannot be read",
        ),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts: Vec<String> = parts
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    format!(
        "{}: {}",
        plural(listed.len() + only_offered, "file"),
        parts.join(", ")
    )
}

fn role_of_evidence(purpose: Purpose, served: Option<String>, file_count: usize) -> String {
    match (purpose, served) {
        (_, Some(served)) => format!("Evidence, and compared with {served}"),
        (Purpose::Ledger, None) if file_count > 1 => {
            "Evidence: a ledger that could be matched with no intact packet here".into()
        }
        (Purpose::Transcript, None) => "A transcript to review".into(),
        (Purpose::Evidence | Purpose::Ledger, None) => "Evidence".into(),
        (_, None) => "Checked as evidence".into(),
    }
}

fn why_unused(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Signature => "It is a signature, and its record is not here.",
        Purpose::Transcript => "It is a transcript, and no evidence here refers to it.",
        _ => "It is not evidence, and it matches none.",
    }
}

fn name_some(ids: &[usize], names: &HashMap<usize, &str>) -> String {
    let first = ids.first().and_then(|id| names.get(id)).unwrap_or(&"");
    match ids.len() {
        0 | 1 => (*first).to_owned(),
        count => format!("{first} and {}", plural(count - 1, "other file")),
    }
}
