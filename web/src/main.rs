//! Perito's page. It is one module: in the window it draws, and in workers it verifies.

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
mod view;
mod worker;

fn main() {
    match web_sys::window().and_then(|window| window.document()?.get_element_by_id("app")) {
        Some(root) => drop(yew::Renderer::<app::App>::with_root(root).render()),
        None => worker::listen(),
    }
}
