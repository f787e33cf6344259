//! A packet that is ready to be looked at, and then signed and written.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use perito_core::seal::{PrivateRecord, RecordReview, Seal, SealedWork};
use perito_core::text::clip;
use perito_core::work_tree::ChangeSet;
use perito_core::{Digest, Receiver, Report, TimestampStatus};
use perito_review::Publicity;
use perito_session::TreeState;

use super::branch::Branch;
use super::changes::{BranchChanges, Naming};
use super::committed::CommittedFiles;
use super::earlier::{self, EarlierSeal, Work};
use super::selection::select;
use super::steps::Writes;
use super::story;
use super::ties::Change;
use crate::batch::{Batch, NO_SESSION, random_name};
use crate::destination::{self, FileKind};
use crate::error::{Error, Result};
use crate::key::Key;
use crate::ledger::Ledger;
use crate::privacy::Privacy;
use crate::project::Project;
use crate::snapshot::Snapshot;
use crate::testigo::{
    ChainEnd, EntryForm, LedgerEvent, Observations, Packet, PacketMetadata, RecorderEvent,
};
use crate::timestamp;

/// The most characters of an intent, or of a commit's subject.
const LONGEST_INTENT: usize = 1000;

/// What a packet holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Share {
    /// Only what a reviewer and the gate need.
    #[default]
    Facts,
    /// Also the story: prompts, commands, checks' output and edits.
    All,
}

/// What to seal.
#[derive(Default)]
pub struct SealOptions {
    /// What the branch will be merged into, if not the base that the gate would choose.
    pub base: Option<String>,
    /// What the packet holds.
    pub share: Share,
    /// What the work was for, if not the subjects of its commits.
    pub intent: Option<String>,
    /// The numbers of the events whose text is left out.
    pub redact: Vec<u64>,
    /// Where the packet goes, if not into the folder for evidence.
    pub out: Option<PathBuf>,
}

/// The work on this branch's change as it would be published. Making one changes neither the ledger
/// nor the project.
pub struct Draft {
    project: Project,
    key: Key,
    /// Where the packet goes by default, from the project's folder.
    pub default_path: PathBuf,
    /// The payload of its last event.
    pub seal: Seal,
    /// The files that count as part of the work tree, and that the packet does not name.
    pub untracked: Vec<String>,
    /// By number, the form of each event of the story. There are none in a packet of facts.
    story: BTreeMap<u64, EntryForm>,
    redacted: BTreeSet<Digest>,
    snapshot: Snapshot,
    seal_event: Batch,
    preview: Vec<u8>,
}

