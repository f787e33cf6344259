//! The page's state, and the one function that changes it. Nothing here touches the browser.

mod digests;
mod reader;
mod table;
mod trust;

use std::rc::Rc;

use perito_core::report::Citation;
use perito_core::story::Filter;
use perito_core::{Policy, Profile, Report, render};

use self::digests::Digests;
pub use self::reader::Reader;
pub use self::table::{Column, Order};
pub use self::trust::{Keeping, TrustState};
use crate::protocol::{
    FileRef, Job, Origin, Purpose, Reply, Request, Results, Seek, TOKEN_FILE, Ticketed, Trusted,
};

#[derive(Clone, Default)]
pub struct State {
    files: Vec<(FileRef, Purpose)>,
    pub trust: TrustState,
    pub policy: Policy,
    pub profile: Option<Profile>,
    /// While this is set, no result is final.
    pub progress: Option<Progress>,
    pub results: Rc<Results>,
    pub order: Order,
    /// The result that is being read.
    pub reader: Option<Reader>,
    pub notice: Option<String>,
    digests: Digests,
    last_ticket: usize,
    /// The request whose results are awaited.
    ticket: usize,
    /// How many deliveries are still being sorted.
    unsorted: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub percent: u8,
    pub file: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Download {
    Json,
    Markdown,
    Csv,
    Token,
    Signers,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Received(Vec<FileRef>),
    Replied(Ticketed<Reply>),
    /// The worker stopped by itself, as when memory runs out.
    Crashed,
    Cancel,
    StartOver,
    Notify(Option<String>),

    NameSigner {
        key: String,
        name: String,
        keeping: Keeping,
    },
    AcceptOffers,
    DeclineOffers,
    Remember(Trusted),
    Distrust(Trusted),
    SetConditions(Policy, Option<Profile>),
    DropComparisons,

    SortBy(Column),
    Open(usize),
    BackToTable,
    RevealUnverified,
    SetFilter(Filter),
    TurnTo(usize),
    JumpTo(Citation),
    Download(Download),
}

/// What the browser is to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Ticketed<Request>),
    /// Stops whatever the workers are doing.
    RestartWorkers,
    /// Adds or removes a line of the remembered signer list.
    Store {
        line: String,
        is_kept: bool,
    },
    Save(&'static str, Vec<u8>),
    /// Moves the focus to the element with this id, once it is drawn.
    Focus(String),
}

pub const RESULT_ID: &str = "result";
pub const STORY_ID: &str = "story";

impl State {
    /// `remembered` is the signer list that this browser has kept.
    pub fn new(remembered: &str) -> Self {
        Self {
            trust: TrustState::remembering(remembered),
            ..Self::default()
        }
    }

