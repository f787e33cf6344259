//! How much of each event a packet shows when it shares the story.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use perito_core::seal::PrivateRecord;

use super::branch::Branch;
use super::committed::CommittedFiles;
use super::steps::Writes;
use crate::error::Result;
use crate::privacy::is_in_project;
use crate::testigo::{EntryForm, LedgerEvent};

/// By an event's number: its form. Any other event is a stub.
pub(super) fn forms(
    own: &[(&LedgerEvent<'_>, Writes)],
    files: &CommittedFiles<'_>,
    redacted: &BTreeSet<u64>,
) -> Result<BTreeMap<u64, EntryForm>> {
    let written = own.iter().flat_map(|(_, writes)| &writes.spelt_out);
    let clear: HashSet<&str> = files.in_the_clear(written.map(String::as_str))?;
    // The ledger never holds the text of a file outside the project.
    let is_private = |path: &String| is_in_project(path) && !clear.contains(path.as_str());
    let mut forms: BTreeMap<u64, EntryForm> = BTreeMap::new();
    for (event, writes) in own {
        let form: EntryForm =
            if redacted.contains(&event.seq()) || writes.spelt_out.iter().any(is_private) {
                EntryForm::Redacted
            } else if event.kind() == "turn_end"
                && event.changed_paths().iter().any(|path| !files.has(path))
            {
                EntryForm::WithoutChangedFiles
            } else {
                EntryForm::Full
            };
        forms.insert(event.seq(), form);
    }
    Ok(forms)
}

/// The earlier seals of this same work, which lie among its events. One that quotes an event which has
/// since been redacted stays a stub.
pub(super) fn earlier_seals(
    ledger: &[LedgerEvent<'_>],
    branch: &Branch,
    record: &PrivateRecord,
) -> Vec<(u64, EntryForm)> {
    let is_harmless = |event: &&LedgerEvent<'_>| {
        let earlier: Option<PrivateRecord> = event.seal().and_then(|seal| Some(seal.work?.record));
        earlier
            .is_some_and(|earlier| record.includes(&earlier) && earlier.redacted == record.redacted)
    };
    let own = ledger
        .iter()
        .filter(|event| branch.was_checked_out_for(event));
    own.filter(is_harmless)
        .map(|event| (event.seq(), EntryForm::Full))
        .collect()
}
