//! The built page, in real browsers. Run it with `cargo xtask e2e`.

mod access;
mod command;
mod conditions;
mod downloads;
mod ending;
mod files;
mod host;
mod library;
mod long_session;
mod markup;
mod network;
mod reading;
mod remembering;
mod same_reports;
mod sigstore;
mod support;
mod team;
mod trust;
mod workspace;
