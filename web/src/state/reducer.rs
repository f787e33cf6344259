//! The page's state, and how each action changes it.

use std::collections::HashSet;
use std::rc::Rc;

use perito_core::story::Filter;
use perito_core::{Policy, Profile, Report};

use super::action::Action;
use super::digests::Digests;
use super::download::{self, Download};
use super::effect::{Effect, Focus};
use super::notice::Notice;
use super::reader::Reader;
use super::table::Order;
use super::trust::{Offer, Retention, Site, TrustState, TrustUpdate};
use crate::protocol::{
    Address, Classified, FileRef, Job, Origin, Purpose, Reply, Request, Results, Seek, TOKEN_FILE,
    Ticketed, has_only_transcripts,
};
use crate::storage::StoredText;
use crate::trusted::Trusted;

#[derive(Clone, Default)]
pub struct State {
    /// The evidence on the page, and the files that go with it.
    files: Vec<(FileRef, Purpose)>,
    pub trust: TrustState,
    pub policy: Policy,
    pub profile: Option<Profile>,
    /// Set while a check runs. The results on the page are then out of date.
    pub progress: Option<Progress>,
    pub results: Rc<Results>,
    pub order: Order,
    /// The result that is being read, or `None` while the table is shown.
    pub reader: Option<Reader>,
    pub notices: Vec<Notice>,
    digests: Digests,
    last_ticket: usize,
    /// The ticket of the latest request to verify or open. Replies to earlier ones are ignored.
    awaited_ticket: Option<usize>,
    /// How many deliveries of files the worker has yet to classify.
    unclassified: usize,
    /// The effects of the action that is being applied.
    effects: Vec<Effect>,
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
            Action::Crashed => self.stop(Some(Notice::Crashed)),
            Action::Cancel => self.stop(Some(Notice::Cancelled)),
            Action::StartOver => self.stop(None),
            Action::Notify(notice) => self.notify(notice),
            Action::DismissNotices => self.notices.clear(),

            Action::NameSigner { signer, remember } => {
                self.change_trust(|trust| trust.name_signer(Trusted::from(&*signer), remember));
            }
            Action::AcceptOffers => self.change_trust(TrustState::accept_offers),
            Action::DeclineOffers => {
                self.trust.decline_offers();
                self.focus_after_trust_control();
            }
            Action::AcceptWaiting => self.change_trust(TrustState::accept_waiting),
            Action::Remember(trusted) => self.remember(self.trust.remember(trusted)),
            Action::RememberAll => self.remember(self.trust.remember_all()),
            Action::Remove(trusted) => self.change_trust(|trust| trust.remove(trusted)),
            Action::RemoveAll => self.change_trust(TrustState::remove_all),
            Action::StorageChanged(storage) => self.follow_storage(&storage),

            Action::ChangeConditions(change) => {
                change.apply(&mut self.policy, &mut self.profile);
                self.verify();
            }
            Action::StopComparing => self.stop_comparing(),
            Action::RemoveUnusedFiles => self.remove_unused_files(),

