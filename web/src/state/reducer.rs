//! The page's state, and how each action changes it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use perito_core::Report;
use perito_core::report::{Batch, NotChecked};

use super::action::Action;
use super::conditions::TypedField;
use super::digests::Digests;
use super::effect::{Effect, Focus};
use super::file_list::{self, ListedFile};
use super::navigation::Arrival;
use super::notice::Notice;
use super::place::{History, Place, Tab};
use super::reader::Reader;
use super::table::{Order, TableFilter};
use super::trust::{Offer, Retention, Site, TrustState, TrustUpdate};
use crate::protocol::{
    Classified, Conditions, FileRef, Job, Origin, PolicyOffer, Purpose, Reply, Request, Results,
    Ticketed,
};
use crate::storage::StoredText;
use crate::trusted::Trusted;

#[derive(Clone, Default)]
pub struct State {
    /// The evidence on the page, and the files that go with it.
    files: Vec<(FileRef, Purpose)>,
    pub trust: TrustState,
    pub conditions: Conditions,
    /// The policy files on the page.
    policies: Vec<PolicyOffer>,
    /// The fields of "Your conditions" that hold text which cannot be read. While there is any,
    /// there is no result, since a result without that condition could be green when it should not be.
    pub mistyped: BTreeSet<TypedField>,
    /// Set while a check runs. The results on the page are then out of date.
    pub progress: Option<Progress>,
    pub results: Rc<Results>,
    /// What those results were computed from. Cancelling a check returns to it.
    checked: Rc<Job>,
    pub order: Order,
    pub table_filter: TableFilter,
    /// The index of the result that was read last. The table is drawn at least as far as its row.
    pub last_read: Option<usize>,
    /// The result that is being read, or `None` while the table is shown.
    pub reader: Option<Reader>,
    pub place: Place,
    pub(super) history: History,
    pub(super) arrival: Option<Arrival>,
    /// Where the drawer with the signers, conditions and files was opened, if it is open.
    pub drawer: Option<Focus>,
    pub notices: Vec<Notice>,
    digests: Digests,
    pub(super) last_ticket: usize,
    /// The ticket of the latest request to verify or open. Replies to earlier ones are ignored.
    pub(super) awaited_ticket: Option<usize>,
    /// How many deliveries of files the worker has yet to classify.
    unclassified: usize,
    /// The effects of the action that is being applied.
    pub(super) effects: Vec<Effect>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub percent: u8,
    pub file: String,
}

impl State {
    pub fn new(site: Site, storage: &StoredText) -> Self {
        Self {
            trust: TrustState::new(site, storage),
            ..Self::default()
        }
    }

