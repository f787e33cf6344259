//! Connects the worker to the browser: its messages, its files and its clock.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

use super::host::Host;
use super::requests::Worker;
use super::warm_up::warm_up;
use crate::protocol::{Reply, Request, Ticketed};

/// Starts to answer the window's messages. Each is a pair: a request as JSON, and an array with
/// each of the browser's files at the index that is its id.
pub fn listen() {
    let mut worker = Worker::default();
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let pair = Array::from(&event.data());
        let json = pair.get(0).as_string().unwrap_or_default();
        if let Ok(Ticketed { ticket, message }) = serde_json::from_str::<Ticketed<Request>>(&json) {
            let files = pair.get(1).unchecked_into();
            worker.handle(message, &BrowserHost { ticket, files });
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    warm_up();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// The host for one request.
struct BrowserHost {
    ticket: usize,
    files: Array,
}

impl Host for BrowserHost {
    fn read(&self, file_id: usize, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let blob: Blob = self.files.get(file_id.try_into().ok()?).dyn_into().ok()?;
        let start = offset as f64;
        let end = start + buffer.len() as f64;
        let piece = blob.slice_with_f64_and_f64(start, end).ok()?;
        let reader = FileReaderSync::new().ok()?;
        let bytes = Uint8Array::new(&reader.read_as_array_buffer(&piece).ok()?.into());
        if bytes.length() as usize != buffer.len() {
            return None;
        }
        bytes.copy_to(buffer);
        Some(())
    }

    fn now_millis(&self) -> i64 {
        js_sys::Date::now() as i64
    }

    fn reply(&self, message: Reply) {
        let ticket = self.ticket;
        if let Ok(json) = serde_json::to_string(&Ticketed { ticket, message }) {
            // Posting a string fails only if the page has been closed.
            let _ = scope().post_message(&json.into());
        }
    }
}
