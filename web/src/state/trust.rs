//! Whom the user trusts. Only the trust controls add to it: anything else is offered first.

use std::collections::HashSet;

use perito_core::Digest;

use super::notice::Notice;
use super::trust_rows::{TrustList, TrustRow, group_by_key};
use crate::storage::{StorageChange, StoredText};
use crate::trusted::{TrustContents, Trusted};

/// How many of a list's warnings are shown.
const WARNINGS_SHOWN: usize = 3;

/// Where the page was loaded from, which decides whether its storage can be believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Site {
    /// A web server. Only pages of the same origin can write to the storage.
    Hosted,
    /// A local file. Some browsers give all local files one storage, so any HTML file that the user
    /// has opened could have put a signer there.
    #[default]
    Disk,
}

/// How long this tab keeps an entry. Whether it is also stored is [`TrustState::is_remembered`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    /// Until other evidence replaces the sample that the entry came with.
    WithSample,
    UntilClosed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub trusted: Trusted,
    pub retention: Retention,
}

/// A key file, signer list or certificate file that can be accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub file_id: usize,
    pub file: String,
    pub contents: TrustContents,
    pub retention: Retention,
}

/// What one click on "Stop trusting" took away.
#[derive(Clone)]
struct Removal {
    list: TrustList,
    row: usize,
    entries: Vec<Entry>,
    waiting: Vec<Trusted>,
    stored: Vec<Trusted>,
}

impl Removal {
    fn lines(&self) -> impl Iterator<Item = &Trusted> {
        let entries = self.entries.iter().map(|entry| &entry.trusted);
        entries.chain(&self.waiting)
    }

    fn is_of(&self, trusted: &Trusted) -> bool {
        self.lines().any(|line| line.is_same_entry(trusted))
    }
}

/// What the page must still do after a change of trust.
#[derive(Default)]
pub(super) struct TrustUpdate {
    pub notices: Vec<Notice>,
    pub storage: Option<StorageChange>,
}

impl TrustUpdate {
    fn editing_storage(remove: Vec<Trusted>, add: Vec<Trusted>) -> Self {
        let mut update = Self::default();
        if !remove.is_empty() || !add.is_empty() {
            update.storage = Some(StorageChange::Edit { remove, add });
        }
        update
    }
}

#[derive(Clone, Default)]
pub struct TrustState {
    site: Site,
    /// What is trusted. Evidence is judged by these and by nothing else.
    entries: Vec<Entry>,
    /// Files that did not come through the trust controls, and wait for a click.
    offers: Vec<Offer>,
    /// What a page opened from disk found in storage, and waits for a click. It is filled once, as
    /// the page opens, and only shrinks, so a click never accepts anything that was stored later.
    waiting: Vec<Trusted>,
    /// What the browser's storage held when it was last read.
    stored: HashSet<Trusted>,
    /// The removals that can be undone, in the order of their rows.
    removals: Vec<Removal>,
}

impl TrustState {
    pub(super) fn new(site: Site, storage: &StoredText) -> Self {
        let mut trust = Self {
            site,
            ..Self::default()
        };
        let mut items = storage.items();
        items.retain(|item| trust.stored.insert(item.clone()));
        match site {
            Site::Hosted => trust.add(items, Retention::UntilClosed),
            Site::Disk => trust.waiting = items,
        }
        trust
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    pub fn waiting(&self) -> &[Trusted] {
        &self.waiting
    }

    pub fn rows(&self, list: TrustList) -> Vec<TrustRow<'_>> {
        let mut rows = match list {
            TrustList::Trusted => group_by_key(self.trusted()),
            TrustList::Waiting => group_by_key(self.waiting.iter()),
        };
        for removal in self.removals.iter().filter(|it| it.list == list) {
            for mut row in group_by_key(removal.lines()) {
                row.is_removed = true;
                rows.insert(removal.row.min(rows.len()), row);
            }
        }
        rows
    }

    /// Whether the storage really holds this, and not merely whether the user asked for that.
    pub fn is_remembered(&self, trusted: &Trusted) -> bool {
        self.stored.contains(trusted)
    }

    /// What could be remembered and is not. A sample's keys cannot be.
    pub fn not_remembered(&self) -> impl Iterator<Item = &Trusted> {
        let entries = self.entries.iter();
        entries
            .filter(|entry| entry.retention == Retention::UntilClosed)
            .map(|entry| &entry.trusted)
            .filter(|trusted| !self.is_remembered(trusted))
    }

    /// How many stored items are neither trusted nor waiting. From disk, these are the ones that
    /// another page stored after this one was opened.
    pub fn unlisted_count(&self) -> usize {
        let listed: HashSet<&Trusted> = self.trusted().chain(&self.waiting).collect();
        let unlisted = self.stored.iter().filter(|item| !listed.contains(item));
        unlisted.count()
    }

    pub fn trusted(&self) -> impl Iterator<Item = &Trusted> {
        self.entries.iter().map(|entry| &entry.trusted)
    }