    /// Changes the state, and returns what the browser must do as a result.
    pub fn apply(&mut self, action: Action) -> Vec<Effect> {
        match action {
            Action::Received(files) => self.receive(files),
            Action::Replied(reply) => {
                for ready in self.digests.admit(reply) {
                    self.take_reply(ready);
                }
            }
            Action::Crashed => self.stop(Notice::Crashed),
            Action::Cancel => self.cancel(),
            Action::StartOver => {
                self.restart_workers();
                self.drawer = None;
                self.clear();
                self.notices.clear();
            }
            Action::Notify(notice) => self.notify(notice),
            Action::DismissNotices => self.notices.clear(),

            Action::NameSigner { signer, remember } => {
                self.change_trust(|trust| trust.name_signer(Trusted::from(&*signer), remember));
            }
            Action::NameIdentity { identity, remember } => {
                self.change_trust(|trust| trust.name_signer(Trusted::from(&identity), remember));
            }
            Action::AcceptOffers => self.change_trust(TrustState::accept_offers),
            Action::DeclineOffers => {
                self.trust.decline_offers();
                self.focus_after_trust_control();
            }
            Action::AcceptOffered(trusted) => {
                self.change_trust(|trust| trust.accept_offered(&trusted))
            }
            Action::DeclineOffered(trusted) => {
                self.trust.take_offered(&trusted);
                self.focus_after_trust_control();
            }
            Action::AcceptPolicy(id) => self.accept_policy(id),
            Action::AcceptWaiting => self.change_trust(TrustState::accept_waiting),
            Action::Remember(trusted) => self.remember(self.trust.remember(trusted)),
            Action::RememberAll => self.remember(self.trust.remember_all()),
            Action::Remove(trusted) => self.change_trust(|trust| trust.remove(trusted)),
            Action::UndoRemove(trusted) => self.change_trust(|trust| trust.undo_remove(&trusted)),
            Action::RemoveAll => self.change_trust(TrustState::remove_all),
            Action::StorageChanged(storage) => self.follow_storage(&storage),

            Action::ChangeConditions(change) => {
                change.apply(&mut self.conditions, &mut self.mistyped);
                self.verify();
            }
            Action::StopComparing => {
                let origin = self.address_being_read().map(Origin::Comparison);
                self.remove_files(|file| Some(file.origin) == origin);
            }
            Action::RemoveFile(id) => {
                self.trust.decline_offer(id);
                self.remove_files(|file| file.id == id);
            }
            Action::RemoveUnusedFiles => {
                let ids: HashSet<usize> = self.results.unused.iter().map(|it| it.id).collect();
                self.remove_files(|file| ids.contains(&file.id));
            }
            Action::CheckAgain => self.verify(),

            Action::SortBy(column) => self.order = self.order.by(column),
            Action::FilterTable(filter) => self.table_filter = filter,
            Action::Move(action) => self.make_move(action),
            Action::Focus(target) => {
                if target.is_in_the_drawer() {
                    self.drawer = Some(target);
                } else if self.place.tab != Tab::Summary {
                    self.make_move(super::Move::ToTab(Tab::Summary));
                    self.arrival = None;
                }
                self.focus(target);
            }
            Action::CloseDrawer => {
                self.drawer = None;
                self.focus(Focus::Drawer);
            }
            Action::Download(what) => self.download(what),
        }
        self.fetch_what_is_missing();
        std::mem::take(&mut self.effects)
    }

    /// Whether the page holds no file, and waits for none.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unclassified == 0
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The policies on the page that ask for more than the conditions now do.
    pub fn policy_offers(&self) -> impl Iterator<Item = &PolicyOffer> {
        let own = &self.conditions.policy;
        self.policies
            .iter()
            .filter(|PolicyOffer { file, policy, .. }| {
                let is_in_force: bool = policy.require.iter().all(|it| own.require.contains(it))
                    && policy
                        .fail_on
                        .is_none_or(|floor| own.fail_on.is_some_and(|own| own <= floor));
                !is_in_force && self.files.iter().any(|(other, _)| other.id == file.id)
            })
    }

    pub fn file_totals(&self) -> String {
        file_list::totals(&self.file_list(), self.trust.offers())
    }

    pub fn has_results(&self) -> bool {
        !self.results.reports.is_empty()
    }

    /// The report that is being read.
    pub fn report(&self) -> Option<&Rc<Report>> {
        let reader = self.reader.as_ref()?;
        let (_, report) = self.results.reports.get(reader.index)?;
        Some(report)
    }

    /// The report that is being read, or else all of them.
    pub fn reports_in_view(&self) -> Vec<&Report> {
        match self.report() {
            Some(report) => vec![report],
            None => self.results.each_report().collect(),
        }
    }

    /// Every file on the page, with its part in the results.
    pub fn file_list(&self) -> Vec<ListedFile> {
        file_list::list(&self.files, &self.results)
    }

    /// The files that gave no result. None are listed for one result out of many.
    pub fn not_checked(&self) -> Vec<NotChecked> {
        if self.reader.is_some() && self.results.reports.len() > 1 {
            return Vec::new();
        }
        file_list::not_checked(self.file_list(), self.trust.offers())
    }

