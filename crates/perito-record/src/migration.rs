//! Before version 0.3, each linked work tree had a ledger of its own. Its events are copied into the
//! repository's ledger once. The old ledger stays, since it can still disclose the packets made from it.

use std::fs;

use crate::error::{AtPath, Result};
use crate::files;
use crate::project::Project;
use crate::spool::Spool;
use crate::testigo::{LedgerEvent, NewEvent};

/// Puts the work tree's old events into the spool, if it has any that were not copied yet. The caller
/// holds the lock on the repository's ledger.
pub(crate) fn take_over_old_ledger(work_tree: &Project) -> Result<()> {
    let old_ledger = work_tree.stored_for_work_tree("ledger.jsonl");
    let mark = work_tree.stored_for_work_tree("copied");
    if old_ledger == crate::ledger::path_of(work_tree) || !old_ledger.exists() || mark.exists() {
        return Ok(());
    }
    let trees = work_tree.stored("trees");
    files::create_private_folder(&trees)?;
    for entry in fs::read_dir(work_tree.stored_for_work_tree("trees"))
        .into_iter()
        .flatten()
        .flatten()
    {
        let copy = trees.join(entry.file_name());
        if entry.path().is_file() && !copy.exists() {
            fs::copy(entry.path(), &copy).at(&copy)?;
        }
    }
    let spool = Spool::of(work_tree);
    let mut events: Vec<NewEvent> = Vec::new();
    for line in String::from_utf8_lossy(&fs::read(&old_ledger).at(&old_ledger)?).lines() {
        match LedgerEvent::read(line) {
            Ok(event) if matches!(event.kind(), "ledger_start" | "seal") => {}
            Ok(event) => events.push(event.to_new_event()),
            Err(_) => spool.note_loss()?,
        }
    }
    let waiting = Spool::in_folder(work_tree.stored_for_work_tree("spool")).waiting();
    events.extend(
        waiting
            .into_iter()
            .filter_map(|batch| batch.events)
            .flatten(),
    );
    spool.add_before_all_others(&events)?;
    files::open_private(&mark).map(drop)
}
