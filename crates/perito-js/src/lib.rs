//! The core for JavaScript. `package/index.ts` calls this, and is what users import.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

mod files;
mod options;

use perito_core::file_set::{FileResult, FileSet, Source};
use perito_core::{Receiver, Timestamp, render};
use wasm_bindgen::prelude::*;

use crate::files::GivenBytes;
pub use crate::options::{ReviewOptions, VerifyOptions};

/// `files` are the input, and then those that `options` refers to by their index. Returns the reports as a
/// JSON array. An error is always one of usage. Without `with_sha256`, the caller adds the input's digest.
#[wasm_bindgen]
pub fn verify(files: js_sys::Array, options: &str, with_sha256: bool) -> Result<String, String> {
    let options: VerifyOptions = parse(options)?;
    let files = GivenBytes::new(files, Vec::new());
    let set = FileSet {
        signature: options.sig.as_ref().map(|sig| files.file(sig.0, "sig")),
        compared: options
            .with
            .iter()
            .map(|it| Source::File(files.file(it.contents.0, &it.name)))
            .collect(),
        ..files.input(options.name.as_deref(), with_sha256)
    };
    let conditions = options.with.iter().map(|it| format!("--with {}", it.name));
    check(
        &set,
        &files,
        &options.receiver(now()?, &files)?,
        conditions.collect(),
    )
}

/// As [`verify`], for a transcript or a ledger.
#[wasm_bindgen]
pub fn review(files: js_sys::Array, options: &str, with_sha256: bool) -> Result<String, String> {
    let options: ReviewOptions = parse(options)?;
    let beside = options
        .beside
        .iter()
        .map(|it| (it.name.clone(), it.contents.0));
    let files = GivenBytes::new(files, beside.collect());
    check(
        &files.input(options.name.as_deref(), with_sha256),
        &files,
        &options.receiver(now()?)?,
        Vec::new(),
    )
}

fn parse<T: serde::de::DeserializeOwned>(options: &str) -> Result<T, String> {
    // The place in a text that the caller never saw would only confuse them.
    let without_place = |error: serde_json::Error| {
        let message: String = error.to_string();
        message
            .rsplit_once(" at line ")
            .map_or(message.clone(), |(cause, _)| cause.to_owned())
    };
    serde_json::from_str(options).map_err(|error| format!("options: {}", without_place(error)))
}

fn now() -> Result<Timestamp, String> {
    Timestamp::from_second((js_sys::Date::now() / 1000.0) as i64)
        .map_err(|_| "the clock is out of range".to_owned())
}

fn check(
    set: &FileSet<'_>,
    files: &GivenBytes,
    receiver: &Receiver,
    comparisons: Vec<String>,
) -> Result<String, String> {
    let mut settings = receiver.settings();
    settings.conditions.extend(comparisons);
    let mut reports: Vec<String> = Vec::new();
    let mut unreadable: Option<String> = None;
    set.check(files, receiver, &mut |result| match result {
        FileResult::Checked { pieces, .. } => {
            reports.extend(
                pieces
                    .iter()
                    .map(|piece| render::json_report(&piece.report, &settings)),
            );
        }
        FileResult::Unreadable(error) => unreadable = Some(error.to_string()),
        FileResult::Skipped { .. } | FileResult::Ignored(_) | FileResult::NothingToCheck(_) => {}
    })
    .map_err(|error| error.to_string())?;
    match unreadable {
        Some(error) => Err(error),
        None => Ok(format!("[{}]", reports.join(","))),
    }
}
