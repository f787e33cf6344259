//! Bytes and text: JSON, base64, PEM, times and regular expressions.

pub(crate) mod base64;
pub(crate) mod git_path;
pub(crate) mod js_regex;
pub(crate) mod json;
pub(crate) mod pem;
pub mod text;
pub(crate) mod time;
pub(crate) mod wrong_file;
