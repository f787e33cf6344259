//! The built page, in real browsers. Run it with `cargo xtask e2e`.

mod access;
mod host;
mod reading;
mod support;
mod trust;
mod verdicts;