    /// The results in view, for totals and exports. `not_checked` is from [`State::not_checked`].
    pub fn batch<'a>(&'a self, not_checked: &'a [NotChecked]) -> Batch<'a> {
        Batch {
            reports: self.reports_in_view(),
            not_checked,
            settings: &self.results.settings,
        }
    }

    /// Whether a file was picked to compare with the result that is being read.
    pub fn is_comparing(&self) -> bool {
        let origin = self.address_being_read().map(Origin::Comparison);
        self.files
            .iter()
            .any(|(file, _)| Some(file.origin) == origin)
    }

    /// The ids of the files that are still needed. `None` while that is not known, because some
    /// files have yet to be classified.
    pub fn needed_files(&self) -> Option<HashSet<usize>> {
        if self.unclassified > 0 {
            return None;
        }
        let files = self.files.iter().chain(&self.checked.files);
        Some(files.map(|(file, _)| file.id).collect())
    }

    // Files and results

    fn receive(&mut self, files: Vec<FileRef>) {
        self.notices.clear();
        if files.is_empty() {
            return self.notify(Notice::NothingGiven);
        }
        self.progress = Some(Progress::default());
        self.awaited_ticket = None;
        self.unclassified += 1;
        self.send(Request::Classify(files));
    }

    fn take_reply(&mut self, Ticketed { ticket, message }: Ticketed<Reply>) {
        match message {
            Reply::Classified(classified) => self.take_files(classified),
            Reply::Story(answer) => {
                if let Some(reader) = &mut self.reader {
                    reader.take_answer(ticket, answer);
                }
            }
            // `Digests::admit` has already taken these.
            Reply::Hashed(_) => {}
            _ if self.awaited_ticket != Some(ticket) => {}
            Reply::Progress(percent, file) => {
                if let Some(progress) = &mut self.progress {
                    *progress = Progress { percent, file };
                }
            }
            Reply::Verified(results) => self.take_results(*results),
            Reply::Opened(details) => self.take_details(*details),
            Reply::Failed(error) if self.progress.is_some() => {
                self.stop(Notice::CheckFailed(error))
            }
            // Only the story could not be opened, so the results stand.
            Reply::Failed(error) => self.notify(Notice::CheckFailed(error)),
        }
    }

    fn take_files(&mut self, classified: Classified) {
        self.unclassified = self.unclassified.saturating_sub(1);
        self.keep_samples_apart(&classified.files);
        for (file, reason) in classified.refused {
            let file = file.name;
            self.notify(Notice::WrongFile { file, reason });
        }

        self.policies.extend(classified.policies);
        let mut files = classified.files;
        let is_trust_alone = files.iter().all(|(_, purpose)| *purpose == Purpose::Trust);
        // Keys on a page with no evidence are only an offer.
        if is_trust_alone && self.files.is_empty() {
            files.clear();
        }
        let mut picked = Vec::new();
        for (file, contents) in classified.trust_files {
            let retention = match file.origin {
                Origin::Sample => Retention::WithSample,
                _ => Retention::UntilClosed,
            };
            let offer = Offer {
                file_id: file.id,
                file: file.name.clone(),
                contents,
                retention,
            };
            if file.origin == Origin::Trust {
                picked.push(offer);
            } else if !self.trust.offer(offer) && is_trust_alone {
                self.notify(Notice::AlreadyTrusted { file: file.name });
            }
        }
        let update = self.trust.load(picked);
        self.finish_trust_update(update);

        self.digests.await_more();
        let to_hash = files.iter().map(|(file, _)| file.clone());
        self.send(Request::Hash(to_hash.collect()));
        self.files.extend(files);
        self.verify();
    }

    /// A sample's keys are trusted with one click, so it never shares the page with the user's own
    /// evidence. Apart from this, new files only join those on the page.
    fn keep_samples_apart(&mut self, new_files: &[(FileRef, Purpose)]) {
        let has_evidence = new_files.iter().any(|(file, purpose)| {
            file.origin == Origin::Folder
                || matches!(
                    purpose,
                    Purpose::Evidence | Purpose::Ledger | Purpose::Transcript
                )
        });
        if has_sample(new_files) {
            self.clear();
        } else if has_sample(&self.files) && has_evidence {
            self.clear();
            self.notify(Notice::SampleClosed);
        }
    }

