//! Events on the whole window: files dropped or pasted anywhere, scrolling, Home and End, Back and Forward, and changes to the storage.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{
    ClipboardEvent, DataTransfer, DragEvent, Element, Event, KeyboardEvent, PopStateEvent,
};
use yew::{Callback, TargetCast};

use super::message::Message;
use super::viewport::Viewport;
use crate::browser;
use crate::protocol::Origin;
use crate::state::{Action, Move, Notice};

type Handler = fn(&Event, &Callback<Message>);

const HANDLERS: [(&str, Handler); 11] = [
    ("keydown", on_key),
    ("scroll", on_move),
    ("resize", on_move),
    ("dragover", on_drag),
    ("dragleave", on_drag),
    ("drop", on_drop),
    ("paste", on_paste),
    ("popstate", on_history),
    ("storage", check_storage),
    // A tab that is frozen, or kept for the Back button, misses `storage` events.
    ("focus", check_storage),
    ("pageshow", check_storage),
];

/// Listens until the returned listeners are dropped.
pub fn listen(send: &Callback<Message>) -> Vec<EventListener> {
    let Some(window) = web_sys::window() else {
        return Vec::new();
    };
    let mut listeners = Vec::new();
    for (name, handle) in HANDLERS {
        let send = send.clone();
        let options = EventListenerOptions::enable_prevent_default();
        let listener = move |event: &Event| handle(event, &send);
        listeners.push(EventListener::new_with_options(
            &window, name, options, listener,
        ));
    }
    listeners
}

/// The entry with which the page was opened has no state. It is the first.
fn on_history(event: &Event, send: &Callback<Message>) {
    let state = event.dyn_ref::<PopStateEvent>().map(PopStateEvent::state);
    let index: usize = state.and_then(|it| it.as_f64()).unwrap_or(0.0) as usize;
    send.emit(Message::Act(Move::Revisit(index).into()));
}

/// A browser glides to the start or the end, and stops as soon as the steps on the way are put in place.
fn on_key(event: &Event, _: &Callback<Message>) {
    let y: f64 = match event
        .dyn_ref::<KeyboardEvent>()
        .map(KeyboardEvent::key)
        .as_deref()
    {
        Some("Home") => 0.0,
        Some("End") => f64::from(i32::MAX),
        _ => return,
    };
    let keeps_the_key =
        |target: Element| matches!(target.closest("input, select, aside"), Ok(Some(_)));
    if Viewport::shows_steps()
        && !event.default_prevented()
        && !event.target_dyn_into().is_some_and(keeps_the_key)
        && let Some(window) = web_sys::window()
    {
        event.prevent_default();
        window.scroll_to_with_x_and_y(0.0, y);
    }
}

fn on_move(_: &Event, send: &Callback<Message>) {
    send.emit(Message::Moved);
}

fn check_storage(_: &Event, send: &Callback<Message>) {
    send.emit(Message::CheckStorage);
}

/// What is being dragged, if it is files. Dragged text is left to the browser, so that it can be
/// dropped into a field.
fn dragged_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.dyn_ref::<DragEvent>()?.data_transfer()?;
    let has_files = transfer.types().includes(&"Files".into(), 0);
    has_files.then_some(transfer)
}

fn on_drag(event: &Event, send: &Callback<Message>) {
    if dragged_files(event).is_some() {
        event.prevent_default();
        send.emit(Message::Dragging(event.type_() == "dragover"));
    }
}

fn on_drop(event: &Event, send: &Callback<Message>) {
    send.emit(Message::Dragging(false));
    let Some(transfer) = dragged_files(event) else {
        return;
    };
    event.prevent_default();
    let send = send.clone();
    browser::dropped_files(&transfer, move |files| match files {
        Some(files) => send.emit(Message::Files(files, Origin::Loose)),
        None => send.emit(Message::Act(Action::Notify(Notice::FolderUnreadable))),
    });
}

fn on_paste(event: &Event, send: &Callback<Message>) {
    const TEXT_FIELDS: &str = "textarea, input:not([type=file], [type=checkbox])";
    if let Some(target) = event.target_dyn_into::<Element>()
        && target.matches(TEXT_FIELDS) == Ok(true)
    {
        return;
    }
    let paste = event.dyn_ref::<ClipboardEvent>();
    let Some(clipboard) = paste.and_then(ClipboardEvent::clipboard_data) else {
        return;
    };
    let mut files = browser::listed_files(clipboard.files());
    if files.is_empty() {
        files = browser::pasted_file(&clipboard.get_data("text/plain").unwrap_or_default());
    }
    send.emit(Message::Files(files, Origin::Loose));
}
