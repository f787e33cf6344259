//! The reducer and the worker, joined without a browser.

mod files;
mod page;
mod reading;
mod remembering;
mod transcripts;
mod trust;
mod workspace;