    /// A file that was picked to compare with a result goes when that result's file does.
    fn remove_files(&mut self, is_removed: impl Fn(&FileRef) -> bool) {
        let had_sample = has_sample(&self.files);
        self.notices.clear();
        self.files.retain(|(file, _)| !is_removed(file));
        let ids: HashSet<usize> = self.files.iter().map(|(file, _)| file.id).collect();
        self.files.retain(|(file, _)| match file.origin {
            Origin::Comparison(address) => ids.contains(&address.file),
            _ => true,
        });
        if had_sample && !has_sample(&self.files) {
            self.trust.end_of_evidence();
        }
        if self.files.iter().all(|(_, it)| *it == Purpose::Trust) {
            self.files.clear();
            self.forget_results();
            self.checked = Rc::default();
            self.awaited_ticket = None;
        }
        self.verify();
        // The pressed button has gone. In the drawer, the list stays where it is for the next one.
        if self.drawer.is_none() {
            self.focus(Focus::Result);
        }
    }

    /// A policy adds to the conditions, and never takes one away.
    fn accept_policy(&mut self, id: usize) {
        let own = &mut self.conditions.policy;
        for PolicyOffer { policy, .. } in self.policies.iter().filter(|offer| offer.file.id == id) {
            own.require
                .retain(|requirement| !policy.require.contains(requirement));
            own.require.extend(&policy.require);
            own.fail_on = own.fail_on.into_iter().chain(policy.fail_on).min();
        }
        self.verify();
        self.focus_after_trust_control();
    }

    /// Of two files with the same name and content, keeps the one that was given last, since the
    /// other may have been moved. A file that can no longer be read gives way to a later one of its
    /// name too. Returns whether any was taken off.
    fn remove_repeated_files(&mut self, results: &Results) -> bool {
        let unreadable_ids: HashSet<usize> = results.unreadable.iter().map(|it| it.id).collect();
        let mut unreadable: HashMap<&str, usize> = HashMap::new();
        let mut seen = HashMap::new();
        let mut repeated = HashMap::new();
        for (file, _) in &self.files {
            if let Some(earlier) = unreadable.remove(&*file.name) {
                repeated.insert(earlier, file.id);
            }
            if unreadable_ids.contains(&file.id) {
                unreadable.insert(&file.name, file.id);
            } else if let Some(digest) = self.digests.of(file.id)
                && !matches!(file.origin, Origin::Comparison(_))
                && let Some(earlier) = seen.insert((&file.name, digest), file.id)
            {
                repeated.insert(earlier, file.id);
                let file = file.name.clone();
                self.notices.push(Notice::AlreadyOnPage { file });
            }
        }
        self.files
            .retain(|(file, _)| !repeated.contains_key(&file.id));
        for (file, _) in &mut self.files {
            if let Origin::Comparison(address) = &mut file.origin
                && let Some(later) = repeated.get(&address.file)
            {
                address.file = *later;
            }
        }
        !repeated.is_empty()
    }

    /// Checks the files again, and ignores the results of any check that is still running.
    fn verify(&mut self) {
        // `take_files` calls this again once the last delivery is classified.
        if self.unclassified > 0 {
            return;
        }
        if self.files.is_empty() {
            self.progress = None;
            return;
        }
        if !self.mistyped.is_empty() {
            self.progress = None;
            self.awaited_ticket = None;
            return self.forget_results();
        }
        self.progress = Some(Progress::default());
        self.awaited_ticket = Some(self.send(Request::Verify(self.job())));
    }