    /// The trusted signers, as a file for `--allowed-signers`.
    pub(super) fn signer_list(&self) -> String {
        let mut list = String::new();
        for trusted in self.trusted() {
            if let Trusted::Signer { line, .. } = trusted {
                list.push_str(line);
                list.push('\n');
            }
        }
        list
    }

    pub(super) fn name_signer(&mut self, signer: Trusted, remember: bool) -> TrustUpdate {
        self.add(vec![signer.clone()], Retention::UntilClosed);
        if remember {
            self.remember(signer)
        } else {
            TrustUpdate::default()
        }
    }

    /// Trusts the files that the user picked with the trust controls, or has accepted.
    pub(super) fn load(&mut self, files: Vec<Offer>) -> TrustUpdate {
        // Lists that are loaded together count as one, so that neither replaces the other's lines.
        let listed: Vec<Trusted> = files
            .iter()
            .filter(|file| replaces_earlier_lines(file))
            .flat_map(|file| file.contents.items.clone())
            .collect();
        let outdated = self.lines_outdated_by(&listed);

        // A remembered key stays remembered, on its new terms. Otherwise the outdated line would
        // come back from storage when the page is next opened.
        let outdated_in_storage: Vec<_> = outdated.intersection(&self.stored).cloned().collect();
        let remembered_keys = key_ids(&outdated_in_storage);
        let replacements = listed
            .into_iter()
            .filter(|line| has_key_among(line, &remembered_keys))
            .collect();
        let mut update = TrustUpdate::editing_storage(outdated_in_storage, replacements);

        self.drop_where(|trusted| outdated.contains(trusted));
        for file in files {
            update.notices.extend(notices_on_loading(&file));
            self.add(file.contents.items, file.retention);
        }
        if !outdated.is_empty() {
            let count = outdated.len();
            update.notices.push(Notice::LinesReplaced { count });
        }
        update
    }

    /// Keeps a file for the user to accept or decline. Returns `false`, and keeps nothing, if
    /// accepting the file would change nothing.
    pub(super) fn offer(&mut self, file: Offer) -> bool {
        let trusted: HashSet<&Trusted> = self.trusted().collect();
        let items = &file.contents.items;
        let adds = items.iter().any(|item| !trusted.contains(item));
        let replaces = replaces_earlier_lines(&file) && !self.lines_outdated_by(items).is_empty();
        if !adds && !replaces {
            return false;
        }
        self.offers
            .retain(|offer| (&offer.file, &offer.contents) != (&file.file, &file.contents));
        self.offers.push(file);
        true
    }

    pub(super) fn accept_offers(&mut self) -> TrustUpdate {
        let offers = std::mem::take(&mut self.offers);
        self.accept(offers)
    }

    pub(super) fn accept_offered(&mut self, trusted: &Trusted) -> TrustUpdate {
        let offers: Vec<Offer> = self.take_offered(trusted);
        self.accept(offers)
    }

    /// Takes one key or certificate out of the offers, and returns each file with only that in it.
    pub(super) fn take_offered(&mut self, trusted: &Trusted) -> Vec<Offer> {
        let mut taken: Vec<Offer> = Vec::new();
        for offer in &mut self.offers {
            let items: Vec<Trusted> = offer
                .contents
                .items
                .extract_if(.., |it| it.is_same_entry(trusted))
                .collect();
            if !items.is_empty() {
                let mut part: Offer = offer.clone();
                part.contents.items = items;
                taken.push(part);
            }
        }
        self.offers.retain(|offer| !offer.contents.items.is_empty());
        taken
    }

    fn accept(&mut self, offers: Vec<Offer>) -> TrustUpdate {
        let mut update = self.load(offers);
        // The user has just been shown these files, so there is no need to name them again.
        update
            .notices
            .retain(|notice| !matches!(notice, Notice::Trusted { .. }));
        update
    }

    pub(super) fn decline_offers(&mut self) {
        self.offers.clear();
    }

    pub(super) fn decline_offer(&mut self, file_id: usize) {
        self.offers.retain(|offer| offer.file_id != file_id);
    }

    pub(super) fn accept_waiting(&mut self) -> TrustUpdate {
        let waiting = std::mem::take(&mut self.waiting);
        self.removals.retain(|it| it.list != TrustList::Waiting);
        self.add(waiting, Retention::UntilClosed);
        TrustUpdate::default()
    }

    pub(super) fn remember(&self, trusted: Trusted) -> TrustUpdate {
        let lines = self
            .not_remembered()
            .filter(|it| it.is_same_entry(&trusted));
        TrustUpdate::editing_storage(Vec::new(), lines.cloned().collect())
    }

    pub(super) fn remember_all(&self) -> TrustUpdate {
        TrustUpdate::editing_storage(Vec::new(), self.not_remembered().cloned().collect())
    }