impl Draft {
    /// Gathers the work.
    pub fn new(project: &Project, options: &SealOptions) -> Result<Self> {
        let key = Key::load()?;
        let (mut text, mut chain_end) = {
            let mut ledger = Ledger::open(project)?;
            (ledger.text_from(0)?, ledger.end())
        };
        let events: Vec<LedgerEvent<'_>> = read_events(project, &text)?;
        // Both mostly wait for git, so they run side by side.
        let (branch, snapshot) = rayon::join(
            || Branch::current(project, options.base.as_deref()),
            || Snapshot::take(project),
        );
        let (branch, snapshot) = (branch?, snapshot?);
        let mut changes = BranchChanges::new(project, &branch);
        let sealed: ChangeSet = changes.of(&snapshot)?;
        let mut files = CommittedFiles::list(project, &sealed)?;

        let ties = Change::new(project, &branch, &sealed, &files, &events)?.ties(&events);
        let chosen: BTreeSet<usize> = select(&events, &branch, &ties, sealed.changes.is_empty());
        let work = Work {
            key: &key,
            ledger: &events,
            chosen: &chosen,
        };
        let (default_path, mut earlier) = work.default_place(project, &branch)?;
        if let Some(out) = &options.out {
            if earlier::is_someone_elses(out, &key) {
                return Err(Error::SomeoneElsesPacket(out.clone()));
            }
            earlier = work.earlier_seal_at(out).unwrap_or(earlier);
        }
        let own: Vec<(&LedgerEvent<'_>, Writes)> = (events.iter().enumerate())
            .filter(|(position, event)| {
                chosen.contains(position) || earlier.events.contains(&event.seq())
            })
            .map(|(_, event)| (event, Writes::of(event)))
            .collect();
        let record: PrivateRecord =
            private_record(project, &events, &own, &earlier, &options.redact)?
                .ok_or_else(|| Error::NothingRecorded(branch.name.clone()))?;
        let written: HashSet<String> = own
            .iter()
            .flat_map(|(_, writes)| writes.paths.clone())
            .collect();
        files.add_written(&written, &sealed);

        let tree: TreeState = snapshot.state.clone();
        let publicity = Publicity {
            is_committed: &|path| files.has(path),
            committed_texts: &|| files.texts_of(&sealed),
            redacted: &record.redacted,
        };
        let RecordReview { process, facts } =
            review(project, &own, &tree, events.len() as u64, &publicity)?;
        let naming = Naming {
            files: &files,
            policy: &branch.base_policy(project),
            salt: random_name()? + &random_name()?,
        };
        // Those of the final code come first, so that later runs on other code cannot crowd them out.
        let checks = facts.checks.iter().rev();
        let mut tested_trees: Vec<&TreeState> =
            checks.filter_map(|check| check.standing_tree()).collect();
        tested_trees.sort_by_key(|tested| tested.code != tree.code);
        let tested = changes.tested(tested_trees.iter().map(|tested| tested.id), &naming);
        let mut story: BTreeMap<u64, EntryForm> = BTreeMap::new();
        if options.share == Share::All {
            story = story::forms(&own, &files, &record.redacted)?;
            story.extend(story::earlier_seals(&events, &branch, &record));
        }
        let privacy = Privacy::new(project.root(), None);
        let words = |text: &str| clip(&privacy.text(text), LONGEST_INTENT).into_owned();
        let intent: Option<String> = options
            .intent
            .as_deref()
            .map(words)
            .or(earlier.intent)
            .filter(|text| !text.is_empty());
        let redacted = own
            .iter()
            .filter(|(event, _)| record.redacted.contains(&event.seq()));
        let redacted: BTreeSet<Digest> = redacted.filter_map(|(event, _)| event.hash()).collect();
        let seal = Seal {
            sealed: naming.publish(&sealed),
            tested,
            work: Some(SealedWork {
                subjects: match intent {
                    Some(_) => Vec::new(),
                    None => branch.subjects().into_iter().map(words).collect(),
                },
                intent,
                for_other_branch: branch.has_other_base,
                process,
                record,
                facts,
            }),
        };
        let untracked = naming
            .untracked_in(&sealed)
            .into_iter()
            .map(|file| file.path);
        let mut draft = Self {
            project: project.clone(),
            key,
            default_path,
            untracked: untracked
                .filter(|path| !naming.policy.is_exempt(path))
                .collect(),
            story,
            redacted,
            seal_event: seal_event(Batch::new(project, NO_SESSION, None), &seal, tree)?,
            seal,
            snapshot,
            preview: Vec::new(),
        };
        if draft.story.is_empty() {
            (text, chain_end) = (String::new(), ChainEnd::default());
        }
        for event in &draft.seal_event.events {
            text.push_str(&chain_end.append(event)?);
        }
        draft.preview = draft.sign(&text)?.to_file()?;
        Ok(draft)
    }

    /// As [`work_tree_changes`](super::work_tree_changes), when the draft was made. That spares a second look at every file.
    pub fn work_tree_changes(&self, commit: &str) -> Result<ChangeSet> {
        self.snapshot.changes_from(self.project.git(), commit)
    }

    /// The ignored files that the change used, when the draft was made.
    pub fn ignored_code(&self) -> Result<Vec<String>> {
        crate::ignored_code::in_use_by(&self.project, &self.snapshot, None)
    }

    /// The packet's file, as it would be written now.
    pub fn preview(&self) -> &[u8] {
        &self.preview
    }

    /// A receiver who trusts the user's own key.
    pub fn receiver(&self) -> Receiver {
        self.key.receiver()
    }

    /// Signs, verifies the result and writes it. A story ends in the ledger, so there the `seal` event is
    /// added to that first. Events that came after the preview are stubs, so nothing is published that was
    /// not shown.
    pub fn write(&self, path: &Path, timestamp_authority: Option<&str>) -> Result<Report> {
        earlier::remember_redactions(&self.project, &self.redacted)?;
        let mut text = String::new();
        if self.story.is_empty() {
            for event in &self.seal_event.events {
                text = ChainEnd::default().append(event)?;
            }
        } else {
            let mut ledger = Ledger::open(&self.project)?;
            ledger.append(&self.seal_event.events)?;
            text = ledger.text_from(0)?;
        }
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

    /// `text` is a whole chain that ends in the `seal` event.
    fn sign(&self, text: &str) -> Result<Packet> {
        let events = read_events(&self.project, text)?;
        let first: u64 = self.story.keys().next().copied().unwrap_or_default();
        let last: Option<u64> = events.last().map(LedgerEvent::seq);
        let form_of = |seq: u64| match self.story.get(&seq) {
            Some(form) => *form,
            None if Some(seq) == last => EntryForm::Full,
            None => EntryForm::Stub,
        };
        let entries: Vec<(&LedgerEvent<'_>, EntryForm)> = events
            .iter()
            .filter(|event| event.seq() >= first)
            .map(|event| (event, form_of(event.seq())))
            .collect();
        let metadata = PacketMetadata {
            case: &self.seal_event.context.case,
            project: &self.project.repository_name(),
            time: self.seal_event.context.time,
        };
        Ok(Packet::sign(
            &entries,
            &metadata,
            self.key.public_bytes(),
            |message| self.key.sign(message),
        )?)
    }
}

/// `None` if the events show no work. `redact` adds to the redactions of earlier seals.
fn private_record(
    project: &Project,
    ledger: &[LedgerEvent<'_>],
    own: &[(&LedgerEvent<'_>, Writes)],
    earlier: &EarlierSeal,
    redact: &[u64],
) -> Result<Option<PrivateRecord>> {
    if !own.iter().any(|(event, _)| event.is_work()) {
        return Ok(None);
    }
    let damaged = || Error::DamagedLedger(crate::ledger::path_of(project));
    let mut hashes: Vec<(u64, Digest)> = Vec::new();
    for (event, _) in own {
        hashes.push((event.seq(), event.checked_hash().ok_or_else(damaged)?));
    }
    if let Some(seq) = redact
        .iter()
        .find(|seq| hashes.binary_search_by_key(seq, |(own, _)| own).is_err())
    {
        return Err(Error::NoSuchEvent(*seq));
    }
    let remembered: BTreeSet<Digest> = earlier::redacted_hashes(project)?;
    let is_redacted = |(seq, hash): &&(u64, Digest)| {
        redact.contains(seq) || earlier.redacted.contains(seq) || remembered.contains(hash)
    };
    let redacted: BTreeSet<u64> = hashes
        .iter()
        .filter(is_redacted)
        .map(|(seq, _)| *seq)
        .collect();
    let first_hash: Digest = ledger
        .first()
        .and_then(LedgerEvent::hash)
        .ok_or_else(damaged)?;
    Ok(PrivateRecord::new(first_hash, &hashes, redacted))
}

/// Reviews the events as a verifier would, who has them with a seal of this work tree after them.
fn review(
    project: &Project,
    own: &[(&LedgerEvent<'_>, Writes)],
    tree: &TreeState,
    seq_of_seal: u64,
    publicity: &Publicity<'_>,
) -> Result<RecordReview> {
    // The work ended with its last event. Sealing it again must not make its runs newer than someone else's.
    let mut end = Batch::new(project, NO_SESSION, None);
    end.context.time = own.last().map_or(0, |(event, _)| event.time());
    let mut last_line = String::new();
    for event in &seal_event(end, &Seal::default(), tree.clone())?.events {
        last_line = ChainEnd::default().append(event)?;
    }
    let mut lines: Vec<(u64, &str)> = own
        .iter()
        .map(|(event, _)| (event.seq(), event.text()))
        .collect();
    lines.push((seq_of_seal, &last_line));
    Ok(RecordReview::of(&lines, publicity))
}

fn seal_event(mut batch: Batch, seal: &Seal, tree: TreeState) -> Result<Batch> {
    batch.add_own(
        &RecorderEvent::Seal(seal),
        &Observations {
            tree: Some(tree),
            ..Observations::default()
        },
    )?;
    Ok(batch)
}

/// An event's number is its position.
fn read_events<'a>(project: &Project, text: &'a str) -> Result<Vec<LedgerEvent<'a>>> {
    let read = |(seq, line): (u64, &'a str)| {
        LedgerEvent::read(line)
            .ok()
            .filter(|event| event.seq() == seq)
    };
    let events: Option<Vec<LedgerEvent<'_>>> = (0..).zip(text.lines()).map(read).collect();
    events.ok_or_else(|| Error::DamagedLedger(crate::ledger::path_of(project)))
}
