//! The browser's own functions that the page uses, apart from drawing.

use js_sys::{Array, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, DataTransfer, Document, Element, File, FileList, FocusOptions, HtmlAnchorElement,
    HtmlElement, Storage, Url, Worker,
};

use crate::storage::{
    IDENTITIES_KEY, ROOTS_KEY, SIGNERS_KEY, SIGSTORE_ROOTS_KEY, StorageChange, StoredText,
};

// Defined in `boot.js`.
#[wasm_bindgen(js_namespace = perito)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> Worker;
    /// The page's HTML, as it was before anything was drawn.
    #[wasm_bindgen(js_name = original)]
    pub fn original_html() -> String;
    #[wasm_bindgen(js_name = filesIn)]
    fn files_in(transfer: &DataTransfer, done: JsValue);

    #[wasm_bindgen(js_name = readAll)]
    fn read_blobs(blobs: &Array, done: JsValue);
}

/// Files, each with its name or path.
pub type Files = Vec<(String, Blob)>;

/// The browser would not do what it was asked.
pub struct Refused;

impl From<JsValue> for Refused {
    fn from(_: JsValue) -> Self {
        Self
    }
}

pub fn document() -> Option<Document> {
    web_sys::window()?.document()
}

/// Whether the page came from a web server.
pub fn is_hosted() -> bool {
    let protocol = web_sys::window().and_then(|window| window.location().protocol().ok());
    matches!(protocol.as_deref(), Some("https:" | "http:"))
}

pub fn blob(bytes: &[u8]) -> Result<Blob, Refused> {
    let parts = Array::of1(&Uint8Array::from(bytes));
    Ok(Blob::new_with_u8_array_sequence(&parts)?)
}

/// Pasted text as a file, or no file if the text is blank.
pub fn pasted_file(text: &str) -> Files {
    if text.trim().is_empty() {
        return Vec::new();
    }
    match blob(text.as_bytes()) {
        Ok(blob) => vec![("Pasted text".to_owned(), blob)],
        Err(Refused) => Vec::new(),
    }
}

/// The files of a file input or of the clipboard, without those inside a `.git` folder.
pub fn listed_files(list: Option<FileList>) -> Files {
    let Some(list) = list else {
        return Vec::new();
    };
    let mut files = Files::new();
    for file in (0..list.length()).filter_map(|index| list.get(index)) {
        let path = path_of(&file);
        if !path.contains("/.git/") {
            files.push((path, file.into()));
        }
    }
    files
}

/// A file's path if it was picked as part of a folder, and otherwise its name.
fn path_of(file: &File) -> String {
    let path = Reflect::get(file, &"webkitRelativePath".into()).unwrap_or_default();
    match path.as_string() {
        Some(path) if !path.is_empty() => path,
        _ => file.name(),
    }
}

/// Calls `done` with the dropped files and those in dropped folders, or with `None` if a folder
/// cannot be read.
pub fn dropped_files(transfer: &DataTransfer, done: impl FnOnce(Option<Files>) + 'static) {
    let path_and_file = |pair: JsValue| {
        let pair = Array::from(&pair);
        Some((pair.get(0).as_string()?, pair.get(1).dyn_into().ok()?))
    };
    let callback = Closure::once_into_js(move |pairs: Option<Array>| {
        done(pairs.and_then(|pairs| pairs.iter().map(path_and_file).collect()));
    });
    files_in(transfer, callback);
}

pub fn save(name: &str, bytes: &[u8]) -> Result<(), Refused> {
    // Without a media type, a browser would add `.txt` to a name that has no extension.
    let file = blob(bytes)?.slice_with_f64_and_f64_and_content_type(
        0.0,
        bytes.len() as f64,
        "application/octet-stream",
    )?;
    let url = Url::create_object_url_with_blob(&file)?;
    let document = document().ok_or(Refused)?;
    let link: HtmlAnchorElement = document.create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Ok(Url::revoke_object_url(&url)?)
}

