//! Joins the state to the browser: events become actions, and effects are carried out.

use std::collections::HashSet;
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Element, Event, MessageEvent, Worker};
use yew::html::Scope;
use yew::prelude::*;

use crate::browser::{self, Files};
use crate::protocol::{FileRef, Origin, Request};
use crate::state::{Action, Effect, State};
use crate::view::{self, Controls, Shared};

pub enum Message {
    Act(Action),
    Files(Files, Origin),
    Dragging(bool),
}

pub struct App {
    state: Rc<State>,
    controls: Controls,
    verifier: WorkerHandle,
    hasher: WorkerHandle,
    /// The browser's files, by their ids. Only the workers read them.
    files: Array,
    deliveries: usize,
    is_dragging: bool,
    focus: Option<String>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let link = context.link();
        Self {
            state: Rc::new(State::new(&browser::remembered_signers())),
            controls: Controls {
                act: link.callback(Message::Act),
                take: link.callback(|(files, origin)| Message::Files(files, origin)),
            },
            verifier: WorkerHandle::start(link),
            hasher: WorkerHandle::start(link),
            files: Array::new(),
            deliveries: 0,
            is_dragging: false,
            focus: None,
            _listeners: listen_for_files(link),
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let action = match message {
            Message::Dragging(is_dragging) => {
                return std::mem::replace(&mut self.is_dragging, is_dragging) != is_dragging;
            }
            Message::Files(files, origin) => Action::Received(self.hold(files, origin)),
            Message::Act(action) => action,
        };
        for effect in Rc::make_mut(&mut self.state).apply(action) {
            self.carry_out(effect, context.link());
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! {
            <ContextProvider<Controls> context={self.controls.clone()}>
                <view::Page state={Shared(Rc::clone(&self.state))} is_dragging={self.is_dragging} />
            </ContextProvider<Controls>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.focus.take().and_then(|id| browser::focus(&id));
    }
}

impl App {
    fn hold(&mut self, mut files: Files, origin: Origin) -> Vec<FileRef> {
        if let Some(needed) = self.state.needed_files().map(HashSet::<_>::from_iter) {
            (0..self.files.length())
                .filter(|id| !needed.contains(&(*id as usize)))
                .for_each(|id| self.files.delete(id));
        }
        self.deliveries += 1;
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        let hold = |(name, blob): (String, web_sys::Blob)| {
            let origin = if origin == Origin::Loose && name.contains('/') {
                Origin::Folder
            } else {
                origin
            };
            FileRef {
                id: self.files.push(&blob) as usize - 1,
                name,
                size: blob.size() as u64,
                origin,
                delivery: self.deliveries,
            }
        };
        files.into_iter().map(hold).collect()
    }

    fn carry_out(&mut self, effect: Effect, link: &Scope<Self>) {
        let (done, complaint) = match effect {
            Effect::Send(request) => {
                let WorkerHandle { worker, .. } = if matches!(request.message, Request::Hash(_)) {
                    &self.hasher
                } else {
                    &self.verifier
                };
                let message = serde_json::to_string(&request)
                    .ok()
                    .map(|json| Array::of2(&json.into(), &self.files));
                (
                    message.and_then(|message| worker.post_message(&message).ok()),
                    "The check could not be started.",
                )
            }
            Effect::Store { line, is_kept } => (
                browser::store_signer(&line, is_kept),
                "This browser blocks storage, so signers last only until the page is closed. You can export them.",
            ),
            Effect::Save(name, bytes) => {
                (browser::save(name, &bytes), "The file could not be saved.")
            }
            Effect::RestartWorkers => {
                return (self.verifier, self.hasher) =
                    (WorkerHandle::start(link), WorkerHandle::start(link));
            }
            Effect::Focus(id) => return self.focus = Some(id),
        };
        if done.is_none() {
            link.send_message(Message::Act(Action::Notify(Some(complaint.into()))));
        }
    }
}

/// A worker, which is stopped when this is dropped.
struct WorkerHandle {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl WorkerHandle {
    fn start(link: &Scope<App>) -> Self {
        let (worker, act) = (browser::start_worker(), link.callback(Message::Act));
        let crashed = act.reform(|()| Action::Crashed);
        let on_message = EventListener::new(&worker, "message", move |event| {
            let json = event
                .dyn_ref::<MessageEvent>()
                .and_then(|event| event.data().as_string());
            act.emit(
                json.and_then(|json| serde_json::from_str(&json).ok())
                    .map_or(Action::Crashed, Action::Replied),
            );
        });
        let on_error = EventListener::new(&worker, "error", move |_| crashed.emit(()));
        Self {
            worker,
            _listeners: [on_message, on_error],
        }
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// Files may be dropped or pasted anywhere.
fn listen_for_files(link: &Scope<App>) -> Vec<EventListener> {
    type Handler = fn(&Event, &Scope<App>) -> Option<()>;
    let handlers: [(&str, Handler); 4] = [
        ("dragover", on_drag),
        ("dragleave", on_drag),
        ("drop", on_drop),
        ("paste", on_paste),
    ];
    let listen = |(name, handle): (&'static str, Handler)| {
        let (link, options) = (link.clone(), EventListenerOptions::enable_prevent_default());
        Some(EventListener::new_with_options(
            &browser::document()?.into(),
            name,
            options,
            move |event| _ = handle(event, &link),
        ))
    };
    handlers.into_iter().filter_map(listen).collect()
}

/// Dragged text is left to the browser, so that it can go into a field.
fn dragged_files(event: &Event) -> Option<web_sys::DataTransfer> {
    let transfer = event
        .dyn_ref::<DragEvent>()?
        .data_transfer()
        .filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
    event.prevent_default();
    Some(transfer)
}

fn on_drag(event: &Event, link: &Scope<App>) -> Option<()> {
    dragged_files(event).map(|_| link.send_message(Message::Dragging(event.type_() == "dragover")))
}

fn on_drop(event: &Event, link: &Scope<App>) -> Option<()> {
    link.send_message(Message::Dragging(false));
    let link = link.clone();
    browser::dropped(&dragged_files(event)?, move |files| {
        let unreadable = || {
            Message::Act(Action::Notify(Some(
                "This browser cannot read a dropped folder here. Use “Choose a folder”.".into(),
            )))
        };
        link.send_message(
            files.map_or_else(unreadable, |files| Message::Files(files, Origin::Loose)),
        );
    });
    Some(())
}

fn on_paste(event: &Event, link: &Scope<App>) -> Option<()> {
    let is_field = |target: Element| {
        target.matches("textarea, input:not([type=file], [type=checkbox])") == Ok(true)
    };
    let clipboard = event
        .dyn_ref::<ClipboardEvent>()
        .filter(|event| !event.target_dyn_into().is_some_and(is_field))?
        .clipboard_data()?;
    let mut files = browser::listed(clipboard.files());
    if files.is_empty() {
        files = view::pasted(&clipboard.get_data("text/plain").ok()?);
    }
    link.send_message(Message::Files(files, Origin::Loose));
    Some(())
}
