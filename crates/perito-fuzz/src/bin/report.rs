//! Any bytes as the Markdown report that a Dunstan record is compared with.

#![no_main]

use perito_core::Input;

const RECORD: &[u8] = include_bytes!("../../../../conformance/dunstan/valid-pass.json");

libfuzzer_sys::fuzz_target!(|report: &[u8]| {
    perito_fuzz::examine(Input::new("record", RECORD.to_vec()), Some(report));
});
