//! The web worker. It reads files and runs the core, so that the window never freezes.

mod batch;
mod browser_host;
mod classify;
mod host;
mod requests;
mod story;

pub use self::browser_host::listen;
#[cfg(test)]
pub use self::{host::Host, requests::Worker};