    pub fn apply(&mut self, action: Action) -> Vec<Effect> {
        match action {
            Action::Received(files) => self.receive(files),
            Action::Replied(reply) => self.digests.admit(reply).into_iter().flat_map(|reply| self.take_reply(reply)).collect(),
            Action::Crashed => self.stop(Some("The check stopped. The file may be too large for this browser; the command line needs less memory.")),
            Action::Cancel => self.stop(Some("Cancelled.")),
            Action::StartOver => self.stop(None),
            Action::Notify(notice) => {
                self.notice = notice;
                Vec::new()
            }
            Action::NameSigner { key, name, keeping } => self.change_trust(|trust| trust.name_signer(&key, &name, keeping)),
            Action::AcceptOffers => self.change_trust(TrustState::accept_offers),
            Action::DeclineOffers => {
                self.trust.offers.clear();
                vec![Effect::Focus(RESULT_ID.into())]
            }
            Action::Remember(trusted) => self.trust.add(trusted, Keeping::Remembered),
            Action::Distrust(trusted) => self.change_trust(|trust| trust.remove(&trusted)),
            Action::SetConditions(policy, profile) => {
                (self.policy, self.profile) = (policy, profile);
                self.verify()
            }
            Action::DropComparisons => {
                self.files.retain(|(file, purpose)| *purpose == Purpose::Signature || self.results.is_about(file));
                self.verify()
            }
            Action::SortBy(column) => {
                self.order = self.order.by(column);
                Vec::new()
            }
            Action::Open(index) => [self.open(index), vec![Effect::Focus(RESULT_ID.into())]].concat(),
            Action::BackToTable => self.reader.take().map(|reader| Effect::Focus(format!("open-{}", reader.index))).into_iter().collect(),
            Action::RevealUnverified => self.read(Seek::Offset(0), |reader| (reader.is_revealed, reader.wants_focus) = (true, true)),
            Action::SetFilter(filter) => self.read(Seek::Offset(0), |reader| reader.filter = filter),
            Action::TurnTo(offset) => self.read(Seek::Offset(offset), |reader| reader.wants_focus = true),
            Action::JumpTo(place) => self.read(Seek::Place(place), |reader| (reader.filter, reader.wants_focus) = (Filter::default(), true)),
            Action::Download(what) => self.download(what).into_iter().collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.results.reports.is_empty()
    }

    /// The report that is being read.
    pub fn report(&self) -> Option<&Rc<Report>> {
        self.results
            .reports
            .get(self.reader.as_ref()?.index)
            .map(|(_, report)| report)
    }

    /// The report that is being read, or else all of them.
    pub fn reports_in_view(&self) -> Vec<&Report> {
        self.report().map_or_else(
            || {
                self.results
                    .reports
                    .iter()
                    .map(|(_, report)| &**report)
                    .collect()
            },
            |report| vec![&**report],
        )
    }

    /// The ids of the files that are still needed, once every delivery has been sorted.
    pub fn needed_files(&self) -> Option<Vec<usize>> {
        (self.unsorted == 0).then(|| self.files.iter().map(|(file, _)| file.id).collect())
    }

    fn send(&mut self, message: Request) -> (usize, Vec<Effect>) {
        self.last_ticket += 1;
        (
            self.last_ticket,
            vec![Effect::Send(Ticketed {
                ticket: self.last_ticket,
                message,
            })],
        )
    }

    fn job(&self) -> Job {
        let trusted = self
            .trust
            .entries
            .iter()
            .map(|(trusted, _)| trusted.clone())
            .collect();
        Job {
            files: self.files.clone(),
            trusted,
            policy: self.policy.clone(),
            profile: self.profile,
        }
    }

    fn receive(&mut self, files: Vec<FileRef>) -> Vec<Effect> {
        if files.is_empty() {
            return Vec::new();
        }
        (self.progress, self.notice, self.ticket) = (Some(Progress::default()), None, 0);
        self.unsorted += 1;
        self.send(Request::Sort(files)).1
    }

    fn take_reply(&mut self, Ticketed { ticket, message }: Ticketed<Reply>) -> Vec<Effect> {
        match message {
            Reply::Sorted(files) => return self.take_in(files),
            Reply::Rows(page) => {
                return self
                    .reader
                    .as_mut()
                    .and_then(|reader| reader.take_rows(ticket, page))
                    .into_iter()
                    .collect();
            }
            Reply::Hashed(_) => {}
            _ if ticket != self.ticket => {}
            Reply::Progress(percent, file) => {
                self.progress = self.progress.take().map(|_| Progress { percent, file })
            }
            Reply::Verified(results) => return self.take_results(results),
            Reply::Opened(details) => {
                return self.read(Seek::Offset(0), |reader| {
                    reader.details = Some(Rc::new(details))
                });
            }
            Reply::Failed(reason) => return self.stop(Some(&reason)),
        }
        Vec::new()
    }

    /// New evidence replaces the old. Anything else joins what is there.
    fn take_in(&mut self, sorted: Vec<(FileRef, Purpose)>) -> Vec<Effect> {
        self.unsorted = self.unsorted.saturating_sub(1);
        let (trust, files): (Vec<_>, Vec<_>) = sorted
            .into_iter()
            .partition(|(_, purpose)| matches!(purpose, Purpose::Trust(..)));
        let has_evidence = |files: &[(FileRef, Purpose)]| {
            files
                .iter()
                .any(|(_, purpose)| *purpose == Purpose::Evidence)
        };
        let is_fresh_start = files
            .iter()
            .any(|(file, _)| matches!(file.origin, Origin::Sample | Origin::Folder));
        if is_fresh_start
            || (has_evidence(&files) && (has_evidence(&self.files) || !self.is_empty()))
        {
            self.clear();
        }
        self.notice = self.trust.take_in(trust, files.is_empty());
        self.digests.await_more();
        let (_, hashing) = self.send(Request::Hash(
            files.iter().map(|(file, _)| file.clone()).collect(),
        ));
        self.files.extend(files);
        [hashing, self.verify()].concat()
    }

    fn verify(&mut self) -> Vec<Effect> {
        if self.unsorted > 0 {
            return Vec::new();
        }
        self.progress = (!self.files.is_empty()).then(Progress::default);
        if self.files.is_empty() {
            return Vec::new();
        }
        let effects;
        (self.ticket, effects) = self.send(Request::Verify(self.job()));
        effects
    }

    fn take_results(&mut self, mut results: Results) -> Vec<Effect> {
        self.digests.add_to(&mut results);
        // A later file that turns out to be evidence in its own right replaces the earlier ones after all.
        let deliveries: Vec<_> = self
            .files
            .iter()
            .map(|(file, _)| file)
            .filter(|file| results.is_about(file))
            .map(|file| file.delivery)
            .collect();
        if let Some(&latest) = deliveries
            .iter()
            .max()
            .filter(|latest| deliveries.iter().any(|earlier| earlier < latest))
        {
            let mut files = std::mem::take(&mut self.files);
            files.retain(|(file, _)| file.delivery >= latest);
            self.clear();
            self.files = files;
            return self.verify();
        }
        if results.reports.is_empty() && results.unreadable.is_empty() {
            self.notice = Some(
                "There is no evidence among these files. A signature needs the record that it signs.".into(),
            );
        }
        let was_reading = self.reader.take().and_then(|reader| {
            self.results
                .reports
                .get(reader.index)
                .map(|(address, _)| *address)
        });
        let reading = results
            .reports
            .iter()
            .position(|(address, _)| Some(*address) == was_reading);
        let focus = self.is_empty().then(|| Effect::Focus(RESULT_ID.into()));
        (self.progress, self.results) = (None, Rc::new(results));
        let effects = match (self.results.reports.len(), reading) {
            // The worker opens a lone result without being asked.
            (1, _) => {
                self.reader = Some(Reader::of(0));
                Vec::new()
            }
            (_, Some(index)) => self.open(index),
            (_, None) => Vec::new(),
        };
        effects.into_iter().chain(focus).collect()
    }

    fn open(&mut self, index: usize) -> Vec<Effect> {
        let Some(&(address, _)) = self
            .results
            .reports
            .get(index)
            .filter(|_| self.progress.is_none())
        else {
            return Vec::new();
        };
        self.reader = Some(Reader::of(index));
        let effects;
        (self.ticket, effects) = self.send(Request::Open(self.job(), address));
        effects
    }

    /// Changes how the story is read, and asks for rows if they may be shown.
    fn read(&mut self, seek: Seek, change: impl FnOnce(&mut Reader)) -> Vec<Effect> {
        let is_intact = self.report().is_some_and(|report| report.is_intact());
        let Some(mut reader) = self.reader.take() else {
            return Vec::new();
        };
        change(&mut reader);
        let mut effects = Vec::new();
        if reader.details.is_some() && (is_intact || reader.is_revealed) {
            (reader.ticket, effects) = self.send(Request::Rows(reader.filter.clone(), seek));
        }
        self.reader = Some(reader);
        effects
    }

    fn change_trust(&mut self, change: impl FnOnce(&mut TrustState) -> Vec<Effect>) -> Vec<Effect> {
        // The control that was used may vanish with the change.
        let focus = (!self.is_empty()).then(|| Effect::Focus(RESULT_ID.into()));
        change(&mut self.trust)
            .into_iter()
            .chain(self.verify())
            .chain(focus)
            .collect()
    }

    fn clear(&mut self) {
        (self.files, self.results, self.reader, self.order) = Default::default();
        self.trust.end_of_evidence();
    }

    fn stop(&mut self, notice: Option<&str>) -> Vec<Effect> {
        self.clear();
        (self.progress, self.notice, self.ticket, self.unsorted) =
            (None, notice.map(Into::into), 0, 0);
        self.digests = Digests::default();
        vec![Effect::RestartWorkers]
    }

    fn download(&self, what: Download) -> Option<Effect> {
        let reports = self.reports_in_view();
        let each =
            |write: fn(&Report) -> String| reports.iter().copied().map(write).collect::<String>();
        let (name, text) = match what {
            Download::Signers => ("allowed_signers", self.trust.as_list()),
            _ if self.progress.is_some() => return None,
            Download::Json => (
                "perito-report.json",
                each(|report| render::json(report) + "\n"),
            ),
            Download::Markdown => (
                "perito-report.md",
                each(render::markdown)
                    + &render::markdown_summary(&reports.iter().copied().collect()),
            ),
            Download::Csv => (
                "perito-report.csv",
                render::csv_header() + &each(render::csv_row),
            ),
            Download::Token => {
                return Some(Effect::Save(
                    TOKEN_FILE,
                    self.reader.as_ref()?.details.as_ref()?.token.clone()?.0,
                ));
            }
        };
        Some(Effect::Save(name, text.into()))
    }
}

#[cfg(test)]
mod tests;