/// Adds an entry with the same address, so that nothing about the evidence gets into a link.
pub fn add_to_history(index: usize) {
    if let Some(history) = web_sys::window().and_then(|window| window.history().ok()) {
        // The page restores its own scrolling. If the browser refuses, Back only leaves the page.
        let _ = history.set_scroll_restoration(web_sys::ScrollRestoration::Manual);
        let _ = history.push_state(&(index as f64).into(), "");
    }
}

pub fn print() {
    if let Some(window) = web_sys::window() {
        // If the browser will not show its print dialog, the user can see that.
        let _ = window.print();
    }
}

pub fn element(id: &str) -> Option<Element> {
    document()?.get_element_by_id(id)
}

/// Focuses the element with this id, if it is on the page, and returns it.
pub fn focus(id: &str, may_scroll: bool) -> Option<HtmlElement> {
    let element: HtmlElement = element(id)?.dyn_into().ok()?;
    let options = FocusOptions::new();
    options.set_prevent_scroll(!may_scroll);
    element.focus_with_options(&options).ok()?;
    Some(element)
}

/// Scrolls the list that holds an element until that is in view. Unlike `scrollIntoView`, it leaves the page alone.
pub fn show_in_list(id: &str) {
    if let Some(entry) = element(id)
        && let Ok(Some(list)) = entry.closest("ol")
    {
        let (own, frame) = (
            entry.get_bounding_client_rect(),
            list.get_bounding_client_rect(),
        );
        if own.top() < frame.top() || own.bottom() > frame.bottom() {
            list.scroll_by_with_x_and_y(0.0, own.top() - frame.top() - frame.height() / 3.0);
        }
    }
}

/// Calls `done` with the content of each file, or with `None` if one cannot be read.
pub fn read_all(files: &Files, done: impl FnOnce(Option<Vec<Vec<u8>>>) + 'static) {
    let blobs: Array = files.iter().map(|(_, blob)| blob).collect();
    let callback = Closure::once_into_js(move |buffers: Option<Array>| {
        done(buffers.map(|all| {
            all.iter()
                .map(|buffer| Uint8Array::new(&buffer).to_vec())
                .collect()
        }));
    });
    read_blobs(&blobs, callback);
}

/// Has the browser lay an element out. The element is in the document only during this call, so no
/// frame shows it.
pub fn lay_out_unseen(element: &Element) {
    if let Some(body) = document().and_then(|document| document.body())
        && body.append_child(element).is_ok()
    {
        // Asking for a size forces the layout.
        element.client_height();
        element.remove();
    }
}

fn local_storage() -> Result<Storage, Refused> {
    let window = web_sys::window().ok_or(Refused)?;
    window.local_storage()?.ok_or(Refused)
}

/// What the storage holds now. Blocked storage reads as empty.
pub fn read_storage() -> StoredText {
    let Ok(storage) = local_storage() else {
        return StoredText::default();
    };
    let value = |key| storage.get_item(key).ok().flatten().unwrap_or_default();
    StoredText {
        signers: value(SIGNERS_KEY),
        roots: value(ROOTS_KEY),
        identities: value(IDENTITIES_KEY),
        sigstore_roots: value(SIGSTORE_ROOTS_KEY),
    }
}

/// Applies a change to what the storage holds now, so that another tab's additions are not lost.
pub fn change_storage(change: &StorageChange) -> Result<(), Refused> {
    let storage = local_storage()?;
    let old = read_storage();
    let new = old.changed(change);
    for (key, old, new) in [
        (SIGNERS_KEY, old.signers, new.signers),
        (ROOTS_KEY, old.roots, new.roots),
        (IDENTITIES_KEY, old.identities, new.identities),
        (SIGSTORE_ROOTS_KEY, old.sigstore_roots, new.sigstore_roots),
    ] {
        if new.is_empty() {
            storage.remove_item(key)?;
        } else if new != old {
            storage.set_item(key, &new)?;
        }
    }
    Ok(())
}
