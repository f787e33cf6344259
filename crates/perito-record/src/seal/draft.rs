//! A packet that is ready to be looked at, and then signed and written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use perito_core::work_tree::Seal;
use perito_core::{Receiver, Report, TimestampStatus};

use super::branch::Branch;
use super::changes::{BranchChanges, holds_any_of};
use super::selection::select;
use crate::batch::{Batch, NO_SESSION};
use crate::destination::{self, FileKind};
use crate::error::{Error, Result};
use crate::key::Key;
use crate::ledger::Ledger;
use crate::project::Project;
use crate::snapshot::Snapshot;
use crate::testigo::{EntryForm, LedgerEvent, Observations, Packet, PacketMetadata, RecorderEvent};
use crate::{EVIDENCE_FOLDER, timestamp};

/// How many of the last events on the base are searched for work that the branch now holds.
const RECENT_EVENTS: u64 = 5_000;

/// What to seal.
pub struct SealOptions {
    /// What the branch will be merged into, if not the base that the gate would choose.
    pub base: Option<String>,
    /// The numbers of the events whose payloads are left out.
    pub redact: Vec<u64>,
}

/// This branch's work as it would be published. Making one changes neither the ledger nor the project.
pub struct Draft {
    project: Project,
    key: Key,
    branch: String,
    selected: BTreeSet<u64>,
    redact: Vec<u64>,
    /// The `seal` event.
    seal: Batch,
    preview: Vec<u8>,
}

impl Draft {
    /// Gathers the branch's work.
    pub fn new(project: &Project, options: &SealOptions) -> Result<Self> {
        let key = Key::load()?;
        let branch = Branch::current(project, options.base.as_deref())?;
        let (mut text, mut chain_end) = {
            let mut ledger = Ledger::open(project)?;
            (ledger.text_from(0)?, ledger.end())
        };
        let events = read_events(project, &text)?;

        let snapshot = Snapshot::take(project)?;
        let mut changes = BranchChanges::new(project, &branch);
        let sealed = changes.of(&snapshot)?;
        let recent = (events.len() as u64).saturating_sub(RECENT_EVENTS);
        let selected = select(&events, &branch, |event| {
            event.seq() >= recent && holds_any_of(project, event, &sealed)
        });
        let own_events = || {
            events
                .iter()
                .filter(|event| selected.contains(&event.seq()))
        };
        if !own_events().any(LedgerEvent::is_work) {
            return Err(Error::NothingRecorded(branch.name));
        }
        if let Some(seq) = options.redact.iter().find(|seq| !selected.contains(seq)) {
            return Err(Error::NoSuchEvent(*seq));
        }

        let payload = Seal {
            tested: changes.tested_in(own_events()),
            sealed,
        };
        let mut seal = Batch::new(project, NO_SESSION, None);
        seal.add_own(
            &RecorderEvent::Seal(&payload),
            &Observations {
                tree: Some(snapshot.state),
                ..Observations::default()
            },
        )?;
        for event in &seal.events {
            text.push_str(&chain_end.append(event)?);
        }
        let mut draft = Self {
            project: project.clone(),
            key,
            branch: branch.name,
            selected,
            redact: options.redact.clone(),
            seal,
            preview: Vec::new(),
        };
        draft.preview = draft.sign(&text)?.to_file()?;
        Ok(draft)
    }

    /// The packet's file, as it would be written now.
    pub fn preview(&self) -> &[u8] {
        &self.preview
    }

    /// A receiver who trusts the user's own key.
    pub fn receiver(&self) -> Receiver {
        self.key.receiver()
    }

    /// Where this branch's packet goes, from the project's folder. Sealing again replaces it.
    pub fn default_path(&self) -> PathBuf {
        let name = self.branch.replace(
            |character: char| !character.is_alphanumeric() && !"._-".contains(character),
            "-",
        );
        Path::new(EVIDENCE_FOLDER).join(format!("{name}.proofpack.json"))
    }

    /// Adds the `seal` event to the ledger, signs, verifies the result and writes it. Events that came
    /// after the preview are stubs, so nothing is published that was not shown.
    pub fn write(self, path: &Path, timestamp_authority: Option<&str>) -> Result<Report> {
        let text = {
            let mut ledger = Ledger::open(&self.project)?;
            ledger.append(&self.seal.events)?;
            ledger.text_from(0)?
        };
        let mut packet = self.sign(&text)?;
        if let Some(url) = timestamp_authority {
            let response = timestamp::request(url, packet.signature())
                .map_err(|error| Error::Timestamp(error.to_string()))?;
            packet.add_timestamp(&perito_encoding::secrets::mask(url), &response);
        }
        let file = packet.to_file()?;
        let report = self.key.verify_own(path, file.clone())?;
        // A receiver may trust an authority that is not built in, so only the rest of the token is judged.
        let is_sound = report.timestamp.status == TimestampStatus::Verified
            || report.timestamp.needs_certificate;
        if timestamp_authority.is_some() && !is_sound {
            return Err(Error::Timestamp(format!(
                "the authority's timestamp is no good: {}",
                report.timestamp.message.trim_end_matches('.')
            )));
        }
        destination::write(path, FileKind::Packet, &file)?;
        Ok(report)
    }

    /// `text` is the whole ledger, and ends in the `seal` event.
    fn sign(&self, text: &str) -> Result<Packet> {
        let events = read_events(&self.project, text)?;
        let first = self.selected.first().copied().unwrap_or_default();
        let last = events.last().map(LedgerEvent::seq);
        let form_of = |seq: u64| {
            if self.redact.contains(&seq) {
                EntryForm::Redacted
            } else if self.selected.contains(&seq) || Some(seq) == last {
                EntryForm::Full
            } else {
                EntryForm::Stub
            }
        };
        let entries: Vec<(&LedgerEvent<'_>, EntryForm)> = events
            .iter()
            .filter(|event| event.seq() >= first)
            .map(|event| (event, form_of(event.seq())))
            .collect();
        let metadata = PacketMetadata {
            case: &self.seal.context.case,
            project: &self.project.name(),
            time: self.seal.context.time,
        };
        Ok(Packet::sign(
            &entries,
            &metadata,
            self.key.public_bytes(),
            |message| self.key.sign(message),
        )?)
    }
}

fn read_events<'a>(project: &Project, text: &'a str) -> Result<Vec<LedgerEvent<'a>>> {
    let events: std::result::Result<Vec<LedgerEvent<'_>>, _> =
        text.lines().map(LedgerEvent::read).collect();
    events.map_err(|_| Error::DamagedLedger(crate::ledger::path_of(project)))
}
