//! Bytes and text, as every part of Perito reads and names them: JSON, base64, PEM, times, digests and
//! the limits on input. Programs use these through `perito-core`.

#![warn(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::string_slice
)]

pub mod base64;
pub mod digest;
pub mod format;
pub mod git_path;
pub mod js_regex;
pub mod json;
pub mod limits;
pub mod pem;
pub mod secrets;
pub mod text;
pub mod time;
pub mod tone;
pub mod wrong_file;