    fn take_results(&mut self, mut results: Results) {
        if self.remove_repeated_files(&results) {
            return self.verify();
        }
        if results.reports.is_empty() && results.unreadable.is_empty() {
            self.notify(Notice::NoEvidence);
        }
        self.digests.add_to(&mut results);

        let was_reading = self.address_being_read().zip(self.reader.take());
        let has_new_results = results.reports.len() > self.results.reports.len();
        self.progress = None;
        self.last_read = None;
        self.results = Rc::new(results);
        self.checked = Rc::new(self.job());
        self.resume(was_reading, has_new_results);
    }

    fn clear(&mut self) {
        self.files.clear();
        self.policies.clear();
        self.checked = Rc::default();
        self.forget_results();
        self.history.forget_places();
        self.trust.end_of_evidence();
    }

    fn forget_results(&mut self) {
        self.results = Rc::default();
        self.reader = None;
        self.order = Order::default();
        self.table_filter = TableFilter::default();
        self.place = Place::default();
        self.arrival = None;
        self.last_read = None;
    }

    fn cancel(&mut self) {
        let reading = self.reader.as_ref().map(|reader| reader.index);
        self.stop(Notice::Cancelled);
        if let Some(index) = reading {
            self.open(index);
        }
    }

    /// Gives up the check that is running, and returns to the files of the last one that finished.
    /// Its results stay, unless the signers or the conditions have changed since.
    fn stop(&mut self, notice: Notice) {
        self.restart_workers();
        self.notices = vec![notice];
        self.files.clone_from(&self.checked.files);
        if self.files.is_empty() {
            self.clear();
        } else if self.job() != *self.checked {
            self.forget_results();
        }
        // The story was in the worker that has just been stopped.
        self.reader = self.reader.as_ref().map(|reader| Reader::of(reader.index));
    }

    fn restart_workers(&mut self) {
        self.progress = None;
        self.awaited_ticket = None;
        self.unclassified = 0;
        self.digests.stop_waiting();
        self.effects.push(Effect::RestartWorkers);
    }

    // Trust

    fn change_trust(&mut self, change: impl FnOnce(&mut TrustState) -> TrustUpdate) {
        // An earlier notice, such as "is now among what you trust", may have stopped being true.
        self.notices.clear();
        let update = change(&mut self.trust);
        self.verify();
        self.finish_trust_update(update);
        self.focus_after_trust_control();
    }

    /// Remembering changes no result, so nothing is verified again.
    fn remember(&mut self, update: TrustUpdate) {
        self.notices.clear();
        self.finish_trust_update(update);
    }

    fn finish_trust_update(&mut self, update: TrustUpdate) {
        self.notices.extend(update.notices);
        if let Some(change) = update.storage {
            self.effects.push(Effect::Store(change));
        }
    }

    /// The pressed button often disappears with the change, so the focus needs a new place.
    fn focus_after_trust_control(&mut self) {
        if self.has_results() && self.drawer.is_none() {
            self.focus(Focus::Result);
        }
    }

    fn follow_storage(&mut self, storage: &StoredText) {
        let before = self.trust.entries().to_vec();
        self.trust.follow_storage(storage);
        // This tab changes its entries before it stores them, so any difference is another tab's.
        if self.trust.entries() != before {
            self.notices = vec![Notice::TrustChangedElsewhere];
            self.verify();
        }
    }

    // Effects

    /// Sends a request to a worker, and returns the ticket that its replies will carry.
    pub(super) fn send(&mut self, message: Request) -> usize {
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        let request = Ticketed { ticket, message };
        self.effects.push(Effect::Send(request));
        ticket
    }

    pub(super) fn job(&self) -> Job {
        Job {
            files: self.files.clone(),
            trusted: self.trust.trusted().cloned().collect(),
            conditions: self.conditions.clone(),
        }
    }

    pub(super) fn focus(&mut self, target: Focus) {
        self.effects.push(Effect::Focus(target));
    }

    fn notify(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}

fn has_sample(files: &[(FileRef, Purpose)]) -> bool {
    files.iter().any(|(file, _)| file.origin == Origin::Sample)
}
