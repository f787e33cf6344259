//! The web worker. It reads files and runs the core, so that the window never freezes.

mod browser_host;
mod check;
mod classify;
mod files;
mod host;
mod in_memory;
mod requests;
mod story;
mod warm_up;

pub use self::browser_host::listen;
pub use self::in_memory::InMemory;
pub use self::warm_up::check_sample;
#[cfg(test)]
pub use self::{host::Host, requests::Worker};
