//! The worker: it reads files and runs the core, away from the thread that draws.

mod batch;
mod desk;
mod reading;
mod sorting;

use js_sys::{Array, Uint8Array};
use perito_core::{Input, Receiver, Timestamp};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

pub use self::desk::Desk;
pub use self::reading::Host;
use crate::protocol::{FileRef, Reply, Request, Ticketed};
use crate::samples;

/// Each message is a request as JSON, and the browser's files in an array, by their ids.
pub fn listen() {
    let mut desk = Desk::default();
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let parts = Array::from(&event.data());
        let request = parts
            .get(0)
            .as_string()
            .and_then(|json| serde_json::from_str::<Ticketed<Request>>(&json).ok());
        if let Some(Ticketed { ticket, message }) = request {
            desk.handle(
                message,
                &BrowserHost {
                    ticket,
                    files: parts.get(1).unchecked_into(),
                },
            );
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    warm_up();
}

/// Browsers compile WebAssembly as it is first used, and optimise it once it has been used often. A sample
/// has that done while the user is still choosing a file.
fn warm_up() {
    const ROUNDS: usize = 20;
    let receiver = Receiver::at(Timestamp::UNIX_EPOCH);
    for _ in 0..ROUNDS {
        for evidence in
            perito_core::examine(Input::new("", samples::TYPICAL_PACKET.into()), &receiver)
        {
            let report = evidence.report(&receiver);
            std::hint::black_box(
                evidence
                    .into_story(&report)
                    .map(|story| story.rows().count()),
            );
        }
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

struct BrowserHost {
    ticket: usize,
    files: Array,
}

impl Host for BrowserHost {
    fn read(&self, file: &FileRef, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let blob: Blob = self.files.get(file.id.try_into().ok()?).dyn_into().ok()?;
        let piece = blob
            .slice_with_f64_and_f64(offset as f64, offset as f64 + buffer.len() as f64)
            .ok()?;
        let bytes = Uint8Array::new(
            &FileReaderSync::new()
                .ok()?
                .read_as_array_buffer(&piece)
                .ok()?
                .into(),
        );
        (bytes.length() as usize == buffer.len()).then(|| bytes.copy_to(buffer))
    }

    fn now_millis(&self) -> i64 {
        js_sys::Date::now() as i64
    }

    fn reply(&self, message: Reply) {
        if let Ok(json) = serde_json::to_string(&Ticketed {
            ticket: self.ticket,
            message,
        }) {
            // Posting a string fails only once the page is gone.
            let _ = scope().post_message(&json.into());
        }
    }
}
