//! A page for tests. It carries out effects as the root component does.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;

use perito_core::{Report, Signer, Verdict};
use perito_testkit::{Key, examples};

use crate::protocol::{FileRef, Origin, Reply, Request, Step, Ticketed};
use crate::state::{Action, Effect, Move, Notice, Site, State, Tab};
use crate::storage::StoredText;
use crate::worker::{Host, Worker};

pub const PACKET: &str = "refund-fix.proofpack.json";
pub const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0";

pub type File = (String, Vec<u8>);

/// A browser's storage, which its tabs share.
#[derive(Default)]
pub struct Storage {
    pub text: StoredText,
    pub refuses_changes: bool,
}

#[derive(Default)]
pub struct Page {
    pub state: State,
    worker: Worker,
    /// The content of each file, by its id.
    pub contents: Vec<Vec<u8>>,
    pub storage: Rc<RefCell<Storage>>,
    /// The effects so far, other than requests to the worker.
    pub effects: Vec<Effect>,
}

struct TestHost<'a> {
    contents: &'a [Vec<u8>],
    /// Each reply as JSON, as it would cross to the window.
    replies: Mutex<Vec<String>>,
}

impl Host for TestHost<'_> {
    fn read(&self, file_id: usize, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let start = offset as usize;
        buffer.copy_from_slice(self.contents[file_id].get(start..start + buffer.len())?);
        Some(())
    }

    fn now_millis(&self) -> i64 {
        1_796_000_000_000
    }

    fn reply(&self, reply: Reply) {
        let json = serde_json::to_string(&reply).unwrap();
        self.replies.lock().unwrap().push(json);
    }
}

impl Page {
    /// Opens the page in another tab of the same browser.
    pub fn new_tab(&self, site: Site) -> Self {
        Self {
            state: State::new(site, &self.stored()),
            storage: Rc::clone(&self.storage),
            ..Self::default()
        }
    }

    /// Opens the page in a browser that has these signers in its storage.
    pub fn with_stored_signers(site: Site, signers: &str) -> Self {
        let first_tab = Self::default();
        first_tab.storage.borrow_mut().text.signers = signers.into();
        first_tab.new_tab(site)
    }

    pub fn stored(&self) -> StoredText {
        self.storage.borrow().text.clone()
    }

    /// Tells the state what the storage holds, as a `storage` event does.
    pub fn check_storage(&mut self) -> &mut Self {
        self.act(Action::StorageChanged(self.stored()))
    }

    /// Has the worker answer a request, and applies its replies.
    pub fn answer(&mut self, request: Ticketed<Request>) {
        for reply in self.replies_to(request) {
            self.act(reply);
        }
    }

    pub fn replies_to(&mut self, Ticketed { ticket, message }: Ticketed<Request>) -> Vec<Action> {
        let host = TestHost {
            contents: &self.contents,
            replies: Mutex::default(),
        };
        self.worker.handle(message, &host);
        let replies = host.replies.into_inner().unwrap().into_iter();
        replies
            .map(|json| serde_json::from_str(&json).unwrap())
            .map(|message| Action::Replied(Ticketed { ticket, message }))
            .collect()
    }

    /// Applies an action, and all that follows from it.
    pub fn act(&mut self, action: Action) -> &mut Self {
        for effect in self.state.apply(action) {
            match effect {
                Effect::Send(request) => self.answer(request),
                Effect::Store(change) if self.storage.borrow().refuses_changes => {
                    self.act(Action::Notify(Notice::storage_refused(&change)));
                }
                Effect::Store(change) => {
                    let changed = self.stored().changed(&change);
                    self.storage.borrow_mut().text = changed;
                    self.check_storage();
                }
                other => self.effects.push(other),
            }
        }
        self
    }

    /// The action by which these files would arrive.
    pub fn delivery(&mut self, files: Vec<File>, origin: Origin) -> Action {
        let mut received = Vec::new();
        for (name, bytes) in files {
            received.push(FileRef {
                id: self.contents.len(),
                name,
                size: bytes.len() as u64,
                origin,
            });
            self.contents.push(bytes);
        }
        Action::Received(received)
    }

    pub fn give(&mut self, files: Vec<File>, origin: Origin) -> &mut Self {
        let action = self.delivery(files, origin);
        self.act(action)
    }

    pub fn drop_examples(&mut self, names: &[&str]) -> &mut Self {
        self.give(examples_named(names), Origin::Loose)
    }

    pub fn drop_file(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.give(vec![(name.into(), bytes.into())], Origin::Loose)
    }

    /// Picks a file with "Compare with a file", for the result that is being read.
    pub fn compare_with(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        let origin = Origin::Comparison(self.state.address_being_read().unwrap());
        self.give(vec![(name.into(), bytes.into())], origin)
    }

    /// Picks a file with "Load keys or certificates".
    pub fn load(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.give(vec![(name.into(), bytes.into())], Origin::Trust)
    }

    /// Presses "Stop trusting" beside the entry with this index.
    pub fn remove(&mut self, index: usize) -> &mut Self {
        let trusted = self.state.trust.entries()[index].trusted.clone();
        self.act(Action::Remove(trusted))
    }

    /// The final verdicts, in the order of the table.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<Verdict> {
        assert_eq!(self.state.progress, None);
        let rows = self.state.order.arrange(&self.state.results);
        rows.iter().map(|row| row.report.verdict).collect()
    }

    pub fn report(&self) -> &Report {
        self.state.report().unwrap()
    }

    pub fn go(&mut self, action: Move) -> &mut Self {
        self.act(action.into())
    }

    /// Goes to the steps, and returns those that the window has.
    pub fn steps(&mut self) -> Vec<Rc<Step>> {
        self.go(Move::ToTab(Tab::Steps));
        let blocks = self
            .state
            .reader
            .iter()
            .flat_map(|reader| reader.blocks.values());
        blocks.flatten().cloned().collect()
    }

    pub fn notices(&self) -> String {
        let notices = self.state.notices.iter();
        notices.map(|notice| format!("{notice}\n")).collect()
    }
}

/// Every example, signed by [`Key::sender`].
pub fn all_examples() -> Vec<File> {
    examples::files([1; 32])
}

pub fn examples_named(names: &[&str]) -> Vec<File> {
    let mut files = all_examples();
    files.retain(|(name, _)| names.contains(&name.as_str()));
    files
}

pub fn example(name: &str) -> Vec<u8> {
    examples_named(&[name]).remove(0).1
}

/// Submits the form that names a signer.
pub fn trust(key: &Key) -> Action {
    name_signer(key, false)
}

pub fn trust_and_remember(key: &Key) -> Action {
    name_signer(key, true)
}

fn name_signer(key: &Key, remember: bool) -> Action {
    let signer = Signer::from_key(&key.id()).unwrap().named("Release team");
    Action::NameSigner {
        signer: Box::new(signer),
        remember,
    }
}
