//! The packets that are there already: which one a seal replaces, and what it takes over from it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use perito_core::seal::seal_in;
use perito_core::{Digest, Input, Part, Verdict};

use super::branch::Branch;
use crate::EVIDENCE_FOLDER;
use crate::error::Result;
use crate::files;
use crate::key::Key;
use crate::project::Project;
use crate::testigo::LedgerEvent;

/// The same signer's earlier seal of this same work.
#[derive(Default)]
pub(super) struct EarlierSeal {
    /// The events that it is of. The new packet keeps them all.
    pub events: BTreeSet<u64>,
    pub redacted: BTreeSet<u64>,
    pub intent: Option<String>,
}

/// What a seal is being made from.
pub(super) struct Work<'a> {
    pub key: &'a Key,
    pub ledger: &'a [LedgerEvent<'a>],
    pub chosen: &'a BTreeSet<usize>,
}

impl Work<'_> {
    /// Where the packet goes by default, from the project's folder, and the seal that it replaces there.
    pub fn default_place(
        &self,
        project: &Project,
        branch: &Branch,
    ) -> Result<(PathBuf, EarlierSeal)> {
        let name: String = project.branch_as_file_name();
        // Two people's packets must not meet under one name in a merge, so the suffix is the signer's own.
        let signer: String = format!("{:.8}", self.key.id().to_string());
        let in_base: String = match branch.base_commit.as_str() {
            "" => String::new(),
            base => project.git().run(
                "ls-tree",
                &["--name-only", "-z", base, "--", EVIDENCE_FOLDER],
            )?,
        };
        let in_head: String = project
            .git()
            .run("ls-files", &["-z", "--", EVIDENCE_FOLDER])?;
        let mut free: Option<PathBuf> = None;
        for number in 0.. {
            let path: String = match number {
                0 => format!("{EVIDENCE_FOLDER}{name}.proofpack.json"),
                1 => format!("{EVIDENCE_FOLDER}{name}-{signer}.proofpack.json"),
                _ => format!("{EVIDENCE_FOLDER}{name}-{signer}-{number}.proofpack.json"),
            };
            // On macOS and Windows, `Fix` and `fix` are one file.
            let lists_it = |listing: &str| {
                listing
                    .split('\0')
                    .any(|other| other.eq_ignore_ascii_case(&path))
            };
            // Where the base itself is sealed, nothing is ever merged.
            if lists_it(&in_base) && !branch.is_the_base() {
                continue;
            }
            let on_disk: PathBuf = project.root().join(&path);
            if on_disk.symlink_metadata().is_ok()
                || lists_it(&in_head) && project.git().leaves_off_the_disk(&path)?
            {
                match self.earlier_seal_at(&on_disk) {
                    Some(earlier) => return Ok((path.into(), earlier)),
                    None if on_disk.is_symlink() => {
                        return Ok((path.into(), EarlierSeal::default()));
                    }
                    None => continue,
                }
            }
            // The first name may have come free since this work was last sealed under the second.
            free.get_or_insert(path.into());
            if number > 0 {
                break;
            }
        }
        Ok((free.unwrap_or_default(), EarlierSeal::default()))
    }

    /// `None` unless the file is this signer's packet, from this ledger, and has some of the chosen events.
    pub fn earlier_seal_at(&self, path: &Path) -> Option<EarlierSeal> {
        let receiver = self.key.receiver();
        let bytes: Vec<u8> = read_packet(path)?;
        let evidence = perito_core::examine(Input::new("", bytes), &receiver).pop()?;
        if evidence.report(&receiver).verdict != Verdict::Verified {
            return None;
        }
        let is_chosen =
            |seq: &u64| usize::try_from(*seq).is_ok_and(|position| self.chosen.contains(&position));
        let Some(work) = &seal_in(&evidence)?.work else {
            // Such a packet was chosen by the branch's name, and may hold other work. Its redactions are its lines'.
            let lines =
                String::from_utf8(evidence.unverified_part(Part::Ledger, &receiver)?).ok()?;
            let mut own: Vec<LedgerEvent<'_>> = lines
                .lines()
                .filter_map(|line| LedgerEvent::read(line).ok())
                .collect();
            own.retain(|event| self.hash_of(event.seq()) == event.hash());
            let redacted = own
                .iter()
                .filter(|event| event.is_redacted())
                .map(LedgerEvent::seq)
                .collect();
            let is_same_work: bool = own.iter().any(|event| is_chosen(&event.seq()));
            return is_same_work.then_some(EarlierSeal {
                redacted,
                ..EarlierSeal::default()
            });
        };
        let events: BTreeSet<u64> = work.record.numbers().take(self.ledger.len()).collect();
        let hashes: Vec<(u64, Digest)> = events
            .iter()
            .map(|seq| Some((*seq, self.hash_of(*seq)?)))
            .collect::<Option<_>>()?;
        (work.record.is_of(&hashes) && events.iter().any(is_chosen)).then(|| EarlierSeal {
            events,
            redacted: work.record.redacted.clone(),
            intent: work.intent.clone(),
        })
    }

    fn hash_of(&self, seq: u64) -> Option<Digest> {
        self.ledger.get(usize::try_from(seq).ok()?)?.hash()
    }
}

/// Whether a file is intact evidence that another key signed.
pub(super) fn is_someone_elses(path: &Path, key: &Key) -> bool {
    let reports =
        read_packet(path).map(|bytes| perito_core::verify(Input::new("", bytes), &key.receiver()));
    reports
        .iter()
        .flatten()
        .any(|report| report.verdict == Verdict::Untrusted)
}

fn read_packet(path: &Path) -> Option<Vec<u8>> {
    let (bytes, is_whole) = files::read_end(path, perito_core::limits::FILE_BYTES).ok()?;
    is_whole.then_some(bytes)
}

/// The hashes of the events that this user has ever redacted in this repository.
pub(super) fn redacted_hashes(project: &Project) -> Result<BTreeSet<Digest>> {
    match files::read_if_there(&project.stored("redactions"))? {
        Some(bytes) => Ok(serde_json::from_slice(&bytes)?),
        None => Ok(BTreeSet::new()),
    }
}

pub(super) fn remember_redactions(project: &Project, hashes: &BTreeSet<Digest>) -> Result<()> {
    let mut all: BTreeSet<Digest> = redacted_hashes(project)?;
    if !all.is_superset(hashes) {
        all.extend(hashes);
        files::store(&project.stored("redactions"), &all)?;
    }
    Ok(())
}
