//! The root component, which owns the state, the workers and the user's files.

use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Array;
use yew::prelude::*;

use super::listeners;
use super::message::Message;
use super::warm_up::warm_up;
use super::worker_handle::WorkerHandle;
use crate::browser::{self, Files};
use crate::protocol::{FileRef, Origin, Request};
use crate::state::{Action, Effect, Focus, Notice, Site, State};
use crate::storage::StoredText;
use crate::view::{Controls, Page, Shared};

pub struct App {
    state: Rc<State>,
    controls: Controls,
    verifier: WorkerHandle,
    hasher: WorkerHandle,
    /// The browser's files, each at the index that is its id. Only the workers read them.
    files: Array,
    /// What the storage held when the state was last told about it.
    storage: StoredText,
    is_dragging: bool,
    /// Where to move the focus once the page has been drawn.
    focus: Option<Focus>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        let controls = Controls {
            act: link.callback(Message::Act),
            give_files: link.callback(|(files, origin)| Message::Files(files, origin)),
        };
        let site = if browser::is_hosted() {
            Site::Hosted
        } else {
            Site::Disk
        };
        let storage = browser::read_storage();
        yew::platform::spawn_local(warm_up());
        Self {
            state: Rc::new(State::new(site, &storage)),
            verifier: WorkerHandle::start(&controls.act),
            hasher: WorkerHandle::start(&controls.act),
            controls,
            files: Array::new(),
            storage,
            is_dragging: false,
            focus: None,
            _listeners: listeners::listen(&link.callback(|message| message)),
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        let action = match message {
            Message::Dragging(is_dragging) => {
                let has_changed = self.is_dragging != is_dragging;
                self.is_dragging = is_dragging;
                return has_changed;
            }
            Message::CheckStorage => return self.check_storage(),
            Message::Files(files, origin) => Action::Received(self.keep_files(files, origin)),
            Message::Act(action) => action,
        };
        // Browsers do not promise `storage` events between local files. Reading the storage before
        // every action ensures that no result relies on a signer whom another tab has removed.
        self.check_storage();
        self.apply(action);
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! {
            <ContextProvider<Controls> context={self.controls.clone()}>
                <Page state={Shared(Rc::clone(&self.state))} is_dragging={self.is_dragging} />
            </ContextProvider<Controls>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some(target) = self.focus.take()
            && let Some(element) = browser::focus(&target.id())
            && target.scrolls_to_top()
        {
            element.scroll_into_view();
        }
    }
}

impl App {
    fn apply(&mut self, action: Action) {
        for effect in Rc::make_mut(&mut self.state).apply(action) {
            self.carry_out(effect);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Send(request) => {
                let worker = match request.message {
                    Request::Hash(_) => &self.hasher,
                    _ => &self.verifier,
                };
                if worker.send(&request, &self.files).is_err() {
                    self.apply(Action::Notify(Notice::CheckNotStarted));
                }
            }
            Effect::RestartWorkers => {
                self.verifier = WorkerHandle::start(&self.controls.act);
                self.hasher = WorkerHandle::start(&self.controls.act);
            }
            Effect::Store(change) => {
                let outcome = browser::change_storage(&change);
                self.check_storage();
                if outcome.is_err() {
                    self.apply(Action::Notify(Notice::storage_refused(&change)));
                }
            }
            Effect::Save(name, bytes) => {
                if browser::save(name, &bytes).is_err() {
                    self.apply(Action::Notify(Notice::FileNotSaved));
                }
            }
            Effect::Focus(target) => self.focus = Some(target),
            Effect::Visit(place) => {
                browser::add_to_history(&serde_json::to_string(&place).unwrap_or_default());
            }
        }
    }

    /// Tells the state if the storage has changed, and returns whether it had.
    fn check_storage(&mut self) -> bool {
        let storage = browser::read_storage();
        if storage == self.storage {
            return false;
        }
        self.storage = storage.clone();
        self.apply(Action::StorageChanged(storage));
        true
    }

    /// Gives each new file an id, by which the workers can read it.
    fn keep_files(&mut self, mut files: Files, origin: Origin) -> Vec<FileRef> {
        self.release_unneeded_files();
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        let mut kept = Vec::new();
        for (name, blob) in files {
            // One drop can hold both files and folders. Only a folder's files have a path.
            let origin = if origin == Origin::Loose && name.contains('/') {
                Origin::Folder
            } else {
                origin
            };
            kept.push(FileRef {
                id: self.files.length() as usize,
                name,
                size: blob.size() as u64,
                origin,
            });
            self.files.push(&blob);
        }
        kept
    }

    fn release_unneeded_files(&self) {
        let Some(needed) = self.state.needed_files() else {
            return;
        };
        for id in 0..self.files.length() {
            if !needed.contains(&(id as usize)) {
                // This leaves a hole in the array, so the other files keep their ids.
                self.files.delete(id);
            }
        }
    }
}
