//! The window's end of a web worker.

use gloo_events::EventListener;
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{Event, MessageEvent};
use yew::Callback;

use crate::browser::{self, Refused};
use crate::protocol::{Reply, Request, Ticketed};
use crate::state::Action;

/// A running worker. Dropping the handle stops the worker.
pub struct WorkerHandle {
    worker: web_sys::Worker,
    _listeners: [EventListener; 2],
}

impl WorkerHandle {
    pub fn start(act: &Callback<Action>) -> Self {
        let worker = browser::start_worker();
        let on_message = act.reform(|event: Event| match reply_in(&event) {
            Some(reply) => Action::Replied(reply),
            None => Action::Crashed,
        });
        let on_error = act.reform(|()| Action::Crashed);
        let listeners = [
            EventListener::new(&worker, "message", move |event| {
                on_message.emit(event.clone());
            }),
            EventListener::new(&worker, "error", move |_| on_error.emit(())),
        ];
        Self {
            worker,
            _listeners: listeners,
        }
    }

    /// `files` holds the browser's files, each at the index that is its id.
    pub fn send(&self, request: &Ticketed<Request>, files: &Array) -> Result<(), Refused> {
        let json = serde_json::to_string(request).map_err(|_| Refused)?;
        Ok(self.worker.post_message(&Array::of2(&json.into(), files))?)
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

fn reply_in(event: &Event) -> Option<Ticketed<Reply>> {
    let json = event.dyn_ref::<MessageEvent>()?.data().as_string()?;
    serde_json::from_str(&json).ok()
}