    /// Every line for the key goes, since any one of them would keep it trusted.
    pub(super) fn remove(&mut self, removed: Trusted) -> TrustUpdate {
        let is_removed = |trusted: &Trusted| trusted.is_same_entry(&removed);
        let place = [TrustList::Trusted, TrustList::Waiting]
            .into_iter()
            .find_map(|list| {
                let mut rows = self.rows(list).into_iter();
                let row = rows.position(|row| !row.is_removed && is_removed(row.first))?;
                Some((list, row))
            });
        let Some((list, row)) = place else {
            return TrustUpdate::default();
        };
        let stored = self.stored.iter().filter(|it| is_removed(it));
        let stored: Vec<Trusted> = stored.cloned().collect();
        self.removals.push(Removal {
            list,
            row,
            entries: self
                .entries
                .extract_if(.., |it| is_removed(&it.trusted))
                .collect(),
            waiting: self.waiting.extract_if(.., |it| is_removed(it)).collect(),
            stored: stored.clone(),
        });
        self.removals.sort_by_key(|removal| removal.row);
        TrustUpdate::editing_storage(stored, Vec::new())
    }

    pub(super) fn undo_remove(&mut self, trusted: &Trusted) -> TrustUpdate {
        let Some(index) = self.removals.iter().position(|it| it.is_of(trusted)) else {
            return TrustUpdate::default();
        };
        let removal = self.removals.remove(index);
        self.entries.extend(removal.entries);
        self.waiting.extend(removal.waiting);
        TrustUpdate::editing_storage(Vec::new(), removal.stored)
    }

    pub(super) fn remove_all(&mut self) -> TrustUpdate {
        self.entries.clear();
        self.waiting.clear();
        self.removals.clear();
        let mut update = TrustUpdate::default();
        if !self.stored.is_empty() {
            update.storage = Some(StorageChange::Clear);
        }
        update
    }

    /// Follows a change in the storage. A removal always counts, since it can only reduce trust.
    /// An addition counts only on a hosted page.
    pub(super) fn follow_storage(&mut self, storage: &StoredText) {
        let mut items = storage.items();
        let before = std::mem::replace(&mut self.stored, items.iter().cloned().collect());
        let removed: HashSet<_> = before.difference(&self.stored).cloned().collect();
        self.drop_where(|trusted| removed.contains(trusted));
        if self.site == Site::Hosted {
            items.retain(|item| !before.contains(item));
            self.add(items, Retention::UntilClosed);
        }
    }

    /// Drops the offers and a sample's keys, when their evidence leaves the page.
    pub(super) fn end_of_evidence(&mut self) {
        self.offers.clear();
        self.entries
            .retain(|entry| entry.retention != Retention::WithSample);
        self.removals.retain_mut(|removal| {
            let entries = &mut removal.entries;
            entries.retain(|entry| entry.retention != Retention::WithSample);
            removal.lines().next().is_some()
        });
    }

    fn add(&mut self, items: Vec<Trusted>, retention: Retention) {
        if retention == Retention::UntilClosed {
            let added: HashSet<&Trusted> = items.iter().collect();
            self.waiting.retain(|item| !added.contains(item));
            for entry in &mut self.entries {
                if added.contains(&entry.trusted) {
                    entry.retention = retention;
                }
            }
        }
        self.removals
            .retain(|removal| !items.iter().any(|item| removal.is_of(item)));
        let mut known: HashSet<Trusted> = self.trusted().cloned().collect();
        for trusted in items {
            if known.insert(trusted.clone()) {
                self.entries.push(Entry { trusted, retention });
            }
        }
    }

    fn drop_where(&mut self, is_dropped: impl Fn(&Trusted) -> bool) {
        self.entries.retain(|entry| !is_dropped(&entry.trusted));
        self.waiting.retain(|item| !is_dropped(item));
    }

    /// The trusted or stored lines that have one of a new list's keys, but are not in that list.
    /// One matching line is enough to trust a key, so an old line would undo a new `valid-before`.
    fn lines_outdated_by(&self, list: &[Trusted]) -> HashSet<Trusted> {
        let keys = key_ids(list);
        let lines: HashSet<&Trusted> = list.iter().collect();
        self.trusted()
            .chain(&self.stored)
            .filter(|line| has_key_among(line, &keys) && !lines.contains(line))
            .cloned()
            .collect()
    }
}

/// A sample's list lasts only as long as the sample, so it must leave the user's own lines alone.
fn replaces_earlier_lines(file: &Offer) -> bool {
    file.contents.is_signer_list && file.retention == Retention::UntilClosed
}

fn key_ids(lines: &[Trusted]) -> HashSet<Digest> {
    lines.iter().filter_map(Trusted::key_id).collect()
}

fn has_key_among(line: &Trusted, keys: &HashSet<Digest>) -> bool {
    line.key_id().is_some_and(|key| keys.contains(&key))
}

fn notices_on_loading(offer: &Offer) -> Vec<Notice> {
    let file = offer.file.clone();
    let mut notices = vec![Notice::Trusted { file }];
    for warning in offer.contents.warnings.iter().take(WARNINGS_SHOWN) {
        notices.push(Notice::ListWarning {
            file: offer.file.clone(),
            warning: warning.clone(),
        });
    }
    notices
}
