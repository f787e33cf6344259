//! The little that the page asks of the browser besides drawing.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, DataTransfer, Document, FileList, HtmlAnchorElement, HtmlElement, Storage, Url, Worker,
};

/// An allowed-signers file, and all that the page ever stores.
const STORAGE_KEY: &str = "perito.allowed-signers";

// Defined in `boot.js`.
#[wasm_bindgen(js_namespace = perito)]
extern "C" {
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> Worker;
    /// The page's own text.
    pub fn original() -> String;
    #[wasm_bindgen(js_name = filesIn)]
    fn files_in(transfer: &DataTransfer, done: JsValue);
}

/// Files, each with its name or path.
pub type Files = Vec<(String, Blob)>;

pub fn document() -> Option<Document> {
    web_sys::window()?.document()
}

pub fn blob(bytes: &[u8]) -> Option<Blob> {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).ok()
}

pub fn listed(list: Option<FileList>) -> Files {
    let files = list
        .iter()
        .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)));
    let named = |file: web_sys::File| {
        let path = js_sys::Reflect::get(&file, &"webkitRelativePath".into())
            .ok()
            .and_then(|path| path.as_string());
        (
            path.filter(|path| !path.is_empty())
                .unwrap_or_else(|| file.name()),
            file.into(),
        )
    };
    files
        .map(named)
        .filter(|(path, _): &(String, _)| !path.contains("/.git/"))
        .collect()
}

/// Gathers dropped files, and those under dropped folders. `None` if a folder cannot be read.
pub fn dropped(transfer: &DataTransfer, done: impl FnOnce(Option<Files>) + 'static) {
    let pair = |pair: JsValue| {
        let pair = Array::from(&pair);
        Some((pair.get(0).as_string()?, pair.get(1).dyn_into().ok()?))
    };
    files_in(
        transfer,
        Closure::once_into_js(move |pairs: Option<Array>| {
            done(pairs.and_then(|pairs| pairs.iter().map(pair).collect()))
        }),
    );
}

pub fn save(name: &str, bytes: &[u8]) -> Option<()> {
    let link: HtmlAnchorElement = document()?.create_element("a").ok()?.dyn_into().ok()?;
    // Without a type, a browser would add `.txt` to a name that has no extension.
    let file = blob(bytes)?
        .slice_with_f64_and_f64_and_content_type(
            0.0,
            bytes.len() as f64,
            "application/octet-stream",
        )
        .ok()?;
    link.set_href(&Url::create_object_url_with_blob(&file).ok()?);
    link.set_download(name);
    link.click();
    Url::revoke_object_url(&link.href()).ok()
}

pub fn focus(id: &str) -> Option<()> {
    let element: HtmlElement = document()?.get_element_by_id(id)?.dyn_into().ok()?;
    element.focus().ok()?;
    if id.starts_with("row-") || id == crate::state::STORY_ID {
        element.scroll_into_view();
    }
    Some(())
}

fn storage() -> Option<Storage> {
    web_sys::window()?.local_storage().ok()?
}

pub fn remembered_signers() -> String {
    storage()
        .and_then(|storage| storage.get_item(STORAGE_KEY).ok()?)
        .unwrap_or_default()
}

/// Adds or removes one line. The list is read afresh, so that another tab's signers are not lost.
pub fn store_signer(line: &str, is_kept: bool) -> Option<()> {
    let list = remembered_signers();
    let list: String = list
        .lines()
        .filter(|other| *other != line)
        .chain(is_kept.then_some(line))
        .map(|line| format!("{line}\n"))
        .collect();
    if list.is_empty() {
        storage()?.remove_item(STORAGE_KEY).ok()
    } else {
        storage()?.set_item(STORAGE_KEY, &list).ok()
    }
}
