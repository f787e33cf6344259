//! Finds the packets that each waiver of a run is about.

use std::collections::{BTreeSet, HashMap};

use crate::crosscheck::work_tree::FileChange;
use crate::report::Report;

/// A waiver goes with the packets that take some file from the same content to the same content.
pub(super) fn link(mut reports: Vec<(&mut Report, Vec<FileChange>)>) {
    let key = |file: &FileChange| [file.path.clone(), file.base_oid.clone(), file.oid.clone()];
    if reports.iter().all(|(report, _)| report.waiver.is_none()) {
        return;
    }
    let mut packets: HashMap<[String; 3], Vec<String>> = HashMap::new();
    for (report, files) in reports.iter().filter(|(report, _)| report.waiver.is_none()) {
        for file in files {
            packets
                .entry(key(file))
                .or_default()
                .push(report.file.clone());
        }
    }
    for (report, files) in &mut reports {
        if let Some(waiver) = &mut report.waiver {
            let names: BTreeSet<&String> = files
                .iter()
                .filter_map(|file| packets.get(&key(file)))
                .flatten()
                .collect();
            waiver.packets = names.into_iter().cloned().collect();
        }
    }
}
