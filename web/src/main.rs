//! Perito's page. One WebAssembly module draws the page in the window, and verifies in workers.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod app;
mod browser;
mod protocol;
mod samples;
mod state;
mod storage;
mod trusted;
mod view;
mod worker;

fn main() {
    // A worker has no document.
    let Some(document) = browser::document() else {
        worker::listen();
        return;
    };
    if let Some(root) = document.get_element_by_id("app") {
        yew::Renderer::<app::App>::with_root(root).render();
    }
}