            Action::SortBy(column) => self.order = self.order.by(column),
            Action::Open(index) => {
                self.open(index);
                self.focus(Focus::Result);
            }
            Action::BackToTable => {
                if let Some(reader) = self.reader.take() {
                    self.focus(Focus::TableRow(reader.index));
                }
            }
            Action::RevealUnverified => self.fetch_rows(Seek::Offset(0), |reader| {
                reader.is_revealed = true;
                reader.wants_focus = true;
            }),
            Action::SetFilter(filter) => {
                self.fetch_rows(Seek::Offset(0), |reader| reader.filter = filter);
            }
            Action::TurnTo(offset) => {
                self.fetch_rows(Seek::Offset(offset), |reader| reader.wants_focus = true);
            }
            Action::JumpTo(place) => self.fetch_rows(Seek::Place(place), |reader| {
                reader.filter = Filter::default();
                reader.wants_focus = true;
            }),
            Action::Focus(target) => self.focus(target),
            Action::Download(what) => self.download(what),
        }
        std::mem::take(&mut self.effects)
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

    /// The ids of the files that are still needed. `None` while that is not known, because some
    /// files have yet to be classified.
    pub fn needed_files(&self) -> Option<HashSet<usize>> {
        if self.unclassified > 0 {
            return None;
        }
        Some(self.files.iter().map(|(file, _)| file.id).collect())
    }

    // Files and results

    fn receive(&mut self, files: Vec<FileRef>) {
        if files.is_empty() {
            return;
        }
        self.progress = Some(Progress::default());
        self.notices.clear();
        self.awaited_ticket = None;
        self.unclassified += 1;
        self.send(Request::Classify(files));
    }

    fn take_reply(&mut self, Ticketed { ticket, message }: Ticketed<Reply>) {
        match message {
            Reply::Classified(classified) => self.take_files(classified),
            Reply::Rows(page) => {
                if let Some(reader) = &mut self.reader
                    && let Some(target) = reader.take_rows(ticket, page)
                {
                    self.focus(target);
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
            Reply::Verified(results) => self.take_results(results),
            Reply::Opened(details) => self.fetch_rows(Seek::Offset(0), |reader| {
                reader.details = Some(Rc::new(details));
            }),
            Reply::Failed(error) => self.stop(Some(Notice::CheckFailed(error))),
        }
    }

    fn take_files(&mut self, classified: Classified) {
        self.unclassified = self.unclassified.saturating_sub(1);
        if self.is_replaced_by(&classified.files) {
            self.clear();
        }
        for (file, reason) in classified.refused {
            let file = file.name;
            self.notify(Notice::WrongFile { file, reason });
        }

        let is_trust_alone = classified.files.is_empty();
        let mut picked = Vec::new();
        for (file, contents) in classified.trust_files {
            let retention = match file.origin {
                Origin::Sample => Retention::WithSample,
                _ => Retention::UntilClosed,
            };
            let offer = Offer {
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
        let to_hash = classified.files.iter().map(|(file, _)| file.clone());
        self.send(Request::Hash(to_hash.collect()));
        self.files.extend(classified.files);
        self.verify();
    }

    /// A sample, a folder or new evidence replaces what is on the page. Other files join it.
    fn is_replaced_by(&self, new_files: &[(FileRef, Purpose)]) -> bool {
        let is_whole_set = new_files
            .iter()
            .any(|(file, _)| matches!(file.origin, Origin::Sample | Origin::Folder));
        let had_evidence = has_evidence(&self.files) || self.has_results();
        let is_next_review = has_only_transcripts(&self.files) && has_only_transcripts(new_files);
        is_whole_set || is_next_review || (had_evidence && has_evidence(new_files))
    }

    fn stop_comparing(&mut self) {
        let with_results = self.results.file_ids();
        self.files.retain(|(file, purpose)| {
            *purpose == Purpose::Signature || with_results.contains(&file.id)
        });
        // A ledger that has a result of its own stays, but only as evidence.
        for (_, purpose) in &mut self.files {
            if *purpose != Purpose::Signature {
                *purpose = Purpose::Evidence;
            }
        }
        self.verify();
    }

    fn remove_unused_files(&mut self) {
        let unused: HashSet<usize> = self.results.unused.iter().map(|file| file.id).collect();
        self.files.retain(|(file, _)| !unused.contains(&file.id));
        self.verify();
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
        self.progress = Some(Progress::default());
        self.awaited_ticket = Some(self.send(Request::Verify(self.job())));
    }

    fn take_results(&mut self, mut results: Results) {
        if let Some(delivery) = self.delivery_that_replaces_others(&results) {
            let mut files = std::mem::take(&mut self.files);
            files.retain(|(file, _)| file.delivery >= delivery);
            self.clear();
            self.files = files;
            self.verify();
            return;
        }
        if results.reports.is_empty() && results.unreadable.is_empty() {
            self.notify(Notice::NoEvidence);
        }
        self.digests.add_to(&mut results);

        let was_reading = self.address_being_read();
        let had_results = self.has_results();
        self.progress = None;
        self.reader = None;
        self.results = Rc::new(results);
        if self.results.reports.len() == 1 {
            // The worker opens a single result without being asked.
            self.reader = Some(Reader::of(0));
        } else if let Some(address) = was_reading
            && let Some(index) = self.results.index_of(address)
        {
            self.open(index);
        }
        if !had_results && self.has_results() {
            self.focus(Focus::Result);
        }
    }

    /// A file that was added for comparison may turn out to be evidence itself, such as a ledger
    /// that belongs to no packet on the page. Like any new evidence, it replaces the earlier files.
    /// This returns the latest delivery with a result, if an earlier one has a result too.
    fn delivery_that_replaces_others(&self, results: &Results) -> Option<usize> {
        let with_results = results.file_ids();
        let deliveries = self
            .files
            .iter()
            .filter(|(file, _)| with_results.contains(&file.id))
            .map(|(file, _)| file.delivery);
        let earliest = deliveries.clone().min()?;
        let latest = deliveries.max()?;
        (earliest < latest).then_some(latest)
    }

    fn clear(&mut self) {
        self.files.clear();
        self.results = Rc::default();
        self.reader = None;
        self.order = Order::default();
        self.trust.end_of_evidence();
    }

    fn stop(&mut self, notice: Option<Notice>) {
        self.clear();
        self.progress = None;
        self.notices = Vec::from_iter(notice);
        self.awaited_ticket = None;
        self.unclassified = 0;
        self.digests = Digests::default();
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
        if self.has_results() {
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

    // Reading one result

    fn address_being_read(&self) -> Option<Address> {
        let reader = self.reader.as_ref()?;
        let (address, _) = self.results.reports.get(reader.index)?;
        Some(*address)
    }

    fn open(&mut self, index: usize) {
        if self.progress.is_some() {
            return;
        }
        let Some(&(address, _)) = self.results.reports.get(index) else {
            return;
        };
        self.reader = Some(Reader::of(index));
        self.awaited_ticket = Some(self.send(Request::Open(self.job(), address)));
    }

    /// Changes the reader, and then asks the worker for rows of the story. The rows of a file that
    /// is not intact are not fetched until the user has asked to see them.
    fn fetch_rows(&mut self, seek: Seek, change: impl FnOnce(&mut Reader)) {
        let is_judged = self.report().is_some_and(|report| report.is_judged());
        let Some(mut reader) = self.reader.take() else {
            return;
        };
        change(&mut reader);
        if reader.details.is_some() && (is_judged || reader.is_revealed) {
            reader.ticket = Some(self.send(Request::Rows(reader.filter.clone(), seek)));
        }
        self.reader = Some(reader);
    }

    fn download(&mut self, what: Download) {
        let reports = self.reports_in_view();
        let (name, bytes) = match what {
            Download::Signers => ("allowed_signers", self.trust.signer_list().into()),
            // While a check runs, the reports on the page are out of date.
            _ if self.progress.is_some() => return,
            Download::Json => ("perito-report.json", download::json(&reports).into()),
            Download::Markdown => (
                "perito-report.md",
                download::markdown(&reports, &self.results.settings).into(),
            ),
            Download::Csv => (
                "perito-report.csv",
                download::csv(&reports, &self.results.settings).into(),
            ),
            Download::Token => match self.token_being_read() {
                Some(token) => (TOKEN_FILE, token),
                None => return,
            },
        };
        self.effects.push(Effect::Save(name, bytes));
    }

    fn token_being_read(&self) -> Option<Vec<u8>> {
        let details = self.reader.as_ref()?.details.as_ref()?;
        Some(details.token.as_ref()?.der.clone())
    }

    // Effects

    /// Sends a request to a worker, and returns the ticket that its replies will carry.
    fn send(&mut self, message: Request) -> usize {
        self.last_ticket += 1;
        let ticket = self.last_ticket;
        let request = Ticketed { ticket, message };
        self.effects.push(Effect::Send(request));
        ticket
    }

    fn job(&self) -> Job {
        Job {
            files: self.files.clone(),
            trusted: self.trust.trusted().cloned().collect(),
            policy: self.policy.clone(),
            profile: self.profile,
        }
    }

    fn focus(&mut self, target: Focus) {
        self.effects.push(Effect::Focus(target));
    }

    fn notify(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }
}

fn has_evidence(files: &[(FileRef, Purpose)]) -> bool {
    let mut purposes = files.iter().map(|(_, purpose)| purpose);
    purposes.any(|purpose| *purpose == Purpose::Evidence)
}
