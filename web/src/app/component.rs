//! The root component, which owns the state, the workers and the user's files.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Array;
use yew::prelude::*;

use super::listeners;
use super::message::Message;
use super::viewport::Viewport;
use super::warm_up::warm_up;
use super::worker_handle::WorkerHandle;
use crate::browser::{self, Files};
use crate::protocol::{FileRef, Origin, Request};
use crate::state::{Action, Effect, Move, Notice, Scroll, Site, State};
use crate::storage::StoredText;
use crate::view::{Controls, Page, Shared};
use crate::worker::InMemory;

/// Files of up to this size in all are checked in the window, which takes less time than the messages to and
/// from a worker would.
const MOST_BYTES_IN_THE_WINDOW: f64 = 64.0 * 1024.0;
const ZSTANDARD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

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
    /// It takes the workers' place while the page has only one small delivery of files.
    in_memory: Option<InMemory>,
    /// Whether files are being read for that. The state does not know of them yet.
    is_reading: bool,
    /// The effects that wait until the page has been drawn.
    after_drawing: Vec<Effect>,
    /// Where the steps were scrolled to before the page was drawn again.
    scroll: Option<Scroll>,
    rows_in_view: Option<(usize, Range<usize>)>,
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
            in_memory: None,
            is_reading: false,
            after_drawing: Vec::new(),
            scroll: None,
            rows_in_view: None,
            _listeners: listeners::listen(&link.callback(|message| message)),
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let action = match message {
            Message::Dragging(is_dragging) => {
                let has_changed = self.is_dragging != is_dragging;
                self.is_dragging = is_dragging;
                return has_changed;
            }
            Message::CheckStorage => return self.check_storage(),
            Message::Files(files, origin) => match self.receive(files, origin, context) {
                Some(files) => Action::Received(files),
                None => return false,
            },
            Message::Read(files, contents) => {
                // A compressed file can be of any size.
                let is_plain = |all: &Vec<Vec<u8>>| {
                    !all.iter().any(|bytes| bytes.starts_with(&ZSTANDARD_MAGIC))
                };
                self.is_reading = false;
                let contents = contents.filter(|all| is_plain(all) && self.state.is_empty());
                self.in_memory = contents
                    .map(|all| InMemory::new(files.iter().map(|file| file.id).zip(all).collect()));
                Action::Received(files)
            }
            // Yew can pause in the middle of drawing. The window then still shows the old place, and
            // `rendered` looks again.
            Message::Moved if !self.is_drawn() => return false,
            Message::Moved => {
                let in_view = Viewport::shows_steps()
                    .then(Viewport::measure)
                    .flatten()
                    .and_then(|it| it.rows_in_view());
                if self.state.is_arriving()
                    || std::mem::replace(&mut self.rows_in_view, in_view.clone()) == in_view
                {
                    return false;
                }
                let Some((top_row, near_rows)) = in_view else {
                    return false;
                };
                Move::RowsInView(top_row, near_rows).into()
            }
            Message::Act(action) => action,
        };
        // Browsers do not promise `storage` events between local files. Reading the storage before
        // every action ensures that no result relies on a signer whom another tab has removed.
        self.check_storage();
        self.note_scroll(&action);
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

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let kept: Option<Effect> = self
            .scroll
            .take()
            .filter(|_| Viewport::shows_steps())
            .map(Effect::Scroll);
        for effect in kept
            .into_iter()
            .chain(std::mem::take(&mut self.after_drawing))
        {
            match effect {
                Effect::Focus(target) => Viewport::focus(target),
                Effect::Scroll(scroll) => Viewport::measure()
                    .iter()
                    .for_each(|it| it.scroll_to(scroll)),
                Effect::ShowRow(index) => {
                    Viewport::measure().iter().for_each(|it| it.show_row(index))
                }
                _ => {}
            }
        }
        if Viewport::shows_steps() {
            context.link().send_message(Message::Moved);
        }
    }
}

impl App {
    /// Gives the files their ids. Returns `None` if they are small enough to be read here first.
    fn receive(
        &mut self,
        mut files: Files,
        origin: Origin,
        context: &Context<Self>,
    ) -> Option<Vec<FileRef>> {
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        let kept: Vec<FileRef> = self.keep_files(&files, origin);
        let size: f64 = files.iter().map(|(_, blob)| blob.size()).sum();
        if !self.state.is_empty() || self.is_reading || size > MOST_BYTES_IN_THE_WINDOW {
            self.in_memory = None;
            return Some(kept);
        }
        self.is_reading = true;
        let link = context.link().clone();
        browser::read_all(&files, move |contents| {
            link.send_message(Message::Read(kept, contents))
        });
        None
    }

    fn is_drawn(&self) -> bool {
        self.after_drawing.is_empty() && self.scroll.is_none()
    }

    /// Measuring makes the browser lay the page out, which a worker's reply needs only among the steps.
    fn note_scroll(&mut self, action: &Action) {
        let shows_steps: bool = Viewport::shows_steps();
        let may_move: bool = matches!(action, Action::Move(_) | Action::Focus(_));
        if (shows_steps || may_move)
            && self.is_drawn()
            && let Some(viewport) = Viewport::measure()
        {
            let scroll: Scroll = viewport.scroll();
            Rc::make_mut(&mut self.state).note_scroll(scroll);
            self.scroll = Some(scroll).filter(|_| shows_steps);
        }
    }

    fn apply(&mut self, action: Action) {
        let mut effects: VecDeque<Effect> = Rc::make_mut(&mut self.state).apply(action).into();
        while let Some(effect) = effects.pop_front() {
            match (effect, &mut self.in_memory) {
                (Effect::Send(request), Some(worker)) => {
                    for reply in worker.replies_to(request, js_sys::Date::now() as i64) {
                        effects.extend(Rc::make_mut(&mut self.state).apply(Action::Replied(reply)));
                    }
                }
                (effect, _) => self.carry_out(effect),
            }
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
                if browser::save(&name, &bytes).is_err() {
                    self.apply(Action::Notify(Notice::FileNotSaved));
                }
            }
            Effect::Visit(index) => browser::add_to_history(index),
            Effect::Focus(_) | Effect::Scroll(_) | Effect::ShowRow(_) => {
                self.rows_in_view = None;
                self.after_drawing.push(effect);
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
    fn keep_files(&mut self, files: &Files, origin: Origin) -> Vec<FileRef> {
        self.release_unneeded_files();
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
                name: name.clone(),
                size: blob.size() as u64,
                origin,
            });
            self.files.push(blob);
        }
        kept
    }

    fn release_unneeded_files(&self) {
        let Some(needed) = self.state.needed_files().filter(|_| !self.is_reading) else {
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
