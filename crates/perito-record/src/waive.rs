//! Signs a waiver, as a packet of one event.

use std::path::Path;

use perito_core::waiver::Waiver;

use crate::batch::{Batch, NO_SESSION};
use crate::error::Result;
use crate::key::Key;
use crate::privacy::Privacy;
use crate::project::Project;
use crate::testigo::{
    ChainEnd, EntryForm, LedgerEvent, Observations, Packet, PacketMetadata, RecorderEvent,
};
use crate::{EVIDENCE_FOLDER, init};

/// A waiver that is signed, and not yet written.
pub struct SignedWaiver {
    /// Where it goes, from the top of the work tree.
    pub path: String,
    /// Its file.
    pub bytes: Vec<u8>,
}

impl SignedWaiver {
    /// `waiver_for` is given the reason, with its secrets masked, and the address that the user commits with.
    pub fn new(
        project: &Project,
        reason: &str,
        waiver_for: impl FnOnce(String, String) -> Waiver,
    ) -> Result<Self> {
        let key = Key::load()?;
        let waiver: Waiver = waiver_for(
            Privacy::new(project.root(), None).text(reason),
            init::email(project)?,
        );
        let mut batch = Batch::new(project, NO_SESSION, None);
        batch.add_own(&RecorderEvent::Waiver(&waiver), &Observations::default())?;
        let mut line = String::new();
        for event in &batch.events {
            line = ChainEnd::default().append(event)?;
        }
        let event: LedgerEvent<'_> = LedgerEvent::read(line.trim_end())?;
        let metadata = PacketMetadata {
            case: &batch.context.case,
            project: &project.repository_name(),
            time: batch.context.time,
        };
        let packet = Packet::sign(
            &[(&event, EntryForm::Full)],
            &metadata,
            key.public_bytes(),
            |message| key.sign(message),
        )?;
        // The name has a part of the event's hash, so that a waiver never replaces other evidence.
        let hash: String = event
            .hash()
            .map(|hash| hash.to_string())
            .unwrap_or_default();
        let path: String = format!(
            "{EVIDENCE_FOLDER}{}.waiver-{hash:.8}.proofpack.json",
            project.branch_as_file_name()
        );
        let bytes: Vec<u8> = packet.to_file()?;
        key.verify_own(Path::new(&path), bytes.clone())?;
        Ok(Self { path, bytes })
    }
}
